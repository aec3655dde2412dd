"""Which contested letters, such as the Turkish capital I with a dot, a program's examples settle.

An example settles a letter only if its output depends on what the primitive makes of it. One that
lowers `KAYA` in the input `İpek KAYA` says nothing about the lower case of that first letter.
"""

import dataclasses
import functools
import unicodedata
from collections.abc import Callable, Hashable, Iterable

from parametric_aug.examples import Value, columns_of
from parametric_aug.theory.core.compiled import compile_terms
from parametric_aug.theory.core.primitives import Contested
from parametric_aug.theory.core.terms import Term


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


def _settled(term: Term, find: Contested, inputs: Iterable[Value]) -> set[Hashable]:
    @functools.cache
    def with_and_without(letter: str) -> Callable[[Value], tuple]:
        return compile_terms([term, _with_letter_hidden(term, find, letter)])

    settled: set[Hashable] = set()
    for x in inputs:
        for case, letter in (found for text in columns_of(x) for found in find(text).items()):
            if case not in settled and len(set(with_and_without(letter)(x))) > 1:
                settled.add(case)
    return settled


def settled_cases(term: Term, inputs: Iterable[Value]) -> dict[Contested, set[Hashable]]:
    """Returns, for each `Primitive.contested` in `term`, the cases that these inputs settle."""
    finders = {part.primitive.contested for part in term.parts() if part.primitive}
    unusual = [x for x in inputs if not "".join(x).isascii()]
    return {find: _settled(term, find, unusual) for find in finders if find}
