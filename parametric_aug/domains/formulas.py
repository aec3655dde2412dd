"""`FORMULAS`: witnesses that solve for a formula which enumeration would not reach.

They find weighted sums of arguments and of their products, and quotients of those.
"""

import itertools
import math
from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import Any

import numpy as np

from parametric_aug.domains import arithmetic, floats
from parametric_aug.synthesis.dsl import DSL
from parametric_aug.synthesis.pcfg import Hole, Production
from parametric_aug.synthesis.search.codebook import UNDEFINED
from parametric_aug.synthesis.search.goals import Goal
from parametric_aug.synthesis.terms import Term, apply, constant
from parametric_aug.values.types import FLOAT, INT

_MOST_FACTORS, _MOST_MONOMIALS, _MOST_SUMMED = 6, 20, 3
"""How many numbers are multiplied, how many products are kept, and how many make one sum."""

_LARGEST_DENOMINATOR = 60

_DIVIDED, _DIVISORS = 16, np.array([2, 3, 4, 5, 7, 10, 12, 24, 60, 100, 1000, 1024, 3600])
"""How many terms are combined in pairs and then divided, and by what."""


def are_exact(values: Iterable[Any]) -> bool:
    """Whether some values are all numbers that a float holds to the last unit."""
    return all(isinstance(value, int | float) and abs(value) < 2**50 for value in values)


def _varying_terms(goal: Goal) -> dict[Term, np.ndarray]:
    """Returns the cheapest terms that vary, and that have a value on every row."""
    bank, type_ = goal.bank, goal.hole.type
    codes = bank.tables[type_].codes[:, goal.rows]
    usable = (codes != UNDEFINED).all(axis=1) & (codes != codes[:, :1]).any(axis=1)
    entries, _, codes = goal.candidates(Hole("", type_, goal.hole.frame), _DIVIDED, usable)
    rows = zip(entries, bank.space.codebook.decode(codes), strict=True)
    return {bank.term(type_, entry): np.array(row, float) for entry, row in rows if are_exact(row)}


def _monomials(goal: Goal) -> dict[Term, np.ndarray]:
    """Returns the numeric arguments, and their products of degree two and three."""
    factors, is_float = dict[Term, np.ndarray](), goal.hole.type == FLOAT
    for term, type_ in goal.bank.space.grammar.inputs.items():
        if type_ in (goal.hole.type, INT) and len(factors) < _MOST_FACTORS:
            values = [goal.bank.scope(term)[row] for row in goal.rows]
            factor = apply(floats.as_float, term) if is_float and type_ == INT else term
            factors |= {factor: np.array(values, float)} if are_exact(values) else {}
    multiply = floats.float_multiply if is_float else arithmetic.multiply
    found = dict(factors)
    for degree in (2, 3):
        for first, *others in itertools.combinations_with_replacement(factors, degree):
            term = first
            for other in others:
                term = apply(multiply, term, other)
            found[term] = math.prod((factors[other] for other in others), start=factors[first])
    most = _MOST_MONOMIALS
    return dict(itertools.islice(((t, v) for t, v in found.items() if np.isfinite(v).all()), most))


def _fitting_sums(goal: Goal, slack: np.ndarray) -> Iterator[tuple[list[Term], np.ndarray]]:
    """Yields the smallest sets of monomials that fit by least squares, with their weights.

    The last weight is a constant. There are at least two rows more than weights.
    """
    key = _fitting_sums, tuple(goal.values)
    if (
        not goal.is_main
        or goal.depth < 3
        or goal.bank is not goal.bank.root
        or key in goal.bank.memo
    ):
        return
    goal.bank.memo[key] = True
    monomials, y = _monomials(goal), np.array([goal.values[row] for row in goal.rows], float)
    terms, columns = list(monomials), np.array([*monomials.values(), np.ones(len(y))]).T
    linear = sum(
        term.primitive not in (arithmetic.multiply, floats.float_multiply) for term in terms
    )
    for size in range(1, min(max(_MOST_SUMMED, linear), len(terms), len(y) - 3) + 1):
        among = range(len(terms) if size <= _MOST_SUMMED else linear)
        sets = np.array([(*chosen, -1) for chosen in itertools.combinations(among, size)])
        matrices = columns[:, sets].transpose(1, 0, 2)
        weights = np.linalg.pinv(matrices) @ y
        fits = (abs(np.einsum("srk,sk->sr", matrices, weights) - y) <= slack).all(axis=1)
        goal.bank.space.spend(calls=4, items=20 * len(sets))
        for k in np.flatnonzero(fits)[:4]:
            yield [terms[index] for index in sets[k, :-1]], weights[k]
        if fits.any():
            return


def _polynomial(goal: Goal, production: Production) -> Iterator[Term]:
    """The weights are fractions, so the sum is divided by their common denominator."""
    if not goal.is_numeric():
        return
    for terms, weights in _fitting_sums(goal, np.array(1e-4)):
        fractions = [Fraction(weight).limit_denominator(_LARGEST_DENOMINATOR) for weight in weights]
        denominator = math.lcm(*(fraction.denominator for fraction in fractions))
        if any(fractions[:-1]):
            whole = (int(fraction * denominator) for fraction in fractions)
            total = arithmetic.sum_of(list(zip(whole, [*terms, None], strict=True)))
            yield (
                total
                if denominator == 1
                else apply(arithmetic.divide, total, constant(denominator))
            )


def _float_polynomial(goal: Goal, production: Production) -> Iterator[Term]:
    """The weights are cut to ever more digits, since the labels may be rounded."""
    wanted = floats.Wanted(goal)
    for terms, (*weights, offset) in _fitting_sums(goal, 2 * wanted.slack):
        for digits in (1, 2, 3, 4, 6, 9):
            short = [floats.shortened(weight, digits) for weight in weights]
            for shift in {0.0, float(f"{offset:.{digits}g}")} if all(short) else ():
                total = floats.line(terms[0], short[0], 0)
                for term, weight in zip(terms[1:], short[1:], strict=True):
                    member = floats.float_add if weight > 0 else floats.float_subtract
                    total = apply(member, total, floats.line(term, abs(weight), 0))
                yield from wanted.terms(floats.line(total, 1, shift))


def _quotient(goal: Goal, production: Production) -> Iterator[Term]:
    """The sum, the difference or the product of two terms is divided by a usual number."""
    if goal.is_solved or not goal.is_numeric():
        return
    if not (found := _varying_terms(goal)):
        return
    terms, values = list(found), np.array(list(found.values()))
    goal.bank.space.spend(calls=4, cells=3 * len(terms) * len(_DIVISORS) * values.size)
    quotients = values[:, None] // _DIVISORS[:, None]
    for u, d in np.argwhere(goal.errors(quotients == goal.codes) <= goal.tolerance)[:4]:
        yield apply(arithmetic.divide, terms[u], constant(int(_DIVISORS[d])))
    for member in (arithmetic.add, arithmetic.subtract, arithmetic.multiply):
        quotients = member(values[:, None], values)[:, :, None] // _DIVISORS[:, None]
        for u, v, d in np.argwhere(goal.errors(quotients == goal.codes) <= goal.tolerance)[:4]:
            top = apply(member, terms[u], terms[v])
            yield apply(arithmetic.divide, top, constant(int(_DIVISORS[d])))


FORMULAS = DSL(
    witnesses=(
        (arithmetic.add, _polynomial),
        (arithmetic.divide, _quotient),
        (floats.float_add, _float_polynomial),
    )
)
