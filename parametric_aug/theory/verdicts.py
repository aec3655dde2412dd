"""From the beliefs' answers for an input to one answer, its confidence and any reason for doubt."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np

from parametric_aug.examples import Value
from parametric_aug.inputs import InputModel
from parametric_aug.inputs.lists import ListModel
from parametric_aug.proposers.answers import answers_of, settled_answers
from parametric_aug.proposers.grammar import Grammar
from parametric_aug.proposers.grammar.swaps import answer_by_swaps
from parametric_aug.proposers.program import Program
from parametric_aug.proposers.signs import Doubt, Sign
from parametric_aug.synthesis.compiled import compile_terms
from parametric_aug.theory.confidence.chance import SURE, chance, sizes_of, vote_sizes
from parametric_aug.theory.confidence.critic import Critic
from parametric_aug.theory.posterior import Belief, Vote, vote
from parametric_aug.values.frozen import abridged
from parametric_aug.values.recognition import Kinds

Answers: TypeAlias = Sequence[Value | None]
"""Each belief's answer for one input."""

_AT_ONCE = 2000
"""Inputs are judged in batches of this many, which bounds the memory for their traits."""

_DISAGREE = "hypotheses that fit the examples disagree"

_TELLING = (
    *(Sign.UNTESTED_CASE, Sign.IGNORED_UNIT, Sign.IGNORED_WORD, Sign.NEW_WORD, Sign.NEAR_EXCEPTION),
    *(Sign.UNLIKE, Sign.NEW_CHARACTER, Sign.NEW_SHAPE, Sign.UNLABELLED_GROUP, Sign.FIRST_REPEAT),
)
"""The signs whose reasons show a user what to label, the most exact first."""


class Verdict(NamedTuple):
    """The likeliest output for an input, and the chance that it is right.

    Attributes:
        dissent: the share of the posterior behind other outputs.
        doubts: those about this input. The critic has those about the theory.
    """

    output: Value | None
    confidence: float
    dissent: float
    doubts: Sequence[Doubt] = ()

    @property
    def is_sure(self) -> bool:
        """Whether the answer is fit to train on."""
        return self.confidence >= SURE


class Committee:
    """Lets the beliefs vote, and the critic judge the result.

    Args:
        beliefs: the hypotheses and their weights.
        kinds: those of the examples.
        critic: finds the doubts.
        stated: whether the user stated the hypotheses, and so vouches for them.
    """

    def __init__(
        self, beliefs: Sequence[Belief], kinds: Kinds, critic: Critic, stated: bool
    ) -> None:
        self.beliefs, self.critic, self._kinds, self._stated = beliefs, critic, kinds, stated

    @property
    def model(self) -> InputModel | None:
        """The format that an input must have for full confidence, if there is one."""
        return self.critic.model

    @cached_property
    def _compiled(self) -> Callable[[Value], tuple] | None:
        """Runs all the beliefs on one input, which is quicker than a batch if it has no list."""
        programs = [b.hypothesis for b in self.beliefs if isinstance(b.hypothesis, Program)]
        if self.critic.has_lists or len(programs) < len(self.beliefs):
            return None
        return compile_terms([program.term for program in programs])

    def answers(self, xs: Sequence[Value]) -> list[Answers]:
        """Returns the answers for each input."""
        if self._compiled:
            return settled_answers(list(map(self._compiled, xs)), self._kinds)
        rows = answers_of([belief.hypothesis for belief in self.beliefs], xs, self._kinds)
        for (hypothesis, *_), row in zip(self.beliefs, rows, strict=True):
            if isinstance(hypothesis, Grammar) and isinstance(self.model, ListModel):
                for index in (index for index, y in enumerate(row) if y is None):
                    row[index] = answer_by_swaps(hypothesis, self.model, xs[index])
        return [answers for _, *answers in zip(xs, *rows, strict=True)]

    def verdicts(self, xs: Sequence[Value]) -> list[Verdict]:
        """Returns the verdict on each input."""
        starts = range(0, len(xs), _AT_ONCE)
        return [verdict for at in starts for verdict in self._judged(xs[at : at + _AT_ONCE])]

    def _judged(self, xs: Sequence[Value]) -> Iterator[Verdict]:
        if self._stated or not self.beliefs:
            return map(self._as_stated, self.answers(xs))
        votes = [vote(self.beliefs, answers) for answers in self.answers(xs)]
        found = self.critic.of_inputs(xs, [one.output for one in votes])
        doubts = [[*_of_vote(one), *others] for one, others in zip(votes, found, strict=True)]
        chances = chance(self.sizes(doubts)).tolist()
        return (
            Verdict(one.output, 0.0 if one.output is None else confidence, one.dissenting, its)
            for one, confidence, its in zip(votes, chances, doubts, strict=True)
        )

    def _as_stated(self, answers: Answers) -> Verdict:
        """Stated laws hold together, so one that leaves an output open casts no doubt."""
        given = [(b, y) for b, y in zip(self.beliefs, answers, strict=True) if y is not None]
        return Verdict(*vote([belief for belief, _ in given], [y for _, y in given]))

    def sizes(self, doubts: Sequence[Sequence[Doubt]]) -> np.ndarray:
        """Returns `float[len(doubts), len(Sign)]`, with the doubts about the theory in each row."""
        return np.maximum(np.array(list(map(sizes_of, doubts))), self.critic.theory_sizes)

    def reason(self, x: Value, verdict: Verdict) -> str | None:
        """Returns the gravest doubt about the verdict on an input, unless it is sure."""
        if verdict.is_sure:
            return None
        doubts = [doubt for doubt in verdict.doubts if doubt.size > 0]
        if verdict.output is None:
            return self._why_no_answer(x, [doubt for doubt in doubts if doubt.size > 0.5])
        if self._stated:
            return _DISAGREE
        baseline, *with_one = chance(self.sizes([[], *([doubt] for doubt in doubts)])).tolist()
        # The input is blamed if another would be sure, or if it doubles the chance of an error.
        if not doubts or (baseline < SURE and 1 - verdict.confidence <= 2 * (1 - baseline)):
            return self._gravest_of_theory
        grave = [d for d, left in zip(doubts, with_one, strict=True) if left < min(SURE, baseline)]
        reason = _most_telling(grave) or doubts[with_one.index(min(with_one))].reason
        if reason == _DISAGREE:
            others = (y for y in self.answers([x])[0] if y not in (None, verdict.output))
            return reason + "".join(
                f": one gives {abridged(y)}" for y in itertools.islice(others, 1)
            )
        return reason

    def _why_no_answer(self, x: Value, doubts: Sequence[Doubt]) -> str:
        if step := self.critic.novelty.failing_step(x):  # A new word is then beside the point.
            of_layout = [d for d in doubts if d.sign in (Sign.UNLIKE, Sign.NEW_SHAPE)]
            return _most_telling(of_layout) or f"`{step}` has no value for this input"
        return _most_telling(doubts) or "the theory leaves the output open"

    @cached_property
    def _gravest_of_theory(self) -> str:
        doubts = self.critic.of_theory
        return doubts[chance(np.array([sizes_of([doubt]) for doubt in doubts])).argmin()].reason


def _most_telling(doubts: Sequence[Doubt]) -> str | None:
    return next((d.reason for sign in _TELLING for d in doubts if d.sign is sign), None)


def _of_vote(result: Vote) -> Iterator[Doubt]:
    reason = _DISAGREE if result.dissenting else "some hypotheses that fit give no answer"
    for sign, size in vote_sizes(result.agreeing, result.dissenting).items():
        yield Doubt(sign, size, reason)
