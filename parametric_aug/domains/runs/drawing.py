"""Primitives that make a row from objects, and their witness."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from parametric_aug.domains import concatenation, itemwise
from parametric_aug.domains.runs import objects
from parametric_aug.domains.runs.constants import THING, THINGS, Background, Row, Thing
from parametric_aug.synthesis.pcfg import Hole, Production
from parametric_aug.synthesis.search.goals import EXCEPTION_BITS, Goal, Source
from parametric_aug.synthesis.terms import INPUT, Term, apply, constant, variable

_LISTS, _SOURCES, _BODIES, _DEDUCED, _KEPT = 4000, 6, 6000, 4, 24
"""How many lists are drawn, how many are mapped over and with how many bodies, how many of the
results get colours or a selection by a smaller goal, and how many terms are kept."""

drawn = objects.operation(enumerated=False)


@drawn
def paint(things: Sequence[Thing], row: Row) -> Row:
    """Paints objects over a row, each over the last. What lies outside the row is cut off."""
    pixels = list(row)
    for start, own, _ in things:
        low, high = max(start, 0), min(start + len(own), len(row))
        pixels[low : max(high, low)] = own[low - start : max(high - start, 0)] if low < high else ()
    return Row(tuple(pixels))


@drawn
def paint_behind(things: Sequence[Thing], row: Row, background: Background) -> Row:
    """Paints objects only where the row shows its background."""
    return Row(
        tuple(n if o == background else o for o, n in zip(row, paint(things, row), strict=True))
    )


@drawn
def draw(things: Sequence[Thing], row: Row, background: Background) -> Row:
    """Paints objects on an empty row of the same length."""
    return paint(things, (background,) * len(row))


@drawn
def update(things: Sequence[Thing], row: Row, background: Background) -> Row:
    """Takes objects out of a row from where they were found, and paints them as they are now."""
    holes = [(found.start, (background,) * len(found), found) for _, _, found in things]
    return paint([*holes, *things], row)


class _Canvas:
    """Compares what one of those primitives makes of some objects with a goal's rows."""

    def __init__(self, goal: Goal, production: Production) -> None:
        self.goal, self.member = goal, production.primitive
        self.hole, self.own = goal.holes(production)[0], goal.bits(production)
        self._rest = [goal.bank.space.prior.constants.background] * (self.member is not paint)  # type: ignore[attr-defined]
        self.inputs = goal.bank.scope(INPUT)

    def term(self, things: Term) -> Term:
        return apply(self.member, things, INPUT, *map(constant, self._rest))

    def row(self, things: Sequence[Thing], row: int) -> Any:
        return self.member.function(things, self.inputs[row], *self._rest)

    def is_right(self, things: Sequence[Thing], row: int) -> bool:
        return self.row(things, row) == self.goal.values[row]

    def colours(self, things: Sequence[Thing], row: int) -> list | None:
        """Returns the colour that each object needs, if the right colours would give the row."""
        y = self.goal.values[row]
        colours = []
        for start, own, _ in things:
            # A pixel that has changed shows the colour best, as the others may be hidden.
            under = slice(max(start, 0), max(start + len(own), 0))
            pixels = zip(self.inputs[row][under], y[under], strict=False)
            colours.append(next((new for old, new in pixels if old != new), (*y[under], own[0])[0]))
        painted = list(map(objects.recolour.function, things, colours))
        return colours if self.is_right(painted, row) else None

    def chosen(self, things: Sequence[Thing], row: int) -> list | None:
        """Returns whether each object is needed, if some of them would give the row."""
        y = self.goal.values[row]
        fits = [
            all(y[i] == p for i, p in enumerate(own, at) if 0 <= i < len(y))
            for at, own, _ in things
        ]
        kept = [thing for thing, is_kept in zip(things, fits, strict=True) if is_kept]
        if not self.is_right(kept, row):
            return None
        # One that makes no difference may pass the test or not.
        return [
            is_kept and (not self.is_right([t for t in kept if t is not thing], row) or None)
            for thing, is_kept in zip(things, fits, strict=True)
        ]


class _Family(NamedTuple):
    """Lists of objects that are made alike: the bank's lists or objects, or maps over a source.

    Attributes:
        bits: the cost of each.
        codes: for each row, `int[count, objects]`, or `int[count]` for the codes of whole lists.
        make: returns the term for an index.
    """

    bits: np.ndarray
    codes: Sequence[np.ndarray]
    make: Any


def _production(goal: Goal, member: Any, type_: Any, item: Any = None) -> Production | None:
    found = goal.bank.space.grammar.instances.get((member, type_), ())
    return next((p for p in found if item is None or p.parameters[1] == item), None)


