"""Turns a user's arrays into padded examples, or says what is wrong with them."""

from collections.abc import Callable, Mapping
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from parametric_aug.symmetries.changes import OwnFunction
from parametric_aug.symmetries.examples import (
    OUTPUTS,
    Example,
    is_edge,
    mask_shape,
    output_mask,
    output_shape,
    pair_mask,
)

MAX_ITEMS, MAX_SIDE, MAX_CLASSES = 64, 32, 256
"""The limits on points or nodes, on a grid's height and width, and on labels and colours."""

_SHAPES = {"points": "[n, dimensions]", "graph": "[n, n]", "grid": "[height, width]"}
_RESOLUTION = 1e-4
"""The coarsest rounding by float32 that points may suffer, as a share of their spread."""


def check_kinds(inputs: str, outputs: str) -> None:
    """Raises `ValueError` unless this kind of input can have this kind of output."""
    if inputs not in OUTPUTS:
        raise ValueError(f"inputs must be one of {', '.join(OUTPUTS)}, not {inputs!r}")
    if outputs not in OUTPUTS[inputs]:
        choices = ", ".join(OUTPUTS[inputs])
        raise ValueError(f"outputs for {inputs} must be one of {choices}, not {outputs!r}")


def _numbers(value: Any, name: str) -> np.ndarray:
    array = np.asarray(value)
    if array.dtype.kind not in "biuf":
        raise ValueError(f"{name} must hold real numbers, not {array.dtype}")
    return array


def _check_shapes(x: np.ndarray, y: np.ndarray, inputs: str, outputs: str, at: int) -> None:
    if x.ndim != 2 or not x.size or (inputs == "graph" and len(x) != x.shape[1]):
        raise ValueError(
            f"input {at} has shape {x.shape}, but {inputs} need {_SHAPES[inputs]} for each example"
        )
    size, limit = (max(x.shape), MAX_SIDE) if inputs == "grid" else (len(x), MAX_ITEMS)
    if size > limit:
        raise ValueError(f"input {at} has shape {x.shape}, and the limit for {inputs} is {limit}")
    if y.shape != (expected := output_shape(x.shape, inputs, outputs)):
        raise ValueError(
            f"output {at} has shape {y.shape}, but outputs={outputs!r} needs {expected} for an "
            f"input of shape {x.shape}"
        )


def _stacked(arrays: list[np.ndarray]) -> np.ndarray:
    """Stacks arrays of any sizes, with zeros after each."""
    shape = np.max([array.shape for array in arrays], axis=0).astype(int)
    stack = np.zeros((len(arrays), *shape), np.result_type(*{array.dtype for array in arrays}))
    for at, array in enumerate(arrays):
        stack[at, ...][tuple(map(slice, array.shape))] = array
    return stack


def _refuse(is_bad: np.ndarray, values: np.ndarray, name: str, rule: str) -> None:
    if is_bad.any():
        raise ValueError(f"{name} {np.argwhere(is_bad)[0][0]} holds {values[is_bad][0]}: {rule}")


def _whole(values: np.ndarray, real: Any, name: str, what: str, count: int) -> np.ndarray:
    """Returns the real entries as integers below `count`, and 0 for the padding."""
    values = np.where(real, values, 0)
    rule = f"{what} must be whole numbers from 0 to {count - 1}"
    _refuse(~np.isin(values, np.arange(count)), values, name, rule)
    return values.astype(np.int32)


def _checked_mask(mask: Any, x: np.ndarray, inputs: str) -> np.ndarray:
    mask = _numbers(mask, "the mask")
    if mask.shape != (expected := mask_shape(x.shape, inputs)):
        raise ValueError(f"the mask has shape {mask.shape}, but these inputs need {expected}")
    mask = _whole(mask, True, "mask", "its entries", 2).astype(bool)
    for at, real in enumerate(mask):
        if not real.any():
            raise ValueError(f"mask {at} is false everywhere; it must be true on the real items")
        if inputs == "grid" and (real != np.outer(real[:, 0].cumprod(), real[0].cumprod())).any():
            raise ValueError(f"mask {at} must be true on a rectangle at the top left of the grid")
    return mask


def _check_integers(x: np.ndarray) -> None:
    if x.dtype.kind in "iu":
        rule = "JAX would wrap so large an integer; give floats"
        _refuse(abs(x.astype(float)) > np.iinfo(np.int32).max, x, "input", rule)


def _check_resolution(x: np.ndarray, mask: np.ndarray) -> None:
    """Compares float32's steps with the spread inside an example, as each may lie elsewhere."""
    points: Any = np.ma.array(x, float, mask=np.broadcast_to(~mask[..., None], x.shape))
    spreads = np.sqrt(points.var(axis=1).mean(axis=1)).filled(0)
    if not (varied := points.ptp(axis=1).filled(0).any(axis=1)).any():
        return
    reach, spread = np.median(abs(points[varied]).max(axis=(1, 2)).data), np.median(spreads[varied])
    if np.spacing(np.float32(reach)) > _RESOLUTION * spread:
        raise ValueError(
            f"an example's points reach {reach:.6g} but vary by only {spread:.3g}, which float32 "
            "cannot resolve; subtract an origin that is near them"
        )


