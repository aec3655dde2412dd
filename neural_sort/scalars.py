"""Ranks of scalar keys, and shorthands for sending them through a sorting network."""

import functools
from typing import Any, NamedTuple

import chex
import jax
import jax.numpy as jnp
from jaxtyping import Array, ArrayLike, Bool, Float, PyTree, Real, Shaped

from neural_sort import pairwise
from neural_sort._fast import laplace
from neural_sort.arguments import (
    along_axis,
    as_array,
    as_keys,
    as_temperature,
    choose,
    float_dtype,
    keys_and_offset,
    mask_and_weights,
    per_key,
    widen_keys,
)
from neural_sort.branch import RELAXATIONS, is_float, widen, with_slope_of
from neural_sort.networks import NETWORKS, Sorted, insertion
from neural_sort.outliers import pulled_in
from neural_sort.sorts import SortOptions, run_network

_SHARE_OF_GAP = {"logistic": 0.15, "laplace": 0.2, "cauchy": 0.1}
"""A network's default temperature over the mean gap between neighbouring keys.

Each is a little below the one at which a key can end a twentieth of the range from its exact place.
"""


def ranks(
    keys: Real[ArrayLike, "*shape"],
    *,
    axis: int = -1,
    descending: bool = False,
    where: Bool[ArrayLike, "*#shape"] | None = None,
    weights: Real[ArrayLike, "*#shape"] | None = None,
    temperature: Real[ArrayLike, ""] = 1.0,
    relaxation: str | None = None,
    straight_through: bool = False,
    network: str | None = None,
) -> Float[Array, "*shape"]:
    """Returns soft ranks from 0: `rank_i = sum over j != i of F((x_i - x_j) / temperature)`.

    They rise with the key, are equal on ties, and do not depend on the order of the input.

    Args:
        keys: the numbers to rank.
        axis: the axis along which a sequence runs. All others are batch axes.
        descending: give rank 0 to the largest key.
        where: keys marked false influence nothing, and take the last ranks in their input order.
        weights: how many times each item counts, 0 or more. An item of weight 3 gets the rank that
            each of three copies would.
        temperature: in the keys' units, and may be traced. 0 gives exact ranks, in which tied keys
            share the mean of their places.
        relaxation: `F`. The default, "laplace", takes O(n log n) time. "logistic" and "cauchy"
            take O(n ** 2). All take O(n) memory.
        straight_through: return the exact ranks, with the soft ranks' derivatives.
        network: return each key's expected place after this sorting network, `P.T @ arange(n)`.
            That has none of the three properties above, takes no `weights`, and is "logistic" by
            default. It matches `permutation_matrix` when both are given one `temperature`.

    Returns:
        Ranks in the keys' float dtype. Half precision becomes float32 where it could not count
        the places: past 256 keys for bfloat16, past 2,048 for float16, and with `weights`.

    >>> ranks(jnp.array([5.0, 1.0, 3.0, 3.0]), temperature=0).tolist()
    [3.0, 0.0, 1.5, 1.5]
    >>> [round(rank, 2) for rank in ranks(jnp.array([5.0, 1.0, 3.0])).tolist()]
    [1.92, 0.08, 1.0]
    """
    keys = as_keys(keys, axis, where)
    dtype = float_dtype(keys)
    if weights is not None or not _can_count(dtype, keys.shape[axis]):
        dtype = jnp.promote_types(dtype, jnp.float32)
    if not _can_count(dtype, keys.shape[axis]):
        raise ValueError(f"{dtype} cannot count {keys.shape[axis]} places; use float64 keys")
    if network is not None:
        if weights is not None:
            raise ValueError("a network takes no weights; leave out one of the two")
        checked, options = _options(
            network, temperature, relaxation or "logistic", straight_through
        )
        where = per_key("where", where, keys, axis)
        return _network_ranks(keys, where, checked, axis, descending, options).astype(dtype)
    relaxation = relaxation or "laplace"
    choose("relaxation", RELAXATIONS, relaxation)
    where, weights = mask_and_weights(where, weights, keys, axis)
    temperature = as_temperature(temperature)[0]
    return _pairwise_ranks(
        keys, where, weights, temperature, axis, descending, relaxation, straight_through, dtype
    )


