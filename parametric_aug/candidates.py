"""The paper's augmentation: draw swap sets, score them, and keep the best new examples."""

from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import ArrayLike, Bool, Float, Int

from parametric_aug.classifier import PerTaskClassifier, smoothed_min, train_classifier
from parametric_aug.compiling import FEW_EXAMPLES, map_rows, quick_jit
from parametric_aug.examples import PAD, Examples
from parametric_aug.meshes import Array, on_any_mesh
from parametric_aug.swaps import Pairs, carry_over, extract_pairs, moved

_SOURCES = 200
"""Source examples for each length. Fewer examples than this are each used several times."""

CANDIDATES_PER_KEPT = 4
"""How many swap sets are drawn for each example that is kept."""

_POOL = 64
"""The most tokens that one source's swaps may lead to. A larger alphabet is sampled."""

LONG = 32
"""Past this width of the inputs, swaps are scored and drawn by quicker means.

The chances are the same, and the random numbers are not. Shorter inputs keep the means that
published numbers were made with.
"""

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


class ClassifierFit(NamedTuple):
    """What the pairs of examples taught a classifier. The last four are as in `SwapAugmentation`.

    Attributes:
        learned: whether there was a classifier, and pairs of both kinds to train it on.
    """

    learned: jax.Array
    positives: jax.Array
    negatives: jax.Array
    fell_back: jax.Array
    variables: Any


@quick_jit(hot=lambda examples: len(examples.inputs) > FEW_EXAMPLES)
def _label_pairs(examples: Examples) -> tuple[Pairs, ClassifierFit]:
    pairs = extract_pairs(examples)
    positives, negatives = pairs.commutes.sum(), (pairs.related & ~pairs.commutes).sum()
    learned = (positives > 0) & (negatives > 0)
    return pairs, ClassifierFit(learned, positives, negatives, ~learned, None)


@quick_jit(hot=False)
def split_key(key: jax.Array) -> tuple[jax.Array, ...]:
    """Returns the two keys that `fit` takes, and one for drawing candidates."""
    return tuple(jax.random.split(key, 3))


def fit(
    subset_key: jax.Array,
    train_key: jax.Array,
    examples: Examples,
    classifier: PerTaskClassifier | None,
) -> ClassifierFit:
    """Trains the classifier, if there is one, on the pairs among the examples."""
    if classifier is None:
        no, zero = jax.device_put((np.False_, np.int32(0)))
        return ClassifierFit(
            learned=no, positives=zero, negatives=zero, fell_back=no, variables=None
        )
    if (count := len(examples.inputs)) > _MAX_PAIRED:
        subset = jax.random.choice(subset_key, count, (_MAX_PAIRED,), replace=False)
        examples = Examples(*(jnp.asarray(part)[subset] for part in examples))
    pairs, counted = _label_pairs(examples)
    return counted._replace(variables=train_classifier(train_key, classifier, examples, pairs))


def draw_pool(key: jax.Array, alphabet: Int[jax.Array, " k"]) -> Int[jax.Array, " pool"]:
    """Returns the tokens that one source's swaps may lead to."""
    return alphabet if len(alphabet) <= _POOL else jax.random.choice(key, alphabet, (_POOL,))


@quick_jit(hot=True, static=(0,))
def _classify(
    classifier: PerTaskClassifier, variables: Any, inputs: Array, pools: Array
) -> jax.Array:
    def to_token(x: jax.Array, token: jax.Array) -> Any:
        return classifier.apply(variables, x, jnp.full_like(x, token), method="swap_logits")

    def to_pool(row: tuple[jax.Array, jax.Array]) -> Any:
        # A subclass may look at more of the list than the token that moves.
        if inputs.shape[1] > LONG and type(classifier) is PerTaskClassifier:
            return classifier.apply(variables, *row, method="_swap_table")
        return jax.vmap(to_token, (None, 0))(*row)

    return jax.lax.map(to_pool, (inputs, pools))


def score_swaps(
    classifier: PerTaskClassifier | None,
    variables: Any,
    inputs: Int[Array, "n width"],
    pools: Int[Array, "n pool"],
) -> Float[jax.Array, "n pool width"]:
    """Returns the logit `c(s -> t)` for each token `s` of each input, and each `t` of its pool."""
    if classifier is None:
        return jax.device_put(np.zeros((*pools.shape, inputs.shape[1])))
    return _classify(classifier, variables, inputs, pools)


