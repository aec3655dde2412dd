"""Edits a Parquet file through pyarrow. Its schema and metadata stay."""

import io
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from experiments.io.reading.sheets.cells import Cell, typed_like
from experiments.io.reading.sheets.parquet import cells_of
from experiments.io.writing.editors import Edits

_FIRST_ROW = 2
"""The line of the first row, as the names count as line 1."""


def as_array(cells: Sequence[str], kind: pa.DataType | None) -> pa.Array:
    """Returns cells as an array of a type, or else of their own. It may raise `ValueError`."""
    try:
        if kind is None or pa.types.is_null(kind) or pa.types.is_nested(kind):
            values = [cell.value if isinstance(cell, Cell) else cell or None for cell in cells]
            return pa.array(values, kind if kind and pa.types.is_nested(kind) else None)
        texts = pa.array([str(cell) or None for cell in cells], pa.string())
        if pa.types.is_dictionary(kind):
            return texts.cast(kind.value_type).dictionary_encode().cast(kind)
        return texts.cast(kind)
    except (pa.ArrowException, OverflowError) as error:
        raise ValueError(str(error)) from error


def packed(table: pa.Table, compression: str = "snappy") -> bytes:
    """Returns the bytes of a Parquet file."""
    pq.write_table(table, buffer := io.BytesIO(), compression=compression)
    return buffer.getvalue()


class ParquetEditor:
    """See `Editor`."""

    def __init__(self, path: Path) -> None:
        with pq.ParquetFile(path) as file:
            self._table = file.read()
            compression = file.metadata.row_group(0).column(0).compression
        self._compression = compression.replace("UNCOMPRESSED", "NONE").removesuffix("_RAW")

    def _type(self, column: int) -> pa.DataType | None:
        """Returns a column's type, or None if it is new or has never held a value."""
        types = self._table.schema.types
        return (
            types[column] if column < len(types) and not pa.types.is_null(types[column]) else None
        )

    def obstacle(self, line: int, column: int) -> str | None:
        """Any cell can be written."""
        return None

    def stored(self, answer: Any, column: int, labels: Sequence[str]) -> str:
        """Returns the answer as it will be read back from its column."""
        value = answer.value if isinstance(answer, Cell) else answer
        is_typed = isinstance(answer, Cell | list)
        cell = Cell(value) if is_typed else str(answer)
        if (kind := self._type(column)) is None:
            return cell if is_typed else typed_like(cell, labels)
        if pa.types.is_string(kind) or pa.types.is_large_string(kind):
            cell = str(answer)
        return cells_of(as_array([cell], kind))[0]

    def saved(self, edits: Edits) -> bytes:
        """New columns go last, in their order."""
        table, by_column = self._table, defaultdict[int, dict[int, str]](dict)
        for (line, column), cell in edits.items():
            by_column[column][line - _FIRST_ROW] = cell
        for column, cells in sorted(by_column.items()):
            name, kind = cells.pop(1 - _FIRST_ROW, None), self._type(column)
            new = as_array(list(cells.values()), kind)
            old = table.column(column).chunks if kind else [pa.nulls(len(table), new.type)]
            # The new values follow the old ones, and each row picks its own from the whole.
            places = {row: len(table) + index for index, row in enumerate(cells)}
            both = pa.chunked_array([*old, new]).unify_dictionaries()
            values = both.take([places.get(row, row) for row in range(len(table))])
            if name is not None:
                table = table.append_column(name, values)
            else:
                table = table.set_column(column, table.field(column).with_type(values.type), values)
        return packed(table, self._compression)
