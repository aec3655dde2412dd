"""Bottom-up enumeration: the terms of one scope, cheapest first, with their values on its rows."""

import functools
import math
import operator
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from parametric_aug.synthesis.evaluation import Scope
from parametric_aug.synthesis.pcfg import Frame, Hole, Production
from parametric_aug.synthesis.search.codebook import UNDEFINED
from parametric_aug.synthesis.search.table import RECORD, Table, concatenated
from parametric_aug.synthesis.search.workspace import Workspace
from parametric_aug.synthesis.terms import SHARED, Term, apply
from parametric_aug.values.types import BOOL, Type

_STRIDE = 3.0
"""A pass raises the level by about the cost of a primitive, so that it can use the last's terms."""

_CELLS_AT_ONCE = 2**16
"""Codes in one call of a primitive. The budget is checked between calls."""

_SOURCES = 10
"""An itemwise combinator is enumerated over this many lists. Witnesses reach any other."""

_Made = tuple[np.ndarray, np.ndarray]
"""New terms' records and codes."""


def _combinations(
    costs: Sequence[np.ndarray], room: float, most: float
) -> tuple[list[np.ndarray], np.ndarray]:
    """Returns each way to pick an index of each ascending array within `room`, and its total."""
    least = [float(bits[0]) for bits in costs]
    count = int(costs[0].searchsorted(np.float32(room - sum(least[1:])), "right"))
    if count > most:
        return _combinations(costs, room - 1, most)
    picks, spent = [np.arange(count)], costs[0][:count]
    for number, bits in enumerate(costs[1:], 2):
        counts = bits.searchsorted(room - sum(least[number:]) - spent, "right")
        ends = counts.cumsum()
        if (count := int(ends[-1]) if count else 0) > most:
            return _combinations(costs, room - 1, most)
        chosen = np.arange(count) - (ends - counts).repeat(counts)
        picks, spent = [*(p.repeat(counts) for p in picks), chosen], spent.repeat(counts)
        spent += bits.take(chosen)
    return picks, spent


