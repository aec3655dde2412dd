"""From the beliefs' answers for an input to one answer, its confidence and any reason for doubt."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

from parametric_aug.examples import Tokens
from parametric_aug.inputs import InputModel
from parametric_aug.theory.posterior import (
    DOUBTS,
    MAX_DISSENT,
    Belief,
    Verdict,
    answers_of,
    is_sure,
    vote,
)
from parametric_aug.theory.words import Grammar
from parametric_aug.theory.words.swaps import answer_by_swaps

Answers: TypeAlias = Sequence[Tokens | None]
"""Each belief's answer for one input."""


@dataclass(frozen=True)
class Committee:
    """The beliefs of a theory, with what else bears on its confidence.

    Attributes:
        beliefs: the hypotheses and their weights.
        stated: whether the user stated them.
        tie_factor: scales the confidence for an input that repeats a token.
        model: the format that an input must have for full confidence, if there is one.
    """

    beliefs: Sequence[Belief]
    stated: bool
    tie_factor: float
    model: InputModel | None

    def is_unfamiliar(self, x: Tokens) -> bool:
        """Returns whether `x` lacks the format."""
        return self.model is not None and not self.model.is_familiar(x)

    def answers(self, xs: Sequence[Tokens]) -> list[Answers]:
        """Returns the answers for each input."""
        rows = answers_of([belief.hypothesis for belief in self.beliefs], xs)
        for (hypothesis, *_), row in zip(self.beliefs, rows, strict=True):
            if self.model and isinstance(hypothesis, Grammar):
                for index in (index for index, y in enumerate(row) if y is None):
                    row[index] = answer_by_swaps(hypothesis, self.model, xs[index])
        return [answers for _, *answers in zip(xs, *rows, strict=True)]

    def verdict(self, x: Tokens, answers: Answers) -> Verdict:
        """Weighs the answers for `x`."""
        output, confidence, dissent = vote(self.beliefs, answers, self.stated)
        if output is not None and self.is_unfamiliar(x):
            confidence *= 1 - DOUBTS.unlike_input
        elif self.tie_factor < 1 and len(set(x)) < len(x):
            confidence *= self.tie_factor
        return Verdict(output, confidence, dissent)

    def verdicts(self, xs: Sequence[Tokens]) -> list[Verdict]:
        """Returns the verdict on each input."""
        return list(map(self.verdict, xs, self.answers(xs)))

    def doubt(self, x: Tokens, verdict: Verdict) -> str | None:
        """Returns the main reason why a verdict is not sure, or `None` if it is."""
        if is_sure(verdict.confidence, verdict.dissent):
            return None
        if self.is_unfamiliar(x):
            return "the input is unlike every example"
        if verdict.output is None:
            return "the theory leaves the output open"
        if verdict.dissent > MAX_DISSENT:
            return "hypotheses that fit the examples disagree"
        if self.tie_factor < 1 and len(set(x)) < len(x):
            return "the input repeats a token, and no example does"
        return "the examples are too few or too noisy"
