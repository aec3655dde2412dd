"""What a structural law is: a way to predict outputs, fitted under one relabelling law."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from parametric_aug.examples import Tokens
from parametric_aug.laws.evidence import Evidence
from parametric_aug.laws.relabellings import Relabelling


class Conflict(Exception):
    """Examples that no function with the law can give."""

    def __init__(self, examples: Iterable[int], reason: str) -> None:
        super().__init__(reason)
        self.examples, self.reason = sorted(set(examples)), reason


class Prediction(NamedTuple):
    """An output that a law implies, the examples it follows from, and how."""

    output: Tokens
    sources: tuple[int, ...]
    change: str


@dataclass(eq=False)
class Structure:
    """A hypothesis: a structural law with a relabelling law, and maybe "ignores input order".

    To add a structural law, subclass this and list it in `STRUCTURES`.

    Attributes:
        evidence: the examples.
        relabelling: the token maps that the function commutes with.
        any_order: whether the function ignores the order of its input.
        bits: the cost of the hypothesis, and of all that it had to take from the examples.
        agreements: how often the examples confirmed what was already taken from them.
    """

    law: ClassVar[str]
    prior_bits: ClassVar[float]

    evidence: Evidence
    relabelling: Relabelling
    any_order: bool
    bits: float = 0.0
    agreements: int = 0

    def __post_init__(self) -> None:
        self.bits = self.prior_bits + self.relabelling.bits + self.any_order

    def makes_sense(self) -> bool:
        """Whether the three laws can be combined."""
        return True

    def fit(self, budget: float) -> None:
        """Learns from the examples, or raises `Conflict`. It may stop once `bits > budget`.

        With an infinite budget it takes no short cut, so that a conflict is a refutation.
        """
        raise NotImplementedError

    def predict(self, x: Tokens) -> Prediction | None:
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
