"""A theory's examples as sequences of rows, in splits by the length of the input."""

import hashlib
import json
import operator
import random
import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, overload

import numpy as np

from parametric_aug.sources.steps import json_text, quotation_warning, steps_to
from parametric_aug.theory import Theory

Row = dict[str, Any]

_DTYPES = {bool: "bool", int: "int64", float: "float64", str: "str"}


class Column(NamedTuple):
    """What every row holds under one name. Arrow and tensorflow-datasets need a single type.

    Attributes:
        dtype: `bool`, `int64`, `float64` or `str`, or else `json` for the text of any other value.
        is_list: whether it is a flat list of those.
    """

    dtype: str
    is_list: bool = False

    @classmethod
    def of(cls, values: Sequence[Any]) -> "Column":
        """Returns the column that holds all of some values.

        >>> Column.of([(1, 2), ()]), Column.of([(1, "a")])
        (Column(dtype='int64', is_list=True), Column(dtype='json', is_list=False))
        """
        is_list = all(isinstance(value, list | tuple) for value in values)
        items = [item for value in values for item in value] if is_list else values
        first, *others = set(map(type, items)) or {int}
        overflows = any(type(item) is int and not -(2**63) <= item < 2**63 for item in items)
        if others or overflows or first not in _DTYPES:
            return cls("json")
        return cls(_DTYPES[first], is_list)

    def cell(self, value: Any) -> Any:
        """Returns a value as a row holds it. Grain would take a list for a tree of features."""
        if self.dtype == "json":
            return json.dumps(value, ensure_ascii=False)
        if not self.is_list:
            return value
        return np.array(value, dtype=object if self.dtype == "str" else self.dtype)


class Source(Sequence[Row]):
    """One split of `make_splits`. Each row is a new dict, so a pipeline may change it.

    It holds the rows as lines of JSON and no theory, so it pickles even if a primitive does not.

    Attributes:
        columns: the type under each name of a row.
        fingerprint: a checksum of the rows. Grain compares it, in the `repr`, with a checkpoint's.
    """

    def __init__(self, lines: Iterable[str], columns: Mapping[str, Column]) -> None:
        self._lines, self.columns = tuple(lines), dict(columns)
        content = json.dumps([self.columns, self._lines]).encode()
        self.fingerprint = hashlib.sha256(content).hexdigest()[:16]

    def __len__(self) -> int:
        return len(self._lines)

    @overload
    def __getitem__(self, index: int) -> Row: ...
    @overload
    def __getitem__(self, index: slice) -> "Source": ...
    def __getitem__(self, index: int | slice) -> "Row | Source":
        if isinstance(index, slice):
            return Source(self._lines[index], self.columns)
        row = json.loads(self._lines[index])
        return {name: column.cell(row[name]) for name, column in self.columns.items()}

    def __repr__(self) -> str:
        return f"<Source of {len(self)} rows: {self.fingerprint}>"


def _whole_number(name: str, value: Any, least: int) -> int:
    if not isinstance(value, int | np.integer) or value < least:
        raise ValueError(f"{name} must be a whole number of at least {least}, not {value!r}")
    return operator.index(value)


def _splits_by_length(lengths: Mapping[str, Iterable[int]]) -> dict[int, list[str]]:
    """Returns the names of the splits that ask for each length, with the lengths in order."""
    is_mapping = isinstance(lengths, Mapping) and bool(lengths)
    if not is_mapping or not all(isinstance(some, Iterable) for some in lengths.values()):
        raise TypeError(f"expected lengths such as {{'train': [2, 3], 'test': [8]}}, not {lengths}")
    asking: dict[int, list[str]] = {}
    for name in sorted(lengths):
        for length in {_whole_number("a length", length, 1) for length in lengths[name]}:
            asking.setdefault(length, []).append(name)
    return dict(sorted(asking.items()))


def _row(theory: Theory, x: Any, y: Any, length: int, traces: bool) -> Row:
    row = {"input": x, "output": y, "length": length}
    if traces:
        steps = steps_to(theory, x, y)
        row["step_expressions"] = [step.expression for step in steps]
        row["step_values"] = [json_text(step.value) for step in steps]
    return row


def make_splits(
    theory: Theory,
    lengths: Mapping[str, Iterable[int]],
    *,
    per_length: int = 1000,
    seed: int = 0,
    traces: bool = False,
) -> dict[str, Source]:
    """Returns new examples on which a theory is sure, as a `Source` for each split.

    No input occurs twice, in one split or across them. Each length has its own random stream.

    Args:
        theory: what `infer` returned.
        lengths: the lengths of the inputs in each split, as `Theory.make_examples` counts them.
        per_length: the most rows that a split gets of each of its lengths.
        seed: the same seed gives the same rows in any process.
        traces: add the steps to each row, as `step_expressions` and as `step_values` in JSON.

    Raises:
        ValueError: no theory was found, or a split would be empty.

    Warns:
        UserWarning: a length gets too few rows, or the steps quote text of the examples.
    """
    asking = _splits_by_length(lengths)
    per_length, seed = _whole_number("per_length", per_length, 1), _whole_number("seed", seed, 0)
    if not theory.supported:
        raise ValueError("no theory was found, so there are no rows; print(theory) says more")
    if traces and (warning := quotation_warning(theory)):
        warnings.warn(warning, stacklevel=2)

    splits: dict[str, list[Row]] = {name: [] for name in lengths}
    for length, names in asking.items():
        own_seed = random.Random(f"{seed} {length}").getrandbits(62)
        pairs = theory.make_examples(own_seed, [length], per_length * len(names))
        for turn, name in enumerate(names):
            splits[name] += [
                _row(theory, x, y, length, traces) for x, y in pairs[turn :: len(names)]
            ]
    if empty := [name for name, rows in splits.items() if not rows]:
        raise ValueError(f"the split {empty[0]!r} would be empty; give it other lengths")

    every_row = [row for rows in splits.values() for row in rows]
    columns = {name: Column.of([row[name] for row in every_row]) for name in every_row[0]}
    return {name: Source(map(json_text, rows), columns) for name, rows in splits.items()}
