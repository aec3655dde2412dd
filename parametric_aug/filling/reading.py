"""Reads a frame's columns as the inputs and the labels of one function."""

from collections.abc import Collection, Sequence
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np

from parametric_aug.filling import marks
from parametric_aug.filling.cells import as_text, is_empty, value_of
from parametric_aug.values.frozen import abridged, leaves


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


def rows_to_fill(column: nw.Series, confidences: nw.Series | None) -> list[int]:
    """Returns the rows whose output is empty, or is still the guess of an earlier fill."""
    cells = column.to_list()
    rows = {row for row, cell in enumerate(cells) if is_empty(cell)}
    if confidences is None:
        return sorted(rows)
    values = values_of(column)
    for row, mark in enumerate(values_of(confidences)):
        if mark is None:
            continue
        if not isinstance(mark, int | float) or not 0 <= mark <= 1:
            raise ValueError(
                f"the column {confidences.name!r} is needed for confidences, and row {row} holds "
                f"{abridged(mark)}; rename it"
            )
        is_confirmed = mark == 1
        if not is_confirmed and not marks.is_corrected(mark, as_text(values[row])):
            rows.add(row)
    return sorted(rows)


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
