"""Calls an experiment's code so that an error fails only the cell that it belongs to."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from experiments.io.storage.atomic import full_disk

T = TypeVar("T")


def attempt(function: Callable[..., T], *arguments: Any) -> T | Exception:
    """Returns the function's result or its error. A full disk is raised: it fails every cell."""
    try:
        return function(*arguments)
    except Exception as error:
        if full := full_disk(error):
            raise full from error
        return error


def together_or_each(many: Callable, one: Callable, *columns: Sequence) -> list[Any]:
    """Returns `many(*columns)`. If that fails, calls `one` on each row, to find the bad rows."""
    if len(columns[0]) > 1 and not isinstance(results := attempt(many, *columns), Exception):
        return list(results)
    return [attempt(one, *row) for row in zip(*columns, strict=True)]
