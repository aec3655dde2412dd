"""Finds the cheapest rows of pieces and literal text that spell all the wanted strings at once.

This is a shortest-path search. A node is an offset in each string, and an edge is a piece.
"""

import functools
import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from parametric_aug.domains.text.constants import directive_chance
from parametric_aug.domains.text.dates import show_date
from parametric_aug.domains.text.pieces import Piece, wanted_of
from parametric_aug.synthesis.search.goals import EXCEPTION_BITS, Goal
from parametric_aug.synthesis.terms import Term, apply, constant
from parametric_aug.values.noise import MARGIN

GIVEN_UP = -1
"""The offset in a string that a path has got wrong."""

_PATHS, _EDGES, _NODES, _BEAM = 10, 5, 400, 3
"""How many paths are kept at a node, and pieces between two nodes. How many nodes are visited with
no string given up, and how many others for each stage of progress."""

Offsets = tuple[int, ...]


class Path(NamedTuple):
    """Some parts in a row.

    Attributes:
        bits: about what they cost.
        parts: each is a piece, or literal text.
        date: the date whose format the next directive could go on with.
    """

    bits: float
    parts: tuple[Piece | str, ...] = ()
    date: Term | int | None = None


def _value(part: Piece | str, row: int) -> str:
    return part if isinstance(part, str) else part.values[row] or ""


