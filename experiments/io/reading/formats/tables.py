"""CSV and TSV files, with or without a header, and COGS's three columns."""

import csv
import dataclasses
import io
import itertools
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from experiments.io.reading.formats import headers
from experiments.io.reading.formats.fields import (
    Places,
    find_fields,
    naming_advice,
    numbered_fields,
)
from experiments.io.reading.formats.unimorph import looks_like_tags
from experiments.io.reading.rows import (
    TEXT_MODE,
    Cells,
    Content,
    LineError,
    Options,
    Row,
    Table,
    filled_lines,
    join_lines,
    tab_cells,
)

_DELIMITERS = "\t;,| "
"""A later one may stand inside the cells that an earlier one separates."""

_RULE = re.compile(r"(?:\|:?-+:?)+\||:?-{3,}:?(?:\|:?-{3,}:?)+")

_TOP_ROWS = 20
"""How far down a header may stand."""

_SAMPLE_ROWS = 1000
"""How many rows a first row is compared with."""


class _Record(NamedTuple):
    line: int
    cells: list[str]


class _Layout(NamedTuple):
    """What a table's columns hold.

    Attributes:
        places: the columns of the input and the output.
        width: the number of columns.
        header: the header's record, if there is one.
        indexed: whether the first column numbers the rows.
        more_inputs: the input's other columns.
        rule: the row of dashes under the header of a Markdown table.
    """

    places: Places
    width: int
    header: _Record | None = None
    indexed: bool = False
    more_inputs: Places = ()
    rule: _Record | None = None


def _records(text: str, delimiter: str) -> Iterator[_Record]:
    reader = csv.reader(
        io.StringIO(text), delimiter=delimiter, skipinitialspace=delimiter != " ", strict=True
    )
    line = 1
    try:
        for cells in reader:
            if delimiter == "\t" and any("\t" in cell and "\n" in cell for cell in cells):
                raise csv.Error("a quote opens here and closes in a later row")
            if any(map(str.strip, cells)) and not (line == 1 and cells[0].lower() == "sep="):
                yield _Record(line, [cell.strip() for cell in cells])
            line = reader.line_num + 1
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


def _names(cells: list[str]) -> list[str]:
    """Returns a header's names, without the "#" that `numpy.savetxt` puts before them."""
    return [cells[0].removeprefix("#").strip(), *cells[1:]]


def _named(record: _Record, options: Options) -> Places | None:
    """Returns the columns of the input and the output, if `record` is a header that names them."""
    names = _names(record.cells)
    if numbered_fields(len(names), options):
        usual = dataclasses.replace(options, input_field=None, output_field=None)
        return numbered_fields(len(names), options) if _named(record, usual) else None
    return find_fields(names, options, record.line)


def _delimiter(text: str, options: Options) -> str:
    """Returns what separates the names in a header, or else the cells of the first rows."""
    top = [line[:10_000] for _, line in itertools.islice(filled_lines(text), _TOP_ROWS)]
    split = {
        d: [next(csv.reader([line], delimiter=d, skipinitialspace=d != " ")) for line in top]
        for d in _DELIMITERS
    }
    for d, rows in split.items():
        for at, cells in enumerate(rows):
            outermost = next((other for other in split if len(split[other][at]) > 1), None) == d
            sentence = d == " " and (len(cells) > 3 or options.inputs_only)
            if outermost and not sentence:
                named = _named(_Record(at + 1, cells), options)
                if named or headers.pandas_numbers(cells, []):
                    return d
            if any(map(str.strip, cells[1:])):
                break
    if options.inputs_only and options.format == "tsv":
        return "\t"
    for counted in (top, top[1:], top[:1]):  # A title may lack the delimiter.
        for d in "\t;,":
            if counted and all(len(split[d][top.index(line)]) > 1 for line in counted):
                return d
    return ","


