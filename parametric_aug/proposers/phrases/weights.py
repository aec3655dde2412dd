"""Turns counts into the weights of a probabilistic grammar, which gives everything some chance.

Classes of phrases are learned as those of words are. A place takes what the places with the same
phrases take, so a phrase that was seen as an object can be a subject.

A word's weight is its chance in a place over its chance anywhere. That scales every parse of a
sentence alike, and keeps the products near 1.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from parametric_aug.examples import Tokens
from parametric_aug.proposers.phrases.counts import Counts
from parametric_aug.proposers.phrases.rules import Meaning, Rule
from parametric_aug.proposers.phrases.smoothing import (
    associated,
    best_smoothed,
    numbering,
    shares_of,
    smoothed,
    table_of,
)
from parametric_aug.proposers.phrases.spans import LENGTHS
from parametric_aug.proposers.phrases.word_classes import FOREIGN, LICENSED, WordClasses

_NEW_ROLE = 0.02
"""However regular the examples are, this share of a place's phrases may be any of its class."""

_STACKED = 1e-5
"""The weight of a second modifier on one head. Unless examples show otherwise, `in c` in
`a on b in c` goes with the nearer `b`, as people mostly read it."""

_ANY_CLAUSE = 0.1
"""The share of the phrases with a hole that may be any of their class, whichever were seen."""

_MEANINGLESS = 0.02
"""The least weight of an unknown word in a gap, even if no example has a rare word there."""

_NEW_HOLE = 0.02
"""The weight of a hole in a slot that never had one, against 1 for the slot that always has it."""


_NEW_IN_SLOT, _NEW_IN_GAP = 0.2, 0.5
"""The uses that an unknown word counts as having. Most mean nothing, and some are names."""

_STRAY_IN_SLOT, _STRAY_IN_GAP = 0.001, 0.01
"""The same for a word that was only ever seen in a gap, or only in a slot."""

_WHOLE, _HOLED = slice(0, None, 2), slice(1, None, 2)
"""The states of the phrases without an open hole, and with one."""


class Production(NamedTuple):
    """A rule, with or without an open hole, as the chart uses it.

    Attributes:
        rule: its index.
        weight: its chance among those of its meaning.
        state: twice the number of its meaning, plus 1 if it has an open hole.
        symbols: the symbol that each of its slots takes, in the order of the input.
        gaps: the number of each of its gaps.
    """

    rule: int
    weight: float
    state: int
    symbols: tuple[int, ...]
    gaps: range

    def has_hole(self) -> bool:
        """Returns whether its phrase has an open hole."""
        return self.state % 2 == 1