def _checked_inputs(x: np.ndarray, mask: np.ndarray, inputs: str) -> np.ndarray:
    if inputs == "grid":
        return _whole(x, mask, "input", "colours", MAX_CLASSES)
    _check_integers(x)
    if inputs == "graph":
        x = np.where(pair_mask(mask), x, 0).astype(np.float32)
        _refuse(np.isnan(x), x, "input", "write a missing edge as 0 or infinity")
        if not is_edge(x, mask).any():
            raise ValueError("the graphs have no edges")
        return x
    x = np.where(mask[..., None], x, 0).astype(float)
    _refuse(~np.isfinite(x), x, "input", "coordinates must be finite; mark padding with a mask")
    _check_resolution(x, mask)
    return x.astype(np.float32)


def _checked_outputs(y: np.ndarray, mask: np.ndarray, outputs: str) -> np.ndarray:
    if outputs == "scalar":
        _refuse(~np.isfinite(y), y, "output", "a scalar must be finite")
        return y.astype(np.float32)
    if outputs != "pointer":
        return _whole(y, output_mask(mask, outputs), "output", "labels", MAX_CLASSES)
    what = "pointers (an item with no target points to itself)"
    y = _whole(y, mask, "output", what, mask.shape[1])
    _refuse(mask & ~np.take_along_axis(mask, y, 1), y, "output", "it points to padding")
    return y


def as_examples(x: Any, y: Any, inputs: str, outputs: str, mask: Any = None) -> Example:
    """Returns a padded batch of NumPy arrays, whose padding is zero.

    Args:
        x: the inputs, as one array or as a list of arrays of different sizes.
        y: their outputs, likewise.
        inputs: "points", "graph" or "grid".
        outputs: "label", "pointer", "edges", "grid", "class" or "scalar".
        mask: for arrays that are padded already, true on the real items.

    Raises:
        ValueError: the arrays are not of these kinds.

    >>> as_examples([[[0, 1]], [[2, 3], [4, 5]]], [[0], [1, 0]], "points", "pointer").mask.tolist()
    [[True, False], [True, True]]
    """
    check_kinds(inputs, outputs)
    if not (np.iterable(x) and np.iterable(y)):
        raise ValueError("x and y must each hold one entry for each example")
    xs, ys = [_numbers(one, "an input") for one in x], [_numbers(one, "an output") for one in y]
    if len(xs) != len(ys) or not xs:
        raise ValueError(f"there are {len(xs)} inputs and {len(ys)} outputs")
    if outputs in ("class", "scalar"):
        ys = [one.reshape(()) if one.size == 1 else one for one in ys]
    for at, pair in enumerate(zip(xs, ys, strict=True)):
        _check_shapes(*pair, inputs, outputs, at)
    if inputs == "points" and len(dimensions := {one.shape[1] for one in xs}) > 1:
        raise ValueError(f"the points differ in their number of dimensions: {sorted(dimensions)}")
    x, y = _stacked(xs), _stacked(ys)
    real = _stacked([np.ones(mask_shape(one.shape, inputs), bool) for one in xs])
    real = real if mask is None else real & _checked_mask(mask, x, inputs)
    return Example(_checked_inputs(x, real, inputs), _checked_outputs(y, real, outputs), real)


def check_host_batch(batch: Example, inputs: str, outputs: str) -> None:
    """Raises `ValueError` for NumPy arrays whose values a change would silently spoil."""
    _check_integers(batch.x)
    if inputs == "points":
        _check_resolution(batch.x, batch.mask)
    if outputs == "pointer":
        _checked_outputs(batch.y, batch.mask, outputs)


def check_own_changes(functions: Mapping[str, Callable], examples: Example) -> None:
    """Raises `ValueError` unless each of a user's changes gives arrays like those that it gets."""
    example = jax.tree.map(jnp.asarray, examples.take(0))
    for name, given in functions.items():
        function = OwnFunction(given)
        if not (function.takes_mask or examples.mask.all()):
            raise ValueError(f"the examples are padded, so {name} must take and return a `mask`")
        try:
            changed = jax.jit(function.unguarded)(jax.random.key(0), example)
        except (TypeError, ValueError) as error:
            raise ValueError(
                f"{name} must be a pure JAX function from (key, x, y) to (x, y), or the same with "
                f"a `mask`: {str(error).splitlines()[0]}"
            ) from error
        for part, old, new in zip(Example._fields, example, changed, strict=True):
            is_fraction = jnp.issubdtype(new.dtype, jnp.floating) and old.dtype != jnp.float32
            if new.shape != old.shape or is_fraction:
                raise ValueError(
                    f"{name} turns {part} from {old.dtype}{list(old.shape)} into "
                    f"{new.dtype}{list(new.shape)}; it must keep shapes, and integers as integers"
                )
            if jnp.isnan(new).any():
                raise ValueError(f"{name} puts NaN into {part}")
