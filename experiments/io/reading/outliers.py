"""Finds a row that is no example, such as a total, a comment, a row of units or a typing slip.

Such a row's tokens are unlike all the others'. One word among numbers would also turn off every law
that needs an order, so the row is refused and not just doubted. Text has no such laws, so there a
row of totals or units is left out, with a note.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from experiments.io.reading.rows import LineError, Record, Row

_ALIKE = 3
"""A kind of token is the rule once this many distinct cells have no other."""

_AT_MOST = 3
"""More odd rows than this are a part of the data."""

_RULE = re.compile(r"([-=_*~])\1{2,}")
_TOTAL = re.compile(r"(?:grand |sub-? ?)?totals?:?|sum:?", re.IGNORECASE)
_UNIT = re.compile(r"[(\[]?[^\d\s()\[\]]{1,10}[)\]]?")


class NotDataError(LineError):
    """A row that is unlike the others."""


def _words_among_numbers(cells: Sequence[Row], rows: Sequence[Any], side: int) -> list[int]:
    """Returns the indices of the few rows with an unquoted word, where the others have none."""
    odd = [i for i, row in enumerate(rows) if any(isinstance(t, str) for t in row[side] or ())]
    alike = len({row[side] for row in rows if row[side]}) - len({rows[i][side] for i in odd})
    if len(odd) > _AT_MOST or alike < max(_ALIKE, 2 * len(odd)):
        return []
    words = [token for i in odd for token in set(rows[i][side]) if isinstance(token, str)]
    return [
        i
        for i in odd
        if isinstance(cell := cells[i][side], str)
        and not re.search("['\"]", cell)
        and any(words.count(token) == 1 for token in rows[i][side])
        # An output that is one plain word, such as "none", may well be meant.
        and (side == 1 or not cell.strip().isalpha())
    ]


def _odd_rows(cells: Sequence[Row], rows: Sequence[Row]) -> Iterator[int]:
    yield from (i for side in (1, 2) for i in _words_among_numbers(cells, rows, side))
    marked = [i for i, row in enumerate(rows) if any("#" in str(token) for token in row.input)]
    if len(marked) == 1 and len(rows) > _ALIKE and str(cells[marked[0]].input).startswith("# "):
        yield marked[0]
    ruled = [i for i, row in enumerate(cells) if _RULE.fullmatch(str(row.input))]
    if len(ruled) == 1 and len(rows) > 1 and _RULE.fullmatch(str(cells[ruled[0]].output)):
        yield ruled[0]


def check_rows(cells: Sequence[Row], rows: Sequence[Row]) -> None:
    """Raises `NotDataError` for the first such row. `rows` are the `cells` as tokens."""
    if (first := min(_odd_rows(cells, rows), default=None)) is not None:
        line, *sides = cells[first]
        shown = " -> ".join(repr(side)[:60] for side in sides if side is not None)
        raise NotDataError(
            line,
            f"{shown} is unlike all the other rows, so it may not be data; mend or remove the "
            "row, or give --tokens=words to keep it",
        )


def is_totals_row(record: Record, is_last: bool) -> bool:
    """Whether a row has one word, such as "Total", and either has numbers or ends the table."""
    first, *others = filter(None, record.cells)
    has_words = any(map(str.isalpha, "".join(others)))
    return bool(_TOTAL.fullmatch(first)) and not has_words and (is_last or bool(others))


def is_units_row(records: Sequence[Record], inputs: Sequence[int]) -> bool:
    """Whether the first record has only units: in brackets, or above a column of numbers."""
    first, *below = records
    cells = list(filter(None, first.cells))
    if len(below) < _ALIKE or not all(map(_UNIT.fullmatch, cells)):
        return False
    if all(cell[0] in "([" for cell in cells):
        return not any(cell[:1] in ("(", "[") for record in below for cell in record.cells)
    number = re.compile(r"[-+]?[\d.,]+")
    return any(first.cell(at) and all(number.fullmatch(r.cell(at)) for r in below) for at in inputs)
