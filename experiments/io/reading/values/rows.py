"""Turns the rows of a file into values of one kind, or names the line that does not fit."""

import bisect
import datetime
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from experiments.io.reading.rows import MAX_CHARACTERS, Content, LineError, Options, Row
from experiments.io.reading.values.cells import form_of
from experiments.io.reading.values.column import ValueColumn
from experiments.io.reading.values.json_form import json_value, of_kind, with_dates
from parametric_aug.values.frozen import abridged, checked, leaves
from parametric_aug.values.kind import Kind
from parametric_aug.values.recognition import Kinds, kinds_by_structure

_LINES_SHOWN = 20


class ValueRows(NamedTuple):
    """A file's rows as frozen values, with their kinds, their columns and notes for the user."""

    rows: list[Row]
    kinds: Kinds
    columns: tuple[ValueColumn, ValueColumn]
    notes: list[str]


def _field_names(options: Options, content: Content) -> list[str]:
    """Returns the keys of an input of several fields. A column's number stands for its name."""
    if not options.more_inputs:
        return []
    names = [str(options.input_field), *options.more_inputs]
    if content.table and (header := content.table.layout.header):
        headed = zip(names, map(header.cell, content.table.layout.inputs), strict=True)
        names = [(heading or name) if name.isdecimal() else name for name, heading in headed]
    if len(set(names)) < len(names):
        raise LineError(1, f"the input fields {', '.join(names)} repeat a name; give each once")
    return names


def _is_labelled(row: Row, options: Options) -> bool:
    """Only a table has rows that wait for a label. In JSON, a null output is a fault."""
    return not options.inputs_only and (options.is_json or row.output is not None)


def _columns(
    cells: Sequence[Row], options: Options, content: Content
) -> tuple[ValueColumn, ValueColumn]:
    """Unlabelled rows count among the inputs, as one zip code of theirs makes a column text."""
    form = options.is_json, content.table.delimiter if content.table else None
    outputs = [row.output for row in cells if _is_labelled(row, options)]
    inputs = ValueColumn([row.input for row in cells], _field_names(options, content), *form)
    return inputs, ValueColumn(outputs, (), *form)


def _is_beyond_tokens(value: Any) -> bool:
    if isinstance(value, list):
        return any(isinstance(item, list) or _is_beyond_tokens(item) for item in value)
    if isinstance(value, float):
        return math.isfinite(value) and not value.is_integer()
    return isinstance(value, dict | datetime.date)


def are_plainly_values(cells: Sequence[Row], options: Options, content: Content) -> bool:
    """Whether the rows' form alone says that they are values, and neither tokens nor text."""
    inputs, outputs = _columns(cells, options, content)
    fields = [field for field in (*inputs.fields(), *outputs.fields()) if field]
    values = [value for field in fields for value in field]
    are_typed = all(any(not isinstance(v, str | None) for v in field) for field in fields)
    if inputs.names:
        are_nested = any(isinstance(value, list | dict) for value in values)
        return are_typed or (options.is_json and (are_nested or not outputs.holds_strings))
    return (are_typed or options.is_json) and any(map(_is_beyond_tokens, values))


def _shown(value: Any) -> str:
    return abridged(json_value(value))


def _check_value(line: int, side: str, value: Any) -> None:
    parts = list(leaves(value))
    if any(part is None or part != part for part in parts):
        raise LineError(
            line,
            f"in the {side}, a value is missing (null, NaN or an empty cell) in {_shown(value)}; "
            "fill it in or remove the row",
        )
    try:
        checked(value)
    except (TypeError, ValueError) as error:
        raise LineError(line, f"in the {side}, {error}") from error
    if (size := sum(len(part) if isinstance(part, str) else 1 for part in parts)) > MAX_CHARACTERS:
        raise LineError(
            line,
            f"the {side} has {size} items and characters; the limit is {MAX_CHARACTERS}, so "
            "remove the row",
        )


def _places(value: Any, place: tuple = ()) -> Iterator[tuple[tuple, Any]]:
    """Yields a value and each field in it, with the keys that lead there."""
    yield place, value
    for key, item in value.items() if isinstance(value, dict) else ():
        yield from _places(item, (*place, key))


