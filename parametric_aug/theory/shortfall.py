"""Says why `Theory.sample` can give few valid rows at some length."""

import itertools
import random
from collections import Counter
from collections.abc import Callable, Sequence

from parametric_aug.examples import Tokens
from parametric_aug.inputs import InputModel

_TRIALS, _TRIAL_TOKENS = 300, 2**15
_FEW = 0.5
"""A smaller share of valid rows is worth a warning."""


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
    count = min(_TRIALS, 8 + _TRIAL_TOKENS // length)
    trials = list(itertools.islice(model.draw(random.Random(0), length), count))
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
