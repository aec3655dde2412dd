"""Typed values as lists of tokens, which is all that networks and the paper's augmenters take.

`{"xs": [3, 1], "on": True}` is `{ xs: [ 3 1 ] on: true }`. An integer is one token, so that it can
be swapped and copied as in any list. Strings, dates and floats are their characters between tags.
"""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from experiments.io.reading.values.json_form import json_value, of_kind
from parametric_aug.examples import Pair, Token, Tokens, Value
from parametric_aug.theory import Guess
from parametric_aug.values.kind import Kind
from parametric_aug.values.recognition import Kinds

REVISION = 2
"""How typed values become training data. A function of one list had revision 1."""

_BOOLEANS = {"true": True, "false": False}


def _spelled(value: Any) -> Iterator[Token]:
    if isinstance(value, dict):
        yield "{"
        for key, item in value.items():
            yield from (f"{key}:", *_spelled(item))
        yield "}"
    elif isinstance(value, list):
        yield from ("[", *itertools.chain.from_iterable(map(_spelled, value)), "]")
    elif isinstance(value, str):
        yield from ("<str>", *value, "</str>")
    elif isinstance(value, float):
        yield from ("<float>", *repr(value), "</float>")
    else:
        yield str(value).lower() if isinstance(value, bool) else value


def _until(end: str, tokens: Iterator[Token]) -> Iterator[Token]:
    return itertools.takewhile(lambda token: token != end, tokens)


def _parsed(first: Token, rest: Iterator[Token]) -> Any:
    """Reads one JSON value. It is lenient, so the caller checks that the value is spelled so."""
    if first == "{":
        return {str(key)[:-1]: _parsed(next(rest, None), rest) for key in _until("}", rest)}
    if first == "[":
        return [_parsed(token, rest) for token in _until("]", rest)]
    if first == "<str>":
        return "".join(_until("</str>", rest))
    if first == "<float>":
        return float("".join(_until("</float>", rest)))
    return _BOOLEANS[first] if not isinstance(first, int) else first


def spell(kind: Kind, value: Value) -> Tokens:
    """Returns the tokens of a value, or raises `TypeError` if it is of another kind.

    >>> spell(Kind(), {"xs": [3, 1], "by": "ab"})
    ('{', 'xs:', '[', 3, 1, ']', 'by:', '<str>', 'a', 'b', '</str>', '}')
    """
    return tuple(_spelled(json_value(kind.take(value))))


def unspell(kind: Kind, tokens: Tokens | None) -> Value | None:
    """The inverse of `spell`. It gives None for tokens that spell no value of this kind."""
    if not tokens:
        return None
    try:
        parsed = _parsed(tokens[0], iter(tokens[1:]))
        return (
            kind.give(of_kind(kind, parsed)) if tuple(_spelled(parsed)) == tuple(tokens) else None
        )
    except (KeyError, TypeError, ValueError, RecursionError):
        return None


@dataclass(frozen=True)
class Spelling:
    """Turns the examples of one function into tokens, and back."""

    kinds: Kinds

    def spelled(self, pairs: Iterable[Pair]) -> list[Pair]:
        """Returns examples as tokens."""
        return [(spell(self.kinds.input, x), spell(self.kinds.output, y)) for x, y in pairs]

    def input(self, tokens: Tokens) -> Value | None:
        """Returns the input that some tokens spell, if any."""
        return unspell(self.kinds.input, tokens)

    def output(self, tokens: Tokens | None) -> Value | None:
        """Returns the output that some tokens spell, if any."""
        return unspell(self.kinds.output, tokens)

    def guess(self, spelled: Guess) -> Guess:
        """Returns a guess with its output as a value. Tokens that spell none are no answer."""
        output = self.output(spelled.output)
        return Guess(None, 0.0) if output is None else Guess(output, spelled.confidence)

    def values(self, pairs: Iterable[Pair]) -> list[Pair]:
        """The inverse of `spelled`. A swap may break the brackets, and such a pair is left out."""
        read = ((self.input(x), self.output(y)) for x, y in pairs)
        return [(x, y) for x, y in read if x is not None and y is not None]

    def answer(self, output: Value | None) -> Tokens | None:
        """Returns the tokens of an answer, unless there is none or it is of another kind."""
        admitted = self.kinds.output.admitted(output)
        return None if admitted is None else spell(self.kinds.output, admitted)

    def agrees(self, answer: Tokens | None, label: Tokens | None) -> bool:
        """Whether two lists of tokens spell the same output. Floats have a tolerance."""
        kind, first, second = self.kinds.output, self.output(answer), self.output(label)
        if first is None or second is None:
            return False
        return kind.same(kind.take(first), kind.take(second))
