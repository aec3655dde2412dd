"""The kinds of rows that are set aside as a test. Do not read this file while developing."""

import random
from datetime import datetime, timedelta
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
    is_balanced,
    is_like,
    luhn_digit,
    make_kind,
    next_month,
    people,
    word_list,
)

FIRSTS = word_list("""
    Amara Boris Celine Dimitar Edith Farid Gemma Hugo Imani Jasper Keiko Lorenzo Mirela Noor Otto
    Priya Rosalind Stefan Talia Umberto Vera Walter Yusuf Zelda Conrad Bettina
""")
LASTS = word_list("""
    Abrenko Baldovin Castrell Dorvane Estravo Fontarel Galvetti Hanamori Ivarsen Jandric Kovalin
    Lumbardo Mirzane Nakolu Orvath Pradesco Rinaldo Sorvik Tellander Urbanek Valmont Wexford
    Zandor Belkin Demirel Okandu
""")
STREETS = word_list("""
    Abbey Bramble Chapel Drover Ferry Glebe Heather Kestrel Lantern Manor Nettle Paddock Quarry
    Rectory Saddler Tanner Vicarage Warren Beacon Cobbler Foundry Granary Heron Mill
""")
TOWNS = word_list("""
    Amberley Bexcombe Carwick Dunstow Eversham Foxby Garsdon Hexley Ilbury Kelstow Ludwell
    Marlbury Netherby Ormsley Penwick Rushden Selcombe Tadbury Ulverby Wendham Aldmere Brinton
    Cotham Dorwell
""")
SUFFIXES = ("Lane", "Road", "Close", "Way")
STATUSES = ("paid", "shipped", "returned")
RESULTS = ("accepted", "refused", "dropped")
DEPARTMENTS = ("Finance", "Legal", "Support", "Design")
COUNTRIES = {"Osaka": "JP", "Kyoto": "JP", "Lima": "PE", "Toronto": "CA", "Calgary": "CA"}

YEARS = Years(2008, 2014)
ISO = r"\d{4}-\d\d-\d\d"
WORD = "[A-Z][a-z]+"
CLOCK = r"(?:[01]\d|2[0-3]):[0-5]\d"
DOTTED = "%d.%m.%Y"
SLASHED = "%m/%d/%Y"


def _is_name(fields: Fields) -> bool:
    return is_like(fields["first"], FIRSTS) and is_like(fields["last"], LASTS)


def _in_order(fields: Fields, form: str) -> bool:
    start, end = fields["start"], fields["end"]
    return (
        YEARS.near(start, form)
        and YEARS.near(end, form)
        and datetime.strptime(start, form) <= datetime.strptime(end, form)
    )


def _email(first: str, last: str) -> str:
    return f"{last}_{first[0]}@example.org".lower()


def _orders(rng: random.Random) -> list[Row]:
    customers = people(rng, FIRSTS, LASTS, 10)
    return [
        (_email(first, last), f"{last}, {first}", f"${rng.uniform(10, 400):.2f}", status)
        for (first, last), status in zip(customers, closed_set(rng, STATUSES), strict=True)
    ]


def _full_names(rng: random.Random) -> list[Row]:
    return [
        f"{first} {rng.choice('ABCDEFGHJKLMNPRST')}. {last}"
        for first, last in people(rng, FIRSTS, LASTS)
    ]


def _two_dates(rng: random.Random) -> Row:
    start = YEARS.draw(rng)
    end = start + timedelta(days=rng.randint(7, 120))
    return f"issued {start:{DOTTED}}, due {end:{DOTTED}}"


def _log_lines(rng: random.Random) -> list[Row]:
    return [
        f"{YEARS.draw(rng):%Y-%m-%dT%H:%M:%S}Z {result}"
        f" src=192.168.{rng.randrange(256)}.{rng.randint(1, 254)} port={rng.randint(1024, 9999)}"
        for result in closed_set(rng, RESULTS)
    ]


def _appointment(rng: random.Random) -> Row:
    half = rng.choice(("am", "pm"))
    return f"Room {rng.randint(10, 99)} at {rng.randint(1, 12):02}:{rng.randrange(60):02}{half}"


def _loan(rng: random.Random) -> Row:
    start = YEARS.draw(rng)
    end = start + timedelta(days=rng.randint(2, 200))
    return f"L-{digits(rng, 4)}", f"{start:{SLASHED}}", f"{end:{SLASHED}}"


