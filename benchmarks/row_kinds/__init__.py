"""Kinds of rows: realistic examples, and validators for the rows that are made up from them.

The generators and validators were written by a language model without sight of the code that they
measure. `developed.KINDS` may be read while developing. `set_aside.KINDS` is the test set, and
should stay unread. All people, addresses and numbers are made up.

A validator demands only what 20 examples can show: the layout, real dates near the examples' range,
relations between fields, check digits, closed sets, pronounceable words and the right output.
"""

import calendar
import random
import re
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple, TypeVar

Row = str | tuple[str, ...]
Fields = dict[str, str]
T = TypeVar("T")

EXAMPLES = 20
CATEGORY_REPEATS = 3  # A closed set's every value stands in this many examples or more.


def no_secrets(examples: Sequence[tuple[Row, str]]) -> set[str]:
    """The secrets of examples that name nobody."""
    return set()


class Kind(NamedTuple):
    """One kind of row.

    Attributes:
        examples: Draws 20 (input, output) pairs with distinct inputs.
        is_valid: Judges one made-up input and its output.
        secrets: The values in the examples that no made-up row may hold as a whole word.
    """

    examples: Callable[[random.Random], list[tuple[Row, str]]]
    is_valid: Callable[[Row, str], bool]
    secrets: Callable[[Sequence[tuple[Row, str]]], set[str]] = no_secrets


def make_kind(
    *,
    inputs: Callable[[random.Random], Sequence[Row]],
    layout: str | tuple[str, ...],
    holds: Callable[[Fields], bool],
    output: Callable[[Fields], str],
    secret: Sequence[str] = (),
) -> Kind:
    """Builds a kind from the layout of its inputs.

    Args:
        inputs: Draws 20 inputs. It is called again if two are equal.
        layout: A regular expression for each column. Its named groups are the fields.
        holds: Whether the fields are valid. A `ValueError`, as from month 13, means no.
        output: The right output for valid fields.
        secret: The names of the fields that could name someone.
    """
    patterns = [re.compile(column, re.ASCII) for column in _cells(layout)]

    def parse(row: Row) -> Fields:
        fields: Fields = {}
        for pattern, cell in zip(patterns, _cells(row), strict=True):
            match = pattern.fullmatch(cell)
            if match is None:
                raise ValueError(f"{cell!r} does not match {pattern.pattern!r}")
            fields |= match.groupdict()
        return fields

    def examples(rng: random.Random) -> list[tuple[Row, str]]:
        rows = inputs(rng)
        while len(set(rows)) < EXAMPLES:
            rows = inputs(rng)
        return [(row, output(parse(row))) for row in rows]

    def is_valid(row: Row, label: str) -> bool:
        try:
            fields = parse(row)
            return holds(fields) and label == output(fields)
        except ValueError:
            return False

    def secrets(given: Sequence[tuple[Row, str]]) -> set[str]:
        return {parse(row)[name] for row, _ in given for name in secret}

    return Kind(examples, is_valid, secrets)


def _cells(row: Row) -> tuple[str, ...]:
    return (row,) if isinstance(row, str) else tuple(row)


def each(draw: Callable[[random.Random], Row]) -> Callable[[random.Random], list[Row]]:
    """Turns a generator of one input into a generator of 20 independent ones."""
    return lambda rng: [draw(rng) for _ in range(EXAMPLES)]


def closed_set(rng: random.Random, values: Iterable[T]) -> list[T]:
    """A column of 20 in which each of up to six values stands at least three times."""
    choices = list(values)
    column = choices * CATEGORY_REPEATS
    column += rng.choices(choices, k=EXAMPLES - len(column))
    return rng.sample(column, EXAMPLES)


def people(
    rng: random.Random, firsts: Sequence[str], lasts: Sequence[str], count: int = EXAMPLES
) -> list[tuple[str, str]]:
    """A column of 20 names of `count` people. If some repeat, one still stands only once."""
    names = list(zip(rng.sample(firsts, count), rng.sample(lasts, count), strict=True))
    names += rng.choices(names[1:], k=EXAMPLES - count)
    return rng.sample(names, EXAMPLES)


