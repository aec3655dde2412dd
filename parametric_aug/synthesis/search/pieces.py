"""What a type of sequence, such as lists or strings, supplies so that its values can be spelled."""

import abc
import functools
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

from parametric_aug.synthesis.pcfg import Production
from parametric_aug.synthesis.primitives import Column
from parametric_aug.synthesis.search.goals import Goal
from parametric_aug.synthesis.terms import Term


@dataclass(eq=False, slots=True)
class Piece:
    """A term whose value occurs somewhere in nearly every wanted sequence.

    Attributes:
        bits: its cost, without that of its `source`.
        values: its value on each of the goal's `rows`.
        term: builds the term. Most pieces are never used, so that is put off.
        source: a term that pieces in a row pay for only once, as a day and a month do for a date.
    """

    bits: float
    values: Column
    term: Callable[[], Term]
    source: Term | None = None


class Literal(Piece):
    """A constant, which has the same value on every row."""


class Path(NamedTuple):
    """Some pieces in a row, with their cost and the `source` that the next piece could share."""

    bits: float
    pieces: tuple[Piece, ...] = ()
    source: Term | None = None

    @property
    def ends_in_literal(self) -> bool:
        """Whether its last piece is a constant."""
        return bool(self.pieces) and isinstance(self.pieces[-1], Literal)


def wanted_of(goal: Goal) -> list[Any]:
    """Returns the wanted value on each of the goal's `rows`."""
    return [goal.values[row] for row in goal.rows]


def values_of(goal: Goal, term: Term) -> list[Any]:
    """Returns a term's value on each of the goal's `rows`."""
    goal.bank.space.spend(items=10 + 8 * len(goal.values))
    return list(map(goal.bank.scope(term).__getitem__, goal.rows))


def piece_of(term: Term, bits: float, values: Column) -> Piece:
    """Returns the piece for a term that has already been built."""
    return Piece(bits, values, lambda: term)


class Speller(abc.ABC):
    """The pieces of one type of sequence for one goal, and how they are joined.

    Attributes:
        goal: wants sequences of that type.
        wanted: the sequence on each of the goal's `rows`.
        hole: where a piece stands.
        join_bits: what it costs to join one more piece on.
        cost: returns the cost of a term as a piece.
    """

    argument: ClassVar[int]
    """Which argument of the join holds one piece. The other holds all the rest."""

    shortest: ClassVar[int] = 1
    """The search is not run if all the wanted sequences are shorter than this."""

    def __init__(self, goal: Goal, production: Production) -> None:
        space, holes = goal.bank.space, goal.holes(production)
        self.goal, self.wanted, self.hole = goal, wanted_of(goal), holes[self.argument]
        self.join_bits = float(space.bits(holes[1 - self.argument])[space.index[production]])
        self.cost = functools.partial(space.prior.cost, hole=self.hole)

    @abc.abstractmethod
    def pieces(self) -> Iterable[Piece]:
        """Returns the pieces that are known without a smaller goal. Literals need not be listed."""

    @abc.abstractmethod
    def joined(self, pieces: Sequence[Piece]) -> Term:
        """Returns the term that puts some pieces in a row."""

    @abc.abstractmethod
    def cuts(self, gap: Column) -> Iterator[list[Column]]:
        """Yields the smaller goals for a stretch of the wanted sequences that no piece gives.

        Each entry has the values of some goals that are of use only if all of them are solved.
        """

    def extended(self, path: Path, piece: Piece) -> Path:
        """Returns a path with one more piece. A literal leaves the path's source open."""
        source = path.source if isinstance(piece, Literal) else None
        return Path(path.bits + self.join_bits + piece.bits, (*path.pieces, piece), source)
