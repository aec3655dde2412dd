"""What the reader of every format receives and returns."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from experiments.io.reading.formats.tables import Table
    from parametric_aug.values.recognition import Kinds

TEXT_MODE = "text"
"""The value of `Options.tokens` that keeps each cell whole, as a string."""

VALUES_MODE = "values"
"""The value of `Options.tokens` that gives each cell a type, such as a float or a dict."""

MAX_CHARACTERS = 1024
MAX_EXAMPLES = 100_000
MAX_RECORDS = MAX_EXAMPLES + 1000
"""A table is not read past this. It may have some rows that are no examples, such as its header."""


@dataclass(frozen=True)
class Options:
    """How to read a file. `read_examples` explains the fields that it takes as keywords.

    Attributes:
        inputs_only: whether the outputs may be absent.
        more_inputs: the input's other columns, after `input_field`.
        skips_empty: whether a table's row with an empty output is no example, as it is for text.
        is_implied: whether `tokens` was chosen without the user having said so.
        streams: whether the rows are read as they are needed, with no limit on their number.
        kinds: those of the values, once examples have settled them.
    """

    format: str | None = None
    input_field: str | None = None
    output_field: str | None = None
    tokens: str | None = None
    task: str | None = None
    conflicts: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    inputs_only: bool = False
    more_inputs: tuple[str, ...] = ()
    skips_empty: bool = False
    is_implied: bool = False
    streams: bool = False
    kinds: "Kinds | None" = None

    @property
    def is_json(self) -> bool:
        """Whether the format is one whose cells are JSON values."""
        return self.format in ("json", "jsonl")

    @property
    def keeps_cells_whole(self) -> bool:
        """Whether cells are text or values, and so are not split into tokens."""
        return self.tokens in (TEXT_MODE, VALUES_MODE)

    @property
    def as_values(self) -> "Options":
        """These options, for cells that are values unless the user has said what they are."""
        return self if self.tokens else replace(self, tokens=VALUES_MODE, is_implied=True)

    @property
    def as_text(self) -> "Options":
        """These options, for cells that are text unless the user has said what they are."""
        return self if self.tokens else replace(self, tokens=TEXT_MODE, is_implied=True)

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


class Record(NamedTuple):
    """One row of a table.

    Attributes:
        line: where it starts, from 1.
        cells: its cells, without the spaces at their ends.
        written: its cells as they stand. In a sheet, those that are typed are `Cell`s.
        text: in a CSV file, its lines.
    """

    line: int
    cells: list[str]
    written: list[str]
    text: str = ""

    @classmethod
    def of(cls, line: int, written: list[str], text: str = "") -> "Record":
        """Returns the record of these cells."""
        cells = [cell.strip() for cell in written]
        return cls(line, written if cells == written else cells, written, text)

    def cell(self, column: int) -> str:
        """Returns one of `cells` as plain text. A short row's last cells are empty."""
        return str(self.cells[column]) if column < len(self.cells) else ""

    def exact(self, column: int) -> str:
        """Returns one of `written`, likewise."""
        return self.written[column] if column < len(self.written) else ""


class Content(NamedTuple):
    """A file's rows, and how to write others like them.

    Attributes:
        rows: the examples, in the file's order.
        render: returns the text of a file of the same form, or of each file of a pair.
        table: the whole file, if it is a table.
        is_text: whether its form says that the cells are text.
        notes: what the user should know of how it was read. Reading `rows` may add to them.
    """

    rows: Iterable[Row]
    render: Callable[[Cells], list[str]]
    table: "Table | None" = None
    is_text: bool = False
    notes: Sequence[str] = ()


class LineError(ValueError):
    """A fault on one line. The caller adds the file's name."""

    def __init__(self, line: int, message: str) -> None:
        super().__init__(message)
        self.line = line


def too_many_rows(line: int) -> LineError:
    """Returns the error for a file that goes past the limit."""
    return LineError(line, f"more than the limit of {MAX_EXAMPLES:,} examples; keep fewer in it")


def filled_lines(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Yields each line that is not blank, with its number and without its end."""
    return ((number, line.rstrip("\n")) for number, line in enumerate(lines, 1) if line.strip())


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
