"""Kinds of tokens, and the class of tokens that fills a field."""

import functools
import itertools
import math
import random
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from parametric_aug.examples import Token, Tokens
from parametric_aug.inputs.counts import (
    SIGNIFICANCE,
    fit_range,
    recurring_bits,
    total_bits,
    unseen_share,
)

NUMBER = "Nd"
"""Unicode's category of decimal digits. Integers and words of digits are given it too."""

_MAX_DIGITS = 100
_SHOWN = 5
_LETTER_SIGNIFICANCE = 0.001
"""Numbers often stop short of their bound, and letters seldom do, so that needs more evidence."""


@functools.lru_cache(maxsize=2**16)
def kind(token: Token) -> str:
    """Returns the Unicode category of a number or a word's first letter. A symbol is its own kind.

    >>> kind(7), kind("14"), kind("Ada"), kind("é"), kind("-")
    ('Nd', 'Nd', 'Lu', 'Ll', '=-')
    """
    if not isinstance(token, str) or (token.isdecimal() and len(token) <= _MAX_DIGITS):
        return NUMBER
    letter = next((c for c in map(unicodedata.category, token) if c[0] in "LMN"), None)
    return f"={token}" if letter is None else "No" if letter == NUMBER else letter


def is_symbol(token: Token) -> bool:
    """Returns whether a token has no letter and no digit, as punctuation and spaces do."""
    return kind(token).startswith("=")


def _broad_kind(token: Token) -> str:
    return "L" if kind(token)[0] in "LM" else kind(token)


def rank(token: Token) -> tuple[bool, Any]:
    """A sort key that puts numbers first, by value, even if they are written as words."""
    return (False, int(token)) if kind(token) == NUMBER else (True, token)


def shown(token: Token) -> str:
    """Returns a token as text that stays on one line."""
    return str(token) if str(token).isprintable() else repr(token)[1:-1]


def either(texts: list[str], more: bool = False) -> str:
    """Returns alternatives as in `{a|b|c}`, with no more than a few."""
    return "{" + "|".join(texts[:_SHOWN] + ["..."] * (more or len(texts) > _SHOWN)) + "}"


def _by_kind(tokens: Iterable[Token]) -> dict[str, list[Token]]:
    groups = defaultdict(list)
    for token in sorted(tokens, key=lambda token: (rank(token), str(token), repr(token))):
        groups[kind(token)].append(token)
    return dict(groups)


class Inventory:
    """The tokens that classes are made from.

    Prices count only the tokens that the inputs hold. So a large alphabet is no evidence for a
    format, and its other tokens join the classes of their kind afterwards.

    Attributes:
        alphabet: the tokens that a new input may hold.
        seen: the tokens of the inputs, by kind and in order.
        unseen: the rest of the alphabet, likewise.
        characters: whether every token of the inputs is one character.
    """

    def __init__(self, seen: Iterable[Token], alphabet: Iterable[Token]) -> None:
        tokens, self.alphabet = set(seen), set(alphabet)
        self.seen, self.unseen = _by_kind(tokens), _by_kind(self.alphabet - tokens)
        self.characters = all(isinstance(token, str) and len(token) == 1 for token in tokens)


@dataclass(frozen=True, eq=False)
class TokenClass:
    """A distribution over tokens.

    Attributes:
        chances: of each token that it can give.
        bits: the leave-one-out price of each token that it was fitted to.
    """

    chances: Mapping[Token, float]
    bits: Mapping[Token, float]

    @cached_property
    def _table(self) -> tuple[Tokens, list[float]]:
        return tuple(self.chances), list(itertools.accumulate(self.chances.values()))

    @cached_property
    def _kinds(self) -> set[str]:
        return set(map(_broad_kind, self.bits))

    def draw(self, rng: random.Random, count: int = 1) -> list[Token]:
        """Returns independent tokens."""
        tokens, cumulative = self._table
        return rng.choices(tokens, cum_weights=cumulative, k=count)

    def allows(self, token: Token, loosely: bool) -> bool:
        """Returns whether it can give `token`. Loosely, any letter or number is like another."""
        return token in self.chances or (loosely and _broad_kind(token) in self._kinds)

    def describe(self) -> str:
        """Returns the tokens of each kind as a range, or else as a list."""
        texts: list[str] = []
        for name, tokens in _by_kind(self.chances).items():
            if len(tokens) > 4 and (name == NUMBER or max(map(len, tokens)) == 1):
                texts.append(f"{shown(tokens[0])}..{shown(tokens[-1])}")
            else:
                texts += map(shown, tokens)
        return either(texts)


def _of_one_kind(
    name: str, counts: Mapping[Token, int], inventory: Inventory
) -> tuple[list[Token], int, dict[Token, float]]:
    """Returns the class's tokens of one kind, how many its price counts, and each price within."""
    seen, unseen = inventory.seen[name], inventory.unseen.get(name, [])
    if name != NUMBER and not inventory.characters:
        # Words have no useful order. One that only other fields hold belongs to their classes.
        own = [token for token in seen if token in counts]
        return own + unseen, len(seen), dict.fromkeys(own, math.log2(len(seen)))
    places = {place: counts[token] for place, token in enumerate(seen) if token in counts}
    # Zero often has a part of its own, as a separator or a background, so it must be seen.
    floor = int(rank(seen[0]) == (False, 0) and 0 not in places)
    significance = SIGNIFICANCE if name == NUMBER else _LETTER_SIGNIFICANCE
    span, bits = fit_range(places, floor, len(seen) - 1, significance)
    inside = [
        token
        for token in unseen
        if (span[0] == floor or rank(token) > rank(seen[span[0]]))
        and (span[-1] == len(seen) - 1 or rank(token) < rank(seen[span[-1]]))
    ]
    return [seen[p] for p in span] + inside, len(span), {seen[p]: b for p, b in bits.items()}


def fit_class(counts: Counter[Token], inventory: Inventory, frequencies: bool = True) -> TokenClass:
    """Returns the class of some tokens: uniform on a range of each kind, or by frequency."""
    parts = [
        _of_one_kind(name, {token: counts[token] for token in tokens}, inventory)
        for name, tokens in _by_kind(counts).items()
    ]
    size = sum(priced for _, priced, _ in parts)
    bits = {t: b + math.log2(size / priced) for _, priced, own in parts for t, b in own.items()}
    members, total, new = [token for tokens, *_ in parts for token in tokens], counts.total(), 1.0
    if frequencies:
        recurring = recurring_bits(counts, bits)
        if total_bits(counts, recurring) < total_bits(counts, bits):
            offered = any(kind(token) in inventory.unseen for token in counts)
            bits, new = recurring, max(unseen_share(counts), offered / total)
    chances = {token: (1 - new) * counts[token] / total + new / len(members) for token in members}
    chances = {token: chance for token, chance in chances.items() if chance}
    allowed = {token: chance for token, chance in chances.items() if token in inventory.alphabet}
    return TokenClass(allowed or chances, bits)
