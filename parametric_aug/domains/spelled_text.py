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
    return list(text)  # Unlike in `characters`, a combining mark is an item, as it is a token.


def term_for_lists(term: Term) -> Term:
    """Returns a program from string to string as one between lists of characters.

    >>> term_for_strings(term_for_lists(INPUT)) == INPUT
    True
    """
    return apply(code_points, term.of(JOINED_INPUT))


def is_wrapped(term: Term) -> bool:
    """Whether a program is one on strings that `term_for_lists` has wrapped."""
    return term.primitive is code_points


def term_for_strings(term: Term) -> Term:
    """Returns any program between lists of characters as one from string to string."""
    if is_wrapped(term):
        return term.arguments[0].replaced({JOINED_INPUT: INPUT})
    return apply(joined, term.of(apply(code_points, INPUT)), constant(""))


def are_character_lists(kinds: Kinds, pairs: Sequence[Pair]) -> bool:
    """Whether some examples are lists of characters on both sides."""
    return kinds.are_tokens and are_characters(side for pair in pairs for side in pair)


class _NeverSearched(Subject):
    """Keeps `code_points` out of every search: it only wraps a program that was found."""

    def joins(self, types: Collection[Type]) -> bool:
        return False


SPELLED_TEXT = DSL((code_points,), subject=_NeverSearched())
"""A DSL that has this part gives lists of characters its programs on text, and can load them."""
