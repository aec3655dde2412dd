"""A user's own task, augmenter or learner, named `MODULE:FUNCTION`: finding it and calling it."""

import json
import os
import pkgutil
import reprlib
import sys
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from experiments.errors import UserError
from experiments.runner.revisions import revision_of
from experiments.runner.sources import is_installed
from parametric_aug import Augmentation, NewExample, Problem
from parametric_aug.augmenters.interface import Augmenter, Key
from parametric_aug.examples import Token, Tokens


def is_own(name: str) -> bool:
    """Tells `MODULE:FUNCTION` from a built-in name."""
    return ":" in name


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


def find(kind: str, name: str) -> Callable[..., Any]:
    """Imports `MODULE:FUNCTION` from the installed packages or the current folder."""
    module = name.partition(":")[0]
    if module.endswith(".py") or "/" in module:
        raise UserError(
            f"cannot import the {kind} {name!r}: name a module and not a file, such as "
            "my_code:my_function for my_code.py in the current folder or on PYTHONPATH"
        )
    if os.getcwd() not in sys.path:  # `python -m` puts it there, and a console command does not.
        sys.path.append(os.getcwd())
    with blamed(f"cannot import the {kind} {name!r}"):
        found = pkgutil.resolve_name(name)
        revision(name, found)  # This reads the source now, before the user can edit it.
    if not callable(found):
        raise UserError(f"the {kind} {name!r} is a {type(found).__name__}, not a function")
    return found


def revision(name: str, *parts: Any) -> int | str:
    """Returns the revision of what `find` found by this name, and of what that builds."""
    return revision_of(*parts, module=name.partition(":")[0])


def _token(value: Any) -> Token:
    if getattr(value, "ndim", None) == 0:
        value = value.item()
    if isinstance(value, bool | str):
        return str(value)
    if isinstance(value, int) or (isinstance(value, float) and value.is_integer()):
        return int(value)
    raise TypeError(f"{reprlib.repr(value)} is neither an integer nor a word")


def as_tokens(value: Any) -> Tokens:
    """Returns a list, array, iterator or single token as a tuple of plain tokens."""
    if value is None:
        raise TypeError("it returned None and not a list")
    if isinstance(value, set | frozenset | Mapping):
        raise TypeError(f"it returned a {type(value).__name__} and not a list")
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, str) or not isinstance(value, Iterable):
        value = [value]
    return tuple(map(_token, value))


def task_function(name: str) -> Callable[[list[Token]], Tokens]:
    """Returns the user's function on lists. It gets a copy of each input, which it may change."""
    function = find("task", name)

    def call(x: list[Token]) -> Tokens:
        with blamed(f"the task {name} failed on the input {list(x)}"):
            return as_tokens(function(list(x)))

    return call


def _as_augmentation(result: Any, name: str) -> Augmentation:
    if result is None:
        raise TypeError("it returned None, and not an Augmentation or (input, output) pairs")
    if not isinstance(result, Augmentation):
        result = Augmentation([NewExample(x, y, (), name) for x, y, *_ in result], name)
    examples = [
        example._replace(input=as_tokens(example.input), output=as_tokens(example.output))
        for example in result.examples
    ]
    details = json.dumps(dict(result.details), default=lambda x: x.tolist(), allow_nan=False)
    return replace(
        result,
        examples=examples,
        report=str(result.report),
        fell_back=bool(result.fell_back),
        details=json.loads(details),
    )


def augmenter(name: str) -> Augmenter:
    """Returns the user's augmenter, which may give an `Augmentation` or plain pairs."""
    function = find("augmenter", name)

    def call(key: Key, problem: Problem) -> Augmentation:
        x, y = map(list, problem.pairs[0])
        given = f"{len(problem.pairs)} examples, the first of them {x} -> {y}"
        with blamed(f"the augmenter {name} failed on {given}"):
            return _as_augmentation(function(key, problem), name)

    return call
