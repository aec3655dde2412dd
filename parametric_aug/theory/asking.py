"""Rates an input by the information that its label would give, as in query by committee."""

import math
from collections import defaultdict
from collections.abc import Sequence

from parametric_aug.examples import Tokens
from parametric_aug.theory.posterior import Belief

_BITS_PER_TOKEN = 1e-3
"""So little that an input's tokens decide only between inputs that divide the hypotheses alike."""


def usefulness(
    x: Tokens, beliefs: Sequence[Belief], answers: Sequence[Tokens | None], needs_repeat: bool
) -> float:
    """Returns the entropy of the beliefs' answers for `x` in bits, and a little for its variety.

    `x` is spelled in tokens. An input with many distinct ones shows best where each output token
    comes from, which matters most while there is no theory. If `needs_repeat`, no example shows
    what a repeated token does.
    """
    weights: dict[Tokens | None, float] = defaultdict(float)
    for belief, answer in zip(beliefs, answers, strict=True):
        weights[answer] += belief.weight
    entropy = -sum(weight * math.log2(weight) for weight in weights.values() if weight)
    distinct = len(set(x))
    return entropy + _BITS_PER_TOKEN * (distinct + 2 * (needs_repeat and distinct < len(x)))
