"""Sweeps on typed values: annotated tasks, their spelling in tokens, and candidates."""

import datetime as dt
import json
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from experiments import fewshot, predict
from experiments.fewshot.spelling import spell, unspell
from experiments.fewshot.typed_tasks import typed_task
from experiments.saved import load_learner
from parametric_aug.values.recognition import kinds_by_structure

TASKS = """
    from __future__ import annotations
    import dataclasses, datetime
    from collections.abc import Sequence
    from typing import Annotated, Literal
    import numpy as np

    @dataclasses.dataclass(frozen=True)
    class Point:
        x: int
        y: int

    def rest(xs: list[int], k: Annotated[int, range(3)]) -> int: return sum(xs[k:])
    def ratio(a: int, b: int) -> float: return a / b
    def flip(point: Point) -> Point: return Point(point.y, point.x)
    def mirror(grid: list[list[int]]): return [row[::-1] for row in grid]
    def mean(xs: list[int]) -> float: return sum(xs) / len(xs)
    def lengths(words: list[str]) -> list[int]: return [len(word) for word in words]
    def many(a: str, b: datetime.date, c: Literal["u"], d: dict[str, bool], e: tuple[int, float]):
        return 0

    def bare(xs): return xs
    def total(xs: Sequence[int], start: int = 0) -> int: return sum(xs)
    def whole(xs: list[int]) -> float: return float(len(xs))
    def array(xs: np.ndarray): return xs
    def unknown(xs: NotDefined): return xs

    def half_annotated(xs: list[int], k): return xs
    def takes_set(xs: set[int]): return 0
    def fails(a: int, b: int): return [][a]
    def gives_none(a: int, b: int): pass
    def mixed(a: int, b: int): return [a] if a % 2 else b
"""
SMALL = ["--shots=4", "--train_lengths=3-5", "--test_lengths=7"]


@pytest.fixture(autouse=True)
def _tasks(write_module):
    write_module("mine", TASKS)


def test_a_function_of_one_list_stays_a_task_on_tokens():
    names = ["bare", "total", "whole", "array", "unknown", "mean", "lengths", "mirror", "flip"]
    assert [name for name in names if typed_task(f"mine:{name}")] == names[5:]


def test_inputs_follow_the_annotations():
    ((x, _),) = typed_task("mine:many").sample(np.random.default_rng(0), [6], 1, 20)
    assert len(x["a"]) == 6 and type(x["b"]) is dt.date and x["c"] == "u"
    assert {(type(k), type(v)) for k, v in x["d"].items()} == {(str, bool)}
    assert list(map(type, x["e"])) == [int, float]
    grids = [x for x, _ in typed_task("mine:mirror").sample(np.random.default_rng(0), [3], 20, 2)]
    assert all(len(grid) == 3 and len(set(map(len, grid))) == 1 for grid in grids)
    assert {token for grid in grids for row in grid for token in row} == {0, 1}


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--task=mine:half_annotated"], "argument k of the task mine:half_annotated: it has no"),
        (["--task=mine:takes_set"], "set[int] is not among int, float"),
        (["--task=mine:fails"], "IndexError"),
        (["--task=mine:gives_none"], "None is not accepted"),
        (["--task=mine:mixed"], "outputs of several kinds"),
        (["--task=mine:rest", "--augmenters=laws", "--assume=any_order"], "takes typed values"),
        (["--task=sort", "--candidates=mine"], "needs laws"),
    ],
)
def test_a_task_that_cannot_be_drawn_gets_one_line(flags, message, quick, refused):
    assert message in refused(fewshot.main, *quick, *SMALL, *flags)


TEXT = st.sampled_from(["", "]", "true", "</str>", "a:"]) | st.text(max_size=3)
RECORDS = st.fixed_dictionaries(
    {
        "grid": st.lists(st.lists(st.integers(), max_size=2), max_size=2),
        "counts": st.dictionaries(st.integers(), TEXT, max_size=2),
        "": st.tuples(st.booleans(), st.floats(allow_nan=False, allow_infinity=False), st.dates()),
    }
)


@given(RECORDS)
def test_a_spelling_loses_nothing_and_a_broken_one_is_no_value(value):
    kind = kinds_by_structure([value], []).input
    tokens = spell(kind, value)
    assert repr(unspell(kind, tokens)) == repr(value)
    assert unspell(kind, tokens[:-1]) is None and unspell(kind, (*tokens, 1)) is None


@pytest.mark.slow
def test_every_augmenter_and_a_network_run_on_several_arguments(sweep, tmp_path):
    rows = sweep("--task=mine:rest", "--augmenters=laws,oracle,random", *SMALL)
    laws, oracle, swaps = (
        next(row for row in rows if row["augmenter"] == name)
        for name in ("laws", "oracle", "random")
    )
    assert (laws["new_examples"], laws["label_precision"]) == (60, 1)
    assert (oracle["new_examples"], oracle["label_precision"]) == (60, 1)
    assert swaps["new_examples"] and swaps["label_precision"] < 0.5
    assert list(laws["accuracy_by_length"]) == ["7"]


@pytest.mark.slow
def test_the_theory_learner_takes_floats_and_answers_a_file(sweep, tmp_path, read_rows, caplog):
    (row,) = sweep("--task=mine:ratio", "--learners=theory", "--save_predictions", *SMALL)
    assert row["accuracy"] == 1 and "raises an error on" in caplog.text
    (file,) = (tmp_path / "out/predictions").iterdir()
    first = read_rows(file.parent, file.name)[0]
    assert first["output"] == first["true_output"] == first["input"]["a"] / first["input"]["b"]
    Path("new.csv").write_text("b,a\n8,100\n")
    flags = ["--load=out", "--inputs=new.csv", "--input_field=a,b", "--out_dir=answers"]
    assert predict.main([*flags, "--out_format=same"]) == 0
    assert "8,100,12.5," in Path("answers/new.csv").read_text()


@pytest.mark.slow
def test_a_theory_of_dataclasses_loads_without_their_module_imported(sweep, write_module):
    sweep("--task=mine:flip", "--learners=theory", *SMALL)
    write_module("mine", TASKS)
    learner = load_learner("out")
    point = sys.modules["mine"].Point
    assert learner.predict(point(3, 50)).output == point(50, 3)


@pytest.mark.slow
def test_a_file_of_values_goes_the_same_way(sweep):
    rng = np.random.default_rng(0)
    rows = [
        {"input": x, "output": y} for x, y in typed_task("mine:rest").sample(rng, [4, 6], 10, 20)
    ]
    Path("a.jsonl").write_text("\n".join(map(json.dumps, rows)))
    (row,) = sweep("--examples=a.jsonl", "--learners=theory", "--augmenters=laws")
    assert (row["accuracy"], row["new_examples"], row["test_examples"]) == (1, 40, 4)
