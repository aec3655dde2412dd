"""Outputs that are lists of clauses about positions in the input, read as trees and written back.

In `cake ( x _ 1 ) AND eat . theme ( x _ 3 , x _ 1 )`, `AND` separates two clauses, and `x _ 1`
refers to the input's second word.

A clause belongs to the first word that it refers to. That word and its clauses make a phrase, and
a reference to another word holds that word's phrase. So such outputs nest as terms do.
"""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, TypeAlias

from parametric_aug.examples import Token, Tokens
from parametric_aug.proposers.phrases.rules import Item, Template

OPEN, CLOSE = ("open",), ("close",)
"""These enclose a word, or its phrase so far, and some of its clauses."""

OWN_TOKEN, OWN_POSITION = ("token",), ("position",)
"""These stand in a clause for the word that it belongs to."""


class Position(NamedTuple):
    """A reference to a word by its position. The second field tells it from a slot."""

    at: int
    kind: str = "position"


Clause: TypeAlias = tuple[Item | Position, ...]
"""Ends with its separator."""


def shape_of(clause: Clause) -> Tokens:
    """Returns a clause without its references."""
    return tuple(item for item in clause if not isinstance(item, tuple))


def start_of(clause: Clause) -> int:
    """Returns the position of the first word that a clause names or refers to, or -1."""
    return next((int(item[0]) for item in clause if isinstance(item, tuple)), -1)


def _head(clause: Clause) -> int:
    """Returns the position of the word that a clause belongs to, or -1."""
    references = sorted(
        (item for item in clause if isinstance(item, tuple)),
        key=lambda item: not isinstance(item, Position),
    )
    return int(references[0][0]) if references else -1


class Clauses(NamedTuple):
    """A notation of clauses.

    Attributes:
        separators: the tokens that end clauses. The last is left out at the end of an output.
        names: the token for each position from 0, or `None` if it has none.
        prefix: the tokens before every such name, as `x _`.
        ranks: each shape of clause that comes after others. Clauses are in the order of their
            ranks, and then of the first word that each mentions.
    """

    separators: Tokens
    names: tuple[Token | None, ...]
    prefix: Tokens = ()
    ranks: tuple[tuple[Tokens, int], ...] = ()

    def split(self, template: Template) -> list[Clause]:
        """Returns the clauses of an example's output."""
        positions = {name: at for at, name in enumerate(self.names)}
        clauses, clause = list[Clause](), list[Item | Position]()
        for item in (*template, self.separators[-1]):
            start = len(clause) - len(self.prefix)
            if item in positions and tuple(clause[start:]) == self.prefix:
                clause[start:] = [Position(positions[item])]  # type: ignore[index]
            else:
                clause.append(item)
            if item in self.separators:
                clauses.append(tuple(clause))
                clause = []
        return clauses

    def nested(self, template: Template) -> Template | None:
        """Returns an output with its phrases between `OPEN` and `CLOSE`, or `None` if it has none.

        One that refers to no position, such as a word's meaning alone, stays as it is.
        """
        clauses, owned = self.split(template), defaultdict[int, list[Clause]](list)
        if not any(isinstance(item, Position) for item in itertools.chain(*clauses)):
            return template
        for clause in clauses:
            owned[_head(clause)].append(clause)
        for root in list(owned):
            found = tuple(_phrase(root, owned, set())) if root >= 0 else ()
            if found and self.written(found) == template:
                return found
        return None

    def written(self, nested: Template) -> Template | None:
        """The inverse of `nested`. It gives `None` if a position has no name."""
        if OPEN not in nested:
            return nested
        clauses: list[Clause] = []
        stack: list[list[Item | Position]] = [[]]
        for item in nested:
            if item == OPEN:
                stack.append([])
            elif item == CLOSE:
                first, *rest = stack.pop()
                at = first[0] if isinstance(first, tuple) else None
                if not isinstance(at, int):
                    return None
                own: dict[object, Item | Position] = {OWN_TOKEN: (at,), OWN_POSITION: Position(at)}
                clauses += self._ended([own.get(part, part) for part in rest])
                stack[-1].append(Position(at))
            else:
                stack[-1].append(item)
        ranks = dict(self.ranks)
        ordered = sorted(
            dict.fromkeys(clauses), key=lambda c: (ranks.get(shape_of(c), 0), start_of(c))
        )
        found: list[Item | None] = []
        for part in itertools.chain(*ordered):
            if isinstance(part, Position):
                found += [*self.prefix, self.names[part.at] if part.at < len(self.names) else None]
            else:
                found.append(part)
        return None if None in found or not found else tuple(found[:-1])  # type: ignore[arg-type]

    def _ended(self, items: Sequence[Item | Position]) -> Iterator[Clause]:
        ends = [at + 1 for at, item in enumerate(items) if item in self.separators]
        return (tuple(items[start:stop]) for start, stop in itertools.pairwise([0, *ends]))


def _phrase(at: int, owned: dict[int, list[Clause]], entered: set[int]) -> Iterator[Item]:
    """Yields a word's phrase. A word that is met again is written without its relations."""

    def items(clauses: Iterable[Clause]) -> Iterator[Item]:
        for item in itertools.chain(*clauses):
            if isinstance(item, Position):
                yield from [OWN_POSITION] if item.at == at else _phrase(item.at, owned, entered)
            else:
                yield OWN_TOKEN if item == (at,) else item

    clauses, is_new = owned.get(at, []), at not in entered
    entered.add(at)
    alone = [c for c in clauses if all(i[0] == at for i in c if isinstance(i, tuple))]
    relations = [clause for clause in clauses if is_new and clause not in alone]
    base = [OPEN, (at,), *items(alone), CLOSE] if alone or not relations else [(at,)]
    yield from [OPEN, *base, *items(relations), CLOSE] if relations else base
