"""Opens a file: finds its format, checks the options, and gives its rows as they stand."""

import contextlib
import dataclasses
import itertools
import re
import shlex
from collections.abc import Iterator
from pathlib import Path

from experiments.errors import UserError, check_choice
from experiments.io.reading import formats, sheets
from experiments.io.reading.columns import TOKEN_KINDS
from experiments.io.reading.formats import FORMATS, parallel
from experiments.io.reading.formats.layouts import TOP_ROWS
from experiments.io.reading.formats.tables import read_records
from experiments.io.reading.rows import (
    MAX_EXAMPLES,
    Content,
    LineError,
    Options,
)
from experiments.io.reading.text import peek, read_lines

MAX_BYTES = 32 * 2**20
CONFLICT_RULES = ("refuse", "majority")


def _with_columns(options: Options, top: str) -> Options:
    """Splits an input field at its commas, unless the top of the file has a field of that name."""
    name = options.input_field or ""
    if "," not in name or re.search(f'[\t;"]{re.escape(name)}|{re.escape(name)}[\t;"]', top):
        return options
    if options.tokens and not options.keeps_cells_whole:
        raise UserError("several input columns are read as text or as values; leave out --tokens")
    first, *others = names = [part.strip() for part in name.split(",")]
    if not all(names) or options.output_field in names:
        raise UserError(f"--input_field={name} has an empty name, or that of the output")
    return dataclasses.replace(options.as_text, input_field=first, more_inputs=tuple(others))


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
    name = None if is_json and not options.is_json else options.format
    return dataclasses.replace(options, format=name, inputs_only=True)


def _sheet_content(path: Path, options: Options) -> tuple[list[Path], Options, Content]:
    if options.format not in (None, "csv", "tsv"):
        raise UserError(f"{path}: a table has no use for --format={options.format}; omit it")
    options = _checked(dataclasses.replace(options, format="csv"), path)
    records = sheets.records(path, options)
    top = list(itertools.islice(records, TOP_ROWS))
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


def on_other_sheets(path: Path, options: Options) -> str:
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
        others = on_other_sheets(path, options) if error.line <= MAX_EXAMPLES else ""
        raise UserError(f"{path}, line {error.line}: {error}{others}") from error
    except RecursionError as error:
        raise UserError(f"{path}: its JSON is nested too deeply") from error
