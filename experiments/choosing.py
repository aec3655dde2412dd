"""Chooses whether a file holds typed values, or text or tokens, when no flag says.

A column of digits may be amounts or zip codes. So a short search on each reading decides, and the
command says which it took.
"""

import itertools
from pathlib import Path

from experiments.candidates import Candidates
from experiments.errors import UserError
from experiments.io.reading.examples import holds_values, read_source
from experiments.io.reading.formats import FORMATS
from experiments.io.reading.opening import opened
from experiments.io.reading.outliers import NotDataError
from experiments.io.reading.parsing import ParsedFile, parsed
from experiments.io.reading.rows import Options
from experiments.text_or_tokens import read_text_or_tokens, trial
from parametric_aug.examples import columns_of
from parametric_aug.values.kind import Kind
from parametric_aug.values.lists import Lists
from parametric_aug.values.records import DictRecords
from parametric_aug.values.text import Text

_NO_THEORY = (False, False, 0)
_TOP_ROWS = 1000


def _merit(source: ParsedFile, candidates: Candidates) -> tuple[bool, bool, int]:
    """Ranks a reading: it has a theory, that uses a candidate, and that few examples refute."""
    if not (theory := trial(source, candidates)).supported:
        return _NO_THEORY
    return (
        True,
        len(theory.unused) < len(set(map(id, candidates))),
        -len(theory.beliefs[0].exceptions),
    )


def _is_list_of_tokens(kind: Kind) -> bool:
    return isinstance(kind, Lists) and kind.item.name in ("int", "str", "token")


def _adds_types(path: Path, options: Options) -> bool:
    """Whether the top rows, read as values, are more than text or lists of tokens."""
    with opened(path, options) as (paths, found, content):
        if FORMATS[str(found.format)].published:
            return False
        top = parsed(paths, found, content._replace(rows=itertools.islice(content.rows, _TOP_ROWS)))
    assert top.options.kinds
    given, wanted = top.options.kinds
    fields = given.parts if found.more_inputs else [given]
    are_text = all(isinstance(kind, Text) for kind in (*fields, wanted))
    return not are_text and not (_is_list_of_tokens(given) and _is_list_of_tokens(wanted))


def _as_values(path: Path, options: Options) -> ParsedFile | None:
    """Returns a file as values, unless it cannot be read so or that reading has nothing new."""
    try:
        return (
            read_source(path, options.as_values) if _adds_types(path, options.as_values) else None
        )
    except UserError:
        return None


def _copies_digits(text: ParsedFile) -> bool:
    """Whether most outputs are a part of an input's cell, or hold one, as when codes are joined."""
    copying = sum(
        any(x != y and min(len(x), len(y)) > 1 and (x in y or y in x) for x in columns_of(cells))
        for _, cells, y in text.rows
    )
    return 2 * copying > len(text.rows)


def _without_other_reading(
    path: Path, options: Options, candidates: Candidates, error: UserError
) -> ParsedFile:
    """Returns the values of a file that is neither text nor tokens, or raises that `error`."""
    if holds_values(path, options):
        return read_source(path, options.as_values)
    has_odd_row = any(isinstance(e and e.__cause__, NotDataError) for e in (error, error.__cause__))
    values = None if has_odd_row or options.inputs_only else _as_values(path, options)
    if values and _merit(values, candidates) > _NO_THEORY:
        return values
    raise error


def _chosen(path: Path, options: Options, candidates: Candidates) -> ParsedFile:
    try:
        untyped = read_text_or_tokens(path, options, candidates)
    except UserError as error:
        return _without_other_reading(path, options, candidates, error)
    is_plain = untyped.is_text and holds_values(path, options)
    if options.inputs_only:
        has_fields = is_plain and untyped.options.more_inputs
        return read_source(path, options.as_values) if has_fields else untyped
    if not (values := _as_values(path, options)) and not is_plain:
        return untyped
    merit = _merit(untyped, candidates)
    if is_plain and merit == _NO_THEORY:
        return values or read_source(path, options.as_values)  # This one names the faulty line.
    # JSON states its types, while a table's numbers may be codes.
    are_amounts = untyped.options.is_json or not (is_plain and _copies_digits(untyped))
    wins_ties = is_plain and bool(untyped.options.more_inputs) and are_amounts
    if not values or (merit == (True, bool(candidates), 0) and not wins_ties):
        return untyped
    other = _merit(values, candidates)
    return values if other > merit or (other == merit and wins_ties) else untyped


def _described(kind: Kind) -> str:
    if isinstance(kind, DictRecords):
        return f"{{{', '.join(f'{key}: {_described(part)}' for key, part in kind.fields.items())}}}"
    return f"list[{_described(kind.item)}]" if isinstance(kind, Lists) else kind.name


def say_how_read(path: Path, source: ParsedFile) -> None:
    """Prints a reading that no flag asked for, unless it is the usual one, as tokens."""
    if not source.options.is_implied:
        return
    if kinds := source.options.kinds:
        types = " -> ".join(map(_described, kinds[: 2 - source.options.inputs_only]))
        print(f"{path}: read as values, {types}; --tokens chooses another reading")
    elif source.options.more_inputs:
        print(f"{path}: read as text; give --tokens=values to type its cells instead")
    else:
        print(
            f"{path}: read as text; give --tokens=words or --tokens=characters to split it instead"
        )


def read_in_best_way(path: Path, options: Options, candidates: Candidates) -> ParsedFile:
    """Reads a file as values if that explains its examples better than text or tokens do."""
    source = read_source(path, options) if options.tokens else _chosen(path, options, candidates)
    say_how_read(path, source)
    return source
