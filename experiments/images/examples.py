"""A cell's rows: drawn for a task from labelled items, or read from a user's file."""

import hashlib
import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from experiments.errors import UserError, check_choice
from experiments.fewshot.own_code import is_own
from experiments.io.reading.items.archives import read_arrays
from experiments.io.reading.items.datasets import Dataset, Split
from experiments.runner import user_code
from experiments.sorting.experiment import deal
from parametric_aug import PAD, TASKS
from parametric_aug.images.rows import Output, Rows, as_outputs, as_rows

FUNCTIONS: dict[str, Callable[[list[int]], Any]] = {
    **{name: task.function for name, task in TASKS.items()},
    "sum": sum,
    "product": math.prod,
}

_HOW = "np.savez(file, x_train=..., y_train=..., x_test=..., y_test=...)"


class Examples(NamedTuple):
    """Rows with their outputs and, if those are known, the `[rows, n]` classes of their items."""

    rows: Rows
    outputs: list[Output]
    classes: np.ndarray | None = None

    def lists(self) -> list[np.ndarray]:
        """Returns the rows without their padding."""
        return [items[real] for items, real in zip(*self.rows, strict=True)]

    def fingerprint(self) -> str:
        """A hash of the content."""
        content = [
            repr((self.rows.items.shape, self.outputs)).encode(),
            *map(np.ndarray.tobytes, self.rows),
        ]
        return hashlib.sha256(b"".join(content)).hexdigest()[:16]


def in_own_units(data: Dataset) -> tuple[Split, Split]:
    """Returns the training and test items as the user gave them, so a saved model takes those."""
    if not (data.scaling and data.scaling.scale):
        return data.train, data.test
    offset, scale = map(np.array, data.scaling)
    train, test = (Split(offset + scale * x, labels) for x, labels in (data.train, data.test))
    return train, test


def class_values(data: Dataset) -> np.ndarray:
    """Returns each class's number: its label if all are whole numbers, or else its place."""
    names = data.class_names or ()
    are_numbers = names and all(name.removeprefix("-").isdecimal() for name in names)
    return np.array(list(map(int, names)) if are_numbers else range(data.classes))


def find_function(name: str) -> Callable[[Sequence[int]], Output]:
    """Returns a task's function on lists of classes."""
    if not is_own(name):
        check_choice("task", name, ["all", *FUNCTIONS, "MODULE:FUNCTION"])
    function = user_code.find("task", name) if is_own(name) else FUNCTIONS[name]

    def call(classes: Sequence[int]) -> Output:
        with user_code.blamed(f"the task {name} failed on the input {list(classes)}"):
            return as_outputs([function(list(classes))])[0]

    return call


def draw(
    task: str, split: Split, values: np.ndarray, rng: np.random.Generator, lengths: np.ndarray
) -> Examples:
    """Returns a row of each of the `lengths`. No item comes twice before all have come once."""
    function, mask = find_function(task), np.arange(lengths.max())[None] < lengths[:, None]
    chosen = np.zeros(mask.shape, int)
    chosen[mask] = deal(rng, len(split.labels), (mask.sum(),))
    classes = split.labels[chosen]
    outputs = [
        function(values[row[real]].tolist()) for row, real in zip(classes, mask, strict=True)
    ]
    rows = as_rows(split.inputs[row[real]] for row, real in zip(chosen, mask, strict=True))
    return Examples(rows, outputs, classes)


def _outputs(y: np.ndarray) -> list[Output]:
    if y.dtype.kind == "f" and np.isfinite(y).all() and (y == y.round()).all():
        y = y.astype(int)
    y = y.astype(str) if y.dtype.kind == "S" else y.astype(int) if y.dtype.kind == "b" else y
    if y.ndim == 1:
        return as_outputs(y.tolist())
    lists, padding = y.tolist(), "" if y.dtype.kind == "U" else PAD
    for row in lists:
        while row and row[-1] == padding:
            row.pop()
    if padding == PAD and any(token < 0 for row in lists for token in row):
        raise ValueError(
            "its lists hold negative numbers, so -1 cannot be told from padding; shift them"
        )
    return as_outputs(lists)


def _part(arrays: dict[str, np.ndarray], part: str) -> Examples:
    x, y = arrays[f"x_{part}"], arrays[f"y_{part}"]
    if x.ndim < 3 or y.shape[:1] != x.shape[:1] or y.ndim > 2 or not len(x):
        raise ValueError(
            f"x has shape {x.shape} and y {y.shape}; they must be [rows, n, ...], and [rows] or "
            "[rows, length]"
        )
    mask = arrays.get(f"mask_{part}", np.ones(x.shape[:2]))
    if mask.shape != x.shape[:2] or not np.isin(mask, (0, 1)).all():
        raise ValueError(f"the mask must be true or false for each of the {x.shape[:2]} items")
    rows = (row[real] for row, real in zip(x, mask.astype(bool), strict=True))
    return Examples(as_rows(rows), _outputs(y))


def read_examples(path: Path) -> tuple[Examples, Examples]:
    """Returns the training and test rows of an `.npz` file."""
    needed, masks = ["x_train", "y_train", "x_test", "y_test"], ["mask_train", "mask_test"]
    arrays = read_arrays(
        path,
        lambda names: needed + [name for name in masks if name in names],
        _HOW,
        "pad rows and give mask_train, and pad outputs with -1",
    )
    parts = []
    for part in ("train", "test"):
        try:
            parts.append(_part(arrays, part))
        except ValueError as error:
            raise UserError(f"{path}, in its {part} arrays: {error}") from error
    train, test = parts
    if train.rows.items.shape[2:] != test.rows.items.shape[2:]:
        raise UserError(f"{path}: the training and test items differ in shape")
    if isinstance(train.outputs[0], tuple) != isinstance(test.outputs[0], tuple):
        raise UserError(f"{path}: of y_train and y_test, only one holds lists")
    return train, test
