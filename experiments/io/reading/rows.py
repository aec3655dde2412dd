"""What the reader of every format receives and returns."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

TEXT_MODE = "text"
"""The value of `Options.tokens` that keeps each cell whole, as a string."""

FORMULA = re.compile(r"[=+\-@\t\r](?![\d.,]*$)")
"""What a spreadsheet would run, if a CSV file's cell started so. A signed number is harmless."""


@dataclass(frozen=True)
class Options:
    """How to read a file. `read_examples` explains the fields that it takes as keywords.

    Attributes:
        inputs_only: whether the outputs may be absent.
        more_inputs: the input's other columns, after `input_field`.
        skips_empty: whether a table's row with an empty output is no example, as it is for text.
    """

    format: str | None = None
    input_field: str | None = None
    output_field: str | None = None
    tokens: str | None = None
    task: str | None = None
    conflicts: str | None = None
    inputs_only: bool = False
    more_inputs: tuple[str, ...] = ()
    skips_empty: bool = False

    @property
    def for_each_input(self) -> list["Options"]:
        """The options that read one column of the input, for each of them."""
        fields = (self.input_field, *self.more_inputs)
        return [replace(self, input_field=field, more_inputs=()) for field in fields]


class Row(NamedTuple):
    """One example as it stands in a file. Each side is text or a JSON value, not yet tokens."""

    line: int
    input: Any
    output: Any = None


Cells = Sequence[tuple[Any, Any]]
"""The input and output of each example to be written, as text or JSON values."""


class Table(NamedTuple):
    """A CSV file as it was written.

    Attributes:
        records: the line and the cells of every row, with titles and blank rows.
        delimiter: what separates the cells.
        header: the header's line, if there is one.
        width: the number of columns.
        output: the index of the output's column, if there is one.
    """

    records: Sequence[tuple[int, list[str]]]
    delimiter: str
    header: int | None
    width: int
    output: int | None


class Content(NamedTuple):
    """A file's rows, and how to write others like them.

    Attributes:
        rows: the examples, in the file's order.
        render: returns the text of a file of the same form, or of each file of a pair.
        table: the whole file, if it is a table.
        is_text: whether its form says that the cells are text.
    """

    rows: Iterable[Row]
    render: Callable[[Cells], list[str]]
    table: Table | None = None
    is_text: bool = False


class LineError(ValueError):
    """A fault on one line. The caller adds the file's name."""

    def __init__(self, line: int, message: str) -> None:
        super().__init__(message)
        self.line = line


def filled_lines(text: str) -> Iterator[tuple[int, str]]:
    """Yields each line that is not blank, with its number."""
    return ((number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip())


def tab_cells(line: str) -> list[str]:
    """Splits a line of a format that has tabs and no quoting, where a quote is a character.

    Quotes around every cell were added by the program that saved the file, and are dropped.
    """
    cells = [cell.strip() for cell in line.rstrip().split("\t")]
    if all(len(cell) > 1 and cell[0] == cell[-1] == '"' for cell in cells):
        return [cell[1:-1].replace('""', '"') for cell in cells]
    return cells


def join_lines(lines: Iterable[str]) -> str:
    """Returns the text of a file with these lines."""
    return "".join(f"{line}\n" for line in lines)
