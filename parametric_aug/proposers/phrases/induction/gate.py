"""Quick signs that examples are sentences and their meanings, so that other data costs little."""

import itertools
from collections import Counter

from parametric_aug.examples import Pair
from parametric_aug.proposers.phrases.induction.nesting import find_nesting
from parametric_aug.values.noise import Dataset

_SAMPLE, _FEW = 300, 25
"""How many examples are read, and the number among which tokens match as brackets by chance."""

_TOGETHER, _MOSTLY = 3, 0.6
"""A word and a token are tied if they meet so often, and in this share of the rows of either."""


def _sample(data: Dataset) -> list[Pair]:
    return [data.pairs[index] for index in data.order[:: 1 + len(data.order) // _SAMPLE]]


def has_brackets(data: Dataset) -> bool:
    """Returns whether the outputs have tokens that match as brackets do."""
    outputs = [y for _, y in _sample(data) if y]
    return len(outputs) > _FEW and bool(find_nesting(outputs).closers)


def has_ties(data: Dataset) -> bool:
    """Returns whether words bring tokens: common ones their own, or rare ones themselves."""
    rows = [(set(x), set(y)) for x, y in _sample(data)]
    words, tokens = (Counter(itertools.chain(*side)) for side in zip(*rows, strict=True))
    both = Counter(pair for x, y in rows for pair in itertools.product(x, y))
    tied = {
        token
        for (word, token), count in both.items()
        if count >= max(_TOGETHER, _MOSTLY * (words[word] + tokens[token] - count))
        and tokens[token] <= len(rows) / 2
    }
    # An input shares some tokens with any output, so its neighbour's is the baseline.
    copies = sum(len(x & y) for x, y in rows)
    by_chance = sum(len(x & y) for (x, _), (_, y) in itertools.pairwise(rows))
    return len(tied) > 1 or copies > by_chance + len(rows) / 2