class Weights:
    """A grammar's weights, in arrays.

    A *symbol* is what a slot takes: a word, a whole phrase, or a phrase that is or has a hole.

    Attributes:
        meanings: numbers the meanings.
        classes: of the words.
        places: numbers the places that take a phrase.
        phrase_lifts: how many times likelier the meaning is in the place's class than anywhere.
        gap_words: numbers the words that were seen in a gap.
        cues: `[meanings, gap words + 1]`, how often the word stood in a gap of the meaning.
        modifiers: the numbers of the meanings that are of their own head's class, as `a on b` is.
        productions: longest first.
        of_states: `[symbols, states]`, the chance of each kind of phrase.
        of_holes: `[symbols]`, the weight of a hole.
    """

    def __init__(self, rules: Sequence[Rule], counts: Counts, classes: WordClasses) -> None:
        self.rules, self.meanings = rules, numbering(rule.meaning for rule in rules)
        self.classes = classes
        self._weigh_phrases(counts)
        self._weigh_gaps(counts)
        uses, of_meaning = Counter[int](), Counter[Meaning]()
        for (rule, _), count in counts.wordings.items():
            uses[rule] += count
            of_meaning[rules[rule].meaning] += count
        productions = (
            production
            for rule, count in uses.items()
            for production in self._productions(rule, count / of_meaning[rules[rule].meaning])
        )
        self.productions = sorted(productions, key=lambda one: -len(one.symbols))

    def _weigh_phrases(self, counts: Counts) -> None:
        """Makes the symbols: first of the words' places, then two for each place of a phrase."""
        self.places = numbering(place for place, _ in (*counts.phrases, *counts.holes))
        cells = ((self.places[p], self.meanings[m], n) for (p, m), n in counts.phrases.items())
        seen = table_of(cells, len(self.places), len(self.meanings))
        is_phrase = np.array([not meaning.is_start for meaning in self.meanings])
        alike = associated(seen, FOREIGN**2) * is_phrase[None]
        self.phrase_lifts = alike / shares_of(seen.sum(axis=0))[None]
        self._without_stacking(alike)
        chances = (1 - _NEW_ROLE) * best_smoothed(seen, alike) + _NEW_ROLE * alike
        first = len(self.classes.places)
        self.of_states = np.zeros((first + 2 * len(self.places), 2 * len(self.meanings)))
        self.of_holes = np.zeros(len(self.of_states))
        with_hole = Counter[int]()
        for ((rule, _), _), count in counts.holes.items():
            with_hole[rule] += count
        for place, row in self.places.items():
            whole, holed, (rule, slot) = first + 2 * row, first + 2 * row + 1, place
            meaning = self.rules[rule].meaning
            if meaning.is_filled(slot):
                usual = (1 - _ANY_CLAUSE) * chances[row]
                self.of_states[whole, _HOLED] = usual + _ANY_CLAUSE * alike[row]
                continue
            # A phrase that fills a hole is seldom one itself.
            new = _NEW_HOLE * (FOREIGN if meaning.is_filler(slot) else 1)
            holding, being = (
                new + counts.holes[place, is_hole] / (with_hole[rule] + 1)
                for is_hole in (False, True)
            )
            self.of_states[whole, _WHOLE] = chances[row]
            self.of_states[holed, _HOLED] = holding * chances[row]
            self.of_holes[holed] = being

    def _without_stacking(self, alike: np.ndarray) -> None:
        """Finds the modifiers, and lowers the chance of one as the head of another."""
        heads = {
            row: self.meanings[meaning]
            for (rule, slot), row in self.places.items()
            if len((meaning := self.rules[rule].meaning).slots()) > 1 and slot == meaning.head()
        }
        heads = {row: own for row, own in heads.items() if self.phrase_lifts[row, own] >= LICENSED}
        self.modifiers = set(heads.values())
        cells = np.ix_(list(heads), list(self.modifiers))
        alike[cells] *= _STACKED
        self.phrase_lifts[cells] *= _STACKED

    def _weigh_gaps(self, counts: Counts) -> None:
        starts = np.cumsum([0, *(len(rule.order) + 1 for rule in self.rules)]).tolist()
        self._gaps = [range(starts[rule], starts[rule + 1]) for rule in range(len(self.rules))]
        said = [
            (gap, words, count)
            for (rule, wording), count in counts.wordings.items()
            for gap, words in zip(self._gaps[rule], wording, strict=True)
        ]
        self.gap_words = numbering(word for _, words, _ in said for word in words)
        cells = ((gap, self.gap_words[w], n) for gap, words, n in said for w in words)
        words = table_of(cells, starts[-1], len(self.gap_words) + 1)  # The last is any other word.
        owners = [
            self.meanings[rule.meaning] for rule in self.rules for _ in range(len(rule.order) + 1)
        ]
        of_meanings = np.zeros((len(self.meanings), words.shape[1]))
        np.add.at(of_meanings, owners, words)
        totals, self.cues = words.sum(axis=0), of_meanings
        self._in_gaps, self._all_words = totals.copy(), totals.sum() + self.classes.counts.sum()
        totals[-1] = self._in_gaps[-1] = (totals == 1).sum() + FOREIGN
        of_meanings = best_smoothed(of_meanings, shares_of(totals))
        self._of_gap_words = best_smoothed(words, of_meanings[owners])
        cells = ((gap, min(len(words), LENGTHS - 1), count) for gap, words, count in said)
        lengths = table_of(cells, starts[-1], LENGTHS)
        self.of_lengths = best_smoothed(lengths, smoothed(lengths.sum(axis=0), 1 / LENGTHS, 1))

    def _productions(self, index: int, weight: float) -> Iterable[Production]:
        meaning, order, _ = self.rules[index]
        first, state = len(self.classes.places), 2 * self.meanings[meaning]
        places = [(index, slot) for slot in order]
        symbols = [
            first + 2 * self.places[place] if place in self.places else self.classes.places[place]
            for place in places
        ]
        yield Production(index, weight, state, tuple(symbols), self._gaps[index])
        for at, symbol in enumerate(symbols):
            if symbol >= first and self.of_holes[symbol + 1] and not meaning.is_start:
                with_hole = (*symbols[:at], symbol + 1, *symbols[at + 1 :])
                yield Production(index, weight, state + 1, with_hole, self._gaps[index])

    def of_words(self, x: Tokens) -> tuple[np.ndarray, np.ndarray]:
        """Returns the words' weights in the gaps, `[gaps, n]`, and in the slots, `[places, n]`."""
        classes, total = self.classes, self._all_words
        columns = np.array([self.gap_words.get(word, -1) for word in x])
        rows = np.array([classes.words.get(word, -1) for word in x])
        in_slots = np.append(classes.counts.sum(axis=1), 0)[rows]
        in_gaps = np.where(columns >= 0, self._in_gaps[columns], 0)
        is_new = in_slots + in_gaps == 0
        slot_uses = np.where(rows >= 0, in_slots, np.where(is_new, _NEW_IN_SLOT, _STRAY_IN_SLOT))
        gap_shares = np.where(
            columns >= 0,
            1,
            np.where(is_new, _NEW_IN_GAP, _STRAY_IN_GAP) / self._in_gaps[-1].clip(1),
        )
        scale = total / np.maximum(in_slots + in_gaps, 1)
        of_places = classes.lifts[rows].T * (slot_uses * scale / max(classes.counts.sum(), 1))[None]
        of_gaps = self._of_gap_words[:, columns] * (gap_shares * scale)[None]
        return np.maximum(of_gaps, _MEANINGLESS * is_new[None]), of_places
