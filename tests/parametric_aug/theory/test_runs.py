"""Theories of rows of objects, against the plain Python of `benchmarks/run_exercises.py`."""

import random

import jax
import pytest

from benchmarks.run_exercises import run_exercises
from parametric_aug import Theory, augment, infer
from parametric_aug.domains.runs import are_rows
from parametric_aug.theory import LISTS, RUNS

PROBLEMS = run_exercises(1000)
KINDS = [
    *("all move right", "long ones stay", "colour by length", "all shrink", "all are mirrored"),
    *("the marker docks", "gaps turn yellow", "the shortest go", "a shadow"),
]


def row(text):
    return [int(pixel) for pixel in text]


@pytest.mark.slow
@pytest.mark.parametrize("name", KINDS)
def test_a_puzzle_is_learned_saved_and_exported(name):
    theory = Theory.from_json(infer(PROBLEMS[name].examples).to_json())
    exec(theory.to_python(), namespace := {})
    for x, y in PROBLEMS[name].tests:
        assert list(theory.predict(x).output) == namespace["f"](x) == y


@pytest.mark.slow
def test_runs_are_not_surely_coloured_by_side_where_parity_fits_too():
    inputs = ["01110000110000", "10000000111100", "00111110001100"]
    outputs = ["03330000440000", "30000000444400", "00333330004400"]
    theory = infer(zip(map(row, inputs), map(row, outputs), strict=True))
    assert theory.label([row("01100000011100")]) in ([None], [tuple(row("04400000033300"))])
    theory = infer([*theory.pairs, (row("01100111000000"), row("04400333000000"))])
    assert theory.predict(row("01100000011100")).output == tuple(row("04400000033300"))


def test_any_token_can_be_the_background_and_a_string_can_be_the_row():
    spell = str.maketrans("0123456789", ".abcdefghi")
    examples, tests = (
        [["".join(map(str, side)).translate(spell) for side in pair] for pair in pairs]
        for pairs in PROBLEMS["the marker docks"][:2]
    )
    theory = infer(examples, dsl=RUNS)
    assert [theory.predict(x).output for x, _ in tests] == [y for _, y in tests]


def test_the_dsl_is_chosen_from_the_examples_unless_one_is_given():
    rng, examples = random.Random(0), PROBLEMS["all shrink"].examples
    lists = [rng.choices(range(5), k=12) for _ in range(8)]
    assert are_rows(examples) and not are_rows([(x, x[::-1]) for x in lists])
    assert "objects" not in str(infer(examples, dsl=LISTS, budget=20_000).best)


@pytest.mark.slow
def test_new_rows_are_labelled_as_the_rule_says():
    pairs = augment(jax.random.key(0), PROBLEMS["all turn red"].examples, per_length=50).pairs
    assert len(pairs) == 50
    assert all(y == tuple(2 * (pixel > 0) for pixel in x) for x, y in pairs)
