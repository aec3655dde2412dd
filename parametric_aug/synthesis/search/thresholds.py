"""Rivals of a program that differ only in a number that it compares with.

Examples leave a gap around a threshold: if 45 fails a test and 52 passes, any number between them
fits. Enumeration has few of those numbers, and the theory would be sure of inputs inside the gap.
"""

import math
from collections.abc import Iterator

from parametric_aug.synthesis.evaluation import Scope
from parametric_aug.synthesis.terms import Term, constant
from parametric_aug.values.types import BOOL

_STEPS = 10
"""How many numbers are tried on each side, at each size of step."""


def _compared_numbers(term: Term) -> Iterator[tuple[float, tuple[int, ...]]]:
    """Yields each number that a test takes, with the indices of the arguments that lead to it."""
    for path, part in term.places():
        for index, argument in enumerate(part.arguments):
            if (
                part.primitive
                and part.primitive.result == BOOL
                and type(argument.value) in (int, float)
            ):
                yield argument.value, (*path, index)


def _ladders(number: float) -> Iterator[list[float]]:
    """Yields the round numbers above one, and those below it, for steps from fine to coarse."""
    digits = math.floor(math.log10(abs(number) or 1))
    for power in range(digits - 2 if isinstance(number, float) else max(digits - 2, 0), digits + 1):
        start = math.floor(number / 10**power)
        for side in (range(start + 1, start + _STEPS + 1), range(start, start - _STEPS, -1)):
            yield [type(number)(round(count * 10**power, -power)) for count in side]


def other_thresholds(term: Term, scope: Scope) -> Iterator[Term]:
    """Yields the term with other numbers in its tests, where its values on `scope` are the same."""
    for number, path in _compared_numbers(term):
        for ladder in _ladders(number):
            for other in ladder:
                if scope(rival := term.with_part(path, constant(other))) != scope(term):
                    break
                yield rival
