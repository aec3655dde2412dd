"""The kinds of rows that may be read while developing."""

import random
from datetime import timedelta
from ipaddress import IPv4Address

from benchmarks.row_kinds import (
    Fields,
    Kind,
    Row,
    Years,
    closed_set,
    date_without_carry,
    digits,
    each,
    gs1_digit,
    is_balanced,
    is_like,
    luhn_digit,
    make_kind,
    next_month,
    people,
    word_list,
)

FIRSTS = word_list("""
    Alice Bruno Carla Daniel Elena Felix Greta Hassan Irene Jonas Karen Leon Marta Nadia Oscar
    Paula Rafael Sofia Tomas Ursula Victor Wanda Simon Helena Martin Dora
""")
LASTS = word_list("""
    Ashdale Brenton Calloway Dunmore Elverson Farrow Garland Holbeck Ingleby Jessop Kendrow
    Lindell Marwick Norcott Oakden Pellam Radmore Selwick Tarrant Upfield Vandell Westlow Yardell
    Corbin Denholm Fenner
""")
STREETS = word_list("""
    Maple Cedar Willow Harbor Meadow Orchard Juniper Linden Summit Chestnut Prospect Laurel Canyon
    Spruce Garden Hickory Valley Walnut Sunset Aspen Magnolia Ridge Poplar Forest
""")
TOWNS = word_list("""
    Fairmont Riverton Lakewood Ashford Belmore Milbrook Dalton Elmwood Granby Hartwell Kenmore
    Lorimer Newfield Oakton Pinedale Redvale Stanmore Thornton Weston Alderby Brayton Colfax
    Dunlow Edgemont
""")
SUFFIXES = ("St", "Ave", "Rd")
STATES = ("CA", "TX", "OR", "NY")
PRODUCTS = ("lamp", "desk", "chair", "shelf")
METHODS = ("GET", "POST", "PUT")
COUNTRIES = {
    "Paris": "France",
    "Lyon": "France",
    "Madrid": "Spain",
    "Seville": "Spain",
    "Rome": "Italy",
    "Oslo": "Norway",
}

YEARS = Years(2019, 2023)
ISO = r"\d{4}-\d\d-\d\d"
WORD = "[A-Z][a-z]+"
NAME = f"(?P<first>{WORD}) (?P<last>{WORD})"
LOG_TIME = "%d/%b/%Y:%H:%M:%S"


def _is_name(fields: Fields) -> bool:
    return is_like(fields["first"], FIRSTS) and is_like(fields["last"], LASTS)


def _email(first: str, last: str) -> str:
    return f"{first}.{last}@example.com".lower()


def _orders(rng: random.Random) -> list[Row]:
    customers = people(rng, FIRSTS, LASTS, 12)
    return [
        (str(rng.randint(10000, 99999)), f"{first} {last}", _email(first, last), product)
        for (first, last), product in zip(customers, closed_set(rng, PRODUCTS), strict=True)
    ]


def _two_dates(rng: random.Random) -> Row:
    start = YEARS.draw(rng)
    return f"{start:%Y-%m-%d} to {start + timedelta(days=rng.randint(1, 300)):%Y-%m-%d}"


def _log_lines(rng: random.Random) -> list[Row]:
    return [
        f"10.{rng.randrange(256)}.{rng.randrange(256)}.{rng.randint(1, 254)}"
        f" - [{YEARS.draw(rng):{LOG_TIME}}] {method} /item/{rng.randint(1, 999)}"
        for method in closed_set(rng, METHODS)
    ]


def _stay(rng: random.Random) -> Row:
    start = YEARS.draw(rng)
    return f"{start:%Y-%m-%d}", f"{start + timedelta(days=rng.randint(1, 60)):%Y-%m-%d}"


def _pages(rng: random.Random) -> Row:
    start = rng.randint(100, 800)
    return str(start), str(start + rng.randint(1, 150))


def _towns(rng: random.Random) -> list[Row]:
    return [
        (f"S{rng.randint(100, 999)}", town, COUNTRIES[town]) for town in closed_set(rng, COUNTRIES)
    ]


def _logins(rng: random.Random) -> list[Row]:
    return [(first, last, (first[0] + last).lower()) for first, last in people(rng, FIRSTS, LASTS)]


def _line_total(rng: random.Random) -> Row:
    count, price = rng.randint(2, 9), rng.randint(10, 99)
    return str(count), str(price), str(count * price)


def _card(rng: random.Random) -> Row:
    body = "4" + digits(rng, 14)
    return body + luhn_digit(body)


def _bar_code(rng: random.Random) -> Row:
    body = "20" + digits(rng, 10)
    return body + gs1_digit(body)


def _addresses(rng: random.Random) -> list[Row]:
    places = people(rng, STREETS, TOWNS)
    columns = zip(places, closed_set(rng, SUFFIXES), closed_set(rng, STATES), strict=True)
    return [
        f"{rng.randint(1, 999)} {street} {suffix}, {town}, {state}"
        for (street, town), suffix, state in columns
    ]


def _nested(rng: random.Random, depth: int) -> str:
    parts = [
        _nested(rng, depth - 1) if depth and rng.random() < 0.45 else rng.choice("abcde")
        for _ in range(rng.randint(1, 3))
    ]
    opener, closer = rng.choice(("()", "[]"))
    return opener + "".join(parts) + closer


