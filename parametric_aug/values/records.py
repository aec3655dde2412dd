"""Records: values with a fixed set of fields, each of its own kind.

They are dicts that all have the same keys, tuples of unlike items, and dataclasses.
"""

import dataclasses
import functools
import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from parametric_aug.examples import Tokens, Value
from parametric_aug.inputs.model import Fitting, InputModel
from parametric_aug.values.frozen import FrozenDict, fields_of, instance_with
from parametric_aug.values.kind import Kind
from parametric_aug.values.models.records import RecordModel, VariantModel
from parametric_aug.values.types import Type, record_of, type_of_class


class Records(Kind):
    """What the three forms of record share. `fields` has the kind of each field, by its key."""

    fields: dict[Any, Kind]
    has_siblings = False
    """Whether another class can stand in its place, as among the nodes of a tree."""

    @property
    def parts(self) -> Sequence[Kind]:  # type: ignore[override]
        return list(self.fields.values())

    def fields_or_none(self, value: Any) -> Mapping[Any, Any] | None:
        """Returns the fields of a value by key, or `None` if it has another form."""
        raise NotImplementedError

    def from_fields(self, items: Sequence[Any]) -> Value:
        """Returns the frozen record that has these items in its fields, in their order."""
        raise NotImplementedError

    @property
    def arguments(self) -> list[Any]:
        """The fields from which a record is built. A dataclass may work others out itself."""
        return list(self.fields)

    def construct(self, *items: Any) -> Value:
        """Returns the record that a program builds from a frozen value for each of `arguments`."""
        return self.from_fields(items)

    def field(self, value: Value, key: Any) -> Value:
        """Returns one field of a frozen record."""
        return value[key]

    def try_construct(self, items: Sequence[Any]) -> Value | None:
        """Returns the record of made-up items, or `None` if the user's class refuses them."""
        return self.from_fields(items)

    def access(self, key: Any) -> str:
        """Returns the Python that follows a record to give one field."""
        return f"[{key!r}]"

    def display(self, items: Sequence[str], name_of: Callable[[type], str]) -> str:
        """Returns the Python that builds a record from an expression for each field."""
        raise NotImplementedError

    def items(self, value: Any) -> list[Any]:
        """The inverse of `from_fields`. A value with other fields raises `TypeError`."""
        found = self.fields_or_none(value)
        if found is None or found.keys() != self.fields.keys():
            raise self.refusal(value)
        return [found[key] for key in self.fields]

    def _each(self, method: str, *values: Any) -> list[Any]:
        """Calls a method of each field's kind on that field of some records."""
        rows = zip(self.parts, *map(self.items, values), strict=True)
        return [getattr(kind, method)(*items) for kind, *items in rows]

    def freeze(self, value: Any) -> Value:
        return self.from_fields(self._each("freeze", value))

    def give(self, value: Value) -> Any:
        return self.from_fields(self._each("give", value))

    def to_json(self, value: Value) -> Any:
        return self._each("to_json", value)

    def from_json(self, stored: Any) -> Value:
        return self.from_fields([k.from_json(v) for k, v in zip(self.parts, stored, strict=True)])

    def same(self, answer: Value, label: Value) -> bool:
        return all(self._each("same", answer, label))

    def spell(self, value: Value) -> Tokens:
        return tuple(itertools.chain.from_iterable(self._each("spell", value)))

    def pricing(self, labels: Sequence[Value]) -> Callable[[Value], float]:
        rows = list(map(self.items, labels))
        prices = [kind.pricing([row[at] for row in rows]) for at, kind in enumerate(self.parts)]
        return lambda label: sum(p(v) for p, v in zip(prices, self.items(label), strict=True))

    def size(self, value: Value) -> int:
        """Returns the length of its longest list."""
        fields = zip(self.parts, self.items(value), strict=True)
        return max((kind.size(item) for kind, item in fields if kind.parts), default=1)

    def lists_in(self, value: Value) -> Iterator[tuple]:
        return itertools.chain.from_iterable(self._each("lists_in", value))

    def model(self, values: Sequence[Value], fitting: Fitting) -> InputModel:
        return RecordModel.fit(self, values, fitting)


class DictRecords(Records):
    """Dicts that all have the same strings as keys, such as the arguments of a function."""

    name = "record"

    def __init__(self, fields: dict[str, Kind]) -> None:
        self.fields = fields
        self.type = record_of({key: kind.type for key, kind in fields.items()})

    def __str__(self) -> str:
        return f"a dict with the keys {', '.join(map(repr, self.fields))}"

    def settings(self) -> dict[str, Any]:
        return {"fields": self.fields}

    def fields_or_none(self, value: Any) -> Mapping[Any, Any] | None:
        return value if isinstance(value, dict) else None

    def from_fields(self, items: Sequence[Any]) -> Value:
        return FrozenDict(zip(self.fields, items, strict=True))

    def give(self, value: Value) -> Any:
        return dict(super().give(value))

    def display(self, items: Sequence[str], name_of: Callable[[type], str]) -> str:
        entries = (f"{key!r}: {item}" for key, item in zip(self.fields, items, strict=True))
        return f"{{{', '.join(entries)}}}"


