"""Writes answers into the empty output cells of a user's table, and leaves the rest as it was."""

import codecs
import csv
import io
import itertools
from collections.abc import Mapping
from pathlib import Path

from experiments.errors import UserError
from experiments.io.reading import sheets
from experiments.io.reading.examples import ParsedFile
from experiments.io.reading.rows import FORMULA, Table
from experiments.io.reading.text import pack


def table_of(source: ParsedFile) -> Table:
    """Returns a file's layout, or raises an error if it is no table."""
    if source.table is None:
        raise UserError(
            f"{source.paths[0]}: --out_format=same fills a table (CSV, TSV, Parquet or xlsx); "
            "leave it out to get JSON Lines"
        )
    return source.table


def unfilled_lines(table: Table) -> set[int]:
    """Returns the lines of the rows whose output cell is empty or missing."""
    output = table.width if table.output is None else table.output
    return {
        line for line, cells in table.records if not "".join(cells[output : output + 1]).strip()
    }


def _changes(
    table: Table, answers: Mapping[int, tuple[str, float | str]], name: str
) -> sheets.Changes:
    output = table.width if table.output is None else table.output
    confidence = max(table.width, output + 1)
    changes: dict[tuple[int, int], str | float] = {}
    for row, (line, cells) in enumerate(table.records):
        if line == table.header:
            names = itertools.chain(["confidence"], (f"confidence {n}" for n in itertools.count(2)))
            changes[row, confidence] = next(n for n in names if n not in map(str.strip, cells))
            changes |= {(row, output): name} if table.output is None else {}
        elif line in answers:
            changes[row, output], changes[row, confidence] = answers[line]
    return changes


def filled(
    source: ParsedFile, answers: Mapping[int, tuple[str, float | str]], labels: list[str]
) -> bytes:
    """Returns the table with its answers, and a last column for their confidence.

    Args:
        source: the table.
        answers: the text and the confidence for some of its lines.
        labels: the user's own outputs. An answer that a spreadsheet would run gets an apostrophe
            in front, unless one of these starts in the same way.
    """
    table, path = table_of(source), source.paths[0]
    changes = _changes(table, answers, source.options.output_field or "output")
    if sheets.is_sheet(path):
        return sheets.changed(path, changes)
    rows, starts = [list(cells) for _, cells in table.records], {label[:1] for label in labels}
    width = max([0, *(column + 1 for _, column in changes)])
    for (line, _), cells in zip(table.records, rows, strict=True):
        if line >= (table.header or 0) and any(cells):
            cells += [""] * (width - len(cells))
    for (row, column), value in changes.items():
        text = str(value)
        rows[row][column] = "'" * bool(FORMULA.match(text) and text[0] not in starts) + text
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=table.delimiter, lineterminator="\n").writerows(rows)
    return pack(path.name, "\ufeff" * _has_mark(path) + buffer.getvalue())


def _has_mark(path: Path) -> bool:
    """Excel needs the byte-order mark to know that a file is UTF-8."""
    with path.open("rb") as file:
        return file.read(3) == codecs.BOM_UTF8
