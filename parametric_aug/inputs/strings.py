"""The model of inputs that are text: which shapes are familiar, and probes that have them.

A few strings are too few to fit templates to by their price, as lists of tokens are. But each
example is a well-formed template already, and `text/form.py` refills its fields.
"""

import functools
import random
import re
import string
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from parametric_aug.examples import Tokens, Value, columns_of
from parametric_aug.inputs.model import InputModel
from parametric_aug.inputs.text.fields import Kind
from parametric_aug.inputs.text.form import Form
from parametric_aug.strings.patterns import lexemes, stand_ins

_SHOWN = 3
_MOST = 0.8
"""Shapes that recur in this share of the examples are their format."""

_SHARE_REUSED = 0.25
"""How often a probe keeps a word that occurs only once."""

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


def outline_of(x: Value) -> str:
    """Returns an input with `A` or `a` for each letter and `0` for each digit."""
    return stand_ins(x if isinstance(x, str) else _COLUMN.join(x)).translate(_KINDS)


def shape_of(text: Value) -> str:
    """Returns the outline with each run of one kind as one character, as in `Aa 0-0`."""
    return _without_runs(outline_of(text))


@functools.lru_cache(maxsize=2**14)  # A column of a million rows has few outlines.
def _without_runs(outline: str) -> str:
    return _RUN.sub("", outline)


def with_a_lexeme_changed(rng: random.Random, text: str) -> str:
    """Returns some text with a lexeme or two removed, repeated or recased, as real data has."""
    parts = lexemes(text) or [""]
    at = rng.randrange(len(parts))
    span = parts[at : at + rng.choice((1, 2, 2))]
    changes = [[], span * 2, [*span, " "], [part.swapcase()[:1] + part[1:] for part in span]]
    return "".join([*parts[:at], *rng.choice(changes), *parts[at + len(span) :]])


@dataclass(eq=False)
class StringModel(InputModel):
    """A distribution of strings, or of rows of them. `given` has the templates.

    A length counts a string's characters, or a row's columns.

    Attributes:
        alphabet: the characters that new inputs may hold.
    """

    given: Sequence[Value]
    alphabet: Tokens

    @classmethod
    def of(cls, given: Sequence[Value], alphabet: Tokens = ()) -> Self:
        """Returns the model of some inputs, by default over `default_alphabet`."""
        return cls(given, alphabet or default_alphabet(given))

    @cached_property
    def _tokens(self) -> frozenset[str]:
        return frozenset(self.alphabet)

    @cached_property
    def _form(self) -> Form:
        return Form(map(columns_of, self.given), self._tokens)

    @cached_property
    def _shapes(self) -> Counter[str]:
        return Counter(map(shape_of, sorted(set(self.given))))

    def refilled(self, rng: random.Random) -> list[str] | None:
        """Returns a row that keeps many of the examples' words, as a program may look one up."""
        template = rng.choice(self._form.templates)
        if (values := self._form.refilled(rng, template)) is None:
            return None
        for role in (role for role in values if role.kind is Kind.WORD):
            word = rng.choice(seen := self._form.fields[role])
            if seen.count(word) > 1 or rng.random() < _SHARE_REUSED:
                values[role] = word
        return template.written(values)

    def one(self, rng: random.Random, length: int | None) -> Value | None:
        if not (row := self.refilled(rng)):
            return None
        x = row[0] if isinstance(self.given[0], str) else tuple(row)
        return x if length in (None, len(x)) and self.is_well_formed(x) else None

    def stranger(self, rng: random.Random, x: Value) -> Value:
        row = list(columns_of(x))
        column = rng.randrange(len(row))
        row[column] = with_a_lexeme_changed(rng, row[column])
        return row[0] if isinstance(x, str) else tuple(row)

    def is_well_formed(self, x: Value) -> bool:
        """Returns whether `x` has the shape of an example, and only characters of the alphabet."""
        return self._tokens.issuperset("".join(x)) and shape_of(x) in self._shapes

    def vouched_for(self, explained: Sequence[Value]) -> InputModel:
        return StringModel(explained, self.alphabet)

    def is_familiar(self, x: Value) -> bool:
        """Returns whether `x` keeps to the examples' format, if they have one.

        They have one if most share their shape with another, or else their set of symbols.
        """
        return all(view(shape_of(x)) in seen for view, seen in self._formats)

    @cached_property
    def _formats(self) -> list[tuple[type, set]]:
        for view in (str, frozenset):
            counts = Counter(map(view, self._shapes.elements()))
            if sum(count for count in counts.values() if count > 1) >= _MOST * counts.total():
                return [(view, set(counts))]
        return []

    def describe(self) -> str:
        shapes = [repr(s.replace(_COLUMN, " | ")) for s, _ in self._shapes.most_common(_SHOWN)]
        more = len(self._shapes) - len(shapes)
        return f"text shaped like {' or '.join(shapes)}" + f", or in {more} more ways" * bool(more)
