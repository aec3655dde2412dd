"""Kinds of value: recognising them, storing them, pricing them and drawing more."""

import dataclasses
import datetime
import itertools
import json
import math
import random

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from parametric_aug.theory.input_models import find_formats, input_model
from parametric_aug.values.frozen import frozen
from parametric_aug.values.noise import Dataset
from parametric_aug.values.recognition import recognise
from parametric_aug.values.storage import kinds_from_json, kinds_to_json


@dataclasses.dataclass(frozen=True)
class Box:
    left: object
    right: object


@dataclasses.dataclass(frozen=True)
class Leaf:
    value: int


@dataclasses.dataclass(frozen=True)
class Uncompared:
    value: int = dataclasses.field(compare=False)


@dataclasses.dataclass
class Loose:
    value: int


SCALARS = [
    st.integers(-(10**12), 10**12),
    st.floats(-1e9, 1e9),
    st.booleans(),
    st.text("ab Z9.-é", max_size=6),
    st.dates(datetime.date(1900, 1, 1), datetime.date(2100, 1, 1)),
    st.datetimes(datetime.datetime(1900, 1, 1), datetime.datetime(2100, 1, 1)),
]
# Each of these draws a strategy, whose values are all of one kind.
KINDS = st.recursive(
    st.sampled_from(SCALARS),
    lambda inner: st.one_of(
        inner.map(lambda items: st.lists(items, max_size=3)),
        inner.map(lambda items: st.dictionaries(st.integers(0, 5), items, max_size=2)),
        st.tuples(inner, inner).map(lambda two: st.fixed_dictionaries({"a": two[0], "b": two[1]})),
        inner.map(lambda items: st.tuples(st.booleans(), st.lists(items, max_size=2))),
    ),
    max_leaves=4,
)
EXAMPLES = st.tuples(KINDS, KINDS).flatmap(
    lambda sides: st.lists(st.tuples(*sides), min_size=1, max_size=5)
)


@given(EXAMPLES)
def test_any_examples_come_back_from_json_as_they_were_given(examples):
    kinds, pairs = recognise(examples)
    again = kinds_from_json(json.loads(json.dumps(kinds_to_json(kinds))))
    for given_pair, pair in zip(examples, pairs, strict=True):
        for kind, restored, value, held in zip(kinds, again, given_pair, pair, strict=True):
            assert restored.from_json(json.loads(json.dumps(kind.to_json(held)))) == frozen(value)
            gives_tuples = kinds.are_tokens or kinds.are_text
            assert restored.give(held) == (frozen(value) if gives_tuples else value)
            assert hash(held) == hash(frozen(value))


@given(EXAMPLES)
def test_any_examples_have_a_finite_cost_and_an_exception_adds_to_it(examples):
    kinds, pairs = recognise(examples)
    data = Dataset(pairs, kinds=kinds)
    assert 0 < data.baseline_bits < math.inf and data.data_bits({}) == 0
    for answer in (None, pairs[-1][1]):
        assert 0 < data.data_bits({data.order[0]: answer}) < math.inf


@pytest.mark.slow
@given(EXAMPLES)
def test_the_model_of_any_inputs_draws_inputs_of_their_kind(examples):
    kinds, pairs = recognise(examples)
    alphabet = ("a", "b", "Z") if kinds.are_text else ()
    model = input_model(kinds, pairs, alphabet, find_formats(kinds, pairs, alphabet))
    assert str(model) and all(model.is_familiar(x) for x, _ in pairs)
    probes = model.probes(12)
    assert probes or kinds.are_text
    for x in probes + model.strangers(12):
        assert kinds.input.take(kinds.input.give(x)) == x