class Bank:
    """The terms of one scope: the top level, or the body of a combinator.

    Attributes:
        space: what all the banks of a search share.
        scope: the rows.
        frame: the variables' types.
        root: the bank of the top level. A body's bank copies its closed terms from there.
        examples: `int[rows]`, the example that each row belongs to.
        tables: the terms of each type.
        goals: what has been tried for each goal on these rows, and what was found.
        memo: what witnesses have worked out about these rows, and may need again.
    """

    def __init__(
        self, space: Workspace, scope: Scope, frame: Frame, root: "Bank | None" = None
    ) -> None:
        self.space, self.scope, self.frame, self.root = space, scope, frame, root or self
        self.examples = np.array(scope.owners, int)
        self.tables: dict[Type, Table] = defaultdict(functools.partial(Table, len(self.examples)))
        self.bodies: dict[Term, Bank] = {}
        self.memo: dict[Any, Any] = {}
        self.goals: dict[Any, Any] = {}
        self._entries: dict[Term, tuple[Type, int]] = {}
        self._terms: dict[tuple[Type, int], Term] = {}
        self._tried: dict[Any, tuple[float, list[int]]] = {}
        self._costs: dict[Hole, np.ndarray] = {}
        self._unused = dict(frame.variables if root else space.grammar.inputs)
        self._adopted: list[Term] = []
        if not root:
            for type_, choices in space.constants.items():
                values = space.codebook.encode([space.choices[c].value for c in choices], type_)
                records = self._records(type_, choices, 0)
                records["constant"] = True
                # A term that is constant on the examples is not merged with that constant, as
                # their costs depend on the hole in opposite ways.
                self.tables[type_].append(records, values[:, None].repeat(len(self.examples), 1))

    def _records(self, type_: Type, choices: Any, inner: Any) -> np.ndarray:
        records = np.zeros(max(np.size(choices), np.size(inner)), RECORD)
        records["choice"], records["inner"], records["origin"] = choices, inner, -1
        records["bits"] = self.space.bits(Hole("", type_, self.frame))[choices] + inner
        return records

    def costs(self, hole: Hole) -> np.ndarray:
        """Returns the cost in this hole of each entry of its type."""
        table, costs = self.tables[hole.type], self._costs.get(hole)
        # A table only grows, so the costs hold for as long as its length does.
        if costs is None or len(costs) < len(table.inner):
            costs = self._costs[hole] = self.space.bits(hole).take(table.choices) + table.inner
        return costs

    def cheapest(
        self, hole: Hole, most: int | None = None, bound: float = math.inf, among: Any = True
    ) -> tuple[np.ndarray, np.ndarray]:
        """Returns the cheapest entries for a hole where `among` is true, and their costs."""
        bits = self.costs(hole)
        (entries,) = (bits <= bound if among is True else (bits <= bound) & among).nonzero()
        entries = entries.take(bits.take(entries).argsort(kind="stable")[:most])
        return entries, bits.take(entries)

    def arguments(
        self, holes: Sequence[Hole], room: float, most: float = math.inf
    ) -> tuple[list[np.ndarray], np.ndarray]:
        """Returns each way to fill some holes within `room`, as an entry for each, and its cost."""
        least = list(map(self.space.least, holes))
        options = []
        for hole, own in zip(holes, least, strict=True):
            options.append(self.cheapest(hole, bound=room - sum(least) + own))
            if not len(options[-1][0]):
                return [], np.zeros(0)
        picks, spent = _combinations([bits for _, bits in options], room, most)
        return [
            entries.take(pick) for (entries, _), pick in zip(options, picks, strict=True)
        ], spent

    def term(self, type_: Type, entry: int) -> Term:
        """Returns the term of an entry."""
        key = type_, int(entry)
        if key not in self._terms:
            self._terms[key] = self._built(type_, self.tables[type_].records[entry])
            self._entries[self._terms[key]] = key
        return self._terms[key]

    def _built(self, type_: Type, record: Any) -> Term:
        if record["origin"] >= 0:
            return self.root.term(type_, record["origin"])
        if isinstance(choice := self.space.choices[record["choice"]], Term):
            return self._adopted[record["arguments"][0]] if choice == SHARED else choice
        entries = list(zip(choice.parameters, record["arguments"].tolist(), strict=False))
        if choice.body:
            source = self.term(*entries[1])
            return apply(choice.primitive, self.bodies[source].term(*entries[0]), source)
        return apply(choice.primitive, *(self.term(*entry) for entry in entries))

    def adopt(self, term: Term, type_: Type) -> None:
        """Adds the solution of a goal, so that other terms can use it like a named part."""
        if term not in self._adopted and term not in self._entries:
            records = self._records(type_, self.space.index[SHARED], 0)
            records["arguments"][:, 0] = len(self._adopted)
            self._adopted.append(term)
            codes = self.space.codebook.encode(self.scope(term), type_)
            self.tables[type_].merge(records, codes[None])

    def variants(self, term: Term, most: int) -> Iterator[Term]:
        """Yields the term with one part replaced by one of that part's `most` cheapest aliases."""
        for bank in dict.fromkeys([self, self.root]):
            if term in bank._entries:
                type_, entry = bank._entries[term]
                yield from (bank._built(type_, r) for r in bank.tables[type_].aliases(entry, most))
        for index, argument in enumerate(term.arguments):
            is_body = not index and term.primitive and term.primitive.has_body
            bank = self.bodies.get(term.arguments[1], self.root) if is_body else self
            yield from (term.with_argument(index, v) for v in bank.variants(argument, most))

    def body(self, production: Production, source: Term) -> "Bank":
        """Returns the bank for the body of an itemwise combinator over `source`."""
        if source not in self.bodies:
            frame = production.holes(self.frame)[0].frame
            self.bodies[source] = Bank(self.space, self.scope.items(source), frame, self.root)
        return self.bodies[source]

    def _lags(self, focus: Type) -> dict[Type, float]:
        """Returns the types in the order of a pass, each with how far it stays behind `focus`."""
        if (key := ("lags", focus)) in self.memo:
            return self.memo[key]
        given = max(1, *(type_.depth for type_ in self.space.grammar.inputs.values()))
        given = self.frame.variables[0][1].depth if self.frame.variables else given
        # Lists are slow to make, so those deeper than what is given or wanted lag behind.
        lags = {
            type_: _STRIDE * ((type_ != focus) + max(type_.depth - max(focus.depth, given), 0))
            for type_ in sorted(self.space.grammar.productions, key=lambda t: (t == BOOL, -t.depth))
        }
        if self.root is self and focus.depth:
            lags |= {t: lag - _STRIDE for t, lag in lags.items() if t not in (focus, BOOL)}
        lags |= {t: lag for t, lag in self.space.grammar.signature.lags if t != focus}
        return self.memo.setdefault(key, lags)

    def grow(self, level: float, focus: Type) -> None:
        """Enumerates the type `focus` up to a cost, and the others as far as it may need them."""
        lags = self._lags(focus)
        for type_ in [type_ for type_ in self._unused.values() if type_ not in lags]:
            self._grow(type_, level)  # No primitive gives this type, so it has only variables.
        for stride in reversed(range(max(math.ceil(level / _STRIDE) - 1, 1))):
            for type_, lag in lags.items():
                self._grow(type_, level - lag - _STRIDE * stride)

    def _grow(self, type_: Type, level: float) -> None:
        table, space = self.tables[type_], self.space
        if level < table.level + 1 or not len(self.examples):
            return
        table.level, made = level, list(self._leaves(type_, level))
        for production, choice, bits, least in space.productions(type_, self.frame):
            if least > level or space.budget.exhausted:
                break
            if not production.primitive.enumerated:
                continue
            if not production.body:
                made += self._applications(production, choice, level - bits)
            elif production.primitive.form == "itemwise" and self.root is self:
                made += self._bodies(production, choice, level - bits)
        if made:
            records, codes = (
                concatenated([r for r, _ in made]),
                np.concatenate([c for _, c in made]),
            )
            # A term with no value on most rows is seldom of use, even as a conditional's branch.
            least = 1 if space.grammar.signature.sparse else codes.shape[1] / 2
            useful = (codes != UNDEFINED).sum(axis=1) >= least
            if type_.depth:
                useful &= space.codebook.lengths(codes).max(axis=1) <= space.limit
            table.merge(records[useful], codes[useful])
            space.spend(calls=2, cells=codes.size)

    def _leaves(self, type_: Type, level: float) -> Iterator[_Made]:
        """Yields the variables and, in a body, the closed terms that are now within reach."""
        for term in [term for term, its_type in self._unused.items() if its_type == type_]:
            records = self._records(type_, self.space.index[term], 0)
            if records["bits"][0] <= level + _STRIDE:
                del self._unused[term]
                yield records, self.space.codebook.encode(self.scope(term), type_)[None]
        if self.root is self or not len(closed := self.root.tables[type_]):
            return
        records = self._records(type_, closed.records["choice"], closed.records["inner"])
        records["origin"], records["constant"] = np.arange(len(closed)), closed.records["constant"]
        reach, (count,) = self._tried.get(type_, (0, [0]))
        self._tried[type_] = level, [len(closed)]
        is_new = (records["bits"] > reach) | (records["origin"] >= count)
        plain = np.flatnonzero(is_new & (records["bits"] <= level) & ~records["constant"])
        if len(plain):
            yield records[plain], closed.codes[plain][:, self.examples]
        if not count:
            constants = np.flatnonzero(records["constant"])
            self.tables[type_].append(records[constants], closed.codes[constants][:, self.examples])

    def _untried(self, key: Any, room: float, spent: np.ndarray, picks: list, sizes: list) -> Any:
        """Returns which picks the last pass lacked the room or the arguments for."""
        old_room, old_sizes = self._tried.get(key, (-math.inf, sizes))
        self._tried[key] = room, sizes
        untried = spent > old_room
        for pick, old_size, size in zip(picks, old_sizes, sizes, strict=True):
            if size > old_size:
                untried |= pick >= old_size
        return untried

    def _applications(self, production: Production, choice: int, room: float) -> Iterator[_Made]:
        holes, space = production.holes(self.frame), self.space
        picks, spent = self.arguments(holes, room)
        if not len(spent):
            return
        tables = [self.tables[hole.type] for hole in holes]
        wanted = self._untried(production, room, spent, picks, list(map(len, tables)))
        # A body copies its closed terms from the top level, where no constants are combined.
        if self.root is not self or not production.result.depth:
            varying = [table.varies.take(pick) for table, pick in zip(tables, picks, strict=True)]
            wanted &= functools.reduce(operator.or_, varying)
        (chosen,), size = wanted.nonzero(), max(_CELLS_AT_ONCE // space.cells(self.scope), 1)
        for start in range(0, len(chosen), size):
            part = chosen[start : start + size]
            records, arguments = self._records(production.result, choice, spent.take(part)), []
            for index, (table, pick) in enumerate(zip(tables, picks, strict=True)):
                records["arguments"][:, index] = entries = pick.take(part)
                arguments.append(table.codes.take(entries, axis=0))
            yield records, space.codebook.apply(production, arguments)
            if not space.spend(calls=2, cells=arguments[0].size):
                return

    def _bodies(self, production: Production, choice: int, room: float) -> Iterator[_Made]:
        (body_hole, source_hole), space = production.holes(self.frame), self.space
        # Two maps in a row are one map, and likewise for filters.
        others = self.tables[source_hole.type].records["choice"] != choice
        sources = self.cheapest(source_hole, _SOURCES, room - space.least(body_hole), others)
        for source, source_bits in zip(*(array.tolist() for array in sources), strict=True):
            bank = self.body(production, self.term(source_hole.type, source))
            bank.grow(room - source_bits, body_hole.type)
            entries, bits = bank.cheapest(body_hole, bound=room - source_bits)
            table = bank.tables[body_hole.type]
            key, spent = (production, source), bits + source_bits
            wanted = self._untried(key, room, spent, [entries], [len(table)])
            if not wanted.any() or space.budget.exhausted:
                continue
            records = self._records(production.result, choice, spent[wanted])
            records["arguments"][:, 0], records["arguments"][:, 1] = entries[wanted], source
            scope = self.scope.items(self.term(source_hole.type, source))
            bodies = space.codebook.decode(table.codes[entries[wanted]])
            values = scope.combine(production.primitive, bodies)
            codes = space.codebook.encode(values, production.result)
            yield records, codes.reshape(len(records), -1)
            space.spend(calls=1, items=2 * len(values) + len(bodies) * len(bank.examples) / 8)
