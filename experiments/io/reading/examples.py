"""Reads a user's examples. docs/files.md has the formats."""

import contextlib
import dataclasses
import io
import itertools
import logging
import os
import re
import shlex
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from experiments.errors import UserError, check_choice
from experiments.io.reading import formats, sheets
from experiments.io.reading.columns import TOKEN_KINDS, Column
from experiments.io.reading.formats import FORMATS, parallel
from experiments.io.reading.formats.tables import Table, read_records
from experiments.io.reading.lists import Tokens
from experiments.io.reading.outliers import check_rows
from experiments.io.reading.rows import (
    MAX_EXAMPLES,
    TEXT_MODE,
    Cells,
    Content,
    LineError,
    Options,
    Row,
    too_many_rows,
)
from experiments.io.reading.text import peek, read_lines

MAX_BYTES = 32 * 2**20
MAX_LENGTHS = {"input": 128, "output": 1024}
MAX_CHARACTERS = 1024

CONFLICT_RULES = ("refuse", "majority")

_NOTES_SHOWN = 10
_LIST_OF_NUMBERS = re.compile(r"\[[-\d\s,.]*\]|-?\d+(?:, ?-?\d+)*")


class ExampleFile(NamedTuple):
    """A file's distinct examples, and the line on which each first stands."""

    pairs: tuple[tuple[Any, Any], ...]
    lines: tuple[int, ...]


class ParsedFile(NamedTuple):
    """A file that was read, with all that is needed to write another like it.

    Attributes:
        paths: the file, or the two files of a pair.
        options: how it was read, with the format filled in.
        rows: every example as tokens, repeats included.
        columns: how its inputs and its outputs are written.
        render: returns the text of each file, given the cells of other examples.
        table: the whole file, if it is a table.
        unlabelled: how many rows were left out, as their output is empty.
        notes: what the user should know of how it was read.
    """

    paths: list[Path]
    options: Options
    rows: list[Row]
    columns: tuple[Column, Column]
    render: Callable[[Cells], list[str]]
    table: Table | None = None
    unlabelled: int = 0
    notes: Sequence[str] = ()

    def alike(self, options: Options) -> Options:
        """Returns `options`, changed to read another file as text if this one was."""
        return options.as_text if self.is_text else options

    @property
    def is_text(self) -> bool:
        """Whether its rows are strings, and not lists of tokens."""
        return self.options.tokens == TEXT_MODE


def _column(values: list[Any], options: Options) -> Column:
    words = FORMATS[str(options.format)].published and not all(
        isinstance(value, str) and _LIST_OF_NUMBERS.fullmatch(value) for value in values
    )
    return Column(values, options.tokens or ("words" if words else None))


def _tokenised(rows: list[Row], columns: tuple[Column, Column], options: Options) -> Iterator[Row]:
    sides = ["input"] if options.inputs_only else ["input", "output"]
    for line, *values in rows:
        both = []
        for at, side in enumerate(sides):
            try:
                both.append(columns[at].split(values[at], columns[1 - at]))
            except ValueError as error:
                raise LineError(line, f"in the {side}, {error}") from error
        yield Row(line, *both)


def _with_columns(options: Options, top: str) -> Options:
    """Splits an input field at its commas, unless the top of the file has a field of that name."""
    name = options.input_field or ""
    if "," not in name or re.search(f'[\t;"]{re.escape(name)}|{re.escape(name)}[\t;"]', top):
        return options
    if options.tokens not in (None, TEXT_MODE):
        raise UserError("several input columns are always read as text; leave out --tokens")
    first, *others = names = [part.strip() for part in name.split(",")]
    if not all(names) or options.output_field in names:
        raise UserError(f"--input_field={name} has an empty name, or that of the output")
    return dataclasses.replace(options.as_text, input_field=first, more_inputs=tuple(others))


def _check_text(row: Row, first: Row) -> None:
    if isinstance(row.output, tuple):
        raise LineError(row.line, f"the output is a list; leave out --tokens={TEXT_MODE}")
    counts = [len(each.input) if isinstance(each.input, tuple) else 1 for each in (row, first)]
    if counts[0] != counts[1] or not counts[0]:
        raise LineError(
            row.line, f"the input has {counts[0]} columns, and the first has {counts[1]}"
        )
    if (size := max(len("".join(row.input)), len(row.output or ""))) > MAX_CHARACTERS:
        raise LineError(
            row.line,
            f"a side has {size} characters; the limit is {MAX_CHARACTERS}, so remove the row",
        )


