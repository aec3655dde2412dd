"""`LETTERS`: a string as a sequence of characters, as a Python programmer has it.

`TEXT` sees fields, numbers and dates in a string instead. A function seldom needs both views, and
one grammar of both would be slow to enumerate, so each is in a language of its own.
"""

import re
import string
from collections.abc import Iterator, Sequence

from parametric_aug.domains.text import edits, fields, substrings
from parametric_aug.domains.text.constants import TEXTS, TextConstants
from parametric_aug.domains.text.fields import characters
from parametric_aug.strings.patterns import graphemes
from parametric_aug.synthesis.dsl import DSL, Subject
from parametric_aug.synthesis.pcfg import Production
from parametric_aug.synthesis.primitives import Primitive, primitive
from parametric_aug.synthesis.search.goals import Goal
from parametric_aug.synthesis.terms import INPUT, Term, apply
from parametric_aug.values.noise import Dataset
from parametric_aug.values.types import STR

method = primitive(inline=True)


@method
def code_point(character: str) -> int:
    return ord(character)


@method
def from_code_point(code: int) -> str:
    return chr(code)


from_code_point.inverse(ord)


@primitive
def alphabet_position(letter: str) -> int:
    return list(string.ascii_lowercase).index(letter.lower()) + 1


@primitive(work=6)
def shifted_letters(text: str, steps: int) -> str:
    lower, upper, cut = string.ascii_lowercase, string.ascii_uppercase, steps % 26
    shifted = lower[cut:] + lower[:cut] + upper[cut:] + upper[:cut]
    return text.translate(str.maketrans(lower + upper, shifted))


@method
def swap_case(text: str) -> str:
    return text.swapcase()


@method
def is_upper(text: str) -> bool:
    return text.isupper()


@method
def is_lower(text: str) -> bool:
    return text.islower()


@method
def is_alphabetic(text: str) -> bool:
    return text.isalpha()


@method
def is_digits(text: str) -> bool:
    return text.isdigit()


@primitive(
    alternatives=(
        lambda letter: letter.lower() in list("aeiouy"),
        lambda letter: letter in list("aeiou"),
        lambda letter: edits.without_accents(letter).lower() in list("aeiou"),
    )
)
def is_vowel(letter: str) -> bool:
    return letter.lower() in list("aeiou")


@method
def text_count(text: str, part: str) -> int:
    return text.count(part)


@primitive(inline=True, size=lambda text, times: len(text) * times)
def repeated_text(text: str, times: int) -> str:
    return text * times


@primitive(inline=True, size=lambda n: n.bit_length() / 2)
def binary_text(n: int) -> str:
    return format(n, "b")


@primitive(work=4, size=lambda text: len(text) / 2)
def integers_in(text: str) -> Sequence[int]:
    """A hyphen after a letter or a digit is no minus sign."""
    return [int(number) for number in re.findall(r"(?:(?<!\w)-)?\d+", text)]


@primitive(inline=True, work=3)
def digits_in(text: str) -> Sequence[int]:
    return [int(digit) for digit in text if digit.isdecimal()]


@primitive(inline=True)
def spelled(letters: Sequence[str]) -> str:
    return "".join(letters)


@spelled.witness
def _spelled(goal: Goal, production: Production) -> Iterator[Term]:
    """The characters of the wanted strings are the smaller goal."""
    if goal.is_main and goal.depth > 1:
        lists = [None if y is None else tuple(graphemes(y)) for y in goal.values]
        inner = goal.sub(goal.holes(production)[0], lists, goal.bits(production), depth=goal.depth)
        inner.level, inner.is_main = goal.level, True
        yield from (apply(spelled, solution.term) for solution in inner.solve())


class _Literals(TextConstants):
    """Literal text, and no patterns or formats. The characters of an argument are like one too."""

    def __init__(self, data: Dataset) -> None:
        super().__init__(data)
        given = self.signature.arguments or ((INPUT, self.signature.input),)
        self.values = {STR: self.values[STR]}
        self.signature = self.signature._replace(
            kinds=tuple(kind for kind in self.signature.kinds if kind[0] in (STR, TEXTS)),
            arguments=tuple((apply(characters, term), TEXTS) for term, t in given if t == STR),
            lags=(),
            sparse=False,
        )


_OWN = [member for member in globals().values() if isinstance(member, Primitive)]

LETTERS = DSL(
    (*_OWN, edits.upper, edits.lower, edits.capitalize, substrings.as_count, fields.joined),
    constants=_Literals,
    subject=Subject(needs=STR, view="letters"),
)
