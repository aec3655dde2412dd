"""Primitives that find the objects of a row, measure and compare them, and change one."""

import functools
import itertools
from collections.abc import Sequence
from typing import Any

from parametric_aug.domains.runs.constants import Background, Row, Thing
from parametric_aug.synthesis.primitives import primitive

operation = functools.partial(primitive, inverted=True, work=2)
"""Makes a primitive on objects. The witnesses in `drawing.py` look ahead for all of them."""


def _runs(row: Row, keys: Sequence[Any]) -> list[Any]:
    """Returns the stretches of a row where the keys are equal, as objects."""
    found, start = [], 0
    for _, run in itertools.groupby(keys):
        stop = start + len(list(run))
        found.append((start, tuple(row[start:stop]), range(start, stop)))
        start = stop
    return found


def _placed(thing: Thing, start: int, pixels: Sequence[Any]) -> Any:
    if not pixels:
        raise ValueError("nothing is left of the object")
    return start, tuple(pixels), thing[2]


@operation(work=10)
def objects(row: Row, background: Background) -> Sequence[Thing]:
    """The runs of one colour."""
    return [thing for thing in _runs(row, row) if thing[1][0] != background]


@operation(work=10)
def blobs(row: Row, background: Background) -> Sequence[Thing]:
    """The stretches between pixels of the background, whatever their colours."""
    return [t for t in _runs(row, [p == background for p in row]) if t[1][0] != background]


@operation(work=4)
def gaps(things: Sequence[Thing]) -> Sequence[Thing]:
    """The space between each two neighbours, in the colour of the first."""
    pairs = [(a, end(a), b[0]) for a, b in itertools.pairwise(things) if end(a) < b[0]]
    return [Thing((i, (colour(a),) * (j - i), range(i, j))) for a, i, j in pairs]


@operation
def longest(things: Sequence[Thing]) -> Thing:
    return max(things, key=size)


@operation
def shortest(things: Sequence[Thing]) -> Thing:
    return min(things, key=size)


@operation
def all_longest(things: Sequence[Thing]) -> Sequence[Thing]:
    most = max(map(size, things))
    return [thing for thing in things if size(thing) == most]


@operation
def all_shortest(things: Sequence[Thing]) -> Sequence[Thing]:
    least = min(map(size, things))
    return [thing for thing in things if size(thing) == least]


@operation(work=1)
def start(thing: Thing) -> int:
    return thing[0]


def end(thing: Thing) -> int:
    return thing[0] + len(thing[1])


@operation(work=1)
def size(thing: Thing) -> int:
    return len(thing[1])


@operation
def colour(thing: Thing) -> Any:
    """The commonest colour. Of several, the first."""
    return max(dict.fromkeys(thing[1]), key=thing[1].count)


@operation
def recolour(thing: Thing, new: Any) -> Thing:
    return _placed(thing, thing[0], (new,) * size(thing))


@operation
def flip(thing: Thing) -> Thing:
    return _placed(thing, thing[0], thing[1][::-1])


@operation
def move_right(thing: Thing, distance: int) -> Thing:
    return _placed(thing, thing[0] + distance, thing[1])


@operation
def move_left(thing: Thing, distance: int) -> Thing:
    return _placed(thing, thing[0] - distance, thing[1])


def stretched(thing: Thing, before: int, after: int) -> Any:
    """Repeats the pixel at each end so many more times, or cuts pixels off if that is negative."""
    if max(before, after) > 2**16:
        raise ValueError("the object would be too long")
    pixels = thing[1][:1] * before + thing[1] + thing[1][-1:] * after
    kept = pixels[max(-before, 0) : max(len(pixels) + min(after, 0), 0)]
    return _placed(thing, thing[0] - before, kept)


@operation
def grow(thing: Thing, margin: int) -> Thing:
    return stretched(thing, margin, margin)


@operation
def shrink(thing: Thing, margin: int) -> Thing:
    return stretched(thing, -margin, -margin)


@operation
def grow_right(thing: Thing, margin: int) -> Thing:
    return stretched(thing, 0, margin)


@operation
def grow_left(thing: Thing, margin: int) -> Thing:
    return stretched(thing, margin, 0)


def _room(thing: Thing, other: Thing) -> int:
    """Returns how far one object can move until it touches another. To the left is negative."""
    return max(other[0] - end(thing), 0) + min(end(other) - thing[0], 0)


@operation
def move_to(thing: Thing, other: Thing) -> Thing:
    return _placed(thing, thing[0] + _room(thing, other), thing[1])


@operation
def move_towards(thing: Thing, other: Thing, distance: int) -> Thing:
    direction = (other[0] > thing[0]) - (other[0] < thing[0])
    return _placed(thing, thing[0] + direction * distance, thing[1])


@operation
def grow_to(thing: Thing, other: Thing) -> Thing:
    room = _room(thing, other)
    return stretched(thing, max(-room, 0), max(room, 0))


@operation
def mirror(thing: Thing, axis: Thing) -> Thing:
    return _placed(thing, axis[0] + end(axis) - end(thing), thing[1][::-1])


@operation
def copy_of(thing: Thing, model: Thing) -> Thing:
    """The model's pixels, centred on the object."""
    return _placed(thing, thing[0] + (size(thing) - size(model)) // 2, model[1])
