"""Rivals of a program that read or write dates and numbers by another convention.

The conventions are the century of a two-digit year, the order of day and month, the offset from
UTC, summer time and the decimal mark. A column keeps to one, so a rival changes it in all places at
once. Only if the examples refute that does it change one reading, wherever that occurs.
"""

import bisect
import functools
from collections.abc import Callable, Iterator, Sequence
from datetime import timedelta
from typing import NamedTuple

from parametric_aug.domains.text.dates import (
    between_places,
    date,
    from_zone,
    show_date,
    time_plus,
    to_or_from_utc,
    to_zone,
)
from parametric_aug.domains.text.numbers import comma_number, number, show_number
from parametric_aug.strings.dates import DIRECTIVE, Moment, read_duration, write_duration
from parametric_aug.strings.numbers import SWAPPED_MARKS
from parametric_aug.strings.orders import read_order, write_order
from parametric_aug.synthesis.primitives import Column, Primitive
from parametric_aug.synthesis.terms import Term, apply, constant

ODDS = 0.4
"""The odds of the rivals on one convention, against the program. They are a guess, and leave each
convention over a tenth of the weight even if the examples settle none."""

_EARLIEST, _LATEST = 1900, 2000
"""A rival's century starts between these years, unless the program's own does not."""

_EARLIEST_IF_RECENT, _YEARS_AHEAD = 1930, 5
"""If no example is from the 1900s, then the 2020s and the years just after the last example are
not either: after 2019 and 2021, `22` is 2022."""

_THOUSANDS_OR_DECIMALS = {"#,##0": "0,000", "0,000": "#,##0", "#.##0": "0.000", "0.000": "#.##0"}
"""Each picture and its partner write `1,234` or `1.234`: as over a thousand, and as under two."""

_DAY_AND_MONTH = str.maketrans("dm", "md")

Run = Callable[[Term], Column]
"""Gives a term's values on the examples that the program gets right."""

Change = Callable[[Term], Term]


class Rival(NamedTuple):
    """A program with another convention, and its odds against the original."""

    term: Term
    odds: float


def _shifted(moment: Term, shift: timedelta) -> Term:
    """Returns a term for a later moment, with at most one `time_plus` at its top."""
    if moment.primitive is time_plus and moment.arguments[1].value:
        moment, shift = moment.arguments[0], shift + read_duration(moment.arguments[1].value)
    duration = write_duration(round(shift.total_seconds()))
    return apply(time_plus, moment, constant(duration)) if duration else moment


def _changed(term: Term, parts: Sequence[Term], change: Change) -> Term:
    """Returns a term with each occurrence of some parts changed."""
    if not term.primitive:
        return term
    new = Term(term.primitive, tuple(_changed(a, parts, change) for a in term.arguments))
    if new.primitive is time_plus and new.arguments[1].value:
        new = _shifted(new.arguments[0], read_duration(new.arguments[1].value))
    return change(new) if term in parts else new


def _unshifted(shift: Term) -> Term:
    """Returns the moment that a shift, or a change between two places, starts from."""
    moment = shift.arguments[0]
    is_between_places = shift.primitive is to_zone and moment.primitive is from_zone
    return moment.arguments[0] if is_between_places else moment


def _with_first_year(year: int, reading: Term) -> Term:
    fields, _, in_utc = read_order(reading.arguments[1].value)
    return reading.with_argument(1, constant(write_order(fields, year, in_utc)))


def _other_order(reading: Term) -> Term:
    fields, first_year, in_utc = read_order(reading.arguments[1].value)
    if fields.startswith(("mdy", "dmy")):
        fields = fields.translate(_DAY_AND_MONTH)
    return reading.with_argument(1, constant(write_order(fields, first_year, in_utc)))


def _other_zone(reading: Term) -> Term:
    fields, first_year, in_utc = read_order(reading.arguments[1].value)
    return reading.with_argument(1, constant(write_order(fields, first_year, not in_utc)))


def _other_layout(writing: Term) -> Term:
    """Exchanges the day and the month, except after the year, where the month always is first."""
    layout = writing.arguments[1].value
    if not layout.startswith("%Y"):
        layout = DIRECTIVE.sub(lambda found: found[0].translate(_DAY_AND_MONTH), layout)
    return writing.with_argument(1, constant(layout))


def _other_mark(part: Term) -> Term:
    """Exchanges the comma and the point where a number is read or written."""
    if part.primitive is show_number:
        return part.with_argument(1, constant(part.arguments[1].value.translate(SWAPPED_MARKS)))
    return apply(number if part.primitive is comma_number else comma_number, *part.arguments)


def _other_meaning(part: Term) -> Term:
    """Takes a mark before three digits for the other kind, in the input and in the output."""
    if part.primitive is show_number:
        return part.with_argument(1, constant(_THOUSANDS_OR_DECIMALS[part.arguments[1].value]))
    return _other_mark(part)


