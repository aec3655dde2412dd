"""Reads a template as a set of clauses about the input's words, and writes one from such a set.

In COGS, `cake ( x _ 3 )` is a clause, `AND` and `;` end clauses, and `3` is an input position. All
of that is found from where tokens stand.
"""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import mean
from typing import NamedTuple, TypeAlias

from parametric_aug.examples import Token
from parametric_aug.proposers.classes.patterns import BLANK, Slot, Template

_NEARLY_ALWAYS, _OFTEN, _SOMETIMES = 0.9, 0.3, 0.05
"""Shares of the templates, or of a token's uses. Wrong labels keep them from 0 and 1."""


class Reference(NamedTuple):
    """Stands in a clause for the token of the word at an index, or for the index's own token."""

    at: int
    is_position: bool


Clause: TypeAlias = tuple[Token | Reference, ...]
"""Ends with its separator."""


def indices(clause: Clause) -> list[int]:
    """Returns the input positions that a clause refers to, in order."""
    return [item.at for item in clause if isinstance(item, Reference)]


def moved(clause: Clause, places: Mapping[int, int] | Sequence[int]) -> Clause:
    """Returns a clause in which each index has given way to its entry in `places`."""
    return tuple(
        [Reference(places[i.at], i.is_position) if isinstance(i, Reference) else i for i in clause]
    )


def _positions(templates: Sequence[Template]) -> dict[Token, int]:
    """Returns the tokens that name a position: they come only with its word, and often next."""
    holding, both, uses, after = (
        Counter[Token](),
        Counter[tuple](),
        Counter[Token](),
        Counter[tuple](),
    )
    for template in templates:
        slots = {item.at for item in template if isinstance(item, Slot)}
        tokens = {item for item in template if not isinstance(item, Slot)}
        holding.update(tokens)
        both.update(itertools.product(tokens, slots))
        last = None
        for item in template:
            if isinstance(item, Slot):
                last = item.at
            else:
                uses[item] += 1
                after[item, last] += 1
    positions: dict[Token, int] = {}
    for token, at in sorted(after, key=lambda pair: -after[pair] / (uses[pair[0]] + 1)):
        fits = after[token, at] >= _OFTEN * uses[token]
        fits &= both[token, at] >= _NEARLY_ALWAYS * holding[token]
        if fits and token not in positions and at not in positions.values():
            positions[token] = at
    return positions


def _separators(templates: Sequence[Template]) -> tuple[Token, ...]:
    """Returns the tokens that stand between what ends and what starts an output, earliest first."""
    rows = [[BLANK if isinstance(item, Slot) else item for item in t] for t in templates if t]
    starts, ends = (
        {item for item, n in Counter(row[i] for row in rows).items() if n >= _SOMETIMES * len(rows)}
        for i in (0, -1)
    )
    counts, places = Counter(itertools.chain(*rows)), defaultdict(list)
    for row in rows:
        for index in range(1, len(row) - 1):
            if row[index - 1] in ends and row[index + 1] in starts and row[index] is not BLANK:
                places[row[index]].append(index / len(row))
    least = _SOMETIMES * len(rows)
    found = [t for t, at in places.items() if len(at) >= max(_NEARLY_ALWAYS * counts[t], least)]
    return tuple(sorted(found, key=lambda token: mean(places[token])))


@dataclass(frozen=True)
class Notation:
    """How clauses are written: grouped by separator, and then in the order of their references.

    Attributes:
        separators: the tokens that end clauses, in the order of their groups. The last is left out
            at the end of an output.
        positions: the tokens that name an input position.
    """

    separators: tuple[Token, ...]
    positions: Mapping[Token, int]

    @classmethod
    def of(cls, templates: Sequence[Template]) -> "Notation":
        """Returns the notation that some templates seem to have."""
        separators, positions = _separators(templates), _positions(templates)
        return cls(separators, {t: at for t, at in positions.items() if t not in separators})

    @cached_property
    def _numerals(self) -> tuple[type, int] | None:
        """The type and the first number, if the positions' tokens are their own numerals."""
        for write, start in itertools.product((int, str), (0, 1)):
            right = sum(token == write(at + start) for token, at in self.positions.items())
            if right > (1 - _OFTEN) * len(self.positions):
                return write, start
        return None

    def _name(self, at: int) -> Token | None:
        """Returns the token for a position. Only numerals go on past those of the examples."""
        if self._numerals:
            return self._numerals[0](at + self._numerals[1])
        return next((token for token, index in self.positions.items() if index == at), None)

    def read(self, template: Template) -> frozenset[Clause] | None:
        """Returns the clauses, or `None` if `write` would not give the template back."""
        clauses, clause = [], list[Token | Reference]()
        for item in (*template, *self.separators[-1:]):
            if isinstance(item, Slot):
                clause.append(Reference(item.at, False))
            else:
                clause.append(
                    Reference(self.positions[item], True) if item in self.positions else item
                )
            if item in self.separators:
                clauses.append(tuple(clause))
                clause = []
        return frozenset(clauses) if self.write(set(clauses)) == template else None

    def write(self, clauses: Iterable[Clause]) -> Template | None:
        """Returns the template, or `None` if a position has no token."""
        ordered = sorted(
            clauses, key=lambda c: (self.separators.index(c[-1]), indices(c), ascii(c))
        )
        template = tuple(
            (self._name(item.at) if item.is_position else Slot(item.at))
            if isinstance(item, Reference)
            else item
            for item in itertools.chain(*ordered)
        )
        return None if None in template else template[:-1]
