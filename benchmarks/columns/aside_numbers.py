"""Set-aside columns of numbers and times. Do not read them while developing the library."""

import datetime as dt
from decimal import Decimal
from random import Random

from benchmarks.columns.drawing import CITIES, Row, amount, moment, pick, pool, rounded, trimmed


def volume_in_ml(rng: Random) -> Row:
    form = pick(rng, L=70, ml=24, cl=6)
    value = Decimal(rng.randint(2, 50)) / 10 if form == "L" else Decimal(5 * rng.randint(4, 19))
    value *= 10 if form == "ml" else 1
    drink = rng.choice(pool("Apple_juice Cola Lemonade Milk Olive_oil Still_water Tonic Vinegar"))
    return f"{drink} {value} {form}", trimmed(value * {"L": 1000, "ml": 1, "cl": 10}[form]), form


def follower_count(rng: Random) -> Row:
    form = pick(rng, K=84, bare=11, M=5)
    value = Decimal(rng.randint(10, 999)) if form == "bare" else amount(rng, 1, 99, 1)
    written = f"{trimmed(value)}{'' if form == 'bare' else form} followers"
    return written, trimmed(value.scaleb({"K": 3, "bare": 0, "M": 6}[form])), form


def trailing_minus(rng: Random) -> Row:
    form = pick(rng, positive=91, negative=9)
    value = amount(rng, 1, 9000)
    if form == "negative":
        return f"{value:010}-", str(-value), form
    return f"{value:010}", str(value), form


def currency_last(rng: Random) -> Row:
    form = pick(rng, small=66, thousands=22, yen=8, negative=4)
    code = "JPY" if form == "yen" else pick(rng, USD=55, EUR=28, GBP=14, CHF=3)
    limits = {"thousands": (1000, 80000, 2), "yen": (100, 90000, 0), "negative": (-500, 0, 2)}
    value = amount(rng, *limits.get(form, (1, 1000, 2)))
    return f"{code} {value:,}", f"{value:,} {code}", form


def grouped_thousands(rng: Random) -> Row:
    number = rng.randint(1000, 999999)
    return str(number), f"{number:,}"


def review_stars(rng: Random) -> Row:
    form = pick(rng, decimal=70, whole=16, verified=10, one_review=4)
    stars = str(rng.randint(1, 5) if form in ("whole", "one_review") else amount(rng, 1, 5, 1))
    count = "1 review" if form == "one_review" else f"{rng.randint(2, 2500):,} reviews"
    remark = " - verified" if form == "verified" else ""
    return f"Rated {stars} out of 5 ({count}){remark}", stars, form


def letter_grade(rng: Random) -> Row:
    total = rng.choice([20, 25, 40, 50, 80])
    marks = rng.randint(total // 2, total)
    floors = {"A": 90, "B": 80, "C": 70, "D": 60, "F": 0}
    return f"{marks}/{total}", next(g for g, low in floors.items() if 100 * marks >= low * total)


def decimal_degrees(rng: Random) -> Row:
    degrees, minutes, seconds = rng.randint(1, 170), rng.randrange(60), rng.randrange(60)
    side = pick(rng, E=60, W=40)
    value = rounded(degrees + Decimal(60 * minutes + seconds) / 3600, 4)
    return (
        f"{degrees}°{minutes:02}'{seconds:02}\"{side}",
        str(-value if side == "W" else value),
        side,
    )


def dotted_date(rng: Random) -> Row:
    day = moment(rng, 1995)
    return f"{day:%d.%m.%Y}", f"{day.day} {day:%b %Y}"


def date_of_mail_header(rng: Random) -> Row:
    form = pick(rng, utc=60, offset=28, named=8, comment=4)
    time = moment(rng)
    zones = {"utc": "+0000", "named": "GMT", "comment": "-0800 (PST)"}
    zone = zones.get(form, rng.choice(["+0100", "-0500", "+0900"]))
    return f"{time:%a, %d %b %Y %H:%M:%S} {zone}", f"{time:%d %b %Y}", form


def ordinal_day(rng: Random) -> Row:
    day = moment(rng)
    form = {1: "st", 2: "nd", 3: "rd", 21: "st", 22: "nd", 23: "rd", 31: "st"}.get(day.day, "th")
    return f"{day:%Y-%m-%d}", f"{day.day}{form} {day:%B}", form


def hour_later(rng: Random) -> Row:
    time = moment(rng)
    later = time + dt.timedelta(hours=1)
    form = "midnight" if time.hour == 23 else "same_day"
    return f"{time:%Y-%m-%d %H:%M}", f"{later:%Y-%m-%d %H:%M}", form


def iso_duration_to_clock(rng: Random) -> Row:
    form = pick(rng, both=82, minutes=12, hours=6)
    hours = 0 if form == "minutes" else rng.randint(1, 14)
    minutes = 0 if form == "hours" else rng.randint(1, 59)
    written = "PT" + (f"{hours}H" if hours else "") + (f"{minutes}M" if minutes else "")
    return written, f"{hours}:{minutes:02}", form


def age_at_visit(rng: Random) -> Row:
    born, visit = moment(rng, 1935, 2010), moment(rng, 2020)
    age = visit.year - born.year - ((visit.month, visit.day) < (born.month, born.day))
    return [f"{born:%d %b %Y}", f"{visit:%Y-%m-%d}"], str(age)


def quarter_label(rng: Random) -> Row:
    year, quarter, city = rng.randint(2008, 2025), rng.randint(1, 4), rng.choice(CITIES)
    return [city, f"{year}-Q{quarter}"], f"{city} Q{quarter} '{year % 100:02}"
