"""The user's own functions as hypotheses. They are called, and never searched or changed."""

import inspect
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from parametric_aug.examples import Value, shown
from parametric_aug.proposers.hypothesis import Fit, Hypothesis
from parametric_aug.proposers.remembering import remembered_examples
from parametric_aug.synthesis.definitions import Definitions
from parametric_aug.synthesis.export import with_lists
from parametric_aug.values.noise import Dataset
from parametric_aug.values.recognition import Kinds
from parametric_aug.values.records import DictRecords

_BITS = 12.0
"""A candidate costs about as much as a program of two primitives. Its author saw the examples,
so a program that is shorter still, and fits them too, is the likelier."""

_BASE_CASES = 2
"""An honest function may spell out so many examples, as Fibonacci's does 0 and 1."""


def _accepts(function: Callable[..., Any], *arguments: Any, **named: Any) -> bool:
    try:
        inspect.signature(function).bind(*arguments, **named)
    except (TypeError, ValueError):  # Some built-in functions have no signature.
        return False
    return True


@dataclass(frozen=True, eq=False)
class Candidate(Hypothesis):
    """The function is one that the user gave.

    Attributes:
        function: takes an input, or else the items of a dict or a tuple as its arguments.
        name: its name, with a number if an earlier candidate has the same.
        kinds: those of the examples.
    """

    tag = "candidate"
    function: Callable[..., Any]
    name: str
    kinds: Kinds

    @property
    def stands_alone(self) -> bool:
        """Two candidates often differ only in a rare case, such as a century's leap year."""
        return True

    @cached_property
    def _star(self) -> str:
        """What stands before `x` in a call: `**` for a dict of arguments, or `*` for a tuple."""
        given = self.kinds.input
        if isinstance(given, DictRecords):
            if _accepts(self.function, **dict.fromkeys(given.fields)):
                return "**"
        elif given.parts and not _accepts(self.function, None):
            return "*" * any(_accepts(self.function, *[None] * n) for n in range(2, 10))
        return ""

    def call(self, x: Value) -> Value:
        """Returns its output for a copy of `x`. It raises what the function does."""
        given: Any = self.kinds.input.give(x)
        is_row = self.kinds.are_tokens or (self.kinds.are_text and not isinstance(x, str))
        if is_row:
            given = list(given)
        if self._star == "**":
            return self.kinds.output.take(self.function(**dict(given)))
        return self.kinds.output.take(self.function(*given) if self._star else self.function(given))

    def answer(self, x: Value) -> Value | None:
        try:
            return self.call(x)
        except (Exception, SystemExit):
            return None

    def describe(self) -> str:
        return f"the output is {self.name}({self._star}x), a candidate of yours"

    def to_python(self) -> str:
        needs = Definitions()
        call = f"{needs.name_of_function(self.function)}({self._star}copy.deepcopy(x))"
        needs.imports.add("import copy")
        output = self.kinds.output.python(with_lists(call, self.kinds.output.type))
        lines = ["def f(x):", *["x = list(x)"] * self.kinds.are_tokens, f"return {output}"]
        return "\n\n\n".join([*needs.blocks(), "\n    ".join(lines)]) + "\n"

    def to_json(self) -> Any:
        return self.name

    def failure(self, data: Dataset) -> str | None:
        """Returns its first error if it answers no example, which is likely to be a bug in it."""
        errors = []
        for x, _ in data.pairs:
            try:
                self.call(x)
                return None
            except (Exception, SystemExit) as error:
                errors.append(f"on {shown(x)} it gave {error!r}")
        return errors[0]


def named_candidates(functions: Sequence[Callable[..., Any]], kinds: Kinds) -> list[Candidate]:
    """Returns the hypothesis for each distinct function, or raises `TypeError`."""
    found, names = [], list[str]()
    for function in {id(function): function for function in functions}.values():
        if not callable(function):
            raise TypeError(f"a candidate is a function, not {function!r}")
        names.append(name := getattr(function, "__name__", type(function).__name__))
        number = f" #{names.count(name)}" * (names.count(name) > 1)
        found.append(Candidate(function, name + number, kinds))
    return found


def fit_candidates(candidates: Sequence[Candidate], data: Dataset) -> list[Fit]:
    """Returns each candidate with its cost and its exceptions, the best first."""
    inputs, fits = [data.pairs[index][0] for index in data.order], []
    for candidate in candidates:
        remembered = remembered_examples(candidate.function, data)  # Calls could fill a cache.
        wrong = data.wrong(data.order, candidate.answer_all(inputs))
        patched = [index for index in remembered if index not in wrong]
        # Many special cases are patches over a formula that is wrong, so nothing speaks for it.
        untested = data.baseline_of(patched if len(patched) <= _BASE_CASES else data.order)
        fits.append(Fit(candidate, _BITS + math.log2(len(candidates)) + untested, wrong))
    return sorted(fits, key=lambda fit: fit.total(data))
