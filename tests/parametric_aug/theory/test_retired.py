"""Primitives that have left their domains, and that saved theories still name."""

import json
from pathlib import Path

import pytest

from parametric_aug import Theory
from parametric_aug.proposers.program import run_terms
from parametric_aug.synthesis.dsl import DSL, primitives_of
from parametric_aug.synthesis.export import to_python
from parametric_aug.synthesis.terms import Term
from parametric_aug.theory import VALUES
from parametric_aug.theory.migrations import retired
from parametric_aug.values.recognition import recognise

RETIRED = DSL(primitives_of(retired))
STORED = Path(__file__).parents[2] / "experiments/stored"


def c(value):
    return {"constant": value}


def painted(thing):
    return ["paint", ["single", thing], "x"]


THINGS, ROW = ["objects", "x", c(0)], (0, 3, 3, 0, 0, 5, 0)
FIRST = ["first", THINGS]
CASES = {
    "choose": (["choose", ["has", "x", c("-")], c("yes"), c("no")], "a-b", "yes"),
    "hull": (painted(["hull", THINGS]), ROW, (0, 3, 3, 3, 3, 3, 0)),
    "colour_for": (["colour_for", c([1, 2]), c([7, 8]), ["size", FIRST]], ROW, 8),
    "resize": (painted(["resize", FIRST, c(3)]), ROW, (0, 3, 3, 3, 0, 5, 0)),
    "whole": (painted(["flip", ["whole", "x"]]), ROW, ROW[::-1]),
    "wall": (painted(["grow_to", FIRST, ["wall", "x", c(0)]]), ROW, (3, 3, 3, 0, 0, 5, 0)),
    "end": (["end", ["move_to", FIRST, ["last", THINGS]]], ROW, 5),
}


def test_each_has_a_case_and_is_in_no_domain():
    assert set(CASES) == set(RETIRED.names)
    assert set(CASES).isdisjoint(VALUES.names)


@pytest.mark.parametrize(("stored", "x", "y"), CASES.values(), ids=CASES)
def test_it_gives_what_it_gave_and_so_does_its_export(stored, x, y):
    term = Term.from_json(stored, (VALUES | RETIRED).__getitem__)
    kinds, _ = recognise([(x, y)])
    exec(to_python(term, kinds), namespace := {})
    assert run_terms([term], [x]) == [[y]]
    assert namespace["f"](x) in (y, list(y) if isinstance(y, tuple) else y)


@pytest.mark.slow
def test_stored_theories_that_name_one_give_what_they_gave_and_can_be_exported():
    lines = (STORED / "theory_v4/theories.jsonl").read_text("utf-8").splitlines()
    naming = [line for line in lines if any(f'["{name}"' in line for name in CASES)]
    assert naming
    for row in map(json.loads, naming):
        theory = Theory.from_json(json.dumps(row["theory"]))
        exec(theory.to_python(), namespace := {})
        assert list(map(namespace["f"], row["inputs"])) == row["outputs"], row["name"]
