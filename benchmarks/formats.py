"""Formats that people's inputs have, each with a generator, a validator and a function to learn.

The validators share no code with the input model. Those in `SET_ASIDE` are a test set: the model
was not changed in answer to its results on those.
"""

import datetime
import ipaddress
import itertools
import random
import re
import string
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from parametric_aug.examples import Pair, Tokens

_NAMES = """
Ada Bruno Chidi Dana Elif Farid Grace Hiro Ines Jonas Kavya Luis Maren Noor Omar Priya Quinn Rosa
Sven Tariq Uma Viktor Wanda Xavier Yuki Zofia Anders Beatriz

Abbott Berg Castillo Diallo Eriksen Fontaine Gupta Haddad Ito Jansen Kowalski Lindqvist Moreau Novak
Ortiz Petrov Rossi Sato Torres Usman Vogel Weber Yilmaz
"""
_FIRST, _LAST = (names.split() for names in _NAMES.split("\n\n"))
_MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"]
_ROOMS = ["kitchen", "hall", "garage", "bedroom", "office"]
_CITIES = ["oslo", "lima", "cairo", "delhi", "quito", "perth"]
_COLOURS = ["red", "green", "blue", "black"]
_COLUMNS = ["name", "city", "age", "salary"]
_SQL = {"show": "SELECT", "of": "FROM", "with": "WHERE", "above": ">"}
_SQL |= {"how": "SELECT", "many": "COUNT FROM"}


class Format(NamedTuple):
    """Inputs of one kind, and a function of them."""

    generate: Callable[[random.Random], Sequence[Any]]
    is_valid: Callable[[Any], object]
    function: Callable[[list[Any]], Sequence[Any]]

    def inputs(self, rng: random.Random, count: int) -> list[Tokens]:
        """Returns `count` real inputs, which may repeat."""
        return [tuple(self.generate(rng)) for _ in range(count)]

    def examples(self, rng: random.Random, count: int) -> list[Pair]:
        """Returns `count` real examples."""
        return [(x, tuple(self.function(list(x)))) for x in self.inputs(rng, count)]


def _text(expression: str, glue: str = "") -> Callable[[Tokens], object]:
    return lambda x: re.fullmatch(expression, glue.join(map(str, x)))


def _parses(parse: Callable[[str], object], expression: str) -> Callable[[Tokens], bool]:
    def is_valid(x: Tokens) -> bool:
        try:
            return bool(_text(expression)(x)) and parse("".join(x)) is not None
        except ValueError:
            return False

    return is_valid


def _date(layout: str, expression: str) -> Callable[[Tokens], bool]:
    return _parses(lambda text: datetime.datetime.strptime(text, layout), expression)


def _day(rng: random.Random) -> datetime.date:
    return datetime.date(1970, 1, 1) + datetime.timedelta(rng.randrange(22_000))


def _named_month(rng: random.Random) -> str:
    day = _day(rng)
    return f"{day.day} {_MONTHS[day.month - 1]} {day.year}"


def _some(rng: random.Random, tokens: str, low: int, high: int = 0) -> str:
    return "".join(rng.choices(tokens, k=rng.randint(low, high or low)))


def _word(rng: random.Random) -> str:
    return _some(rng, string.ascii_lowercase, 3, 7)


def _before(token: Any) -> Callable[[list[Any]], list[Any]]:
    return lambda x: x[: x.index(token)]


def _after(token: Any) -> Callable[[list[Any]], list[Any]]:
    return lambda x: x[x.index(token) + 1 :]


def _without(token: Any) -> Callable[[list[Any]], list[Any]]:
    return lambda x: [other for other in x if other != token]


def _reversed(x: list[Any]) -> list[Any]:
    return x[::-1]


def _interval(rng: random.Random) -> str:
    return "{}-{}".format(*sorted(rng.sample(range(1, 500), 2)))


def _is_interval(x: Tokens) -> bool:
    ends = re.fullmatch(r"([1-9]\d*)-([1-9]\d*)", "".join(x))
    return bool(ends and int(ends[1]) < int(ends[2]))


def _sum(rng: random.Random) -> str:
    terms = [rng.choice("+-*") + str(rng.randint(1, 99)) for _ in range(rng.randint(2, 5))]
    return "".join(terms)[1:]


