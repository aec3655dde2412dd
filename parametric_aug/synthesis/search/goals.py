"""Top-down search: a goal is solved from the bank, or split into smaller goals by a witness.

A witness function belongs to a primitive. It takes a goal and the production that would stand at
the top of the solution, works out from the wanted values what the arguments must give, solves those
smaller goals, and yields terms. They need not be right, as `Goal.solve` runs each of them.

A bank remembers the goals that were set on it, so a later round does not solve again one that has
a short solution, nor try again one that failed with as much room.
"""

import itertools
import math
import operator
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np

from parametric_aug.synthesis.pcfg import Hole, Production
from parametric_aug.synthesis.primitives import Column, Primitive
from parametric_aug.synthesis.search.bank import Bank
from parametric_aug.synthesis.search.codebook import UNDEFINED, classes
from parametric_aug.synthesis.search.inverses import by_inverse
from parametric_aug.synthesis.search.lookahead import look_ahead
from parametric_aug.synthesis.search.workspace import LEAST_EMPHASIS
from parametric_aug.synthesis.terms import Term, constant
from parametric_aug.values.noise import MARGIN
from parametric_aug.values.types import BOOL

EXCEPTION_BITS = 14.0
"""About the least that the noise model charges for a wrong example. It only orders the search."""

_MOST = 24
"""How many of a witness's candidates are run, unless it says otherwise."""

_SLACK = 6.0
"""Once a goal has a solution, witnesses look only for rivals this far inside the margin."""

_STEPS_AT_LEVEL_0, _BITS_PER_DOUBLING = 450, 2.5
"""A witness of the whole task may take so many steps, and twice as many for each so many bits."""


@lru_cache(maxsize=2**10)
def _fixed_noise(count: int) -> np.ndarray:
    return np.random.default_rng(0).random(count)


class Solution(NamedTuple):
    """A term, with its cost and the charge for its wrong examples together, and its cost alone."""

    total: float
    bits: float
    term: Term


class Source(NamedTuple):
    """A list that a witness can work from.

    Attributes:
        term: gives the list.
        bits: its cost, and the charge for the examples that it does not suit.
        found: for each row, what the witness worked out, or `None`.
        lost: how many examples it does not suit.
    """

    term: Term
    bits: float
    found: list
    lost: int


class _Attempt(NamedTuple):
    """What a bank remembers of a goal: how hard it was tried, and the terms that were found."""

    level: float
    depth: int
    bound: float
    terms: list[Term]


