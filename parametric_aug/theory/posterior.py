"""From the searches' fits to weights, and from weights to a vote on an answer."""

import itertools
import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from parametric_aug.examples import Value
from parametric_aug.inputs import InputModel
from parametric_aug.proposers.answers import answers_of, with_exceptions
from parametric_aug.proposers.conventions import with_other_conventions
from parametric_aug.proposers.hypothesis import Fit, Hypothesis
from parametric_aug.proposers.program import Program
from parametric_aug.theory.confidence.evidence import is_trivial
from parametric_aug.values.noise import MARGIN, Dataset

_NO_RULE_BITS, _SEARCH_PENALTY = 6.0, 0.2
"""Users bring functions, so "none of these" starts this far behind. But the noise model misses some
regularities, which a long hypothesis can exploit, so it must save this share of its cost again."""

_PROGRAM_CEILING, _TABLE_CEILING = 1000.0, 60.0
"""The most bits that are penalised so. A table's cost says little about the search for it."""

_LEAD_SHARE = 1 / 3
"""Only so much of a lead for "none of these" counts. A hypothesis that trails it is often right."""

_MAX_BELIEFS = 32
_MIN_WEIGHT = 2e-4
_MERGING_PROBES = 200

_NEGLIGIBLE = 0.004
"""The total weight of the rivals that a theory of text leaves out. It has many that are alike."""


class Belief(NamedTuple):
    """A hypothesis that a theory keeps.

    Attributes:
        hypothesis: the hypothesis.
        weight: its posterior probability. What the weights lack of 1 belongs to "none of these".
        exceptions: the indices of the distinct examples that it gets wrong.
    """

    hypothesis: Hypothesis
    weight: float
    exceptions: tuple[int, ...] = ()


class Vote(NamedTuple):
    """The likeliest output, and the shares of the beliefs' weight behind it and behind others."""

    output: Value | None
    agreeing: float
    dissenting: float


def vote(beliefs: Sequence[Belief], answers: Sequence[Value | None]) -> Vote:
    """Weighs the beliefs' answers for one input."""
    if answers and answers[0] is not None and answers.count(answers[0]) == len(answers):
        return Vote(answers[0], 1.0, 0.0)
    weights: dict[Value | None, float] = defaultdict(float)
    for belief, answer in zip(beliefs, answers, strict=True):
        weights[answer] += belief.weight
    total = sum(weights.values())
    silent = weights.pop(None, 0.0)
    if not weights:
        return Vote(None, 0.0, 0.0)
    agreeing = weights.pop(output := max(weights, key=weights.__getitem__))
    # If the best hypothesis has no answer, that speaks against any rival's.
    dissenting = sum(weights.values()) + silent * (answers[0] is None)
    return Vote(output, agreeing / total, dissenting / total)


class _Scored(NamedTuple):
    total: float
    fit: Fit


def _merged(data: Dataset, fits: Sequence[Fit], new_inputs: Sequence[Value]) -> list[list[Fit]]:
    """Groups the fits that give the same answers on many new inputs, and on the given ones."""
    compared = [fit for fit in fits if not fit.hypothesis.stands_alone]
    groups: dict[object, list[Fit]] = {
        number: [fit] for number, fit in enumerate(fits) if fit.hypothesis.stands_alone
    }
    inputs = [
        data.pairs[index][0] for index in data.order[:: 1 + len(data.order) // _MERGING_PROBES]
    ]
    inputs += new_inputs
    answers = answers_of([fit.hypothesis for fit in compared], inputs, data.kinds)
    for fit, row in zip(compared, answers, strict=True):
        groups.setdefault(tuple(row), []).append(fit)
    return list(groups.values())


def _scored(data: Dataset, fits: Sequence[Fit], model: InputModel) -> list[_Scored]:
    """Returns a fit for each group that answers alike, with the group's total cost, best first."""
    # A user may ask about any input, so rivals that differ outside the format are kept apart too.
    probes = model.probes(_MERGING_PROBES)
    groups = _merged(data, fits, probes + model.strangers(_MERGING_PROBES))
    # A program stands for its group, as it says the most and can run under jit.
    leaders = [
        min(g, key=lambda f: (not isinstance(f.hypothesis, Program), f.bits)) for g in groups
    ]
    scored = []
    for leader, group in zip(with_exceptions(data, leaders), groups, strict=True):
        least = min(fit.bits for fit in group)
        bits = least - math.log2(sum(2 ** (least - fit.bits) for fit in group))
        scored.append(
            _Scored(bits + data.data_bits(leader.wrong or {}), leader._replace(bits=least))
        )
    scored = sorted((s for s in scored if s.total < math.inf), key=lambda entry: entry.total)
    return [_Scored(*entry) for entry in with_other_conventions(data, scored, probes)]


def _odds_of_no_rule(best: Fit, saving: float) -> float:
    """Returns the odds of "none of these" against the best hypothesis."""
    searched = min(
        best.bits, _PROGRAM_CEILING if isinstance(best.hypothesis, Program) else _TABLE_CEILING
    )
    lead = _SEARCH_PENALTY * searched - _NO_RULE_BITS - saving
    return 2 ** min(lead, lead * _LEAD_SHARE)


def _without_lightest(beliefs: list[Belief], negligible: float) -> list[Belief]:
    """Drops rivals of so much weight in all. Each is run on every input, so that saves time."""
    tails = itertools.accumulate(belief.weight for belief in reversed(beliefs[1:]))
    return beliefs[: len(beliefs) - sum(tail < negligible for tail in tails)]


class Posterior(NamedTuple):
    """The beliefs, heaviest first, the bits that the best saves over no theory, and its cost."""

    beliefs: list[Belief]
    saving: float
    bits: float = 0.0


def weigh(data: Dataset, fits: Sequence[Fit], model: InputModel, stated: bool = False) -> Posterior:
    """Returns the posterior over some hypotheses.

    If `stated`, the user vouches for the form of the hypotheses: none of them may have an
    exception, and no weight is kept for "none of these".
    """
    if not (scored := [s for s in _scored(data, fits, model) if not (stated and s.fit.wrong)]):
        return Posterior([], -math.inf)
    best, saving = scored[0], data.baseline_bits - scored[0].total
    # The noise model expects outputs that are all alike or unchanged too, so it casts no doubt.
    is_granted = stated or (not best.fit.wrong and is_trivial([data.pairs[i] for i in data.order]))
    if saving < -MARGIN and not is_granted:
        return Posterior([], saving)
    odds = [2 ** (best.total - total) for total, _ in scored]
    all_odds = sum(odds) + (0 if is_granted else _odds_of_no_rule(best.fit, saving))
    beliefs = [
        Belief(fit.hypothesis, odd / all_odds, tuple(sorted(fit.wrong or ())))
        for odd, (_, fit) in zip(odds[:_MAX_BELIEFS], scored, strict=False)
        if odd >= _MIN_WEIGHT
    ]
    beliefs = _without_lightest(beliefs, _NEGLIGIBLE * data.kinds.are_text)
    return Posterior(beliefs, saving, best.total - data.data_bits(best.fit.wrong or {}))
