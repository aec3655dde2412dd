"""The paper's augmentation: draw swap sets, score them, and keep the best new examples."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from parametric_aug.classifier import PerTaskClassifier, smoothed_min, train_classifier
from parametric_aug.examples import PAD, Array, Examples
from parametric_aug.swaps import carry_over, extract_pairs, moved

_SOURCES = 200
"""Source examples for each length. Fewer examples than this are each used several times."""

_CANDIDATES_PER_KEPT = 4

_POOL = 64
"""The most tokens that one source's swaps may lead to. A larger alphabet is sampled."""

_MAX_PAIRED = 4000
"""The classifier learns from the pairs among at most this many examples."""

_SHARPNESS = 4
"""A swap is proposed in proportion to its probability to this power."""


class Ranked(NamedTuple):
    """New examples, best first. Each array starts with the axes `[lengths, per_length]`.

    Attributes:
        examples: the new examples.
        sources: the index of an example that each came from.
        scores: the summed scores. A slot that no candidate filled has `-inf` and only padding.
    """

    examples: Examples
    sources: jax.Array
    scores: jax.Array


class SwapAugmentation(NamedTuple):
    """The result of `augment_by_swaps`.

    Attributes:
        ranked: the new examples.
        positives: how many pairs commute.
        negatives: how many related pairs do not.
        fell_back: whether a classifier was asked for, and random swaps were used in its place.
        variables: the trained classifier's variables, or `None` without a classifier.
    """

    ranked: Ranked
    positives: jax.Array
    negatives: jax.Array
    fell_back: jax.Array
    variables: Any


def _fingerprints(rows: jax.Array, salt: int) -> jax.Array:
    odd = np.random.default_rng(salt).integers(2**32, size=rows.shape[1], dtype=np.uint32) | 1
    mixed = (rows + 2).astype(jnp.uint32) * odd[None]
    return ((mixed ^ (mixed >> 15)) * np.uint32(0x85EBCA6B)).sum(axis=1, dtype=jnp.uint32)


def _starts(*keys: jax.Array) -> jax.Array:
    return jnp.stack([key != jnp.roll(key, 1) for key in keys]).any(axis=0).at[0].set(True)


def keep_best(candidates: Ranked, known_inputs: jax.Array, count: int) -> Ranked:
    """Sums the scores of equal candidates, and returns the `count` best with a new input.

    An input that was reached with several outputs keeps only its best.
    """
    inputs, outputs = map(jnp.asarray, candidates.examples)
    size = len(inputs)
    *keys, order = jax.lax.sort(
        (
            _fingerprints(inputs, 0),
            _fingerprints(inputs, 1),
            _fingerprints(outputs, 2),
            jnp.arange(size),
        ),
        num_keys=3,
    )
    example, same_input = jnp.cumsum(_starts(*keys)) - 1, jnp.cumsum(_starts(*keys[:2])) - 1
    totals = jax.ops.segment_sum(candidates.scores[order], example, size)[example]
    best = totals == jax.ops.segment_max(totals, same_input, size)[same_input]
    place = jnp.arange(size)
    first = jax.ops.segment_min(jnp.where(best, place, size), same_input, size)[same_input]
    known = jnp.isin(keys[0], _fingerprints(known_inputs, 0), method="binary_search")
    # Back in the order of drawing, so that equal totals are not told apart by their tokens.
    totals = totals.at[order].set(jnp.where((place == first) & ~known, totals, -jnp.inf))
    scores, kept = jax.lax.top_k(totals, count)
    filled = (scores > -jnp.inf)[:, None]
    examples = Examples(*(jnp.where(filled, part[kept], PAD) for part in (inputs, outputs)))
    return Ranked(examples, candidates.sources[kept], scores)


