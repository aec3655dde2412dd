"""What a domain settles for one task: the types of its programs, and their constants."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from parametric_aug.examples import Pair, Token, Tokens, token_order, tokens_in
from parametric_aug.theory.core.types import INT, STR, TOKEN, Type, list_of

_ROUND, _NEGATIVE = 0.1, 0.05
"""The chances that a number is drawn as a multiple of 10, and as a negative number."""

_NUMBERS, _MAX_TOKENS = (*range(17), 20, 50, 100, -1), 100
"""Enumeration uses these numbers and this many of the examples' tokens. Witnesses find others."""


class Signature(NamedTuple):
    """The types that a grammar is built for.

    Attributes:
        input: the type of `x`.
        output: the type of a program.
        token: what `Any` stands for in a primitive's annotations.
        kinds: each type that has constants, with the names of their kinds.
        widened: other types that stand for `token`. A primitive is undefined on the wrong kind.
        items: what a `TypeVar` may stand for besides `token`. `None` allows any type of the DSL.
        depth: how deeply lists may nest.
        lags: how many bits the enumeration of a type stays behind, as little is built from it.
        sparse: whether to keep terms that are undefined on most examples, for inputs in several
            formats.
    """

    input: Type
    output: Type
    token: Type
    kinds: tuple[tuple[Type, tuple[str, ...]], ...]
    widened: tuple[Type, ...] = ()
    items: tuple[Type, ...] | None = None
    depth: int = 2
    lags: tuple[tuple[Type, float], ...] = ()
    sparse: bool = False


class Constants:
    """The constants of one task. A subclass is made from the examples and the alphabet.

    Attributes:
        signature: the types of the task.
        values: for each type, the constants that are enumerated.
    """

    signature: Signature
    values: Mapping[Type, Sequence[Any]]

    def chances(self, value: Any, type_: Type) -> dict[str, float]:
        """Returns the chance of a value under each kind of constant that can give it."""
        raise NotImplementedError


def natural_chance(number: int) -> float:
    """A distribution on 0, 1, 2, ... with a heavy tail. The sum telescopes to 1."""
    return 4 / ((number + 4) * (number + 5)) if 0 <= number < 2**64 else 0.0


def number_chance(number: int) -> float:
    """A distribution on all integers that favours small and round ones."""
    return (
        (1 - _ROUND - _NEGATIVE) * natural_chance(number)
        + _ROUND * natural_chance(number // 10 - 1) * (number % 10 == 0)
        + _NEGATIVE * natural_chance(-number - 1)
    )


def length_chance(length: int) -> float:
    """A distribution on the lengths of a constant. The sum telescopes to 1."""
    return 1 / ((length + 1) * (length + 2))


class TokenConstants(Constants):
    """Numbers, the examples' tokens, and lists of those.

    Attributes:
        token_chances: a distribution on the task's tokens, the likeliest first. One that is common
            in the inputs, as a separator is, is likelier to be named.
    """

    def __init__(self, pairs: Sequence[Pair], alphabet: Tokens = ()) -> None:
        present = tokens_in(pairs)
        tokens = sorted(present | set(alphabet), key=token_order)
        counts = Counter(token for x, _ in pairs for token in x) or Counter(tokens)
        total = counts.total()
        self.token_chances = {
            token: (1 / len(tokens) + counts[token] / total) / 2
            for token in sorted(tokens, key=lambda token: -counts[token])
        }
        has_words = any(isinstance(token, str) for token in tokens)
        token = TOKEN if has_words else INT
        lists = list_of(token)
        # Four kinds are single numbers, which some slots favour: `v + 1`, `v % 10`.
        kinds = (lists, ("#list",)), (token, ("#number", "#token", "#0", "#1", "#2", "#10"))
        self.signature = Signature(lists, lists, token, kinds, (INT, STR) * has_words)
        likeliest = sorted(self.token_chances, key=lambda token: token not in present)
        self.values = {
            lists: [()],
            token: list(dict.fromkeys([*_NUMBERS, *likeliest[:_MAX_TOKENS]])),
        }

    def _token_chance(self, token: Token) -> float:
        ways = self.chances(token, self.signature.token)
        return (ways.get("#token", 0) + ways.get("#number", 0)) / 2

    def chances(self, value: Any, type_: Type) -> dict[str, float]:
        if isinstance(value, tuple):
            return {"#list": length_chance(len(value)) * math.prod(map(self._token_chance, value))}
        ways = {"#token": self.token_chances.get(value, 0.0)}
        if isinstance(value, int):
            ways |= {"#number": number_chance(value), f"#{value}": 1.0}
        return ways
