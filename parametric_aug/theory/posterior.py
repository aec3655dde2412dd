"""From the searches' fits to weights, and from weights to a confidence and a decision."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from rapidfuzz.distance import Levenshtein

from parametric_aug.examples import Tokens
from parametric_aug.inputs import InputModel
from parametric_aug.theory.coding import PRICES, Code
from parametric_aug.theory.hypothesis import Fit, Hypothesis
from parametric_aug.theory.probes import arbitrary_probes, probes
from parametric_aug.theory.program import Program, run_programs


@dataclass(frozen=True)
class Doubts:
    """The chances that a hypothesis fails in a way that none of its rivals describes.

    `python -m benchmarks.calibration` shows how well they serve.

    Attributes:
        unseen_case: the function has a special case that no example shows. The chance that an
            input falls under it is this, divided by two more than the number of examples.
        unseen_case_per_bit: how that grows with the hypothesis's price, since a long hypothesis
            is likelier to be a near miss.
        thin_case: a case split has the wrong condition. The chance is this, divided by one more
            than the square of the number of examples on its smaller side.
        real_slip: an exception that looks like a slip of the pen is the function's own doing.
        real_exception: the same for any other exception.
        most_wrong: the largest share of labels that can be wrong. Past it, exceptions are real.
        first_tie: an input repeats a token, which no example does. Nothing then tells a function
            from the same function without repeats.
        unlike_input: an input does not have the format of the examples. `python -m
            benchmarks.inputs --part=strangers` shows how often the answer is then wrong.
    """

    unseen_case: float = 0.08
    unseen_case_per_bit: float = 0.004
    thin_case: float = 0.4
    real_slip: float = 0.2
    real_exception: float = 0.9
    most_wrong: float = 0.3
    first_tie: float = 0.15
    unlike_input: float = 0.5


DOUBTS = Doubts()

SURE = 0.93
"""The least confidence at which a theory is sure of an answer."""

MAX_DISSENT = 0.02
"""The most weight that may stand behind other answers when a theory is sure."""

_MAX_BELIEFS = 32
_MIN_WEIGHT = 2e-4
_PROBES = 200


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
    """

    hypothesis: Hypothesis
    weight: float
    trust: float
    exceptions: tuple[int, ...] = ()


class Verdict(NamedTuple):
    """The likeliest output, the chance that it is right, and the weight behind other outputs."""

    output: Tokens | None
    confidence: float
    dissent: float


def answers_of(hypotheses: Sequence[Hypothesis], xs: Sequence[Tokens]) -> list[list[Tokens | None]]:
    """Returns each hypothesis's answer for each input."""
    programs = iter(run_programs([h for h in hypotheses if isinstance(h, Program)], xs))
    return [next(programs) if isinstance(h, Program) else h.answer_all(xs) for h in hypotheses]


def vote(beliefs: Sequence[Belief], answers: Sequence[Tokens | None], stated: bool) -> Verdict:
    """Weighs the beliefs' answers for one input.

    Stated laws hold together, so one that leaves an output open casts no doubt on another's answer.
    """
    support: dict[Tokens, float] = defaultdict(float)
    weights: dict[Tokens, float] = defaultdict(float)
    for belief, answer in zip(beliefs, answers, strict=True):
        if answer is not None:
            support[answer] += belief.weight * belief.trust
            weights[answer] += belief.weight
    if not support:
        return Verdict(None, 0.0, 0.0)
    output, total = max(support, key=support.__getitem__), sum(weights.values())
    scale = total if stated else 1.0
    return Verdict(output, min(support[output] / scale, 1.0), (total - weights[output]) / scale)


def _slips(code: Code, wrong: Mapping[int, Tokens | None]) -> int:
    """Counts the exceptions that look like faults of labelling, not like a special case.

    The sign of a slip is a stray token, which neither the input nor the answer holds. Alone, an
    exception is a slip if it replaces a token or two by strays. Several exceptions say more, since
    a special case would treat them alike: if one has a stray and they differ in kind, the labels
    are noisy. Small edits are then slips too, as are strays where the function only copies.
    """
    strays, near, growth = {}, {}, {}
    for index, answer in wrong.items():
        if answer is not None:
            x, y = code.pairs[index]
            strays[index] = frozenset(y) - {*x, *answer}
            near[index] = Levenshtein.distance(answer, y) <= 2
            growth[index] = len(y) - len(answer)
    if not any(strays.values()) or len({(strays[i], growth[i]) for i in strays}) < 2:
        return sum(near[i] and not growth[i] for i in strays if strays[i])
    agreeing = (code.pairs[index] for index in code.order if index not in wrong)
    copies = all(set(y) <= set(x) for x, y in agreeing)
    return sum(near[i] or (copies and bool(strays[i])) for i in strays)


def _rarest_case(code: Code, hypothesis: Hypothesis) -> float:
    """Returns how many examples fall on the smaller side of a case split, or infinity."""
    if not isinstance(hypothesis, Program) or hypothesis.term.stage != "case":
        return math.inf
    inputs = [code.pairs[index][0] for index in code.order]
    passing = Program(hypothesis.term.operands[0]).answer_all(inputs).count((1,))
    return min(passing, len(inputs) - passing)


def _trust(code: Code, fit: Fit) -> float:
    count, bits, wrong = len(code.order), fit.bits, fit.wrong
    unseen = (DOUBTS.unseen_case + DOUBTS.unseen_case_per_bit * min(bits, 60)) / (count + 2)
    unseen += DOUBTS.thin_case / (1 + _rarest_case(code, fit.hypothesis) ** 2)
    if not wrong:
        return 1 - unseen
    slips = _slips(code, wrong) / len(wrong)
    real = slips * DOUBTS.real_slip + (1 - slips) * DOUBTS.real_exception
    excess = min(max(2 * (len(wrong) - 0.5) / count / DOUBTS.most_wrong - 1, 0), 1)
    return (1 - unseen) * (1 - (real + (1 - real) * excess) * len(wrong) / count)


