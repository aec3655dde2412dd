"""A phrase grammar as a hypothesis."""

import itertools
import random
from collections.abc import Iterator, Sequence
from typing import Any, Self

from parametric_aug.examples import Pair, Tokens
from parametric_aug.proposers.hypothesis import Hypothesis
from parametric_aug.proposers.phrases import description, export
from parametric_aug.proposers.phrases.doubts import Doubts
from parametric_aug.proposers.phrases.ranking import Reading
from parametric_aug.proposers.phrases.reader import Match, Reader
from parametric_aug.proposers.phrases.rules import Phrase, filled
from parametric_aug.proposers.phrases.sentences import new_sentences
from parametric_aug.proposers.signs import Doubt
from parametric_aug.traces import Step

_REMEMBERED = 4096
"""How many answers are kept, as each is asked for again for its doubts."""


def _span(phrase: Phrase, x: Tokens) -> slice:
    """Returns where a phrase stands. One with no word in a slot is found by its wording."""
    said = tuple(phrase.said())
    by_slot = (item[0] - at for at, item in enumerate(said) if isinstance(item, tuple))
    by_wording = (at for at in range(len(x)) if x[at : at + len(said)] == said)
    start = next(itertools.chain(by_slot, by_wording))
    return slice(start, start + len(said))


class PhraseGrammar(Hypothesis):
    """A weighted synchronous grammar. Its `reader` holds all that it has learned."""

    tag = "phrases"
    on_words = True
    knows_inputs = True

    def __init__(self, reader: Reader) -> None:
        self.reader, self._doubts = reader, Doubts(reader)
        self._answers: dict[Tokens, Match | Reading | None] = {}

    def __reduce__(self) -> tuple:
        return PhraseGrammar.from_json, (self.to_json(),)

    def _read(self, x: Tokens) -> Match | Reading | None:
        if x not in self._answers:
            if len(self._answers) == _REMEMBERED:
                del self._answers[next(iter(self._answers))]
            self._answers[x] = self.reader.read(x)
        return self._answers[x]

    def answer(self, x: Tokens) -> Tokens | None:
        """Returns the likeliest output, or `None` if no rules fit or the input is too long."""
        return (answer := self._read(x)) and answer.output

    def doubts(self, x: Tokens) -> list[Doubt]:
        return list(self._doubts.of(x, answer)) if (answer := self._read(x)) else []

    def trace(self, x: Tokens, output: Tokens) -> list[Step]:
        """Returns each phrase that has no open hole, with its output."""
        reader, steps = self.reader, []
        known = reader.known_words.respelled(x)
        tokens = reader.tokens(known)
        trees = [reading.phrase for reading in reader.readings(known) if reading.output == output]
        inner: list[Phrase] = list(trees[0].walk())[:-2] if trees else []
        for phrase in inner:
            if not phrase.has_hole() and (template := reader.written(phrase)):
                typed = " ".join(map(str, x[_span(phrase, known)]))
                steps.append(Step(typed, filled(template, tokens)))
        return [*steps, Step(" ".join(map(str, x)), output)]

    def describe(self) -> str:
        return description.describe(self.reader)

    def propose(self, rng: random.Random, pairs: Sequence[Pair]) -> Iterator[Tokens]:
        return new_sentences(self.reader, rng, pairs)

    def to_python(self) -> str:
        return export.to_python(self.reader)

    def to_json(self) -> Any:
        return self.reader.to_json()

    @classmethod
    def from_json(cls, stored: Any) -> Self:
        """The inverse of `to_json`."""
        return cls(Reader.from_json(stored))
