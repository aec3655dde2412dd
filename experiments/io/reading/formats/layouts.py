"""Finds a table's header, and which of its columns are the input and the output."""

import dataclasses
import re
from collections.abc import Sequence
from typing import NamedTuple

from experiments.io.reading.formats import headers
from experiments.io.reading.formats.fields import (
    Places,
    find_fields,
    naming_advice,
    numbered_fields,
)
from experiments.io.reading.formats.unimorph import looks_like_tags
from experiments.io.reading.guesses import has_check_digits
from experiments.io.reading.rows import TEXT_MODE, LineError, Options, Record

TOP_ROWS = 20
"""How far down a header may stand."""

SAMPLE_ROWS = 1000
"""How many rows a first row is compared with."""

_RULE = re.compile(r"(?:\|:?-+:?)+\||:?-{3,}:?(?:\|:?-{3,}:?)+")


class Layout(NamedTuple):
    """What a table's columns hold.

    Attributes:
        inputs: the columns of the input.
        output: the column of the output, if the table has one.
        width: the number of columns.
        header: the header's record, if there is one.
        rule: the row of dashes under the header of a Markdown table.
    """

    inputs: Places
    output: int | None
    width: int
    header: Record | None = None
    rule: Record | None = None

    @classmethod
    def of(cls, places: Places, width: int, *top: Record | None) -> "Layout":
        """Returns the layout with one column of input."""
        return cls(places[:1], (*places, None)[1], width, *top)

    @property
    def places(self) -> Places:
        """The columns of the input, and then any of the output."""
        return self.inputs if self.output is None else (*self.inputs, self.output)


def _names(cells: list[str]) -> list[str]:
    """Returns a header's names, without the "#" that `numpy.savetxt` puts before them."""
    return [cells[0].removeprefix("#").strip(), *cells[1:]]


def named_places(record: Record, options: Options) -> Places | None:
    """Returns the columns of the input and the output, if `record` is a header that names them."""
    names = _names(record.cells)
    if numbered_fields(len(names), options):
        usual = dataclasses.replace(options, input_field=None, output_field=None)
        return numbered_fields(len(names), options) if named_places(record, usual) else None
    return find_fields(names, options, record.line)


def _unclear(line: int, names: list[str], options: Options) -> LineError:
    advice = naming_advice(names, options)
    return LineError(line, f"cannot tell the input and output columns; {advice}")


def _under_header(records: Sequence[Record], options: Options) -> Layout | None:
    """Finds a header that names the input and the output, below any title."""
    for at, record in enumerate(records[:TOP_ROWS]):
        places = named_places(record, options)
        below = [other.cells for other in records[at + 1 :]]
        if not places and (start := headers.pandas_numbers(record.cells, below)) is not None:
            count = len(record.cells) - start
            numbers = numbered_fields(count, options) or ((0, 1) if count == 2 else ())
            if not numbers:
                raise _unclear(record.line, record.cells[start:], options)
            places = tuple(start + number for number in numbers)
        if not places:
            continue
        # A title has words in one cell only. A comment may have them in any.
        above = [
            other
            for other in records[:at]
            if not other.cells[0].startswith("#")
            and (sum(map(bool, other.cells)) > 1 or not any(map(str.isalpha, "".join(other.cells))))
        ]
        if not above:
            rule = records[at + 1] if below and _RULE.fullmatch("|".join(below[0])) else None
            return Layout.of(places, len(record.cells), record, rule)
        others = [other.cells for other in records[:at]] + below
        if len(places) == 2 and not headers.is_example_too(record.cells, others):
            raise LineError(
                above[0].line, f"this row stands above the header on line {record.line}; remove it"
            )
    return None


def plain_header(width: int, places: Places) -> list[str]:
    """Returns a header that needs no flags."""
    names = dict(zip(places, ("input", "output"), strict=False))
    return [names.get(i, f"column{i}") for i in range(width)]


def _header_advice(width: int, places: Places, delimiter: str) -> str:
    header = delimiter.join(plain_header(width, places)).replace("\t", "<TAB>")
    return f"put the header {header} on top"