class Spelling:
    """The search for one goal. If `mirrored`, it works from the ends of the strings.

    Attributes:
        complete: the paths that spell the strings, the cheapest first.
        reached: the cost of each node that a path reached with no string given up.
    """

    def __init__(
        self, goal: Goal, pieces: Sequence[Piece], join_bits: float, mirrored: bool = False
    ) -> None:
        self._goal, self._join_bits, turn = goal, join_bits, -1 if mirrored else 1
        self._wanted = [y[::turn] for y in wanted_of(goal)]
        self._pieces = sorted(pieces, key=lambda piece: piece.bits)
        self._by_value: list[dict[str, list[int]]] = [defaultdict(list) for _ in self._wanted]
        for index, piece in enumerate(self._pieces):
            for by_value, value in zip(self._by_value, piece.values, strict=True):
                if value is not None:
                    by_value[value[::turn]].append(index)
        self._after = functools.cache(self._offsets_after)
        self._cost = functools.cache(lambda term: goal.bank.space.prior.cost(term, goal.hole))
        self.complete: list[Path] = []
        self.reached: dict[Offsets, float] = {}
        goal.bank.space.spend(items=len(pieces) * len(self._wanted))
        self._search()

    def rivals(self, path: Path) -> Iterator[Path]:
        """Yields the path with one piece, or one date throughout, replaced by another that fits."""
        wanted, pieces = self._wanted, [p for p in path.parts if isinstance(p, Piece)]
        rows = [r for r, y in enumerate(wanted) if "".join(_value(p, r) for p in path.parts) == y]
        alike: dict[tuple, list[Piece]] = defaultdict(list)
        for piece in self._pieces:
            alike[tuple(piece.values[row] for row in rows)].append(piece)
        others = {id(p): alike[tuple(p.values[row] for row in rows)] for p in pieces}
        for piece in pieces:
            plain = [other for other in others[id(piece)] if not other.directive][:_EDGES]
            dated = [
                other for other in others[id(piece)] if other.directive and other.term == piece.term
            ]
            for other in (*plain, *dated):
                yield path._replace(parts=tuple(other if p is piece else p for p in path.parts))
        for date in dict.fromkeys(piece.term for piece in pieces if piece.directive):
            options = {
                id(p): {o.term: o for o in others[id(p)] if o.directive == p.directive}
                for p in pieces
                if p.directive and p.term == date
            }
            first, *later = options.values()
            for new in [term for term in first if all(term in each for each in later)][:_PATHS]:
                parts = (options[id(p)][new] if id(p) in options else p for p in path.parts)
                yield path._replace(parts=tuple(parts))

    def _offsets_after(self, row: int, offset: int) -> np.ndarray:
        offsets = np.full(len(self._pieces), GIVEN_UP, np.int16)
        for value, indices in self._by_value[row].items() if offset != GIVEN_UP else ():
            if self._wanted[row].startswith(value, offset):
                offsets[indices] = offset + len(value)
        return offsets

    def _edges(self, node: Offsets, most_lost: int) -> dict[Offsets, list[Piece]]:
        ends = np.stack([self._after(*at) for at in enumerate(node)], axis=1)
        usable = ((ends == GIVEN_UP).sum(axis=1) <= most_lost) & (ends > node).any(axis=1)
        edges: dict[Offsets, list[Piece]] = defaultdict(list)
        for index, end in zip(np.flatnonzero(usable).tolist(), ends[usable].tolist(), strict=True):
            pieces = edges[tuple(end)]
            if len(pieces) < _EDGES or self._pieces[index].directive:
                pieces.append(self._pieces[index])
        return edges

    def _literals(self, node: Offsets, most_lost: int) -> Iterator[tuple[str, Offsets]]:
        """Yields the text that nearly all the strings go on with, up to each place it may end."""
        rests = {
            row: y[at:]
            for row, (y, at) in enumerate(zip(self._wanted, node, strict=True))
            if at != GIVEN_UP
        }
        found: list[tuple[str, Offsets]] = []
        for size in range(1, max(map(len, rests.values())) + 1):
            counts = Counter(rest[:size] for rest in rests.values() if len(rest) >= size)
            if not counts or (common := counts.most_common(1)[0])[1] < len(node) - most_lost:
                break
            rests = {row: rest for row, rest in rests.items() if rest.startswith(common[0])}
            ends = (at + size if row in rests else GIVEN_UP for row, at in enumerate(node))
            found.append((common[0], tuple(ends)))
        # Text seldom ends inside a word, unless the next letters only agree by chance.
        for (text, end), (longer, later) in zip(found, [*found[2:], *[("", ())] * 2], strict=False):
            if not longer[-3:].isalpha() or later.count(GIVEN_UP) > end.count(GIVEN_UP):
                yield text, end

    def _with_piece(self, path: Path, piece: Piece) -> Path:
        parts = (*path.parts, piece)
        if not piece.directive:
            return Path(path.bits + self._join_bits + piece.bits, parts)
        if piece.term != path.date:
            opening = self._cost(apply(show_date, piece.term, constant("")))  # type: ignore[arg-type]
            return Path(path.bits + self._join_bits + opening + piece.bits, parts, piece.term)
        # Literal text between two directives joins their format, and is no part of its own.
        refund = self._join_bits + self._cost(constant("")) if isinstance(parts[-2], str) else 0
        earlier = [p.directive for p in path.parts if isinstance(p, Piece) and p.term == path.date]
        bits = -math.log2(directive_chance(piece.directive, earlier))
        return Path(path.bits - refund + bits, parts, piece.term)

    def _search(self) -> None:
        goal, sizes, bound = self._goal, list(map(len, self._wanted)), self._goal.bound
        start = (0,) * len(sizes)
        paths: dict[Offsets, list[Path]] = {start: [Path(-self._join_bits)]}
        queue, visits = [(0, 0.0, 0.0, start)], Counter[tuple]()
        while queue and not goal.bank.space.budget.exhausted:
            lost, progress, _, node = heapq.heappop(queue)
            room = bound - EXCEPTION_BITS * lost
            ranked = sorted((p for p in paths.pop(node) if p.bits <= room), key=lambda p: p.bits)
            if not ranked:
                continue
            if all(at in (size, GIVEN_UP) for at, size in zip(node, sizes, strict=True)):
                charge = EXCEPTION_BITS * lost
                self.complete += (p._replace(bits=p.bits + charge) for p in ranked[: 3 * _PATHS])
                bound = min(bound, ranked[0].bits + 3 * charge + MARGIN)
                continue
            visits[stage := (lost, progress) if lost else ()] += 1
            if visits[stage] > (_BEAM if lost else _NODES):
                continue
            if not lost:
                self.reached[node] = ranked[0].bits
            most_lost = min(goal.tolerance, lost + int((room - ranked[0].bits) / EXCEPTION_BITS))
            for end, onward in self._extended(node, ranked, most_lost):
                if end not in paths and onward:
                    heapq.heappush(queue, self._order(end, onward))
                if onward:
                    paths.setdefault(end, []).extend(onward)
        self.complete.sort(key=lambda path: path.bits)

    def _order(self, node: Offsets, paths: Sequence[Path]) -> tuple[int, float, float, Offsets]:
        """Nodes are visited by how many strings are given up, and then by their progress."""
        lost, bits = node.count(GIVEN_UP), min(path.bits for path in paths)
        if not lost:
            return 0, sum(node), bits, node
        left = [len(y) - at for y, at in zip(self._wanted, node, strict=True) if at != GIVEN_UP]
        return lost, -math.ceil(sum(left) / len(left)), bits, node

    def _extended(
        self, node: Offsets, ranked: list[Path], most_lost: int
    ) -> Iterator[tuple[Offsets, list[Path]]]:
        """Yields the next nodes with the paths to them. Dear paths go on only with their date."""
        best = [path for path in ranked[:_PATHS] if path.bits <= ranked[0].bits + MARGIN]
        dated: dict[Term | int | None, Path] = {}
        for path in ranked[len(best) :]:
            dated.setdefault(path.date, path)
        dated.pop(None, None)
        made = 0
        for end, pieces in self._edges(node, most_lost).items():
            # A piece that gives a string up has no need of rivals yet.
            some = best if end.count(GIVEN_UP) == node.count(GIVEN_UP) else best[:2]
            onward = [self._with_piece(path, piece) for path in some for piece in pieces]
            onward += [
                self._with_piece(dated[p.term], p)
                for p in pieces
                if p.directive and p.term in dated
            ]
            made += len(onward) + 2
            yield end, onward
        open_ended = [
            p for p in (*best, *dated.values()) if not p.parts or not isinstance(p.parts[-1], str)
        ]
        for text, end in self._literals(node, most_lost) if open_ended else ():
            bits = self._join_bits + self._cost(constant(text))
            made += len(open_ended) + 2
            yield end, [Path(p.bits + bits, (*p.parts, text), p.date) for p in open_ended]
        self._goal.bank.space.spend(calls=2, items=3 * made, cells=len(self._pieces) * len(node))
