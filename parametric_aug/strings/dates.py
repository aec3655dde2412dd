"""Finds a date and a time in text, in the ways that people write them, and writes them again.

Names of months and days are English. `orders.py` has the conventions that a reading can follow.
"""

import contextlib
import functools
import re
import unicodedata
from datetime import datetime, timedelta
from typing import NewType

from parametric_aug.strings.numbers import ordinal
from parametric_aug.strings.orders import read_order
from parametric_aug.strings.zones import ZONE, utc_offset

Moment = NewType("Moment", tuple[datetime, str])
"""A date and time, and which parts the text gave: "y", "m", "d" and "t" for the time."""

MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July"),
    *("August", "September", "October", "November", "December"),
)
DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")

_LEAP_YEAR = 2000
"""Stands in for a year that is not given, so that 29 February is a date."""

_HALF = r"\s*{}(?:\.\s?)?m\b"
_OFFSET = r"(?:(?<=UTC|GMT)[-+]\d\d?(?::?[034][05])?| ?[-+]\d\d:?[034][05])(?![-/.\d])"
TIME = re.compile(
    r"(?:(?<=\d)T)?(?<!\d)(?P<hour>\d\d?)"
    rf"(?:(?::|[.h](?=\d\d{_HALF.format('[ap]')}))(?P<minute>\d\d?)"
    rf"(?::(?P<second>\d\d?)(?P<fraction>\.\d+)?)?(?!\d)|(?={_HALF.format('[ap]')}))"
    rf"(?:{_HALF.format('(?P<half>[ap])')}\.?)?"
    rf"(?:\s*(?:{ZONE})\b)?(?:{_OFFSET})?(?: \((?:{ZONE})\))?",
    re.IGNORECASE,
)
_LEADING_HALF = re.compile(rf"^{_HALF.format('[ap]')}\.?", re.IGNORECASE)
_INVISIBLE = re.compile("[\u200b\u200e\u200f\u2060\ufeff]")
"""Browsers and phones put such direction marks into the dates that they write."""

_MONTH_NUMBERS = {name[:3].lower(): number for number, name in enumerate(MONTHS, 1)}
_PARTS = {
    "M": f"(?<![a-z])(?P<m>{'|'.join(MONTHS)}|sept|{'|'.join(_MONTH_NUMBERS)})(?![a-z])",
    "D": r"(?<!\d)(?P<d>\d\d?)(?:st|nd|rd|th)?(?!\d)(?: of)?",
    "Y": r"(?<!\d)(?P<y>\d{4})(?!\d)",
    "y": r"(?P<y>\d\d)(?!\d)",
    "W": f"(?P<weekday>{'|'.join(day[:3] for day in DAYS)})[a-z]*",
    "N": r"(?P<nth>[1-5])(?!\d)",
}
_WITH_NAME = tuple(
    "(?i)" + r"[\W_]{0,4}".join(map(_PARTS.__getitem__, layout))
    for layout in ("MYWN", "DMY", "MDY", "YMD", "YDM", "DMy", "MDy", "MY", "YM", "DM", "MD", "M")
)
"""The layouts that name the month. The first is "the nth such weekday", as in `Mar 1983 Tue 3`."""

_NAMED_MONTH = re.compile(_PARTS["M"], re.IGNORECASE)
_THREE_NUMBERS = re.compile(
    r"(?<!\d)(\d{4}|\d\d?)(?:([-/._]{1,2} ?| )(\d\d?)\2|年(\d\d?)月)(\d{4}|\d\d?)(?!\d)"
)
_WEEKS = (
    r"(?P<y>\d{4})-?W(?P<week>\d\d)(?:-?(?P<day>[1-7]))?",
    r"(?i)\b(?:week|wk)\W{0,2}(?P<week>\d\d?)\D{1,5}(?P<y>\d{4})",
)
"""ISO weeks, as in `2021-W18-1` and `Monday, week 18 of 2021`."""

_PARTIAL = (
    r"(?P<y>\d{4}) (?P<ordinal>\d{1,3})",
    r"(?P<y>\d{4})[-/.](?P<m>\d\d?)",
    r"(?P<y>\d{4})-(?P<ordinal>\d{3})",
    r"(?P<m>\d\d?)[-/. ](?P<y>\d{4})",
    r"(?P<y>\d{4})",
)
"""Layouts of digits that are a date only if they are the whole text."""


