"""Files whose inputs and outputs are typed values."""

import datetime as dt
import json

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from experiments.errors import UserError
from experiments.io.reading.values.cells import CellWriter, cell_value
from experiments.reader import read_examples, read_inputs

DAY = dt.date(2021, 3, 14)


def lines(*pairs):
    return "".join(json.dumps({"input": x, "output": y}) + "\n" for x, y in pairs)


@pytest.mark.parametrize(
    "pairs",
    [
        [({"xs": [3, 1, 2], "k": 2}, 5), ({"xs": [], "k": 0}, 0)],
        [([[1, 2], [3, 4]], [[2, 1], [4, 3]])],
        [([1, 2], 1.5), ([4, 4], 4.0)],
        [({"a": 0.5}, True), ({"a": 2.5}, False)],
        [("a b a", {"a": 2, "b": 1}), ("c", {"c": 1})],
    ],
)
def test_json_values_come_back_as_they_are(saved, pairs):
    for path in (saved("a.jsonl", lines(*pairs)), saved("a.json", json.dumps(pairs))):
        assert repr(list(read_examples(path).pairs)) == repr(pairs)
    inputs, _ = read_inputs(saved("b.jsonl", lines(*pairs)), tokens="values")
    assert list(inputs) == [x for x, _ in pairs]


def test_what_could_be_tokens_stays_tokens_unless_the_flag_says(pairs_of):
    text = lines(([3, 1], 4), ([2.0], True))
    assert pairs_of("a.jsonl", text) == (((3, 1), (4,)), ((2,), ("True",)))
    assert pairs_of("a.jsonl", lines(([3, 1], 4)), tokens="values") == (([3, 1], 4),)
    assert pairs_of("a.csv", "x;y\n3,1;1,3\n") == (((3, 1), (1, 3)),)


def test_several_fields_are_a_dict(saved):
    path = saved("a.jsonl", '{"id": "a", "xs": [3, 1], "k": 1, "output": 3}')
    assert read_examples(path, input_field="xs,k").pairs == (({"xs": [3, 1], "k": 1}, 3),)
    assert read_inputs(path, input_field="xs,k")[0] == ({"xs": [3, 1], "k": 1},)
    path = saved("a.csv", "won,played,y\n1,4,0.25\n3,6.5,\n")
    pairs = read_examples(path, input_field="won,played").pairs
    assert repr(pairs) == repr((({"won": 1, "played": 4.0}, 0.25),))


def test_a_place_holds_dates_only_if_all_its_strings_are(pairs_of):
    first = {"due": "2021-03-14", "at": "2021-03-14T09:30:00", "id": "2021-03-14"}
    pairs = pairs_of("a.jsonl", lines((first, 1), (first | {"id": "2021-02-30"}, 2)))
    assert pairs[0][0] == {"due": DAY, "at": dt.datetime(2021, 3, 14, 9, 30), "id": "2021-03-14"}


@pytest.mark.parametrize(
    ("x", "y", "message"),
    [
        ({"xs": [1, None], "k": 1}, 2, r"input, a value is missing .*\[1, None\]"),
        ({"xs": [1], "k": 1}, None, "output, a value is missing"),
        ({"xs": [1], "k": float("nan")}, 2, "input, a value is missing .*nan"),
        ({"xs": [1], "k": 1}, float("inf"), "output, inf is not accepted"),
        ({"xs": [1], "k": "1"}, 2, "input's k, '1' is a string, where line 1 has a number"),
        ({"xs": [1], "k": 1}, True, "output, True is a Boolean"),
        ([1], 2, r"input, \[1\] is a list"),
        ({"xs": [1]}, 2, r"input, {'xs': \[1\]} does not fit.* different keys"),
        ({"xs": [[1]], "k": 1}, 2, r"input, .*\[\[1\]\].* does not fit"),
        ({"xs": [0] * 1024, "k": 1}, 2, "input has 1025 items"),
    ],
)
def test_a_bad_value_is_named_with_its_line(pairs_of, x, y, message):
    good = [({"xs": [n], "k": n}, n) for n in range(3)]
    with pytest.raises(UserError, match=f"a.jsonl, line 3: (in )?the {message}"):
        pairs_of("a.jsonl", lines(*good[:2], (x, y), good[2]))


def test_floats_conflict_only_beyond_the_tolerance(pairs_of):
    assert pairs_of("a.jsonl", lines((0.5, 0.3), (0.5, 0.1 + 0.2))) == ((0.5, 0.3),)
    text = lines((0.5, 0.31), (0.5, 0.3), (0.5, 0.1 + 0.2))
    with pytest.raises(UserError, match=r"line 2: input 0.5 has output 0.3 here and 0.31"):
        pairs_of("a.jsonl", text)
    assert pairs_of("a.jsonl", text, conflicts="majority") == ((0.5, 0.3),)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["7", "-2.5", "1e-05"], [7.0, -2.5, 1e-5]),
        (["0,5", "12"], [0.5, 12.0]),
        (["TRUE", "false"], [True, False]),
        (["2021-03-14", "2021-03-14"], [DAY, DAY]),
        (["[1 2]", "(3,)", "[]"], [[1, 2], [3], []]),
        (["73301", "02108"], ["73301", "02108"]),
        (["950", "1.200"], ["950", "1.200"]),
        (["12%", "$5"], ["12%", "$5"]),
    ],
)
def test_a_column_has_a_type_only_if_that_is_plain(pairs_of, cells, expected):
    text = "n;a;y\n" + "".join(f"{n};{cell};{n}\n" for n, cell in enumerate(cells))
    pairs = pairs_of("a.csv", text, input_field="n,a", tokens="values")
    assert repr([x["a"] for x, _ in pairs]) == repr(expected)


def test_a_slip_among_numbers_is_refused_and_an_unlabelled_gap_is_left_out(pairs_of, caplog):
    text = "a,b,y\n" + "".join(f"{n},2,{n / 2}\n" for n in range(5))
    with pytest.raises(UserError, match="line 7: in the input's a, '1O' is a string"):
        pairs_of("a.csv", text + "1O,2,5\n", input_field="a,b")
    with pytest.raises(UserError, match="line 7: in the input, a value is missing"):
        pairs_of("a.csv", text + ",2,5\n", input_field="a,b")
    with pytest.raises(UserError, match="line 7: in the output, 'N/A' is a string"):
        pairs_of("a.csv", text + "7,0,N/A\n", input_field="a,b")
    assert len(pairs_of("a.csv", text + ",2,\n", input_field="a,b")) == 5
    assert "empty on lines 7" in caplog.text


def test_parquet_columns_keep_their_types(tmp_path):
    third = np.float32(1 / 3)
    columns = {"who": [{"born": DAY, "marks": [1.5]}], "on": [True], "output": pa.array([third])}
    pq.write_table(pa.table(columns), tmp_path / "a.parquet")
    pairs = read_examples(tmp_path / "a.parquet", input_field="who,on").pairs
    assert pairs == (({"who": {"born": DAY, "marks": [1.5]}, "on": True}, float(third)),)


@given(
    st.floats(allow_nan=False, allow_infinity=False) | st.integers() | st.dates() | st.datetimes(),
    st.sampled_from([["1,50"], ["2.5", "3"], ["2021-03-14T09:30:00"]]),
)
def test_a_written_cell_is_read_back(value, others):
    again = cell_value(str(CellWriter(others).cell(value)), ";")
    assert (float(again) if isinstance(value, float) else again) == value
