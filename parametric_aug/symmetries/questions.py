"""Settles a candidate by the true outputs of changed inputs, from a person or a function."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from parametric_aug.symmetries.checks import MAX_CLASSES
from parametric_aug.symmetries.evidence import HOLDS, NOT_SETTLED, REFUTED, Evidence
from parametric_aug.symmetries.examples import Space

_SCALAR_TOLERANCE = 1e-3
"""Two scalars are equal if they differ by less than this share of the outputs' spread."""


class Question(NamedTuple):
    """A changed input without padding, and the output that it has if the change commutes."""

    input: np.ndarray
    output: np.ndarray


def agrees(answer: Any, question: Question, space: Space) -> bool:
    """Whether an answer is the question's output. Raises `ValueError` if it has another form."""
    answer, expected = np.asarray(answer), question.output
    if answer.size == expected.size == 1:
        answer = answer.reshape(expected.shape)
    if answer.shape != expected.shape or answer.dtype.kind not in "biuf" or np.isnan(answer).any():
        raise ValueError(f"an answer must be numbers of shape {expected.shape}, not {answer!r}")
    if space.outputs == "scalar":
        return bool(np.isclose(answer, expected, 1e-6, _SCALAR_TOLERANCE * space.output_spread))
    count = len(expected) if space.outputs == "pointer" else MAX_CLASSES
    if not np.isin(answer, np.arange(count)).all():
        raise ValueError(f"an answer must be whole numbers from 0 to {count - 1}, not {answer!r}")
    return bool((answer == expected).all())


def by_answers(questions: Sequence[Question], answers: Iterable, space: Space) -> Evidence | None:
    """Refutes a change at the first answer that differs. Returns None if answers are missing."""
    count = 0
    for count, (question, answer) in enumerate(zip(questions, answers, strict=False), 1):
        if not agrees(answer, question, space):
            return Evidence(REFUTED, f"the true output of changed input {count} is another")
    if not questions or count < len(questions):
        return None
    return Evidence(HOLDS, f"all {count} changed inputs have the expected output")


def by_function(questions: Sequence[Question], function: Callable, space: Space) -> Evidence:
    """Counts the answers that differ, as a few in hundreds point to ties or to rounding."""
    if not questions:
        return Evidence(NOT_SETTLED, "it alters no input")
    wrong = 0
    try:
        for question in questions:
            wrong += not agrees(function(question.input.copy()), question, space)
    except Exception as error:  # A change may lead outside the inputs that the function takes.
        if not wrong:
            return Evidence(NOT_SETTLED, f"the function fails on a changed input: {error!r}")
    if wrong:
        return Evidence(REFUTED, f"{wrong} of {len(questions)} changed inputs have another output")
    return Evidence(HOLDS, f"all {len(questions)} changed inputs have the expected output")
