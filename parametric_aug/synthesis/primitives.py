"""A primitive: a plain Python function with a type, which terms are built from."""

import functools
import inspect
import itertools
import math
import operator
import typing
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from types import NoneType
from typing import Any, Literal, TypeVar, overload

from parametric_aug.synthesis import own_code
from parametric_aug.values.frozen import FrozenDict, checked, frozen, thawed
from parametric_aug.values.types import BOOL, FLOAT, INT, STR, Type, from_annotation

Column = Sequence[Any]
"""One value for each row. Lists are tuples, and `None` means that the value is undefined."""

MAX_PARAMETERS = 3
_Witness = TypeVar("_Witness", bound=Callable[..., Any])

Contested = Callable[[str], dict[Hashable, str]]
"""Gives each contested case in a text, with a letter of the text that has it."""


def _as_is(value: Any) -> Any:
    return value


def _finite(number: Any) -> float:
    if not math.isfinite(number):
        raise ValueError("the number is not finite")
    return float(number)


def _freezer(type_: Type) -> Callable[[Any], Any]:
    """Returns what puts a function's value in the frozen form, and refuses one of another type."""
    if type_.depth:
        item = _freezer(type_.item)
        return tuple if item is _as_is else lambda xs: tuple(map(item, xs))
    if type_.name == "dict" and type_.arguments[1].is_variable:
        return FrozenDict
    if type_.is_compound:
        return lambda value: frozen(checked(value))
    return {INT: operator.index, FLOAT: _finite, BOOL: bool, STR: str.__str__}.get(type_, _as_is)


def _thawer(type_: Type, sequence: type) -> Callable[[Any], Any]:
    """Returns what gives a user's function a frozen value, with its lists as `sequence`."""
    if type_.depth:
        item = _thawer(type_.item, sequence)
        return sequence if item is _as_is else lambda xs: sequence(map(item, xs))
    return thawed if type_.is_compound else _as_is


@dataclass(eq=False, repr=False)
class Primitive:
    """A typed function. Calling it calls the function. `@primitive` makes one.

    Attributes:
        name: names it in a printed or saved term.
        function: the plain Python.
        parameters: the type of each argument. For a combinator's body, the type of its value.
        result: the type of its value.
        takes_lists: whether the function is given lists, and not the tuples that the search holds.
        bits: about what it costs if the DSL has no fitted weight for it.
        inline: whether a term is printed with the function's one expression in place of its name.
        notation: the Python to print instead, with `{0}` for the first argument. A combinator's has
            `{function}`, or `{body}`, `{loop}` and `{v}`, and numbers only its other arguments.
        idiom: given each argument's value, or `None` for one that is no constant, it may return a
            notation for exports, which spares them a copy of the function. `{re}` is that module.
        contested: finds the cases in a text that people settle in different ways, such as the
            lower case of Turkish letters. A theory is unsure of a case that no example settles.
        alternatives: functions that differ from it only at ties, and that people may mean by it.
        vectorised: whether the function also works on arrays of integers, as `a + b` does.
        requires: says where it is defined, for a vectorised function that cannot raise an error.
        size: says about how many items or steps a call takes, so that a huge one can be refused.
        orders: whether it compares values by size, which people seldom mean of words.
        periodic: whether it treats lengths or indices by their remainder, as `xs[::2]` does.
        form: "itemwise" and "recurrent" make it a combinator, whose first argument is the body of
            a function. `evaluation.py` defines them. A "conditional" needs only one branch's value.
        inverted: whether its witnesses find all that trying its arguments would.
        enumerated: whether the bank builds it. If not, only its witnesses do.
        work: about how many calls of a short function take as long as one of it.
        witnesses: functions that invert it on the wanted outputs. See `search/goals.py`.
        undo: the function that `inverse` was given.
    """

    reads_record = builds_record = False

    name: str
    function: Callable[..., Any]
    parameters: tuple[Type, ...]
    result: Type
    takes_lists: bool = False
    bits: float = 3.0
    inline: bool = False
    notation: str | None = None
    idiom: Callable[..., str | None] | None = None
    contested: Contested | None = None
    alternatives: tuple[Callable[..., Any], ...] = ()
    vectorised: bool = False
    requires: Callable[..., Any] | None = None
    size: Callable[..., float] | None = None
    orders: bool = False
    periodic: bool = False
    form: Literal["plain", "itemwise", "recurrent", "conditional"] = "plain"
    inverted: bool = False
    enumerated: bool = True
    work: float = 1.0
    witnesses: list[Callable[..., Iterator[Any]]] = field(default_factory=list)
    undo: Callable[[Any], Any] | None = None

    def __post_init__(self) -> None:
        self.__module__, self.__doc__ = self.function.__module__, self.function.__doc__
        self.has_body = self.form in ("itemwise", "recurrent")
        self._freeze, sequence = _freezer(self.result), list if self.takes_lists else tuple
        self._thaw = [_thawer(type_, sequence) for type_ in self.parameters]
        self.is_ours = own_code.is_ours(self.function)
        self._on_values: Callable[..., Any] = self._converting
        if not self.is_ours:
            self._on_values = own_code.watched(self.name, self._converting)
        self._wrong_kinds = [
            {NoneType, {INT: str, STR: int}.get(type_, NoneType)} for type_ in self.parameters
        ]

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        return self.function(*arguments, **named)

    def __repr__(self) -> str:
        return f"<primitive {self.name}>"

    def __reduce__(self) -> Any:
        # A decorated one is pickled by name, as a function is. `DSL.add` makes the others.
        name = self.function.__qualname__
        is_global = getattr(inspect.getmodule(self.function), name, None) is self
        return name if is_global else (primitive, (self.function,))

    def witness(self, function: _Witness) -> _Witness:
        """A decorator that registers a witness function for this primitive."""
        self.witnesses.append(function)
        return function

    def inverse(self, function: _Witness) -> _Witness:
        """A decorator that registers the simplest kind of witness: one that undoes the primitive.

        It takes a wanted value, and returns the argument that gives it, or a tuple of them if the
        primitive takes several. Where none does, it returns `None` or raises an error. The search
        then looks for each argument on its own, and so reaches much longer programs.
        """
        self.undo = function if self.is_ours else own_code.watched(function.__name__, function)
        return function

    def arguments_for(self, value: Any) -> tuple | None:
        """Returns the arguments that the `inverse` gives for a value, in the frozen form."""
        assert self.undo
        try:
            found = self.undo(_thawer(self.result, list if self.takes_lists else tuple)(value))
            arguments = zip(
                self.parameters, [found] if len(self.parameters) == 1 else found, strict=True
            )
            return None if found is None else tuple(_freezer(t)(part) for t, part in arguments)
        except Exception:
            return None

    def written(self, arguments: Sequence[str], name_of: Callable[[type], str]) -> str | None:
        """Returns the Python for a call, if it has a notation. `name_of` names a user's class."""
        return self.notation and self.notation.format(*arguments)

    def run(self, columns: Sequence[Column], limit: int) -> Column:
        """Returns its value on each row. A call whose `size` is above `limit` is undefined."""
        if self.form == "conditional":
            return [None if c is None else a if c else b for c, a, b in zip(*columns, strict=True)]
        checks = [
            [type(value) not in wrong for value in column]
            for column, wrong in zip(columns, self._wrong_kinds, strict=False)
            if not wrong.isdisjoint(map(type, column))
        ]
        if self.size:
            small = map(operator.le, map(self.size, *columns), itertools.repeat(limit))
            checks.append(_call(small, len(columns[0])))
        if not checks:
            return self._run_defined(columns)
        usable = checks[0] if len(checks) == 1 else list(map(all, zip(*checks, strict=True)))
        values = iter(self._run_defined([list(itertools.compress(c, usable)) for c in columns]))
        return [next(values) if is_usable else None for is_usable in usable]

    def on_one_row(self, limit: int) -> Callable[..., Any]:
        """Returns `run` for one row of defined arguments. It may raise where there is no value."""
        if self.takes_lists or self.size or not self.is_ours:
            return lambda *arguments: self.run([[value] for value in arguments], limit)[0]
        if self._freeze is _as_is:
            return self.function
        return lambda *arguments: self._freeze(self.function(*arguments))

    def _converting(self, *arguments: Any) -> Any:
        """Calls the function on values as the search holds them, and returns such a value."""
        return self._freeze(self.function(*map(operator.call, self._thaw, arguments)))

    def _run_defined(self, columns: Sequence[Column]) -> Column:
        if self.takes_lists or not self.is_ours:
            return _call(map(self._on_values, *columns), len(columns[0]))
        values = map(self.function, *columns)  # This spares the search a call for each value.
        frozen = values if self._freeze is _as_is else map(self._freeze, values)
        return _call(frozen, len(columns[0]))


