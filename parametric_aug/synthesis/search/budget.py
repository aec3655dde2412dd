"""The budget that every search draws on."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass
class Budget:
    """Counts a search's work in steps, so that results do not depend on the machine's speed.

    A step is the work of trying one primitive on a few short lists: about 3 microseconds.

    Attributes:
        steps: how many steps may be taken.
        progress: is called now and then with the share of the steps that is used.
        used: how many steps have been taken.
        whole: the budget that this is a part of.
    """

    steps: float
    progress: Callable[[float], object] | None = None
    used: float = 0.0
    whole: "Budget | None" = None

    @property
    def exhausted(self) -> bool:
        """Whether the search has to stop."""
        return self.used >= self.steps or (self.whole is not None and self.whole.exhausted)

    def spend(self, steps: float) -> bool:
        """Counts `steps` as taken, and returns whether the search may go on."""
        before, self.used = self.used, self.used + float(steps)
        whole_goes_on = self.whole is None or self.whole.spend(steps)
        if self.progress and int(100 * before / self.steps) < int(100 * self.used / self.steps):
            self.progress(min(self.used / self.steps, 1.0))
        return whole_goes_on and self.used < self.steps

    def part(self, share: float) -> "Budget":
        """Returns a budget for a share of the steps that are left. Its steps count here too."""
        return Budget(share * (self.steps - self.used), whole=self)
