"""Programs on text for lists of characters: they join the list, and split the result again."""

from collections.abc import Collection, Sequence

from parametric_aug.domains.text.fields import joined
from parametric_aug.examples import Pair
from parametric_aug.synthesis.dsl import DSL, Subject
from parametric_aug.synthesis.primitives import primitive
from parametric_aug.synthesis.terms import INPUT, Term, apply, constant
from parametric_aug.values.recognition import Kinds, are_characters
from parametric_aug.values.types import Type

JOINED_INPUT = apply(joined, INPUT, constant(""))


@primitive(inline=True)
def code_points(text: str) -> Sequence[str]:
    return list(text)


def on_characters(term: Term) -> Term:
    """Returns a program from string to string as one between lists of characters.

    >>> on_strings(on_characters(INPUT)) == INPUT
    True
    """
    return apply(code_points, term.of(JOINED_INPUT))


def on_strings(term: Term) -> Term:
    """Returns any program between lists of characters as one from string to string."""
    if term.primitive is code_points:
        return term.arguments[0].replaced({JOINED_INPUT: INPUT})
    return apply(joined, term.of(apply(code_points, INPUT)), constant(""))


def spell_text(kinds: Kinds, pairs: Sequence[Pair]) -> bool:
    """Whether some examples are lists of characters on both sides."""
    return kinds.are_tokens and are_characters([(x + y, y) for x, y in pairs])


class _NeverSearched(Subject):
    def joins(self, types: Collection[Type]) -> bool:
        return False


SPELLED_TEXT = DSL((code_points,), subject=_NeverSearched())
"""It is a part of `VALUES` only so that a saved program can name its primitive."""
