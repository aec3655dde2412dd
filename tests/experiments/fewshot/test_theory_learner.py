"""Answers through a theory: the `theory` learner, and `experiments.predict --examples`."""

import json

import pytest

from experiments import fewshot, predict
from experiments.fewshot import experiment
from experiments.fewshot.examples import task_split
from experiments.fewshot.saved import load_learner
from experiments.fewshot.tables import tables
from experiments.runner.folder import Folder
from parametric_aug import Theory, infer
from parametric_aug.theory import Guess


@pytest.mark.slow
def test_it_answers_at_any_length_and_is_saved(sweep, tmp_path, read_rows):
    flags = ["--task=reverse", "--learners=theory", "--shots=3", "--test_lengths=3,40"]
    (row,) = sweep(*flags, "--augmenters=symmetries", "--save_predictions")
    assert row["accuracy_by_length"] == {"3": 1, "40": 1} and row["new_examples"] == 80
    guess = load_learner(tmp_path / "out").predict([1, 2, 3])
    assert guess.output == (3, 2, 1) and guess.confidence > 0.9
    (file,) = (tmp_path / "out/predictions").iterdir()
    assert all(r["output"] == r["input"][::-1] for r in read_rows(file.parent, file.name))
    (found,) = tables(Folder(tmp_path / "out").records())
    assert [line[3] for line in found.body] == ["symmetries", "theory after symmetries"]


def test_no_answer_is_wrong_even_where_the_output_is_empty(sweep, monkeypatch):
    monkeypatch.setattr(experiment, "infer", lambda pairs, **_: infer(pairs, budget=100))
    monkeypatch.setattr(Theory, "predict_all", lambda self, xs: [Guess(None, 0.0)] * len(xs))
    (row,) = sweep("--task=first_even", "--learners=theory", "--shots=1")
    assert row["accuracy"] == 0


@pytest.mark.slow
def test_predict_answers_straight_from_examples(tmp_path, read_rows, refused, caplog):
    train = task_split("sort", 3, 0).train
    (tmp_path / "given.json").write_text(json.dumps(train))
    new = tmp_path / "new.jsonl"
    flags = [f"--examples={tmp_path}/given.json", f"--inputs={new}", f"--out_dir={tmp_path}"]
    new.write_text(json.dumps({"input": [50, 2, 9]}))
    assert predict.main(flags) == 0
    (row,) = read_rows(tmp_path, "predictions.jsonl")
    assert row["output"] == [2, 9, 50] and 0.5 < row["confidence"] <= 1
    new.write_text('{"input": [1, "two"]}\n{"input": [4, 3]}')
    assert predict.main(flags) == 0 and "line 1: unknown token 'two'" in caplog.text
    assert [row["output"] for row in read_rows(tmp_path, "predictions.jsonl")] == [None, [3, 4]]
    assert "either" in refused(predict.main, *flags, "--load=runs")


@pytest.mark.slow
def test_candidates_are_a_setting_have_a_revision_and_load_again(
    sweep, write_module, quick, refused, capsys
):
    source = "def odd(xs): return [(x * x + len(xs)) % 7 for x in xs + xs[:1]]\n"
    write_module("task", source)
    write_module("guesses", source + "def wrong(xs): return xs")
    flags = ["--task=task:odd", "--learners=theory", "--shots=4", "--test_lengths=7"]
    (row,) = sweep(*flags, "--candidates=guesses")
    assert row["accuracy"] == 1 and "wrong is of no use here" in capsys.readouterr().out
    assert load_learner("out").predict([3, 4]).output == (4, 4, 4)
    assert "candidates" in refused(fewshot.main, *quick, *flags)
    write_module("guesses", source)
    (again,) = sweep(*flags, "--candidates=guesses", "--recompute_older")
    assert again["revisions"]["candidates"] != row["revisions"]["candidates"]