def _check_forms(lines: Sequence[int], side: str, values: Sequence[Any]) -> None:
    """Refuses the rarer form in a place. The library would let `"5"` pass among integers."""
    found = defaultdict(list)
    for line, value in zip(lines, values, strict=True):
        for place, part in _places(value):
            found[place].append((line, part))
    for place, parts in found.items():
        ((usual, _),) = Counter(form_of(part) for _, part in parts).most_common(1)
        for line, part in (each for each in parts if form_of(each[1]) != usual):
            where = f"{side}'s {'.'.join(map(str, place))}" if place else side
            other = next(line for line, part in parts if form_of(part) == usual)
            raise LineError(
                line,
                f"in the {where}, {_shown(part)} is a {form_of(part)}, where line {other} has a "
                f"{usual}; make them alike",
            )


def _kind_or_error(values: Sequence[Any]) -> Kind | TypeError:
    try:
        return kinds_by_structure(values, ()).input
    except TypeError as error:
        return error


def _kind(lines: Sequence[int], side: str, values: Sequence[Any]) -> Kind:
    _check_forms(lines, side, values)
    if isinstance(kind := _kind_or_error(values), Kind):
        return kind if values else Kind()
    first = bisect.bisect(
        range(len(values) - 1),
        False,
        key=lambda last: isinstance(_kind_or_error(values[: last + 1]), TypeError),
    )
    why = _kind_or_error(values[: first + 1])
    raise LineError(lines[first], f"in the {side}, {_shown(values[first])} does not fit: {why}")


def check_addition(side: str, new: Sequence[Any], old: Sequence[Any]) -> None:
    """Raises `ValueError` unless a file that has the `old` values could be read with the `new`."""
    for value in new:
        _check_value(0, side, value)
    together = with_dates([json_value(value) for value in (*old, *new)])
    try:
        _kind([0] * len(together), side, together)
    except LineError as error:
        others = f"the other {side}s, such as {_shown(together[0])}"
        raise ValueError(f"{_shown(new[-1])} is not of the kind of {others}") from error


def _frozen(
    side: str, cells: Sequence[Row], values: dict[int, Any], kind: Kind | None
) -> tuple[Kind, dict[int, Any]]:
    """Returns the kind of one side's values, and their frozen form. Both go by index in `cells`."""
    for at, value in values.items():
        _check_value(cells[at].line, side, value)
    kind = kind or _kind([cells[at].line for at in values], side, list(values.values()))
    frozen = {}
    for at, value in values.items():
        try:
            frozen[at] = of_kind(kind, value)
        except TypeError as error:
            raise LineError(cells[at].line, f"in the {side}, {error}") from error
    return kind, frozen


def value_rows(cells: Sequence[Row], options: Options, content: Content) -> ValueRows:
    """Returns the examples, or with `inputs_only` the inputs. It raises `LineError`."""
    columns = _columns(cells, options, content)
    input_kind, output_kind = options.kinds or (None, None)
    labelled = [at for at, row in enumerate(cells) if _is_labelled(row, options)]
    outputs = dict(zip(labelled, columns[1].labels(output_kind), strict=True))
    inputs, gaps = dict(enumerate(columns[0].values(input_kind))), []
    for at, x in list(inputs.items()):
        # A table's row may well be incomplete while it has no label.
        if not options.is_json and outputs.get(at) is None and None in leaves(x):
            gaps.append(str(cells[at].line))
            del inputs[at]
    outputs = {at: y for at, y in outputs.items() if at in inputs}
    input_kind, xs = _frozen("input", cells, inputs, input_kind)
    output_kind, ys = _frozen("output", cells, outputs, output_kind)
    rows = [Row(cells[at].line, xs[at], ys.get(at)) for at in (xs if options.inputs_only else ys)]
    shown = ", ".join(gaps[:_LINES_SHOWN]) + ", ..." * (len(gaps) > _LINES_SHOWN)
    notes = [f"a cell of the input is empty on lines {shown}, so they are left out"] * bool(gaps)
    return ValueRows(rows, Kinds(input_kind, output_kind), columns, notes)
