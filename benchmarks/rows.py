"""Reads the published files of words that several benchmarks score."""

from pathlib import Path

from experiments.io.reading.examples import read_source
from experiments.io.reading.rows import Options
from parametric_aug.examples import Pair


def rows_of(path: Path) -> list[Pair]:
    """Returns a file's inputs and outputs, with any repeats."""
    return [(row.input, row.output) for row in read_source(path, Options()).rows]
