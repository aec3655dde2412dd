"""The table of augmenters, and `augment`: examples in, new examples out."""

import functools
import numbers
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import jax
import numpy as np

from parametric_aug.augmentation import (
    Augmentation,
    Augmenter,
    NewExample,
    Problem,
    describe_swaps,
    host_rng,
    random_lists,
)
from parametric_aug.candidates import augment_by_swaps
from parametric_aug.classifier import PerSequenceClassifier, PerTaskClassifier
from parametric_aug.examples import PAD, Examples, Token, Tokens, Vocabulary
from parametric_aug.geca import augment_by_geca
from parametric_aug.laws.generate import Laws

_MAX_HEAT_MAP = 100
"""The largest vocabulary whose table of swap probabilities is kept."""

_augment_by_swaps = jax.jit(augment_by_swaps, static_argnames=("classifier", "per_length"))


@functools.partial(jax.jit, static_argnums=0)
def _swap_probabilities(classifier: PerTaskClassifier, variables: Any) -> jax.Array:
    source, target = np.divmod(np.arange(classifier.vocab_size**2), classifier.vocab_size)
    logits: Any = classifier.apply(variables, source, target, method="swap_logits")
    return jax.nn.sigmoid(logits).reshape(classifier.vocab_size, -1)


def _in_common_shape(examples: Examples) -> Examples:
    """Pads to round sizes, which saves compilations. An empty input is in no pair."""
    rows = -len(examples.inputs) % 256
    inputs, outputs = (
        np.pad(part, ((0, rows), (0, -part.shape[1] % 8)), constant_values=PAD) for part in examples
    )
    return Examples(inputs, outputs)


def _by_swaps(
    kind: type[PerTaskClassifier] | None, key: jax.Array, problem: Problem
) -> Augmentation:
    vocabulary = problem.vocabulary
    classifier = kind and kind(len(vocabulary))
    result = _augment_by_swaps(
        key,
        _in_common_shape(vocabulary.encode(problem.pairs)),
        np.array(vocabulary.ids(problem.alphabet)),
        np.array(problem.lengths),
        classifier,
        per_length=problem.per_length,
    )
    filled = np.asarray(result.ranked.scores) > -np.inf
    inputs, outputs = (
        vocabulary.decode(np.asarray(part)[filled]) for part in result.ranked.examples
    )
    sources = np.asarray(result.ranked.sources)[filled].tolist()
    made = [
        NewExample(x, y, (source,), describe_swaps(problem.pairs[source][0], x))
        for x, y, source in zip(inputs, outputs, sources, strict=True)
    ]
    if classifier is None:
        return Augmentation(made, "uniformly random swap sets")
    evidence = f"{result.positives} commuting and {result.negatives} non-commuting pairs"
    if result.fell_back:
        return Augmentation(made, f"fell back to random swap sets: {evidence}", fell_back=True)
    details = {}
    if kind is PerTaskClassifier and len(vocabulary) <= _MAX_HEAT_MAP:
        table = np.asarray(_swap_probabilities(classifier, result.variables)).astype(float)
        details = {"tokens": list(vocabulary.tokens), "swap_probability": table.round(3).tolist()}
    return Augmentation(made, f"classifier trained on {evidence}", details=details)


AUGMENTERS: dict[str, Augmenter] = {
    "none": lambda key, problem: Augmentation([], "no augmentation"),
    "random": functools.partial(_by_swaps, None),
    "per_task": functools.partial(_by_swaps, PerTaskClassifier),
    "per_sequence": functools.partial(_by_swaps, PerSequenceClassifier),
    "laws": Laws(),
    "geca": augment_by_geca,
}

ORACLE = "oracle"
"""Not in the table: it alone is built from the true function."""


def oracle(function: Callable[[list[Token]], Sequence[Token]]) -> Augmenter:
    """Returns the ceiling for augmenters: fresh random inputs with their true outputs."""

    def label(key: jax.Array, problem: Problem) -> Augmentation:
        rng, given = host_rng(key), {x for x, _ in problem.pairs}
        made = []
        for length in problem.lengths:
            drawn = random_lists(rng, problem.alphabet, length, 5 * problem.per_length)
            fresh = [x for x in dict.fromkeys(drawn) if x not in given][: problem.per_length]
            made += [NewExample(x, tuple(function(list(x))), (), "true label") for x in fresh]
        return Augmentation(made, "true labels on fresh inputs")

    return label


def _plain(tokens: Iterable[Token]) -> Tokens:
    if isinstance(tokens, str):
        raise TypeError(f"expected a list of tokens, not the string {tokens!r}")
    listed = tokens.tolist() if isinstance(tokens, np.ndarray | jax.Array) else list(tokens)
    for token in listed:
        if isinstance(token, bool) or not isinstance(token, numbers.Integral | str):
            raise TypeError(f"a token is an integer or a string, not {token!r}")
    return tuple(str(token) if isinstance(token, str) else int(token) for token in listed)


def augment(
    key: jax.Array,
    examples: Iterable[tuple[Sequence[Token], Sequence[Token]]],
    augmenter: str | Augmenter = "laws",
    *,
    alphabet: Iterable[Token] | None = None,
    per_length: int = 1000,
    fill_lengths: bool = False,
) -> Augmentation:
    """Makes new examples of the function behind `examples`. It runs on the host, outside `jit`.

    Args:
        key: a PRNG key.
        examples: `(input, output)` lists, without padding. Tokens are integers or strings.
        augmenter: a key of `AUGMENTERS`, or a function like those, such as `Laws(assume=...)`.
        alphabet: the tokens that new inputs may hold. By default, those of the given inputs.
        per_length: the most new examples for each input length among the examples.
        fill_lengths: also make examples of the lengths between those, where laws settle them.

    >>> lists = [[3, 1], [4, 9, 2, 7], [8, 5, 0, 6, 1, 3]]
    >>> result = augment(jax.random.key(0), [(x, x[::-1]) for x in lists], per_length=20)
    >>> len(result.pairs), all(y == x[::-1] for x, y in result.pairs)
    (60, True)
    """
    if isinstance(augmenter, str):
        if augmenter not in AUGMENTERS:
            raise ValueError(
                f"unknown augmenter {augmenter!r}; choose from {', '.join(AUGMENTERS)}"
            )
        augmenter = AUGMENTERS[augmenter]
    if per_length < 1:
        raise ValueError(f"per_length must be at least 1, not {per_length}")
    pairs = tuple((_plain(x), _plain(y)) for x, y in examples)
    if not pairs:
        raise ValueError("there are no examples to augment")
    outputs: dict[Tokens, Tokens] = {}
    for x, y in pairs:
        if outputs.setdefault(x, y) != y:
            raise ValueError(f"input {list(x)} has two outputs: {list(outputs[x])} and {list(y)}")
    tokens = (t for x, _ in pairs for t in x) if alphabet is None else _plain(alphabet)
    lengths = tuple(sorted({len(x) for x in outputs}))
    if fill_lengths:
        lengths = tuple(range(lengths[0], lengths[-1] + 1))
    problem = Problem(pairs, Vocabulary(tokens).tokens, per_length, lengths)
    if not problem.alphabet:
        return Augmentation([], "made nothing: there are no tokens to make inputs from")
    return augmenter(key, problem)