def rank_fn(
    scores: Real[ArrayLike, "*shape"],
    where: Bool[ArrayLike, "*#shape"] | None = None,
    key: Any = None,
    segments: Any = None,
    **options: Any,
) -> Float[Array, "*shape"]:
    """Is `ranks` as the metrics of rax take it for their `rank_fn`: the best score has rank 1.

    rax's recall and precision get a gradient only with a soft `cutoff_fn` too, as in
    docs/sorting-library.md. Its average precision can exceed 1 on soft ranks.

    Args:
        scores: lists along the last axis.
        where: as for `ranks`.
        key: unused, as tied scores share a rank and need no random order.
        segments: must be None.
        **options: as for `ranks`. Set them with `functools.partial`.

    Returns:
        Soft ranks from 1.

    >>> rank_fn(jnp.array([5.0, 1.0, 3.0]), temperature=0).tolist()
    [1.0, 3.0, 2.0]
    """
    if segments is not None:
        raise ValueError("rank_fn takes no segments; give each list a row, and pad it with `where`")
    return ranks(scores, descending=True, where=where, **options) + 1


def sort_keys(
    keys: Real[ArrayLike, "*shape"],
    *,
    axis: int = -1,
    descending: bool = False,
    network: str = "bitonic",
    payload: PyTree[Shaped[ArrayLike, "..."]] = None,
    where: Bool[ArrayLike, "*#shape"] | None = None,
    temperature: Real[ArrayLike, ""] | None = None,
    relaxation: str = "logistic",
    straight_through: bool = False,
) -> Sorted:
    """Sorts keys by a network that compares their difference, and moves a payload with them.

    Args:
        keys: the numbers to sort.
        axis: the axis along which a sequence runs. All others are batch axes.
        descending: put the largest first. Masked keys still go last.
        network: "odd_even", "insertion" or "bitonic".
        payload: arrays whose shapes start with the shape of `keys`.
        where: keys marked false go last, unchanged, and influence nothing.
        temperature: in the keys' units, and may be traced. 0 gives the exact, stable sort.
            The default follows each sequence's mean gap between neighbours, outliers apart, so
            that keys in any units come within a twentieth of their range of the exact sort.
        relaxation: "logistic", "cauchy" or "laplace".
        straight_through: return the exact sort, with the soft sort's derivatives.

    Returns:
        `Sorted(items, payload)`, with the shapes and dtypes that came in.

    >>> sort_keys(jnp.array([2, 3, 1]), descending=True, temperature=0).items.tolist()
    [3, 2, 1]
    >>> [round(key, 2) for key in sort_keys(jnp.array([0.3, 0.9, 0.1, 0.5])).items.tolist()]
    [0.1, 0.3, 0.5, 0.9]
    """
    (keys, offset), payload = keys_and_offset(keys, axis, where), jax.tree.map(as_array, payload)
    for leaf in jax.tree.leaves(payload):
        chex.assert_shape(leaf, (*keys.shape, ...), custom_message="payload needs one row per item")
    temperature, options = _options(network, temperature, relaxation, straight_through)
    where = per_key("where", where, keys, axis)
    result = _sort_keys(keys, payload, where, temperature, axis, descending, options)
    if offset is None:
        return result
    shift = offset if where is None else jnp.sort(where, axis, descending=True) * offset
    return result._replace(items=result.items + shift)