def _home(rng: random.Random) -> list[str]:
    room = rng.choice(_ROOMS)
    return rng.choice(
        [
            f"turn {rng.choice(['on', 'off'])} the {room} light",
            f"set the {room} to {rng.randint(15, 25)}",
            f"is the {room} door locked",
        ]
    ).split()


def _flight(rng: random.Random) -> list[str]:
    return "fly from {} to {} on {}".format(*rng.sample(_CITIES, 2), rng.choice(_MONTHS)).split()


def _is_flight(x: Tokens) -> bool:
    city = "|".join(_CITIES)
    return bool(_text(rf"fly from ({city}) to (?!\1)({city}) on ({'|'.join(_MONTHS)})", " ")(x))


def _moves(rng: random.Random) -> list[str]:
    ways = rng.choices(["left", "right", "up", "down"], k=rng.randint(1, 4))
    return " then ".join(f"go {way} {rng.randint(1, 9)}" for way in ways).split()


def _order(rng: random.Random) -> list[str]:
    colour = [rng.choice(_COLOURS)] * rng.randint(0, 1)
    item = rng.choice(["pens", "cups", "hats"])
    return ["buy", str(rng.randint(2, 30)), *colour, item, *["today"] * rng.randint(0, 1)]


def _row(rng: random.Random, runs: Sequence[tuple[int, int]], spare: int = 8) -> list[int]:
    """Sets runs, each a colour and a length, on a background of 0 with gaps between them."""
    gaps = [0, *[1] * (len(runs) - 1), 0]
    for _ in range(rng.randint(spare // 2, spare)):
        gaps[rng.randrange(len(gaps))] += 1
    row = [0] * gaps[0]
    for (colour, size), gap in zip(runs, gaps[1:], strict=True):
        row += [colour] * size + [0] * gap
    return row


def _objects(check: Callable[[list[int], list[int]], object]) -> Callable[[Tokens], object]:
    """Returns a validator that passes the colours and lengths of a row's objects to `check`."""

    def is_valid(x: Tokens) -> object:
        runs = [(colour, len(list(run))) for colour, run in itertools.groupby(x) if colour]
        return check([colour for colour, _ in runs], [size for _, size in runs])

    return is_valid


def _noisy_block(rng: random.Random) -> list[int]:
    colour, sizes = rng.randint(1, 9), [rng.randint(4, 7), *[1] * rng.randint(1, 3)]
    return _row(rng, [(colour, size) for size in rng.sample(sizes, len(sizes))])


def _block_and_marker(rng: random.Random) -> list[int]:
    return _row(rng, [(rng.randint(1, 8), rng.randint(2, 5)), (9, 1)])


def _stutter(rng: random.Random) -> str:
    letters = [rng.choice("abcdef")]
    for _ in range(rng.randint(2, 4)):
        letters.append(rng.choice([letter for letter in "abcdef" if letter != letters[-1]]))
    return "".join(letter * rng.randint(2, 4) for letter in letters)


def _groups(rng: random.Random) -> list[int]:
    groups = [rng.choices(range(1, 10), k=rng.randint(2, 4)) for _ in range(rng.randint(2, 4))]
    return [token for group in groups for token in (0, *group)][1:]


def _brackets(rng: random.Random, pairs: int) -> str:
    inside = rng.randrange(pairs) if pairs else 0
    return f"({_brackets(rng, inside)}){_brackets(rng, pairs - 1 - inside)}" if pairs else ""


def _is_balanced(x: Tokens) -> bool:
    depths = list(itertools.accumulate({"(": 1, ")": -1}[token] for token in x))
    return min(depths) == depths[-1] == 0


def _reminder(rng: random.Random) -> list[str]:
    when = rng.choice([f"at {rng.randint(1, 12)} {rng.choice(['am', 'pm'])}", "tomorrow"])
    verb = rng.choice(["", "please "]) + rng.choice(["call", "text"])
    return f"{verb} {rng.choice(_FIRST)} {when}".split()


def _recipe(rng: random.Random) -> list[str]:
    foods = rng.choices(["rice", "salt", "oil"], k=rng.randint(1, 3))
    parts = (f"{rng.randint(2, 9)} {rng.choice(['cups', 'spoons'])} {food}" for food in foods)
    return f"add {' and '.join(parts)}".split()


def _framed_block(rng: random.Random) -> list[int]:
    frame, inside = rng.sample(range(1, 10), 2)
    return _placed(rng, [frame, *[inside] * rng.randint(2, 6), frame])


def _equal_blocks(rng: random.Random) -> list[int]:
    size = rng.randint(2, 5)
    return _row(rng, [(colour, size) for colour in rng.sample(range(1, 10), 2)])


def _phone(rng: random.Random) -> str:
    layout = rng.choice(["{}.{}.{}", "{} {} {}", "({}) {}-{}"])
    return layout.format(*(_some(rng, string.digits, size) for size in (3, 3, 4)))


def _query(rng: random.Random) -> list[str]:
    table, column = rng.choice(["users", "staff", "orders"]), rng.choice(_COLUMNS)
    condition = f"with {rng.choice(_COLUMNS[2:])} above {rng.randint(1, 99)}"
    forms = [
        f"how many {table}",
        f"show {column} of {table}",
        f"show {column} of {table} {condition}",
    ]
    return rng.choices(forms, [1, 2, 3])[0].split()


def _placed(rng: random.Random, middle: list[int]) -> list[int]:
    spare = rng.randint(10, 16) - len(middle)
    left = rng.randint(0, max(spare, 0))
    return [0] * left + middle + [0] * (spare - left)


def _two_pixels(rng: random.Random) -> list[int]:
    colour = rng.randint(1, 9)
    return _placed(rng, [colour, *[0] * rng.randint(1, 3), colour])


def _block_and_speck(rng: random.Random) -> list[int]:
    colour = rng.randint(1, 9)
    middle = [colour] * rng.randint(3, 5) + [0] * rng.randint(1, 4) + [colour]
    return _placed(rng, middle[:: rng.choice([1, -1])])


_UPPER, _DIGITS = string.ascii_uppercase, string.digits

FORMATS: dict[str, Format] = {
    "iso_date": Format(
        lambda r: _day(r).isoformat(),
        _date("%Y-%m-%d", r"\d{4}-\d\d-\d\d"),
        lambda x: [*x[8:], ".", *x[5:7], ".", *x[:4]],
    ),
    "clock": Format(
        lambda r: f"{r.randint(1, 12)}:{r.randrange(60):02} {r.choice(['AM', 'PM'])}",
        _text(r"([1-9]|1[0-2]):[0-5]\d [AP]M"),
        _before(" "),
    ),
    "timestamp": Format(
        lambda r: f"{_day(r)}T{r.randrange(24):02}:{r.randrange(60):02}Z",
        _date("%Y-%m-%dT%H:%MZ", r"\d{4}-\d\d-\d\dT\d\d:\d\dZ"),
        lambda x: x[11:16],
    ),
    "named_month": Format(
        _named_month,
        _text(rf"([1-9]|[12]\d|3[01]) ({'|'.join(_MONTHS)}) (19|20)\d\d"),
        lambda x: x[-8:],
    ),
    "compact_date": Format(
        lambda r: _day(r).strftime("%Y%m%d"),
        _date("%Y%m%d", r"\d{8}"),
        lambda x: [*x[:4], "-", *x[4:6]],
    ),
    "two_date_styles": Format(
        lambda r: _day(r).strftime(r.choice(["%d.%m.%Y", "%Y/%m/%d"])),
        lambda x: (
            _date("%d.%m.%Y", r"\d\d\.\d\d\.\d{4}")(x) or _date("%Y/%m/%d", r"\d{4}/\d\d/\d\d")(x)
        ),
        _reversed,
    ),
    "email": Format(
        lambda r: (
            f"{r.choice(_FIRST)}.{r.choice(_LAST)}@example.{r.choice(['com', 'org', 'net'])}"
        ).lower(),
        _text(r"[a-z]+\.[a-z]+@example\.(com|org|net)"),
        _before("@"),
    ),
    "surname_first": Format(
        lambda r: (
            f"{r.choice(_LAST)}, {r.choice(_FIRST)}" + r.choice(["", f" {r.choice(_UPPER)}."])
        ),
        _text(r"[A-Z][a-z]+, [A-Z][a-z]+( [A-Z]\.)?"),
        _before(","),
    ),
    "file_path": Format(
        lambda r: (
            "".join(f"/{_word(r)}" for _ in range(r.randint(1, 3)))
            + r.choice([".py", ".txt", ".md"])
        ),
        _text(r"(/[a-z]+)+\.(py|txt|md)"),
        _after("."),
    ),
    "ip_address": Format(
        lambda r: str(ipaddress.IPv4Address(r.getrandbits(32))),
        _parses(ipaddress.IPv4Address, r"[\d.]+"),
        _before("."),
    ),
    "price": Format(
        lambda r: f"${10 ** r.uniform(1, 7):,.2f}",
        _text(r"\$[1-9]\d{0,2}(,\d{3})*\.\d\d"),
        _without(","),
    ),
    "number_plate": Format(
        lambda r: f"{_some(r, _UPPER, 2)}{_some(r, _DIGITS, 2)} {_some(r, _UPPER, 3)}",
        _text(r"[A-Z]{2}\d\d [A-Z]{3}"),
        _without(" "),
    ),
    "hex_colour": Format(
        lambda r: f"#{r.getrandbits(24):06x}", _text(r"#[0-9a-f]{6}"), lambda x: x[3:5]
    ),
    "settings": Format(
        lambda r: ";".join(f"{_word(r)}={r.randrange(100)}" for _ in range(r.randint(1, 4))),
        _text(r"[a-z]+=(0|[1-9]\d?)(;[a-z]+=(0|[1-9]\d?))*"),
        _before("="),
    ),
    "version": Format(
        lambda r: (
            f"v{r.randrange(4)}.{r.randrange(20)}.{r.randrange(10)}" + r.choice(["", "", "-rc"])
        ),
        _text(r"v\d\.(\d|1\d)\.\d(-rc)?"),
        lambda x: x[1:],
    ),
    "page_range": Format(_interval, _is_interval, _after("-")),
    "arithmetic": Format(_sum, _text(r"[1-9]\d?([-+*][1-9]\d?)+"), _reversed),
    "record": Format(
        lambda r: f"{r.choice(_FIRST)} {r.choice(_LAST)},{r.randint(18, 80)},{r.choice(_CITIES)}",
        _text(rf"[A-Z][a-z]+ [A-Z][a-z]+,[1-9]\d,({'|'.join(_CITIES)})"),
        _before(","),
    ),
    "home_command": Format(
        _home,
        _text(
            "turn (on|off) the (R) light|set the (R) to \\d+|is the (R) door locked".replace(
                "R", "|".join(_ROOMS)
            ),
            " ",
        ),
        _without("the"),
    ),
    "flight": Format(_flight, _is_flight, lambda x: [x[2], x[4]]),
    "shopping": Format(
        _order,
        _text(rf"buy \d+ (({'|'.join(_COLOURS)}) )?(pens|cups|hats)( today)?", " "),
        lambda x: x[1:],
    ),
    "moves": Format(
        _moves,
        _text(r"go (left|right|up|down) \d( then go (left|right|up|down) \d)*", " "),
        _without("go"),
    ),
    "one_block": Format(
        lambda r: _row(r, [(r.randint(1, 9), r.randint(2, 6))], 12),
        _objects(lambda colours, sizes: len(sizes) == 1 and sizes[0] > 1),
        lambda x: [x[-1], *x[:-1]],
    ),
    "block_and_marker": Format(
        _block_and_marker,
        _objects(lambda c, sizes: len(c) == 2 and c[0] != 9 == c[1] and sizes[0] > sizes[1] == 1),
        _reversed,
    ),
    "noisy_block": Format(
        _noisy_block,
        _objects(
            lambda c, s: len(set(c)) == 1 < len(s) and max(s) > 3 and s.count(1) == len(s) - 1
        ),
        _without(0),
    ),
    "coloured_blocks": Format(
        lambda r: _row(r, [(c, r.randint(1, 4)) for c in r.sample(range(1, 10), r.randint(2, 4))]),
        _objects(lambda colours, sizes: 1 < len(colours) == len(set(colours))),
        lambda x: [colour for colour in dict.fromkeys(x) if colour],
    ),
    "unequal_blocks": Format(
        lambda r: _row(r, [(1, size) for size in r.sample(range(1, 7), 3)]),
        _objects(lambda colours, sizes: colours == [1, 1, 1] and len(set(sizes)) == 3),
        _reversed,
    ),
    "stutter": Format(
        _stutter,
        _text(r"(([a-f])\2{1,3}(?!\2))+"),
        lambda x: [letter for letter, _ in itertools.groupby(x)],
    ),
    "sorted": Format(
        lambda r: sorted(r.choices(range(30), k=r.randint(3, 9))),
        lambda x: list(x) == sorted(x),
        lambda x: list(dict.fromkeys(x)),
    ),
    "no_repeats": Format(
        lambda r: r.sample(range(12), r.randint(3, 8)), lambda x: len(set(x)) == len(x), sorted
    ),
    "groups": Format(_groups, _text(r"[1-9]{2,4}(0[1-9]{2,4})+"), _before(0)),
    "brackets": Format(
        lambda r: _brackets(r, r.randint(3, 7)), _is_balanced, lambda x: x[: len(x) // 2]
    ),
    "keys_and_values": Format(
        lambda r: [
            t for _ in range(r.randint(2, 5)) for t in (r.randrange(5), r.randrange(10, 40))
        ],
        _text(r"[0-4] [1-3]\d( [0-4] [1-3]\d)*", " "),
        lambda x: x[1::2],
    ),
    "url": Format(
        lambda r: (
            f"http{r.choice(['', 's'])}://{_word(r)}.example/{_word(r)}?id={r.randint(1, 999)}"
        ),
        _text(r"https?://[a-z]+\.example/[a-z]+\?id=[1-9]\d*"),
        _after("="),
    ),
    "log_line": Format(
        lambda r: f"[{r.choice(['INFO', 'WARN', 'ERROR'])}] {_word(r)} took {r.randint(1, 900)}ms",
        _text(r"\[(INFO|WARN|ERROR)\] [a-z]+ took [1-9]\d*ms"),
        _after(" "),
    ),
    "point": Format(
        lambda r: f"({r.uniform(-90, 90):.1f}, {r.uniform(-90, 90):.1f})",
        _text(r"\(-?(0|[1-9]\d?)\.\d, -?(0|[1-9]\d?)\.\d\)"),
        _after(" "),
    ),
    "camel_case": Format(
        lambda r: _word(r) + "".join(_word(r).title() for _ in range(r.randint(1, 3))),
        _text(r"[a-z]+([A-Z][a-z]+)+"),
        lambda x: x[:3],
    ),
    "reminder": Format(
        _reminder,
        _text(r"(please )?(call|text) [A-Z][a-z]+( at \d+ (am|pm)| tomorrow)", " "),
        lambda x: x[-2:],
    ),
    "recipe": Format(
        _recipe,
        _text(r"add \d (cups|spoons) (rice|salt|oil)( and \d (cups|spoons) (rice|salt|oil))*", " "),
        _without("and"),
    ),
    "framed_block": Format(_framed_block, _text(r"0*([1-9])(?!\1)([1-9])\2+\1[0]*"), _without(0)),
    "equal_blocks": Format(
        _equal_blocks,
        _objects(lambda c, s: len(c) == len(set(c)) == 2 and s[0] == s[1]),
        lambda x: [*x[1:], x[0]],
    ),
    "phone": Format(
        _phone,
        _text(r"\d{3}([. ])\d{3}\1\d{4}|\(\d{3}\) \d{3}-\d{4}"),
        lambda x: "{}{}{}-{}{}{}-{}{}{}{}".format(*filter(str.isdigit, x)),
    ),
    "initials": Format(
        lambda r: f"{r.choice(_FIRST)} {r.choice(_LAST)}",
        _text(r"[A-Z][a-z]+ [A-Z][a-z]+"),
        lambda x: [x[0], ".", x[x.index(" ") + 1], "."],
    ),
    "query": Format(
        _query,
        _text(
            r"how many T|show (name|city|age|salary) of T( with (age|salary) above \d+)?".replace(
                "T", "(users|staff|orders)"
            ),
            " ",
        ),
        lambda x: " ".join(_SQL.get(word, word) for word in x).split(),
    ),
    "fill_between": Format(
        _two_pixels,
        _objects(lambda colours, sizes: sizes == [1, 1] and colours[0] == colours[1]),
        lambda x: [min(max(x[: i + 1]), max(x[i:])) for i in range(len(x))],
    ),
    "remove_speck": Format(
        _block_and_speck,
        _objects(lambda c, s: len(c) == 2 and c[0] == c[1] and min(s) == 1 and max(s) > 2),
        lambda x: [t * (t in (*x[i - 1 : i], *x[i + 1 : i + 2])) for i, t in enumerate(x)],
    ),
}

SET_ASIDE = (
    *("timestamp", "two_date_styles", "file_path", "version", "record", "no_repeats", "url"),
    *("keys_and_values", "log_line", "point", "camel_case", "recipe", "framed_block"),
    "equal_blocks",
)
