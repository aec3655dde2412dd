"""Metrics of a ranked list against relevance labels, and the losses that relax them.

All take the arguments of `ndcg`, give one number for each list in float32 or wider, and run in
O(n log n) time. NDCG has graded gains. For the others, an item is relevant if its label is 1 or
more and its weight is not 0. A list with no relevant item gives 0, as a metric and as a loss.
"""

import functools
from typing import TypeAlias

import jax
import jax.numpy as jnp
from jaxtyping import Array, ArrayLike, Bool, Float, Real, Shaped

from neural_sort import pairwise, relevance
from neural_sort._fast.argsort import argsort, take
from neural_sort.arguments import (
    along_axis,
    as_keys,
    as_temperature,
    mask_and_weights,
    per_key,
    per_sequence,
    refuse_negative,
    widen_keys,
)

Scores: TypeAlias = Real[ArrayLike, "*shape"]
Labels: TypeAlias = Shaped[ArrayLike, "*#shape"]
Cutoff: TypeAlias = Real[ArrayLike, "..."]
Mask: TypeAlias = Bool[ArrayLike, "*#shape"]
Weights: TypeAlias = Real[ArrayLike, "*#shape"]
Temperature: TypeAlias = Real[ArrayLike, ""]

_TEMPERATURE = 0.5
"""The losses' default, chosen for `ndcg_loss` by cross-validation (`benchmarks/ranking.py`)."""


def ndcg(
    scores: Scores,
    labels: Labels,
    *,
    k: Cutoff | None = None,
    axis: int = -1,
    where: Mask | None = None,
    weights: Weights | None = None,
    temperature: Temperature = 0.0,
) -> Float[Array, "..."]:
    """Returns the normalised discounted cumulative gain: that of this order over that of the best.

    An item's gain is `2 ** label - 1`, and is divided by `log2(1 + rank)` for ranks from 1.

    Args:
        scores: what the model predicts. The highest is shown first.
        labels: each item's relevance, 0 or more. They get no gradient.
        k: only the first `k` places count. It is one number or one for each list, may be traced,
            and may exceed the length.
        axis: the axis along which a list runs. All others are batch axes.
        where: items marked false influence nothing.
        weights: multiply the items' gains, as in rax.
        temperature: in the scores' units, and may be traced. 0 gives the exact metric, as a mean
            over all orders of tied scores. More gives it on `ranks` and `top_k_mask`.

    Returns:
        A number from 0 to 1 for each list. It is 0 if no item has a gain.

    >>> round(float(ndcg(jnp.array([3.0, 2.0, 1.0]), jnp.array([0, 1, 0]))), 2)
    0.63
    """
    return _measure(relevance.ndcg, scores, labels, k, axis, where, weights, temperature)[0]


def ndcg_loss(
    scores: Scores,
    labels: Labels,
    *,
    k: Cutoff | None = None,
    axis: int = -1,
    where: Mask | None = None,
    weights: Weights | None = None,
    temperature: Temperature = _TEMPERATURE,
) -> Float[Array, "..."]:
    """Returns 1 minus the soft `ndcg`, or 0 for a list in which no item has a gain.

    >>> round(float(ndcg_loss(jnp.array([3.0, 2.0, 1.0]), jnp.array([0, 1, 0]))), 2)
    0.37
    """
    return _measure(relevance.ndcg, scores, labels, k, axis, where, weights, temperature)[1]


def reciprocal_rank(
    scores: Scores,
    labels: Labels,
    *,
    k: Cutoff | None = None,
    axis: int = -1,
    where: Mask | None = None,
    weights: Weights | None = None,
    temperature: Temperature = 0.0,
) -> Float[Array, "..."]:
    """Returns 1 over the first relevant item's rank, or 0 if that is past `k`.

    The arguments are those of `ndcg`. With `weights`, it is multiplied by that item's weight over
    the greatest weight of a relevant item.

    >>> round(float(reciprocal_rank(jnp.array([3.0, 2.0, 1.0]), jnp.array([0, 1, 1]))), 2)
    0.5
    """
    return _measure(
        relevance.reciprocal_rank, scores, labels, k, axis, where, weights, temperature
    )[0]


