"""Primitives that split a string into a list and join one, so that list primitives work on text."""

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence

from parametric_aug.domains.text.constants import TEXTS, Pattern, symbols_in
from parametric_aug.domains.text.idioms import by_pattern
from parametric_aug.domains.text.pieces import (
    cheapest_terms,
    is_piece,
    pieces_among,
    text_primitive,
)
from parametric_aug.strings.patterns import graphemes, spans
from parametric_aug.synthesis.pcfg import Production
from parametric_aug.synthesis.search.goals import Goal
from parametric_aug.synthesis.search.pieces import Piece, wanted_of
from parametric_aug.synthesis.terms import Term, apply, constant

_LISTS, _SEPARATORS, _KEPT = 1500, 4, 30
"""How many lists and separators are tried, and how many of the pieces that they make are kept."""


@text_primitive(work=5, idiom=by_pattern("{0}.split({1})", "{re}.split({pattern}, {0})"))
def fields(text: str, delimiter: Pattern) -> Sequence[str]:
    ends = [0, *itertools.chain(*spans(text, delimiter)), len(text)]
    return [text[ends[i] : ends[i + 1]] for i in range(0, len(ends), 2)]


@text_primitive(work=5, idiom=by_pattern(None, "{re}.findall({pattern}, {0})"))
def matches(text: str, pattern: Pattern) -> Sequence[str]:
    return [text[start:stop] for start, stop in spans(text, pattern)]


@text_primitive
def characters(text: str) -> Sequence[str]:
    return graphemes(text)


@text_primitive(inline=True, enumerated=False)
def joined(texts: Sequence[str], separator: str) -> str:
    return separator.join(texts)


def _separators(wanted: Sequence[str]) -> list[str]:
    counts = Counter(symbol for y in wanted for symbol in dict.fromkeys(symbols_in(y[1:-1])))
    return [symbol for symbol, _ in counts.most_common(_SEPARATORS)]


def joined_pieces(goal: Goal) -> Iterator[Piece]:
    """Yields the enumerated lists that occur in the wanted strings, joined by some separator."""
    if goal.depth < 2 or not goal.bank.space.grammar.instances.get((joined, goal.hole.type)):
        return
    goal.bank.grow(goal.level, TEXTS)
    wanted, terms = wanted_of(goal), []
    separators = ["", *_separators(wanted)]
    for entry, _, lists in (tried := cheapest_terms(goal, TEXTS, _LISTS)):
        # Every item must occur, which rules most lists out before any separator is tried.
        wrong = (
            xs is None or not all(map(y.__contains__, xs))
            for xs, y in zip(lists, wanted, strict=True)
        )
        if sum(wrong) > goal.tolerance or max(len(xs or ()) for xs in lists) < 2:
            continue
        for separator in separators:
            values = [None if xs is None else separator.join(xs) for xs in lists]
            if is_piece(values, wanted, goal.tolerance):
                terms.append(apply(joined, goal.bank.term(TEXTS, entry), constant(separator)))
    goal.bank.space.spend(items=2 * len(tried) * len(wanted))
    yield from pieces_among(goal, terms[:_KEPT])


@joined.witness
def _joined(goal: Goal, production: Production) -> Iterator[Term]:
    """The wanted strings are split at a separator, and those lists are the smaller goal."""
    (hole, separator_hole), wanted = goal.holes(production), wanted_of(goal)
    for separator in _separators(wanted) if goal.depth > 2 and hole.frame.form == "top" else ():
        lists = [None if y is None else tuple(y.split(separator)) for y in goal.values]
        sizes = [len(xs) for xs in lists if xs]
        if 2 * sum(size > 1 for size in sizes) >= len(sizes):
            bits = goal.bank.space.prior.cost(constant(separator), separator_hole)
            inner = goal.sub(hole, lists, goal.bits(production) + bits)
            yield from (apply(joined, s.term, constant(separator)) for s in inner.solve())