def _draw_targets(key: jax.Array, odds: jax.Array, count: int) -> jax.Array:
    """Draws `[width, count]` places in the pool, given `[pool, width]` logarithms of odds."""
    width = odds.shape[1]
    if width <= LONG:
        return jax.random.categorical(key, odds.T[:, None], shape=(width, count))
    # Inverse transform sampling takes one random number, and `categorical` one for each choice.
    weights = jnp.exp(odds - odds.max(axis=0, keepdims=True))
    totals = jnp.matmul(np.tri(len(odds), dtype=weights.dtype), weights, precision="highest").T
    points = jax.random.uniform(key, (width, count)) * totals[:, -1:]
    return jax.vmap(jnp.searchsorted)(totals, points).clip(max=len(odds) - 1)


def draw_candidates(
    key: jax.Array,
    example: tuple[Int[Array, " width"], Int[Array, " output_width"]],
    pool: Int[Array, " pool"],
    logits: Float[Array, "pool width"],
    learned: Bool[jax.Array, ""],
    gamma: float | Float[jax.Array, ""],
    count: int,
) -> tuple[Examples, Float[jax.Array, " count"]]:
    """Draws `count` swap sets `g` for an example. Returns each `(g(x), g(f(x)))` and its `C(g)`.

    If nothing was `learned`, the swap sets are uniformly random and each scores 1.
    """
    x, y = example
    # Leaving a token alone is no swap. It is proposed as often as the token's best swap.
    stays = pool[:, None] == x[None]
    logits = jnp.where(stays, jnp.where(stays, -1e9, logits).max(axis=0, keepdims=True), logits)
    odds = jnp.where(learned, _SHARPNESS * jax.nn.log_sigmoid(logits), 0)
    chosen = _draw_targets(key, odds, count)
    # A token that stands twice in `x` takes the image that was drawn for its first place.
    targets = carry_over(x, pool[chosen], x)
    set_logits = jax.vmap(lambda c, target: smoothed_min(c, gamma, moved(x, target)), in_axes=1)(
        jnp.take_along_axis(logits.T, chosen, axis=1), targets
    )
    scores = jnp.where(learned, jax.nn.sigmoid(set_logits), 1.0)
    return Examples(targets.T, carry_over(x, targets, y).T), scores


def _fingerprints(rows: Array, salt: int) -> jax.Array:
    odd = np.random.default_rng(salt).integers(2**32, size=rows.shape[1], dtype=np.uint32) | 1
    mixed = (jnp.asarray(rows) + 2).astype(jnp.uint32) * odd[None]
    return ((mixed ^ (mixed >> 15)) * np.uint32(0x85EBCA6B)).sum(axis=1, dtype=jnp.uint32)


def _starts(*keys: jax.Array) -> jax.Array:
    return jnp.stack([key != jnp.roll(key, 1) for key in keys]).any(axis=0).at[0].set(True)


def _sums_to_end(values: jax.Array, groups: jax.Array) -> jax.Array:
    """Adds to each value the later ones of its group. The members of a group are adjacent.

    `segment_sum` adds floats in an order that varies between runs on a GPU. This order is fixed.
    """
    size = len(values)

    def double_reach(step: jax.Array, sums: jax.Array) -> jax.Array:
        ahead = jnp.arange(size) + (1 << step)
        return sums + jnp.where((ahead < size) & (groups[ahead] == groups), sums[ahead], 0)

    return jax.lax.fori_loop(0, (size - 1).bit_length(), double_reach, values)


def keep_best(candidates: Ranked, known_inputs: Int[Array, "n width"], count: int) -> Ranked:
    """Sums the scores of equal candidates, and returns the `count` best with a new input.

    An input that was reached with several outputs keeps only its best.
    """
    inputs, outputs = map(jnp.asarray, candidates.examples)
    place = jnp.arange(len(inputs))
    prints = (_fingerprints(inputs, 0), _fingerprints(inputs, 1), _fingerprints(outputs, 2))
    *prints, order = jax.lax.sort((*prints, place), num_keys=3)  # type: ignore[assignment]
    first = _starts(*prints)
    totals = _sums_to_end(candidates.scores[order], jnp.cumsum(first))
    # Sorting by input and then by falling total brings each input's best output to the front.
    *prints, losses, order = jax.lax.sort(  # type: ignore[assignment]
        (*prints[:2], jnp.where(first, -totals, jnp.inf), order), num_keys=3
    )
    known = jnp.isin(prints[0], _fingerprints(known_inputs, 0), method="binary_search")
    # Equal totals go by the order of drawing, so that they are not told apart by their tokens.
    losses, order = jax.lax.sort(
        (jnp.where(_starts(*prints) & ~known, losses, jnp.inf), order), num_keys=2
    )
    scores, kept = -losses[:count], order[:count]
    filled = (scores > -jnp.inf)[:, None]
    examples = Examples(*(jnp.where(filled, part[kept], PAD) for part in (inputs, outputs)))
    return Ranked(examples, candidates.sources[kept], scores)


