"""The types of terms, and how Python's annotations name them."""

import collections.abc
import typing
from collections.abc import Iterator, Mapping
from decimal import Decimal
from types import NoneType, UnionType
from typing import Any, NamedTuple, NewType, TypeVar


class Type(NamedTuple):
    """A type such as `int`, or a constructor with its arguments, such as a list of `int`."""

    name: str
    arguments: tuple["Type", ...] = ()

    @property
    def depth(self) -> int:
        """0 for a single value, 1 for a list of them, and 2 for a list of lists."""
        return 1 + self.item.depth if self.name == "list" else 0

    @property
    def item(self) -> "Type":
        """The type of a list's items."""
        return self.arguments[0]

    @property
    def is_variable(self) -> bool:
        """Whether it stands for any type, as a `TypeVar` does."""
        return self.name.startswith("'")

    def parts(self) -> Iterator["Type"]:
        """Yields this type and all the types inside it."""
        yield self
        for argument in self.arguments:
            yield from argument.parts()

    def substituted(self, replacements: Mapping["Type", "Type"]) -> "Type":
        """Returns the type with some of its parts replaced."""
        if self in replacements:
            return replacements[self]
        return Type(self.name, tuple(t.substituted(replacements) for t in self.arguments))


INT, BOOL, STR, DECIMAL = Type("int"), Type("bool"), Type("str"), Type("decimal")

TOKEN = Type("token")
"""An integer or a word."""

A = TypeVar("A")
B = TypeVar("B")

_NAMED = {int: INT, bool: BOOL, str: STR, Decimal: DECIMAL, Any: TOKEN, int | str: TOKEN}


def list_of(item: Type) -> Type:
    """Returns the type of lists of `item`."""
    return Type("list", (item,))


def from_annotation(annotation: Any) -> Type:
    """Returns the type that an annotation names, or raises `TypeError`.

    >>> from_annotation(list[int] | None) == list_of(INT)
    True
    """
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if isinstance(annotation, TypeVar):
        return Type(f"'{annotation.__name__}")
    if isinstance(annotation, NewType):
        return Type(annotation.__name__.lower())
    if annotation in _NAMED:
        return _NAMED[annotation]
    if origin in (UnionType, typing.Union) and arguments[1:] == (NoneType,):
        return from_annotation(arguments[0])
    if arguments and (origin in (list, collections.abc.Sequence) or arguments[1:] == (...,)):
        return list_of(from_annotation(arguments[0]))
    if origin is tuple and len(arguments) == 2:
        return Type("pair", tuple(map(from_annotation, arguments)))
    raise TypeError(
        f"{annotation!r} is not a type of the DSL; use int, bool, str, Decimal, a TypeVar, a "
        "NewType, or list[...] or tuple[..., ...] of those"
    )
