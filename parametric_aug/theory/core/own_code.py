"""Tells a user's primitive that has no value on some arguments from one that is broken.

The search calls a primitive on arguments that its author never meant, so any error only means that
there is no value. But a function that never gives a value, and fails as a bug would, is reported.
"""

import contextlib
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from typing import Any

_REFUSALS = (
    *(ArithmeticError, AssertionError, LookupError, ValueError),
    *(MemoryError, RecursionError, StopIteration),
)
"""How a function turns down arguments. It may well turn down all that some examples give it."""

_first_bugs: ContextVar[dict[str, Exception | None]] = ContextVar("first_bugs")
"""During a search, each primitive's first other error, or `None` once it has given a value."""


def is_ours(function: Any) -> bool:
    """Whether a function is part of this library."""
    home = getattr(function, "__module__", None) or ""
    return home.partition(".")[0] == __name__.partition(".")[0]


def watched(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
    """Returns `function`, with its failures noted for `reporting_bugs`."""

    def call(*arguments: Any) -> Any:
        bugs = _first_bugs.get({})
        try:
            value = function(*arguments)
        except Exception as error:
            if not isinstance(error, _REFUSALS) and name not in bugs:
                shown = ", ".join(map(repr, arguments))
                error.add_note(f"The primitive {name} never gave a value. This is {name}({shown}).")
                bugs[name] = error
            raise
        # A broken loop still works on an empty list.
        if () not in arguments and "" not in arguments:
            bugs[name] = None
        return value

    return call


@contextlib.contextmanager
def reporting_bugs() -> Iterator[None]:
    """At the end of a search, raises the first error of any primitive that turned out broken."""
    token = _first_bugs.set(bugs := dict[str, Exception | None]())
    try:
        yield
    finally:
        _first_bugs.reset(token)
    for error in filter(None, bugs.values()):
        raise error
