"""A user's task whose annotations say what it takes, such as `f(xs: list[int], k: int)`."""

import copy
import inspect
import re
import types
import typing
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from experiments.errors import UserError
from experiments.fewshot.drawing import Draw, Size, drawer, record_drawer
from experiments.fewshot.own_code import as_tokens
from experiments.runner.user_code import blamed, find
from parametric_aug.examples import Pair, Value, shown
from parametric_aug.tasks import TRAIN_LENGTHS
from parametric_aug.values.frozen import checked

_ATTEMPTS = 200
"""So many inputs are drawn for one example before its function is taken to accept none."""

_BEYOND_TOKENS = re.compile(r"float|[dD]ict|date|\[.*\[")
"""Finds, in the annotation of a result, what a list of tokens may be unable to hold."""


@dataclass(frozen=True)
class TypedTask:
    """A function, and what draws its inputs. An input is its one argument, or a dict of several."""

    name: str
    function: Callable[..., Any]
    parameters: Sequence[inspect.Parameter]
    draw: Draw

    def _called(self, x: Value) -> Any:
        given = copy.deepcopy(x if len(self.parameters) > 1 else {self.parameters[0].name: x})
        by_place = [given.pop(p.name) for p in self.parameters if p.kind is p.POSITIONAL_ONLY]
        return self.function(*by_place, **given)

    def output(self, x: Value) -> Value | None:
        """Returns the output, or None where the function raises an error and so has none."""
        try:
            result = self._called(x)
        except Exception:
            return None
        with blamed(f"the task {self.name} failed on the input {shown(x)}"):
            return checked(result)

    def example(self, rng: np.random.Generator, length: int, vocab_size: int) -> Pair:
        """Draws inputs until one has an output, as a division by 0 has not."""
        for _ in range(_ATTEMPTS):
            with blamed(f"cannot draw an input for the task {self.name}"):
                x = checked(self.draw(rng, Size.drawn(rng, length, vocab_size)))
            if (y := self.output(x)) is not None:
                return x, y
        problem = f"the task {self.name} failed on {_ATTEMPTS} inputs in a row, such as {shown(x)}"
        with blamed(problem):
            return x, checked(self._called(x))

    def sample(
        self, rng: np.random.Generator, lengths: Sequence[int], count: int, vocab_size: int
    ) -> list[Pair]:
        """Returns `count` examples of each length. A smaller `count` gives a subset of a larger."""
        streams = zip(lengths, rng.spawn(len(lengths)), strict=True)
        return [self.example(s, length, vocab_size) for length, s in streams for _ in range(count)]

    def failures(self, lengths: Sequence[int], count: int, vocab_size: int) -> list[Value]:
        """Returns those of `count` random inputs of each length that have no output."""
        rng = np.random.default_rng(0)
        inputs = (self.draw(rng, Size.drawn(rng, n, vocab_size)) for n in [*lengths] * count)
        return [x for x in inputs if self.output(x) is None]


def _annotations(function: Callable[..., Any], names: Sequence[str]) -> dict[str, Any]:
    """Returns the annotations of some parameters, evaluated where they are strings."""
    parameters = inspect.signature(function).parameters
    holder = types.SimpleNamespace(__annotations__={n: parameters[n].annotation for n in names})
    scope = getattr(inspect.getmodule(getattr(function, "func", function)), "__dict__", {})
    return typing.get_type_hints(holder, scope, include_extras=True)


def _may_be_tokens(annotation: Any) -> bool:
    """Whether a flat list of tokens fits an annotation, or that says nothing of what it holds."""
    origin, arguments = typing.get_origin(annotation) or annotation, typing.get_args(annotation)
    if origin is typing.Annotated:
        return _may_be_tokens(arguments[0])
    if origin in (typing.Union, types.UnionType):
        return any(map(_may_be_tokens, arguments))
    if origin in (inspect.Parameter.empty, Any, object) or isinstance(origin, typing.TypeVar):
        return True
    if not isinstance(origin, type) or hasattr(origin, "shape") or hasattr(origin, "dims"):
        return origin is not typing.Literal  # It is an array, or a name for a type of the user's.
    if origin is tuple:
        return not arguments or (... in arguments and _may_be_token(arguments[0]))
    is_list = origin.__module__ in ("builtins", "collections.abc") and issubclass(list, origin)
    return is_list and all(map(_may_be_token, arguments))


def _may_be_token(annotation: Any) -> bool:
    is_compound = typing.get_origin(annotation) not in (None, typing.Union, types.UnionType)
    is_other = isinstance(annotation, type) and annotation not in (int, str, object, Any, Hashable)
    return not is_compound and not is_other


def _works_on_tokens(function: Callable[..., Any]) -> bool:
    """Whether a function of one list gives tokens for lists of integers, as a mean does not."""
    try:
        for length in TRAIN_LENGTHS:
            as_tokens(function([7 * place**2 % 11 + 1 for place in range(length)]))
    except Exception:
        return False
    return True


def _takes_one_list(function: Callable[..., Any], name: str) -> bool:
    """Whether a function of one argument is a task on tokens, as every unannotated one is."""
    try:
        annotation = _annotations(function, [name])[name]
    except (NameError, AttributeError, SyntaxError, TypeError):
        return True  # A list of tokens needs no annotation, so it needs no valid one.
    if not _may_be_tokens(annotation):
        return False
    result = str(inspect.signature(function).return_annotation)
    may_not_work = str in typing.get_args(annotation) or bool(_BEYOND_TOKENS.search(result))
    return not typing.get_args(annotation) or not may_not_work or _works_on_tokens(function)


def typed_task(name: str) -> TypedTask | None:
    """Returns the task of this `MODULE:FUNCTION`, or None if it is one on lists of tokens."""
    function = find("task", name)
    try:
        parameters = inspect.signature(function).parameters.values()
    except ValueError:  # Some built-in functions have no signature.
        return None
    named = [p for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
    needed = [p for p in named if p.default is p.empty]
    if not needed or (len(needed) == 1 and _takes_one_list(function, needed[0].name)):
        return None
    for parameter in needed:
        problem = f"cannot draw the argument {parameter.name} of the task {name}"
        if parameter.annotation is parameter.empty:
            raise UserError(f"{problem}: it has no annotation; give it one, such as list[int]")
        try:
            draw = drawer(*_annotations(function, [parameter.name]).values())
        except (NameError, AttributeError, SyntaxError, TypeError) as error:
            raise UserError(f"{problem}: {error}") from error
    if len(needed) > 1:
        draw = record_drawer(_annotations(function, [parameter.name for parameter in needed]))
    return TypedTask(name, function, needed, draw)
