"""The messy columns are reproducible, of the stated size, and functions of their inputs."""

from random import Random

import pytest

from benchmarks.columns import COLUMNS, messy_columns


def test_the_seed_decides_the_rows():
    assert messy_columns(1) == messy_columns(1)
    assert messy_columns(1) != messy_columns(2)


@pytest.mark.parametrize("labels", [3, 5])
def test_sizes(labels):
    problems = messy_columns(labels=labels)
    assert len(problems) == 90
    for problem in problems.values():
        assert len(problem.examples) == len({repr(x) for x, _ in problem.examples}) == labels
        assert len(problem.tests) == 200 - labels


def test_every_third_column_is_set_aside():
    for index, column in enumerate(COLUMNS.values()):
        assert (".aside_" in column.__module__) == (index % 3 == 2)


def test_no_input_has_two_outputs():
    for name, column in COLUMNS.items():
        rng, outputs = Random(0), {}
        for x, y, *_ in (column(rng) for _ in range(2000)):
            assert outputs.setdefault(repr(x), y) == y, name
