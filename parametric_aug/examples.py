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
"""An input or an output: a tuple of tokens or, for text, a string or a tuple of columns."""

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
    if isinstance(tokens, str):
        raise TypeError(f"expected a list of tokens, not the string {tokens!r}")
    listed = tokens.tolist() if hasattr(tokens, "tolist") else list(tokens)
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


def is_characters(pairs: Sequence[Pair]) -> bool:
    """Whether the examples' inputs are text that was split into characters."""
    tokens = {token for x, _ in pairs for token in x}
    are_single = all(isinstance(token, str) and len(token) == 1 for token in tokens)
    return bool(tokens) and are_single and not is_text(pairs)


def columns_of(x: Value) -> tuple[str, ...]:
    """Returns a text input's columns. A string is one column."""
    return (x,) if isinstance(x, str) else x


def is_text(pairs: Sequence[Pair]) -> bool:
    """Returns whether some checked examples are text, and not lists of tokens."""
    return bool(pairs) and isinstance(pairs[0][1], str)


def _in_order(value: Any) -> Any:
    """Refuses a dict or a set, whose keys would otherwise pass for a list."""
    if isinstance(value, dict | set | frozenset):
        raise TypeError(f"an input or an output is a list or a string, not {value!r}")
    return value


def _plain_text(x: Any, model: Value) -> Value:
    """Checks a text input, and gives it the form of `model`: a string, or a tuple of columns."""
    columns = (x,) if isinstance(x, str) or not isinstance(x, Iterable) else tuple(x)
    if not all(isinstance(column, str) for column in columns):
        raise TypeError(f"an input of text is a string or a list of strings, not {x!r}")
    if len(columns) != (count := len(columns_of(model))) or not columns:
        raise ValueError(f"{x!r} has {len(columns)} columns, and the first example has {count}")
    return str(columns[0]) if isinstance(model, str) else tuple(map(str, columns))


def plain_inputs(xs: Iterable[Any], pairs: Sequence[Pair]) -> list[Value]:
    """Checks a user's new inputs, and gives them the form that those of `pairs` have."""
    if isinstance(xs, str):
        raise TypeError(f"expected a list of inputs, not the string {xs!r}")
    if not is_text(pairs):
        return [x if isinstance(x, str) and not pairs else plain_tokens(_in_order(x)) for x in xs]
    model = pairs[0][0]
    return [x if type(x) is str is type(model) else _plain_text(_in_order(x), model) for x in xs]


def plain_pairs(pairs: Iterable[tuple[Any, Any]]) -> tuple[Pair, ...]:
    """Checks a user's examples. They are text if their outputs are strings, and else lists.

    Raises:
        TypeError: they are neither, or are some of each.
        ValueError: the inputs differ in their number of columns.

    >>> plain_pairs([(["Ada", "Byron"], "A.B.")]), plain_pairs([([3, 1], [1])])
    (((('Ada', 'Byron'), 'A.B.'),), (((3, 1), (1,)),))
    """
    listed = [(_in_order(x), _in_order(y)) for x, y in pairs]
    others = [y for _, y in listed if not isinstance(y, str)]
    if len(others) == len(listed):
        return tuple((plain_tokens(x), plain_tokens(y)) for x, y in listed)
    if others:
        raise TypeError(f"some outputs are strings, so all must be, and {others[0]!r} is not")
    first = listed[0][0]
    model = first if isinstance(first, str) or not isinstance(first, Iterable) else tuple(first)
    model = model if isinstance(model, tuple) else ""
    return tuple((_plain_text(x, model), str(y)) for x, y in listed)  # type: ignore[misc]


def shown(value: Value) -> str:
    """Returns an input or an output as it is printed in messages."""
    return repr(value if isinstance(value, str) else list(value))
