"""Weights on the spans of a sentence, as matrices.

Entry `[i, j]` is the weight of words `i` to `j - 1`. Then a matrix product is the weight of one
part followed by another, summed over the places where they may meet.
"""

from collections.abc import Sequence

import numpy as np

LENGTHS = 7
"""A gap has a weight for each length below this. Each further word halves the last."""


def gap_spans(of_words: np.ndarray, of_lengths: np.ndarray, is_known: Sequence[bool]) -> np.ndarray:
    """Returns the weight of each gap on each span, `[gaps, n + 1, n + 1]`.

    Args:
        of_words: `[gaps, n]`, the weight of each word in each gap.
        of_lengths: `[gaps, LENGTHS]`.
        is_known: for each word, whether it adds to the length. Any other can stand anywhere.
    """
    ends = np.cumsum([0, *is_known])
    lengths, is_span = ends[None] - ends[:, None], np.tri(len(ends), dtype=bool).T
    totals = np.zeros((len(of_words), len(ends)))
    np.cumsum(np.log(np.maximum(of_words, 1e-300)), axis=1, out=totals[:, 1:])
    logs = np.where(is_span, totals[:, None] - totals[:, :, None], -np.inf)
    tail = 0.5 ** np.maximum(lengths - LENGTHS + 1, 0)
    return np.exp(logs) * of_lengths[:, np.clip(lengths, 0, LENGTHS - 1)] * tail


def word_spans(of_words: np.ndarray) -> np.ndarray:
    """Returns `[..., n + 1, n + 1]` for parts of just one word, from `[..., n]` weights."""
    count = of_words.shape[-1]
    spans = np.zeros((*of_words.shape[:-1], count + 1, count + 1))
    spans[..., np.arange(count), np.arange(1, count + 1)] = of_words
    return spans
