"""COGS's files: a sentence, its logical form and the kind of case, with tabs and no quoting."""

import itertools
from collections.abc import Iterable, Iterator

from experiments.io.reading.formats import headers
from experiments.io.reading.formats.layouts import SAMPLE_ROWS, named_places
from experiments.io.reading.rows import (
    Cells,
    Content,
    LineError,
    Options,
    Record,
    Row,
    filled_lines,
    join_lines,
    tab_cells,
)


def _records(lines: Iterable[str], count: int) -> Iterator[Record]:
    for line, content in filled_lines(lines):
        if not count <= len(cells := tab_cells(content)) <= 3:
            raise LineError(line, f"expected 3 columns and found {len(cells)}; mend or remove it")
        yield Record.of(line, cells)


def _render(cells: Cells) -> list[str]:
    return [join_lines(f"{x}\t{y}\taugmented" for x, y in cells)]


def read(files: list[Iterator[str]], options: Options) -> Content:
    """Reads one file."""
    count = 1 if options.inputs_only else 2
    records = _records(files[0], count)
    top = list(itertools.islice(records, SAMPLE_ROWS))
    sample = [record.cells[:count] for record in top]
    if top and (named_places(top[0], options) or headers.may_be_header(sample[0], sample[1:])):
        raise LineError(top[0].line, "this looks like a header, which COGS lacks; remove it")
    return Content((Row(r.line, *r.cells[:count]) for r in itertools.chain(top, records)), _render)
