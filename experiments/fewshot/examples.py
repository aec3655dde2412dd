"""The examples that a cell trains and is tested on: drawn from a task, or a user's own."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from experiments.fewshot.parts import find_task
from experiments.fewshot.spelling import Spelling
from parametric_aug.examples import Pair, Token, Tokens
from parametric_aug.tasks import TEST_LENGTHS, TRAIN_LENGTHS, VOCAB_SIZE
from parametric_aug.theory import Guess, Theory

TESTS_PER_LENGTH = 500


class CellExamples(NamedTuple):
    """A cell's examples, and the true function if it is known."""

    train: Sequence[Pair]
    test: Sequence[Pair]
    function: Callable[[list[Any]], Sequence[Any]] | None

    def input_tokens(self) -> set[Token]:
        """Returns every token of a training or test input."""
        return {token for x, _ in [*self.train, *self.test] for token in x}

    def size(self, x: Tokens) -> int:
        """Returns the length by which an input is grouped."""
        return len(x)

    def agrees(self, answer: Sequence[Any] | None, label: Tokens) -> bool:
        """Whether an answer counts as right."""
        return answer is not None and tuple(answer) == label

    def guesses(self, theory: Theory, inputs: Sequence[Tokens]) -> list[Guess]:
        """Returns a theory's answers to some inputs."""
        return theory.predict_all(inputs)


@dataclass(frozen=True)
class UserData:
    """A user's examples. Without `test`, each seed holds out the share `holdout` of them.

    `unlabelled` are further inputs, which `laws` labels in place of making its own. Typed values
    are held as tokens, and then have a `spelling`.
    """

    train: tuple[Pair, ...]
    test: tuple[Pair, ...] | None
    holdout: float
    unlabelled: tuple[Tokens, ...] | None = None
    spelling: Spelling | None = None

    def split(
        self, shots: int | None, seed: int, size: Callable[[Tokens], int] = len
    ) -> CellExamples:
        """Returns the split, with at most `shots` training examples of each length."""
        train = [self.train[i] for i in np.random.default_rng(seed).permutation(len(self.train))]
        test: Sequence[Pair] | None = self.test
        if test is None:
            count = min(max(1, round(self.holdout * len(train))), len(train) - 1)
            test, train = train[:count], train[count:]
        by_length = defaultdict(list)
        for pair in train:
            by_length[size(pair[0])].append(pair)
        return CellExamples(
            [pair for pairs in by_length.values() for pair in pairs[:shots]], test, None
        )


def task_split(
    name: str,
    shots: int,
    seed: int,
    vocab_size: int = VOCAB_SIZE,
    train_lengths: Sequence[int] = TRAIN_LENGTHS,
    test_lengths: Sequence[int] = TEST_LENGTHS,
) -> CellExamples:
    """Draws a task's examples. Every augmenter, learner and task gets the same inputs."""
    task, (train_rng, test_rng) = find_task(name), np.random.default_rng(seed).spawn(2)
    train = task.sample(train_rng, train_lengths, shots, vocab_size=vocab_size)
    test = task.sample(test_rng, test_lengths, TESTS_PER_LENGTH, vocab_size=vocab_size)
    return CellExamples(train, test, task.function)