def _check_not_one_column(records: Sequence[Record], options: Options, delimiter: str) -> None:
    """Refuses lines of text such as `Erdos, Paul`, whose first word would pass for the input."""
    is_prose = delimiter == "," and re.search(r'^[^"]*\S, \S', records[0].text)
    if is_prose and options.inputs_only and options.tokens == TEXT_MODE and not options.input_field:
        raise LineError(
            records[0].line,
            "its comma may be text or may part two columns; put each input in quotes, or if the "
            "first column is the input, give --input_field=0",
        )


def _without_header(records: Sequence[Record], options: Options, delimiter: str) -> Layout:
    _check_not_one_column(records, options, delimiter)
    # The confidence of an earlier fill has no name here, and is no column of the user's.
    rows = [["" if has_check_digits(c) else c for c in record.cells] for record in records]
    first, width = rows[0], len(rows[0])
    places, named = numbered_fields(width, options), options.input_field or options.output_field
    if not places and not named:
        if width >= 2 and not any(first[2:]):
            places, width = (0, 1), 2
        elif width == 1 and options.inputs_only:
            places = (0,)
    start = int(width > 2 and all(re.fullmatch(r"\d*", row[0]) for row in rows[1:] or rows))
    shown = places or tuple(range(start, width))[:2]
    first_pair, *below = [[row[i] for i in shown] for row in rows if len(row) > max(shown)]
    doubtful = headers.may_be_header(first_pair, below) or headers.heads_other_columns(rows, shown)
    if places and not doubtful:
        return Layout.of(places, width)
    if width == 1 and not options.inputs_only:
        advice = "remove a title, and separate the columns by commas, semicolons or tabs"
    elif delimiter == "\t" and width == 3 and any(looks_like_tags(c) for r in rows for c in r[1:]):
        advice = "for a lemma, a form and tags, give --format=unimorph"
    elif first_pair == ["0", "1"] or (doubtful and not all(first_pair)):
        advice = "if it is a header or a title, remove it; if not, "
        advice += _header_advice(width, shown, delimiter)
    elif doubtful or (named and not places):
        advice = f"if it is a header, {naming_advice(_names(first), options)}; if not, "
        advice += _header_advice(width, shown, delimiter) + (" and name no field" if named else "")
    elif any(cell.count("[") != cell.count("]") for cell in first):
        advice = "put quotes around lists that hold commas"
    else:
        advice = (
            "if it is a header, give its names as the fields; if not, their numbers, as in "
            f"--input_field={shown[0]} --output_field={shown[1]}"
        )
    cells = [cell[:40] for cell in first[:4]]
    raise LineError(
        records[0].line, f"cannot tell the input and output columns from {cells}; {advice}"
    )


def _by_names(names: Record, options: Options) -> Layout:
    """Returns the layout of a file whose first record is surely its names."""
    width = len(names.cells)
    places = find_fields(names.cells, options) or numbered_fields(width, options)
    if not places and names.cells != ["0", "1"]:
        raise _unclear(names.line, names.cells, options)
    return Layout.of(places or (0, 1), width, names)


def _check_one_delimiter(records: Sequence[Record], layout: Layout, options: Options) -> None:
    """Refuses a header with commas above rows with tabs, whose commas would split the wrong way."""
    rows = [record.text for record in records if layout.header and record.line > layout.header.line]
    if not rows or not all(re.search(r"[^,;\s]\t", row) and '"' not in row for row in rows):
        return
    if layout.header and (options.format == "tsv" or not re.search("[,;]", "".join(rows))):
        advice = _header_advice(max(rows[0].count("\t") + 1, layout.width), layout.places, "\t")
        raise LineError(
            layout.header.line,
            f"the rows have tabs between columns and this header has none; remove it, and {advice}",
        )


def find_layout(
    top: Sequence[Record], options: Options, delimiter: str, has_names: bool = False
) -> Layout:
    """Returns a table's layout, from its first records. With `has_names`, the first is a header."""
    first, *others = (
        _by_names(top[0], each)
        if has_names
        else _under_header(top, each) or _without_header(top, each, delimiter)
        for each in options.for_each_input
    )
    if delimiter != "\t":
        _check_one_delimiter(top, first, options)
    return first._replace(inputs=first.inputs + tuple(other.inputs[0] for other in others))
