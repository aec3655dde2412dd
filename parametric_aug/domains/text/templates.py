"""Concatenation of strings, and the pieces from which its witness spells them."""

import functools
import math
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from parametric_aug.domains.text.computing import number_pieces
from parametric_aug.domains.text.constants import directive_chance, symbols_in
from parametric_aug.domains.text.dates import Directive, date_pieces, show_date
from parametric_aug.domains.text.edits import CASES
from parametric_aug.domains.text.fields import joined_pieces
from parametric_aug.domains.text.masks import mask_pieces
from parametric_aug.domains.text.pieces import is_piece, misses, related, text_primitive
from parametric_aug.strings.patterns import spans
from parametric_aug.synthesis.pcfg import Production
from parametric_aug.synthesis.primitives import Column
from parametric_aug.synthesis.search.concatenations import Concatenation
from parametric_aug.synthesis.search.goals import Goal
from parametric_aug.synthesis.search.pieces import Path, Piece, Speller, piece_of, wanted_of
from parametric_aug.synthesis.search.shortlists import shortlist
from parametric_aug.synthesis.terms import Term, apply, constant
from parametric_aug.values.types import STR

_PIECES = 400
"""How many of the bank's strings are tried as pieces. Ten times as many are examined."""

_DELIMITERS = 3
"""How many of the commonest symbols are tried as what separates the fields of an output."""

_NOTHING = constant("")


@text_primitive(inline=True, enumerated=False)
def append(start: str, end: str) -> str:
    return start + end


def _enumerated_pieces(goal: Goal) -> Iterator[Piece]:
    """Yields the bank's strings that occur in the wanted ones, in any letter case."""
    wanted, space = wanted_of(goal), goal.bank.space
    entries, bits, codes = goal.candidates(goal.hole, 10 * _PIECES, related(goal, inside=True))
    lists = space.codebook.decode(codes)
    sizes = np.array([sum(map(len, filter(None, values))) for values in lists])
    chosen = shortlist(bits, sizes, _PIECES)
    cases = [p for member in CASES for p in space.grammar.instances.get((member, STR), ())]
    space.spend(items=(len(lists) + 4 * len(chosen)) * len(wanted))
    for index in chosen[sizes[chosen] > 0].tolist():
        values, source = lists[index], functools.partial(goal.bank.term, STR, entries[index])
        if (wrong := misses(values, wanted)) <= goal.tolerance:
            yield Piece(float(bits[index]), values, source)
        for case in cases if wrong else ():
            changed = [value and case.primitive.function(value) for value in values]
            if is_piece(changed, wanted, min(goal.tolerance, wrong - 1)):
                term = apply(case.primitive, source())
                yield piece_of(term, space.prior.cost(term, goal.hole), changed)


def _fields(wanted: Sequence[str]) -> Iterator[list[list[str]]]:
    """Yields the wanted strings split at each common symbol, and then split into words."""
    symbols = Counter(symbol for y in wanted for symbol in dict.fromkeys(symbols_in(y)))
    for symbol, _ in symbols.most_common(_DELIMITERS):
        yield [y.split(symbol) for y in wanted]
    yield [[y[i:j] for i, j in spans(y, "<alphanumerics>")] for y in wanted]


class _TextSpeller(Speller):
    """The pieces are parts of the input, numbers, parts of dates and joined lists.

    Parts of one date, with the literals between them, are joined into one format such as `%d %b`.
    """

    argument = 1

    def __init__(self, goal: Goal, production: Production) -> None:
        super().__init__(goal, production)
        self._cost_alone = functools.cache(lambda piece: self.cost(piece.term()))

    def pieces(self) -> Iterator[Piece]:
        for find in (_enumerated_pieces, number_pieces, date_pieces, joined_pieces, mask_pieces):
            yield from find(self.goal)

    def joined(self, pieces: Sequence[Piece]) -> Term:
        terms: list[Term] = []
        for piece in pieces:
            term = piece.term()
            if isinstance(piece, Directive) and terms:
                between = terms[-1].value
                earlier = terms if between is None else terms[:-1]
                if earlier and _shows(earlier[-1], piece.source):
                    *terms, last = earlier
                    layout = last.arguments[1].value + (between or "").replace("%", "%%")
                    term = last.with_argument(1, constant(layout + piece.directive))
            terms.append(term)
        return functools.reduce(functools.partial(apply, append), terms)

    def extended(self, path: Path, piece: Piece) -> Path:
        if not isinstance(piece, Directive):
            return super().extended(path, piece)
        if piece.source != path.source:
            bits = self.join_bits + self._cost_alone(piece)
        else:
            earlier = (p for p in path.pieces if isinstance(p, Directive))
            shown = [p.directive for p in earlier if p.source == piece.source]
            bits = -math.log2(directive_chance(piece.directive, shown))
            if path.ends_in_literal:  # It moves into the format, and is no longer a term.
                bits -= self.join_bits + self.cost(_NOTHING)
        return Path(path.bits + bits, (*path.pieces, piece), piece.source)

    def cuts(self, gap: Column) -> Iterator[list[Column]]:
        yield [gap]
        for rows in _fields(self.wanted) if gap == self.wanted else ():
            ((size, count),) = Counter(map(len, rows)).most_common(1)
            for index in range(size if count >= len(rows) - self.goal.tolerance else 0):
                yield [[row[index] if len(row) == size else None for row in rows]]


def _shows(term: Term, date: Term | None) -> bool:
    return term.primitive is show_date and term.arguments[0] == date


append.witness(Concatenation(_TextSpeller))
