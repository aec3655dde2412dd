"""The models of records, which are built from their fields' models and the relations among them."""

import itertools
import operator
import random
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from parametric_aug.examples import Value
from parametric_aug.inputs.model import Fitting, InputModel
from parametric_aug.inputs.text.relations import FunctionFinder
from parametric_aug.values.frozen import is_dataclass_instance, parts_of
from parametric_aug.values.models.cells import RowModel
from parametric_aug.values.types import INT

if TYPE_CHECKING:
    from parametric_aug.values.records import Records, Variants

_ENOUGH = 4
"""A relation between fields must hold in at least so many examples."""

_MAX_LEVELS = 12
"""A drawn tree is given up at this depth."""


def _measure(item: Any) -> int:
    return item if isinstance(item, int) else len(item)


class _Bound(NamedTuple):
    """A comparison of an integer or a list's length with another list's length, by their places."""

    first: int
    comparison: Callable[[int, int], bool]
    second: int

    def holds(self, items: Sequence[Any]) -> bool:
        return self.comparison(_measure(items[self.first]), _measure(items[self.second]))


class _Overlap(NamedTuple):
    """The share of one field's items that are also in a list, as a key is in what it searches."""

    source: int
    target: int
    share: float


def _bounds(kind: "Records", rows: Sequence[list]) -> Iterator[_Bound]:
    """Yields the strongest comparison of each two fields that holds in every example."""
    lists = [at for at, part in enumerate(kind.parts) if part.type.depth]
    integers = [at for at, part in enumerate(kind.parts) if part.type == INT]
    for first, second in itertools.product(integers + lists, lists if len(rows) >= _ENOUGH else ()):
        if first in integers:
            comparisons = [operator.eq, operator.lt, operator.le]
        else:
            comparisons = [operator.eq] * (first < second)
        bounds = (_Bound(first, comparison, second) for comparison in comparisons)
        yield from itertools.islice((b for b in bounds if all(map(b.holds, rows))), 1)


def _shared(rows: Sequence[list], others: Sequence[list], source: int, target: int) -> float:
    """Returns the share of the target's items, in `rows`, that the source holds in `others`."""
    found = [
        item in other[source]
        for row, other in zip(rows, others, strict=True)
        for item in (row[target] if isinstance(row[target], tuple) else [row[target]])
    ]
    return sum(found) / max(len(found), 1)


def _overlaps(kind: "Records", rows: Sequence[list]) -> Iterator[_Overlap]:
    """Yields how much more two fields share within an example than between two examples."""
    types = [part.type for part in kind.parts]
    for source, target in itertools.permutations(range(len(types)), 2):
        if types[source].depth != 1 or types[source].item.arguments:
            continue
        if types[target] == types[source].item or (
            types[target] == types[source] and source < target
        ):
            within = _shared(rows, rows, source, target)
            by_chance = _shared(rows, [*rows[1:], rows[0]], source, target)
            if within > by_chance + 1 / _ENOUGH:
                yield _Overlap(source, target, (within - by_chance) / (1 - by_chance))


@dataclass(eq=False)
class RecordModel(InputModel):
    """A distribution of records.

    Attributes:
        kind: opens and joins them.
        cells: the places of the fields that hold single values.
        row: draws those together, as they may depend on each other.
        others: the model of each other field, by its place.
        bounds: comparisons of lengths that hold in every example.
        overlaps: fields that share items.
    """

    given: Sequence[Value]
    kind: "Records"
    cells: Sequence[int]
    row: RowModel | None
    others: dict[int, InputModel]
    bounds: Sequence[_Bound]
    overlaps: Sequence[_Overlap]

    @classmethod
    def fit(cls, kind: "Records", records: Sequence[Value], fitting: Fitting) -> Self:
        """Returns the model of some records."""
        rows, parts = list(map(kind.items, records)), list[Any](kind.parts)
        cells = [at for at, part in enumerate(parts) if not part.parts]
        singles = [tuple(row[at] for at in cells) for row in rows]
        row = RowModel(singles, [parts[at] for at in cells]) if cells else None
        others = {
            at: part.model([row[at] for row in rows], fitting)
            for at, part in enumerate(parts)
            if part.parts
        }
        relations = list(_bounds(kind, rows)), list(_overlaps(kind, rows))
        return cls(records, kind, cells, row, others, *relations)

    def _length_of(self, at: int, template: Value, length: int | None) -> int | None:
        """Returns a field's length in the template, whose longest lists are brought to `length`."""
        own, longest = (
            self.kind.parts[at].size(self.kind.items(template)[at]),
            self.kind.size(template),
        )
        if length is None:
            return own if self.kind.parts[at].type.depth else None
        return length if own == longest else min(own, length)

    def one(self, rng: random.Random, length: int | None) -> Value | None:
        template, items = rng.choice(self.given), list[Any]([None] * len(self.kind.parts))
        for at, model in self.others.items():
            items[at] = model.one(rng, self._length_of(at, template, length))
        if self.row and (singles := self.row.one(rng, None)):
            for at, value in zip(self.cells, singles, strict=True):
                items[at] = value
        if any(item is None for item in items):
            return None
        self._impose(rng, items)
        record = (
            self.kind.try_construct(items) if all(b.holds(items) for b in self.bounds) else None
        )
        return record if record is not None and length in (None, self.kind.size(record)) else None

    def _impose(self, rng: random.Random, items: list[Any]) -> None:
        """Makes the relations hold that independent draws would seldom meet."""
        for first, comparison, second in self.bounds:
            if comparison is operator.eq and first in self.cells:
                items[first] = len(items[second])
        for source, target, share in self.overlaps:
            if not items[source]:
                continue
            if target in self.cells:
                items[target] = rng.choice(items[source]) if rng.random() < share else items[target]
                continue
            spare = [v for v in dict.fromkeys(items[source]) if v not in items[target]]
            rng.shuffle(spare)
            mixed = [spare.pop() if spare and rng.random() < share else v for v in items[target]]
            is_sorted = getattr(self.others[target], "ascends", False)
            items[target] = tuple(sorted(mixed) if is_sorted else mixed)

    def is_familiar(self, x: Value) -> bool:
        items = self.kind.items(x)
        if not all(bound.holds(items) for bound in self.bounds):
            return False
        found = [model.is_familiar(items[at]) for at, model in self.others.items()]
        if self.row:
            found.append(self.row.is_familiar(tuple(items[at] for at in self.cells)))
        return all(found)

    def stranger(self, rng: random.Random, x: Value) -> Value:
        if not (items := self.kind.items(x)):
            return x
        if (at := rng.randrange(len(items))) in self.others:
            items[at] = self.others[at].stranger(rng, items[at])
        elif self.row:
            singles = self.row.stranger(rng, tuple(items[place] for place in self.cells))
            for place, value in zip(self.cells, singles, strict=True):
                items[place] = value
        return self.kind.try_construct(items) or x

    def for_new_rows(self, find: FunctionFinder, outputs: Sequence[str]) -> Self:
        others = {at: model.for_new_rows(find, outputs) for at, model in self.others.items()}
        return replace(self, row=self.row and self.row.for_new_rows(find, outputs), others=others)

    def names_someone(self, text: str) -> bool:
        return any(m.names_someone(text) for m in (self.row, *self.others.values()) if m)

    def describe(self) -> str:
        keys = list(self.kind.fields)
        texts = dict(zip(self.cells, self.row.describe_each() if self.row else (), strict=True))
        texts |= {at: model.describe() for at, model in self.others.items()}
        return f"({'; '.join(f'{key}: {texts[at]}' for at, key in enumerate(keys))})"


