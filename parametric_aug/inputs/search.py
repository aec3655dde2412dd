"""Searches for the pattern that best predicts a left-out value, from inputs down to fields."""

import functools
import itertools
from collections import Counter
from collections.abc import Iterator, Sequence

from parametric_aug.examples import Token, Tokens
from parametric_aug.inputs import cuts
from parametric_aug.inputs.fields import (
    fit_constant,
    fit_number,
    fit_recurring,
    fit_token_list,
    is_number,
)
from parametric_aug.inputs.grouping import (
    Cycle,
    find_cycle,
    group_by_kinds,
    group_rows,
    split_by_classes,
)
from parametric_aug.inputs.pattern import EVIDENCE, Cut, Priced
from parametric_aug.inputs.repeats import fit_repeat
from parametric_aug.inputs.runs import are_runs
from parametric_aug.inputs.screening import has_structure
from parametric_aug.inputs.templates import fit_mixture
from parametric_aug.inputs.tokens import Inventory, is_symbol, kind

_MAX_FIELDS = 64
_MAX_DEPTH = 4
_FEW_VALUES = 8
_MOST = 0.8
_WIDEST_PART = 4
"""A code of fixed width, such as 20240131, is tried in parts of up to this many characters."""


def _separator(values: Sequence[Tokens], characters: bool) -> Token | None:
    """Returns the token that most values hold. Of several, the one whose count varies least."""
    holders = Counter(token for value in values for token in dict.fromkeys(value))
    tokens = [
        t
        for t, n in holders.items()
        if n >= _MOST * len(values) and (is_symbol(t) or not characters)
    ]

    def merit(token: Token) -> tuple[int, int, int]:
        counts = {value.count(token) for value in values}
        return -holders[token], len(counts), max(counts)

    return min(tokens, key=merit, default=None)


