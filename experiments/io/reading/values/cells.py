"""The values in a table's cells, and new cells that are written like them."""

import ast
import contextlib
import datetime
import json
import math
import re
import warnings
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from experiments.io.reading.lists import MISSING_AMONG_NUMBERS, parse_list
from experiments.io.reading.sheets.cells import Cell, as_text
from experiments.io.reading.values.json_form import as_date, json_value, with_dates
from parametric_aug.examples import Value
from parametric_aug.values.scalars import TOLERANCE

_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+][0-9]{1,3})?")
_DECIMAL_COMMA = re.compile(r"-?[0-9]+,[0-9]+(?:[eE][-+][0-9]+)?")
_DOTS_MAY_GROUP = re.compile(r"0|-?[1-9][0-9]{0,2}(?:\.[0-9]{3})*")
_CODE = re.compile(r"0[0-9]+")
_DECIMALS = re.compile(r"-?[0-9]+(?:[.,]([0-9]+))?")
_BOOLEANS = {"true": True, "false": False}

_STRAYS, _CELLS_PER_STRAY = 3, 5
"""A column is typed despite so many cells of text, if so few of its cells are. They are slips."""


def form_of(value: Any) -> str:
    """Names what a value is, for an error message. Values in one place must agree in it."""
    names = {int: "number", float: "number", bool: "Boolean", str: "string", tuple: "list"}
    return "string" if isinstance(value, str) else names.get(type(value), type(value).__name__)


def _plain(value: Any) -> Any:
    """Returns a value with lists for its tuples, and floats for Parquet's decimals."""
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    return float(value) if isinstance(value, Decimal) else value


def _collection(text: str) -> list | dict | None:
    """Returns a list or a dict as JSON, Python or NumPy prints it."""
    for parse in (json.loads, ast.literal_eval, lambda text: list(map(int, parse_list(text)))):
        # Python's parser warns of text that it then refuses, such as "[1in]".
        with (
            contextlib.suppress(ValueError, SyntaxError, TypeError),
            warnings.catch_warnings(action="ignore"),
        ):
            return _plain(value) if isinstance(value := parse(text), list | tuple | dict) else None
    return None


def cell_value(cell: str, delimiter: str | None = None) -> Any:
    """Returns what a cell plainly holds, or else its text. Semicolons allow a decimal comma.

    >>> [cell_value(text, ";") for text in ("0,5", "TRUE", "[1, 2]", "02108", "1 kg")]
    [0.5, True, [1, 2], '02108', '1 kg']
    """
    if isinstance(cell, Cell) and isinstance(cell.value, list | dict):
        return _plain(cell.value)
    text = str(cell)
    digits = text.replace(",", ".") if delimiter == ";" and _DECIMAL_COMMA.fullmatch(text) else text
    if number := _NUMBER.fullmatch(digits):
        is_float = any(number.groups()) or isinstance(getattr(cell, "value", None), float)
        with contextlib.suppress(ValueError):  # Python limits the digits of an integer.
            return float(digits) if is_float else int(digits)
    if text.lower() in _BOOLEANS:
        return _BOOLEANS[text.lower()]
    if text[:1] + text[-1:] in ("[]", "{}", "()") and (found := _collection(text)) is not None:
        return found
    return as_date(text.replace(" ", "T", 1)) or text


def typed_answer(text: str, wants_string: bool) -> Any:
    """Returns a value that was typed at a prompt, as JSON or as a cell. Quotes make a string.

    >>> typed_answer("7", False), typed_answer('"7"', False), typed_answer("7", True)
    (7, '7', '7')
    """
    with contextlib.suppress(ValueError):
        if isinstance(quoted := json.loads(text), str):
            return quoted if wants_string else as_date(quoted) or quoted
    if wants_string:
        return text
    return None if is_missing(text.strip()) else with_dates([cell_value(text.strip())])[0]


def is_missing(cell: str) -> bool:
    """Whether a cell has no value, if its column is not one of text."""
    return not cell or cell in MISSING_AMONG_NUMBERS


def typed_cells(cells: Sequence[str], delimiter: str | None) -> list[Any]:
    """Returns the value of each cell, or None where it is missing."""
    values = [None if is_missing(cell) else cell_value(cell, delimiter) for cell in cells]
    filled = (cell for cell in cells if not is_missing(cell))
    # Where the decimal mark is a comma, 1.250 is over a thousand.
    if delimiter == ";" and all(map(_DOTS_MAY_GROUP.fullmatch, filled)):
        return [str(c) if "." in c else v for c, v in zip(cells, values, strict=True)]
    return values


def column_values(cells: Sequence[str], delimiter: str | None) -> list[Any]:
    """Returns a column's typed values, or else all its cells as text.

    >>> column_values(["73301", ""], ","), column_values(["73301", "02108"], ",")
    ([73301, None], ['73301', '02108'])
    """
    values = typed_cells(cells, delimiter)
    forms = Counter(form_of(value) for value in values if value is not None)
    form, count = forms.most_common(1)[0] if forms else ("string", 0)
    are_few_others = forms.total() - count <= min(_STRAYS, forms.total() // _CELLS_PER_STRAY)
    is_typed = form != "string" and are_few_others and not any(map(_CODE.fullmatch, cells))
    return values if is_typed else list(map(str, cells))


class CellWriter:
    """Writes values in the manner of a column's `cells`: its decimal mark, zeros and capitals."""

    def __init__(self, cells: Sequence[str]) -> None:
        self._model = next((cell for cell in cells if not is_missing(cell)), "")
        decimals = [len(found[1] or "") for cell in cells if (found := _DECIMALS.fullmatch(cell))]
        self._least_decimals, self._most_decimals = (
            min(decimals, default=0),
            max(decimals, default=0),
        )
        self._mark = "," if any(map(_DECIMAL_COMMA.fullmatch, cells)) else "."

    def cell(self, value: Value) -> str:
        """Returns a value as a cell. A float is rounded only where it stays the same number.

        >>> CellWriter(["1,50", "12,25"]).cell(7.5), CellWriter(["TRUE"]).cell(False)
        ('7,50', 'FALSE')
        >>> CellWriter(["2.5"]).cell(0.1 + 0.2), CellWriter(["2.5"]).cell(0.25)
        ('0.3', '0.25')
        """
        if isinstance(value, str):
            return value
        if isinstance(value, float):
            rounded = round(value, self._most_decimals)
            value = rounded if math.isclose(rounded, value, rel_tol=TOLERANCE) else value
        text = as_text(json_value(value))
        if isinstance(value, bool):
            text = text.upper() if self._model.isupper() else text
            text = text.lower() if self._model.islower() else text
        elif isinstance(value, float):
            whole, _, decimals = text.partition(".")
            text = self._mark.join(filter(None, [whole, decimals.ljust(self._least_decimals, "0")]))
        elif isinstance(value, datetime.datetime) and "T" not in self._model:
            text = str(value)
        return Cell(_plain(value), text)
