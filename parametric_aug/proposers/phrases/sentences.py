"""Draws new sentences by recombining the examples' phrases, as Jia and Liang (2016) do."""

import itertools
import math
import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from parametric_aug.examples import Pair, Token, Tokens
from parametric_aug.proposers.phrases.counts import Place
from parametric_aug.proposers.phrases.reader import Reader
from parametric_aug.proposers.phrases.rules import HOLE, Meaning, Phrase
from parametric_aug.proposers.phrases.smoothing import numbering, table_of

_PARSED = 600
"""How many of the examples give their phrases."""

_NEW_PHRASE = 0.3
"""The chance that a phrase gives way to another of its class."""

_USUAL = 0.3
"""The least lift of a word or a phrase in a new sentence, and the least share of the words like
it that have had its place or its neighbour. It is stricter than parsing, where a user vouches for
the input."""

_PREFERENCE = 10
"""A word that one example has is drawn this many times as often as a common one."""

_FAMILIAR = 5
"""A word with so many uses for each of its neighbours on one side has shown all that it takes."""

_COMPARED = 500
"""A rare word is compared with this many of the commonest."""

_LONGER = 1.5
"""A new sentence is at most this many times as long as the longest example."""

_MOST_MISREAD = 500
"""New patterns end once so many are expected to be misread. An ambiguous parse is slow, and the
theory is seldom sure of it."""

_PATIENCE = 2000
"""After this many draws in a row bring nothing new, the sentences are taken to have run out."""


def _words_for(reader: Reader) -> dict[Place, list[Token]]:
    """Returns the words for each place. One that is to be drawn more often is listed more often.

    A network learns least about the words that the examples seldom use, so those are preferred. In
    an irregular language their classes are too doubtful for that.
    """
    classes, words = reader.classes, list(reader.classes.words)
    has = (classes.counts > 0).astype(float)
    together = has.T @ has / has.sum(axis=0)[:, None]
    is_likely = (has > 0) | (has @ together >= _USUAL * has.sum(axis=1, keepdims=True))
    suits = is_likely & (classes.lifts[:-1] >= _USUAL) & (classes.token_lifts >= _USUAL / 3)
    preference = _PREFERENCE if reader.is_regular else 1
    copies = np.ceil(preference / classes.counts.sum(axis=1)).astype(int)
    return {
        place: [words[row] for row in np.flatnonzero(suits[:, at]) for _ in range(copies[row])]
        for place, at in classes.places.items()
    }


def _allowed_beside(reader: Reader, uses: Counter[tuple[Token, Any]]) -> dict[Token, set]:
    """Returns what may stand on one side of each word of the lexicon, given each such pair's uses.

    A rare word also takes the usual neighbours of the words that share a place and a neighbour with
    it. So a noun that was seen after `a` can follow `the`, but `to crawl` gives no `Ann crawl`.
    """
    words, others = reader.classes.words, numbering(other for _, other in uses)
    cells = ((words[word], others[other], n) for (word, other), n in uses.items() if word in words)
    counts = table_of(cells, len(words), len(others))
    totals, places = counts.sum(axis=1), reader.classes.counts
    common = np.argsort(-totals, kind="stable")[:_COMPARED]
    shares_neighbour, shares_place = (table @ table[common].T > 0 for table in (counts, places))
    votes = (shares_neighbour & shares_place) * totals[None, common]
    is_usual = votes @ (counts[common] > 0) > _USUAL * votes.sum(axis=1, keepdims=True)
    is_rare = totals < _FAMILIAR * (counts > 0).sum(axis=1)
    takes = (counts > 0) | (is_usual & is_rare[:, None])
    return {word: set(itertools.compress(others, takes[row])) for word, row in words.items()}


class _Neighbours:
    """Tells whether each two neighbours of a sentence have been so in an example.

    The rules do not know that `The` starts a sentence and `the` does not.
    """

    def __init__(self, reader: Reader, inputs: Sequence[Tokens]) -> None:
        self._reader = reader
        self._seen, lefts, rights = set[tuple](), Counter[tuple](), Counter[tuple]()
        for x in inputs:
            classes = self._classes(x)
            self._seen.update(itertools.pairwise(classes))
            lefts.update(zip(x, classes[:-2], strict=True))
            rights.update(zip(x, classes[2:], strict=True))
        self._lefts, self._rights = (_allowed_beside(reader, uses) for uses in (lefts, rights))

    def _classes(self, x: Tokens) -> list:
        """Returns a sentence between two ends, with `None` for each word of the lexicon."""
        return [(), *self._reader.blanked(x), ()]

    def allow(self, x: Tokens) -> bool:
        """Returns whether a sentence has no new neighbours."""
        classes = self._classes(x)
        return self._seen.issuperset(itertools.pairwise(classes)) and all(
            left in self._lefts.get(word, [left]) and right in self._rights.get(word, [right])
            for left, word, right in zip(classes[:-2], x, classes[2:], strict=True)
        )


