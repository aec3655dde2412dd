"""A pattern: the examples that differ only in the words of the lexicon."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from parametric_aug.examples import Pair, Token, Tokens
from parametric_aug.proposers.phrases.rules import Template

Frame: TypeAlias = tuple[Token | None, ...]
"""An input with `None` for each word whose token is in the output."""

_AROUND = 4
"""How many tokens on each side tell one kind of blank from another."""

_UNUSUAL = 0.1
"""A token that lacks its word in a smaller share of its examples shows a wrong label there."""


class Pattern(NamedTuple):
    """Some examples' frame, their output with a slot for each blank, and their inputs."""

    frame: Frame
    template: Template
    inputs: list[Tokens]

    def neighbours(self) -> Iterator[tuple[int, tuple]]:
        """Yields each blank's position, with the words beside it and the tokens around its own."""
        frame = ((), *self.frame, ())
        written = [None if isinstance(item, tuple) else item for item in self.template]
        for at in (at for at, word in enumerate(self.frame) if word is None):
            own = self.template.index((at,))
            before, after = written[max(own - _AROUND, 0) : own], written[own + 1 :][:_AROUND]
            yield at, (frame[at], frame[at + 2], tuple(before), tuple(after))


def find_patterns(pairs: Sequence[Pair], lexicon: Mapping[Token, Token]) -> list[Pattern]:
    """Returns the patterns, the commonest first.

    It leaves out an example in which two words have one token, as that does not show which of them
    the output means, and one with a token that should have had a word.
    """
    tokens, uses, lacking = set(lexicon.values()), Counter[Token](), Counter[Token]()
    rows = []
    for x, y in pairs:
        written = tokens.intersection(y)
        places = [(lexicon[w], (at,)) for at, w in enumerate(x) if lexicon.get(w) in written]
        slots: dict[Token, tuple[int]] = dict(places)
        uses.update(written)
        lacking.update(strays := written - slots.keys())
        if x and y and len(slots) == len(places):
            frame = tuple([None if lexicon.get(word) in slots else word for word in x])
            rows.append(((frame, tuple(map(slots.get, y, y))), x, strays))
    groups = defaultdict(list)
    for key, x, strays in rows:
        if len(strays) < 2 and all(lacking[token] >= _UNUSUAL * uses[token] for token in strays):
            groups[key].append(x)
    patterns = [Pattern(*key, inputs) for key, inputs in groups.items()]
    return sorted(patterns, key=lambda pattern: -len(pattern.inputs))
