"""Reads a frame's columns as the inputs and the labels of one function."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np

from parametric_aug.filling import marks
from parametric_aug.filling.cells import is_empty, spellings, value_of
from parametric_aug.values.frozen import abridged, leaves

_CHANCE_MATCHES = 50
"""Fewer than one number in so many of a user's own column has an output's check digits."""


def values_of(column: nw.Series) -> list[Any]:
    """Returns the value of each cell, with `None` where it has none."""
    values = []
    for row, cell in enumerate(column.to_list()):
        try:
            values.append(value_of(cell))
        except (TypeError, ValueError) as error:
            raise TypeError(f"in row {row} of the column {column.name!r}, {error}") from None
    return values


def _as_integers(column: nw.Series, values: Sequence[Any]) -> list[Any]:
    """Returns whole floats as integers, if pandas may have made them floats to hold NaN."""
    is_numpy = isinstance(getattr(column.to_native(), "dtype", None), np.dtype)
    if is_numpy and all(
        isinstance(value, float) and value.is_integer() and abs(value) <= 2**53
        for value in values
        if value is not None
    ):
        return [None if value is None else int(value) for value in values]
    return list(values)


def input_values(column: nw.Series) -> list[Any]:
    """Returns `values_of` an input column, with numbers as the user sees them."""
    values = values_of(column)
    if column.dtype == nw.Float32:  # 19.99, and not 19.989999771118164.
        values = [None if value is None else float(str(np.float32(value))) for value in values]
    return _as_integers(column, values)


def _marks_in(confidences: nw.Series) -> dict[int, float]:
    """Returns the marks by row. A 1 or a word, such as "ok", is the user's confirmation instead."""
    cells = enumerate(input_values(confidences))
    numbers = {row: marks.number_in(str(cell)) for row, cell in cells}
    return {row: number for row, number in numbers.items() if 0 <= number < 1}


def _matching_rows(column: nw.Series, found: dict[int, float]) -> list[int]:
    """Returns the rows whose mark has the check digits of their output.

    A change of type, such as from `1.50` in a file to a float, rewrites a whole column alike. So
    the spelling under which the most rows match is taken for all.
    """
    values, rows = values_of(column), defaultdict(list)
    for row, mark in found.items():
        for name, text in spellings(values[row]).items():
            if marks.matches(mark, text):
                rows[name].append(row)
    return max(rows.values(), key=len, default=[])


def confidence_name(table: nw.DataFrame, output: str) -> str:
    """Returns the name of the column for an output's confidences, which may not exist yet.

    Raises:
        ValueError: the user has a column of that name.
    """
    name, column = f"{output}_confidence", table.get_column(output)
    if name not in table.columns:
        # `experiments.predict` names it so where it fills a single column.
        found = _marks_in(table.get_column("confidence")) if "confidence" in table.columns else {}
        matching = len(_matching_rows(column, found))
        return "confidence" if matching > len(found) / _CHANCE_MATCHES else name
    _check_confidences(table.get_column(name))
    return name


def _check_confidences(confidences: nw.Series) -> None:
    """Refuses a column in which no number has check digits, as it cannot show what is a guess."""
    if any(map(marks.has_check_digits, _marks_in(confidences).values())):
        return
    for row, cell in enumerate(values_of(confidences)):
        if cell is not None and str(cell).lower() != "ok":
            raise ValueError(
                f"the column {confidences.name!r} is needed for confidences, and row {row} holds "
                f"{abridged(cell)}, which fill did not write. If it is your own, rename it. "
                "If it was rounded, empty each guess that you have not checked, and drop it"
            )


def rows_to_fill(column: nw.Series, confidences: nw.Series | None) -> list[int]:
    """Returns the rows whose output is empty, or is still the guess of an earlier fill."""
    found = {} if confidences is None else _marks_in(confidences)
    empty = [row for row, cell in enumerate(column.to_list()) if is_empty(cell)]
    # A mark that has lost its check digits cannot show a correction.
    rounded = [row for row, mark in found.items() if not marks.has_check_digits(mark)]
    return sorted({*empty, *rounded, *_matching_rows(column, found)})


def labels_of(
    column: nw.Series, to_fill: Collection[int], inputs: Collection[Sequence[Any]]
) -> dict[int, Any]:
    """Returns the user's own outputs, by row."""
    labels = {
        row: value
        for row, value in enumerate(values_of(column))
        if value is not None and row not in to_fill
    }
    # From fractions, whole labels may be chance: twice 1.5 is 3, but twice 1.3 is not.
    if any(isinstance(leaf, float) for values in inputs for leaf in leaves(values)):
        return labels
    return dict(zip(labels, _as_integers(column, list(labels.values())), strict=True))


def _is_text(values: Collection[Any]) -> bool:
    return {type(value) for value in values if value is not None} == {str}


def inputs_of(columns: dict[str, list[Any]], labels: dict[int, Any]) -> list[Any]:
    """Returns each row's input for `infer`, or `None` if a cell that it needs is empty.

    One column gives its cell. Several give a dict, or a tuple if they and the labels are all text.
    """
    if len(columns) == 1:
        return next(iter(columns.values()))
    # If a labelled row lacks some text, such as a middle name, it shows what that means.
    optional = [
        _is_text(values) and any(values[row] is None for row in labels)
        for values in columns.values()
    ]
    are_text = all(map(_is_text, [*columns.values(), labels.values()]))

    def input_of(row: tuple[Any, ...]) -> Any:
        cells = [(cell or "") if may else cell for cell, may in zip(row, optional, strict=True)]
        if None in cells or all(cell is None for cell in row):
            return None
        return tuple(cells) if are_text else dict(zip(columns, cells, strict=True))

    return list(map(input_of, zip(*columns.values(), strict=True)))