def word_list(text: str) -> list[str]:
    """The words of `text`, so that a long list can be written as a paragraph."""
    return text.split()


def digits(rng: random.Random, count: int) -> str:
    """A string of `count` random digits."""
    return "".join(rng.choices("0123456789", k=count))


class Years(NamedTuple):
    """The years that a kind's dates are drawn from, both ends included."""

    first: int
    last: int

    def draw(self, rng: random.Random) -> datetime:
        """A moment in these years, to the second."""
        start = datetime(self.first, 1, 1)
        seconds = (datetime(self.last + 1, 1, 1) - start).total_seconds()
        return start + timedelta(seconds=rng.randrange(int(seconds)))

    def near(self, text: str, form: str = "%Y-%m-%d") -> bool:
        """Whether `text` is a real date in `form`, within one year of these years."""
        try:
            return self.first - 1 <= datetime.strptime(text, form).year <= self.last + 1
        except ValueError:
            return False


def next_month(iso_date: str) -> str:
    """The date a month later. A day that the next month lacks becomes its last day."""
    day = datetime.strptime(iso_date, "%Y-%m-%d")
    year, month = day.year + day.month // 12, day.month % 12 + 1
    return f"{year}-{month:02}-{min(day.day, calendar.monthrange(year, month)[1]):02}"


def date_without_carry(rng: random.Random, years: Years) -> str:
    """An ISO date whose `next_month` differs only in the month, so no example shows a carry."""
    return f"{rng.randint(*years)}-{rng.randint(1, 11):02}-{rng.randint(1, 28):02}"


def luhn_digit(body: str) -> str:
    """The digit that makes `body` pass Luhn's check when it is appended."""
    weighted = (int(digit) * (2 - place % 2) for place, digit in enumerate(reversed(body)))
    return str(-sum(value // 10 + value % 10 for value in weighted) % 10)


def gs1_digit(body: str) -> str:
    """The check digit of a bar code: the weights are 3, 1, 3, ... from the right."""
    weighted = (int(digit) * (1 if place % 2 else 3) for place, digit in enumerate(reversed(body)))
    return str(-sum(weighted) % 10)


def is_balanced(text: str) -> bool:
    """Whether every round, square and curly bracket is closed by its own kind, in order."""
    closers = {"(": ")", "[": "]", "{": "}"}
    expected: list[str] = []
    for character in text:
        if character in closers:
            expected.append(closers[character])
        elif character in closers.values() and (not expected or expected.pop() != character):
            return False
    return not expected


_ONSET = (
    r"(?:[^aeiouy]|[bcfgps]l|[bcdfgptw]r|[cgkprstw]h|s[ckmnpqtw]|[dgt]w|kn|s[cpt]r|[cst]hr|sch)"
)
_CODA = (
    r"(?:(?:[lrw]?(?:[^aeiouy]|[cgpst]h)|n[cdgknstxz]|n[ct]h|m[bmp]|ck|[cfpsx]t|s[kp]|ght|tch"
    r"|bb|dd|ff|gg|pp|tt|[tz]z)s?)"
)
_VOWELS = r"(?:y?[aeiou]{1,2}y?|y)"
_SYLLABLES = re.compile(
    rf"{_ONSET}?{_VOWELS}(?:(?:{_CODA}?{_ONSET}|{_CODA}|y){_VOWELS})*{_CODA}?", re.ASCII
)


def is_pronounceable(word: str) -> bool:
    """Whether `word` splits into syllables that start and end as English ones can.

    It must also hold a consonant, and no letter three times running. `Kelbrin` passes, while `Uu`,
    `Skx` and `Kienvgu` fail.
    """
    word = word.lower()
    return bool(
        re.fullmatch("[a-z]+", word)
        and re.search("[^aeiou]", word)
        and not re.search(r"(.)\1\1", word)
        and _SYLLABLES.fullmatch(word)
    )


def is_like(word: str, words: Sequence[str]) -> bool:
    """Whether `word` is pronounceable and as long as one of `words`, give or take a letter."""
    lengths = [len(known) for known in words]
    return min(lengths) - 1 <= len(word) <= max(lengths) + 1 and is_pronounceable(word)
