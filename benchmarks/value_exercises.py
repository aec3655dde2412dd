"""Functions of several arguments, of records, grids, floats and dates, in plain Python.

Each has a way to draw an input, and gets 12 examples. A language model wrote them.
"""

import datetime
import math
import random
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

from benchmarks.scoring import Problem

Draw: TypeAlias = Callable[[random.Random], Any]

_EXAMPLES, _TESTS = 12, 20
_WORDS = "fig pear plum lemon mango olive cherry radish quince apricot cucumber aubergine".split()  # noqa: SIM905
_NAMES = "Ada Alan Emmy Kurt Grace Linus Marie Niels Paul Rosa Sofia Terence".split()  # noqa: SIM905


@dataclass(frozen=True)
class Point:
    """A place on a grid."""

    x: int
    y: int


def _integer(low: int, high: int) -> Draw:
    return lambda rng: rng.randint(low, high)


def _float(low: float, high: float) -> Draw:
    return lambda rng: round(rng.uniform(low, high), 2)


def _one_of(options: list[str]) -> Draw:
    return lambda rng: rng.choice(options)


def _lists(item: Draw, shortest: int = 3, longest: int = 8) -> Draw:
    return lambda rng: [item(rng) for _ in range(rng.randint(shortest, longest))]


def _record(**fields: Draw) -> Draw:
    return lambda rng: {name: draw(rng) for name, draw in fields.items()}


def _two_alike(item: Draw) -> Draw:
    """Draws two lists of one length."""
    return lambda rng: _record(a=(lists := _lists(item, n := rng.randint(2, 7), n)), b=lists)(rng)


def _grid(rng: random.Random) -> list[list[int]]:
    return _lists(_lists(_integer(0, 9), width := rng.randint(2, 5), width), 2, 4)(rng)


def _sentence(rng: random.Random) -> str:
    return " ".join(rng.sample(_WORDS, rng.randint(2, 6)))


def _day(rng: random.Random) -> datetime.date:
    return datetime.date(2019, 1, 1) + datetime.timedelta(rng.randrange(2000))


def _point(rng: random.Random) -> Point:
    return Point(rng.randint(-20, 20), rng.randint(-20, 20))


_NUMBERS, _DIGITS = _lists(_integer(0, 30)), _lists(_integer(0, 9))
_FLOATS, _WORD_LISTS = _lists(_float(-9, 30)), _lists(_one_of(_WORDS), 2, 6)
_WITH_COUNT = _record(xs=_lists(_integer(0, 30), 4, 9), k=_integer(1, 4))
_TWO_LISTS, _TWO_NUMBERS = (
    _record(a=_DIGITS, b=_DIGITS),
    _record(a=_integer(1, 90), b=_integer(1, 20)),
)
_PERSON = _record(
    first=_one_of(_NAMES), last=lambda r: r.choice(_WORDS).title(), age=_integer(5, 90)
)
_SCORES = _lists(_record(name=_one_of(_NAMES), score=_integer(0, 99)), 2, 5)
_ORDER = _record(item=_one_of(_WORDS), price=_float(1, 40), count=_integer(1, 12))
_SPAN = _record(start=_day, end=_day)

TARGETS: dict[str, tuple[Draw, Callable[[Any], Any]]] = {
    "sum of the k largest": (_WITH_COUNT, lambda x: sum(sorted(x["xs"])[-x["k"] :])),
    "items that another list has": (_TWO_LISTS, lambda x: [v for v in x["a"] if v in x["b"]]),
    "sum of two lists": (
        _two_alike(_integer(0, 30)),
        lambda x: [a + b for a, b in zip(x["a"], x["b"], strict=True)],
    ),
    "mirrored grid": (_grid, lambda rows: [row[::-1] for row in rows]),
    "record reshaped": (
        _PERSON,
        lambda x: {"name": f"{x['first']} {x['last']}", "facts": {"years": x["age"]}},
    ),
    "lengths of words": (_sentence, lambda text: [len(word) for word in text.split()]),
    "ratio of two fields": (_TWO_NUMBERS, lambda x: x["a"] / x["b"]),
}
"""The plainest functions that a user would try. No weight is fitted to them."""

