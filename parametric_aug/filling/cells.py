"""Turns the cells of a frame into values that `infer` takes, and answers back into cells."""

import datetime
import json
import math
from collections.abc import Mapping, Sequence
from decimal import Context, Decimal
from typing import Any

import numpy as np
from narwhals.dependencies import get_pandas

from parametric_aug.values.frozen import checked, leaves, parts_of

_EXACT = Context(prec=400)
"""Has room for all the digits of any float."""


def is_empty(cell: Any) -> bool:
    """Whether a cell is null, NaN, NaT or NA."""
    if isinstance(cell, float | np.floating | Decimal | datetime.date | np.datetime64):
        return bool(cell != cell)
    return cell is None or cell is getattr(get_pandas(), "NA", None)


def value_of(cell: Any) -> Any:
    """Returns a cell as a plain value, or `None` if any part of it is empty or infinite.

    Raises:
        TypeError: it holds something that `infer` does not take, such as bytes.

    >>> value_of({"prices": [Decimal("1.50"), Decimal("2")]}), value_of([1, None])
    ({'prices': [1.5, 2]}, None)
    """
    if is_empty(cell) or (isinstance(cell, float | np.floating | Decimal) and math.isinf(cell)):
        return None
    if isinstance(cell, Decimal):
        return int(cell) if int(cell.as_tuple().exponent) >= 0 else float(cell)
    if isinstance(cell, Mapping):
        fields = {key: value_of(field) for key, field in cell.items()}
        return None if None in fields.values() else fields
    if isinstance(cell, list | tuple | np.ndarray):
        items = list(map(value_of, cell))
        return None if None in items else tuple(items) if isinstance(cell, tuple) else items
    return checked(cell)


def cell_like(answer: Any, labels: Sequence[Any]) -> Any:
    """Returns an answer with lists, tuples and decimals where the labels' cells have them.

    >>> cell_like((0.1 + 0.2,), [[Decimal("1.50")]])
    [Decimal('0.30')]
    """
    if isinstance(answer, dict):
        return {
            key: cell_like(field, [label[key] for label in labels if key in label])
            for key, field in answer.items()
        }
    if isinstance(answer, list | tuple):
        items = [item for label in labels for item in label]
        cells = [cell_like(item, items) for item in answer]
        return tuple(cells) if labels and isinstance(labels[0], tuple) else cells
    if labels and isinstance(labels[0], Decimal) and isinstance(answer, int | float):
        rounded = Decimal(str(answer)).quantize(labels[0], context=_EXACT)
        return rounded if holds(rounded, answer) else Decimal(str(answer))
    return answer


def holds(cell: Any, answer: Any) -> bool:
    """Whether a cell still means the answer that was stored in it. A cast may have changed it."""
    stored, wanted = parts_of(cell), parts_of(answer)
    if isinstance(cell, dict) and isinstance(answer, dict):
        return cell.keys() == answer.keys() and all(holds(cell[k], answer[k]) for k in answer)
    if stored is not None and wanted is not None:
        return len(stored) == len(wanted) and all(map(holds, stored, wanted))
    if is_empty(cell) or answer is None:
        return is_empty(cell) and answer is None
    if isinstance(answer, float) and isinstance(cell, float | Decimal):
        # A float column may have single precision. A decimal may drop only the noise of floats.
        tolerance = 1e-7 if isinstance(cell, float) else 1e-12
        return math.isclose(cell, answer, rel_tol=tolerance, abs_tol=1e-12)
    return bool(cell == answer)


def as_text(value: Any) -> str:
    """Returns the text from which a value's check digits are made: that of a CSV file's cell."""
    return ",".join(map(_leaf_as_text, leaves(value)))


def _leaf_as_text(leaf: Any) -> str:
    if isinstance(leaf, datetime.datetime) and leaf.tzinfo:
        return str(leaf.astimezone(datetime.UTC))
    return str(leaf).removesuffix(" 00:00:00") if isinstance(leaf, datetime.date) else str(leaf)


def spellings(value: Any) -> dict[str, str]:
    """Returns by name the texts that a value may have had before a file or a cast changed its type.

    >>> {"1.5", "1.50", "1,50"} <= set(spellings(1.5).values())
    True
    """
    found = {"plain": as_text(value)}
    if isinstance(value, bool):
        found |= {"upper": str(value).upper(), "lower": str(value).lower()}
    elif isinstance(value, datetime.date):
        found["iso"] = value.isoformat()
    elif isinstance(value, list | tuple | dict):
        found["json"] = json.dumps(value, ensure_ascii=False, default=str)
    elif isinstance(value, int | float):
        found |= {"float": str(float(value)), "short": f"{value:.15g}"}
        fixed = {f"{places} places": f"{value:.{places}f}" for places in range(7)}
        padded = {f"{width} digits": found["short"].zfill(width) for width in range(2, 13)}
        found |= {name: text for name, text in (fixed | padded).items() if float(text) == value}
        found |= {f"{name}, comma": text.replace(".", ",") for name, text in found.items()}
    return found
