"""Parquet files and Excel workbooks. Their cells have types, and need no delimiter or quotes."""

import importlib
from collections.abc import Iterator
from pathlib import Path

from experiments.errors import UserError
from experiments.io.reading.rows import Options, Record

WORKBOOK, PARQUET = ".xlsx", ".parquet"
_LIBRARIES = {PARQUET: "pyarrow", WORKBOOK: "openpyxl"}


def kind_of(path: Path) -> str | None:
    """Returns `WORKBOOK` or `PARQUET` if the file's name says that it is one."""
    return ending if (ending := path.suffix.lower()) in _LIBRARIES else None


def records(path: Path, options: Options) -> Iterator[Record]:
    """Yields the rows that are not blank. A Parquet file's names are its line 1."""
    ending = path.suffix.lower()
    try:
        importlib.import_module(_LIBRARIES[ending])
    except ImportError as error:
        advice = f"pip install 'parametric-aug[{ending[1:]}]', or save it as CSV"
        raise UserError(f"{path}: reading it needs {error.name}; {advice}") from error
    # Each of the two modules imports its library, which is optional.
    if ending == PARQUET:
        from experiments.io.reading.sheets import parquet

        return parquet.records(path, options)
    from experiments.io.reading.sheets import workbook

    return iter(workbook.read_sheet(path, options).records)
