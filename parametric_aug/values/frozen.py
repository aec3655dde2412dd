"""The frozen form in which the engine holds values, so that they can be hashed and never change.

A list is a tuple, a dict is a `FrozenDict`, and a dataclass holds frozen values in its fields.
"""

import dataclasses
import datetime
import math
import numbers
import reprlib
import zoneinfo
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NoReturn

import numpy as np

from parametric_aug.examples import Value

MAX_DEPTH = 50
"""How deeply a value may nest."""

_ACCEPTED = (
    "a value is an integer, a finite float, a Boolean, a string or a date, or a list, a tuple, a "
    "dict or a frozen dataclass of those"
)
_ALWAYS_VALID = frozenset({int, str, bool})

_printer = reprlib.Repr()
_printer.maxstring = _printer.maxother = 80
_printer.maxlist = _printer.maxtuple = _printer.maxdict = 12
abridged = _printer.repr
"""Returns a `repr` that is short enough for an error message."""


class FrozenDict(dict):
    """A dict that can be hashed. It equals any dict with the same items."""

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))

    def __reduce__(self) -> Any:
        return FrozenDict, (dict(self),)

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise TypeError("this dict belongs to a theory; copy it with dict(...) to change it")

    __setitem__ = __delitem__ = __ior__ = _refuse  # type: ignore[assignment]
    clear = pop = popitem = setdefault = update = _refuse  # type: ignore[assignment]


def is_dataclass_instance(value: Any) -> bool:
    """Whether a value is an instance of a dataclass."""
    return hasattr(type(value), "__dataclass_fields__")


def fields_of(instance: Any) -> dict[str, Any]:
    """Returns the fields of a dataclass by name."""
    return {field.name: getattr(instance, field.name) for field in dataclasses.fields(instance)}


def instance_with(cls: type, fields: Mapping[str, Any]) -> Any:
    """Returns a dataclass with just these fields. Its `__post_init__` has run on them already."""
    instance: Any = object.__new__(cls)
    for name, value in fields.items():
        object.__setattr__(instance, name, value)
    return instance


def checked(value: Any, depth: int = 0) -> Any:
    """Returns a copy of a user's value, with Python's own values in place of NumPy's and JAX's.

    Raises:
        TypeError: it is, or holds, something that is no value. The message shows it.
        ValueError: it is nested too deeply.

    >>> checked({"xs": np.arange(2), "rate": np.float32(0.5)})
    {'xs': [0, 1], 'rate': 0.5}
    """
    if type(value) in _ALWAYS_VALID:
        return value
    if depth > MAX_DEPTH:
        raise ValueError(f"a value is nested more than {MAX_DEPTH} deep")
    if hasattr(value, "tolist"):
        return checked(_from_array(value), depth + 1)
    if isinstance(value, Sequence | Iterator) and not isinstance(value, str | bytes | bytearray):
        items = list(value)
        if not _ALWAYS_VALID.issuperset(map(type, items)):
            items = [checked(item, depth + 1) for item in items]
        return tuple(items) if isinstance(value, tuple) else items
    if isinstance(value, Mapping):
        return {checked(k, depth + 1): checked(v, depth + 1) for k, v in value.items()}
    if is_dataclass_instance(value):
        if not value.__dataclass_params__.frozen:
            raise TypeError(f"{abridged(value)} can be changed; declare it with frozen=True")
        compared = (field.compare for field in dataclasses.fields(value))
        if not value.__dataclass_params__.eq or not all(compared):
            raise TypeError(
                f"{abridged(value)} is not compared by all its fields; leave out eq=False and "
                "compare=False"
            )
        fields = {name: checked(field, depth + 1) for name, field in fields_of(value).items()}
        return instance_with(type(value), fields)
    return _checked_scalar(value)


