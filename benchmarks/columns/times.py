"""Columns of dates, times and durations."""

import datetime as dt
from random import Random

from benchmarks.columns.drawing import FIRST, Row, digits, moment, pick


def iso_to_long_date(rng: Random) -> Row:
    day = moment(rng)
    return f"{day:%Y-%m-%d}", f"{day:%B} {day.day}, {day.year}"


def compact_date(rng: Random) -> Row:
    day = moment(rng, 1990)
    return f"{day:%Y%m%d}", f"{day:%d/%m/%Y}"


def us_date_to_iso(rng: Random) -> Row:
    form = pick(rng, plain=85, short_year=10, with_time=3, already_iso=2)
    day = moment(rng)
    written = f"{day.month}/{day.day}/{day.year % 100 if form == 'short_year' else day.year}"
    written += f" {day:%H:%M}" if form == "with_time" else ""
    iso = f"{day:%Y-%m-%d}"
    return iso if form == "already_iso" else written, iso, form


def hire_year(rng: Random) -> Row:
    form = pick(rng, this_century=90, last_century=10)
    day = moment(rng, 2000, 2024) if form == "this_century" else moment(rng, 1982, 1999)
    return f"{day:%d-%b-%y}", str(day.year), form


def month_of_timestamp(rng: Random) -> Row:
    form = pick(rng, seconds=70, fraction=20, spaced=7, date_only=3)
    time = moment(rng)
    tails = {"seconds": f"T{time:%H:%M:%S}Z", "fraction": f"T{time:%H:%M:%S}.{digits(rng, 3)}Z"}
    tails |= {"spaced": f" {time:%H:%M}", "date_only": ""}
    return f"{time:%Y-%m-%d}{tails[form]}", f"{time:%Y-%m}", form


def next_billing_month(rng: Random) -> Row:
    year, month = rng.randint(2005, 2030), rng.randint(1, 12)
    if month == 12:
        return f"12/{year}", f"01/{year + 1}", "december"
    return f"{month:02}/{year}", f"{month + 1:02}/{year}", "other"


def due_in_working_days(rng: Random) -> Row:
    start, days = moment(rng), rng.randint(1, 10)
    later = (start + dt.timedelta(days=step) for step in range(1, 20))
    due = [day for day in later if day.weekday() < 5][days - 1]
    return [f"{start:%Y-%m-%d}", str(days)], f"{due:%Y-%m-%d}"


def japanese_date(rng: Random) -> Row:
    day = moment(rng)
    return f"{day.year}年{day.month}月{day.day}日", f"{day:%Y/%m/%d}"


def to_24_hours(rng: Random) -> Row:
    hour, minute = rng.choices(range(24), [1] * 7 + [5] * 12 + [2] * 5)[0], rng.randrange(60)
    half = "AM" if hour < 12 else "PM"
    form = half if hour % 12 else "twelve"
    return f"{hour % 12 or 12}:{minute:02} {half}", f"{hour:02}:{minute:02}", form


def clock_time_in_utc(rng: Random) -> Row:
    offsets = {"winter": 60, "summer": 120, "america": -300, "india": 330}
    form = pick(rng, winter=80, summer=14, america=4, india=2)
    time = moment(rng).replace(tzinfo=dt.timezone(dt.timedelta(minutes=offsets[form])))
    return time.timetz().isoformat("minutes"), f"{time.astimezone(dt.UTC):%H:%M}", form


def track_seconds(rng: Random) -> Row:
    form = pick(rng, minutes=94, hours=6)
    total = rng.randint(40, 1500) if form == "minutes" else rng.randint(3600, 8000)
    minutes, seconds = divmod(total, 60)
    head = str(minutes) if form == "minutes" else f"{minutes // 60}:{minutes % 60:02}"
    return f"{head}:{seconds:02}", str(total), form


def shift_start(rng: Random) -> Row:
    form = pick(rng, plain=70, remark=18, several_days=9, short_hour=3)
    hour = rng.randint(6, 9) if form == "short_hour" else rng.randint(6, 15)
    minute = rng.choice(["00", "15", "30", "45"])
    start = f"{hour}:{minute}" if form == "short_hour" else f"{hour:02}:{minute}"
    days = rng.choice(["Mon-Fri", "Sat-Sun"]) if form == "several_days" else f"{moment(rng):%a}"
    remark = f" ({rng.choice(FIRST)} covers)" if form == "remark" else ""
    return f"{days} {start}-{hour + rng.randint(4, 8)}:{minute}{remark}", start, form
