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
from neural_sort._fast.argsort import argsort, take
from neural_sort.branch import SATURATED, least_temperature
from neural_sort.pairwise import extremes, gap, nudge

_SHARE_OF_SPREAD = 0.05
"""A quantile's default temperature over the interquartile range. Normal quantiles move by 0.5%."""


class _Threshold(NamedTuple):
    value: jax.Array
    logits: jax.Array  # (x_i - b) / T


def _solve(
    keys: jax.Array, weights: jax.Array, ranks: jax.Array, k: jax.Array, temperature: jax.Array
) -> _Threshold:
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
    return _Threshold(value, offsets + jnp.where(below, -past_low, before_high))


def logits_from_ranks(
    keys: jax.Array, weights: jax.Array, ranks: jax.Array, k: jax.Array, temperature: jax.Array
) -> jax.Array:
    """Returns `(x_i - b) / T`, for the threshold `b` that keys of total weight `k` lie above."""
    logits = _solve(keys, weights, ranks, jnp.minimum(k, weights.sum()), temperature).logits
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
    return logits + pairwise.nan_unless(sound | (weights == 0))


def quantiles(
    keys: jax.Array,
    where: jax.Array | None,
    weights: jax.Array | None,
    shares: jax.Array,
    temperature: jax.Array | None,
) -> jax.Array:
    """Returns a quantile of float keys for each of `shares`, interpolated as `np.quantile` does.

    The sorted keys lie end to end on a line, each as long as its weight. The quantile is a key's
    value along its stretch, but for the last `step`, over which it rises to the next key's.
    """
    keys, weights, _ = pairwise.copies(keys, where, weights, keys.dtype)
    order, index = argsort(keys), jnp.arange(len(keys))
    keys, weights = take(keys, order), take(weights, order)
    real, ends = weights > 0, jnp.cumsum(weights)
    step, final = weights.min(where=real, initial=1), index.max(where=real, initial=0)

    def pick(values: jax.Array, i: jax.Array) -> jax.Array:
        # Indexing would do, but its gradient is a scatter-add, which varies on a GPU.
        return values.sum(where=index == i)

    def key_at(place: jax.Array) -> jax.Array:
        return jnp.minimum((ends <= place).sum(), final)

    last = pick(ends, final) - step
    if temperature is None:
        quarter = (jnp.floor(last / step / 4) + 0.5) * step
        finite = jnp.where(pairwise.is_padding(keys), jnp.inf, keys)
        spread = pick(finite, key_at(last + step - quarter)) - pick(finite, key_at(quarter))
        temperature = _SHARE_OF_SPREAD * jnp.where(jnp.isfinite(spread), spread, 0)
    ranks = laplace.ranks_of_sorted(*jax.lax.stop_gradient((keys, weights, temperature)))
    smallest, largest = keys[0], pick(keys, final)

    def soft(i: jax.Array, place: jax.Array) -> jax.Array:
        # A key counts half for itself, so the threshold with this much above it nears the key.
        value = _solve(keys, weights, ranks, last - place + step / 2, temperature).value
        value = jnp.where(value <= smallest, smallest, jnp.where(value >= largest, largest, value))
        return jnp.where(temperature > 0, value, pick(keys, i))

    def interpolate(share: jax.Array) -> jax.Array:
        place = share * last
        i = key_at(place)
        start, rise = pick(ends - weights, i), pick(ends, i) - step
        rising = place >= rise
        before = jnp.where(rising, rise, start + jnp.floor((place - start) / step) * step)
        after = jnp.minimum(before + step, jnp.where(rising, last, rise))
        part = (place - before) / jnp.where(after > before, after - before, 1)
        neighbours = jnp.stack([i, jnp.minimum(i + rising, final)])
        low, high = jax.vmap(soft)(neighbours, jnp.stack([before, after]))
        finite = jnp.isfinite(high - low)
        value = low + part * jnp.where(finite, high - low, 0)
        beyond = jax.lax.stop_gradient((1 - part) * low + part * high)
        value = jnp.where(finite | (part == 0), value, beyond)
        return value + pairwise.nan_unless((share >= 0) & (share <= 1))

    sound = pairwise.is_sound(keys, temperature, weights) & real.any()
    return jax.vmap(interpolate)(shares) + pairwise.nan_unless(sound)
