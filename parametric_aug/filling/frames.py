"""`fill`: completes the partly labelled columns of a pandas, Polars or Arrow frame."""

from collections.abc import Iterable, Sequence
from typing import Any, TypeVar

import narwhals.stable.v2 as nw

from parametric_aug.filling import marks, reading, writing
from parametric_aug.filling.cells import as_text, is_empty
from parametric_aug.filling.rows import EMPTY_INPUT, fill_rows
from parametric_aug.theory import Answer
from parametric_aug.values.frozen import abridged

_Frame = TypeVar("_Frame")


def _opened(frame: Any) -> nw.DataFrame:
    table = nw.from_native(frame, pass_through=True)
    if isinstance(table, nw.LazyFrame):
        raise TypeError("fill needs the rows of a lazy frame; collect it first")
    if not isinstance(table, nw.DataFrame):
        raise TypeError(
            f"fill takes a pandas or Polars DataFrame or an Arrow Table, not {type(frame).__name__}"
        )
    return table


def _names(table: nw.DataFrame, given: Any, role: str) -> list[str]:
    """Returns one name or several as a list, and checks that the frame has those columns."""
    is_one = isinstance(given, str) or not isinstance(given, Iterable)
    names = [given] if is_one else list(given)
    if not names:
        raise ValueError(f"{role} is empty; name at least one column")
    for name in names:
        if isinstance(name, tuple):
            raise ValueError(f"{role} names {abridged(name)}; flatten the frame's columns first")
        if not isinstance(name, str | int) or name not in table.columns:
            raise ValueError(
                f"{role} names {abridged(name)}, but the columns are {abridged(table.columns)}"
            )
    return list(dict.fromkeys(names))


def _check_roles(
    table: nw.DataFrame, inputs: Sequence[str], outputs: Sequence[str], reasons: bool
) -> None:
    """Refuses names by which a column of the user's would be written over."""
    for name in outputs:
        if name in inputs:
            raise ValueError(f"the column {name!r} cannot be both an input and an output")
        confidence, reason = f"{name}_confidence", f"{name}_reason"
        was_filled = reading.confidence_name(table, name) in table.columns
        if confidence in (*inputs, *outputs):
            raise ValueError(f"the column {confidence!r} is needed for confidences; rename it")
        if reasons and reason in ((*inputs, *outputs) if was_filled else table.columns):
            raise ValueError(f"the column {reason!r} is needed for reasons; rename it")


def _answers(
    name: str,
    xs: Sequence[Any],
    labels: dict[int, Any],
    to_fill: Sequence[int],
    options: dict[str, Any],
) -> dict[int, Answer]:
    """Returns an answer for each of the rows `to_fill`, given every row's input."""
    answers = dict.fromkeys(to_fill, EMPTY_INPUT)
    pairs = [(xs[row], y) for row, y in labels.items() if xs[row] is not None]
    if to_fill and not pairs:
        raise ValueError(
            f"the column {name!r} has no label to learn from; a label is a cell whose row has an "
            f"input, and has nothing under {name}_confidence"
        )
    if not (asked := [row for row in to_fill if xs[row] is not None]):
        return answers
    try:
        filled = fill_rows(pairs, [xs[row] for row in asked], **options)
    except (TypeError, ValueError) as error:
        error.add_note(f"This is about filling the column {name!r}.")
        raise
    return answers | dict(zip(asked, filled.answers, strict=True))


def _filled_column(
    column: nw.Series, answers: dict[int, Answer], labelled: Sequence[int]
) -> tuple[nw.Series, dict[int, Answer]]:
    """Returns a column with the answers in it, and those answers as they were written.

    The guess of an earlier fill is cleared if there is now no answer to take its place.
    """
    outputs = {row: answer.output for row, answer in answers.items() if answer.output is not None}
    filled, refused = writing.with_answers(column, outputs, labelled)
    answers = answers | {
        row: Answer(None, 0.0, f"the column's type cannot hold {abridged(outputs[row])}")
        for row in refused
    }
    cells = column.to_list()
    stale = [row for row in answers if answers[row].output is None and not is_empty(cells[row])]
    return writing.with_answers(filled, dict.fromkeys(stale), labelled)[0], answers


def _confidences(column: nw.Series, answers: dict[int, Answer]) -> list[float | None]:
    """Returns a mark for each filled cell.

    NumPy's integers have no empty value, so an old guess may have had to stay. It is marked 0.
    """
    found: list[float | None] = [None] * len(column)
    values = reading.values_of(column)
    for row, answer in answers.items():
        if values[row] is not None:
            confidence = 0.0 if answer.output is None else answer.confidence
            found[row] = marks.marked(confidence, as_text(values[row]))
    return found


def fill(
    frame: _Frame,
    inputs: str | Sequence[str],
    outputs: str | Sequence[str],
    *,
    reasons: bool = False,
    **options: Any,
) -> _Frame:
    """Fills the empty cells of some columns, by what their other cells show. See docs/filling.md.

    Each output is learned from the inputs alone. Cells that an earlier call filled are answered
    afresh and never learned from, unless you have corrected them or cleared their confidence.

    Args:
        frame: a pandas or Polars `DataFrame`, or an Arrow `Table`. It is not changed.
        inputs: the column, or the columns, that the outputs follow from.
        outputs: the column, or the columns, to fill. Null, NaN, NaT and NA are empty.
        reasons: also add `<output>_reason`, which says why a row is unsure or stays empty.
        **options: for `infer`, such as `budget` or `candidates`.

    Returns:
        A new frame of the same library, with the same rows and types. `<output>_confidence` has
        the chance that each filled cell is right, to three decimals, and is empty in other rows.
        A cell stays empty if there is no answer, or if the column's type cannot hold it.

    Raises:
        TypeError: it is no such frame, or a column holds what `infer` does not take.
        ValueError: a column is missing or has two roles, or an output has no label.

    >>> import pyarrow as pa
    >>> table = pa.table({"id": ["a-b", "c-de", "f-g", "x-y"], "end": ["b", "de", "g", None]})
    >>> fill(table, "id", "end")["end"].to_pylist()
    ['b', 'de', 'g', 'y']
    """
    table = _opened(frame)
    inputs, outputs = _names(table, inputs, "inputs"), _names(table, outputs, "outputs")
    _check_roles(table, inputs, outputs, reasons)
    if "unlabelled" in options:
        raise TypeError("fill takes no `unlabelled`, as the rows with an empty output are those")
    given = {str(name): reading.input_values(table.get_column(name)) for name in inputs}
    backend, made = table.implementation, []
    for name in outputs:
        column, confidence = table.get_column(name), reading.confidence_name(table, name)
        earlier = table.get_column(confidence) if confidence in table.columns else None
        to_fill = reading.rows_to_fill(column, earlier)
        labels = reading.labels_of(column, set(to_fill), given.values())
        answers = _answers(name, reading.inputs_of(given, labels), labels, to_fill, options)
        column, answers = _filled_column(column, answers, list(labels))
        confidences = _confidences(column, answers)
        made += [column, nw.new_series(confidence, confidences, nw.Float64, backend=backend)]
        if reasons:
            why = [answers[row].reason if row in answers else None for row in range(len(table))]
            made.append(nw.new_series(f"{name}_reason", why, nw.String, backend=backend))
    filled = writing.with_columns(table, made)
    return nw.from_native(filled) if table is frame else filled
