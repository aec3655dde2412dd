"""Loops whose result hides what their body gave on each item, as a count or a sum does.

No goal can be set for such a body. So a witness runs every enumerated body at once, in NumPy, and
keeps those whose results are the wanted ones.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from parametric_aug.synthesis.pcfg import Production
from parametric_aug.synthesis.search.goals import Goal, Source
from parametric_aug.synthesis.terms import Term, apply

_KEPT = 6
"""How many of the bodies that fit are run in full."""


class Loop:
    """An itemwise combinator over one list.

    Args:
        goal: stands where the combinator does. Only its rows matter, and not its values.
        production: the combinator.
        source: gives the list.
        bits: the cost of that.

    Attributes:
        body: the goal of the body, which wants no values in particular.
        lists: the list on each of the goal's rows.
        rows: the indices in `goal.rows` of the lists that have items.
        spans: for each of those, the rows of the body that are its items.
    """

    def __init__(self, goal: Goal, production: Production, source: Term, bits: float) -> None:
        self.production, self.source, lists = production, source, goal.bank.scope(source)
        anything = [[0] * len(xs or ()) for xs in lists]
        self.body = goal.body(production, Source(source, bits, anything, 0))
        self.lists = [lists[row] for row in goal.rows.tolist()]
        self.rows = [index for index, xs in enumerate(self.lists) if xs]
        spans = goal.bank.scope.items(source).spans
        self.spans = [spans[row] for row in goal.rows[self.rows].tolist()]

    def bodies(self, most: int | None = None) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Returns the cheapest bodies' entries, their costs, and their codes on every item."""
        bank, hole = self.body.bank, self.body.hole
        entries, bits = bank.cheapest(hole, most, self.body.bound)
        codes = bank.tables[hole.type].codes.take(entries, axis=0).astype(np.int64)
        bank.space.spend(calls=1, cells=codes.size / 2)
        return entries, bits, codes

    def reduced(self, operation: np.ufunc, codes: np.ndarray) -> np.ndarray:
        """Combines each list's items, from `[bodies, items]` to `[bodies, len(rows)]`."""
        return np.stack([operation.reduce(codes[:, span], axis=1) for span in self.spans], axis=1)

    def body_term(self, entry: int) -> Term:
        """Returns the term of a body."""
        return self.body.bank.term(self.body.hole.type, entry)

    def best(self, entries: np.ndarray, bits: np.ndarray, right: Any) -> Iterator[Term]:
        """Yields the loop with the best bodies. `right` is `bool[bodies, len(rows)]`."""
        for index in self.body.best((~right).sum(axis=1), bits, _KEPT):
            yield apply(self.production.primitive, self.body_term(entries[index]), self.source)


def loops(goal: Goal, production: Production, ranks: slice) -> Iterator[Loop]:
    """Yields a combinator over some of the cheapest lists, with its bodies enumerated."""
    hole, bank = goal.holes(production)[1], goal.bank
    varies = ~bank.tables[hole.type].records["constant"]
    entries, bits = bank.cheapest(hole, ranks.stop, goal.reach, varies)
    for entry, cost in zip(entries[ranks].tolist(), bits[ranks].tolist(), strict=True):
        loop = Loop(goal, production, bank.term(hole.type, entry), cost)
        if len(loop.rows) > 2 * goal.tolerance and loop.body.prepare():
            yield loop
