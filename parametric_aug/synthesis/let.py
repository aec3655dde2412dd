"""`let`: names a part that a term uses twice, so that it is paid for and written once.

A term is always held with the part spelled out in each place, since evaluation runs equal parts
once anyway. `Prior.cost` prices it by the cheaper of the two ways to write it.
"""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from parametric_aug.synthesis.terms import SHARED, Term


class Let(NamedTuple):
    """`let y = value in body`, where `SHARED` stands for `y`."""

    value: Term
    body: Term


def _always_run(term: Term) -> Iterator[Term]:
    """Yields the parts that every input reaches. One in a branch or a body may have no value."""
    yield term
    if primitive := term.primitive:
        reached = term.arguments[:1] if primitive.form == "conditional" else term.arguments
        for argument in reached[primitive.has_body :]:
            yield from _always_run(argument)


def lets(term: Term) -> list[Let]:
    """Returns each way to name a part that is used twice, the largest part first."""
    counts = Counter(part for part in term.parts() if part.primitive and part.closed)
    if len(counts) == counts.total():
        return []
    repeated = [part for part in dict.fromkeys(_always_run(term)) if counts[part] > 1]
    repeated.sort(key=lambda part: -len(list(part.parts())))
    return [Let(part, term.replaced({part: SHARED})) for part in repeated]
