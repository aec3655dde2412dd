"""The one kind of error that entry points print as a single line."""

from collections.abc import Collection


class UserError(ValueError):
    """Something is wrong with a flag, a file or a folder, and the message says what to do."""


def check_choice(kind: str, name: str, choices: Collection[str]) -> str:
    """Returns `name`, or raises an error that lists the choices."""
    if name not in choices:
        raise UserError(f"unknown {kind} {name!r}; choose from {', '.join(choices)}")
    return name
