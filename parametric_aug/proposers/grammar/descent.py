"""Finds the terms that words mean by coordinate descent, on a syntax that counts have shown.

A list function cannot be undone, so an example cannot be solved for a word deep inside it. But an
output is nearer to its label when more of its words are right. So each word in turn takes the term
that brings the outputs nearest, until they match.
"""

import heapq
import itertools
import math
import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar

from rapidfuzz.distance import Levenshtein

from parametric_aug.examples import Pair, Token, Tokens
from parametric_aug.proposers.grammar.candidates import (
    ENUMERATION_STEPS,
    guarded,
    meaning_bits,
    priors,
    searched_terms,
    short_terms,
)
from parametric_aug.proposers.grammar.grammar import Grammar, Lengths
from parametric_aug.proposers.grammar.meanings import (
    Function,
    arguments_of,
    concatenation,
    function_of,
    functions_of,
    is_template,
    run,
)
from parametric_aug.proposers.grammar.parsing import neighbours
from parametric_aug.proposers.grammar.roles import guess_syntax, precedences
from parametric_aug.proposers.grammar.rules import COSTS, MOST_WRONG
from parametric_aug.proposers.grammar.syntax import Reading, Syntax
from parametric_aug.proposers.hypothesis import Fit
from parametric_aug.synthesis.dsl import DSL
from parametric_aug.synthesis.search.budget import Budget
from parametric_aug.synthesis.terms import Term, constant
from parametric_aug.values.noise import Dataset

_COUNTED, _READ = 2000, 400
"""The most examples that are counted for the syntax, and the most that the descent reads."""

_LONGEST = 400
"""During the descent, a phrase with a longer output has none."""

_MISS_BITS, _DISTANCE_BITS = 12.0, 18.0
"""What the descent pays for a wrong output, and for all of its tokens being wrong."""

_HEATS = (3, 6, 12, 24, 48)
"""Terms race on this many more examples at a time. After each heat, a quarter of them go on."""

_FINALISTS, _GUARDED = 12, 20
"""How many terms stay in a race to its end, and how many are also tried with a guard."""

_FIRST_TERMS = 80
"""While most outputs are wrong, only this many of the cheapest terms are tried."""

_SEARCHED, _SHOWN, _SEARCH_STEPS = 3, 16, 250_000
"""For how many words a longer term is searched for, from how many examples, in how many steps."""

_LONG_ENOUGH = 5
"""Few functions agree on lists of up to this length and differ on longer ones."""

_VOUCHING = 4
"""So many examples must reach a length, as operators further out may hide what a word did."""

_RESTARTS, _PROBES = 6, 300
_RIVALS, _RIVAL_BITS = 11, 7.0
"""The most rivals, and how far behind they may be. Past that, one cannot keep a theory unsure."""


_Item = TypeVar("_Item")


class _Row(NamedTuple):
    """An example that has been read. `words` counts those that have a meaning."""

    reading: Reading
    output: Tokens
    words: Counter[Token]


def _alternated(items: Sequence[_Item], losses: Sequence[float]) -> list[_Item]:
    """Returns the examples that are wrong and those that are right in turn, each in their order.

    The clearest examples are often too short to tell a near miss from the truth.
    """
    ranks = {False: itertools.count(), True: itertools.count()}
    order = sorted((next(ranks[not loss]), not loss, i) for i, loss in enumerate(losses))
    return [items[i] for _, _, i in order]


