"""Puzzles on rows of objects, each as a way to lay a row out and plain Python that changes it."""

import random
from collections.abc import Callable, Sequence
from typing import NamedTuple

from benchmarks.scoring import Problem

_WIDTH = 30


class Block(NamedTuple):
    """Some pixels, and the index of the first."""

    at: int
    pixels: Sequence[int]

    @property
    def size(self) -> int:
        return len(self.pixels)

    @property
    def end(self) -> int:
        return self.at + self.size

    def moved(self, distance: int) -> "Block":
        return Block(self.at + distance, self.pixels)

    def filled(self, colour: int) -> "Block":
        return Block(self.at, [colour] * self.size)

    def spanning(self, low: int, high: int) -> "Block":
        return Block(low, [self.pixels[0]] * (high - low))


Blocks = list[Block]
Contents = Callable[[random.Random], list[list[int]]]


def _plain(
    counts: Sequence[int], sizes: Sequence[int], colours: Sequence[int] = range(1, 9)
) -> Contents:
    return lambda r: [[r.choice(colours)] * n for n in r.sample(sizes, r.choice(counts))]


def _marked(rng: random.Random) -> list[list[int]]:
    return rng.sample([[rng.randint(1, 8)] * rng.randint(2, 7), [9]], 2)


def _striped(rng: random.Random) -> list[list[int]]:
    colours = (rng.sample(range(1, 9), 2) for _ in range(2))
    return [[a] * rng.randint(3, 5) + [b] * rng.randint(1, 2) for a, b in colours]


def _large(blocks: Blocks) -> Block:
    return max(blocks, key=lambda block: block.size)


def _small(blocks: Blocks) -> Block:
    return min(blocks, key=lambda block: block.size)


def _each(change: Callable[[Block], Block]) -> Callable[[Blocks], Blocks]:
    return lambda blocks: list(map(change, blocks))


def _only(pick: Callable[[Blocks], Block], change: Callable[[Block, Block], Block]) -> Callable:
    """Changes one block, given it and the other of the first two."""
    return lambda bs: [change(b, bs[b is bs[0]]) if b is pick(bs) else b for b in bs]


def _docked(block: Block, other: Block) -> Block:
    return block.moved(other.at - block.end if block.at < other.at else other.end - block.at)


def _reaching(block: Block, other: Block) -> Block:
    return block.spanning(min(block.at, other.end), max(block.end, other.at))


_SEVERAL, _ONE = _plain((2, 3, 4), range(1, 6)), _plain((1,), range(3, 12))
_FEW_COLOURS = _plain((3, 4), range(1, 6), (1, 2, 3))
_TIED = _plain((3, 4), (1, 1, 2, 4, 4))
_GREY, _THICK = _plain((3, 4), range(1, 6), (5,)), _plain((2, 3), range(3, 7))

