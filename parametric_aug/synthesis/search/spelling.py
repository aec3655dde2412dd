"""Finds the cheapest rows of pieces that spell all the wanted sequences at once.

This is a search for shortest paths. A node is an offset in each sequence, and an edge is a piece.
To spell `Lovelace, A` and `Turing, A`, the surname leads from (0, 0) to (8, 6), the literal `, ` to
(10, 8), and the initial to the end. A path may give up a few sequences, which may be mistyped.
"""

import functools
import heapq
import itertools
import math
import operator
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from parametric_aug.synthesis.search.goals import EXCEPTION_BITS
from parametric_aug.synthesis.search.pieces import Literal, Path, Piece, Speller
from parametric_aug.synthesis.terms import constant
from parametric_aug.values.noise import MARGIN

Node = tuple[int, ...]

GIVEN_UP = -1
"""The offset in a sequence that a path has got wrong."""

BITS_PER_ITEM = 3.0
"""A guess at what an unexplained item or character will cost. It only orders the search."""

_BEAM = 4
"""How many nodes are visited among those that are equally far from the end."""

_EDGES = 16
"""How many nodes the pieces may lead to from one node. Short lists match many pieces by chance."""

_RIVALS = 5
"""How many paths go on from a node, and by how many pieces to each next one. They agree on the
examples, and keep a theory unsure of the inputs on which they differ."""

_by_bits = operator.attrgetter("bits")


