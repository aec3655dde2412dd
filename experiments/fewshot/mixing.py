"""Weighs a file's examples against the new ones that an augmenter made from them.

New examples cover only the cases that the augmenter understands. If they outnumber the given ones,
a network sees too little of the other cases, such as a real language's idioms. So the given ones
are repeated, up to four times, towards an equal share of the batches. Jia and Liang (2016) also
train on as many real examples as new ones.
"""

from collections.abc import Sequence

from parametric_aug.augmenters.interface import Augmentation
from parametric_aug.examples import Pair

_MOST_COPIES = 4
"""A given example counts at most this many times, so that a handful are not learned by heart."""


def extra_copies(given: Sequence[Pair], new: Augmentation) -> list[Pair]:
    """Returns the given examples that are trained on again. One that seems mislabelled is not."""
    copies = min(max(round(len(new.examples) / len(given)), 1), _MOST_COPIES)
    suspects = set(new.details.get("suspects", ()))
    return [pair for index, pair in enumerate(given) if index not in suspects] * (copies - 1)


def most_extra_copies(given: int, new: int) -> int:
    """Returns a bound on their number, so that the cells of a file can be padded to one shape."""
    return min((_MOST_COPIES - 1) * given, new)
