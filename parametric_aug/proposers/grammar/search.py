"""Searches for grammars: first the lexicons, in ever wider passes, and then their precedences."""

import bisect
import math
import random
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import islice, pairwise
from typing import NamedTuple

from parametric_aug.examples import Tokens
from parametric_aug.proposers.grammar.corpus import Corpus, Example, explains
from parametric_aug.proposers.grammar.gate import plausible_steps
from parametric_aug.proposers.grammar.grammar import Grammar
from parametric_aug.proposers.grammar.lexicons import Beam, Scope
from parametric_aug.proposers.grammar.parsing import Precedence, Tree, evaluate
from parametric_aug.proposers.grammar.precedence import Chain
from parametric_aug.proposers.grammar.rules import (
    COSTS,
    JOIN,
    MOST_WRONG,
    SETTLED,
    Lexicon,
    Phrase,
    Rule,
    phrase_of,
)
from parametric_aug.proposers.hypothesis import Fit
from parametric_aug.synthesis.search.budget import Budget
from parametric_aug.values.noise import Dataset

_PASSES = (
    (Scope(operators=False, plain=True, share=0.85, strays=0, width=16), 0.1),
    (Scope(operators=True, plain=True, share=0.85, strays=0, width=32), 0.15),
    (Scope(operators=True, plain=True, share=0.85, strays=0, width=64, repeats=False), 0.25),
    (Scope(operators=True, plain=False, share=0.7, strays=0, width=64), 0.25),
    (Scope(operators=True, plain=False, share=0.2, strays=1, width=256), 0.6),
)
"""The scope of each pass, and the share of the remaining steps that it may take."""

_REVISION = Scope(operators=True, plain=False, share=0.2, strays=1, width=48)
"""The scope in which one word is learned again while the others stay."""

_SAMPLES = 48
"""How many precedences are drawn for the best lexicon. Less likely lexicons get fewer."""

_LEXICONS = 16
"""The most lexicons whose precedences are searched."""

_FITS = 16
"""Past this many grammars, those that agree on likely inputs are merged. Each slows prediction."""

_EXCEPTION_BITS = 8.0
"""About what a wrong label costs, apart from naming its example. The code has the exact cost."""


class _Rated(NamedTuple):
    """A lexicon with a precedence that fits it.

    Attributes:
        bits: the cost of both and of the inputs, and about that of their exceptions.
        lexicon: the rules.
        chain: holds the precedence, and can draw its rivals.
        unexplained: the examples that no grouping explains.
        wrong: how many examples are wrong, for that reason or by the precedence.
    """

    bits: float
    lexicon: Lexicon
    chain: Chain
    unexplained: list[Example]
    wrong: int


