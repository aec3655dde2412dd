"""Primitives that no domain has any longer. Saved theories name them, so they must not change."""

from collections.abc import Sequence
from typing import Any

from parametric_aug.domains.runs.constants import Row, Thing
from parametric_aug.domains.runs.objects import stretched
from parametric_aug.synthesis.primitives import primitive


@primitive(inline=True, form="conditional")
def choose(test: bool, yes: str, no: str) -> str:
    return yes if test else no


@primitive
def hull(things: Sequence[Thing]) -> Thing:
    """One object from the start of the first to the end of the last, in the first's colour."""
    i, j = min(thing[0] for thing in things), max(map(end, things))
    commonest = max(dict.fromkeys(things[0][1]), key=things[0][1].count)
    return Thing((i, (commonest,) * (j - i), range(i, j)))


@primitive
def colour_for(numbers: Sequence[int], colours: Sequence[Any], number: int) -> Any:
    return colours[numbers.index(number)]


@primitive
def resize(thing: Thing, length: int) -> Thing:
    """Keeps the start."""
    return stretched(thing, 0, length - len(thing[1]))


@primitive
def whole(row: Row) -> Thing:
    """The row as one object, so that it can be an axis."""
    return Thing((0, tuple(row), range(len(row))))


@primitive
def wall(row: Row, on_right: int) -> Thing:
    """A pixel just outside the row, at the left for 0 and at the right for 1."""
    return Thing(({0: -1, 1: len(row)}[on_right], tuple(row[:1]), range(0)))


@primitive
def end(thing: Thing) -> int:
    return thing[0] + len(thing[1])
