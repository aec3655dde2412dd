"""The search for programs: it goes deeper in rounds, and stops when the answer is clear."""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from parametric_aug.proposers.bands import banded_programs
from parametric_aug.proposers.order.model import predicted_emphasis
from parametric_aug.proposers.order.restarts import emphasis_for_restart, rewards
from parametric_aug.synthesis.evaluation import Scope
from parametric_aug.synthesis.pcfg import Frame
from parametric_aug.synthesis.primitives import Column
from parametric_aug.synthesis.prior import Prior
from parametric_aug.synthesis.search.bank import Bank
from parametric_aug.synthesis.search.budget import Budget
from parametric_aug.synthesis.search.goals import Goal
from parametric_aug.synthesis.search.thresholds import other_thresholds
from parametric_aug.synthesis.search.workspace import Emphasis, Workspace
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

_RESTART_ROUNDS = ((17, 3), (21, 3), (24, 4), (26, 4), (28, 4), (30, 4))
"""A restart takes larger strides, as the short programs are known not to fit."""

_PATIENCE = 700_000
"""The first start's steps of patience. A round about doubles the steps, so another would not end
within the default budget. No start has more, which bounds the memory."""

_RESTART_PATIENCE = 80_000
"""That of the shortest restart."""

_USUAL, _LONG, _DOUBTFUL = 17, 19, 23
"""The search stops at one of these levels, by how much doubt the best program leaves."""

_RIVAL_BITS = 6
"""It goes this far past a short program, to meet each rival that could keep a theory unsure."""

_PARTS_IN_RIVALS = 40_000
"""Bounds the memory of one program's rivals. With n parts, it has n rivals of n parts per alias."""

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

    @property
    def saving(self) -> float:
        """The bits that the best term saves, against having no theory."""
        return max((self.baseline - scored.total for scored in self.ranked()), default=-math.inf)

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


def _without_a_step(term: Term) -> Iterator[Term]:
    """Yields a term with each step of one argument left out. An emphasis may have slipped it in.

    Some are ill-typed. The judge drops those, as their cost is infinite.
    """
    steps = ((path, part) for path, part in term.places() if len(part.arguments) == 1)
    return (term.with_part(path, part.arguments[0]) for path, part in steps)


class _Start(NamedTuple):
    """How one start of the search goes.

    Attributes:
        emphasis: orders the terms.
        patience: it gives up after a round that ends past so many steps, if it has no good program.
        is_restart: if so, it takes larger strides, and looks only for exact programs. Those with
            exceptions are slower to look for, and the first start has found the short ones.
    """

    emphasis: Emphasis
    patience: float = math.inf
    is_restart: bool = False


class _Search:
    """One start of the search on some examples."""

    def __init__(
        self, prior: Prior, searched: list[int], judge: _Judge, budget: Budget, start: _Start
    ) -> None:
        self._data, self._searched, self._judge, self._start = prior.data, searched, judge, start
        spelled = [prior.data.spelled[index] for index in searched]
        self._space = Workspace(prior, spelled, budget, start.emphasis)
        inputs, self._outputs = zip(*(prior.data.pairs[index] for index in searched), strict=True)
        self._bank = Bank(self._space, Scope(inputs, self._space.limit), Frame())
        self.gave_up = False

    def _charge(self, values: Column) -> float:
        return self._data.data_bits(self._data.wrong(self._searched, values))

    def goal(self, level: float = 0, depth: int = 0) -> Goal:
        """Returns the goal of the whole task, for one round."""
        data, count = self._data, len(self._searched)
        tolerance = (count + 2) // 5 + (count < len(data.order))
        return Goal(
            self._bank,
            self._space.grammar.root,
            self._outputs,
            tolerance=tolerance if data.noisy and not self._start.is_restart else 0,
            bound=data.baseline_of(self._searched) + MARGIN,
            level=level - 2,
            depth=depth,
            charge=self._charge,
            is_main=True,
        )

    def rounds(self) -> Iterator[bool]:
        """Yields after each round whether the result is clear."""
        grammar, budget, judge = self._space.grammar, self._space.budget, self._judge
        known = [term for term, type_ in grammar.inputs.items() if type_ == grammar.root.type]
        if self._start.is_restart:
            known += (scored.term for scored in judge.ranked()[:1])
        last_step, clear = budget.used + self._start.patience, False
        for level, depth in _RESTART_ROUNDS if self._start.is_restart else _ROUNDS:
            self._bank.grow(level, grammar.root.type)
            goal = self.goal(level, depth)
            goal.check(known)
            goal.solve()
            known = [solution.term for solution in goal.ranked(_KEPT)]
            judge.score(known)
            # A restart shows nothing about programs with exceptions, as it looks for none.
            can_tell = goal.is_solved or not self._start.is_restart
            clear = can_tell and _is_clear(judge, level, self._searched)
            is_promising = can_tell and (clear or goal.is_solved or judge.saving >= MARGIN)
            self.gave_up = budget.used > last_step and not is_promising
            if clear or self.gave_up or budget.exhausted:
                break
            yield False
        self._add_rivals()
        yield clear

    def _add_rivals(self) -> None:
        """Swaps parts of the best programs for other terms with the same values on the examples.

        A rival has such parts too, so the best few are each varied in turn.
        """
        judge, varied = self._judge, list[Term]()
        for _ in range(_VARIED):
            if term := next((s.term for s in judge.ranked() if s.term not in varied), None):
                affordable = max(1, _PARTS_IN_RIVALS // len(list(term.parts())) ** 2)
                aliases = min(affordable, _KEPT // 10 if varied else _KEPT // 2)
                judge.score(self._bank.variants(term, aliases))
                judge.score(_without_a_step(term))
                varied.append(term)
        for scored in judge.ranked()[:1]:
            judge.score(other_thresholds(scored.term, self._bank.scope))


def _with_restarts(
    prior: Prior, searched: list[int], judge: _Judge, budget: Budget
) -> Iterator[bool]:
    """Searches in the order that the examples suggest, and then in others if that gives up."""
    predicted = predicted_emphasis(prior.grammar, [prior.data.pairs[i] for i in searched])
    search = _Search(prior, searched, judge, budget, _Start(predicted, _PATIENCE))
    yield from search.rounds()
    for number in itertools.count(1):
        if not search.gave_up or budget.exhausted:
            return
        rewarded = rewards(search.goal(), [scored.term for scored in judge.ranked()])
        emphasis = emphasis_for_restart(number, prior.grammar.dsl.primitives, predicted, rewarded)
        # Every second restart gets twice the steps, every fourth four times as many, and so on.
        patience = min(_RESTART_PATIENCE * (number & -number), _PATIENCE)
        search = _Search(prior, searched, judge, budget, _Start(emphasis, patience, True))
        yield from search.rounds()


def _in_the_priors_order(
    prior: Prior, searched: list[int], judge: _Judge, budget: Budget
) -> Iterator[bool]:
    return _Search(prior, searched, judge, budget, _Start({})).rounds()


def program_rounds(
    prior: Prior, budget: Budget, search: Callable[..., Iterator[bool]] = _with_restarts
) -> Iterator[Round]:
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
        yield from map(judge.round, search(prior, searched, judge, budget.part(1 if last else 0.6)))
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
    """Returns the last of `program_rounds`, for a small search that another proposer needs."""
    *_, last = program_rounds(prior, budget, _in_the_priors_order)
    return last