class _Search:
    """Keeps the lexicons that the passes find, and turns the best into grammars."""

    def __init__(self, corpus: Corpus, budget: Budget) -> None:
        self._corpus, self._budget = corpus, budget
        self._rated: list[_Rated] = []
        self._tried: set[frozenset[Rule]] = set()
        self._revised: list[Lexicon] = []
        self._exception_bits = _EXCEPTION_BITS + math.log2(len(corpus.examples))

    @property
    def settled(self) -> bool:
        """Whether the best grammar gets so few examples wrong that they may be wrong labels."""
        return bool(self._rated) and self._rated[0].wrong <= SETTLED * len(self._corpus.examples)

    @property
    def promising(self) -> bool:
        """Whether the best grammar has an operator, and is cheaper than having no theory."""
        if not self._rated:
            return False
        bits, lexicon, *_ = self._rated[0]
        cheaper = bits - self._corpus.input_bits(lexicon) < self._corpus.data.baseline_bits
        return cheaper and any(rule.role and word is not JOIN for word, rule in lexicon.items())

    def consider(self, lexicons: Iterable[Lexicon]) -> None:
        """Rates lexicons on the whole corpus, and keeps those that could be among the best."""
        for lexicon in lexicons:
            if self._budget.exhausted:
                return
            if JOIN in lexicon and not any(
                lexicon[JOIN] in (phrase_of(e.words, lexicon) or ()) for e in self._corpus.examples
            ):
                lexicon = {word: rule for word, rule in lexicon.items() if word is not JOIN}
            key = frozenset(lexicon.values())
            if key not in self._tried and (rated := self._rate(lexicon)):
                bisect.insort(self._rated, rated, key=lambda rated: rated.bits)
            self._tried.add(key)

    def _rate(self, lexicon: Lexicon) -> _Rated | None:
        examples = self._corpus.examples
        # Any precedence costs something, and the best grammar's is a fair guess at how much.
        limit = self._rated[0].bits + COSTS.margin / 2 if self._rated else math.inf
        bits = self._corpus.lexicon_bits(lexicon) + self._corpus.input_bits(lexicon)
        self._budget.spend(5 * min(len(examples), 50))
        explained: list[tuple[Phrase, str]] = []
        unexplained: list[Example] = []
        for example in examples:
            if bits > limit or len(unexplained) > MOST_WRONG * len(examples):
                return None
            right, steps = explains(lexicon, example)
            self._budget.spend(steps)
            if right and (phrase := phrase_of(example.words, lexicon)):
                explained.append((phrase, example.groupings.output))
            else:
                unexplained.append(example)
                bits += self._exception_bits
        chain = Chain(lexicon, explained, self._budget)
        cost, missed = chain.fit()
        bits += cost + missed * self._exception_bits
        wrong = missed + len(unexplained)
        if wrong > MOST_WRONG * len(examples):
            return None
        return _Rated(bits, lexicon, chain, unexplained, wrong)

    def revise(self, steps: float) -> None:
        """Learns each word of the best lexicon again, which mends mistakes and finds rivals."""
        corpus, stop = self._corpus, self._budget.used + steps
        while self._rated and self._rated[0].lexicon not in self._revised:
            beam, best = Beam(corpus, _REVISION, self._budget), self._rated[0]
            self._revised.append(best.lexicon)
            doubted: list[Tokens] = [(word,) for word in corpus.having]
            if not self.settled:
                doubted += dict.fromkeys(p for e in best.unexplained[:3] for p in pairwise(e.words))
            for words in doubted:
                if self._budget.used >= stop:
                    return
                rest = {word: rule for word, rule in best.lexicon.items() if word not in words}
                examples = {e.at: e for word in words for e in corpus.having[word]}
                found = beam.learn(rest, list(examples.values()), steps / len(doubted))
                self.consider({**best.lexicon, **draft.lexicon} for draft in found)

    def fits(self) -> list[Fit]:
        """Returns the grammars that are close to the best, with their exceptions."""
        corpus, data, fits = self._corpus, self._corpus.data, []
        for bits, learned, chain, _, _ in self._rated[:_LEXICONS]:
            behind = bits - self._rated[0].bits
            if behind > COSTS.margin:
                break
            found = chain.sample(max(round(_SAMPLES * 2**-behind), 3))
            lexicon = {word: learned[word] for word in (*corpus.having, JOIN) if word in learned}
            # Other hypotheses do not pay for the inputs, so only the excess over the best counts.
            own = corpus.lexicon_bits(lexicon) + corpus.input_bits(lexicon)
            own -= corpus.input_bits(self._rated[0].lexicon)
            wrongs = _exceptions(corpus, lexicon, [precedence for precedence, _ in found])
            self._budget.spend(8 * len(data.order))
            for (precedence, cost), wrong in zip(found, wrongs, strict=True):
                if len(wrong) <= MOST_WRONG * len(data.order):
                    grammar = Grammar.of_templates(lexicon, precedence, corpus.spelling)
                    fits.append(Fit(grammar, own + cost, wrong))
        return _thin(data, fits)


