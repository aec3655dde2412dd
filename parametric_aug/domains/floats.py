"""`FLOATS`: arithmetic on floats. Its witnesses solve for a factor, an offset or a threshold."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from parametric_aug.synthesis.constants import Constants, decimal_chance, measured_chance
from parametric_aug.synthesis.dsl import DSL, Subject
from parametric_aug.synthesis.pcfg import Production
from parametric_aug.synthesis.primitives import Primitive, primitive
from parametric_aug.synthesis.search.goals import Goal
from parametric_aug.synthesis.terms import Term, apply, constant
from parametric_aug.values.noise import Dataset
from parametric_aug.values.scalars import SINGLE_TOLERANCE, TOLERANCE
from parametric_aug.values.types import FLOAT, Type

_COMPARED, _SCALED, _CUT = 20_000, 300, 20
"""How many terms are compared with the wanted values, are also scaled, and are cut at a number."""

_MAX_DECIMALS = 12
"""Wanted values with no more decimals than this may have been rounded."""

_OF_PI = (
    *(math.pi * k for k in (1, 2, 4, 1 / 2, 1 / 3, 1 / 4, 2 / 3, 4 / 3, 1 / 180)),
    180 / math.pi,
)
"""The factors in formulas for circles, cones, spheres and angles."""

inline_primitive = primitive(inline=True)


@primitive(notation="float({0})")
def as_float(n: int) -> float:
    return float(n)


@inline_primitive
def ratio(a: int, b: int) -> float:
    return a / b


@inline_primitive
def float_add(a: float, b: float) -> float:
    return a + b


@inline_primitive
def float_subtract(a: float, b: float) -> float:
    return a - b


@inline_primitive
def float_multiply(a: float, b: float) -> float:
    return a * b


@inline_primitive
def float_divide(a: float, b: float) -> float:
    return a / b


@inline_primitive
def float_less(a: float, b: float) -> bool:
    return a < b


@inline_primitive
def magnitude(a: float) -> float:
    return abs(a)


@inline_primitive
def float_square(a: float) -> float:
    return a**2


@inline_primitive
def square_root(a: float) -> float:
    return math.sqrt(a)


@inline_primitive
def float_total(xs: Sequence[float]) -> float:
    return sum(xs)


@inline_primitive
def float_maximum(xs: Sequence[float]) -> float:
    return max(xs)


@inline_primitive
def float_minimum(xs: Sequence[float]) -> float:
    return min(xs)


@primitive
def mean(xs: Sequence[float]) -> float:
    return sum(xs) / len(xs)


def _rounded_up_at_halves(a: float, decimals: int | None = None) -> float:
    return round(a + abs(a) * TOLERANCE, decimals)


def _rounded_down_at_halves(a: float, decimals: int | None = None) -> float:
    return round(a - abs(a) * TOLERANCE, decimals)


_AT_HALVES = (_rounded_up_at_halves, _rounded_down_at_halves)
"""The same formula, worked out in another order, may fall on the other side of a half."""


@primitive(inline=True, enumerated=False, inverted=True, alternatives=_AT_HALVES)
def to_decimals(a: float, decimals: int) -> float:
    return round(a, decimals)


@inline_primitive
def floor(a: float) -> int:
    return math.floor(a)


@primitive(inline=True, alternatives=_AT_HALVES)
def nearest_integer(a: float) -> int:
    return round(a)


def line(term: Term, factor: float, offset: float) -> Term:
    """Returns the term for `factor * term + offset`, with a division where that is shorter."""
    divisor = float(f"{1 / factor:.9g}")
    if len(repr(divisor)) < len(repr(factor)) and factor not in _OF_PI:
        term = apply(float_divide, term, constant(divisor))
    elif factor != 1:
        term = apply(float_multiply, term, constant(factor))
    shift = float_add if offset > 0 else float_subtract
    return apply(shift, term, constant(abs(offset))) if offset else term


def shortened(number: float, digits: int) -> float:
    """Returns a number cut to some digits, or the multiple of pi that has just those digits."""
    short = float(f"{number:.{digits}g}")
    return next((pi for pi in _OF_PI if digits > 2 and float(f"{pi:.{digits}g}") == short), short)


def _short_forms(number: float) -> list[float]:
    """Returns a number with 1 to 9 digits, and the same for a number that it is the inverse of."""
    if not number or not math.isfinite(number):
        return []
    forms = [float(f"{number:.{digits}g}") for digits in range(1, 10)]
    forms += [pi for pi in _OF_PI if math.isclose(pi, number, rel_tol=1e-3)]
    return list(dict.fromkeys(forms + [1 / float(f"{1 / number:.{d}g}") for d in range(1, 5)]))


class Wanted:
    """A goal's floats, and how near to each a number must come to give it."""

    def __init__(self, goal: Goal) -> None:
        self.goal, self.y = goal, np.array([goal.values[row] for row in goal.rows], float)
        decimals = (
            d for d in range(_MAX_DECIMALS + 1) if all(round(v, d) == v for v in self.y.tolist())
        )
        self.decimals = next(decimals, None)
        # This only proposes terms. The goal then checks them with the tolerance of its own kind.
        self.slack = SINGLE_TOLERANCE * abs(self.y).clip(np.median(abs(self.y)) / 1000)
        self.rounding = 0 if self.decimals is None else 0.5 * 10.0**-self.decimals
        self.slack += self.rounding

    def errors(self, values: np.ndarray) -> np.ndarray:
        return self.goal.errors(abs(values - self.y) <= self.slack)

    def terms(self, term: Term) -> Iterator[Term]:
        """Yields a term as it is, and rounded."""
        yield term
        if self.decimals is not None:
            yield apply(to_decimals, term, constant(self.decimals))

    def lines(self, u: np.ndarray) -> Iterator[tuple[float, float]]:
        """Yields short factors and offsets that take `u` to the wanted values."""
        y, order = self.y, np.argsort(u)
        # The median slope between far rows resists a wrong label, as in Theil and Sen's method.
        low, high = order[: len(u) // 2], order[(len(u) + 1) // 2 :]
        slopes = [np.nanmedian((y[high] - y[low]) / (u[high] - u[low])), np.nanmedian(y / u)]
        # Rounded labels each allow a range of factors, and the true one lies in them all.
        ends = np.sort([(y - self.rounding) / u, (y + self.rounding) / u], axis=0)
        slopes.append((np.nanmax(ends[0]) + np.nanmin(ends[1])) / 2)
        for factor in dict.fromkeys(f for slope in slopes for f in _short_forms(float(slope))):
            offsets = [0.0, *_short_forms(float(np.median(y - factor * u)))]
            errors = self.errors(factor * u + np.array(offsets)[:, None])
            fitting = np.flatnonzero(errors <= min(errors.min(), self.goal.tolerance))
            yield from ((factor, offsets[index]) for index in fitting[:2])


@float_multiply.witness
def _numerically(goal: Goal, production: Production) -> Iterator[Term]:
    """Some term is near the wanted values, or lies on a line with them."""
    wanted, bank = Wanted(goal), goal.bank
    variable = ~bank.tables[FLOAT].records["constant"]
    entries, bits, codes = goal.candidates(goal.hole, _COMPARED, variable)
    values = np.array(bank.space.codebook.decode(codes), float).reshape(codes.shape)
    bank.space.spend(items=codes.size / 4)
    with np.errstate(all="ignore"):
        for index in goal.best(wanted.errors(values), bits):
            yield from wanted.terms(bank.term(FLOAT, entries[index]))
        for index in _on_a_line(wanted, values[:_SCALED]):
            for factor, offset in wanted.lines(values[index]):
                yield from wanted.terms(line(bank.term(FLOAT, entries[index]), factor, offset))


def _on_a_line(wanted: Wanted, values: np.ndarray) -> list[int]:
    """Returns the first few terms whose values lie near a line through two of the wanted ones."""
    y, goal, found = wanted.y, wanted.goal, np.zeros(len(values), bool)
    order = np.argsort(y)
    for step in range(min(goal.tolerance + 1, len(y) // 2) * (len(y) > 2)):
        a, b = order[step], order[-1 - step]
        slopes = (y[b] - y[a]) / (values[:, b] - values[:, a])
        fitted = y[a] + slopes[:, None] * (values - values[:, [a]])
        near = abs(fitted - y) <= 3 * wanted.slack.max()
        found |= (slopes != 0) & (goal.errors(near) <= goal.tolerance)
    return np.flatnonzero(found & ~np.isnan(values).any(axis=1))[:4].tolist()


def roundest_between(low: float, high: float) -> float:
    """Returns a number with as few digits as can be, above `low` and at most `high`."""
    first = math.floor(math.log10(max(abs(low), abs(high)))) + 1
    floors = (round(math.floor(high / 10.0**e) * 10.0**e, -e) for e in range(first, first - 17, -1))
    return next((number for number in floors if low < number <= high), high)


@float_less.witness
def _threshold(goal: Goal, production: Production) -> Iterator[Term]:
    """The rows that must pass lie on one side of some number, and the others on the other."""
    bank, hole, passes = goal.bank, goal.holes(production)[0], goal.codes == 1
    entries, _, codes = goal.candidates(hole, _CUT, ~bank.tables[FLOAT].records["constant"])
    for entry, values in zip(entries, bank.space.codebook.decode(codes), strict=True):
        if None in values or len(distinct := np.unique(values)) < 2:
            continue
        is_below = np.array(values) <= distinct[:-1, None]
        for right, turn in ((is_below == passes, 1), (is_below != passes, -1)):
            if (errors := goal.errors(right)).min() <= goal.tolerance:
                limit = roundest_between(*distinct[errors.argmin() :][:2].tolist())
                yield apply(float_less, *(bank.term(FLOAT, entry), constant(limit))[::turn])


class _FloatConstants(Constants):
    def __init__(self, data: Dataset) -> None:
        super().__init__(data)
        self.signature = self.signature._replace(kinds=((FLOAT, ("#float",)),))
        self.values = {FLOAT: [0.0, 1.0, 2.0, 0.5, 10.0, 100.0]}

    def chances(self, value: Any, type_: Type) -> dict[str, float]:
        """A constant is round, or is measured with any digits alike, or is a multiple of pi."""
        if not isinstance(value, float) and type(value) is not int:
            return {}  # A term is priced under each type that its primitive may have.
        text = repr(value).removesuffix(".0")
        of_pi = 0.04 * (value in _OF_PI) / len(_OF_PI)
        return {"#float": 0.48 * (decimal_chance(text) + measured_chance(text)) + of_pi}


FLOATS = DSL(
    tuple(member for member in globals().values() if isinstance(member, Primitive)),
    constants=_FloatConstants,
    subject=Subject(needs=FLOAT),
)
