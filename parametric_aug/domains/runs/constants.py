"""The types and constants of programs on rows, and what makes lists look like rows."""

import itertools
import math
import operator
from collections import Counter
from collections.abc import Sequence
from typing import Any, NewType

from parametric_aug.examples import Pair, Token, token_order, tokens_in
from parametric_aug.synthesis.constants import Constants, Signature, number_chance
from parametric_aug.values.noise import Dataset
from parametric_aug.values.text import length_chance
from parametric_aug.values.types import INT, TOKEN, Type, from_annotation, list_of

Row = NewType("Row", tuple)
"""A list of pixels. It has a type of its own, so that no list primitive is tried on it."""

Background = NewType("Background", object)  # type: ignore[valid-newtype]
"""The colour of a pixel that belongs to no object."""

Thing = NewType("Thing", tuple[int, tuple, range])
"""An object: the index of its first pixel, its pixels, and the indices that it was taken from."""

ROW, BACKGROUND, THING = map(from_annotation, (Row, Background, Thing))
THINGS = list_of(THING)

_KINDS = (
    (INT, ("#number", "#0", "#1", "#2")),
    (TOKEN, ("#colour",)),
    (BACKGROUND, ("#background",)),
    (list_of(TOKEN), ("#colours",)),
)

_MOST, _LEAST_LENGTH, _LEAST_BACKGROUND = 0.7, 6, 0.15
_MEAN_RUN = 1.6
"""Random lists of three or more tokens have runs of at most 1.5 on average."""


def background_of(pairs: Sequence[Pair]) -> Token:
    """Returns the token that the most rows hold. Of several, 0 or the commonest at the ends."""
    rows = [row for pair in pairs for row in pair]
    holders = Counter(token for row in rows for token in set(row))
    ends = Counter(token for row in rows for token in row[:1] + row[-1:])
    common = [token for token in holders if holders[token] >= _MOST * max(holders.values())]
    return max(common, key=lambda t: (t in (0, "0"), ends[t], token_order(t)), default=0)


def are_rows(pairs: Sequence[Pair]) -> bool:
    """Whether outputs are as long as their inputs, which have long runs and a background."""
    kept = [x for x, y in pairs if len(x) == len(y)]
    pixels = list(itertools.chain(*kept))
    if len(kept) < _MOST * len(pairs) or len(pixels) < _LEAST_LENGTH * len(kept):
        return False
    runs = sum(sum(map(operator.ne, x, x[1:])) + 1 for x in kept)
    share = pixels.count(background_of(pairs)) / len(pixels)
    return len(pixels) >= _MEAN_RUN * runs and share >= _LEAST_BACKGROUND


class RowConstants(Constants):
    """Numbers, colours and the one background. A colour is no number, so none is computed."""

    signature = Signature(
        ROW, ROW, _KINDS, (TOKEN,), items=(THING, INT), counted_apart=(THING, INT), depth=1
    )

    def __init__(self, data: Dataset) -> None:
        pairs = data.pairs
        self.background = background_of(pairs)
        colours = sorted(tokens_in(pairs) | {self.background}, key=token_order)
        # A colour that a program names is mostly one that it paints with, in every output.
        used = Counter(colour for _, y in pairs for colour in set(y)) or Counter(colours)
        self._colours = {c: (1 / len(colours) + 3 * used[c] / used.total()) / 4 for c in colours}
        self.values = {INT: range(-1, 13), TOKEN: colours[:100], BACKGROUND: [self.background]}

    def chances(self, value: Any, type_: Type) -> dict[str, float]:
        if isinstance(value, tuple) != bool(type_.depth):
            return {}
        if type_.depth:
            colours = (self._colours.get(colour, 0.0) for colour in value)
            return {"#colours": length_chance(len(value)) * math.prod(colours)}
        if type_ == INT:
            return {"#number": number_chance(value), f"#{value}": 1.0} if type(value) is int else {}
        chance = self._colours.get(value, 0.0)
        return {"#colour": chance, "#background": float(value == self.background)}
