"""The prior of the conventions by which a date is read, and which of them a search tries."""

import contextlib
import re
from collections.abc import Sequence
from datetime import datetime

from parametric_aug.strings.dates import TIME, offset_of
from parametric_aug.strings.orders import ORDERS, USUAL_FIRST_YEAR, read_order, write_order

# The weights in these tables are guesses at how often people mean each entry.
_FIELDS = dict(zip(ORDERS, (8, 6, 2, 1, 1, 0.5, 0.5), strict=True))
_FIRST_YEARS = {USUAL_FIRST_YEAR: 0.9, 1930: 0.04, 1900: 0.02, 2000: 0.01, 1969: 0.01}
"""The likeliest first. Spreadsheets start at 1930, and `strptime` at 1969."""

_ANY_FIRST_YEAR = range(1700, 2100)
"""These share the chance that is left."""

_IN_UTC = 0.1

_YEAR = re.compile(r"(?<!\d)(?:1[789]|2[01])\d\d(?=(?:\d{4})?(?!\d))")
"""A year alone, or at the start of a date such as `19380417`."""

_SHORT_DATE = re.compile(r"(?<!\d)\d\d?([-/. ])(?:\d\d?|[A-Za-z]{3,9})\1\d\d(?!\d)")

_SUMMER_DAY = datetime(2000, 7, 1)
"""It tells whether a place that some text names is ever away from UTC."""

Texts = Sequence[Sequence[str]]
"""The strings on one side of each example."""


def order_chance(order: str) -> float:
    """Returns the prior chance of an order with its settings."""
    try:
        fields, first_year, in_utc = read_order(order)
    except ValueError:
        return 0.0
    any_year = (1 - sum(_FIRST_YEARS.values())) / len(_ANY_FIRST_YEAR)
    chance = _FIRST_YEARS.get(first_year, 0) + any_year * (first_year in _ANY_FIRST_YEAR)
    chance *= _IN_UTC if in_utc else 1 - _IN_UTC
    return chance * _FIELDS.get(fields, 0) / sum(_FIELDS.values())


def completed_years(inputs: Texts, outputs: Texts) -> list[int]:
    """Returns the years in the outputs of which their input has only the last two digits."""
    years = []
    for x, y in zip(map(" ".join, inputs), map(" ".join, outputs), strict=True):
        years += [int(year) for year in _YEAR.findall(y) if year not in x and year[2:] in x]
    return years


def _first_years(inputs: Texts, outputs: Texts) -> list[int]:
    """Returns the first years that are worth a try, beside the usual one."""
    if years := completed_years(inputs, outputs):
        middle = (min(years) + max(years) - 98) // 2  # Of the first years that cover them all.
        return [
            max(
                [*_FIRST_YEARS, middle],
                key=lambda first: sum(first <= year < first + 100 for year in years),
            )
        ]
    # An output such as a weekday depends on the century, and does not show it.
    return [1930, 1900] if any(_SHORT_DATE.search(text) for x in inputs for text in x) else []


def _has_offset(text: str) -> bool:
    for time in TIME.finditer(text):
        with contextlib.suppress(ValueError):
            if offset_of(time, _SUMMER_DAY):
                return True
    return False


def orders_to_try(inputs: Texts, outputs: Texts) -> list[str]:
    """Returns `ORDERS`, and those with the settings that some examples may need.

    A setting that no example needs is left to `rivals.py`, so that it costs the search nothing.
    """
    has_offsets = any(_has_offset(text) for x in inputs for text in x)
    with_settings = [
        write_order(fields, first_year, in_utc)
        for first_year in (USUAL_FIRST_YEAR, *_first_years(inputs, outputs))
        for in_utc in (False, has_offsets)
        for fields in ORDERS
        if "y" in fields
    ]
    return list(dict.fromkeys([*ORDERS, *with_settings]))
