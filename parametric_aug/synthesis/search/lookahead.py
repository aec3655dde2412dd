"""The witness that every plain primitive has, a user's too: it tries arguments from the bank."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from parametric_aug.synthesis.pcfg import Production
from parametric_aug.synthesis.terms import Term, apply

if TYPE_CHECKING:
    from parametric_aug.synthesis.search.goals import Goal

_BITS_AHEAD, _PAIRS = 3.5, 15_000
"""How far past the bank it looks, and at how many arguments. A vectorised primitive gets more."""

_PROBES, _CHECKED = 12, 200
"""After so many rows, so many of the candidates that are left are run on all of them."""


def look_ahead(goal: "Goal", production: Production) -> Iterator[Term]:
    """Tries a primitive on enumerated terms, some bits past the bank's level.

    It needs no inverse, and is quicker than enumeration because the first rows rule most out.
    """
    holes, codebook, tables = goal.holes(production), goal.bank.space.codebook, goal.bank.tables
    quick = production.primitive.vectorised
    room = min(tables[goal.hole.type].level + _BITS_AHEAD * (1 + quick), goal.reach)
    picks, bits = goal.bank.arguments(holes, room - goal.bits(production), _PAIRS * (1 + 3 * quick))

    def is_right(index: Any, alive: np.ndarray) -> np.ndarray:
        rows = goal.rows[index]
        arguments = [
            tables[h.type].codes[:, rows][p.take(alive)] for h, p in zip(holes, picks, strict=True)
        ]
        return codebook.apply(production, arguments) == goal.codes[index]

    alive, _ = goal.survivors(len(bits), is_right, _PROBES)
    if len(alive := alive[np.argsort(bits[alive], kind="stable")[:_CHECKED]]):
        arguments = [
            tables[h.type].codes[p[alive]][:, goal.rows] for h, p in zip(holes, picks, strict=True)
        ]
        errors = goal.errors(codebook.apply(production, arguments) == goal.codes)
        for k in alive[goal.best(errors, bits[alive] + goal.bits(production), 8)]:
            terms = (goal.bank.term(h.type, p[k]) for h, p in zip(holes, picks, strict=True))
            yield apply(production.primitive, *terms)
