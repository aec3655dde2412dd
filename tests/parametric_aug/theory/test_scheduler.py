"""How the budget is shared, on proposers that only count their steps."""

import functools

import pytest

from parametric_aug.proposers.hypothesis import Fit
from parametric_aug.proposers.program import Program
from parametric_aug.proposers.proposer import Proposal, Proposer
from parametric_aug.synthesis.search.budget import Budget
from parametric_aug.synthesis.terms import constant
from parametric_aug.theory.scheduler import run_proposers
from parametric_aug.values.noise import Dataset

DATA = Dataset([((n,), tuple(range(7 * n, 7 * n + 5))) for n in range(10)])


def proposer(found_at, share_of_baseline, **options):
    """Takes 10 steps a turn, and has a hypothesis with no exception after `found_at` steps."""

    def turns(budget, bound):
        fit = Fit(Program(constant((found_at,))), share_of_baseline * DATA.baseline_bits, {})
        while budget.spend(10):
            yield Proposal([fit] if budget.used >= found_at else [], finished=False)

    return Proposer(turns, Budget(10_000), **options)


def steps_of(*proposers):
    outcome = run_proposers(proposers, DATA, None)
    return [one.pool.used for one in proposers], outcome


def test_where_nothing_is_found_each_uses_its_whole_pool():
    used, outcome = steps_of(proposer(10**9, 1), proposer(10**9, 1))
    assert used == [10_000, 10_000] and outcome.exhausted and not outcome.fits


def test_the_more_a_leader_explains_the_less_the_others_get_but_never_nothing():
    others = [steps_of(proposer(10, left), proposer(10**9, 1))[0][1] for left in (0.9, 0.5, 0.01)]
    assert others[0] > 5000 > others[1] > others[2] == 100


def test_a_trailing_proposer_can_take_the_lead_and_both_hypotheses_are_kept():
    used, outcome = steps_of(proposer(10, 0.8), proposer(3000, 0.1))
    assert used[0] < 3100 and used[1] == 10_000 and len(outcome.fits) == 2


def test_promise_and_wait_set_the_pace_within_a_shared_pool():
    def steps_alone(**options):
        taken, pool = [0, 0], Budget(1000)

        def turns(budget, bound, number):
            while budget.spend(10):
                taken[number] += 10
                yield Proposal([])

        first, second = (functools.partial(turns, number=number) for number in (0, 1))
        run_proposers([Proposer(first, pool), Proposer(second, pool, **options)], DATA, None)
        return taken

    assert steps_alone(promise=0.25) == pytest.approx([800, 200], abs=20)
    assert steps_alone(wait=400) == pytest.approx([700, 300], abs=20)
