"""Writes answers and their confidence into a user's table, and leaves the rest as it was."""

import itertools
from collections.abc import Mapping, Sequence
from typing import Any

from experiments.errors import UserError
from experiments.io.reading import guesses, sheets
from experiments.io.reading.formats.tables import Table
from experiments.io.reading.parsing import ParsedFile
from experiments.io.reading.rows import Record
from experiments.io.reading.sheets.cells import Cell
from experiments.io.writing.editors import Editor
from experiments.io.writing.editors.delimited import DelimitedEditor


def _table_of(source: ParsedFile) -> Table:
    if source.table is None:
        raise UserError(
            f"{source.paths[0]}: --out_format=same fills a table (CSV, TSV, Parquet or xlsx); "
            "leave it out to get JSON Lines"
        )
    return source.table


def labelled_records(source: ParsedFile) -> list[Record]:
    """Returns the records of a table whose output is the user's own."""
    if source.table is None:
        return []
    lines = {row.line for row in source.rows} - source.table.unlabelled
    return [record for record in source.table.records if record.line in lines]


def _editor(sources: Sequence[ParsedFile]) -> Editor:
    path, options = sources[0].paths[0], sources[0].options
    # The editors of sheets import libraries that are optional.
    if sheets.kind_of(path) == sheets.PARQUET:
        from experiments.io.writing.editors.parquet import ParquetEditor

        return ParquetEditor(path)
    if sheets.kind_of(path) == sheets.WORKBOOK:
        from experiments.io.reading.sheets.workbook import read_sheet
        from experiments.io.writing.editors.workbook import WorkbookEditor

        labelled = ((_table_of(s).layout.output, labelled_records(s)) for s in sources)
        models = {
            column: records[-1].line
            for column, records in labelled
            if column is not None and records
        }
        return WorkbookEditor(path, read_sheet(path, options).name, models)
    return DelimitedEditor(path, _table_of(sources[0]), options.encoding)


class Filling:
    """The edits to one table, for one output or several.

    Args:
        sources: the table as it is read for each output.
    """

    def __init__(self, sources: Sequence[ParsedFile]) -> None:
        tables = list(map(_table_of, sources))
        if not any(table.unlabelled for table in tables):
            raise UserError(
                f"{sources[0].paths[0]}: no output cell is empty, so there is nothing to fill"
            )
        self._editor, self._has_several = _editor(sources), len(sources) > 1
        self._header = tables[0].layout.header
        self._records = [record for record in (self._header, *tables[0].records) if record]
        self._names = set(self._header.cells if self._header else ())
        used = (at for record in self._records for at, cell in enumerate(record.cells) if cell)
        self._last_column = max([*used, *(at for table in tables for at in table.layout.places)])
        self._edits: dict[tuple[int, int], str] = {}

    def _new_column(self, names: Sequence[str]) -> int:
        """Returns the first free column on the right, headed by the first name that is free."""
        self._last_column += 1
        while any(self._editor.obstacle(r.line, self._last_column) for r in self._records):
            self._last_column += 1
        if self._header:
            numbered = (f"{names[-1]} {number}" for number in itertools.count(2))
            name = next(n for n in itertools.chain(names, numbered) if n not in self._names)
            self._edits[self._header.line, self._last_column] = name
            self._names.add(name)
        return self._last_column

    def _columns(self, source: ParsedFile) -> tuple[int, int]:
        """Returns the columns of an output and its confidence, which are added if need be."""
        table, name = _table_of(source), source.options.output_field or "output"
        if (output := table.layout.output) is None:
            output = self._new_column([name])
        elif self._header:
            name = self._header.cell(output)
        names = ["confidence", f"{name}_confidence"][self._has_several :]
        return output, table.confidences[0] if table.confidences else self._new_column(names)

    def add(
        self, source: ParsedFile, answers: Mapping[int, tuple[Any, float]], labels: Sequence[str]
    ) -> dict[int, str]:
        """Fills in one output. The guesses and confidences of an earlier fill are cleared first.

        Args:
            source: the table as it is read for this output.
            answers: the value and the confidence for some lines. A value of None is no answer.
            labels: the user's own outputs, whose type the answers take.

        Returns:
            For each line whose answer could not be written, the reason.
        """
        table, (output, confidence) = _table_of(source), self._columns(source)
        for record in table.records:
            for column in table.confidences:
                if guesses.is_mark(record.cell(column)):
                    self._edits[record.line, column] = ""
            if record.line in answers and guesses.is_guess(record, output, table.confidences):
                self._edits[record.line, output] = ""
        left: dict[int, str] = {}
        for line, (value, chance) in answers.items():
            if obstacle := self._editor.obstacle(line, output):
                self._edits.pop((line, output), None)
                left[line] = f"the cell is {obstacle}"
            elif value is not None:
                try:
                    cell = self._editor.stored(value, output, labels)
                except ValueError:
                    left[line] = "the answer does not have the column's type"
                    continue
                self._edits[line, output] = cell
                self._edits[line, confidence] = Cell(guesses.marked(chance, cell))
        return left

    def saved(self) -> bytes:
        """Returns the whole file."""
        return self._editor.saved(self._edits)
