"""Runs of one symbol that are as long as a part of the input, as in a mask or an underline."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from parametric_aug.domains.text.pieces import cheapest_terms, pieces_among, text_primitive
from parametric_aug.domains.text.substrings import without_left
from parametric_aug.strings.patterns import graphemes
from parametric_aug.synthesis.search.goals import Goal
from parametric_aug.synthesis.search.pieces import Piece, wanted_of
from parametric_aug.synthesis.terms import Term, apply, constant
from parametric_aug.values.types import STR

_SOURCES, _MOST_SHOWN = 200, 8
"""How many strings are tried behind a mask, and how many of their characters it may leave out."""

_RUN = re.compile(r"([^\w\s]|[_xX])\1*")


@text_primitive(enumerated=False)
def masked(text: str, fill: str) -> str:
    return fill * len(graphemes(text))


def _runs(wanted: Sequence[str], tolerance: int) -> Iterator[tuple[str, list[int]]]:
    """Yields each symbol whose longest run varies among the strings, and those runs' lengths."""
    longest = [
        {run[1]: len(run[0]) for run in sorted(_RUN.finditer(y), key=lambda run: len(run[0]))}
        for y in wanted
    ]
    for fill, count in Counter(fill for found in longest for fill in found).items():
        lengths = [found.get(fill, 0) for found in longest]
        if count >= len(wanted) - tolerance and len(set(lengths) - {0}) > 1:
            yield fill, lengths


def _masks(goal: Goal) -> Iterator[Term]:
    for fill, lengths in _runs(wanted_of(goal), goal.tolerance):
        for entry, _, values in cheapest_terms(goal, STR, _SOURCES):
            rows = zip(values, lengths, strict=True)
            ((shown, count),) = Counter(len(graphemes(v or "")) - n for v, n in rows).most_common(1)
            if 0 <= shown <= _MOST_SHOWN and count >= len(lengths) - goal.tolerance:
                source = goal.bank.term(STR, entry)
                hidden = apply(without_left, source, constant(shown)) if shown else source
                yield apply(masked, hidden, constant(fill))


def mask_pieces(goal: Goal) -> Iterator[Piece]:
    """Yields the masks over a string, or over all but a few of its characters, that fit a run."""
    return pieces_among(goal, _masks(goal))
