"""Kinds as JSON.

Each is an entry of a list, and names its parts by index, as a tree holds itself.
"""

import dataclasses
from collections.abc import Iterator
from typing import Any

from parametric_aug.values.kind import Kind
from parametric_aug.values.lists import Dicts, Lists, TokenLists
from parametric_aug.values.recognition import SCALARS, Kinds
from parametric_aug.values.records import ClassRecords, DictRecords, TupleRecords, Variants
from parametric_aug.values.text import Columns

_OTHERS: list[type[Kind]] = [Kind, Columns, Lists, TokenLists, Dicts, DictRecords, TupleRecords]
_BY_NAME = {kind.name: kind for kind in (*SCALARS, *_OTHERS)}


def kinds_to_json(kinds: Kinds) -> dict[str, Any]:
    """Returns the kinds of a theory as JSON values."""
    listed = [kind for kind in kinds.walk() if not isinstance(kind, ClassRecords)]

    def stored(setting: Any) -> Any:
        if isinstance(setting, Kind):
            return {"entry": listed.index(setting)}
        if isinstance(setting, dict):
            return {"fields": {key: stored(kind) for key, kind in setting.items()}}
        return list(map(stored, setting)) if isinstance(setting, list) else setting

    def entry(kind: Kind) -> dict[str, Any]:
        if isinstance(kind, Variants):
            classes = [
                {"module": cls.__module__, "class": cls.__qualname__, **stored(record.fields)}
                for cls, record in kind.records.items()
            ]
            return {"kind": kind.name, "classes": classes}
        return {"kind": kind.name} | {key: stored(v) for key, v in kind.settings().items()}

    sides = {side: listed.index(kind) for side, kind in kinds._asdict().items()}
    return sides | {"entries": list(map(entry, listed))}


def _subclasses(cls: type) -> Iterator[type]:
    subclasses: list[type] = type.__subclasses__(cls)
    for subclass in subclasses:
        yield subclass
        yield from _subclasses(subclass)


def _defined_class(stored: dict[str, Any]) -> type:
    """Finds a dataclass among those that exist already, so that opening a file imports nothing."""
    module, name = stored["module"], stored["class"]
    named = [
        c for c in _subclasses(object) if c.__qualname__ == name and dataclasses.is_dataclass(c)
    ]
    # A script's class has the module `__main__` there, and another where it is imported.
    found = [cls for cls in named if cls.__module__ == module] or named
    if not found:
        raise ValueError(f"the theory holds the dataclass {name} of {module}; import it first")
    if [field.name for field in dataclasses.fields(found[-1])] != list(stored["fields"]):
        raise ValueError(f"the fields of {name} have changed since the theory was saved")
    return found[-1]


def kinds_from_json(stored: dict[str, Any]) -> Kinds:
    """The inverse of `kinds_to_json`."""
    entries, made = stored["entries"], dict[int, Kind]()

    def setting(value: Any) -> Any:
        if isinstance(value, dict) and "entry" in value:
            return kind_at(value["entry"])
        if isinstance(value, dict):
            return {key: setting(kind) for key, kind in value["fields"].items()}
        return list(map(setting, value)) if isinstance(value, list) else value

    def kind_at(index: int) -> Kind:
        if index in made:
            return made[index]
        settings = dict(entries[index])
        if (name := settings.pop("kind")) == Variants.name:
            made[index] = variants = Variants(list(map(_defined_class, settings["classes"])))
            for record, cls in zip(variants.records.values(), settings["classes"], strict=True):
                record.fields = setting(cls)
        else:
            made[index] = _BY_NAME[name](**{key: setting(v) for key, v in settings.items()})
        return made[index]

    return Kinds(kind_at(stored["input"]), kind_at(stored["output"]))
