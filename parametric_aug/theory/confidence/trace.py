"""The steps that a program takes on an input, and the path that it takes through its branches."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from parametric_aug.domains.sequences import look_up
from parametric_aug.examples import Value
from parametric_aug.proposers.program import run_terms
from parametric_aug.synthesis.compiled import compile_terms
from parametric_aug.synthesis.terms import Term
from parametric_aug.values.kind import Kind


class Step(NamedTuple):
    """A part of a program that is outside any loop's body.

    Attributes:
        term: the part.
        guards: the steps that are tests, by their index, with the value that leads to this one.
    """

    term: Term
    guards: tuple[tuple[int, bool], ...]


def _add_steps(term: Term, guards: tuple[tuple[int, bool], ...], steps: list[Step]) -> None:
    steps.append(Step(term, guards))
    if not (primitive := term.primitive):
        return
    first = len(steps)
    for number, argument in enumerate(term.arguments):
        if primitive.form != "conditional":
            if argument.primitive and number >= primitive.has_body:
                _add_steps(argument, guards, steps)
        elif number == 0:
            _add_steps(argument, guards, steps)
        else:
            _add_steps(argument, (*guards, (first, number == 1)), steps)


class Tracer:
    """Runs the steps of one program.

    Attributes:
        steps: the whole program, and then its parts from the outside in.
        tests: the indices of the steps that choose a branch, or a row of a lookup table.
    """

    def __init__(self, term: Term, kind: Kind, has_lists: bool) -> None:
        self.steps, self._kind = list[Step](), kind
        _add_steps(term, (), self.steps)
        self._terms = [step.term for step in self.steps]
        keys = {term.arguments[-1] for term in self._terms if term.primitive is look_up}
        tests = {test for step in self.steps for test, _ in step.guards}
        self.tests = [at for at, term in enumerate(self._terms) if at in tests or term in keys]
        self._compiled = None if has_lists else compile_terms(self._terms)

    def values(self, xs: Sequence[Value]) -> Iterator[Sequence[Value | None]]:
        """Yields each input's value of every step, with `None` in a branch that is not taken."""
        if self._compiled:
            rows: Iterator[tuple] = map(self._compiled, xs)
        else:
            rows = zip(*run_terms(self._terms, xs, self._kind), strict=True)
        return map(self._reached, rows) if self.tests else rows

    def paths(self) -> set[tuple[bool | None, ...]]:
        """Returns the values that the tests can have together, with `None` for one not reached."""
        paths = set()
        for choices in itertools.product((False, True), repeat=len(self.tests)):
            chosen = dict(zip(self.tests, choices, strict=True))
            reached = self._reached([chosen.get(index) for index in range(len(self.steps))])
            paths.add(tuple(reached[test] for test in self.tests))
        return paths

    def _reached(self, row: Sequence[Value | None]) -> Sequence[Value | None]:
        return [
            value if all(row[test] == wanted for test, wanted in step.guards) else None
            for step, value in zip(self.steps, row, strict=True)
        ]
