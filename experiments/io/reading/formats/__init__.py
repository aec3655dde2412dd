"""The formats of example files, and which one a file has. A new format is one entry here."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from experiments.errors import UserError
from experiments.io.reading.formats import cogs, json_files, parallel, scan, tables, unimorph
from experiments.io.reading.formats.fields import USUAL_NAMES
from experiments.io.reading.rows import Content, Options
from experiments.io.reading.text import unpacked_name


class Format(NamedTuple):
    """One kind of example file.

    Attributes:
        read: finds the rows in the lines of the file, or of each file of a pair.
        takes: the options that mean something for it.
        published: whether it is a data set's own format. Its text is words, and an input with two
            outputs is no error, as users cannot be asked to edit a benchmark.
    """

    read: Callable[[list[Iterator[str]], Options], Content]
    takes: tuple[str, ...]
    published: bool = False


_FIELDS = ("input_field", "output_field", "tokens")

FORMATS = {
    "jsonl": Format(json_files.read_lines, (*_FIELDS, "task")),
    "json": Format(json_files.read_document, (*_FIELDS, "task")),
    "csv": Format(tables.read, _FIELDS),
    "tsv": Format(tables.read, _FIELDS),
    "scan": Format(scan.read, ("tokens",), published=True),
    "cogs": Format(cogs.read, ("tokens",), published=True),
    "parallel": Format(parallel.read, _FIELDS, published=True),
    "unimorph": Format(unimorph.read, (), published=True),
}

_ENDINGS = {".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "json", ".csv": "csv", ".tsv": "tsv"}
_ENDINGS |= {".parquet": "csv", ".xlsx": "csv"}
_ENDINGS |= {f".{ending}": "parallel" for pair in parallel.ENDINGS for ending in pair}
_COGS_ROW = re.compile(r"[^\t\n]+\t[^\t\n]+\t\w+\s*$")
_COGS_MEANING = re.compile(r"\t[^\t]*(?:[(,] x _ \d|LAMBDA a \.|\w \( [\w .]+ = )")
"""A variable, a word's meaning alone, or a term without variables, as in SLOG."""


def by_ending(path: Path) -> str | None:
    """Returns the format that a file's name gives, if it gives one."""
    return _ENDINGS.get(unpacked_name(path).suffix.lower())


def stem(path: Path) -> str:
    """Returns a file's name without the endings that only say how it is stored.

    >>> stem(Path("jump.txt.xz")), stem(Path("deu.trn"))
    ('jump', 'deu.trn')
    """
    plain = unpacked_name(path)
    return plain.stem if by_ending(path) or plain.suffix.lower() == ".txt" else plain.name


def recognise(path: Path, text: str, options: Options) -> str:
    """Returns the format of a file for which none was given."""
    name, top = by_ending(path), text.lstrip()[:5000]
    if name in (None, "tsv") and not (options.input_field or options.output_field):
        lines = top.split("\n")[:10]
        if _COGS_ROW.match(lines[0]) and any(map(_COGS_MEANING.search, lines)):
            names = {cell.strip().lower() for cell in lines[0].split("\t")}
            return "tsv" if any(map(names.issuperset, USUAL_NAMES)) else "cogs"
    if name:
        return name
    if top.startswith("IN:") or (not top and path.suffix.lower() == ".txt"):
        return "scan"
    if "\t" in top and not top.startswith(("{", "[\n")):
        return "tsv"
    one_list = re.compile(r"[^{,;]*|\[[^\[\]]*\]?\s*")
    is_plain = options.keeps_cells_whole or all(map(one_list.fullmatch, top.split("\n")))
    if options.inputs_only and is_plain:
        return "parallel"
    raise UserError(
        f"{path}: the name must end in one of {', '.join(_ENDINGS)}; "
        f"or give --format, from {', '.join(FORMATS)}"
    )
