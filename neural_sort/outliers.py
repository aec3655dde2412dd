"""Keeps outliers out of the scale from which a default temperature is taken.

One far key would make the range or the deviation so large that all other keys counted as tied.
"""

import jax
import jax.numpy as jnp

from neural_sort._fast.argsort import argsort, take

_FENCE = 3
"""Keys within this many widths of the median are left alone. For normal keys that is 4 sigma."""


def _distinct_in_order(keys: jax.Array, counted: jax.Array) -> tuple[jax.Array, jax.Array]:
    """Returns the distinct counted keys in ascending order, followed by zeros, and their number."""
    hidden = jnp.where(counted, keys, jnp.inf)
    line = take(hidden, argsort(hidden))
    is_new = (line != jnp.roll(line, 1)).at[0].set(True) & jnp.isfinite(line)
    line = take(jnp.where(is_new, line, 0), argsort(jnp.where(is_new, line, jnp.inf)))
    return line, is_new.sum()


def pulled_in(keys: jax.Array, counted: jax.Array, *, keeps_slope: bool) -> jax.Array:
    """Returns one sequence of float keys with its outliers moved close to the others.

    The bulk's width is that of the shortest interval that holds more than half of the distinct
    keys, and at least three (Rousseeuw and Leroy's "shortest half"). An outlier goes to the fence.
    With `keeps_slope` it lies past that by the logarithm of a logarithm, and so has a derivative.

    >>> keys = jnp.array([1.0, 2.0, 3.0, 4.0, 1e9])
    >>> pulled_in(keys, jnp.ones(5, bool), keeps_slope=False).tolist()
    [1.0, 2.0, 3.0, 4.0, 9.0]
    """
    halves = jnp.where(counted, keys / 2, 0)  # Their differences cannot overflow.
    line, count = _distinct_in_order(halves, counted)
    places, reach = jnp.arange(len(keys)), jnp.maximum(count // 2, 2)
    widths = take(line, (places + reach) % len(keys)) - line
    width = jnp.where(places + reach < count, widths, jnp.inf).min()
    # Three keys have no outlier: two that are close together are just a near tie.
    has_bulk = (count > 3) & (width > 0)
    width = jnp.where(has_bulk, width, 1)
    median = sum(line.sum(where=places == (count - odd) // 2) / 2 for odd in (0, 1))
    distances = jnp.abs(halves - median)
    outside = counted & has_bulk & (distances / _FENCE > width)
    excess = jnp.log(jnp.where(outside, distances / _FENCE, width)) - jnp.log(width)
    widths_away = _FENCE + jnp.log1p(excess) if keeps_slope else _FENCE
    nearer = median + jnp.sign(halves - median) * width * widths_away
    return jnp.where(outside, 2 * nearer, keys)