def augment_by_swaps(
    key: jax.Array,
    examples: Examples,
    alphabet: Array,
    lengths: Array,
    classifier: PerTaskClassifier | None = None,
    *,
    per_length: int = 1000,
) -> SwapAugmentation:
    """Makes examples `(g(x), g(f(x)))`. Shapes are fixed, so it runs under `jit` and `vmap`.

    Args:
        key: a PRNG key.
        examples: the training examples.
        alphabet: `int[k]`, the tokens that a swap may lead to.
        lengths: `int[m]`, the input lengths to make examples for.
        classifier: is trained on the examples' pairs and scores the swap sets. Without one, or
            when the pairs lack positives or negatives, swap sets are uniformly random.
        per_length: how many examples to keep for each length.
    """
    inputs, outputs = map(jnp.asarray, examples)
    alphabet = jnp.asarray(alphabet)
    subset_key, train_key, key = jax.random.split(key, 3)
    positives = negatives = jnp.zeros((), int)
    variables: Any = None
    if classifier is not None:
        paired = Examples(inputs, outputs)
        if len(inputs) > _MAX_PAIRED:
            subset = jax.random.choice(subset_key, len(inputs), (_MAX_PAIRED,), replace=False)
            paired = Examples(inputs[subset], outputs[subset])
        pairs = extract_pairs(paired)
        positives, negatives = pairs.commutes.sum(), (pairs.related & ~pairs.commutes).sum()
        variables = train_classifier(train_key, classifier, paired, pairs)
    learned = (positives > 0) & (negatives > 0)
    draws = -(-_CANDIDATES_PER_KEPT * per_length // _SOURCES)

    def from_source(arguments: tuple[jax.Array, jax.Array]) -> Ranked:
        index, (pool_key, draw_key) = arguments[0], jax.random.split(arguments[1])
        x, y = inputs[index], outputs[index]
        pool = (
            alphabet if len(alphabet) <= _POOL else jax.random.choice(pool_key, alphabet, (_POOL,))
        )
        logits: Any = jnp.zeros((len(pool), len(x)))
        if classifier is not None:
            logits = jax.vmap(
                lambda t: classifier.apply(variables, x, jnp.full_like(x, t), method="swap_logits")
            )(pool)
        # Leaving a token alone is no swap. It is proposed as often as the token's best swap.
        stays = pool[:, None] == x[None]
        logits = jnp.where(stays, jnp.where(stays, -1e9, logits).max(axis=0, keepdims=True), logits)
        odds = jnp.where(learned, _SHARPNESS * jax.nn.log_sigmoid(logits), 0)
        chosen = jax.random.categorical(draw_key, odds.T[:, None], shape=(len(x), draws))
        targets = carry_over(x, pool[chosen], x)
        scores = jnp.ones(draws)
        if classifier is not None:
            set_logits = jax.vmap(
                lambda c, target: smoothed_min(c, classifier.gamma, moved(x, target)), 1
            )(jnp.take_along_axis(logits.T, chosen, axis=1), targets)
            scores = jnp.where(learned, jax.nn.sigmoid(set_logits), scores)
        made = Examples(targets.T, carry_over(x, targets, y).T)
        return Ranked(made, jnp.full(draws, index), scores)

    def of_length(length: jax.Array) -> Ranked:
        order_key, source_key = jax.random.split(jax.random.fold_in(key, length))
        fits = (inputs != PAD).sum(axis=1) == length
        order = jnp.argsort(jax.random.uniform(order_key, fits.shape) - fits)
        sources = order[jnp.arange(_SOURCES) % jnp.maximum(fits.sum(), 1)]
        made = jax.lax.map(from_source, (sources, jax.random.split(source_key, _SOURCES)))
        made = jax.tree.map(lambda leaf: leaf.reshape(-1, *leaf.shape[2:]), made)
        made = made._replace(scores=jnp.where(fits.any(), made.scores, -jnp.inf))
        return keep_best(made, inputs, per_length)

    ranked = jax.lax.map(of_length, jnp.asarray(lengths))
    fell_back = ~learned & (classifier is not None)
    return SwapAugmentation(ranked, positives, negatives, fell_back, variables)
