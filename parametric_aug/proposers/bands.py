"""Programs that cut one number into bands, as marks are cut into grades.

They are solved on all the examples at once. The few that a search works on would not pay for so
many constants, and would leave the limits vague.
"""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from parametric_aug.domains.floats import float_less, roundest_between
from parametric_aug.domains.formulas import are_exact
from parametric_aug.domains.logic import if_, less
from parametric_aug.synthesis.evaluation import Scope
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


def banded_programs(prior: Prior) -> Iterator[Term]:
    """Yields a chain of conditionals for each argument along which each label makes one run."""
    inputs, labels = zip(*prior.data.pairs, strict=True)
    if prior.grammar.root.type not in (INT, FLOAT, STR) or not 3 <= len(set(labels)) <= _MOST_BANDS:
        return
    for number, type_ in prior.grammar.inputs.items():
        if type_ not in (INT, FLOAT) or not are_exact(numbers := Scope(inputs)(number)):
            continue
        pairs = list(itertools.pairwise(bands := _bands(numbers, labels)))
        if len(bands) > len(set(labels)) or any(low.most == high.least for low, high in pairs):
            continue
        chain, (test, convert) = (
            constant(bands[-1].label),
            (less, int) if type_ == INT else (float_less, float),
        )
        for low, high in reversed(pairs):
            limit = constant(convert(roundest_between(low.most, high.least)))
            chain = apply(if_, apply(test, number, limit), constant(low.label), chain)
        yield chain