def _families(canvas: _Canvas) -> Iterator[_Family]:
    goal, bank = canvas.goal, canvas.goal.bank
    lists = goal.sub(canvas.hole, goal.values, canvas.own)
    bank.grow(goal.level, THINGS)
    entries, bits = bank.cheapest(canvas.hole, _LISTS, lists.bound)
    yield _Family(
        bits, bank.tables[THINGS].codes[entries].T, lambda k: bank.term(THINGS, entries[k])
    )
    if one := _production(goal, concatenation.single, THINGS):
        bank.grow(goal.level + 2, THING)
        things, bits = bank.cheapest(lists.holes(one)[0], _BODIES, lists.bound)
        codes = bank.tables[THING].codes[things].T[:, :, None]
        yield _Family(
            lists.bits(one) + bits,
            codes,
            lambda k: apply(one.primitive, bank.term(THING, things[k])),
        )
    if mapping := _production(goal, itemwise.map_, THINGS, THINGS):
        hole = lists.holes(mapping)[1]
        others = bank.tables[THINGS].records["choice"] != bank.space.index[mapping]
        sources, costs = bank.cheapest(hole, _SOURCES, lists.bound, others)
        for entry, cost in zip(sources.tolist(), costs.tolist(), strict=True):
            if not goal.is_late:
                yield _maps(lists, mapping, bank.term(THINGS, entry), cost, cost - costs[0])


def _maps(goal: Goal, mapping: Production, source: Term, cost: float, lag: float) -> _Family:
    bank, spent = goal.bank.body(mapping, source), goal.bits(mapping) + cost
    bank.grow(min(goal.level + 1 - lag, goal.bound - spent), THING)
    entries, bits = bank.cheapest(goal.holes(mapping)[0], _BODIES, goal.bound - spent)
    codes = bank.tables[THING].codes[entries]
    by_row = [codes[:, span] for span in goal.bank.scope.items(source).spans]
    return _Family(
        spent + bits,
        by_row,
        lambda k: apply(mapping.primitive, bank.term(THING, entries[k]), source),
    )


def _suiting(
    canvas: _Canvas, family: _Family, test: Any, most: int
) -> list[tuple[float, Term, int]]:
    """Returns the cheapest lists of a family that pass a test on nearly all rows."""
    goal, codebook = canvas.goal, canvas.goal.bank.space.codebook

    def passes(index: int, alive: np.ndarray) -> np.ndarray:
        row = goal.rows[index]
        distinct, inverse = np.unique(family.codes[row][alive], return_inverse=True, axis=0)
        lists = codebook.decode(distinct)
        goal.bank.space.spend(items=8 * len(lists) + 2 * distinct.size)
        results = [
            xs is not None and None not in xs and test(xs, row) not in (None, False) for xs in lists
        ]
        return np.array(results)[inverse]

    alive, lost = goal.survivors(min(len(family.bits), most), passes)
    best = goal.best(lost, canvas.own + family.bits[alive], _KEPT)
    return [(family.bits[alive[k]], family.make(alive[k]), lost[k]) for k in best]


def _deduced(canvas: _Canvas, member: Any, test: Any, found: list) -> Iterator[Term]:
    """Solves for the colours of some lists' objects, or for the test that selects among them."""
    goal = canvas.goal
    lists = goal.sub(canvas.hole, goal.values, canvas.own, depth=goal.depth, level=goal.level + 2)
    production = _production(goal, member, THINGS, THINGS)
    recolouring = _production(goal, objects.recolour, THING)
    for bits, term, lost in sorted(found, key=lambda f: f[0] + EXCEPTION_BITS * f[2])[:_DEDUCED]:
        if not production or not recolouring:
            return
        rows = enumerate(zip(goal.bank.scope(term), goal.values, strict=True))
        wanted = [None if xs is None or y is None else test(xs, row) for row, (xs, y) in rows]
        body = lists.body(production, Source(term, bits + EXCEPTION_BITS * lost, wanted, lost))
        if member is itemwise.filter_:
            yield from (apply(member, solution.term, term) for solution in body.solve())
            continue
        hole: Hole = body.holes(recolouring)[1]
        colours = body.sub(hole, body.values, body.bits(recolouring), depth=body.depth)
        for solution in colours.solve():
            yield apply(member, apply(objects.recolour, variable("v"), solution.term), term)


@paint.witness
@paint_behind.witness
@draw.witness
@update.witness
def _objects(goal: Goal, production: Production) -> Iterator[Term]:
    """Some objects give the wanted rows: as they are, in other colours, or without some of them."""
    canvas = _Canvas(goal, production)
    recolourable, selectable = [], []
    for family in _families(canvas):
        yield from (
            canvas.term(term) for _, term, _ in _suiting(canvas, family, canvas.is_right, _BODIES)
        )
        recolourable += _suiting(canvas, family, canvas.colours, _BODIES // 10)
        selectable += _suiting(canvas, family, canvas.chosen, _BODIES // 10)
    yield from map(canvas.term, _deduced(canvas, itemwise.map_, canvas.colours, recolourable))
    yield from map(canvas.term, _deduced(canvas, itemwise.filter_, canvas.chosen, selectable))
