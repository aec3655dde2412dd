"""Programs that cut one number into bands, as marks are cut into grades.

They are solved on all the examples at once. The few that a search works on would not pay for so
many constants, and would leave the limits vague.
"""

import itertools
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

from parametric_aug.domains.floats import float_less, roundest_between
from parametric_aug.domains.formulas import are_exact
from parametric_aug.domains.logic import if_, less
from parametric_aug.domains.text.branches import is_below
from parametric_aug.domains.text.numbers import number
from parametric_aug.synthesis.evaluation import Scope
from parametric_aug.synthesis.primitives import Primitive
from parametric_aug.synthesis.prior import Prior
from parametric_aug.synthesis.terms import Term, apply, constant
from parametric_aug.values.types import FLOAT, INT, STR

_MOST_BANDS = 16


class _Band(NamedTuple):
    least: float
    most: float
    label: Any


def _bands(numbers: Sequence[float], labels: Sequence[Any]) -> list[_Band]:
    """Returns the runs of one label, in the order of the numbers."""
    rows = sorted(zip(numbers, labels, strict=True))
    runs = (list(run) for _, run in itertools.groupby(rows, lambda row: row[1]))
    return [_Band(run[0][0], run[-1][0], run[0][1]) for run in runs]


class _Scale(NamedTuple):
    """A number in the input, how it is compared, and how a limit is written for that test."""

    number: Term
    test: Primitive
    written: Callable[[float], Any]


def _scales(prior: Prior) -> Iterator[_Scale]:
    """Yields each argument that is a number, or is text with one, as a cell of a table is."""
    for argument, type_ in prior.grammar.inputs.items():
        if type_ == INT:
            yield _Scale(argument, less, int)
        elif type_ == FLOAT:
            yield _Scale(argument, float_less, float)
        elif type_ == STR:
            in_text = apply(number, argument, constant(0))
            yield _Scale(in_text, is_below, lambda n: f"{Decimal(repr(n)).normalize():f}")


def banded_programs(prior: Prior) -> Iterator[Term]:
    """Yields a chain of conditionals for each number along which each label makes one run."""
    inputs, labels = zip(*prior.data.pairs, strict=True)
    if prior.grammar.root.type not in (INT, FLOAT, STR) or not 3 <= len(set(labels)) <= _MOST_BANDS:
        return
    for scale in _scales(prior):
        numbers = [float(n) if isinstance(n, Decimal) else n for n in Scope(inputs)(scale.number)]
        if None in numbers or not are_exact(numbers):
            continue
        pairs = list(itertools.pairwise(bands := _bands(numbers, labels)))
        if len(bands) > len(set(labels)) or any(low.most == high.least for low, high in pairs):
            continue
        chain = constant(bands[-1].label)
        for low, high in reversed(pairs):
            limit = constant(scale.written(roundest_between(low.most, high.least)))
            chain = apply(if_, apply(scale.test, scale.number, limit), constant(low.label), chain)
        yield chain
