"""Jobs on text like those that people do in spreadsheets, each as inputs and plain Python."""

import datetime as dt
import random
import re
import unicodedata
from collections.abc import Callable
from decimal import ROUND_HALF_UP, Decimal
from typing import Any

from benchmarks.scoring import Problem

_FIRST = "Ada Alan Grace Wei Priya Kenji Amara Lucas Olga Omar Zoë José Ingrid Tom Li Fatima Noor"
_LAST = "Byron Turing Hopper Chen Silva Tanaka Okafor Ivanova Haddad Müller García Ng Lindqvist Roy"
_WORDS = "red green apple river stone data cloud table night paper quick fox lamp north oak map tea"
_PLACES = "Oslo,Lima,New York,Cape Town,Delhi,San Luis Obispo,Perth,Addis Ababa,Quito,Hanoi"
_STATES = {"CA": "California", "NY": "New York", "TX": "Texas"}

Draw = Callable[[random.Random], Any]


def _one(options: str, separator: str = " ") -> Draw:
    return lambda rng: rng.choice(options.split(separator))


def _number(low: int, high: int, width: int = 0) -> Draw:
    return lambda rng: str(rng.randint(low, high)).zfill(width)


def _some(draw: Draw, separator: str, low: int, high: int) -> Draw:
    return lambda rng: separator.join(draw(rng) for _ in range(rng.randint(low, high)))


def _template(text: str, *draws: Draw) -> Draw:
    return lambda rng: text.format(*(draw(rng) for draw in draws))


def _either(*draws: Draw) -> Draw:
    return lambda rng: rng.choice(draws)(rng)


def _columns(*draws: Draw) -> Draw:
    return lambda rng: [draw(rng) for draw in draws]


def _decimal(high: int, places: int) -> Draw:
    return lambda rng: str(Decimal(rng.randrange(high * 10**places)).scaleb(-places))


def _date(layout: str) -> Draw:
    start = dt.datetime(1970, 1, 1)
    return lambda rng: (start + dt.timedelta(seconds=rng.randrange(2 * 10**9))).strftime(layout)


def _redate(old: str, new: str, **shift: int) -> tuple[Draw, Callable[[str], str]]:
    def function(x: str) -> str:
        return (dt.datetime.strptime(x, old) + dt.timedelta(**shift)).strftime(new)

    return _date(old), function


def _rounded(value: Decimal | str, unit: str) -> Decimal:
    return Decimal(value).quantize(Decimal(unit), ROUND_HALF_UP)


def _found(pattern: str, index: int = 0) -> Callable[[str], str]:
    return lambda x: re.findall(pattern, x)[index]


def _unaccented(x: str) -> str:
    return unicodedata.normalize("NFD", x).encode("ascii", "ignore").decode()


first, last, word, place = _one(_FIRST), _one(_LAST), _one(_WORDS), _one(_PLACES, ",")
_few = _one("red green fox oak")
name = _template("{} {}", first, last)
long_name = _either(name, _template("{} {} {}", first, first, last))
odd_name = _either(long_name, _template("{} {}", first, _one("McAdam Lévi-Strauss O'Neil DiSalvo")))
words = _some(word, " ", 2, 5)
three, four = _number(0, 999, 3), _number(0, 9999, 4)
phone = _template("{}-{}-{}", three, three, four)
email = _template("{}.{}@{}.{}", word, word, word, _one("com org net co.uk"))
path = _template("/{}/{}.{}", _some(word, "/", 1, 4), word, _one("txt png json py"))
url = _template(
    "{}://{}{}.{}/{}", _one("http https"), _one("www. ", " "), word, _one("com org"), word
)
address = _template(
    "{} {} St, {}, {} {}", _number(1, 999), last, place, _one("CA NY TX"), _number(10000, 99999)
)
log = _template(
    "[{}] {} id={} took {}ms", _one("INFO WARN ERROR"), words, _number(1, 9999), _number(1, 500)
)
product = _template("{} ({} kg) ${}", words, _number(1, 40), _decimal(200, 2))
code = _template("{}{}", _some(_one("A B K X Z M"), "", 1, 3), _number(1, 99999))
spaced = _template(
    "{}{}{}", _one(", ,  ", ","), _some(_template("{}{}", word, _one(" ,  ", ",")), "", 1, 3), word
)
amount = _either(_decimal(100, 3), _decimal(100000, 2), _decimal(1000, 1))

