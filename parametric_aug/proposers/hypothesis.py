"""What every kind of hypothesis offers."""

import random
from collections.abc import Collection, Iterator, Sequence
from typing import Any, ClassVar, NamedTuple

from parametric_aug.examples import Pair, Tokens, Value
from parametric_aug.proposers.signs import Doubt
from parametric_aug.synthesis.primitives import Primitive
from parametric_aug.synthesis.terms import Term
from parametric_aug.traces import Step
from parametric_aug.values.noise import Dataset

MOST_WRONG = 0.3
"""The largest share of labels that can be wrong. Past it, the exceptions are real."""


class Hypothesis:
    """One guess at the function: a program, a table under laws, a grammar or a user's candidate.

    Attributes:
        tag: names the subclass in a saved theory.
        on_words: whether it reads an input as a sentence, so that most lists get no answer.
        knows_inputs: whether it tells well-formed inputs from others better than an input model.
        is_word_by_word: whether it translates each word alone, and so allows any order of them.
    """

    tag: ClassVar[str]
    on_words: ClassVar[bool] = False
    knows_inputs: bool = False
    is_word_by_word: bool = False

    @property
    def stands_alone(self) -> bool:
        """Whether it stays a rival of those that agree on every probe. Probes are no sentences."""
        return self.on_words

    def answer(self, x: Value) -> Value | None:
        """Returns the output for `x`, or `None` where the hypothesis leaves it open."""
        raise NotImplementedError

    def answer_all(self, xs: Sequence[Value]) -> list[Value | None]:
        """Returns `answer` for each input."""
        return [self.answer(x) for x in xs]

    def doubts(self, x: Value) -> list[Doubt]:
        """Returns any reasons to trust the answer for `x` less than others."""
        return []

    def terms(self) -> Sequence[Term]:
        """Returns the terms of the DSL that it is made of."""
        return ()

    def trace(self, x: Value, output: Value) -> list[Step]:
        """Returns the steps that lead from `x` to its `output`, each after those that it uses."""
        return [Step("f(x)", output)]

    def rewrites(self, x: Tokens, has_characters: bool) -> dict[Tokens, Tokens] | None:
        """Returns the steps on an input that it answers, for a network. `None` if it has none."""
        return None

    def describe(self) -> str:
        """Returns the hypothesis in words."""
        raise NotImplementedError

    def propose(self, rng: random.Random, pairs: Sequence[Pair]) -> Iterator[Tokens] | None:
        """Returns well-formed new inputs, or `None` if any list of tokens is as good as another.

        Args:
            rng: the source of all randomness.
            pairs: the examples, without those that are taken to be mislabelled.
        """
        return None

    def to_python(self) -> str:
        """Returns a module that defines `f(x)`, or raises `ValueError`."""
        raise ValueError(
            f"a law with no closed form cannot be exported: {self.describe().splitlines()[0]}"
        )

    def to_json(self) -> Any:
        """Returns the hypothesis as JSON values."""
        raise NotImplementedError


class Fit(NamedTuple):
    """A hypothesis that a search puts forward.

    Attributes:
        hypothesis: the hypothesis.
        bits: its description length, without its exceptions.
        wrong: its answer for each index of `Dataset.order` that it gets wrong. If this is `None`,
            `infer` finds them by running the hypothesis on every example.
        primitives: those of the task's languages, which a program's rivals on a convention may use.
    """

    hypothesis: Hypothesis
    bits: float
    wrong: dict[int, Value | None] | None = None
    primitives: Collection[Primitive] = ()

    def total(self, data: Dataset) -> float:
        """Returns its own cost and that of its exceptions, which must have been filled in."""
        assert self.wrong is not None
        return self.bits + data.data_bits(self.wrong)
