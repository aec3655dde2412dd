"""`fill` on each library's frames. Candidates stand in for the search where it is not the point."""

import datetime as dt
from decimal import Decimal

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from parametric_aug import LawRefutedError, fill
from parametric_aug.filling import reading, rows
from parametric_aug.filling.cells import is_empty
from parametric_aug.filling.reasons import Tally
from parametric_aug.theory import SURE

LIBRARIES = {
    "arrow": lambda table: table,
    "polars": pl.from_arrow,
    "pandas": lambda table: table.to_pandas(),
    "pandas_on_arrow": lambda table: table.to_pandas(types_mapper=pd.ArrowDtype),
}
NUMBERS = [3, 14, 8, 21, 5, 17, 10, 26, 12, 7]
LABELLED = 8
LINES = ["12 x bolt", "7 x nut", "30 x washer", "4 x hinge", "58 x screw", "9 x rivet", "21 x pin"]
PARTS, COUNTS = [x.split()[2] for x in LINES], [int(x.split()[0]) for x in LINES]


@pytest.fixture(params=["arrow", "polars", "pandas"])
def make(request):
    return lambda **columns: LIBRARIES[request.param](pa.table(columns))


def cells(frame, name):
    found = nw.from_native(frame).get_column(name).to_list()
    return [None if is_empty(c) else c.tolist() if isinstance(c, np.ndarray) else c for c in found]


def types(frame):
    return list(frame.schema.types if isinstance(frame, pa.Table) else frame.dtypes)


def by(function, frame, inputs="x", **options):
    return fill(frame, inputs, "y", candidates=[function], budget=1, reasons=True, **options)


def partly(function, kind=None, xs=NUMBERS):
    return pa.array([function(x) for x in xs[:LABELLED]] + [None] * (len(xs) - LABELLED), kind)


def code(x):
    return f"n{x * x}"


def test_two_outputs_are_found_by_search_and_nothing_else_changes(make):
    part, count = [*PARTS[:5], None, None], [None, *COUNTS[1:6], None]
    frame, copy = (make(id=range(7), line=LINES, part=part, count=count) for _ in range(2))
    filled = fill(frame, inputs=["line"], outputs=["part", "count"], budget=20_000)
    assert type(filled) is type(frame) and frame.equals(copy)
    assert types(filled)[:4] == types(frame)
    assert nw.from_native(filled).columns[4:] == ["part_confidence", "count_confidence"]
    assert [cells(filled, name) for name in ("line", "part", "count")] == [LINES, PARTS, COUNTS]
    for name, given in [("part", part), ("count", count)]:
        for label, confidence in zip(given, cells(filled, f"{name}_confidence"), strict=True):
            assert 0.3 < confidence < 1 if label is None else confidence is None


def day(x):
    return dt.date(2020, 1, 1) + dt.timedelta(x * x)


def moment(x):
    return dt.datetime(2020, 1, 1) + dt.timedelta(minutes=x * x)


TYPED = {
    "int16": (pa.int16(), lambda x: x * x + 1),
    "float": (pa.float64(), lambda x: x * x / 7),
    "float32": (pa.float32(), lambda x: x * x / 8),
    "bool": (pa.bool_(), lambda x: x % 3 == 2),
    "string": (pa.large_string(), code),
    "date": (pa.date32(), day),
    "datetime": (pa.timestamp("ns"), moment),
    "zoned": (pa.timestamp("us", "UTC"), lambda x: moment(x).replace(tzinfo=dt.UTC)),
    "list": (pa.list_(pa.int32()), lambda x: [x * x] * (x % 3 + 1)),
    "struct": (None, lambda x: {"code": code(x), "square": x * x}),
}


@pytest.mark.parametrize("make", LIBRARIES, indirect=True)
@pytest.mark.parametrize("name", TYPED)
def test_an_output_keeps_its_type_and_is_known_as_a_guess(make, name):
    kind, function = TYPED[name]
    frame = make(x=NUMBERS, y=partly(function, kind))
    filled = by(function, frame)
    assert cells(filled, "y") == list(map(function, NUMBERS))
    assert types(filled)[:2] == types(frame)
    table = nw.from_native(filled)
    assert reading.rows_to_fill(table["y"], table["y_confidence"]) == [8, 9]


