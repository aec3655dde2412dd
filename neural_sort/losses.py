"""Ranking losses. Each gives one loss for each sequence, in float32 or wider."""

import functools
from collections.abc import Callable

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, ArrayLike, Bool, Float, Real

from neural_sort import pairwise, thresholds
from neural_sort._fast import laplace
from neural_sort.arguments import (
    along_axis,
    as_array,
    as_keys,
    as_order,
    as_temperature,
    batch_shape,
    float_dtype,
    mask_and_weights,
    per_key,
    per_sequence,
    refuse_negative,
    widen_keys,
)
from neural_sort.branch import is_float, with_slope_of
from neural_sort.outliers import pulled_in

_SPREAD_OF_EQUAL_SCORES = 10.0
"""Equal scores have no spread. At a temperature of 0.1, this gives a gradient of about 1."""


def spearman_loss(
    scores: Real[ArrayLike, "*shape"],
    targets: Real[ArrayLike, "*#shape"],
    *,
    axis: int = -1,
    where: Bool[ArrayLike, "*#shape"] | None = None,
    weights: Real[ArrayLike, "*#shape"] | None = None,
    temperature: Real[ArrayLike, ""] | None = None,
) -> Float[Array, "..."]:
    """Returns 1 minus the correlation of the scores' soft ranks with the targets' exact ranks.

    It takes O(n log n) time. Like Spearman's correlation, it ignores the scores' scale.

    Args:
        scores: what the model predicts.
        targets: numbers whose order the scores should have. They get no gradient.
        axis: the axis along which a sequence runs. All others are batch axes.
        where: items marked false influence nothing.
        weights: how many times each item counts. A weight of 0 masks the item.
        temperature: as a share of the scores' spread, and may be traced. 0 gives 1 minus Spearman's
            correlation. The default is `max(5 / n, 0.1)` for `n` unmasked items.

    Returns:
        A loss from 0 to 2 for each sequence. It is 0 where no two targets differ.

    >>> loss = spearman_loss(jnp.array([0.1, 0.9, 0.5]), jnp.array([1, 2, 3]), temperature=0)
    >>> round(float(loss), 4)
    0.5
    """
    return _order_loss(_spearman, scores, targets, axis, where, weights, temperature)


def kendall_loss(
    scores: Real[ArrayLike, "*shape"],
    targets: Real[ArrayLike, "*#shape"],
    *,
    axis: int = -1,
    where: Bool[ArrayLike, "*#shape"] | None = None,
    weights: Real[ArrayLike, "*#shape"] | None = None,
    temperature: Real[ArrayLike, ""] | None = None,
) -> Float[Array, "..."]:
    """Returns twice the mean of `F((s_i - s_j) / temperature)` over pairs with `t_i < t_j`.

    That is 1 minus a soft Kendall's tau. Pairs with tied targets are left out, as in Somers' D, so
    a perfect order of graded targets costs nothing at temperature 0. It takes O(n ** 2) time and
    O(n) memory.

    Args:
        scores: what the model predicts, `s`.
        targets: numbers whose order the scores should have, `t`. They get no gradient.
        axis: the axis along which a sequence runs. All others are batch axes.
        where: items marked false influence nothing.
        weights: how many times each item counts. A weight of 0 masks the item.
        temperature: as a share of the scores' spread, and may be traced. 0 counts the pairs.
            The default is `max(5 / n, 0.1)` for `n` unmasked items.

    Returns:
        A loss from 0 to 2 for each sequence. It is 0 where no two targets differ.

    >>> float(kendall_loss(jnp.array([0.3, 0.2, 0.1]), jnp.array([1, 2, 3]), temperature=0))
    2.0
    """
    return _order_loss(_kendall, scores, targets, axis, where, weights, temperature)


def top_k_cross_entropy(
    scores: Real[ArrayLike, "*shape"],
    labels: Real[ArrayLike, "..."] | Bool[ArrayLike, "*shape"],
    k: Real[ArrayLike, "..."],
    *,
    axis: int = -1,
    where: Bool[ArrayLike, "*#shape"] | None = None,
    weights: Real[ArrayLike, "*#shape"] | None = None,
    temperature: Real[ArrayLike, ""] = 1.0,
) -> Float[Array, "..."]:
    """Returns `-log(top_k_mask(scores, k)[label])`: low when the label is among the `k` best.

    The logarithm is taken in closed form, so a label far below the threshold keeps its gradient.

    Args:
        scores: a logit for each class or item.
        labels: the index of the right item, with the shape of `scores` less `axis`. Or a weight for
            each item, with the shape of `scores`: the loss is then the weighted mean over items.
        k: as for `top_k_mask`.
        axis: the axis along which a sequence runs. All others are batch axes.
        where: items marked false influence nothing.
        weights: how many times each item counts. A weight of 0 masks the item.
        temperature: in the scores' units, and may be traced. At 0, a miss costs about 1e9.

    Returns:
        A loss of 0 or more for each sequence. It is 0 where no unmasked item has a label.

    >>> round(float(top_k_cross_entropy(jnp.array([5.0, 1.0, 7.0]), 0, k=2)), 2)
    0.07
    """
    scores, labels = as_keys(scores, axis, where), as_array(labels)
    k = per_sequence(k, scores, axis, scores.shape[axis] if weights is None else np.inf)
    batch = batch_shape(scores, axis)
    are_indices = labels.shape == batch and jnp.issubdtype(labels.dtype, jnp.integer)
    if labels.shape != scores.shape and not are_indices:
        raise ValueError(
            f"labels must be integer indices of shape {batch} or weights of shape "
            f"{scores.shape}, not {labels.dtype} of shape {labels.shape}"
        )
    where, weights = mask_and_weights(where, weights, scores, axis)
    if not are_indices:
        refuse_negative("labels", labels, where)
    temperature = as_temperature(temperature)[0]
    return _top_k_cross_entropy(scores, labels, where, weights, k, temperature, axis)


