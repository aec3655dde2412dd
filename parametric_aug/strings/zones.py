"""Reads how far a written time is ahead of UTC, and says which zones have summer time."""

import contextlib
import re
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

ZONE = r"Z|UTC|GMT|[CEMP][DS]T|(?-i:(?!AT|OCT|SAT|SEPT)[A-Z]{1,4}T|MSK|WIB)"
"""The abbreviation of a time zone. Nearly all are capitals that end in T."""

ZONE_CHANCES = {
    **dict.fromkeys(["America/New_York", "Europe/Paris"], 0.2),
    **dict.fromkeys(["America/Los_Angeles", "Europe/London"], 0.15),
    **dict.fromkeys(["America/Chicago", "America/Denver", "Europe/Athens"], 0.05),
    **dict.fromkeys(["Australia/Sydney", "Pacific/Auckland"], 0.04),
    **dict.fromkeys(["America/Halifax", "America/St_Johns", "America/Anchorage"], 0.01),
    **dict.fromkeys(["America/Santiago", "Asia/Jerusalem", "Africa/Cairo"], 0.01),
    "Australia/Adelaide": 0.01,
}
"""One place for each common rule of summer time, with a guess at how often people mean it."""

_PLACE = re.compile(r"\b[A-Z][A-Za-z]+(?:/[A-Z][\w+-]*)+")
"""What may be a name in the tz database, as `US/Eastern` and `Etc/GMT+5` are."""

_OFFSET = re.compile(
    r"(?:^\s*|\b(?:UTC|GMT) ?|\s(?=.\d\d:?\d\d))"
    r"(?P<sign>[-+\u2212])(?P<hours>[01]?\d)(?::?(?P<minutes>[034][05]))?(?![-/.:]?\d)",
    re.IGNORECASE,
)
"""It follows the clock or `UTC`. Elsewhere it needs its minutes, as in `10:15 2021 +0200`."""

_NAME = re.compile(rf"\b(?i:{ZONE})\b|\b[A-Z][a-z]+/[A-Z]\w+|^\s*[-+\u2212]\d")
"""A zone, as in `CET` and `Europe/Paris`, or something like an offset that `_OFFSET` refuses."""


def utc_offset(after_clock: str, clock: datetime | None = None) -> timedelta:
    """Returns the offset that the text after a clock time gives, or zero if it names no zone.

    Raises:
        ValueError: it only has an abbreviation other than UTC, which can stand for several offsets.
            Or it names a place, whose offset changes with the date, and no `clock` gives that.

    >>> [utc_offset(text).total_seconds() / 3600 for text in ("+02:00", " -0530", " UTC+2", "Z")]
    [2.0, -5.5, 2.0, 0.0]
    """
    if found := _OFFSET.search(_PLACE.sub(" ", after_clock)):
        size = timedelta(hours=int(found["hours"]), minutes=int(found["minutes"] or 0))
        return size if found["sign"] == "+" else -size
    for place in _PLACE.findall(after_clock):
        with contextlib.suppress(KeyError, OSError):  # It is something else, such as `TCP/IP`.
            if (offset := ZoneInfo(place).utcoffset(clock)) is None:
                raise ValueError(f"{place} gives no offset without a date")
            return offset
    for name in _NAME.findall(after_clock):
        if name.upper() not in ("Z", "UTC", "GMT"):
            raise ValueError(f"{after_clock!r} gives no offset from UTC")
    return timedelta(0)
