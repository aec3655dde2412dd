"""The user's functions that `--candidates` names, which compete as hypotheses."""

import inspect
from collections.abc import Callable, Sequence
from types import ModuleType
from typing import Any

from experiments.errors import UserError
from experiments.runner import user_code
from experiments.runner.names import digest

Candidates = tuple[Callable[..., Any], ...]


def _public_functions(module: ModuleType) -> list[Any]:
    """Returns the functions in a module's `__all__`, or else the public ones that it defines."""
    defined = [
        name
        for name, value in vars(module).items()
        if not name.startswith("_") and getattr(value, "__module__", None) == module.__name__
    ]
    members = (getattr(module, name, None) for name in getattr(module, "__all__", defined))
    return [member for member in members if callable(member) and not inspect.isclass(member)]


def _named(name: str) -> list[Callable[..., Any]]:
    found = user_code.imported("candidate", name)
    if isinstance(found, ModuleType):
        found = _public_functions(found)
    functions = list(found) if isinstance(found, list | tuple) else [found]
    if not functions:
        raise UserError(f"--candidates={name} holds no function")
    for function in functions:
        if not callable(function):
            raise UserError(
                f"--candidates={name} holds a {type(function).__name__}, not a function"
            )
        user_code.revision(name, function)  # This reads the source before the user can edit it.
    return functions


def find_candidates(names: Sequence[str]) -> Candidates:
    """Imports each `MODULE:FUNCTION`, `MODULE:LIST` of functions, or whole `MODULE`."""
    return tuple(function for name in names for function in _named(name))


def candidates_revision(names: Sequence[str]) -> str:
    """Returns a hash of the candidates' code."""
    return digest([[user_code.revision(name, f) for f in _named(name)] for name in names])