def _shift(rng: random.Random) -> Row:
    start = rng.randrange(6 * 60, 17 * 60)
    end = start + rng.randint(20, 6 * 60)
    return f"{start // 60:02}:{start % 60:02}", f"{end // 60:02}:{end % 60:02}"


def _towns(rng: random.Random) -> list[Row]:
    return [
        (COUNTRIES[town], f"{rng.randint(2, 480)} kg", town) for town in closed_set(rng, COUNTRIES)
    ]


def _badge(department: str, number: str) -> str:
    return f"{department[:3].upper()}-{number}"


def _badges(rng: random.Random) -> list[Row]:
    columns = zip(closed_set(rng, DEPARTMENTS), rng.sample(range(1000, 10000), 20), strict=True)
    return [(_badge(name, str(number)), name, str(number)) for name, number in columns]


def _weights(rng: random.Random) -> Row:
    net, tare = rng.randint(100, 800), rng.randint(10, 99)
    return str(net + tare), str(tare), str(net)


def _card(rng: random.Random) -> Row:
    body = "5" + digits(rng, 14)
    number = body + luhn_digit(body)
    return " ".join(number[start : start + 4] for start in range(0, 16, 4))


def _passes_luhn(card: str) -> bool:
    return card[-1] == luhn_digit(card[:-1].replace(" ", ""))


def _isbn_digit(body: str) -> str:
    return "0123456789X"[sum(place * int(digit) for place, digit in enumerate(body, 1)) % 11]


def _isbn(rng: random.Random) -> Row:
    body = "0" + digits(rng, 8)
    return f"{body[0]}-{body[1:4]}-{body[4:]}-{_isbn_digit(body)}"


def _addresses(rng: random.Random) -> list[Row]:
    columns = zip(people(rng, STREETS, TOWNS), closed_set(rng, SUFFIXES), strict=True)
    return [
        f"Flat {rng.randint(1, 9)}, {rng.randint(1, 180)} {street} {suffix}, {town.upper()}"
        for (street, town), suffix in columns
    ]


def _expression(rng: random.Random, depth: int) -> str:
    left, right = (
        f"({_expression(rng, depth - 1)})" if depth and rng.random() < 0.55 else rng.choice("wxyz")
        for _ in range(2)
    )
    return left + rng.choice("+-*") + right


