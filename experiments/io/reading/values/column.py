"""All the inputs of a file, or all its outputs, where they are typed values."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from experiments.io.reading.columns import Column
from experiments.io.reading.rows import VALUES_MODE
from experiments.io.reading.sheets.cells import Cell
from experiments.io.reading.values import cells
from experiments.io.reading.values.json_form import json_value, with_dates
from parametric_aug.examples import Value
from parametric_aug.values.kind import Kind
from parametric_aug.values.records import DictRecords
from parametric_aug.values.text import Text


def _label(cell: Any, value: Any) -> Any:
    if value is None:  # A label such as N/A stays as it was typed, so that an error can show it.
        return cell
    # The library gives a float32 a wider tolerance, and knows one by its exact value.
    return np.float32(value).item() if isinstance(cell, Cell) and cell.is_single else value


class ValueColumn(Column):
    """One side of a file's examples. Several fields together are a dict.

    Args:
        values: its cells, as text or JSON values. With `names`, each is a list of them.
        names: the name of each field, if it has several.
        is_json: whether the cells have their types already.
        delimiter: what separates the cells of a CSV file.
    """

    def __init__(
        self, values: Sequence[Any], names: Sequence[str], is_json: bool, delimiter: str | None
    ) -> None:
        super().__init__(values, VALUES_MODE)
        self.names, self.is_json, self._delimiter = names, is_json, delimiter
        self._fields = [[row[at] for row in values] for at in range(len(names))] or [list(values)]

    def _read(self, field: list[Any], kind: Kind | None) -> list[Any]:
        if self.is_json:
            return field if kind else with_dates(field)
        if isinstance(kind, Text):
            return list(map(str, field))
        if kind:
            return cells.typed_cells(field, self._delimiter)
        return with_dates(cells.column_values(field, self._delimiter))

    def fields(self, kind: Kind | None = None) -> list[list[Any]]:
        """Returns each field's values. Where the side's `kind` is known, nothing is guessed."""
        known = kind.fields if isinstance(kind, DictRecords) else {}
        kinds = [known.get(name, kind) for name in self.names] or [kind]
        return list(map(self._read, self._fields, kinds))

    def values(self, kind: Kind | None = None) -> list[Any]:
        """Returns each row's value, unchecked."""
        rows = zip(*self.fields(kind), strict=True)
        return [dict(zip(self.names, row, strict=True)) if self.names else row[0] for row in rows]

    def labels(self, kind: Kind | None = None) -> list[Any]:
        """Returns `values` for outputs."""
        return list(map(_label, self._values, self.values(kind)))

    def json_value(self, value: Value) -> Any:
        """Returns a value as JSON values."""
        return json_value(value)

    @cached_property
    def _writers(self) -> list[Any]:
        return [json_value if self.is_json else cells.CellWriter(f).cell for f in self._fields]

    def join(self, value: Value) -> Any:
        """Returns a value as a cell that is written like the others, or as one for each field."""
        if not self.names:
            return self._writers[0](value)
        return [write(value[name]) for name, write in zip(self.names, self._writers, strict=True)]
