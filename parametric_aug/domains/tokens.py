"""The constants of programs on lists: numbers, the examples' tokens, and lists of those."""

import math
from collections import Counter
from typing import Any

from parametric_aug.examples import Token, token_order, tokens_in
from parametric_aug.synthesis.constants import Constants, Signature, number_chance
from parametric_aug.values.noise import Dataset
from parametric_aug.values.text import length_chance
from parametric_aug.values.types import INT, STR, TOKEN, Type, list_of

_NUMBERS, _MAX_TOKENS = (*range(17), 20, 50, 100, -1), 100
"""Enumeration uses these numbers and this many of the examples' tokens. Witnesses find others."""


def _chance_within(span: range, number: int) -> float:
    """A distribution on a range: it picks a power of ten, and then any multiple of that."""
    size = span.stop - span.start
    steps = [10**power for power in range(len(str(size)))]
    return sum(step / size for step in steps if number % step == 0) / len(steps) * (number in span)


class TokenConstants(Constants):
    """Numbers, the examples' tokens, and lists of those.

    Attributes:
        token_chances: a distribution on the task's tokens, the likeliest first. One that is common
            in the inputs, as a separator is, is likelier to be named.
    """

    def __init__(self, data: Dataset) -> None:
        # Strings are tokens only in lists of tokens. Anywhere else they are text.
        pairs = data.spelled if data.kinds.are_tokens else data.leaves(int)
        present, alphabet = tokens_in(pairs), data.alphabet if data.kinds.are_tokens else ()
        tokens = sorted(present | set(alphabet), key=token_order)
        counts = Counter(token for x, _ in pairs for token in x) or Counter(tokens)
        total = counts.total()
        self.token_chances = {
            token: (1 / len(tokens) + counts[token] / total) / 2
            for token in sorted(tokens, key=lambda token: -counts[token])
        }
        self._span = (
            range(tokens[0], tokens[-1] + 1) if tokens and not data.kinds.are_tokens else None
        )
        has_words = any(isinstance(token, str) for token in tokens)
        token = TOKEN if has_words else INT
        lists = list_of(token)
        # Four kinds are single numbers, which some slots favour: `v + 1`, `v % 10`.
        kinds = (lists, ("#list",)), (token, ("#number", "#token", "#0", "#1", "#2", "#10"))
        aliases = ((INT, TOKEN), (STR, TOKEN)) * has_words
        given = data.kinds.input.type.substituted({TOKEN: token})
        self.signature = Signature(given, lists, kinds, (token,), aliases=aliases)
        likeliest = sorted(self.token_chances, key=lambda token: token not in present)
        self.values = {
            lists: [()],
            token: list(dict.fromkeys([*_NUMBERS, *likeliest[:_MAX_TOKENS]])),
        }

    def _token_chance(self, token: Token) -> float:
        ways = self.chances(token, self.signature.tokens[0])
        return (ways.get("#token", 0) + ways.get("#number", 0)) / 2

    def chances(self, value: Any, type_: Type) -> dict[str, float]:
        if isinstance(value, tuple):
            return {"#list": length_chance(len(value)) * math.prod(map(self._token_chance, value))}
        ways = {"#token": self.token_chances.get(value, 0.0)}
        # A threshold lies among the examples' numbers, and need not be one of them.
        if self._span and type(value) is int:
            ways["#token"] = (ways["#token"] + _chance_within(self._span, value)) / 2
        if isinstance(value, int):
            ways |= {"#number": number_chance(value), f"#{value}": 1.0}
        return ways
