"""The types of terms, and how Python's annotations name them."""

import collections.abc
import dataclasses
import datetime
import typing
from collections.abc import Iterator, Mapping
from decimal import Decimal
from types import NoneType, UnionType
from typing import Any, NamedTuple, NewType, TypeVar


class Type(NamedTuple):
    """A type such as `int`, or a constructor with its arguments, such as a list of `int`."""

    name: str
    arguments: tuple["Type", ...] = ()

    def __str__(self) -> str:
        inside = ", ".join(map(str, self.arguments))
        return f"{self.name}[{inside}]" if inside else self.name.lstrip("'")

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

    @property
    def is_compound(self) -> bool:
        """Whether its values hold others: it is a list, a tuple, a dict or a dataclass."""
        return bool(self.arguments) or self.name.startswith("class ")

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


INT, FLOAT, BOOL, STR = Type("int"), Type("float"), Type("bool"), Type("str")
DATE, DECIMAL = Type("date"), Type("decimal")

TOKEN = Type("token")
"""An integer or a word. In a primitive's annotations, it stands for whichever the examples have."""

A = TypeVar("A")
B = TypeVar("B")

_NAMED = {
    int: INT,
    float: FLOAT,
    int | float: FLOAT,
    bool: BOOL,
    str: STR,
    datetime.date: DATE,
    datetime.datetime: DATE,
    Decimal: DECIMAL,
    Any: TOKEN,
    int | str: TOKEN,
}


def list_of(item: Type) -> Type:
    """Returns the type of lists of `item`."""
    return Type("list", (item,))


def dict_of(key: Type, value: Type) -> Type:
    """Returns the type of dicts whose keys vary."""
    return Type("dict", (key, value))


def record_of(fields: Mapping[str, Type]) -> Type:
    """Returns the type of dicts that have just these keys, in any order."""
    keys = sorted(fields)
    return Type(f"{{{', '.join(keys)}}}", tuple(map(fields.__getitem__, keys)))


def type_of_class(cls: type) -> Type:
    """Returns the type of a user's class."""
    return Type(f"class {cls.__qualname__}")


def _is_own_class(annotation: Any) -> bool:
    """Whether an annotation is a dataclass, or a base class of some."""
    if not isinstance(annotation, type) or annotation is object:
        return False
    return dataclasses.is_dataclass(annotation) or any(
        map(_is_own_class, type.__subclasses__(annotation))
    )


def from_annotation(annotation: Any) -> Type:
    """Returns the type that an annotation names, or raises `TypeError`.

    >>> print(from_annotation(dict[str, list[float]] | None))
    dict[str, list[float]]
    """
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if isinstance(annotation, TypeVar):
        return Type(f"'{annotation.__name__}")
    if isinstance(annotation, NewType):
        return Type(annotation.__name__.lower())
    if annotation in _NAMED:
        return _NAMED[annotation]
    if typing.is_typeddict(annotation):
        hints = typing.get_type_hints(annotation)
        return record_of({key: from_annotation(hint) for key, hint in hints.items()})
    if annotation not in (list, tuple, dict) and _is_own_class(annotation):
        return type_of_class(annotation)
    if origin in (UnionType, typing.Union):
        options = [option for option in arguments if option is not NoneType]
        # Dataclasses that the examples mix are one type, so any of them can name it.
        if len(options) == 1 or all(map(_is_own_class, options)):
            return from_annotation(options[0])
    if origin in (dict, collections.abc.Mapping) and arguments:
        return dict_of(*map(from_annotation, arguments))
    if origin in (list, tuple, collections.abc.Sequence) and arguments:
        items = tuple(from_annotation(item) for item in arguments if item is not ...)
        return list_of(items[0]) if len(set(items)) == 1 else Type("tuple", items)
    raise TypeError(
        f"{annotation!r} is not a type of the DSL; use int, float, bool, str, date, Decimal, a "
        "frozen dataclass, a TypedDict, a TypeVar or a NewType, or list[...], tuple[...] or "
        "dict[..., ...] of those"
    )
