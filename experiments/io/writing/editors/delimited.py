"""Edits a CSV or TSV file as text, so that its quotes, spaces and line ends stay as they are."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from experiments.io.reading.formats.tables import Table
from experiments.io.reading.opening import MAX_BYTES
from experiments.io.reading.text import MARK, lines_as_saved
from experiments.io.writing.editors import Edits, by_line, width_of
from experiments.io.writing.packing import FORMULA, formula_starts, pack


def _fields(text: str, delimiter: str) -> list[str]:
    """Splits a record at its delimiters. Each field keeps its quotes."""
    padding, other = " *" * (delimiter != " "), f"[^{re.escape(delimiter)}]"
    field = re.compile(f'(?:{padding}"(?:[^"]|"")*+")?{other}*')
    fields, start = [], 0
    while start <= len(text) and (found := field.match(text, start)):
        fields.append(found[0])
        start = found.end() + 1
    return fields


def _quoted(cell: str, delimiter: str) -> str:
    # Most readers of TSV know no quoting, so there a quote inside a cell is left as it is.
    has_quote = cell.startswith('"') if delimiter == "\t" else '"' in cell
    if has_quote or cell != cell.strip() or any(c in cell for c in (delimiter, "\n", "\r")):
        return '"' + cell.replace('"', '""') + '"'
    return cell


class DelimitedEditor:
    """See `Editor`."""

    def __init__(self, path: Path, table: Table, encoding: str | None) -> None:
        self._path, self._table, self._encoding = path, table, encoding

    def obstacle(self, line: int, column: int) -> str | None:
        """Any cell of text can be written."""
        return None

    def stored(self, answer: Any, column: int, labels: Sequence[str]) -> str:
        """Puts an apostrophe before what a spreadsheet would run, unless a label starts alike."""
        text = str(answer)
        return "'" * bool(FORMULA.match(text) and text[0] not in formula_starts(labels)) + text

    def saved(self, edits: Edits) -> bytes:
        """Every row from the header down gets a delimiter for each new column."""
        layout, delimiter = self._table.layout, str(self._table.delimiter)
        lines = list(lines_as_saved(self._path, self._encoding, MAX_BYTES))
        new = by_line({place: _quoted(cell, delimiter) for place, cell in edits.items()})
        width = width_of(edits)
        if layout.rule:
            new[layout.rule.line] = {c: "---" for c in range(1, width) if not layout.rule.cell(c)}
            width += not layout.rule.cells[-1]  # The last bar of a Markdown row closes it.
        for record in filter(None, (layout.header, layout.rule, *self._table.records)):
            first, count = record.line - 1, record.text.count("\n")
            whole = "".join(lines[first : first + count])
            mark, text = MARK * whole.startswith(MARK), whole.removeprefix(MARK).rstrip("\r\n")
            fields = _fields(text, delimiter)
            fields += [""] * (width - len(fields))
            fields = [new[record.line].get(at, field) for at, field in enumerate(fields)]
            end = whole[len(mark) + len(text) :]
            lines[first : first + count] = [
                mark + delimiter.join(fields) + end,
                *[""] * (count - 1),
            ]
        return pack(self._path.name, "".join(lines), self._encoding)
