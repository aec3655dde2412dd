"""Tokens as the 32-bit integers that kernels work on."""

from collections.abc import Iterable, Sequence
from typing import Any

from parametric_aug.examples import Token, Tokens

NUMBER_LIMIT = 2**29
"""A smaller integer is its own code, so arithmetic works on it."""

ORDER_LIMIT = 2**30
"""Larger integers get codes below this that keep their order. Words get codes from here up."""


class Codec:
    """Gives a code to each of some tokens, and to every small integer."""

    def __init__(self, tokens: Iterable[Token]) -> None:
        distinct = set(tokens)
        words = sorted(token for token in distinct if isinstance(token, str))
        numbers = sorted(distinct.difference(words))
        high = [number for number in numbers if number >= NUMBER_LIMIT]
        low = [number for number in reversed(numbers) if number <= -NUMBER_LIMIT]
        self._tokens: dict[int, Token] = {
            **dict(enumerate(words, ORDER_LIMIT)),
            **dict(enumerate(high, NUMBER_LIMIT)),
            **{-code: number for code, number in enumerate(low, NUMBER_LIMIT)},
        }
        self._codes: dict[Token, Token] = {token: code for code, token in self._tokens.items()}

    def encode(self, tokens: Sequence[Token]) -> Sequence[int]:
        """Returns the code of each token."""
        codes: Any = self._codes
        return list(map(codes.get, tokens, tokens)) if codes else tokens

    def decode(self, codes: Sequence[int]) -> Tokens:
        """Returns the token of each code."""
        return tuple([self._tokens.get(code, code) for code in codes] if self._codes else codes)
