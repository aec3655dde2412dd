"""Chooses whether a file's cells are text or lists of tokens, when no flag says.

It tries a short search on each reading, which is why the commands do this and not the reader.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

from experiments.candidates import Candidates
from experiments.errors import UserError
from experiments.io.reading.examples import read_source
from experiments.io.reading.formats import FORMATS
from experiments.io.reading.outliers import NotDataError
from experiments.io.reading.parsing import ParsedFile
from experiments.io.reading.rows import TEXT_MODE, Options, Row
from parametric_aug import Theory, infer
from parametric_aug.examples import columns_of
from parametric_aug.theory import TEXT

AS_TEXT = f"if the cells are text, such as names or dates, give --tokens={TEXT_MODE}"

_SAMPLE, _BUDGET = 40, 400_000
"""The examples and the steps for a trial of one reading."""

_INTEGERS = re.compile(r"(?:-?\d+(?:, ?| +))+-?\d+")


def _are_lists(rows: Sequence[Row]) -> bool:
    """Whether most inputs are written as lists: in brackets, or as several integers."""
    cells = (columns_of(row.input)[0].strip() for row in rows)
    listed = sum(bool(_INTEGERS.fullmatch(cell)) or cell[:1] + cell[-1:] == "[]" for cell in cells)
    return 2 * listed >= len(rows)


def _have_own_words(rows: Sequence[Row], kind: Callable[[str], object] = bool) -> bool:
    """Whether most inputs have a word of some `kind` that no other input has."""
    words = [set(filter(kind, row.input.split())) for row in rows]
    counts = Counter(word for row in words for word in row)
    return 2 * sum(any(counts[word] == 1 for word in row) for row in words) > len(rows)


def _may_be_personal(word: str) -> bool:
    """Whether a word is like a name or an address. As a token, it would be copied into new rows."""
    return (word.istitle() and word.isalpha() and len(word) > 2) or "@" in word


def trial(source: ParsedFile, candidates: Candidates, line: int | None = None) -> Theory:
    """Returns what a short search finds in a sample of the rows, without the one on `line`."""
    sample = source.rows[:: 1 + len(source.rows) // _SAMPLE]
    pairs = [row[1:] for row in sample if row.line != line]
    if kinds := source.options.kinds:
        pairs = [(kinds.input.give(x), kinds.output.give(y)) for x, y in pairs]
    dsl = TEXT if source.is_text else None
    return infer(pairs, budget=_BUDGET, dsl=dsl, candidates=candidates)


def _has_theory(source: ParsedFile, candidates: Candidates, line: int | None = None) -> bool:
    """Whether a short search finds a theory, which also predicts the row on `line`, unseen."""
    theory = trial(source, candidates, line)
    rows = [row for row in source.rows if row.line == line]
    return theory.supported and all(theory.predict(x).output == y for _, x, y in rows)


def could_be_text(source: ParsedFile) -> bool:
    """Whether a file was read as tokens by default, and its inputs are strings."""
    is_published = FORMATS[str(source.options.format)].published
    return not source.options.tokens and not is_published and source.columns[0].holds_strings


def _as_text(path: Path, options: Options) -> ParsedFile | None:
    """Returns a file as text, unless it cannot be read so or is plainly made of lists."""
    try:
        source = read_source(path, options.as_text)
    except UserError:
        return None
    is_published = FORMATS[str(source.options.format)].published and not options.inputs_only
    are_strings = all(column.holds_strings for column in source.columns[: 2 - options.inputs_only])
    return source if are_strings and not is_published and not _are_lists(source.rows) else None


def _suits_text(text: ParsedFile, tokens: ParsedFile | None, candidates: Candidates) -> bool:
    if text.options.inputs_only:
        return _have_own_words(text.rows)
    if tokens is None or text.unlabelled or _have_own_words(text.rows, _may_be_personal):
        return _has_theory(text, candidates)
    return not _has_theory(tokens, candidates) and _has_theory(text, candidates)


def read_text_or_tokens(path: Path, options: Options, candidates: Candidates = ()) -> ParsedFile:
    """Reads a file as text or as tokens, whichever gives its examples a theory.

    If both would, it is text where some outputs are empty or the inputs hold names.
    Unlabelled inputs are text if most have a word of their own.
    """
    has_columns = "," in (options.input_field or "")
    if options.tokens or has_columns or not (text := _as_text(path, options)):
        return read_source(path, options)
    try:
        tokens = read_source(path, options)
    except UserError as error:
        is_text = _suits_text(text, None, candidates)
        odd = error.__cause__
        if isinstance(odd, NotDataError) and any(row.line == odd.line for row in text.rows):
            is_text = (
                is_text and not options.inputs_only and _has_theory(text, candidates, odd.line)
            )
        if not is_text:
            raise UserError(f"{error}; {AS_TEXT}") from error
    else:
        if tokens.is_text or not _suits_text(text, tokens, candidates):
            return tokens
    return text
