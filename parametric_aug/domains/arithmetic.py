"""Primitives on integers. Their witnesses solve for coefficients."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from parametric_aug.domains.itemwise import filter_, map_
from parametric_aug.domains.sequences import length
from parametric_aug.synthesis.pcfg import Production
from parametric_aug.synthesis.primitives import Primitive, primitive
from parametric_aug.synthesis.search.codebook import UNDEFINED
from parametric_aug.synthesis.search.goals import Goal
from parametric_aug.synthesis.search.loops import Loop, loops
from parametric_aug.synthesis.terms import Term, apply, constant

operator = primitive(inline=True, vectorised=True)
division = primitive(inline=True, vectorised=True, periodic=True, requires=lambda a, b: b != 0)

_PAIRED, _LINES = 200, 5000
"""How many terms are tried in pairs, and alone."""


@operator
def add(a: int, b: int) -> int:
    return a + b


@operator
def subtract(a: int, b: int) -> int:
    return a - b


@operator
def multiply(a: int, b: int) -> int:
    return a * b


def _less_where_exact(a: int, b: int) -> int:
    """Rounding up gives `a // b + 1` too, on all examples that leave a remainder."""
    return (a - 1) // b


@division(alternatives=(_less_where_exact,))
def divide(a: int, b: int) -> int:
    return a // b


@division
def modulo(a: int, b: int) -> int:
    return a % b


@operator
def distance(a: int, b: int) -> int:
    return abs(a - b)


@primitive
def digits(n: int) -> Sequence[int]:
    return [int(digit) for digit in str(abs(n))]


@primitive(size=lambda low, high: high - low)
def from_to(low: int, high: int) -> Sequence[int]:
    return list(range(low, high + 1))


@primitive(inline=True)
def maximum(xs: Sequence[int]) -> int:
    return max(xs)


@primitive(inline=True)
def minimum(xs: Sequence[int]) -> int:
    return min(xs)


@primitive(inline=True)
def total(xs: Sequence[int]) -> int:
    return sum(xs)


# A word has no bit length, so it is refused here. `math.prod` would repeat it without end.
@primitive(inline=True, size=lambda xs: sum(map(int.bit_length, xs)) / 64)
def product(xs: Sequence[int]) -> int:
    return math.prod(xs)


def sum_of(parts: Sequence[tuple[int, Term | None]]) -> Term:
    """Returns the term for a sum of terms times their factors, where `None` stands for 1."""
    result = None
    for factor, term in sorted(parts, key=lambda part: part[0] < 0):
        size = factor if result is None else abs(factor)
        if not factor:
            continue
        if term is None or size != 1:
            term = constant(size) if term is None else apply(multiply, constant(size), term)
        result = term if result is None else apply(add if factor > 0 else subtract, result, term)
    assert result
    return result


def _trials(goal: Goal, size: int) -> Iterator[np.ndarray]:
    """Yields sets of rows to solve from. There are more if a wrong label may spoil some."""
    rng, probes = np.random.default_rng(0), goal.probes[: 4 * size]
    for _ in range((2 + 2 * min(goal.tolerance, 2)) * (len(probes) >= size)):
        yield rng.permutation(probes)[:size]


@add.witness
def _linear(goal: Goal, production: Production) -> Iterator[Term]:
    """Solves `a * u + c`, and `a * u + b * v + c`, for terms `u` and `v` and whole numbers."""
    hole = goal.holes(production)[0]
    entries, bits, codes = goal.candidates(hole, _LINES)
    usable = (codes.max(axis=1) < UNDEFINED) & (codes.min(axis=1) < codes.max(axis=1))
    if not goal.is_numeric() or not usable.any():
        return
    entries, bits, values, y = entries[usable], bits[usable], codes[usable], goal.codes
    found = [np.zeros((0, 5))]
    for first, *others in _trials(goal, 5):
        steps, rises = (
            np.subtract(m[..., others], m[..., [first]], dtype=float) for m in (values, y)
        )
        gram, along = (steps * steps).sum(axis=1), steps @ rises
        # One term fits if its steps are parallel to the wanted ones.
        u = np.flatnonzero((along * along == gram * (rises @ rises)) & (along != 0))
        a = along[u] / gram[u]
        found.append(np.stack([u, u, a, 0 * a, y[first] - a * values[u, first]], axis=1))
        # Two fit if their steps and the wanted ones lie in one plane, so determinants are 0.
        few = steps[:_PAIRED]
        flat = [few[:, s] @ np.cross(few[:, s], rises[s]).T == 0 for s in (slice(3), slice(1, 4))]
        u, v = (side[:_LINES] for side in np.nonzero(np.triu(flat[0] & flat[1], 1)))
        cross = (steps[u] * steps[v]).sum(axis=1)
        with np.errstate(divide="ignore", invalid="ignore"):
            area = gram[u] * gram[v] - cross**2
            a = (along[u] * gram[v] - along[v] * cross) / area
            b = (along[v] * gram[u] - along[u] * cross) / area
            c = y[first] - a * values[u, first] - b * values[v, first]
            found.append(np.stack([u, v, a, b, c], axis=1)[(a * b != 0) & (abs(a * b) < 1e4)])
        goal.bank.space.spend(calls=4, cells=len(few) ** 2 / 2 + steps.size)
    solved = np.concatenate(found)
    solved = np.unique(solved[(solved % 1 == 0).all(axis=1)].astype(np.int64), axis=0)
    u, v, a, b, c = solved.T
    errors = goal.errors(a[:, None] * values[u] + b[:, None] * values[v] + c[:, None] == y)
    # The order needs only a rough cost for each coefficient.
    costs = bits[u] + (bits[v] + 3) * (b != 0) + 3 * np.log2(abs(solved[:, 2:]).clip(1)).sum(axis=1)
    for k in goal.best(errors, costs + 3 * (c != 0), 8):
        terms = [goal.bank.term(hole.type, entries[side[k]]) for side in (u, v)]
        yield sum_of(list(zip(solved[k, 2:].tolist(), [*terms, None], strict=True)))


@from_to.witness
def _from_to(goal: Goal, production: Production) -> Iterator[Term]:
    """Each wanted list counts upwards, so its ends are the smaller goals."""
    counts = [
        not y or (isinstance(y[0], int) and y == tuple(range(y[0], y[0] + len(y))))
        for y in goal.values
    ]
    lost = goal.errors(np.array(counts)[goal.rows])
    if lost <= goal.tolerance and any(len(y or ()) > 1 for y in goal.values):
        ends = []
        for hole, index in zip(goal.holes(production), (0, -1), strict=True):
            values = [
                y[index] if y and ok else None for y, ok in zip(goal.values, counts, strict=True)
            ]
            ends.append(goal.sub(hole, values, goal.bits(production), lost).solve(3))
        yield from (apply(from_to, low.term, high.term) for low in ends[0] for high in ends[1])


REDUCTIONS = {length: np.add, total: np.add, maximum: np.maximum, minimum: np.minimum}


def reducing_loops(
    goal: Goal, production: Production, combinator: Primitive, derived: int = 0
) -> Iterator[Loop]:
    """Yields the loops that can be the one argument of a production.

    They run over the task's own lists, or else over the cheapest one if they give a flat list. With
    `derived`, they run over so many of the next cheapest instead, such as digits, pairs or slices.
    """
    (hole,), grammar = goal.holes(production), goal.bank.space.grammar
    argument = goal.sub(hole, goal.values, goal.bits(production))
    for inner in grammar.instances.get((combinator, hole.type), ()):
        own = list(grammar.inputs.values()).count(inner.parameters[1]) or int(hole.type.depth == 1)
        yield from loops(argument, inner, slice(own, own + derived) if derived else slice(own))


def reduction(goal: Goal, production: Production, derived: int = 0) -> Iterator[Term]:
    """Reduces every enumerated body over the cheapest lists: a count, a sum or an extreme."""
    # Inside a body it makes a double loop, which is dear, so only a deep goal there tries it.
    if not goal.is_numeric() or (goal.bank is not goal.bank.root and goal.depth < 2):
        return
    member = production.primitive
    for loop in reducing_loops(goal, production, filter_ if member is length else map_, derived):
        entries, bits, codes = loop.bodies()
        right = loop.reduced(REDUCTIONS[member], codes) == goal.codes[loop.rows]
        yield from (apply(member, term) for term in loop.best(entries, bits, right))


for _reducer in REDUCTIONS:
    _reducer.witness(reduction)
