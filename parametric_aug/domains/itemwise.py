"""Combinators that run a body on each item of a list. Their witnesses give a goal for each item."""

import itertools
import operator
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from parametric_aug.domains.sequences import is_modest
from parametric_aug.examples import Tokens
from parametric_aug.synthesis.pcfg import Production
from parametric_aug.synthesis.primitives import primitive
from parametric_aug.synthesis.search.codebook import UNDEFINED
from parametric_aug.synthesis.search.goals import Goal, Source
from parametric_aug.synthesis.search.sources import find_sources
from parametric_aug.synthesis.terms import Term, apply
from parametric_aug.values.types import BOOL, INT, A, B, from_annotation, list_of

_LIST = list_of(from_annotation(A))
_EXAMINED = 2000
"""How many lists of the wanted lengths are checked for determining the wanted items."""


@primitive(form="itemwise", parameters=(from_annotation(B), _LIST), notation="[{body} {loop}]")
def map_(values: Sequence[B], xs: Sequence[A]) -> Sequence[B]:
    return values


@primitive(form="itemwise", parameters=(BOOL, _LIST), notation="[{v} {loop} if {body}]")
def filter_(tests: Sequence[bool], xs: Sequence[A]) -> Sequence[A]:
    return list(itertools.compress(xs, tests))


@primitive(
    form="itemwise", parameters=(BOOL, _LIST), notation="list(itertools.takewhile({function}, {0}))"
)
def take_while(tests: Sequence[bool], xs: Sequence[A]) -> Sequence[A]:
    return xs[: [*tests, False].index(False)]


def _with_later_ties_first(keys: Sequence[int], xs: Sequence[A]) -> Sequence[A]:
    return sort_by(keys[::-1], xs[::-1])


@primitive(
    form="itemwise",
    parameters=(INT, _LIST),
    notation="sorted({0}, key={function})",
    alternatives=(_with_later_ties_first,),
)
def sort_by(keys: Sequence[int], xs: Sequence[A]) -> Sequence[A]:
    return [xs[i] for i in sorted(range(len(xs)), key=keys.__getitem__)]


def lengths_are(goal: Goal, production: Production, relation: Callable[..., Any]) -> np.ndarray:
    """Returns which entries for the source have lengths in `relation` to the wanted ones."""
    codebook, table = goal.bank.space.codebook, goal.bank.tables[production.parameters[1]]
    related = relation(codebook.lengths(table.codes[:, goal.rows]), codebook.lengths(goal.codes))
    # Two maps in a row are one map, and likewise for filters.
    others = table.records["choice"] != goal.bank.space.index[production]
    return others & (goal.errors(related) <= goal.tolerance)


def from_sources(goal: Goal, production: Production, sources: list[Source]) -> Iterator[Term]:
    """Solves the body over each source. Only the first gets the full depth."""
    for rank, source in enumerate(sources):
        body = goal.body(production, source, depth=min(goal.depth - 1, 1 if rank else goal.depth))
        yield from (apply(production.primitive, s.term, source.term) for s in body.solve(24))


def aligned(xs: Tokens, y: Tokens) -> Tokens | None:
    """Returns `y` if it has an item for each item of `xs`."""
    return y if len(xs) == len(y) else None


def _determining(goal: Goal, production: Production, among: np.ndarray) -> np.ndarray:
    """Returns the entries whose items seem to determine the wanted ones.

    Equal items must have equal wanted values. That must be tested by some repeats, or else the
    wanted values must rise with the items.
    """
    entries, _, codes = goal.candidates(goal.holes(production)[1], _EXAMINED, among)
    found, wanted = np.zeros_like(among), [goal.values[row] for row in goal.rows]
    ordered = production.parameters[1].item == production.result.item == INT
    for entry, lists in zip(entries, goal.bank.space.codebook.decode(codes), strict=True):
        table: dict = {}
        conflicts = items = 0
        for xs, y in zip(lists, wanted, strict=True):
            if xs and len(xs) == len(y):
                items += len(y)
                conflicts += tuple(map(table.setdefault, xs, y)) != y
                if conflicts > 2 * goal.tolerance:
                    break
        else:
            values = [table[key] for key in sorted(table)] if ordered else []
            falls = sum(map(operator.gt, values, values[1:]))
            rises = falls <= goal.tolerance and len(set(values)) > 4 + 3 * falls
            found[entry] = rises or (items - len(table) > 2 + 3 * conflicts and len(table) > 1)
    goal.bank.space.spend(items=4 * codes.size)
    return found


