"""Primitives that slice, search and rearrange a list of any type. Indices count from 0."""

import itertools
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from parametric_aug.examples import Token, Tokens, token_order
from parametric_aug.synthesis.pcfg import Production
from parametric_aug.synthesis.primitives import primitive
from parametric_aug.synthesis.search.goals import Goal, Source
from parametric_aug.synthesis.search.sources import find_sources
from parametric_aug.synthesis.terms import Term, apply, constant
from parametric_aug.values.types import A, Type

_OPEN = -1
"""A witness gives this for an index that the example does not settle."""


@primitive(inline=True)
def take(xs: Sequence[A], count: int) -> Sequence[A]:
    return xs[:count]


@primitive(inline=True)
def drop(xs: Sequence[A], count: int) -> Sequence[A]:
    return xs[count:]


@primitive
def take_last(xs: Sequence[A], count: int) -> Sequence[A]:
    return xs[-count:] if count > 0 else []


@primitive
def drop_last(xs: Sequence[A], count: int) -> Sequence[A]:
    return xs[:-count] if count > 0 else xs


@primitive(inline=True, periodic=True)
def every(xs: Sequence[A], step: int) -> Sequence[A]:
    return xs[::step]


@primitive(inline=True)
def item(xs: Sequence[A], index: int) -> A:
    return xs[index]


@primitive(inline=True)
def first(xs: Sequence[A]) -> A:
    return xs[0]


@primitive(inline=True)
def last(xs: Sequence[A]) -> A:
    return xs[-1]


@primitive(inline=True)
def length(xs: Sequence[A]) -> int:
    return len(xs)


@primitive(inline=True)
def reverse(xs: Sequence[A]) -> Sequence[A]:
    return xs[::-1]


@primitive
def rotate(xs: Sequence[A], count: int) -> Sequence[A]:
    start = count % max(len(xs), 1)
    return [*xs[start:], *xs[:start]]


@primitive
def remove_at(xs: Sequence[A], index: int) -> Sequence[A]:
    return [v for i, v in enumerate(xs) if i != index]


@primitive
def insert(xs: Sequence[A], index: int, value: A) -> Sequence[A]:
    return [*xs[:index], value, *xs[index:]]


@primitive(inline=True, size=lambda xs, times: len(xs) * times)
def repeat(xs: Sequence[A], times: int) -> Sequence[A]:
    return xs * times  # type: ignore[operator, return-value]


@primitive(inline=True, orders=True)
def sort(xs: Sequence[A]) -> Sequence[A]:
    return sorted(xs)  # type: ignore[type-var]


@primitive
def unique(xs: Sequence[Token]) -> Sequence[Token]:
    return list(dict.fromkeys(xs))


@primitive
def without(xs: Sequence[A], unwanted: A) -> Sequence[A]:
    return [v for v in xs if v != unwanted]


@primitive
def without_one(xs: Sequence[A], unwanted: A) -> Sequence[A]:
    i = [*xs, unwanted].index(unwanted)
    return [*xs[:i], *xs[i + 1 :]]


@primitive(inline=True)
def count(xs: Sequence[A], wanted: A) -> int:
    return xs.count(wanted)


@primitive(inline=True)
def contains(xs: Sequence[A], wanted: A) -> bool:
    return wanted in xs


@primitive
def starts_with(xs: Sequence[A], wanted: A) -> bool:
    return wanted in xs[:1]


@primitive(inline=True)
def index(xs: Sequence[A], wanted: A) -> int:
    return xs.index(wanted)


@primitive
def look_up(keys: Sequence[A], values: Sequence[A], key: A) -> A:
    return values[keys.index(key)]


def _starts(xs: Tokens, y: Tokens) -> list[int]:
    """Returns each index at which `y` occurs in `xs`."""
    return [i for i in range(len(xs) - len(y) + 1) if xs[i : i + len(y)] == y]


def _numbers(goal: Goal, production: Production, source: Source, numbers: list) -> list[Term]:
    """Solves for the integer argument of a production on a source."""
    values = [None if number == _OPEN else number for number in numbers]
    spent, hole = goal.bits(production) + source.bits, goal.holes(production)[1]
    return [solution.term for solution in goal.sub(hole, values, spent, source.lost).solve()]


