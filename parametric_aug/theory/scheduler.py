"""Shares the budget among the proposers, by how much each has lately shortened the description.

The proposer that last shortened it leads, and may use its whole pool. Each of the others may use a
share of its own pool, which falls as the leader leaves less to explain, but never to nothing. The
next turn goes to the proposer that is furthest behind its pace.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from parametric_aug.proposers.answers import with_exceptions
from parametric_aug.proposers.hypothesis import Fit
from parametric_aug.proposers.proposer import Proposal, Proposer
from parametric_aug.synthesis.search.budget import Budget
from parametric_aug.values.noise import Dataset

_STEEPNESS = 3
"""A leader that halves the description leaves the others `2 ** -_STEEPNESS` of their pools."""


class Outcome(NamedTuple):
    """What the proposers found.

    Attributes:
        fits: all their hypotheses.
        exhausted: whether a larger budget might find more.
    """

    fits: list[Fit]
    exhausted: bool


@dataclass(eq=False)
class _Entrant:
    """A proposer's standing. `total` is the cost of the examples under its `best` hypothesis."""

    proposer: Proposer
    budget: Budget
    turns: Iterator[Proposal] | None = None
    proposal: Proposal = Proposal((), finished=False)  # noqa: RUF009
    best: Fit | None = None
    total: float = math.inf
    share: float = 1.0

    @property
    def time(self) -> float:
        """The steps that it has taken, on a clock that runs slower for a likelier proposer."""
        return (self.budget.used + self.proposer.wait) / self.proposer.promise

    def take_turn(self, data: Dataset, bound: float) -> bool:
        """Lets it go on, and returns whether it had anything left to do."""
        self.budget.steps = self.share * self.proposer.pool.steps
        self.turns = self.turns or self.proposer.turns(self.budget, bound)
        if (proposal := next(self.turns, None)) is None:
            return False
        self.proposal = proposal
        if proposal.fits and (not self.best or proposal.fits[0].hypothesis != self.best.hypothesis):
            (self.best,) = with_exceptions(data, proposal.fits[:1])
            self.total = self.best.total(data)
        return True


def _left_to_explain(leader: _Entrant, data: Dataset) -> float:
    """Returns a power of the share of the description that is left, plus the share of errors."""
    assert leader.best
    left = (leader.total / data.baseline_bits) ** _STEEPNESS
    return min(left + len(leader.best.wrong or ()) / len(data.order), 1.0)


def _share(left: float, trailing: Proposer) -> float:
    """Returns the share of a proposer that trails: `left`, with its odds scaled by the promise."""
    odds = left * trailing.promise
    return max(odds / (odds + 1 - left), trailing.least_share)


def run_proposers(
    proposers: Sequence[Proposer], data: Dataset, progress: Callable[[float], object] | None
) -> Outcome:
    """Gives the proposers turns until each is done, or has used its share."""
    pools = list({id(proposer.pool): proposer.pool for proposer in proposers}.values())
    whole = Budget(sum(pool.steps for pool in pools), progress)
    for pool in pools:
        pool.whole = whole
    entrants = [_Entrant(one, Budget(one.pool.steps, whole=one.pool)) for one in proposers]
    waiting, shortest = list(entrants), data.baseline_bits
    while waiting:
        entrant = min(waiting, key=lambda entrant: entrant.time)
        if not entrant.take_turn(data, shortest):
            waiting.remove(entrant)
        elif entrant.total < shortest:
            shortest, left = entrant.total, _left_to_explain(entrant, data)
            for other in entrants:
                other.share = 1.0 if other is entrant else _share(left, other.proposer)
    rules = [entrant for entrant in entrants if not entrant.proposer.only_generalises]
    # If nothing was found, `min` picks the first proposer, so its `finished` is reported.
    best_rule = min(rules, key=lambda entrant: entrant.total, default=None)
    finished = best_rule is None or best_rule.proposal.finished
    fits = [fit for entrant in entrants for fit in entrant.proposal.fits]
    tables_ran_out = any(e.proposer.pool.exhausted for e in entrants if e not in rules)
    return Outcome(fits, not finished or tables_ran_out)
