"""The tests on which a program on text can branch."""

import decimal
import itertools
from collections.abc import Iterator
from decimal import Decimal

from parametric_aug.domains.text.constants import Pattern
from parametric_aug.domains.text.idioms import by_pattern
from parametric_aug.domains.text.pieces import cheapest_terms, text_primitive
from parametric_aug.strings.numbers import rounded
from parametric_aug.strings.patterns import graphemes, spans
from parametric_aug.synthesis.pcfg import Production
from parametric_aug.synthesis.search.goals import Goal
from parametric_aug.synthesis.search.pieces import wanted_of
from parametric_aug.synthesis.terms import Term, apply, constant
from parametric_aug.values.types import DECIMAL


@text_primitive(idiom=by_pattern("{1} in {0}", "bool({re}.search({pattern}, {0}))"))
def has(text: str, pattern: Pattern) -> bool:
    return len(spans(text, pattern)) > 0


@text_primitive
def has_times(text: str, pattern: Pattern, count: int) -> bool:
    return len(spans(text, pattern)) == count


@text_primitive
def starts(text: str, pattern: Pattern) -> bool:
    return any(start == 0 for start, _ in spans(text, pattern)[:1])


@text_primitive
def ends(text: str, pattern: Pattern) -> bool:
    return any(stop == len(text) for _, stop in spans(text, pattern)[-1:])


@text_primitive
def is_longer(text: str, length: int) -> bool:
    return len(graphemes(text)) > length


@text_primitive
def is_below(a: Decimal, b: Decimal) -> bool:
    return Decimal(a) < Decimal(b)


@is_below.witness
def _threshold(goal: Goal, production: Production) -> Iterator[Term]:
    """The cheapest number is lower on the rows that pass, and a round limit lies in the gap."""
    for entry, _, numbers in cheapest_terms(goal, DECIMAL, 1):
        rows = [
            (n, passes) for n, passes in zip(numbers, wanted_of(goal), strict=True) if n is not None
        ]
        for low, high in itertools.pairwise(sorted({n for n, _ in rows})):
            if sum((n <= low) != passes for n, passes in rows) <= goal.tolerance:
                number = goal.bank.term(DECIMAL, entry)
                yield from (apply(is_below, number, limit) for limit in _limits(low, high))


def _limits(low: Decimal, high: Decimal) -> list[Term]:
    """Returns the lowest and the highest round numbers in a gap, which are rivals inside it."""
    steps = [Decimal(m).scaleb(high.adjusted() - digit) for digit in range(3) for m in (5, 1)]
    limits = [rounded(high, step, decimal.ROUND_FLOOR) for step in steps]
    limits += (rounded(low, step, decimal.ROUND_FLOOR) + step for step in steps)
    return [constant(f"{limit:f}") for limit in dict.fromkeys(limits) if low < limit <= high]
