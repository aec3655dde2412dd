"""Tells a user's primitive that has no value on some arguments from one that is broken.

The search calls a primitive on arguments that its author never meant, so any error only means that
there is no value. But a function that never gives a value is reported: by its own error if that is
surely a bug, and otherwise by a warning, as it may just have no use on these examples.
"""

import contextlib
import warnings
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from typing import Any

_first_errors: ContextVar[dict[str, Exception | None]] = ContextVar("first_errors")
"""During a search, each primitive's most telling error, or `None` once it has given a value."""


def _is_bug(error: Exception | None) -> bool:
    """Whether an error is more than a refusal. `re.search(...).group()` refuses through `None`."""
    if isinstance(error, AttributeError):
        return error.obj is not None or error.name is None
    return isinstance(error, TypeError | NameError | ImportError)


def _is_missing_name(error: Exception | None) -> bool:
    """Whether an error is a misspelt name, which is a bug whatever other calls give."""
    return type(error) is NameError


def is_ours(function: Any) -> bool:
    """Whether a function is part of this library."""
    home = getattr(function, "__module__", None) or ""
    return home.partition(".")[0] == __name__.partition(".")[0]


def watched(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
    """Returns `function`, with its failures noted for `reporting_bugs`."""

    def call(*arguments: Any) -> Any:
        errors = _first_errors.get({})
        try:
            value = function(*arguments)
        except Exception as error:
            known = errors.get(name)
            replaces = _is_bug(error) and (known is not None or _is_missing_name(error))
            if name not in errors or (replaces and not _is_bug(known)):
                shown = ", ".join(map(repr, arguments))
                fault = "has a bug" if _is_missing_name(error) else "never gave a value"
                error.add_note(f"The primitive {name} {fault}. This is {name}({shown}).")
                errors[name] = error
            raise
        # A broken loop still works on an empty list.
        if () not in arguments and "" not in arguments and not _is_missing_name(errors.get(name)):
            errors[name] = None
        return value

    return call


@contextlib.contextmanager
def reporting_bugs() -> Iterator[dict[str, Exception | None]]:
    """Yields `_first_errors`, and at the end raises or warns of each that never gave a value."""
    token = _first_errors.set(errors := dict[str, Exception | None]())
    try:
        yield errors
    finally:
        _first_errors.reset(token)
    for error in filter(None, errors.values()):
        if _is_bug(error):
            raise error
        warnings.warn(f"{error.__notes__[-1]} It raised {error!r}.", stacklevel=4)
