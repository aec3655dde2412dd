"""The conventions by which a date is read, written as one string: `dmy, from 1930, in UTC`.

It starts with one of `ORDERS`. `from 1930` puts a year of two digits between 1930 and 2029, and
`in UTC` takes a time's offset off the clock. Both are optional.
"""

import functools

ORDERS = ("mdy", "dmy", "ymd", "mdy dmy", "dmy mdy", "m", "hms")
"""How to read `01/02/03`. Of two, the second is for a date that the first makes impossible. The
last two are for digits alone: a month's number, and a time such as `930` or `093015`."""

USUAL_FIRST_YEAR = 1950
"""Where the hundred years start that two digits can stand for, unless an order says otherwise."""


@functools.lru_cache(maxsize=2**10)
def read_order(order: str) -> tuple[str, int, bool]:
    """Returns the order of the fields, the first year, and whether to convert to UTC.

    >>> read_order("dmy, from 1930, in UTC"), read_order("mdy")
    (('dmy', 1930, True), ('mdy', 1950, False))
    """
    fields, *settings = order.split(", ")
    years = (int(text.removeprefix("from ")) for text in settings if text != "in UTC")
    return fields, next(years, USUAL_FIRST_YEAR), "in UTC" in settings


def write_order(fields: str, first_year: int = USUAL_FIRST_YEAR, in_utc: bool = False) -> str:
    """The inverse of `read_order`."""
    return fields + f", from {first_year}" * (first_year != USUAL_FIRST_YEAR) + ", in UTC" * in_utc
