"""The files that `experiments.augment` writes, and how it knows them again.

Its JSON Lines rows are known by their keys. A file in the user's own form has no place for a mark,
so a hidden stamp beside it holds its checksum.
"""

import hashlib
import json
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote_plus

from experiments.errors import UserError
from experiments.io import formats
from experiments.io.atomic import write_atomically
from experiments.io.examples import ExampleFile, ParsedFile
from experiments.io.text import pack
from experiments.io.versioned import read_versioned
from parametric_aug import Augmentation

FORMAT_VERSION = 1
TEXT_VERSION = 2
"""Rows of text have strings where those of version 1 have arrays of tokens."""

STAMP_VERSION = 1

_KEYS = {"input", "output", "source", "other_source_lines", "change", "augmenter", "format_version"}


def json_rows(
    source: ParsedFile, given: ExampleFile, result: Augmentation, augmenter: str
) -> Iterator[dict[str, Any]]:
    """Yields each new example with its origin."""
    inputs, outputs = source.columns
    suspects = set(result.details.get("suspects", ()))
    trusted = [i for i in range(len(given.pairs)) if i not in suspects] or [0]
    by_length = {len(given.pairs[i][0]): i for i in reversed(trusted)}

    def nearest(length: int) -> int:
        return by_length[min(by_length, key=lambda other: (abs(other - length), other))]

    for example in result.examples:
        # An example drawn from a theory follows from all the given ones. One stands for them, as
        # programs that read these rows expect a source.
        first, *others = example.sources or (nearest(len(example.input)),)
        x, y = given.pairs[first]
        yield {
            "input": inputs.json_value(example.input),
            "output": outputs.json_value(example.output),
            "source": {
                "line": given.lines[first],
                "input": inputs.json_value(x),
                "output": outputs.json_value(y),
            },
            "other_source_lines": [given.lines[index] for index in others],
            "change": example.change,
            "augmenter": "random" if result.fell_back else augmenter,
            "format_version": TEXT_VERSION if source.is_text else FORMAT_VERSION,
        }


def file_names(source: ParsedFile, same_form: bool) -> list[str]:
    """Returns the names of the files that get a source's new examples."""
    task = f"-{quote_plus(source.options.task, safe='=')}" if source.options.task else ""
    stems = [formats.stem(path) for path in source.paths]
    if not same_form:
        return [f"{stems[0]}{task}.jsonl"]
    return [f"{s}{task}{path.name[len(s) :]}" for s, path in zip(stems, source.paths, strict=True)]


def _stamp(path: Path) -> Path:
    return path.with_name(f".{path.name}.augmented.json")


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _is_our_row(line: bytes) -> bool:
    try:
        row = json.loads(line)
    except (ValueError, RecursionError):
        return False
    return (
        isinstance(row, dict)
        and row.keys() == _KEYS
        and row["format_version"] in (FORMAT_VERSION, TEXT_VERSION)
    )


def _is_ours(path: Path) -> bool:
    if not path.is_file():
        return False
    if _stamp(path).exists():
        stamp = read_versioned(_stamp(path), STAMP_VERSION, ["sha256"])
        if _checksum(path.read_bytes()) in stamp["sha256"]:
            return True
    with path.open("rb") as file:
        return path.suffix == ".jsonl" and all(map(_is_our_row, file))


def check_targets(
    sources: Sequence[ParsedFile], targets: Sequence[Sequence[Path]], others: Sequence[Path] = ()
) -> None:
    """Refuses to write one file twice, or over any that this command did not write.

    Args:
        sources: the files that were read.
        targets: for each, the files that would be written.
        others: further files that are read.
    """
    read = [*others, *(path for source in sources for path in source.paths)]
    writers: dict[str, Path] = {}
    for source, paths in zip(sources, targets, strict=True):
        file = source.paths[0]
        for target in paths:
            if (other := writers.setdefault(target.name.lower(), file)) != file:
                raise UserError(
                    f"{other} and {file} would both be written to {target.name}; rename one"
                )
            if target.exists() and any(map(target.samefile, read)):
                problem = "is an input and would be overwritten"
            elif (
                target.name.lower() == "results.jsonl" and target.with_name("config.json").exists()
            ):
                problem = "belongs to a sweep"
            elif os.path.lexists(target) and not _is_ours(target):
                problem = "exists, and this command did not write it or it was changed since"
            else:
                continue
            raise UserError(f"{target.name} in --out_dir {problem}; use another --out_dir")


def write_stamped(path: Path, text: str | bytes) -> None:
    """Writes a file in the user's own form, compressed if its name says so, and its stamp."""
    content = pack(path.name, text) if isinstance(text, str) else text
    # The stamp goes first and covers the file that it replaces, so a kill between the two
    # leaves a file that is still known.
    earlier = [_checksum(path.read_bytes())] if path.exists() else []
    stamp = {"format_version": STAMP_VERSION, "sha256": [_checksum(content), *earlier]}
    write_atomically(_stamp(path), json.dumps(stamp) + "\n")
    write_atomically(path, content)