def _header(records: list[_Record], options: Options) -> _Layout | None:
    """Finds a header that names the input and the output, below any title."""
    for at, record in enumerate(records[:_TOP_ROWS]):
        places = _named(record, options)
        below = [cells for _, cells in records[at + 1 : at + _SAMPLE_ROWS]]
        if not places and (start := headers.pandas_numbers(record.cells, below)) is not None:
            count = len(record.cells) - start
            numbers = numbered_fields(count, options) or ((0, 1) if count == 2 else ())
            if not numbers:
                advice = naming_advice(record.cells[start:], options)
                raise LineError(record.line, f"cannot tell the input and output columns; {advice}")
            places = tuple(start + number for number in numbers)
        # Two letters that are no usual pair of names, such as x,o, may start a file of letters.
        is_odd = all(len(cell) == 1 for cell in record.cells) and not options.input_field
        is_odd &= tuple(sorted(map(str.lower, record.cells))) in (("i", "y"), ("o", "x"))
        if not places or (is_odd and headers.is_example_too(record.cells, below)):
            continue
        # A title has words in one cell only. A comment may have them in any.
        above = [
            (line, cells)
            for line, cells in records[:at]
            if not cells[0].startswith("#")
            and (any(cells[1:]) or not any(map(str.isalpha, cells[0])))
        ]
        if not above:
            rule = records[at + 1] if below and _RULE.fullmatch("|".join(below[0])) else None
            indexed = not record.cells[0] and 0 not in places and not rule
            return _Layout(places, len(record.cells), record, indexed, rule=rule)
        others = [cells for _, cells in records[:at]] + below
        if len(places) == 2 and not headers.is_example_too(record.cells, others):
            raise LineError(
                above[0][0], f"this row stands above the header on line {record.line}; remove it"
            )
    return None


def _plain_header(width: int, places: Places) -> list[str]:
    names = dict(zip(places, ("input", "output"), strict=False))
    return [names.get(i, f"column{i}") for i in range(width)]


def _header_advice(width: int, places: Places, delimiter: str) -> str:
    header = delimiter.join(_plain_header(width, places)).replace("\t", "<TAB>")
    return f"put the header {header} on top"


def _without_header(records: list[_Record], options: Options, delimiter: str) -> _Layout:
    line, first = records[0]
    rows = [cells for _, cells in records[:_SAMPLE_ROWS]]
    indexed = len(first) > 2 and all(row[0] == str(i) for i, (_, row) in enumerate(records))
    width, places = len(first), numbered_fields(len(first), options)
    named = options.input_field or options.output_field
    if not places and not named:
        if indexed and width == 3:
            places = (1, 2)
        elif width >= 2 and not any(first[2:]):
            places, width = (0, 1), 2
        elif width == 1 and options.inputs_only:
            places = (0,)
    start = int(width > 2 and all(re.fullmatch(r"\d*", row[0]) for row in rows[1:] or rows))
    shown = places or tuple(range(start, width))[:2]
    first_pair, *below = [[row[i] for i in shown] for row in rows if len(row) > max(shown)]
    doubtful = headers.may_be_header(first_pair, below) or headers.heads_other_columns(rows, shown)
    if places and (indexed or not doubtful):
        return _Layout(places, width, None, indexed and 0 not in places)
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
    raise LineError(line, f"cannot tell the input and output columns from {cells}; {advice}")


def _as_written(
    text: str, delimiter: str, records: list[_Record], header: _Record | None
) -> list[_Record]:
    """Returns every row with the spaces in its cells, which are part of the text (RFC 4180).

    They are only padding if the header has them too or, with no header, if every row has.
    """
    reader, line, written = csv.reader(io.StringIO(text), delimiter=delimiter), 1, {}
    for cells in reader:
        written[line], line = cells, reader.line_num + 1
    telling = (written.get(record.line, []) for record in ([header] if header else records))
    is_padded = all(any(cell[:1] == " " for cell in cells[1:]) for cells in telling)
    for line, cells in records:
        if is_padded or [cell.strip() for cell in written.get(line, ())] != cells:
            written[line] = cells
    return [_Record(line, written[line]) for line in sorted(written)]


def _quoted(cell: str) -> str:
    return '"' + cell.replace('"', '""') + '"'


def _rows(
    lines: list[str], records: list[_Record], layout: _Layout, table: Table, options: Options
) -> Iterator[Row]:
    is_text, delimiter = options.tokens == TEXT_MODE, table.delimiter
    skips_empty = is_text or options.skips_empty
    written = dict(table.records if is_text or options.tokens == "characters" else ())
    inputs = (layout.places[0], *layout.more_inputs)
    if layout.header:
        names = layout.header.cells
        top = (layout.rule or layout.header).line
        records = [record for record in records if record.line > top]
        others = [record for record in records if record.cells != names]
        if len(others) < len(records) and not headers.is_example_too(names, [c for _, c in others]):
            records = others  # Files that were joined end to end repeat their header.
    for line, cells in records:
        if skips_empty and len(cells) == layout.places[-1] > max(inputs):
            cells = [*cells, ""]  # People leave out the delimiter before a last cell that is empty.
        if len(cells) <= max(layout.places + inputs) or any(cells[layout.width :]):
            advice = "fill in or remove the row"
            if len(cells) > layout.width:
                advice = f"put quotes around a cell that holds {delimiter!r}"
                if not layout.header and not any(records[0].cells[1:]):
                    advice += f", or remove line {records[0].line} if it is a title"
            raise LineError(
                line, f"expected {layout.width} columns and found {len(cells)}; {advice}"
            )
        exact = [*written.get(line, cells), ""]
        if written and not is_text:  # Characters keep the spaces at their ends only inside quotes.
            quoted = [_quoted(cell) in lines[line - 1] for cell in exact]
            exact = [cell if q else cell.strip() for cell, q in zip(exact, quoted, strict=True)]
        x = [exact[place] for place in inputs] if layout.more_inputs else exact[inputs[0]]
        outputs = (exact[place] for place in layout.places[1:] if cells[place] or not skips_empty)
        yield Row(line, x, *outputs)


