"""Keeps brackets balanced in new inputs, if they are in all the examples."""

import random
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from parametric_aug.examples import Token

_CLOSERS: dict[Token, str] = {"(": ")", "[": "]", "{": "}", "<": ">"}
_ENOUGH = 3


def bracket_spans(items: Sequence[Any], closers: Mapping[Any, Any]) -> list[tuple[int, int]] | None:
    """Returns the indices of each pair of brackets, or `None` if they do not match.

    >>> bracket_spans("f(g[x])", {"(": ")", "[": "]"})
    [(3, 5), (1, 6)]
    """
    spans, opened, closing = [], [], set(closers.values())
    for at, item in enumerate(items):
        if item in closers:
            opened.append(at)
        elif item in closing:
            if not opened or closers[items[opened[-1]]] != item:
                return None
            spans.append((opened.pop(), at))
    return None if opened else spans


class Brackets(NamedTuple):
    """The kinds of bracket that balance in every example.

    Attributes:
        closers: the closing bracket for each opening one.
        are_alone: whether the examples hold nothing else.
    """

    closers: dict[Token, str]
    are_alone: bool

    def balance(self, x: Sequence[Token]) -> bool:
        """Whether each bracket is closed by its own kind, the innermost first."""
        return bracket_spans(x, self.closers) is not None

    def draw(self, rng: random.Random, length: int) -> Iterator[tuple[Token, ...]]:
        """Yields balanced lists of brackets alone, with every shape equally likely."""
        while length % 2 == 0:
            x, waiting = list[Token](), list[str]()
            for left in range(length, 0, -1):
                # By the ballot theorem, this share of the ways to finish closes next.
                depth = len(waiting)
                if rng.random() * 2 * left * (depth + 1) < depth * (left + depth + 2):
                    x.append(waiting.pop())
                else:
                    x.append(opener := rng.choice(list(self.closers)))
                    waiting.append(self.closers[opener])
            yield tuple(x)


def find_brackets(inputs: Sequence[Sequence[Token]]) -> Brackets | None:
    """Returns the brackets that balance in all the inputs, if enough of those have any."""
    closers = {
        opener: closer
        for opener, closer in _CLOSERS.items()
        if sum(opener in x for x in inputs) >= _ENOUGH
        and all(map(Brackets({opener: closer}, False).balance, inputs))
    }
    brackets = Brackets(closers, {t for x in inputs for t in x} <= {*closers, *closers.values()})
    return brackets if closers and all(map(brackets.balance, inputs)) else None
