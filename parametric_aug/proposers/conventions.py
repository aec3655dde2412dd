"""Adds, to the weighed programs, rivals that differ from them only in a convention.

Probes resemble the examples, so few have another century, offset or decimal mark. Such rivals would
be merged with the program, and are therefore added after merging.
"""

import functools
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

from parametric_aug.domains.spelled_text import (
    JOINED_INPUT,
    are_character_lists,
    code_points,
    term_for_lists,
    term_for_strings,
)
from parametric_aug.domains.text.dates import date
from parametric_aug.domains.text.rivals import ODDS, Rival, Run, has_conventions, other_conventions
from parametric_aug.domains.text.whole_dates import as_one_date
from parametric_aug.examples import Value
from parametric_aug.proposers.answers import answers_of, with_exceptions
from parametric_aug.proposers.hypothesis import Fit
from parametric_aug.proposers.program import Program, run_terms
from parametric_aug.synthesis.terms import Term
from parametric_aug.values.noise import Dataset

Weighed = tuple[float, Fit]
"""The total cost in bits of a hypothesis and its exceptions, and its fit with those filled in."""

_LEAST_SHARE = 0.03
"""A family with less of the weight gets no rivals, as theirs could hardly dispute an answer."""

_LEAST_LAG = 0.1
"""A rival stays so many bits behind the best of its family, which has the usual conventions."""

_PROBES = 30


def _can_have_rivals(fit: Fit) -> bool:
    return date in fit.primitives or any(map(has_conventions, fit.hypothesis.terms()))


def _together(weighed: Sequence[Weighed]) -> float:
    """Returns the cost whose weight is the sum of theirs."""
    least = min(total for total, _ in weighed)
    return least - math.log2(sum(2 ** (least - total) for total, _ in weighed))


def _families(
    data: Dataset, weighed: Sequence[Weighed], probes: Sequence[Value]
) -> list[list[Weighed]]:
    """Groups the hypotheses that answer alike on inputs of the examples' format.

    One that cuts the clock out of a timestamp is so in a family with one that reads the time.
    """
    answers = answers_of([fit.hypothesis for _, fit in weighed], probes[:_PROBES], data.kinds)
    families = defaultdict(list)
    for (total, fit), row in zip(weighed, answers, strict=True):
        families[frozenset(fit.wrong or ()), *row].append((total, fit))
    return list(families.values())


def _whole_date(data: Dataset, term: Term, run: Run) -> Term | None:
    """Returns `as_one_date` for a program on text, which may be given as characters."""
    if data.kinds.are_text:
        return as_one_date(term, run)
    if not are_character_lists(data.kinds, data.pairs):
        return None
    whole = as_one_date(term_for_strings(term), lambda part: run(part.of(JOINED_INPUT)))
    return whole and term_for_lists(whole)


def _rival_terms(data: Dataset, terms: Sequence[Term], run: Run) -> list[Rival]:
    """Returns the rivals of a family's programs, which come best first."""
    if whole := _whole_date(data, terms[0], run):
        return [Rival(whole, ODDS), *other_conventions(whole, run)]
    term = next(filter(has_conventions, terms), None)
    return other_conventions(term, run) if term else []


def _rivals(data: Dataset, family: Sequence[Weighed]) -> Iterator[Weighed]:
    """Yields the rivals of a family. Their odds are against all of its weight."""
    programs = {
        fit.hypothesis.term: fit
        for _, fit in family
        if isinstance(fit.hypothesis, Program) and _can_have_rivals(fit)
    }
    wrong = family[0][1].wrong or {}
    inputs = [data.pairs[index][0] for index in data.order if index not in wrong]
    if not programs or not inputs:
        return
    best = next(iter(programs.values()))
    run = functools.cache(lambda term: run_terms([term], inputs, data.kinds.input)[0])
    for term, odds in _rival_terms(data, list(programs), run):
        if {part.primitive for part in term.parts()} <= {None, code_points, *best.primitives}:
            program, bits = Program(term, data.kinds), best.bits - math.log2(odds)
            (rival,) = with_exceptions(
                data, [best._replace(hypothesis=program, bits=bits, wrong=None)]
            )
            total = max(_together(family) - math.log2(odds), family[0][0] + _LEAST_LAG)
            yield total + data.data_bits(rival.wrong or {}) - data.data_bits(wrong), rival


def with_other_conventions(
    data: Dataset, weighed: Sequence[Weighed], probes: Sequence[Value]
) -> list[Weighed]:
    """Returns some hypotheses, which come best first, and their rivals, again best first."""
    if not any(_can_have_rivals(fit) for _, fit in weighed):
        return list(weighed)
    found, bound = list(weighed), _together(weighed) - math.log2(_LEAST_SHARE)
    for family in _families(data, weighed, probes):
        if _together(family) <= bound:
            found += _rivals(data, family)
    # The search may have found a rival too. It then keeps the lower of its two costs.
    distinct: dict[object, Weighed] = {}
    for total, fit in sorted(found, key=lambda entry: entry[0]):
        key = fit.hypothesis.term if isinstance(fit.hypothesis, Program) else id(fit)
        distinct.setdefault(key, (total, fit))
    return list(distinct.values())