def _check_one_delimiter(text: str, layout: _Layout, options: Options) -> None:
    """Refuses a header with commas above rows with tabs, whose commas would split the wrong way."""
    if layout.header is None or "\t" not in text:
        return
    rows = [row for line, row in filled_lines(text) if line > layout.header.line]
    if not rows or not all(re.search(r"[^,;\s]\t", row) and '"' not in row for row in rows):
        return
    if options.format == "tsv" or not any("," in row or ";" in row for row in rows):
        advice = _header_advice(max(rows[0].count("\t") + 1, layout.width), layout.places, "\t")
        raise LineError(
            layout.header.line,
            f"the rows have tabs between columns and this header has none; remove it, and {advice}",
        )


def read(texts: list[str], options: Options) -> Content:
    """Reads a table whose columns are separated by commas, semicolons or tabs."""
    first, *others = options.for_each_input
    delimiter = _delimiter(texts[0], first)
    records = list(_records(texts[0], delimiter))
    if not records:
        return Content([], lambda _: [""])
    layout, *more = (
        _header(records, each) or _without_header(records, each, delimiter)
        for each in (first, *others)
    )
    layout = layout._replace(more_inputs=tuple(other.places[0] for other in more))
    table = Table(
        _as_written(texts[0], delimiter, records, layout.header),
        delimiter,
        layout.header and layout.header.line,
        layout.width,
        (*layout.places, None)[1],
    )
    if delimiter != "\t":
        _check_one_delimiter(texts[0], layout, options)
    if options.inputs_only:
        layout = layout._replace(places=layout.places[:1])

    def render(cells: Cells) -> list[str]:
        buffer = io.StringIO()
        padded = options.tokens == "characters" and any(c != c.strip() for r in cells for c in r)
        quoting: Any = csv.QUOTE_ALL if padded else csv.QUOTE_MINIMAL
        writer = csv.writer(buffer, delimiter=delimiter, lineterminator="\n", quoting=quoting)
        if layout.header:
            writer.writerows(row.cells for row in (layout.header, layout.rule) if row)
        elif (
            cells
            and not layout.more_inputs
            and (
                find_fields(cells[0], Options())
                or headers.may_be_header(cells[0], cells[1:_SAMPLE_ROWS])
            )
        ):  # Without a header above it, this first example would be taken for one.
            writer.writerow(_plain_header(layout.width, layout.places))
        for index, pair in enumerate(cells):
            row = dict(zip(layout.places, pair, strict=True))
            if layout.more_inputs:
                row |= zip((layout.places[0], *layout.more_inputs), pair[0], strict=True)
            others = {0: index} if layout.indexed else {}
            writer.writerow((others | row).get(i, "") for i in range(layout.width))
        return [buffer.getvalue()]

    return Content(_rows(texts[0].split("\n"), records, layout, table, options), render, table)


def read_cogs(texts: list[str], options: Options) -> Content:
    """Reads a sentence, its logical form and the kind of case, with tabs and no quoting."""
    records = [_Record(line, tab_cells(content)) for line, content in filled_lines(texts[0])]
    count = 1 if options.inputs_only else 2
    for line, cells in records:
        if not count <= len(cells) <= 3:
            raise LineError(line, f"expected 3 columns and found {len(cells)}; mend or remove it")
    sample = [cells[:count] for _, cells in records[:_SAMPLE_ROWS]]
    if records and (_named(records[0], options) or headers.may_be_header(sample[0], sample[1:])):
        raise LineError(records[0].line, "this looks like a header, which COGS lacks; remove it")

    def render(cells: Cells) -> list[str]:
        return [join_lines(f"{x}\t{y}\taugmented" for x, y in cells)]

    return Content([Row(line, *cells[:count]) for line, cells in records], render)
