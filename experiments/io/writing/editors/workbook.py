"""Edits the XML of one sheet of a workbook. Every other byte of its parts stays.

openpyxl cannot do this: it drops the stored values of formulas, and all that it does not know.
"""

import datetime
import io
import posixpath
import re
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape

from openpyxl.utils import get_column_letter, range_boundaries
from openpyxl.utils.cell import coordinate_to_tuple
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, to_excel

from experiments.io.reading.sheets.cells import Cell, as_in_workbook, typed_like
from experiments.io.writing.editors import Edits, by_line, width_of
from experiments.io.writing.editors.xml_spans import (
    Element,
    Splice,
    children,
    first_named,
    spliced,
    start_tag,
)

_NEEDS_ESCAPE = re.compile("[\0-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_FORMULA = re.compile(rb"<(?:\w+:)?f[ />]")
_BEFORE_CALCULATION = ("sheets", "functionGroups", "externalReferences", "definedNames")
"""The elements of a workbook that `calcPr` follows, as the schema fixes their order."""

_TIMES = datetime.date | datetime.time


class WorkbookEditor:
    """See `Editor`.

    Args:
        path: the workbook.
        sheet: the name of the sheet to edit.
        models: for each column that has labels, the line of one whose style the answers take.
    """

    def __init__(self, path: Path, sheet: str, models: Mapping[int, int]) -> None:
        self._archive = zipfile.ZipFile(io.BytesIO(path.read_bytes()))
        self._book_part = self._related("", "Type", "/officeDocument")
        self._book = self._archive.read(self._book_part)
        book = children(self._book)
        sheets = children(self._book, first_named("sheets", book))
        attributes = next(each.attributes for each in sheets if each.attributes["name"] == sheet)
        identity = next(value for name, value in attributes.items() if name.endswith(":id"))
        self._sheet_part = self._related(self._book_part, "Id", identity)
        self._xml = self._archive.read(self._sheet_part)
        self._top = children(self._xml)
        self._rows, line = dict[int, Element](), 0
        for row in children(self._xml, first_named("sheetData", self._top)):
            self._rows[line := int(float(row.attributes.get("r", line + 1)))] = row
        merged = first_named("mergeCells", self._top)
        self._merged = [
            range_boundaries(m.attributes["ref"])
            for m in (merged and children(self._xml, merged)) or ()
        ]
        properties = first_named("workbookPr", book)
        from_1904 = properties and properties.attributes.get("date1904") in ("1", "true")
        self._epoch = MAC_EPOCH if from_1904 else WINDOWS_EPOCH
        self._number_formats = self._read_number_formats()
        cells = {column: self._cells(line)[column] for column, line in models.items()}
        self._usual_styles = {
            column: cell.attributes.get("s", "0") for column, cell in cells.items()
        }

    def _related(self, part: str, attribute: str, value: str) -> str:
        """Returns the part to which `part` has a relationship of this `Id` or `Type`, or ""."""
        folder, name = posixpath.split(part)
        for link in children(self._archive.read(posixpath.join(folder, "_rels", f"{name}.rels"))):
            found = link.attributes[attribute]
            if found.endswith(value) if attribute == "Type" else found == value:
                target = posixpath.join("/", folder, link.attributes["Target"])
                return posixpath.normpath(target).removeprefix("/")
        return ""

    def _read_number_formats(self) -> dict[str, str | None]:
        """Returns the number format of each style, both by their numbers."""
        if not (part := self._related(self._book_part, "Type", "/styles")):
            return {}
        styles = self._archive.read(part)
        formats = children(styles, first_named("cellXfs", children(styles)))
        return {str(index): each.attributes.get("numFmtId") for index, each in enumerate(formats)}

    def _cells(self, line: int) -> dict[int, Element]:
        """Returns the cells that a row has, by their columns from 0."""
        cells, column = {}, -1
        for cell in children(self._xml, self._rows[line]):
            if cell.name == "c":
                place = cell.attributes.get("r")
                cells[column := coordinate_to_tuple(place)[1] - 1 if place else column + 1] = cell
        return cells

    def obstacle(self, line: int, column: int) -> str | None:
        """A formula is the user's work, and a merged cell would show one answer for many rows."""
        for left, top, right, bottom in self._merged:
            if left <= column + 1 <= right and top <= line <= bottom:
                return "part of a merged cell"
        cell = self._cells(line).get(column)
        return "a formula" if cell and _FORMULA.search(self._xml, cell.inside, cell.end) else None

    def stored(self, answer: Any, column: int, labels: Sequence[str]) -> str:
        """A date stays text in a column with no label, where no cell can lend it a format."""
        if isinstance(answer, Cell) and isinstance(answer.value, float):
            answer = Cell(as_in_workbook(answer.value))
        if isinstance(answer, Cell) and isinstance(answer.value, list | dict):
            return str(answer)
        cell = typed_like(str(answer), labels)
        is_time = isinstance(cell, Cell) and isinstance(cell.value, _TIMES)
        return str(answer) if is_time and column not in self._usual_styles else cell

    def _style(self, old: Element | None, column: int, new: str) -> str | None:
        """Returns the cell's own style, or a label's if it has none or lacks the labels' format."""
        own = old.attributes.get("s") if old else None
        if (usual := self._usual_styles.get(column)) is None or not new:
            return own
        is_fit = self._number_formats.get(own or "0") == self._number_formats.get(usual)
        return own if own and (is_fit or not isinstance(new, Cell)) else usual

    def _written(self, prefix: str, attributes: dict[str, str], cell: str) -> str:
        if not cell:
            return start_tag(f"{prefix}c", attributes, is_empty=True)
        if not isinstance(cell, Cell):  # An inline string is text even if it starts with "=".
            text = escape(_NEEDS_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", cell))
            kind = "inlineStr"
            inside = f'<{prefix}is><{prefix}t xml:space="preserve">{text}</{prefix}t></{prefix}is>'
        else:
            value, kind = cell.value, "b" if isinstance(cell.value, bool) else "n"
            number = to_excel(value, self._epoch) if isinstance(value, _TIMES) else value + 0
            inside = f"<{prefix}v>{number}</{prefix}v>"
        return f"{start_tag(f'{prefix}c', attributes | {'t': kind})}{inside}</{prefix}c>"

    def _row_splices(self, line: int, edits: Mapping[int, str]) -> Iterator[Splice]:
        row, cells = self._rows[line], self._cells(line)
        if "spans" in row.attributes:  # It is an optional hint of the row's width.
            others = {name: value for name, value in row.attributes.items() if name != "spans"}
            yield row.start, row.inside, start_tag(row.tag, others)
        for column, new in sorted(edits.items()):
            old = cells.get(column)
            attributes = {"r": f"{get_column_letter(column + 1)}{line}"}
            if (style := self._style(old, column, new)) not in (None, "0"):
                attributes["s"] = str(style)
            after = max([row.inside, *(cell.end for at, cell in cells.items() if at < column)])
            start, end = (old.start, old.end) if old else (after, after)
            yield start, end, self._written(row.prefix, attributes, new)

    def _size_splices(self, width: int) -> Iterator[Splice]:
        """Widens the stated size of the sheet, since some readers stop there."""
        if size := first_named("dimension", self._top):
            left, top, right, bottom = range_boundaries(size.attributes["ref"])
            if right and right < width:
                ref = f"{get_column_letter(left)}{top}:{get_column_letter(width)}{bottom}"
                yield size.start, size.end, start_tag(size.tag, {"ref": ref}, is_empty=True)

    def _recalculating(self) -> bytes:
        """Returns the workbook's own part, which asks for formulas to be worked out on opening."""
        sheets = (
            name for name in self._archive.namelist() if re.search(r"sheets/[^/]+\.xml$", name)
        )
        if not any(_FORMULA.search(self._archive.read(name)) for name in sheets):
            return self._book
        book = children(self._book)
        last = [element for element in book if element.name in _BEFORE_CALCULATION][-1]
        old = first_named("calcPr", book) or Element(f"{last.prefix}calcPr", {}, *[last.end] * 3)
        if old.attributes.get("fullCalcOnLoad") in ("1", "true"):
            return self._book
        new = start_tag(old.tag, old.attributes | {"fullCalcOnLoad": "1"}, is_empty=True)
        return spliced(self._book, [(old.start, old.end, new)])

    def saved(self, edits: Edits) -> bytes:
        """The parts keep their order, times and compression."""
        rows = by_line(edits).items()
        splices = [splice for line, cells in rows for splice in self._row_splices(line, cells)]
        splices += self._size_splices(width_of(edits))
        changed = {
            self._sheet_part: spliced(self._xml, splices),
            self._book_part: self._recalculating(),
        }
        with zipfile.ZipFile(buffer := io.BytesIO(), "w") as copy:
            for part in self._archive.infolist():
                copy.writestr(part, changed.get(part.filename) or self._archive.read(part))
        return buffer.getvalue()
