"""Reads a file of inputs of any size, a batch of rows at a time."""

import dataclasses
import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path

from experiments.errors import UserError
from experiments.io.reading.examples import warn_of
from experiments.io.reading.opening import for_inputs, opened
from experiments.io.reading.parsing import parsed
from experiments.io.reading.rows import Options, Row
from parametric_aug.examples import Pair

_HEAD, _BATCH = 1000, 20_000
"""The rows at the top, which show how the cells are written, and the rows read at once."""


def stream_inputs(path: Path, options: Options, warns: bool = False) -> Iterator[list[Row]]:
    """Yields the rows that `read_inputs` finds, in batches and with no limit on their number.

    A JSON document has no lines to read by, so the usual limits hold for it.
    """
    options = dataclasses.replace(for_inputs(path, options), streams=True)
    with opened(path, options) as (paths, options, content):
        rows = iter(content.rows)
        if not (head := list(itertools.islice(rows, _HEAD))):
            raise UserError(f"{path}: no inputs")
        batch, done, notes = list(itertools.islice(rows, _BATCH)), 0, dict[str, None]()
        while True:
            # The top goes with every batch, so that all are split into tokens in the same way.
            source = parsed(paths, options, content._replace(rows=head + batch))
            yield source.rows[done:]
            notes |= dict.fromkeys(source.notes)
            done = done or len(parsed(paths, options, content._replace(rows=head)).rows)
            if not (batch := list(itertools.islice(rows, _BATCH))):
                break
    if warns:
        warn_of(path, list(notes))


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
