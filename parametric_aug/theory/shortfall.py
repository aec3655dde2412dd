"""Says why a theory can give few new examples at some length."""

import itertools
import random
from collections import Counter
from collections.abc import Callable, Sequence

from parametric_aug.examples import Tokens
from parametric_aug.inputs import InputModel

_TRIALS, _TRIAL_TOKENS = 300, 2**15
_FEW = 0.5
"""A smaller share of valid rows is worth a warning."""


def _trials(model: InputModel, length: int) -> list[Tokens]:
    count = min(_TRIALS, 8 + _TRIAL_TOKENS // max(length, 1))
    return list(itertools.islice(model.draw(random.Random(0), length), count))


def why_few(
    model: InputModel, explain: Callable[[Sequence[Tokens]], list[str]], length: int
) -> str:
    """Returns the main reason that new examples of a length run out. See `shortfall`."""
    if not (trials := _trials(model, length)):
        return f"no new input of the format is that long: {model}"
    reasons = Counter(explain(trials))
    if reasons.total() > _FEW * len(trials):
        return reasons.most_common(1)[0][0]
    return f"the format has few other inputs that are so long: {model}"


def shortfall(
    model: InputModel,
    explain: Callable[[Sequence[Tokens]], list[str]],
    length: int,
    pool: int | None,
) -> str | None:
    """Returns what `sample` gives and why, or `None` if it gives plenty.

    Args:
        model: draws the inputs.
        explain: gives the reason for each of some inputs that makes no valid row.
        length: the inputs' length.
        pool: how many examples `sample` draws from, or `None` if it makes each afresh.
    """
    if pool is not None and pool >= _TRIALS:
        return None
    trials = _trials(model, length)
    reasons = Counter(explain(trials))
    share = 1 - reasons.total() / len(trials) if trials else 0
    if pool != 0 and (share >= _FEW or not reasons):
        return None
    if pool is None:
        amount = f"only about {share:.0%} valid rows" if share else "next to no valid row"
    else:
        amount = f"only {pool} distinct rows" if pool else "no valid row"
    if reasons:
        return f"{amount} at length {length}, as {reasons.most_common(1)[0][0]}"
    return f"{amount} at length {length}, as no new input of the format is that long: {model}"
