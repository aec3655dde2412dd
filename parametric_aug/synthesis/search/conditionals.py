"""The witness of the conditional, for values of any type.

It gathers branches: terms that are right on some of the rows. The rows that a good branch gets
wrong are a smaller goal, for another branch. Where two branches cover all the rows between them,
which of the two is right on each row is a smaller goal too, for the test.
"""

import operator
from collections.abc import Iterable, Iterator

import numpy as np

from parametric_aug.synthesis.pcfg import Production
from parametric_aug.synthesis.search.concatenations import partial_spellings
from parametric_aug.synthesis.search.goals import EXCEPTION_BITS, Goal
from parametric_aug.synthesis.search.pieces import values_of, wanted_of
from parametric_aug.synthesis.search.shortlists import distinct, shortlist
from parametric_aug.synthesis.terms import Term, apply
from parametric_aug.values.types import BOOL

_ENUMERATED, _PAIRED = 300, 60
"""How many of the bank's terms are tried as branches, and how many are paired with all others."""

_BEST = 3
"""How many branches are completed, and how many solutions of a goal become branches."""

_PAIRS, _TESTS = 6, 12
"""How many pairs get a goal for a test, and how many tests are kept for each, as rivals."""

_MOST_BRANCHES = 4
"""A longer chain of conditionals is better said by a lookup table."""

_BITS_PER_ITEM = 4.0
"""A guess at what it saves to be right on one more value or item. It only orders the search."""

_LEAST_TEST_BITS = 4.0
"""Hardly any test is cheaper, so the branches must leave room for this."""


