"""Chooses among a sentence's likeliest outputs by what the grammar cannot see.

A rule sees only the words in its own gaps. In `which state has the largest area`, the rule for
`area` encloses `largest`, which belongs to the rule above it. A log-linear model links any word to
any rule. It is fitted on parses of held-out examples, so it learns the grammar's real mistakes.
"""

import itertools
import math
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple, TypeAlias

import numpy as np

from parametric_aug.examples import Tokens
from parametric_aug.proposers.phrases.rules import HOLE, Meaning, Phrase
from parametric_aug.proposers.phrases.weights import Weights

Feature: TypeAlias = tuple

SHARE: Feature = ("share",)
"""The logarithm of the output's share of the parses."""

_UNCUED = 0.02
"""The uses that any word counts as having with any meaning."""


class Reading(NamedTuple):
    """One output for a sentence, its likeliest parse, and its chance."""

    output: Tokens
    phrase: Phrase
    chance: float


def _chains(phrase: Phrase, numbers: Mapping[Meaning, int], above: tuple = ()) -> Iterator[tuple]:
    """Yields each phrase's meaning: alone, with its parent's, and with its grandparent's too."""
    if phrase.meaning != HOLE:
        chain = (*above[-2:], numbers[phrase.meaning])
        yield from (chain[at:] for at in range(len(chain)))
        for child in phrase.children:
            yield from _chains(child, numbers, chain) if isinstance(child, Phrase) else ()


def _features(x: Tokens, phrase: Phrase, weights: Weights) -> dict[Feature, float]:
    chains = list(_chains(phrase, weights.meanings))
    meanings = [chain[0] for chain in chains if len(chain) == 1]
    said = [None if isinstance(word, tuple) else word for word in phrase.said()]
    words = [(word,) for word in said if word is not None]
    runs = dict.fromkeys([*words, *itertools.pairwise([None, *said, None])])
    # The chance of each meaning, given that a word is in one of its gaps.
    cues = weights.cues[:, [weights.gap_words.get(word, -1) for word in x]]
    cues = (cues + _UNCUED) / (cues.sum(axis=0, keepdims=True) + 1)
    in_gaps = [word is not None for word in said]
    return {
        **Counter(("chain", *chain) for chain in chains),
        **{("words", meaning, *run): 1 for meaning in meanings for run in runs},
        ("phrases",): len(meanings),
        ("each meaning has a cue",): np.log(cues[meanings].max(axis=1)).sum(),
        ("each word has its meaning",): np.log(cues[np.unique(meanings)].sum(axis=0))[
            in_gaps
        ].sum(),
    }


def features_of(x: Tokens, reading: Reading, weights: Weights) -> dict[Feature, float]:
    """Returns the features of one reading of a sentence."""
    return _features(x, reading.phrase, weights) | {SHARE: math.log(reading.chance)}


def ranked(
    x: Tokens, readings: list[Reading], weights: Weights, coefficients: Mapping[Feature, float]
) -> list[Reading]:
    """Returns the readings with their chances under a fitted model, the likeliest first."""
    if len(readings) < 2 or not coefficients:
        return readings
    found = (features_of(x, reading, weights) for reading in readings)
    scores = np.array([sum(coefficients.get(f, 0) * n for f, n in one.items()) for one in found])
    chances = np.exp(scores - np.logaddexp.reduce(scores)).tolist()
    rescored = (one._replace(chance=chance) for one, chance in zip(readings, chances, strict=True))
    return sorted(rescored, key=lambda reading: -reading.chance)
