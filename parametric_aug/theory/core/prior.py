"""The cost of a term: its description length in bits, under a DSL's probabilistic grammar."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from parametric_aug.examples import Pair, Token, Tokens, token_order, tokens_in
from parametric_aug.theory.core.dsl import DSL
from parametric_aug.theory.core.grammar import Choice, Hole, Production, grammar_of
from parametric_aug.theory.core.terms import Term

_ROUND, _NEGATIVE = 0.1, 0.05
"""The chances that a number is drawn as a multiple of 10, and as a negative number."""


def _natural_chance(number: int) -> float:
    """A distribution on 0, 1, 2, ... with a heavy tail. The sum telescopes to 1."""
    return 4 / ((number + 4) * (number + 5)) if 0 <= number < 2**64 else 0.0


def number_chance(number: int) -> float:
    """A distribution on all integers that favours small and round ones."""
    return (
        (1 - _ROUND - _NEGATIVE) * _natural_chance(number)
        + _ROUND * _natural_chance(number // 10 - 1) * (number % 10 == 0)
        + _NEGATIVE * _natural_chance(-number - 1)
    )


def _bits(chance: float) -> float:
    return -math.log2(chance) if chance > 0 else math.inf


class Prior:
    """Gives each term its cost, for one task.

    Attributes:
        grammar: the chances of the productions, the variables and the kinds of constant.
        token_chances: a distribution on the task's tokens, the likeliest first. One that is common
            in the inputs, as a separator is, is likelier to be named.
    """

    def __init__(self, dsl: DSL, pairs: Sequence[Pair], alphabet: Tokens = ()) -> None:
        tokens = sorted(tokens_in(pairs) | set(alphabet), key=token_order)
        self.grammar = grammar_of(dsl, any(isinstance(token, str) for token in tokens))
        counts = Counter(token for x, _ in pairs for token in x) or Counter(tokens)
        total = counts.total()
        self.token_chances = {
            token: (1 / len(tokens) + counts[token] / total) / 2
            for token in sorted(tokens, key=lambda token: -counts[token])
        }
        self._costs: dict[tuple[Term, Hole], tuple[float, Production | None]] = {}

    def cost(self, term: Term, hole: Hole | None = None) -> float:
        """Returns the bits of a program, or of a term in a hole. An ill-typed one has infinity."""
        return self._derive(term, hole or self.grammar.root)[0]

    def _derive(self, term: Term, hole: Hole) -> tuple[float, Production | None]:
        if found := self._costs.get((term, hole)):
            return found
        chances, found = self.grammar.chances(hole), (math.inf, None)
        if term.name:
            found = _bits(chances.get(term.name, 0)), None
        elif not term.primitive:
            ways = self.constant_chances(term.value).items()
            found = _bits(sum(chances.get(kind, 0) * chance for kind, chance in ways)), None
        for production in self.grammar.instances.get((term.primitive, hole.type), ()):
            holes = production.holes(hole.frame)
            bits = _bits(chances[production]) + sum(map(self.cost, term.arguments, holes))
            if bits < found[0]:
                found = bits, production
        self._costs[term, hole] = found
        return found

    def _token_chance(self, token: Token) -> float:
        ways = self.constant_chances(token)
        return (ways.get("#token", 0) + ways.get("#number", 0)) / 2

    def constant_chances(self, value: Any) -> dict[str, float]:
        """Returns the chance of a value under each kind of constant that can give it."""
        if isinstance(value, tuple):
            length = 1 / ((len(value) + 1) * (len(value) + 2))
            return {"#list": length * math.prod(map(self._token_chance, value))}
        ways = {"#token": self.token_chances.get(value, 0.0)}
        if isinstance(value, int):
            ways |= {"#number": number_chance(value), f"#{value}": 1.0}
        return ways

    def choices(self, term: Term, hole: Hole | None = None) -> Iterator[tuple[Hole, Choice, float]]:
        """Yields the choices that draw a term, each with its share where there are several ways."""
        hole = hole or self.grammar.root
        if production := self._derive(term, hole)[1]:
            yield hole, production, 1.0
            for argument, inner in zip(term.arguments, production.holes(hole.frame), strict=True):
                yield from self.choices(argument, inner)
        elif term.name:
            yield hole, term.name, 1.0
        else:
            chances, total = self.grammar.chances(hole), 2 ** -self.cost(term, hole)
            for kind, chance in self.constant_chances(term.value).items():
                yield hole, kind, chances.get(kind, 0) * chance / total