class _Branches:
    """Terms that are right on some of a goal's rows, but not on all.

    Attributes:
        bits: the cost of each.
        right: `bool[branches, rows]`.
    """

    def __init__(self, goal: Goal, production: Production) -> None:
        hole = goal.holes(production)[1]
        self._goal, self._hole, self._own = goal, hole, goal.bits(production)
        entries, bits, codes = goal.candidates(hole, len(goal.bank.tables[hole.type]))
        right = codes == goal.codes
        kept = np.flatnonzero(right.any(axis=1) & ~right.all(axis=1))
        kept = kept[distinct(right[kept])]
        kept = kept[shortlist(bits[kept], _BITS_PER_ITEM * right[kept].sum(axis=1), _ENUMERATED)]
        self.bits, self.right = bits[kept], right[kept]
        self._terms: list[Term | int] = entries[kept].tolist()

    def term(self, index: int) -> Term:
        """Returns a branch's term. One from the bank is built only now."""
        entry = self._terms[index]
        return entry if isinstance(entry, Term) else self._goal.bank.term(self._hole.type, entry)

    def add(self, terms: Iterable[Term]) -> None:
        """Adds those that are wrong on some row."""
        goal, space = self._goal, self._goal.bank.space
        for term in terms:
            codes = space.codebook.encode(goal.bank.scope(term), goal.hole.type)
            right = codes[goal.rows] == goal.codes
            if not right.all() and term not in map(self.term, self._alike(right)):
                self._terms.append(term)
                self.bits = np.append(self.bits, np.float64(space.prior.cost(term, self._hole)))
                self.right = np.vstack([self.right, right])

    def _alike(self, right: np.ndarray) -> list[int]:
        return np.flatnonzero((self.right == right).all(axis=1)).tolist()

    def rests(self, most: int) -> list[Goal]:
        """Returns, for each of the branches that save the most, the goal of the rows it misses."""
        items = [len(y) + 1 if isinstance(y, str | tuple) else 1 for y in wanted_of(self._goal)]
        savings = _BITS_PER_ITEM * (self.right @ items) - self.bits
        # One that is right on under a quarter of the rows is probably right by chance.
        useful = np.flatnonzero((savings > 0) & (self.right.mean(axis=1) >= 1 / 4))
        useful = useful[np.argsort(-savings[useful], kind="stable")]
        return list(map(self._rest, useful[distinct(self.right[useful])][:most]))

    def _rest(self, index: int) -> Goal:
        goal, done = self._goal, set(self._goal.rows[self.right[index]].tolist())
        values = [None if row in done else y for row, y in enumerate(goal.values)]
        rest = goal.sub(self._hole, values, self._own + self.bits[index] + _LEAST_TEST_BITS)
        # Almost any term is right on one or two examples, so a small branch gets no exceptions.
        rest.tolerance = min(rest.tolerance, len(set(rest.examples.tolist())) // 4)
        return rest

    def covering_pairs(self) -> list[tuple[int, int, float, int]]:
        """Returns the best pairs that cover nearly all the rows, with their totals and errors."""
        goal, right, bits = self._goal, self.right, self.bits
        # One of the two must be right on half of the rows.
        common = np.flatnonzero(2 * right.sum(axis=1) >= len(goal.rows) - goal.tolerance)
        common = common[np.argsort(bits[common] - right[common].sum(axis=1))[:_PAIRED]]
        a, b = (side.ravel() for side in np.meshgrid(common, np.arange(len(bits))))
        once = (a < b) | ~np.isin(b, common)
        each_adds = (right[a] & ~right[b]).any(axis=1) & (right[b] & ~right[a]).any(axis=1)
        a, b = a[once & each_adds], b[once & each_adds]
        errors, costs = goal.errors(right[a] | right[b]), self._own + bits[a] + bits[b]
        best = goal.best(errors, costs + _LEAST_TEST_BITS, _PAIRS)
        return [(a[k], b[k], costs[k] + EXCEPTION_BITS * errors[k], errors[k]) for k in best]


def _with_tests(goal: Goal, production: Production, branches: _Branches) -> Iterator[Term]:
    """Yields the best pairs of branches, each with the tests that tell the two apart."""
    goal.extend_deadline(1)
    for rank, (a, b, spent, lost) in enumerate(branches.covering_pairs()):
        for yes, no in ((a, b), (b, a)):
            tests: list[bool | None] = [None] * len(goal.values)
            for index in np.flatnonzero(branches.right[yes] != branches.right[no]):
                tests[goal.rows[index]] = bool(branches.right[yes, index])
            # Only the best two pairs are worth a search for a test that the bank lacks.
            inner = goal.sub(goal.holes(production)[0], tests, spent, lost, depth=int(rank < 2))
            for test in inner.solve(_TESTS):
                yield apply(production.primitive, test.term, branches.term(yes), branches.term(no))


def _rows_in_doubt(goal: Goal) -> int:
    """Counts the rows that the best solution so far gets wrong, or all if it has a test in it.

    One with a test, such as a filter that keeps all or nothing, may be a roundabout conditional.
    """
    for _, _, term in goal.ranked(1):
        if not any(part.primitive and part.primitive.result == BOOL for part in term.parts()):
            return sum(map(operator.ne, values_of(goal, term), wanted_of(goal)))
    return len(goal.rows)


def _leans_on_a_table(goal: Goal) -> bool:
    """Whether the best solution lists values, which may stand in for a branch that it lacks."""
    parts = (part for solution in goal.ranked(1) for part in solution.term.parts())
    return any(isinstance(part.value, tuple) and part.value for part in parts)


def _chains(goal: Goal, production: Production, most: int) -> Iterator[Term]:
    """Yields conditionals of up to `most` branches, which may be long concatenations."""
    branches = _Branches(goal, production)
    branches.add(solution.term for solution in goal.ranked(_BEST))
    # The more rows are in doubt, the more work goes into branches that the bank lacks.
    in_doubt = _rows_in_doubt(goal)
    is_open = in_doubt > 1 and goal.depth > 2
    if is_open:
        branches.add(partial_spellings(goal, goal.bits(production)))
        goal.extend_deadline(1)
    for rest in (rests := branches.rests(_BEST) if in_doubt else []):
        rest.depth = 2 if goal.depth > 2 and len(rest.rows) > 2 else 1
        branches.add(solution.term for solution in rest.solve(_BEST, [conditionals]))
    yield from _with_tests(goal, production, branches)
    if most > 2 and is_open and (not goal.is_solved or _leans_on_a_table(goal)):
        goal.extend_deadline(most - 2)
        for rest in rests:
            if len(rest.rows) > 2 and not goal.is_late:
                rest.depth, rest.level, rest.deadline = goal.depth, goal.level, goal.deadline
                rest.check(_chains(rest, production, most - 1))
                branches.add(solution.term for solution in rest.ranked(_BEST))
        yield from _with_tests(goal, production, branches)


def conditionals(goal: Goal, production: Production) -> Iterator[Term]:
    """Two terms cover the wanted rows between them, and which is right is a goal for the test."""
    if goal.is_main:
        yield from _chains(goal, production, _MOST_BRANCHES)
        return
    if goal.is_solved:
        return
    # There are many smaller goals, so one of their branches has to come from the bank.
    branches = _Branches(goal, production)
    for rest in branches.rests(goal.depth - 1):
        rest.depth = 1
        branches.add(solution.term for solution in rest.solve(_BEST, [conditionals]))
    yield from _with_tests(goal, production, branches)
