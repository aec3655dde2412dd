"""The pairwise sum of `pairwise.py` for the Laplace relaxation, in linear time on sorted keys.

There `F(z)` is `1 - exp(-z) / 2` above 0 and `exp(z) / 2` below. So a key's rank is the number of
keys before it, less half of `left`, plus half of `right`, where

    left_i = sum over j < i of exp(-(x_i - x_j) / T) = decay_i * (left_{i-1} + 1)

and `right` is its mirror image (Struski et al. 2025, "LapSum", arXiv 2503.06242).
"""

import jax
import jax.numpy as jnp

from neural_sort import pairwise
from neural_sort._fast.argsort import argsort, put_back, take
from neural_sort._fast.scans import decayed_sums, running_max
from neural_sort.pairwise import gap, nudge

_MOST_SUMMED_DIRECTLY = 16
"""Up to this length, the sum over all pairs compiles faster than a sort, and runs about as fast."""


def ranks_of_sorted(
    keys: jax.Array, weights: jax.Array | None, temperature: jax.Array
) -> jax.Array:
    """Returns `pairwise.ranks` of one ascending sequence."""
    if len(keys) <= _MOST_SUMMED_DIRECTLY:
        return pairwise.ranks(keys, weights, temperature, "laplace")
    index, previous = jnp.arange(len(keys)), jnp.roll(keys, 1)
    if weights is None:
        weights, places = jnp.ones(len(keys), temperature.dtype), index.astype(temperature.dtype)
    else:
        places = jnp.cumsum(weights) - (weights + 1) / 2
    up = jnp.exp(nudge(keys, temperature))
    gaps = jnp.where(index == 0, jnp.inf, gap(keys, previous, temperature))
    left, right = decayed_sums(gaps, weights * up, weights / up)
    ranks = places + (right * up - left / up) / 2
    # Rounding could make ranks differ on a tie, or fall. That is mended, and the slopes are kept.
    value = jax.lax.stop_gradient(ranks)
    mended = running_max(jnp.where((index > 0) & (keys == previous), -jnp.inf, value))
    return mended + (ranks - value)


def ranks(keys: jax.Array, weights: jax.Array | None, temperature: jax.Array) -> jax.Array:
    """Returns `pairwise.ranks` of one sequence. The backward pass reuses the one sort."""
    if len(keys) <= _MOST_SUMMED_DIRECTLY:
        return pairwise.ranks(keys, weights, temperature, "laplace")
    order = argsort(keys)
    weights = None if weights is None else take(weights, order)
    return put_back(ranks_of_sorted(take(keys, order), weights, temperature), order)
