"""What a structural law is: a way to predict outputs, fitted under one relabelling law."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import ClassVar

from parametric_aug.examples import Tokens
from parametric_aug.proposers.laws.evidence import Evidence
from parametric_aug.proposers.laws.relabellings import Relabelling
from parametric_aug.synthesis.search.budget import Budget


class Conflict(Exception):
    """Examples that no function with the law can give. The last is the one that showed it."""

    def __init__(self, examples: Iterable[int], reason: str) -> None:
        super().__init__(reason)
        self.examples, self.reason = list(examples), reason


class Abandoned(Exception):
    """A fit that costs too many bits or steps. This refutes nothing."""


@dataclass(eq=False)
class Structure:
    """A structural law with a relabelling law, and maybe "ignores input order".

    To add a structural law, subclass this and list it in `STRUCTURES`.

    Attributes:
        evidence: the examples.
        relabelling: the token maps that the function commutes with.
        any_order: whether the function ignores the order of its input.
        stated: whether the user stated the law. Fitting then takes no short cut, so that a
            conflict is a refutation, and the law is trusted where no example has tested it.
        bound: fitting is abandoned once `bits` is above this.
        budget: fitting is abandoned once this is used up.
        bits: the cost of the laws, and of all that they had to take from the examples.
        agreements: how often the examples confirmed what was already taken from them.
    """

    law: ClassVar[str]
    prior_bits: ClassVar[float]

    evidence: Evidence
    relabelling: Relabelling
    any_order: bool
    stated: bool = False
    bound: float = math.inf
    budget: Budget = field(default_factory=lambda: Budget(math.inf))
    bits: float = 0.0
    agreements: int = 0

    def __post_init__(self) -> None:
        self.bits = self.prior_bits + self.relabelling.bits + self.any_order

    def makes_sense(self) -> bool:
        """Whether the three laws can be combined."""
        return True

    def fit(self) -> None:
        """Learns from the examples, or raises `Conflict`. It calls `work` as it goes."""
        raise NotImplementedError

    def work(self, steps: float) -> None:
        """Counts steps, and raises `Abandoned` if the fit is no longer worth finishing."""
        if not self.budget.spend(steps) or self.bits > self.bound:
            raise Abandoned

    def predict(self, x: Tokens) -> Tokens | None:
        """Returns the output that the laws imply, or `None` if they leave it open."""
        raise NotImplementedError

    def arrange(self, x: Tokens) -> Tokens:
        """Returns `x`, in its canonical order if order is ignored."""
        return self.relabelling.arrangements(x)[0] if self.any_order else x

    def describe(self) -> str:
        """Returns the laws in words."""
        order = "ignores input order" if self.any_order else ""
        return "; ".join(filter(None, [self.relabelling.phrase, order, self.law_in_words()]))

    def law_in_words(self) -> str:
        """Returns the structural law alone."""
        return self.law
