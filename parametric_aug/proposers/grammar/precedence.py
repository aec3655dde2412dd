"""Samples the precedences under which a lexicon explains the examples.

There are too many to list, so a Metropolis chain with a fixed seed walks over them. It checks only
the examples that have refuted an earlier sample, which are few however many there are in all.
"""

import math
import random
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice, product
from typing import NamedTuple

from parametric_aug.examples import Token
from parametric_aug.proposers.grammar.equations import Groupings
from parametric_aug.proposers.grammar.parsing import Level, Precedence, evaluate
from parametric_aug.proposers.grammar.rules import (
    INFIX,
    JOIN,
    LEFT,
    PRIMITIVE,
    RIGHT,
    Lexicon,
    Phrase,
    Rule,
    fill,
    roots,
)
from parametric_aug.synthesis.search.budget import Budget

_MISTAKE_BITS = 6.0
"""What the chain pays for a wrong example: less than an exception, so that it can cross them."""

_UNUSUAL_JOIN_BITS = 3.0
"""Phrases side by side are mostly read last, a word at a time, as in MiniSCAN (Nye et al. 2020)."""

_ORDERED_BY = 30
"""About how many examples choose the order from which the chain starts."""

_RARE = {"tied": (0.15, 0.85), "from_right": (0.15, 0.6), "narrow": (0.4, 0.9)}
"""The Beta prior of each kind of flag. Grammars tend to set none of a kind, or else many."""

_NARROW_BITS, _NARROW_USES = 0.6, 5
"""An argument that may be a phrase is a single word about two times in three. So each use of an
operator among others is this much evidence that it takes no more, up to this many uses."""


class _Binding(NamedTuple):
    """A precedence as the chain holds it.

    Attributes:
        order: the operators, loosest first.
        tied: the places in `order` that share a level with the place before.
        from_right: the operators whose level groups from the right, if they come first in it.
        narrow: the pairs of an operator and a side on which it takes a single word.
    """

    order: tuple[Token, ...]
    tied: frozenset[int] = frozenset()
    from_right: frozenset[Token] = frozenset()
    narrow: frozenset[tuple[Token, int]] = frozenset()

    def precedence(self) -> Precedence:
        starts = [place for place in range(len(self.order)) if place not in self.tied]
        levels = [
            Level(self.order[start:stop], self.order[start] in self.from_right)
            for start, stop in zip(starts, [*starts[1:], len(self.order)], strict=False)
        ]
        narrow: dict[Token, int] = {}
        for word, side in self.narrow:
            narrow[word] = narrow.get(word, 0) + side
        return Precedence(levels, narrow)


def _flag_bits(chosen: int, total: int, a: float, b: float) -> float:
    """Returns the cost of one setting of `total` flags whose rate has the prior Beta(a, b)."""

    def log_beta(a: float, b: float) -> float:
        return math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)

    return (log_beta(a, b) - log_beta(a + chosen, b + total - chosen)) / math.log(2)


def _outputs(phrase: Phrase, ranks: Mapping[Token, int], groupings: Groupings) -> Iterable:
    """Returns a phrase's outputs if the ranked operators are loosest, and the rest in any order."""
    places = roots(phrase, 0, len(phrase)) if len(phrase) > 1 else []
    if not (ranked := [place for place in places if phrase[place].word in ranks]):
        return groupings.outputs(phrase)
    loosest = min(ranks[phrase[place].word] for place in ranked)
    place = max(place for place in ranked if ranks[phrase[place].word] == loosest)
    xs, ys = (_outputs(side, ranks, groupings) for side in (phrase[:place], phrase[place + 1 :]))
    return {fill(phrase[place].template, x, y) for x in xs for y in ys}


def _greedy_order(
    operators: Sequence[Token], examples: Sequence[tuple[Phrase, str]], budget: Budget
) -> tuple[Token, ...]:
    """Returns an order to start from, in which each next operator leaves most examples possible.

    A long command is right only once all its operators are in order, so a chain that starts far
    from the truth gets no hint of it.
    """
    tables = [(phrase, Groupings(output)) for phrase, output in examples]
    ranks: dict[Token, int] = {}

    def possible(word: Token) -> int:
        budget.spend(sum(len(phrase) for phrase, _ in tables))
        trial = ranks | {word: len(ranks)}
        return sum(g.output in _outputs(phrase, trial, g) for phrase, g in tables)

    while len(ranks) < len(operators):
        ranks[max((word for word in operators if word not in ranks), key=possible)] = len(ranks)
    budget.spend(sum(groupings.steps for _, groupings in tables))
    return tuple(ranks)


