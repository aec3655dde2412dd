"""Primitives that read, round, shift and write dates and times."""

import contextlib
import functools
import itertools
import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from zoneinfo import ZoneInfo

from dateutil.relativedelta import relativedelta

from parametric_aug.domains.text.constants import (
    DIRECTIVES,
    ISO_LAYOUTS,
    MOMENT,
    STEPS,
    Duration,
    Language,
    Layout,
    Order,
    Zone,
    directive_chance,
)
from parametric_aug.domains.text.date_names import foreign_names
from parametric_aug.domains.text.pieces import cheapest_terms, pieces_among, text_primitive
from parametric_aug.strings.dates import (
    TIME,
    Moment,
    read_date,
    read_duration,
    write_date,
    write_duration,
)
from parametric_aug.strings.months import in_english
from parametric_aug.strings.orders import read_order
from parametric_aug.strings.zones import ZONE_CHANCES
from parametric_aug.synthesis.search.goals import Goal
from parametric_aug.synthesis.search.pieces import Piece, values_of, wanted_of
from parametric_aug.synthesis.terms import Term, apply, constant

_SOURCES, _MOVED, _KEPT = 30, 2, 40
"""How many dates are written as they are, how many are also moved, and in how many ways.
Dates in UTC are counted apart for moving, as a shift takes them to any other zone."""

_DAY = 86400
_ISO_TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d")
_QUARTER, _QUARTERS = re.compile(r"Q[1-4]|FY"), (3, 6, 9, -3, -6, -9)
_OF_THE_TIME = frozenset("HIMSpL")

witnessed = text_primitive(enumerated=False)


@text_primitive(work=25)
def date(text: str, order: Order) -> Moment:
    return Moment(read_date(text, order))


@text_primitive(work=30)
def foreign_date(text: str, language: Language) -> Moment:
    return Moment(read_date(in_english(text, language), "dmy"))


@text_primitive(work=4)
def serial_date(text: str) -> Moment:
    """Reads a spreadsheet's count of days, with any time as its fraction, from 1927 to 2173."""
    if not re.fullmatch(r"\d{5}(\.\d+)?", text.strip()) or float(text) < 10_000:
        raise ValueError("it is no serial date")
    moment = datetime(1899, 12, 30) + timedelta(seconds=round(float(text) * 86400))
    return Moment((moment, "ymdt" if "." in text else "ymd"))


def _floored(moment: datetime, step: timedelta) -> datetime:
    """Steps count from the first day of the year 1, so that a week starts on Monday."""
    return moment - (moment - datetime.min) % step


@witnessed
def time_floor(moment: Moment, step: Duration) -> Moment:
    return Moment((_floored(moment[0], read_duration(step)), moment[1]))


@witnessed
def time_ceiling(moment: Moment, step: Duration) -> Moment:
    size = read_duration(step)
    return Moment((_floored(moment[0] + size - timedelta.resolution, size), moment[1]))


@witnessed
def time_next(moment: Moment, step: Duration) -> Moment:
    """The end of the bucket that starts at `time_floor`."""
    size = read_duration(step)
    return Moment((_floored(moment[0], size) + size, moment[1]))


@witnessed
def time_nearest(moment: Moment, step: Duration) -> Moment:
    size = read_duration(step)
    return Moment((_floored(moment[0] + size / 2, size), moment[1]))


@witnessed
def time_plus(moment: Moment, duration: Duration) -> Moment:
    return Moment((moment[0] + read_duration(duration), moment[1]))


@witnessed
def months_later(moment: Moment, months: int) -> Moment:
    """A day that the later month lacks becomes its last."""
    return Moment((moment[0] + relativedelta(months=months), moment[1]))


def _whole(moment: Moment) -> datetime:
    if moment[1] != "ymdt":
        raise ValueError("a zone's offset depends on the date and the time")
    return moment[0]


@witnessed
def to_zone(moment: Moment, zone: Zone) -> Moment:
    """The clock at a place, given that in UTC."""
    local = _whole(moment).replace(tzinfo=ZoneInfo("UTC")).astimezone(ZoneInfo(zone))
    return Moment((local.replace(tzinfo=None), moment[1]))


