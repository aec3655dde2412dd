"""The first format of saved learners and predictions. These files are never written again.

The sweep learned `last` from `last.csv`, with a theory and with `attention` at a size of 8.
`pointer_v1` is a `pointer` of revision 1 that learned to reverse lists. `learner_v3` learned the
steps of `staircase`, and its module is gone.
"""

import shutil
from pathlib import Path

import pytest

from experiments import fewshot, predict, report
from experiments.saved import load_learner

STORED = Path(__file__).parents[1] / "stored" / "workbench_v1"


@pytest.mark.parametrize("name", ["attention", "theory"])
def test_stored_learners_give_their_stored_predictions(name, read_rows):
    (folder,) = STORED.glob(f"sweep/models/*{name}*")
    rows = read_rows(STORED / "sweep/predictions", f"{folder.name}.jsonl")
    guesses = load_learner(folder).predict_all(row["input"] for row in rows)
    assert [list(guess.output) for guess in guesses] == [row["input"][-1:] for row in rows]
    stored = [row["confidence"] for row in rows]
    assert [guess.confidence for guess in guesses] == pytest.approx(stored, abs=0.02)


@pytest.mark.slow
def test_a_pointer_of_release_0_2_keeps_its_predictions_without_a_warning(read_rows, caplog):
    folder = STORED.with_name("pointer_v1")
    rows = read_rows(folder, "predictions.jsonl")
    guesses = load_learner(folder).predict_all(row["input"] for row in rows)
    assert [list(guess.output) for guess in guesses] == [row["output"] for row in rows]
    stored = [row["confidence"] for row in rows]
    assert [guess.confidence for guess in guesses] == pytest.approx(stored, abs=1e-3)
    assert not caplog.records


@pytest.mark.slow
def test_the_stored_sweep_reruns_and_reports_and_its_answers_are_ours(tmp_path, capsys, read_rows):
    copy = shutil.copytree(STORED, tmp_path / "copy")
    flags = [f"--examples={copy}/last.csv", "--augmenters=none", "--learners=attention,theory"]
    assert fewshot.main([*flags, "--steps=300", f"--out_dir={copy}/sweep", "--dry_run"]) == 0
    assert "0 of 2 cells left" in capsys.readouterr().out
    assert report.main([f"--out_dir={copy}/sweep"]) == 0
    assert (copy / "sweep/figures/loss.pdf").exists()
    (theory,) = copy.glob("sweep/models/*theory*")
    assert (
        predict.main([f"--load={theory}", f"--inputs={copy}/last.csv", f"--out_dir={copy}/answers"])
        == 0
    )
    assert len(read_rows(copy / "answers", "predictions.jsonl")) == 39


@pytest.mark.slow
def test_a_network_of_format_3_takes_its_steps_without_its_code(read_rows):
    folder = STORED.with_name("learner_v3")
    rows = read_rows(folder, "predictions.jsonl")
    guesses = load_learner(folder).predict_all(row["input"] for row in rows)
    assert [list(guess.output) for guess in guesses] == [row["true_output"] for row in rows]
    stored = [row["confidence"] for row in rows]
    assert [guess.confidence for guess in guesses] == pytest.approx(stored, abs=1e-3)
    with pytest.raises(ValueError, match="unknown token '⟧'"):
        load_learner(folder).predict([1, "⟧"])
