"""What the aligned examples show of each rule. All the weights of a grammar come from this."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from parametric_aug.examples import Token, Tokens
from parametric_aug.proposers.phrases.rules import HOLE, Meaning, Phrase, Wording

Place: TypeAlias = tuple[int, int]
"""A rule's index, and one of its slots."""

NO_RULE = -1
"""The rule's index in a place that only rules for whole sentences have."""


class Counts(NamedTuple):
    """How often each thing was seen.

    Attributes:
        wordings: of a rule's index with a wording.
        phrases: of a place with the meaning of the phrase in it.
        words: of a place with the word in it.
        holes: of a place with whether its phrase is a hole (`True`), or has one inside.
    """

    wordings: Counter[tuple[int, Wording]]
    phrases: Counter[tuple[Place, Meaning]]
    words: Counter[tuple[Place, Token]]
    holes: Counter[tuple[Place, bool]]

    @classmethod
    def of(cls, examples: Sequence[tuple[Phrase, Sequence[Tokens]]]) -> "Counts":
        """Counts some trees, each with the inputs that have it."""
        counts = cls(Counter(), Counter(), Counter(), Counter())
        for tree, inputs in examples:
            for phrase in (phrase for phrase in tree.walk() if phrase.meaning != HOLE):
                counts.wordings[phrase.rule, phrase.wording] += len(inputs)
                for slot, child in enumerate(phrase.children):
                    place = phrase.rule, slot
                    if not isinstance(child, Phrase):
                        counts.words.update((place, x[child]) for x in inputs)
                        continue
                    if child.meaning != HOLE:
                        counts.phrases[place, child.meaning] += len(inputs)
                    if not phrase.meaning.is_filled(slot) and child.has_hole():
                        counts.holes[place, child.meaning == HOLE] += len(inputs)
        return counts

    def without(self, other: "Counts") -> "Counts":
        """Returns the counts that are left when some are taken away."""
        return Counts(*(own - taken for own, taken in zip(self, other, strict=True)))  # type: ignore[operator]
