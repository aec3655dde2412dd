"""Combinators that carry a state along a list: scan gives every state, and fold the last."""

import itertools
import operator
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from parametric_aug.domains.itemwise import aligned, lengths_are
from parametric_aug.synthesis.evaluation import Scope
from parametric_aug.synthesis.pcfg import Production
from parametric_aug.synthesis.primitives import Column, primitive
from parametric_aug.synthesis.search.bank import Bank
from parametric_aug.synthesis.search.goals import Goal, Source
from parametric_aug.synthesis.search.sources import find_sources
from parametric_aug.synthesis.terms import INPUT, Term, apply, constant
from parametric_aug.values.types import BOOL, INT, STR, A, B, from_annotation, list_of

_PARAMETERS = (from_annotation(B), list_of(from_annotation(A)), from_annotation(B))
_STARTS, _BODIES, _SOURCES, _STEPS = 6, 100, 8, 24
"""How many of each are tried, and on how many made-up steps a fold's bodies are enumerated."""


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
    scope = goal.bank.scope.step(*zip(*steps, strict=True))
    return Bank(goal.bank.space, scope, goal.holes(production)[0].frame, goal.bank.root)


def _uses_both(body: Term) -> bool:
    return {"state", "v"} <= body.free


def _starts(goal: Goal, production: Production) -> list[Term]:
    hole = goal.holes(production)[2]
    return [goal.bank.term(hole.type, entry) for entry in goal.bank.cheapest(hole, _STARTS)[0]]


def step_bodies(goal: Goal, production: Production, source: Source) -> list[Term]:
    """Returns bodies that lead from each wanted state to the next, given the source's item."""
    lists = goal.bank.scope(source.term)
    known = [(row, y) for row, y in enumerate(source.found) if y and len(y) > 1]
    steps = [(row, y[i - 1], lists[row][i]) for row, y in known for i in range(1, len(y))]
    if not steps:
        return []
    states, spent = (
        [state for _, y in known for state in y[1:]],
        goal.bits(production) + source.bits,
    )
    body = goal.sub(goal.holes(production)[0], states, spent, source.lost)
    body.bank, body.level = _step_bank(goal, production, steps), goal.level - 2
    return [solution.term for solution in body.solve()]


@scan.witness
def _scan(goal: Goal, production: Production) -> Iterator[Term]:
    """The wanted list shows every state, so each step from one to the next is a goal."""
    body_hole, source_hole, _ = goal.holes(production)
    if goal.depth < 3 or body_hole.type.depth or source_hole.type.depth > 1:
        return
    for source in find_sources(
        goal, source_hole, aligned, 1, lengths_are(goal, production, operator.eq)
    ):
        bodies = filter(_uses_both, step_bodies(goal, production, source))
        for term, start in itertools.product(bodies, _starts(goal, production)):
            yield apply(scan, term, source.term, start)


def _has_same_items(xs: Column, y: Column) -> bool | None:
    return (len(xs) == len(y) and set(xs) == set(y)) or None


@dataclass
class _Folds:
    """What the rounds so far have done for the goal of a fold.

    Attributes:
        banks: the bank of the body, for each source that it was enumerated on.
        bodies: likewise, the cheapest bodies in that bank.
        tried: the sources that each body was last run on.
    """

    banks: dict[Term, Bank] = field(default_factory=dict)
    bodies: dict[Term, list[Term]] = field(default_factory=dict)
    tried: dict[Term, list[Term]] = field(default_factory=dict)


def _fold_bodies(goal: Goal, production: Production, source: Source, past: _Folds) -> list[Term]:
    """Returns the cheapest bodies. One that builds a list must add one item at each step."""
    hole, codebook = goal.holes(production)[0], goal.bank.space.codebook
    lists = goal.bank.scope(source.term)
    steps = [(row, goal.values[row], v) for row in goal.rows.tolist() for v in lists[row] or ()]
    room = min(goal.level + 3, goal.reach - goal.bits(production) - source.bits)
    if not (steps := steps[:: 1 + len(steps) // _STEPS]):
        return []
    if len(bodies := past.bodies.get(source.term, [])) == _BODIES:
        return bodies
    bank = past.banks.get(source.term) or _step_bank(goal, production, steps)
    bank.grow(room, hole.type)
    among = bank.tables[hole.type].records["origin"] < 0
    if hole.type.depth:
        lengths = codebook.lengths(bank.tables[hole.type].codes)
        among &= (lengths == [len(state) + 1 for _, state, _ in steps]).all(axis=1)
    terms = (bank.term(hole.type, entry) for entry in bank.cheapest(hole, None, room, among)[0])
    bodies = list(itertools.islice(filter(_uses_both, terms), _BODIES))
    past.banks[source.term], past.bodies[source.term] = bank, bodies
    return bodies


@fold.witness
def _fold(goal: Goal, production: Production) -> Iterator[Term]:
    """The states are hidden, so this runs the cheapest bodies on the likeliest sources."""
    body_hole, hole, _ = goal.holes(production)
    if goal.depth < 3 or goal.bank is not goal.bank.root or hole.type.depth > 1:
        return
    if body_hole.type not in dict(goal.bank.space.grammar.signature.kinds) or body_hole.type == STR:
        return  # It starts from a constant: 0, 1 or the empty list.
    if body_hole.type == BOOL or (body_hole.type == INT and hole.type.item != INT):
        return  # `all`, `any` and sums over a map say the usual ones of these.
    if body_hole.type.depth:
        sources, starts = find_sources(goal, hole, _has_same_items, _SOURCES), [constant(())]
    else:
        sources, starts = (
            find_sources(goal, hole, lambda *_: True, _SOURCES),
            [constant(0), constant(1)],
        )
    # Each source stands in for the input here, so that one run tries a body on all of them.
    trials = list(itertools.product(goal.rows[-1 - goal.tolerance :], sources))
    scope = Scope([goal.bank.scope(s.term)[row] for row, s in trials], goal.bank.scope.limit)
    past = goal.bank.memo.setdefault((production, tuple(goal.values), goal.tolerance), _Folds())
    for body in _fold_bodies(goal, production, sources[0], past) if sources else ():
        if past.tried.get(body) == (terms := [source.term for source in sources]):
            continue
        past.tried[body] = terms
        for start in starts:
            goal.bank.space.spend(calls=3, items=3 * sum(len(xs or ()) for xs in scope(INPUT)))
            values = zip(trials, scope(apply(fold, body, INPUT, start)), strict=True)
            fitting = (source for (row, source), value in values if value == goal.values[row])
            yield from (apply(fold, body, source.term, start) for source in fitting)
