"""The one fitted function from the sizes of the signs to the chance that an answer is right.

    chance = exp(-hazards . sizes) * sigmoid(bias - slopes . sizes)

The first factor is for signs that can spoil an answer on their own, however many examples there
are. The second is for signs that multiply the odds of an error. No weight is negative, so the
function is monotone. `python -m benchmarks.fit_confidence` writes `chance.json`.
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


def chance(sizes: Any, weights: Weights = FITTED) -> Any:
    """Returns `float[...]` for `float[..., len(Sign)]`, which is a NumPy or a JAX array."""
    xp = sizes.__array_namespace__()
    hazards, slopes = (xp.broadcast_to(w, sizes.shape) for w in (weights.hazards, weights.slopes))
    log_odds = weights.bias - (sizes * slopes).sum(axis=-1)
    return xp.exp(-(sizes * hazards).sum(axis=-1) - xp.logaddexp(0.0, -log_odds))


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
    return {Sign.OUTVOTED: 1 - agreeing, Sign.DISSENT: dissenting**0.5}
