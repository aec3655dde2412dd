"""Concatenation of lists, and the pieces from which its witness spells them."""

import functools
import itertools
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from parametric_aug.synthesis.pcfg import Production
from parametric_aug.synthesis.primitives import Column, primitive
from parametric_aug.synthesis.search.concatenations import Concatenation
from parametric_aug.synthesis.search.goals import EXCEPTION_BITS, Goal
from parametric_aug.synthesis.search.pieces import Piece, Speller
from parametric_aug.synthesis.search.shortlists import shortlist
from parametric_aug.synthesis.search.spelling import BITS_PER_ITEM
from parametric_aug.synthesis.terms import Term, apply
from parametric_aug.values.types import A, Type

_PIECES = 400
"""How many of the bank's lists are tried as pieces, and how many of its items."""

_SHORT = 32
"""Up to this length, every slice of a wanted list is listed, to rule pieces out at once."""

_FEW = 3
"""In a gap of up to this many items, each is a goal of its own. A longer one has some pattern."""


@primitive(inline=True, inverted=True)
def concat(xs: Sequence[A], ys: Sequence[A]) -> Sequence[A]:
    return [*xs, *ys]


@primitive(inline=True, inverted=True)
def single(value: A) -> Sequence[A]:
    return [value]


def _slices(y: Sequence) -> list:
    return [y[:0], *(y[i:j] for i, j in itertools.combinations(range(len(y) + 1), 2))]


class _ListSpeller(Speller):
    """The pieces are the bank's lists that are slices of the wanted ones, and its single items."""

    argument = 0
    shortest = 2  # The witness of `single` gives lists of one item.

    def pieces(self) -> list[Piece]:
        return [*self._singles(), *self._lists()]

    def joined(self, pieces: Sequence[Piece]) -> Term:
        terms = [piece.term() for piece in reversed(pieces)]
        return functools.reduce(lambda rest, term: apply(concat, term, rest), terms)

    def cuts(self, gap: Column) -> Iterator[list[Column]]:
        sizes = Counter(len(xs) for xs in gap if xs is not None)
        ((size, count),) = sizes.most_common(1)
        if 1 < size <= _FEW and count >= sizes.total() - self.goal.tolerance:
            even = [xs if xs and len(xs) == size else None for xs in gap]
            yield [[xs and xs[index : index + 1] for xs in even] for index in range(size)]
        else:
            yield [gap]

    def _fitting(self, type_: Type, allowed: Sequence[np.ndarray | None]) -> np.ndarray:
        """Returns the entries whose codes are among those `allowed` on nearly every row."""
        goal, codes = self.goal, self.goal.bank.tables[type_].codes
        entries, fits = np.arange(len(codes)), np.ones((len(codes), len(allowed)), bool)
        for number, (row, options) in enumerate(zip(goal.rows, allowed, strict=True)):
            if options is not None:
                options, found = np.sort(options), codes[entries, row]
                places = np.searchsorted(options, found) % len(options)
                fits[entries, number] = options[places] == found
            # Most entries fail on the first few rows, and need not be checked on the others.
            if number % 2 and len(entries) > _PIECES:
                entries = entries[goal.errors(fits[entries]) <= goal.tolerance]
        return entries[goal.errors(fits[entries]) <= goal.tolerance]

    def _lists(self) -> Iterator[Piece]:
        bank, type_, codebook = self.goal.bank, self.hole.type, self.goal.bank.space.codebook
        allowed = [
            codebook.find(_slices(y), type_) if len(y) <= _SHORT else None for y in self.wanted
        ]
        entries = self._fitting(type_, allowed)
        bits, codes = bank.costs(self.hole)[entries], bank.tables[type_].codes[entries]
        codes = codes[:, self.goal.rows]
        sizes = np.maximum(codebook.lengths(codes), 0).sum(axis=1)
        chosen = shortlist(bits, BITS_PER_ITEM * sizes, _PIECES)
        for index, values in zip(chosen.tolist(), codebook.decode(codes[chosen]), strict=True):
            term = functools.partial(bank.term, type_, entries[index])
            yield Piece(float(bits[index]), values, term)

    def _singles(self) -> Iterator[Piece]:
        bank, space = self.goal.bank, self.goal.bank.space
        for production in space.grammar.instances.get((single, self.hole.type), ())[:1]:
            (hole,) = self.goal.holes(production)
            allowed = [space.codebook.encode(y or [None], hole.type) for y in self.wanted]
            fits = np.zeros(len(bank.tables[hole.type]), bool)
            fits[self._fitting(hole.type, allowed)] = True
            entries, bits, codes = self.goal.candidates(hole, _PIECES, fits)
            bits = bits + space.bits(self.hole)[space.index[production]]
            for entry, cost, items in zip(
                entries, bits.tolist(), space.codebook.decode(codes), strict=True
            ):
                values = [None if item is None else (item,) for item in items]
                yield Piece(cost, values, functools.partial(self._single, hole.type, entry))

    def _single(self, type_: Type, entry: int) -> Term:
        return apply(single, self.goal.bank.term(type_, entry))


@single.witness
def _single(goal: Goal, production: Production) -> Iterator[Term]:
    """Each wanted list has one item, which is the smaller goal."""
    lost = goal.errors(np.array([len(goal.values[row]) == 1 for row in goal.rows]))
    if lost <= goal.tolerance:
        values = [y[0] if y and len(y) == 1 else None for y in goal.values]
        spent = goal.bits(production) + EXCEPTION_BITS * lost
        inner = goal.sub(goal.holes(production)[0], values, spent, lost, depth=goal.depth)
        yield from (apply(single, solution.term) for solution in inner.solve(24))


concat.witness(Concatenation(_ListSpeller))