class _Sources(NamedTuple):
    """The given examples that the candidates of one length start from."""

    indices: jax.Array
    inputs: jax.Array
    pools: jax.Array
    keys: jax.Array
    exist: jax.Array


@quick_jit(hot=False)
def _choose_sources(
    key: jax.Array, inputs: Array, alphabet: jax.Array, length: ArrayLike
) -> _Sources:
    order_key, source_key = jax.random.split(jax.random.fold_in(key, length))
    fits = (inputs != PAD).sum(axis=1) == length
    order = jnp.argsort(jax.random.uniform(order_key, fits.shape) - fits)
    indices = order[jnp.arange(_SOURCES) % jnp.maximum(fits.sum(), 1)]
    keys = jax.vmap(jax.random.split)(jax.random.split(source_key, _SOURCES))
    pools = jax.vmap(draw_pool, (0, None))(keys[:, 0], alphabet)
    return _Sources(indices, inputs[indices], pools, keys[:, 1], fits.any())


@quick_jit(hot=True, static=(5,))
def _propose(
    sources: _Sources, outputs: Array, logits: jax.Array, learned: jax.Array, gamma: Any, count: int
) -> Ranked:
    rows = (sources.keys, (sources.inputs, outputs[sources.indices]), sources.pools, logits)
    made = jax.lax.map(lambda row: draw_candidates(*row, learned, gamma, count), rows)  # type: ignore[call-arg]
    examples, scores = jax.tree.map(lambda leaf: leaf.reshape(-1, *leaf.shape[2:]), made)
    scores = jnp.where(sources.exist, scores, -jnp.inf)
    return Ranked(examples, jnp.repeat(sources.indices, count), scores)


_keep_best = quick_jit(hot=False, static=(2,))(keep_best)


def ranker(
    key: jax.Array,
    examples: Examples,
    alphabet: Array,
    classifier: PerTaskClassifier | None,
    per_length: int,
) -> tuple[ClassifierFit, Callable[[ArrayLike], Ranked]]:
    """Trains the classifier. Also returns a function from a length to its best new examples."""
    inputs, outputs, alphabet = map(jnp.asarray, (*examples, alphabet))
    subset_key, train_key, key = split_key(key)
    found = fit(subset_key, train_key, Examples(inputs, outputs), classifier)
    gamma = 1.0 if classifier is None else classifier.gamma
    draws = -(-CANDIDATES_PER_KEPT * per_length // _SOURCES)

    def of_length(length: ArrayLike) -> Ranked:
        sources = _choose_sources(key, inputs, alphabet, length)
        logits = score_swaps(classifier, found.variables, sources.inputs, sources.pools)
        candidates = _propose(sources, outputs, logits, found.learned, gamma, draws)
        return _keep_best(candidates, inputs, per_length)

    return found, of_length


@on_any_mesh(rows=None)
def augment_by_swaps(
    key: jax.Array,
    examples: Examples,
    alphabet: Int[Array, " k"],
    lengths: Int[Array, " lengths"],
    classifier: PerTaskClassifier | None = None,
    *,
    per_length: int = 1000,
) -> SwapAugmentation:
    """Makes examples `(g(x), g(f(x)))`. Shapes are fixed, so it runs under `jit` and `vmap`.

    Each call trains the classifier. To draw new examples at every training step, use `fit_swaps`.

    Args:
        key: a PRNG key.
        examples: the given examples.
        alphabet: the tokens that a swap may lead to.
        lengths: the input lengths to make examples for.
        classifier: is trained on the examples' pairs and scores the swap sets. Without one, or
            when the pairs lack positives or negatives, swap sets are uniformly random.
        per_length: how many examples to keep for each length.

    Returns:
        The best new examples of each length, with what the classifier learned.

    >>> given, key = Examples.from_pairs([([0, 0], [0])]), jax.random.key(0)
    >>> made = augment_by_swaps(key, given, np.arange(2), np.array([2]), per_length=1)
    >>> [part.tolist() for part in made.ranked.examples]
    [[[[1, 1]]], [[[1]]]]
    """
    found, of_length = ranker(key, examples, alphabet, classifier, per_length)
    return SwapAugmentation(map_rows(of_length, lengths, (key, examples, alphabet)), *found[1:])
