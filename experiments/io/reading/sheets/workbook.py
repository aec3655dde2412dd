"""The rows of one sheet of an Excel workbook, through openpyxl."""

import datetime
import functools
import io
import re
import warnings
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import openpyxl
from openpyxl.utils.escape import unescape

from experiments.errors import UserError
from experiments.io.reading.rows import MAX_RECORDS, LineError, Options, Record, too_many_rows
from experiments.io.reading.sheets.cells import (
    MIDNIGHT,
    Cell,
    as_in_workbook,
    as_text,
    has_time_of_day,
)
from experiments.io.reading.text import damaged

_STRICT = b"purl.oclc.org/ooxml"
_LITERAL = re.compile(r'\\(.)|"([^"]*)"|\[\$?-\w+\]')
_DIGIT_GROUPS = re.compile(r"\(?0+(?:[-() ]+0+)*")
"""A number format for codes, such as `00000` or `000-00-0000`."""

_DECIMALS = re.compile(r"[^.%E]*\.(0+)[^%E]*")


class Sheet(NamedTuple):
    """One sheet of a workbook.

    Attributes:
        name: its name.
        others: the names of the other sheets that are not hidden.
        records: its rows that are not blank. A formula stands as the value that is stored for it.
        uncalculated: the line and the column of each formula that has no stored value.
    """

    name: str
    others: list[str]
    records: list[Record]
    uncalculated: set[tuple[int, int]]


def shown_number(number: float, number_format: str) -> str:
    """Returns a number with the zeros that its format adds. No format takes a digit away.

    >>> shown_number(2108, "00000"), shown_number(4.5, "#,##0.00"), shown_number(1.234, "0.0")
    ('02108', '4.50', '1.234')
    """
    text = as_text(number)
    layout = _LITERAL.sub(lambda found: found[1] or found[2] or "", number_format.split(";")[0])
    if text.isdecimal() and _DIGIT_GROUPS.fullmatch(layout):
        digits = list(text.zfill(layout.count("0")))
        backwards = [digits.pop() if place == "0" else place for place in reversed(layout)]
        return "".join(digits + backwards[::-1])
    if decimals := _DECIMALS.fullmatch(layout):
        whole, _, fraction = text.partition(".")
        return f"{whole}.{fraction.ljust(len(decimals[1]), '0')}"
    return text


def _cell(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, str):
        return unescape(value).replace("\r\n", "\n").replace("\r", "\n")
    if type(value) in (int, float):
        value = as_in_workbook(value) if isinstance(value, float) else value
        return Cell(value, shown_number(value, cell.number_format), cell.number_format)
    return Cell(value, None, cell.number_format)


def _rows(sheet: Any) -> Iterator[tuple[int, list[str]]]:
    sheet.reset_dimensions()  # Some programs store a wrong size, which would hide rows.
    for line, row in enumerate(sheet.iter_rows(min_row=1, min_col=1), 1):
        if used := [at for at, cell in enumerate(row) if cell.value is not None]:
            cells = list(map(_cell, row[: used[-1] + 1]))
            if any(map(str.strip, cells)):
                yield line, cells


def _records(rows: list[tuple[int, list[str]]]) -> list[Record]:
    """Returns the rows at one width. A column whose times are all midnight shows only dates."""
    width = max((len(cells) for _, cells in rows), default=0)
    typed = [
        (cells, at, cell)
        for _, cells in rows
        for at, cell in enumerate(cells)
        if isinstance(cell, Cell) and isinstance(cell.value, datetime.datetime)
    ]
    timed = {at for _, at, cell in typed if has_time_of_day(cell.value)}
    for cells, at, cell in typed:
        if at not in timed:
            cells[at] = Cell(cell.value, cell.removesuffix(MIDNIGHT), cell.number_format)
    return [Record.of(line, cells + [""] * (width - len(cells))) for line, cells in rows]


def _uncalculated(content: bytes, values: Any) -> set[tuple[int, int]]:
    formulas = openpyxl.load_workbook(io.BytesIO(content), read_only=True)[values.title]
    formulas.reset_dimensions()
    return {
        (formula.row, formula.column - 1)
        for rows in zip(formulas.iter_rows(), values.iter_rows(), strict=True)
        for formula, value in zip(*rows, strict=True)
        # A formula whose result is empty text is marked as one of text.
        if formula.data_type == "f" and value.value is None and value.data_type == "n"
    }


@functools.lru_cache(maxsize=1)  # A command reads its file as text and as tokens.
def _sheet(content: bytes, name: str | None, is_limited: bool) -> Sheet:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if _STRICT in archive.read("_rels/.rels"):
            raise UserError('it is a Strict Open XML file; save it as an "Excel Workbook"')
    book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
    visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    if name is None:
        sheet = next((s for s in visible if next(_rows(s), None)), book.worksheets[0])
    elif not (sheet := next((s for s in book.worksheets if s.title == name), None)):
        raise UserError(f"it has no sheet {name!r}; choose from {', '.join(book.sheetnames)}")
    rows = []
    for line, cells in _rows(sheet):
        rows.append((line, cells))
        if is_limited and len(rows) > MAX_RECORDS:
            raise too_many_rows(line)
    others = [other.title for other in visible if other is not sheet]
    return Sheet(sheet.title, others, _records(rows), _uncalculated(content, sheet))


def read_sheet(path: Path, options: Options) -> Sheet:
    """Returns the sheet that the options name, or else the first that is visible and not empty."""
    try:
        # openpyxl warns of the parts that it would drop on saving, and it never saves this one.
        with warnings.catch_warnings(action="ignore"):
            return _sheet(path.read_bytes(), options.sheet, not options.streams)
    except UserError as error:
        raise UserError(f"{path}: {error}") from error
    except (OSError, LookupError, SyntaxError, TypeError, zipfile.BadZipFile, zlib.error) as why:
        raise damaged(path, why) from why


def check_calculated(path: Path, options: Options, inputs: Sequence[int]) -> None:
    """Refuses an input that is a formula with no stored value, as it would be read as empty."""
    if lines := [line for line, at in read_sheet(path, options).uncalculated if at in inputs]:
        raise LineError(
            min(lines), "the input is a formula with no stored value; open the workbook and save it"
        )
