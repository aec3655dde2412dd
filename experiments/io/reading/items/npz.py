"""Reads images or feature vectors, with their labels, from a NumPy `.npz` file."""

from pathlib import Path

import numpy as np

from experiments.errors import UserError
from experiments.io.reading.items.archives import read_arrays
from experiments.io.reading.items.datasets import Dataset, Split, own_dataset
from experiments.io.reading.items.scaling import check_finite
from neural_sort.models.extractors import MIN_IMAGE_SIZE

_NAMES = ("x_train", "y_train", "x_test", "y_test")
_HOW = "np.savez(file, x_train=..., y_train=..., x_test=..., y_test=...)"
_NO_OBJECTS = "save items of one shape with .astype(float), and class names with .astype(str)"


def channels_last(images: np.ndarray) -> np.ndarray:
    """Returns `[n, height, width, channels]`, from that, from channels first, or from none."""
    if images.ndim == 3:
        return images[..., None]
    if images.ndim == 4 and images.shape[1] < MIN_IMAGE_SIZE <= min(images.shape[2:]):
        return np.moveaxis(images, 1, -1)
    return images


def checked_items(x: np.ndarray, name: str) -> np.ndarray:
    """Returns finite vectors, or images with their channels last."""
    if x.ndim not in (2, 3, 4) or x.size == 0:
        raise UserError(
            f"{name} has shape {x.shape}; give [n, features] vectors, or images of "
            "[n, height, width] with or without an axis of channels"
        )
    check_finite(x, name)
    items = channels_last(x)
    if items.ndim == 4 and min(items.shape[1:3]) < MIN_IMAGE_SIZE:
        raise UserError(
            f"{name} has shape {x.shape}, but images need {MIN_IMAGE_SIZE} pixels each way; "
            "save x.reshape(len(x), -1) to use the values as features"
        )
    return items


def _labels(y: np.ndarray, count: int, name: str) -> np.ndarray:
    if y.ndim == 2 and y.shape[1] == 1:
        y = y[:, 0]
    if y.dtype.kind == "S":
        y = np.char.decode(y, "utf-8", "backslashreplace")
    if y.dtype.kind != "U":
        check_finite(y, name)
        if y.ndim == 2 and y.size and np.isin(y, (0, 1)).all() and (y.sum(axis=1) == 1).all():
            y = y.argmax(axis=1)
    if y.shape != (count,):
        raise UserError(
            f"{name} has shape {y.shape}, but there are {count} items; give one label, or one "
            "one-hot row, for each"
        )
    return y


def read_npz(path: Path, holdout: int = 0) -> Dataset:
    """Reads `x_train`, `y_train` and, unless there is a `holdout`, `x_test` and `y_test`."""
    names = _NAMES[:2] if holdout else _NAMES
    arrays, splits = list(read_arrays(path, lambda _: names, _HOW, _NO_OBJECTS).values()), []
    for at in range(0, len(names), 2):
        items = checked_items(arrays[at], f"{path}: {names[at]}")
        splits.append(Split(items, _labels(arrays[at + 1], len(items), f"{path}: {names[at + 1]}")))
    if splits[0].inputs.shape[1:] != splits[-1].inputs.shape[1:]:
        raise UserError(
            f"{path}: x_train has shape {arrays[0].shape} and x_test {arrays[2].shape}; their "
            "items must have one shape"
        )
    return own_dataset(str(path), splits[0], None if holdout else splits[1], holdout)