class _Writer:
    """Holds the examples' phrases, and writes one sentence at a time."""

    def __init__(self, reader: Reader, rng: random.Random, pairs: Sequence[Pair]) -> None:
        self._reader, self._rng, self._words_for = reader, rng, _words_for(reader)
        self._weights = list(
            itertools.accumulate(math.sqrt(r.examples) for r in reader.whole_rules)
        )
        self._trees = [
            (tree, x)
            for x, y in rng.sample(pairs, min(_PARSED, len(pairs)))
            if len(x) > 1 and (tree := reader.parse_giving(x, y))
        ]
        self._phrases: dict[Meaning, list[tuple[Phrase, Tokens]]] = defaultdict(list)
        for tree, x in self._trees:
            for phrase in (phrase for phrase in tree.walk() if not phrase.has_hole()):
                self._phrases[phrase.meaning].append((phrase, x))

    def _other_phrase(self, place: Place) -> tuple[Phrase, Tokens] | None:
        weights = self._reader.weights
        lifts = weights.phrase_lifts[weights.places[place]]
        # A lone word keeps to the places of its kind, as a name takes no `on the table`.
        options = [
            meaning
            for meaning in self._phrases
            if (place, meaning) in self._reader.counts.phrases
            or (len(meaning.slots()) > 1 and lifts[weights.meanings[meaning]] >= _USUAL)
        ]
        sizes = [math.sqrt(len(self._phrases[meaning])) for meaning in options]
        return (
            self._rng.choice(self._phrases[self._rng.choices(options, sizes)[0]])
            if options
            else None
        )

    def _rewritten(self, phrase: Phrase, x: Tokens, chance: float) -> Iterator[Token]:
        """Yields a phrase's words. The chance of a swap falls after each, so that it ends."""
        yield from phrase.wording[0] if phrase.meaning != HOLE else ()
        for slot, gap in zip(phrase.order, phrase.wording[1:], strict=True):
            child, place = phrase.children[slot], (phrase.rule, slot)
            if not isinstance(child, Phrase):
                yield self._rng.choice(self._words_for[place] or [x[child]])
            elif self._rng.random() < chance and not child.has_hole():
                yield from self._rewritten(*(self._other_phrase(place) or (child, x)), chance / 2)
            else:
                yield from self._rewritten(child, x, chance)
            yield from gap

    def draw(self, may_recombine: bool) -> Tokens:
        """Returns an example with other phrases, a whole rule with other words, or nothing."""
        rng, whole_rules = self._rng, self._reader.whole_rules
        if may_recombine and self._trees and (not whole_rules or rng.random() < 0.5):
            return tuple(self._rewritten(*rng.choice(self._trees), _NEW_PHRASE))
        if not whole_rules:
            return ()
        ((frame, _, places, _),) = rng.choices(whole_rules, cum_weights=self._weights)
        if not all(self._words_for[place] for _, place in places):
            return ()
        words = {at: rng.choice(self._words_for[place]) for at, place in places}
        return tuple(words.get(at, word) for at, word in enumerate(frame))  # type: ignore[misc]


def new_sentences(reader: Reader, rng: random.Random, pairs: Sequence[Pair]) -> Iterator[Tokens]:
    """Yields distinct sentences that are not among the examples."""
    inputs = [x for x, _ in pairs]
    writer, neighbours = _Writer(reader, rng, pairs), _Neighbours(reader, inputs)
    seen, longest, stale = set(inputs), _LONGER * max(map(len, inputs), default=0), 0
    parsed, made = 0, Counter[tuple]()
    frames = Counter(map(reader.blanked, inputs))
    while stale < _PATIENCE:
        x, stale = writer.draw(parsed * reader.error < _MOST_MISREAD), stale + 1
        tokens = [reader.lexicon[word] for word in x if word in reader.lexicon]
        is_plain = 1 < len(x) <= longest and len(set(tokens)) == len(tokens)
        # A frame with two slots has far more variants than one with none. Where the rules often
        # err, a network must learn each frame by heart, so none may swamp the others.
        has_room = made[frame := reader.blanked(x)] * reader.error < max(frames[frame], 0.1)
        if is_plain and has_room and x not in seen and neighbours.allow(x):
            seen.add(x)
            made[frame] += 1
            stale, parsed = 0, parsed + (frame not in frames)
            yield x
