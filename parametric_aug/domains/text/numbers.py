"""Primitives that read, round, scale and write numbers. A constant number is written as text."""

import decimal
from decimal import Decimal

from parametric_aug.domains.text.constants import Locale, Pattern, Picture
from parametric_aug.domains.text.pieces import text_primitive
from parametric_aug.strings.locales import read_foreign_number
from parametric_aug.strings.numbers import (
    NUMBER,
    SWAPPED_MARKS,
    exact,
    read_number,
    rounded,
    write_number,
)
from parametric_aug.strings.patterns import graphemes, spans

witnessed = text_primitive(enumerated=False)


@text_primitive(work=6)
def number(text: str, index: int) -> Decimal:
    return read_number(NUMBER.findall(text)[index])


@text_primitive(work=8)
def comma_number(text: str, index: int) -> Decimal:
    """A number that has a decimal comma, and any points between its thousands."""
    return read_number(NUMBER.findall(text.translate(SWAPPED_MARKS))[index])


@text_primitive(work=20)
def foreign_number(text: str, locale: Locale) -> Decimal:
    """The only number, with its digits grouped as in France, in Switzerland or in India."""
    return read_foreign_number(text, locale)


@witnessed
def amount_of(text: str, unit: Pattern) -> Decimal:
    """The number just before a unit, or 0 if the text has other units and lacks that one."""
    ends = {found.end(): found[0] for found in NUMBER.finditer(text)}
    if not ends:
        raise ValueError("the text has no number")
    before = (len(text[:start].rstrip()) for start, _ in spans(text, unit))
    return read_number(next((ends[end] for end in before if end in ends), "0"))


@text_primitive
def length_of(text: str) -> Decimal:
    return Decimal(len(graphemes(text)))


@text_primitive
def count_of(text: str, pattern: Pattern) -> Decimal:
    return Decimal(len(spans(text, pattern)))


@text_primitive
def position_of(text: str, pattern: Pattern, index: int) -> Decimal:
    """Counts from 1, as spreadsheets do."""
    return Decimal(len(graphemes(text[: spans(text, pattern)[index][0]])) + 1)


@text_primitive
def plus(a: Decimal, b: Decimal) -> Decimal:
    return exact().add(Decimal(a), Decimal(b))


@text_primitive
def minus(a: Decimal, b: Decimal) -> Decimal:
    return exact().subtract(Decimal(a), Decimal(b))


@text_primitive
def times(a: Decimal, b: Decimal) -> Decimal:
    return exact().multiply(Decimal(a), Decimal(b))


@text_primitive
def divided(a: Decimal, b: Decimal) -> Decimal:
    return exact().divide(Decimal(a), Decimal(b))


@witnessed
def round_nearest(n: Decimal, step: Decimal) -> Decimal:
    return rounded(Decimal(n), Decimal(step), decimal.ROUND_HALF_UP)


@witnessed
def round_half_even(n: Decimal, step: Decimal) -> Decimal:
    return rounded(Decimal(n), Decimal(step), decimal.ROUND_HALF_EVEN)


@witnessed
def round_floor(n: Decimal, step: Decimal) -> Decimal:
    return rounded(Decimal(n), Decimal(step), decimal.ROUND_FLOOR)


@witnessed
def round_next(n: Decimal, step: Decimal) -> Decimal:
    """The end of the bucket that starts at `round_floor`."""
    return exact().add(rounded(Decimal(n), Decimal(step), decimal.ROUND_FLOOR), Decimal(step))


@witnessed
def round_ceiling(n: Decimal, step: Decimal) -> Decimal:
    return rounded(Decimal(n), Decimal(step), decimal.ROUND_CEILING)


@witnessed
def round_inwards(n: Decimal, step: Decimal) -> Decimal:
    return rounded(Decimal(n), Decimal(step), decimal.ROUND_DOWN)


@witnessed
def round_outwards(n: Decimal, step: Decimal) -> Decimal:
    return rounded(Decimal(n), Decimal(step), decimal.ROUND_UP)


@witnessed
def significant(n: Decimal, digits: int) -> Decimal:
    """Rounds to so many significant digits."""
    return decimal.Context(digits, decimal.ROUND_HALF_UP).plus(Decimal(n))


@witnessed
def quotient(n: Decimal, divisor: Decimal) -> Decimal:
    return rounded(exact().divide(Decimal(n), Decimal(divisor)), Decimal(1), decimal.ROUND_FLOOR)


@witnessed
def remainder(n: Decimal, step: Decimal) -> Decimal:
    return exact().subtract(Decimal(n), rounded(Decimal(n), Decimal(step), decimal.ROUND_FLOOR))


@witnessed
def show_number(n: Decimal, picture: Picture) -> str:
    return write_number(Decimal(n), picture)
