"""Decides which pieces of the inputs belong to one field, before any field is fitted.

Fitting fields for every grouping would be slow. A grouping is judged here by a rough price: the
marginal likelihood of each field's pieces under a Chinese restaurant process.
"""

import functools
import math
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple, TypeAlias

from parametric_aug.examples import Tokens
from parametric_aug.inputs.counts import CLOSED
from parametric_aug.inputs.pattern import EVIDENCE
from parametric_aug.inputs.tokens import NUMBER, kind

Row: TypeAlias = Sequence[Tokens]
"""The pieces of one input."""

_CONCENTRATIONS = (0.05, 1.0, 30.0)
"""For a field that is fixed, one with a few values, and one whose values seldom recur."""

_SPLITS_TRIED = 12
_LONGEST_END, _LONGEST_CYCLE = 4, 6


@functools.cache
def _tables_bits(total: int, distinct: int) -> float:
    logs = [
        distinct * math.log(a) + math.lgamma(a) - math.lgamma(a + total) for a in _CONCENTRATIONS
    ]
    mean = sum(math.exp(log - max(logs)) for log in logs) / len(logs)
    return -(max(logs) + math.log(mean)) / math.log(2)


def _partition_bits(counts: Counter[int]) -> float:
    repeats = sum(map(math.lgamma, counts.values())) / math.log(2)
    return _tables_bits(counts.total(), len(counts)) - repeats


class _RoughCode:
    """Prices a field's pieces. A new piece pays for its shape, and then for itself.

    Attributes:
        rows: the rows, with a number for each distinct piece.
        shapes: for each piece's number, a number for its length and the kinds of its tokens.
    """

    def __init__(self, rows: Sequence[Row]) -> None:
        counts = Counter(piece for row in rows for piece in row)
        numbers = {piece: number for number, piece in enumerate(counts)}
        self.rows = [[numbers[piece] for piece in row] for row in rows]
        found: dict[Hashable, int] = {}
        self.shapes = [
            found.setdefault((len(piece), frozenset(map(kind, piece))), len(found))
            for piece in counts
        ]
        of_shape = Counter[int]()
        for shape, count in zip(self.shapes, counts.values(), strict=True):
            of_shape[shape] += count
        self._shape_bits = {shape: math.log2(counts.total() / n) for shape, n in of_shape.items()}
        self._piece_bits = [
            math.log2(of_shape[shape] / count)
            for shape, count in zip(self.shapes, counts.values(), strict=True)
        ]

    def field_bits(self, pieces: Iterable[int]) -> float:
        counts = Counter(pieces)
        shapes = Counter(map(self.shapes.__getitem__, counts))
        names = sum(map(self._piece_bits.__getitem__, counts))
        names += sum(map(self._shape_bits.__getitem__, shapes))
        return _partition_bits(counts) + _partition_bits(shapes) + names

    def template_bits(self, members: Sequence[int]) -> float:
        fields = zip(*(self.rows[member] for member in members), strict=True)
        return sum(map(self.field_bits, fields)) - math.lgamma(len(members)) / math.log(2)


def _split(code: _RoughCode, members: list[int]) -> list[list[int]]:
    """Divides rows of one width by a piece or a shape in one place, while the price falls."""
    sides, by_piece = Counter[tuple[int, ...]](), set[tuple[int, ...]]()
    for field in zip(*(code.rows[member] for member in members), strict=True):
        groups: dict[tuple[str, int], list[int]] = {}
        for member, piece in zip(members, field, strict=True):
            groups.setdefault(("piece", piece), []).append(member)
            groups.setdefault(("shape", code.shapes[piece]), []).append(member)
        by_piece.update(tuple(g) for (by, _), g in groups.items() if by == "piece" and len(g) > 1)
        divisions = dict.fromkeys(map(tuple, groups.values()))
        sides.update(side for side in divisions if len(side) < len(members))
    # A division that several places agree on, or that sets many rows apart, is tried first.
    likeliest = sorted(sides, key=lambda side: -sides[side] * len(side))[:_SPLITS_TRIED]
    best, parts = code.template_bits(members), []
    for side in likeliest:
        halves = [list(side), sorted(set(members).difference(side))]
        # Among the many divisions by one place's shape, some save a little by chance.
        weak = sides[side] == 1 and side not in by_piece
        bits = sum(map(code.template_bits, halves)) + EVIDENCE * weak
        if bits < best:
            best, parts = bits, halves
    return [group for part in parts for group in _split(code, part)] or [members]


