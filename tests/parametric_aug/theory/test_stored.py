"""Theories that earlier releases saved, and saved theories that have been changed."""

import json
import pickle
from pathlib import Path

import pytest

from parametric_aug import Theory, infer
from parametric_aug.theory import LISTS, primitive

STORED = Path(__file__).parents[2] / "experiments/stored"


def rows(name, version=1):
    text = (STORED / f"theory_v{version}" / name).read_text("utf-8")
    return [json.loads(line) for line in text.splitlines()]


def opened(name, version, file="programs.jsonl"):
    (row,) = (row for row in rows(file, version) if row["name"] == name)
    return Theory.from_json(json.dumps(row["theory"]))


def outputs(theory, inputs):
    return json.loads(json.dumps([y for y, _ in theory.predict_all(inputs)]))


@pytest.mark.parametrize("file", ["inferred.jsonl", "each_stage.jsonl"])
def test_a_version_1_theory_gives_what_it_gave_and_can_be_saved_again(file):
    for row in rows(file):
        theory = Theory.from_json(json.dumps(row["theory"]))
        for loaded in (theory, Theory.from_json(theory.to_json())):
            assert outputs(loaded, row["inputs"]) == [y for y, _ in row["guesses"]], row["name"]


def test_every_stage_can_be_exported():
    for row in rows("each_stage.jsonl"):
        namespace = {}
        exec(Theory.from_json(json.dumps(row["theory"])).to_python(), namespace)
        for x, (y, _) in zip(row["inputs"], row["guesses"], strict=True):
            assert y is None or namespace["f"](x) == y, row["name"]


def test_stages_become_ordinary_terms():
    assert opened("sorted_tail", 1, "inferred.jsonl").best == "the output is sorted(x[1:])"
    triangle = pickle.loads(pickle.dumps(opened("triangle", 1, "inferred.jsonl")))
    assert triangle.best == "the output is repeat_by_v2(sorted(x), places_v2(sorted(x)))"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("version", "file"),
    [
        (4, "theories.jsonl"),
        (5, "theories.jsonl"),
        (5, "programs.jsonl"),
        (6, "programs.jsonl"),
        (7, "theories.jsonl"),
        (8, "theories.jsonl"),
        (9, "theories.jsonl"),
    ],
)
def test_a_stored_theory_gives_what_it_gave(version, file):
    for row in rows(file, version):
        theory = Theory.from_json(json.dumps(row["theory"]))
        for loaded in (theory, Theory.from_json(theory.to_json())):
            assert outputs(loaded, row["inputs"]) == row["outputs"], row["name"]


def test_a_stored_theory_keeps_the_groups_of_its_pool():
    assert opened("tagged numbers", 8, "theories.jsonl").label(["12 void", "12 red"]) == [
        None,
        "12",
    ]


def test_a_stored_theory_of_text_gets_todays_primitives_unless_its_examples_forbid_it():
    theory = opened("time zone", 4, "theories.jsonl")
    assert "date(" in theory.best and "_v5" not in theory.best
    theory = opened("two halves of letters", 5)
    exec(theory.to_python(), namespace := {})
    assert theory.best == "the output is left_v5(x, 2)" and namespace["f"]("स्नेहा") == "स्ने"


@primitive(name="gray")
def gray_of_one(n: int) -> int:
    return n ^ n >> 1


@primitive(name="xor")
def xor_of_one(n: int, k: int) -> int:
    return n ^ k


def gray(xs: list[int]) -> list[int]:
    return [n ^ n >> 1 for n in xs]


def xor(xs: list[int], k: int) -> list[int]:
    return [n ^ k for n in xs]


@pytest.mark.parametrize("version", [1, 2, 5])
@pytest.mark.parametrize("added", [(gray, xor), (gray_of_one, xor_of_one)])
def test_a_primitive_takes_the_place_of_a_users_stage(version, added):
    dsl = LISTS.add(*added)
    for row in rows("own_stages.jsonl", version):
        theory = Theory.from_json(json.dumps(row["theory"]), dsl=dsl)
        again = Theory.from_json(theory.to_json(), dsl=dsl)
        assert outputs(theory, row["inputs"]) == outputs(again, row["inputs"]) == row["outputs"]
        with pytest.raises(ValueError, match="write it as a @primitive of that name"):
            Theory.from_json(json.dumps(row["theory"]))


CHANGES = {
    "a primitive": ('"sort"', '"reverse"', "no longer gives what it did"),
    "an example": ("[1, 3, 4]", "[1, 4, 3]", "has been changed"),
    "the exceptions": ('"exceptions": []', '"exceptions": [1]', "no longer gives what it did"),
    "a weight as text": ('"weight": ', '"weight": "0.9", "old": ', "is no probability"),
    "a weight above 1": ('"weight": ', '"weight": 1.5, "old": ', "is no probability"),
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
