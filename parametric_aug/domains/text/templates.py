"""Concatenation of strings, and its witness, which fills a template with pieces."""

import functools
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from parametric_aug.domains.text.constants import symbols_in
from parametric_aug.domains.text.dates import date_pieces, show_date
from parametric_aug.domains.text.edits import CASES
from parametric_aug.domains.text.fields import joined_pieces
from parametric_aug.domains.text.numbers import number_pieces
from parametric_aug.domains.text.pieces import (
    Piece,
    is_piece,
    misses,
    pieces_among,
    related,
    text_primitive,
    wanted_of,
)
from parametric_aug.domains.text.spelling import Path, Spelling
from parametric_aug.strings.patterns import spans
from parametric_aug.synthesis.pcfg import Production
from parametric_aug.synthesis.search.goals import Goal
from parametric_aug.synthesis.terms import Term, apply, constant
from parametric_aug.values.types import STR

_PIECES, _TEMPLATES, _GAPS = 400, 30, 12
"""How many enumerated pieces are tried, templates are run, and gaps are solved."""

_LONG = 100.0
"""Few templates cost more bits than this."""

_BITS_PER_CHARACTER = (1.0, 3.0)
"""Guesses at what an unexplained character will cost. They only order the search."""


@text_primitive(inline=True, enumerated=False)
def append(start: str, end: str) -> str:
    return start + end


def _enumerated_pieces(goal: Goal) -> Iterator[Piece]:
    """Yields the bank's strings that occur in the wanted ones, in any letter case."""
    wanted, space = wanted_of(goal), goal.bank.space
    entries, bits, codes = goal.candidates(goal.hole, 10 * _PIECES, related(goal, inside=True))
    lists = space.codebook.decode(codes)
    sizes = np.array([sum(map(len, filter(None, values))) for values in lists])
    # The cheapest are kept, and those that explain the most for their cost.
    chosen = np.union1d(np.arange(len(bits))[:_PIECES], np.argsort(bits - sizes)[:_PIECES])
    cases = [p for member in CASES for p in space.grammar.instances.get((member, STR), ())]
    space.spend(items=(len(lists) + 4 * len(chosen)) * len(wanted))
    for index in chosen[sizes[chosen] > 0].tolist():
        values, entry = lists[index], int(entries[index])
        if (wrong := misses(values, wanted)) <= goal.tolerance:
            yield Piece(bits[index], values, entry)
        for case in cases if wrong else ():
            changed = [value and case.primitive.function(value) for value in values]
            if is_piece(changed, wanted, min(goal.tolerance, wrong - 1)):
                term = apply(case.primitive, goal.bank.term(STR, entry))
                yield Piece(space.prior.cost(term, goal.hole), changed, term)


def _term(goal: Goal, path: Path) -> Term:
    """Returns a path's term. Directives of one date, and the text between them, are one format."""
    terms: list[Term] = []
    for part in path.parts:
        if isinstance(part, str):
            terms.append(constant(part))
            continue
        term = part.term if isinstance(part.term, Term) else goal.bank.term(STR, part.term)
        if part.directive:
            between = terms[-1].value if terms else None
            earlier = terms[: len(terms) - (between is not None)]
            layout = part.directive
            if earlier and earlier[-1].primitive is show_date and earlier[-1].arguments[0] == term:
                *terms, last = earlier
                layout = last.arguments[1].value + (between or "").replace("%", "%%") + layout
            term = apply(show_date, term, constant(layout))
        terms.append(term)
    return functools.reduce(functools.partial(apply, append), terms or [constant("")])


def _templates(goal: Goal, spelling: Spelling) -> Iterator[Term]:
    rivals = (rival for path in spelling.complete[:2] for rival in spelling.rivals(path))
    return (_term(goal, path) for path in (*spelling.complete[:_TEMPLATES], *rivals))


def _edges(spelling: Spelling) -> list[tuple[int, ...]]:
    """Returns the nodes that explain the most for their cost, and then the start."""
    nodes = spelling.reached
    best = (min(nodes, key=lambda n: nodes[n] - bits * sum(n)) for bits in _BITS_PER_CHARACTER)
    return list(dict.fromkeys([*best, next(iter(nodes))])) if nodes else []


def _gaps(
    wanted: Sequence[str], forward: Spelling, backward: Spelling
) -> Iterator[list[str | None]]:
    """Yields parts of the wanted strings that no piece may give yet, the likeliest first."""
    for starts in _edges(forward):
        for ends in _edges(backward):
            rows = zip(wanted, starts, ends, strict=True)
            yield [y[i : len(y) - j] if i + j <= len(y) else None for y, i, j in rows]
    symbols = Counter(symbol for y in wanted for symbol in dict.fromkeys(symbols_in(y)))
    splits = [[y.split(symbol) for y in wanted] for symbol, _ in symbols.most_common(3)]
    splits.append([[y[i:j] for i, j in spans(y, "<alphanumerics>")] for y in wanted])
    for rows in splits:  # type: ignore[assignment]
        ((size, count),) = Counter(map(len, rows)).most_common(1)
        for index in range(size if 4 * count >= 3 * len(wanted) else 0):
            yield [row[index] if len(row) == size else None for row in rows]  # type: ignore[misc]


def _solved_gaps(goal: Goal, pieces: Sequence[Piece], gaps: Iterator[list]) -> Iterator[Piece]:
    """Solves for each gap by the witnesses of the other primitives."""
    known = {tuple(piece.values) for piece in pieces} | {tuple(wanted_of(goal))}
    new = (gap for gap in dict.fromkeys(map(tuple, gaps)) if gap not in known)
    for gap in [gap for gap in new if len(set(gap) - {None}) > 1][:_GAPS]:
        if (lost := gap.count(None)) <= goal.tolerance:
            values = dict(zip(goal.rows.tolist(), gap, strict=True))
            column = [values.get(row) for row in range(len(goal.values))]
            inner = goal.sub(goal.hole, column, 4, lost, level=goal.level)
            yield from pieces_among(goal, (s.term for s in inner.solve(4, [_append])))


@append.witness
def _append(goal: Goal, production: Production) -> Iterator[Term]:
    """Pieces spell the wanted strings. Where they leave gaps, those are smaller goals."""
    pieces = [
        *_enumerated_pieces(goal),
        *number_pieces(goal),
        *date_pieces(goal),
        *joined_pieces(goal),
    ]
    join_bits = float(
        goal.bank.space.bits(goal.holes(production)[0])[goal.bank.space.index[production]]
    )
    spelling = Spelling(goal, pieces, join_bits)
    yield from _templates(goal, spelling)
    # A long solution, such as a case for each key of a table, may have a shorter one with a gap.
    if goal.depth > 2 and not (goal.is_solved and goal.reach < _LONG):
        goal.extend_deadline(1)
        gaps = _gaps(wanted_of(goal), spelling, Spelling(goal, pieces, join_bits, mirrored=True))
        if more := list(_solved_gaps(goal, pieces, gaps)):
            spelling = Spelling(goal, pieces + more, join_bits)
            yield from _templates(goal, spelling)
