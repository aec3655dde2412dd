"""The examples in a table, whether it is CSV, TSV, Parquet or a workbook."""

import csv
import functools
import io
import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from experiments.io.reading import guesses
from experiments.io.reading.formats import delimited, headers
from experiments.io.reading.formats.fields import find_fields
from experiments.io.reading.formats.layouts import SAMPLE_ROWS, Layout, find_layout, plain_header
from experiments.io.reading.lists import MISSING
from experiments.io.reading.outliers import is_totals_row, is_units_row
from experiments.io.reading.rows import (
    MAX_RECORDS,
    TEXT_MODE,
    VALUES_MODE,
    Cells,
    Content,
    LineError,
    Options,
    Record,
    Row,
    too_many_rows,
)
from experiments.io.reading.sheets.cells import Cell
from experiments.io.reading.text import peek

_TOP_CHARACTERS, _LINES_SHOWN = 200_000, 20
_NO_BREAK_SPACE = re.compile("[\xa0\u2007\u202f]")
"""It comes with text that is pasted from the web, and looks just like a space."""


class Table(NamedTuple):
    """A whole table, with what is needed to fill it in.

    Attributes:
        layout: what its columns hold.
        records: every record below the header.
        delimiter: what separates the cells, or None in a workbook or a Parquet file.
        confidences: the columns in which an earlier fill of this output wrote its confidence.
        unlabelled: the lines whose output is empty, missing, or a guess of an earlier fill.
    """

    layout: Layout
    records: Sequence[Record]
    delimiter: str | None
    confidences: tuple[int, ...]
    unlabelled: frozenset[int]


def _is_missing(record: Record, layout: Layout) -> bool:
    """Whether the output is a mark such as `#N/A`. `None` is a word, as is a part of the input."""
    output = "" if layout.output is None else record.cell(layout.output)
    if output not in MISSING or output == "None":
        return False
    return (
        not any(output.lower() in record.cell(at).lower() for at in layout.inputs) or "#" in output
    )


def _table(layout: Layout, records: list[Record], delimiter: str | None) -> Table:
    if (output := layout.output) is None or not records:
        return Table(layout, records, delimiter, (), frozenset(r.line for r in records))
    confidences = guesses.confidence_columns(records, layout.header, output, layout.inputs)
    unlabelled = frozenset(
        record.line
        for record in records
        if not record.cell(output)
        or _is_missing(record, layout)
        or guesses.is_guess(record, output, confidences)
    )
    return Table(layout, records, delimiter, confidences, unlabelled)


def _below_header(records: Iterable[Record], top: list[Record], layout: Layout) -> Iterator[Record]:
    if not layout.header:
        return iter(records)
    names, start = layout.header.cells, (layout.rule or layout.header).line
    others = [record.cells for record in top if record.line > start and record.cells != names]
    # Files that were joined end to end repeat their header.
    is_data = headers.is_example_too(names, others)
    return (r for r in records if r.line > start and (is_data or r.cells != names))


def _data(records: Iterable[Record], layout: Layout, notes: list[str]) -> Iterator[Record]:
    """Leaves out the rows of units and totals among text or values, with a note on each."""
    records = iter(records)
    top = list(itertools.islice(records, SAMPLE_ROWS))
    for record, following in itertools.pairwise(itertools.chain(top, records, [None])):
        assert record
        is_units = record is top[0] and bool(layout.header) and is_units_row(top, layout.inputs)
        if is_units or is_totals_row(record, is_last=following is None):
            kind = "units" if is_units else "totals"
            notes.append(
                f"line {record.line} is left out as a row of {kind}; --tokens=text keeps it"
            )
        else:
            yield record


def _check_width(
    record: Record, layout: Layout, needed: int, delimiter: str, first: Record
) -> None:
    extra = (cell for cell in record.cells[layout.width :] if not guesses.has_check_digits(cell))
    if (found := len(record.cells)) > needed and not any(extra):
        return
    advice = "fill in or remove the row"
    if found > layout.width:
        advice = f"put quotes around a cell that holds {delimiter!r}"
        if not layout.header and not any(first.cells[1:]):
            advice += f", or remove line {first.line} if it is a title"
    raise LineError(record.line, f"expected {layout.width} columns and found {found}; {advice}")


def _value(record: Record, column: int, tokens: str | None, is_padded: bool) -> Any:
    """Returns a cell as the text or the typed value that is to be split into tokens."""
    exact, bare = record.exact(column), record.cell(column)
    if tokens == TEXT_MODE:
        return bare if is_padded else str(exact)
    if tokens == VALUES_MODE:
        return exact if isinstance(exact, Cell) else bare
    if tokens == "characters":  # Spaces at a cell's ends count only inside quotes, or in a sheet.
        is_quoted = not record.text or '"' + exact.replace('"', '""') + '"' in record.text
        return str(exact) if is_quoted else bare
    is_typed = not tokens and isinstance(exact, Cell) and isinstance(exact.value, list | int)
    return exact.value if is_typed and not bare.startswith("0") else bare  # type: ignore[attr-defined]