def group_rows(rows: Sequence[Row]) -> list[list[int]]:
    """Returns the indices of the rows of each template. A template's fields are independent."""
    code, widths = _RoughCode(rows), dict[int, list[int]]()
    for index, row in enumerate(rows):
        widths.setdefault(len(row), []).append(index)
    return [group for members in widths.values() for group in _split(code, members)]


def group_by_kinds(rows: Sequence[Row]) -> list[list[int]]:
    """Returns the indices of the rows whose pieces, each of one kind, have the same kinds."""
    groups: dict[Hashable, list[int]] = {}
    for index, row in enumerate(rows):
        groups.setdefault(tuple(kind(piece[0]) for piece in row), []).append(index)
    return list(groups.values())


def _word_classes(rows: Sequence[Row]) -> dict[Tokens, Hashable]:
    """Merges words that stand between the same two classes, until no more do. Numbers are one."""
    classes: dict[Tokens, Hashable] = {
        word: NUMBER if kind(word[0]) == NUMBER else word for row in rows for word in row
    }
    while True:
        fillers: dict[Hashable, Hashable] = {}
        merges: dict[Hashable, Hashable] = {}
        for row in rows:
            padded = [None, *map(classes.__getitem__, row), None]
            for before, own, after in zip(padded, padded[1:], padded[2:], strict=False):
                first = fillers.setdefault((before, after), own)
                # A class that moves in this round takes in no other, so no merge is undone.
                if first != own and first not in merges and own not in merges.values():
                    merges.setdefault(own, first)
        if not merges:
            return classes
        classes = {word: merges.get(name, name) for word, name in classes.items()}


def split_by_classes(rows: Sequence[Row], groups: list[list[int]]) -> list[list[int]]:
    """Divides groups of rows of words further, so that each field holds words of one class.

    `buy red hats` and `buy hats today` then differ, as other rows show. If that leaves many rows
    alone, the classes are too fine, and the groups stay as they are.
    """
    classes, finer = _word_classes(rows), dict[Hashable, list[int]]()
    for number, group in enumerate(groups):
        for index in group:
            finer.setdefault((number, *map(classes.__getitem__, rows[index])), []).append(index)
    alone = sum(len(group) == 1 for group in finer.values())
    return list(finer.values()) if alone <= CLOSED * len(rows) else groups


class Cycle(NamedTuple):
    """A row's pieces as `head` fields, then `period` fields over and over, then `tail` fields.

    The last round may stop early, as a list with commas ends without one.
    """

    head: int
    period: int
    tail: int

    def fields(self, width: int) -> list[int]:
        """Returns the field of each piece of a row."""
        middle = [self.head + place % self.period for place in range(width - self.head - self.tail)]
        return [*range(self.head), *middle, *range(self.head + self.period, sum(self))]


def find_cycle(rows: Sequence[Row], least: int) -> Cycle | None:
    """Returns the cheapest cycle with at least `least` fields at each end, if any row repeats."""
    code, widths = _RoughCode(rows), {len(row) for row in rows}
    step = math.gcd(*(width - min(widths) for width in widths))

    @functools.cache
    def price(cycle: Cycle) -> float:
        head, period, tail = cycle
        if head + tail > min(widths) or head + tail + (2 if step else 3) * period > max(widths):
            return math.inf
        fields: list[list[int]] = [[] for _ in range(period)]
        for row in code.rows:
            for place, pieces in enumerate(fields):
                pieces += row[head + place : len(row) - tail : period]
        fields += ([row[place] for row in code.rows] for place in range(-tail, head))
        return sum(map(code.field_bits, fields)) + EVIDENCE * len(fields)

    cycles, ends = [], range(least, _LONGEST_END + 1)
    for period in (p for p in range(1, _LONGEST_CYCLE + 1) if step % p == 0 and (step or p <= 2)):
        cycle = min((Cycle(head, period, least) for head in ends), key=price)
        cycle = min((cycle._replace(tail=tail) for tail in ends), key=price)
        cycles.append(min((cycle._replace(head=head) for head in ends), key=price))
    best = min(cycles, key=price)
    return best if price(best) < math.inf else None
