"""What all the banks of one search share: the prior, the codes of values, and the budget."""

import functools
import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from parametric_aug.examples import Pair
from parametric_aug.synthesis.evaluation import ITEM_VARIABLES, STEP_VARIABLES, Scope
from parametric_aug.synthesis.pcfg import PCFG, SEEN_FROM_INSIDE, Frame, Hole, Production
from parametric_aug.synthesis.prior import Prior
from parametric_aug.synthesis.search.budget import Budget
from parametric_aug.synthesis.search.codebook import Codebook
from parametric_aug.synthesis.terms import ENCLOSING, SHARED, Term, constant, variable
from parametric_aug.values.types import Type

_STEPS_PER_CALL, _STEPS_PER_ITEM, _STEPS_PER_CELL = 25, 0.2, 0.005
"""The time of a few NumPy calls, of a plain Python call, and of one code in an array operation."""


_REUSE_BITS = 5.0
"""About what a use of a part costs once `let` has named it. It only orders the search."""

_BOUND = (*ITEM_VARIABLES, *STEP_VARIABLES, *(ENCLOSING + name for name in SEEN_FROM_INSIDE))


def _variables(grammar: PCFG) -> list[Term]:
    return [*grammar.inputs, *map(variable, dict.fromkeys(_BOUND)), SHARED]


def _productions(grammar: PCFG) -> list[Production]:
    return [production for group in grammar.productions.values() for production in group]


def _kinds(grammar: PCFG) -> list[str]:
    return [kind for _, kinds in grammar.signature.kinds for kind in kinds]


@functools.lru_cache(maxsize=2**13)
def _chances(grammar: PCFG, hole: Hole) -> np.ndarray:
    """Returns the chance of each production, variable and kind of constant."""
    chances = grammar.chances(hole)
    choices: list[Any] = [*_productions(grammar), *_variables(grammar), *_kinds(grammar)]
    return np.array([chances.get(choice, 0) for choice in choices])


class Workspace:
    """The state of a search on some examples, which are given as `Dataset.spelled` has them.

    Attributes:
        prior: gives each term its cost.
        choices: the productions, and the terms for the variables and the constants.
        index: the inverse of `choices`, without the constants.
        constants: for each type, its constants as indices of `choices`.
        inputs: the tokens of each example's input.
        limit: the most items that a list may have.
    """

    def __init__(self, prior: Prior, pairs: Sequence[Pair], budget: Budget) -> None:
        self.prior, self.grammar, self.budget = prior, prior.grammar, budget
        self.inputs = [x for x, _ in pairs]
        self._inexact = {k.type: k for k in prior.data.kinds.output.walk() if not k.is_exact}
        self.limit = 2 * max(len(tokens) for pair in pairs for tokens in pair) + 16
        self._mean_length = sum(len(x) for x, _ in pairs) // len(pairs)
        self.codebook = Codebook(self.limit)
        self.choices: list[Any] = [*_productions(self.grammar), *_variables(self.grammar)]
        self.index = {choice: index for index, choice in enumerate(self.choices)}
        self.constants: dict[Type, list[int]] = {}
        ways: list[dict[str, float]] = []
        for type_, values in prior.constants.values.items():
            if values:
                self.constants[type_] = [len(self.choices) + n for n in range(len(values))]
            self.choices += map(constant, values)
            ways += (prior.constants.chances(value, type_) for value in values)
        kinds = _kinds(self.grammar)
        chances = [[way.get(kind, 0) for kind in kinds] for way in ways]
        self._ways = np.reshape(chances, (len(ways), len(kinds)))
        self.bits, self.least = functools.cache(self._bits), functools.cache(self._least)
        self.productions = functools.cache(self._productions)

    def _bits(self, hole: Hole) -> np.ndarray:
        """Returns what each choice costs in a hole, without its arguments."""
        own, kinds = np.split(_chances(self.grammar, hole), [len(self.index)])
        row = np.concatenate([own, self._ways @ kinds])
        bits = -np.log2(row, out=np.full(len(row), -np.inf), where=row > 0).astype(np.float32)
        bits[self.index[SHARED]] = max(_REUSE_BITS, bits.min())
        return bits

    def differs(self, type_: Type) -> Callable[[Any, Any], bool]:
        """Returns what tells a value from a wanted one of this type. Floats have a tolerance."""
        return self._inexact[type_].differs if type_ in self._inexact else operator.ne

    def _least(self, hole: Hole) -> float:
        """Returns a lower bound on the cost of a term in a hole."""
        return float(self.bits(hole).min())

    def _productions(self, type_: Type, frame: Frame) -> list[tuple[Production, int, float, float]]:
        """Returns a type's productions, each with its index, its cost and its terms' least cost."""
        bits, found = self.bits(Hole("", type_, frame)), []
        for production in self.grammar.productions.get(type_, ()):
            own = float(bits[index := self.index[production]])
            least = own + sum(map(self.least, production.holes(frame)))
            found += [(production, index, own, least)] * (least < math.inf)
        return sorted(found, key=lambda entry: entry[-1])

    def cells(self, scope: Scope) -> int:
        """Returns about how much work one term takes on a scope's rows, in short lists."""
        return len(scope.owners) * (1 + self._mean_length // 16)

    def spend(self, calls: float = 0, items: float = 0, cells: float = 0) -> bool:
        """Counts some work, and the codebook's. Returns whether the search may go on."""
        # Long lists hide more work in each call, as some primitives compare every two items.
        items = (items + self.codebook.work) * min(1 + self._mean_length // 100, 3)
        self.codebook.work = 0
        return self.budget.spend(
            _STEPS_PER_CALL * calls + _STEPS_PER_ITEM * items + _STEPS_PER_CELL * cells
        )