@pytest.mark.parametrize("name", [name for name in TYPED if name != "bool"])
def test_an_input_arrives_as_a_plain_value(make, name):
    kind, function = TYPED[name]
    xs = list(map(function, NUMBERS))
    frame = make(x=pa.array([*xs, None], kind), y=partly(lambda x: str(x)[::-1], xs=[*xs, None]))
    filled = by(lambda x: str(x)[::-1], frame)
    assert cells(filled, "y") == [*(str(x)[::-1] for x in xs), None]
    assert cells(filled, "y_reason")[-1] and cells(filled, "y_confidence")[-1] is None


def test_decimals_are_exact_and_never_rounded_to_fit(make):
    prices = [Decimal(n * 11) / 10 for n in NUMBERS[:9]] + [Decimal("0.01")]
    kind = pa.decimal128(9, 2)
    frame = make(x=pa.array(prices, kind), y=partly(lambda x: x * 3 / 2, kind, prices))
    filled = by(lambda x: x * 1.5, frame)
    assert types(filled)[:2] == types(frame) and cells(filled, "y")[-2] == Decimal("19.80")
    holds_any = isinstance(frame, pd.DataFrame) and frame["y"].dtype == object
    assert cells(filled, "y")[-1] == (Decimal("0.015") if holds_any else None)


def size(x):
    return "huge" if x > 99 else "big" if x > 9 else "small"


@pytest.mark.parametrize(
    ("library", "kind", "function", "last"),
    [
        (pd, "Int8", lambda x: 3 * x + 1, None),
        (pd, "float32", lambda x: x**4 + 1, None),
        (pd, "category", size, None),
        (pd, "string", size, "huge"),
        (pd, object, size, "huge"),
        (pl, pl.UInt8, lambda x: 90 - 3 * x, None),
        (pl, pl.Enum(["small", "big"]), size, None),
        (pl, pl.Categorical, size, "huge"),
        (pl, pl.Array(pl.Int64, 2), lambda x: [x * x] * (2 + (x > 99)), None),
        (pa, pa.int8(), lambda x: 3 * x + 1, None),
        (pa, pa.dictionary(pa.int8(), pa.string()), size, "huge"),
        (pa, pa.dictionary(pa.int8(), pa.string(), ordered=True), size, None),
        (pa, pa.string_view(), size, "huge"),
    ],
)
def test_an_answer_is_written_only_if_the_type_can_hold_it(library, kind, function, last):
    xs = [*NUMBERS, 100]
    ys = partly(function, xs=xs).to_pylist()
    if library is pa:
        frame = pa.table({"x": xs, "y": pa.array(ys, kind)})
    else:
        frame = library.DataFrame({"x": xs, "y": library.Series(ys, dtype=kind)})
    filled = by(function, frame)
    assert cells(filled, "y") == [*map(function, NUMBERS), last]
    assert types(filled)[:2] == types(frame)
    assert last or (cells(filled, "y_reason")[-1] and cells(filled, "y_confidence")[-1] is None)


def test_an_arrow_dictionary_does_not_outgrow_its_indices():
    xs = [*NUMBERS[:LABELLED], *range(100, 230), NUMBERS[0]]
    frame = pa.table({"x": xs, "y": partly(code, pa.dictionary(pa.int8(), pa.string()), xs)})
    filled = by(code, frame)
    assert cells(filled, "y")[-2:] == [None, "n9"] and types(filled)[:2] == types(frame)


def test_nan_is_empty_in_every_library(make):
    ys = [x / 4 for x in NUMBERS[:LABELLED]] + [np.nan, None, np.nan, 9.5]
    filled = by(lambda x: x / 4, make(x=[*map(float, NUMBERS), np.nan, np.inf], y=ys))
    assert cells(filled, "y") == [*(x / 4 for x in NUMBERS), None, 9.5]


def test_whole_labels_of_fractions_are_not_taken_for_integers():
    xs = [*(n + 0.5 for n in NUMBERS[:9]), 1.3]
    frame = pd.DataFrame({"x": xs, "y": partly(lambda x: 2 * x, xs=xs).to_pylist()})
    assert fill(frame, "x", "y", budget=20_000)["y"].iloc[-1] == pytest.approx(2.6)


