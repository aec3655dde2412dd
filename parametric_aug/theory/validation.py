"""Cross-validation: how well theories of some of the examples predict the others."""

import random
from collections.abc import Callable, Sequence
from typing import NamedTuple

from parametric_aug.examples import Pair
from parametric_aug.theory.theory import Theory
from parametric_aug.values.recognition import recognise

_MANY = 400
"""With more examples than this, one fold holds enough of them, and each search is slow."""


class Validation(NamedTuple):
    """Counts of the examples that were left out.

    Attributes:
        folds: how many theories were inferred.
        held_out: the examples that one of them was not given.
        right: those that it predicted.
        sure: those that it was sure of.
        sure_and_right: those that it was sure of and predicted.
    """

    folds: int
    held_out: int
    right: int
    sure: int
    sure_and_right: int


def cross_validate(
    pairs: Sequence[Pair], infer: Callable[[Sequence[Pair]], Theory], folds: int, seed: int
) -> Validation:
    """Leaves out each of `folds` parts of two or more distinct examples in turn.

    The cost is at most `folds` calls of `infer`, and one call if there are many examples.
    """
    order = random.Random(seed).sample(range(len(pairs)), len(pairs))
    parts = [order[start::folds] for start in range(min(folds, len(pairs)))]
    if len(pairs) > _MANY:
        parts = [parts[0][: _MANY // 4]]
    outcomes, kind = [], recognise(pairs)[0].output
    for part in parts:
        theory = infer([pair for index, pair in enumerate(pairs) if index not in part])
        xs, ys = zip(*(pairs[index] for index in part), strict=True)
        for guess, label, y in zip(theory.predict_all(xs), theory.label(xs), ys, strict=True):
            is_right = guess.output is not None and kind.same(kind.take(guess.output), kind.take(y))
            outcomes.append((is_right, label is not None, label is not None and is_right))
    return Validation(len(parts), len(outcomes), *map(sum, zip(*outcomes, strict=True)))
