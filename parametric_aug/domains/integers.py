"""`INTEGERS`: extremes, powers, number theory, digits and bits, for tasks on typed values.

`LISTS` has only the arithmetic that functions of token lists need. See `arithmetic.py`.
"""

import math
from collections.abc import Iterator, Sequence

from parametric_aug.domains.arithmetic import operator
from parametric_aug.synthesis.dsl import DSL
from parametric_aug.synthesis.pcfg import Production
from parametric_aug.synthesis.primitives import Primitive, primitive
from parametric_aug.synthesis.search.goals import Goal
from parametric_aug.synthesis.terms import Term, apply, constant

_STEPS_PER_ITEM = 16
"""A trial division is quick, so this many of them count as one item of a list."""


@primitive(vectorised=True, notation="min({0}, {1})")
def smaller(a: int, b: int) -> int:
    return (a + b - abs(a - b)) // 2  # Unlike `min`, this also works on arrays.


@primitive(vectorised=True, notation="max({0}, {1})")
def larger(a: int, b: int) -> int:
    return (a + b + abs(a - b)) // 2


@operator
def absolute(a: int) -> int:
    return abs(a)


@operator
def negative(a: int) -> int:
    return -a


@operator
def square(a: int) -> int:
    return a**2


@operator
def xor(a: int, b: int) -> int:
    return a ^ b


@primitive(inline=True, size=lambda a, b: a.bit_length() * b / 4 if b >= 0 else None)
def power(a: int, b: int) -> int:
    return a**b


@primitive(inline=True)
def gcd(a: int, b: int) -> int:
    return math.gcd(a, b)


@primitive(inline=True)
def integer_root(n: int) -> int:
    return math.isqrt(n)


@primitive(inline=True, size=lambda n: n)
def factorial(n: int) -> int:
    return math.factorial(n)


def _trials(n: int) -> float:
    return math.isqrt(abs(n)) / _STEPS_PER_ITEM


@primitive(size=_trials, work=3)
def is_prime(n: int) -> bool:
    return n > 1 and all(n % d for d in range(2, math.isqrt(n) + 1))


@primitive(size=_trials, work=5)
def divisors(n: int) -> Sequence[int]:
    small = [d for d in range(1, math.isqrt(n) + 1) if n % d == 0]
    return sorted({*small, *(n // d for d in small)})


@primitive(size=_trials, work=5)
def prime_factors(n: int) -> Sequence[int]:
    factors, d = [], 2
    while d * d <= n:
        if n % d:
            d += 1
        else:
            factors.append(d)
            n //= d
    return factors + [n] * (n > 1)


@primitive(size=lambda n: n.bit_length() / 2, work=3)
def binary_digits(n: int) -> Sequence[int]:
    return [int(digit) for digit in f"{abs(n):b}"]


@primitive(size=lambda numbers: sum(map(int.bit_length, numbers)) / 8, work=2)
def from_digits(numbers: Sequence[int]) -> int:
    return int("".join(map(str, numbers)))


@from_digits.witness
def _from_digits(goal: Goal, production: Production) -> Iterator[Term]:
    """The digits of the wanted numbers are the smaller goal, if they are long enough to tell."""
    wanted = [goal.values[row] for row in goal.rows]
    if goal.depth > 2 and all(isinstance(y, int) and y >= 0 for y in wanted) and max(wanted) > 999:
        lists = [None if y is None else tuple(map(int, str(y))) for y in goal.values]
        inner = goal.sub(goal.holes(production)[0], lists, goal.bits(production))
        yield from (apply(from_digits, solution.term) for solution in inner.solve())


@smaller.witness
@larger.witness
def _bound(goal: Goal, production: Production) -> Iterator[Term]:
    """The most extreme wanted value recurs, so it may be a bound on a term that gives the rest."""
    wanted = [goal.values[row] for row in goal.rows]
    if goal.depth < 2 or not goal.is_numeric():
        return
    limit = max(wanted) if production.primitive is smaller else min(wanted)
    if 1 < wanted.count(limit) < len(wanted) - 2:
        (hole, limit_hole), prior = goal.holes(production), goal.bank.space.prior
        spent = goal.bits(production) + prior.cost(constant(limit), limit_hole)
        inner = goal.sub(hole, [None if y == limit else y for y in goal.values], spent)
        yield from (apply(production.primitive, s.term, constant(limit)) for s in inner.solve())


INTEGERS = DSL(tuple(member for member in globals().values() if isinstance(member, Primitive)))
