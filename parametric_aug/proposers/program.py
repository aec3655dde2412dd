"""A hypothesis that is a term."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from parametric_aug.examples import Value
from parametric_aug.proposers.hypothesis import Hypothesis
from parametric_aug.synthesis import export
from parametric_aug.synthesis.evaluation import Scope
from parametric_aug.synthesis.terms import Term
from parametric_aug.values.kind import Kind
from parametric_aug.values.recognition import TOKEN_LISTS, Kinds

_MAX_CELLS = 2**20
"""A body can see the rest of its list, so a batch's memory grows with its lengths squared."""


@dataclass(frozen=True)
class Program(Hypothesis):
    """The function is this term, between values of these kinds."""

    tag = "program"
    term: Term
    kinds: Kinds = TOKEN_LISTS

    def answer(self, x: Value) -> Value | None:
        return self.answer_all([x])[0]

    def answer_all(self, xs: Sequence[Value]) -> list[Value | None]:
        return run_terms([self.term], xs, self.kinds.input)[0]

    def terms(self) -> Sequence[Term]:
        return [self.term]

    def describe(self) -> str:
        return f"the output is {export.describe(self.term)}"

    def to_python(self) -> str:
        return export.to_python(self.term, self.kinds)

    def to_json(self) -> Any:
        return self.term.to_json()


def run_terms(
    terms: Sequence[Term], xs: Sequence[Value], kind: Kind = TOKEN_LISTS.input
) -> list[list[Any]]:
    """Returns each term's value for each input of some kind. Parts in common are run once."""
    values: list[list[Any]] = [[] for _ in terms]
    rows = max(_MAX_CELLS // max([16, *map(kind.size, xs)]) ** 2, 1)
    for start in range(0, len(xs), rows):
        scope = Scope(xs[start : start + rows])
        for term, so_far in zip(terms, values, strict=True):
            so_far += scope(term)
    return values