EXERCISES: dict[str, tuple[Contents, Callable[[Blocks], Blocks]]] = {
    "all move left": (_SEVERAL, _each(lambda b: b.moved(-2))),
    "all move right": (_THICK, _each(lambda b: b.moved(4))),
    "the last moves": (_SEVERAL, _only(lambda bs: bs[-1], lambda b, _: b.moved(2))),
    "all turn red": (_SEVERAL, _each(lambda b: b.filled(2))),
    "the shortest turns red": (_GREY, _only(_small, lambda b, _: b.filled(2))),
    "the first stays": (_SEVERAL, lambda bs: bs[:1]),
    "long ones stay": (_SEVERAL, lambda bs: [b for b in bs if b.size > 2]),
    "the longest goes": (_SEVERAL, lambda bs: [b for b in bs if b is not _large(bs)]),
    "all take the longest's colour": (
        _SEVERAL,
        lambda bs: [b.filled(_large(bs).pixels[0]) for b in bs],
    ),
    "colour by length": (
        _plain((3,), (2, 3, 4), (5,)),
        _each(lambda b: b.filled({2: 7, 3: 1, 4: 6}[b.size])),
    ),
    "long ones turn blue": (_GREY, _each(lambda b: b.filled(1 if b.size > 2 else 8))),
    "colours alternate": (_GREY, lambda bs: [b.filled(3 + 3 * (i % 2)) for i, b in enumerate(bs)]),
    "all grow to the right": (_SEVERAL, _each(lambda b: b.spanning(b.at, b.end + 1))),
    "all shrink": (_THICK, _each(lambda b: b.spanning(b.at + 1, b.end - 1))),
    "only the first pixel": (_THICK, _each(lambda b: b.spanning(b.at, b.at + 1))),
    "the inside turns grey": (
        _THICK,
        lambda bs: bs + [Block(b.at + 1, [5] * (b.size - 2)) for b in bs],
    ),
    "all are mirrored": (_striped, _each(lambda b: Block(b.at, b.pixels[::-1]))),
    "the stripe turns into the rest": (_striped, _each(lambda b: b.filled(b.pixels[0]))),
    "the marker docks": (_marked, _only(_small, _docked)),
    "the marker reaches out": (_marked, _only(_small, _reaching)),
    "the block steps closer": (
        _marked,
        _only(_large, lambda b, o: b.moved(1 if b.at < o.at else -1)),
    ),
    "falls to the left": (_ONE, _each(lambda b: b.moved(-b.at))),
    "grows to the right end": (_ONE, _each(lambda b: b.spanning(b.at, _WIDTH))),
    "the row is mirrored": (_SEVERAL, _each(lambda b: Block(_WIDTH - b.end, b.pixels))),
    "gaps turn yellow": (_GREY, lambda bs: [Block(bs[0].at, [4] * (bs[-1].end - bs[0].at)), *bs]),
    "the first gap closes": (_GREY, lambda bs: [bs[0].spanning(bs[0].at, bs[1].at), *bs]),
    "moves by its length": (_plain((1,), range(1, 5)), _each(lambda b: b.moved(b.size))),
    "the shortest go": (_TIED, lambda bs: [b for b in bs if b.size > _small(bs).size]),
    "the longest are flagged": (
        _TIED,
        lambda bs: [Block(b.at, [*b.pixels, *[9] * (b.size == _large(bs).size)]) for b in bs],
    ),
    "only the longest stay": (_TIED, lambda bs: [b for b in bs if b.size == _large(bs).size]),
    "even ones go": (_SEVERAL, lambda bs: [b for b in bs if b.size % 2]),
    "red ones move": (_FEW_COLOURS, _each(lambda b: b.moved(b.pixels[0] == 2))),
    "odd ones move": (_THICK, _each(lambda b: b.moved(-(b.size % 2)))),
    "two colours change places": (
        _FEW_COLOURS,
        _each(lambda b: b.filled({1: 2, 2: 1, 3: 3}[b.pixels[0]])),
    ),
    "every other goes": (_GREY, lambda bs: bs[::2]),
    "all but the first grow": (
        _SEVERAL,
        lambda bs: [bs[0], *(b.spanning(b.at - 1, b.end + 1) for b in bs[1:])],
    ),
    "a shadow": (_ONE, lambda bs: [bs[0].moved(2).filled(9), *bs]),
    "the last takes the first's colour": (
        _SEVERAL,
        lambda bs: [*bs, bs[-1].filled(bs[0].pixels[0])],
    ),
    "all grow to the left": (_THICK, _each(lambda b: b.spanning(b.at - 2, b.end))),
}


def _laid_out(rng: random.Random, contents: list[list[int]]) -> Blocks:
    """Places some blocks in order, with at least two pixels before, between and after them."""
    spare = _WIDTH - sum(len(pixels) + 2 for pixels in contents) - 2
    extras, blocks, used = sorted(rng.choices(range(spare + 1), k=len(contents))), [], 2
    for pixels, extra in zip(contents, extras, strict=True):
        blocks.append(Block(used + extra, pixels))
        used += len(pixels) + 2
    return blocks


def _row(blocks: Blocks) -> list[int]:
    pixels = {i: pixel for block in blocks for i, pixel in enumerate(block.pixels, block.at)}
    return [pixels.get(i, 0) for i in range(_WIDTH)]


def run_exercises(seed: int = 0) -> dict[str, Problem]:
    """Returns problems of 3 examples, as 1D-ARC has, and 5 tests."""
    problems = {}
    for title, (contents, function) in EXERCISES.items():
        rng = random.Random(f"{title} {seed}")
        scenes = [_laid_out(rng, contents(rng)) for _ in range(8)]
        pairs = [(_row(blocks), _row(function(blocks))) for blocks in scenes]
        problems[title] = Problem(pairs[:3], pairs[3:])
    return problems
