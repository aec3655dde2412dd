"""The traits of a value: coarse facts that a function might treat apart, such as a shape or a sign.

The same few traits describe an input, each step of a program, and its answer.
"""

import functools
import itertools
import re
import unicodedata
from collections.abc import Hashable, Iterator
from datetime import datetime
from decimal import Decimal
from typing import Literal, NamedTuple

from parametric_aug.examples import Value
from parametric_aug.inputs.strings import outline_of, shape_of
from parametric_aug.values.frozen import fields_of, is_dataclass_instance

Aspect = Literal["shape", "joint", "character", "size", "word", "case", "path"]

Trait = tuple[Aspect, Hashable, Hashable]
"""An aspect, the place that it is an aspect of, and its value there."""

_LEXEME = re.compile(r"[Aa]+|0+|\S")
_CLASSES = {"A": "a capital letter", "a": "a small letter", "0": "a digit", " ": "a space"}


class Slot(NamedTuple):
    """Where a word or a number stands in some text.

    Attributes:
        between: its own class and its neighbours', by which it is matched with other texts' slots.
            The unit is in the slot `0a$` of both `1.4 kg` and `330g`.
    """

    between: str
    start: int
    stop: int


class _Layout(NamedTuple):
    """What all texts with one outline have in common.

    Attributes:
        joints: the shape of each two neighbouring lexemes, which says where a new shape is new.
    """

    shape: str
    joints: list[str]
    characters: list[str]
    slots: list[Slot]


@functools.lru_cache(maxsize=2**14)
def _layout(outline: str) -> _Layout:
    lexemes = list(_LEXEME.finditer(outline))
    classes = "".join(["^", *(found[0][0].lower() for found in lexemes), "$"])
    slots = [
        Slot(classes[at : at + 3], *found.span())
        for at, found in enumerate(lexemes)
        if classes[at + 1] in "a0"
    ]
    joints = [shape_of(outline[a.start() : b.end()]) for a, b in itertools.pairwise(lexemes)]
    characters = [_CLASSES.get(c, f"`{c}`") for c in sorted(set(outline))]
    return _Layout(shape_of(outline), list(dict.fromkeys(joints)), characters, slots)


def slots_of(text: str) -> list[Slot]:
    """Returns the slots of the words and the numbers in some text."""
    return _layout(outline_of(text)).slots


def _letters_past_ascii(text: str) -> Iterator[str]:
    """Yields the script of each such letter, and says if it has an accent."""
    for character in unicodedata.normalize("NFD", text):
        if unicodedata.combining(character):
            yield "an accent"
        elif character.isalpha() and not character.isascii():
            yield f"a special {unicodedata.name(character, '?').split()[0].title()} letter"


def _of_text(text: str, place: Hashable, in_detail: bool) -> Iterator[Trait]:
    shape, joints, characters, slots = _layout(outline_of(text))
    yield "shape", place, shape
    for character in characters if text.isascii() else (*characters, *_letters_past_ascii(text)):
        yield "character", place, character
    for joint in joints if in_detail else ():
        yield "joint", place, joint
    for between, start, stop in slots:
        yield "size", (place, between), stop - start
        if in_detail:
            yield "word", (place, between), text[start:stop]


def _of_number(number: float | Decimal, place: Hashable) -> Iterator[Trait]:
    yield "case", place, "zero" if not number else "positive" if number > 0 else "negative"
    yield "size", (place, "digits"), max(Decimal(number).adjusted(), -1) + 1
    yield "size", (place, "whole"), number == int(number)


def traits(value: Value, place: Hashable = (), in_detail: bool = False) -> Iterator[Trait]:
    """Yields the traits of a value and of its parts. The items of a list share one place.

    Only an input is described `in_detail`, with its words and joints.

    >>> [trait for trait in traits("14 kg", in_detail=True) if trait[0] in ("shape", "word")]
    [('shape', (), '0 a'), ('word', ((), '^0a'), '14'), ('word', ((), '0a$'), 'kg')]
    """
    if isinstance(value, str):
        yield from _of_text(value, place, in_detail)
    elif isinstance(value, bool):
        yield "case", place, str(value).lower()
    elif isinstance(value, int | float | Decimal):
        yield from _of_number(value, place)
    elif isinstance(value, datetime):
        yield "case", (place, "half"), "a time before noon" if value.hour < 12 else "a later time"
        yield "case", (place, "century"), f"a year in the {value.year // 100}00s"
    elif isinstance(value, tuple):
        yield "case", place, ("empty", "one item", "several items")[min(len(value), 2)]
        for item in value:
            yield from traits(item, (place, "item"), in_detail)
    elif isinstance(value, dict) or is_dataclass_instance(value):
        for name, part in (value if isinstance(value, dict) else fields_of(value)).items():
            yield from traits(part, (place, name), in_detail)
