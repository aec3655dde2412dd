"""The ways to cut an input into the pieces that become a template's fields."""

import itertools
from collections.abc import Sequence

from parametric_aug.examples import Token, Tokens
from parametric_aug.inputs.tokens import is_symbol, kind


def each_token(x: Tokens) -> list[Tokens]:
    """Makes each token a piece."""
    return [(token,) for token in x]


def at_symbols(x: Tokens) -> list[Tokens]:
    """Cuts characters into words and what stands around them, which may be nothing at an end.

    >>> ["".join(piece) for piece in at_symbols(tuple("(12) ab3"))]
    ['(', '12', ') ', 'ab3', '']
    """
    pieces = [tuple(run) for _, run in itertools.groupby(x, is_symbol)]
    if not x or not is_symbol(x[0]):
        pieces.insert(0, ())
    return pieces + [()] * (len(pieces) % 2 == 0)


def at_categories(x: Tokens) -> list[Tokens]:
    """Cuts characters where their Unicode category changes.

    >>> ["".join(piece) for piece in at_categories(tuple("Room12"))]
    ['R', 'oom', '12']
    """
    return [tuple(run) for _, run in itertools.groupby(x, kind)]


def at_separator(separator: Token, x: Tokens) -> list[Tokens]:
    """Cuts a list before and after each copy of one token.

    >>> at_separator(0, (4, 2, 0, 7))
    [(4, 2), (0,), (7,)]
    """
    pieces: list[list[Token]] = [[]]
    for token in x:
        if token == separator:
            pieces += [token], []
        else:
            pieces[-1].append(token)
    return list(map(tuple, pieces))


def at_places(places: Sequence[int], x: Tokens) -> list[Tokens]:
    """Cuts a list before each of these indices."""
    return [x[start:stop] for start, stop in itertools.pairwise([0, *places, None])]
