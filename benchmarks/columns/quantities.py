"""Columns of money, measurements, percentages, coordinates and scores."""

from decimal import Decimal
from random import Random

from benchmarks.columns.drawing import (
    CITIES,
    COLOURS,
    GOODS,
    LONG_CITIES,
    Row,
    amount,
    digits,
    pick,
    pool,
    rounded,
    trimmed,
)


def dollars_to_number(rng: Random) -> Row:
    form = pick(rng, small=76, thousands=20, refund=3, millions=1)
    low, high = {"thousands": (1000, 60000), "millions": (10**6, 4 * 10**6)}.get(form, (1, 1000))
    value = amount(rng, low, high)
    if form == "refund":
        return f"(${value})", str(-value), form
    return f"${value:,}", str(value), form


def euros_to_number(rng: Random) -> Row:
    form = pick(rng, small=85, thousands=11, negative=4)
    value = amount(rng, *{"thousands": (1000, 20000), "negative": (-300, 0)}.get(form, (1, 1000)))
    return f"{value:,} €".translate(str.maketrans(",.", ".,")), str(value), form


def cents_to_dollars(rng: Random) -> Row:
    value = amount(rng, 1, 900)
    return str(int(value * 100)), f"${value}"


def signed_balance(rng: Random) -> Row:
    form = pick(rng, CR=72, DR=28)
    value = amount(rng, 1, 5000)
    return f"{value} {form}", str(-value if form == "DR" else value), form


def price_in_listing(rng: Random) -> Row:
    form = pick(rng, plain=66, remark=20, pack=10, model=4)
    name, price = f"{rng.choice(COLOURS).title()} {rng.choice(GOODS)}", amount(rng, 2, 400)
    name += {"pack": f" ({rng.randint(2, 12)} pack)", "model": f" X-{digits(rng, 3)}"}.get(form, "")
    remark = rng.choice([" (sale)", " incl. tax", " each"]) if form == "remark" else ""
    return f"{name} - ${price}{remark}", str(price), form


def discounted_price(rng: Random) -> Row:
    form = pick(rng, percent=60, fixed=25, none=15)
    price, off = amount(rng, 30, 500), 5 * rng.randint(1, 5)
    cut = {"percent": price * off / 100, "fixed": Decimal(off), "none": Decimal(0)}[form]
    written = {"percent": f"{off}%", "fixed": f"${off}", "none": ""}[form]
    return [str(price), written], str(rounded(price - cut, 2)), form


def amount_in_words(rng: Random) -> Row:
    small = pool("""zero one two three four five six seven eight nine ten eleven twelve thirteen
        fourteen fifteen sixteen seventeen eighteen nineteen""")
    tens = pool("twenty thirty forty fifty sixty seventy eighty ninety")
    dollars, cents = rng.randint(1, 999), digits(rng, 2)
    hundreds, rest = divmod(dollars, 100)
    words = [f"{small[hundreds]} hundred"] if hundreds else []
    if rest >= 20:
        words.append(tens[rest // 10 - 2] + (f"-{small[rest % 10]}" if rest % 10 else ""))
    elif rest:
        words.append(small[rest])
    return f"${dollars}.{cents}", f"{' '.join(words).capitalize()} and {cents}/100"


def length_in_cm(rng: Random) -> Row:
    form = pick(rng, m=86, cm=10, mm=4)
    value = amount(rng, 1, 12) if form == "m" else Decimal(rng.randint(5, 99))
    return f"{value} {form}", trimmed(value.scaleb({"m": 2, "cm": 0, "mm": -1}[form])), form


def dose_with_unit(rng: Random) -> Row:
    form = pick(rng, mg=68, mcg=14, decimal=12, ml=6)
    value = amount(rng, 1, 10, 1) if form == "decimal" else Decimal(5 * rng.randint(1, 100))
    unit = "mg" if form == "decimal" else form
    drug = rng.choice(pool("Alve Borta Cendo Dora Elmi Fexa Gali Hydra Ixa Lume Nori Pravo"))
    drug += rng.choice(["zole", "pril", "mab", "statin", "xetine"])
    when = rng.choice(pool("daily twice_daily at_night with_food every_8_hours"))
    return f"{drug} {value} {unit} {when}", f"{value} {unit}", form


def share_to_percent(rng: Random) -> Row:
    share = amount(rng, 0, 1, 3)
    return str(share), f"{share * 100:.1f}%"


def rate_to_fraction(rng: Random) -> Row:
    form = pick(rng, plain=84, whole=9, spaced=4, basis_points=3)
    percent = amount(rng, 1, 25, 0 if form == "whole" else 2)
    written = {"spaced": f"{percent} %", "basis_points": f"{percent * 100:.0f} bps"}
    return written.get(form, f"{percent}%"), trimmed(percent / 100), form


def signed_latitude(rng: Random) -> Row:
    form = pick(rng, N=88, S=12)
    latitude, longitude = amount(rng, 1, 65, 4), amount(rng, 1, 179, 4)
    written = f"{latitude}° {form}, {longitude}° {rng.choice('EW')}"
    return written, str(-latitude if form == "S" else latitude), form


def point_to_pair(rng: Random) -> Row:
    form = pick(rng, north_east=60, west=28, south=12)
    latitude = amount(rng, *((-50, -1) if form == "south" else (1, 65)), places=5)
    longitude = amount(rng, *((-125, -1) if form == "west" else (1, 150)), places=5)
    return f"POINT({longitude} {latitude})", f"{latitude}, {longitude}", form


def match_winner(rng: Random) -> Row:
    home, away = rng.sample(CITIES + LONG_CITIES, 2)
    scored, conceded = rng.randint(0, 5), rng.randint(0, 4)
    form = "home" if scored > conceded else "away" if scored < conceded else "draw"
    winner = {"home": home, "away": away, "draw": "Draw"}[form]
    return f"{home} {scored}-{conceded} {away}", winner, form


def rounded_reading(rng: Random) -> Row:
    value = amount(rng, 0, 400, 3)
    return str(value), str(rounded(value, 1))