class _Priced(NamedTuple):
    total: float
    fit: Fit


def _merged(code: Code, fits: Sequence[Fit], new_inputs: Sequence[Tokens]) -> list[list[Fit]]:
    """Groups the fits that give the same answers on many new inputs, and on the given ones."""
    compared = [fit for fit in fits if fit.hypothesis.kind != "grammar"]
    groups: dict[object, list[Fit]] = {
        number: [fit] for number, fit in enumerate(fits) if fit.hypothesis.kind == "grammar"
    }
    inputs = [code.pairs[index][0] for index in code.order[:: 1 + len(code.order) // _PROBES]]
    inputs += new_inputs
    answers = answers_of([fit.hypothesis for fit in compared], inputs)
    for fit, row in zip(compared, answers, strict=True):
        groups.setdefault(tuple(row), []).append(fit)
    return list(groups.values())


def with_exceptions(code: Code, fits: Sequence[Fit]) -> list[Fit]:
    """Fills in `wrong`, by running the hypotheses that lack it on every distinct example."""
    unchecked = [fit.hypothesis for fit in fits if fit.wrong is None]
    answers = iter(answers_of(unchecked, [code.pairs[index][0] for index in code.order]))
    checked = []
    for fit in fits:
        if fit.wrong is None:
            rows = zip(code.order, next(answers), strict=True)
            fit = fit._replace(wrong={i: y for i, y in rows if y != code.pairs[i][1]})
        checked.append(fit)
    return checked


def _with_masked_stages(code: Code, fits: Sequence[Fit], probed: Sequence[Tokens]) -> list[Fit]:
    """Adds the price of an idle stage where a later stage hides all that an earlier one does.

    "The odd items of x without repeats" pays it if the examples repeat only even items. The search
    has already priced the stages that change nothing at all. A stage that shows only at other
    lengths does not pay, as the examples say nothing about those.
    """
    terms = {f.hypothesis.term for f in fits if isinstance(f.hypothesis, Program)}
    inputs = [code.pairs[index][0] for index in code.order[:_PROBES]]
    candidates = [
        (term, part, simpler)
        for term in terms
        for part in term.parts()
        if part.operands
        for simpler in term.replaced(part, part.operands[0])
        if simpler in terms
    ]
    needed = list({t for term, p, simpler in candidates for t in (term, simpler, p, p.operands[0])})
    rows = dict(zip(needed, run_programs(list(map(Program, needed)), inputs), strict=True))
    hidden = [
        (Program(term), Program(simpler))
        for term, part, simpler in candidates
        if rows[term] == rows[simpler] and rows[part] != rows[part.operands[0]]
    ]
    lengths = set(map(len, inputs))
    others = [x for x in probed if len(x) in lengths]
    programs = list({program for pair in hidden for program in pair})
    answers = dict(zip(programs, run_programs(programs, others), strict=True))
    masked = {program for program, simpler in hidden if answers[program] != answers[simpler]}
    return [
        fit._replace(bits=fit.bits + PRICES.idle)
        if isinstance(fit.hypothesis, Program) and fit.hypothesis in masked
        else fit
        for fit in fits
    ]


def weigh(
    code: Code, fits: Sequence[Fit], model: InputModel, stated: bool = False
) -> tuple[list[Belief], float]:
    """Returns the beliefs, heaviest first, and the bits that the best saves over no theory.

    If `stated`, the user vouches for the form of the hypotheses: none of them may have an
    exception, and no weight is kept for "none of these".
    """
    well_formed = probes(model, _PROBES)
    # A user may ask about any list, so rivals that differ outside the format are kept apart too.
    arbitrary = [] if model.uniform else arbitrary_probes(model, _PROBES)
    groups = _merged(code, _with_masked_stages(code, fits, well_formed), well_formed + arbitrary)
    # A program stands for its group, as it says the most and can run under jit.
    heads = [min(g, key=lambda f: (f.hypothesis.kind != "program", f.bits)) for g in groups]
    priced = []
    for head, group in zip(with_exceptions(code, heads), groups, strict=True):
        least = min(fit.bits for fit in group)
        bits = least - math.log2(sum(2 ** (least - fit.bits) for fit in group))
        if not (stated and head.wrong):
            priced.append(
                _Priced(bits + code.data_bits(head.wrong or {}), head._replace(bits=least))
            )
    if not priced:
        return [], -math.inf
    priced.sort(key=lambda entry: entry.total)
    best, saving = priced[0], code.baseline_bits - priced[0].total
    odds = [2 ** (best.total - total) for total, _ in priced]
    doubt = code.doubt_bits(best.fit.bits, not isinstance(best.fit.hypothesis, Program))
    # Outputs that follow no rule still match an answer now and then, and that part is no doubt.
    lucky = 2 ** (-code.baseline_bits / len(code.order))
    none = 0 if stated else 2 ** min(doubt - saving, 1000) * (1 - lucky)
    if not stated and saving < -PRICES.margin:
        return [], saving
    beliefs = [
        Belief(
            fit.hypothesis,
            odd / (sum(odds) + none),
            1.0 if stated else _trust(code, fit),
            tuple(sorted(fit.wrong or ())),
        )
        for odd, (_, fit) in zip(odds, priced, strict=True)
        if odd >= _MIN_WEIGHT
    ]
    return beliefs[:_MAX_BELIEFS], saving