def parsed(
    paths: list[Path], options: Options, content: Content, limited: bool = True
) -> ParsedFile:
    """Splits the rows of a file into tokens, or raises `LineError`."""
    options = options.as_text if content.is_text else options
    cells = list(itertools.islice(content.rows, MAX_EXAMPLES + 1 if limited else None))
    if limited and len(cells) > MAX_EXAMPLES:
        raise too_many_rows(cells[-1].line)
    count, is_text = len(cells), options.tokens == TEXT_MODE
    if (is_text or options.skips_empty or content.table) and not options.inputs_only:
        cells = [row for row in cells if row.output is not None]
    inputs = _column([row.input for row in cells], options)
    outputs = _column([row.output for row in cells], options)
    rows: list[Row] = []
    for row in _tokenised(cells, (inputs, outputs), options):
        if is_text:
            _check_text(row, rows[0] if rows else row)
        for side, tokens in (("input", row.input), ("output", row.output or ())):
            if limited and not is_text and len(tokens) > MAX_LENGTHS[side]:
                raise LineError(
                    row.line,
                    f"the {side} has {len(tokens)} tokens; the limit is {MAX_LENGTHS[side]}, "
                    "so remove the example",
                )
        rows.append(row)
    if limited and not inputs.tokens:
        check_rows(cells, rows)
    columns, left_out = (inputs, outputs), count - len(cells)
    source = ParsedFile(
        paths, options, rows, columns, content.render, content.table, left_out, content.notes
    )
    if limited and not is_text:
        _check_spellings(source)
    return source


def read_back(source: ParsedFile, texts: list[str]) -> list[Row]:
    """Returns the rows in some text that has the form of `source`, or raises `LineError`."""
    options = dataclasses.replace(source.options, streams=True, implies_text=False)
    content = FORMATS[str(options.format)].read(list(map(io.StringIO, texts)), options)
    return parsed(source.paths, options, content, limited=False).rows


def _check_spellings(source: ParsedFile) -> None:
    """Refuses two tokens that would be printed alike."""
    tokens = {token for row in source.rows for side in row[1:] for token in side or ()}
    twins = {str(token) for token in tokens if isinstance(token, int)} & tokens
    if any(c.booleans for c in source.columns) and any(c.spells_booleans for c in source.columns):
        twins |= {"True", "False"} & tokens
    for line, x, y in source.rows if twins else ():
        if found := twins.intersection(x + (y or ())):
            raise LineError(line, f"{min(found)} is written both with and without quotes")


def _checked(options: Options, path: Path) -> Options:
    """Refuses an option that the file's format has no use for."""
    takes = FORMATS[str(options.format)].takes
    for name in ("input_field", "output_field", "tokens", "task"):
        value = getattr(options, name)
        agrees = (options.format, name, value) == ("unimorph", "tokens", "characters")
        if value is not None and name not in takes and not agrees and not options.inputs_only:
            flag = "task_name" if name == "task" else name
            raise UserError(f"{path}: the {options.format} format has no use for --{flag}; omit it")
    return options


def check_options(options: Options) -> None:
    """Refuses a value that an option does not have."""
    for kind, choice, choices in [
        ("format", options.format, FORMATS),
        ("kind of tokens", options.tokens, TOKEN_KINDS),
        ("rule for conflicts", options.conflicts, CONFLICT_RULES),
    ]:
        if choice is not None:
            check_choice(kind, choice, choices)
    if options.input_field is not None and options.input_field == options.output_field:
        raise UserError("--input_field and --output_field name the same field")


def for_inputs(path: Path, options: Options) -> Options:
    """Returns the options for a file of inputs, given those for a file of examples."""
    is_json = formats.by_ending(path) in ("jsonl", "json")
    name = None if is_json and options.format not in ("jsonl", "json") else options.format
    return dataclasses.replace(options, format=name, inputs_only=True)


def _sheet_content(path: Path, options: Options) -> tuple[list[Path], Options, Content]:
    if options.format not in (None, "csv", "tsv"):
        raise UserError(f"{path}: a table has no use for --format={options.format}; omit it")
    options = _checked(dataclasses.replace(options, format="csv"), path)
    records = sheets.records(path, options)
    top = list(itertools.islice(records, 20))
    options = _with_columns(options, "\t" + "\t".join(cell for r in top for cell in r.cells))
    has_names = sheets.kind_of(path) == sheets.PARQUET
    content = read_records(itertools.chain(top, records), options, None, has_names)
    if not has_names and content.table:
        from experiments.io.reading.sheets import workbook

        workbook.check_calculated(path, options, content.table.layout.inputs)
    return [path], options, content


def _text_content(path: Path, options: Options) -> tuple[list[Path], Options, Content]:
    def lines_of(file: Path, streams: bool) -> Iterator[str]:
        return read_lines(file, options.encoding, MAX_BYTES, streams)

    is_document = (options.format or formats.by_ending(path)) == "json"
    streams = options.streams and not is_document
    top, lines = peek(lines_of(path, streams), 5000)
    name = options.format or formats.recognise(path, top, options)
    options = _with_columns(_checked(dataclasses.replace(options, format=name), path), top[:5000])
    paths = parallel.paths(path, options) if name == "parallel" else [path]
    if len(paths) == 1 and not top.strip():
        return paths, options, Content([], lambda _: [""])
    files = [lines if other == path else lines_of(other, streams) for other in paths]
    return paths, options, FORMATS[name].read(files, options)


