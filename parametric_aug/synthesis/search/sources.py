"""Finds the enumerated lists that a witness can work from, such as those that hold the output."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from parametric_aug.synthesis.pcfg import Hole
from parametric_aug.synthesis.search.codebook import classes
from parametric_aug.synthesis.search.goals import EXCEPTION_BITS, Goal, Source

_EXAMINED = 200
"""A smaller goal examines this many lists. The whole task's goal examines more in each round."""

_Invert = Callable[[Any, Any], Any]


def _suitable(
    goal: Goal, hole: Hole, invert: _Invert, entries: np.ndarray, most: int
) -> list[Source]:
    """Returns the best few of some entries that suit all the examples but the tolerated ones."""
    codes, codebook = goal.bank.tables[hole.type].codes, goal.bank.space.codebook
    results: dict[int, dict] = {}

    def suits(index: int, alive: np.ndarray) -> np.ndarray:
        row = goal.rows[index]
        sample, inverse = classes(column := codes[entries[alive], row])
        distinct = column[sample]
        y, lists = goal.values[row], codebook.decode(distinct)
        inverted = [None if xs is None else invert(xs, y) for xs in lists]
        results[row] = dict(zip(distinct.tolist(), inverted, strict=True))
        goal.bank.space.spend(items=len(lists) * (3 + goal.bank.space.limit / 32))
        return np.array([result is not None for result in inverted])[inverse]

    alive, lost = goal.survivors(len(entries), suits)
    totals, found = goal.bank.costs(hole)[entries[alive]] + EXCEPTION_BITS * lost, []
    for k in np.argsort(totals, kind="stable")[: most + 1].tolist():
        entry = entries[alive[k]]
        if not np.array_equal(codes[entry, goal.rows], goal.codes):
            rows = enumerate(codes[entry].tolist())
            inverted = [results[row][code] if row in results else None for row, code in rows]
            found.append(Source(goal.bank.term(hole.type, entry), totals[k], inverted, lost[k]))
    return found


def find_sources(
    goal: Goal, hole: Hole, invert: _Invert, most: int, among: Any = True
) -> list[Source]:
    """Returns the cheapest lists `xs` for a hole where `invert(xs, wanted)` is not `None`.

    Args:
        goal: has the wanted values.
        hole: the list's place in the production.
        invert: works out on one row what the other arguments must give.
        most: how many lists are wanted.
        among: `bool[entries]`, false for those that a quicker test has ruled out.
    """
    count = _EXAMINED * max(int(2 ** (goal.level / 2 - 5)) if goal.is_main else 1, 1)
    entries, bits = goal.bank.cheapest(hole, count, goal.reach - goal.level / 3, among)
    found, start = list[Source](), 0
    while start < len(entries) and (len(found) < most or bits[start] < found[most - 1].bits):
        stop = 4 * start + 16  # The cheapest few usually do, so the batches start small.
        found += _suitable(goal, hole, invert, entries[start:stop], most)
        found.sort(key=operator.attrgetter("bits"))
        start = stop
    return [source for source in found[:most] if source.bits < goal.reach]