class _Descent:
    """Holds a meaning for each word, and a precedence, and improves one at a time."""

    def __init__(self, syntax: Syntax, pairs: Sequence[Pair], dsl: DSL, budget: Budget) -> None:
        self._pairs, self._dsl, self._budget = pairs, dsl, budget
        self._priors, self._rng = priors(dsl, pairs), random.Random(0)
        self._ordered = self._priors[1].constants.signature.tokens[0].name == "int"
        self._found: dict[Token, list[Term]] = defaultdict(list)
        self._searched: set[tuple[Pair, ...]] = set()
        self.syntax, self._rows = syntax, self._read(syntax)
        words = [word for word in syntax.roles if word not in syntax.separators.values()]
        self._plain = {
            word: concatenation(arguments_of(arity))
            if (arity := syntax.arity(word))
            else outputs[0]
            for word in words
            for outputs in [self._outputs_of(word)]
        }
        self.meanings = dict(self._plain)

    def _read(self, syntax: Syntax) -> list[_Row]:
        self._budget.spend(sum(len(x) for x, _ in self._pairs))
        return [
            _Row(reading, y, Counter(node.word for node in reading if not node.run))
            for x, y in self._pairs
            if (reading := syntax.read(x))
        ]

    def _outputs_of(self, word: Token) -> list[Term]:
        """Returns what a primitive may stand for: a token that comes with it, or its own label."""
        counts = Counter(token for _, y in self._pairs for token in dict.fromkeys(y))
        having = [(x, y) for x, y in self._pairs if word in x]
        shared = Counter(token for _, y in having for token in dict.fromkeys(y))
        tokens = sorted(shared, key=lambda token: -shared[token] / (counts[token] + len(having)))
        alone = [y for x, y in having if len(x) == 1]
        return list(map(constant, [*alone, *((token,) for token in tokens[:3]), ()]))

    def _losses(
        self, rows: Sequence[_Row], functions: Mapping[Token, Function] | None = None
    ) -> list[float]:
        losses, steps, functions = [], 0.0, functions or functions_of(self.meanings)
        for reading, label, _ in rows:
            output = run(reading, functions, _LONGEST)
            distance = 1.0 if output is None else Levenshtein.normalized_distance(output, label)
            losses.append(distance and _MISS_BITS + _DISTANCE_BITS * distance)
            steps += len(reading) / 2 + len(label) / 16
        self._budget.spend(steps)
        return losses

    def bits(self, word: Token, term: Term) -> float:
        """Returns the cost of a meaning."""
        arity = self.syntax.arity(word)
        return meaning_bits(self._priors[arity], term, arity)

    def loss(self) -> float:
        """Returns the cost of the meanings and of the wrong outputs."""
        bits = sum(self.bits(word, term) for word, term in self.meanings.items())
        return bits + sum(self._losses(self._rows))

    def _rates(self) -> dict[Token, float]:
        """Returns, for each word, about the share of its examples that come out right."""
        right, seen = Counter[Token](), Counter[Token]()
        for row, loss in zip(self._rows, self._losses(self._rows), strict=True):
            seen.update(row.words.keys())
            right.update(() if loss else row.words.keys())
        return {word: right[word] / (seen[word] + 0.5) for word in self.meanings}

    def wrong_share(self) -> float:
        """Returns the share of the examples that come out wrong, or cannot be read."""
        return 1 - self._losses(self._rows).count(0) / len(self._pairs)

    def _candidates(self, word: Token, most: int | None) -> list[Term]:
        if not (arity := self.syntax.arity(word)):
            return self._outputs_of(word)
        own = [self.meanings[word], *self._found[word]]
        short = short_terms(self._dsl, arity, self._ordered)[:most]
        bases = [*own[:4], *short[:_GUARDED]] if arity == 1 and not most else []
        return [*own, *short, *itertools.chain(*map(guarded, bases))]

    def race(self, word: Token, most: int | None = None) -> list[tuple[float, Term]]:
        """Returns the best few terms for a word, each with its loss on all the word's examples."""
        rates = self._rates()

        def vagueness(row: _Row) -> float:
            others = sum(
                n * (1.1 - rates[other]) for other, n in row.words.items() if other != word
            )
            return others + row.words[word] / 2 + self._rng.random()

        rows = sorted((row for row in self._rows if word in row.words), key=vagueness)
        rows = _alternated(rows, self._losses(rows))
        functions = functions_of(self.meanings)
        costs = {term: self.bits(word, term) for term in self._candidates(word, most)}
        totals, start = {term: bits for term, bits in costs.items() if bits < math.inf}, 0
        for size in (*_HEATS, 0 if most else len(rows)):
            for term in totals:
                functions[word] = function_of(term)
                totals[term] += sum(self._losses(rows[start : start + size], functions))
            ranked = sorted(totals, key=totals.__getitem__)[: max(len(totals) // 4, _FINALISTS)]
            kept = [*ranked, self.meanings[word]]
            totals, start = {term: totals[term] for term in kept if term in totals}, start + size
        return sorted(((total, term) for term, total in totals.items()), key=lambda pair: pair[0])

    def regroupings(self) -> Iterator[tuple[float, Syntax]]:
        """Yields this precedence and those near it, each with the loss of the outputs."""
        own, roles = self.syntax.precedence, self.syntax.roles
        others = [*precedences(roles, self.syntax.separators), *neighbours(own)]
        for precedence in [own] if self.syntax.is_unambiguous else [own, *others]:
            syntax = replace(self.syntax, precedence=precedence)
            yield sum(self._losses(self._read(syntax))), syntax
            if self._budget.exhausted:
                return

    def _improve(self, word: Token, most: int | None) -> None:
        if ranked := self.race(word, most):
            self.meanings[word] = ranked[0][1]

    def _sweep(self, most: int | None) -> None:
        rates = self._rates()
        for word in sorted(self.meanings, key=lambda w: rates[w] + self._rng.random() / 10):
            if not self._budget.exhausted:
                self._improve(word, most)
        _, self.syntax = min(self.regroupings(), key=lambda pair: pair[0])
        self._rows = self._read(self.syntax)

    def _calls_of(self, word: Token) -> tuple[Pair, ...]:
        """Returns a word's arguments and outputs, from examples in which it is applied last.

        The arguments are as right as the other words, so those with reliable words come first.
        There are none if the word's meaning already gives nearly all those outputs.
        """
        rates, functions = self._rates(), functions_of(self.meanings)
        best, shown = max(*rates.values(), 1e-9), []
        for reading, label, words in self._rows:
            calls: list[tuple[Token, tuple]] = []
            if reading[-1].word == word and words[word] == 1:
                is_wrong = run(reading, functions, _LONGEST, calls) != label
                doubt, given = sum(1.01 - rates[other] / best for other in words), calls[-1][1]
                if None not in given:
                    shown.append((doubt, (given if len(given) == 2 else given[0], label), is_wrong))
        shown = sorted(shown, key=lambda entry: entry[0])[: 2 * _SHOWN]
        wrong = [is_wrong for _, _, is_wrong in shown]
        pairs = _alternated([pair for _, pair, _ in shown], wrong)[:_SHOWN]
        return tuple(pairs) if sum(wrong) > len(wrong) // _SHOWN else ()

    def _search_longer(self) -> None:
        """Searches for longer terms for the words that are most often wrong, until one gains."""
        rates, loss = self._rates(), self.loss()
        for word in sorted(filter(self.syntax.arity, rates), key=rates.__getitem__)[:_SEARCHED]:
            pairs, arity = self._calls_of(word), self.syntax.arity(word)
            if len(pairs) > 1 and pairs not in self._searched and not self._budget.exhausted:
                self._searched.add(pairs)
                budget = Budget(_SEARCH_STEPS, whole=self._budget)
                self._found[word][:0] = searched_terms(self._dsl, arity, pairs, budget)[:_FINALISTS]
                self._improve(word, _FIRST_TERMS)
                if self.loss() < loss - _MISS_BITS:
                    return

    def _descend(self) -> None:
        """Tries the cheap moves until they gain nothing, and then the dearer ones."""
        moves = (lambda: self._sweep(_FIRST_TERMS), lambda: self._sweep(None), self._search_longer)
        level, loss = 0, self.loss()
        while level < len(moves) and not self._budget.exhausted:
            moves[level]()
            before, loss = loss, self.loss()
            if level and not self.wrong_share():
                return
            level = min(level, 1) if loss < before - _MISS_BITS else level + 1

    def solve(self) -> None:
        """Descends from the plain meanings, repeatedly, until all is right or two end alike."""
        best = math.inf, self.meanings, self.syntax
        for _ in range(_RESTARTS):
            self.meanings = dict(self._plain)
            self._descend()
            loss = self.loss()
            is_confirmed = abs(loss - best[0]) < _MISS_BITS and self.wrong_share() <= MOST_WRONG / 3
            if loss < best[0]:
                best = loss, self.meanings, self.syntax
            if is_confirmed or not self.wrong_share() or self._budget.exhausted:
                break
        _, self.meanings, self.syntax = best
        self._rows = self._read(self.syntax)

    def tested(self) -> dict[Token, Lengths]:
        """Returns the lengths of argument for which the right outputs vouch, for each operator."""
        functions, sizes = functions_of(self.meanings), defaultdict[Token, list[list[int]]](list)
        for reading, label, _ in self._rows:
            calls: list[tuple[Token, tuple]] = []
            for word, given in calls if run(reading, functions, calls=calls) == label else ():
                sizes[word].append([len(part or ()) for part in given])
        tested = {}
        for word, seen in sizes.items():
            most = min(heapq.nlargest(_VOUCHING, side)[-1] for side in zip(*seen, strict=True))
            least = 0 if is_template(self.meanings[word]) else min(map(min, seen))
            tested[word] = Lengths(least, None if most >= _LONG_ENOUGH else most)
        return tested


def _rivals(descent: _Descent) -> list[tuple[Syntax, dict[Token, Term]]]:
    """Returns the grammars that differ from the best in one word or in the precedence."""
    races = {word: descent.race(word) for word in descent.meanings}
    rivals = [
        (total - own, descent.syntax, descent.meanings | {word: term})
        for word, ranked in races.items()
        for own in [total for total, term in ranked if term == descent.meanings[word]]
        for total, term in ranked
        if term != descent.meanings[word]
    ]
    (own, _), *others = descent.regroupings()
    rivals += [(loss - own + 1, syntax, descent.meanings) for loss, syntax in others]
    rivals.sort(key=lambda rival: rival[0])
    return [(syntax, meanings) for behind, syntax, meanings in rivals if behind <= _RIVAL_BITS]


def search_terms(data: Dataset, dsl: DSL, budget: Budget) -> list[Fit]:
    """Finds a grammar whose words are list functions, with its rivals. There may be none.

    Args:
        data: the examples and their costs.
        dsl: what the meanings are made of.
        budget: is charged for the work.
    """
    pairs = [data.pairs[index] for index in data.order[:: math.ceil(len(data.order) / _COUNTED)]]
    budget.spend(len(pairs))
    if budget.steps - budget.used <= ENUMERATION_STEPS or not (syntax := guess_syntax(pairs)):
        return []
    # The short terms are enumerated only once in a process, but a result must not depend on that.
    budget.spend(ENUMERATION_STEPS)
    descent = _Descent(syntax, pairs[:: math.ceil(len(pairs) / _READ)], dsl, budget)
    descent.solve()
    if descent.wrong_share() > MOST_WRONG:
        return []
    operators = sum(map(bool, syntax.roles.values()))
    layout = COSTS.operator * len(syntax.roles) + math.log2(math.factorial(operators)) * (
        not syntax.is_unambiguous
    )
    tested, best = descent.tested(), (descent.syntax, descent.meanings)
    fits: dict[tuple, Fit] = {}
    probes: list[Tokens] = []
    for syntax, meanings in [best, *_rivals(descent)]:
        grammar = Grammar(syntax, meanings, tested)
        probes = probes or list(itertools.islice(grammar.propose(random.Random(0), pairs), _PROBES))
        bits = layout + sum(descent.bits(word, term) for word, term in meanings.items())
        # Precedences that differ on no likely input are one rival.
        key = (*meanings.values(), *grammar.answer_all(probes))
        fits.setdefault(key, Fit(grammar, bits))
        if len(fits) > _RIVALS:
            break
    # A user's DSL may lack even the concatenation from which the descent starts.
    return [fit for fit in fits.values() if fit.bits < math.inf]
