"""The items that the sorter orders, with their classes."""

import hashlib
import re
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from experiments.errors import UserError
from experiments.io.reading.items.scaling import Scaling

MAX_CLASSES = 1000

SYMBOLS = "symbols"
"""The data set of ten symbols, which needs no files."""


class Split(NamedTuple):
    """Items and their `int[n]` labels.

    Items are `int[n]` symbols, `float32[n, features]` vectors, or `[n, height, width, channels]`
    images of `uint8`, or of floats from 0 to 1.
    """

    inputs: np.ndarray
    labels: np.ndarray


class Dataset(NamedTuple):
    """Two splits whose labels lie in `0 .. classes - 1`.

    Attributes:
        train: the training split.
        test: the test split.
        classes: how many classes there are.
        class_names: for a user's own data, what it calls each class.
        scaling: for a user's own data, how its values became the splits' values.
        notes: what the user should know about how the data was read.
    """

    train: Split
    test: Split
    classes: int
    class_names: tuple[str, ...] | None = None
    scaling: Scaling | None = None
    notes: tuple[str, ...] = ()

    @property
    def has_images(self) -> bool:
        """Whether the items are images."""
        return self.train.inputs.ndim == 4

    @property
    def has_features(self) -> bool:
        """Whether the items are feature vectors."""
        return self.train.inputs.ndim == 2

    def fingerprint(self) -> str:
        """A hash of the content, so that results of different data are never mixed."""
        digest = hashlib.sha256()
        for array in (*self.train, *self.test):
            digest.update(np.ascontiguousarray(array).data)
        if self.scaling:
            digest.update(repr((self.train.inputs.shape, self.class_names, *self.scaling)).encode())
        return digest.hexdigest()[:16]


def in_order(labels: Iterable[Any]) -> list[Any]:
    """Returns the distinct labels in the order to learn: numbers by value, and words by alphabet.

    >>> in_order(["10", "-1", "2.5"]), in_order(["Size10", "size2"])
    (['-1', '2.5', '10'], ['size2', 'Size10'])
    """
    distinct = sorted(set(labels))
    if not all(isinstance(label, str) for label in distinct):
        return distinct
    if all(re.fullmatch(r"[-+]?\d+(\.\d+)?", label) for label in distinct):
        return sorted(distinct, key=float)

    def pieces(label: str) -> list[Any]:
        parts = re.split(r"(\d+)", label.casefold())
        return [int(part) if place % 2 else part for place, part in enumerate(parts)]

    return sorted(distinct, key=pieces)


def own_dataset(
    place: str, train: Split, test: Split | None, holdout: int, notes: Iterable[str] = ()
) -> Dataset:
    """Numbers the classes and scales the values of a user's data, by its training split alone.

    Args:
        place: the file or folder, for errors.
        train: finite vectors or channels-last images, with labels of any one type.
        test: likewise. It may be absent if there is a `holdout`.
        holdout: if not 0, this many training items replace the test split.
        notes: from the reader.
    """
    if holdout >= len(train.labels):
        raise UserError(f"{place} has {len(train.labels)} training items, too few for --holdout")
    if holdout:
        # Users' data is often stored class by class, so its last items would all be of one class.
        shuffled = np.random.default_rng(0).permutation(len(train.labels))
        test = Split(*(array[shuffled[:holdout]] for array in train))
        train = Split(*(array[shuffled[holdout:]] for array in train))
    assert test is not None
    names = in_order(train.labels.tolist())
    if not 2 <= len(names) <= MAX_CLASSES:
        raise UserError(
            f"the sorter needs 2 to {MAX_CLASSES} classes, and {place} has {len(names)} to train on"
        )
    number = {name: index for index, name in enumerate(names)}
    if unseen := in_order(set(test.labels.tolist()) - set(names)):
        raise UserError(
            f"{place} has test labels {unseen[:5]} that no training item has; labels must name "
            f"classes, as the training labels {names[:5]} do"
        )
    scaling = Scaling.fit(train.inputs)
    train, test = (
        Split(
            scaling.apply(split.inputs, f"{place}: the {which} items"),
            np.array([number[label] for label in split.labels.tolist()], np.int32),
        )
        for which, split in (("training", train), ("test", test))
    )
    spelled = tuple(str(int(n) if isinstance(n, float) and n.is_integer() else n) for n in names)
    return Dataset(train, test, len(names), spelled, scaling, tuple(notes))
