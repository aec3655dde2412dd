"""A typed cell: its value, and the text that a program on text is given for it."""

import ast
import contextlib
import datetime
import json
import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Any, Self

MIDNIGHT = " 00:00:00"


_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")
_DIGITS = 15
"""A workbook holds no more digits of a number."""


class Cell(str):
    """The text of a cell that holds a number, a date or a list.

    Attributes:
        value: the thing itself.
        number_format: in a workbook, how it is shown.
        is_single: whether its column has floats of single precision.
    """

    value: Any
    number_format: str | None
    is_single = False

    def __new__(cls, value: Any, text: str | None = None, number_format: str | None = None) -> Self:
        cell = super().__new__(cls, as_text(value) if text is None else text)
        cell.value, cell.number_format = value, number_format
        return cell


def as_text(value: Any) -> str:
    """Returns a value as text, with no exponent in a number.

    >>> as_text(1e-7), as_text(3.0), as_text(Decimal("0E-2")), as_text({"a": [1]})
    ('0.0000001', '3', '0.00', '{"a": [1]}')
    """
    if value is None or value != value:
        return ""
    if isinstance(value, float):
        return f"{Decimal(repr(value)):f}".removesuffix(".0")
    if isinstance(value, Decimal):
        return f"{value:f}"
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=as_text)
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return str(value)


def as_in_workbook(number: float) -> float:
    """Returns a float with the digits that a workbook holds."""
    return float(f"{number:.{_DIGITS}g}")


def has_time_of_day(value: Any) -> bool:
    """Whether a value is a timestamp that is not at midnight. A column with none holds dates."""
    return isinstance(value, datetime.datetime) and value.time() != datetime.time.min


def _parsed_like(text: str, model: Any) -> Any:
    if isinstance(model, bool) and text.title() in ("True", "False"):
        return text.title() == "True"
    if type(model) in (int, float, Decimal) and _NUMBER.fullmatch(text):
        is_printed_float = "." in text and as_text(float(text)) == text
        if is_printed_float or len(re.sub(r"\D", "", text).strip("0")) <= _DIGITS:
            return float(text) if "." in text or isinstance(model, float) else int(text)
    elif isinstance(model, datetime.date | datetime.time):
        return type(model).fromisoformat(text)
    elif isinstance(model, list | dict) and text.startswith(("[", "{")):
        with contextlib.suppress(ValueError):
            return json.loads(text)
        return ast.literal_eval(text)
    raise ValueError(f"{text!r} cannot be a value like {model!r}")


def typed_like(text: str, others: Sequence[str]) -> str:
    """Returns text as a cell of the type that most of `others` have.

    Raises:
        ValueError: it cannot have that type, and none of `others` is plain text.

    >>> typed_like("7.50", [Cell(12.5), Cell(3)]).value, typed_like("7.50", ["12.5"])
    (7.5, '7.50')
    """
    typed = [cell for cell in others if isinstance(cell, Cell)]
    if 2 * len(typed) <= len(others) or isinstance((model := typed[-1]).value, datetime.timedelta):
        return text
    # A number whose format has dashes or brackets, as a phone number's does, is just its digits.
    has_layout = not _NUMBER.fullmatch(model) and type(model.value) is int
    try:
        value = _parsed_like(re.sub(r"[-() ]", "", text) if has_layout else text, model.value)
    except ValueError:
        if len(typed) == len(others):
            raise
        return text
    return Cell(value, None, model.number_format)
