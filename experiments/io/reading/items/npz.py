"""Reads images or feature vectors, with their labels, from a NumPy `.npz` file."""

import zipfile
import zlib
from pathlib import Path

import numpy as np

from experiments.errors import UserError
from experiments.io.reading.items.datasets import Dataset, Split, own_dataset
from experiments.io.reading.items.scaling import check_finite
from neural_sort.models.extractors import MIN_IMAGE_SIZE

_NAMES = ("x_train", "y_train", "x_test", "y_test")
_HOW = "np.savez(file, x_train=..., y_train=..., x_test=..., y_test=...)"
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, ValueError)


def _arrays(path: Path, names: tuple[str, ...]) -> list[np.ndarray]:
    if not zipfile.is_zipfile(path):
        raise UserError(f"{path} is not a whole .npz file; write one with {_HOW}")
    arrays = []
    try:
        # Pickles stay off, since loading one runs whatever code it holds.
        with np.load(path, allow_pickle=False) as archive:
            stored = {key.lower(): key for key in archive}  # scikit-learn's users write X_train.
            if missing := [name for name in names if name not in stored]:
                raise UserError(
                    f"{path} lacks {', '.join(missing)}; it has "
                    f"{', '.join(archive.files[:8]) or 'nothing'}. Write it with {_HOW}"
                )
            for name in names:
                arrays.append(archive[name if name in archive else stored[name]])
    except UserError:
        raise
    except _DAMAGE as error:
        if "allow_pickle" not in str(error):
            raise UserError(f"{path} is damaged ({error}); write it again") from error
        raise UserError(
            f"{path}: {names[len(arrays)]} holds Python objects; save items of one shape with "
            ".astype(float), and class names with .astype(str)"
        ) from error
    return arrays


def channels_last(images: np.ndarray) -> np.ndarray:
    """Returns `[n, height, width, channels]`, from that, from channels first, or from none."""
    if images.ndim == 3:
        return images[..., None]
    if images.ndim == 4 and images.shape[1] < MIN_IMAGE_SIZE <= min(images.shape[2:]):
        return np.moveaxis(images, 1, -1)
    return images


def _items(x: np.ndarray, name: str) -> np.ndarray:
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
    arrays, splits = _arrays(path, names), []
    for at in range(0, len(names), 2):
        items = _items(arrays[at], f"{path}: {names[at]}")
        splits.append(Split(items, _labels(arrays[at + 1], len(items), f"{path}: {names[at + 1]}")))
    if splits[0].inputs.shape[1:] != splits[-1].inputs.shape[1:]:
        raise UserError(
            f"{path}: x_train has shape {arrays[0].shape} and x_test {arrays[2].shape}; their "
            "items must have one shape"
        )
    return own_dataset(str(path), splits[0], None if holdout else splits[1], holdout)
