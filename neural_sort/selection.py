"""Soft top-k masks and quantiles of scalar keys, from `thresholds.py` and `quantiles.py`."""

import functools

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, ArrayLike, Bool, Float, Real

from neural_sort import pairwise, quantiles, thresholds
from neural_sort._fast.argsort import argsort, put_back, take
from neural_sort.arguments import (
    along_axis,
    as_array,
    as_keys,
    as_temperature,
    float_dtype,
    known,
    mask_and_weights,
    per_sequence,
    widen_keys,
)
from neural_sort.branch import RELAXATIONS, with_slope_of


def top_k_mask(
    keys: Real[ArrayLike, "*shape"],
    k: Real[ArrayLike, "..."],
    *,
    axis: int = -1,
    descending: bool = True,
    where: Bool[ArrayLike, "*#shape"] | None = None,
    weights: Real[ArrayLike, "*#shape"] | None = None,
    temperature: Real[ArrayLike, ""] = 1.0,
    straight_through: bool = False,
) -> Float[Array, "*shape"]:
    """Returns how much each key belongs to the `k` largest: `F((x_i - b) / temperature)`.

    `F` is the Laplace distribution function, and the threshold `b` makes the mask sum to `k`.

    Args:
        keys: the numbers to select from.
        k: how many to select, from 0 to the length: one number, or one for each sequence. It may
            be traced, and need not be whole.
        axis: the axis along which a sequence runs. All others are batch axes.
        descending: select the largest keys. If false, select the smallest.
        where: keys marked false get 0 and influence nothing. If fewer than `k` keys are left, they
            all get 1.
        weights: how many times each key counts, so that `weights * mask` sums to `k`. A weight of
            0 masks the key.
        temperature: in the keys' units, and may be traced. 0 gives zeros and ones, except that keys
            tied at the threshold share what is left of `k`.
        straight_through: choose exactly `k` keys, with the soft mask's derivatives. Of tied keys
            the earlier are chosen, and `jax.lax.top_k(mask, k)[1]` gives the chosen indices.

    Returns:
        Values from 0 to 1, in the keys' float dtype.

    >>> top_k_mask(jnp.array([5.0, 1.0, 7.0]), 2, temperature=0).tolist()
    [1.0, 0.0, 1.0]
    >>> [round(share, 2) for share in top_k_mask(jnp.array([5.0, 1.0, 7.0]), 2).tolist()]
    [0.94, 0.07, 0.99]
    >>> top_k_mask(jnp.array([3.0, 7.0, 3.0, 3.0]), 2, straight_through=True).tolist()
    [1.0, 1.0, 0.0, 0.0]
    """
    keys = as_keys(keys, axis, where)
    k = per_sequence(k, keys, axis, keys.shape[axis] if weights is None else np.inf)
    where, weights = mask_and_weights(where, weights, keys, axis)
    temperature = as_temperature(temperature)[0]
    return _top_k_mask(keys, where, weights, k, temperature, axis, descending, straight_through)


def quantile(
    keys: Real[ArrayLike, "*shape"],
    q: Real[ArrayLike, "..."],
    *,
    axis: int = -1,
    where: Bool[ArrayLike, "*#shape"] | None = None,
    weights: Real[ArrayLike, "*#shape"] | None = None,
    temperature: Real[ArrayLike, ""] | None = None,
    straight_through: bool = False,
) -> Float[Array, "..."]:
    """Returns a soft `np.quantile`, whose gradient is shared among the keys near it.

    By default it is the mean of the exact quantiles over a window around `q`. The window reaches
    0.008 each way, or a quarter of the way to 0 or 1 if that is less. So the result is within 0.008
    of `q` in rank, for keys of any distribution and in any units. It is also kept as near to the
    exact quantile as the nearer end of the window is, so that an outlier cannot move it.

    With a temperature, it interpolates between two soft order statistics. The one for place `r` is
    the value `b` with `sum_i F((b - x_i) / temperature) = r + 1/2`, kept within the keys' range.

    Args:
        keys: the numbers to summarise.
        q: a share from 0 to 1, or an array of them. It may be traced.
        axis: the axis along which a sequence runs. All others are batch axes.
        where: keys marked false influence nothing. A sequence with no key left gives NaN.
        weights: how many times each key counts. Whole weights give the quantile of that many
            copies. If some are below 1, the least that is not 0 counts as one copy.
        temperature: in the keys' units, and may be traced. 0 gives `np.quantile`. Give one to
            share the gradient more widely. It pushes outer quantiles outwards.
        straight_through: return the exact quantile, with the soft one's derivatives.

    Returns:
        An array with the axes of `q` and then the batch axes, in the keys' float dtype.

    >>> quantile(jnp.array([4.0, 1.0, 2.0, 3.0]), jnp.array([0.5, 1.0]), temperature=0).tolist()
    [2.5, 4.0]
    """
    keys = as_keys(as_array(keys), axis, where)  # Rounding the keys only rounds the result.
    if keys.shape[axis] == 0:
        raise ValueError("a quantile needs at least one key")
    if (host := known(q)) is not None and not ((host >= 0) & (host <= 1)).all():
        raise ValueError(f"q must be between 0 and 1, not {q}")
    temperature = None if temperature is None else as_temperature(temperature)[0]
    where, weights = mask_and_weights(where, weights, keys, axis)
    return _quantile(keys, where, weights, jnp.asarray(q), temperature, axis, straight_through)


