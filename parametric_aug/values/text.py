"""Strings, and rows of a fixed number of them."""

import functools
import math
import random
import string
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from parametric_aug.examples import Tokens, Value
from parametric_aug.inputs.model import Fitting, InputModel
from parametric_aug.inputs.strings import StringModel, with_a_lexeme_changed
from parametric_aug.values.frozen import abridged, checked
from parametric_aug.values.kind import Kind
from parametric_aug.values.scalars import Scalar
from parametric_aug.values.types import STR, list_of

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


def length_chance(length: int) -> float:
    """A distribution on the lengths of a string or a list. The sum telescopes to 1."""
    return 1 / ((length + 1) * (length + 2))


def character_chances(outputs: Iterable[str]) -> Callable[[str], float]:
    """Returns a distribution on characters: half a fixed one, and half uniform on the outputs'."""
    used = set("".join(outputs)) or {" "}
    return functools.cache(lambda c: (_ASCII.get(c, _OTHER) + (c in used) / len(used)) / 2)


class Text(Scalar):
    """Strings.

    Even a simple program on text is long, so outputs that follow no rule start further behind.
    Text also has more special cases than lists have, so an exception is less often a wrong label.
    A slip may hit any key, however few characters the examples use.
    """

    name, type, accepts, phrase = "str", STR, (str,), "a string"
    no_rule_bits, noisy_bits, unrelated_bits, stray_bits = 22.0, 6.0, 4.0, 5.0

    def take(self, value: Any) -> Value:
        if type(value) is str:
            return value
        value = checked(value)
        is_row = isinstance(value, list | tuple) and value and all(type(v) is str for v in value)
        # A row of one column is as good as a string.
        return Columns(1).freeze(value)[0] if is_row else self.freeze(value)

    def spell(self, value: Value) -> Tokens:
        return tuple(value)

    def pricing(self, labels: Sequence[Value]) -> Callable[[Value], float]:
        chance = character_chances(labels)
        return lambda text: -sum(map(math.log2, [length_chance(len(text)), *map(chance, text)]))

    def size(self, value: Value) -> int:
        return len(value)

    def from_cell(self, text: str) -> Value:
        return text

    def stranger(self, rng: random.Random, value: Value) -> Value:
        return with_a_lexeme_changed(rng, value)

    def model(self, values: Sequence[Value], fitting: Fitting) -> InputModel:
        # Only a function from text to text has an alphabet. Otherwise a string is one more cell.
        if not fitting.alphabet:
            return super().model(values, fitting)
        return StringModel(values, fitting.alphabet)


class Columns(Kind):
    """The cells of one row of a table of text. Programs read it as a list of strings."""

    name, type, parts = "columns", list_of(STR), (Text(),)

    def __init__(self, width: int) -> None:
        self.width = width

    def __str__(self) -> str:
        return f"a list of {self.width} strings"

    def settings(self) -> dict[str, Any]:
        return {"width": self.width}

    def freeze(self, value: Any) -> Value:
        cells = (value,) if type(value) is str else value
        if not isinstance(cells, list | tuple) or any(type(cell) is not str for cell in cells):
            raise self.refusal(value)
        if len(cells) != self.width:
            raise ValueError(
                f"{abridged(value)} has {len(cells)} columns, and the examples have {self.width}"
            )
        return tuple(cells)

    def spell(self, value: Value) -> Tokens:
        return tuple("\t".join(value))

    def size(self, value: Value) -> int:
        return self.width

    def model(self, values: Sequence[Value], fitting: Fitting) -> InputModel:
        return StringModel.of(values, fitting.alphabet)
