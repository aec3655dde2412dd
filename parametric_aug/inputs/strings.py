"""The model of inputs that are text. It draws a new one by refilling an example's lexemes.

A few strings are too few to fit templates to by their price, as lists of tokens are. But each
example is a well-formed template already, and its digits and letters show where the fields are.
"""

import contextlib
import itertools
import random
import re
import string
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from parametric_aug.examples import Tokens, Value, columns_of
from parametric_aug.inputs.model import InputModel
from parametric_aug.strings.dates import DAYS, MONTHS, read_date
from parametric_aug.strings.patterns import class_of, graphemes, lexemes, stand_ins

_MAX_INPUTS, _RETRIES, _SHOWN, _REMEMBERED = 500, 500, 3, 2**14
_MOST = 0.8
"""A word in this share of the examples is fixed. Shapes that recur in as many are the format."""

_GROUPS = ("aeiou", "bcdfghjklmnpqrstvwxyz", "AEIOU", "BCDFGHJKLMNPQRSTVWXYZ", string.digits)
"""A character is replaced by another of its group, so that a new word can be pronounced."""

_NAMES = [
    [case(name[:size]) for name in names]
    for names in (MONTHS, DAYS, ("am", "pm"))
    for size in (3, None)
    for case in (str.title, str.upper, str.lower)
]
"""Words that stand for one another in a date."""

_KINDS = str.maketrans(
    f"{string.ascii_uppercase}Ä{string.ascii_lowercase}ä\u0301{string.digits}\u0660",
    "A" * 27 + "a" * 28 + "0" * 11,
)
_RUN = re.compile(r"(?<=A)A+|(?<=a)a+|(?<=0)0+|(?<=\s)\s+")
_COLUMN = "\0"


def default_alphabet(inputs: Sequence[Value]) -> Tokens:
    """Returns the inputs' characters, with every ASCII letter and digit of the kinds they have."""
    seen = {character for x in inputs for column in columns_of(x) for character in column}
    kinds = (string.ascii_lowercase, string.ascii_uppercase, string.digits)
    return tuple(sorted(seen.union(*(kind for kind in kinds if not seen.isdisjoint(kind)))))


def _outline(x: Value) -> str:
    """Returns an input with `A` or `a` for each letter and `0` for each digit."""
    return stand_ins(x if isinstance(x, str) else _COLUMN.join(x)).translate(_KINDS)


def _shape(text: Value) -> str:
    """Returns the outline with each run of one kind as one character, as in `Aa 0-0`."""
    return _RUN.sub("", _outline(text))


def _date_parts(text: str) -> tuple[str, ...]:
    """Returns which parts of a date some text has, when it is read month first and day first."""
    parts = ["", ""]
    for index, order in enumerate(("mdy", "dmy")):
        with contextlib.suppress(ValueError):
            parts[index] = read_date(text, order)[1]
    return tuple(parts)


