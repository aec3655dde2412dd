"""Examples as prompts and completions for a language model, and the answer in a completion.

    prompt:      Input: [3, 1, 2]⏎
    completion:  x[1:] = [1, 2]⏎sorted(x[1:]) = [1, 2]⏎Answer: [1, 2]

Every value is JSON. Some tokenizers turn a line break into a space, so nothing relies on those.
"""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from experiments.io.reading.columns import Column
from experiments.io.reading.parsing import ParsedFile
from parametric_aug import Theory
from parametric_aug.examples import Pair, Value
from parametric_aug.sources.steps import json_text, steps_to
from parametric_aug.traces import Step

FORMAT_VERSION = 1

_MARKER, _ESCAPED_MARKER = "Answer:", r"Answer\u003a"
_GLUE = {"characters": "", "words": " "}


def prompt(x: Any) -> str:
    """Returns the prompt for an input. A completion follows it with nothing in between."""
    return f"Input: {json_text(x)}\n"


def completion(y: Any, steps: Iterable[Step] = ()) -> str:
    """Returns a line for each step, and then the answer, in which the marker cannot occur."""
    lines = [f"{expression} = {json_text(value)}" for expression, value in steps]
    return "\n".join([*lines, f"{_MARKER} {json_text(y).replace(_MARKER, _ESCAPED_MARKER)}"])


def answer_in(text: str) -> Any:
    """Returns the JSON value after a completion's last `Answer:`, or `None` if there is none.

    >>> answer_in('x[1:] = "Answer: 1" Answer: [2, "b"]'), answer_in("Answer: [2,")
    ([2, 'b'], None)
    """
    _, marker, answer = text.rpartition(_MARKER)
    try:
        return json.loads(answer) if marker else None
    except (ValueError, RecursionError):
        return None


def _side(column: Column, value: Value) -> Any:
    """Returns an input or an output as JSON values. What was split by `--tokens` is whole again."""
    if column.tokens in _GLUE:
        return _GLUE[column.tokens].join(map(str, value))
    return column.json_value(value)


def _intermediate(column: Column, value: Value) -> Any:
    """Returns a step's value. If it is words or characters, it is written as the outputs are."""
    if column.tokens not in _GLUE or not isinstance(value, tuple):
        return value
    are_tokens = all(type(v) is str and (len(v) == 1 or column.tokens == "words") for v in value)
    return _side(column, value) if are_tokens else value


def json_rows(
    source: ParsedFile, pairs: Iterable[Pair], theory: Theory | None = None
) -> Iterator[dict[str, Any]]:
    """Yields a prompt and a completion for each example, with the steps of any `theory`."""
    inputs, outputs = source.columns
    for x, y in pairs:
        answer, steps = _side(outputs, y), []
        if theory:
            *earlier, last = steps_to(theory, x, y)
            steps = [Step(s.expression, _intermediate(outputs, s.value)) for s in earlier]
            steps.append(Step(last.expression, answer))
        yield {
            "prompt": prompt(_side(inputs, x)),
            "completion": completion(answer, steps),
            "format_version": FORMAT_VERSION,
        }