def reciprocal_rank_loss(
    scores: Scores,
    labels: Labels,
    *,
    k: Cutoff | None = None,
    axis: int = -1,
    where: Mask | None = None,
    weights: Weights | None = None,
    temperature: Temperature = _TEMPERATURE,
) -> Float[Array, "..."]:
    """Returns 1 minus the soft `reciprocal_rank`, or 0 for a list with no relevant item.

    >>> round(float(reciprocal_rank_loss(jnp.array([3.0, 2.0, 1.0]), jnp.array([0, 1, 1]))), 2)
    0.49
    """
    return _measure(
        relevance.reciprocal_rank, scores, labels, k, axis, where, weights, temperature
    )[1]


def recall(
    scores: Scores,
    labels: Labels,
    *,
    k: Cutoff,
    axis: int = -1,
    where: Mask | None = None,
    weights: Weights | None = None,
    temperature: Temperature = 0.0,
) -> Float[Array, "..."]:
    """Returns the share of the relevant items, or of their weight, that is in the first `k` places.

    The arguments are those of `ndcg`.

    >>> round(float(recall(jnp.array([3.0, 2.0, 1.0]), jnp.array([1, 0, 1]), k=1)), 2)
    0.5
    """
    return _measure(relevance.recall, scores, labels, k, axis, where, weights, temperature)[0]


def recall_loss(
    scores: Scores,
    labels: Labels,
    *,
    k: Cutoff,
    axis: int = -1,
    where: Mask | None = None,
    weights: Weights | None = None,
    temperature: Temperature = _TEMPERATURE,
) -> Float[Array, "..."]:
    """Returns 1 minus the soft `recall`, or 0 for a list with no relevant item.

    >>> round(float(recall_loss(jnp.array([3.0, 2.0, 1.0]), jnp.array([1, 0, 1]), k=1)), 2)
    0.59
    """
    return _measure(relevance.recall, scores, labels, k, axis, where, weights, temperature)[1]


def precision(
    scores: Scores,
    labels: Labels,
    *,
    k: Cutoff,
    axis: int = -1,
    where: Mask | None = None,
    weights: Weights | None = None,
    temperature: Temperature = 0.0,
) -> Float[Array, "..."]:
    """Returns the share of the first `k` items that are relevant, or of all if there are fewer.

    The arguments are those of `ndcg`. With `weights`, a relevant item counts as its weight over the
    greatest weight of a relevant item.

    >>> round(float(precision(jnp.array([3.0, 2.0, 1.0]), jnp.array([1, 0, 1]), k=2)), 2)
    0.5
    """
    return _measure(relevance.precision, scores, labels, k, axis, where, weights, temperature)[0]


def precision_loss(
    scores: Scores,
    labels: Labels,
    *,
    k: Cutoff,
    axis: int = -1,
    where: Mask | None = None,
    weights: Weights | None = None,
    temperature: Temperature = _TEMPERATURE,
) -> Float[Array, "..."]:
    """Returns 1 minus the soft `precision`, or 0 for a list with no relevant item.

    >>> round(float(precision_loss(jnp.array([3.0, 2.0, 1.0]), jnp.array([1, 0, 1]), k=2)), 2)
    0.41
    """
    return _measure(relevance.precision, scores, labels, k, axis, where, weights, temperature)[1]


def average_precision(
    scores: Scores,
    labels: Labels,
    *,
    k: Cutoff | None = None,
    axis: int = -1,
    where: Mask | None = None,
    weights: Weights | None = None,
    temperature: Temperature = 0.0,
) -> Float[Array, "..."]:
    """Returns the mean, over relevant items, of the precision down to that item.

    The arguments are those of `ndcg`. An item past `k` counts as 0, and `weights` weigh the mean.

    >>> round(float(average_precision(jnp.array([3.0, 2.0, 1.0]), jnp.array([1, 0, 1]))), 2)
    0.83
    """
    return _measure(
        relevance.average_precision, scores, labels, k, axis, where, weights, temperature
    )[0]