class _Conventions:
    """Finds the rivals of one program. Each method for a convention takes the parts to change."""

    def __init__(self, term: Term, run: Run) -> None:
        self._term, self._run = term, run

    def _fits(self, rival: Term) -> bool:
        return self._run(rival) == self._run(self._term)

    def _parts(self, *members: Primitive) -> list[Term]:
        return list(dict.fromkeys(p for p in self._term.parts() if p.primitive in members))

    def _with_constant(self, member: Primitive) -> list[Term]:
        """Returns the uses of a primitive whose order, layout or picture is a constant."""
        return [part for part in self._parts(member) if part.arguments[1].value]

    def _moments(self, reading: Term) -> list[Moment | None]:
        """A reading in the body of a `map` has no one value for an example."""
        return list(self._run(reading)) if reading.closed else []

    def _readings(self, needed: str) -> list[Term]:
        """Returns the readings of dates that may give a part, such as "t" for the time."""
        return [
            reading
            for reading in self._with_constant(date)
            if not reading.closed or any(needed in m[1] for m in self._moments(reading) if m)
        ]

    def _swapped(self, change: Change, parts: Sequence[Term]) -> list[Term]:
        """For a convention with two choices."""
        rival = _changed(self._term, parts, change)
        return [rival] if rival != self._term and self._fits(rival) else []

    def _other_clocks(self, readings: Sequence[Term]) -> list[Term]:
        """Converts to UTC in place of keeping the clock, or the reverse.

        If that alone does not fit, a shift makes up for the first example's offset. It then fits
        if all have that offset.
        """

        def with_shift(reading: Term) -> Term:
            pairs = zip(self._moments(reading), self._moments(_other_zone(reading)), strict=True)
            shifts = (old[0] - new[0] for old, new in pairs if old and new)
            return _shifted(_other_zone(reading), next(shifts, timedelta(0)))

        return self._swapped(_other_zone, readings) or self._swapped(with_shift, readings)

    def _other_summer_times(self, shifts: Sequence[Term]) -> list[Term]:
        """Returns the programs with a fixed offset, or another place's, in place of each shift.

        Examples from one season fit both a fixed offset and a zone that has summer time.
        """

        def fixed(shift: Term) -> Term:
            pairs = zip(self._moments(_unshifted(shift)), self._moments(shift), strict=True)
            gaps = (new[0] - old[0] for old, new in pairs if old and new)
            return _shifted(_unshifted(shift), next(gaps, timedelta(0)))

        def fitting(conversions: Callable[[Term], list[Term]]) -> list[Term]:
            others = zip(*(conversions(_unshifted(shift)) for shift in shifts), strict=True)
            changes = (dict(zip(shifts, terms, strict=True)) for terms in others)
            rivals = map(self._term.replaced, changes)
            return [rival for rival in rivals if rival != self._term and self._fits(rival)]

        return self._swapped(fixed, shifts) + (fitting(to_or_from_utc) or fitting(between_places))

    def _shifts(self) -> list[Term]:
        """Returns the parts that move a whole date and time, and could be a change of zone."""
        parts = self._parts(time_plus, to_zone, from_zone)
        parts = [part for part in parts if not any(part in other.arguments for other in parts)]
        return [part for part in parts if {m and m[1] for m in self._moments(part)} == {"ymdt"}]

    def _other_centuries(self, readings: Sequence[Term]) -> list[Term]:
        """Returns the programs with the earliest and the latest first year that fit."""

        def starting(year: int) -> Term:
            return _changed(self._term, readings, functools.partial(_with_first_year, year))

        def furthest(years: range) -> int:
            """The years that fit have no gap, so halving finds the last."""
            refuted = bisect.bisect_left(years, True, key=lambda y: not self._fits(starting(y)))
            return years[refuted - 1]

        own = read_order(readings[0].arguments[1].value)[1]
        if not self._fits(starting(own)):
            return []
        earliest = furthest(range(own, min(own, _EARLIEST) - 1, -1))
        latest = furthest(range(own, max(own, _LATEST) + 1))
        if latest >= _LATEST:
            earliest = min(own, max(earliest + _YEARS_AHEAD, _EARLIEST_IF_RECENT))
        return [starting(year) for year in (earliest, latest) if year != own]

    def rivals(self) -> Iterator[Rival]:
        """Yields the rivals on each convention in turn."""

        def swapping(change: Change) -> Callable[[Sequence[Term]], list[Term]]:
            return functools.partial(self._swapped, change)

        numbers, pictures = self._parts(number, comma_number), self._with_constant(show_number)
        ambiguous = [part for part in pictures if part.arguments[1].value in _THOUSANDS_OR_DECIMALS]
        if numbers and ambiguous:
            yield from (Rival(t, ODDS) for t in self._swapped(_other_meaning, numbers + ambiguous))
        for parts, find in (
            (self._readings("y"), self._other_centuries),
            (self._readings("d"), swapping(_other_order)),
            (self._with_constant(show_date), swapping(_other_layout)),
            (self._readings("t"), self._other_clocks),
            (self._shifts(), self._other_summer_times),
            (numbers, swapping(_other_mark)),
            (pictures, swapping(_other_mark)),
        ):
            found = find(parts) if parts else []
            if not found and len(parts) > 1:
                found = [rival for part in parts for rival in find([part])]
            yield from (Rival(rival, ODDS / len(found)) for rival in found)


def undisputed_years(labelled: Sequence[int]) -> range:
    """Returns the years whose century is beyond dispute, once some two-digit years are labelled.

    >>> undisputed_years([2019, 2021]), undisputed_years([1938, 2004])
    (range(2000, 2030), range(1938, 2005))
    """
    if min(labelled) < _LATEST:
        return range(min(labelled), max(max(labelled) + 1, _LATEST))
    return range(_LATEST, max(max(labelled) + 1 + _YEARS_AHEAD, _EARLIEST_IF_RECENT + 100))


def with_other_order(term: Term) -> Term:
    """Returns a program that exchanges day and month wherever it reads a date."""
    readings = [p for p in term.parts() if p.primitive is date and p.arguments[1].value]
    return _changed(term, readings, _other_order)


def has_conventions(term: Term) -> bool:
    """Whether a program reads or writes a date or a number."""
    members = (date, show_date, number, comma_number, show_number)
    return any(part.primitive in members for part in term.parts())


def other_conventions(term: Term, run: Run) -> list[Rival]:
    """Returns the program with each other convention under which `run` gives the same values."""
    return list(_Conventions(term, run).rivals())
