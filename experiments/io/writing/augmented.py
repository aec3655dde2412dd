"""The files that `augment` and `predict` write, and how they know them again.

A hidden stamp beside each holds its checksum, so a file that the user has edited is never replaced.
"""

import hashlib
import itertools
import json
import os
import shutil
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote_plus

from experiments.errors import UserError
from experiments.io.reading import formats
from experiments.io.reading.examples import ExampleFile
from experiments.io.reading.parsing import ParsedFile
from experiments.io.storage.atomic import replacing, write_atomically
from experiments.io.storage.checksums import checksum
from experiments.io.storage.versioned import read_versioned
from parametric_aug import Augmentation
from parametric_aug.values.recognition import are_characters

FORMAT_VERSION = 1
TEXT_VERSION = 3
"""Rows from text, as strings or as characters. Their source is a line alone, which names no one.

In version 2 they were strings, and the source had the example's content as in version 1.
"""

VALUES_VERSION = 4
"""Rows of typed values, in their JSON form. Their source is a line alone too."""

STAMP_VERSION = 1

_KEYS = (
    {"input", "output", "source", "other_source_lines", "change", "augmenter", "format_version"},
    {"input", "output", "confidence", "line", "format_version"},
)
"""Up to release 0.2.0, the two commands' JSON Lines had no stamp and were known by their keys."""


def _is_from_text(source: ParsedFile, given: ExampleFile) -> bool:
    """Whether the file holds strings, or characters: by the flag, or as arrays of single ones."""
    are_arrays = not source.columns[0].holds_strings
    return (
        source.is_text
        or source.options.tokens == "characters"
        or (are_arrays and are_characters(x for x, _ in given.pairs))
    )


def json_rows(
    source: ParsedFile, given: ExampleFile, result: Augmentation, augmenter: str
) -> Iterator[dict[str, Any]]:
    """Yields each new example with its origin."""
    inputs, outputs = source.columns
    is_private = source.is_values or _is_from_text(source, given)
    version = VALUES_VERSION if source.is_values else TEXT_VERSION if is_private else FORMAT_VERSION
    size = source.options.kinds.input.size if source.options.kinds else len
    suspects = set(result.details.get("suspects", ()))
    trusted = [i for i in range(len(given.pairs)) if i not in suspects] or [0]
    by_length = {size(given.pairs[i][0]): i for i in reversed(trusted)}

    def nearest(length: int) -> int:
        return by_length[min(by_length, key=lambda other: (abs(other - length), other))]

    for example in result.examples:
        # An example drawn from a theory follows from all the given ones. One stands for them, as
        # programs that read these rows expect a source.
        first, *others = example.sources or (nearest(size(example.input)),)
        x, y = given.pairs[first]
        content = (
            {} if is_private else {"input": inputs.json_value(x), "output": outputs.json_value(y)}
        )
        yield {
            "input": inputs.json_value(example.input),
            "output": outputs.json_value(example.output),
            "source": {"line": given.lines[first]} | content,
            "other_source_lines": [given.lines[index] for index in others],
            "change": example.change,
            "augmenter": "random" if result.fell_back else augmenter,
            "format_version": version,
        }


def file_names(source: ParsedFile, out_format: str) -> list[str]:
    """Returns the names of the files that get a source's new examples."""
    task = f"-{quote_plus(source.options.task, safe='=')}" if source.options.task else ""
    stems = [formats.stem(path) for path in source.paths]
    if out_format != "same":
        return [f"{stems[0]}{task}{'.prompts' * (out_format == 'prompts')}.jsonl"]
    return [f"{s}{task}{path.name[len(s) :]}" for s, path in zip(stems, source.paths, strict=True)]


def _stamp(path: Path) -> Path:
    return path.with_name(f".{path.name}.augmented.json")


def _is_our_row(line: bytes) -> bool:
    try:
        return set(row := json.loads(line)) in _KEYS and row["format_version"] <= VALUES_VERSION
    except (ValueError, TypeError, RecursionError):
        return False


def _stamped(path: Path) -> list[str]:
    """Returns the checksums in a file's stamp, if it has one."""
    if not _stamp(path).exists():
        return []
    return read_versioned(_stamp(path), STAMP_VERSION, {"sha256": list})["sha256"]


def _is_ours(path: Path) -> bool:
    if not path.is_file():
        return False
    if _stamp(path).exists() and path.stat().st_size:
        return checksum(path) in _stamped(path)
    with path.open("rb") as file:
        return (path.suffix == ".jsonl" or _stamp(path).exists()) and all(map(_is_our_row, file))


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


def write_stamped(path: Path, content: bytes | Iterable[bytes]) -> None:
    """Writes a file and its stamp."""
    digest = hashlib.sha256()
    with replacing(path) as file:
        for part in [content] if isinstance(content, bytes) else content:
            digest.update(part)
            file.write(part)
        earlier = [checksum(path)] if path.exists() and path.stat().st_size else []
        # Without a stamp, or since the command began, the user may have corrected a label.
        if earlier and earlier[0] not in (digest.hexdigest(), *_stamped(path)):
            copies = (path.with_name(f"{path.name}.{n}.bak") for n in itertools.count(1))
            copy = shutil.copy2(path, next(name for name in copies if not name.exists()))
            print(f"{path.name} may have been edited, so it is kept as {Path(copy).name}")
        # The stamp goes first and covers the file that it replaces, so a kill between the two
        # leaves a file that is still known.
        stamp = {"format_version": STAMP_VERSION, "sha256": [digest.hexdigest(), *earlier]}
        write_atomically(_stamp(path), json.dumps(stamp) + "\n")
