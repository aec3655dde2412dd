"""From the beliefs' answers for an input to one answer, its confidence and any reason for doubt."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import TypeAlias

from parametric_aug.examples import Pair, Value
from parametric_aug.inputs import InputModel
from parametric_aug.inputs.lists import ListModel
from parametric_aug.inputs.model import Novelty
from parametric_aug.proposers.answers import answers_of, settled_answers
from parametric_aug.proposers.grammar import Grammar
from parametric_aug.proposers.grammar.swaps import answer_by_swaps
from parametric_aug.proposers.hypothesis import UNLIKE_INPUT, Doubt
from parametric_aug.proposers.program import Program
from parametric_aug.synthesis.compiled import compile_terms
from parametric_aug.theory.close_calls import CloseCalls
from parametric_aug.theory.conventions import Convention, conventions_of
from parametric_aug.theory.doubts import FIRST_TIE, NEW_SHAPE
from parametric_aug.theory.posterior import MAX_DISSENT, SURE, Belief, Verdict, is_sure, vote
from parametric_aug.values.recognition import Kinds

Answers: TypeAlias = Sequence[Value | None]
"""Each belief's answer for one input."""

_HOLD_CODE = ("_compiled", "_conventions", "_close_calls")
"""Cached attributes that cannot be pickled."""

_TOO_FEW = "the examples are too few or too noisy"
_UNSETTLED = Doubt(UNLIKE_INPUT, "no example shows what becomes of some of the input's letters")
_CLOSE_CALL = Doubt(
    UNLIKE_INPUT, "the answer hangs on a tie, and no example shows how it is broken"
)
_UNLIKE = Doubt(UNLIKE_INPUT, "the input is unlike every example")
_TIE = Doubt(FIRST_TIE, "the input repeats a token, and no example does")
_NEW_SHAPE = Doubt(NEW_SHAPE, _TOO_FEW)


