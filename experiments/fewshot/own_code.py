"""A user's own task, augmenter or learner, named `MODULE:FUNCTION`: calling it."""

import json
import reprlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

from experiments.runner.user_code import blamed, find
from parametric_aug import Augmentation, NewExample, Problem
from parametric_aug.augmenters.interface import Augmenter, Key
from parametric_aug.examples import Token, Tokens


def is_own(name: str) -> bool:
    """Tells `MODULE:FUNCTION` from a built-in name."""
    return ":" in name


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