def _order_loss(
    loss: Callable[..., jax.Array],
    scores: ArrayLike,
    targets: ArrayLike,
    axis: int,
    where: ArrayLike | None,
    weights: ArrayLike | None,
    temperature: ArrayLike | None,
) -> jax.Array:
    scores = as_keys(scores, axis, where)
    truth = per_key("targets", as_order(targets), scores, axis)
    where, weights = mask_and_weights(where, weights, scores, axis)
    temperature = None if temperature is None else as_temperature(temperature)[0]
    return _compiled_order_loss(loss, axis, scores, truth, where, weights, temperature)


def _default_temperature(weights: jax.Array) -> jax.Array:
    """Returns a temperature that grows as lists get shorter, as the gaps between their scores do.

    Were it far below those gaps, most pairs in the wrong order would get no gradient.
    """
    count = jnp.maximum(weights.sum(), (weights > 0).sum())
    return jnp.maximum(5 / jnp.maximum(count, 1), 0.1)


def _mean(values: jax.Array, weights: jax.Array) -> jax.Array:
    shares = weights / jnp.where(weights.any(), weights.sum(), 1)
    return jnp.sum(shares * jnp.where(weights > 0, values, 0))


def _centred(values: jax.Array, weights: jax.Array) -> jax.Array:
    """Returns `values` less their mean, and 0 where the weight is."""
    # Counting from one of the values keeps equal values exactly equal to their mean.
    values -= jax.lax.stop_gradient(values).sum(where=jnp.arange(len(values)) == weights.argmax())
    return jnp.where(weights > 0, values - _mean(values, weights), 0)


def _spread(scores: jax.Array, weights: jax.Array) -> jax.Array:
    """Returns the mean distance of the scores from their mean, with outliers pulled in."""
    scores = pulled_in(scores, weights > 0, keeps_slope=True)
    spread = _mean(jnp.abs(_centred(scores, weights)), weights)
    return jnp.where(spread > 0, spread, _SPREAD_OF_EQUAL_SCORES)


def _rescaling(scores: jax.Array) -> jax.Array:
    """Returns a power of 2 that brings tiny or huge scores to where a temperature can follow."""
    largest = jax.lax.stop_gradient(jnp.abs(scores)).max()
    enlarging = jnp.where(largest < 2.0**-80, 2.0**96, jnp.where(largest < 2.0**-32, 2.0**48, 1))
    factor = jnp.where(largest > 2.0**112, 2.0**-16, jnp.where(largest > 0, enlarging, 1))
    return factor.astype(scores.dtype)


def _pair_loss(scores: jax.Array, true_ranks: jax.Array, weights: jax.Array) -> jax.Array:
    """Returns a logistic loss on the gap, if the scores take just two values, and otherwise 0.

    A loss that ignores the scores' scale has no slope in that gap, so it borrows this one's. The
    outer logarithm makes the slope fall as 1 / gap, as it does on longer lists.
    """
    fixed, used = jax.lax.stop_gradient(scores), weights > 0
    low = weights * (fixed == fixed.min(where=used, initial=jnp.inf))
    high = weights * (fixed == fixed.max(where=used, initial=-jnp.inf))
    centred = _centred(true_ranks, weights)
    wrong = jnp.sign(_mean(centred, low) - _mean(centred, high))
    wrong *= (low + high == weights).all()
    return jnp.log1p(jax.nn.softplus(wrong * (_mean(scores, high) - _mean(scores, low))))


