"""Reads a user's examples. docs/files.md has the formats."""

import itertools
import logging
import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from experiments.errors import UserError
from experiments.io.reading.formats import FORMATS
from experiments.io.reading.opening import for_inputs, on_other_sheets, opened
from experiments.io.reading.parsing import ParsedFile, parsed
from experiments.io.reading.rows import (
    MAX_EXAMPLES,
    Options,
    Row,
)
from experiments.io.reading.values.json_form import json_value
from experiments.io.reading.values.rows import are_plainly_values
from parametric_aug.examples import Value
from parametric_aug.values.frozen import abridged

_NOTES_SHOWN = 10


class ExampleFile(NamedTuple):
    """A file's distinct examples, and the line on which each first stands."""

    pairs: tuple[tuple[Any, Any], ...]
    lines: tuple[int, ...]


def read_source(path: str | os.PathLike[str], options: Options) -> ParsedFile:
    """Reads every row of a file, or raises an error that names the file and the line."""
    path = Path(path).expanduser()
    with opened(path, options) as found:
        source = parsed(*found)
    if not source.rows:
        hint = "; every output is empty, so fill a few in" * bool(source.unlabelled)
        raise UserError(f"{path}: no examples{hint}{on_other_sheets(path, options)}")
    return source


def holds_values(path: Path, options: Options) -> bool:
    """Whether a file's form says that it holds values. One that cannot be opened holds none."""
    try:
        with opened(path, options.as_values) as (_, found, content):
            if FORMATS[str(found.format)].published or content.is_text:
                return False
            cells = list(itertools.islice(content.rows, MAX_EXAMPLES))
            return bool(cells) and are_plainly_values(cells, found, content)
    except UserError:
        return False


def read_by_form(path: str | os.PathLike[str], options: Options) -> ParsedFile:
    """Reads a file as tokens or text where it can be, and as values where it plainly holds them."""
    path = Path(path).expanduser()
    try:
        source = read_source(path, options)
    except UserError:
        if options.tokens or not holds_values(path, options):
            raise
    else:
        # Any cells can be read as text, so that several fields could be shows nothing.
        if options.tokens or not source.options.more_inputs or not holds_values(path, options):
            return source
    return read_source(path, options.as_values)


def warn_of(path: Path, notes: Sequence[str]) -> None:
    """Shows the notes on a file, once its reading is chosen."""
    for note in notes[:_NOTES_SHOWN]:
        logging.getLogger(__name__).warning("%s: %s", path, note)
    if len(notes) > _NOTES_SHOWN:
        logging.getLogger(__name__).warning("%s: and %d more", path, len(notes) - _NOTES_SHOWN)


def read_and_warn(path: str | os.PathLike[str], options: Options) -> ParsedFile:
    """Reads a file that will be read in no other way, and so shows its notes at once."""
    source = read_by_form(path, options)
    warn_of(source.paths[0], source.notes)
    return source


def _shown(value: Value) -> str:
    if isinstance(value, str):
        return repr(value[:80])
    if not isinstance(value := json_value(value), list):
        return abridged(value)
    return str(value) if len(value) <= 40 else f"{str(value[:40])[:-1]}, ...]"


def _commonest(source: ParsedFile, group: Sequence[Row]) -> Row:
    """Returns the first of some rows whose output most of them have."""
    counts = Counter(row.output for row in group)
    if source.options.kinds and not source.options.kinds.output.is_exact:
        near = {y: sum(n for z, n in counts.items() if source.same_output(y, z)) for y in counts}
        counts = Counter(near)
    return max(group, key=lambda row: counts[row.output])


