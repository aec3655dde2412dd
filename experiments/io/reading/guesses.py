"""Tells the answers that `experiments.predict` filled in from the labels that the user typed.

A filled cell has a confidence beside it, such as 0.9754821. The first three decimals are the
confidence. The last four are check digits of the answer, so an answer that the user has corrected
no longer matches them. They are in the table itself, and so survive a copy or a new name.
"""

import re
import zlib
from collections.abc import Sequence

from experiments.io.reading.rows import Record
from experiments.io.reading.sheets.cells import MIDNIGHT, Cell

_DECIMALS, _CHECK = 7, 10_000


def _check_digits(answer: str) -> int:
    """Returns up to four digits. The last is never 0, which a spreadsheet would drop."""
    is_number = isinstance(answer, Cell) and re.fullmatch(r"-?[\d.]+", str(answer.value))
    # A typed cell's text depends on its format and its column, which the user may change.
    text = repr(float(answer.value)) if is_number else answer.strip().removesuffix(MIDNIGHT)  # type: ignore[attr-defined]
    first, last = divmod(zlib.crc32(text.encode(errors="replace")) % 9000, 9)
    return 10 * first + last + 1


def marked(confidence: float, answer: str) -> float:
    """Returns the confidence to write beside an answer. One that is not known is written as 0.

    >>> 0.975 < marked(0.9758, "Borel, É.") < 0.976
    True
    """
    # Rounding down keeps an answer from passing a threshold that it misses.
    thousandths = min(int(1000 * confidence), 999) if confidence >= 0 else 0
    return (thousandths * _CHECK + _check_digits(answer)) / 10**_DECIMALS


def _digits(text: str) -> int | None:
    """Returns a confidence's seven decimals as a number, or None if the text is no confidence."""
    try:
        scaled = float(text.removesuffix("%").replace(",", ".")) * 10**_DECIMALS
    except ValueError:
        return None
    scaled /= 100 if text.endswith("%") else 1
    is_short = 0 <= scaled <= 10**_DECIMALS and abs(scaled - round(scaled)) < 1e-3
    return round(scaled) if is_short else None


def is_mark(text: str) -> bool:
    """Whether a cell is a confidence. A word such as "ok", or a 1, is the user's confirmation."""
    return _digits(text) not in (None, 10**_DECIMALS)


def has_check_digits(text: str) -> bool:
    """Whether a cell looks like a confidence that `marked` gave."""
    return bool((_digits(text) or 0) % 10)


def _matches(mark: str, answer: str) -> bool:
    return (_digits(mark) or 0) % _CHECK == _check_digits(answer)


def is_guess(record: Record, output: int, confidences: Sequence[int]) -> bool:
    """Whether a row's output is as it was filled in.

    Beside a confidence with no check digits, as release 0.3.0 wrote them, it is taken to be.
    """
    marks = filter(is_mark, map(record.cell, confidences))
    return any(not has_check_digits(m) or _matches(m, record.exact(output)) for m in marks)


def _is_confidence(records: Sequence[Record], column: int, output: int, is_named: bool) -> bool:
    cells = [(record, cell) for record in records if (cell := record.cell(column))]
    marks = [(record, cell) for record, cell in cells if is_mark(cell)]
    matching = sum(_matches(mark, record.exact(output)) for record, mark in marks)
    if not is_named:
        return 2 * matching > len(cells)
    if matching or not cells:
        return True
    # Nothing matches. Either the column is another's, or every answer was corrected, or the check
    # digits were lost. A column of ours stands beside some of the outputs, and nowhere else.
    if any(_matches(mark, cell) for record, mark in marks for cell in record.written):
        return False
    beside_outputs = all(record.cell(output) for record, _ in marks)
    return (
        bool(marks) and beside_outputs and len(cells) < sum(bool(r.cell(output)) for r in records)
    )


def confidence_columns(
    records: Sequence[Record], header: Record | None, output: int, inputs: Sequence[int]
) -> tuple[int, ...]:
    """Returns the columns in which an earlier fill of `output` wrote its confidence."""
    name = re.escape(header.cell(output)) if header else ""
    usual = re.compile(rf"({name}_)?confidence( \d+)?", re.IGNORECASE)
    width = max(len(record.cells) for record in (*records, header) if record)
    return tuple(
        column
        for column in range(width)
        if column not in (output, *inputs)
        and _is_confidence(
            records, column, output, bool(header and usual.fullmatch(header.cell(column)))
        )
    )
