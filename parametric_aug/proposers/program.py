"""A hypothesis that is a term."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from parametric_aug.domains.spelled_text import JOINED_INPUT, is_wrapped, term_for_strings
from parametric_aug.examples import Tokens, Value
from parametric_aug.proposers import unrolling
from parametric_aug.proposers.hypothesis import Hypothesis
from parametric_aug.synthesis import export
from parametric_aug.synthesis.evaluation import Scope
from parametric_aug.synthesis.terms import Term
from parametric_aug.traces import Step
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

    def trace(self, x: Value, output: Value) -> list[Step]:
        scope = Scope([x])
        # To join characters is no step, and nor is the text that the last step splits again.
        skipped = {JOINED_INPUT, *(self.term.arguments if is_wrapped(self.term) else ())}
        run = (part for part in _parts_run(self.term, scope) if part not in skipped)
        parts = dict.fromkeys([*run, self.term])
        return [Step(export.expression(part), scope(part)[0]) for part in parts]

    def rewrites(self, x: Tokens, has_characters: bool) -> dict[Tokens, Tokens]:
        if is_wrapped(self.term):
            text = "".join(map(str, x))
            return unrolling.rewrites(term_for_strings(self.term), text, has_characters=True)
        return unrolling.rewrites(self.term, x, has_characters)

    def describe(self) -> str:
        return f"the output is {export.describe(self.term)}"

    def to_python(self) -> str:
        return export.to_python(self.term, self.kinds)

    def to_json(self) -> Any:
        return self.term.to_json()


def _parts_run(term: Term, scope: Scope) -> Iterator[Term]:
    """Yields the parts that have one value on the scope's one input, the innermost first.

    That leaves out a branch that is not taken, and what changes from item to item in a loop.
    """
    if not term.primitive:
        return
    arguments = term.arguments
    if term.primitive.form == "conditional" and arguments[0].closed:
        arguments = arguments[0], arguments[1 if scope(arguments[0])[0] else 2]
    for argument in arguments:
        yield from _parts_run(argument, scope)
    if term.closed and scope(term)[0] is not None:
        yield term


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
