"""The types and constants of programs on rows, and what makes lists look like rows."""

import itertools
import operator
from collections import Counter
from collections.abc import Sequence
from typing import Any, NewType

from parametric_aug.examples import Pair, Token, Tokens, token_order
from parametric_aug.theory.core.constants import TokenConstants
from parametric_aug.theory.core.types import Type, from_annotation, list_of

Row = NewType("Row", tuple)
"""A list of pixels. It has a type of its own, so that no list primitive is tried on it."""

Background = NewType("Background", object)  # type: ignore[valid-newtype]
"""The colour of a pixel that belongs to no object."""

Thing = NewType("Thing", tuple[int, tuple, range])
"""An object: the index of its first pixel, its pixels, and the indices that it was taken from."""

ROW, BACKGROUND, THING = map(from_annotation, (Row, Background, Thing))
THINGS = list_of(THING)

_MOST, _LEAST_LENGTH, _LEAST_BACKGROUND = 0.7, 6, 0.15
_MEAN_RUN = 1.6
"""Random lists of three or more tokens have runs of at most 1.5 on average."""


def background_of(pairs: Sequence[Pair]) -> Token:
    """Returns the token that the most rows hold. Of several, 0 or else the commonest at the ends."""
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


class RowConstants(TokenConstants):
    """Numbers and colours, as for lists, and the one background."""

    def __init__(self, pairs: Sequence[Pair], alphabet: Tokens = ()) -> None:
        super().__init__(pairs, alphabet)
        self.background, token = background_of(pairs), self.signature.token
        # A colour that a program names is one that it paints with, so the outputs count most.
        used = Counter(colour for _, y in pairs for colour in set(y))
        self.token_chances = {
            colour: (1 / len(self.token_chances) + 3 * used[colour] / max(used.total(), 1)) / 4
            for colour in self.token_chances
        }
        kinds = (*self.signature.kinds, (BACKGROUND, ("#background",)))
        self.signature = self.signature._replace(
            input=ROW, output=ROW, kinds=kinds, items=(THING,), depth=1
        )
        numbers = [*range(10), -1, *self.values[token]]
        self.values = {token: list(dict.fromkeys(numbers)), BACKGROUND: [self.background]}

    def chances(self, value: Any, type_: Type) -> dict[str, float]:
        if type_ == BACKGROUND:
            return {"#background": float(value == self.background)}
        return super().chances(value, type_)
