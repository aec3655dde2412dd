"""A hypothesis that is a term."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from parametric_aug.examples import Tokens
from parametric_aug.theory.core import export
from parametric_aug.theory.core.evaluation import Scope
from parametric_aug.theory.core.hypothesis import Hypothesis
from parametric_aug.theory.core.terms import Term

_MAX_CELLS = 2**20
"""A body can see the rest of its list, so a batch's memory grows with its lengths squared."""


@dataclass(frozen=True)
class Program(Hypothesis):
    """The function is this term. If `on_text`, it takes and gives strings."""

    kind = "program"
    term: Term
    on_text: bool = False

    def answer(self, x: Tokens) -> Tokens | None:
        return self.answer_all([x])[0]

    def answer_all(self, xs: Sequence[Tokens]) -> list[Tokens | None]:
        return run_terms([self.term], xs)[0]

    def describe(self) -> str:
        return f"the output is {export.describe(self.term)}"

    def to_python(self) -> str:
        return export.to_python(self.term, as_list=not self.on_text)

    def to_json(self) -> Any:
        return self.term.to_json()


def run_terms(terms: Sequence[Term], xs: Sequence[Tokens]) -> list[list[Any]]:
    """Returns each term's value for each input. Parts in common are run once."""
    values: list[list[Any]] = [[] for _ in terms]
    rows = max(_MAX_CELLS // max([16, *map(len, xs)]) ** 2, 1)
    for start in range(0, len(xs), rows):
        scope = Scope(xs[start : start + rows])
        for term, so_far in zip(terms, values, strict=True):
            so_far += scope(term)
    return values
