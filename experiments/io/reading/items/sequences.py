"""Reads sequences of images or vectors that come with their order alone, from an `.npz` file."""

import zipfile
from pathlib import Path
from typing import NamedTuple

import numpy as np

from experiments.errors import UserError
from experiments.io.reading.items.archives import read_arrays
from experiments.io.reading.items.datasets import Dataset, Split
from experiments.io.reading.items.npz import checked_items
from experiments.io.reading.items.scaling import Scaling, check_finite

MAX_LENGTH = 256

_NAMES = ("x_train", "order_train", "x_test", "order_test")
_HOW = "np.savez(file, x_train=..., order_train=..., x_test=..., order_test=...)"


class Sequences(NamedTuple):
    """Two splits of `[sequences, n, ...]` items, whose labels are their `[sequences, n]` ranks."""

    train: Split
    test: Split
    scaling: Scaling

    @property
    def has_images(self) -> bool:
        """Whether the items are images."""
        return self.train.inputs.ndim == 5

    def fingerprint(self) -> str:
        """A hash of the content."""
        return Dataset(self.train, self.test, 0, scaling=self.scaling).fingerprint()

    def describe(self) -> str:
        """Says how the file was understood."""
        (count, length, *shape), tests = self.train.inputs.shape, self.test.labels.shape
        return (
            f"Read {count} training sequences of {length} and {tests[0]} test sequences of "
            f"{tests[1]} {'images' if self.has_images else 'vectors'} of size "
            f"{' x '.join(map(str, shape))}. In each, x[order] is taken to be sorted."
        )


def has_orders(path: Path) -> bool:
    """Whether a file gives the order of sequences, and not the classes of items."""
    try:
        with zipfile.ZipFile(path) as archive:
            return "order_train.npy" in map(str.lower, archive.namelist())
    except (OSError, zipfile.BadZipFile):  # The reader of classes says what is wrong.
        return False


def _split(x: np.ndarray, order: np.ndarray, path: Path, part: str) -> Split:
    check_finite(order, f"{path}: order_{part}")
    if x.ndim < 3 or order.shape != x.shape[:2] or not len(x) or not 2 <= x.shape[1] <= MAX_LENGTH:
        raise UserError(
            f"{path}: x_{part} has shape {x.shape} and order_{part} {order.shape}; they must be "
            f"[sequences, n, ...] and [sequences, n], with n from 2 to {MAX_LENGTH}"
        )
    if (bad := (np.sort(order, axis=1) != np.arange(x.shape[1])[None]).any(axis=1)).any():
        raise UserError(
            f"{path}: order_{part}[{bad.argmax()}] is {order[bad.argmax()].tolist()}, which is no "
            "argsort; it must hold each index from 0 once"
        )
    items = checked_items(x.reshape(-1, *x.shape[2:]), f"{path}: x_{part}, as single items,")
    return Split(items.reshape(*order.shape, *items.shape[1:]), np.argsort(order).astype(np.int32))


def read_sequences(path: Path, holdout: int = 0) -> Sequences:
    """Reads the file. With a `holdout`, that many training sequences replace the test arrays."""
    names = _NAMES[:2] if holdout else _NAMES
    arrays = list(read_arrays(path, lambda _: names, _HOW, "save sequences of one shape").values())
    train = _split(arrays[0], arrays[1], path, "train")
    if holdout >= len(train.labels):
        raise UserError(f"{path} has {len(train.labels)} sequences, too few for --holdout")
    if holdout:
        chosen = np.split(np.random.default_rng(0).permutation(len(train.labels)), [holdout])
        test, train = (Split(train.inputs[rows], train.labels[rows]) for rows in chosen)
    else:
        test = _split(arrays[2], arrays[3], path, "test")
    shape = train.inputs.shape[2:]
    if test.inputs.shape[2:] != shape:
        raise UserError(
            f"{path} has training items of {shape} and test items of {test.inputs.shape[2:]}"
        )
    scaling = Scaling.fit(train.inputs.reshape(-1, *shape))

    def scaled(split: Split, which: str) -> Split:
        items = scaling.apply(split.inputs.reshape(-1, *shape), f"{path}: the {which} items")
        return Split(items.reshape(split.inputs.shape), split.labels)

    return Sequences(scaled(train, "training"), scaled(test, "test"), scaling)