def _thin(data: Dataset, fits: list[Fit]) -> list[Fit]:
    """Returns the fits, best first. Of many that agree on likely inputs, a few stand for all."""

    def total(fit: Fit) -> float:
        return fit.bits + data.data_bits(fit.wrong or {})

    fits = sorted(fits, key=total)
    if len(fits) <= _FITS:
        return fits
    pairs = [data.pairs[index] for index in data.order[:: 1 + len(data.order) // 500]]
    inputs = list(islice(fits[0].hypothesis.propose(random.Random(0), pairs) or (), 200))
    groups = defaultdict(list)
    for fit in fits:
        groups[(*fit.hypothesis.answer_all(inputs), *sorted(fit.wrong or ()))].append(fit)
    kept = []
    for group in groups.values():
        weights = [2 ** (group[0].bits - fit.bits) for fit in group]
        share = 2 ** (total(fits[0]) - total(group[0]))
        count = max(round(share * _FITS / len(groups)), 1)
        gain = math.log2(sum(weights) / sum(weights[:count]))
        kept += [fit._replace(bits=fit.bits - gain) for fit in group[:count]]
    return sorted(kept, key=total)


def _exceptions(
    corpus: Corpus, lexicon: Lexicon, precedences: Sequence[Precedence]
) -> list[dict[int, Tokens | None]]:
    """Returns each precedence's wrong answers on all the user's examples."""
    data, spelling = corpus.data, corpus.spelling
    wrongs: list[dict[int, Tokens | None]] = [{} for _ in precedences]
    # Inputs that differ only in their primitives are grouped alike, so one parse serves them all.
    shapes: dict[Phrase, list[tuple[int, Phrase]]] = defaultdict(list)
    blank = Rule("", 0, None)
    for index in data.order:
        if phrase := phrase_of(data.pairs[index][0], lexicon):
            shapes[tuple([rule if rule.role else blank for rule in phrase])].append((index, phrase))
        else:
            for wrong in wrongs:
                wrong[index] = None
    for shape, members in shapes.items():
        by_tree: dict[Tree, dict[int, Tokens | None]] = {}
        for precedence, wrong in zip(precedences, wrongs, strict=True):
            tree, _ = precedence.parse(shape)
            if tree not in by_tree:
                by_tree[tree] = {
                    index: None if text is None else spelling.read(text)
                    for index, phrase in members
                    if (text := evaluate(phrase, tree)) != spelling.write(data.pairs[index][1])
                }
            wrong.update(by_tree[tree])
    return wrongs


def search_grammars(data: Dataset, budget: Budget) -> list[Fit]:
    """Finds the grammars that explain the examples, with the rivals that they leave open.

    Args:
        data: the examples and their costs.
        budget: is charged for the work. When it runs out, the grammars found so far come back.

    Returns:
        The grammars, best first. There are none if a third of the examples resist.

    >>> pairs = [("hop", "H"), ("skip", "S"), ("hop twice", "H H"), ("skip twice", "S S")]
    >>> data = Dataset([(tuple(x.split()), tuple(y.split())) for x, y in pairs])
    >>> print(search_grammars(data, Budget(100_000))[0].hypothesis.describe())
    a grammar of 2 primitives and 1 operator
      hop -> H
      skip -> S
    with the operators, loosest first,
      1. [x] twice -> [x] [x]
    """
    corpus = Corpus(data)
    if not corpus.examples:
        return []
    available = budget.steps - budget.used
    steps = min(plausible_steps(corpus), available)
    if steps <= 0:
        return []
    budget = Budget(steps, whole=budget)
    search = _Search(corpus, budget)
    for scope, share in _PASSES:
        if budget.exhausted or search.settled:
            break
        found = Beam(corpus, scope, budget).learn(
            {}, corpus.examples, share * (budget.steps - budget.used)
        )
        search.consider(draft.lexicon for draft in found)
        if search.promising:
            budget.steps = available
        search.revise((budget.steps - budget.used) / 3)
    return search.fits()