def type_of(values):
    return str(recognise([(value, 0.5) for value in values])[0].input.type)


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([1, 2.5], "float"),
        ([[True], []], "list[bool]"),
        ([(1, 2), (3, 4)], "list[int]"),
        ([("Ada", 36), ("Alan", 41)], "tuple[str, int]"),
        ([([1], [2, 3]), ([4], [5])], "tuple[list[int], list[int]]"),
        ([[1, 2.5], [3.5, 4.5], [5, 6.5]], "list[float]"),
        ([{"b": 1, "a": "x"}, {"a": "y", "b": 2}], "{a, b}[str, int]"),
        ([{"a": 1}, {"b": 2}], "dict[str, int]"),
        ([pd.Series({"b": 1, "a": 2})], "{a, b}[int, int]"),
        ([np.datetime64("2020-01-01T10:00", "ns")], "date"),
        ([np.eye(2, dtype=int)], "list[list[int]]"),
        ([Leaf(1), Box(Leaf(2), Box(Leaf(3), Leaf(4)))], "class Box"),
    ],
)
def test_a_kind_is_found_from_all_the_examples(values, expected):
    assert type_of(values) == expected


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ([1, None], "example 1, None is not accepted: a value is an integer"),
        ([[{1, 2}]], r"\{1, 2\} is not accepted"),
        ([math.nan], "nan is not accepted"),
        ([b"ab"], "b'ab' is not accepted"),
        ([Loose(1)], "declare it with frozen=True"),
        ([1, 2.5, [3]], r"1 and \[3\] stand in the same place"),
        ([Uncompared(1)], "not compared by all its fields"),
        ([0.5, 10**17 + 1], "would round it"),
        ([np.datetime64(1, "ns")], "no date to the microsecond"),
        ([pd.Timestamp(1)], "is not accepted"),
        ([1, True], "1 and True stand in the same place"),
        ([{"a": 1, "b": [2]}, {"a": 1, "c": [2]}], "have different keys"),
    ],
)
def test_what_is_no_value_is_shown_with_what_is_accepted(values, message):
    with pytest.raises(TypeError, match=message):
        type_of(values)


def test_a_list_that_holds_itself_is_refused():
    loop = []
    loop.append(loop)
    with pytest.raises(ValueError, match="nested more than 50 deep"):
        type_of([loop])


def test_floats_have_the_tolerance_of_their_precision():
    double = recognise([(n, n / 7) for n in range(1, 6)])[0].output
    single = recognise([(n, np.float32(n) / 7) for n in range(1, 6)])[0].output
    assert double.same(0.1 + 0.2, 0.3) and double.same(0.1 + 0.2 - 0.3, 0.0)
    assert not double.same(1 / 7, float(np.float32(1 / 7))) and not double.same(1e-9, 2e-9)
    assert single.same(1 / 7, float(np.float32(1 / 7))) and not single.same(0.1428, 1 / 7)
    tiny = recognise([(n, n * 1e-20) for n in range(1, 6)])[0].output
    assert not tiny.same(0.0, 1e-20)


def drawn(inputs, length=None):
    kinds, pairs = recognise([(x, 0.5) for x in inputs])
    model = input_model(kinds, pairs, (), find_formats(kinds, pairs, ()))
    made = list(itertools.islice(model.draw(random.Random(0), length), 200))
    assert len(set(made) - set(dict(pairs))) > 100
    return made


def test_what_holds_between_the_fields_of_the_examples_holds_in_new_records():
    rng, inputs = random.Random(0), []
    for size in (2, 3, 4, 5, 6, 7, 3, 5):
        a, b = sorted(rng.sample(range(10**6), size)), rng.sample(range(50), size)
        inputs.append({"a": a, "b": b, "n": size, "at": rng.randrange(size), "key": rng.choice(a)})
    for x in drawn(inputs) + drawn(inputs, 12):
        assert len(x["a"]) == len(x["b"]) == x["n"] > x["at"]
        assert x["key"] in x["a"] and list(x["a"]) == sorted(x["a"])


def test_new_grids_are_rectangles_or_squares_as_the_examples_are():
    rng = np.random.default_rng(0)
    wide = drawn([rng.integers(9, size=shape) for shape in [(2, 3), (3, 5), (4, 2), (2, 4)]])
    assert {len(set(map(len, grid))) for grid in wide} == {1}
    squares = drawn([rng.integers(9, size=(n, n)) for n in (2, 3, 4)], 6)
    assert {np.shape(grid) for grid in squares} == {(6, 6)}