def distinct_examples(source: ParsedFile) -> ExampleFile:
    """Returns one example for each input, by the file's rule for an input with two outputs."""
    groups: dict[Value, list[Row]] = {}
    conflicts: list[Row] = []
    for row in source.rows:
        group = groups.setdefault(row.input, [])
        group.append(row)
        if not source.same_output(row.output, group[0].output):
            conflicts.append(row)
    kept = {x: group[0] for x, group in groups.items()}
    if conflicts:
        line, x, y = conflicts[0]
        problem = (
            f"{source.paths[0]}, line {line}: input {_shown(x)} has output {_shown(y)} here "
            f"and {_shown(kept[x].output)} on line {kept[x].line}"
        )
        default = "majority" if FORMATS[str(source.options.format)].published else "refuse"
        if (source.options.conflicts or default) == "refuse":
            raise UserError(
                f"{problem}; remove one, or give --conflicts=majority to keep the commoner"
            )
        inputs = {row.input for row in conflicts}
        for x in inputs:
            kept[x] = _commonest(source, groups[x])
        logging.getLogger(__name__).warning(
            "%s. Inputs with several outputs: %d. Each keeps its commonest, or else its first.",
            problem,
            len(inputs),
        )
    rows: Sequence[Row] = list(kept.values())
    pairs = tuple(row[1:] for row in rows)
    if kinds := source.options.kinds:  # Candidates and answers then have lists, as the file does.
        pairs = tuple((kinds.input.give(x), kinds.output.give(y)) for x, y in pairs)
    return ExampleFile(pairs, tuple(row.line for row in rows))


def _text(field: str | int | None) -> str | None:
    return None if field is None else str(field)


def read_examples(
    path: str | os.PathLike[str],
    *,
    format: str | None = None,
    input_field: str | int | None = None,
    output_field: str | int | None = None,
    tokens: str | None = None,
    task: str | None = None,
    conflicts: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> ExampleFile:
    """Reads a file of examples, which may be compressed.

    Args:
        path: the file, or either file of a `.src` and `.tgt` pair.
        format: jsonl, json, csv, tsv, scan, cogs, parallel or unimorph. By default the name's
            ending gives it, or else the first line.
        input_field: the input's name, a nested name such as `translation.en`, or its column
            counted from 0. For a pair of files, the ending of the file of inputs. Several fields
            are named with commas between them.
        output_field: the same for the output, which is one column.
        tokens: "words" splits text at spaces and "characters" everywhere, and "text" keeps it
            whole. "values" gives each cell a type. By default, text that looks like a list is read
            as one, and a file that plainly holds floats, dates or nested values is read as values.
        task: which task to read from a JSON file of many.
        conflicts: for an input with two outputs, "refuse" the file or keep the "majority". The
            default refuses JSON and tables, and keeps the majority in the other formats.
        encoding: that of a text file, if it is not UTF-8.
        sheet: the name of a workbook's sheet. By default, the first that is visible and not empty.

    Returns:
        The distinct examples as `(input, output)` pairs of tokens, text or values, and the line
        of each.

    Raises:
        ValueError: the file is malformed or ambiguous. The message names it and the line.

    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "commands.txt")
    ...     _ = path.write_text("IN: hop twice OUT: HOP HOP")
    ...     read_examples(path)
    ExampleFile(pairs=((('hop', 'twice'), ('HOP', 'HOP')),), lines=(1,))
    """
    fields = _text(input_field), _text(output_field)
    options = Options(format, *fields, tokens, task, conflicts, encoding, sheet)
    return distinct_examples(read_and_warn(path, options))


def read_inputs(
    path: str | os.PathLike[str],
    *,
    format: str | None = None,
    input_field: str | int | None = None,
    output_field: str | int | None = None,
    tokens: str | None = None,
    task: str | None = None,
    conflicts: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> tuple[tuple[Value, ...], tuple[int, ...]]:
    """Reads the inputs of a file whose outputs may be absent, and ignores any outputs.

    It takes the arguments of `read_examples`. One set of them can serve a file of examples and a
    file of `{"input": ...}` rows, as those that do not apply to such rows are ignored.

    Returns:
        Every input in the file's order, repeats included, and the line of each.
    """
    fields = _text(input_field), _text(output_field)
    options = Options(format, *fields, tokens, task, conflicts, encoding, sheet)
    source = read_and_warn(path, for_inputs(Path(path), options))
    inputs, kinds = (row.input for row in source.rows), source.options.kinds
    lines = tuple(row.line for row in source.rows)
    return tuple(map(kinds.input.give, inputs) if kinds else inputs), lines
