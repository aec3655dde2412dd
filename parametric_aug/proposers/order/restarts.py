"""The emphasis for a new attempt at a task: on what was partly right, and partly at random.

A witness follows only its few cheapest leads, so an attempt in another order finds programs that
more steps in the same order would not.
"""

import operator
from collections.abc import Iterable, Iterator

import numpy as np

from parametric_aug.synthesis.primitives import Primitive
from parametric_aug.synthesis.search.goals import Goal
from parametric_aug.synthesis.search.shortlists import distinct
from parametric_aug.synthesis.search.workspace import Emphasis
from parametric_aug.synthesis.terms import Term

_PARTIAL_SOLUTIONS = 20
"""How many are looked at, of those that get the most examples right."""

_REWARD_BITS = 3.0
"""The emphasis on the primitives of a term that is right on nearly all the examples."""

_NOISE_BITS = 1.5
"""The standard deviation of the random part."""


def _partial_solutions(goal: Goal) -> Iterator[tuple[Term, int]]:
    """Yields the cheapest term for each set of examples that some term gets right, and its size."""
    entries, _, codes = goal.candidates(goal.hole, len(goal.bank.tables[goal.hole.type]))
    if not len(entries):
        return
    right = codes == goal.codes
    firsts = distinct(right)
    counts = right[firsts].sum(axis=1)
    for index in np.argsort(-counts, kind="stable")[:_PARTIAL_SOLUTIONS].tolist():
        yield goal.bank.term(goal.hole.type, entries[firsts[index]]), int(counts[index])


def rewards(goal: Goal, programs: Iterable[Term]) -> dict[Primitive, float]:
    """Rewards each primitive by the best partial solution that has it (Barke et al. 2020).

    The partial solutions are the bank's, and some `programs` that witnesses made. Unlike there,
    a term gets nothing for as many examples as a constant gets right.
    """
    by_chance = int(np.unique(goal.codes, return_counts=True)[1].max())
    found: dict[Primitive, float] = {}
    counted = [
        (term, sum(map(operator.eq, goal.bank.scope(term), goal.values))) for term in programs
    ]
    for term, count in sorted([*counted, *_partial_solutions(goal)], key=lambda pair: -pair[1]):
        for part in term.parts() if count > by_chance else ():
            if part.primitive:
                share = (count - by_chance) / (len(goal.rows) - by_chance)
                found.setdefault(part.primitive, _REWARD_BITS * share)
    return found


def emphasis_for_restart(
    number: int, members: Iterable[Primitive], predicted: Emphasis, rewarded: Emphasis
) -> Emphasis:
    """Returns the sum of both emphases, and of noise that depends only on the restart's number."""
    rng = np.random.default_rng(number)
    return {
        member: predicted.get(member, 0) + rewarded.get(member, 0) + rng.normal(0, _NOISE_BITS)
        for member in members
    }