EXERCISES: dict[str, tuple[Draw, Callable[[Any], str]]] = {
    "first name": (odd_name, lambda x: x.split()[0]),
    "last name": (odd_name, lambda x: x.split()[-1]),
    "last name first": (name, lambda x: ", ".join(x.split()[::-1])),
    "all initials": (odd_name, lambda x: "".join(part[0] for part in x.split())),
    "initial and surname": (odd_name, lambda x: f"{x[0]}. {x.split()[-1]}"),
    "dotted initials": (odd_name, lambda x: "".join(f"{part[0]}." for part in x.split())),
    "login": (name, lambda x: (x[0] + x.split()[1]).lower()),
    "title and surname": (name, lambda x: f"Dr. {x.split()[1].upper()}"),
    "join columns": (_columns(first, last), lambda x: f"{x[1]}, {x[0][0]}."),
    "address from columns": (
        _columns(first, last, word),
        lambda x: f"{x[0]}_{x[1]}@{x[2]}.org".lower(),
    ),
    "all but the last word": (words, lambda x: x.rsplit(" ", 1)[0]),
    "all but the first word": (words, lambda x: x.split(" ", 1)[1]),
    "title case": (words, str.title),
    "sentence": (words, lambda x: x.capitalize() + "."),
    "slug": (_template("{} {}", place, name), lambda x: x.lower().replace(" ", "-")),
    "snake to camel": (_some(word, "_", 2, 4), lambda x: x[0] + x.title().replace("_", "")[1:]),
    "reverse words": (words, lambda x: " ".join(x.split()[::-1])),
    "camel to snake": (
        _some(lambda r: word(r).title(), "", 2, 4),
        lambda x: re.sub("(?<=.)(?=[A-Z])", "_", x).lower(),
    ),
    "sort a list": (_some(word, ",", 2, 5), lambda x: ",".join(sorted(x.split(",")))),
    "quote each": (_some(word, ";", 1, 4), lambda x: ", ".join(f"'{w}'" for w in x.split(";"))),
    "count words": (words, lambda x: str(len(x.split()))),
    "length": (words, lambda x: str(len(x))),
    "tidy spaces": (spaced, lambda x: " ".join(x.split())),
    "trim": (_template("{}{}{}", _one(", ,  ", ","), place, _one(", ,   ", ",")), str.strip),
    "drop accents": (_template("{} {}", _one("Zoë José Renée Åsa Li"), last), _unaccented),
    "area code": (phone, lambda x: x[:3]),
    "phone in brackets": (phone, lambda x: f"({x[:3]}) {x[4:]}"),
    "phone with dots": (phone, lambda x: x.replace("-", ".")),
    "digits only": (
        _either(phone, _template("({}) {} {}", three, three, four)),
        lambda x: re.sub(r"\D", "", x),
    ),
    "split ten digits": (_number(10**9, 10**10 - 1), lambda x: f"{x[:3]}-{x[3:6]}-{x[6:]}"),
    "country code": (_template("+{} {}", _number(1, 199), phone), _found(r"\d+")),
    "mask a card": (_some(four, " ", 4, 4), lambda x: f"**** {x[-4:]}"),
    "user": (email, lambda x: x.split("@")[0]),
    "company": (email, _found(r"@(\w+)")),
    "name from address": (email, lambda x: x.split("@")[0].replace(".", " ").title()),
    "address in a sentence": (_template("{} {} {}", words, email, words), _found(r"\S+@\S+")),
    "file name": (path, lambda x: x.split("/")[-1]),
    "extension": (path, lambda x: x.split(".")[-1].upper()),
    "stem": (path, _found(r"(\w+)\.")),
    "folder": (path, lambda x: x[: x.rindex("/") + 1]),
    "host": (url, lambda x: x.split("/")[2]),
    "host without www": (url, lambda x: x.split("/")[2].removeprefix("www.")),
    "city": (address, lambda x: x.split(", ")[1]),
    "state": (address, lambda x: x.split()[-2]),
    "street": (address, _found(r" ([^,]+),")),
    "level": (log, lambda x: x[1 : x.index("]")].lower()),
    "id": (log, _found(r"id=(\d+)")),
    "message": (log, _found(r"\] (.*) id=")),
    "in brackets": (product, _found(r"\((.*)\)")),
    "without brackets": (product, lambda x: re.sub(r"\(.*\) ", "", x)),
    "price": (product, lambda x: x.split("$")[1]),
    "letters of a code": (code, _found("[A-Z]+")),
    "pad a code": (code, lambda x: x.rjust(9, "_")),
    "dash in a code": (code, lambda x: "-".join(re.findall(r"\D+|\d+", x))),
    "drop a prefix": (_template("{}{}", _one("ID SK NO"), code), lambda x: x[2:]),
    "drop a suffix": (code, lambda x: x[:-1]),
    "drop two symbols": (_template("<{}>, <{}>", word, words), lambda x: re.sub("[<>]", "", x)),
    "abbreviate": (
        _template("{} {} {}", _number(1, 99), last, _one("Street Road Street")),
        lambda x: x.replace("Street", "St."),
    ),
    "state in full": (
        _template("{}, {}", place, _one("CA NY TX")),
        lambda x: f"{x[:-4]} ({_STATES[x[-2:]]})",
    ),
    "default domain": (_either(word, email), lambda x: x if "@" in x else f"{x}@home.net"),
    "either name order": (
        _either(name, _template("{}, {}", last, first)),
        lambda x: x.split(",")[0] if "," in x else x.split()[1],
    ),
    "middle name": (long_name, lambda x: " ".join(x.split()[1:-1])),
    "first that is filled": (_columns(_either(word, _one("")), place), lambda x: x[0] or x[1]),
    "has a number": (
        _either(words, _template("{} {}", words, three)),
        lambda x: str(x[-1].isdigit()),
    ),
    "add a country": (
        _columns(_either(place, _template("{}, USA", place)), _one("CA NY TX")),
        lambda x: f"{x[0].removesuffix(', USA')}, {x[1]}, USA",
    ),
    "zero pad": (_either(_number(1, 99), _number(1, 99999)), lambda x: x.zfill(6)),
    "two decimals": (amount, lambda x: str(_rounded(x, "0.01"))),
    "money": (amount, lambda x: f"${_rounded(x, '0.01'):,}"),
    "percent": (_decimal(1, 4), lambda x: f"{_rounded(Decimal(x) * 100, '0.1')}%"),
    "thousands": (_number(1000, 999999), lambda x: f"{_rounded(Decimal(x) / 1000, '1')}K"),
    "age band": (_number(1, 99), lambda x: f"{int(x) // 5 * 5}-{int(x) // 5 * 5 + 4}"),
    "round up": (_number(1, 9999), lambda x: str(-(-int(x) // 100) * 100)),
    "price band": (
        _decimal(50, 1),
        lambda x: f"{Decimal(x) // 2 * 2} to {Decimal(x) // 2 * 2 + 2}",
    ),
    "place of the at sign": (email, lambda x: str(x.index("@") + 1)),
    "two-hour slot": (
        _date("%H:%M"),
        lambda x: f"{int(x[:2]) // 2 * 2}:00-{(int(x[:2]) // 2 * 2 + 2) % 24}:00",
    ),
    "next number": (_template("page {}", _number(1, 500)), lambda x: f"page {int(x[5:]) + 1}"),
    "inches": (
        _template("{} in", _number(1, 99)),
        lambda x: f"{Decimal(x[:-3]) * Decimal('2.54')} cm",
    ),
    "total": (_columns(_number(1, 20), _decimal(50, 2)), lambda x: str(int(x[0]) * Decimal(x[1]))),
    "sum": (
        _template("{}+{}", _number(1, 500), _number(1, 99)),
        lambda x: str(sum(map(int, x.split("+")))),
    ),
    "decimal comma": (
        lambda r: amount(r).replace(".", ","),
        lambda x: str(_rounded(x.replace(",", "."), "0.1")),
    ),
    "iso date": _redate("%m/%d/%Y", "%Y-%m-%d"),
    "long date": _redate("%Y-%m-%d", "%B %d, %Y"),
    "weekday": _redate("%d.%m.%Y", "%A"),
    "compact date": _redate("%Y%m%d", "%d %b %y"),
    "twelve hours": _redate("%H:%M", "%I:%M %p"),
    "twenty-four hours": _redate("%I:%M:%S %p", "%H%M"),
    "a week later": _redate("%Y-%m-%d", "%Y-%m-%d", days=7),
    "time zone": _redate("%Y-%m-%dT%H:%M:%SZ", "%d/%m %H:%M", hours=-5),
    "month and year": (
        _either(_date("%d %B %Y"), _date("%b %d, %Y")),
        lambda x: f"{re.findall('[A-Z]..', x)[0]}-{x[-2:]}",
    ),
    "quarter of an hour": (_date("%H:%M:%S"), lambda x: f"{x[:3]}{int(x[3:5]) // 15 * 15:02}"),
    "nights": (
        _columns(_date("2021-%m-15"), _date("%Y-%m-%d")),
        lambda x: str((dt.date.fromisoformat(x[1]) - dt.date.fromisoformat(x[0])).days),
    ),
    "initials of columns": (_columns(first, last), lambda x: x[0][0] + x[1][0]),
    "the other way round": (
        _template("{} ({})", words, place),
        lambda x: " - ".join(x[:-1].split(" (")[::-1]),
    ),
    "holds the other column": (_columns(_some(_few, " ", 1, 3), _few), lambda x: str(x[1] in x[0])),
    "the nth word": (
        _columns(_some(word, " ", 3, 5), _number(1, 3)),
        lambda x: x[0].split()[int(x[1]) - 1],
    ),
    "the last n characters": (_columns(code, _number(1, 3)), lambda x: x[0][-int(x[1]) :]),
    "the first n characters": (_columns(place, _number(1, 4)), lambda x: x[0][: int(x[1])]),
    "without the other column": (
        _columns(_some(_few, " ", 3, 5), _few),
        lambda x: x[0].replace(x[1], ""),
    ),
    "years and months": (_number(13, 400), lambda x: f"{int(x) // 12}y {int(x) % 12}m"),
    "hours and minutes": (_number(60, 900), lambda x: f"{int(x) // 60}:{int(x) % 60:02}"),
    "pass mark": (_number(1, 100), lambda x: "pass" if int(x) >= 50 else "fail"),
    "day of the year": _redate("%d %b %Y", "%j/%Y"),
    "month's name": (_number(1, 12), lambda x: dt.date(2000, int(x), 1).strftime("%B")),
    "leading zeros": (_template("{}{}", _number(1, 1200, 5), code), lambda x: x.lstrip("0")),
    "trailing slashes": (_template("{}{}", url, _one(",/,//", ",")), lambda x: x.rstrip("/")),
    "military time": _redate("%H%M", "%I:%M %p"),
    "end of a shift": (
        _template("{} - {}", _date("%H:%M"), _date("%H:%M")),
        lambda x: _redate("%H:%M", "%I.%M%p")[1](x[-5:]),
    ),
    "distinct tags": (_some(_few, "|", 2, 6), lambda x: "|".join(dict.fromkeys(x.split("|")))),
    "pad each": (
        _some(_number(1, 255), ".", 2, 5),
        lambda x: ".".join(p.zfill(3) for p in x.split(".")),
    ),
    "filled columns": (
        _columns(word, _either(word, _one("")), word),
        lambda x: ", ".join(filter(None, x)),
    ),
    "hash tags": (
        _some(_either(word, _template("#{}", word)), " ", 3, 6),
        lambda x: " ".join(re.findall(r"#\w+", x)),
    ),
}


def _mislabelled(rng: random.Random, pairs: list[tuple[Any, str]]) -> str:
    """Returns the first label mistyped, cut short, or replaced by another or by its input."""
    (x, y), at = pairs[0], rng.randrange(len(pairs[0][1]) + 1)
    typed = rng.choice("aeimnrst0123456789")
    options = [y[:at] + typed + y[at + 1 :], y[:at] + typed + y[at:], y[:at] + y[at + 1 :]]
    options += [y[: len(y) // 2], rng.choice(pairs)[1], "".join(x)]
    return rng.choice([option for option in options if option != y])


def text_exercises(seed: int = 0, noisy: bool = False) -> dict[str, Problem]:
    """Returns problems of 5 examples and 20 tests. If `noisy`, of 10 with 1 label wrong."""
    problems, count = {}, 10 if noisy else 5
    for title, (draw, function) in EXERCISES.items():
        rng = random.Random(f"{title} {seed}")
        inputs = {str(x): x for x in (draw(rng) for _ in range(500))}
        pairs = [(x, function(x)) for x in list(inputs.values())[: count + 20]]
        if noisy:
            pairs[0] = pairs[0][0], _mislabelled(rng, pairs)
        problems[title] = Problem(pairs[:count], pairs[count:])
    return problems
