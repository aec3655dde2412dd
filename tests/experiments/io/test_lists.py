"""How the text of a cell becomes tokens, alone and beside the other cells of its column."""

import csv
import io

import jax.numpy as jnp
import numpy as np
import pytest

from experiments.errors import UserError
from experiments.io.reading.lists import parse_list

NUMBERS = [3, -1, 20]


def table(*rows):
    text = io.StringIO()
    csv.writer(text).writerows([("input", "output"), *rows])
    return text.getvalue()


@pytest.mark.parametrize("printer", [str, repr, lambda a: str(list(a)), lambda a: str(tuple(a))])
@pytest.mark.parametrize(
    "values", [NUMBERS, [], [7], [1, 20_000], list(range(100)), [True, False], ["a", "b c", "d)"]]
)
def test_what_numpy_prints(printer, values):
    expected = tuple(str(v) if isinstance(v, bool) else v for v in values)
    dtypes = [None, np.int32, np.float32, float] if values and type(values[0]) is int else [None]
    for dtype in dtypes:
        assert parse_list(printer(np.array(values, dtype))) == expected


def test_what_jax_prints():
    assert parse_list(repr(jnp.asarray(np.int32(NUMBERS)))) == (3, -1, 20)


@pytest.mark.parametrize(
    "text",
    [
        "tensor([ 3, -1, 20])",
        "tensor([ 3., -1., 20.], device='cuda:0', grad_fn=<AddBackward0>)",
        "tensor([ 3, -1,\n        20], dtype=torch.int32)",
        "[tensor(3), tensor(-1), tensor(20., device='cuda:0')]",
        "tf.Tensor([ 3 -1 20], shape=(3,), dtype=int32)",
        "np.int64(3), np.int64(-1), np.float64(20.0)",
        "3.000000000000000000e+00 -1.0 20.",
        "3 , -1 , 20",
        [3.0, -1.0, 20],
    ],
)
def test_other_ways_to_print_numbers(text):
    tokens = parse_list(text)
    assert tokens == (3, -1, 20) and {type(token) for token in tokens} == {int}


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ("[1.5 2. ]", "'1.5' is neither"),
        ("tensor([1.2346e+05])", "may have been rounded"),
        ("1.23457E+11", "may have been rounded"),
        (1e22, "may have been rounded"),
        ("1.000", "a float or thousands"),
        ("version 2.0", "'2.0' is neither"),
        ("[1, None]", "None is a missing value"),
        ("[ 1. nan]", "nan is a missing value"),
        ("np.float64(nan)", "nan is a missing value"),
        ([1, float("nan")], "a value is missing"),
        ("tensor([ 0, 1, ..., 9])", "cut short"),
        ("array([[1, 2], [3, 4]])", "not a flat list"),
        ("[1] [2]", "not a flat list"),
        ("{'a', 'b'}", "is a set"),
        (r"['\N{no such name}']", "badly quoted"),
    ],
)
def test_what_cannot_be_tokens(value, message):
    with pytest.raises(ValueError, match=message):
        parse_list(value)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["hello , world", "yes, sir"], [("hello", ",", "world"), ("yes,", "sir")]),
        (["add 1 , 2", "1 , 2"], [("add", 1, ",", 2), (1, ",", 2)]),
        (["a, b", "c,d", "e"], [("a", "b"), ("c", "d"), ("e",)]),
        (["a,b", "c d"], [("a", "b"), ("c", "d")]),
        (["[CLS] a b [SEP]", "[CLS]"], [("[CLS]", "a", "b", "[SEP]"), ("[CLS]",)]),
        (["f ( x , y )", "( x , y )"], [("f", *"(x,y)"), tuple("(x,y)")]),
        (["None of them", "None"], [("None", "of", "them"), ("None",)]),
        (["eins", "null", "NA"], [("eins",), ("null",), ("NA",)]),
        (["['None']", "np.int64(3)", "2.0"], [("None",), (3,), (2,)]),
    ],
)
def test_a_column_shows_what_its_cells_mean(pairs_of, cells, expected):
    pairs = pairs_of("a.csv", table(*enumerate(cells)))
    assert [y for _, y in pairs] == expected


@pytest.mark.parametrize("marker", ["None", "nan", "NaN", "<NA>", "NA", "#N/A", "null", "1 inf"])
def test_a_missing_number_is_no_word(pairs_of, marker):
    with pytest.raises(UserError, match=r"line 3: in the output, \S+ is a missing value"):
        pairs_of("a.csv", table(("1 2", 2), ("3 5", marker)))


def test_a_missing_value_among_words_or_floats(pairs_of):
    with pytest.raises(UserError, match="line 3: in the output, None is a missing value"):
        pairs_of("a.csv", table(("a b", "b"), ("c", "None")))
    with pytest.raises(UserError, match="line 3: in the output, an empty cell among floats"):
        pairs_of("a.csv", table(("1 2", 2.0), ("3 5", "")))


def test_words_and_characters_are_taken_as_they_stand(pairs_of):
    text = table(("[1, 2] 3.5", "None 7"))
    assert pairs_of("a.csv", text, tokens="words") == ((("[1,", "2]", "3.5"), ("None", 7)),)
    assert pairs_of("a.csv", text, tokens="characters") == ((tuple("[1, 2] 3.5"), tuple("None 7")),)
    row = '{"input": "12+3", "output": 15}'
    assert pairs_of("a.jsonl", row, tokens="characters") == ((tuple("12+3"), ("1", "5")),)


def test_booleans_differ_from_numbers(pairs_of):
    assert pairs_of("a.jsonl", "[[1, 0], [true, false]]") == (((1, 0), ("True", "False")),)
    with pytest.raises(UserError, match="True is written both with and without quotes"):
        pairs_of("a.jsonl", '[["True"], [true]]')
