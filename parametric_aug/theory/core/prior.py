"""The cost of a term: its description length in bits, under a DSL's probabilistic grammar."""

import math
from collections.abc import Iterator, Sequence

from parametric_aug.examples import Pair, Tokens
from parametric_aug.theory.core.dsl import DSL
from parametric_aug.theory.core.grammar import Choice, Hole, Production, grammar_of
from parametric_aug.theory.core.terms import Term


def _bits(chance: float) -> float:
    return -math.log2(chance) if chance > 0 else math.inf


class Prior:
    """Gives each term its cost, for one task.

    Attributes:
        grammar: the chances of the productions, the variables and the kinds of constant.
        constants: the chance of each constant within its kind.
    """

    def __init__(self, dsl: DSL, pairs: Sequence[Pair], alphabet: Tokens = ()) -> None:
        self.constants = dsl.constants(pairs, alphabet)
        self.grammar = grammar_of(dsl, self.constants.signature)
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
            ways = self.constants.chances(term.value, hole.type).items()
            found = _bits(sum(chances.get(kind, 0) * chance for kind, chance in ways)), None
        for production in self.grammar.instances.get((term.primitive, hole.type), ()):
            holes = production.holes(hole.frame)
            bits = _bits(chances[production]) + sum(map(self.cost, term.arguments, holes))
            if bits < found[0]:
                found = bits, production
        self._costs[term, hole] = found
        return found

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
            for kind, chance in self.constants.chances(term.value, hole.type).items():
                yield hole, kind, chances.get(kind, 0) * chance / total