def _spearman(
    scores: jax.Array, true_ranks: jax.Array, weights: jax.Array, temperature: jax.Array
) -> jax.Array:
    soft, true = (
        _centred(ranks, weights) / jnp.maximum(weights.sum(), 1)
        for ranks in (laplace.ranks(scores, weights, temperature), true_ranks)
    )
    soft_size, true_size = _mean(soft**2, weights), _mean(true**2, weights)
    # Equal scores, as from weights that start at 0, have no correlation. Lending them the targets'
    # variance gives a loss of 1, and a gradient that pulls them apart in the right order.
    sizes = jnp.where(soft_size > 0, soft_size, true_size) * true_size
    correlation = _mean(soft * true, weights) / jnp.sqrt(jnp.where(true_size > 0, sizes, 1))
    return jnp.where(true_size > 0, 1 - correlation, 0)


def _kendall(
    scores: jax.Array, true_ranks: jax.Array, weights: jax.Array, temperature: jax.Array
) -> jax.Array:
    def should_beat(i: jax.Array) -> jax.Array:
        return weights[i] * weights * (true_ranks > true_ranks[i])

    wrong = pairwise.sum_over_pairs(scores, temperature, "laplace", should_beat).sum()
    pairs = jax.lax.map(
        lambda i: should_beat(i).sum(), jnp.arange(len(scores)), batch_size=64
    ).sum()
    return 2 * wrong / jnp.where(pairs > 0, pairs, 1)


@functools.partial(jax.jit, static_argnums=(0, 1))
def _compiled_order_loss(
    loss: Callable[..., jax.Array],
    axis: int,
    scores: jax.Array,
    targets: jax.Array,
    where: jax.Array | None,
    weights: jax.Array | None,
    temperature: ArrayLike | None,
) -> jax.Array:
    scores = widen_keys(scores, 0)[0]
    dtype = float_dtype(scores)
    if scores.shape[axis] == 0:
        return scores.sum(axis, dtype)
    targets = jax.lax.stop_gradient(widen_keys(targets, 0)[0])

    def one(
        scores: jax.Array,
        targets: jax.Array,
        where: jax.Array | None,
        weights: jax.Array | None,
        temperature: ArrayLike | None,
    ) -> jax.Array:
        scores, weights, _ = pairwise.copies(scores, where, weights, dtype)
        targets = pairwise.hide(targets, weights != 0, None, dtype)[0]
        share = (
            _default_temperature(weights)
            if temperature is None
            else jnp.asarray(temperature, dtype)
        )
        # An infinite score is ranked like any other, but has no part in the spread.
        infinite = jnp.isinf(scores)
        values = jnp.where(infinite, 0, scores.astype(dtype))
        counts = jnp.where(infinite, 0, weights)
        true_ranks = laplace.ranks(targets, weights, jnp.zeros((), dtype))
        factor = _rescaling(jnp.where(counts > 0, values, 0))
        if is_float(scores):
            scores = scores * factor
        result = loss(scores, true_ranks, weights, share * _spread(values * factor, counts))
        pair = _pair_loss(
            values * jnp.minimum(factor, 1), *jax.lax.stop_gradient((true_ranks, counts))
        )
        result += with_slope_of(jnp.zeros_like(pair), (share > 0) * pair)
        sound = pairwise.is_sound(scores, share, weights) & pairwise.is_sound(targets, share)
        return result + pairwise.nan_unless(sound, scores)

    return along_axis(one, axis, scores, targets, where, weights, shared=(temperature,))


@functools.partial(jax.jit, static_argnums=6)
def _top_k_cross_entropy(
    scores: jax.Array,
    labels: jax.Array,
    where: jax.Array | None,
    weights: jax.Array | None,
    k: jax.Array,
    temperature: ArrayLike,
    axis: int,
) -> jax.Array:
    scores, temperature = widen_keys(scores, temperature)
    dtype, length = temperature.dtype, scores.shape[axis]
    if labels.shape != scores.shape:
        # An index out of range gives NaN, as it may be traced and so cannot be refused.
        found = jnp.expand_dims((labels >= 0) & (labels < length), axis)
        labels = jnp.where(found, jax.nn.one_hot(labels, length, axis=axis % scores.ndim), jnp.nan)

    def one(
        scores: jax.Array,
        labels: jax.Array,
        where: jax.Array | None,
        weights: jax.Array | None,
        k: jax.Array,
        temperature: jax.Array,
    ) -> jax.Array:
        logits = thresholds.top_k_logits(scores, where, weights, k[0], temperature)
        tail = jnp.exp(-jnp.where(logits < 0, 0, logits)) / 2
        losses = jnp.where(logits < 0, jnp.log(2.0) - logits, -jnp.log1p(-tail))
        counts = pairwise.copies(scores, where, weights, dtype)[1]
        labels = jnp.where(counts != 0, labels, 0) * counts
        loss = jnp.sum(labels * losses) / jnp.where(labels.any(), labels.sum(), 1)
        scores = pairwise.hide(scores, counts != 0, None, dtype)[0]
        return loss + pairwise.nan_unless((labels >= 0).all() & ~jnp.isnan(loss), scores)

    lists = scores, labels.astype(dtype), where, weights, k.astype(dtype)
    return along_axis(one, axis, *lists, shared=(temperature,))
