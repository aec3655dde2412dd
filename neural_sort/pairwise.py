"""The definition of a soft rank: `rank_i = sum over j != i of F((x_i - x_j) / temperature)`.

`F` is a relaxation. The sum here takes quadratic time for any `F`, and `_fast/laplace.py` finds
the same sum in O(n log n) for the Laplace one.
"""

from collections.abc import Callable

import jax
import jax.numpy as jnp
import numpy as np
from jax.typing import DTypeLike

from neural_sort.branch import RELAXATIONS, SATURATED, is_float, least_temperature

_PAIRS_AT_ONCE = 2**16


def subtract(a: jax.Array, b: jax.Array) -> jax.Array:
    """Returns `a - b` as a float. Integers cannot overflow, and equal infinities give 0."""
    if is_float(a):
        return jnp.where(jnp.isinf(a) & (a == b), 0, a - b)
    # Unsigned subtraction wraps around to the true distance.
    unsigned = jnp.dtype(f"uint{8 * a.dtype.itemsize}")
    distance = jnp.maximum(a, b).astype(unsigned) - jnp.minimum(a, b).astype(unsigned)
    return jnp.where(a < b, -1, 1) * distance.astype(float)


def reverse_order(keys: jax.Array) -> jax.Array:
    """Returns keys with the opposite order and the same gaps."""
    # Negation would overflow the least integer, and wrap unsigned ones around.
    return -keys if is_float(keys) else ~keys


def extremes(dtype: DTypeLike) -> tuple[np.ndarray, np.ndarray]:
    """Returns the least and the greatest key of a dtype."""
    if jnp.issubdtype(dtype, jnp.floating):
        return np.array(-np.inf, dtype), np.array(np.inf, dtype)
    return np.array(jnp.iinfo(dtype).min, dtype), np.array(jnp.iinfo(dtype).max, dtype)


def hide(
    keys: jax.Array, where: jax.Array | None, weights: jax.Array | None, dtype: DTypeLike
) -> tuple[jax.Array, jax.Array | None]:
    """Gives masked items the greatest key and a weight of 0. No weights means that all are 1."""
    weights = None if weights is None else weights.astype(dtype)
    if where is None:
        return keys, weights
    weights = where.astype(dtype) if weights is None else jnp.where(where, weights, 0)
    return jnp.where(where, keys, extremes(keys.dtype)[1]), weights


def copies(
    keys: jax.Array, where: jax.Array | None, weights: jax.Array | None, dtype: DTypeLike
) -> tuple[jax.Array, jax.Array, jax.Array]:
    """Is `hide`, for functions in which a weight of 0 masks an item.

    Returns the keys, their weights, and the unit in which those are counted. The unit is 1 unless
    all weights are below 1, and would be lost beside the 1/2 that is taken off a rank.
    """
    where = jnp.ones(len(keys), bool) if where is None else where
    if weights is None:
        return hide(keys, where, None, dtype)[0], where.astype(dtype), jnp.ones((), dtype)
    weights = jnp.where(where, weights.astype(dtype), 0)
    heaviest = jax.lax.stop_gradient(weights).max(initial=0)
    unit = jnp.where((heaviest > 0) & (heaviest < 1), heaviest, 1)
    return hide(keys, weights != 0, None, dtype)[0], weights / unit, unit


def is_sound(
    keys: jax.Array, temperature: jax.Array | int, weights: jax.Array | None = None
) -> jax.Array:
    """Whether no key is NaN, and neither the temperature nor a weight is negative or NaN."""
    sound = ~jnp.isnan(keys).any(axis=-1) & (temperature >= 0)
    return sound if weights is None else sound & (weights >= 0).all(axis=-1)


def nan_unless(sound: jax.Array, keys: jax.Array) -> jax.Array:
    """Returns 0 or NaN, to add to a result. It reports bad input that was traced, so not refused.

    Its derivative in each finite key is 0 or NaN too, as a training loop may never read the loss.
    """
    keys = jnp.where(jnp.isinf(keys), 0, keys) if is_float(keys) else jnp.zeros(())
    one_with_slope = 1 + jnp.sum(keys - jax.lax.stop_gradient(keys))
    return jnp.where(sound, 0, jnp.nan) * one_with_slope


def _divisor(temperature: jax.Array) -> jax.Array:
    return jnp.maximum(temperature, least_temperature(temperature.dtype))


def gap(a: jax.Array, b: jax.Array, temperature: jax.Array) -> jax.Array:
    """Returns `(a - b) / temperature` within `±SATURATED`, and 0 for a tie at any temperature.

    It has no derivative in the keys: `nudge` carries that.
    """
    a, b = jax.lax.stop_gradient((a, b))
    difference = subtract(a, b).astype(temperature.dtype)
    saturated = (jnp.abs(difference) >= SATURATED * temperature) & (a != b)
    # The difference is replaced where it is unused, or 0 * inf would reach the gradient.
    scaled = jnp.where(saturated, 0, difference) / _divisor(temperature)
    return jnp.where(saturated, jnp.where(a > b, SATURATED, -SATURATED), scaled)


def nudge(keys: jax.Array, temperature: jax.Array) -> jax.Array:
    """Returns zeros that have the derivatives of `keys / temperature`.

    `gap(a, b) + nudge(a) - nudge(b)` is `(a - b) / temperature`, with all its derivatives. Split
    like this, a key gets its gradient directly. Through a chain of gaps it would get the difference
    of two sums that are `n` times as large, and lose that much precision.
    """
    if not is_float(keys):
        return jnp.zeros(keys.shape, temperature.dtype)
    keys = jnp.where(jnp.isfinite(keys) & (temperature > 0), keys, 0)
    return (keys - jax.lax.stop_gradient(keys)) / _divisor(temperature)


def sum_over_pairs(
    keys: jax.Array,
    temperature: jax.Array,
    relaxation: str,
    weights_of: Callable[[jax.Array], jax.Array],
) -> jax.Array:
    """Returns, for each `i`, the sum over all `j` of `weights_of(i)[j] * F((x_i - x_j) / T)`.

    It works on a few `i` at a time, so memory stays linear in the length, for gradients too.
    """
    index, nudges = jnp.arange(len(keys)), nudge(keys, temperature)

    def row(item: tuple[jax.Array, jax.Array, jax.Array]) -> jax.Array:
        i, key, own_nudge = item
        logits = gap(key, keys, temperature) + jnp.where(index == i, 0, own_nudge - nudges)
        wins = jnp.where(jnp.abs(logits) >= SATURATED, logits > 0, RELAXATIONS[relaxation](logits))
        return jnp.sum(weights_of(i) * wins)

    items = (index, keys, nudges)
    if len(keys) ** 2 <= _PAIRS_AT_ONCE:
        return jax.vmap(row)(items)
    return jax.lax.map(jax.checkpoint(row), items, batch_size=max(1, _PAIRS_AT_ONCE // len(keys)))


def ranks(
    keys: jax.Array, weights: jax.Array | None, temperature: jax.Array, relaxation: str
) -> jax.Array:
    """Returns the soft ranks. The sum includes a key's tie with itself, so 1/2 is taken off."""
    counts = jnp.ones(len(keys), temperature.dtype) if weights is None else weights
    return sum_over_pairs(keys, temperature, relaxation, lambda _: counts) - 0.5