def _from_array(array: Any) -> Any:
    """Returns an array or a series as Python values. `tolist` alone would lose their meaning."""
    labels = list(array.index) if hasattr(array, "to_dict") else []
    if labels and all(isinstance(label, str) for label in labels):
        return array.to_dict()  # A row of a pandas frame.
    if isinstance(array, np.ndarray | np.generic) and array.dtype.kind in "mM":
        is_fine = array.dtype.name.endswith(("[ns]", "[ps]"))
        coarse = array.astype("datetime64[us]") if is_fine and array.dtype.kind == "M" else array
        if array.dtype.kind == "m" or (coarse != array).any():
            raise TypeError(f"{abridged(array)} is no date to the microsecond: {_ACCEPTED}")
        return coarse.tolist()
    return array.tolist()


def date_as_text(day: datetime.date) -> str:
    """Returns ISO 8601, and then any named time zone in brackets, as RFC 9557 has it."""
    zone = getattr(getattr(day, "tzinfo", None), "key", None)
    return day.isoformat() + (f"[{zone}]" if zone else "")


def date_from_text(cls: Any, text: str) -> datetime.date:
    """The inverse of `date_as_text`. `cls` is `date` or `datetime`."""
    moment, _, zone = text.removesuffix("]").partition("[")
    day = cls.fromisoformat(moment)
    return day.astimezone(zoneinfo.ZoneInfo(zone)) if zone else day


def _checked_scalar(value: Any) -> Any:
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, numbers.Integral):
        return int(value)
    if isinstance(value, float) and math.isfinite(value):
        return float(value)
    # The `NaT` of pandas equals nothing, and Python has no room for its nanoseconds.
    if isinstance(value, datetime.date) and value == value and not getattr(value, "nanosecond", 0):
        cls = datetime.datetime if isinstance(value, datetime.datetime) else datetime.date
        return date_from_text(cls, date_as_text(value))
    raise TypeError(f"{abridged(value)} is not accepted: {_ACCEPTED}")


def frozen(value: Any) -> Value:
    """Returns a checked value in the frozen form.

    >>> frozen({"xs": [[1], [2]]})
    {'xs': ((1,), (2,))}
    """
    if isinstance(value, list | tuple):
        return tuple(value if _ALWAYS_VALID.issuperset(map(type, value)) else map(frozen, value))
    if isinstance(value, dict):
        return FrozenDict({key: frozen(item) for key, item in value.items()})
    if is_dataclass_instance(value):
        return instance_with(type(value), {k: frozen(v) for k, v in fields_of(value).items()})
    return value


def thawed(value: Value) -> Any:
    """Returns a frozen dict or dataclass as a user's function expects it, with lists in it.

    A field of a dataclass keeps its tuple unless its annotation speaks of a list.
    """
    if isinstance(value, dict):
        return {key: _with_lists(item) for key, item in value.items()}
    if is_dataclass_instance(value):
        fields = {}
        for field in dataclasses.fields(value):
            thaw = _with_lists if "list" in str(field.type).lower() else thawed
            fields[field.name] = thaw(getattr(value, field.name))
        return instance_with(type(value), fields)
    return tuple(map(thawed, value)) if isinstance(value, tuple) else value


def _with_lists(value: Value) -> Any:
    return list(map(_with_lists, value)) if isinstance(value, tuple) else thawed(value)


def parts_of(value: Any) -> tuple | None:
    """Returns what a list, a dict or a dataclass holds, or `None` for any other value."""
    if isinstance(value, list | tuple):
        return tuple(value)
    if isinstance(value, dict):
        return tuple(value.values())
    return tuple(fields_of(value).values()) if is_dataclass_instance(value) else None


def leaves(value: Any) -> Iterator[Any]:
    """Yields the numbers, strings, Booleans and dates in a value.

    >>> list(leaves({"name": "Ada", "marks": [[3], [4.5]]}))
    ['Ada', 3, 4.5]
    """
    if (parts := parts_of(value)) is None:
        yield value
    else:
        for part in parts:
            yield from leaves(part)
