"""Input-output examples, as padded arrays and as plain lists."""

import numbers
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np

if TYPE_CHECKING:  # `infer` needs this module, and starts much sooner without JAX.
    from parametric_aug.meshes import Array

PAD = -1
"""Fills the unused end of a list. Real tokens are `0 .. vocab_size - 1`."""

INVALID = -2
"""Fills the prediction for an input with an id outside the vocabulary, where `jit` cannot raise."""

Token: TypeAlias = Any
"""An integer or a string. Padded arrays hold token ids, which a `Vocabulary` assigns."""

Tokens: TypeAlias = tuple[Token, ...]
Value: TypeAlias = Any
"""An input or an output. `parametric_aug.values` says which there are."""

Pair: TypeAlias = tuple[Value, Value]


def pad(lists: Sequence[Sequence[int]], width: int | None = None) -> np.ndarray:
    """Stacks lists of token ids into one array.

    Args:
        lists: `n` lists of ids from 0 up.
        width: the length of a row. By default, that of the longest list.

    Returns:
        `int[n, width]`: one row for each list, filled up with `PAD`.

    >>> pad([[4, 2], [7]]).tolist()
    [[4, 2], [7, -1]]
    """
    longest = max(map(len, lists), default=0)
    if width is not None and width < longest:
        raise ValueError(f"a list of {longest} tokens does not fit a width of {width}")
    padded = np.full((len(lists), max(longest, 1) if width is None else width), PAD, np.int32)
    for row, tokens in zip(padded, lists, strict=True):
        if any(token < 0 for token in tokens):
            raise ValueError(f"token ids cannot be negative: {list(tokens)}")
        row[: len(tokens)] = tokens
    return padded


def unpad(padded: "Array") -> list[Tokens]:
    """Undoes `pad`.

    Args:
        padded: `int[n, width]` token ids.

    Returns:
        Each row as a tuple, without its padding.

    >>> unpad(np.array([[4, 2], [7, PAD]]))
    [(4, 2), (7,)]
    """
    return [tuple(row[row != PAD].tolist()) for row in np.asarray(padded)]


class Examples(NamedTuple):
    """`n` examples of one list function.

    Attributes:
        inputs: `int[n, input_width]`, each row filled up with `PAD`.
        outputs: `int[n, output_width]`. A row of `PAD` alone is the empty list.

    >>> Examples.from_pairs([([1, 2], [2]), ([3], [])]).outputs.tolist()
    [[2], [-1]]
    """

    inputs: "Array"
    outputs: "Array"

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
    """Numbers any integers or words from 0: integers first, each kind in ascending order.

    >>> Vocabulary(["walk", 7, "jump"]).ids(["jump", 7])
    (1, 0)
    """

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

    def decode(self, padded: "Array") -> list[Tokens]:
        """Turns `int[n, width]` padded ids back into tokens."""
        if (np.asarray(padded) < PAD).any():
            raise ValueError("a row has a negative id: its input had an id outside the vocabulary")
        return [tuple(map(self.tokens.__getitem__, row)) for row in unpad(padded)]


def plain_tokens(tokens: Iterable[Token]) -> Tokens:
    """Checks a user's list of tokens, and converts NumPy and JAX values to Python's own.

    Args:
        tokens: a list, tuple or array of integers or strings.

    Returns:
        A tuple of `int` and `str`.

    Raises:
        TypeError: `tokens` is one string, or holds anything else, such as a float or a boolean.

    >>> plain_tokens([np.int64(3), "walk"])
    (3, 'walk')
    """
    listed = tokens.tolist() if hasattr(tokens, "tolist") else tokens
    if isinstance(listed, str | dict) or not isinstance(listed, Iterable):
        raise TypeError(f"expected a list of tokens, not {tokens!r}")
    if {int, str}.issuperset(map(type, listed := tuple(listed))):
        return listed
    for token in listed:
        if isinstance(token, bool) or not isinstance(token, numbers.Integral | str):
            raise TypeError(f"a token is an integer or a string, not {token!r}")
    return tuple(str(token) if isinstance(token, str) else int(token) for token in listed)


def token_order(token: Token) -> tuple[bool, Token]:
    """A sort key that works when integers and words are mixed."""
    return isinstance(token, str), token


def tokens_in(pairs: Iterable[Pair]) -> set[Token]:
    """Returns every token of the inputs and outputs."""
    return {token for pair in pairs for tokens in pair for token in tokens}


def columns_of(x: Value) -> tuple[str, ...]:
    """Returns a text input's columns. A string is one column."""
    return (x,) if isinstance(x, str) else x


def shown(value: Value) -> str:
    """Returns an input or an output as it is printed in messages, with lists for its tuples."""
    return repr(_with_lists(value))


def _with_lists(value: Value) -> Any:
    if isinstance(value, dict):
        return {key: _with_lists(item) for key, item in value.items()}
    return list(map(_with_lists, value)) if isinstance(value, list | tuple) else value
