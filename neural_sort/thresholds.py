"""The inverse of the Laplace soft rank: the threshold `b` with `sum_i w_i F((x_i - b) / T) = k`.

Between two neighbouring keys, the keys below `b` add `p / 2` to that sum, and those above fall
short of their weight by `q / 2`. Moving `b` multiplies `p` by what it divides `q` by. So `p * q` is
known, `q - p` is fixed by `k`, and both follow from a quadratic (Struski et al. 2025, "LapSum").

Each function takes one sequence, and finds the two neighbours from the keys' soft ranks.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp

from neural_sort import pairwise
from neural_sort._fast import laplace
from neural_sort.branch import SATURATED, least_temperature
from neural_sort.pairwise import extremes, gap, nudge


class Threshold(NamedTuple):
    """A threshold `b`, and each key's distance above it."""

    value: jax.Array
    logits: jax.Array  # (x_i - b) / T


def solve(
    keys: jax.Array, weights: jax.Array, ranks: jax.Array, k: jax.Array, temperature: jax.Array
) -> Threshold:
    """Returns the threshold that keys of total weight `k` lie above, given their soft ranks."""
    where, is_below = weights > 0, ranks + 0.5 <= weights.sum() - k
    below, above = where & is_below, where & ~is_below
    least, most = extremes(keys.dtype)
    fixed = jax.lax.stop_gradient(keys)
    low, high = fixed.max(where=below, initial=least), fixed.min(where=above, initial=most)

    # Distances count from the neighbour on a key's own side, so that far keys lose no precision.
    offsets = gap(keys, jnp.where(below, low, high), temperature) + nudge(keys, temperature)
    tails = weights * jnp.exp(jnp.where(where, jnp.where(below, offsets, -offsets), 0))
    log_below, log_above = (
        jnp.log(jnp.where(side.any(), tails.sum(where=side), 1)) for side in (below, above)
    )
    width = jnp.where(below.any() & above.any(), gap(high, low, temperature), SATURATED)

    log_mean = (log_below + log_above - width) / 2  # The logarithm of sqrt(p * q).
    excess = weights.sum(where=above) - k  # (q - p) / 2
    size = jnp.abs(jnp.where(excess == 0, 1, excess))
    log_larger = jnp.log(size + jnp.sqrt(size**2 + jnp.exp(2 * log_mean)))
    # With no excess, p equals q. The second term is 0, and gives the slope in k.
    balanced = log_mean + excess * jnp.exp(jnp.minimum(-log_mean, 20))
    log_larger = jnp.where(excess == 0, balanced, log_larger)
    log_smaller = 2 * log_mean - log_larger
    past_low = log_below - jnp.where(excess < 0, log_larger, log_smaller)
    before_high = log_above - jnp.where(excess < 0, log_smaller, log_larger)

    scale = jnp.maximum(temperature, least_temperature(temperature.dtype))
    value = jnp.where(excess < 0, low + scale * past_low, high - scale * before_high)
    return Threshold(value, offsets + jnp.where(below, -past_low, before_high))


def logits_from_ranks(
    keys: jax.Array, weights: jax.Array, ranks: jax.Array, k: jax.Array, temperature: jax.Array
) -> jax.Array:
    """Returns `(x_i - b) / T`, for the threshold `b` that keys of total weight `k` lie above."""
    logits = solve(keys, weights, ranks, jnp.minimum(k, weights.sum()), temperature).logits
    return jnp.where(weights != 0, logits, -SATURATED)


def top_k_logits(
    keys: jax.Array,
    where: jax.Array | None,
    weights: jax.Array | None,
    k: jax.Array,
    temperature: jax.Array,
) -> jax.Array:
    """Is `logits_from_ranks` for keys that are not yet masked or ranked."""
    is_plain = where is None and weights is None
    keys, weights, unit = pairwise.copies(keys, where, weights, temperature.dtype)
    ranks = laplace.ranks(
        *jax.lax.stop_gradient((keys, None if is_plain else weights, temperature))
    )
    sound = (k >= 0) & pairwise.is_sound(keys, temperature, weights)
    logits = logits_from_ranks(keys, weights, ranks, k / unit, temperature)
    return logits + pairwise.nan_unless(sound | (weights == 0), keys)
