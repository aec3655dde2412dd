"""A cell whose examples are typed values. It holds them as tokens, and theories get the values."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np

from experiments.errors import UserError
from experiments.fewshot.examples import TESTS_PER_LENGTH, CellExamples
from experiments.fewshot.spelling import Spelling, spell
from experiments.fewshot.typed_tasks import TypedTask
from parametric_aug import Augmentation, NewExample, Theory
from parametric_aug.augmenters.interface import Key, host_rng
from parametric_aug.examples import Pair, Tokens, Value, shown
from parametric_aug.filling.rows import guess_all
from parametric_aug.theory import Guess
from parametric_aug.values.recognition import kinds_by_structure


class SpelledExamples(CellExamples):
    """See `CellExamples`. Its `function` gives None for tokens that spell no input of the task."""

    spelling: Spelling
    task: TypedTask | None

    @classmethod
    def of(
        cls,
        train: Sequence[Pair],
        test: Sequence[Pair],
        spelling: Spelling,
        task: TypedTask | None = None,
    ) -> Self:
        """Returns the split of some examples that are spelled already."""

        def function(tokens: list[Any]) -> Any:
            x = spelling.input(tuple(tokens))
            return None if x is None or task is None else spelling.answer(task.output(x))

        split = cls(train, test, function if task else None)
        split.spelling, split.task = spelling, task
        return split

    def size(self, x: Tokens) -> int:
        """Returns the length of the value that the tokens spell, or 0 if they spell none."""
        value, kind = self.spelling.input(x), self.spelling.kinds.input
        return 0 if value is None else kind.size(kind.take(value))

    def agrees(self, answer: Sequence[Any] | None, label: Tokens) -> bool:
        """Floats have a tolerance."""
        tokens = None if answer is None else tuple(answer)
        return tokens == label or self.spelling.agrees(tokens, label)

    def guesses(self, theory: Theory, inputs: Sequence[Tokens]) -> list[Guess]:
        """The theory is one of values, and its answers are spelled."""
        found = guess_all(theory, list(map(self.spelling.input, inputs)))
        return [Guess(self.spelling.answer(y), confidence) for y, confidence in found]

    def spelled(self, new: Augmentation) -> Augmentation:
        """Returns new examples as tokens, without any that is of another kind than the cell's."""
        kind, answer = self.spelling.kinds.input, self.spelling.answer
        examples = [
            example._replace(input=spell(kind, example.input), output=y)
            for example in new.examples
            if kind.admitted(example.input) is not None and (y := answer(example.output))
        ]
        return replace(new, examples=examples)

    def oracle(self, key: Key, lengths: Sequence[int], count: int, vocab_size: int) -> Augmentation:
        """Returns up to `count` fresh inputs of each length, with their true outputs."""
        assert self.task
        drawn = self.task.sample(host_rng(key), lengths, count, vocab_size)
        made = [NewExample(x, y, (), "true label") for x, y in drawn]
        new, given = (
            self.spelled(Augmentation(made, "true labels on fresh inputs")),
            dict(self.train),
        )
        fresh = {example.input: example for example in new.examples if example.input not in given}
        return replace(new, examples=list(fresh.values()))


def typed_split(
    task: TypedTask,
    shots: int,
    seed: int,
    vocab_size: int,
    train_lengths: Sequence[int],
    test_lengths: Sequence[int],
) -> SpelledExamples:
    """Draws a task's examples, as `task_split` does."""
    train_rng, test_rng = np.random.default_rng(seed).spawn(2)
    train = task.sample(train_rng, train_lengths, shots, vocab_size)
    test = task.sample(test_rng, test_lengths, TESTS_PER_LENGTH, vocab_size)
    try:
        spelling = Spelling(kinds_by_structure(*zip(*train, *test, strict=True)))
    except TypeError as error:
        raise UserError(f"the task {task.name} gives outputs of several kinds: {error}") from error
    _check_lossless(task, spelling, [y for _, y in (*train, *test)])
    return SpelledExamples.of(spelling.spelled(train), spelling.spelled(test), spelling, task)


def _check_lossless(task: TypedTask, spelling: Spelling, outputs: Sequence[Value]) -> None:
    """Refuses outputs that tokens would confuse, such as two dataclasses with the same fields."""
    kind = spelling.kinds.output
    for y in outputs:
        if kind.admitted(spelling.output(spell(kind, y))) != kind.take(y):
            raise UserError(f"the task {task.name} gives {shown(y)}, which tokens cannot spell")
