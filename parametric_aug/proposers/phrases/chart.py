"""The parser: it sums over all the parses of a sentence, and draws some in proportion to weight."""

import bisect
import functools
import itertools
import math
import random
from collections.abc import Iterator, Sequence

import numpy as np

from parametric_aug.examples import Tokens
from parametric_aug.proposers.phrases.rules import HOLE, Phrase
from parametric_aug.proposers.phrases.spans import gap_spans, word_spans
from parametric_aug.proposers.phrases.weights import Production, Weights

LONGEST_SENTENCE = 100
"""A longer input is not parsed. The time grows with the fourth power of its length."""

_HOPELESS = 1e-3
"""A rule is left out if its gaps weigh less than this on whichever words suit them best."""

_SETTLED = 0.01
"""The sums are final once nesting one level deeper changes no span's weight by this share."""

_SPARE_LEVELS = 6
"""How many more levels of phrases than words a parse may have. A phrase may have no word."""


def _usable(weights: Weights, gaps: np.ndarray) -> list[Production]:
    """Returns the productions that may be in a parse. A hole needs a rule that can fill it."""
    best = gaps.max(axis=(1, 2)).tolist()
    found = [p for p in weights.productions if math.prod(best[gap] for gap in p.gaps) >= _HOPELESS]
    has_moves = any(weights.rules[production.rule].meaning.moves for production in found)
    return [production for production in found if has_moves or not production.has_hole()]


class Chart:
    """The inside weights of one sentence. See `spans.py` for why they are matrix products.

    Each pass builds the phrases that are one level deeper, until nothing changes.
    """

    def __init__(self, weights: Weights, x: Tokens) -> None:
        self._weights, self._x = weights, x
        of_gaps, of_places = weights.of_words(x)
        is_known = [word in weights.gap_words or word in weights.classes.words for word in x]
        self._gaps = gap_spans(of_gaps, weights.of_lengths, is_known)
        self._productions = productions = _usable(weights, self._gaps)
        size, self._word_symbols = len(x) + 1, len(of_places)
        # The weight of each production's phrase where a symbol is wanted.
        self._suits = weights.of_states[:, [production.state for production in productions]]
        self._suits = self._suits * np.array([[production.weight for production in productions]])
        self._alone = weights.of_holes[:, None, None] * np.eye(size)[None]
        self._alone[: len(of_places)] = word_spans(of_places)
        self._phrases = np.zeros((len(productions), size, size))
        self._symbols = self._alone.copy()
        self._options: dict[tuple, tuple[list[int], list[float]]] = {}
        if productions:
            self._fill()

    def _fill(self) -> None:
        productions, size = self._productions, len(self._x) + 1
        first_gaps = self._gaps[[production.gaps[0] for production in productions]]
        steps = []  # The productions are sorted by length, so those with an nth slot come first.
        for at in range(len(productions[0].symbols)):
            having = [production for production in productions if len(production.symbols) > at]
            after = self._gaps[[production.gaps[at + 1] for production in having]]
            steps.append(([production.symbols[at] for production in having], after))
        used = sorted({symbol for production in productions for symbol in production.symbols})
        suits, alone, before = self._suits[used], self._alone[used], np.zeros((size, size))
        for _ in range(size + _SPARE_LEVELS):
            self._phrases = phrases = first_gaps.copy()
            for symbols, after in steps:
                phrases[: len(after)] = phrases[: len(after)] @ self._symbols[symbols] @ after
            nested = (suits @ phrases.reshape(len(phrases), -1)).reshape(alone.shape)
            self._symbols[used] = alone + nested
            if (abs((totals := phrases.sum(axis=0)) - before) <= _SETTLED * totals).all():
                return
            before = totals

    def _pick(self, key: tuple, rng: random.Random) -> tuple[int, float]:
        """Draws one of the options that `_offer` has listed, and returns it with its chance."""
        options, totals = self._options[key]
        if len(options) == 1:
            return options[0], 1.0
        at = min(bisect.bisect(totals, rng.random() * totals[-1]), len(totals) - 1)
        return options[at], (totals[at] - (totals[at - 1] if at else 0)) / totals[-1]

    def _offer(self, key: tuple, weights: np.ndarray) -> None:
        options = np.flatnonzero(weights)
        self._options[key] = options.tolist(), np.cumsum(weights[options]).tolist()

    def _parts(self, production: Production) -> Iterator[np.ndarray]:
        yield self._gaps[production.gaps[0]]
        for symbol, gap in zip(production.symbols, production.gaps[1:], strict=True):
            yield from (self._symbols[symbol], self._gaps[gap])

    def _phrase(
        self, number: int, start: int, stop: int, rng: random.Random
    ) -> tuple[Phrase, float]:
        """Draws a production's phrase on a span, from its last part to its first."""
        production, ends, chance = self._productions[number], [stop], 1.0
        for at in range(2 * len(production.symbols), 0, -1):
            if (key := (number, start, at, ends[0])) not in self._options:
                first, *between, last = itertools.islice(self._parts(production), at + 1)
                self._offer(
                    key, functools.reduce(np.matmul, between, first[start]) * last[:, ends[0]]
                )
            end, of_end = self._pick(key, rng)
            ends.insert(0, end)
            chance *= of_end
        spans, (meaning, order, _) = (
            list(itertools.pairwise([start, *ends])),
            self._weights.rules[production.rule],
        )
        children: list[Phrase | int] = [0] * len(order)
        for slot, symbol, span in zip(order, production.symbols, spans[1::2], strict=True):
            children[slot], of_child = self._child(symbol, *span, rng)
            chance *= of_child
        wording = tuple([self._x[first:last] for first, last in spans[::2]])
        return Phrase(meaning, tuple(children), order, wording, production.rule), chance

    def _child(
        self, symbol: int, start: int, stop: int, rng: random.Random
    ) -> tuple[Phrase | int, float]:
        if symbol < self._word_symbols:
            return start, 1.0
        if (key := (symbol, start, stop)) not in self._options:
            of_phrases = self._suits[symbol] * self._phrases[:, start, stop]
            self._offer(key, np.append(of_phrases, self._alone[symbol, start, stop]))
        number, chance = self._pick(key, rng)
        if number == len(self._productions):
            return Phrase(HOLE), chance
        phrase, of_phrase = self._phrase(number, start, stop, rng)
        return phrase, chance * of_phrase

    def parses(self, rng: random.Random) -> Iterator[tuple[Phrase, float]]:
        """Yields parses without end, each with its chance. It yields none if there is none."""
        rules, productions = self._weights.rules, self._productions
        as_start: Sequence[float] = [p.weight * rules[p.rule].meaning.is_start for p in productions]
        self._offer((), self._phrases[:, 0, -1] * as_start)
        while self._options[()][0] and math.isfinite(self._options[()][1][-1]):
            number, chance = self._pick((), rng)
            phrase, of_phrase = self._phrase(number, 0, len(self._x), rng)
            yield phrase, chance * of_phrase
