"""Reads a user's examples from JSON Lines, JSON, CSV or TSV. docs/files.md has the formats."""

import csv
import io
import itertools
import json
import json.scanner
import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from experiments.errors import UserError
from experiments.lists import parse_list
from parametric_aug.examples import Pair, Token, Tokens

MAX_BYTES = 32 * 2**20
MAX_EXAMPLES = 100_000
MAX_LENGTHS = {"input": 128, "output": 512}

_COLUMN_NAMES = [("input", "output"), ("inputs", "outputs"), ("i", "o"), ("x", "y")]

_Rows = Iterator[tuple[int, Any, Any]]
"""Each example's line, input and output, before the lists are parsed."""


class ExampleFile(NamedTuple):
    """A file's distinct examples, and the line on which each first stands."""

    pairs: tuple[Pair, ...]
    lines: tuple[int, ...]


class _LineError(Exception):
    """Its arguments are a line number and a message."""


def _columns(names: Sequence[str], line: int) -> tuple[int, int] | None:
    plain = [name.strip().lower() for name in names]
    for first, second in _COLUMN_NAMES:
        if first in plain and second in plain:
            if plain.count(first) + plain.count(second) > 2:
                raise _LineError(line, f"{first} or {second} is named twice")
            return plain.index(first), plain.index(second)
    return None


def _json_row(line: int, row: Any) -> tuple[int, Any, Any]:
    if isinstance(row, dict) and (columns := _columns(list(row), line)):
        values = list(row.values())
        return line, values[columns[0]], values[columns[1]]
    if isinstance(row, list) and len(row) == 2 and not isinstance(row[0], int):
        return line, row[0], row[1]
    raise _LineError(line, 'expected an example such as {"input": [1, 2], "output": [2, 1]}')


def _json_lines(text: str) -> _Rows:
    for line, content in enumerate(text.split("\n"), 1):
        try:
            if content.strip():
                yield _json_row(line, json.loads(content))
        except (ValueError, RecursionError) as error:
            reason = getattr(error, "msg", error)
            raise _LineError(line, f"not one JSON value on a line ({reason})") from error


def _json(text: str) -> _Rows:
    plain: Any = json.JSONDecoder()

    def outer_array(state: tuple[str, int], _: Any) -> tuple[tuple, int]:
        """Parses an outermost array into `(offset, value)` pairs, for line numbers."""

        def element(text: str, at: int) -> tuple[tuple[int, Any], int]:
            value, end = plain.scan_once(text, at)
            return (at, value), end

        elements, end = json.decoder.JSONArray(state, element)  # type: ignore[attr-defined]
        return tuple(elements), end

    decoder: Any = json.JSONDecoder()
    decoder.parse_array = outer_array
    decoder.scan_once = json.scanner.py_make_scanner(decoder)  # type: ignore[attr-defined]
    try:
        document = decoder.decode(text)
    except (ValueError, RecursionError) as error:
        reason = getattr(error, "msg", str(error))
        hint = "; name a file of JSON Lines .jsonl" if reason == "Extra data" else ""
        raise _LineError(getattr(error, "lineno", 1), f"not valid JSON ({reason}){hint}") from error
    if isinstance(document, dict):
        document = next((v for name, v in document.items() if name.lower() == "examples"), None)
    if not isinstance(document, tuple):
        raise _LineError(1, 'expected an array of examples, or an object with one under "examples"')
    line, counted = 1, 0
    for offset, row in document:
        line, counted = line + text.count("\n", counted, offset), offset
        yield _json_row(line, row)


def _records(text: str) -> Iterator[tuple[int, list[str]]]:
    first = next((line for line in io.StringIO(text) if line.strip()), "")
    # Commas come last, as they also stand inside the lists of the other two.
    delimiter = next((d for d in "\t;" if len(next(csv.reader([first], delimiter=d))) > 1), ",")
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)) and not (line == 1 and cells[0].lower() == "sep="):
                yield line, [cell.strip() for cell in cells]
            line = reader.line_num + 1
    except csv.Error as error:
        raise _LineError(line, f"bad quoting ({error})") from error


