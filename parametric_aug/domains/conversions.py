"""`CONVERSIONS`: primitives between strings and the other types, for tasks that have both."""

import datetime
import math
from collections.abc import Callable, Sequence
from decimal import Decimal

from parametric_aug.strings.dates import Moment
from parametric_aug.synthesis.dsl import DSL, Subject
from parametric_aug.synthesis.primitives import primitive
from parametric_aug.values.types import STR

inline_primitive = primitive(inline=True)


@inline_primitive
def words_of(text: str) -> Sequence[str]:
    return text.split()


@inline_primitive
def text_length(text: str) -> int:
    return len(text)


@inline_primitive
def reversed_text(text: str) -> str:
    return text[::-1]


@inline_primitive
def holds_text(text: str, part: str) -> bool:
    return part in text


@inline_primitive
def integer_text(n: int) -> str:
    return str(n)


@inline_primitive
def integer_decimal(n: int) -> Decimal:
    return Decimal(n)


@primitive(size=lambda a, decimals: decimals)
def fixed_point(a: float, decimals: int) -> str:
    return f"{a:.{decimals}f}"


def _beside_a_half(direction: float) -> Callable[[float], Decimal]:
    """A float that is written with a last 5 lies just off the half, and Python rounds it so."""

    def convert(a: float) -> Decimal:
        return Decimal(math.nextafter(a, direction) if repr(a).endswith("5") else repr(a))

    return convert


@primitive(inline=True, alternatives=(_beside_a_half(math.inf), _beside_a_half(-math.inf)))
def float_decimal(a: float) -> Decimal:
    return Decimal(repr(a))


@inline_primitive
def decimal_integer(n: Decimal) -> int:
    return int(Decimal(n))


@inline_primitive
def decimal_float(n: Decimal) -> float:
    return float(n)


@primitive
def date_moment(day: datetime.date) -> Moment:
    if isinstance(day, datetime.datetime):
        return Moment((day.replace(tzinfo=None), "ymdt"))
    return Moment((datetime.datetime(day.year, day.month, day.day), "ymd"))


@primitive
def moment_datetime(moment: Moment) -> datetime.datetime:
    if "ymd" not in moment[1]:
        raise ValueError("the date is not complete")
    return moment[0]


CONVERSIONS = DSL(
    (words_of, text_length, reversed_text, holds_text, integer_text, fixed_point),
    subject=Subject(needs=STR),
)

FIELD_CONVERSIONS = DSL(
    (integer_decimal, float_decimal, decimal_integer, decimal_float, date_moment, moment_datetime),
    subject=Subject(needs=STR, view="fields"),
)
"""Those to and from the numbers and the dates that `TEXT` reads and writes."""
