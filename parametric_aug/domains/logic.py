"""Tests and conditionals. Their witnesses cover the wanted rows with two terms."""

import itertools
from collections.abc import Iterator

import numpy as np

from parametric_aug.domains.arithmetic import division, operator
from parametric_aug.domains.concatenation import Pieces, concat
from parametric_aug.synthesis.pcfg import Production
from parametric_aug.synthesis.primitives import primitive
from parametric_aug.synthesis.search.codebook import UNDEFINED
from parametric_aug.synthesis.search.goals import EXCEPTION_BITS, Goal
from parametric_aug.synthesis.terms import Term, apply
from parametric_aug.values.types import A

_JOINED, _SIDES = 60, 300
"""How many terms are tried in pairs, and how many as a branch."""

_BITS_PER_ROW = 4.0
"""A guess at what it saves to be right on one more row. It only orders the search."""


@operator
def equal(a: A, b: A) -> bool:
    return a == b


@operator
def less(a: int, b: int) -> bool:
    return a < b


@operator(periodic=True)
def is_even(a: int) -> bool:
    return a % 2 == 0


@operator(periodic=True)
def is_odd(a: int) -> bool:
    return a % 2 == 1


@division
def divisible(a: int, b: int) -> bool:
    return a % b == 0


@primitive(vectorised=True, notation="not {0}")
def not_(test: bool) -> bool:
    return test == 0


@primitive(vectorised=True, notation="{0} and {1}")
def both(a: bool, b: bool) -> bool:
    return a & b


@primitive(vectorised=True, notation="{0} or {1}")
def either(a: bool, b: bool) -> bool:
    return a | b


@primitive(inline=True)
def indicator(test: bool) -> int:
    return int(test)


@primitive(inline=True, form="conditional")
def if_(test: bool, yes: A, no: A) -> A:
    return yes if test else no


def _distinct(marks: np.ndarray) -> np.ndarray:
    """Returns the index of the first of each distinct row of Booleans, ascending."""
    packed = np.ascontiguousarray(np.packbits(marks, axis=1))
    return np.sort(np.unique(packed.view(f"V{packed.shape[1]}"), return_index=True)[1])


@both.witness
@either.witness
def _two_tests(goal: Goal, production: Production) -> Iterator[Term]:
    """Each half of "both" passes all the rows that must pass. "Either" is the mirror image."""
    hole, bank = goal.holes(production)[0], goal.bank
    entries, bits, codes = goal.candidates(hole, len(bank.tables[hole.type]))
    right, needed = codes == goal.codes, goal.codes == (production.primitive is both)
    faults = goal.errors((right | ~needed) & (codes != UNDEFINED))
    parts = np.flatnonzero(faults <= goal.tolerance)
    if not len(parts):
        return
    parts = parts[_distinct(right[parts])]
    # The halves that are tried are the cheapest, and those that settle the most rows.
    costs = bits[parts] + EXCEPTION_BITS * faults[parts]
    rankings = costs, costs - right[parts].sum(axis=1)
    parts = parts[np.union1d(*(np.argsort(r, kind="stable")[:_JOINED] for r in rankings))]
    a, b = (parts[side] for side in np.triu_indices(len(parts), 1))
    errors = goal.errors(production.primitive(codes[a], codes[b]) == goal.codes)
    for k in goal.best(errors, goal.bits(production) + bits[a] + bits[b], 8):
        halves = (bank.term(hole.type, entries[side[k]]) for side in (a, b))
        yield apply(production.primitive, *halves)


@not_.witness
def _not(goal: Goal, production: Production) -> Iterator[Term]:
    """The opposite of each wanted value is the smaller goal."""
    opposites = [None if value is None else not value for value in goal.values]
    inner = goal.sub(goal.holes(production)[0], opposites, goal.bits(production), depth=goal.depth)
    inner.level = goal.level
    # The opposite of "both" is "either" of the opposites, so those are left to the goal itself.
    yield from (apply(not_, solution.term) for solution in inner.solve(12, [_not, _two_tests]))


@indicator.witness
def _indicator(goal: Goal, production: Production) -> Iterator[Term]:
    """The wanted values are 0 and 1, so they are a goal for a test."""
    lost = goal.errors(np.isin(goal.codes, (0, 1)))
    if lost <= goal.tolerance:
        tests = [bool(value) if value in (0, 1) else None for value in goal.values]
        spent = goal.bits(production) + EXCEPTION_BITS * lost
        inner = goal.sub(goal.holes(production)[0], tests, spent, lost, depth=min(goal.depth, 1))
        yield from (apply(indicator, solution.term) for solution in inner.solve(24))