class _Column:
    """Draws new values of one column."""

    def __init__(self, values: Sequence[str], alphabet: Tokens) -> None:
        self._rows = {value: lexemes(value) for value in values}
        holders = Counter(w for value in values for w in dict.fromkeys(self._rows[value]))
        self._fixed = {w for w, count in holders.items() if count >= max(_MOST * len(values), 2)}
        # A slot is a place in a shape. A lexeme that is alone in its slot learns from its like.
        self._slots: dict[tuple, list[str]] = defaultdict(list)
        for value in values:
            for index, lexeme in enumerate(self._rows[value]):
                self._slots[_shape(value), index].append(lexeme)
                if lexeme not in self._fixed:
                    self._slots[self._like(lexeme)].append(lexeme)
        others = [c for c in alphabet if isinstance(c, str) and c.isalnum() and not c.isascii()]
        groups = [[c for c in group if c in alphabet] for group in _GROUPS]
        groups += (list(g) for _, g in itertools.groupby(sorted(others, key=stand_ins), stand_ins))
        self._groups = {c: group for group in groups for c in group}
        parts = list(map(_date_parts, values))
        self._orders = [order for order in (0, 1) if all(row[order] for row in parts)]
        self._parts = dict(zip(values, parts, strict=True))

    @staticmethod
    def _like(lexeme: str) -> tuple:
        return (
            (len(lexeme),)
            if lexeme.isdecimal()
            else (class_of(lexeme), lexeme.istitle(), lexeme.isupper())
        )

    def _respelled(self, rng: random.Random, lexeme: str) -> str:
        return "".join(rng.choice(self._groups.get(c, [c])) for c in graphemes(lexeme))

    def _number(self, rng: random.Random, lexeme: str, seen: list[str]) -> str:
        if not lexeme.isascii() or max(map(len, seen)) > 100:
            return self._respelled(rng, lexeme)
        low, high = min(map(int, seen)), max(map(int, seen))
        widths = set(map(len, seen))
        if self._orders:  # An impossible date is refused later, so the range can be widened.
            gap = max((high - low) // max(len(seen) - 1, 1), 1)
            low, high = max(low - gap, min(low, 1)), high + gap
        is_padded = any(len(digits) > 1 and digits[0] == "0" for digits in seen)
        size = len(lexeme) if is_padded or len(widths) > 1 or not self._orders else 0
        if size:
            low, high = (
                max(low, 10 ** (size - 1) * (size > 1 and not is_padded)),
                min(high, 10**size - 1),
            )
        number = str(rng.randint(min(low, high), high))
        return (
            number.zfill(len(lexeme))
            if is_padded
            else number
            if size or len(number) in widths
            else lexeme
        )

    def _word(self, rng: random.Random, lexeme: str, seen: list[str]) -> str:
        if names := next((n for n in _NAMES if set(seen) <= set(n)), None):
            return rng.choice(names)
        if self._orders and (names := next((n for n in _NAMES if lexeme in n), None)):
            return rng.choice(names)
        counts = Counter(seen)
        # As in Good-Turing estimation, words that occur once say how often a word is new.
        word = rng.choice(seen)
        if counts[word] > 1 or rng.random() < 0.25:
            return word
        letters = graphemes(word)
        if len(set(map(len, seen))) > 1 and len(letters) > 2:
            letters = rng.choice([letters, letters[:-1], letters + letters[-2:]])
        return self._respelled(rng, "".join(letters))

    def _lexeme(self, rng: random.Random, value: str, shape: str, index: int) -> str:
        lexeme = self._rows[value][index]
        seen = self._slots[shape, index]
        if not lexeme[0].isalnum() or (len(seen) == 1 and lexeme in self._fixed):
            return lexeme
        if len(seen) == 1:  # Capitals are mostly part of a code, whose length must stay.
            seen = seen if lexeme.isupper() else self._slots[self._like(lexeme)]
        elif len(set(seen)) == 1 and (len(seen) > 2 or lexeme in self._fixed):
            return lexeme
        if lexeme[0].isdecimal():
            return (
                self._number(rng, lexeme, seen) if len(seen) > 1 else self._respelled(rng, lexeme)
            )
        return self._word(rng, lexeme, seen)

    def draw(self, rng: random.Random, value: str) -> str | None:
        """Returns a new value of the same shape, or `None` if it is no longer a possible date."""
        shape = _shape(value)
        new = "".join(self._lexeme(rng, value, shape, i) for i in range(len(self._rows[value])))
        parts = _date_parts(new) if self._orders else ()
        return new if all(parts[o] == self._parts[value][o] for o in self._orders) else None


@dataclass(frozen=True, eq=False)
class StringModel(InputModel):
    """A distribution of strings, or of rows of them. `given` has the templates.

    Attributes:
        unexplained: inputs that a theory gets wrong. A shape that only they have is unfamiliar.
    """

    unexplained: Sequence[Value] = ()
    _novelties: dict[str, int] = field(default_factory=dict, init=False, repr=False)

    @property
    def uniform(self) -> bool:
        return False

    @cached_property
    def _templates(self) -> list[Value]:
        distinct = sorted(set(self.given))
        return random.Random(0).sample(distinct, min(len(distinct), _MAX_INPUTS))

    @cached_property
    def _columns(self) -> list[_Column]:
        columns = zip(*map(columns_of, self._templates), strict=True)
        return [_Column(values, self.alphabet) for values in columns]

    @cached_property
    def _shapes(self) -> Counter[str]:
        return Counter(map(_shape, sorted(set(self.given))))

    def has_length(self, length: int) -> bool:
        return next(self.draw(random.Random(0), length), None) is not None

    def draw(self, rng: random.Random, length: int | None = None) -> Iterator[Value]:
        """Yields random inputs. A length counts a string's characters, or a row's columns."""
        failures = 0
        while failures < _RETRIES:
            template = rng.choice(self._templates)
            row = tuple(
                c.draw(rng, v) for c, v in zip(self._columns, columns_of(template), strict=True)
            )
            x = row[0] if isinstance(template, str) else row
            failures += 1
            if None not in row and length in (None, len(x or "")) and self.is_well_formed(x):
                failures = 0
                yield x

    def strangers(self, rng: random.Random) -> Iterator[Value]:
        """Yields inputs with a lexeme or two removed, repeated or recased, as real data has."""
        for x in self.draw(rng):
            row = list(columns_of(x))
            parts = lexemes(row[column := rng.randrange(len(row))]) or [""]
            at = rng.randrange(len(parts))
            span = parts[at : at + rng.choice((1, 2, 2))]
            changes = [
                [],
                span * 2,
                [*span, " "],
                [part.swapcase()[:1] + part[1:] for part in span],
            ]
            row[column] = "".join([*parts[:at], *rng.choice(changes), *parts[at + len(span) :]])
            yield row[0] if isinstance(x, str) else tuple(row)

    def is_well_formed(self, x: Value) -> bool:
        return self._tokens.issuperset("".join(x)) and _shape(x) in self._shapes

    def novelty(self, x: Value) -> int:
        """Returns 0 if some example has the shape of `x`, 2 if it breaks their format, and else 1.

        The examples have a format if most share their shape with another, or else if most share
        their set of symbols.
        """
        outline = _outline(x)
        if (known := self._novelties.get(outline)) is None:
            shape = _RUN.sub("", outline)
            breaks = any(view(shape) not in seen for view, seen in self._formats)
            known = 0 if shape in self._shapes else 1 + (breaks or shape in self._doubted)
            if len(self._novelties) < _REMEMBERED:
                self._novelties[outline] = known
        return known

    @cached_property
    def _doubted(self) -> set[str]:
        return set(map(_shape, self.unexplained))

    @cached_property
    def _formats(self) -> list[tuple[type, set]]:
        for view in (str, frozenset):
            counts = Counter(map(view, self._shapes.elements()))
            if sum(count for count in counts.values() if count > 1) >= _MOST * counts.total():
                return [(view, set(counts))]
        return []

    def is_familiar(self, x: Value) -> bool:
        return self.novelty(x) < 2

    def describe(self) -> str:
        shapes = [repr(s.replace(_COLUMN, " | ")) for s, _ in self._shapes.most_common(_SHOWN)]
        more = len(self._shapes) - len(shapes)
        return f"text shaped like {' or '.join(shapes)}" + f", or in {more} more ways" * bool(more)