def _first_k(
    keys: jax.Array, where: jax.Array | None, weights: jax.Array | None, k: jax.Array
) -> jax.Array:
    """Returns the share of each key that is among the `k` largest. Ties go to the earlier key."""
    keys, weights, unit = pairwise.copies(pairwise.reverse_order(keys), where, weights, k.dtype)
    order = argsort(keys)
    weights = take(weights, order)
    room = k / unit - (jnp.cumsum(weights) - weights)
    return put_back(jnp.clip(room, 0, weights) / jnp.where(weights > 0, weights, 1), order)


@functools.partial(jax.jit, static_argnums=(5, 6, 7))
def _top_k_mask(
    keys: jax.Array,
    where: jax.Array | None,
    weights: jax.Array | None,
    k: jax.Array,
    temperature: ArrayLike,
    axis: int,
    descending: bool,
    straight_through: bool,
) -> jax.Array:
    dtype = float_dtype(keys)
    if keys.shape[axis] == 0:
        return keys.astype(dtype)
    keys, temperature = widen_keys(keys, temperature)
    keys = keys if descending else pairwise.reverse_order(keys)

    def one(
        keys: jax.Array,
        where: jax.Array | None,
        weights: jax.Array | None,
        k: jax.Array,
        temperature: jax.Array,
    ) -> jax.Array:
        logits = thresholds.top_k_logits(keys, where, weights, k[0], temperature)
        soft = RELAXATIONS["laplace"](logits)
        if not straight_through:
            return soft
        # `with_slope_of` drops a NaN, which must reach the value and the gradient.
        hard = with_slope_of(_first_k(keys, where, weights, k[0]), soft)
        return jnp.where(jnp.isnan(soft), 0, hard) + 0 * soft

    result = along_axis(
        one, axis, keys, where, weights, k.astype(temperature.dtype), shared=(temperature,)
    )
    return jnp.moveaxis(result, -1, axis).astype(dtype)


@functools.partial(jax.jit, static_argnums=(5, 6))
def _quantile(
    keys: jax.Array,
    where: jax.Array | None,
    weights: jax.Array | None,
    q: jax.Array,
    temperature: ArrayLike | None,
    axis: int,
    straight_through: bool,
) -> jax.Array:
    wide = jnp.promote_types(float_dtype(keys), jnp.float32)
    shares = q.astype(wide).ravel()
    temperature = None if temperature is None else jnp.asarray(temperature, wide)

    def one(
        keys: jax.Array,
        where: jax.Array | None,
        weights: jax.Array | None,
        shares: jax.Array,
        temperature: jax.Array | None,
    ) -> jax.Array:
        line = quantiles.Line.of(keys, where, weights)
        exact = jax.vmap(line.exact)(shares)
        if temperature is None:
            soft = jax.vmap(line.mean_over_window)(shares, exact)
        else:
            soft = jax.vmap(line.at_temperature, (0, None))(shares, temperature)
        sound = pairwise.is_sound(
            line.keys, 0 if temperature is None else temperature, line.weights
        )
        sound &= (shares >= 0) & (shares <= 1)
        result = with_slope_of(exact, soft) if straight_through else soft
        # A sequence that is all padding has no quantile, and no key for a gradient to reach.
        return result + pairwise.nan_unless(sound & line.weights.any(), line.keys)

    result = along_axis(one, axis, keys.astype(wide), where, weights, shared=(shares, temperature))
    result = jnp.moveaxis(result, -1, 0)
    return result.reshape(q.shape + result.shape[1:]).astype(float_dtype(keys))
