"""Finds the examples that a candidate only remembers.

Whoever wrote a candidate saw the examples, and a language model may just copy them into a table or
a chain of tests. Such a function is right on all of them, and that shows nothing.
"""

import functools
import inspect
from collections.abc import Iterator
from types import CodeType
from typing import Any

from parametric_aug.examples import Value, shown
from parametric_aug.values.frozen import checked, frozen, parts_of
from parametric_aug.values.noise import Dataset


def _code_in(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _code_in(constant)


def _held_by(thing: Any, module: str | None) -> list[Any]:
    """Returns what a container holds, or what a function or an object of one module refers to."""
    if isinstance(thing, dict):
        return [*thing, *thing.values()]
    if isinstance(thing, list | tuple | set | frozenset):
        return list(thing)
    if isinstance(thing, functools.partial):
        return [thing.func, thing.args, list(thing.keywords.values())]
    if inspect.ismethod(thing):
        return [thing.__func__, thing.__self__]
    if getattr(thing, "__module__", None) != module:
        return []
    if not inspect.isfunction(thing):  # An object, or a function under a decorator.
        return [*getattr(thing, "__dict__", {}).values(), *vars(type(thing)).values()]
    codes = list(_code_in(thing.__code__))
    named = [thing.__globals__.get(name) for code in codes for name in code.co_names]
    constants = [constant for code in codes for constant in code.co_consts]
    enclosed = inspect.getclosurevars(thing).nonlocals.values()
    return [*named, *constants, *enclosed, *(thing.__defaults__ or ())]


def _forms(x: Value) -> set[Value]:
    """Returns the ways to write an input as a key: as it is, as its arguments, or as text."""
    parts = parts_of(x) or ()
    return {x, shown(x), parts, *parts[: len(parts) == 1]} - {()}


def _as_value(thing: Any) -> Value | None:
    try:
        return (
            frozen(checked(thing)) if isinstance(thing, str | int | float | list | tuple) else None
        )
    except (TypeError, ValueError):
        return None


def _reachable(function: Any, inputs: set[Value]) -> Iterator[Any]:
    """Yields all that is in a function's code and data, but for tables that go beyond `inputs`."""
    module = getattr(getattr(function, "func", function), "__module__", None)
    seen, waiting = {}, [function]
    while waiting:
        if id(thing := waiting.pop()) in seen:
            continue
        seen[id(thing)] = thing
        keys = set(map(_as_value, thing)) if isinstance(thing, dict) else set()
        # A table of all the months knows more than the examples, which therefore do test it.
        if not (keys & inputs and len(keys - inputs) > 1):
            yield thing
            waiting += _held_by(thing, module)


def remembered_examples(function: Any, data: Dataset) -> list[int]:
    """Returns the indices of the examples whose input and output a function both spells out."""
    things = list(_reachable(function, set().union(*(_forms(x) for x, _ in data.pairs))))
    held, labels = set(map(_as_value, things)), {y for _, y in data.pairs}
    # A table of nothing but the labels remembers them, however it writes its keys.
    for table in (set(map(_as_value, t.values())) for t in things if isinstance(t, dict)):
        if table <= labels and 2 * len(table) > len(data.order):
            return [index for index in data.order if data.pairs[index][1] in table]

    def is_held(value: Value) -> bool:
        is_by_field = isinstance(value, dict) and held.issuperset(value.values())
        return is_by_field or not held.isdisjoint(_forms(value))

    return [index for index in data.order if all(map(is_held, data.pairs[index]))]