class _Branches:
    """Terms that are right on some of a goal's rows, with their costs and which rows those are."""

    def __init__(self, goal: Goal, production: Production) -> None:
        self._goal, self._hole = goal, goal.holes(production)[1]
        entries, bits, codes = goal.candidates(self._hole, len(goal.bank.tables[self._hole.type]))
        right = codes == goal.codes
        useful = np.flatnonzero(right.any(axis=1) & ~right.all(axis=1))
        useful = useful[_distinct(right[useful])]
        savings = bits[useful] - _BITS_PER_ROW * right[useful].sum(axis=1)
        useful = useful[
            np.union1d(range(len(useful))[:_SIDES], np.argsort(savings)[:_SIDES]).astype(int)
        ]
        self._terms: list = entries[useful].tolist()
        self.bits, self.right = bits[useful], right[useful]

    def add(self, terms: list[Term]) -> None:
        goal, space = self._goal, self._goal.bank.space
        for term in terms:
            codes = space.codebook.encode(goal.bank.scope(term), goal.hole.type)
            right = codes[goal.rows] == goal.codes
            if not right.all():
                self._terms.append(term)
                self.bits = np.hstack([self.bits, space.prior.cost(term, self._hole)])
                self.right = np.vstack([self.right, right])

    def term(self, index: int) -> Term:
        entry = self._terms[index]
        return entry if isinstance(entry, Term) else self._goal.bank.term(self._hole.type, entry)


@if_.witness
def _conditional(goal: Goal, production: Production) -> Iterator[Term]:
    """Two terms cover the wanted rows between them, and which is right is a goal for the test."""
    test_hole, branch_hole, _ = goal.holes(production)
    branches, own = _Branches(goal, production), goal.bits(production)
    row_bits = _BITS_PER_ROW * np.array(
        [len(goal.values[r]) + 1 if goal.hole.type.depth else 1 for r in goal.rows]
    )
    if goal.is_main:
        branches.add([solution.term for solution in goal.ranked(3)])
        for joining in goal.bank.space.grammar.instances.get((concat, goal.hole.type), ()):
            loose = goal.sub(goal.hole, goal.values, own, tolerance=2 * len(goal.rows) // 3)
            loose.bound += EXCEPTION_BITS * loose.tolerance
            branches.add(Pieces(loose, joining).concatenations(30, EXCEPTION_BITS / 2))
    # The branches that save the most are each completed by a search on the rows that they miss.
    savings = branches.right @ row_bits - branches.bits
    for index in np.argsort(-savings, kind="stable")[: 3 if goal.is_main else goal.depth - 1]:
        if savings[index] > 0 and 4 * branches.right[index].sum() >= len(goal.rows):
            done = set(goal.rows[branches.right[index]].tolist())
            rest = [None if row in done else value for row, value in enumerate(goal.values)]
            inner = goal.sub(branch_hole, rest, own + branches.bits[index] + 4)
            inner.tolerance = min(inner.tolerance, (len(set(inner.examples.tolist())) - 1) // 3)
            inner.depth = 1 + bool(goal.is_main and goal.depth > 2 and len(inner.rows) > 2)
            branches.add([solution.term for solution in inner.solve(2, [_conditional])])
    count = len(branches.bits)
    common = np.flatnonzero(2 * branches.right.sum(axis=1) >= len(goal.rows) - goal.tolerance)
    common = common[
        np.argsort(branches.bits[common] - branches.right[common].sum(axis=1))[:_JOINED]
    ]
    a, b = (side.ravel() for side in np.meshgrid(common, np.arange(count)))
    once = (a < b) | ~np.isin(b, common)
    a, b = a[once], b[once]
    errors = goal.errors(branches.right[a] | branches.right[b])
    bits = own + branches.bits[a] + branches.bits[b]
    for rank, k in enumerate(goal.best(errors, bits + 3, 6)):
        for yes, no in itertools.permutations((a[k], b[k])):
            tests: list = [None] * len(goal.values)
            for row, is_yes, is_no in zip(
                goal.rows, branches.right[yes], branches.right[no], strict=True
            ):
                tests[row] = bool(is_yes) if is_yes != is_no else None
            if True not in tests or False not in tests:
                break
            spent = bits[k] + EXCEPTION_BITS * errors[k]
            inner = goal.sub(test_hole, tests, spent, errors[k], depth=int(rank < 2))
            for solution in inner.solve(12):
                yield apply(if_, solution.term, branches.term(yes), branches.term(no))
