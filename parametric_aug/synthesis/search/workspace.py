"""What all the banks of one search share: the prior, the codes of values, and the budget."""

import functools
import itertools
import math
import operator
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from parametric_aug.examples import Pair
from parametric_aug.synthesis.evaluation import ITEM_VARIABLES, STEP_VARIABLES, Scope
from parametric_aug.synthesis.pcfg import PCFG, SEEN_FROM_INSIDE, Frame, Hole, Production
from parametric_aug.synthesis.primitives import Primitive
from parametric_aug.synthesis.prior import Prior
from parametric_aug.synthesis.search.budget import Budget
from parametric_aug.synthesis.search.codebook import Codebook
from parametric_aug.synthesis.terms import ENCLOSING, SHARED, constant, variable
from parametric_aug.values.types import INT, Type

_STEPS_PER_CALL, _STEPS_PER_ITEM, _STEPS_PER_CELL = 25, 0.2, 0.005
"""The time of a few NumPy calls, of a plain Python call, and of one code in an array operation."""

_LONGEST_COUNT = 128
"""A list may be as long as an integer argument is large, up to this length."""

Emphasis = Mapping[Primitive, float]
"""By how many bits the search takes each primitive to be cheaper than the prior says."""

LEAST_EMPHASIS = -2.0
"""A primitive with no more emphasis than this has its witnesses tried only on a main goal."""

_REUSE_BITS = 5.0
"""About what a use of a part costs once `let` has named it. It only orders the search."""

_BOUND = (*ITEM_VARIABLES, *STEP_VARIABLES, *(ENCLOSING + name for name in SEEN_FROM_INSIDE))


class _Layout:
    """Numbers the choices of a grammar: its productions, its variables, and kinds of constant."""

    def __init__(self, grammar: PCFG) -> None:
        bound, zipped = map(variable, dict.fromkeys(_BOUND)), dict(grammar.signature.zipped)
        self.productions = list(itertools.chain(*grammar.productions.values()))
        self.variables = [*grammar.inputs, *bound, *zipped, SHARED]
        self.kinds = list(dict.fromkeys(itertools.chain(*dict(grammar.signature.kinds).values())))
        self._grammar = grammar
        self._places = {
            c: n for n, c in enumerate([*self.productions, *self.variables, *self.kinds])
        }
        self.chances = functools.cache(self._chances)

    def _chances(self, hole: Hole) -> np.ndarray:
        chances, row = self._grammar.chances(hole), np.zeros(len(self._places))
        row[list(map(self._places.__getitem__, chances))] = list(chances.values())
        return row


_layout_of = functools.lru_cache(maxsize=16)(_Layout)


class Workspace:
    """The state of a search on some examples, which are given as `Dataset.spelled` has them.

    Args:
        prior: gives each term its cost.
        pairs: the examples.
        budget: counts the work.
        emphasis: changes `bits`, and so which terms are met first. It leaves `prior` as it is.

    Attributes:
        choices: the productions, and the terms for the variables and the constants.
        index: the inverse of `choices`, without the constants.
        constants: for each type, its constants as indices of `choices`.
        inputs: the tokens of each example's input.
        limit: the most items that a list may have.
    """

    def __init__(
        self, prior: Prior, pairs: Sequence[Pair], budget: Budget, emphasis: Emphasis | None = None
    ) -> None:
        self.prior, self.grammar, self.budget = prior, prior.grammar, budget
        self.inputs, self.emphasis = [x for x, _ in pairs], emphasis or {}
        self._inexact = {k.type: k for k in prior.data.kinds.output.walk() if not k.is_exact}
        self.limit = 2 * max(len(tokens) for pair in pairs for tokens in pair) + 16
        if INT in self.grammar.inputs.values():  # A loop may count up to such an argument.
            numbers = [abs(t) + 1 for x in self.inputs for t in x if isinstance(t, int)]
            self.limit = max(self.limit, min(max(numbers, default=0), _LONGEST_COUNT))
        self._mean_length = sum(len(x) for x, _ in pairs) // len(pairs)
        self.codebook, self._layout = Codebook(self.limit), _layout_of(self.grammar)
        self.choices: list[Any] = [*self._layout.productions, *self._layout.variables]
        self.index = {choice: index for index, choice in enumerate(self.choices)}
        self._factors = np.ones(len(self.choices) + len(self._layout.kinds))
        for index, production in enumerate(self._layout.productions):
            self._factors[index] = 2 ** self.emphasis.get(production.primitive, 0)
        self.constants: dict[Type, list[int]] = {}
        self._ways: dict[Type, np.ndarray] = {}
        for type_, values in prior.constants.values.items():
            if values:
                self.constants[type_] = [len(self.choices) + n for n in range(len(values))]
                ways = [prior.constants.chances(value, type_) for value in values]
                self._ways[type_] = np.array(
                    [[w.get(k, 0) for k in self._layout.kinds] for w in ways]
                )
            self.choices += map(constant, values)
        self.bits, self.least = functools.cache(self._bits), functools.cache(self._least)
        self.productions = functools.cache(self._productions)

    def _chances(self, hole: Hole) -> tuple[np.ndarray, np.ndarray]:
        """Returns the chances in a hole of the productions and variables, and of its constants."""
        row = self._layout.chances(hole) * self._factors
        row /= row.sum() or 1
        own, ways = len(self.index), self._ways.get(hole.type)
        return row[:own], row[:0] if ways is None else ways @ row[own:]

    def _bits(self, hole: Hole) -> np.ndarray:
        """Returns what each choice costs in a hole, without its arguments, under the emphasis."""
        row = np.zeros(len(self.choices))
        row[: len(self.index)], row[self.constants.get(hole.type, [])] = self._chances(hole)
        bits = -np.log2(row, out=np.full(len(row), -np.inf), where=row > 0).astype(np.float32)
        bits[self.index[SHARED]] = max(_REUSE_BITS, self.least(hole))
        return bits

    def differs(self, type_: Type) -> Callable[[Any, Any], bool]:
        """Returns what tells a value from a wanted one of this type. Floats have a tolerance."""
        return self._inexact[type_].differs if type_ in self._inexact else operator.ne

    def _least(self, hole: Hole) -> float:
        """Returns a lower bound on the cost of a term in a hole."""
        likeliest = np.concatenate(self._chances(hole)).max()
        return float(np.float32(-math.log2(likeliest))) if likeliest else math.inf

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
