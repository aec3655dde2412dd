"""`DATES`: primitives on dates and datetimes as Python has them. `TEXT` has those in strings."""

import datetime
from collections.abc import Iterator

from parametric_aug.synthesis.dsl import DSL, Subject
from parametric_aug.synthesis.pcfg import Production
from parametric_aug.synthesis.primitives import Primitive, primitive
from parametric_aug.synthesis.search.goals import Goal
from parametric_aug.synthesis.search.sources import find_sources
from parametric_aug.synthesis.terms import Term, apply
from parametric_aug.values.types import DATE

inline_primitive = primitive(inline=True)


@inline_primitive
def year_of(day: datetime.date) -> int:
    return day.year


@inline_primitive
def month_of(day: datetime.date) -> int:
    return day.month


@inline_primitive
def day_of(day: datetime.date) -> int:
    return day.day


@inline_primitive
def weekday_of(day: datetime.date) -> int:
    return day.weekday()


@inline_primitive
def hour_of(moment: datetime.datetime) -> int:
    return moment.hour


@inline_primitive
def without_time(moment: datetime.datetime) -> datetime.date:
    return moment.date()


@inline_primitive
def is_earlier(a: datetime.date, b: datetime.date) -> bool:
    return a < b


@inline_primitive
def days_apart(start: datetime.date, end: datetime.date) -> int:
    return (end - start).days


@inline_primitive
def seconds_apart(start: datetime.datetime, end: datetime.datetime) -> int:
    return int((end - start).total_seconds())


@inline_primitive
def days_later(day: datetime.date, days: int) -> datetime.date:
    return day + datetime.timedelta(days=days)


@primitive(inline=True, enumerated=False, inverted=True)
def seconds_later(moment: datetime.datetime, seconds: int) -> datetime.datetime:
    return moment + datetime.timedelta(seconds=seconds)


@primitive(inline=True, enumerated=False, inverted=True)
def date_from(year: int, month: int, day: int) -> datetime.date:
    return datetime.date(year, month, day)


@date_from.inverse
def _parts(day: datetime.date) -> tuple[int, int, int]:
    return day.year, day.month, day.day


@days_later.witness
@seconds_later.witness
def _later(goal: Goal, production: Production) -> Iterator[Term]:
    """The time from an enumerated date to the wanted one is the smaller goal."""
    unit = (
        datetime.timedelta(days=1)
        if production.primitive is days_later
        else datetime.timedelta(seconds=1)
    )

    def gap(source: datetime.date, wanted: datetime.date) -> int | None:
        try:
            count, rest = divmod(wanted - source, unit)
        except TypeError:  # One has a time of day, or a time zone, and the other has not.
            return None
        return None if rest else count

    source_hole, count_hole = goal.holes(production)
    for source in find_sources(goal, source_hole, gap, 3):
        inner = goal.sub(count_hole, source.found, goal.bits(production) + source.bits, source.lost)
        yield from (apply(production.primitive, source.term, s.term) for s in inner.solve())


DATES = DSL(
    tuple(member for member in globals().values() if isinstance(member, Primitive)),
    subject=Subject(needs=DATE),
)
