"""Estimates distributions from sparse counts."""

from collections.abc import Hashable, Iterable
from typing import TypeVar

import numpy as np

_Key = TypeVar("_Key", bound=Hashable)

_TRIED_STRENGTHS = 10.0 ** np.arange(-3, 2.1, 0.5)


def numbering(keys: Iterable[_Key]) -> dict[_Key, int]:
    """Returns a number for each distinct key, in their order."""
    return {key: number for number, key in enumerate(dict.fromkeys(keys))}


def table_of(counts: Iterable[tuple[int, int, float]], rows: int, columns: int) -> np.ndarray:
    """Returns the array that adds up some `(row, column, count)` entries."""
    table = np.zeros((rows, columns))
    for row, column, count in counts:
        table[row, column] += count
    return table


def smoothed(counts: np.ndarray, prior: np.ndarray | float, strength: float) -> np.ndarray:
    """Returns each row's distribution, as if `strength` more draws had come from the prior."""
    return (counts + strength * prior) / (counts.sum(axis=-1, keepdims=True) + strength)


def shares_of(counts: np.ndarray) -> np.ndarray:
    """Returns each row over its total. An empty row is uniform."""
    return smoothed(counts, 1 / max(counts.shape[-1], 1), 1e-9)


def associated(counts: np.ndarray, foreign: float) -> np.ndarray:
    """Returns for each row the distribution of the rows that have the same columns.

    It is a random walk from the row to one of its columns, to a row that has that, and on to one of
    its columns. A row with no counts gets the overall distribution, and any other the share
    `foreign` of that.
    """
    # Without this, the few commonest rows would speak for their whole class.
    damped = counts / np.sqrt(counts.sum(axis=1, keepdims=True)).clip(1)
    overall = shares_of(damped.sum(axis=0))
    steps = shares_of(damped.T) @ shares_of(counts)
    return (1 - foreign) * smoothed(counts, overall, 1e-9) @ steps + foreign * overall


def best_smoothed(counts: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """Returns `smoothed`, at the strength that best predicts each count from all the others."""
    rows, columns = counts.nonzero()
    seen, totals = counts[rows, columns], counts.sum(axis=1)[rows]
    priors = np.broadcast_to(prior, counts.shape)[rows, columns]
    scores = [seen @ np.log((seen - 1 + s * priors) / (totals - 1 + s)) for s in _TRIED_STRENGTHS]
    return smoothed(counts, prior, _TRIED_STRENGTHS[np.argmax(scores)])
