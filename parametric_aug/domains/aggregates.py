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

from parametric_aug.domains.arithmetic import REDUCTIONS, reducing_loops, reduction, total
from parametric_aug.domains.itemwise import aligned, filter_, lengths_are, map_
from parametric_aug.domains.logic import if_
from parametric_aug.domains.recurrences import step_bodies
from parametric_aug.domains.sequences import sort
from parametric_aug.synthesis.dsl import DSL
from parametric_aug.synthesis.pcfg import Production
from parametric_aug.synthesis.primitives import primitive
from parametric_aug.synthesis.search.codebook import UNDEFINED
from parametric_aug.synthesis.search.goals import Goal
from parametric_aug.synthesis.search.loops import Loop, loops
from parametric_aug.synthesis.search.sources import find_sources
from parametric_aug.synthesis.terms import Term, apply, constant, variable
from parametric_aug.values.types import BOOL, INT, A, from_annotation, list_of

_ITEM, _LIST = from_annotation(A), list_of(from_annotation(A))

_SOURCES = 2
"""How many lists of each type `any` and `all` are tried on."""

_DERIVED = 2
"""How many lists of each type are counted or summed over, besides the task's own."""

_TESTS, _ADDENDS = 300, 300
"""How many of each are paired in a sum over the items that pass a test."""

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


@primitive(inline=True, periodic=True)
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
    combine = np.minimum if production.primitive is all_of else np.maximum
    for loop in loops(goal, production, slice(_SOURCES)) if goal.depth > 1 else ():
        entries, bits, codes = loop.bodies()
        is_defined = (codes != UNDEFINED).all(axis=1, keepdims=True)
        right = (loop.reduced(combine, codes) == goal.codes[loop.rows]) & is_defined
        yield from loop.best(entries, bits, right)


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


def _over_derived_lists(goal: Goal, production: Production) -> Iterator[Term]:
    """The whole task may also reduce a list that it has to make first."""
    if goal.is_main:
        yield from reduction(goal, production, _DERIVED)


def _sum_where(test: Term, addend: Term, source: Term) -> Term:
    if addend.free <= {"v"}:  # A filter would change the other variables, such as the index.
        passing = apply(filter_, test, source)
        return apply(total, passing if addend == variable("v") else apply(map_, addend, passing))
    return apply(total, apply(map_, apply(if_, test, addend, constant(0)), source))


def _sum_over_some(goal: Goal, production: Production) -> Iterator[Term]:
    """One product of matrices gives each term's sum over the items that pass each test."""
    if not goal.is_main or goal.depth < 3 or not goal.is_numeric():
        return
    argument = goal.sub(goal.holes(production)[0], goal.values, goal.bits(production))
    for summing in reducing_loops(goal, production, map_):
        listed = summing.production.parameters[1]
        for filtering in goal.bank.space.grammar.instances.get((filter_, listed), ()):
            testing = Loop(argument, filtering, summing.source, 0)
            if not testing.body.prepare():
                continue
            tests, test_bits, passes = testing.bodies(_TESTS)
            addends, addend_bits, values = summing.bodies(_ADDENDS)
            errors = np.zeros((len(tests), len(addends)), int)
            for span, y in zip(summing.spans, goal.codes[summing.rows].tolist(), strict=True):
                errors += passes[:, span].astype(float) @ values[:, span].T != y
            goal.bank.space.spend(calls=2, cells=errors.size * len(summing.rows) / 4)
            for pair in goal.best(errors.ravel(), np.add.outer(test_bits, addend_bits).ravel(), 8):
                test, addend = tests[pair // len(addends)], addends[pair % len(addends)]
                yield _sum_where(testing.body_term(test), summing.body_term(addend), summing.source)


def _sorted_loop(goal: Goal, production: Production) -> Iterator[Term]:
    """The wanted lists are in order, so a map need only give the same items in any order."""
    wanted = [goal.values[row] for row in goal.rows]
    if not goal.is_main or goal.depth < 2 or max(map(len, wanted)) < 3:
        return
    in_order = production.primitive.run([wanted], goal.bank.space.limit)
    if sum(map(operator.ne, in_order, wanted)) > goal.tolerance:
        return
    encode = functools.partial(goal.bank.space.codebook.encode, type_=goal.hole.type.item)
    for loop in reducing_loops(goal, production, map_):
        entries, bits, codes = loop.bodies()
        # Two lists with the same sum of cubes nearly always have the same items.
        cubes = [(encode(wanted[row]).astype(np.int64) ** 3).sum() for row in loop.rows]
        right = loop.reduced(np.add, codes**3) == cubes
        yield from (apply(production.primitive, term) for term in loop.best(entries, bits, right))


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
    ),
    witnesses=(
        *((member, _over_derived_lists) for member in REDUCTIONS),
        (total, _sum_over_some),
        (sort, _sorted_loop),
        (descending, _sorted_loop),
    ),
)