def test_several_inputs_and_text_that_some_labelled_row_lacks(make):
    def initials(first, middle):
        return first[0] + middle[:1]

    first = ["Ada", "Kurt", "Emmy", "Tom", "Olga", "Wei", "Sam", "Bo", "Jan", None]
    middle = ["King", None, "Amalie", "Li", None, "Chen", "Rae", "Di", None, "Ud"]
    wanted = ["AK", "K", "EA", "TL", "O", "WC", "SR", "BD", "J", None]
    frame = make(first=first, middle=middle, y=[*wanted[:LABELLED], None, None])
    assert cells(by(initials, frame, ["first", "middle"]), "y") == wanted
    frame = make(n=NUMBERS, word=list("abcdefghij"), y=[3, 14, 8, 21, 5, 17, 10, 26, None, None])
    assert cells(by(lambda word, n: n * len(word), frame, ["n", "word"]), "y") == NUMBERS


def test_an_input_gets_its_own_label_and_is_unsure_if_it_has_several(make):
    given = [(x, code(x)) for x in NUMBERS] + [(40, "odd")] * 2
    given += [(50, "b"), (50, "a"), (50, "a")]
    xs, ys = zip(*given, (40, None), (50, None), strict=True)
    frame = make(x=xs, y=ys)
    filled = by(code, frame)
    assert cells(filled, "y") == [*ys[:-2], "odd", "a"]
    agreed, disputed = cells(filled, "y_confidence")[-2:]
    assert disputed < SURE <= agreed
    assert [bool(reason) for reason in cells(filled, "y_reason")[-2:]] == [False, True]
    with pytest.raises(LawRefutedError):
        by(code, frame, trust_labels=True)


@pytest.fixture
def calls(monkeypatch):
    """The examples and the pool of each call of `infer`."""
    seen, infer = [], rows.infer

    def spy(pairs, unlabelled, **options):
        seen.append((dict(pairs), list(unlabelled)))
        return infer(pairs, unlabelled=unlabelled, **options)

    monkeypatch.setattr(rows, "infer", spy)
    return seen


def test_a_second_fill_learns_from_corrections_and_confirmations_only(make, calls):
    xs = [*NUMBERS, 30, 31, 32]
    first = by(code, make(x=xs, y=partly(code, xs=xs)))
    assert by(code, first).equals(first)
    ys, confidences = cells(first, "y"), cells(first, "y_confidence")
    ys[8], confidences[9], confidences[10] = "mine", None, round(confidences[10] / 2, 2)
    again = by(code, make(x=xs, y=ys, y_confidence=confidences))
    examples, pool = calls[-1]
    assert examples == dict(zip(xs[:10], ys, strict=False)) and sorted(pool) == [30, 31, 32]
    assert cells(again, "y")[8] == "mine" and cells(again, "y_confidence")[8:10] == [None, None]


def test_an_old_guess_goes_when_its_input_does_or_else_is_marked_zero():
    def square(x):
        return x * x

    filled = by(square, pd.DataFrame({"x": NUMBERS, "y": partly(square).to_pylist()}))
    filled.loc[9, "x"] = np.nan
    assert cells(by(square, filled), "y")[8:] == [144, None]
    again = by(square, filled.astype({"y": "int64"}))
    assert again["y"].dtype == "int64" and again["y_confidence"][9] < 0.001


def test_the_pool_is_spread_over_a_long_frame(calls):
    xs = [*NUMBERS[:LABELLED], *[30] * 2500, *[31] * 2500]
    by(code, pl.DataFrame({"x": xs, "y": partly(code, xs=xs)}))
    [(_, pool)] = calls
    assert len(pool) == 2000 and 900 < pool.count(31) < 1100


def test_equal_instants_with_other_offsets_are_other_inputs():
    noon = dt.datetime(2020, 1, 1, 12, tzinfo=dt.UTC)
    xs = [noon.astimezone(dt.timezone(dt.timedelta(hours=n))) for n in range(10)]
    frame = pd.DataFrame({"x": pd.Series(xs, dtype=object), "y": [*range(12, 20), None, None]})
    assert cells(by(lambda x: x.hour, frame), "y") == list(range(12, 22))


