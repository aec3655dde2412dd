"""Chooses the input whose label would help most, by the information that the label would give."""

import math
from collections import defaultdict
from collections.abc import Sequence

from parametric_aug.examples import Tokens
from parametric_aug.theory.posterior import Belief


def usefulness(x: Tokens, beliefs: Sequence[Belief], answers: Sequence[Tokens | None]) -> float:
    """Returns the entropy of the answer for `x` in bits, given each belief's answer."""
    weights: dict[Tokens | None, float] = defaultdict(float)
    for belief, answer in zip(beliefs, answers, strict=True):
        weights[answer] += belief.weight
    return -sum(w * math.log2(w) for w in weights.values() if w)
