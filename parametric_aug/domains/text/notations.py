"""Primitives that read and write a number in another notation than decimal digits."""

import re
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction

from parametric_aug.domains.text.pieces import text_primitive
from parametric_aug.strings.numbers import exact, ordinal
from parametric_aug.synthesis.primitives import Primitive

_NUMERALS = {"M": 1000, "CM": 900, "D": 500, "CD": 400, "C": 100, "XC": 90, "L": 50, "XL": 40}
_NUMERALS |= {"X": 10, "IX": 9, "V": 5, "IV": 4, "I": 1}

_ROMAN = re.compile("(?=.)M{0,3}(CM|CD|D?C{0,3})(XC|XL|L?X{0,3})(IX|IV|V?I{0,3})")
_FRACTION = re.compile(r"(-?)(?:(\d+)|(?:(\d+)[ -])?(\d+)/(\d+))")

reader = text_primitive(work=2)
digits_reader = text_primitive(work=2, size=lambda text: len(text) if len(text) <= 128 else None)
"""A longer run of digits is data, and not a number."""

writer = text_primitive(enumerated=False)


def _whole(n: Decimal, least: int) -> int:
    if Decimal(n) != int(Decimal(n)) or Decimal(n) < least:
        raise ValueError("this notation has no such number")
    return int(Decimal(n))


@reader
def from_roman(text: str) -> Decimal:
    if not _ROMAN.fullmatch(text := text.strip().upper()):
        raise ValueError("it is no Roman numeral")
    return Decimal(sum(_NUMERALS[part] for part in re.findall("CM|CD|XC|XL|IX|IV|.", text)))


@writer
def to_roman(n: Decimal) -> str:
    text, left = "", _whole(n, 1)
    if left > 3999:
        raise ValueError("it is too large for Roman numerals")
    for numeral, size in _NUMERALS.items():
        count, left = divmod(left, size)
        text += numeral * count
    return text


@digits_reader
def from_binary(text: str) -> Decimal:
    return Decimal(int(text, 2))


@writer
def to_binary(n: Decimal) -> str:
    return format(_whole(n, 0), "b")


@digits_reader
def from_hex(text: str) -> Decimal:
    return Decimal(int(text.removeprefix("#"), 16))


@writer
def to_hex(n: Decimal) -> str:
    return format(_whole(n, 0), "X")


@writer
def to_lower_hex(n: Decimal) -> str:
    return format(_whole(n, 0), "x")


@reader
def from_fraction(text: str) -> Decimal:
    """Reads `7`, `3/4` or `2 1/2`."""
    if not (found := _FRACTION.fullmatch(text.strip())):
        raise ValueError("it is no fraction")
    sign, alone, whole, top, bottom = found.groups()
    size = exact().add(
        Decimal(alone or whole or 0), exact().divide(int(top or 0), int(bottom or 1))
    )
    return size.copy_negate() if sign else size


@writer
def to_fraction(n: Decimal) -> str:
    return str(Fraction(Decimal(n)))


@writer
def to_ordinal(n: Decimal) -> str:
    return ordinal(_whole(n, 0))


WRITTEN: dict[Primitive, tuple[re.Pattern[str], Callable[[str], Decimal]]] = {
    to_roman: (re.compile(r"\b[IVXLCDM]+\b"), from_roman),
    to_binary: (re.compile(r"(?<!\d)[01]+\b"), from_binary),
    to_hex: (re.compile(r"(?:\b|(?<=0x))[0-9A-F]+\b"), from_hex),
    to_lower_hex: (re.compile(r"(?:\b|(?<=0x))[0-9a-f]+\b"), from_hex),
    to_fraction: (re.compile(r"-?\d+(?:/\d+)?"), from_fraction),
    to_ordinal: (re.compile(r"\d+(?=st|nd|rd|th)"), Decimal),
}
"""For each writer, what finds its numbers in a wanted string, and what reads them back."""