class TupleRecords(Records):
    """Tuples of one length whose places hold unlike things, such as a name and an age."""

    name = "tuple"

    def __init__(self, places: Sequence[Kind], as_tuples: bool = True) -> None:
        self.fields, self.as_tuples = dict(enumerate(places)), as_tuples
        self.type = Type("tuple", tuple(kind.type for kind in places))

    def __str__(self) -> str:
        return f"a tuple of {', then '.join(map(str, self.parts))}"

    def settings(self) -> dict[str, Any]:
        return {"places": self.parts, "as_tuples": self.as_tuples}

    def fields_or_none(self, value: Any) -> Mapping[Any, Any] | None:
        return dict(enumerate(value)) if isinstance(value, list | tuple) else None

    def from_fields(self, items: Sequence[Any]) -> Value:
        return tuple(items)

    def give(self, value: Value) -> Any:
        return super().give(value) if self.as_tuples else list(super().give(value))

    def display(self, items: Sequence[str], name_of: Callable[[type], str]) -> str:
        return ("({},)" if self.as_tuples else "[{}]").format(", ".join(items))


class ClassRecords(Records):
    """The instances of one dataclass. They have the type of their `Variants`."""

    name = "class"

    def __init__(self, cls: type, type_: Type, has_siblings: bool) -> None:
        self.cls, self.type, self.fields, self.has_siblings = cls, type_, {}, has_siblings
        self.family: Mapping[type, ClassRecords] = {}

    def __str__(self) -> str:
        return f"a {self.cls.__name__}"

    def fields_or_none(self, value: Any) -> Mapping[Any, Any] | None:
        return fields_of(value) if type(value) is self.cls else None

    def from_fields(self, items: Sequence[Any]) -> Value:
        return instance_with(self.cls, dict(zip(self.fields, items, strict=True)))

    @property
    def arguments(self) -> list[Any]:
        return [field.name for field in dataclasses.fields(self.cls) if field.init]

    def construct(self, *items: Any) -> Value:
        named = zip(self.arguments, items, strict=True)
        return self.take(self.cls(**{key: self.fields[key].give(item) for key, item in named}))

    def try_construct(self, items: Sequence[Any]) -> Value | None:
        named = dict(zip(self.fields, items, strict=True))
        try:
            return self.construct(*map(named.get, self.arguments))
        except Exception:  # Its `__post_init__` may refuse in any way.
            return None

    def field(self, value: Value, key: Any) -> Value:
        """Also reads a field of this name and type in any other class of the family."""
        if self.family[type(value)].fields[key].type != self.fields[key].type:
            raise self.refusal(value)
        return getattr(value, key)

    def access(self, key: Any) -> str:
        return f".{key}"

    def display(self, items: Sequence[str], name_of: Callable[[type], str]) -> str:
        entries = (f"{key}={item}" for key, item in zip(self.arguments, items, strict=True))
        return f"{name_of(self.cls)}({', '.join(entries)})"


class Variants(Kind):
    """Dataclasses that can stand in for each other, as the nodes of a tree do. Often it has one.

    A field may hold the same `Variants` again, so the fields are filled in after it is made.

    Attributes:
        records: the kind of each class.
    """

    name = "variants"

    def __init__(self, classes: Sequence[type]) -> None:
        self.type = type_of_class(classes[0])
        self.records = {cls: ClassRecords(cls, self.type, len(classes) > 1) for cls in classes}
        self.parts = list(self.records.values())
        for record in self.records.values():
            record.family = self.records

    def __str__(self) -> str:
        return " or ".join(map(str, self.parts))

    def _record(self, value: Any) -> ClassRecords:
        if type(value) not in self.records:
            raise self.refusal(value)
        return self.records[type(value)]

    def freeze(self, value: Any) -> Value:
        return self._record(value).freeze(value)

    def give(self, value: Value) -> Any:
        return self._record(value).give(value)

    def to_json(self, value: Value) -> Any:
        return [list(self.records).index(type(value)), *self._record(value).to_json(value)]

    def from_json(self, stored: Any) -> Value:
        return self.parts[stored[0]].from_json(stored[1:])

    def same(self, answer: Value, label: Value) -> bool:
        return type(answer) is type(label) and self._record(label).same(answer, label)

    def spell(self, value: Value) -> Tokens:
        name = (type(value).__name__,) * (len(self.records) > 1)
        return name + self._record(value).spell(value)

    def pricing(self, labels: Sequence[Value]) -> Callable[[Value], float]:
        @functools.cache  # A tree has no end of levels, so each is priced when a label reaches it.
        def price_of(cls: Any) -> Callable[[Value], float]:
            return self.records[cls].pricing([label for label in labels if type(label) is cls])

        return lambda label: price_of(label.__class__)(label)

    def size(self, value: Value) -> int:
        return self._record(value).size(value) if len(self.records) == 1 else 1

    def lists_in(self, value: Value) -> Iterator[tuple]:
        return self._record(value).lists_in(value)

    def model(self, values: Sequence[Value], fitting: Fitting) -> InputModel:
        return VariantModel.fit(self, values, fitting)