def permutation_matrix(
    keys: Real[ArrayLike, "*shape"], *, axis: int = -1, **options: Any
) -> Float[Array, "*batch n n"]:
    """Returns the doubly stochastic `P` for which `P @ keys` is sorted.

    Args:
        keys: the numbers to sort.
        axis: the axis along which a sequence runs. All others are batch axes.
        **options: as for `sort_keys`, but no `payload`.

    Returns:
        The batch axes and then `[place, item]`, in the keys' float dtype.

    >>> permutation_matrix(jnp.array([5.0, 1.0]), temperature=0).tolist()
    [[0.0, 1.0], [1.0, 0.0]]
    """
    keys = as_keys(keys, axis, options.get("where"))
    where = per_key("where", options.pop("where", None), keys, axis)
    keys, where = jax.tree.map(lambda leaf: jnp.moveaxis(leaf, axis, -1), (keys, where))
    return sort_keys(keys, payload=_Identity(), where=where, **options).payload


def top_k(
    keys: Real[ArrayLike, "*shape"],
    k: int,
    *,
    axis: int = -1,
    descending: bool = True,
    **options: Any,
) -> Sorted:
    """Returns the `k` largest keys, largest first, and their payload.

    Args:
        keys: the numbers to select from.
        k: how many to keep. It sets a shape, so it cannot be traced.
        axis: the axis along which a sequence runs. All others are batch axes.
        descending: if false, return the `k` smallest, smallest first.
        **options: as for `sort_keys`.

    Returns:
        `Sorted(items, payload)`, each cut to `k` along `axis`.

    >>> top_k(jnp.array([5, 1, 7]), 2, payload=jnp.arange(3), temperature=0).payload.tolist()
    [2, 0]
    """
    result = sort_keys(keys, axis=axis, descending=descending, **options)
    length, axis = result.items.shape[axis], axis % result.items.ndim
    if not 0 <= k <= length:
        raise ValueError(f"k must be between 0 and the {length} keys, not {k}")
    return jax.tree.map(lambda leaf: jax.lax.slice_in_dim(leaf, 0, int(k), axis=axis), result)


class _Identity(NamedTuple):
    """A payload that stands for the identity matrix, which all sequences can then share."""


def _can_count(dtype: Any, length: int) -> bool:
    return length <= 2 ** (jnp.finfo(dtype).nmant + 1)


def _options(
    network: str, temperature: ArrayLike | None, relaxation: str, straight_through: bool
) -> tuple[ArrayLike | None, SortOptions]:
    choose("relaxation", RELAXATIONS, relaxation)
    temperature, exact = (None, False) if temperature is None else as_temperature(temperature)
    return temperature, SortOptions(
        choose("network", NETWORKS, network), relaxation, straight_through, False, exact
    )


def _difference(a: jax.Array, b: jax.Array) -> jax.Array:
    a, b = (widen_keys(keys, 0)[0] for keys in (a, b))
    return pairwise.subtract(a, b)


def _default_temperature(
    keys: jax.Array, where: jax.Array | None, options: SortOptions
) -> tuple[jax.Array, jax.Array]:
    """Returns a unit for the keys' differences, and a temperature in that unit.

    The unit is half of the keys' range, without a derivative. It keeps the temperature away from
    the ends of float32, however small or large the keys are.
    """
    keys = widen_keys(keys, 0)[0]
    counted = jnp.isfinite(keys) if where is None else jnp.isfinite(keys) & where
    if is_float(keys) and len(keys):
        keys = pulled_in(keys, counted, keeps_slope=False)
    least, most = pairwise.extremes(keys.dtype)
    low, high = keys.min(where=counted, initial=most), keys.max(where=counted, initial=least)
    apart, gaps = high > low, counted.sum() - 1
    low, high = jnp.where(apart, low, 0), jnp.where(apart, high, 0)
    half_range = high / 2 - low / 2 if is_float(keys) else pairwise.subtract(high, low) / 2
    # XLA divides by way of the reciprocal, which would be rounded to 0 for the largest floats.
    largest = 1 / jnp.finfo(half_range.dtype).tiny
    unit = jax.lax.stop_gradient(jnp.where(half_range > 0, jnp.minimum(half_range, largest / 4), 1))
    # Two keys are always one range apart. Were that differentiated, a payload would get no slope.
    mean_gap = 2 * jnp.where(gaps > 1, half_range / unit, 1) / jnp.maximum(gaps, 1)
    share: ArrayLike = _SHARE_OF_GAP[options.relaxation]
    if options.relaxation == "cauchy" and options.network is insertion:
        share /= jnp.maximum(gaps, 1)  # The heavy tail takes a little from every key it passes.
    # Equal keys, as from weights that start at 0, get a temperature of 1, which pulls them apart.
    return unit, jnp.where(half_range > 0, share * mean_gap, 1)