class Committee:
    """The beliefs of a theory, with what else bears on its confidence.

    Args:
        beliefs: the hypotheses and their weights.
        kinds: those of the examples.
        pairs: the examples.
        trusted: those whose labels seem right.
        model: the format that an input must have for full confidence, if there is one.
        stated: whether the user stated the hypotheses.

    Attributes:
        tie_factor: scales the confidence for an input that repeats a token.
        new_token_factor: scales it for each distinct token of an input that is not `shown`.
        shown: the input tokens of the examples that the best hypothesis gets right.
    """

    def __init__(
        self,
        beliefs: Sequence[Belief],
        kinds: Kinds,
        pairs: Sequence[Pair],
        trusted: Sequence[Pair],
        model: InputModel | None,
        stated: bool,
    ) -> None:
        self.beliefs, self._kinds, self._stated = beliefs, kinds, stated
        wrong = {pairs[index] for belief in beliefs[:1] for index in belief.exceptions}
        self._explained = [pair[0] for pair in pairs if pair not in wrong]
        self.model = model and model.vouched_for(self._explained, [x for x, _ in wrong])
        # Lengths, repeats and tokens matter in lists. In a string, its shape does.
        self._has_lists = any(True for x, _ in pairs[:1] for _ in kinds.input.lists_in(x))
        self._lengths = frozenset(kinds.input.size(x) for x, _ in pairs)
        self.shown = frozenset(itertools.chain(*map(kinds.input.spell, self._explained)))
        is_exempt = stated or (beliefs and beliefs[0].hypothesis.on_words) or not self._has_lists
        is_shown = is_exempt or any(self._has_tie(x) for x, _ in trusted)
        self.tie_factor = 1.0 if is_shown else 1 - FIRST_TIE
        factors = beliefs[0].factors if beliefs and self._has_lists else {}
        self.new_token_factor = factors.get("new_token", 1.0)
        self._at_length: dict[int | None, tuple[Sequence[Belief], float]] = {}

    def __getstate__(self) -> dict[str, object]:
        return {k: v for k, v in vars(self).items() if k not in _HOLD_CODE}

    def _has_tie(self, x: Value) -> bool:
        return any(len(set(xs)) < len(xs) for xs in self._kinds.input.lists_in(x))

    def _weighed(self, length: int | None) -> tuple[Sequence[Belief], float]:
        """Returns the beliefs for an input of some length, and the confidence if all agree."""
        if length not in self._at_length:
            novelties = []
            if length is not None:
                novelties += ["longer"] * (length > max(self._lengths))
                novelties += ["other_parity"] * all((length - n) % 2 for n in self._lengths)
            beliefs = [
                b._replace(trust=b.trust * math.prod(b.factors.get(name, 1) for name in novelties))
                for b in self.beliefs
            ]
            unanimous = vote(beliefs, [()] * len(beliefs), self._stated).confidence
            self._at_length[length] = beliefs, unanimous
        return self._at_length[length]

    def at_length(self, length: int) -> Sequence[Belief]:
        """Returns the beliefs, with the trust that they have for an input of this length."""
        return self._weighed(length if self._has_lists else None)[0]

    def is_unfamiliar(self, x: Value) -> bool:
        """Returns whether `x` lacks the format."""
        return self.model is not None and not self.model.is_familiar(x)

    @cached_property
    def _compiled(self) -> Callable[[Value], tuple] | None:
        """Runs all the beliefs on one input, which is quicker than a batch if it has no list."""
        programs = [b.hypothesis for b in self.beliefs if isinstance(b.hypothesis, Program)]
        if self._has_lists or len(programs) < len(self.beliefs):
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

    @cached_property
    def _conventions(self) -> list[Convention]:
        best = self.beliefs[0].hypothesis if self.beliefs else None
        return conventions_of(best.term, self._explained) if isinstance(best, Program) else []

    @cached_property
    def _close_calls(self) -> CloseCalls | None:
        """Lists of tokens have only the doubt for a first tie, which `sample` has under `jit`."""
        best = self.beliefs[0].hypothesis if self.beliefs else None
        if not isinstance(best, Program) or self._kinds.are_tokens:
            return None
        return CloseCalls(best.term, self._kinds.output, self._explained)

    def _doubt_of_input(self, x: Value) -> Doubt | None:
        """Returns the gravest way in which an input goes beyond the examples."""
        for convention in self._conventions:
            if not convention.is_settled(x):
                return _UNSETTLED
        novelty = self.model.novelty(x) if self.model else Novelty.USUAL
        if novelty is Novelty.UNLIKE:
            return _UNLIKE
        if self.tie_factor < 1 and self._has_tie(x):
            return _TIE
        return _NEW_SHAPE if novelty else None

    def _other_doubts(self, x: Value) -> Iterator[Doubt]:
        if doubt := self.beliefs[0].hypothesis.doubt(x):
            yield doubt
        if self._close_calls and self._close_calls.include(x):
            yield _CLOSE_CALL
        if self.new_token_factor < 1 and (new := set(self._kinds.input.spell(x)) - self.shown):
            reason = "the input holds a token that may be a special case, as no example shows it"
            yield Doubt(1 - self.new_token_factor ** len(new), reason)

    def verdict(self, x: Value, answers: Answers) -> Verdict:
        """Weighs the answers for `x`."""
        beliefs, unanimous = self._weighed(self._kinds.input.size(x) if self._has_lists else None)
        if answers and answers[0] is not None and answers.count(answers[0]) == len(answers):
            output, confidence, dissent = answers[0], unanimous, 0.0
        else:
            output, confidence, dissent = vote(beliefs, answers, self._stated)
        if output is not None:
            for doubt in (self._doubt_of_input(x), *self._other_doubts(x)):
                confidence *= 1 - doubt.chance if doubt else 1
        return Verdict(output, confidence, dissent)

    def verdicts(self, xs: Sequence[Value]) -> list[Verdict]:
        """Returns the verdict on each input."""
        return list(map(self.verdict, xs, self.answers(xs)))

    def doubt(self, x: Value, verdict: Verdict) -> str | None:
        """Returns the main reason why a verdict is not sure, or `None` if it is."""
        if is_sure(verdict.confidence, verdict.dissent):
            return None
        if (of_input := self._doubt_of_input(x)) in (_UNSETTLED, _UNLIKE):
            return of_input and of_input.reason
        if verdict.output is None:
            return "the theory leaves the output open"
        if of_input is _TIE:
            return _TIE.reason
        if verdict.dissent > MAX_DISSENT:
            return "hypotheses that fit the examples disagree"
        for doubt in self._other_doubts(x):
            if doubt.chance > MAX_DISSENT:
                return doubt.reason
        trust = self.at_length(self._kinds.input.size(x))[0].trust
        if verdict.confidence * self.beliefs[0].trust >= SURE * trust:
            return "no example has a length like the input's"
        return _TOO_FEW