class Chain:
    """Walks over the precedences of one lexicon."""

    def __init__(
        self, lexicon: Lexicon, examples: Sequence[tuple[Phrase, str]], budget: Budget
    ) -> None:
        """Starts a chain on phrases whose outputs some grouping gives. `budget` pays for it."""
        operators = [rule for rule in lexicon.values() if rule.role != PRIMITIVE]
        self._lexicon, self._budget, self._rng = lexicon, budget, random.Random(0)
        self._unchecked = [e for e in examples if sum(rule.role > 0 for rule in e[0]) > 1]
        self._witnesses: list[tuple[Phrase, str]] = []
        sample = self._unchecked[:: 1 + len(self._unchecked) // _ORDERED_BY]
        order = _greedy_order([rule.word for rule in operators], sample, budget)
        self._state, self._mistakes = _Binding(order), 0
        self._flags: dict[str, list] = {
            "tied": list(range(1, len(operators))),
            "from_right": list(self._state.order),
            "narrow": [
                (r.word, side) for r in operators for side in (LEFT, RIGHT) if r.role & side
            ],
        }
        self._costs = {
            kind: [_flag_bits(n, len(flags), *_RARE[kind]) for n in range(len(flags) + 1)]
            for kind, flags in self._flags.items()
        }
        self._order_bits = math.log2(math.factorial(len(operators)))
        self._size = len(operators)
        uses = Counter(rule.word for phrase, _ in self._unchecked for rule in phrase)
        self._luck = {word: _NARROW_BITS * min(n, _NARROW_USES) for word, n in uses.items()}

    def fit(self) -> tuple[float, int]:
        """Walks to a precedence that fits. Returns its cost, and how many examples it misses."""
        tolerated = 1 + len(self._unchecked) // 50
        while self._mistakes <= tolerated and self._add_witnesses(3):
            best = self._mistakes, self._bits(self._state), self._state
            for _ in range(150 + 15 * self._size**2):
                if best[0] == 0 or self._budget.exhausted:
                    break
                self._step()
                if (self._mistakes, self._bits(self._state)) < best[:2]:
                    best = self._mistakes, self._bits(self._state), self._state
            self._mistakes, _, self._state = best
        precedence = self._state.precedence()
        missed = self._mistakes + sum(self._fails(precedence, *e) for e in self._unchecked)
        return self._bits(self._state), missed

    def sample(self, count: int) -> list[tuple[Precedence, float]]:
        """Draws about `count` precedences that miss no more examples than that of `fit`.

        It goes on past the end of the budget, since a grammar without its rivals would seem sure.

        Returns:
            One precedence for each group that answers alike, with the cost of the whole group.
        """
        if not self._size:
            return [(self._state.precedence(), 0.0)]
        drawn, visited = self._draw(count)
        # A late witness can rule out every state that was met.
        visited = visited or {state: self._bits(state) for state in drawn}
        total = -math.log2(sum(2**-bits for bits in visited.values()))
        probes = _probes(self._lexicon, self._rng)
        groups: dict[tuple[str | None, ...], list[_Binding]] = {}
        for state, times in Counter(sorted(drawn, key=self._bits)).items():
            precedence = state.precedence()
            answers = tuple(evaluate(probe, precedence.parse(probe)[0]) for probe in probes)
            self._budget.spend(6 * len(probes))
            groups.setdefault(answers, []).extend([state] * times)
        return [
            (self._tidied(group[0], probes), total - math.log2(len(group) / len(drawn)))
            for group in groups.values()
        ]

    def _tidied(self, state: _Binding, probes: Sequence[Phrase]) -> Precedence:
        """Lists operators of single words last, as people would, if no parse changes."""
        own = state.precedence()

        def is_tight(word: Token) -> bool:
            return word is JOIN or own.narrow.get(word) == self._lexicon[word].role

        if (order := tuple(sorted(state.order, key=is_tight))) == state.order:
            return own
        tidy = state._replace(order=order).precedence()
        phrases = [*probes, *(phrase for phrase, _ in self._witnesses + self._unchecked)]
        return tidy if all(tidy.parse(p) == own.parse(p) for p in phrases) else own

    def _draw(self, count: int) -> tuple[list[_Binding], dict[_Binding, float]]:
        """Returns the draws, and the cost of each state that was met and fits as well."""
        fewest, drawn = self._mistakes, [self._state]
        visited = {self._state: self._bits(self._state)}
        for _ in range(4 * count):
            if len(drawn) > count:
                break
            for _ in range(4 * self._size + self._size**2 // 2):
                self._step()
                if self._mistakes == fewest:
                    visited[self._state] = self._bits(self._state)
            if self._mistakes > fewest:
                continue
            if self._add_witnesses(1):
                newest = self._witnesses[0]
                visited = {
                    s: b for s, b in visited.items() if not self._fails(s.precedence(), *newest)
                }
                continue
            if self._mistakes < fewest:
                fewest, drawn, visited = self._mistakes, [], {}
            drawn.append(self._state)
            visited[self._state] = self._bits(self._state)
        # The state that `fit` found is no fair draw, so the simplest that fits takes its place.
        for state in sorted(visited, key=visited.__getitem__)[:4]:
            precedence = state.precedence()
            if not any(self._fails(precedence, *example) for example in self._unchecked):
                return [state, *drawn[1:]], visited
        return drawn, visited

    def _bits(self, state: _Binding) -> float:
        flags = sum([costs[len(getattr(state, kind))] for kind, costs in self._costs.items()])
        return self._order_bits + flags + self._join_bits(state)

    def _join_bits(self, state: _Binding) -> float:
        """Returns the cost of a join that departs from the usual last rule, `[u] [y]`."""
        if JOIN not in state.order:
            return 0.0
        is_tightest = state.order[-1] is JOIN and self._size - 1 not in state.tied
        usual = is_tightest, (JOIN, LEFT) in state.narrow, (JOIN, RIGHT) not in state.narrow
        return _UNUSUAL_JOIN_BITS * usual.count(False)

    def _energy(self, state: _Binding) -> float:
        """Returns a state's cost, less the evidence in the inputs for its single words."""
        return self._bits(state) - math.fsum(self._luck.get(word, 0) for word, _ in state.narrow)

    def _fails(self, precedence: Precedence, phrase: Phrase, output: str) -> bool:
        self._budget.spend(len(phrase))
        tree, natural = precedence.parse(phrase)
        return not natural or evaluate(phrase, tree) != output

    def _add_witnesses(self, most: int) -> int:
        """Has the chain check up to `most` more examples that it gets wrong. Returns how many."""
        precedence = self._state.precedence()
        found = list(islice((e for e in self._unchecked if self._fails(precedence, *e)), most))
        for example in found:
            self._unchecked.remove(example)
        self._witnesses[:0] = found
        self._mistakes += len(found)
        return len(found)

    def _step(self) -> None:
        """Tries one or two changes, each as likely as its undoing."""
        self._budget.spend(6 + self._size)
        state = self._change(self._state)
        if self._rng.random() < 0.4:
            state = self._change(state)
        slack = self._energy(self._state) - self._energy(state) - math.log2(1 - self._rng.random())
        allowed, mistakes = self._mistakes + slack / _MISTAKE_BITS, 0
        if allowed < 0 or state == self._state:
            return
        precedence = state.precedence()
        for witness in self._witnesses:
            mistakes += self._fails(precedence, *witness)
            if mistakes > allowed:
                return
        self._state, self._mistakes = state, mistakes

    def _change(self, state: _Binding) -> _Binding:
        rng = self._rng
        kind = rng.choice(["order", "order", "order", "tied", "from_right", "narrow", "narrow"])
        if kind == "order":
            order = list(state.order)
            order.insert(rng.randrange(self._size), order.pop(rng.randrange(self._size)))
            return state._replace(order=tuple(order))
        flags = self._flags[kind]
        flipped = flags if not flags or rng.random() < 0.2 else [rng.choice(flags)]
        return state._replace(**{kind: getattr(state, kind).symmetric_difference(flipped)})


def _probes(lexicon: Lexicon, rng: random.Random) -> list[Phrase]:
    """Returns phrases that tell precedences apart: all pairs of operators, and some triples."""
    operators = [rule for rule in lexicon.values() if rule.role != PRIMITIVE]
    join = lexicon.get(JOIN, Rule(JOIN, INFIX, None))
    runs: list[Sequence[Rule]] = list(product(operators, repeat=2))
    runs += [rng.choices(operators, k=3) for _ in range(6 * len(operators))]
    probes = []
    for run in runs:
        phrase: list[Rule] = []
        for rule in [*run, None]:
            waiting = not phrase or phrase[-1].role & RIGHT
            takes_left = rule is None or rule.role & LEFT
            if waiting and takes_left:  # A token of its own for each argument shows the grouping.
                phrase.append(Rule("", PRIMITIVE, chr(0x10FFFF - len(phrase))))
            elif not waiting and not takes_left:
                phrase.append(join)
            phrase += [rule] if rule else []
        if JOIN in lexicon or join not in phrase:
            probes.append(tuple(phrase))
    return probes