@functools.partial(jax.jit, static_argnums=(4, 5, 6))
def _sort_keys(
    keys: jax.Array,
    payload: Any,
    where: jax.Array | None,
    temperature: ArrayLike | None,
    axis: int,
    descending: bool,
    options: SortOptions,
) -> Sorted:
    def one(
        keys: jax.Array, payload: Any, where: jax.Array | None, temperature: ArrayLike | None
    ) -> Sorted:
        if isinstance(payload, _Identity):
            payload = jnp.eye(len(keys), dtype=float_dtype(keys))
        unit: ArrayLike = 1
        if temperature is None:
            unit, temperature = _default_temperature(keys, where, options)

        def compare(a: jax.Array, b: jax.Array) -> jax.Array:
            return (_difference(b, a) if descending else _difference(a, b)) / unit

        return run_network(compare, Sorted(keys, payload), where, temperature, options)

    result = along_axis(one, axis, keys, payload, where, shared=(temperature,))
    return jax.tree.map(lambda leaf: jnp.moveaxis(leaf, keys.ndim - 1, axis % keys.ndim), result)


@functools.partial(jax.jit, static_argnums=(3, 4, 5))
def _network_ranks(
    keys: jax.Array,
    where: jax.Array | None,
    temperature: ArrayLike | None,
    axis: int,
    descending: bool,
    options: SortOptions,
) -> jax.Array:
    """Returns `P.T @ arange(n)`, found by running the network backwards without forming `P`."""
    zeros = widen(jnp.zeros_like(keys, float_dtype(keys)))
    places = zeros + jax.lax.broadcasted_iota(zeros.dtype, keys.shape, axis % keys.ndim)

    def transposed(options: SortOptions) -> jax.Array:
        def move(values: jax.Array) -> jax.Array:
            return _sort_keys(keys, values, where, temperature, axis, descending, options).payload

        return jax.vjp(move, places)[1](places)[0]

    soft = transposed(options._replace(straight_through=False))
    return (
        with_slope_of(transposed(options._replace(exact=True)), soft)
        if options.straight_through
        else soft
    )


@functools.partial(jax.jit, static_argnums=(4, 5, 6, 7, 8))
def _pairwise_ranks(
    keys: jax.Array,
    where: jax.Array | None,
    weights: jax.Array | None,
    temperature: ArrayLike,
    axis: int,
    descending: bool,
    relaxation: str,
    straight_through: bool,
    dtype: Any,
) -> jax.Array:
    if keys.shape[axis] == 0:
        return keys.astype(dtype)
    keys, temperature = widen_keys(keys, temperature)

    def one(
        keys: jax.Array, where: jax.Array | None, weights: jax.Array | None, temperature: jax.Array
    ) -> jax.Array:
        keys, weights = pairwise.hide(keys, where, weights, temperature.dtype)
        if relaxation == "laplace":
            result = laplace.ranks(keys, weights, temperature)
        else:
            result = pairwise.ranks(keys, weights, temperature, relaxation)
        if straight_through:
            exact = laplace.ranks(keys, weights, jnp.zeros_like(temperature))
            result = with_slope_of(exact, result)
        result += pairwise.nan_unless(pairwise.is_sound(keys, temperature, weights), keys)
        if where is None or weights is None:
            return result
        last = jax.lax.stop_gradient(weights).sum() + jnp.cumsum(~where) - 1
        return jnp.where(where, result, last)

    keys = pairwise.reverse_order(keys) if descending else keys
    result = along_axis(one, axis, keys, where, weights, shared=(temperature,))
    return jnp.moveaxis(result, -1, axis).astype(dtype)
