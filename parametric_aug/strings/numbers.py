"""Reads and writes decimal numbers exactly, whatever the thread's decimal context is."""

import decimal
import functools
import re
from decimal import Decimal

NUMBER = re.compile(
    r"(?:(?<![\w.])[-\u2212])?(?:\d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)?|\d+(?:\.\d+)?|(?<![\w.])\.\d+)"
    r"(?:[eE][-+]?\d\d?\b)?"
)
"""A hyphen after a letter or a digit is no minus sign, as in `A-1` and `80-89`."""

SWAPPED_MARKS = {44: 46, 46: 44}
"""For `str.translate`: exchanges the comma and the point, as in the German `1.234,5`."""

PICTURE = re.compile(r"(\+?)(?:#([^#0])##)?(0+|#)(?:([.,])(0*)(#*|\*))?")
"""A number's format as a spreadsheet has it, such as `#,##0.0#`. `0.*` shows every decimal."""


@functools.cache
def exact() -> decimal.Context:
    """Returns the context for all arithmetic. A result that it cannot hold raises an error."""
    traps = [decimal.InvalidOperation, decimal.DivisionByZero, decimal.Overflow]
    return decimal.Context(100, decimal.ROUND_HALF_UP, -999, 999, 1, 0, [], traps)


def read_number(text: str) -> Decimal:
    """Returns the value of a match of `NUMBER`."""
    return Decimal(text.replace(",", "").replace("\u2212", "-"))


def ordinal(number: int) -> str:
    """Returns a number as in `21st`."""
    endings = {} if 10 < number % 100 < 14 else {1: "st", 2: "nd", 3: "rd"}
    return f"{number}{endings.get(number % 10, 'th')}"


def rounded(number: Decimal, step: Decimal, rounding: str) -> Decimal:
    """Returns a multiple of `step`, by one of the rounding modes of `decimal`."""
    context = exact()
    return context.multiply(context.divide(number, step).to_integral_value(rounding, context), step)


def write_number(number: Decimal, picture: str) -> str:
    """Returns a number in a format. A half is rounded away from zero, and zero has no minus sign.

    >>> write_number(Decimal("-1234.565"), "#,##0.00"), write_number(Decimal("7.50"), "000.*")
    ('-1,234.57', '007.5')
    """
    if not (parts := PICTURE.fullmatch(picture)):
        raise ValueError(f"{picture!r} is no number format")
    plus, separator, zeros, point, least, optional = parts.groups("")
    if optional != "*":
        number = number.quantize(Decimal(f"1e-{len(least + optional)}"), context=exact())
    whole, _, fraction = format(number.copy_abs(), "f").partition(".")
    fraction = fraction.rstrip("0").ljust(len(least), "0")
    whole = whole.lstrip("0").zfill(zeros.count("0") or not fraction)
    if separator:
        whole = re.sub(r"(?<=\d)(?=(?:\d{3})+$)", separator, whole)
    return ("-" if number < 0 else plus) + whole + (point + fraction if fraction else "")
