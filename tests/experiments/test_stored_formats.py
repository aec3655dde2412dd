"""Files that earlier releases wrote. Add a folder for each new format, and never rewrite one."""

import datetime as dt
import shutil
from pathlib import Path

import jax.numpy as jnp
import pytest
from tiny_learner import FirstToken

from experiments import fewshot, report
from experiments.io.writing.answers import read_answers
from experiments.reader import read_examples
from experiments.saved import load_learner, load_model
from parametric_aug import TASKS

STORED = Path(__file__).with_name("stored")
FEWSHOT = [
    "--task=head",
    "--shots=2",
    "--steps=120",
    "--per_length=20",
    "--backend=serial",
    "--compilation_cache=",
]
TINY = ["--augmenters=none", "--learners=tiny_learner:FirstToken"]


@pytest.mark.slow
def test_released_sorting_models_and_rows_open(tmp_path):
    stored = STORED / "v1"
    sweep = shutil.copytree(stored / "sorting", tmp_path / "sorting")
    assert report.main([f"--out_dir={sweep}"]) == 0
    assert "1 of 1 cells" in (sweep / "report.html").read_text()
    assert load_model(sweep).argsort([7, 0, 9, 3]).tolist() == [1, 3, 0, 2]
    pairs = read_examples(stored / "records.jsonl").pairs
    assert [list(y) for _, y in pairs] == [TASKS["records"].function(list(x)) for x, _ in pairs]


@pytest.mark.slow
def test_a_released_fewshot_folder_reports_reruns_and_grows(tmp_path, read_rows, capsys):
    sweep = shutil.copytree(STORED / "v1/fewshot", tmp_path / "fewshot")
    before = read_rows(sweep)
    assert report.main([f"--out_dir={sweep}"]) == 0
    assert "3 of 4 cells" in (sweep / "report.html").read_text()
    assert fewshot.main([*FEWSHOT, "--augmenters=none,laws", f"--out_dir={sweep}"]) == 0
    assert "running" not in capsys.readouterr().err and read_rows(sweep) == before
    assert fewshot.main([*FEWSHOT, *TINY, "--seeds=0,2", f"--out_dir={sweep}"]) == 0
    assert "running 1 cells" in capsys.readouterr().err
    assert read_rows(sweep)[:3] == before and read_rows(sweep)[3]["seed"] == 2


@pytest.mark.slow
def test_a_released_checkpoint_is_resumed(tmp_path, read_rows, monkeypatch):
    sweep = shutil.copytree(STORED / "v1/fewshot", tmp_path / "fewshot")
    assert fewshot.main([*FEWSHOT, *TINY, "--seeds=1", f"--out_dir={tmp_path}/unbroken"]) == 0

    class DivergesIfStartedAgain(FirstToken):
        def init(self, key, batch):
            return {"table": jnp.full((20, 20), jnp.nan)}

    monkeypatch.setattr("tiny_learner.FirstToken", DivergesIfStartedAgain)
    assert fewshot.main([*FEWSHOT, *TINY, "--seeds=1", f"--out_dir={sweep}"]) == 0
    assert read_rows(sweep)[3]["accuracy"] == read_rows(tmp_path / "unbroken")[0]["accuracy"] > 0.2


def test_stored_rows_of_values_are_read_as_they_were_meant():
    stored = STORED / "values_v1"
    for name in ("predictions.jsonl", "augmented.jsonl", "answers.jsonl"):
        pairs = read_examples(f"{stored}/{name}").pairs
        assert all(y == x["day"] + dt.timedelta(x["days"]) for x, y in pairs)
    assert read_answers(Path(stored, "answers.jsonl")).pairs == pairs


@pytest.mark.slow
def test_a_stored_network_of_typed_values_answers_with_values():
    learner = load_learner(STORED / "values_v1/learner")
    assert [learner.predict(n).output for n in (0, 1, 2)] == [0, 1, 2]
    with pytest.raises(TypeError, match="expected an integer"):
        learner.predict([1])
