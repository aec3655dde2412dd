"""Reads examples of a function on points, graphs or grids from a NumPy `.npz` file."""

from collections.abc import Collection
from pathlib import Path

from experiments.errors import UserError
from experiments.io.reading.items.archives import read_arrays
from parametric_aug.symmetries.checks import as_examples
from parametric_aug.symmetries.examples import Example

_HOW = "np.savez(file, x=..., y=...)"
_NO_OBJECTS = "pad examples of different sizes to one shape, and save a mask beside them"


def _endings(stored: Collection[str]) -> list[str]:
    """Returns how the names of the training arrays end, and those of any test arrays."""
    has_test = "x_test" in stored or "y_test" in stored
    return ["_train" if "x_train" in stored else "", *["_test"] * has_test]


def _names(stored: Collection[str]) -> list[str]:
    # A mask that went unread would let padding pass for data, so one calls for all.
    has_masks = any("mask" in name for name in stored)
    return [part + end for end in _endings(stored) for part in ("x", "y", *["mask"] * has_masks)]


def read_array_examples(path: Path, inputs: str, outputs: str) -> tuple[Example, Example | None]:
    """Reads `x`, `y` and any `mask`, whose names may end in `_train`, and the same with `_test`."""
    arrays, parts = read_arrays(path, _names, _HOW, _NO_OBJECTS), []
    for end in _endings(arrays):
        x, y, mask = (arrays.get(name + end) for name in Example._fields)
        try:
            parts.append(as_examples(x, y, inputs, outputs, mask))
        except ValueError as error:
            raise UserError(f"{path}, x{end} and y{end}: {error}") from error
    return parts[0], parts[1] if parts[1:] else None
