"""SCAN's files: `IN: jump twice OUT: I_JUMP I_JUMP` on each line."""

import re
from collections.abc import Iterator

from experiments.io.reading.rows import (
    Cells,
    Content,
    LineError,
    Options,
    Row,
    filled_lines,
    join_lines,
)


def _rows(lines: Iterator[str], options: Options) -> Iterator[Row]:
    for line, content in filled_lines(lines):
        before, *sides = re.split(r"(?<!\S)(IN:|OUT:)", content)
        marks = sides[::2]
        whole = marks == ["IN:", "OUT:"] or (marks == ["IN:"] and options.inputs_only)
        if before.strip() or not whole:
            raise LineError(line, "expected one example, such as IN: jump twice OUT: JUMP JUMP")
        yield Row(line, *(side.strip() for side in sides[1::2]))


def _render(cells: Cells) -> list[str]:
    return [join_lines(f"IN: {x} OUT: {y}" for x, y in cells)]


def read(files: list[Iterator[str]], options: Options) -> Content:
    """Reads one file of SCAN's form."""
    return Content(_rows(files[0], options), _render)
