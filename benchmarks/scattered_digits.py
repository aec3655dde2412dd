"""Writes ordered sequences of wide images, each with three digits at random places.

python -m benchmarks.scattered_digits --data_dir=MNIST_DIR --out=scattered.npz
python -m experiments.sorting --data=scattered.npz
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from absl import flags

from experiments import cli
from experiments.io.reading.items.datasets import Split
from experiments.io.reading.items.images import Source, load

_DIGITS, _LENGTH, _WIDTH = 3, 5, 140
_SEQUENCES = {"train": 8000, "test": 2000}


def _sequences(rng: np.random.Generator, split: Split, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Returns images whose digits do not overlap, and the argsort of their numbers."""
    height, width = split.inputs.shape[1:3]
    chosen = rng.integers(len(split.labels), size=(count, _LENGTH, _DIGITS))
    gaps = np.sort(rng.integers(_WIDTH - _DIGITS * width + 1, size=chosen.shape))
    images = np.zeros((count, _LENGTH, height, _WIDTH), np.uint8)
    for (sequence, item, digit), index in np.ndenumerate(chosen):
        left = gaps[sequence, item, digit] + digit * width
        images[sequence, item, :, left : left + width] = split.inputs[index, ..., 0]
    return images, np.argsort(split.labels[chosen] @ 10 ** np.arange(_DIGITS)[::-1])


def _command(values: flags.FlagValues) -> int:
    data, rng = load("mnist", Source(Path(values.data_dir))), np.random.default_rng(0)
    arrays: dict[str, Any] = {}
    for part, count in _SEQUENCES.items():
        arrays[f"x_{part}"], arrays[f"order_{part}"] = _sequences(rng, getattr(data, part), count)
    np.savez(values.out, **arrays)
    return 0


def _define_flags(values: flags.FlagValues) -> None:
    flags.DEFINE_string("data_dir", None, "MNIST's four files.", values, required=True)
    flags.DEFINE_string("out", "scattered.npz", "The file to write.", values)


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs the command line, and returns its exit status."""
    return cli.run(__doc__, _define_flags, _command, arguments)


if __name__ == "__main__":
    cli.start(main)
