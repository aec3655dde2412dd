"""A pattern: an example with the lexicon's words blanked, and the output written by reference."""

from collections.abc import Mapping
from typing import Any, NamedTuple, TypeAlias

from parametric_aug.examples import Token, Tokens

BLANK = None

Frame: TypeAlias = tuple[Token | None, ...]
"""An input with `BLANK` for each word of the lexicon."""


class Slot(NamedTuple):
    """Stands in a template for the token of the input's word at an index."""

    at: int


Template: TypeAlias = tuple[Token | Slot, ...]


class Pattern(NamedTuple):
    """The examples that differ only by swaps of words.

    Attributes:
        frame: their input.
        template: their output.
        ties: pairs of blanks that must hold words with one token. The example had such words, so it
            did not show which of them a slot refers to.
    """

    frame: Frame
    template: Template
    ties: tuple[tuple[int, int], ...] = ()

    @property
    def blanks(self) -> list[int]:
        """The indices of the blanks."""
        return [index for index, word in enumerate(self.frame) if word is BLANK]

    def fill(self, tokens: Tokens) -> Tokens | None:
        """Returns the output, given the token for each input word. `None` if a tie is broken."""
        if any(tokens[a] != tokens[b] for a, b in self.ties):
            return None
        return tuple(
            [tokens[item.at] if isinstance(item, Slot) else item for item in self.template]
        )


class Entry(NamedTuple):
    """A pattern, how many examples have it, and each blank's index with the number of its role."""

    pattern: Pattern
    examples: int
    roles: list[tuple[int, int | None]]


def written(template: Template, sequence: type) -> list[Any]:
    """Returns a template as plain data, in which a slot is a `sequence` that holds its index."""
    return [sequence(item) if isinstance(item, Slot) else item for item in template]


def pattern_of(x: Tokens, y: Tokens, lexicon: Mapping[Token, Token]) -> Pattern:
    """Returns the pattern of an example."""
    slots: dict[Token, Slot] = {}
    ties = []
    for index, word in enumerate(x):
        if word in lexicon and (first := slots.setdefault(lexicon[word], Slot(index)).at) != index:
            ties.append((first, index))
    frame = tuple([BLANK if word in lexicon else word for word in x])
    return Pattern(frame, tuple(map(slots.get, y, y)), tuple(ties))