def _dated(parts: dict[str, str], first_year: int) -> tuple[datetime, str]:
    """Returns the date that some named parts give, or raises `ValueError`."""
    year, month = int(parts.get("y", _LEAP_YEAR)), parts.get("m", "1")
    if len(parts.get("y", "")) == 2:
        year = first_year + (year - first_year) % 100
    if year < 1000:
        raise ValueError("too early to be a year")
    number = _MONTH_NUMBERS.get(month[:3].lower()) or int(month)
    date = first = datetime(year, number, int(parts.get("d", 1)))
    if "ordinal" in parts:
        date += timedelta(int(parts["ordinal"]) - 1)
    elif "nth" in parts:
        weekday = [day[:3] for day in DAYS].index(parts["weekday"].title())
        date += timedelta((weekday - date.weekday()) % 7 + 7 * (int(parts["nth"]) - 1))
    else:
        return date, "".join([part for part in "ymd" if part in parts])
    if date.year != year or ("nth" in parts and date.month != first.month):
        raise ValueError("there is no such day")
    return date, "ymd"


def _readings(text: str, order: str) -> list[dict[str, str]]:
    """Returns the ways to read the date in some text that holds no time, the likeliest first."""
    orders, whole = order.split(), text.strip(" ,\t\r\n")
    if found := _THREE_NUMBERS.search(text):
        numbers = found[1], found[3] or found[4], found[5]
        orders = ["ymd"] if len(numbers[0]) == 4 else orders
        return [dict(zip(each, numbers, strict=True)) for each in orders]
    if _NAMED_MONTH.search(text):
        found = next(filter(None, (re.search(layout, text) for layout in _WITH_NAME)))
        parts = found.groupdict()
        if order == "ymd" and len(parts.get("y", "")) == 2:
            parts["y"], parts["d"] = parts["d"], parts["y"]
        return [parts]
    if whole.isdecimal() and 6 <= len(whole) <= 8:
        year, digits = (2, whole) if len(whole) == 6 else (4, whole.zfill(8))
        year_first, year_last = re.compile(f"(.{{{year}}})(..)(..)"), re.compile("(..)(..)(.+)")
        return [
            dict(
                zip(
                    each,
                    (year_first if each == "ymd" else year_last).findall(digits)[0],
                    strict=True,
                )
            )
            for each in orders + ["ymd", "mdy"] * (year == 4)
        ]
    if found := re.fullmatch(r"(\d\d?)[-/.](\d\d?)\.?", whole):
        return [dict(zip(each.replace("y", ""), found.groups(), strict=True)) for each in orders]
    return [found.groupdict() for layout in _PARTIAL if (found := re.fullmatch(layout, whole))]


def _date(text: str, order: str, first_year: int) -> tuple[datetime, str]:
    for layout in _WEEKS if "w" in text.lower() else ():
        if found := re.search(layout, text):
            named = (n for n, day in enumerate(DAYS, 1) if day[:3].lower() in text.lower())
            day = int(found.groupdict().get("day") or next(named, 1))
            return datetime.fromisocalendar(int(found["y"]), int(found["week"]), day), "ymd"
    readings = _readings(text, order)
    for parts in readings:
        with contextlib.suppress(ValueError):
            return _dated(parts, first_year)
    if readings:
        raise ValueError(f"{text!r} is an impossible date")
    return datetime(_LEAP_YEAR, 1, 1), ""


@functools.lru_cache(maxsize=2**12)
def read_date(text: str, order: str) -> tuple[datetime, str]:
    """Returns the `Moment` that some text holds, or raises `ValueError`.

    >>> read_date("sent 3rd of May, 2021 at 4:05 pm", "mdy")
    (datetime.datetime(2021, 5, 3, 16, 5), 'ymdt')
    >>> read_date("17.04.38 10:15+02:00", "dmy, from 1930, in UTC")
    (datetime.datetime(1938, 4, 17, 8, 15), 'ymdt')
    """
    plain = unicodedata.normalize("NFKC", text)  # Narrow spaces and full-width letters go.
    return read_with_clock(_INVISIBLE.sub("", plain), order, TIME)


