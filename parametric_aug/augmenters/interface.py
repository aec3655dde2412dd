"""What every augmenter receives and returns."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, TypeAlias

import numpy as np

from parametric_aug.examples import Pair, Tokens, Value, Vocabulary, tokens_in
from parametric_aug.values.recognition import Kinds, recognise

if TYPE_CHECKING:  # A command lists the augmenters in its `--help`, which should not wait for JAX.
    import jax

Key: TypeAlias = "jax.Array"
"""A PRNG key."""


@dataclass(frozen=True)
class Problem:
    """All that an augmenter may know. The true function is not part of it.

    Attributes:
        pairs: the examples, as tuples of the user's own tokens, or as other frozen values.
        alphabet: the tokens that a new input may hold.
        per_length: the most new examples to make for each input length.
        lengths: the input lengths that new examples may have.
        inputs: unlabelled inputs, which `laws` labels in place of making its own.
        given_kinds: the examples' kinds, which know the lists and tuples that the user wrote.
    """

    pairs: tuple[Pair, ...]
    alphabet: Tokens
    per_length: int
    lengths: tuple[int, ...]
    inputs: tuple[Tokens, ...] | None = field(default=None, repr=False)
    given_kinds: Kinds | None = field(default=None, repr=False, compare=False)

    @cached_property
    def kinds(self) -> Kinds:
        """The kinds of value that the inputs and the outputs are."""
        return self.given_kinds or recognise(self.pairs, as_tokens=bool(self.alphabet))[0]

    @cached_property
    def vocabulary(self) -> Vocabulary:
        """The alphabet and every token of the examples."""
        return Vocabulary(tokens_in(self.pairs) | set(self.alphabet))


class NewExample(NamedTuple):
    """One augmented example.

    Attributes:
        input: its input, which no given example has.
        output: its claimed output.
        sources: the indices of the given examples that it follows from. It may be empty.
        change: how it follows, in words.
    """

    input: Value
    output: Value
    sources: tuple[int, ...]
    change: str


@dataclass(frozen=True)
class Augmentation:
    """An augmenter's result.

    Attributes:
        examples: the new examples.
        report: what the augmenter found, or why it made nothing.
        fell_back: whether a learned augmenter used random swaps instead.
        details: anything else worth keeping, as JSON values.
    """

    examples: list[NewExample]
    report: str
    fell_back: bool = False
    details: Mapping[str, Any] = field(default_factory=dict)

    @property
    def pairs(self) -> list[Pair]:
        """The new examples as `(input, output)` tuples."""
        return [(example.input, example.output) for example in self.examples]


Augmenter = Callable[[Key, Problem], Augmentation]
"""A function from a PRNG key and a problem to new examples."""


@dataclass(frozen=True)
class NoAugmentation:
    """The baseline that makes nothing."""

    revision: ClassVar[int] = 1

    def __call__(self, key: Key, problem: Problem) -> Augmentation:
        """Returns no examples."""
        return Augmentation([], "no augmentation")


def host_rng(key: Key) -> np.random.Generator:
    """Returns a NumPy generator that is a function of a JAX key."""
    import jax

    return np.random.default_rng(np.asarray(jax.random.key_data(key)))


def random_lists(
    rng: np.random.Generator, tokens: Tokens, length: int, count: int
) -> Iterator[Tokens]:
    """Yields `count` uniformly random lists, drawing them only as they are needed."""
    for start in range(0, count if tokens else 0, 256):
        for row in rng.integers(len(tokens), size=(min(256, count - start), length)).tolist():
            yield tuple(tokens[i] for i in row)


def describe_swaps(source: Tokens, target: Tokens) -> str:
    """Names the swaps that take `source` to `target`."""
    swaps = dict.fromkeys(f"{s}->{t}" for s, t in zip(source, target, strict=True) if s != t)
    return "swap " + ", ".join(swaps)
