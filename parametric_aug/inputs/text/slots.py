"""How new values are drawn for the fields that play one role, with a class for each kind."""

import math
import random
import string
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Protocol

from parametric_aug.inputs.text import moments
from parametric_aug.inputs.text.fields import EPOCH, Field, Kind, Privacy, seconds_of
from parametric_aug.inputs.text.words import WordMaker, are_natural
from parametric_aug.strings.dates import DAYS, MONTHS
from parametric_aug.strings.patterns import graphemes

CROWD = 3
"""A value may be copied only if it stands in at least this many examples."""

BY_CHANCE = 0.002
"""What would hold in all the examples less often than this is taken for a rule."""

_SINGLES = 0.2
"""With a larger share of values that occur once, more are likely to come (Good-Turing)."""

_ENOUGH_FOR_STEP, _TRIES, _DAY = 6, 200, 86_400

CALENDAR_WORDS = [
    [case(name[:size]) for name in names]
    for names in (MONTHS, DAYS)
    for size in (3, None)
    for case in (str.title, str.upper, str.lower)
]


class Slot(Protocol):
    """Draws values for one role, such as the second number of a cell."""

    def draw(self, rng: random.Random, like: Field) -> Field | None:
        """Returns a new field that is written as `like` is, or None if it finds none."""


def categories(fields: Sequence[Field], examples: int) -> list[str]:
    """Returns the values that a slot may keep, each as often as it occurs, or none if it is open.

    A slot that could name someone keeps its values only if every one stands in a crowd of examples.
    Another, such as a unit or a file's ending, drops its few rare values and keeps the rest.
    """
    texts, privacy = [field.text for field in fields], max(field.privacy for field in fields)
    counts = Counter(texts)
    if len(counts) >= CROWD and (
        names := next((n for n in CALENDAR_WORDS if counts.keys() <= set(n)), None)
    ):
        return names
    kept = [text for text in texts if counts[text] >= CROWD]
    if privacy is not Privacy.COMMON:
        # A slot that few examples have may be one person's, such as the second half of a name.
        is_usual = 2 * len(fields) >= examples and privacy is not Privacy.PERSONAL
        return kept if is_usual and len(kept) == len(texts) else []
    singles = sum(count == 1 for count in counts.values())
    return kept if 2 * len(kept) >= len(texts) and singles <= _SINGLES * len(texts) else []


class Categories:
    """A closed set of values."""

    def __init__(self, values: Sequence[str]) -> None:
        self.values = sorted(set(values))

    def draw(self, rng: random.Random, like: Field) -> Field:
        """See `Slot`."""
        text = rng.choice(self.values)
        amount = Decimal(text.replace(",", "")) if like.kind is Kind.NUMBER else like.amount
        return like._replace(text=text, amount=amount)


def _case(word: str) -> tuple[bool, bool]:
    return word[0].isupper(), word.isupper()


class Words:
    """Words that are made up."""

    def __init__(self, fields: Sequence[Field], maker: WordMaker) -> None:
        self.words, self._maker = [field.text for field in fields], maker
        self._lengths: dict[tuple[bool, bool], list[int]] = defaultdict(list)
        for word in self.words:
            self._lengths[_case(word)] += (len(graphemes(part)) for part in word.split())
        self.is_natural = are_natural(self.words)
        self._is_code = all(map(str.isupper, self.words)) and not self.is_natural

    def draw(self, rng: random.Random, like: Field) -> Field | None:
        """See `Slot`."""
        word = self._maker.make(
            rng, like.text, rng.choice(self._lengths[_case(like.text)]), self._is_code
        )
        return like._replace(text=word) if word else None


def _shared_start(texts: Sequence[str], longest: int) -> int:
    """Returns the length of the longest start that is a closed set, as a card's issuer is."""
    for size in range(longest, 0, -1):
        if min(Counter(text[:size] for text in set(texts)).values()) >= CROWD:
            return size
    return 0


def _step(amounts: Sequence[int]) -> int:
    """Returns what all differences are multiples of, as for prices that end in .99."""
    has_enough = len(set(amounts)) >= _ENOUGH_FOR_STEP
    return math.gcd(*(amount - amounts[0] for amount in amounts)) if has_enough else 1