class Search:
    """Fits patterns to values, and remembers the fields that it has fitted.

    Args:
        inventory: the tokens.
        budget: how many tokens it may cut into pieces in all. After that, fields have no parts.
    """

    def __init__(self, inventory: Inventory, budget: int) -> None:
        self._inventory, self._budget = inventory, budget
        self._glue = "" if inventory.characters else " "
        self._fields: dict[tuple[frozenset[tuple[Tokens, int]], bool], Priced] = {}

    def field(self, counts: Counter[Tokens], depth: int) -> Priced:
        """Returns the best pattern for a field. At a `depth` of 0 it has no parts."""
        key = frozenset(counts.items()), depth > 0
        if key not in self._fields:
            self._fields[key] = self._field(counts, depth)
        return self._fields[key]

    def _plain(self, counts: Counter[Tokens]) -> Priced:
        tokens = fit_token_list(counts, self._inventory)
        if self._inventory.characters and all(map(is_number, counts)):
            # A range keeps a number well-formed, so it wins unless it clearly predicts worse.
            number = fit_number(counts)
            if number.total(counts) < tokens.total(counts) + EVIDENCE:
                return number
        return tokens

    def _field(self, counts: Counter[Tokens], depth: int) -> Priced:
        if len(counts) == 1:
            return fit_constant(counts, self._inventory, self._glue)
        distinct = Counter(counts.keys())
        fresh = plain = self._plain(distinct)
        if depth and self._budget > 0:
            parted = min(self.with_parts(list(counts), plain, depth), key=_total, default=plain)
            fresh = parted if _total(parted) + EVIDENCE < _total(plain) else plain
        kinds = set(map(is_symbol, itertools.chain(*counts)))
        if fresh is plain and len(kinds) == 2 and len(counts) < _FEW_VALUES:
            # Symbols among letters or digits have their places, which so few values cannot show.
            return fit_recurring(counts, fresh, self._glue, closed=True)
        if len(counts) == counts.total():
            return fresh
        recurring = fit_recurring(counts, fresh, self._glue)
        bare = self._plain(counts) if fresh is plain else fresh
        # A list of seen values lacks the rest of a range, so it must clearly predict better.
        start = EVIDENCE * all(map(is_number, counts))
        return recurring if recurring.total(counts) + start < bare.total(counts) else bare

    def with_parts(
        self, values: Sequence[Tokens], plain: Priced, depth: int = _MAX_DEPTH
    ) -> Iterator[Priced]:
        """Yields templates for distinct values. `plain` prices a value that is like no other."""
        tokens, characters = set(itertools.chain(*values)), self._inventory.characters
        separator = _separator(values, characters)
        if max(map(len, values)) < 2 or not has_structure(values, separator):
            return
        if not characters:
            yield from self._cut(cuts.each_token, values, plain, depth)
        elif len(set(map(is_symbol, tokens))) == 2:
            yield from self._cut(cuts.at_symbols, values, plain, depth)
            if len({tuple(filter(is_symbol, value)) for value in values}) == 1:
                return  # A cut at one separator would lead to the same fields.
        elif any(len(set(map(kind, value))) > 1 for value in values):
            yield from self._cut(cuts.at_categories, values, plain, depth)
            if len(group_by_kinds(list(map(cuts.at_categories, values)))) == 1:
                return  # The categories already give one template.
        if characters and len(set(map(len, values))) == 1:
            yield from self._fixed_widths(values, plain)
        elif characters and len(set(map(kind, tokens))) > 1:
            yield from self._repeat(cuts.each_token, values, 1)
        # A token that comes in runs is a background, and `Runs` describes that better.
        if separator is not None and self._budget > 0 and (characters or not are_runs(values)):
            yield from self._cut(
                functools.partial(cuts.at_separator, separator), values, plain, depth
            )

    def _cut(
        self, cut: Cut, values: Sequence[Tokens], plain: Priced, depth: int
    ) -> Iterator[Priced]:
        rows = list(map(cut, values))
        self._budget -= sum(map(len, values))
        if max(map(len, rows)) <= _MAX_FIELDS:
            grouped = group_by_kinds(rows) if cut is cuts.at_categories else group_rows(rows)
            if cut is cuts.each_token:
                grouped = split_by_classes(rows, grouped)
            groups = [[rows[index] for index in group] for group in grouped]
            if any(len(group) > 1 for group in groups):
                fit = functools.partial(self.field, depth=depth - 1)
                yield fit_mixture(cut, groups, fit, plain, self._glue)
        yield from self._repeat(cut, values, depth)

    def _repeat(self, cut: Cut, values: Sequence[Tokens], depth: int) -> Iterator[Priced]:
        rows = list(map(cut, values))
        cycle = find_cycle(rows, least=int(cut is cuts.at_symbols))
        if cycle and (cut, cycle) != (cuts.each_token, Cycle(0, 1, 0)):
            fit = functools.partial(self.field, depth=depth - 1)
            yield fit_repeat(cut, rows, cycle, fit, self._glue)

    def _fixed_widths(self, values: Sequence[Tokens], plain: Priced) -> Iterator[Priced]:
        """Finds the best places to cut values of one length, by dynamic programming."""
        if (width := len(values[0])) > _MAX_FIELDS // 2:
            return
        best: list[tuple[float, list[int]]] = [(0.0, [])]
        for stop in range(1, width + 1):
            options = []
            for start in range(max(stop - _WIDEST_PART, 0), stop):
                part = Counter(value[start:stop] for value in values)
                bits = best[start][0] + self.field(part, 0).total(part) + EVIDENCE
                options.append((bits, [*best[start][1], start]))
            best.append(min(options))
        if places := best[-1][1][1:]:
            cut, fit = (
                functools.partial(cuts.at_places, places),
                functools.partial(self.field, depth=0),
            )
            yield fit_mixture(cut, [list(map(cut, values))], fit, plain, self._glue)


def _total(priced: Priced) -> float:
    return sum(priced.bits.values())
