"""Whether a table's first row names its columns or is an example, when the names are not known."""

import re
from collections import Counter
from collections.abc import Sequence

from experiments.io.reading.lists import LETTER, is_printed

_NAMING_WORDS = frozenset(
    """
    input output inputs outputs source target src tgt trg text sentence sequence seq list label
    question answer prompt completion response query command commands action actions before after
    original result expected reversed sorted word words lemma form singular plural tokens column
    col english translation logical
    """.split()  # noqa: SIM905
)


_NAMES_OF_ONE_COLUMN = frozenset(
    """
    name names date time email mail address phone number code id value title description city
    customer product price amount url path
    """.split()  # noqa: SIM905
)
"""A lone column has no other to compare its first cell with, so these count as names too."""


def _words(cell: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", cell))


def _names_a_column(cell: str, used_below: set[str]) -> bool:
    words = {word.lower().rstrip("0123456789") for word in _words(cell) - used_below}
    return len(cell.split()) <= 4 and bool(words & _NAMING_WORDS)


def _stands_apart(first: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    """Whether the first row alone has no word in common with another row."""
    rows = [_words(" ".join(row)) for row in below]
    counts = Counter(word for row in rows for word in row)
    if _words(" ".join(first)) & counts.keys():
        return False
    if all(len(cell.split()) == 1 for cell in first):
        return any(" " in cell for row in below for cell in row)
    return len(rows) >= 4 and all(any(counts[word] > 1 for word in row) for row in rows if row)


def _may_be_title(cell: str, below: Sequence[Sequence[str]]) -> bool:
    """Whether a first row with an empty output is a title, which has words of its own."""
    text = " ".join(other for row in below for other in row)
    if len(cell) < 2 or is_printed(cell) or not LETTER.search(cell) or _words(cell) & _words(text):
        return False
    if not LETTER.search(text):
        return bool(below)
    return len(below) >= 4 and all(row[1] for row in below)


def may_be_header(first: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    """Whether `first` is more like column names or a title than like the rows below it.

    Both hold the cells of the input and the output only.
    """
    if list(first) == ["0", "1"]:  # These are the names that pandas gives to unnamed columns.
        return bool(below) and not any(row[0].lstrip("-").isdigit() for row in below)
    cells = [cell for row in below for cell in row]
    used_below = _words(" ".join(cells))
    if len(first) == 2 and not first[1]:
        return _may_be_title(first[0], below)
    if any(is_printed(cell) or not any(map(str.isalpha, cell)) for cell in first):
        return False
    if below and (not LETTER.search(" ".join(cells)) or any(map(is_printed, cells))):
        return True
    if len(first) == 1 and below:
        has_digits = [any(map(str.isdigit, cell)) for cell in (first[0], *cells)]
        own_words = _words(first[0].lower()) - set(map(str.lower, used_below))
        if (all(has_digits[1:]) and not has_digits[0]) or own_words & _NAMES_OF_ONE_COLUMN:
            return True
    if len(first) == 2 and _words(first[1].lower()) <= _words(first[0].lower()):
        return False  # An output often repeats its input's words, and a name seldom does.
    return all(_names_a_column(cell, used_below) for cell in first) or _stands_apart(first, below)


def heads_other_columns(rows: Sequence[Sequence[str]], places: Sequence[int]) -> bool:
    """Whether the first row seems to name a further column, such as an index or a category."""
    first, *below = rows
    if not below or any(len(cell.split()) > 1 or is_printed(cell) for cell in first):
        return False
    for at in set(range(len(first))).difference(places):
        cells = [row[at] for row in below if len(row) > at]
        numbers = all(map(str.isdigit, cells)) and not first[at].isdigit()
        category = len(set(cells)) <= len(cells) / 2 and first[at] not in cells
        if cells and (numbers or category):
            return True
    return False


def pandas_numbers(first: Sequence[str], below: Sequence[Sequence[str]]) -> int | None:
    """Returns where the names 0, 1, ... start, if `first` is surely such a header from pandas."""
    start = first.index("0") if "0" in first else len(first)
    names = list(first[start:])
    if len(names) < 2 or names != [str(i) for i in range(len(names))]:
        return None
    if start:  # The cells before the names head the index.
        labels = all(re.fullmatch(r"|Unnamed: \d+|index|idx|id", cell) for cell in first[:start])
        return start if labels else None
    return 0 if below and all(is_printed(row[0]) for row in below) else None


def is_example_too(names: Sequence[str], rows: Sequence[Sequence[str]]) -> bool:
    """Whether a row that repeats the header is data, as `x,y` is in a file of letters."""
    words = _words(" ".join(cell for row in rows for cell in row if not is_printed(cell)))
    letters = all(len(name) == 1 for name in names)
    if letters and any(len(word) == 1 and word.isalpha() for word in words):
        return len(names) == 2
    return len(names) == 2 and words.issuperset(names)
