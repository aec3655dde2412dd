"""Parquet files and Excel workbooks, through pyarrow and openpyxl. Both are read as CSV is."""

import csv
import datetime
import importlib
import io
import json
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from experiments.errors import UserError

_LIBRARIES = {".parquet": "pyarrow.parquet", ".xlsx": "openpyxl"}

Changes = Mapping[tuple[int, int], str | float]
"""New cells by their row and column, from 0. A Parquet file's names are its row 0."""


def is_sheet(path: Path) -> bool:
    """Whether a file's name says that it is Parquet or a workbook."""
    return path.suffix.lower() in _LIBRARIES


def _is_parquet(path: Path) -> bool:
    return path.suffix.lower() == ".parquet"


def _library(path: Path) -> Any:
    try:
        return importlib.import_module(_LIBRARIES[ending := path.suffix.lower()])
    except ImportError as error:
        advice = f"pip install 'parametric-aug[{ending[1:]}]', or save it as CSV"
        raise UserError(f"{path}: reading it needs {error.name}; {advice}") from error


def _text(value: Any) -> str:
    """Returns a cell's value as text. A workbook's number formats are not applied."""
    if isinstance(value, datetime.datetime) and value.time() == datetime.time.min:
        return value.date().isoformat()
    if isinstance(value, list):
        return json.dumps(value, ensure_ascii=False, default=str)
    if isinstance(value, float) and value.is_integer():  # A column with gaps holds floats.
        return str(int(value))
    return "" if value is None or value != value else str(value)


def _rows(path: Path) -> Iterator[Sequence[Any]]:
    library = _library(path)
    with path.open("rb") as file:
        if _is_parquet(path):
            table = library.ParquetFile(file)
            yield table.schema_arrow.names
            for batch in table.iter_batches(4096):
                yield from zip(*(column.to_pylist() for column in batch.columns), strict=True)
        else:
            sheet = library.load_workbook(file, read_only=True, data_only=True).worksheets[0]
            sheet.reset_dimensions()  # Some programs store a wrong size, which would hide rows.
            yield from sheet.iter_rows(min_row=1, min_col=1, values_only=True)


def as_csv(path: Path) -> Iterator[str]:
    """Yields a line of CSV for each row of a Parquet file, or of a workbook's first sheet."""
    width = 0
    try:
        for row in _rows(path):
            cells, buffer = list(map(_text, row)), io.StringIO()
            width = max(width, len(cells))
            writer = csv.writer(buffer, quoting=csv.QUOTE_ALL, lineterminator="\n")
            writer.writerow(cells + [""] * (width - len(cells)))
            yield buffer.getvalue()
    except UserError:
        raise
    except (OSError, ValueError, KeyError, SyntaxError, zipfile.BadZipFile) as why:
        raise UserError(f"{path}: damaged, or not what its ending says ({why})") from why


def _saved_workbook(book: Any, cells: Iterable[tuple[tuple[int, int], Any]]) -> bytes:
    from openpyxl.utils.exceptions import IllegalCharacterError

    for (row, column), value in cells:
        cell = book.worksheets[0].cell(row + 1, column + 1)
        if cell.data_type == "f":  # A formula that was never calculated only seems to be empty.
            continue
        try:
            cell.value = value
        except IllegalCharacterError as error:
            raise UserError(f"a workbook cannot hold {value!r}; use a CSV file") from error
        if isinstance(value, str):
            cell.data_type = "s"  # Otherwise text that starts with = would be a formula.
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def _saved_parquet(path: Path, table: Any) -> bytes:
    _library(path).write_table(table, buffer := io.BytesIO())
    return buffer.getvalue()


def from_csv(path: Path, text: str) -> bytes:
    """Returns a file of the kind that `path` names, whose cells are text."""
    library, rows = _library(path), list(csv.reader(io.StringIO(text)))
    if not _is_parquet(path):
        cells = (((i, j), cell) for i, row in enumerate(rows) for j, cell in enumerate(row))
        return _saved_workbook(library.Workbook(), cells)
    import pyarrow

    columns = list(zip(*rows, strict=True))
    arrays = [pyarrow.array(column[1:], pyarrow.string()) for column in columns]
    return _saved_parquet(path, pyarrow.table(arrays, [column[0] for column in columns]))


def changed(path: Path, changes: Changes) -> bytes:
    """Returns a file with some cells set. A Parquet column that gets text becomes one of text."""
    library = _library(path)
    if not _is_parquet(path):
        return _saved_workbook(library.load_workbook(path), changes.items())
    import pyarrow

    table = library.read_table(path)
    for index in sorted({column for _, column in changes}):
        is_new = index >= table.num_columns
        old = [None] * len(table) if is_new else table.column(index).to_pylist()
        cells = [changes.get((row, index), _text(cell) or None) for row, cell in enumerate(old, 1)]
        if is_new:
            table = table.append_column(changes[0, index], pyarrow.array(cells))
        else:
            table = table.set_column(index, table.field(index).name, pyarrow.array(cells))
    # What pandas noted about the columns' types no longer holds.
    return _saved_parquet(path, table.replace_schema_metadata())
