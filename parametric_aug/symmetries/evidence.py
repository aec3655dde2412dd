"""The test of one candidate, on examples that the networks were not trained on.

If a change commutes with the function, a network contradicts the changed examples no more than the
real ones. The test compares the two for each example, so that hard examples cancel out. It counts
contradictions and not the loss, which falls under any change that merely regularises.
"""

import math
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from parametric_aug.symmetries.examples import Example, Space, output_mask
from parametric_aug.symmetries.learner import forward

HOLDS, REFUTED, NOT_SETTLED = "holds", "refuted", "not settled"

_SLACK = 0.015, 0.1
"""The excess that a true change may cause by making inputs unusual, as `a + b * real`."""

_TOLERANCE = 0.12, 0.3
"""The excess that the examples must rule out before a change holds, likewise."""

_TO_REFUTE, _TO_DOUBT, _TO_WITHDRAW, _TO_RULE_OUT = 3.0, 1.5, 2.5, 2.0
"""How many standard errors each decision takes."""


class Evidence(NamedTuple):
    """The verdict on a candidate, which is "holds", "refuted" or "not settled", and its grounds.

    The numbers are None unless networks gave the verdict.

    Attributes:
        verdict: one of the three.
        reason: the grounds, in words.
        real: the mean number of contradictions in a real example.
        excess: how many more there are in a changed one.
        error: the standard error of `excess`.
    """

    verdict: str
    reason: str
    real: float | None = None
    excess: float | None = None
    error: float | None = None

    @property
    def exceeds_slack(self) -> bool:
        """Whether the excess is more than a true change causes, if perhaps only by chance."""
        return (self.excess or 0) > _SLACK[0] + _SLACK[1] * (self.real or 0)


class Scores(NamedTuple):
    """For each example, the mean over its labels of a network's contradiction and of its error."""

    contradictions: Any
    errors: Any


def score(params: Any, space: Space, batch: Example) -> Scores:
    """Compares a network with the labels of a batch.

    A contradiction is the squared lead of the network's choice over the label, in probability. It
    is 1 if the network is sure of another answer, and near 0 in a close call. For a scalar it is
    the error in standard deviations, up to 1.
    """
    result = forward(params, space, batch.x, batch.mask)
    if space.outputs == "scalar":
        errors = jnp.minimum(abs(result - batch.y) / space.output_spread, 1)
        return Scores(errors, errors)
    probabilities = jax.nn.softmax(result)
    of_label = (probabilities * jax.nn.one_hot(batch.y, result.shape[-1])).sum(axis=-1)
    lead = probabilities.max(axis=-1) - of_label
    axes, mask = tuple(range(1, lead.ndim)), output_mask(batch.mask, space.outputs)
    return Scores(jnp.mean(lead**2, axes, where=mask), jnp.mean(lead > 0, axes, where=mask))


def skill(errors: np.ndarray, examples: Example, space: Space) -> float:
    """Returns the share of a blind guess's errors that the networks avoid.

    The guess is the best of: the commonest label, each item itself, and the input grid. A network
    that does no better contradicts real and changed examples alike, whatever the change.
    """
    x, y, mask = examples
    if space.outputs == "scalar":
        blind = np.minimum(abs(y - np.median(y)) / space.output_spread, 1).mean()
    else:
        real = np.broadcast_to(output_mask(mask, space.outputs), y.shape)
        guesses: list[Any] = [np.bincount(y[real]).argmax()]
        if space.outputs in ("pointer", "grid"):
            guesses.append(x if space.outputs == "grid" else np.arange(y.shape[1]))
        axes = tuple(range(1, y.ndim))
        blind = min(np.mean(y != guess, axes, where=real).mean() for guess in guesses)
    return float(1 - errors.mean() / blind) if blind else 0.0


def compare(real: np.ndarray, changed: np.ndarray, held_before: bool = False) -> Evidence:
    """Judges a change by the contradictions in each example before it and after it.

    Args:
        real: `float[examples]`.
        changed: `float[examples]`, for the same examples.
        held_before: whether the change has passed once. It then keeps its verdict unless the
            excess is clear, so that testing it again does not lose it by chance.

    >>> real = np.tile([0.0, 0.0, 0.0, 1.0], 25)
    >>> compare(real, real).verdict, compare(real, real + 0.5).verdict
    ('holds', 'refuted')
    >>> compare(real[:8], real[:8]).verdict
    'not settled'
    """
    count, level, differences = len(real), float(real.mean()), changed - real
    excess, error = float(differences.mean()), float(differences.std()) / math.sqrt(count)
    slack, tolerance = (base + share * level for base, share in (_SLACK, _TOLERANCE))
    # Even if no example differs, one more might have, which `1 / count` allows for.
    safe_error = math.hypot(error, 1 / count)
    if excess > slack + _TO_REFUTE * safe_error:
        verdict, reason = REFUTED, "the networks contradict changed examples more than real ones"
    elif excess > slack + (_TO_WITHDRAW if held_before else _TO_DOUBT) * error:
        verdict, reason = NOT_SETTLED, "the networks contradict changed examples a little more"
    elif excess + _TO_RULE_OUT * safe_error > tolerance and not held_before:
        verdict, reason = NOT_SETTLED, "the examples are too few to rule out a fault"
    else:
        verdict, reason = HOLDS, "the networks agree with changed examples as with real ones"
    return Evidence(verdict, reason, level, excess, error)
