"""`AGGREGATES`: what Python programmers ask of a whole list, for tasks on typed values.

These are `any` and `all`, sets and counts, running values, and the lists that two nested loops run
over.
"""

import functools
import itertools
import operator
import statistics
from collections.abc import Iterator, Sequence

import numpy as np

from parametric_aug.domains.itemwise import aligned, lengths_are
from parametric_aug.domains.recurrences import step_bodies
from parametric_aug.synthesis.dsl import DSL
from parametric_aug.synthesis.pcfg import Production
from parametric_aug.synthesis.primitives import primitive
from parametric_aug.synthesis.search.codebook import UNDEFINED
from parametric_aug.synthesis.search.goals import Goal, Source
from parametric_aug.synthesis.search.sources import find_sources
from parametric_aug.synthesis.terms import Term, apply
from parametric_aug.values.types import BOOL, INT, A, from_annotation, list_of

_ITEM, _LIST = from_annotation(A), list_of(from_annotation(A))

_SOURCES = 2
"""How many lists of each type `any` and `all` are tried on."""

quantifier = functools.partial(
    primitive, form="itemwise", parameters=(BOOL, _LIST), enumerated=False
)


@quantifier(notation="all({body} {loop})")
def all_of(tests: Sequence[bool], xs: Sequence[A]) -> bool:
    return all(tests)


@quantifier(notation="any({body} {loop})")
def any_of(tests: Sequence[bool], xs: Sequence[A]) -> bool:
    return any(tests)


def _last_of_the_greatest(keys: Sequence[int], xs: Sequence[A]) -> A:
    return xs[max(range(len(xs)), key=lambda i: (keys[i], i))]


@primitive(
    form="itemwise",
    parameters=(INT, _LIST),
    notation="max({0}, key={function})",
    alternatives=(_last_of_the_greatest,),
)
def max_by(keys: Sequence[int], xs: Sequence[A]) -> A:
    return xs[keys.index(max(keys))]


@primitive(
    form="recurrent",
    parameters=(_ITEM, _LIST),
    notation="list(itertools.accumulate({0}, {function}))",
)
def accumulate(states: Sequence[A], start: A) -> Sequence[A]:
    return [start, *states]


@primitive(inline=True)
def running_totals(xs: Sequence[int]) -> Sequence[int]:
    return list(itertools.accumulate(xs))


@primitive(inline=True)
def differences(xs: Sequence[int]) -> Sequence[int]:
    return [b - a for a, b in itertools.pairwise(xs)]


@primitive(inline=True, orders=True)
def descending(xs: Sequence[A]) -> Sequence[A]:
    return sorted(xs, reverse=True)  # type: ignore[type-var]


@primitive(inline=True)
def middle(xs: Sequence[A]) -> A:
    return xs[len(xs) // 2]


@primitive(
    inline=True,
    alternatives=(lambda xs: statistics.mode(xs[::-1]), lambda xs: statistics.mode(sorted(xs))),
    work=4,
)
def commonest(xs: Sequence[A]) -> A:
    return statistics.mode(xs)


@primitive(inline=True)
def distinct_count(xs: Sequence[A]) -> int:
    return len(set(xs))


comparing = primitive(size=lambda xs, ys: len(xs) * len(ys) / 256)


@comparing
def intersection(xs: Sequence[A], ys: Sequence[A]) -> Sequence[A]:
    return [v for v in xs if v in ys]


@comparing
def difference(xs: Sequence[A], ys: Sequence[A]) -> Sequence[A]:
    return [v for v in xs if v not in ys]


@primitive(size=lambda xs: len(xs) ** 2 / 4, work=4)
def all_pairs(xs: Sequence[A]) -> Sequence[Sequence[A]]:
    return [list(pair) for pair in itertools.combinations(xs, 2)]


@primitive(size=lambda xs: len(xs) ** 2 / 4, work=8)
def all_slices(xs: Sequence[A]) -> Sequence[Sequence[A]]:
    return [xs[i:j] for i, j in itertools.combinations(range(len(xs) + 1), 2)]


@all_of.witness
@any_of.witness
def _quantified(goal: Goal, production: Production) -> Iterator[Term]:
    """Every enumerated test is run on the items of the cheapest lists."""
    hole, bank = goal.holes(production)[1], goal.bank
    if goal.depth < 2:
        return
    combine = np.all if production.primitive is all_of else np.any
    varies = ~bank.tables[hole.type].records["constant"]
    for entry, bits in zip(*bank.cheapest(hole, _SOURCES, goal.reach - 4, varies), strict=True):
        lists = bank.scope(term := bank.term(hole.type, entry))
        body = goal.body(production, Source(term, bits, [[0] * len(xs or ()) for xs in lists], 0))
        if not body.prepare():
            continue
        entries, costs = body.bank.cheapest(body.hole, bound=body.bound)
        codes, spans = body.bank.tables[BOOL].codes[entries], bank.scope.items(term).spans
        found = np.stack([combine(codes[:, spans[row]] == 1, axis=1) for row in goal.rows], axis=1)
        errors = goal.errors(found == goal.codes) + (codes == UNDEFINED).any(axis=1) * len(lists)
        for k in body.best(errors, costs, 8):
            yield apply(production.primitive, body.bank.term(BOOL, entries[k]), term)


@accumulate.witness
def _accumulate(goal: Goal, production: Production) -> Iterator[Term]:
    """The wanted list starts as a source does, and each later item is a goal for the step."""
    hole = goal.holes(production)[1]
    if goal.depth < 3 or hole.type.depth > 1:
        return

    def invert(xs: tuple, y: tuple) -> tuple | None:
        return aligned(xs, y) if xs[:1] == y[:1] else None

    for source in find_sources(goal, hole, invert, 2, lengths_are(goal, production, operator.eq)):
        yield from (
            apply(accumulate, body, source.term) for body in step_bodies(goal, production, source)
        )


AGGREGATES = DSL(
    (
        all_of,
        any_of,
        max_by,
        accumulate,
        running_totals,
        differences,
        descending,
        middle,
        commonest,
        distinct_count,
        intersection,
        difference,
        all_pairs,
        all_slices,
    )
)
