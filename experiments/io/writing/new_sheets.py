"""Writes new rows as a workbook or a Parquet file, with the types of the user's own columns."""

import contextlib
import csv
import io
import itertools
from collections.abc import Sequence

from experiments.errors import UserError
from experiments.io.reading import sheets
from experiments.io.reading.parsing import ParsedFile
from experiments.io.reading.sheets.cells import Cell, typed_like

_CELLS_SEEN = 100
"""So many of a column's cells show what type its new ones are to have."""


def _typed(source: ParsedFile, column: int, texts: Sequence[str]) -> list[str]:
    """Returns a new column's cells. If one cannot have the old column's type, all stay text."""
    assert source.table
    filled = (record for record in source.table.records if record.cell(column))
    given = [record.exact(column) for record in itertools.islice(filled, _CELLS_SEEN)]
    with contextlib.suppress(ValueError):
        return [typed_like(text, given) if text else "" for text in texts]
    return list(texts)


def _workbook(header: list[list[str]], columns: list[list[str]]) -> bytes:
    import openpyxl
    from openpyxl.utils.exceptions import IllegalCharacterError

    book = openpyxl.Workbook()
    for line, row in enumerate([*header, *zip(*columns, strict=True)], 1):
        for column, new in enumerate(row, 1):
            cell = book.active.cell(line, column)
            try:
                cell.value = new.value if isinstance(new, Cell) else new or None
            except IllegalCharacterError as error:
                raise UserError(f"a workbook cannot hold {new!r}; use a CSV file") from error
            if isinstance(new, Cell):
                cell.number_format = new.number_format or cell.number_format
            elif new:
                cell.data_type = "s"  # Otherwise text that starts with = would be a formula.
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def _parquet(source: ParsedFile, names: list[str], columns: list[list[str]]) -> bytes:
    import pyarrow as pa
    import pyarrow.parquet as pq

    from experiments.io.writing.editors.parquet import as_array, packed

    types, arrays = {field.name: field.type for field in pq.read_schema(source.paths[0])}, []
    for name, cells in zip(names, columns, strict=True):
        try:
            arrays.append(as_array(cells, types.get(name)))
        except ValueError:
            arrays.append(as_array(cells, pa.string()))
    return packed(pa.table(arrays, names))


def sheet_of(source: ParsedFile, text: str) -> bytes:
    """Returns a file of the same kind as `source`, with the rows of some CSV text."""
    assert source.table
    rows, layout = list(csv.reader(io.StringIO(text))), source.table.layout
    header = rows[: bool(layout.header)]
    columns = [
        _typed(source, at, [row[at] for row in rows[len(header) :]]) for at in range(layout.width)
    ]
    if sheets.kind_of(source.paths[0]) == sheets.WORKBOOK:
        return _workbook(header, columns)
    return _parquet(source, header[0], columns)