class Spelling:
    """The search for one goal.

    If `backwards`, it works from the ends of the sequences. That is only to see how far it gets, so
    it follows the best node alone.

    Attributes:
        reached: the least cost of each node that was visited, with the charge for what it gave up.
    """

    def __init__(self, speller: Speller, pieces: Iterable[Piece], backwards: bool = False) -> None:
        self._speller, self._goal, self._bound = speller, speller.goal, speller.goal.bound
        self._space, self._step = speller.goal.bank.space, -1 if backwards else 1
        self._wanted = [y[:: self._step] for y in speller.wanted]
        self._beam = 1 if backwards else _BEAM
        self._lengths = list(map(len, self._wanted))
        self._examples = self._goal.examples.tolist()
        self._pieces = sorted(pieces, key=_by_bits)
        self._bits = np.array([piece.bits for piece in self._pieces])
        self._indices = functools.cache(self._indices_by_value)
        self._after = functools.cache(self._offsets_after)
        self._literal = functools.cache(self._literal_piece)
        self._complete: dict[Node, list[Path]] = defaultdict(list)
        self.reached: dict[Node, float] = {}
        self._space.spend(items=len(self._pieces) * len(self._wanted))
        self._search()

    def best(self, most: int, alike: int | None = None) -> list[Path]:
        """Returns the best complete paths. At most `alike` of them get the same examples wrong."""
        groups = (sorted(paths, key=_by_bits)[:alike] for paths in self._complete.values())
        return sorted(itertools.chain(*groups), key=_by_bits)[:most]

    def _search(self) -> None:
        start = (0,) * len(self._wanted)
        waiting = {start: [Path(-self._speller.join_bits)]}
        queue, visits = [(self._stage(start), 0.0, start)], Counter[tuple]()
        while queue and not self._space.budget.exhausted:
            stage, total, node = heapq.heappop(queue)
            paths = waiting.pop(node, None)
            if not paths or total > self._bound or visits[stage] >= self._beam:
                continue
            visits[stage] += 1
            self.reached.setdefault(node, total)
            for end, onward in self._onward(node, sorted(paths, key=_by_bits)):
                total = min(map(_by_bits, onward)) + self._charge(end)
                if total > self._bound:
                    continue
                self._note_if_complete(end, onward)
                if self.share_left(end):
                    waiting.setdefault(end, []).extend(onward)
                    heapq.heappush(queue, (self._stage(end), total, end))

    def share_left(self, node: Node) -> float:
        """Returns the share that is still to be spelled, of the sequences that are not given up."""
        kept = [length for length, at in zip(self._lengths, node, strict=True) if at != GIVEN_UP]
        return 1 - (sum(node) + node.count(GIVEN_UP)) / sum(kept) if any(kept) else 0.0

    def _stage(self, node: Node) -> tuple[bool, int]:
        """Returns a node's turn: first those that give nothing up, and then the least far along."""
        mean_length = sum(self._lengths) / len(node)
        return GIVEN_UP in node, -math.ceil(self.share_left(node) * mean_length)

    def _count(self, is_wrong: Iterable[bool]) -> int:
        """Counts the examples that have a wrong row."""
        return len(set(itertools.compress(self._examples, is_wrong)))

    def _charge(self, node: Node) -> float:
        return EXCEPTION_BITS * self._count(map(GIVEN_UP.__eq__, node))

    def _note_if_complete(self, node: Node, paths: Sequence[Path]) -> None:
        if (wrong := self._count(map(operator.ne, node, self._lengths))) <= self._goal.tolerance:
            charge = EXCEPTION_BITS * wrong
            self._complete[node] += (path._replace(bits=path.bits + charge) for path in paths)
            # The true charge for a wrong example can be far more than `EXCEPTION_BITS`.
            self._bound = min(self._bound, min(map(_by_bits, paths)) + 3 * charge + MARGIN)

    def _onward(self, node: Node, ranked: Sequence[Path]) -> Iterator[tuple[Node, list[Path]]]:
        """Yields the next nodes, each with the paths that reach it from this one."""
        best = [path for path in ranked[:_RIVALS] if path.bits <= ranked[0].bits + MARGIN]
        # A path that has paid for a costly source may catch up, so it goes on with that source.
        paid = {path.source: path for path in reversed(ranked[len(best) :]) if path.source}
        made = 0.0
        for end, pieces in self._edges(node, self._bound - ranked[0].bits).items():
            steps = [*itertools.product(best, pieces)]
            steps += ((paid[piece.source], piece) for piece in pieces if piece.source in paid)
            made += len(steps) + len(node) / 2
            yield end, list(itertools.starmap(self._speller.extended, steps))
        # Two literals in a row are one literal.
        if open_ended := [path for path in (*best, *paid.values()) if not path.ends_in_literal]:
            for end, literal in self._literals(node):
                made += len(open_ended) + len(node)
                yield end, [self._speller.extended(path, literal) for path in open_ended]
        self._space.spend(items=3 * made)

    def _edges(self, node: Node, room: float) -> dict[Node, list[Piece]]:
        """Returns the most promising nodes that one piece leads to, with the pieces that do."""
        ends = np.stack([self._after(row, offset) for row, offset in enumerate(node)], axis=1)
        self._space.spend(calls=1, cells=ends.size)
        moving = np.flatnonzero((ends > node).any(axis=1))
        if not len(moving):
            return {}
        ends, lengths = ends[moving], np.array(self._lengths)
        kept = ends != GIVEN_UP
        lost = self._goal.errors(kept)
        totals = self._bits[moving] + EXCEPTION_BITS * lost
        # A sequence that is given up counts as being as far along as the others. Otherwise a
        # path would seem to gain by giving up a long one.
        spelled = (ends * kept).sum(axis=1) / (kept @ lengths) * lengths.sum()
        usable = np.flatnonzero((lost <= self._goal.tolerance) & (totals <= room))
        usable = usable[np.argsort((totals - BITS_PER_ITEM * spelled)[usable], kind="stable")]
        edges: dict[Node, list[Piece]] = defaultdict(list)
        for index, end in zip(moving[usable].tolist(), ends[usable].tolist(), strict=True):
            if len(edges) < _EDGES or tuple(end) in edges:
                alike, piece = edges[tuple(end)], self._pieces[index]
                if len(alike) < _RIVALS or piece.source:
                    alike.append(piece)
        self._space.spend(calls=1, items=len(usable))
        return edges

    def _indices_by_value(self, row: int) -> dict[int, dict[Sequence, list[int]]]:
        """Returns the pieces by the length of their value on a row, and then by that value."""
        indices: dict[int, dict] = defaultdict(lambda: defaultdict(list))
        for index, piece in enumerate(self._pieces):
            if (value := piece.values[row]) is not None:
                indices[len(value)][value[:: self._step]].append(index)
        return indices

    def _offsets_after(self, row: int, offset: int) -> np.ndarray:
        """Returns how far each piece reaches in one sequence, if it starts at `offset`."""
        offsets = np.full(len(self._pieces), GIVEN_UP, np.int32)
        if offset != GIVEN_UP:
            for length, by_value in self._indices(row).items():
                if indices := by_value.get(self._wanted[row][offset : offset + length]):
                    offsets[indices] = offset + length
        return offsets

    def _literals(self, node: Node) -> Iterator[tuple[Node, Piece]]:
        """Yields each constant that nearly all the sequences go on with, and where it leads."""
        if self._speller.hole.type not in dict(self._space.grammar.signature.kinds):
            return
        rows = [row for row, offset in enumerate(node) if offset != GIVEN_UP]
        for length in itertools.count(1):
            coming = {row: self._wanted[row][node[row] : node[row] + length] for row in rows}
            counts = Counter(value for value in coming.values() if len(value) == length)
            if not counts:
                return
            ((value, _),) = counts.most_common(1)
            rows = [row for row in rows if coming[row] == value]
            end = tuple(at + length if row in rows else GIVEN_UP for row, at in enumerate(node))
            if self._count(map(GIVEN_UP.__eq__, end)) > self._goal.tolerance:
                return
            yield end, self._literal(value[:: self._step])

    def _literal_piece(self, value: Sequence) -> Piece:
        term = constant(value)
        return Literal(self._speller.cost(term), [value] * len(self._wanted), lambda: term)

    def rivals(self, path: Path) -> Iterator[list[Piece]]:
        """Yields a path's pieces with one of them, or one source throughout, swapped for another.

        The other has the same values on the rows that the path gets right.
        """
        spelled = zip(*(piece.values for piece in path.pieces), strict=True)
        is_right = [
            None not in values and list(itertools.chain(*values)) == list(y)
            for values, y in zip(spelled, self._wanted, strict=True)
        ]
        by_values: dict[tuple, list[Piece]] = defaultdict(list)
        for piece in self._pieces:
            by_values[tuple(itertools.compress(piece.values, is_right))].append(piece)
        alike = {p: by_values[tuple(itertools.compress(p.values, is_right))] for p in path.pieces}
        for piece, others in alike.items():
            plain = [other for other in others if not other.source][:_RIVALS]
            related = [other for other in others if piece.source and other.source == piece.source]
            for other in (*plain, *related):
                yield [other if p is piece else p for p in path.pieces]
        for source in dict.fromkeys(piece.source for piece in path.pieces if piece.source):
            swaps: dict[object, dict[Piece, Piece]] = defaultdict(dict)
            sharing = [piece for piece in alike if piece.source == source]
            for piece in sharing:
                for other in alike[piece]:
                    swaps[other.source].setdefault(piece, other)
            whole = [swap for swap in swaps.values() if len(swap) == len(sharing)]
            yield from ([swap.get(p, p) for p in path.pieces] for swap in whole[: 2 * _RIVALS])
