"""Reads a file of inputs of any size, a block of lines at a time."""

import dataclasses
import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path

from experiments.errors import UserError
from experiments.io.reading import formats
from experiments.io.reading.examples import (
    MAX_BYTES,
    check_options,
    for_inputs,
    parse_checked,
    read_source,
)
from experiments.io.reading.formats import parallel
from experiments.io.reading.rows import LineError, Options, Row
from experiments.io.reading.text import read_lines
from parametric_aug.examples import Pair

_HEAD, _BLOCK = 1000, 20_000
"""The lines at the top, which show the header and the layout, and the lines read at once."""


def _take(lines: Iterator[str], count: int, quoted: bool) -> str:
    """Returns the next `count` lines, fewer if they are long, and any more that close a quote."""
    taken, size = [], 0
    for line in itertools.islice(lines, count):
        taken.append(line)
        if (size := size + len(line)) > MAX_BYTES // 8:
            break
    inside = quoted and sum(line.count('"') for line in taken) % 2
    for line in itertools.islice(lines, _HEAD if inside else 0):
        taken.append(line)
        if line.count('"') % 2:
            break
    return "".join(taken)


def _blocks(path: Path, options: Options) -> Iterator[list[Row]]:
    lines, quoted = read_lines(path, MAX_BYTES), options.format in ("csv", "tsv")
    head, before = _take(lines, _HEAD, quoted), 0
    top = head.count("\n")
    # The top of the file is parsed again with each block, so that all are read in the same way.
    while (block := _take(lines, _BLOCK, quoted)) or not before:
        try:
            rows = parse_checked([path], [head + block], options).rows
        except LineError as error:
            line = error.line + before * (error.line > top)
            raise UserError(f"{path}, line {line}: {error}") from error
        yield [Row(line + before, x) for line, x, _ in rows if line > top or not before]
        if not block:
            return
        before += block.count("\n") or 1


def stream_inputs(path: Path, options: Options) -> Iterator[list[Row]]:
    """Yields the rows that `read_inputs` finds, in batches and with no limit on their number.

    A JSON document has no lines to read by, so it is read whole, within the usual limits.
    """
    options = for_inputs(path, options)
    check_options(options)
    top = _take(read_lines(path, MAX_BYTES), _HEAD, False)
    options = dataclasses.replace(
        options, format=options.format or formats.recognise(path, top, options)
    )
    if options.format == "json":
        yield read_source(path, options).rows
        return
    found = False
    for rows in _blocks(
        parallel.paths(path, options)[0] if options.format == "parallel" else path, options
    ):
        found |= bool(rows)
        yield rows
    if not found:
        raise UserError(f"{path}: no inputs")


def check_spelled_alike(path: Path, rows: Iterable[Row], pairs: Iterable[Pair]) -> None:
    """Refuses inputs that hold as a word what the examples hold as a number, or the reverse."""
    known = {token for x, _ in pairs for token in x}
    spellings = set(map(str, known))
    for line, x, _ in rows:
        for token in x:
            if token not in known and str(token) in spellings:
                here, there = ("text", "a number")[:: 1 if isinstance(token, str) else -1]
                raise UserError(
                    f"{path}, line {line}: {token} is {here} here and {there} in the examples; "
                    "write both files in the same way"
                )
