"""Running sums and maxima along one sequence.

On a single CPU each is a plain loop, which XLA compiles into one small function. Elsewhere
they are parallel scans of about log n rounds.
"""

import math
from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
from jax.interpreters import ad

from neural_sort._fast.dispatch import bind, dispatch

_LANES = 4
"""Sequences that share a loop's steps. XLA makes one function only of a loop with a small body."""


def _in_lanes(values: jax.Array) -> jax.Array:
    """Returns `[lane, place]`, with whole sequences end to end in each lane."""
    return values.reshape(math.gcd(values.size // values.shape[-1], _LANES), -1)


def _read(lanes: jax.Array, i: jax.Array) -> jax.Array:
    return jax.lax.dynamic_index_in_dim(lanes, i, 1, allow_negative_indices=False)


def _write(lanes: jax.Array, column: jax.Array, i: jax.Array) -> jax.Array:
    column = column.astype(lanes.dtype)
    return jax.lax.dynamic_update_index_in_dim(lanes, column, i, 1, allow_negative_indices=False)


def _sums_by_loop(gaps: jax.Array, forward: jax.Array, backward: jax.Array) -> list[jax.Array]:
    shape = gaps.shape
    # A long product of float32 decays would gather rounding errors.
    decays, forward, backward = map(_in_lanes, (jnp.exp(-jnp.float64(gaps)), forward, backward))
    lanes, places = decays.shape

    def decayed(total: jax.Array, i: jax.Array) -> jax.Array:
        # The decay into a sequence's first place is 0, and must stop a NaN from its neighbour.
        return jnp.where(_read(decays, i) > 0, _read(decays, i) * total, 0)

    def step(i: jax.Array, state: tuple) -> tuple:
        (left, right, lefts, rights), j = state, places - 1 - i
        left = decayed(left, i)
        sums = left + _read(forward, i), decayed(right + _read(backward, j), j)
        return *sums, _write(lefts, left, i), _write(rights, right, j)

    zeros = jnp.zeros((lanes, 1), jnp.float64)
    start = zeros, zeros, jnp.zeros_like(forward), jnp.zeros_like(backward)
    return [sums.reshape(shape) for sums in jax.lax.fori_loop(0, places, step, start)[2:]]


def _sums_by_doubling(gaps: jax.Array, forward: jax.Array, backward: jax.Array) -> list[jax.Array]:
    """The scan of Hillis and Steele. It adds gaps, where multiplying decays would be less exact."""

    def step(state: tuple, reach: jax.Array) -> tuple[tuple, None]:
        (gaps, left, right), decays = state, jnp.exp(-state[0])
        left += decays * jnp.roll(left, reach, -1)
        right += jnp.roll(decays * right, -reach, -1)
        return (gaps + jnp.roll(gaps, reach, -1), left, right), None

    # What rolls around the end crosses the infinite first gap, and so adds nothing.
    decays = jnp.exp(-gaps)
    start = gaps, decays * jnp.roll(forward, 1, -1), jnp.roll(decays * backward, -1, -1)
    reaches = 2 ** jnp.arange((gaps.shape[-1] - 1).bit_length())
    return list(jax.lax.scan(step, start, reaches)[0][1:])


_sums = dispatch(
    "decayed_sums", lambda _, *dtypes: dtypes, default=_sums_by_doubling, one_cpu=_sums_by_loop
)


def decayed_sums(gaps: jax.Array, forward: jax.Array, backward: jax.Array) -> Sequence[jax.Array]:
    """Returns `left` and `right`, where `decay = exp(-gaps)` and the first gap is infinite:

    left[i] = decay[i] * (left[i - 1] + forward[i - 1])
    right[i - 1] = decay[i] * (right[i] + backward[i])
    """
    return bind(_sums, gaps, forward, backward)


def _sums_jvp(primals: tuple, tangents: tuple) -> tuple:
    left, right = _sums.bind(*primals)
    gaps, d_gaps, d_inputs = primals[0], tangents[0], map(ad.instantiate_zeros, tangents[1:])
    if isinstance(d_gaps, ad.Zero):
        return (left, right), _sums.bind(gaps, *d_inputs)
    # A wider gap takes a share off the sum that crosses it, and that loss is carried on in turn.
    lost = d_gaps * left, jnp.roll(d_gaps, -1, -1) * right
    carried = _sums.bind(gaps, *map(jnp.subtract, d_inputs, lost))
    return (left, right), tuple(map(jnp.subtract, carried, lost))


def _sums_transposed(cotangents: tuple, gaps: jax.Array, *inputs: Any) -> list:
    """The matrix that gives `right` is the transpose of the one that gives `left`."""
    sums = _sums.bind(gaps, *map(ad.instantiate_zeros, cotangents[::-1]))[::-1]
    return [
        None,
        *(s if ad.is_undefined_primal(x) else None for s, x in zip(sums, inputs, strict=True)),
    ]


ad.primitive_jvps[_sums] = _sums_jvp
ad.primitive_transposes[_sums] = _sums_transposed


def _maxima_by_loop(values: jax.Array) -> list[jax.Array]:
    lanes = _in_lanes(values)

    def step(i: jax.Array, state: tuple) -> tuple:
        (highest, maxima), value = state, _read(lanes, i)
        is_first = jax.lax.rem(i, values.shape[-1]) == 0
        highest = jnp.where(is_first | (value > highest), value, highest)
        return highest, _write(maxima, highest, i)

    start = jnp.zeros((len(lanes), 1), lanes.dtype), jnp.zeros_like(lanes)
    return [jax.lax.fori_loop(0, lanes.shape[1], step, start)[1].reshape(values.shape)]


_maxima = dispatch(
    "running_max",
    lambda dtype: [dtype],
    default=lambda values: [jax.lax.cummax(values, values.ndim - 1)],
    one_cpu=_maxima_by_loop,
)


def running_max(values: jax.Array) -> jax.Array:
    """Is `lax.cummax` without a derivative, for floats that are not NaN."""
    return _maxima.bind(jax.lax.stop_gradient(values))[0]