def _instances(value: Value) -> Iterator[Value]:
    """Yields the dataclasses in a value, at any depth."""
    if is_dataclass_instance(value):
        yield value
    for part in parts_of(value) or ():
        yield from _instances(part)


@dataclass(eq=False)
class _Nodes:
    """What all the levels of a tree share.

    Attributes:
        models: the model of each class, which is fitted to its instances at every level.
        level: how many calls are under way, each inside the last.
        for_new_rows: the same for a training set, once it has been asked for.
    """

    models: dict[type, InputModel] = field(default_factory=dict)
    level: int = 0
    for_new_rows: "_Nodes | None" = None


@dataclass(eq=False)
class VariantModel(InputModel):
    """A distribution of dataclasses in one place. It picks a class as often as the examples do."""

    given: Sequence[Value]
    nodes: _Nodes

    @classmethod
    def fit(cls, kind: "Variants", instances: Sequence[Value], fitting: Fitting) -> Self:
        """Returns the model of some instances. They hold all the deeper ones that it will need."""
        key = kind, frozenset(i for top in instances for i in _instances(top))
        outer = (
            nodes for (k, held), nodes in fitting.trees.items() if k is kind and key[1] <= held
        )
        if (nodes := next(outer, None)) is None:
            nodes = fitting.trees[key] = _Nodes()
            by_class = defaultdict(list)
            for instance in (i for top in instances for i in _instances(top)):
                by_class[type(instance)].append(instance)
            for member, record in kind.records.items():
                if by_class[member]:
                    nodes.models[member] = record.model(by_class[member], fitting)
        return cls(instances, nodes)

    def _inside(self, call: Callable[[], Any], otherwise: Any, most: int) -> Any:
        """Makes a call that may come back to this model, unless `most` are under way already."""
        if self.nodes.level >= most:
            return otherwise
        self.nodes.level += 1
        try:
            return call()
        finally:
            self.nodes.level -= 1

    def one(self, rng: random.Random, length: int | None) -> Value | None:
        model = self.nodes.models[type(rng.choice(self.given))]
        if len(self.nodes.models) > 1:  # A tree has no length.
            if length not in (None, 1):
                return None
            length = None
        return self._inside(lambda: model.one(rng, length), None, _MAX_LEVELS)

    def is_familiar(self, x: Value) -> bool:
        model = self.nodes.models.get(type(x))
        return model is not None and model.is_familiar(x)

    def stranger(self, rng: random.Random, x: Value) -> Value:
        return self.nodes.models[type(x)].stranger(rng, x)

    def for_new_rows(self, find: FunctionFinder, outputs: Sequence[str]) -> Self:
        if self.nodes.for_new_rows is None:
            self.nodes.for_new_rows = new = _Nodes()
            for member, model in self.nodes.models.items():
                new.models[member] = model.for_new_rows(find, outputs)
        return replace(self, nodes=self.nodes.for_new_rows)

    def names_someone(self, text: str) -> bool:
        models = self.nodes.models.values()
        return self._inside(lambda: any(m.names_someone(text) for m in models), False, 1)

    def describe(self) -> str:
        models = self.nodes.models.items()
        return self._inside(lambda: " or ".join(f"{c.__name__}{m}" for c, m in models), "again", 1)