def is_modest(goal: Goal, type_: Type) -> np.ndarray:
    """Returns which lists are not far longer than the inputs. Longer ones hold almost anything."""
    lengths = goal.bank.space.codebook.lengths(goal.bank.tables[type_].codes)
    inputs = [goal.bank.space.inputs[example] for example in goal.bank.examples.tolist()]
    return lengths.sum(axis=1) <= 2 * sum(map(len, inputs)) + 2 * len(inputs)


def _lengths_suffice(goal: Goal, production: Production) -> np.ndarray:
    """Returns which entries of the first argument's type are as long as the wanted lists."""
    codebook, table = goal.bank.space.codebook, goal.bank.tables[production.parameters[0]]
    longer = codebook.lengths(table.codes[:, goal.rows]) >= codebook.lengths(goal.codes)
    return (goal.errors(longer) <= goal.tolerance) & is_modest(goal, production.parameters[0])


def _cut(from_end: bool, counts_kept: bool) -> Callable[[Goal, Production], Iterator[Term]]:
    def invert(xs: Tokens, y: Tokens) -> int | None:
        if (xs[max(len(xs) - len(y), 0) :] if from_end else xs[: len(y)]) != y:
            return None
        number = len(y) if counts_kept else len(xs) - len(y)
        return _OPEN if number == len(xs) else number

    def witness(goal: Goal, production: Production) -> Iterator[Term]:
        """The wanted list is one end of a source, so its length settles the count."""
        hole = goal.holes(production)[0]
        for source in find_sources(goal, hole, invert, 2, _lengths_suffice(goal, production)):
            counts = _numbers(goal, production, source, source.found)
            yield from (apply(production.primitive, source.term, count) for count in counts)

    return witness


take.witness(_cut(from_end=False, counts_kept=True))
drop.witness(_cut(from_end=True, counts_kept=False))
take_last.witness(_cut(from_end=True, counts_kept=True))
drop_last.witness(_cut(from_end=False, counts_kept=False))


@drop.witness
def _slice(goal: Goal, production: Production) -> Iterator[Term]:
    """The wanted list lies in a source. Where it lies only once, that settles both ends."""

    def invert(xs: Tokens, y: Tokens) -> tuple[int, int, int] | None:
        if len(starts := _starts(xs, y) if y else [0, 0]) != 1:
            return (_OPEN,) * 3 if starts else None
        stop = starts[0] + len(y)
        return (starts[0], stop, len(y)) if stop < len(xs) else (starts[0], _OPEN, _OPEN)

    hole = goal.holes(production)[0]
    for source in find_sources(goal, hole, invert, 2, _lengths_suffice(goal, production)):
        starts, stops, counts = zip(*(ends or (_OPEN,) * 3 for ends in source.found), strict=True)
        if max(starts) <= 0 or max(stops) == _OPEN:
            continue
        if not (found := _numbers(goal, production, source, list(starts))[:3]):
            continue
        tails = [apply(drop, source.term, start) for start in found]
        if take.name in goal.bank.space.grammar.dsl.names:
            for stop in _numbers(goal, production, source, list(stops))[:3]:
                yield from (apply(drop, apply(take, source.term, stop), start) for start in found)
            for number in _numbers(goal, production, source, list(counts))[:3]:
                yield from (apply(take, tail, number) for tail in tails)


def _extra(longer: Tokens, shorter: Tokens) -> list[int]:
    """Returns each index of `longer` whose item can be removed to give `shorter`."""
    indices = range(len(longer)) if len(longer) == len(shorter) + 1 else ()
    return [i for i in indices if longer[:i] + longer[i + 1 :] == shorter]


@remove_at.witness
def _remove_at(goal: Goal, production: Production) -> Iterator[Term]:
    """A source has one item more than the wanted list, or is too short to lose one."""

    def invert(xs: Tokens, y: Tokens) -> int | None:
        indices = _extra(xs, y)
        return indices[0] if len(indices) == 1 else _OPEN if indices or xs == y else None

    for source in find_sources(
        goal, goal.holes(production)[0], invert, 2, _lengths_suffice(goal, production)
    ):
        indices = _numbers(goal, production, source, source.found)
        yield from (apply(remove_at, source.term, index) for index in indices)


