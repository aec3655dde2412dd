"""Weights on the spans of a sentence, as matrices.

Entry `[i, j]` is the weight of words `i` to `j - 1`. Then a matrix product is the weight of one
part followed by another, summed over the places where they may meet.
"""

import functools

import numpy as np

LENGTHS = 7
"""A gap has a weight for each length below this. Each further word halves the last."""


@functools.cache
def span_lengths(words: int) -> np.ndarray:
    """Returns `j - i` for each entry. It is negative below the diagonal, where there is no span."""
    return np.arange(words + 1)[None] - np.arange(words + 1)[:, None]


def gap_spans(of_words: np.ndarray, of_lengths: np.ndarray) -> np.ndarray:
    """Returns `[gaps, n + 1, n + 1]` from `[gaps, n]` and `[gaps, LENGTHS]` weights."""
    lengths = span_lengths(of_words.shape[1])
    totals = np.zeros((len(of_words), len(lengths)))
    np.cumsum(np.log(np.maximum(of_words, 1e-300)), axis=1, out=totals[:, 1:])
    logs = np.where(lengths >= 0, totals[:, None] - totals[:, :, None], -np.inf)
    tail = 0.5 ** np.maximum(lengths - LENGTHS + 1, 0)
    return np.exp(logs) * of_lengths[:, np.clip(lengths, 0, LENGTHS - 1)] * tail


def word_spans(of_words: np.ndarray) -> np.ndarray:
    """Returns `[..., n + 1, n + 1]` for parts of just one word, from `[..., n]` weights."""
    count = of_words.shape[-1]
    spans = np.zeros((*of_words.shape[:-1], count + 1, count + 1))
    spans[..., np.arange(count), np.arange(1, count + 1)] = of_words
    return spans


def smoothed(counts: np.ndarray, prior: np.ndarray | float, strength: float) -> np.ndarray:
    """Returns each row's distribution, as if `strength` more draws had come from the prior."""
    return (counts + strength * prior) / (counts.sum(axis=-1, keepdims=True) + strength)
