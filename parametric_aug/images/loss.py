"""The loss that trains a network through a program: the chance of the readings that fit."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Bool, Float, Int

from parametric_aug.examples import PAD
from parametric_aug.meshes import Array

BEAM = 64

_OUTSIDE_THE_BEAM = 1e-3
"""The share of the other readings that are taken to fit. It moves a network off wrong readings."""

_FLOOR = 1e-7
"""A row that is less likely than this gives next to no gradient, as its output may be wrong."""

Judge = Callable[[list[list[int]], list[Any]], Sequence[bool]]
"""Takes readings and an output for each, and tells which of them give their output."""


def likeliest_readings(
    logits: Float[Array, "rows n symbols"], mask: Bool[Array, "rows n"], beam: int
) -> tuple[Int[jax.Array, "rows beam n"], Float[jax.Array, "rows beam"]]:
    """Returns each row's likeliest readings, with `PAD` on padding, and their probabilities.

    The items are independent, so a beam search is exact. Spare places have a probability of 0.
    """
    rows, width, symbols = logits.shape
    real = mask[..., None]
    log_chances = jax.nn.log_softmax(jnp.where(real, logits, 0))
    log_chances = jnp.where(
        real, log_chances, jnp.where(jnp.arange(symbols) > 0, -jnp.inf, 0)[None, None]
    )

    def extend(carry: tuple, item: tuple) -> tuple[tuple, None]:
        (readings, scores), (place, of_item) = carry, item
        scores, chosen = jax.lax.top_k(
            (scores[..., None] + of_item[:, None]).reshape(rows, -1), beam
        )
        readings = jnp.take_along_axis(readings, chosen[..., None] // symbols, axis=1)
        return (readings.at[..., place].set(chosen % symbols), scores), None

    scores = jnp.full((rows, beam), -jnp.inf, log_chances.dtype).at[:, 0].set(0)
    start = jnp.zeros((rows, beam, width), jnp.int32), scores
    items = jnp.arange(width), log_chances.swapaxes(0, 1)
    readings, scores = jax.lax.scan(extend, start, items)[0]
    return jnp.where(mask[:, None], readings, PAD), jnp.exp(scores)


def _which_fit(judge: Judge, readings: Any, is_live: Any, outputs: Any) -> np.ndarray:
    """Runs on the host. `vmap` adds leading axes to all three arrays."""
    readings, is_live, outputs = map(np.asarray, (readings, is_live, outputs))
    lists = [[symbol for symbol in row if symbol != PAD] for row in readings[is_live].tolist()]
    fits = np.zeros(is_live.shape, bool)
    fits[is_live] = judge(lists, outputs[np.nonzero(is_live)[:-1]].tolist())
    return fits


def judged_loss(judge: Judge, logits: Array, outputs: Array, mask: Array, beam: int) -> jax.Array:
    """As `program_loss`, with a function that is given all the readings at once."""
    readings, chances = likeliest_readings(logits, mask, beam)
    fits = jax.pure_callback(
        functools.partial(_which_fit, judge),
        jax.ShapeDtypeStruct(chances.shape, bool),
        *(readings, chances > 0, outputs),
        vmap_method="broadcast_all",
    )
    outside = jnp.maximum(1 - chances.sum(axis=1), 0)
    return -jnp.log((chances * fits).sum(axis=1) + _OUTSIDE_THE_BEAM * outside + _FLOOR)


def program_loss(
    function: Callable[[list[int]], Any],
    logits: Float[Array, "rows n symbols"],
    outputs: Int[Array, "rows ..."],
    mask: Bool[Array, "rows n"] | None = None,
    *,
    beam: int = BEAM,
) -> Float[jax.Array, " rows"]:
    """Returns minus the log probability that a function of each row's symbols gives its output.

    It sums over the `beam` likeliest readings, and adds 1e-7 to the probability, so that a wrong
    output costs at most 16.1. It is pure, and runs under `jit`, `vmap` and `grad`. The function
    runs on the host.

    Args:
        function: plain Python, from a list of symbols to an integer or a list of integers. It is
            given unlikely readings too, and must return `None` where it has no value.
        logits: the scores or log probabilities of each item's symbols, which count from 0.
        outputs: `[rows]` integers, or `[rows, length]` lists that are padded with `PAD`.
        mask: true on the real items.
        beam: how many readings of each row are tried.

    >>> chances = jnp.array([[[0.5, 0.5], [0.9, 0.1]]])  # Two readings have the sum 1.
    >>> round(float(jnp.exp(-program_loss(sum, jnp.log(chances), jnp.array([1])))[0]), 3)
    0.5
    """
    if isinstance(outputs, np.ndarray) and abs(outputs).max(initial=0) >= 2**31:
        raise ValueError("an output needs more than 32 bits; give each as a list of its digits")
    logits, outputs = jnp.asarray(logits), jnp.asarray(outputs)
    logits = logits.astype(jnp.promote_types(logits.dtype, jnp.float32))
    mask = jnp.ones(logits.shape[:2], bool) if mask is None else jnp.asarray(mask, bool)
    if logits.ndim != 3 or mask.shape != logits.shape[:2] or beam < 1:
        raise ValueError(
            "logits must be [rows, n, symbols], a mask [rows, n] and the beam 1 or more, not "
            f"{logits.shape}, {mask.shape} and {beam}"
        )
    if outputs.shape[:1] != logits.shape[:1] or outputs.ndim > 2 or outputs.dtype.kind not in "iub":
        raise ValueError(
            f"outputs must be integers of shape [{len(logits)}] or [{len(logits)}, length], not "
            f"{outputs.dtype}{list(outputs.shape)}"
        )

    def fits(reading: list[int], output: Any) -> bool:
        if (found := function(reading)) is None:
            return False
        if hasattr(found, "__len__") != isinstance(output, list):
            raise ValueError(f"the function gives {found!r}, unlike an output such as {output}")
        if isinstance(output, list):
            if PAD in found:
                raise ValueError(f"the function gives {found!r}, but in a list {PAD} is padding")
            return list(found) == [token for token in output if token != PAD]
        return bool(found == output)

    return judged_loss(lambda xs, ys: list(map(fits, xs, ys)), logits, outputs, mask, beam)
