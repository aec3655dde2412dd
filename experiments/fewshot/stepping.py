"""`--traces`: a network that is trained on a theory's steps, and then takes them by itself."""

import functools
import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from experiments.fewshot.networks import Network
from parametric_aug import Learner, Theory, traces
from parametric_aug.examples import Pair, Tokens
from parametric_aug.theory import Guess

REVISION = 1
"""It rises when the rewrites of a theory change."""

_MOST_TRACED = 6000
ROWS = 32_000
"""The most rewrites that a network is trained on, with repeats."""

_CALLS_AT_ONCE = 32
_WIDEST_CALL = 4
"""A call may be this many times as long as its input, or as the calls in training."""


def for_steps(learner: Any) -> Learner:
    """Returns the variant of a learner that is meant for rewrites, if it has one."""
    return learner.for_steps() if hasattr(learner, "for_steps") else learner


def training_pairs(theory: Theory, pairs: Sequence[Pair], seed: int) -> tuple[list[Pair], int]:
    """Returns the rewrites of some examples, and how many of the examples they come from.

    An example whose label the theory does not give has no steps. It is kept as it is only if no
    example has any, since it would teach the network to skip them.
    """
    chosen = [pairs[i] for i in np.random.default_rng(seed).permutation(len(pairs))[:_MOST_TRACED]]
    answers = theory.predict_all(x for x, _ in chosen) if theory.supported else []
    agreed = (x for (x, y), guess in zip(chosen, answers, strict=False) if guess.output == y)
    traced = list(filter(None, map(theory.rewrites, agreed)))
    if not traced:
        return list(pairs), 0
    return traces.balanced((pair for trace in traced for pair in trace), ROWS), len(traced)


@dataclass(frozen=True, eq=False)
class SteppingNetwork(Network):
    """A network whose replies go back to it until they hold no call. It has no theory."""

    def _replies(self, calls: Sequence[Tokens]) -> list[Tokens | None]:
        """Decodes calls in batches of a few fixed shapes, as each shape is compiled."""
        by_width: dict[int, list[Tokens]] = defaultdict(list)
        for call in calls:
            doublings = math.ceil(math.log2(max(len(call) / self.input_width, 1)))
            by_width[self.input_width << doublings].append(call)
        replies: dict[Tokens, Tokens] = {}
        for width, group in by_width.items():
            limit = (self.output_width + 1) * width // self.input_width
            decode = functools.partial(self.decode_padded, width=width, rows=_CALLS_AT_ONCE)
            for room in (limit, 3 * limit):  # Most replies fit in the first.
                if left := [call for call in group if call not in replies]:
                    decoded = zip(left, decode(left, room), strict=True)
                    replies |= {call: reply for call, reply in decoded if len(reply) < room}
        return list(map(replies.get, calls))

    def runs(self, inputs: Sequence[Tokens]) -> list[traces.Run]:
        """Returns the output for each input, with the steps that the network wrote on the way."""
        tokens = {token for x in inputs for token in x}
        if unknown := [t for t in tokens if t not in self.vocabulary.tokens or traces.is_mark(t)]:
            raise ValueError(f"unknown token {unknown[0]!r}")
        return traces.run(
            self._replies, inputs, lambda x: _WIDEST_CALL * max(len(x), self.input_width)
        )

    def decode(self, inputs: Sequence[Tokens], limit: int) -> list[Tokens | None]:
        """Returns each last step, or `None` if there is none. It needs no `limit`."""
        return [run.output for run in self.runs(inputs)]

    def predict_all(self, inputs: Sequence[Tokens]) -> list[Guess]:
        """Returns each last step, with the product of the probabilities of all the steps."""
        runs = self.runs(inputs)
        steps = {c: r for run in runs if run.output is not None for c, r in run.rewrites.items()}
        guesses = self.with_confidence(list(steps), list(steps.values())) if steps else []
        chances = {call: guess.confidence for call, guess in zip(steps, guesses, strict=True)}
        return [
            Guess(output, 0.0 if output is None else math.prod(map(chances.__getitem__, rewrites)))
            for output, rewrites in runs
        ]

    def guesses(self, inputs: Sequence[Tokens], limit: int) -> list[Guess]:
        """See `Network`."""
        return self.predict_all(inputs)