@insert.witness
def _insert(goal: Goal, production: Production) -> Iterator[Term]:
    """The wanted list has one item more than a source, which shows the value and the index."""

    def invert(xs: Tokens, y: Tokens) -> tuple | None:
        if not (indices := _extra(y, xs)):
            return None
        return indices[0] if len(indices) == 1 and indices[0] < len(xs) else _OPEN, y[indices[0]]

    source_hole, _, value_hole = goal.holes(production)
    for source in find_sources(goal, source_hole, invert, 2):
        places, values = zip(*(found or (_OPEN, None) for found in source.found), strict=True)
        if indices := _numbers(goal, production, source, list(places))[:3]:
            inner = goal.sub(value_hole, values, goal.bits(production) + source.bits, source.lost)
            for index, value in itertools.product(indices, inner.solve(3)):
                yield apply(insert, source.term, index, value.term)


@reverse.witness
def _reverse(goal: Goal, production: Production) -> Iterator[Term]:
    """Reversing the wanted lists undoes it."""
    if goal.depth > 2:
        mirrored = goal.sub(
            goal.holes(production)[0],
            [y and y[::-1] for y in goal.values],
            goal.bits(production),
            depth=1,
        )
        yield from (apply(reverse, solution.term) for solution in mirrored.solve())


@rotate.witness
def _rotate(goal: Goal, production: Production) -> Iterator[Term]:
    """Rotating the wanted lists back undoes it. This tries the commonest counts."""
    for count in (1, -1, 2) if goal.depth > 2 else ():
        wanted = [y and tuple(rotate(y, -count)) for y in goal.values]
        inner = goal.sub(goal.holes(production)[0], wanted, goal.bits(production), depth=0)
        yield from (apply(rotate, solution.term, constant(count)) for solution in inner.solve(3))


@item.witness
def _item(goal: Goal, production: Production) -> Iterator[Term]:
    """The wanted value is in a source. Where it is there only once, that settles the index."""

    def invert(xs: Tokens, value: object) -> int | None:
        return None if value not in xs else xs.index(value) if xs.count(value) == 1 else _OPEN

    if goal.depth > 1:
        for source in find_sources(goal, goal.holes(production)[0], invert, 2):
            indices = _numbers(goal, production, source, source.found)
            yield from (apply(item, source.term, index) for index in indices)


@repeat.witness
def _repeat(goal: Goal, production: Production) -> Iterator[Term]:
    """The shortest period of each wanted list is what is repeated."""
    periods = [
        y and next(y[:n] for n in range(1, len(y) + 1) if y[:n] * (len(y) // n) == y)
        for y in goal.values
    ]
    times = [
        y and len(y) // len(p) if y != () else 0 for y, p in zip(goal.values, periods, strict=True)
    ]
    if sum(n > 1 for n in times if n) <= goal.tolerance:
        return
    (period_hole, times_hole), spent = goal.holes(production), goal.bits(production)
    if parts := goal.sub(period_hole, [p or None for p in periods], spent).solve(3):
        counts = goal.sub(times_hole, times, spent + parts[0].bits, depth=goal.depth).solve()
        for part, number in itertools.product(parts, counts):
            yield apply(repeat, part.term, number.term)


@look_up.witness
def table_witness(goal: Goal, production: Production) -> Iterator[Term]:
    """A key that recurs, and always with one wanted value, makes a table."""
    *tables, hole = goal.holes(production)
    if not dict(goal.bank.space.grammar.signature.kinds).keys() >= {t.type for t in tables}:
        return  # No constant could hold the table.
    entries, _, codes = goal.candidates(hole, 30, ~goal.bank.tables[hole.type].records["constant"])
    decode = goal.bank.space.codebook.decode
    for entry, keys in zip(entries, decode(codes), strict=True):
        pairs = list(zip(keys, decode(goal.codes), strict=True))
        if None not in keys and 3 * len(counts := Counter(pairs)) <= 2 * len(pairs):
            table = dict(sorted(counts, key=lambda pair: (counts[pair], repr(pair))))
            right = np.array([table[key] == value for key, value in pairs])
            if goal.errors(right) <= goal.tolerance and len(set(table.values())) > 1:
                sides = zip(
                    *sorted(table.items(), key=lambda pair: token_order(pair[0])), strict=True
                )
                yield apply(
                    production.primitive, *map(constant, sides), goal.bank.term(hole.type, entry)
                )
