"""Examples of a function on arrays: their kinds, their padding, and the space that they lie in."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import jax
import numpy as np

OUTPUTS = {
    "points": ("label", "pointer", "edges", "class", "scalar"),
    "graph": ("label", "pointer", "edges", "class", "scalar"),
    "grid": ("grid", "class", "scalar"),
}
"""Each kind of input, and the kinds of output that it may have."""

ITEM_AXES = {"label": 1, "pointer": 1, "edges": 2, "grid": 2, "class": 0, "scalar": 0}
"""The number of axes in one output of each kind."""


class Example(NamedTuple):
    """One example or, with a leading axis on each array, a batch.

    Attributes:
        x: `float[n, d]` points, `float[n, n]` weights, or `int[height, width]` colours.
        y: the output.
        mask: `bool[n]` or `bool[height, width]`, which is false on padding. The real cells of a
            grid fill a rectangle at its top left.
    """

    x: Any
    y: Any
    mask: Any

    def take(self, rows: Any) -> "Example":
        """Returns these rows of a batch."""
        return Example(self.x[rows], self.y[rows], self.mask[rows])

    def distinct(self) -> "Example":
        """Returns the first row with each input, of a batch on the host."""
        flat = np.concatenate([a.reshape(len(a), -1) for a in (self.x, self.mask)], axis=1)
        return self.take(np.sort(np.unique(flat, axis=0, return_index=True)[1]))


@functools.partial(
    jax.tree_util.register_dataclass,
    data_fields=["centre", "spread", "output_mean", "output_spread"],
    meta_fields=["inputs", "outputs", "colours", "classes"],
)
@dataclass(frozen=True)
class Space:
    """The kinds and units of some examples. Changes and networks work in these units.

    It is a pytree, so that data in other units need no new compilation.

    Attributes:
        inputs: a key of `OUTPUTS`.
        outputs: one of its values.
        centre: the point about which points are turned and scaled. For a graph, it holds the
            mean weight.
        spread: the standard deviation of a coordinate or of a weight.
        colours: the colours other than 0 that the input grids hold.
        classes: one more than the highest label, class or colour.
        output_mean: the mean of a scalar output.
        output_spread: its standard deviation.
    """

    inputs: str
    outputs: str
    centre: tuple[float, ...] = ()
    spread: float = 1.0
    colours: tuple[int, ...] = ()
    classes: int = 1
    output_mean: float = 0.0
    output_spread: float = 1.0

    @classmethod
    def of(cls, examples: Example, inputs: str, outputs: str) -> "Space":
        """Measures a batch that `as_examples` returned."""
        x, y, mask = examples
        fields: dict[str, Any] = {}
        if outputs == "scalar":
            fields |= {"output_mean": float(y.mean()), "output_spread": float(y.std()) or 1.0}
        elif outputs != "pointer":
            fields["classes"] = 1 + int(y[output_mask(mask, outputs)].max())
        if inputs == "grid":
            colours = np.unique(x[mask])
            fields["colours"] = tuple(colours[colours > 0].tolist())
            fields["classes"] = max(fields.get("classes", 1), 1 + int(colours[-1]))
            return cls(inputs, outputs, **fields)
        values = x[mask] if inputs == "points" else x[is_edge(x, mask)][:, None]
        values = values.astype(float)
        # Points of one example may lie together, so it is the examples that are independent.
        means = [row[real].mean(axis=0) for row, real in zip(x, mask, strict=True)]
        errors = np.std(means, axis=0) / np.sqrt(len(x)) if inputs == "points" else np.zeros(1)
        centre = tuple(map(_roundest, values.mean(axis=0), 3.5 * errors))
        spread = float(np.sqrt(values.var(axis=0).mean())) or max(map(abs, centre)) or 1.0
        return cls(inputs, outputs, centre, spread, **fields)


def _roundest(mean: float, reach: float) -> float:
    """Returns the number with the fewest digits that is within `reach` of `mean`.

    A function that depends on a centre has a round one, such as 0 or 0.5. Turning about the
    sample's mean instead would spoil a few labels, too few for any test to notice.
    """
    rounded = (round(float(mean), digits) + 0.0 for digits in range(-12, 13))
    return next((value for value in rounded if abs(value - mean) <= reach), float(mean))


def pair_mask(mask: Any) -> Any:
    """Tells which pairs of items are both real. It takes NumPy or JAX arrays."""
    return mask[..., :, None] & mask[..., None, :]


def is_edge(weights: Any, mask: Any) -> Any:
    """Tells which weights are edges. A weight of 0 or infinity means that there is none."""
    return pair_mask(mask) & (weights != 0) & (abs(weights) < np.inf)


def output_mask(mask: Any, outputs: str) -> Any:
    """Tells which entries of the outputs are real. One number for each example always is."""
    if ITEM_AXES[outputs] == 0:
        return True
    return pair_mask(mask) if outputs == "edges" else mask


def mask_shape(shape: Sequence[int], inputs: str) -> tuple[int, ...]:
    """Returns the shape of the mask of one input or of a batch."""
    return tuple(shape if inputs == "grid" else shape[:-1])


def output_shape(shape: Sequence[int], inputs: str, outputs: str) -> tuple[int, ...]:
    """Returns the shape of the output of one input or of a batch."""
    *batch, rows, columns = shape
    return (*batch, *(rows, columns if inputs == "grid" else rows)[: ITEM_AXES[outputs]])


def without_padding(example: Example, space: Space) -> tuple[np.ndarray, np.ndarray]:
    """Returns one example's input and output as a user's function takes and gives them."""
    x, y, mask = map(np.asarray, example)
    if space.inputs == "grid":
        real = np.ix_(mask.any(axis=1), mask.any(axis=0))
        return x[real], y[real] if space.outputs == "grid" else y
    x = x[mask] if space.inputs == "points" else x[np.ix_(mask, mask)]
    if space.outputs == "pointer":
        return x, (np.cumsum(mask) - 1)[y[mask]]
    return x, y[np.ix_(*[mask] * y.ndim)] if y.ndim else y
