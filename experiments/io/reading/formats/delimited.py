"""The records of a CSV or TSV file, and what separates their cells."""

import csv
import io
import itertools
from collections.abc import Iterable, Iterator

from experiments.io.reading.formats import headers
from experiments.io.reading.formats.layouts import TOP_ROWS, named_places
from experiments.io.reading.rows import LineError, Options, Record

_DELIMITERS = "\t;,| "
"""A later one may stand inside the cells that an earlier one separates."""


def find_delimiter(top: str, options: Options) -> str:
    """Returns what separates the names in a header, or else the cells of the first rows."""
    filled = (line[:10_000] for line in top.split("\n") if line.strip())
    lines = list(itertools.islice(filled, TOP_ROWS))
    split = {
        d: [next(csv.reader([line], delimiter=d, skipinitialspace=d != " ")) for line in lines]
        for d in _DELIMITERS
    }
    for d, rows in split.items():
        for at, cells in enumerate(rows):
            outermost = next((other for other in split if len(split[other][at]) > 1), None) == d
            sentence = d == " " and (len(cells) > 3 or options.inputs_only)
            if outermost and not sentence:
                named = named_places(Record.of(at + 1, cells), options)
                if named or headers.pandas_numbers(cells, []):
                    return d
            if any(map(str.strip, cells[1:])):
                break
    if options.inputs_only and options.format == "tsv":
        return "\t"
    for counted in (slice(None), slice(1, None), slice(1)):  # A title may lack the delimiter.
        for d in "\t;,":
            if split[d][counted] and all(len(cells) > 1 for cells in split[d][counted]):
                return d
    return ","


def _with_spaces(text: str, delimiter: str, cells: list[str]) -> list[str]:
    """Returns a record's cells with the spaces before them, which RFC 4180 counts as text."""
    if not text.startswith(" ") and f"{delimiter} " not in text:
        return cells
    spaced = next(csv.reader(io.StringIO(text), delimiter=delimiter))
    # A space before a quote is no part of the cell.
    return spaced if list(map(str.strip, spaced)) == list(map(str.strip, cells)) else cells


def records(lines: Iterable[str], delimiter: str) -> Iterator[Record]:
    """Yields the records that are not blank, as their lines come."""
    taken: list[str] = []

    def noting() -> Iterator[str]:
        for text in lines:
            taken.append(text)
            yield text

    reader = csv.reader(
        noting(), delimiter=delimiter, skipinitialspace=delimiter != " ", strict=True
    )
    line = 1
    try:
        for cells in reader:
            if delimiter == "\t" and any("\t" in cell and "\n" in cell for cell in cells):
                raise csv.Error("a quote opens here and closes in a later row")
            if any(map(str.strip, cells)) and not (line == 1 and cells[0].lower() == "sep="):
                text = "".join(taken)
                yield Record.of(line, _with_spaces(text, delimiter, cells), text)
            line += len(taken)
            taken.clear()
    except csv.Error as error:
        if "field limit" in str(error):
            raise LineError(
                line,
                f"a cell is longer than the limit of {csv.field_size_limit():,} characters; "
                "shorten it, or close its quote",
            ) from error
        raise LineError(
            line,
            f"bad quoting ({error}); put the whole cell in quotes and double each quote inside it",
        ) from error