def _on_other_sheets(path: Path, options: Options) -> str:
    """Returns the end of an error's message, for a workbook whose data may be on another sheet."""
    if sheets.kind_of(path) != sheets.WORKBOOK or options.sheet:
        return ""
    from experiments.io.reading.sheets import workbook

    sheet = workbook.read_sheet(path, options)
    others = " or ".join(f"--sheet={shlex.quote(name)}" for name in sheet.others[:5])
    return f"; this is the sheet {sheet.name!r}, and {others} reads another" * bool(others)


@contextlib.contextmanager
def opened(path: Path, options: Options) -> Iterator[tuple[list[Path], Options, Content]]:
    """Yields a file's paths, its full options and its content. Errors then name the file."""
    check_options(options)
    if not path.is_file():
        raise UserError(f"{path}: no such file")
    try:
        yield (_sheet_content if sheets.kind_of(path) else _text_content)(path, options)
    except LineError as error:
        others = _on_other_sheets(path, options) if error.line <= MAX_EXAMPLES else ""
        raise UserError(f"{path}, line {error.line}: {error}{others}") from error
    except RecursionError as error:
        raise UserError(f"{path}: its JSON is nested too deeply") from error


def read_source(path: str | os.PathLike[str], options: Options) -> ParsedFile:
    """Reads every row of a file, or raises an error that names the file and the line."""
    path = Path(path).expanduser()
    with opened(path, options) as found:
        source = parsed(*found)
    if not source.rows:
        hint = "; every output is empty, so fill a few in" * bool(source.unlabelled)
        raise UserError(f"{path}: no examples{hint}{_on_other_sheets(path, options)}")
    return source


def warn_of(path: Path, notes: Sequence[str]) -> None:
    """Shows the notes on a file, once its reading is chosen."""
    for note in notes[:_NOTES_SHOWN]:
        logging.getLogger(__name__).warning("%s: %s", path, note)
    if len(notes) > _NOTES_SHOWN:
        logging.getLogger(__name__).warning("%s: and %d more", path, len(notes) - _NOTES_SHOWN)


def _shown(tokens: Tokens | str) -> str:
    if isinstance(tokens, str):
        return repr(tokens[:80])
    return str(list(tokens)) if len(tokens) <= 40 else f"{str(list(tokens[:40]))[:-1]}, ...]"


def distinct_examples(source: ParsedFile) -> ExampleFile:
    """Returns one example for each input, by the file's rule for an input with two outputs."""
    groups: dict[Tokens, list[Row]] = {}
    conflicts: list[Row] = []
    for row in source.rows:
        group = groups.setdefault(row.input, [])
        group.append(row)
        if row.output != group[0].output:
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
            ((commonest, _),) = Counter(row.output for row in groups[x]).most_common(1)
            kept[x] = next(row for row in groups[x] if row.output == commonest)
        logging.getLogger(__name__).warning(
            "%s. Inputs with several outputs: %d. Each keeps its commonest, or else its first.",
            problem,
            len(inputs),
        )
    rows: Sequence[Row] = list(kept.values())
    return ExampleFile(tuple(row[1:] for row in rows), tuple(row.line for row in rows))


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
            counted from 0. For a pair of files, the ending of the file of inputs. Several columns
            of text are named with commas between them.
        output_field: the same for the output, which is one column.
        tokens: "words" splits text at spaces and "characters" everywhere, and "text" keeps it
            whole. By default, text that looks like a list is read as one.
        task: which task to read from a JSON file of many.
        conflicts: for an input with two outputs, "refuse" the file or keep the "majority". The
            default refuses JSON and tables, and keeps the majority in the other formats.
        encoding: that of a text file, if it is not UTF-8.
        sheet: the name of a workbook's sheet. By default, the first that is visible and not empty.

    Returns:
        The distinct examples as `(input, output)` pairs of tokens or text, and the line of each.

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
    source = read_source(path, options)
    warn_of(source.paths[0], source.notes)
    return distinct_examples(source)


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
) -> tuple[tuple[Tokens, ...], tuple[int, ...]]:
    """Reads the inputs of a file whose outputs may be absent, and ignores any outputs.

    It takes the arguments of `read_examples`. One set of them can serve a file of examples and a
    file of `{"input": ...}` rows, as those that do not apply to such rows are ignored.

    Returns:
        Every input in the file's order, repeats included, and the line of each.
    """
    fields = _text(input_field), _text(output_field)
    options = Options(format, *fields, tokens, task, conflicts, encoding, sheet)
    source = read_source(path, for_inputs(Path(path), options))
    warn_of(source.paths[0], source.notes)
    return tuple(row.input for row in source.rows), tuple(row.line for row in source.rows)