@dataclass(eq=False)
class Goal:
    """The wish for a term that gives certain values.

    Attributes:
        bank: the terms that are known in the goal's scope.
        hole: where the term will stand.
        values: the wanted value on each row, or `None` where any will do.
        tolerance: how many examples a solution may get wrong.
        bound: no solution with a higher total is wanted. It falls as solutions are found.
        level: the cost up to which the bank is enumerated for this goal.
        depth: how many witnesses may still be nested.
        charge: returns the exact charge for giving some values in place of the wanted ones.
            Only the goal of the whole task has it.
        is_main: whether it is the whole task, or a field of the output. Each witness of such a goal
            gets steps of its own.
        deadline: the count of steps after which no smaller goal is started.
        solutions: those that have been found.
    """

    bank: Bank
    hole: Hole
    values: Column
    tolerance: int
    bound: float
    level: float
    depth: int
    charge: Callable[[Column], float] | None = None
    is_main: bool = False
    deadline: float = math.inf
    solutions: dict[Term, Solution | None] = field(default_factory=dict, init=False)

    @cached_property
    def rows(self) -> np.ndarray:
        """The rows that have a wanted value."""
        return np.flatnonzero([value is not None for value in self.values])

    @cached_property
    def codes(self) -> np.ndarray:
        """The codes of those rows' values."""
        return self.bank.space.codebook.encode(self.values, self.hole.type)[self.rows]

    @cached_property
    def examples(self) -> np.ndarray:
        """The example of each of those rows."""
        return self.bank.examples[self.rows]

    @cached_property
    def _membership(self) -> np.ndarray:
        return (self.examples[:, None] == np.unique(self.examples)).astype(np.float32)

    @cached_property
    def probes(self) -> np.ndarray:
        """Indices of `rows` in an order to check them: examples take turns, rare values first."""
        counts = np.bincount(kinds := classes(self.codes)[1])
        shuffled = _fixed_noise(len(kinds)) * counts[kinds]
        if self.hole.type.depth:
            shuffled /= self.bank.space.codebook.lengths(self.codes).clip(0) ** 2 + 1
        order = np.lexsort((shuffled, self.examples))
        turns = np.arange(len(order)) - np.searchsorted(self.examples, self.examples[order])
        return order[np.lexsort((shuffled[order], turns))]

    def errors(self, right: np.ndarray) -> Any:
        """Counts the examples with a row that is not `right`, `bool[..., len(rows)]`."""
        self.bank.space.spend(calls=1, cells=right.size / 2)
        # Products with a matrix are quicker than reductions along such a short axis.
        is_wrong = np.sign((~right).astype(np.float32) @ self._membership)
        return (is_wrong @ np.ones(is_wrong.shape[-1], np.float32)).astype(np.intp)

    def best(self, errors: np.ndarray, bits: np.ndarray, most: int = _MOST) -> list[int]:
        """Returns the indices of the candidates that are within the tolerance, the best first."""
        totals = bits + EXCEPTION_BITS * errors
        usable = np.flatnonzero((errors <= self.tolerance) & (totals <= self.bound))
        return usable[np.argsort(totals[usable], kind="stable")[:most]].tolist()

    def charge_for(self, errors: int) -> float:
        """Returns the least that so many wrong examples add to a solution's total."""
        return EXCEPTION_BITS * errors

    def holes(self, production: Production) -> tuple[Hole, ...]:
        """Returns the holes for a production's arguments."""
        return production.holes(self.hole.frame)

    def bits(self, production: Production) -> float:
        """Returns the cost of choosing a production here."""
        return float(self.bank.space.bits(self.hole)[self.bank.space.index[production]])

    def candidates(self, hole: Hole, most: int, among: Any = True) -> tuple[np.ndarray, ...]:
        """Returns a hole's cheapest entries, their costs, and their codes on `rows`."""
        entries, bits = self.bank.cheapest(hole, most, self.bound, among)
        return entries, bits, self.bank.tables[hole.type].codes.take(entries, axis=0)[:, self.rows]

    def survivors(
        self, count: int, is_right: Callable[[int, np.ndarray], np.ndarray], rows: int | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Checks candidates on one row after another, and drops each when it has failed too often.

        Args:
            count: how many candidates there are.
            is_right: takes an index of `self.rows` and the candidates that are left.
            rows: how many rows to check, if not all.

        Returns:
            The candidates that are left, and how many examples each gets wrong.
        """
        alive, wrong = np.arange(count), np.zeros(count, np.uint16)
        for index in self.probes[:rows].tolist():
            if not len(alive):
                break
            self.bank.space.spend(calls=0.5, cells=len(alive))
            wrong |= (~is_right(index, alive)).astype(np.uint16) << int(self.examples[index])
            kept = np.bitwise_count(wrong) <= self.tolerance
            alive, wrong = alive[kept], wrong[kept]
        return alive, np.bitwise_count(wrong).astype(int)

    def sub(
        self, hole: Hole, values: Column, spent: float, lost: int = 0, **changes: Any
    ) -> "Goal":
        """Returns a smaller goal, for which `spent` bits and `lost` examples are already used."""
        smaller: dict[str, Any] = {"tolerance": self.tolerance - lost, "bound": self.reach - spent}
        smaller |= {"depth": self.depth - 1, "level": self.level - 1}
        smaller |= {"charge": None, "is_main": False}
        return replace(self, hole=hole, values=values, **smaller | changes)

    def body(self, production: Production, source: Source, **changes: Any) -> "Goal":
        """Returns the goal for an itemwise body. `source.found` has its values for each list."""
        bank, lists = self.bank.body(production, source.term), self.bank.scope(source.term)
        values = [
            value
            for xs, found in zip(lists, source.found, strict=True)
            for value in (found or [None] * len(xs or ()))
        ]
        cost = source.bits - EXCEPTION_BITS * source.lost
        # Each source needs a bank of its own. To bound the time, a body over an unlikely source is
        # enumerated less far, and even less if the goal is itself a part of another.
        changes = {
            "bank": bank,
            "level": self.level - 1 - min(cost / 2, 3) * (1 if self.is_main else 2),
        } | changes
        spent = self.bits(production) + source.bits
        return self.sub(self.holes(production)[0], values, spent, source.lost, **changes)

    @property
    def reach(self) -> float:
        """The highest total that smaller goals are set for. They must nearly match the best."""
        return self.bound - _SLACK * any(self.solutions.values())

    @property
    def is_solved(self) -> bool:
        """Whether some solution gets no example wrong."""
        return any(s.total == s.bits for s in self.solutions.values() if s)

    @property
    def is_late(self) -> bool:
        """Whether the steps for this goal are used up."""
        return self.bank.space.budget.exhausted or self.bank.space.budget.used > self.deadline

    def _tighten(self) -> None:
        """Allows no more wrong examples than the reach can pay for."""
        self.tolerance = min(self.tolerance, max(int((self.reach - _SLACK) / EXCEPTION_BITS), 0))

    def prepare(self) -> bool:
        """Enumerates the bank for this goal. Returns whether it is worth trying."""
        space = self.bank.space
        if self.is_late or not len(self.rows) or self.bound < space.least(self.hole):
            return False
        self._tighten()
        # Tests are quick to enumerate, and have two arguments to pay for.
        self.bank.grow(min(self.level + 2 * (self.hole.type == BOOL), self.bound), self.hole.type)
        return True

    def _from_bank(self) -> Iterator[Term]:
        codes, first = self.bank.tables[self.hole.type].codes, self.probes[: self.tolerance + 3]
        # A few rows rule most entries out, as long as each belongs to another example.
        differs = codes[:, self.rows[first]] != self.codes[first]
        if len(set(self.examples[first].tolist())) < len(first):
            differs[:, 1 + self.tolerance :] = False
        near = np.flatnonzero(differs.sum(axis=1) <= self.tolerance)
        errors = self.errors(codes[near][:, self.rows] == self.codes)
        for index in self.best(errors, self.bank.costs(self.hole)[near], 2 * _MOST):
            yield self.bank.term(self.hole.type, near[index])
        has_constants = self.hole.type in dict(self.bank.space.grammar.signature.kinds)
        if has_constants and not len(near) and (self.codes == self.codes[0]).all():
            yield constant(self.values[self.rows[0]])

    def check(self, terms: Iterable[Term]) -> None:
        """Runs some terms, and adds those that fit to `solutions`."""
        space, owners = self.bank.space, self.bank.scope.owners
        differs = space.differs(self.hole.type)
        for term in terms:
            if term in self.solutions:
                continue
            self.solutions[term] = None
            if (bits := space.prior.cost(term, self.hole)) > self.bound:
                continue
            values = self.bank.scope(term)
            rows = itertools.compress(itertools.count(), map(differs, values, self.values))
            wrong = {owners[row] for row in rows if self.values[row] is not None}
            space.spend(calls=1, items=2 * space.cells(self.bank.scope))
            total = bits + (self.charge(values) if self.charge else EXCEPTION_BITS * len(wrong))
            if total <= self.bound and (self.charge or len(wrong) <= self.tolerance):
                self.solutions[term] = Solution(total, bits, term)
                # The true charge for a wrong example can be far more than `EXCEPTION_BITS`.
                unknown = 0 if self.charge else EXCEPTION_BITS * len(wrong)
                self.bound = min(self.bound, total + unknown + MARGIN)

    def ranked(self, most: int | None = None) -> list[Solution]:
        """Returns the best solutions so far, in order."""
        found = (s for s in self.solutions.values() if s and s.total <= self.bound)
        return sorted(found, key=operator.attrgetter("total"))[:most]

    def solve(self, most: int = 8, skip: Iterable[Any] = ()) -> list[Solution]:
        """Returns the best solutions. The witnesses in `skip` are not tried."""
        if not self.prepare() and not self.charge:
            return []
        key = self.hole, tuple(self.values), self.tolerance, tuple(skip)
        now, past = _Attempt(self.level, self.depth, self.bound, []), self.bank.goals.get(key)
        self.check(past.terms if past else ())
        self.check(self._from_bank())
        if past is None or self._may_improve_on(past):
            self._try_witnesses(skip)
            # An attempt that was cut short shows nothing about what its level can reach.
            past = now._replace(level=0) if self.is_late else now
        self.bank.goals[key] = past._replace(terms=[solution.term for solution in self.ranked()])
        self._add_solution_to_bank()
        return self.ranked(most)

    def _may_improve_on(self, past: _Attempt) -> bool:
        """Whether witnesses are worth another try on a goal that has been set before."""
        if self.is_solved and not self.charge and self.ranked(1)[0].total <= past.level + MARGIN:
            return False
        return self.level > past.level or self.depth > past.depth or self.bound > past.bound

    def _add_solution_to_bank(self) -> None:
        """Lets the bank build on the best solution, if it is right on every row."""
        is_whole = self.bank is self.bank.root and len(self.rows) == len(self.values)
        if is_whole and self.is_main and not self.charge:
            for total, bits, term in self.ranked(1):
                if total == bits and term.primitive:
                    self.bank.adopt(term, self.hole.type)

    def _try_witnesses(self, skip: Iterable[Any]) -> None:
        space = self.bank.space
        productions = space.productions(self.hole.type, self.hole.frame) if self.depth > 0 else []
        # Conditionals come last, as they build on the terms that are right only in part.
        for production, *_ in sorted(
            productions, key=lambda entry: (entry[0].primitive.form == "conditional", entry[2])
        ):
            emphasis = space.emphasis.get(production.primitive, 0)
            if emphasis <= LEAST_EMPHASIS and not self.is_main:
                continue
            for witness in self._witnesses(production.primitive):
                self.extend_deadline(2 ** min(emphasis, 0))
                # The bank already has all that is cheaper than its level.
                if self.reach > self.level and witness not in skip and not self.is_late:
                    self._tighten()
                    self.check(witness(self, production))

    def _witnesses(self, member: Primitive) -> list[Callable[..., Iterator[Term]]]:
        witnesses = [*member.witnesses, *[by_inverse] * bool(member.undo)]
        witnesses += (w for owner, w in self.bank.space.grammar.dsl.witnesses if owner is member)
        is_worthwhile = member.form == "plain" and (member.vectorised or self.depth > 1)
        return witnesses + [look_ahead] * (is_worthwhile and not member.inverted)

    def extend_deadline(self, shares: float) -> None:
        """Gives a witness of a main goal steps for its work, or for a second part of it."""
        if self.is_main:
            self.deadline = self.bank.space.budget.used + shares * self._steps_per_witness()

    def _steps_per_witness(self) -> float:
        """Returns the steps for one witness. It gets a third once some solution has no fault."""
        steps = _STEPS_AT_LEVEL_0 * 2 ** (self.level / _BITS_PER_DOUBLING)
        return steps / 3 if self.is_solved else steps

    def is_numeric(self) -> bool:
        """Whether every wanted value is an integer that is its own code."""
        return bool(self.codes.max() < UNDEFINED)