class Numbers:
    """Numbers within the examples' range, each with as many digits as the one that it replaces."""

    def __init__(self, fields: Sequence[Field]) -> None:
        amounts, texts = [field.amount for field in fields], [field.text for field in fields]
        self.low, self.high = min(amounts), max(amounts)
        self._is_padded = any(text[0] == "0" and text[1:2].isdecimal() for text in texts)
        self._has_commas = any("," in text for text in texts)
        self._has_range = len(set(amounts)) >= CROWD or (
            len(fields) >= CROWD and self.low < self.high
        )
        self._scale = 10 ** max(len(text.partition(".")[2]) for text in texts)
        self._step = Decimal(_step([int(amount * self._scale) for amount in amounts])) / self._scale
        is_code = len(set(map(len, texts))) == 1 and all(f.privacy for f in fields)
        self._start = (
            _shared_start(texts, len(texts[0]) // 2) if is_code and texts[0].isdecimal() else 0
        )

    def written(self, amount: Decimal, like: Field) -> Field:
        """Returns a number with the decimals, the commas and any leading zeros of `like`."""
        decimals = len(like.text.partition(".")[2])
        amount = round(amount, decimals) + 0
        text = f"{amount:{',' * self._has_commas}.{decimals}f}"
        return like._replace(text=text.zfill(len(like.text) * self._is_padded), amount=amount)

    def between(self, rng: random.Random, like: Field, low: Decimal, high: Decimal) -> Field | None:
        """Draws a number from `low` to `high` that is also in the examples' range, if any is."""
        if self._has_range:
            low, high = max(low, self.low), min(high, self.high)
        first, last = (
            math.ceil((low - self.low) / self._step),
            math.floor((high - self.low) / self._step),
        )
        return (
            self.written(self.low + rng.randint(first, last) * self._step, like)
            if first <= last
            else None
        )

    def draw(self, rng: random.Random, like: Field) -> Field | None:
        """See `Slot`."""
        digits = len(like.text.partition(".")[0].strip("-").replace(",", ""))
        low, high = 10 ** (digits - 1) * (digits > 1 and not self._is_padded), 10**digits
        if self._start:
            size = 10 ** (digits - self._start)
            low, high = (start := int(like.text[: self._start]) * size), start + size
        bounds = Decimal(low), high - Decimal(1) / 10 ** len(like.text.partition(".")[2])
        return self.between(rng, like, *(sorted(-b for b in bounds) if like.amount < 0 else bounds))


def _is_month_end(day: datetime) -> bool:
    return (day + timedelta(1)).day == 1


_HABITS: list[tuple[Callable[[datetime], object], Callable[[object], float]]] = [
    (lambda day: day.weekday() < 5, lambda is_weekday: 5 / 7 if is_weekday else 2 / 7),
    (datetime.weekday, lambda _: 1 / 7),
    (lambda day: day.day, lambda _: 1 / 30),
    (_is_month_end, lambda is_end: 1 / 30 if is_end else 1),
]
"""What all dates may share, each with the chance that a random date has a given value of it."""


def _widened(values: Sequence[int], step: int) -> tuple[int, int]:
    """Returns the range with one mean gap more at each end, where the true ends most likely lie."""
    gap = (max(values) - min(values)) // max(len(values) - 1, 1) // step * step
    return min(values) - gap, max(values) + gap


class Moments:
    """Real dates and times near the examples' range, on such days and at such hours as theirs."""

    def __init__(self, fields: Sequence[Field]) -> None:
        days, times = zip(*(divmod(int(field.amount), _DAY) for field in fields), strict=True)
        self._parts, is_rare = fields[0].parts, len(fields) < CROWD
        unit = 1 if any("%S" in f.layout for f in fields) else 60
        self._step, self._first_time = max(_step(times), unit), min(times)
        low, high = (0, _DAY) if is_rare and "t" in self._parts else _widened(times, self._step)
        self._times = max(low, min(times) % self._step), min(high, _DAY - 1)
        self._days = _widened(days, 1)
        if "y" in self._parts and is_rare:
            self._days = min(days) - 365, max(days) + 365
        elif "y" not in self._parts and "m" in self._parts:
            start = (datetime(2000, 1, 1) - EPOCH).days
            self._days = max(self._days[0], start), min(self._days[1], start + 365)
        dates = [EPOCH + timedelta(day) for day in set(days)] if "d" in self._parts else []
        self._habits = [
            (feature, feature(dates[0]))
            for feature, chance in _HABITS
            if len(set(map(feature, dates))) == 1
            and chance(feature(dates[0])) ** (len(dates) - 1) < BY_CHANCE
        ]

    def _candidate(self, rng: random.Random, low: int, high: int) -> int:
        if high - low < _DAY and "t" in self._parts:
            day, time = divmod(rng.randint(low, high + self._step - 1), _DAY)
        else:
            day, time = rng.randint(low // _DAY, high // _DAY), rng.randint(*self._times)
        return day * _DAY + time - (time - self._first_time) % self._step

    def between(self, rng: random.Random, like: Field, low: Decimal, high: Decimal) -> Field | None:
        """Draws a moment from `low` to `high` seconds, on a usual day and at a usual hour."""
        for _ in range(_TRIES):
            value = EPOCH + timedelta(
                seconds=(seconds := self._candidate(rng, int(low), int(high)))
            )
            if "d" not in self._parts:
                value = value.replace(day=1)
                seconds = int(seconds_of(value))
            is_usual = all(feature(value) == usual for feature, usual in self._habits)
            if (
                low <= seconds <= high
                and is_usual
                and self._times[0] <= seconds % _DAY <= self._times[1]
            ):
                return like._replace(
                    text=moments.written(value, like.layout, rng), amount=Decimal(seconds)
                )
        return None

    def draw(self, rng: random.Random, like: Field) -> Field | None:
        """See `Slot`."""
        low, high = (day * _DAY + time for day, time in zip(self._days, self._times, strict=True))
        return self.between(rng, like, Decimal(low), Decimal(high))


class Addresses:
    """Addresses of IPv4. A network that a crowd of examples share stays, and the rest is new."""

    def __init__(self, fields: Sequence[Field]) -> None:
        addresses = {tuple(map(int, field.text.split("."))) for field in fields}
        self._networks: dict[tuple[int, ...], list[tuple[int, int]]] = {}
        for network in {address[:size] for address in addresses for size in range(4)}:
            inside = [address for address in addresses if address[: len(network)] == network]
            if len(inside) >= CROWD:
                self._networks[network] = [
                    (min(each), max(each)) for each in zip(*inside, strict=True)
                ]

    def draw(self, rng: random.Random, like: Field) -> Field:
        """See `Slot`."""
        old = tuple(map(int, like.text.split(".")))
        known = (self._networks.get(old[:size]) for size in (3, 2, 1, 0))
        ranges = next(filter(None, known), [(1, 223), (0, 255), (0, 255), (1, 254)])
        return like._replace(text=".".join(str(rng.randint(*ends)) for ends in ranges))


class Codes:
    """Letters and digits, each replaced by one of its class. A place with few values keeps them."""

    def __init__(self, fields: Sequence[Field]) -> None:
        texts = sorted({field.text for field in fields})
        letters = set(filter(str.isalpha, "".join(texts)))
        classes = [string.digits, string.ascii_lowercase, string.ascii_uppercase]
        if letters and letters <= set(string.hexdigits):
            hexadecimal = "0123456789abcdef"
            classes = [hexadecimal.upper() if min(letters).isupper() else hexadecimal]
        self._classes = {character: each for each in classes for character in each}
        places = zip(*texts, strict=True) if len(set(map(len, texts))) == 1 else ()
        counts = dict(enumerate(map(Counter, places)))
        self._closed = {
            place: "".join(count)
            for place, count in counts.items()
            if len(count) * (CROWD + 1) <= len(texts)
        }

    def draw(self, rng: random.Random, like: Field) -> Field:
        """See `Slot`."""
        choices = (
            self._closed.get(at) or self._classes.get(c, c) for at, c in enumerate(like.text)
        )
        return like._replace(text="".join(map(rng.choice, choices)))
