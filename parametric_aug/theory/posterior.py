"""From the searches' fits to weights, and from weights to a confidence and a decision."""

import itertools
import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from parametric_aug.examples import Value
from parametric_aug.inputs import InputModel
from parametric_aug.proposers.answers import answers_of, with_exceptions
from parametric_aug.proposers.hypothesis import Fit, Hypothesis
from parametric_aug.proposers.program import Program
from parametric_aug.theory.doubts import Doubts
from parametric_aug.values.noise import MARGIN, Dataset

SURE = 0.93
"""The least confidence at which a theory is sure of an answer."""

MAX_DISSENT = 0.02
"""The most weight that may stand behind other answers when a theory is sure."""

_NO_RULE_BITS, _SEARCH_PENALTY = 6.0, 0.2
"""Users bring functions, so "none of these" starts this far behind. But the noise model misses some
regularities, which a long hypothesis can exploit, so it must save this share of its cost again."""

_LEAD_SHARE = 1 / 3
"""Only so much of a lead for "none of these" counts. A hypothesis that trails it is often right."""

_MAX_BELIEFS = 32
_MIN_WEIGHT = 2e-4
_PROBES = 200

_NEGLIGIBLE = 0.004
"""The total weight of the rivals that a theory of text leaves out. It has many that are alike."""


def is_sure(confidence: Any, dissent: Any) -> Any:
    """Returns whether an answer is fit to train on. It takes numbers or arrays.

    Confidence alone is not enough. A rival of small weight may be the truth, and then the answers
    that it disputes are all wrong together.
    """
    return (confidence >= SURE) & (dissent <= MAX_DISSENT)


class Belief(NamedTuple):
    """A hypothesis that a theory keeps.

    Attributes:
        hypothesis: the hypothesis.
        weight: its posterior probability. What the weights lack of 1 belongs to "none of these".
        trust: the chance that its answer is right, if it is the best description of the function.
        exceptions: the indices of the distinct examples that it gets wrong.
        factors: scale `trust` for an input that is "longer" than every example, whose length has
            the "other_parity", and for each "new_token" that no right example holds.
        blames_labels: whether it takes the exceptions to be mislabelled.
    """

    hypothesis: Hypothesis
    weight: float
    trust: float
    exceptions: tuple[int, ...] = ()
    factors: Mapping[str, float] = {}
    blames_labels: bool = True


class Verdict(NamedTuple):
    """The likeliest output, the chance that it is right, and the weight behind other outputs."""

    output: Value | None
    confidence: float
    dissent: float


def vote(beliefs: Sequence[Belief], answers: Sequence[Value | None], stated: bool) -> Verdict:
    """Weighs the beliefs' answers for one input.

    Stated laws hold together, so one that leaves an output open casts no doubt on another's answer.
    """
    support: dict[Value, float] = defaultdict(float)
    weights: dict[Value, float] = defaultdict(float)
    for belief, answer in zip(beliefs, answers, strict=True):
        if answer is not None:
            support[answer] += belief.weight * belief.trust
            weights[answer] += belief.weight
    if not support:
        return Verdict(None, 0.0, 0.0)
    output, total = max(support, key=support.__getitem__), sum(weights.values())
    scale = total if stated else 1.0
    return Verdict(output, min(support[output] / scale, 1.0), (total - weights[output]) / scale)


class _Scored(NamedTuple):
    total: float
    fit: Fit


def _merged(data: Dataset, fits: Sequence[Fit], new_inputs: Sequence[Value]) -> list[list[Fit]]:
    """Groups the fits that give the same answers on many new inputs, and on the given ones."""
    compared = [fit for fit in fits if not fit.hypothesis.on_words]
    groups: dict[object, list[Fit]] = {
        number: [fit] for number, fit in enumerate(fits) if fit.hypothesis.on_words
    }
    inputs = [data.pairs[index][0] for index in data.order[:: 1 + len(data.order) // _PROBES]]
    inputs += new_inputs
    answers = answers_of([fit.hypothesis for fit in compared], inputs, data.kinds)
    for fit, row in zip(compared, answers, strict=True):
        groups.setdefault(tuple(row), []).append(fit)
    return list(groups.values())


def weigh(
    data: Dataset, fits: Sequence[Fit], model: InputModel, finished: bool, stated: bool = False
) -> tuple[list[Belief], float]:
    """Returns the beliefs, heaviest first, and the bits that the best saves over no theory.

    If `stated`, the user vouches for the form of the hypotheses: none of them may have an
    exception, and no weight is kept for "none of these".
    """
    # A user may ask about any input, so rivals that differ outside the format are kept apart too.
    groups = _merged(data, fits, model.probes(_PROBES) + model.strangers(_PROBES))
    # A closed form stands for its group, as it says the most.
    leaders = [min(g, key=lambda f: (f.hypothesis.kind == "laws", f.bits)) for g in groups]
    scored = []
    for leader, group in zip(with_exceptions(data, leaders), groups, strict=True):
        least = min(fit.bits for fit in group)
        bits = least - math.log2(sum(2 ** (least - fit.bits) for fit in group))
        if not (stated and leader.wrong):
            scored.append(
                _Scored(bits + data.data_bits(leader.wrong or {}), leader._replace(bits=least))
            )
    if not (scored := [entry for entry in scored if entry.total < math.inf]):
        return [], -math.inf
    scored.sort(key=lambda entry: entry.total)
    best, saving = scored[0], data.baseline_bits - scored[0].total
    odds = [2 ** (best.total - total) for total, _ in scored]
    doubts = [Doubts(data, fit, finished) for _, fit in scored[:_MAX_BELIEFS]]
    # The noise model expects outputs that are all alike or unchanged too, so it casts no doubt.
    is_trivial = not best.fit.wrong and (doubts[0].constant or doubts[0].unchanged)
    if saving < -MARGIN and not stated and not is_trivial:
        return [], saving
    # A table's cost says little about how hard it was searched for, so its penalty has a ceiling.
    cost = min(best.fit.bits, 1000 if isinstance(best.fit.hypothesis, Program) else 60)
    lead = _SEARCH_PENALTY * cost - _NO_RULE_BITS - saving
    none = 0 if stated or is_trivial else 2 ** min(lead, lead * _LEAD_SHARE)
    beliefs = []
    for odd, (_, fit), doubt in zip(odds, scored, doubts, strict=False):
        belief = Belief(
            fit.hypothesis, odd / (sum(odds) + none), 1.0, tuple(sorted(fit.wrong or ()))
        )
        if not stated:
            belief = belief._replace(
                trust=doubt.trust,
                factors=doubt.factors,
                blames_labels=doubt.blames_labels,
            )
        if odd >= _MIN_WEIGHT:
            beliefs.append(belief)
    # Every rival is run on every input, so leaving out the lightest saves time.
    tails = list(itertools.accumulate(belief.weight for belief in reversed(beliefs[1:])))
    negligible = _NEGLIGIBLE * data.kinds.are_text
    return beliefs[: len(beliefs) - sum(tail < negligible for tail in tails)], saving
