"""Concatenation, and its witness: a beam search that cuts all the wanted lists into pieces."""

import functools
import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from parametric_aug.synthesis.pcfg import Production
from parametric_aug.synthesis.primitives import primitive
from parametric_aug.synthesis.search.goals import EXCEPTION_BITS, Goal
from parametric_aug.synthesis.terms import Term, apply, constant
from parametric_aug.values.noise import MARGIN
from parametric_aug.values.types import A

_GIVEN_UP = -1
_PIECES, _BEAM, _MAX_PIECES = 1200, 8, 40
"""How many pieces are tried, how many paths go on at each step, and the most pieces in a path."""

_SHORT = 32
"""Up to this length, every slice of a wanted list is listed, to rule pieces out at once."""

_BITS_PER_ITEM = 3.0
"""A guess at what an unexplained item will cost. It only orders the beam."""


@primitive(inline=True, inverted=True)
def concat(xs: Sequence[A], ys: Sequence[A]) -> Sequence[A]:
    return [*xs, *ys]


@primitive(inline=True, inverted=True)
def single(value: A) -> Sequence[A]:
    return [value]


def _joined(terms: Sequence[Term]) -> Term:
    return functools.reduce(lambda rest, term: apply(concat, term, rest), reversed(terms))


def _slices(y: Sequence) -> list:
    return [y[i:j] for i, j in itertools.combinations(range(len(y) + 1), 2)]


class _Path(NamedTuple):
    """Some pieces in a row, and how far they reach in each wanted list."""

    score: float
    bits: float
    offsets: tuple[int, ...]
    pieces: tuple[int, ...]


