"""Runs the paper's augmenters: from the user's tokens to ids on the device, and back."""

import functools
import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from parametric_aug.augmenters.interface import Augmentation, NewExample, Problem, describe_swaps
from parametric_aug.candidates import SwapAugmentation, augment_by_swaps, ranker
from parametric_aug.classifier import PerSequenceClassifier, PerTaskClassifier
from parametric_aug.compiling import quick_jit
from parametric_aug.examples import PAD, Examples

_CLASSIFIERS = {"per_task": PerTaskClassifier, "per_sequence": PerSequenceClassifier}

_MAX_HEAT_MAP = 100
"""The largest vocabulary whose table of swap probabilities is kept."""

_PAIRS_AT_ONCE = 2**26
"""`many` holds at most about this many pairs of examples on the device, at 10 bytes each."""

_LEAST_AT_ONCE = 8
"""On an accelerator, `many` fills a smaller batch up to this."""


@quick_jit(hot=False, static=(0,))
def _swap_probabilities(classifier: PerTaskClassifier, variables: Any) -> jax.Array:
    source, target = np.divmod(np.arange(classifier.vocab_size**2), classifier.vocab_size)
    logits: Any = classifier.apply(variables, source, target, method="swap_logits")
    return jax.nn.sigmoid(logits).reshape(classifier.vocab_size, -1)


@functools.partial(jax.jit, static_argnums=(0, 1))
def _augment_many(
    classifier: PerTaskClassifier | None, per_length: int, *arguments: Any
) -> SwapAugmentation:
    one = functools.partial(augment_by_swaps, classifier=classifier, per_length=per_length)
    return jax.vmap(one)(*arguments)


def _arrays(problem: Problem) -> tuple[Examples, np.ndarray, np.ndarray]:
    """Returns the examples, the alphabet and the lengths as `augment_by_swaps` takes them.

    Examples are padded to round sizes, so that similar problems share their compiled programs.
    The rows of padding are empty inputs, which no swap set relates.
    """
    examples = problem.vocabulary.encode(problem.pairs)
    rows = -len(examples.inputs) % 256
    inputs, outputs = (
        np.pad(part, ((0, rows), (0, -part.shape[1] % 8)), constant_values=PAD) for part in examples
    )
    alphabet = np.array(problem.vocabulary.ids(problem.alphabet), int)
    return Examples(inputs, outputs), alphabet, np.array(problem.lengths)


def augment(kind: str | None, key: jax.Array, problem: Problem) -> Augmentation:
    """Makes up to `problem.per_length` examples of each length that a given input has."""
    classifier = _classifier(kind, problem)
    result = augment_by_swaps(key, *_arrays(problem), classifier, per_length=problem.per_length)
    return _described(kind, problem, result)


def parts(kind: str | None, key: jax.Array, problem: Problem) -> Iterator[Augmentation]:
    """Yields the result of a call one length at a time. See `in_parts`."""
    examples, alphabet, lengths = _arrays(problem)
    classifier = _classifier(kind, problem)
    found, of_length = ranker(key, examples, alphabet, classifier, problem.per_length)
    # The device works on the next length while the host describes this one.
    started: Iterator[Any] = itertools.chain(map(of_length, lengths), [None])
    for ranked, _ in itertools.pairwise(started):
        yield _described(kind, problem, SwapAugmentation(ranked, *found[1:]))


def many(
    kind: str | None, keys: Sequence[jax.Array], problems: Sequence[Problem]
) -> list[Augmentation]:
    """See `Swaps.many`."""
    if len(keys) != len(problems):
        raise ValueError(f"there are {len(keys)} keys for {len(problems)} problems")
    if not all(problem.alphabet for problem in problems):
        raise ValueError("a problem has no tokens to make inputs from")
    arrays, groups = [_arrays(problem) for problem in problems], defaultdict(list)
    for index, problem in enumerate(problems):
        shapes = tuple(leaf.shape for leaf in jax.tree.leaves(arrays[index]))
        groups[_classifier(kind, problem), problem.per_length, shapes].append(index)
    made = {}
    for (classifier, per_length, shapes), group in groups.items():
        at_once = max(1, _PAIRS_AT_ONCE // shapes[0][0] ** 2)
        for start in range(0, len(group), at_once):
            indices = group[start : start + at_once]
            filled = _filled_up(indices, at_once)
            stacked = jax.tree.map(lambda *x: np.stack(x), *(arrays[i] for i in filled))
            their_keys = jnp.stack([keys[i] for i in filled])
            results = jax.device_get(_augment_many(classifier, per_length, their_keys, *stacked))
            for row, index in enumerate(indices):
                result = jax.tree.map(lambda leaf, row=row: leaf[row], results)
                made[index] = _described(kind, problems[index], result)
    return [made[index] for index in range(len(problems))]


def _filled_up(indices: list[int], most: int) -> list[int]:
    """On an accelerator, repeats a problem until the batch has one of a few sizes.

    There, compiling for a new size takes far longer than the spare work. A CPU would pay for it.
    """
    if jax.default_backend() == "cpu":
        return indices
    size = min(most, max(_LEAST_AT_ONCE, 1 << (len(indices) - 1).bit_length()))
    return indices + indices[:1] * (size - len(indices))


def _classifier(kind: str | None, problem: Problem) -> PerTaskClassifier | None:
    return None if kind is None else _CLASSIFIERS[kind](len(problem.vocabulary))


def _described(kind: str | None, problem: Problem, result: SwapAugmentation) -> Augmentation:
    """Turns ids back into the user's tokens, and says what the classifier learned."""
    vocabulary, filled = problem.vocabulary, np.asarray(result.ranked.scores) > -np.inf
    inputs, outputs = (
        vocabulary.decode(np.asarray(part)[filled]) for part in result.ranked.examples
    )
    sources = np.asarray(result.ranked.sources)[filled].tolist()
    made = [
        NewExample(x, y, (source,), describe_swaps(problem.pairs[source][0], x))
        for x, y, source in zip(inputs, outputs, sources, strict=True)
    ]
    unseen = sorted(set(problem.lengths) - {len(x) for x, _ in problem.pairs})
    gaps = f"; none of lengths {unseen}, which no given input has" if unseen else ""
    if kind is None:
        return Augmentation(made, f"uniformly random swap sets{gaps}")
    evidence = f"{result.positives} commuting and {result.negatives} non-commuting pairs{gaps}"
    if result.fell_back:
        return Augmentation(made, f"fell back to random swap sets: {evidence}", fell_back=True)
    details = {}
    if kind == "per_task" and len(vocabulary) <= _MAX_HEAT_MAP:
        table = np.asarray(
            _swap_probabilities(_CLASSIFIERS[kind](len(vocabulary)), result.variables)
        )
        rounded = table.astype(float).round(3).tolist()
        details = {"tokens": list(vocabulary.tokens), "swap_probability": rounded}
    return Augmentation(made, f"classifier trained on {evidence}", details=details)
