"""Writes examples in the form of a file that was read."""

import itertools
from collections.abc import Sequence
from typing import Any

from experiments.errors import UserError
from experiments.io.reading import sheets
from experiments.io.reading.columns import Column
from experiments.io.reading.lists import Tokens
from experiments.io.reading.parsing import ParsedFile, read_back
from experiments.io.reading.rows import LineError
from experiments.io.writing.new_sheets import sheet_of
from experiments.io.writing.packing import FORMULA, formula_starts, pack
from parametric_aug.examples import shown

_ADVICE = "leave out --out_format, as JSON Lines can hold any example"


def _cells(source: ParsedFile, pairs: Sequence[tuple[Tokens, Tokens]]) -> list[tuple[Any, Any]]:
    """Returns the pairs as cells. None starts like a formula, unless one of the user's does."""
    is_csv = source.table and source.table.delimiter
    starts = formula_starts(cell for column in source.columns for cell in column.strings)

    def cell(column: Column, tokens: Tokens) -> Any:
        value = column.join(tokens)
        for text in ([value] if isinstance(value, str) else value) if is_csv else ():
            if FORMULA.match(text) and text[0] not in starts:
                if column.tokens:
                    raise UserError(
                        f"{source.paths[0]}: a spreadsheet would run the new cell {text!r}; "
                        f"{_ADVICE}"
                    )
                return repr(list(tokens))
        return value

    return [(cell(source.columns[0], x), cell(source.columns[1], y)) for x, y in pairs]


def in_same_form(source: ParsedFile, pairs: Sequence[tuple[Tokens, Tokens]]) -> list[str]:
    """Returns the text of a file like `source` that holds `pairs`, or of each file of a pair.

    The text is read again before it is returned, because a format cannot hold every example:
    UniMorph's has no place for a tag between two characters.
    """
    texts = source.render(_cells(source, pairs))
    if not pairs:
        return texts
    try:
        rows = read_back(source, texts)
    except LineError as error:
        raise UserError(
            f"{source.paths[0]}: its form cannot hold the new examples, as line {error.line} "
            f"would not be read back ({str(error).partition(';')[0]}); {_ADVICE}"
        ) from error
    for pair, again in itertools.zip_longest(pairs, (row[1:] for row in rows)):
        if not (pair and again and pair[0] == again[0] and source.same_output(pair[1], again[1])):
            x, y = pair or again
            raise UserError(
                f"{source.paths[0]}: its form cannot hold the new example "
                f"{shown(x)} -> {shown(y)}; {_ADVICE}"
            )
    return texts


def as_many_as_fit(
    source: ParsedFile, pairs: Sequence[tuple[Tokens, Tokens]]
) -> tuple[list[str], int]:
    """Returns `in_same_form` of those `pairs` that the form can hold, and their number.

    If it can hold none, that is an error.
    """

    def fits(pair: tuple[Tokens, Tokens]) -> bool:
        try:
            return bool(in_same_form(source, [pair]))
        except UserError:
            return False

    try:
        return in_same_form(source, pairs), len(pairs)
    except UserError:
        if not (kept := list(filter(fits, pairs))):
            raise
    return in_same_form(source, kept), len(kept)


def as_bytes(source: ParsedFile, name: str, text: str) -> bytes:
    """Returns the file for some text of `in_same_form`, saved in the way that `source` is."""
    if sheets.kind_of(source.paths[0]):
        return sheet_of(source, text)
    return pack(name, text, source.options.encoding)
