"""Combinators that carry a state along a list: scan gives every state, and fold the last."""

import itertools
import operator
from collections.abc import Iterator, Sequence

from parametric_aug.theory.core.evaluation import Scope
from parametric_aug.theory.core.grammar import Production
from parametric_aug.theory.core.primitives import Column, primitive
from parametric_aug.theory.core.terms import INPUT, Term, apply, constant
from parametric_aug.theory.core.types import A, B, from_annotation, list_of
from parametric_aug.theory.domains.itemwise import aligned, lengths_are
from parametric_aug.theory.search.bank import Bank
from parametric_aug.theory.search.goals import Goal

_PARAMETERS = (from_annotation(B), list_of(from_annotation(A)), from_annotation(B))
_STARTS, _BODIES, _STEPS = 6, 100, 24


@primitive(
    form="recurrent",
    parameters=_PARAMETERS,
    notation="list(itertools.accumulate({0}, {function}, initial={1}))[1:]",
)
def scan(states: Sequence[B], start: B) -> Sequence[B]:
    return states


@primitive(
    form="recurrent", parameters=_PARAMETERS, notation="functools.reduce({function}, {0}, {1})"
)
def fold(states: Sequence[B], start: B) -> B:
    return states[-1] if states else start


def _step_bank(goal: Goal, production: Production, steps: Sequence[Column]) -> Bank:
    """Returns the bank of a body on some steps, each a row of the goal, a state and an item."""
    assert production.body
    scope = goal.bank.scope.step(*zip(*steps, strict=True))
    return Bank(goal.bank.task, scope, production.body, goal.bank.root)


def _uses_both(body: Term) -> bool:
    return {"state", "v"} <= {part.name for part in body.parts()}


def _starts(goal: Goal, production: Production) -> list[Term]:
    hole = goal.holes(production)[2]
    return [goal.bank.term(hole.type, entry) for entry in goal.bank.cheapest(hole, _STARTS)[0]]


@scan.witness
def _scan(goal: Goal, production: Production) -> Iterator[Term]:
    """The wanted list shows every state, so each step from one to the next is a goal."""
    body_hole, source_hole, _ = goal.holes(production)
    if goal.depth < 3 or body_hole.type.depth or source_hole.type.depth > 1:
        return
    for source in goal.sources(source_hole, aligned, 1, lengths_are(goal, production, operator.eq)):
        lists = goal.bank.scope(source.term)
        known = [(row, y) for row, y in enumerate(source.found) if y and len(y) > 1]
        steps = [(row, y[i - 1], lists[row][i]) for row, y in known for i in range(1, len(y))]
        if not steps:
            continue
        states = [state for _, y in known for state in y[1:]]
        body = goal.sub(body_hole, states, goal.bits(production) + source.bits, source.lost)
        body.bank, body.level = _step_bank(goal, production, steps), goal.level - 2
        bodies = [solution.term for solution in body.solve() if _uses_both(solution.term)]
        for term, start in itertools.product(bodies, _starts(goal, production)):
            yield apply(scan, term, source.term, start)


def _has_same_items(xs: Column, y: Column) -> bool | None:
    return (len(xs) == len(y) and set(xs) == set(y)) or None


@fold.witness
def _fold(goal: Goal, production: Production) -> Iterator[Term]:
    """The states are hidden, so this runs the cheapest bodies that use both of their variables."""
    body_hole, source_hole, _ = goal.holes(production)
    if goal.depth < 3 or goal.bank is not goal.bank.root or source_hole.type.depth > 1:
        return
    # A list is folded from one with the same items, and a single value from the cheapest lists.
    is_list, rows = body_hole.type.depth, goal.rows.tolist()
    sources = goal.sources(
        source_hole, _has_same_items if is_list else lambda *_: True, 1 + 7 * is_list
    )
    lists = [goal.bank.scope(source.term)[row] for source in sources for row in rows]
    steps = [
        (row, goal.values[row], v) for row, xs in zip(rows, lists, strict=False) for v in xs or ()
    ]
    if not steps or goal.reach < goal.bits(production) + 2 * goal.bank.task.least(body_hole):
        return
    bank = _step_bank(goal, production, steps[:: 1 + len(steps) // _STEPS])
    room = min(goal.level, goal.reach - goal.bits(production) - sources[0].bits)
    bank.grow(room, body_hole.type)
    entries, _ = bank.cheapest(
        body_hole, 10 * _BODIES, room, bank.tables[body_hole.type].records["origin"] < 0
    )
    bodies = filter(_uses_both, (bank.term(body_hole.type, entry) for entry in entries))
    starts = [constant(())] if is_list else [constant(0), constant(1)]
    # Each source stands in for the input here, so that one run tries a body on all of them.
    shown = rows[-1 - goal.tolerance :]
    trial = Scope(
        [goal.bank.scope(s.term)[row] for row in shown for s in sources], goal.bank.scope.limit
    )
    for body, start in itertools.product(itertools.islice(bodies, _BODIES), starts):
        values = trial(apply(fold, body, INPUT, start))
        goal.bank.task.spend(calls=3, items=3 * sum(len(xs or ()) for xs in trial(INPUT)))
        for (row, source), value in zip(itertools.product(shown, sources), values, strict=True):
            if value == goal.values[row]:
                yield apply(fold, body, source.term, start)