def average_precision_loss(
    scores: Scores,
    labels: Labels,
    *,
    k: Cutoff | None = None,
    axis: int = -1,
    where: Mask | None = None,
    weights: Weights | None = None,
    temperature: Temperature = _TEMPERATURE,
) -> Float[Array, "..."]:
    """Returns 1 minus the soft `average_precision`, or 0 for a list with no relevant item.

    >>> round(float(average_precision_loss(jnp.array([3.0, 2.0, 1.0]), jnp.array([1, 0, 1]))), 2)
    0.19
    """
    return _measure(
        relevance.average_precision, scores, labels, k, axis, where, weights, temperature
    )[1]


def _measure(
    metric: relevance.Metric,
    scores: ArrayLike,
    labels: ArrayLike,
    k: ArrayLike | None,
    axis: int,
    where: ArrayLike | None,
    weights: ArrayLike | None,
    temperature: ArrayLike,
) -> tuple[jax.Array, jax.Array]:
    """Checks the arguments, and returns the metric and the loss."""
    scores = as_keys(scores, axis, where)
    lists = per_key("labels", labels, scores, axis), *mask_and_weights(where, weights, scores, axis)
    refuse_negative("labels", labels, where)
    k = None if k is None else per_sequence(k, scores, axis)
    return _compiled(metric, axis, scores, *lists, k, *as_temperature(temperature))


def _gains(metric: relevance.Metric, labels: jax.Array) -> jax.Array:
    if metric is not relevance.ndcg:
        return (labels >= 1).astype(labels.dtype)
    # This is 2 ** label - 1 over 2 ** (the greatest label), which cannot overflow.
    return -jnp.exp2(labels - labels.max()) * jnp.expm1(-jnp.log(2.0) * labels)


@functools.partial(jax.jit, static_argnums=(0, 1, 8))
def _compiled(
    metric: relevance.Metric,
    axis: int,
    scores: jax.Array,
    labels: jax.Array,
    where: jax.Array | None,
    weights: jax.Array | None,
    k: jax.Array | None,
    temperature: ArrayLike,
    is_exact: bool | None,
) -> tuple[jax.Array, jax.Array]:
    scores, temperature = widen_keys(scores, temperature)
    dtype = temperature.dtype
    if scores.shape[axis] == 0:
        return scores.sum(axis, dtype), scores.sum(axis, dtype)

    def one(
        scores: jax.Array,
        labels: jax.Array,
        where: jax.Array | None,
        weights: jax.Array | None,
        k: jax.Array | None,
        temperature: jax.Array,
    ) -> tuple[jax.Array, jax.Array]:
        keys, weights = pairwise.hide(pairwise.reverse_order(scores), where, weights, dtype)
        labels = labels if where is None else jnp.where(where, labels, 0)
        k = None if k is None else k[0].astype(dtype)
        sound = pairwise.is_sound(keys, temperature, weights) & (labels >= 0).all()
        unsound = pairwise.nan_unless(sound if k is None else sound & (k >= 0), keys)
        order = argsort(keys)
        keys = take(keys, order)
        gains = take(_gains(metric, labels) * (1 if weights is None else weights), order)
        real = None if where is None else take(where.astype(dtype), order)

        def exact() -> tuple[jax.Array, jax.Array]:
            places = jnp.ones_like(gains) if real is None else real
            return metric(relevance.ExactRanking(keys, places, k), gains, k)

        def soft() -> tuple[jax.Array, jax.Array]:
            return metric(relevance.SoftRanking(keys, real, k, temperature), gains, k)

        if is_exact is None:
            total, most = jax.lax.cond(temperature == 0, exact, soft)
        else:
            total, most = exact() if is_exact else soft()
        value = jnp.where(most > 0, total / jnp.where(most > 0, most, 1), 0)
        return value + unsound, jnp.where(most > 0, 1 - value, 0) + unsound

    labels = jax.lax.stop_gradient(labels.astype(dtype))
    return along_axis(one, axis, scores, labels, where, weights, k, shared=(temperature,))
