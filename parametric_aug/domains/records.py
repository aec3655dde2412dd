"""Primitives that read the fields of the examples' records, and that build such records.

They are made for each task from its kinds, so a dict's keys or a user's dataclass need no code.
"""

import functools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from parametric_aug.synthesis.primitives import Primitive
from parametric_aug.synthesis.terms import INPUT, Term, apply
from parametric_aug.values.kind import Kind
from parametric_aug.values.recognition import Kinds
from parametric_aug.values.records import ClassRecords, Records, Variants
from parametric_aug.values.types import Type

_FIELD_BITS, _RECORD_BITS, _NODE_BITS = 1.0, -1.0, 2.0
"""A function of a record mostly reads its fields, and one that gives a record mostly builds it. A
node of a tree is more often passed on than built."""


def _name(kind: Records) -> str:
    return kind.cls.__qualname__ if isinstance(kind, ClassRecords) else str(kind.type)


class _OfRecords(Primitive):
    """A primitive for one kind of record. It takes and gives values in the frozen form."""

    kind: Records

    def __post_init__(self) -> None:
        super().__post_init__()
        self._freeze = lambda value: value


class _Getter(_OfRecords):
    reads_record = True

    def __init__(self, kind: Records, key: Any) -> None:
        def get(record: Any) -> Any:
            return kind.field(record, key)

        self.kind, self.key = kind, key
        name, result = f"{_name(kind)}.{key}", kind.fields[key].type
        super().__init__(name, get, (kind.type,), result, bits=_FIELD_BITS)

    def __reduce__(self) -> Any:
        return _getter, (self.kind, self.key)

    def written(self, arguments: Sequence[str], name_of: Callable[[type], str]) -> str:
        return arguments[0] + self.kind.access(self.key)


class _Builder(_OfRecords):
    builds_record = True

    def __init__(self, kind: Records) -> None:
        def build(*items: Any) -> Any:
            return kind.construct(*items)

        self.kind = kind
        types = tuple(kind.fields[key].type for key in kind.arguments)
        traits: dict[str, Any] = {"inverted": True, "enumerated": False}
        traits["bits"] = _NODE_BITS if kind.has_siblings else _RECORD_BITS
        super().__init__(f"new {_name(kind)}", build, types, kind.type, undo=kind.items, **traits)

    def __reduce__(self) -> Any:
        return _builder, (self.kind,)

    def arguments_for(self, value: Any) -> tuple | None:
        fields = self.kind.fields_or_none(value)
        return fields and tuple(fields[key] for key in self.kind.arguments)  # type: ignore[return-value]

    def written(self, arguments: Sequence[str], name_of: Callable[[type], str]) -> str:
        kinds = (self.kind.fields[key] for key in self.kind.arguments)
        items = [kind.python(item) for kind, item in zip(kinds, arguments, strict=True)]
        return self.kind.display(items, name_of)


@functools.lru_cache(maxsize=2**12)
def _getter(kind: Records, key: Any) -> Primitive:
    return _Getter(kind, key)


@functools.lru_cache(maxsize=2**10)
def _builder(kind: Records) -> Primitive:
    return _Builder(kind)


def _records(kind: Kind) -> list[Records]:
    return [part for part in kind.walk() if isinstance(part, Records)]


def record_primitives(kinds: Kinds) -> list[Primitive]:
    """Returns what reads each field of the inputs' records, and what builds outputs and trees."""
    getters: dict[tuple, Primitive] = {}  # One serves every class of a family that has the field.
    for kind in _records(kinds.input):
        for key, part in kind.fields.items():
            getters.setdefault((kind.type, key, part.type), _getter(kind, key))
    nodes = [kind for kind in _records(kinds.input) if kind.has_siblings]
    builders = [_builder(kind) for kind in _records(kinds.output) + nodes if kind.arguments]
    return list({member.name: member for member in [*getters.values(), *builders]}.values())


def arguments_of(kind: Kind, term: Term = INPUT) -> Iterator[tuple[Term, Type]]:
    """Yields the term and the type of each field of the input, and of the fields in those."""
    if isinstance(kind, Variants) and len(kind.parts) == 1:
        is_tree = any(kind in part.walk() for part in kind.parts[0].parts)
        kind = kind if is_tree else kind.parts[0]
    for key, part in kind.fields.items() if isinstance(kind, Records) else ():
        yield (field := apply(_getter(kind, key), term)), part.type
        yield from arguments_of(part, field)
