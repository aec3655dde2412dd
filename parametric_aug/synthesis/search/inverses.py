"""The witness of a primitive that has an inverse: each of its arguments is a smaller goal."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from parametric_aug.synthesis.pcfg import Production
from parametric_aug.synthesis.terms import Term, apply

if TYPE_CHECKING:
    from parametric_aug.synthesis.search.goals import Goal


def by_inverse(goal: "Goal", production: Production) -> Iterator[Term]:
    """Yields the best term for each argument, and then each argument's rivals in turn."""
    member = production.primitive
    rows = [None if y is None else member.arguments_for(y) for y in goal.values]
    goal.bank.space.spend(items=4 * len(rows))
    lost = goal.errors(np.array([rows[row] is not None for row in goal.rows]))
    if lost > goal.tolerance or lost == len(set(goal.examples.tolist())):
        return
    options, spent = [], goal.bits(production) + goal.charge_for(lost)
    for index, hole in enumerate(goal.holes(production)):
        inner = goal.sub(hole, [row and row[index] for row in rows], spent, lost)
        # An inverse leaves no choice, so its goals are searched as widely as the parent. A record
        # can only be built from its fields, so those keep the parent's depth too.
        inner.level, inner.is_main = goal.level, goal.is_main
        inner.depth = goal.depth if member.builds_record else inner.depth
        inner.extend_deadline(1)
        # Every argument is tried, even after one fails, as the next round remembers the solutions.
        options.append([solution.term for solution in inner.solve()])
    if all(options):
        best = apply(member, *(terms[0] for terms in options))
        yield best
        for index, terms in enumerate(options):
            yield from (best.with_argument(index, term) for term in terms[1:])
