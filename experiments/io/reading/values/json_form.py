"""Values as JSON. It has no dates, so a date is its ISO 8601 string, and a dataclass an object."""

import datetime
import itertools
import re
from collections.abc import Sequence
from typing import Any

from parametric_aug.examples import Value
from parametric_aug.values.frozen import fields_of, is_dataclass_instance
from parametric_aug.values.kind import Kind
from parametric_aug.values.lists import Dicts, Lists
from parametric_aug.values.records import DictRecords, TupleRecords, Variants
from parametric_aug.values.scalars import Dates, Scalar

_ISO = re.compile(r"\d{4}-\d\d-\d\d(T.+)?")


def json_value(value: Value) -> Any:
    """Returns a value as JSON values.

    >>> json_value({"days": (datetime.date(2021, 3, 14),), "counts": {7: 2}})
    {'days': ['2021-03-14'], 'counts': {'7': 2}}
    """
    if is_dataclass_instance(value):
        value = fields_of(value)
    if isinstance(value, dict):
        return {str(json_value(key)): json_value(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(json_value, value))
    return value.isoformat() if isinstance(value, datetime.date) else value


def as_date(text: str) -> datetime.date | None:
    """Returns the date or datetime that `json_value` would write as just this text, if any."""
    if not (found := _ISO.fullmatch(text)):
        return None
    try:
        date = (datetime.datetime if found[1] else datetime.date).fromisoformat(text)
    except ValueError:
        return None
    return date if date.isoformat() == text else None


def with_dates(values: Sequence[Any]) -> list[Any]:
    """Returns JSON values with dates in each place where every string is one.

    >>> with_dates([{"due": "2021-03-14", "id": "2021-03-14"}, {"due": "2022-01-31", "id": "x"}])[0]
    {'due': datetime.date(2021, 3, 14), 'id': '2021-03-14'}
    """
    if values and all(type(value) is list for value in values):
        items = iter(with_dates(list(itertools.chain(*values))))
        return [list(itertools.islice(items, len(value))) for value in values]
    if all(type(value) is dict for value in values):
        columns: dict[str, list[Any]] = {}
        for key, item in itertools.chain.from_iterable(value.items() for value in values):
            columns.setdefault(key, []).append(item)
        dated = {key: iter(with_dates(column)) for key, column in columns.items()}
        return [{key: next(dated[key]) for key in value} for value in values]
    dates = {value: as_date(value) for value in values if isinstance(value, str)}
    if set(map(type, dates.values())) not in ({datetime.date}, {datetime.datetime}):
        return list(values)
    return [dates[value] if isinstance(value, str) else value for value in values]


def _key(kind: Kind, key: Any) -> Any:
    """Returns a dict's key, which JSON holds as a string whatever it was."""
    if kind.name == "bool" or not isinstance(kind, Scalar):
        return {"True": True, "False": False}.get(key, key)
    return kind.from_cell(key) if isinstance(key, str) else key


def _restored(kind: Kind, value: Any) -> Any:
    if isinstance(value, str) and isinstance(kind, Dates):
        return as_date(value) or value
    if isinstance(value, list) and isinstance(kind, Lists):
        return [_restored(kind.item, item) for item in value]
    if isinstance(value, list) and isinstance(kind, TupleRecords) and len(value) == len(kind.parts):
        return list(map(_restored, kind.parts, value))
    if isinstance(value, dict) and isinstance(kind, Dicts):
        return {_key(kind.key, key): _restored(kind.item, item) for key, item in value.items()}
    if isinstance(value, dict) and isinstance(kind, DictRecords | Variants):
        for record in kind.records.values() if isinstance(kind, Variants) else [kind]:
            if value.keys() == record.fields.keys():
                return record.from_fields(
                    [_restored(k, value[key]) for key, k in record.fields.items()]
                )
    return value


def of_kind(kind: Kind, value: Any) -> Value:
    """The inverse of `json_value`, in the frozen form. Another kind raises `TypeError`."""
    try:
        return kind.take(_restored(kind, value))
    except (ValueError, OverflowError) as error:
        raise kind.refusal(value) from error
