"""Gives each word of an input to a gap of one phrase, by expectation maximisation.

The output's tree is known, and so are the positions of the lexicon's words. What is unknown is the
order of phrases that have no such word, and where one phrase ends and the next begins. This is the
hybrid tree of Lu et al. (2008), trained by the inside-outside algorithm.
"""

import functools
import itertools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from parametric_aug.examples import Token, Tokens
from parametric_aug.proposers.phrases.rules import HOLE, LEAF, Meaning, Phrase
from parametric_aug.proposers.phrases.smoothing import smoothed
from parametric_aug.proposers.phrases.spans import (
    LENGTHS,
    gap_spans,
    word_spans,
)

_ROUNDS, _SAMPLE = 12, 400
"""The rounds of EM, and how many of the trees they read."""

_MOST_ORDERS = 24
"""How many orders of one phrase's slots are tried."""

_BORROWED = 1.0, 3.0
"""How many words' worth a meaning borrows from all gaps, and a gap from its meaning."""


class _Node(NamedTuple):
    """A phrase, with each possible order: the slots, its number, and its gaps' rows."""

    phrase: Phrase
    children: list["_Node | int"]
    orders: list[tuple[tuple[int, ...], int, range]]


def _orders(phrase: Phrase) -> Iterator[tuple[int, ...]]:
    """Yields the orders of the slots that keep the lexicon's words in theirs."""
    positions = phrase.positions_by_slot()
    slots = range(len(positions))
    orders = [
        tuple(sorted(filter(positions.__getitem__, slots), key=lambda slot: positions[slot][0]))
    ]
    for slot in (slot for slot in slots if not positions[slot]):
        longer = ((*o[:at], slot, *o[at:]) for o in orders for at in range(len(o) + 1))
        orders = list(itertools.islice(longer, _MOST_ORDERS))
    return iter(orders)


@functools.cache
def _tallies(words: int) -> tuple[np.ndarray, np.ndarray]:
    """Returns which words each span covers, and its length as one of `LENGTHS`."""
    starts, stops = np.indices((words + 1, words + 1)).reshape(2, -1, 1)
    covers = (starts <= np.arange(words)) & (np.arange(words) < stops)
    lengths = np.minimum(stops - starts, LENGTHS - 1) == np.arange(LENGTHS)
    return covers.astype(float), lengths.astype(float)


class _Sentence:
    """The inside and outside passes on one example.

    Attributes:
        words: the number of each word.
        gaps: the number of each gap that its phrases may have.
    """

    def __init__(self, x: Tokens, tree: Phrase, model: "_Model") -> None:
        self._x, self._model, self.gaps = x, model, list[int]()
        self.words = [model.words.setdefault(word, len(model.words)) for word in x]
        self._root, self.is_fixed = self._node(tree), np.isin(range(len(x)), tree.positions())
        self.meanings = [model.meanings[p.meaning] for p in tree.walk() if p.meaning != HOLE]

    def _node(self, phrase: Phrase) -> _Node:
        orders = []
        for order in _orders(phrase) if phrase.meaning != HOLE else ():
            # Whether a lone word takes an article depends on the word, as with `a cat` and `Ann`.
            word = self._x[phrase.positions()[0]] if phrase.meaning == LEAF else None
            number, gaps = self._model.numbered(phrase.meaning, order, word)
            orders.append((order, number, range(len(self.gaps), len(self.gaps) + len(gaps))))
            self.gaps += gaps
        children = [self._node(c) if isinstance(c, Phrase) else c for c in phrase.children]
        return _Node(phrase, children, orders)

    def _inside(self) -> "_Inside":
        model = self._model
        of_words = model.of_words[np.ix_(self.gaps, self.words)]
        spans = gap_spans(of_words, model.of_lengths[self.gaps], [True] * len(self.words))
        return _Inside(self._root, spans, model.of_orders)

    def add_expectations(self, words: np.ndarray, lengths: np.ndarray, orders: np.ndarray) -> None:
        """Adds the expected count of each gap's words and lengths, and of each order."""
        inside, size = self._inside(), len(self.words)
        if not (total := inside.of(self._root)[0, size]) > 0:
            return
        chances, outside = np.zeros_like(inside.gaps), np.zeros_like(inside.gaps[0])
        outside[0, size] = 1 / total
        inside.descend(self._root, outside, chances, orders)
        covers, of_length = _tallies(size)
        chances = chances.reshape(len(chances), -1)
        np.add.at(words, np.ix_(self.gaps, self.words), chances @ covers)
        np.add.at(lengths, self.gaps, chances @ of_length)

    def aligned(self) -> Phrase | None:
        """Returns the tree with its likeliest orders and wordings, or `None` if it has none."""
        inside = self._inside()

        def best(node: _Node, start: int, stop: int) -> Phrase:
            if not node.orders:
                return node.phrase
            chains = inside.chains[id(node)]
            at = int(np.argmax([products[-1][start, stop] for _, products in chains]))
            (parts, products), order, ends = chains[at], node.orders[at][0], [stop]
            for part, before in zip(parts[:0:-1], products[-2::-1], strict=True):
                ends.insert(0, int((before[start] * part[:, ends[0]]).argmax()))
            spans, children = list(itertools.pairwise([start, *ends])), list(node.phrase.children)
            for slot, span in zip(order, spans[1::2], strict=True):
                if isinstance(child := node.children[slot], _Node):
                    children[slot] = best(child, *span)
            wording = tuple(self._x[slice(*span)] for span in spans[::2])
            return Phrase(node.phrase.meaning, tuple(children), order, wording)

        size = len(self.words)
        return best(self._root, 0, size) if inside.of(self._root)[0, size] > 0 else None