@pytest.mark.parametrize(
    "index", [list("aabbccddee"), pd.MultiIndex.from_product([[2, 1], range(5)], names=["p", "q"])]
)
def test_pandas_keeps_its_index_names_and_attributes(index):
    frame = pd.DataFrame({0: NUMBERS, 1: partly(code).to_pylist()}, index=index)
    frame.attrs["source"], frame.columns.name = "survey", "field"
    filled = fill(frame, 0, 1, candidates=[code], budget=1)
    pd.testing.assert_index_equal(filled.index, frame.index)
    assert list(filled.columns) == [0, 1, "1_confidence"] and filled.columns.name == "field"
    assert list(filled[1]) == list(map(code, NUMBERS)) and filled.attrs == frame.attrs
    filled.iloc[0, 0] = -1
    assert list(frame[0]) == NUMBERS


def test_arrow_keeps_its_metadata():
    fields = [pa.field("x", pa.int64(), False), pa.field("y", pa.string(), metadata={"a": "b"})]
    table = pa.table([NUMBERS, partly(code)], schema=pa.schema(fields, metadata={"c": "d"}))
    assert by(code, table).select(["x", "y"]).schema.equals(table.schema, check_metadata=True)


@pytest.mark.parametrize("count", [0, 2])
def test_with_nothing_to_fill_there_is_no_search(make, calls, count):
    filled = by(code, make(x=pa.array([1, 2])[:count], y=pa.array(["a", ""])[:count]))
    assert cells(filled, "y_confidence") == [None] * count and not calls


@pytest.mark.parametrize(
    ("columns", "arguments", "error", "message"),
    [
        ({}, {"inputs": "z"}, ValueError, "inputs names 'z', but the columns are"),
        ({}, {"outputs": []}, ValueError, "outputs is empty"),
        ({}, {"inputs": ["x", "y"]}, ValueError, "both an input and an output"),
        ({}, {"unlabelled": [1]}, TypeError, "no `unlabelled`"),
        ({}, {"bugdet": 1}, TypeError, "bugdet"),
        ({"y": [None, None]}, {}, ValueError, "'y' has no label"),
        ({"x": [b"a", b"b"]}, {}, TypeError, "row 0 of the column 'x'"),
        ({"y_confidence": [0.8, None]}, {}, ValueError, "If it was rounded"),
        ({"y_confidence": [1.0, None]}, {}, ValueError, "If it was rounded"),
        ({"y_confidence": ["high", None]}, {}, ValueError, "rename it"),
        ({"y_reason": ["mine", None]}, {"reasons": True}, ValueError, "rename it"),
    ],
)
def test_bad_input_gets_a_clear_error(make, columns, arguments, error, message):
    frame = make(**{"x": [1, 2], "y": ["a", None]} | columns)
    with pytest.raises(error, match=message):
        fill(frame, **{"inputs": "x", "outputs": "y"} | arguments)


def test_only_eager_frames_are_taken():
    with pytest.raises(TypeError, match="collect it"):
        fill(pl.LazyFrame({"x": [1], "y": [1]}), "x", "y")
    for other in ({"x": [1], "y": [1]}, pd.Series([1])):
        with pytest.raises(TypeError, match="DataFrame"):
            fill(other, "x", "y")


def test_a_tally_stays_short_whatever_the_reasons_quote():
    reasons = [f"no example has `{n}\n{'x' * 200}`" for n in range(3000)] + ["too few"] * 50
    counts = Tally(reasons).commonest()
    assert sum(counts.values()) == 3050 and counts["too few"] == 50
    assert len(counts) <= 6 and all(len(why) <= 120 and why.isprintable() for why in counts)


def test_a_correction_survives_single_precision_and_a_word_confirms():
    frame = pd.DataFrame(
        {"x": ["a-b", "c-de", "f-g", "x-y", "p-q"], "y": ["b", "de", "g", None, None]}
    )
    filled = fill(frame, "x", "y", budget=20_000)
    filled.loc[3, "y"] = "mine"
    again = fill(filled.astype({"y_confidence": "float32"}), "x", "y", budget=20_000)
    assert again.loc[3, "y"] == "mine" and list(again["y_confidence"].notna()) == [0, 0, 0, 0, 1]
    confirmed = fill(again.assign(y_confidence=[None] * 4 + ["ok"]), "x", "y")
    assert confirmed["y_confidence"].isna().all()
