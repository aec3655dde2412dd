"""`DICTS`: primitives on dicts whose keys vary. `records.py` has those for fixed keys."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from parametric_aug.synthesis.constants import Constants
from parametric_aug.synthesis.dsl import DSL, Subject
from parametric_aug.synthesis.primitives import primitive
from parametric_aug.values.frozen import parts_of
from parametric_aug.values.noise import Dataset
from parametric_aug.values.types import STR, A, B, Type

_MAX_KEYS = 12
"""How many keys are enumerated as constants."""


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


class _Keys(Constants):
    """The strings that are keys in several inputs, as the name of an optional field is."""

    def __init__(self, data: Dataset) -> None:
        super().__init__(data)
        counts = Counter(key for x, _ in data.pairs for key in _string_keys(x))
        self.values = {STR: [key for key, count in counts.most_common(_MAX_KEYS) if count > 1]}
        self.signature = self.signature._replace(kinds=((STR, ("#key",)),) * bool(counts))

    def chances(self, value: Any, type_: Type) -> dict[str, float]:
        keys = self.values[STR]
        return {"#key": 1 / len(keys)} if value in keys else {}


def _string_keys(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        yield from (key for key in value if isinstance(key, str))
    for part in parts_of(value) or ():
        yield from _string_keys(part)


class _Dicts(Subject):
    def joins(self, types: Collection[Type]) -> bool:
        return any(type_.name == "dict" for type_ in types)


DICTS = DSL((keys_of, values_of, value_at, dict_from), constants=_Keys, subject=_Dicts())