class _Inside:
    """The weight of each phrase of a tree on each span.

    Attributes:
        chains: for each node and order, the matrices of its gaps and slots in turn, and their
            running products.
    """

    def __init__(self, root: _Node, gaps: np.ndarray, of_orders: np.ndarray) -> None:
        self.gaps, self._of_orders, self._empty = gaps, of_orders, np.eye(gaps.shape[1])
        self._words = word_spans(np.eye(gaps.shape[1] - 1))
        self.chains: dict[int, list[tuple[list[np.ndarray], list[np.ndarray]]]] = {}
        self._fill(root)

    def _fill(self, node: _Node) -> np.ndarray:
        slots = [self._fill(c) if isinstance(c, _Node) else self._words[c] for c in node.children]
        self.chains[id(node)] = []
        for order, number, rows in node.orders:
            parts = [self._of_orders[number] * self.gaps[rows[0]]]
            for slot, row in zip(order, rows[1:], strict=True):
                parts += [slots[slot], self.gaps[row]]
            self.chains[id(node)].append((parts, list(itertools.accumulate(parts, np.matmul))))
        return self.of(node)

    def of(self, node: _Node) -> np.ndarray:
        """Returns a node's weights. A hole takes no words."""
        return sum(p[-1] for _, p in self.chains[id(node)]) if node.orders else self._empty  # type: ignore[return-value]

    def descend(
        self, node: _Node, outside: np.ndarray, gaps: np.ndarray, orders: np.ndarray
    ) -> None:
        """Adds the chance of each span of each gap, and of each order, below a node."""
        of_slots = [np.zeros_like(outside) for _ in node.children]
        for (order, number, rows), (parts, products) in zip(
            node.orders, self.chains[id(node)], strict=True
        ):
            orders[number] += (outside * products[-1]).sum()
            rest = outside
            for at in reversed(range(len(parts))):
                around = products[at - 1].T @ rest if at else rest
                if at % 2:
                    of_slots[order[at // 2]] += around
                else:
                    gaps[rows[at // 2]] += around * parts[at]
                rest = rest @ parts[at].T
        for child, around in zip(node.children, of_slots, strict=True):
            if isinstance(child, _Node):
                self.descend(child, around, gaps, orders)


class _Model:
    """Numbers the words, meanings, orders and gaps, and holds their weights."""

    def __init__(self, examples: Sequence[tuple[Tokens, Phrase]]) -> None:
        self.words, self.meanings = dict[Token, int](), dict[Meaning, int]()
        self._orders: dict[tuple, tuple[int, range]] = {}
        self._gap_meanings, self._order_meanings = list[int](), list[int]()
        self.sentences = [_Sentence(x, tree, self) for x, tree in examples]
        free = [word for s in self.sentences for word in np.array(s.words)[~s.is_fixed]]
        self._common = smoothed(
            np.bincount(free, minlength=len(self.words)), 1 / len(self.words), 1
        )
        self.of_words = self._ignoring_order()[self._gap_meanings] / self._common
        self.of_lengths = np.tile(0.5 ** np.arange(1, LENGTHS + 1), (len(self.of_words), 1))
        self.of_orders = np.ones(len(self._orders))
        self._counts = list(map(np.zeros_like, (self.of_words, self.of_lengths, self.of_orders)))

    def numbered(self, meaning: Meaning, order: tuple, word: Token | None) -> tuple[int, range]:
        """Returns the number of an order of a meaning's slots, and those of its gaps."""
        if (key := (meaning, order, word)) not in self._orders:
            number = self.meanings.setdefault(meaning, len(self.meanings))
            first = len(self._gap_meanings)
            self._orders[key] = len(self._orders), range(first, first + len(order) + 1)
            self._gap_meanings += [number] * (len(order) + 1)
            self._order_meanings.append(number)
        return self._orders[key]

    def _ignoring_order(self) -> np.ndarray:
        """Returns `[meanings, words]` by IBM Model 1, where any phrase may own any word."""
        chances = np.tile(self._common, (len(self.meanings), 1))
        cells = [
            np.ix_(np.array(s.meanings), np.array(s.words)[~s.is_fixed])
            for s in self.sentences[:_SAMPLE]
        ]
        for _ in range(_ROUNDS // 2):
            counts = np.zeros_like(chances)
            for cell in cells:
                np.add.at(counts, cell, chances[cell] / chances[cell].sum(axis=0))
            chances = smoothed(counts, self._common, _BORROWED[0])
        return chances

    def improve(self, sentences: Sequence[_Sentence], kept: float) -> None:
        """Takes one step of EM, in which a share of the earlier expectations is kept."""
        words, lengths, orders = self._counts = [kept * counts for counts in self._counts]
        for sentence in sentences:
            sentence.add_expectations(words, lengths, orders)
        by_meaning = np.zeros((len(self.meanings), len(self.words)))
        np.add.at(by_meaning, self._gap_meanings, words)
        prior = smoothed(by_meaning, self._common, _BORROWED[0])[self._gap_meanings]
        self.of_words = smoothed(words, prior, _BORROWED[1]) / self._common
        self.of_lengths = smoothed(lengths, smoothed(lengths.sum(axis=0), 1 / LENGTHS, 1), 1)
        totals = np.bincount(self._order_meanings, orders + 0.1)
        self.of_orders = (orders + 0.1) / totals[self._order_meanings]


def align(examples: Sequence[tuple[Tokens, Phrase]]) -> list[Phrase | None]:
    """Returns each tree with its phrases' orders and wordings, or `None` if its input has none."""
    model = _Model(examples)
    stride = math.ceil(len(examples) / _SAMPLE)
    for turn in range(_ROUNDS):
        model.improve(model.sentences[turn % stride :: stride], kept=0.3 * (stride > 1))
    return [sentence.aligned() for sentence in model.sentences]