@witnessed
def from_zone(moment: Moment, zone: Zone) -> Moment:
    """The clock in UTC, given that at a place. An hour that is repeated is taken the first time."""
    universal = _whole(moment).replace(tzinfo=ZoneInfo(zone)).astimezone(ZoneInfo("UTC"))
    return Moment((universal.replace(tzinfo=None), moment[1]))


@text_primitive
def days_between(start: Moment, end: Moment) -> Decimal:
    if "ymd" not in start[1] or "ymd" not in end[1]:
        raise ValueError("a date is not complete")
    return Decimal(end[0].toordinal() - start[0].toordinal())


@witnessed
def show_date(moment: Moment, layout: Layout) -> str:
    return write_date(moment[0], moment[1], layout)


def _moments_in(y: str) -> dict[tuple, tuple[datetime, str]]:
    """Returns a wanted string's times and the dates at its ends, under keys that rows share."""
    texts: dict[tuple, str] = {("time", n): found[0] for n, found in enumerate(TIME.finditer(y))}
    texts |= {("start",): y, ("end",): y[len(y) // 2 :]}
    found = {}
    for key, text in texts.items():
        for order in ("mdy", "dmy"):
            with contextlib.suppress(ValueError):
                found[*key, order] = read_date(text, order)
    return found


def _offsets(moments: Sequence[Moment | None], shown: Sequence[dict], least: int) -> Iterator[int]:
    """Yields the seconds by which a shown date or time follows at least so many moments."""
    counts = Counter[tuple]()
    for moment, found in zip(moments, shown, strict=True):
        for key, (other, known) in found.items() if moment else ():
            gap = round((other - moment[0]).total_seconds())  # type: ignore[index]
            if known == "t":
                counts[key, (gap + _DAY // 2 - 1) % _DAY - _DAY // 2 + 1] += 1
            elif "ymd" in known:
                counts[key, gap if "t" in known else -(-gap // _DAY) * _DAY] += 1
    yield from dict.fromkeys(gap for (_, gap), count in counts.items() if count >= least)


def _month_gaps(moments: Sequence[Moment | None], shown: Sequence[dict], least: int) -> list[int]:
    """Returns the months by which a shown date follows at least so many moments."""
    counts = Counter(
        (key, 12 * (other.year - moment[0].year) + other.month - moment[0].month)
        for moment, found in zip(moments, shown, strict=True)
        for key, (other, known) in found.items()
        if moment and "ym" in known and "ym" in moment[1]
    )
    return list(dict.fromkeys(gap for (_, gap), count in counts.items() if gap and count >= least))


def to_or_from_utc(moment: Term) -> list[Term]:
    """Returns the conversions of a moment between UTC and each place."""
    ways = itertools.product((to_zone, from_zone), ZONE_CHANCES)
    return [apply(member, moment, constant(zone)) for member, zone in ways]


def between_places(moment: Term) -> list[Term]:
    """Returns the conversions of a moment from each place to each other."""
    return [
        apply(to_zone, apply(from_zone, moment, constant(start)), constant(end))
        for start, end in itertools.permutations(ZONE_CHANCES, 2)
    ]


def _in_other_zones(goal: Goal, source: Term, shown: Sequence[dict], least: int) -> Iterator[Term]:
    """Yields changes of zone, where the shown times follow the source's by several offsets.

    If one offset suits all the examples, that is the program, and `rivals.py` adds the zones.
    """
    moments = values_of(goal, source)
    offsets = [gap for gap in _offsets(moments, shown, 1) if gap % 1800 == 0 and abs(gap) < _DAY]
    if len(offsets) < 2 or list(_offsets(moments, shown, len(shown))):
        return
    for converted in (*to_or_from_utc(source), *between_places(source)):
        goal.bank.space.spend(items=10 * len(shown))
        news = values_of(goal, converted)
        varies = len({new[0] - old[0] for old, new in zip(moments, news, strict=True) if new}) > 1
        if varies and 0 in _offsets(news, shown, least):
            yield converted


def _moved(goal: Goal, source: Term, has_time: bool) -> Iterator[Term]:
    """Yields the source rounded and shifted, where the wanted strings seem to show the result.

    An hour that stands alone, as in `4-6`, is not read as a time. So the ends of a bucket are
    also tried blindly.
    """
    shown = list(map(_moments_in, wanted_of(goal)))
    least = max(len(shown) - goal.tolerance, min(len(shown), 2))
    gaps = _month_gaps(values_of(goal, source), shown, least)
    # A fiscal year starts with some quarter, and its name shows no month.
    gaps += _QUARTERS if sum(map(bool, map(_QUARTER.search, wanted_of(goal)))) >= least else ()
    yield from (apply(months_later, source, constant(gap)) for gap in dict.fromkeys(gaps))
    yield from _in_other_zones(goal, source, shown, least) if has_time else ()
    rounded = [(source, 0)] + [
        (apply(member, source, constant(write_duration(step))), step)
        for member in (time_floor, time_next, time_nearest, time_ceiling)
        for step in STEPS
        if has_time or step > _DAY
    ]
    for term, step in rounded:
        moments = values_of(goal, term)
        offsets = list(_offsets(moments, shown, least))
        goal.bank.space.spend(items=10 * len(shown))
        offsets += [0] * (step >= 3600 and goal.depth > 2)
        for offset in dict.fromkeys(offsets):
            yield apply(time_plus, term, constant(write_duration(offset))) if offset else term


@dataclass(eq=False, slots=True)
class Directive(Piece):
    """A piece that shows one part of a date, such as `%d`. Its `source` is the date."""

    directive: str = ""


def _directives(goal: Goal, term: Term, has_time: bool) -> Iterator[Piece]:
    """Yields the parts of a date that occur in the wanted strings."""
    moments, wanted, space = values_of(goal, term), wanted_of(goal), goal.bank.space
    for directive in DIRECTIVES:
        values: list[str | None] = []
        wrong = 0 if has_time or directive[-1] not in _OF_THE_TIME else len(wanted)
        for moment, y in zip(moments, wanted, strict=True):
            if wrong > goal.tolerance:
                break
            value = None
            with contextlib.suppress(ValueError):
                value = moment and write_date(moment[0], moment[1], directive)
            values.append(value)
            wrong += value is None or value not in y
        space.spend(items=6 * len(values))
        if wrong <= goal.tolerance:
            shown = functools.partial(apply, show_date, term, constant(directive))
            yield Directive(-math.log2(directive_chance(directive)), values, shown, term, directive)


def _is_in_utc(source: Term) -> bool:
    return source.primitive is date and read_order(source.arguments[1].value or "")[2]


def date_pieces(goal: Goal) -> Iterator[Piece]:
    """Yields, for each likely date, the directives that write a part of the wanted strings."""
    space = goal.bank.space
    layouts = ISO_LAYOUTS if any(map(_ISO_TIMESTAMP.search, wanted_of(goal))) else ()
    for production in space.grammar.instances.get((show_date, goal.hole.type), ()):
        hole = goal.holes(production)[0]
        if goal.depth > 2 and not goal.is_solved:
            goal.bank.grow(goal.level - 2, MOMENT)
        seen = Counter[bool]()
        for entry, _, moments in cheapest_terms(goal, MOMENT, _SOURCES):
            source = goal.bank.term(MOMENT, entry)
            has_time = any("t" in moment[1] for moment in moments if moment)
            seen[in_utc := _is_in_utc(source)] += 1
            yield from foreign_names(goal, source) if seen[in_utc] <= _MOVED else ()
            moved = _moved(goal, source, has_time) if seen[in_utc] <= _MOVED else ()
            costs = {term: space.prior.cost(term, hole) for term in (source, *moved)}
            for term in sorted(costs, key=costs.__getitem__)[:_KEPT]:
                if costs[term] < goal.reach:
                    yield from _directives(goal, term, has_time)
                    whole = (apply(show_date, term, constant(layout)) for layout in layouts)
                    yield from pieces_among(goal, whole)
