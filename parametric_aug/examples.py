"""Input-output examples, as padded arrays and as plain lists."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, TypeAlias

import jax
import numpy as np

PAD = -1
"""Fills the unused end of a list. Real tokens are `0 .. vocab_size - 1`."""

Array: TypeAlias = jax.Array | np.ndarray
Token: TypeAlias = Any
"""An integer or a string. Padded arrays hold token ids, which a `Vocabulary` assigns."""

Tokens: TypeAlias = tuple[Token, ...]
Pair: TypeAlias = tuple[Tokens, Tokens]


def pad(lists: Sequence[Sequence[int]], width: int | None = None) -> np.ndarray:
    """Stacks lists into `int32[len(lists), width]`, by default as wide as the longest."""
    longest = max(map(len, lists), default=0)
    if width is not None and width < longest:
        raise ValueError(f"a list of {longest} tokens does not fit a width of {width}")
    padded = np.full((len(lists), max(longest, 1) if width is None else width), PAD, np.int32)
    for row, tokens in zip(padded, lists, strict=True):
        if any(token < 0 for token in tokens):
            raise ValueError(f"token ids cannot be negative: {list(tokens)}")
        row[: len(tokens)] = tokens
    return padded


def unpad(padded: Array) -> list[Tokens]:
    """Turns `int[n, width]` back into `n` tuples."""
    return [tuple(t for t in row if t != PAD) for row in np.asarray(padded).tolist()]


class Examples(NamedTuple):
    """`n` examples of one list function.

    Attributes:
        inputs: `int[n, input_width]`, each row filled up with `PAD`.
        outputs: `int[n, output_width]`. A row of `PAD` alone is the empty list.
    """

    inputs: Array
    outputs: Array

    @classmethod
    def from_pairs(
        cls,
        pairs: Iterable[tuple[Sequence[int], Sequence[int]]],
        input_width: int | None = None,
        output_width: int | None = None,
    ) -> "Examples":
        """Pads `(input, output)` lists of token ids."""
        listed = list(pairs)
        return cls(
            pad([x for x, _ in listed], input_width), pad([y for _, y in listed], output_width)
        )

    def to_pairs(self) -> list[Pair]:
        """Returns the examples as `(input, output)` tuples without padding."""
        return list(zip(unpad(self.inputs), unpad(self.outputs), strict=True))


class Vocabulary:
    """Numbers any integers or words from 0: integers first, each kind in ascending order."""

    def __init__(self, tokens: Iterable[Token]) -> None:
        self.tokens: Tokens = tuple(sorted(set(tokens), key=token_order))
        self._ids = {token: i for i, token in enumerate(self.tokens)}

    def __len__(self) -> int:
        return len(self.tokens)

    def ids(self, tokens: Iterable[Token]) -> Tokens:
        """Returns the id of each token."""
        return tuple(self._ids[token] for token in tokens)

    def encode(self, pairs: Iterable[Pair]) -> Examples:
        """Turns examples into padded ids."""
        return Examples.from_pairs((self.ids(x), self.ids(y)) for x, y in pairs)

    def decode(self, padded: Array) -> list[Tokens]:
        """Turns rows of padded ids back into tokens."""
        return [tuple(self.tokens[i] for i in row) for row in unpad(padded)]


def token_order(token: Token) -> tuple[bool, Token]:
    """A sort key that works when integers and words are mixed."""
    return isinstance(token, str), token


def tokens_in(pairs: Iterable[Pair]) -> set[Token]:
    """Returns every token of the inputs and outputs."""
    return {token for pair in pairs for tokens in pair for token in tokens}
