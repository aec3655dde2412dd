"""Draws a random value of a type, such as `list[int]`, for the arguments of a user's task."""

import collections.abc
import dataclasses
import datetime
import string
import typing
from collections.abc import Callable
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np

_ACCEPTED = (
    "int, float, bool, str, date, datetime, a Literal, Annotated[int, range(...)], and lists, "
    "tuples, dicts, TypedDicts and frozen dataclasses of those"
)
_LONGEST_INNER = 5
_FIRST_DAY, _DAYS = datetime.datetime(2000, 1, 1), 30 * 365
_SPACES = 0.2
"""The share of the characters of a whole argument that are spaces. An inner string is one word."""


class Size(NamedTuple):
    """How large one input is.

    Attributes:
        length: that of each outermost list, dict or string.
        inner: that of each list or dict inside another, so that a list of lists is a grid.
        vocab_size: numbers run from 0 to below this.
        is_inside: whether the value being drawn is an item of a list or a dict.
    """

    length: int
    inner: int
    vocab_size: int
    is_inside: bool = False

    @classmethod
    def drawn(cls, rng: np.random.Generator, length: int, vocab_size: int) -> "Size":
        """Returns a size with a random inner length."""
        return cls(length, int(rng.integers(_LONGEST_INNER)) + 1, vocab_size)

    @property
    def of_items(self) -> list["Size"]:
        """The size of each item of a list of this size."""
        return [self._replace(length=self.inner, is_inside=True)] * self.length


Draw = Callable[[np.random.Generator, Size], Any]


def _string(rng: np.random.Generator, size: Size) -> str:
    letters = string.ascii_lowercase[: size.vocab_size]
    length = int(rng.integers(_LONGEST_INNER)) + 1 if size.is_inside else size.length
    spaces = rng.random(length) < _SPACES * (not size.is_inside)
    return "".join(" " if is_space else letters[rng.integers(len(letters))] for is_space in spaces)


def _datetime(rng: np.random.Generator, size: Size) -> datetime.datetime:
    return _FIRST_DAY + datetime.timedelta(int(rng.integers(_DAYS)), int(rng.integers(86_400)))


_SCALARS: dict[Any, Draw] = {
    int: lambda rng, size: int(rng.integers(size.vocab_size)),
    float: lambda rng, size: int(rng.integers(100 * size.vocab_size)) / 100,
    bool: lambda rng, size: bool(rng.integers(2)),
    str: _string,
    datetime.date: lambda rng, size: _datetime(rng, size).date(),
    datetime.datetime: _datetime,
}
_LISTS = (list, collections.abc.Sequence, collections.abc.Iterable)
_DICTS = (dict, collections.abc.Mapping)


def _one_of(choices: collections.abc.Sequence[Any]) -> Draw:
    return lambda rng, size: choices[int(rng.integers(len(choices)))]


def record_drawer(annotations: dict[str, Any], within: tuple[Any, ...] = ()) -> Draw:
    """Returns what draws a dict with a value for each annotation."""
    draws = {name: drawer(annotation, within) for name, annotation in annotations.items()}
    return lambda rng, size: {name: draw(rng, size) for name, draw in draws.items()}


def _class_drawer(cls: Any, within: tuple[Any, ...]) -> Draw:
    if cls in within:
        raise TypeError(f"{cls.__name__} holds itself, so it has no size to draw")
    hints = typing.get_type_hints(cls, include_extras=True)
    if dataclasses.is_dataclass(cls):
        hints = {field.name: hints[field.name] for field in dataclasses.fields(cls) if field.init}
    fields, build = record_drawer(hints, (*within, cls)), typing.cast(Any, cls)
    return lambda rng, size: build(**fields(rng, size))


def drawer(annotation: Any, within: tuple[Any, ...] = ()) -> Draw:
    """Returns what draws values of a type, or raises `TypeError`. `within` are the outer classes.

    >>> drawer(tuple[list[Literal[7]], int])(np.random.default_rng(0), Size(3, 1, 1))
    ([7, 7, 7], 0)
    """
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is Annotated:
        ranges = [extra for extra in arguments[1:] if isinstance(extra, range) and extra]
        return _one_of(ranges[0]) if ranges else drawer(arguments[0], within)
    if origin is Literal:
        return _one_of(arguments)
    if isinstance(annotation, type) and annotation in _SCALARS:
        return _SCALARS[annotation]
    is_frozen = getattr(getattr(annotation, "__dataclass_params__", None), "frozen", False)
    if is_frozen or typing.is_typeddict(annotation):
        return _class_drawer(annotation, within)
    if origin not in (tuple, *_LISTS, *_DICTS) or not arguments:
        name = annotation.__name__ if isinstance(annotation, type) else annotation
        raise TypeError(f"{name} is not among {_ACCEPTED}")
    parts = [drawer(argument, within) for argument in arguments if argument is not ...]
    if origin in _DICTS:
        return lambda rng, size: {parts[0](rng, s): parts[1](rng, s) for s in size.of_items}
    if origin is tuple and ... not in arguments:
        return lambda rng, size: tuple(part(rng, size) for part in parts)
    build = tuple if origin is tuple else list
    return lambda rng, size: build(parts[0](rng, item) for item in size.of_items)
