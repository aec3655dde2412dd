"""Groups a phrase by the precedence of its operators, and works out its output."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple, TypeAlias

from parametric_aug.examples import Token
from parametric_aug.proposers.grammar.rules import LEFT, RIGHT, Phrase, X, Y, fill, roots

LONGEST_OUTPUT = 1_000_000
"""Nested repeats grow exponentially, so an output of more tokens than this is left open."""

Tree: TypeAlias = tuple[tuple[int, int, int], ...]
"""For each operator, outermost first: where its phrase starts, its own place, where that stops."""


class Level(NamedTuple):
    """Operators that bind equally tightly.

    Attributes:
        words: the operators.
        from_right: whether `a f b f c` means `a f (b f c)`.
    """

    words: tuple[Token, ...]
    from_right: bool = False


class Precedence:
    """Chooses one grouping for each phrase.

    A phrase is split at its loosest operator, and then each side in turn. An operator that takes a
    single word on some side is passed over if it would get more, unless no other can be chosen.

    Attributes:
        levels: the operators, loosest first.
        narrow: for some operators, the sides on which they take a single word.
        binding: for each operator, its level, the direction in which it groups, and those sides.
    """

    def __init__(self, levels: Iterable[Level], narrow: Mapping[Token, int]) -> None:
        self.levels, self.narrow = tuple(levels), narrow
        self.binding = {
            word: (rank, 1 if level.from_right else -1, narrow.get(word, 0))
            for rank, level in enumerate(self.levels)
            for word in level.words
        }

    def parse(self, phrase: Phrase) -> tuple[Tree, bool]:
        """Returns the grouping, and whether each operator that wants a single word got one."""
        tree, natural, spans = [], True, [(0, len(phrase))]
        while spans:
            start, stop = spans.pop()
            if stop - start < 2:
                continue
            choices = []
            for place in roots(phrase, start, stop):
                rank, direction, narrow = self.binding[phrase[place].word]
                wide = (place - start > 1) * LEFT + (stop - place > 2) * RIGHT
                choices.append((narrow & wide > 0, rank, direction * place, place))
            forced, _, _, place = min(choices)
            natural = natural and not forced
            tree.append((start, place, stop))
            spans += (start, place), (place + 1, stop)
        return tuple(tree), natural


def neighbours(precedence: Precedence) -> Iterator[Precedence]:
    """Yields the precedences in which one level groups the other way, or one operator has moved."""
    levels, narrow = precedence.levels, precedence.narrow
    for rank, (words, from_right) in enumerate(levels):
        yield Precedence(
            [*levels[:rank], Level(words, not from_right), *levels[rank + 1 :]], narrow
        )
    for word in precedence.binding:
        rest = [Level(tuple(w for w in ws if w != word), from_right) for ws, from_right in levels]
        rest = [level for level in rest if level.words]
        for rank in range(len(rest) + 1):
            yield Precedence([*rest[:rank], Level((word,)), *rest[rank:]], narrow)
        for rank, (words, from_right) in enumerate(rest):
            joined = Level((*words, word), from_right)
            yield Precedence([*rest[:rank], joined, *rest[rank + 1 :]], narrow)


def evaluate(phrase: Phrase, tree: Tree) -> str | None:
    """Returns the output of a grouped phrase, or `None` if it needs a word of unknown meaning."""
    # The output of each finished part is kept at the place where that part starts.
    outputs = [rule.template for rule in phrase]
    for start, place, stop in reversed(tree):
        template = phrase[place].template
        x = outputs[start] if start < place else ""
        y = outputs[place + 1] if place + 1 < stop else ""
        size = template and template.count(X) * len(x or "") + template.count(Y) * len(y or "")
        outputs[start] = None if size and size > LONGEST_OUTPUT else fill(template, x, y)
    return outputs[0]
