"""The noise model for outputs that are strings."""

import functools
import math
import string
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any

from rapidfuzz.distance import Levenshtein

from parametric_aug.examples import Pair, Tokens, columns_of
from parametric_aug.theory.core.constants import length_chance
from parametric_aug.theory.core.noise import EDIT_BITS, MIXED_UP_BITS, Code

_COMMON = " .,-/:()@_"
_SHARES = {
    _COMMON: 0.4,
    string.ascii_lowercase: 0.3,
    string.ascii_uppercase: 0.1,
    string.digits: 0.1,
    "".join(c for c in string.punctuation + "\t\n\r" if c not in _COMMON): 0.09,
}
_ASCII = {c: share / len(group) for group, share in _SHARES.items() for c in group}
_OTHER = 0.01 / 0x110000

_NO_THEORY_BITS = 22.0
"""A further prior against outputs that follow no rule, as even a simple program on text is long."""

_UNRELATED_BITS = 4.0
"""Saying that a wrong label has nothing to do with the right one."""


def character_chances(pairs: Sequence[Pair]) -> Callable[[str], float]:
    """Returns a distribution on characters: half a fixed one, and half uniform on the outputs'."""
    used = {character for _, y in pairs for character in y} or {" "}
    return functools.cache(lambda c: (_ASCII.get(c, _OTHER) + (c in used) / len(used)) / 2)


class TextCode(Code):
    """Writes strings down as lists of characters. The columns of an input are joined by tabs."""

    noisy_bits = 6.0
    """Text has more special cases than lists have, so an exception is less often a wrong label."""

    negligible = 0.004

    def __init__(self, pairs: Sequence[Pair], alphabet: Tokens = (), noisy: bool = True) -> None:
        spelled = [(tuple("\t".join(columns_of(x))), tuple(y)) for x, y in pairs]
        super().__init__(spelled, alphabet, noisy)
        self.pairs, self._chance = pairs, character_chances(pairs)
        self._labels = Counter(pairs[index][1] for index in self.order)

    def _text_bits(self, text: Any) -> float:
        return -sum(map(math.log2, [length_chance(len(text)), *map(self._chance, text)]))

    @cached_property
    def baseline_bits(self) -> float:
        # Outputs may also be labels that recur whole, as in a Chinese restaurant process.
        seating = math.lgamma(len(self.order) + 1) - sum(map(math.lgamma, self._labels.values()))
        as_labels = seating / math.log(2) + sum(map(self._text_bits, self._labels))
        return _NO_THEORY_BITS + min(sum(self.literal_bits.values()), as_labels)

    def data_bits(self, wrong: Mapping[int, Any]) -> float:
        # A label that no right example has cannot be copied from one, so it is written out once.
        labels = Counter(self.pairs[index][1] for index in wrong)
        unwritten = (y for y, count in labels.items() if 1 < count == self._labels[y])
        return super().data_bits(wrong) + sum(map(self._text_bits, unwritten))

    def exception_bits(self, index: int, answer: Any) -> float:
        x, y = self.pairs[index]
        whole = _UNRELATED_BITS + self._text_bits(y)
        if y in ("", *columns_of(x), "".join(x)):
            whole = MIXED_UP_BITS + _UNRELATED_BITS
        elif self._labels[y] > 1:  # It may have been copied from another row.
            whole = min(whole, MIXED_UP_BITS + _UNRELATED_BITS + math.log2(len(self._labels)))
        if answer is None:  # A mistyped label does not explain an input that cannot be read.
            return 2 * _UNRELATED_BITS + whole
        edit = EDIT_BITS + math.log2(len(answer) + 1) + max(self.naming_bits, 5)
        return 1 + min(whole, edit * Levenshtein.distance(answer, y))