def _call(calls: Iterator[Any], count: int) -> list[Any]:
    """Returns the values of a `map`, with `None` for each call that raises an error."""
    values: list[Any] = []
    while len(values) < count:
        try:
            values.extend(calls)  # This keeps the values before an error, and `map` can go on.
        except Exception:
            values.append(None)
        else:  # A call that raises `StopIteration` looks like the end of the `map`.
            values += [None] * (len(values) < count)
    return values


@overload
def primitive(function: Callable[..., Any], /) -> Primitive: ...
@overload
def primitive(**traits: Any) -> Callable[..., Any]: ...
def primitive(function: Callable[..., Any] | None = None, /, **traits: Any) -> Any:
    """A decorator that makes a pure function a primitive, with the types of its annotations.

    The function may raise any error where it has no value. If it never gives a value, and raises
    an error that marks a bug, such as `TypeError` or `NameError`, then `infer` raises that error.

    Args:
        function: takes one to three arguments.
        **traits: other attributes of `Primitive`, such as `name` or `bits`.

    Raises:
        TypeError: an annotation is missing, or is not a type of the DSL.

    >>> @primitive
    ... def gray(n: int) -> int:
    ...     return n ^ (n >> 1)
    >>> gray(2), gray.run([[2, "two", None]], limit=10)
    (3, [3, None, None])
    """
    if function is None:
        return functools.partial(primitive, **traits)
    hints, names = typing.get_type_hints(function), list(inspect.signature(function).parameters)
    if missing := [name for name in (*names, "return") if name not in hints]:
        raise TypeError(f"{function.__name__} needs a type annotation for {', '.join(missing)}")
    if not 1 <= len(names) <= MAX_PARAMETERS:
        raise TypeError(f"{function.__name__} must take from 1 to {MAX_PARAMETERS} arguments")
    fields: dict[str, Any] = {
        "name": function.__name__.rstrip("_"),
        "parameters": tuple(from_annotation(hints[name]) for name in names),
        "result": from_annotation(hints["return"]),
        "takes_lists": any("list[" in str(hints[name]).lower() for name in names),
    }
    return Primitive(function=function, **fields | traits)
