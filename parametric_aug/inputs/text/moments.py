"""Finds the dates and times anywhere in a column's cells, each with the layout that writes it.

One cell cannot show whether `20210314` is a date or `03/04/2021` is in March. Its column can.
"""

import contextlib
import functools
import itertools
import random
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from parametric_aug.strings.dates import DAYS, MONTHS, write_date

_NO_YEAR = 2000
"""Stands in for a year that is not given. It is a leap year, so 29 February is a date."""

_MOST, _FEWEST = 0.9, 3
"""Digits that could be something else are dates if this share are valid, and at least so many."""

_COMPARED = 30
"""So many other dates are asked whether a number is padded, or a month's name is whole."""

_HIDDEN, _ANY_DIGIT, _HALF_UPPER, _HALF_LOWER = "\0\1\2\3"
_SHORT_MONTHS = [name[:3].lower() for name in MONTHS]


def _names(names: Sequence[str]) -> str:
    return "|".join([*names, *(name[:3] for name in names)])


_CLOCK = (
    r"(?P<H>\d\d?)(?::(?P<M>\d\d)(?::(?P<S>\d\d)(?:[.,](?P<f>\d+))?)?|(?=\s?[ap]\.?m\b))"
    r"(?:\s?(?P<p>[ap])\.?m\b)?"
    # After a time with no seconds, a minus sign more likely starts the end of a range.
    r"(?: ?(?(S)[-+]|\+)\d\d:?[034][05](?![:\d]))?"
)
_PIECES = {
    "YYYY": r"(?P<Y>(?:1[6-9]|2[01])\d\d)",
    "YY": r"(?P<y>\d\d)",
    "M": r"(?P<m>\d\d?)",
    "MM": r"(?P<m>\d\d)",
    "D": r"(?P<d>\d\d?)",
    "DD": r"(?P<d>\d\d)",
    "Dth": r"(?P<d>\d\d?(?:st|nd|rd|th)?)(?: of)?",
    "Month": rf"(?<![a-z])(?P<b>sept|{_names(MONTHS)})(?![a-z])",
    "Weekday?": rf"(?:\b(?P<a>{_names(DAYS)}),? )?",
    "time": _CLOCK,
    "time?": rf"(?:(?:[T _:]|, | at ){_CLOCK})?",
    "hhmmss?": r"(?:[T _-]?(?P<H>\d\d)(?P<M>\d\d)(?P<S>\d\d)?(?!\d))?",
    "-": r"(?P<mark>[-/._]|\. )",  # Any separator.
    "=": r"(?P=mark)",  # The same one again.
    "_": r"[-/., ]{0,3}",  # A gap beside the name of a month.
    "<": r"(?<!\d[-/.:])",  # No further numbers are joined on before,
    ">": r"(?![-/.:]\d)",  # or after.
}
"""What a layout below is made of. The groups are named by the letters of `strftime`."""

_CERTAIN = (
    ("Weekday? YYYY - M = D time?",),
    ("YYYY 年 M 月 D",),
    ("Weekday? D - M = YYYY time?", "Weekday? M - D = YYYY time?"),
    ("Weekday? Month _ Dth _ time _ YYYY",),
    (
        "Weekday? Dth _ Month _ YYYY time?",
        "Weekday? Month _ Dth _ YYYY time?",
        "Weekday? YYYY _ Month _ Dth time?",
    ),
    ("Weekday? Dth - Month = YY time?",),
    ("Month _ YYYY",),
    ("Weekday? Month _ Dth time?", "Weekday? Dth _ Month time?"),
)
"""Layouts that are nothing but a date. Those in one tuple are rivals, and the column chooses."""

_POSSIBLE = (
    ("YYYY MM DD hhmmss?", "DD MM YYYY", "MM DD YYYY"),
    ("< D - M = YY time? >", "< M - D = YY time? >", "< YY - MM = DD time? >"),
    ("< YYYY - MM >", "< MM - YYYY >"),
    ("YY MM DD",),
)
"""Layouts that a code or a version may have too."""

