"""Chooses the unlabelled inputs that a theory is shown."""

import heapq
import random
from collections.abc import Iterable
from typing import TypeVar

from parametric_aug.theory.confidence.pool import MAX_POOL

_Item = TypeVar("_Item")


def spread_sample(items: Iterable[_Item]) -> list[_Item]:
    """Returns up to `MAX_POOL` of the items, drawn evenly from all, and the same on each run.

    The top of a sorted file would miss whole groups of rows. Only the sample is held in memory,
    so the items may be a long stream.

    >>> sample = spread_sample(range(100_000))
    >>> len(sample), min(sample) < 1000, max(sample) > 99_000
    (2000, True, True)
    """
    rng = random.Random(0)
    return heapq.nsmallest(MAX_POOL, items, key=lambda _: rng.random())
