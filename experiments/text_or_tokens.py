"""Chooses whether a file's cells are text or lists of tokens, when no flag says."""

import dataclasses
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from experiments.errors import UserError
from experiments.io.reading.examples import ParsedFile, read_source
from experiments.io.reading.formats import FORMATS
from experiments.io.reading.outliers import NotDataError
from experiments.io.reading.rows import TEXT_MODE, Options, Row
from parametric_aug import infer
from parametric_aug.examples import columns_of
from parametric_aug.theory import TEXT

AS_TEXT = f"if the cells are text, such as names or dates, give --tokens={TEXT_MODE}"

_SAMPLE, _BUDGET = 40, 400_000
"""The examples and the steps for a trial of one reading."""

_INTEGERS = re.compile(r"(?:-?\d+(?:, ?| +))+-?\d+")


def _are_lists(rows: Sequence[Row]) -> bool:
    """Whether most inputs are written as lists: in brackets, or as several integers."""
    cells = (columns_of(row.input)[0].strip() for row in rows)
    return 2 * sum(bool(_INTEGERS.fullmatch(c)) or c[:1] + c[-1:] == "[]" for c in cells) >= len(
        rows
    )


def _are_opaque(rows: Sequence[Row]) -> bool:
    """Whether most rows have a word that nothing could be learned about, if words were tokens.

    That is an output word which is not in the input, where it or an input word occurs only there.
    """
    sides = [[set(side.split()) for side in (row.input, row.output or "")] for row in rows]
    counts = [Counter(word for row in sides for word in row[side]) for side in (0, 1)]
    opaque = (
        (y - x or row.output is None)
        and any(counts[side][word] == 1 for side, words in enumerate((x, y - x)) for word in words)
        for (x, y), row in zip(sides, rows, strict=True)
    )
    return 2 * sum(map(bool, opaque)) > len(rows)


def _has_theory(source: ParsedFile, line: int | None = None) -> bool:
    """Whether a short search finds a theory, which also predicts the row on `line`, unseen."""
    sample = source.rows[:: 1 + len(source.rows) // _SAMPLE]
    pairs = [row[1:] for row in sample if row.line != line]
    theory = infer(pairs, budget=_BUDGET, dsl=TEXT if source.is_text else None)
    rows = [row for row in source.rows if row.line == line]
    return theory.supported and all(theory.predict(x).output == y for _, x, y in rows)


def could_be_text(source: ParsedFile) -> bool:
    """Whether a file was read as tokens by default, and its inputs are strings."""
    is_published = FORMATS[str(source.options.format)].published
    return not source.options.tokens and not is_published and source.columns[0].holds_strings


def _as_text(path: Path, options: Options) -> ParsedFile | None:
    """Returns a file as text, unless it cannot be read so or is plainly made of lists."""
    try:
        source = read_source(path, dataclasses.replace(options, tokens=TEXT_MODE))
    except UserError:
        return None
    is_published = FORMATS[str(source.options.format)].published and not options.inputs_only
    are_strings = all(column.holds_strings for column in source.columns[: 2 - options.inputs_only])
    return source if are_strings and not is_published and not _are_lists(source.rows) else None


def read_text_or_tokens(path: Path, options: Options, prefer_text: bool = False) -> ParsedFile:
    """Reads a file as text if its examples have a theory so, and as tokens have none.

    With `prefer_text`, a theory of the text is enough. Unlabelled inputs are text if their words
    do not recur.
    """
    if (
        options.tokens
        or "," in (options.input_field or "")
        or not (text := _as_text(path, options))
    ):
        return read_source(path, options)
    is_likely = (prefer_text or _are_opaque(text.rows)) and (
        options.inputs_only or _has_theory(text)
    )
    try:
        tokens = read_source(path, options)
    except UserError as error:
        if isinstance(odd := error.__cause__, NotDataError):
            is_likely = is_likely and not options.inputs_only and _has_theory(text, odd.line)
        if not is_likely:
            raise UserError(f"{error}; {AS_TEXT}") from error
    else:
        is_settled = prefer_text or options.inputs_only or text.unlabelled
        if tokens.is_text or not is_likely or (not is_settled and _has_theory(tokens)):
            return tokens
    print(f"{path}: read as text; give --tokens=words or --tokens=characters to split it instead")
    return text