_TIME = ("time",)


@functools.cache
def _pattern(layout: str) -> re.Pattern[str]:
    body = "".join(_PIECES.get(piece, piece) for piece in layout.split())
    return re.compile(rf"(?<!\d){body}(?!\d)", re.IGNORECASE | re.ASCII)


class Moment(NamedTuple):
    """A date or a time in a cell.

    Attributes:
        start: where it starts in the cell.
        end: where it ends.
        value: the date and time.
        layout: how `written` writes another in the same way.
        parts: which of "y", "m", "d" and "t", for the time, it has.
    """

    start: int
    end: int
    value: datetime
    layout: str
    parts: str


def written(value: datetime, layout: str, rng: random.Random) -> str:
    """Returns a date in the layout of a `Moment`. Fractions of a second are random."""
    text, half = write_date(value, "ymdt", layout), "ap"[value.hour // 12]
    text = text.replace(_HALF_LOWER, half).replace(_HALF_UPPER, half.upper())
    return re.sub(_ANY_DIGIT, lambda _: str(rng.randrange(10)), text)


def _given(found: re.Match[str]) -> dict[str, str]:
    return {part: text for part, text in found.groupdict().items() if text and part != "mark"}


def _value(found: re.Match[str], first_year: int = _NO_YEAR - 50) -> datetime | None:
    """Returns what a match says, or None if there is no such date. Short years count from one."""
    parts = _given(found)
    year = first_year + (int(parts["y"]) - first_year) % 100 if "y" in parts else _NO_YEAR
    month = (
        _SHORT_MONTHS.index(parts["b"][:3].lower()) + 1 if "b" in parts else int(parts.get("m", 1))
    )
    day = int(parts.get("d", "1").rstrip("stndrhSTNDRH"))
    hour, minute, second = (int(parts.get(part, 0)) for part in "HMS")
    if "p" in parts:
        hour = hour % 12 + 12 * (parts["p"] in "pP") if 1 <= hour <= 12 else -1
    with contextlib.suppress(ValueError):
        return datetime(int(parts.get("Y", year)), month, day, hour, minute, second)
    return None


def _first_year(matches: Sequence[re.Match[str]]) -> int:
    """Returns where the century of some two-digit years starts: after their widest gap."""
    years = sorted({int(_given(found).get("y", 0)) for found in matches})
    _, first = max(((b - a) % 100, b) for a, b in zip(years, years[1:] + years[:1], strict=True))
    return first + (1900 if first > 30 else 2000)


def _is_padded(part: str, found: re.Match[str], group: Sequence[re.Match[str]]) -> bool:
    """Whether a number under 10 gets a 0. A cell that cannot tell follows the others."""
    alike = "dm" if part in "dm" else part
    for parts, matches in [(part, [found]), (part, group), (alike, group)]:
        texts = [text for match in matches for each in parts if (text := _given(match).get(each))]
        if telling := [text for text in texts if len(text) == 1 or text[0] == "0"]:
            return len(telling[0]) == 2
    return not _given(found).keys() & ({"p"} if part == "H" else {"b"})


def _directive(part: str, found: re.Match[str], group: Sequence[re.Match[str]]) -> str:
    text = found[part]
    if part in "ab":
        names = (
            [_given(match).get(part, "") for match in group] if text.lower() == "may" else [text]
        )
        is_long = any(name.title() in (*MONTHS, *DAYS) and len(name) > 3 for name in names)
        return f"%{'^' * text.isupper()}{'#' * text.islower()}{part.upper() if is_long else part}"
    if part in "fp":
        return _ANY_DIGIT * len(text) if part == "f" else (_HALF_LOWER, _HALF_UPPER)[text.isupper()]
    if not text.isdecimal():
        return "%o"
    letter = "I" if part == "H" and found.groupdict().get("p") else part
    return f"%{letter}" if part not in "dmH" or _is_padded(part, found, group) else f"%-{letter}"


def _layout(found: re.Match[str], group: Sequence[re.Match[str]]) -> str:
    layout, done = "", found.start()
    for part in sorted(_given(found), key=found.start):
        layout += found.string[done : found.start(part)] + _directive(part, found, group)
        done = found.end(part)
    return layout + found.string[done : found.end()]


def _parts(found: re.Match[str]) -> str:
    names = {"y": "Yy", "m": "mb", "d": "d", "t": "H"}
    return "".join(part for part, groups in names.items() if _given(found).keys() & set(groups))


def _grouped(layout: str, cell: str, by_place: bool) -> Iterator[tuple[tuple, re.Match[str]]]:
    """Yields each match with its group: those with one separator, and perhaps at one place."""
    for place, found in enumerate(_pattern(layout).finditer(cell)):
        yield (found.groupdict().get("mark"), place * by_place), found


def _without(cell: str, found: re.Match[str]) -> str:
    return cell[: found.start()] + _HIDDEN * len(found[0]) + cell[found.end() :]


class _Reading(NamedTuple):
    """A layout that a column uses.

    Attributes:
        layout: the layout.
        by_place: whether its groups go by their place in the cell, as well as by their separator.
        groups: the valid matches in each group that is one of dates.
        first_year: where the century of its two-digit years starts.
    """

    layout: str
    by_place: bool
    groups: dict[tuple, list[re.Match[str]]]
    first_year: int


class Calendar:
    """The layouts of the dates and times in a column's cells."""

    def __init__(self, cells: Sequence[str]) -> None:
        self._readings: list[_Reading] = []
        left = [cell for cell in cells if re.search(r"\d", cell)]
        for rivals in (*_CERTAIN, *_POSSIBLE, _TIME) if left else ():
            for reading in self._readings_of(rivals, left):
                self._readings.append(reading)
                left = [functools.reduce(_without, _valid(reading, cell), cell) for cell in left]

    @staticmethod
    def _readings_of(rivals: tuple[str, ...], cells: Sequence[str]) -> list[_Reading]:
        """Returns the readings that the cells bear out, with the commonest first."""
        readings, is_certain = [], rivals in _CERTAIN
        for layout in rivals:
            groups: dict[tuple, list[re.Match[str]]] = defaultdict(list)
            for key, found in itertools.chain(
                *(_grouped(layout, c, not is_certain) for c in cells)
            ):
                groups[key].append(found)
            fewest = min(_FEWEST, len(cells)) if rivals in _POSSIBLE else 1
            valid = {key: list(filter(_value, matches)) for key, matches in groups.items()}
            dates = {
                key: matches
                for key, matches in valid.items()
                if len(matches) >= max(fewest, 0 if is_certain else _MOST * len(groups[key]))
            }
            # Each separator may have its own order. Places shift once a date is hidden, though,
            # so those must be read together.
            for part in (
                [{key: dates[key]} for key in dates] if is_certain else [dates] * bool(dates)
            ):
                first_year = _first_year(list(itertools.chain(*part.values())))
                readings.append(_Reading(layout, not is_certain, part, first_year))
        return sorted(readings, key=lambda reading: -sum(map(len, reading.groups.values())))

    def find(self, cell: str) -> list[Moment]:
        """Returns the real dates and times in a cell, from left to right."""
        moments = []
        for reading in self._readings:
            for found in _valid(reading, cell):
                value = _value(found, reading.first_year) or _value(found)
                assert value
                layout = _layout(found, next(iter(reading.groups.values()))[:_COMPARED])
                moments.append(Moment(*found.span(), value, layout, _parts(found)))
                cell = _without(cell, found)
        return sorted(moments)

    def count(self, cell: str) -> int:
        """Returns how many `find` would, and is quicker."""
        total = 0
        for reading in self._readings:
            matches = _valid(reading, cell)
            total, cell = total + len(matches), functools.reduce(_without, matches, cell)
        return total


def _valid(reading: _Reading, cell: str) -> list[re.Match[str]]:
    matches = _grouped(reading.layout, cell, reading.by_place)
    return [found for key, found in matches if key in reading.groups and _value(found)]