class Pieces:
    """The terms whose values are slices of the wanted lists: lists, single items and constants."""

    def __init__(self, goal: Goal, production: Production) -> None:
        self.goal, self.wanted = goal, [goal.values[row] for row in goal.rows]
        self._hole, space = goal.holes(production)[0], goal.bank.space
        self._join_bits = space.bits(goal.holes(production)[1])[space.index[production]]
        self._terms: list[Term | tuple] = []
        groups = [self._constants(), self._singles(), self._lists()]
        self.bits, self.codes = (np.concatenate(arrays) for arrays in zip(*groups, strict=True))
        self.lengths = space.codebook.lengths(self.codes)
        self.ends = np.array(list(map(len, self.wanted)))
        self._after = functools.cache(self._offsets_after)

    def _usable(self, codes: np.ndarray, allowed: list, sizes: np.ndarray) -> np.ndarray:
        """Returns the best entries whose values are among those `allowed` on nearly every row."""
        goal, near = self.goal, np.arange(len(codes))
        fits = np.ones((len(codes), len(allowed)), bool)
        for number, (row, options) in enumerate(zip(goal.rows, allowed, strict=True)):
            if options is not None:
                options = np.sort(options)
                places = np.searchsorted(options, codes[near, row]) % len(options)
                fits[near, number] = options[places] == codes[near, row]
            if number % 2 and len(near) > _PIECES:
                near = near[goal.errors(fits[near]) <= goal.tolerance]
        return near[(goal.errors(fits[near]) <= goal.tolerance) & (fits[near] * sizes[near]).any(1)]

    def _lists(self) -> tuple[np.ndarray, np.ndarray]:
        bank, codebook = self.goal.bank, self.goal.bank.space.codebook
        codes, bits = bank.tables[self._hole.type].codes, bank.costs(self._hole)
        allowed = [
            codebook.find([(), *_slices(y)], self._hole.type) if len(y) <= _SHORT else None
            for y in self.wanted
        ]
        sizes = np.maximum(codebook.lengths(codes[:, self.goal.rows]), 0)
        usable = self._usable(codes, allowed, sizes)
        # The cheapest pieces are kept, and those that explain the most for their cost.
        rankings = bits[usable], bits[usable] - 2 * sizes[usable].sum(axis=1)
        usable = usable[np.union1d(*(np.argsort(r, kind="stable")[:_PIECES] for r in rankings))]
        self._terms += [(self._hole.type, entry) for entry in usable.tolist()]
        return bits[usable], codes[usable][:, self.goal.rows]

    def _singles(self) -> tuple[np.ndarray, np.ndarray]:
        goal, space = self.goal, self.goal.bank.space
        if not (productions := space.grammar.instances.get((single, self._hole.type))):
            return np.zeros(0), np.zeros((0, len(goal.rows)), np.int32)
        (hole,) = goal.holes(productions[0])
        codes, bits = goal.bank.tables[hole.type].codes, goal.bank.costs(hole)
        allowed = [space.codebook.encode(y or [None], hole.type) for y in self.wanted]
        usable = self._usable(codes, allowed, np.ones((len(codes), 1), bool))
        usable = usable[np.argsort(bits[usable], kind="stable")[:_PIECES]]
        self._terms += [(hole.type, entry) for entry in usable.tolist()]
        own = space.bits(self._hole)[space.index[productions[0]]]
        return own + bits[usable], space.codebook.apply(
            productions[0], [codes[usable][:, goal.rows]]
        )

    def _constants(self) -> tuple[np.ndarray, np.ndarray]:
        space = self.goal.bank.space
        shown = self.wanted[:: 1 + len(self.wanted) // _SHORT]
        ends = (_slices(y[:_SHORT]) + _slices(y[_SHORT:][-_SHORT:]) for y in shown)
        counts = Counter(itertools.chain(*map(dict.fromkeys, ends)))
        common = [s for s, n in counts.items() if n >= len(shown) - self.goal.tolerance]
        common = common if self._hole.type in dict(space.grammar.signature.kinds) else []
        self._terms += list(map(constant, common))
        bits = np.array([space.prior.cost(constant(s), self._hole) for s in common])
        return bits, space.codebook.encode(common, self._hole.type)[:, None].repeat(
            len(self.wanted), axis=1
        )

    def term(self, piece: int) -> Term:
        """Returns a piece's term."""
        if isinstance(entry := self._terms[piece], Term):
            return entry
        term = self.goal.bank.term(*entry)
        return term if entry[0] == self._hole.type else apply(single, term)

    def _offsets_after(self, number: int, offset: int, from_end: bool) -> np.ndarray:
        """Returns how far each piece reaches in a wanted list, if it starts at `offset`."""
        y, lengths = self.wanted[number], self.lengths[:, number]
        if offset == _GIVEN_UP:
            return np.full(len(lengths), _GIVEN_UP)
        stop, sizes = len(y) - offset, range(len(y) - offset + 1)
        slices = [y[stop - n : stop] if from_end else y[offset : offset + n] for n in sizes]
        codes = self.goal.bank.space.codebook.find(slices, self._hole.type).take(
            lengths, mode="clip"
        )
        return np.where(codes == self.codes[:, number], offset + lengths, _GIVEN_UP)

    def extend(self, path: _Path, bound: float, from_end: bool = False) -> list[_Path]:
        """Returns the most promising ways to add one piece."""
        offsets = np.stack([self._after(*at, from_end) for at in enumerate(path.offsets)], axis=1)
        self.goal.bank.space.spend(calls=3, cells=offsets.size)
        moves = np.flatnonzero((offsets > path.offsets).any(axis=1))
        offsets = offsets[moves]
        alive, bits = offsets != _GIVEN_UP, path.bits + self._join_bits + self.bits[moves]
        lost = self.goal.errors(alive)
        # A list that was given up counts as being as far along as the others, so that is no gain.
        left = ((self.ends - offsets) * alive).sum(axis=1) / np.maximum(alive @ self.ends, 1)
        totals = bits + EXCEPTION_BITS * lost
        scores = totals + _BITS_PER_ITEM * self.ends.sum() * left
        usable = np.flatnonzero((lost <= self.goal.tolerance) & (totals <= bound))
        return [
            _Path(scores[i], bits[i], tuple(offsets[i].tolist()), (*path.pieces, moves[i]))
            for i in usable[np.argsort(scores[usable], kind="stable")[: 2 * _BEAM]].tolist()
        ]

    def start(self) -> _Path:
        """Returns the path of no pieces."""
        score = _BITS_PER_ITEM * self.ends.sum()
        return _Path(score, -self._join_bits, (0,) * len(self.wanted), ())

    def concatenations(self, most: int, exception_bits: float = EXCEPTION_BITS) -> list[Term]:
        """Returns the cheapest rows of pieces that spell the wanted lists."""
        paths, complete, bound = [self.start()], list[_Path](), self.goal.bound
        for depth in range(_MAX_PIECES):
            children = sorted(child for path in paths for child in self.extend(path, bound))
            if not children or self.goal.bank.space.budget.exhausted:
                break
            offsets, paths = np.array([child.offsets for child in children]), []
            wrong = self.goal.errors(offsets == self.ends).tolist()
            unfinished = ((offsets != self.ends) & (offsets != _GIVEN_UP)).any(axis=1).tolist()
            for child, errors, goes_on in zip(children, wrong, unfinished, strict=True):
                if errors <= self.goal.tolerance:
                    complete.append(child._replace(score=child.bits + exception_bits * errors))
                    bound = min(bound, child.bits + 2 * EXCEPTION_BITS * errors + MARGIN)
                # A second way to the same offsets is kept, as it may be a rival on new inputs.
                is_new = [path.offsets for path in paths].count(child.offsets) < 2
                if goes_on and is_new and len(paths) < (_BEAM if depth < _BEAM else 2):
                    paths.append(child)
        return [_joined(list(map(self.term, path.pieces))) for path in sorted(complete)[:most]]

    def edge(self, from_end: bool) -> _Path:
        """Returns the pieces at one end of the wanted lists that explain more than they cost."""
        path = self.start()
        while (steps := self.extend(path, self.goal.bound, from_end)) and steps[0] < path:
            if np.mean(np.greater(steps[0].offsets, path.offsets)) < 0.7:
                break  # It is right only where the rest is short, which is likely to be chance.
            path = steps[0]
        return path


@single.witness
def _single(goal: Goal, production: Production) -> Iterator[Term]:
    """Each wanted list has one item, which is the smaller goal."""
    lost = goal.errors(np.array([len(goal.values[row]) == 1 for row in goal.rows]))
    if lost <= goal.tolerance:
        values = [y[0] if y and len(y) == 1 else None for y in goal.values]
        spent = goal.bits(production) + EXCEPTION_BITS * lost
        inner = goal.sub(goal.holes(production)[0], values, spent, lost, depth=goal.depth)
        yield from (apply(single, solution.term) for solution in inner.solve(24))


@concat.witness
def _concat(goal: Goal, production: Production) -> Iterator[Term]:
    """Pieces spell the wanted lists, or spell their ends and leave a smaller goal between them."""
    if max(len(goal.values[row]) for row in goal.rows) > 1:
        pieces = Pieces(goal, production)
        yield from pieces.concatenations(24)
        if goal.depth > 1:
            yield from _around_a_gap(goal, production, pieces)


def _around_a_gap(goal: Goal, production: Production, pieces: Pieces) -> Iterator[Term]:
    empty, start, end = pieces.start(), pieces.edge(False), pieces.edge(True)
    for before, after in dict.fromkeys([(start, end), (start, empty), (empty, end)]):
        gaps: list = [None] * len(goal.values)
        for row, y, i, j in zip(
            goal.rows, pieces.wanted, before.offsets, after.offsets, strict=True
        ):
            gaps[row] = y[i : len(y) - j] if min(i, j) >= 0 and i + j <= len(y) else None
        lost = goal.errors(np.array([gaps[row] is not None for row in goal.rows]))
        if lost > goal.tolerance or not any(gaps):
            continue
        if (before, after) != (empty, empty) and sum(
            map(len, filter(None, gaps))
        ) > 0.92 * pieces.ends.sum():
            continue  # The ends explain so little that the gap is no easier than the whole.
        spent = before.bits + after.bits - 2 * empty.bits + EXCEPTION_BITS * lost
        inner = goal.sub(goal.holes(production)[0], gaps, spent, lost)
        sizes = Counter(len(gap) for gap in gaps if gap is not None)
        (size, rows), *_ = sizes.most_common()
        if 1 < size <= 3 and rows > 0.8 * sizes.total():  # Each item is then a goal of its own.
            middles = _item_by_item(inner, size)
        else:
            middles = (
                [[s.term] for s in inner.solve(8, [_concat])]
                if before != after or before.pieces
                else []
            )
        starts, ends = (list(map(pieces.term, path.pieces)) for path in (before, after))
        yield from (_joined([*starts, *middle, *ends[::-1]]) for middle in middles)


def _item_by_item(goal: Goal, size: int) -> list[list[Term]]:
    options, spent = [], 0.0
    for index in range(size):
        items = [y[index : index + 1] if y and len(y) == size else None for y in goal.values]
        if not (found := goal.sub(goal.hole, items, spent, depth=goal.depth).solve(2)):
            return []
        options.append([solution.term for solution in found])
        spent += found[0].bits
    return list(map(list, itertools.product(*options)))