KINDS: dict[str, Kind] = {
    "orders": make_kind(
        inputs=_orders,
        layout=(r"(?P<order>\d{5})", NAME, r"(?P<email>\S+)", "(?P<product>[a-z]+)"),
        holds=lambda f: (
            _is_name(f) and f["email"] == _email(f["first"], f["last"]) and f["product"] in PRODUCTS
        ),
        output=lambda f: f"{f['last']} #{f['order']}",
        secret=("first", "last", "email"),
    ),
    "full_names": make_kind(
        inputs=lambda rng: [" ".join(name) for name in people(rng, FIRSTS, LASTS)],
        layout=NAME,
        holds=_is_name,
        output=lambda f: f"{f['first'][0]}. {f['last']}",
        secret=("first", "last"),
    ),
    "two_dates": make_kind(
        inputs=each(_two_dates),
        layout=f"(?P<start>{ISO}) to (?P<end>{ISO})",
        holds=lambda f: YEARS.near(f["start"]) and YEARS.near(f["end"]) and f["start"] <= f["end"],
        output=lambda f: f["end"],
    ),
    "log_line": make_kind(
        inputs=_log_lines,
        layout=r"(?P<ip>10\.[\d.]+) - \[(?P<time>\d\d/[A-Z][a-z]{2}/\d{4}(?::[0-5]\d){3})\]"
        r" (?P<method>[A-Z]+) /item/\d{1,4}",
        holds=lambda f: (
            IPv4Address(f["ip"]).version == 4
            and YEARS.near(f["time"], LOG_TIME)
            and f["method"] in METHODS
        ),
        output=lambda f: f["time"][:11],
        secret=("ip",),
    ),
    "date_in_code": make_kind(
        inputs=each(lambda rng: f"INV_{YEARS.draw(rng):%Y%m%d}"),
        layout=r"INV_(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)",
        holds=lambda f: YEARS.near("{year}-{month}-{day}".format_map(f)),
        output="{year}-{month}-{day}".format_map,
    ),
    "twelve_hour_time": make_kind(
        inputs=each(
            lambda rng: f"{rng.randint(1, 12)}:{rng.randrange(60):02} {rng.choice(('AM', 'PM'))}"
        ),
        layout=r"(?P<hour>[1-9]|1[0-2]):(?P<minute>[0-5]\d) (?P<half>AM|PM)",
        holds=lambda f: True,
        output=lambda f: f"{f['hour']}.{f['minute']}{f['half'].lower()}",
    ),
    "plus_one_month": make_kind(
        inputs=each(lambda rng: date_without_carry(rng, YEARS)),
        layout=f"(?P<date>{ISO})",
        holds=lambda f: YEARS.near(f["date"]),
        output=lambda f: next_month(f["date"]),
    ),
    "start_and_end_dates": make_kind(
        inputs=each(_stay),
        layout=(f"(?P<start>{ISO})", f"(?P<end>{ISO})"),
        holds=lambda f: YEARS.near(f["start"]) and YEARS.near(f["end"]) and f["start"] <= f["end"],
        output="{start}/{end}".format_map,
    ),
    "start_and_end_numbers": make_kind(
        inputs=each(_pages),
        layout=(r"(?P<start>[1-9]\d{1,3})", r"(?P<end>[1-9]\d{1,3})"),
        holds=lambda f: int(f["start"]) <= int(f["end"]),
        output="pp. {start}-{end}".format_map,
    ),
    "town_and_country": make_kind(
        inputs=_towns,
        layout=(r"(?P<shop>S\d{3})", f"(?P<town>{WORD})", f"(?P<country>{WORD})"),
        holds=lambda f: COUNTRIES.get(f["town"]) == f["country"],
        output=lambda f: f"{f['shop']} {f['town'].upper()}",
    ),
    "derived_text": make_kind(
        inputs=_logins,
        layout=(f"(?P<first>{WORD})", f"(?P<last>{WORD})", "(?P<login>[a-z]+)"),
        holds=lambda f: _is_name(f) and f["login"] == (f["first"][0] + f["last"]).lower(),
        output="{last}, {first}".format_map,
        secret=("first", "last", "login"),
    ),
    "derived_number": make_kind(
        inputs=each(_line_total),
        layout=(r"(?P<count>\d{1,2})", r"(?P<price>[1-9]\d{0,2})", r"(?P<total>0|[1-9]\d*)"),
        holds=lambda f: int(f["count"]) * int(f["price"]) == int(f["total"]),
        output="{count} x {price}".format_map,
    ),
    "luhn_card": make_kind(
        inputs=each(_card),
        layout=r"(?P<card>4\d{15})",
        holds=lambda f: f["card"][-1] == luhn_digit(f["card"][:-1]),
        output=lambda f: f"**** {f['card'][-4:]}",
        secret=("card",),
    ),
    "bar_code": make_kind(
        inputs=each(_bar_code),
        layout=r"(?P<code>20\d{11})",
        holds=lambda f: f["code"][-1] == gs1_digit(f["code"][:-1]),
        output=lambda f: f"{f['code'][:7]}-{f['code'][7:]}",
    ),
    "street_address": make_kind(
        inputs=_addresses,
        layout=rf"[1-9]\d{{0,3}} (?P<street>{WORD}) (?P<suffix>{WORD}), (?P<town>{WORD}),"
        " (?P<state>[A-Z]{2})",
        holds=lambda f: (
            is_like(f["street"], STREETS)
            and is_like(f["town"], TOWNS)
            and f["suffix"] in SUFFIXES
            and f["state"] in STATES
        ),
        output=lambda f: f["town"],
        secret=("street", "town"),
    ),
    "brackets": make_kind(
        inputs=each(lambda rng: _nested(rng, 3)),
        layout=r"(?P<text>[a-z()\[\]]+)",
        holds=lambda f: is_balanced(f["text"]) and not f["text"].isalpha(),
        output=lambda f: f["text"].upper(),
    ),
}
