"""The search for programs: it goes deeper in rounds, and stops when the answer is clear."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from parametric_aug.proposers.bands import banded_programs
from parametric_aug.synthesis.evaluation import Scope
from parametric_aug.synthesis.pcfg import Frame
from parametric_aug.synthesis.primitives import Column
from parametric_aug.synthesis.prior import Prior
from parametric_aug.synthesis.search.bank import Bank
from parametric_aug.synthesis.search.budget import Budget
from parametric_aug.synthesis.search.goals import Goal
from parametric_aug.synthesis.search.thresholds import other_thresholds
from parametric_aug.synthesis.search.workspace import Workspace
from parametric_aug.synthesis.terms import Term
from parametric_aug.values.noise import MARGIN

_SEARCHED, _ATTEMPTS = 12, 3
"""The search works on at most this many examples. It starts again with those that it gets wrong."""

_JUDGED, _JUDGED_TOKENS = 200, 2500
"""Terms are ranked on at most this much. `infer` then runs the best on all the examples."""

_SHORT = 12
"""Examples up to this length are preferred, as they are quicker to search on."""

_ROUNDS = (
    (9, 0),
    (13, 2),
    (17, 3),
    (19, 3),
    (21, 3),
    (23, 3),
    (24.5, 4),
    (26, 4),
    (28, 4),
    (30, 4),
)
"""For each round, the cost up to which terms are enumerated, and how deeply witnesses nest."""

_USUAL, _LONG, _DOUBTFUL = 17, 19, 23
"""The search stops at one of these levels, by how much doubt the best program leaves."""

_RIVAL_BITS = 6
"""It goes this far past a short program, to meet each rival that could keep a theory unsure."""

_KEPT, _VARIED = 80, 8
"""How many programs are kept, and how many of them are varied to make rivals."""


class _Scored(NamedTuple):
    total: float
    bits: float
    term: Term
    wrong: tuple[int, ...]


class Round(NamedTuple):
    """Where the search stands: its best terms with their costs, and whether the result is clear."""

    found: list[tuple[Term, float]]
    is_clear: bool


def _spread(indices: Sequence[int], count: int, shift: float = 0.5) -> list[int]:
    """Returns `count` of the indices at even steps, or all if there are no more."""
    if len(indices) <= count:
        return list(indices)
    return [indices[int((i + shift) * len(indices) / count)] for i in range(count)]


class _Judge:
    """Scores terms on many of the examples, and keeps the best."""

    def __init__(self, prior: Prior) -> None:
        data = prior.data
        mean_length = sum(len(x) + 1 for x, _ in data.spelled) / len(data.pairs)
        count = int(np.clip(_JUDGED_TOKENS / mean_length, 2 * _SEARCHED, _JUDGED))
        self._data, self._prior, self.indices = data, prior, _spread(data.order, count)
        self.baseline = data.baseline_of(self.indices)
        self._bound, self._scored = self.baseline + MARGIN, dict[Term, _Scored | None]()

    def score(self, terms: Iterable[Term]) -> None:
        """Adds those that are near the best so far."""
        scope = Scope([self._data.pairs[index][0] for index in self.indices])
        for term in terms:
            if term not in self._scored and (bits := self._prior.cost(term)) <= self._bound:
                wrong = self._data.wrong(self.indices, scope(term))
                total = bits + self._data.data_bits(wrong)
                self._scored[term] = _Scored(total, bits, term, tuple(wrong))
                self._bound = min(self._bound, total + MARGIN)

    def ranked(self) -> list[_Scored]:
        """Returns the terms that are near the best, best first."""
        near = (s for s in self._scored.values() if s and s.total <= self._bound)
        return sorted(near, key=lambda scored: scored.total)[:_KEPT]

    def round(self, is_clear: bool) -> Round:
        """Returns those terms as the result of a round."""
        return Round([(scored.term, scored.bits) for scored in self.ranked()], is_clear)


def _is_clear(judge: _Judge, level: float, searched: Sequence[int]) -> bool:
    """Whether another round is unlikely to change the result."""
    if not (ranked := judge.ranked()):
        return False
    best = ranked[0]
    if judge.baseline - best.total < MARGIN:  # It explains little, so its rivals all matter.
        return level >= max(best.total + 2, min(best.total + _RIVAL_BITS, _USUAL))
    if wrong := set(best.wrong).intersection(searched):
        return level >= min(best.total, _LONG if len(wrong) == 1 else _DOUBTFUL)
    # A long program, above all one with a branch, may be a roundabout way to say a deeper term.
    has_branch = any(p.primitive and p.primitive.form == "conditional" for p in best.term.parts())
    longest = _DOUBTFUL if has_branch and best.bits > 3 * _LONG else _LONG
    return level >= max(min(best.bits + _RIVAL_BITS, _USUAL), min(best.bits - 6, longest))


def _rounds(prior: Prior, searched: list[int], judge: _Judge, budget: Budget) -> Iterator[bool]:
    """Searches on some examples. After each round, it yields whether the result is clear."""
    data, root = prior.data, prior.grammar.root
    space = Workspace(prior, [data.spelled[index] for index in searched], budget)
    inputs, outputs = zip(*(data.pairs[index] for index in searched), strict=True)
    bank = Bank(space, Scope(inputs, space.limit), Frame())
    tolerance = data.noisy * ((len(searched) + 2) // 5 + (len(searched) < len(data.order)))

    def charge(values: Column) -> float:
        return data.data_bits(data.wrong(searched, values))

    known, clear = (
        [term for term, type_ in prior.grammar.inputs.items() if type_ == root.type],
        False,
    )
    for level, depth in _ROUNDS:
        bound = data.baseline_of(searched) + MARGIN
        bank.grow(level, root.type)
        goal = Goal(bank, root, outputs, tolerance, bound, level - 2, depth, charge, is_main=True)
        goal.check(known)
        goal.solve()
        known = [solution.term for solution in goal.ranked(_KEPT)]
        judge.score(known)
        if (clear := _is_clear(judge, level, searched)) or budget.exhausted:
            break
        yield False
    # Rivals come from swapping a part for another term with the same values on the examples. A
    # rival has such parts too, so the best few are each varied in turn.
    varied: list[Term] = []
    for _ in range(_VARIED):
        if term := next((s.term for s in judge.ranked() if s.term not in varied), None):
            judge.score(bank.variants(term, _KEPT // 10 if varied else _KEPT // 2))
            varied.append(term)
    for term, _ in judge.round(clear).found[:1]:
        judge.score(other_thresholds(term, bank.scope))
    yield clear


def program_rounds(prior: Prior, budget: Budget) -> Iterator[Round]:
    """Searches for programs that fit the prior's examples, and yields the result of each round."""
    data, judge = prior.data, _Judge(prior)
    judge.score(banded_programs(prior))
    # The very shortest examples say too little, so they are left out if there are enough others.
    lengths = [len(data.spelled[index][0]) for index in data.order]
    longest = max(_SHORT, lengths[min(len(lengths), 2 * _SEARCHED) - 1])
    usable = [i for i, length in zip(data.order, lengths, strict=True) if length <= longest]
    rich = [index for index in usable if len(data.spelled[index][0]) > 2]
    searched = usable
    if len(usable) > _SEARCHED:
        searched = _spread(rich if len(rich) >= _SEARCHED else usable, _SEARCHED - 2)
    for attempts_left in reversed(range(_ATTEMPTS)):
        last = not attempts_left or len(searched) == len(data.order)
        yield from map(
            judge.round, _rounds(prior, searched, judge, budget.part(1 if last else 0.6))
        )
        ranked = judge.ranked()
        wrong = ranked[0].wrong if ranked else judge.indices
        unseen = [index for index in wrong if index not in searched]
        if last or budget.exhausted or not unseen:
            break
        # The next attempt has the shortest examples that the best term gets wrong, and new others.
        others = [index for index in usable if index not in wrong]
        hard = unseen[: _SEARCHED // 3] if len(others) >= _SEARCHED else _spread(unseen, _SEARCHED)
        searched = [*hard, *_spread(others, _SEARCHED - len(hard), 0.3 * attempts_left)]


def search_programs(prior: Prior, budget: Budget) -> Round:
    """Returns the last of `program_rounds`."""
    *_, last = program_rounds(prior, budget)
    return last
