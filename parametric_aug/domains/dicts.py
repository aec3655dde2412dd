"""`DICTS`: primitives on dicts whose keys vary. `records.py` has those for fixed keys."""

from collections.abc import Collection, Mapping, Sequence

from parametric_aug.synthesis.dsl import DSL, Subject
from parametric_aug.synthesis.primitives import primitive
from parametric_aug.values.types import A, B, Type


@primitive(inline=True)
def keys_of(table: Mapping[A, B]) -> Sequence[A]:
    return list(table)


@primitive(inline=True)
def values_of(table: Mapping[A, B]) -> Sequence[B]:
    return list(table.values())


@primitive(inline=True)
def value_at(table: Mapping[A, B], key: A) -> B:
    return table[key]


@primitive(inline=True, enumerated=False, inverted=True)
def dict_from(keys: Sequence[A], values: Sequence[B]) -> Mapping[A, B]:
    return dict(zip(keys, values, strict=True))


@dict_from.inverse
def _entries(table: Mapping[A, B]) -> tuple[list[A], list[B]]:
    return list(table), list(table.values())


class _Dicts(Subject):
    def joins(self, types: Collection[Type]) -> bool:
        return any(type_.name == "dict" for type_ in types)


DICTS = DSL((keys_of, values_of, value_at, dict_from), subject=_Dicts())
