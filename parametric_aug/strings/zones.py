"""Reads how far a written time is ahead of UTC."""

import re
from datetime import timedelta

ZONE = r"Z|UTC|GMT|[CEMP][DS]T|(?-i:(?!AT|OCT|SAT|SEPT)[A-Z]{1,4}T|MSK|WIB)"
"""The abbreviation of a time zone. Nearly all are capitals that end in T."""

_OFFSET = re.compile(
    r"(?:^\s*|\b(?:UTC|GMT) ?|\s(?=.\d\d:?\d\d))"
    r"(?P<sign>[-+\u2212])(?P<hours>[01]?\d)(?::?(?P<minutes>[034][05]))?(?![-/.:]?\d)",
    re.IGNORECASE,
)
"""It follows the clock or `UTC`. Elsewhere it needs its minutes, as in `10:15 2021 +0200`."""

_NAME = re.compile(rf"\b(?i:{ZONE})\b|\b[A-Z][a-z]+/[A-Z]\w+|^\s*[-+\u2212]\d")
"""A zone, as in `CET` and `Europe/Paris`, or something like an offset that `_OFFSET` refuses."""


def utc_offset(after_clock: str) -> timedelta:
    """Returns the offset that the text after a clock time gives, or zero if it names no zone.

    Raises:
        ValueError: it only names a zone other than UTC. An abbreviation can stand for several
            offsets, and the offset of a place changes with the date.

    >>> [utc_offset(text).total_seconds() / 3600 for text in ("+02:00", " -0530", " UTC+2", "Z")]
    [2.0, -5.5, 2.0, 0.0]
    """
    if found := _OFFSET.search(after_clock):
        size = timedelta(hours=int(found["hours"]), minutes=int(found["minutes"] or 0))
        return size if found["sign"] == "+" else -size
    for name in _NAME.findall(after_clock):
        if name.upper() not in ("Z", "UTC", "GMT"):
            raise ValueError(f"{after_clock!r} gives no offset from UTC")
    return timedelta(0)
