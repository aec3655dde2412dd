"""Puts answers into a frame's column, which keeps its exact type.

The types of narwhals leave out details, such as whether pandas' integers are nullable, and its
`scatter` casts with no check. So new cells are made by the frame's own library, and read back.
"""

import copy
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import narwhals.stable.v2 as nw

from parametric_aug.filling.cells import cell_like, holds
from parametric_aug.values.frozen import frozen

_LABELS_SEEN = 20
"""So many labels show where an answer is to have decimals or tuples."""


def _categories(column: nw.Series, answers: Collection[Any]) -> list[Any] | None:
    """Returns the only values that a column allows, if its type has no room for new ones."""
    native = column.to_native()
    if column.implementation.is_pyarrow() and hasattr(native.type, "index_type"):
        known = [value for chunk in native.chunks for value in chunk.dictionary.to_pylist()]
        room = 2 ** (native.type.index_type.bit_width - 1) - 1
        is_full = len({*known, *map(frozen, answers)}) > room
        return known if native.type.ordered or is_full else None
    categories = getattr(getattr(native, "dtype", None), "categories", None)
    is_closed = column.implementation.is_pandas_like() or column.dtype == nw.Enum
    return list(categories) if is_closed and categories is not None else None


def _series_like(column: nw.Series, cells: Sequence[Any]) -> nw.Series:
    """Returns some cells in the type of a column. The library may refuse them, or change them."""
    library, native = nw.get_native_namespace(column), column.to_native()
    if column.implementation.is_pyarrow():
        made = library.chunked_array([library.array(cells, type=native.type)])
    else:
        made = library.Series(cells, dtype=native.dtype)
    return nw.from_native(made, series_only=True).alias(column.name)


def _picked(column: nw.Series, rows: Sequence[int]) -> nw.Series:
    """Returns some rows' cells. Arrow cannot pick from views of strings, so those are cast."""
    native = column.to_native()
    if column.implementation.is_pyarrow() and str(native.type) == "string_view":
        picked = native.cast("large_string").take(list(rows)).cast(native.type)
        return nw.from_native(picked, series_only=True).alias(column.name)
    return column[list(rows)]


def _which_fit(column: nw.Series, cells: Sequence[Any], answers: Sequence[Any]) -> list[bool]:
    """Returns whether the column's type can hold each answer, which `cells` has in its form."""
    try:
        stored = _series_like(column, cells).to_list()
    except Exception:  # Each library has its own errors, with no common base.
        if len(cells) <= 1:
            return [False] * len(cells)
        halves = slice(len(cells) // 2), slice(len(cells) // 2, None)
        return [fits for h in halves for fits in _which_fit(column, cells[h], answers[h])]
    return list(map(holds, stored, answers))


def with_answers(
    column: nw.Series, answers: Mapping[int, Any], labelled: Sequence[int]
) -> tuple[nw.Series, set[int]]:
    """Returns a new column with some answers in it, and the rows whose answers it cannot hold.

    Args:
        column: the column as it is.
        answers: a value for some rows. `None` empties a cell.
        labelled: rows whose cells the answers are to look like.
    """
    labels = _picked(column, labelled[:_LABELS_SEEN]).to_list() if labelled else []
    allowed = _categories(column, answers.values())
    rows = [row for row, y in answers.items() if allowed is None or y is None or y in allowed]
    cells = {row: cell_like(answers[row], labels) for row in rows}
    fits = _which_fit(column, list(cells.values()), [answers[row] for row in rows])
    rows = [row for row, fit in zip(rows, fits, strict=True) if fit]
    refused = answers.keys() - set(rows)
    if not rows:
        return column, refused

    # The new cells go below the old, and each row picks one. So no label passes through Python.
    new = _series_like(column, [cells[row] for row in rows])
    both = nw.concat([column.to_frame(), new.to_frame()]).get_column(column.name)
    picks = list(range(len(column)))
    for place, row in enumerate(rows, len(column)):
        picks[row] = place
    return _picked(both, picks), refused


def with_columns(frame: nw.DataFrame, columns: Sequence[nw.Series]) -> Any:
    """Returns a new frame of the user's library, with some columns replaced or added."""
    old, new = frame.to_native(), frame.clone().with_columns(*columns).to_native()
    if frame.implementation.is_pandas():
        new.attrs = copy.deepcopy(old.attrs)
    if frame.implementation.is_pyarrow():  # A replaced column has lost its field's metadata.
        for place, field in enumerate(old.schema):
            if field.metadata:
                restored = new.field(place).with_metadata(field.metadata)
                new = new.set_column(place, restored, new.column(place))
    return new
