"""Tests of an input's format, and the conditional whose witness splits the examples by them."""

import decimal
import itertools
from collections.abc import Iterator
from decimal import Decimal

from parametric_aug.domains.text.constants import Pattern
from parametric_aug.domains.text.pieces import cheapest_terms, text_primitive
from parametric_aug.strings.numbers import rounded
from parametric_aug.strings.patterns import graphemes, spans
from parametric_aug.synthesis.pcfg import Hole, Production
from parametric_aug.synthesis.search.codebook import UNDEFINED
from parametric_aug.synthesis.search.goals import Goal, Solution
from parametric_aug.synthesis.terms import Term, apply, constant
from parametric_aug.values.types import BOOL, DECIMAL

_TESTS, _SPLITS, _NESTED, _MAX_BRANCHES = 300, 16, 2, 4
"""How many tests are examined, how many ways to split some rows are solved, how many of those are
split again, and the most branches."""

_TEST_LAG = 3.0
"""Tests are enumerated to this many bits below the goal's level."""


@text_primitive
def has(text: str, pattern: Pattern) -> bool:
    return len(spans(text, pattern)) > 0


@text_primitive
def has_times(text: str, pattern: Pattern, count: int) -> bool:
    return len(spans(text, pattern)) == count


@text_primitive
def starts(text: str, pattern: Pattern) -> bool:
    return any(start == 0 for start, _ in spans(text, pattern)[:1])


@text_primitive
def ends(text: str, pattern: Pattern) -> bool:
    return any(stop == len(text) for _, stop in spans(text, pattern)[-1:])


@text_primitive
def is_longer(text: str, length: int) -> bool:
    return len(graphemes(text)) > length


@text_primitive
def is_below(a: Decimal, b: Decimal) -> bool:
    return Decimal(a) < Decimal(b)


@text_primitive(inline=True, form="conditional", enumerated=False)
def choose(test: bool, yes: str, no: str) -> str:
    return yes if test else no


def _thresholds(goal: Goal, hole: Hole) -> Iterator[tuple[Term, float, frozenset[int]]]:
    """Yields tests that cut the cheapest number at each gap between its values."""
    for entry, _, numbers in cheapest_terms(goal, DECIMAL, 1):
        for low, high in itertools.pairwise(sorted(set(numbers)) if None not in numbers else ()):
            # The lowest and the highest round number in a gap are rivals on inputs inside it.
            steps = [Decimal(m).scaleb(high.adjusted() - e) for e in range(3) for m in (5, 1)]
            limits = [rounded(high, step, decimal.ROUND_FLOOR) for step in steps]
            limits += (rounded(low, step, decimal.ROUND_FLOOR) + step for step in steps)
            passing = frozenset(
                r for r, n in zip(goal.rows.tolist(), numbers, strict=True) if n <= low
            )
            for limit in dict.fromkeys(limit for limit in limits if low < limit <= high):
                test = apply(is_below, goal.bank.term(DECIMAL, entry), constant(f"{limit:f}"))
                yield test, goal.bank.space.prior.cost(test, hole), passing


class _Splitter:
    """Solves a goal on sets of its rows, with or without branches."""

    def __init__(self, goal: Goal, production: Production) -> None:
        self._goal, self._own = goal, goal.bits(production)
        test_hole, self._hole, _ = goal.holes(production)
        goal.bank.grow(goal.level - _TEST_LAG, BOOL)
        codes = goal.bank.tables[BOOL].codes[:, goal.rows]
        entries, bits, codes = goal.candidates(test_hole, _TESTS, (codes != UNDEFINED).all(axis=1))
        passing = (frozenset(goal.rows[row == 1].tolist()) for row in codes)
        terms = (goal.bank.term(BOOL, entry) for entry in entries)
        tests = [*zip(terms, bits.tolist(), passing, strict=True), *_thresholds(goal, test_hole)]
        self._tests = sorted(tests, key=lambda test: test[1])
        self._flat: dict[frozenset[int], list[Solution]] = {}

    def flat(self, rows: frozenset[int]) -> list[Solution]:
        """Returns the best solutions that have no branch."""
        if rows not in self._flat:
            goal, tolerance = self._goal, min(self._goal.tolerance, len(rows) // 5)
            if any(
                not found and some <= rows and len(some) // 5 >= tolerance
                for some, found in self._flat.items()
            ):
                return []
            values = [y if row in rows else None for row, y in enumerate(goal.values)]
            inner = goal.sub(self._hole, values, self._own, level=goal.level)
            inner.tolerance, inner.depth = tolerance, goal.depth - 2
            self._flat[rows] = inner.solve(3, [_choose])
        return self._flat[rows]

    def split(self, rows: frozenset[int], branches: int) -> list[Solution]:
        """Returns the best decision lists of up to so many branches."""
        ways: dict[frozenset[frozenset[int]], list] = {}
        for test, bits, passing in self._tests:
            sides = frozenset([rows & passing, rows - passing])
            if all(sides) and (sides in ways or len(ways) < _SPLITS):
                ways.setdefault(sides, []).append((test, bits, passing))
        solved, halves = list[Solution](), []
        for sides, tests in ways.items():
            larger, smaller = sorted(sides, key=lambda side: (-len(side), min(side)))
            if self.flat(larger) or branches > 2:
                found = {side: self.flat(side) for side in (smaller, larger)}
                if all(found.values()):
                    solved += self._joined(tests, found)
                elif side := next((side for side in found if found[side]), None):
                    halves.append((-len(side), found[side][0].total + tests[0][1], side, tests))
        nested = sorted(halves, key=lambda half: half[:2])[:_NESTED] if branches > 2 else []
        for _, _, side, tests in () if solved else nested:
            rest = self.split(rows - side, branches - 1)
            solved += self._joined(tests, {side: self.flat(side), rows - side: rest})
        return sorted(solved, key=lambda solution: solution.total)[:24]

    def _joined(
        self, tests: list, found: dict[frozenset[int], list[Solution]]
    ) -> Iterator[Solution]:
        for test, bits, passing in tests[:4]:
            yeses, noes = (found[side][:3] for side in sorted(found, key=passing.isdisjoint))
            own = self._own + bits
            for yes in yeses:
                for no in noes:
                    term = apply(choose, test, yes.term, no.term)
                    yield Solution(own + yes.total + no.total, own + yes.bits + no.bits, term)


@choose.witness
def _choose(goal: Goal, production: Production) -> Iterator[Term]:
    """A test splits the rows, and each side is a smaller goal."""
    if goal.depth > 2 and not goal.is_solved:
        goal.extend_deadline(3)
        found = _Splitter(goal, production).split(frozenset(goal.rows.tolist()), _MAX_BRANCHES)
        yield from (solution.term for solution in found)
