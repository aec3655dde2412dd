"""From the beliefs' answers for an input to one answer, its confidence and any reason for doubt."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeAlias

from parametric_aug.examples import Token, Tokens, Value
from parametric_aug.inputs import InputModel
from parametric_aug.inputs.strings import StringModel
from parametric_aug.theory.conventions import Convention, conventions_of
from parametric_aug.theory.core.compiled import compile_terms
from parametric_aug.theory.core.doubts import NEW_SHAPE, UNLIKE_INPUT
from parametric_aug.theory.core.posterior import (
    MAX_DISSENT,
    SURE,
    Belief,
    Verdict,
    answers_of,
    is_sure,
    vote,
)
from parametric_aug.theory.grammar import Grammar
from parametric_aug.theory.grammar.swaps import answer_by_swaps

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
        lengths: those of the examples.
        shown: the input tokens of the examples that the best hypothesis gets right.
    """

    beliefs: Sequence[Belief]
    stated: bool
    tie_factor: float
    model: InputModel | None
    lengths: frozenset[int]
    shown: frozenset[Token]
    _at_length: dict[int, list[Belief]] = field(default_factory=dict, init=False)

    @property
    def new_token_factor(self) -> float:
        """Scales the confidence for each distinct token of an input that is not `shown`."""
        return self.beliefs[0].factors.get("new_token", 1.0)

    def _novelties(self, length: int) -> tuple[str, ...]:
        is_other = all((length - given) % 2 for given in self.lengths)
        return ("longer",) * (length > max(self.lengths, default=0)) + ("other_parity",) * is_other

    def at_length(self, length: int) -> Sequence[Belief]:
        """Returns the beliefs, with the trust that they have for an input of this length."""
        if length not in self._at_length:
            novelties = self._novelties(length)
            self._at_length[length] = [
                b._replace(trust=b.trust * math.prod(b.factors.get(name, 1) for name in novelties))
                for b in self.beliefs
            ]
        return self._at_length[length]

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
        output, confidence, dissent = vote(self.at_length(len(x)), answers, self.stated)
        if output is not None and self.is_unfamiliar(x):
            confidence *= 1 - UNLIKE_INPUT
        elif self.tie_factor < 1 and len(set(x)) < len(x):
            confidence *= self.tie_factor
        if output is not None and self.new_token_factor < 1:
            confidence *= self.new_token_factor ** len(set(x) - self.shown)
        if output is not None and (doubt := self.beliefs[0].hypothesis.doubt(x)):
            confidence *= 1 - doubt.chance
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
        if self.tie_factor < 1 and len(set(x)) < len(x):
            return "the input repeats a token, and no example does"
        if verdict.dissent > MAX_DISSENT:
            return "hypotheses that fit the examples disagree"
        if (doubt := self.beliefs[0].hypothesis.doubt(x)) and doubt.chance > MAX_DISSENT:
            return doubt.reason
        if self.new_token_factor < 1 and not self.shown.issuperset(x):
            return "the input holds a token that may be a special case, as no example shows it"
        if verdict.confidence * self.beliefs[0].trust >= SURE * self.at_length(len(x))[0].trust:
            return "no example has a length like the input's"
        return "the examples are too few or too noisy"


@dataclass(frozen=True)
class TextCommittee(Committee):
    """The same for text, where an input's shape matters, and not its length or its characters.

    Attributes:
        model: is fitted to the examples that the best hypothesis gets right.
    """

    model: StringModel

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "_run"}

    @property
    def new_token_factor(self) -> float:
        return 1.0

    def at_length(self, length: int) -> Sequence[Belief]:
        return self.beliefs

    @cached_property
    def _run(self) -> Callable[[Value], tuple]:
        return compile_terms([belief.hypothesis.term for belief in self.beliefs])  # type: ignore[attr-defined]

    @cached_property
    def _if_unanimous(self) -> float:
        return vote(self.beliefs, [()] * len(self.beliefs), stated=False).confidence

    @cached_property
    def _conventions(self) -> list[Convention]:
        if not self.beliefs:
            return []
        return conventions_of(self.beliefs[0].hypothesis.term, self.model.given)  # type: ignore[attr-defined]

    def _is_unsettled(self, x: Value) -> bool:
        """Whether the answer hangs on a convention that no example shows."""
        return not all(convention.is_settled(x) for convention in self._conventions)

    def doubt(self, x: Value, verdict: Verdict) -> str | None:
        if self._is_unsettled(x):
            return "no example shows what becomes of some of the input's letters"
        return super().doubt(x, verdict)

    def answers(self, xs: Sequence[Value]) -> list[Answers]:
        return list(map(self._run, xs))

    def verdict(self, x: Value, answers: Answers) -> Verdict:
        factor = (1, 1 - NEW_SHAPE, 1 - UNLIKE_INPUT)[self.model.novelty(x)]
        if self._is_unsettled(x):
            factor = 1 - UNLIKE_INPUT
        if answers and answers[0] is not None and answers.count(answers[0]) == len(answers):
            return Verdict(answers[0], factor * self._if_unanimous, 0.0)
        output, confidence, dissent = vote(self.beliefs, answers, stated=False)
        return Verdict(output, factor * confidence, dissent)

    def verdicts(self, xs: Sequence[Value]) -> list[Verdict]:
        return list(map(self.verdict, xs, map(self._run, xs)))
