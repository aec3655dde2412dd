"""`AVERAGES`: witnesses for a sum or a mean of floats over a list, and for a share of a whole."""

from collections.abc import Iterator

import numpy as np

from parametric_aug.domains.arithmetic import reducing_loops
from parametric_aug.domains.floats import Wanted, float_divide, float_total, mean, ratio
from parametric_aug.domains.itemwise import map_
from parametric_aug.synthesis.dsl import DSL
from parametric_aug.synthesis.pcfg import Production
from parametric_aug.synthesis.search.goals import Goal
from parametric_aug.synthesis.terms import Term, apply

_BODIES, _DIVISORS = 4000, 3
"""How many bodies are summed, and how many terms are tried as a divisor."""


def _summed(goal: Goal, production: Production) -> Iterator[Term]:
    """Every enumerated body is summed over the task's lists."""
    wanted, member = Wanted(goal), production.primitive
    for loop in reducing_loops(goal, production, map_) if goal.bank is goal.bank.root else ():
        entries, bits, codes = loop.bodies(_BODIES)
        values = np.array(goal.bank.space.codebook.decode(codes), float).reshape(codes.shape)
        goal.bank.space.spend(items=codes.size / 8)
        sizes = [len(loop.lists[row]) if member is mean else 1 for row in loop.rows]
        with np.errstate(all="ignore"):
            gaps = abs(loop.reduced(np.add, values) / sizes - wanted.y[loop.rows])
        for term in loop.best(entries, bits, gaps <= wanted.slack[loop.rows]):
            yield from wanted.terms(apply(member, term))


def _share(goal: Goal, production: Production) -> Iterator[Term]:
    """The wanted values times a cheap divisor are the smaller goal. A ratio needs whole ones."""
    if not goal.is_main or goal.depth < 3 or len(goal.rows) < len(goal.values):
        return
    wanted, (hole, divisor_hole) = Wanted(goal), goal.holes(production)
    varies = ~goal.bank.tables[divisor_hole.type].records["constant"]
    entries, bits, codes = goal.candidates(divisor_hole, _DIVISORS, varies)
    for entry, cost, row in zip(entries, bits, goal.bank.space.codebook.decode(codes), strict=True):
        if not all(row) or max(map(abs, row)) > 2**50 or abs(wanted.y).max() > 2**50:
            continue
        products = (wanted.y * row).tolist()
        if production.primitive is ratio:
            products = list(map(round, products))
            if wanted.errors(np.array(products, float) / row) > 0:
                continue
        divisor = goal.bank.term(divisor_hole.type, entry)
        for top in goal.sub(hole, products, goal.bits(production) + cost, depth=1).solve(4):
            yield from wanted.terms(apply(production.primitive, top.term, divisor))


AVERAGES = DSL(
    witnesses=((float_total, _summed), (mean, _summed), (ratio, _share), (float_divide, _share))
)
