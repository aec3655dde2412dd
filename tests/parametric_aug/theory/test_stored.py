"""Theories that earlier releases saved, and saved theories that have been changed."""

import json
from pathlib import Path

import pytest

from parametric_aug import Theory, infer
from parametric_aug.theory import STAGES

STORED = Path(__file__).parents[2] / "experiments/stored/theory_v1"


def rows(name):
    return [json.loads(line) for line in (STORED / name).read_text().splitlines()]


@pytest.mark.parametrize("file", ["inferred.jsonl", "each_stage.jsonl"])
def test_a_version_1_theory_gives_what_it_gave_and_can_be_saved_again(file):
    for row in rows(file):
        theory = Theory.from_json(json.dumps(row["theory"]))
        for loaded in (theory, Theory.from_json(theory.to_json())):
            guesses = loaded.predict_all(row["inputs"])
            outputs, confidences = zip(*row["guesses"], strict=True)
            assert [g.output for g in guesses] == [y if y is None else tuple(y) for y in outputs], (
                row["name"]
            )
            assert [g.confidence for g in guesses] == pytest.approx(confidences), row["name"]


def test_every_released_stage_is_stored_and_can_be_exported():
    assert [row["name"] for row in rows("each_stage.jsonl")] == list(STAGES)
    for row in rows("each_stage.jsonl"):
        namespace = {}
        exec(Theory.from_json(json.dumps(row["theory"])).to_python(), namespace)
        for x, (y, _) in zip(row["inputs"], row["guesses"], strict=True):
            assert y is None or namespace["f"](x) == y, row["name"]


CHANGES = {
    "a primitive": ('"sort"', '"reverse"', "no longer gives what it did"),
    "an example": ("[1, 3, 4]", "[1, 4, 3]", "has been changed"),
    "the exceptions": ('"exceptions": []', '"exceptions": [1]', "no longer gives what it did"),
    "a weight as text": ('"weight": ', '"weight": "0.9", "old": ', "is no probability"),
    "a trust above 1": ('"trust": ', '"trust": 1.5, "old": ', "is no probability"),
    "a variable": ('"x"', '"__import__"', "not a saved theory"),
    "an argument": ('"sort", "x"', '"sort", "x", "x"', "takes 1 arguments"),
    "a token": ("[1, 3, 4]", "[1, 3, 4.5]", "not a saved theory"),
}


@pytest.mark.parametrize(("old", "new", "message"), CHANGES.values(), ids=CHANGES)
def test_a_theory_that_has_been_changed_is_refused(old, new, message):
    lists = [[3, 1, 4], [5, 9, 2, 6, 5], [8, 9, 7, 9, 3, 2], [6, 2, 8, 3]]
    text = infer([(x, sorted(x)) for x in lists], budget=20_000).to_json()
    with pytest.raises(ValueError, match=message):
        Theory.from_json(text.replace(old, new))


def test_a_changed_version_1_theory_is_refused():
    (row,) = (row for row in rows("inferred.jsonl") if row["name"] == "sorted_tail")
    with pytest.raises(ValueError, match="no longer gives what it did"):
        Theory.from_json(json.dumps(row["theory"]).replace('"sort"', '"reverse"'))
