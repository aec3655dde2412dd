"""What every part of a format offers, and how a given length is shared out among parts."""

import itertools
import random
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np

from parametric_aug.examples import Tokens

Cut: TypeAlias = Callable[[Tokens], Sequence[Tokens]]
"""Cuts a list into pieces that give the list again when they are joined."""

RETRIES = 50
"""How often a pattern draws again when a draw breaks one of its constraints."""

EVIDENCE = 6.0
"""The bits that a constraint must save. Chance alone saves that much about once in 64 times."""


class Pattern:
    """A distribution over lists of tokens: whole inputs, or one field of them."""

    def lengths(self, limit: int) -> np.ndarray:
        """Returns the chance of each length from 0 to `limit`."""
        if limit not in self._known_lengths:
            self._known_lengths[limit] = self._lengths(limit)
        return self._known_lengths[limit]

    @cached_property
    def _known_lengths(self) -> dict[int, np.ndarray]:
        return {}

    def _lengths(self, limit: int) -> np.ndarray:
        raise NotImplementedError

    def draw(self, rng: random.Random, length: int) -> Tokens | None:
        """Returns a list of a length that it can have, or `None` if a constraint was not met."""
        raise NotImplementedError

    def matches(self, x: Tokens, loosely: bool = False) -> bool:
        """Returns whether it can draw `x`.

        With `loosely`, it is enough that `x` has its shape. A field that varied in the examples
        may then hold any value of its kind, such as a later year or a longer name.
        """
        raise NotImplementedError

    def describe(self) -> str:
        """Returns the pattern in the notation of docs/inputs.md."""
        raise NotImplementedError


class Priced(NamedTuple):
    """A pattern that was fitted to some values.

    Attributes:
        pattern: the pattern.
        bits: for each value, minus the log of its chance when one copy is left out of the fit.
    """

    pattern: Pattern
    bits: Mapping[Tokens, float]

    def total(self, counts: Mapping[Tokens, int]) -> float:
        """Returns the leave-one-out price of values that occur so many times each."""
        return sum(self.bits[value] * count for value, count in counts.items())


def added(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Returns the distribution of the sum of two lengths, up to the same limit."""
    return np.convolve(first, second)[: len(first)]


def only(length: int, limit: int) -> np.ndarray:
    """Returns the distribution that always gives `length`."""
    return (np.arange(limit + 1) == length).astype(float)


class Shares:
    """Draws the lengths of independent parts, given that they add up to `total`.

    Args:
        parts: each part's chance of each length from 0 to `total`.
        total: the sum of the lengths.
    """

    def __init__(self, parts: Sequence[np.ndarray], total: int) -> None:
        self._parts, self._total = parts, total
        sums = itertools.accumulate(reversed(parts), added, initial=only(0, total))
        self._rest = list(sums)[::-1]
        self._cumulative: dict[tuple[int, int], list[float]] = {}

    @property
    def lengths(self) -> np.ndarray:
        """The chance of each sum from 0 to `total`."""
        return self._rest[0]

    def draw(self, rng: random.Random) -> list[int]:
        """Returns a length for each part."""
        shares, left = [], self._total
        for index, part in enumerate(self._parts):
            if (index, left) not in self._cumulative:
                weights = part[: left + 1] * self._rest[index + 1][left::-1]
                self._cumulative[index, left] = weights.cumsum().tolist()
            shares += rng.choices(range(left + 1), cum_weights=self._cumulative[index, left])
            left -= shares[-1]
        return shares


def joined(pieces: Sequence[Tokens]) -> Tokens:
    """Returns the pieces as one list."""
    return tuple(itertools.chain.from_iterable(pieces))