EXERCISES: dict[str, tuple[Draw, Callable[[Any], Any]]] = {
    "rotated by k": (_WITH_COUNT, lambda x: x["xs"][x["k"] :] + x["xs"][: x["k"]]),
    "k-th smallest": (_WITH_COUNT, lambda x: sorted(x["xs"])[x["k"] - 1]),
    "multiples of k": (_WITH_COUNT, lambda x: [v for v in x["xs"] if v % x["k"] == 0]),
    "groups of k": (
        _WITH_COUNT,
        lambda x: [x["xs"][i : i + x["k"]] for i in range(0, len(x["xs"]), x["k"])],
    ),
    "merged": (_TWO_LISTS, lambda x: sorted(x["a"] + x["b"])),
    "how many are missing": (_TWO_LISTS, lambda x: sum(v not in x["b"] for v in x["a"])),
    "all products": (_TWO_LISTS, lambda x: [[a * b for b in x["b"]] for a in x["a"]]),
    "dot product": (
        _two_alike(_integer(0, 9)),
        lambda x: sum(a * b for a, b in zip(x["a"], x["b"], strict=True)),
    ),
    "the larger of each two": (
        _two_alike(_integer(0, 30)),
        lambda x: list(map(max, x["a"], x["b"])),
    ),
    "quotient and remainder": (_TWO_NUMBERS, lambda x: divmod(x["a"], x["b"])),
    "perimeter": (_TWO_NUMBERS, lambda x: 2 * (x["a"] + x["b"])),
    "percentage": (_TWO_NUMBERS, lambda x: round(100 * x["b"] / x["a"], 1)),
    "range": (_NUMBERS, lambda xs: max(xs) - min(xs)),
    "mean of integers": (_NUMBERS, lambda xs: sum(xs) / len(xs)),
    "summary": (_NUMBERS, lambda xs: {"low": min(xs), "high": max(xs), "count": len(xs)}),
    "which are even": (_NUMBERS, lambda xs: [v % 2 == 0 for v in xs]),
    "has a repeat": (_lists(_integer(0, 14)), lambda xs: len(set(xs)) < len(xs)),
    "joined by commas": (_NUMBERS, lambda xs: ",".join(map(str, xs))),
    "transposed": (_grid, lambda rows: [list(column) for column in zip(*rows, strict=True)]),
    "sums of rows": (_grid, lambda rows: [sum(row) for row in rows]),
    "turned a quarter": (_grid, lambda rows: [list(c) for c in zip(*rows[::-1], strict=True)]),
    "doubled grid": (_grid, lambda rows: [[2 * v for v in row] for row in rows]),
    "largest cell": (_grid, lambda rows: max(map(max, rows))),
    "maxima of columns": (_grid, lambda rows: [max(c) for c in zip(*rows, strict=True)]),
    "Fahrenheit": (_float(-30, 50), lambda celsius: celsius * 9 / 5 + 32),
    "area of a disc": (_float(1, 9), lambda radius: round(3.14 * radius * radius, 2)),
    "hypotenuse": (_record(a=_float(1, 9), b=_float(1, 9)), lambda x: math.hypot(x["a"], x["b"])),
    "centred": (_FLOATS, lambda xs: [v - sum(xs) / len(xs) for v in xs]),
    "positive floats": (_FLOATS, lambda xs: [v for v in xs if v > 0]),
    "scaled by the largest": (_FLOATS, lambda xs: [v / max(xs) for v in xs]),
    "cost of an order": (_ORDER, lambda x: round(x["price"] * x["count"], 2)),
    "line of a receipt": (_ORDER, lambda x: f"{x['count']} x {x['item']}"),
    "order with its total": (
        _ORDER,
        lambda x: {"item": x["item"].upper(), "total": x["price"] * x["count"]},
    ),
    "name and age": (_PERSON, lambda x: f"{x['last']}, {x['first'][0]}. ({x['age']})"),
    "e-mail address": (_PERSON, lambda x: f"{x['first']}.{x['last']}@example.org".lower()),
    "next year": (_PERSON, lambda x: x | {"age": x["age"] + 1}),
    "names": (_SCORES, lambda rows: [row["name"] for row in rows]),
    "total score": (_SCORES, lambda rows: sum(row["score"] for row in rows)),
    "by score": (_SCORES, lambda rows: sorted(rows, key=lambda row: row["score"])),
    "warm readings": (_FLOATS, lambda xs: [v for v in xs if v > 17.5]),
    "each word backwards": (_sentence, lambda text: [word[::-1] for word in text.split()]),
    "pass or fail": (_float(0, 100), lambda mark: "pass" if mark >= 50 else "fail"),
    "count of words": (_sentence, lambda text: len(text.split())),
    "words backwards": (_sentence, lambda text: text.split()[::-1]),
    "longest word's length": (_sentence, lambda text: max(map(len, text.split()))),
    "the n-th word": (
        _record(text=_sentence, n=_integer(0, 1)),
        lambda x: x["text"].split()[x["n"]],
    ),
    "words as a sentence": (_WORD_LISTS, " ".join),
    "counts of words": (_WORD_LISTS, lambda words: {w: words.count(w) for w in words}),
    "days between": (_SPAN, lambda x: (x["end"] - x["start"]).days),
    "thirty days on": (_day, lambda day: day + datetime.timedelta(30)),
    "first of the month": (_day, lambda day: day.replace(day=1)),
    "date as text": (_day, lambda day: day.strftime("%d/%m/%Y")),
    "point turned": (_point, lambda p: Point(-p.y, p.x)),
    "points added": (
        _record(p=_point, q=_point),
        lambda x: Point(x["p"].x + x["q"].x, x["p"].y + x["q"].y),
    ),
}


def value_exercises(seed: int = 0, targets: bool = False) -> dict[str, Problem]:
    """Returns a problem for each of `EXERCISES`, or of `TARGETS`."""
    problems = {}
    for name, (draw, function) in (TARGETS if targets else EXERCISES).items():
        rng = random.Random(f"{name} {seed}")
        pairs = [(x, function(x)) for x in (draw(rng) for _ in range(_EXAMPLES + _TESTS))]
        problems[name] = Problem(pairs[:_EXAMPLES], pairs[_EXAMPLES:])
    return problems