@map_.witness
def _map(goal: Goal, production: Production) -> Iterator[Term]:
    """A source has the wanted lengths, and each wanted item is a goal for the body."""
    hole, among = goal.holes(production)[1], lengths_are(goal, production, operator.eq)
    if max(len(goal.values[row]) for row in goal.rows) < 2 or not among.any():
        return
    cheapest = find_sources(goal, hole, aligned, 3, among)
    likeliest = find_sources(goal, hole, aligned, 2, _determining(goal, production, among))
    sources = {source.term: source for source in [*likeliest[:1], *cheapest, *likeliest]}
    yield from from_sources(goal, production, list(sources.values()))


def embedding(xs: Tokens, y: Tokens) -> list[int] | None:
    """Returns the earliest indices of `xs` that spell `y`, or `None` if none do."""
    indices = [-1]
    try:
        indices += (xs.index(value, indices[-1] + 1) for value in y)
    except ValueError:
        return None
    return indices[1:]


def _kept(xs: Tokens, y: Tokens) -> list[bool | None] | None:
    """An item passes if every way to spell `y` uses it, and fails if none does."""
    if (earliest := embedding(xs, y)) is None:
        return None
    tests: list[bool | None] = [False] * len(xs)
    for low, back in zip(earliest, reversed(embedding(xs[::-1], y[::-1]) or ()), strict=True):
        high = len(xs) - 1 - back
        for i in range(low, high + 1):
            tests[i] = (low == high or None) if xs[i] == xs[low] else tests[i]
    return tests


def _started(xs: Tokens, y: Tokens) -> list[bool | None] | None:
    tests = [*[True] * len(y), False, *[None] * len(xs)]
    return tests[: len(xs)] if xs[: len(y)] == y else None


def _selection(invert: Callable[[Tokens, Tokens], Any], most: int) -> Callable[..., Iterator[Term]]:
    def witness(goal: Goal, production: Production) -> Iterator[Term]:
        """What is left of a source shows which of its items pass the test."""
        among = lengths_are(goal, production, operator.ge) & is_modest(
            goal, production.parameters[1]
        )
        sources = find_sources(goal, goal.holes(production)[1], invert, most, among)
        yield from from_sources(goal, production, sources)

    return witness


filter_.witness(_selection(_kept, 3))
take_while.witness(_selection(_started, 2))


def _order(xs: Tokens, y: Tokens) -> list[int] | None:
    """Returns the index in `xs` of each item of `y`. Equal items keep their order."""
    unused: list = list(xs)
    order = []
    for value in y:
        if value not in unused:
            return None
        order.append(unused.index(value))
        unused[order[-1]] = None
    return order if len(xs) == len(y) else None


@sort_by.witness
def _sort_by(goal: Goal, production: Production) -> Iterator[Term]:
    """Each two neighbours in a wanted list say which of two keys is the smaller."""
    among = lengths_are(goal, production, operator.eq)
    for source in find_sources(goal, goal.holes(production)[1], _order, 3, among):
        body = goal.body(production, source)
        if not body.prepare():
            continue
        spans = goal.bank.scope.items(source.term).spans
        orders = [np.add(o, span.start) for o, span in zip(source.found, spans, strict=True) if o]
        rows = np.concatenate(orders)
        earlier = np.concatenate([np.concatenate([order[:1], order[:-1]]) for order in orders])
        entries, bits = body.bank.cheapest(body.hole, bound=body.bound)
        keys = body.bank.tables[body.hole.type].codes[entries]
        ascends = keys[:, rows] - keys[:, earlier] >= (rows < earlier)
        errors = body.errors(ascends & (keys[:, rows] < UNDEFINED))
        for index in body.best(errors, bits):
            yield apply(sort_by, body.bank.term(body.hole.type, entries[index]), source.term)
