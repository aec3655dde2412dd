"""Tells the answers that `experiments.predict` filled in from the labels that the user typed.

A filled cell has a mark beside it: see `parametric_aug.filling.marks`. Here both are a file's text.
"""

import re
from collections.abc import Sequence

from experiments.io.reading.rows import Record
from experiments.io.reading.sheets.cells import MIDNIGHT, Cell
from parametric_aug.filling import marks


def _plain(answer: str) -> str:
    """Returns a cell's text without what its format adds, since the user may change the format."""
    if isinstance(answer, Cell) and re.fullmatch(r"-?[\d.]+", str(answer.value)):
        return repr(float(answer.value))
    return answer.strip().removesuffix(MIDNIGHT)


def marked(confidence: float, answer: str) -> float:
    """Returns the confidence to write beside an answer."""
    return marks.marked(confidence, _plain(answer))


def is_mark(text: str) -> bool:
    """Whether a cell is a confidence. A word such as "ok", or a 1, is the user's confirmation.

    A 1 with decimals, as in 1.00, is a confidence that was rounded up.
    """
    return marks.is_mark(marks.number_in(text)) or bool(re.fullmatch(r"1[.,]0+|100%", text))


def has_check_digits(text: str) -> bool:
    """Whether a cell looks like a confidence that `marked` gave."""
    return marks.has_check_digits(marks.number_in(text))


def _matches(mark: str, answer: str) -> bool:
    """Whether a mark is an answer's, perhaps from before `fill`'s frame was saved as this file."""
    texts = {plain := _plain(answer)}
    if isinstance(answer, Cell):
        texts.add(plain.removesuffix(".0"))
    if plain.lower() in ("true", "false"):
        texts.add(plain.title())
    return any(marks.matches(marks.number_in(mark), text) for text in texts)


def is_guess(record: Record, output: int, confidences: Sequence[int]) -> bool:
    """Whether a row's output is as it was filled in.

    Beside a confidence with no check digits, as release 0.3.0 wrote them, it is taken to be.
    """
    found = filter(is_mark, map(record.cell, confidences))
    return any(not has_check_digits(mark) or _matches(mark, record.exact(output)) for mark in found)


def _is_confidence(records: Sequence[Record], column: int, output: int, is_named: bool) -> bool:
    cells = [(record, cell) for record in records if (cell := record.cell(column))]
    found = [(record, cell) for record, cell in cells if is_mark(cell)]
    matching = sum(_matches(mark, record.exact(output)) for record, mark in found)
    if not is_named:
        return 2 * matching > len(cells)
    if matching or not cells:
        return True
    # Nothing matches. Either the column is another's, or every answer was corrected, or the check
    # digits were lost. A column of ours stands beside some of the outputs, and nowhere else.
    if any(_matches(mark, cell) for record, mark in found for cell in record.written):
        return False
    beside_outputs = all(record.cell(output) for record, _ in found)
    return (
        bool(found) and beside_outputs and len(cells) < sum(bool(r.cell(output)) for r in records)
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
