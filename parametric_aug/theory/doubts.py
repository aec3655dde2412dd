"""The chance that a hypothesis fails in a way that none of its rivals describes.

Each reason for doubt has a size, which the examples settle, and a rate. The hypothesis is trusted
with the chance `exp(-sum(rate * size))`, as in an additive hazards model.
"""

import json
import math
from collections import Counter
from collections.abc import Iterable, Mapping
from importlib import resources

from rapidfuzz.distance import Levenshtein

from parametric_aug.examples import Value
from parametric_aug.proposers.hypothesis import MOST_WRONG, UNLIKE_INPUT, Fit
from parametric_aug.proposers.program import Program, run_terms
from parametric_aug.synthesis.terms import Term
from parametric_aug.values.noise import Dataset
from parametric_aug.values.types import STR

FITTED_RATES: dict[str, float] = json.loads(
    resources.files(__package__).joinpath("doubts.json").read_text("utf-8")
)
"""`python -m benchmarks.fit_doubts` writes these."""

RATES = FITTED_RATES | {
    # Two examples are never enough to be sure, and three only of the shortest programs.
    "few_examples": 0.55,
    # Outputs of one or two kinds get a little less than Laplace's rule of succession allows.
    "few_labels": 1.4,
    # The fit sees only the default budget. A smaller one stops short of more true programs.
    "spent_budget": 1.0,
    # The fit's inputs are barely longer than its examples. On lists twice as long, a long program
    # is often a near miss. This rate keeps the developed list functions from being sure and wrong.
    "far_beyond": 1.0,
    # These are the chances that exceptions are the function's own doing, and so will recur.
    "slips": 0.2,
    "lone_exception": 0.5,
    "exceptions": 1.0,
    # On lists, a conditional's rivals already stand for the other tests that it could have.
    "branches": 0.0,
}

BEYOND = ("beyond", "far_beyond")
"""The reasons that hold only for an input that is longer than every example."""

SPECIAL_TOKEN = 0.3
"""The chance that the function treats some token specially, where the examples hint at that."""

FIRST_TIE = 0.15
"""The doubt for an input that repeats a token, where no example does. Nothing then tells a function
from the same function without repeats."""

NEW_SHAPE = 0.04
"""The doubt for text of a shape that no example has, where the examples have no one format."""

_SHORT_BITS = 40.0
"""Nine in ten of the solved tasks have a program that costs less."""

_FEW_UNANSWERED = 0.05
"""Among many wrong labels, a few fall on inputs that no other example resembles."""

_MANY, _MANY_IF_TRIVIAL = 6, 20
"""From so many examples up, a lone exception is likelier to be a wrong label than a rare case."""


def _typo_share(data: Dataset, wrong: Mapping[int, Value | None]) -> float:
    """Returns the share of the exceptions that differ from the answer in one character of several.

    A wrong number is always a token that the input lacks, so among numbers that shows nothing. Nor
    do typos that all fall in the same place, as a function that is off by one would make them.
    """
    places = []
    for index, value in ((index, value) for index, value in wrong.items() if value is not None):
        sides = data.kinds.output.spell(value), data.spelled[index][1]
        answer, label = ("".join(map(str, tokens)) for tokens in sides)
        if len(edits := Levenshtein.editops(answer, label)) == 1 and len(label) > 1:
            places.append(len(label) - edits.as_list()[0][2])
    return len(places) / len(wrong) if len(wrong) == 1 or len(set(places)) > 1 else 0.0


def _slip_share(data: Dataset, wrong: Mapping[int, Value | None]) -> float:
    """Returns the share of the exceptions that look like faults of labelling, not like a rare case.

    The sign of a slip is a stray token, which neither the input nor the answer holds. Alone, an
    exception is a slip if it replaces a token or two by strays. Several exceptions say more, since
    a rare case would treat them alike: if one has a stray and they differ in kind, the labels are
    noisy. Small edits are then slips too, as are strays where the function only copies, and another
    example's label where labels hardly ever recur.
    """
    if not wrong or len(wrong) > MOST_WRONG * len(data.order):
        return 0.0
    if not data.kinds.are_tokens and data.kinds.output.type != STR:
        return _typo_share(data, wrong)
    strays, near, growth = {}, {}, {}
    for index, value in wrong.items():
        if value is not None:
            (x, y), answer = data.spelled[index], data.kinds.output.spell(value)
            strays[index] = frozenset(y) - {*x, *answer}
            near[index] = Levenshtein.distance(answer, y) <= 2
            growth[index] = len(y) - len(answer)
    if not any(strays.values()) or len({(strays[i], growth[i]) for i in strays}) < 2:
        return float(len(wrong) == 1 and any(near[i] and strays[i] and not growth[i] for i in near))
    agreeing = [data.spelled[index] for index in data.order if index not in wrong]
    copies = all(set(y) <= set(x) for x, y in agreeing)
    labels = {y for _, y in agreeing}
    labels = labels if len(labels) >= max(0.9 * len(agreeing), _MANY_IF_TRIVIAL) else set()
    slips = (near[i] or (strays[i] and (copies or data.spelled[i][1] in labels)) for i in strays)
    return sum(map(bool, slips)) / len(wrong)


