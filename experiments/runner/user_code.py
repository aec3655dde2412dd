"""Imports what a user names as `MODULE:NAME`, and reports the faults of their code in one line."""

import os
import pkgutil
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from experiments.errors import UserError
from experiments.runner.revisions import revision_of
from experiments.runner.sources import is_installed


@contextmanager
def blamed(what: str) -> Iterator[None]:
    """Turns an exception in the user's code into one line that starts with `what`."""
    try:
        yield
    except (Exception, SystemExit) as error:
        frames = [
            frame
            for frame in traceback.extract_tb(error.__traceback__)
            if frame.filename.endswith(".py") and not is_installed(Path(frame.filename))
        ]
        where = f" ({frames[-1].filename}, line {frames[-1].lineno})" if frames else ""
        raise UserError(f"{what}: {type(error).__name__}: {error}{where}") from error


def imported(kind: str, name: str) -> Any:
    """Imports `MODULE:NAME`, or a module, from the installed packages or the current folder."""
    module = name.partition(":")[0]
    if module.endswith(".py") or "/" in module:
        raise UserError(
            f"cannot import the {kind} {name!r}: name a module and not a file, such as "
            "my_code:my_function for my_code.py in the current folder or on PYTHONPATH"
        )
    if os.getcwd() not in sys.path:  # `python -m` puts it there, and a console command does not.
        sys.path.append(os.getcwd())
    with blamed(f"cannot import the {kind} {name!r}"):
        return pkgutil.resolve_name(name if ":" in name else f"{name}:")


def find(kind: str, name: str) -> Callable[..., Any]:
    """Imports `MODULE:FUNCTION`."""
    found = imported(kind, name)
    with blamed(f"cannot import the {kind} {name!r}"):
        revision(name, found)  # This reads the source now, before the user can edit it.
    if not callable(found):
        raise UserError(f"the {kind} {name!r} is a {type(found).__name__}, not a function")
    return found


def revision(name: str, *parts: Any) -> int | str:
    """Returns the revision of what `find` found by this name, and of what that builds."""
    return revision_of(*parts, module=name.partition(":")[0])
