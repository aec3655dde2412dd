"""The witness of concatenation, for any type of sequence that has a `Speller`."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from parametric_aug.synthesis.pcfg import Production
from parametric_aug.synthesis.primitives import Column
from parametric_aug.synthesis.search.goals import EXCEPTION_BITS, Goal
from parametric_aug.synthesis.search.pieces import Piece, Speller, piece_of, values_of
from parametric_aug.synthesis.search.spelling import BITS_PER_ITEM, GIVEN_UP, Node, Spelling
from parametric_aug.synthesis.terms import Term

_PATHS, _VARIED = 24, 2
"""How many of the best paths are run, and how many of those are also varied to make rivals."""

_CUTS, _FILLINGS = 20, 4
"""How many ways to cut the gaps are tried, and how many solutions of each part become pieces."""


class Concatenation(NamedTuple):
    """The witness of a primitive that joins two sequences.

    Attributes:
        speller: makes the `Speller` of the sequences' type for a goal.
    """

    speller: Callable[[Goal, Production], Speller]

    def __call__(self, goal: Goal, production: Production) -> Iterator[Term]:
        """Pieces spell the wanted sequences. Where they leave gaps, those are smaller goals."""
        speller = self.speller(goal, production)
        if max(map(len, speller.wanted)) < speller.shortest:
            return
        pieces = list(speller.pieces())
        forwards = Spelling(speller, pieces)
        yield from _terms(speller, forwards)
        if goal.depth > 1:
            goal.extend_deadline(1)
            gaps = _gaps(speller, forwards, Spelling(speller, pieces, backwards=True))
            if more := list(_fillings(speller, gaps, pieces, self)):
                yield from _terms(speller, Spelling(speller, pieces + more))


def partial_spellings(goal: Goal, spent: float) -> Iterator[Term]:
    """Yields concatenations that are right on at least a third of a goal's examples."""
    tolerance = 2 * len(set(goal.examples.tolist())) // 3
    loose = goal.sub(goal.hole, goal.values, spent, tolerance=tolerance)
    loose.bound += EXCEPTION_BITS * tolerance
    for production in goal.bank.space.grammar.productions.get(goal.hole.type, ()):
        for witness in production.primitive.witnesses:
            if isinstance(witness, Concatenation):
                speller = witness.speller(loose, production)
                paths = Spelling(speller, speller.pieces()).best(_PATHS, alike=_VARIED)
                yield from (speller.joined(path.pieces) for path in paths)


def _terms(speller: Speller, spelling: Spelling) -> Iterator[Term]:
    yield from (speller.joined(path.pieces) for path in spelling.best(_PATHS))
    for path in spelling.best(_VARIED):
        yield from map(speller.joined, spelling.rivals(path))


def _footholds(speller: Speller, spelling: Spelling) -> dict[Node, float]:
    """Returns the nodes that explain the most for their cost, and then the start, with their costs.

    The best may have given some sequences up and got so far by chance, so the second gives none up.
    """
    costs, items = spelling.reached, sum(map(len, speller.wanted))
    ranked = sorted(costs, key=lambda n: costs[n] + BITS_PER_ITEM * items * spelling.share_left(n))
    exact = [node for node in ranked if GIVEN_UP not in node]
    return {node: costs[node] for node in ranked[:1] + exact[:1] + list(costs)[:1]}


def _gaps(
    speller: Speller, forwards: Spelling, backwards: Spelling
) -> Iterator[tuple[Column, float]]:
    """Yields what lies between some pieces at the start and some at the end, with their cost."""
    starts, ends = (_footholds(speller, side).items() for side in (forwards, backwards))
    for (start, start_bits), (end, end_bits) in itertools.product(starts, ends):
        gap = [
            y[i : len(y) - j] if GIVEN_UP not in (i, j) and i + j <= len(y) else None
            for y, i, j in zip(speller.wanted, start, end, strict=True)
        ]
        if any(gap):
            yield gap, start_bits + end_bits + 2 * speller.join_bits


def _fillings(
    speller: Speller,
    gaps: Iterator[tuple[Column, float]],
    known: Sequence[Piece],
    witness: Concatenation,
) -> Iterator[Piece]:
    """Yields new pieces for the gaps. `witness` is not tried, as it would have the same pieces."""
    goal = speller.goal
    is_solved = {tuple(piece.values): True for piece in known} | {tuple(speller.wanted): False}
    cuts = ((cut, spent) for gap, spent in gaps for cut in speller.cuts(gap))
    for cut, spent in itertools.islice(cuts, _CUTS):
        # Each part of a cut takes its own time, so several are not searched as deeply as one.
        level = goal.level - min(len(cut), 2)
        for part in map(tuple, cut):
            if len(set(part) - {None}) == 1:  # A literal gives it.
                continue
            if part not in is_solved:
                inner = _goal_for(speller, part, spent, level)
                found = inner.solve(_FILLINGS, [witness]) if inner else []
                yield from (piece_of(s.term, s.bits, values_of(goal, s.term)) for s in found)
                is_solved[part] = bool(found)
                spent += found[0].bits if found else 0
            if not is_solved[part]:
                break


def _goal_for(speller: Speller, part: Column, spent: float, level: float) -> Goal | None:
    """Returns the goal for a value on each of the `rows`, unless too many of them have none."""
    goal = speller.goal
    if (lost := goal.errors(np.array([value is not None for value in part]))) > goal.tolerance:
        return None
    by_row = dict(zip(goal.rows.tolist(), part, strict=True))
    values = [by_row.get(row) for row in range(len(goal.values))]
    return goal.sub(speller.hole, values, spent, lost, level=level)