def _is_periodic_in_length(term: Term) -> bool:
    """Whether a term groups a list's items, or takes the remainder of a length or an index."""
    if not term.primitive or not term.primitive.periodic:
        return False
    names = {
        part.name or getattr(part.primitive, "name", None) for part in term.arguments[0].parts()
    }
    return bool(term.primitive.parameters[0].depth or names & {"i", "position", "length"})


def _branching(data: Dataset, fit: Fit) -> float:
    """Counts a program's conditionals. One counts more if few examples take one of its branches."""
    parts = fit.hypothesis.term.parts() if isinstance(fit.hypothesis, Program) else ()
    tests = [p.arguments[0] for p in parts if p.primitive and p.primitive.form == "conditional"]
    closed = [test for test in tests if test.closed]
    rows = run_terms(closed, [data.pairs[index][0] for index in data.order], data.kinds.input)
    return len(tests) + sum(2 / max(min(row.count(True), row.count(False)), 1) for row in rows)


class Doubts:
    """The reasons to doubt one hypothesis.

    Attributes:
        constant: whether the outputs that it gets right are all alike.
        unchanged: whether they all equal their inputs.
        sizes: the size of each reason.
    """

    def __init__(self, data: Dataset, fit: Fit, finished: bool) -> None:
        self._data, self._fit, self._finished = data, fit, finished
        self._rates = RATES | dict(fit.rates)
        self._wrong, count = fit.wrong or {}, len(data.order)
        self._agreeing = [data.pairs[i] for i in data.order if i not in self._wrong]
        labels = Counter(y for _, y in self._agreeing)
        self.constant = len(labels) == 1 < labels.total()
        is_label = self.constant or len(labels) == 2 < labels.total() - 1
        self.unchanged = all(x == y for x, y in self._agreeing)
        self._slips = _slip_share(data, self._wrong)
        # A table's cost grows with the examples that it holds, so it counts only up to a point.
        is_program, unseen = isinstance(fit.hypothesis, Program), 1 / (count + 2)
        length = min(fit.bits / _SHORT_BITS, 2 if is_program else 1)
        # The shortest programs need fewer examples, unless they do nothing with the input.
        # Beyond lists of tokens, there are too many ways to give one or two outputs for that.
        is_early = count < 3 and not data.kinds.are_tokens
        need = 1 if self.constant or self.unchanged or is_early else min(2.5 * length, 1)
        missed = -math.log(1 - len(self._wrong) / (count + 0.1))
        self.sizes = {
            "few_examples": need * min((2 / count) ** 4, 0.4),
            "unseen_case": unseen,
            "spent_budget": unseen * length * (not finished),
            "few_labels": is_label and 1 / (min(labels.values()) + 2),
            "slips": missed * self._slips,
            "lone_exception": missed
            * (1 - self._slips)
            * (len(self._wrong) == 1)
            * (1 + 2 * length**2),
            "exceptions": missed * (1 - self._slips) * (len(self._wrong) > 1),
            "branches": unseen * _branching(data, fit) if self._rates["branches"] else 0,
            "beyond": unseen * length,
            "far_beyond": unseen * length**2,
        }

    @property
    def trust(self) -> float:
        """The chance that an answer is right, for an input that is no longer than the examples."""
        return self._survival(name for name in self.sizes if name not in BEYOND)

    def _survival(self, reasons: Iterable[str]) -> float:
        return math.exp(-sum(self._rates[name] * self.sizes[name] for name in reasons))

    @property
    def factors(self) -> dict[str, float]:
        """The factors by which that falls for some inputs. `verdicts.py` applies them."""
        factors = {"longer": self._survival(BEYOND)}
        if self.unchanged or (self._wrong and self._slips < 1):
            factors["new_token"] = self._new_token_factor()
        term, parities = (
            getattr(self._fit.hypothesis, "term", None),
            {self._data.kinds.input.size(x) % 2 for x, _ in self._data.pairs},
        )
        if term and len(parities) == 1 and any(map(_is_periodic_in_length, term.parts())):
            factors["other_parity"] = 1 - UNLIKE_INPUT
        return factors

    def _new_token_factor(self) -> float:
        """Returns the factor for each token of an input that no right example holds.

        People seldom ask for a function that changes nothing, and an exception may be a rare case.
        A special token would be one of those not yet seen, whose number Chao's estimator gives.
        """
        counts = Counter(t for x, _ in self._agreeing for t in self._data.kinds.input.spell(x))
        once, twice = (list(counts.values()).count(times) for times in (1, 2))
        unseen = len(set(self._data.alphabet) - set(counts)), once * (once - 1) / (2 * twice + 2)
        return math.exp(-SPECIAL_TOKEN / max(1, *unseen))

    @property
    def blames_labels(self) -> bool:
        """Whether the exceptions are likelier to be wrong labels than what it fails to explain."""
        unanswered = sum(answer is None for answer in self._wrong.values())
        if not self._wrong or unanswered > _FEW_UNANSWERED * len(self._wrong):
            return False
        many = _MANY_IF_TRIVIAL if self.constant or self.unchanged else _MANY
        is_lone = len(self._wrong) == 1 and len(self._data.order) >= many
        looks_noisy = self._slips >= 0.5 and (len(self._wrong) > 1 or many == _MANY)
        # A long hypothesis from a search that was cut short is likely to be a near miss.
        is_settled = self._finished or self._fit.bits < _SHORT_BITS
        return (is_lone and looks_noisy) or (is_settled and (is_lone or looks_noisy))
