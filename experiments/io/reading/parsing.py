"""Splits the rows of a file into tokens, text or values, and checks them against the limits."""

import dataclasses
import io
import itertools
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from experiments.io.reading.columns import Column
from experiments.io.reading.formats import FORMATS
from experiments.io.reading.formats.tables import Table
from experiments.io.reading.outliers import check_rows
from experiments.io.reading.rows import (
    MAX_CHARACTERS,
    MAX_EXAMPLES,
    TEXT_MODE,
    VALUES_MODE,
    Cells,
    Content,
    LineError,
    Options,
    Row,
    too_many_rows,
)
from experiments.io.reading.values.rows import value_rows
from parametric_aug.examples import Value

MAX_LENGTHS = {"input": 128, "output": 1024}

_LIST_OF_NUMBERS = re.compile(r"\[[-\d\s,.]*\]|-?\d+(?:, ?-?\d+)*")


class ParsedFile(NamedTuple):
    """A file that was read, with all that is needed to write another like it.

    Attributes:
        paths: the file, or the two files of a pair.
        options: how it was read, with the format filled in.
        rows: every example as tokens, text or frozen values, repeats included.
        columns: how its inputs and its outputs are written.
        render: returns the text of each file, given the cells of other examples.
        table: the whole file, if it is a table.
        unlabelled: how many rows were left out, as their output is empty.
        notes: what the user should know of how it was read.
    """

    paths: list[Path]
    options: Options
    rows: list[Row]
    columns: tuple[Column, Column]
    render: Callable[[Cells], list[str]]
    table: Table | None = None
    unlabelled: int = 0
    notes: Sequence[str] = ()

    def alike(self, options: Options) -> Options:
        """Returns `options`, changed to read another file as text or values if this one was."""
        if self.is_values:
            return dataclasses.replace(options.as_values, kinds=self.options.kinds)
        return options.as_text if self.is_text else options

    @property
    def is_text(self) -> bool:
        """Whether its rows are strings, and not lists of tokens."""
        return self.options.tokens == TEXT_MODE

    @property
    def is_values(self) -> bool:
        """Whether its rows are typed values. `options.kinds` then has their kinds."""
        return self.options.tokens == VALUES_MODE

    def same_output(self, first: Value, second: Value) -> bool:
        """Whether two of its outputs count as the same. Floats have a tolerance."""
        kinds = self.options.kinds
        return kinds.output.same(first, second) if kinds else first == second


def _column(values: list[Any], options: Options) -> Column:
    words = FORMATS[str(options.format)].published and not all(
        isinstance(value, str) and _LIST_OF_NUMBERS.fullmatch(value) for value in values
    )
    return Column(values, options.tokens or ("words" if words else None))


def _tokenised(rows: list[Row], columns: tuple[Column, Column], options: Options) -> Iterator[Row]:
    sides = ["input"] if options.inputs_only else ["input", "output"]
    for line, *values in rows:
        both = []
        for at, side in enumerate(sides):
            try:
                both.append(columns[at].split(values[at], columns[1 - at]))
            except ValueError as error:
                raise LineError(line, f"in the {side}, {error}") from error
        yield Row(line, *both)


def _check_text(row: Row, first: Row) -> None:
    if isinstance(row.output, tuple):
        raise LineError(row.line, f"the output is a list; leave out --tokens={TEXT_MODE}")
    counts = [len(each.input) if isinstance(each.input, tuple) else 1 for each in (row, first)]
    if counts[0] != counts[1] or not counts[0]:
        raise LineError(
            row.line, f"the input has {counts[0]} columns, and the first has {counts[1]}"
        )
    if (size := max(len("".join(row.input)), len(row.output or ""))) > MAX_CHARACTERS:
        raise LineError(
            row.line,
            f"a side has {size} characters; the limit is {MAX_CHARACTERS}, so remove the row",
        )


def _as_values(
    paths: list[Path], options: Options, content: Content, cells: list[Row]
) -> ParsedFile:
    rows, kinds, columns, notes = value_rows(cells, options, content)
    options, left_out = dataclasses.replace(options, kinds=kinds), len(cells) - len(rows)
    notes = [*content.notes, *notes]
    return ParsedFile(paths, options, rows, columns, content.render, content.table, left_out, notes)


def parsed(
    paths: list[Path], options: Options, content: Content, limited: bool = True
) -> ParsedFile:
    """Splits the rows of a file into tokens, or raises `LineError`."""
    options = options.as_text if content.is_text else options
    cells = list(itertools.islice(content.rows, MAX_EXAMPLES + 1 if limited else None))
    if limited and len(cells) > MAX_EXAMPLES:
        raise too_many_rows(cells[-1].line)
    if options.tokens == VALUES_MODE:
        return _as_values(paths, options, content, cells)
    count, is_text = len(cells), options.tokens == TEXT_MODE
    if (is_text or options.skips_empty or content.table) and not options.inputs_only:
        cells = [row for row in cells if row.output is not None]
    inputs = _column([row.input for row in cells], options)
    outputs = _column([row.output for row in cells], options)
    rows: list[Row] = []
    for row in _tokenised(cells, (inputs, outputs), options):
        if is_text:
            _check_text(row, rows[0] if rows else row)
        for side, tokens in (("input", row.input), ("output", row.output or ())):
            if limited and not is_text and len(tokens) > MAX_LENGTHS[side]:
                raise LineError(
                    row.line,
                    f"the {side} has {len(tokens)} tokens; the limit is {MAX_LENGTHS[side]}, "
                    "so remove the example",
                )
        rows.append(row)
    if limited and not inputs.tokens:
        check_rows(cells, rows)
    columns, left_out = (inputs, outputs), count - len(cells)
    source = ParsedFile(
        paths, options, rows, columns, content.render, content.table, left_out, content.notes
    )
    if limited and not is_text:
        _check_spellings(source)
    return source


def read_back(source: ParsedFile, texts: list[str]) -> list[Row]:
    """Returns the rows in some text that has the form of `source`, or raises `LineError`."""
    options = dataclasses.replace(source.options, streams=True, is_implied=False)
    content = FORMATS[str(options.format)].read(list(map(io.StringIO, texts)), options)
    return parsed(source.paths, options, content, limited=False).rows


def _check_spellings(source: ParsedFile) -> None:
    """Refuses two tokens that would be printed alike."""
    tokens = {token for row in source.rows for side in row[1:] for token in side or ()}
    twins = {str(token) for token in tokens if isinstance(token, int)} & tokens
    if any(c.booleans for c in source.columns) and any(c.spells_booleans for c in source.columns):
        twins |= {"True", "False"} & tokens
    for line, x, y in source.rows if twins else ():
        if found := twins.intersection(x + (y or ())):
            raise LineError(line, f"{min(found)} is written both with and without quotes")
