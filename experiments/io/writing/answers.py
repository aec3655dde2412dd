"""The file to which `experiments.ask` appends each label. It is also a file of examples."""

import json
import os
import re
from collections.abc import Iterable
from pathlib import Path

from experiments.errors import UserError
from experiments.io.reading.examples import ExampleFile, distinct_examples, read_source
from experiments.io.reading.opening import MAX_BYTES
from experiments.io.reading.rows import TEXT_MODE, VALUES_MODE, Options, filled_lines
from experiments.io.reading.text import read_lines
from experiments.io.reading.values.json_form import json_value
from parametric_aug.examples import Pair

FORMAT_VERSION = 1
VALUES_VERSION = 2
"""Rows of typed values, in their JSON form. Those of version 1 are tokens or text."""

_TEXT_OUTPUT = re.compile(r'\A[^\n]*[^\\]"output": *"')
_HAS_VALUES = re.compile(rf'"format_version": *{VALUES_VERSION} *}}\s*$', re.MULTILINE)


def reading_of(path: Path) -> str | None:
    """Returns the `Options.tokens` for a file of answers that exists."""
    text = "".join(read_lines(path, None, MAX_BYTES))
    if _HAS_VALUES.search(text):
        return VALUES_MODE
    # Lists of tokens are saved as arrays, so an output in quotes is text.
    return TEXT_MODE if _TEXT_OUTPUT.search(text) else None


def read_answers(path: Path) -> ExampleFile:
    """Returns the labels so far. A file that is absent or empty has none."""
    if path.suffix.lower() != ".jsonl":
        raise UserError(f"{path}: answers are kept as JSON Lines, so the name must end in .jsonl")
    if not path.exists() or not (text := "".join(read_lines(path, None, MAX_BYTES))).strip():
        return ExampleFile((), ())
    examples = distinct_examples(read_source(path, Options(tokens=reading_of(path))))
    for line, content in filled_lines(text.split("\n")):
        row = json.loads(content)
        if not isinstance(row, dict) or row.keys() != {"input", "output", "format_version"}:
            raise UserError(
                f"{path}, line {line}: this command did not write this row; give the file as "
                "--examples, and another name as --answers"
            )
        if row["format_version"] not in (FORMAT_VERSION, VALUES_VERSION):
            raise UserError(f"{path}, line {line}: a later release wrote this; upgrade the package")
    return examples


def append_answers(path: Path, pairs: Iterable[Pair], are_values: bool = False) -> None:
    """Adds rows, and returns once they are on the disk."""
    version = {"format_version": VALUES_VERSION if are_values else FORMAT_VERSION}
    rows = ({"input": json_value(x), "output": json_value(y)} | version for x, y in pairs)
    text = "".join(json.dumps(row) + "\n" for row in rows)
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a+b") as file:
        file.seek(max(file.tell() - 1, 0))
        if text and file.read() not in (b"", b"\n"):  # An editor may drop the last line's end.
            text = "\n" + text
        file.write(text.encode())
        file.flush()
        os.fsync(file.fileno())