KINDS: dict[str, Kind] = {
    "orders": make_kind(
        inputs=_orders,
        layout=(
            r"(?P<email>\S+)",
            f"(?P<last>{WORD}), (?P<first>{WORD})",
            r"(?P<amount>\$\d{1,3}\.\d\d)",
            "(?P<status>[a-z]+)",
        ),
        holds=lambda f: (
            _is_name(f) and f["email"] == _email(f["first"], f["last"]) and f["status"] in STATUSES
        ),
        output="{first}: {amount}".format_map,
        secret=("first", "last", "email"),
    ),
    "full_names": make_kind(
        inputs=_full_names,
        layout=rf"(?P<first>{WORD}) (?P<middle>[A-Z])\. (?P<last>{WORD})",
        holds=_is_name,
        output=lambda f: f["first"][0] + f["middle"] + f["last"][0],
        secret=("first", "last"),
    ),
    "two_dates": make_kind(
        inputs=each(_two_dates),
        layout=r"issued (?P<start>\d\d\.\d\d\.\d{4}), due (?P<end>\d\d\.\d\d\.\d{4})",
        holds=lambda f: _in_order(f, DOTTED),
        output=lambda f: f["start"].replace(".", "/"),
    ),
    "log_line": make_kind(
        inputs=_log_lines,
        layout=rf"(?P<date>{ISO})T{CLOCK}:[0-5]\dZ (?P<result>[a-z]+)"
        r" src=(?P<ip>192\.168\.[\d.]+) port=\d{3,5}",
        holds=lambda f: (
            IPv4Address(f["ip"]).version == 4 and YEARS.near(f["date"]) and f["result"] in RESULTS
        ),
        output=lambda f: f["ip"],
        secret=("ip",),
    ),
    "date_in_code": make_kind(
        inputs=each(lambda rng: f"scan-{YEARS.draw(rng):%d%m%Y}-{digits(rng, 3)}.pdf"),
        layout=r"scan-(?P<day>\d\d)(?P<month>\d\d)(?P<year>\d{4})-\d{3}\.pdf",
        holds=lambda f: YEARS.near("{year}-{month}-{day}".format_map(f)),
        output="{day}/{month}/{year}".format_map,
    ),
    "twelve_hour_time": make_kind(
        inputs=each(_appointment),
        layout=r"Room \d{1,3} at (?P<time>(?:0[1-9]|1[0-2]):[0-5]\d)(?P<half>am|pm)",
        holds=lambda f: True,
        output=lambda f: f"{f['time']} {f['half'].upper()}",
    ),
    "plus_one_month": make_kind(
        inputs=each(lambda rng: f"billed {date_without_carry(rng, YEARS)}"),
        layout=f"billed (?P<date>{ISO})",
        holds=lambda f: YEARS.near(f["date"]),
        output=lambda f: next_month(f["date"]),
    ),
    "start_and_end_dates": make_kind(
        inputs=each(_loan),
        layout=(r"(?P<loan>L-\d{4})", r"(?P<start>\d\d/\d\d/\d{4})", r"(?P<end>\d\d/\d\d/\d{4})"),
        holds=lambda f: _in_order(f, SLASHED),
        output="{loan} until {end}".format_map,
    ),
    "start_and_end_numbers": make_kind(
        inputs=each(_shift),
        layout=(f"(?P<start>{CLOCK})", f"(?P<end>{CLOCK})"),
        holds=lambda f: f["start"] <= f["end"],
        output="{start}-{end}".format_map,
    ),
    "town_and_country": make_kind(
        inputs=_towns,
        layout=("(?P<country>[A-Z]{2})", r"(?P<weight>\d{1,3} kg)", f"(?P<town>{WORD})"),
        holds=lambda f: COUNTRIES.get(f["town"]) == f["country"],
        output="{weight} to {town}".format_map,
    ),
    "derived_text": make_kind(
        inputs=_badges,
        layout=(r"(?P<badge>\S+)", f"(?P<department>{WORD})", r"(?P<number>\d{4})"),
        holds=lambda f: (
            f["department"] in DEPARTMENTS and f["badge"] == _badge(f["department"], f["number"])
        ),
        output=lambda f: f"{f['department'].lower()}/{f['number']}",
    ),
    "derived_number": make_kind(
        inputs=each(_weights),
        layout=(r"(?P<gross>[1-9]\d{0,3})", r"(?P<tare>[1-9]\d{0,2})", r"(?P<net>[1-9]\d{0,3})"),
        holds=lambda f: int(f["gross"]) - int(f["tare"]) == int(f["net"]),
        output="{net} of {gross}".format_map,
    ),
    "luhn_card": make_kind(
        inputs=each(_card),
        layout=r"(?P<card>5\d{3}(?: \d{4}){3})",
        holds=lambda f: _passes_luhn(f["card"]),
        output=lambda f: f"{f['card'][:4]}...{f['card'][-4:]}",
        secret=("card",),
    ),
    "bar_code": make_kind(
        inputs=each(_isbn),
        layout=r"0-(?P<publisher>\d{3})-(?P<title>\d{5})-(?P<check>[\dX])",
        holds=lambda f: f["check"] == _isbn_digit("0" + f["publisher"] + f["title"]),
        output="{publisher}/{title}".format_map,
    ),
    "street_address": make_kind(
        inputs=_addresses,
        layout=rf"Flat \d, (?P<number>[1-9]\d{{0,2}}) (?P<street>{WORD}) (?P<suffix>{WORD}),"
        " (?P<town>[A-Z]+)",
        holds=lambda f: (
            is_like(f["street"], STREETS) and is_like(f["town"], TOWNS) and f["suffix"] in SUFFIXES
        ),
        output="{number} {street} {suffix}".format_map,
        secret=("street", "town"),
    ),
    "brackets": make_kind(
        inputs=each(lambda rng: f"r{rng.randint(10, 99)}={{{_expression(rng, 2)}}}"),
        layout=r"r\d\d=(?P<text>[a-z+*(){}-]+)",
        holds=lambda f: is_balanced(f["text"]) and "{" in f["text"],
        output=lambda f: f["text"],
    ),
}
