"""Which contested letters, such as the Turkish capital I with a dot, a program's examples settle.

An example settles a letter only if its output depends on what the primitive makes of it. One that
lowers `KAYA` in the input `İpek KAYA` says nothing about the lower case of that first letter.
"""

import dataclasses
import functools
import unicodedata
from collections.abc import Callable, Hashable, Sequence

from parametric_aug.examples import Value
from parametric_aug.synthesis.compiled import compile_terms
from parametric_aug.synthesis.primitives import Contested
from parametric_aug.synthesis.terms import Term
from parametric_aug.values.frozen import leaves


def _text_of(x: Value) -> str:
    return x if isinstance(x, str) else " ".join(v for v in leaves(x) if isinstance(v, str))


def _with_letter_hidden(term: Term, find: Contested, letter: str) -> Term:
    """Returns `term`, but the primitives that `find` belongs to get an x in place of `letter`."""
    if not (primitive := term.primitive):
        return term
    if primitive.contested is find:
        plain = primitive.function

        def hiding(text: str) -> str:
            return plain(unicodedata.normalize("NFC", text).replace(letter, "x"))

        primitive = dataclasses.replace(primitive, function=hiding)
    return Term(primitive, tuple(_with_letter_hidden(a, find, letter) for a in term.arguments))


class ContestedLetters:
    """One `Primitive.contested` of a program, and the cases that the examples settle.

    Args:
        term: the program.
        find: gives the contested cases in a text.
        inputs: those of the examples that the program gets right.
    """

    def __init__(self, term: Term, find: Contested, inputs: Sequence[Value]) -> None:
        @functools.cache
        def with_and_without(letter: str) -> Callable[[Value], tuple]:
            return compile_terms([term, _with_letter_hidden(term, find, letter)])

        self._find, self._settled = find, set[Hashable]()
        # A letter that shows the examples' language: among Turkish names, a plain I is Turkish too.
        letters = {c for x in inputs for c in _text_of(x) if not c.isascii()}
        self._sign = min(filter(find, letters), default="")
        for x in inputs:
            for case, letter in self._cases(x).items():
                if case not in self._settled and len(set(with_and_without(letter)(x))) > 1:
                    self._settled.add(case)

    def _cases(self, x: Value) -> dict[Hashable, str]:
        text = _text_of(x)
        if text.isascii() and not self._sign:
            return {}
        in_context = self._find(f"{self._sign} {text}").items()
        return {case: letter for case, letter in in_context if letter in text} | self._find(text)

    def is_settled(self, x: Value) -> bool:
        """Whether the examples settle every contested case in an input."""
        return self._settled.issuperset(self._cases(x))


def contested_letters(term: Term, inputs: Sequence[Value]) -> list[ContestedLetters]:
    """Returns one for each kind of contested case that the program can meet."""
    finders = {part.primitive.contested for part in term.parts() if part.primitive}
    return [ContestedLetters(term, find, inputs) for find in finders if find]