def _plain_spaces(value: Any) -> Any:
    return _NO_BREAK_SPACE.sub(" ", value) if type(value) is str else value


def _rows(
    records: Iterable[Record], top: list[Record], table: Table, options: Options
) -> Iterator[Row]:
    layout, delimiter = table.layout, table.delimiter
    output = None if options.inputs_only else layout.output
    # Among lists, an empty cell is the empty list, unless the table is being filled in.
    skips_empty = options.keeps_cells_whole or options.skips_empty or bool(table.confidences)
    needed = max((*layout.inputs, -1 if skips_empty or output is None else output))
    # Spaces after a delimiter are padding if the header has them too, or every row does.
    telling = [layout.header] if layout.header else top
    is_padded = bool(delimiter) and all(any(c[:1] == " " for c in r.written[1:]) for r in telling)
    labels = (
        [] if output is None else [r.cell(output) for r in top if r.line not in table.unlabelled]
    )
    keeps_spaces = 2 * sum(bool(_NO_BREAK_SPACE.search(label)) for label in labels) > len(labels)
    for record in records:
        if delimiter:
            _check_width(record, layout, needed, delimiter, top[0])
        x = [_plain_spaces(_value(record, at, options.tokens, is_padded)) for at in layout.inputs]
        row = Row(record.line, x if len(x) > 1 else x[0])
        if output is None or (skips_empty and record.line in table.unlabelled):
            yield row
        else:
            y = _value(record, output, options.tokens, is_padded)
            yield row._replace(output=y if keeps_spaces else _plain_spaces(y))


def _render(layout: Layout, delimiter: str, options: Options, cells: Cells) -> list[str]:
    buffer, header = io.StringIO(), layout.header
    padded = options.tokens == "characters" and any(c != c.strip() for r in cells for c in r)
    quoting: Any = csv.QUOTE_ALL if padded else csv.QUOTE_MINIMAL
    writer = csv.writer(buffer, delimiter=delimiter, lineterminator="\n", quoting=quoting)
    if header:
        writer.writerows(row.cells for row in (header, layout.rule) if row)
    elif cells and len(layout.inputs) == 1:
        first, *below = (list(map(str, pair)) for pair in cells[:SAMPLE_ROWS])
        if find_fields(first, Options()) or headers.may_be_header(first, below):
            # Without a header above it, this first example would be taken for one.
            writer.writerow(plain_header(layout.width, layout.places))
    has_index = header and not header.cells[0] and not layout.rule
    for index, (x, y) in enumerate(cells):
        values = (*x, y) if len(layout.inputs) > 1 else (x, y)
        row = ({0: index} if has_index else {}) | dict(zip(layout.places, values, strict=True))
        writer.writerow(row.get(i, "") for i in range(layout.width))
    return [buffer.getvalue()]


def _notes_on_rounded(table: Table) -> list[str]:
    marks = ((r.line, r.cell(column)) for column in table.confidences for r in table.records)
    lines = [
        str(n) for n, mark in marks if guesses.is_mark(mark) and not guesses.has_check_digits(mark)
    ]
    shown = ", ".join(lines[:_LINES_SHOWN]) + ", ..." * (len(lines) > _LINES_SHOWN)
    note = (
        f"the outputs on lines {shown} count as guesses, and a fill replaces them, as their "
        "confidence has no check digits; clear the confidence of each one that is your own"
    )
    return [note] if lines else []


def read_records(
    records: Iterator[Record], options: Options, delimiter: str | None, has_names: bool = False
) -> Content:
    """Reads a table of any kind. With `has_names`, its first record is surely a header."""
    if not (top := list(itertools.islice(records, SAMPLE_ROWS))):
        return Content([], lambda _: [""])
    layout, notes = find_layout(top, options, delimiter or ",", has_names), list[str]()
    below: Iterable[Record] = _below_header(itertools.chain(top, records), top, layout)
    whole = [] if options.streams else list(itertools.islice(below, MAX_RECORDS + 1))
    if len(whole) > MAX_RECORDS:
        raise too_many_rows(whole[-1].line)
    table, below = _table(layout, whole, delimiter), whole or below
    notes += _notes_on_rounded(table)
    if options.is_implied:
        below = _data(below, layout, notes)
    sample = [record for record in top if not layout.header or record.line > layout.header.line]
    render = functools.partial(_render, layout, delimiter or ",", options)
    return Content(_rows(below, sample or top, table, options), render, table, notes=notes)


def read(files: list[Iterator[str]], options: Options) -> Content:
    """Reads a table whose columns are separated by commas, semicolons or tabs."""
    top, lines = peek(files[0], _TOP_CHARACTERS)
    delimiter = delimited.find_delimiter(top, options.for_each_input[0])
    return read_records(delimited.records(lines, delimiter), options, delimiter)
