"""Booleans, integers, floats and dates: the values that fill one cell of a table."""

import datetime
import math
import random
import statistics
import struct
from collections.abc import Callable, Hashable, Sequence
from decimal import Decimal
from typing import Any, Self

from parametric_aug.examples import Tokens, Value
from parametric_aug.inputs.model import Fitting, InputModel
from parametric_aug.values.frozen import abridged, date_as_text, date_from_text
from parametric_aug.values.kind import Kind, integer_bits
from parametric_aug.values.models.cells import CellModel
from parametric_aug.values.types import BOOL, DATE, FLOAT, INT, TOKEN

TOLERANCE = 1e-9
"""The relative difference within which two floats are the same, as in `math.isclose`."""

SINGLE_TOLERANCE = 1e-5
"""The same for floats that were computed in single precision, which has about seven digits."""

_SINGLE_DIGITS = 7
_CELL_LENGTH = 24
"""Later digits of a float are left out of its cell, where they would pass for a code."""


class Scalar(Kind):
    """A value with no parts. New ones are drawn by refilling the text of the examples' cells."""

    accepts: tuple[type, ...]
    phrase: str

    def __str__(self) -> str:
        return self.phrase

    @classmethod
    def of(cls, values: Sequence[Any]) -> Self:
        """Returns the kind of some values whose classes it `accepts`."""
        return cls()

    def freeze(self, value: Any) -> Value:
        if type(value) not in self.accepts:
            raise self.refusal(value)
        return value

    def spell(self, value: Value) -> Tokens:
        return (value,)

    def to_cell(self, value: Value) -> str:
        """Returns a value as text."""
        return str(value)

    def from_cell(self, text: str) -> Value:
        """The inverse of `to_cell`. It raises `ValueError` on other text."""
        raise NotImplementedError

    def region(self, value: Value) -> Hashable:
        """Names a class of values that functions often treat apart, as they do negative numbers."""
        return None

    def stranger(self, rng: random.Random, value: Value) -> Value:
        """Returns a value near this one that the examples may have nothing like."""
        return value

    def model(self, values: Sequence[Value], fitting: Fitting) -> InputModel:
        return CellModel(values, self)


class Booleans(Scalar):
    """`True` and `False`."""

    name, type, accepts, phrase = "bool", BOOL, (bool,), "a Boolean"

    def spell(self, value: Value) -> Tokens:
        return (str(value),)

    def to_cell(self, value: Value) -> str:
        return str(int(value))

    def from_cell(self, text: str) -> Value:
        return bool(int(text) % 2)

    def region(self, value: Value) -> Hashable:
        return value

    def stranger(self, rng: random.Random, value: Value) -> Value:
        return not value


class Integers(Scalar):
    """Whole numbers of any size."""

    name, type, accepts, phrase = "int", INT, (int,), "an integer"

    def freeze(self, value: Any) -> Value:
        return int(value) if type(value) is float and value.is_integer() else super().freeze(value)

    def pricing(self, labels: Sequence[Value]) -> Callable[[Value], float]:
        return integer_bits

    def from_cell(self, text: str) -> Value:
        return int(text)

    def region(self, value: Value) -> Hashable:
        return (value > 0) - (value < 0)

    def stranger(self, rng: random.Random, value: Value) -> Value:
        return rng.choice(
            [0, 1, -value, value + 1, value - 1, value // 2, 2 * value, 10 * value + 3]
        )


class IntegersOrWords(Scalar):
    """Tokens: values that are integers in some places and strings in others."""

    name, type, accepts, phrase = "token", TOKEN, (int, str), "an integer or a string"

    def from_cell(self, text: str) -> Value:
        return int(text) if text.removeprefix("-").isdecimal() else text

    def region(self, value: Value) -> Hashable:
        return isinstance(value, str)


def _is_single(value: float) -> bool:
    """Whether single precision holds a float exactly."""
    return abs(value) < 3e38 and struct.unpack("f", struct.pack("f", value))[0] == value


class Floats(Scalar):
    """Finite floats. An integer among them counts as one.

    Attributes:
        tolerance: the relative difference within which two are the same.
        scale: the size of a typical one. Near 0, the tolerance is relative to a thousandth of it.
    """

    name, type, accepts, phrase = "float", FLOAT, (int, float), "a number"
    is_equality = False

    def __init__(self, tolerance: float = TOLERANCE, scale: float = 1.0) -> None:
        self.tolerance, self.scale = float(tolerance), float(scale)

    @classmethod
    def of(cls, values: Sequence[Any]) -> Self:
        # Short numbers such as 0.5 fit single precision by chance, and so show nothing.
        long = [v for v in values if type(v) is float and float(f"{v:.{_SINGLE_DIGITS}g}") != v]
        is_single = len(set(long)) > 2 and all(map(_is_single, long))
        scale = statistics.median_low([min(abs(value), 1e300) for value in values if value] or [1])
        return cls(SINGLE_TOLERANCE if is_single else TOLERANCE, scale)

    def settings(self) -> dict[str, Any]:
        return {"tolerance": self.tolerance, "scale": self.scale}

    def freeze(self, value: Any) -> Value:
        if type(super().freeze(value)) is int and abs(value) > 2**53:
            raise TypeError(f"{abridged(value)} stands among floats, which would round it")
        return float(value)

    def same(self, answer: Value, label: Value) -> bool:
        least = self.tolerance * self.scale / 1000
        return math.isclose(answer, label, rel_tol=self.tolerance, abs_tol=least)

    def spell(self, value: Value) -> Tokens:
        return tuple(f"{value:.{_SINGLE_DIGITS}g}")

    @property
    def _unit(self) -> int:
        """The power of ten in which cells count, so that very large or small floats fit in one."""
        power = Decimal(self.scale).adjusted()
        return power if abs(power) > _SINGLE_DIGITS else 0

    def to_cell(self, value: Value) -> str:
        return f"{Decimal(repr(value)).scaleb(-self._unit):f}"[:_CELL_LENGTH]

    def from_cell(self, text: str) -> Value:
        return float(f"{text}e{self._unit}")

    def region(self, value: Value) -> Hashable:
        return (value > 0) - (value < 0)

    def stranger(self, rng: random.Random, value: Value) -> Value:
        return rng.choice([0.0, -value, value + rng.random(), value / 7, 10 * value + 0.25])


class Dates(Scalar):
    """Days of the calendar."""

    name, type, accepts, phrase = "date", DATE, (datetime.date,), "a date"

    def to_json(self, value: Value) -> Any:
        return date_as_text(value)

    def from_json(self, stored: Any) -> Value:
        return self.from_cell(stored)

    def spell(self, value: Value) -> Tokens:
        return tuple(value.isoformat())

    def from_cell(self, text: str) -> Value:
        return date_from_text(self.accepts[0], text)

    def stranger(self, rng: random.Random, value: Value) -> Value:
        days = rng.choice([31, 366, 20_000])
        earlier = min(rng.randrange(days), value.toordinal() - 1)
        return value - datetime.timedelta(earlier)


class Datetimes(Dates):
    """Dates with a time of day, and perhaps an offset from UTC."""

    name, accepts, phrase = "datetime", (datetime.datetime,), "a datetime"
    is_equality = False

    def same(self, answer: Value, label: Value) -> bool:
        """Python takes one instant in two time zones for equal, but people see two answers."""
        return answer == label and answer.utcoffset() == label.utcoffset()

    def region(self, value: Value) -> Hashable:
        return value.utcoffset()
