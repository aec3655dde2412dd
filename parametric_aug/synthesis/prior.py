"""The cost of a term: its description length in bits, under a DSL's probabilistic grammar."""

import math
from collections.abc import Iterator

from parametric_aug.synthesis.dsl import DSL
from parametric_aug.synthesis.let import lets
from parametric_aug.synthesis.pcfg import Choice, Frame, Hole, Production, pcfg_of
from parametric_aug.synthesis.terms import SHARED, Term
from parametric_aug.values.noise import Dataset

_LET_BITS = 4.0
"""Saying that a program names a part, and of which type. About one solved task in ten could."""


def _bits(chance: float) -> float:
    return -math.log2(chance) if chance > 0 else math.inf


class Prior:
    """Gives each term its cost, for one task.

    Attributes:
        data: the task's examples.
        grammar: the chances of the productions, the variables and the kinds of constant.
        constants: the chance of each constant within its kind.
    """

    def __init__(self, dsl: DSL, data: Dataset) -> None:
        self.data, self.constants = data, dsl.constants(data)
        self.grammar = pcfg_of(dsl, self.constants.signature)
        self._costs: dict[tuple[Term, Hole], tuple[float, Production | None]] = {}
        self._program_costs: dict[Term, float] = {}

    def cost(self, term: Term, hole: Hole | None = None) -> float:
        """Returns the bits of a program, or of a term in a hole. An ill-typed one has infinity."""
        if hole and hole is not self.grammar.root:
            return self._derive(term, hole)[0]
        if term not in self._program_costs:
            plain = self._derive(term, self.grammar.root)[0]
            self._program_costs[term] = min([plain, *self._with_let(term)])
        return self._program_costs[term]

    def _with_let(self, term: Term) -> Iterator[float]:
        """Yields the cost of a program for each part that it could name."""
        for value, body in lets(term):
            for type_ in self.grammar.results.get(value.primitive, ()):
                if (bits := self._derive(value, Hole("let", type_))[0]) < math.inf:
                    root = self.grammar.root._replace(frame=Frame(variables=((SHARED, type_),)))
                    yield _LET_BITS + bits + self._derive(body, root)[0]

    def _derive(self, term: Term, hole: Hole) -> tuple[float, Production | None]:
        """Returns the least cost of a term with no `let`, and the production at its top."""
        if found := self._costs.get((term, hole)):
            return found
        chances = self.grammar.chances(hole)
        found = _bits(chances.get(term, 0)), None
        if term.value is not None:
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
        bits, production = self._derive(term, hole)
        if production:
            yield hole, production, 1.0
            for argument, inner in zip(term.arguments, production.holes(hole.frame), strict=True):
                yield from self.choices(argument, inner)
        elif term.value is None:
            yield hole, term, 1.0
        else:
            chances = self.grammar.chances(hole)
            for kind, chance in self.constants.chances(term.value, hole.type).items():
                yield hole, kind, chances.get(kind, 0) * chance * 2**bits
