"""Tests, the ways to combine them, and the conditional."""

from collections.abc import Iterator

import numpy as np

from parametric_aug.domains.arithmetic import division, operator
from parametric_aug.synthesis.pcfg import Production
from parametric_aug.synthesis.primitives import primitive
from parametric_aug.synthesis.search.codebook import UNDEFINED
from parametric_aug.synthesis.search.conditionals import conditionals
from parametric_aug.synthesis.search.goals import EXCEPTION_BITS, Goal
from parametric_aug.synthesis.search.shortlists import distinct, shortlist
from parametric_aug.synthesis.terms import Term, apply
from parametric_aug.values.types import A

_JOINED = 60
"""How many tests are tried in pairs."""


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


if_.witness(conditionals)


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
    parts = parts[distinct(right[parts])]
    costs = bits[parts] + EXCEPTION_BITS * faults[parts]
    parts = parts[shortlist(costs, right[parts].sum(axis=1), _JOINED)]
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
