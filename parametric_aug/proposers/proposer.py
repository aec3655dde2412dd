"""What the scheduler knows of a source of hypotheses."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from parametric_aug.proposers.hypothesis import Fit
from parametric_aug.synthesis.search.budget import Budget


class Proposal(NamedTuple):
    """What a proposer puts forward after a turn. It replaces all that it put forward before.

    Attributes:
        fits: the hypotheses, its best first.
        finished: whether more steps are unlikely to find a better one.
    """

    fits: Sequence[Fit]
    finished: bool = True


Turns: TypeAlias = Callable[[Budget, float], Iterator[Proposal]]
"""Starts a search. It gets a budget, and the total cost of the best description so far."""


@dataclass(frozen=True)
class Proposer:
    """A search that takes turns with the others.

    Attributes:
        turns: yields a proposal after each turn, and ends when it is done or out of budget.
        pool: the steps that it draws on. Searches of one sort share a pool.
        promise: how fast it goes, against the others, before any has found anything.
        wait: the steps that it counts as having taken already. A search that cannot be
            interrupted starts late, since a cheaper one often makes most of its work needless.
        least_share: how much of its pool it keeps, however little another leaves to explain. That
            is enough for its shortest hypotheses.
        only_generalises: whether it just carries the examples over to other inputs, as laws do. To
            have finished then does not show that the function's own rule was not missed.
    """

    turns: Turns
    pool: Budget
    promise: float = 1.0
    wait: float = 0.0
    least_share: float = 0.01
    only_generalises: bool = False


def in_one_turn(search: Callable[[Budget, float], Sequence[Fit]]) -> Turns:
    """Returns the turns of a search that runs to its end at once."""

    def turns(budget: Budget, bound: float) -> Iterator[Proposal]:
        fits = search(budget, bound)
        yield Proposal(fits, not budget.exhausted)

    return turns