def read_with_clock(text: str, order: str, clock: re.Pattern[str]) -> tuple[datetime, str]:
    """Is `read_date` on plain text, with the pattern that finds the time."""
    order, first_year, in_utc = read_order(order)
    if order == "m":
        return datetime(_LEAP_YEAR, int(text), 1), "m"
    if order == "hms":
        hours, rest = divmod(int(text) * (100 if len(text.strip()) <= 4 else 1), 10_000)
        return datetime(_LEAP_YEAR, 1, 1, hours, *divmod(rest, 100)), "t"
    time = clock.search(text)
    without_time = f"{text[: time.start()]} {text[time.end() :]}" if time else text
    date, known = _date(without_time, order, first_year)
    if not time:
        if not known:
            raise ValueError(f"{text!r} holds no date or time")
        return date, known
    hour = int(time["hour"])
    if time["half"] and hour <= 12:
        hour = hour % 12 + 12 * (time["half"] in "pP")
    minute, second = int(time["minute"] or 0), int(time["second"] or 0)
    microsecond = int((time["fraction"] or ".")[1:7].ljust(6, "0"))
    date = date.replace(hour=hour, minute=minute, second=second, microsecond=microsecond)
    offset = offset_of(time, date if known == "ymd" else None) if in_utc else timedelta(0)
    return date - offset, known + "t"


def offset_of(time: re.Match[str], clock: datetime | None = None) -> timedelta:
    """Returns how far a match of `TIME` is ahead of UTC, or raises `ValueError`."""
    clock_end = max(map(time.end, ("hour", "minute", "second", "fraction")))
    return utc_offset(_LEADING_HALF.sub("", time.string[clock_end:]), clock)


DIRECTIVE = re.compile(r"%([-^#]?)(.)", re.DOTALL)
_NEEDS = {"Y": "y", "y": "y", "m": "m", "b": "m", "B": "m", "q": "m", "d": "d", "o": "d", "K": "d"}
_NEEDS |= dict.fromkeys("aAjuwUVG", "ymd")


def _value(date: datetime, letter: str) -> str:
    if letter in "mdHMSy":
        numbers = date.month, date.day, date.hour, date.minute, date.second, date.year % 100
        return f"{numbers['mdHMSy'.index(letter)]:02}"
    if letter in "YqKuw":
        quarter, nth, day = (date.month + 2) // 3, (date.day + 6) // 7, date.isoweekday()
        return str((date.year, quarter, nth, day, day % 7)["YqKuw".index(letter)])
    if letter in "bBaA":
        name = MONTHS[date.month - 1] if letter in "bB" else DAYS[date.weekday()]
        return name[:3] if letter.islower() else name
    if letter in "Ip":
        return f"{(date.hour - 1) % 12 + 1:02}" if letter == "I" else ("AM", "PM")[date.hour // 12]
    if letter == "o":
        return ordinal(date.day)
    (year, week, weekday), day = date.isocalendar(), date.timetuple().tm_yday
    return {
        "j": f"{day:03}",
        "U": f"{(day + 6 - weekday % 7) // 7:02}",
        "V": f"{week:02}",
        "G": str(year),
        "L": f"{date.microsecond // 1000:03}",
        "%": "%",
    }[letter]


def write_date(date: datetime, known: str, layout: str) -> str:
    """Returns a date as `strftime` would in English, or raises `ValueError` if a part is not known.

    After `%`, a `-` drops leading zeros, `^` gives upper case and `#` lower case. `%q` is the
    quarter, `%o` the day as in "21st", `%K` which such weekday of the month it is, and `%L` the
    milliseconds.

    >>> write_date(datetime(2021, 5, 3, 16, 5), "ymdt", "%a %o %^b, %-I:%M%#p")
    'Mon 3rd MAY, 4:05pm'
    """
    parts = DIRECTIVE.split(layout)
    for index in range(1, len(parts), 3):
        flag, letter = parts[index : index + 2]
        if _NEEDS.get(letter, "") not in known:
            raise ValueError(f"%{letter} needs a part of the date that was not given")
        text = _value(date, letter)
        if flag:
            text = str(int(text)) if flag == "-" else text.upper() if flag == "^" else text.lower()
        parts[index : index + 2] = text, ""
    return "".join(parts)


_UNITS = {"d": 86400, "h": 3600, "m": 60, "s": 1}


def read_duration(text: str) -> timedelta:
    """Returns the duration that is written as in `1h30m` or `-7d`."""
    seconds = sum(int(count) * _UNITS[unit] for count, unit in re.findall(r"(\d+)([dhms])", text))
    return timedelta(seconds=-seconds if text.startswith("-") else seconds)


def write_duration(seconds: int) -> str:
    """The inverse of `read_duration`.

    >>> write_duration(-5400)
    '-1h30m'
    """
    text, left = "-" * (seconds < 0), abs(seconds)
    for unit, size in _UNITS.items():
        count, left = divmod(left, size)
        text += f"{count}{unit}" * (count > 0)
    return text
