"""The one function from the sizes of the signs to the chance that an answer is right.

    fitted = exp(-hazards . sizes) * sigmoid(bias - slopes . sizes)
    chance = min(fitted, 1 - max(least_risks * sizes))

The hazards are for signs that can spoil an answer on their own, however many examples there are.
The slopes are for signs that multiply the odds of an error. No weight is negative, so the function
is monotone. `python -m benchmarks.fit_confidence` writes both to `chance.json`.
"""

import json
from collections.abc import Iterable
from importlib import resources
from typing import Any, NamedTuple

import numpy as np

from parametric_aug.proposers.signs import Doubt, Sign


class Weights(NamedTuple):
    """The function's parameters. `hazards` and `slopes` have an entry for each `Sign`."""

    bias: float
    hazards: np.ndarray
    slopes: np.ndarray


_STORED = json.loads(resources.files(__package__).joinpath("chance.json").read_text("utf-8"))

FITTED = Weights(_STORED["bias"], *np.array([_STORED["signs"][sign.name] for sign in Sign]).T)

SURE: float = _STORED["sure"]
"""The least confidence at which a theory is sure. Of such answers, 0.99 were right on families of
tasks that the fit left out."""

LOWEST_SURE = 0.9
"""`SURE` is never fitted below this, the threshold at which benchmarks count an answer as sure."""

_NEVER_SURE = 1.01 - LOWEST_SURE

LEAST_RISKS = {
    # What the examples never varied or reached is untested, however often that was harmless.
    **dict.fromkeys([Sign.UNLIKE, Sign.NEW_SHAPE, Sign.FIRST_REPEAT], _NEVER_SURE),
    **dict.fromkeys([Sign.IGNORED_WORD, Sign.IGNORED_UNIT, Sign.UNTESTED_CASE], _NEVER_SURE),
    **dict.fromkeys([Sign.NEW_ANSWER_SHAPE, Sign.NEW_ANSWER_CHARACTER], _NEVER_SURE),
    **dict.fromkeys([Sign.NEW_ANSWER_SIZE, Sign.FEW_EXAMPLES], _NEVER_SURE),
    **dict.fromkeys([Sign.NEAR_EXCEPTION, Sign.UNLABELLED_GROUP], _NEVER_SURE),
    Sign.NO_RULE: 2 * _NEVER_SURE,  # Its size is a half where a theory is no likelier than none.
    # The sizes of these are chances already.
    **dict.fromkeys([Sign.OUTVOTED, Sign.EXCEPTIONS, Sign.LONE_CASES], 1.0),
    # The rule of succession, with a margin since the search picked the rule to fit. A Boolean
    # function is then sure from about 15 examples of its rarer label.
    Sign.FEW_DISTINCT_OUTPUTS: 1.4,
    Sign.SPECIAL_TOKEN: 0.5,  # Even odds that the shortest programs hide a special token.
}
"""The chance of an error that a sign of size 1 leaves at least, whatever the fit says."""

_LEAST_RISKS = np.array([LEAST_RISKS.get(sign, 0.0) for sign in Sign])
_TINY = 1e-9


def fitted_chance(sizes: Any, weights: Weights) -> Any:
    """Returns `chance` without the cap from `LEAST_RISKS`."""
    xp = sizes.__array_namespace__()
    hazards, slopes = (xp.broadcast_to(w, sizes.shape) for w in (weights.hazards, weights.slopes))
    log_odds = weights.bias - (sizes * slopes).sum(axis=-1)
    return xp.exp(-(sizes * hazards).sum(axis=-1) - xp.logaddexp(0.0, -log_odds))


def chance(sizes: Any, weights: Weights = FITTED) -> Any:
    """Returns `float[...]` for `float[..., len(Sign)]`, which is a NumPy or a JAX array."""
    xp = sizes.__array_namespace__()
    least_risk = (sizes * xp.broadcast_to(_LEAST_RISKS, sizes.shape)).max(axis=-1)
    return xp.minimum(fitted_chance(sizes, weights), 1 - least_risk)


def sizes_of(doubts: Iterable[Doubt]) -> list[float]:
    """Returns the size of each sign: the largest that one of the doubts gives it."""
    sizes = [0.0] * len(Sign)
    for sign, size, _ in doubts:
        sizes[sign] = max(sizes[sign], size)
    return sizes


def vote_sizes(agreeing: Any, dissenting: Any) -> dict[Sign, Any]:
    """Returns the sizes for the shares of the posterior behind an answer, and behind others.

    The rest of the posterior gives no answer. The shares are numbers or arrays. The square root
    lets a light rival count, as it shows that the examples leave the case open.
    """
    return {
        Sign.OUTVOTED: dissenting / (agreeing + dissenting + _TINY),
        Sign.DISSENT: dissenting**0.5,
        Sign.SILENCE: abs(1 - agreeing - dissenting),
    }
