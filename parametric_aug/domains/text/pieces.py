"""What the witnesses on text share: ways to find terms whose values occur in the wanted strings."""

import functools
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from parametric_aug.synthesis.pcfg import Hole
from parametric_aug.synthesis.primitives import primitive
from parametric_aug.synthesis.search.codebook import UNDEFINED
from parametric_aug.synthesis.search.goals import Goal
from parametric_aug.synthesis.search.pieces import Piece, piece_of, values_of, wanted_of
from parametric_aug.synthesis.terms import Term
from parametric_aug.values.types import STR, Type

text_primitive = functools.partial(primitive, inverted=True, work=3)
"""Makes a primitive on text. The witnesses here find all that trying its arguments would."""


def misses(values: Iterable[str | None], wanted: Sequence[str]) -> int:
    """Counts the wanted strings that lack their value."""
    return sum(v is None or v not in y for v, y in zip(values, wanted, strict=True))


def is_piece(values: Sequence[str | None], wanted: Sequence[str], tolerance: int) -> bool:
    """Whether some values occur in nearly all the wanted strings, and are not all empty."""
    return misses(values, wanted) <= tolerance and any(values)


def pieces_among(goal: Goal, terms: Iterable[Term]) -> Iterator[Piece]:
    """Yields those of some terms that are pieces."""
    wanted, prior = wanted_of(goal), goal.bank.space.prior
    for term in terms:
        bits = prior.cost(term, goal.hole)
        if bits <= goal.bound and is_piece(values := values_of(goal, term), wanted, goal.tolerance):
            yield piece_of(term, bits, values)


def cheapest_terms(goal: Goal, type_: Type, most: int) -> list[tuple[int, float, list[Any]]]:
    """Returns the cheapest entries that nearly all rows have a value for, with costs and values."""
    bank = goal.bank
    table, hole = bank.tables[type_], Hole("", type_, goal.hole.frame)
    defined = (table.codes[:, goal.rows] == UNDEFINED).sum(axis=1) <= goal.tolerance
    entries, bits, codes = goal.candidates(hole, most, defined & ~table.records["constant"])
    bank.space.spend(calls=2, items=codes.size / 4, cells=table.codes.size)
    return list(
        zip(entries.tolist(), bits.tolist(), bank.space.codebook.decode(codes), strict=True)
    )


def related(goal: Goal, inside: bool) -> np.ndarray:
    """Returns which of the bank's strings hold the wanted ones or, if `inside`, occur in them.

    The second ignores letter case.
    """
    bank, table = goal.bank, goal.bank.tables[STR]
    wrong = table.records["constant"] * (goal.tolerance + 1)
    for row in goal.rows.tolist():
        y = goal.values[row]
        if (key := (inside, row, y, len(table))) not in bank.memo:
            bank.memo[key] = np.full(len(table), -1, np.int8)
        known, alive = bank.memo[key], wrong <= goal.tolerance
        if len(todo := np.flatnonzero(alive & (known < 0))):
            distinct, inverse = np.unique(table.codes[todo, row], return_inverse=True)
            values, lower = bank.space.codebook.decode(distinct), y.lower()
            if inside:
                tests = [v is not None and (v in y or v.lower() in lower) for v in values]
            else:
                tests = [v is not None and y in v for v in values]
            known[todo] = np.array(tests)[inverse]
            bank.space.spend(calls=1, items=len(values) / 2, cells=10 * len(todo))
        wrong += known != 1
    return wrong <= goal.tolerance
