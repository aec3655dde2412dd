"""Describes a task by numbers: its types, and how often simple relations hold in its examples.

Every value is seen both as a number and as a list of numbers, so one set of relations serves all
types. "The output's number is less" compares two integers, or the lengths of two lists.
"""

import itertools
import operator
import zlib
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from parametric_aug.synthesis.primitives import Column
from parametric_aug.values.frozen import leaves
from parametric_aug.values.noise import is_subsequence
from parametric_aug.values.types import BOOL, INT, STR, Type, list_of

_TYPES = (INT, BOOL, STR, list_of(INT), list_of(STR), list_of(list_of(INT)))

TYPE_FEATURES = 3 * len(_TYPES)
"""The first so many features say only which types the task has."""

_NEARLY_ALL = 0.85
"""A relation that holds on this share of the examples may fail only through a wrong label."""


def _as_number(item: Any) -> int:
    if isinstance(item, int):
        return item
    text = str(item)
    if len(text) == 1:
        return int(text) if text.isdecimal() else ord(text)
    return zlib.crc32(ascii(text).encode())


class _Value:
    """`number` is an integer itself, or a length. `items` are its digits, characters or items."""

    def __init__(self, value: Any) -> None:
        if isinstance(value, int):
            self.number, parts = int(value), str(abs(value) % 10**20)
        else:
            self.number = len(value)
            parts = value if isinstance(value, str) else leaves(value)  # type: ignore[assignment]
        self.items = items = tuple(map(_as_number, parts))
        self.set, self.sorted, self.sum = set(items), tuple(sorted(items)), sum(items)
        self.least, self.most = min(items, default=0), max(items, default=0)


def _is_slice(part: tuple, whole: tuple) -> bool:
    return any(whole[i : i + len(part)] == part for i in range(len(whole) - len(part) + 1))


def _itemwise(relation: Callable[[int, int], bool], x: _Value, y: _Value) -> bool:
    return len(x.items) == len(y.items) and all(map(relation, y.items, x.items))


def _is_multiple(a: int, b: int) -> bool:
    return b != 0 and a % b == 0


def _relations(x: _Value, y: _Value) -> list[bool]:
    """Returns which relations hold between one argument and the output."""
    n, m, xs, ys = x.number, y.number, x.items, y.items
    return [
        *(m == n, m < n, m > n, m > n * n, _is_multiple(m, n), _is_multiple(n, m)),
        *(m in x.set, n in y.set, m > x.most, m < x.least, m > x.sum, m == x.sum, y.most <= n),
        *(len(ys) == len(xs), len(ys) < len(xs), _is_multiple(len(ys), len(xs))),
        *(y.set <= x.set, x.set <= y.set, x.set.isdisjoint(y.set), y.sum == x.sum),
        *(ys == xs, y.sorted == x.sorted, is_subsequence(y.sorted, x.sorted)),
        *(is_subsequence(ys, xs), is_subsequence(ys, xs[::-1]), is_subsequence(xs, ys)),
        *(_is_slice(ys, xs), _is_slice(xs, ys), ys == xs[: len(ys)]),
        *(ys[::-1] == xs[::-1][: len(ys)], ys[:1] == xs[:1], ys[-1:] == xs[-1:]),
        *(ys[:1] == xs[-1:], ys[-1:] == xs[:1], x.most in y.set, x.least in y.set),
        *(y.most > x.most, y.least < x.least, 2 * sum(map(operator.eq, xs, ys)) > len(xs)),
        *(_itemwise(relation, x, y) for relation in (operator.ge, operator.le, _is_multiple)),
        {item | 32 for item in ys} <= {item | 32 for item in xs},  # This ignores letter case.
    ]


def _properties(y: _Value) -> list[bool]:
    """Returns which properties the output has."""
    m, ys = y.number, y.items
    return [
        *(m < 0, m == 0, m == 1, m == 2, m < 10, m > 100, m > 10_000, m % 2 == 0, m % 3 == 0),
        m >= 0 and round(min(m, 10**12) ** 0.5) ** 2 == m,
        *(ys == y.sorted, ys == y.sorted[::-1], ys == ys[::-1], len(y.set) == len(ys)),
        *(len(y.set) == 1, y.most - y.least + 1 == len(ys), y.least < 0, y.set <= {0, 1}),
        *(y.most < 10, y.most > 200, len({item % 2 for item in ys}) == 1),
        any(itertools.starmap(operator.eq, itertools.pairwise(ys))),
        ys[: len(ys) // 2] == ys[len(ys) // 2 :],
        *(any(low <= item < low + 26 for item in ys) for low in (ord("A"), ord("a"))),
    ]


def _commonest_share(values: Sequence[Any]) -> float:
    return max(Counter(values).values()) / len(values) if values else 0.0


def _across_examples(xs: Sequence[_Value], ys: Sequence[_Value]) -> list[float]:
    """Returns how regular the output's number is, and how well an item settles its counterpart."""
    pairs = list(zip(xs, ys, strict=True))
    items = [
        p for x, y in pairs if x.number == y.number for p in zip(x.items, y.items, strict=False)
    ]
    rising = [y.number for _, y in sorted(pairs, key=lambda pair: pair[0].number)]
    return [
        _commonest_share([y.number - x.number for x, y in pairs]),
        _commonest_share([y.number // (x.number or 1) for x, y in pairs]),
        _commonest_share([y - x for x, y in items]),
        len(dict(items)) / max(len(set(items)), 1),
        sum(map(operator.le, rising, rising[1:])) / max(len(rising) - 1, 1),
    ]


def _with_certainties(shares: Any) -> np.ndarray:
    return np.concatenate([shares, np.greater_equal(shares, _NEARLY_ALL)])


def _of_an_argument(xs: Sequence[_Value], ys: Sequence[_Value]) -> np.ndarray:
    shares = np.mean(list(map(_relations, xs, ys)), axis=0)
    return _with_certainties([*shares, *_across_examples(xs, ys)])


def features(
    arguments: Sequence[tuple[Type, Column]], output: Type, outputs: Column
) -> np.ndarray | None:
    """Returns a task's features, each from 0 to 1, or `None` if it has types that they do not suit.

    Args:
        arguments: the type of each argument, and its value in each example.
        output: the type of the outputs.
        outputs: their values.
    """
    given = [type_ for type_, _ in arguments]
    if not given or not {*given, output} <= {*_TYPES} or any(None in c for _, c in arguments):
        return None
    ys = list(map(_Value, outputs))
    types = [(t == output, t in given, given.count(t) > 1) for t in _TYPES]
    constant = [_commonest_share(outputs), _commonest_share([y.number for y in ys])]
    constant += [len(set(outputs)) / len(ys), bool(set.intersection(*(y.set for y in ys)))]
    own = _with_certainties([*np.mean(list(map(_properties, ys)), axis=0), *constant])
    found = np.array([_of_an_argument(list(map(_Value, column)), ys) for _, column in arguments])
    # A relation counts if it holds for any integer argument, and apart for any other.
    is_integer = np.array([type_ == INT for type_ in given])
    groups = (found[chosen].max(axis=0, initial=0) for chosen in (is_integer, ~is_integer))
    return np.concatenate([np.ravel(types), own, *groups], dtype=np.float32)