def _unknown_header(first: list[str], rest: list[tuple[int, list[str]]]) -> bool:
    """Whether a first row is more like column names than like the rows below it."""
    below = [cell for _, cells in rest[:1000] for cell in cells]
    if first == ["0", "1"]:
        return any(cell.startswith("[") for cell in below)
    if any(cell.startswith("[") or not any(map(str.isalpha, cell)) for cell in first):
        return False
    words = " ".join(below)
    if not any(map(str.isalpha, words)) or any(cell.startswith("[") for cell in below):
        return bool(below)
    lone = all(len(cell.split()) == 1 for cell in first) and first[0] != first[1]
    return lone and not set(first) & set(words.split()) and any(" " in cell for cell in below)


def _table(text: str) -> _Rows:
    records = list(_records(text))
    if not records:
        return
    top = next((i for i, (line, cells) in enumerate(records[:20]) if _columns(cells, line)), 0)
    for line, cells in records[:top]:  # A title above the header has words in one cell only.
        if any(cells[1:]) or not any(map(str.isalpha, cells[0])):
            raise _LineError(line, f"this row stands above the header on line {records[top][0]}")
    records = records[top:]
    line, first = records[0]
    columns = (1, 2) if first == ["", "0", "1"] else _columns(first, line)
    if columns:
        records = [record for record in records if record[1] != first]
    elif len(first) == 3 and all(row[0] == str(i) for i, (_, row) in enumerate(records)):
        columns = (1, 2)
    elif len(first) < 2 or any(first[2:]) or _unknown_header(first[:2], records[1:]):
        raise _LineError(
            line,
            f"cannot tell the input and output columns from {first[:4]}; start the file with the "
            "header input,output and put quotes around lists that hold commas",
        )
    else:
        columns, first = (0, 1), first[:2]
    for line, cells in records:
        if len(cells) <= max(columns) or any(cells[len(first) :]):
            raise _LineError(line, f"expected {len(first)} columns and found {len(cells)}")
        yield line, cells[columns[0]], cells[columns[1]]


_FORMATS: dict[str, Callable[[str], _Rows]] = {
    ".jsonl": _json_lines,
    ".ndjson": _json_lines,
    ".json": _json,
    ".csv": _table,
    ".tsv": _table,
}


def _parse(line: int, side: str, value: Any) -> Tokens:
    try:
        tokens = parse_list(value)
    except ValueError as error:
        raise _LineError(line, f"in the {side}, {error}") from error
    if len(tokens) > MAX_LENGTHS[side]:
        raise _LineError(
            line, f"the {side} has {len(tokens)} tokens; the limit is {MAX_LENGTHS[side]}"
        )
    return tokens


def _collect(rows: _Rows) -> ExampleFile:
    listed = list(itertools.islice(rows, MAX_EXAMPLES + 1))
    if len(listed) > MAX_EXAMPLES:
        raise _LineError(listed[-1][0], f"more than the limit of {MAX_EXAMPLES:,} examples")
    seen: dict[Tokens, tuple[Tokens, int]] = {}
    spellings: dict[str, Token] = {}
    for line, raw_input, raw_output in listed:
        x, y = _parse(line, "input", raw_input), _parse(line, "output", raw_output)
        for token in x + y:
            if spellings.setdefault(str(token), token) != token:
                raise _LineError(line, f"{token} is written both with and without quotes")
        earlier, earlier_line = seen.setdefault(x, (y, line))
        if earlier != y:
            raise _LineError(
                line,
                f"input {list(x)} has output {list(y)} here "
                f"and {list(earlier)} on line {earlier_line}",
            )
    pairs = tuple((x, y) for x, (y, _) in seen.items())
    return ExampleFile(pairs, tuple(line for _, line in seen.values()))


def read_examples(path: str | os.PathLike[str]) -> ExampleFile:
    """Returns a file's examples, or raises a `ValueError` that names the file and the line."""
    path = Path(path).expanduser()
    if not path.is_file():
        raise UserError(f"{path}: no such file")
    if path.suffix.lower() not in _FORMATS:
        raise UserError(f"{path}: the name must end in one of {', '.join(_FORMATS)}")
    if path.stat().st_size > MAX_BYTES:
        raise UserError(f"{path}: larger than the limit of {MAX_BYTES // 2**20} MiB")
    try:
        text = path.read_text(encoding="utf-8-sig")
        examples = _collect(_FORMATS[path.suffix.lower()](text))
    except UnicodeDecodeError as error:
        raise UserError(f"{path}: not UTF-8 text; save it as UTF-8") from error
    except _LineError as error:
        raise UserError(f"{path}, line {error.args[0]}: {error.args[1]}") from error
    if not examples.pairs:
        raise UserError(f"{path}: no examples")
    return examples
