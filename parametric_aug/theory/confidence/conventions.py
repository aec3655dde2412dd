"""The doubts about conventions that no rival hypothesis can raise.

`proposers/conventions.py` adds a rival for each convention that the examples leave open. That needs
a program which reads a whole date, and a rival that fits the examples. These cases have neither.
"""

import itertools
import re
from collections.abc import Iterator, Sequence

from parametric_aug.domains.text.computing import UNIT
from parametric_aug.domains.text.date_names import show_name
from parametric_aug.domains.text.dates import date, foreign_date
from parametric_aug.domains.text.edits import translated
from parametric_aug.domains.text.numbers import amount_of, comma_number, foreign_number, number
from parametric_aug.domains.text.orders import completed_years
from parametric_aug.domains.text.rivals import undisputed_years, with_other_order
from parametric_aug.examples import Pair, Value
from parametric_aug.synthesis.compiled import compile_terms
from parametric_aug.synthesis.terms import Term
from parametric_aug.values.frozen import leaves

_MARK = re.compile(r"(\d+)([.,])(\d+)")
_ONE_DIGIT = re.compile(r"(?<![\d:])0?[1-9](?![\d:])")


def _text_of(value: Value) -> str:
    return " ".join(map(str, leaves(value)))


def _completed_years(x: Value, y: Value) -> list[int]:
    return completed_years([[_text_of(x)]], [[_text_of(y)]])


def _marks(x: Value) -> set[tuple[str, bool]]:
    """Returns each comma or point inside a number, and whether it could part thousands."""
    found = _MARK.findall(_text_of(x))
    return {(mark, len(after) == 3 and int(before) > 0) for before, mark, after in found}


class OpenConventions:
    """What a program's right examples leave open, such as a century, a unit or a decimal mark."""

    def __init__(self, term: Term, right: Sequence[Pair]) -> None:
        members = {part.primitive for part in term.parts()}
        years = [] if date in members else [_completed_years(x, y) for x, y in right]
        self._years = None
        if foreign_date in members or (years and all(years)):
            labelled = [year for found in years for year in found]
            self._years = undisputed_years(labelled) if labelled else range(0)
        self._units = None
        if amount_of in members:
            self._units = {unit for x, _ in right for unit in UNIT.findall(_text_of(x))}
        self._other_marks = set[tuple[str, bool]]()
        if members & {number, comma_number, foreign_number}:
            seen = set().union(*(_marks(x) for x, _ in right))
            self._other_marks = {(mark, False) for mark, _ in seen} - seen
        self._characters = None
        if translated in members:
            self._characters = {character for x, _ in right for character in _text_of(x)}
        # A date with a name is put together from pieces, and so has no rival layouts.
        shows_a_zero = any(_ONE_DIGIT.search(_text_of(y)) for _, y in right)
        self._is_padding_open = show_name in members and not shows_a_zero
        swapped = with_other_order(term)
        self._both_orders = compile_terms([term, swapped]) if swapped != term else None

    def reasons(self, x: Value, output: Value) -> Iterator[str]:
        """Yields a line for each convention on which an answer hangs."""
        if self._units is not None:
            units = (unit for unit in UNIT.findall(_text_of(x)) if unit not in self._units)
            yield from (f"no example has the unit `{unit}`" for unit in units)
        if self._characters is not None:
            new = (c for c in _text_of(x) if c.isalnum() and c not in self._characters)
            yield from (f"no example shows what becomes of `{c}`" for c in itertools.islice(new, 1))
        if self._is_padding_open and _ONE_DIGIT.search(_text_of(output)):
            yield "no example shows whether a day under 10 has a leading zero"
        years = () if self._years is None else _completed_years(x, output)
        if any(year not in (self._years or ()) for year in years):
            yield "no example shows the century of such a year"
        if self._other_marks and (others := self._other_marks & _marks(x)):
            mark, _ = min(others)
            yield f"`{mark}` may be a decimal mark here, and parts thousands in the examples"

    def needs_other_order(self, x: Value) -> bool:
        """Whether an input has an answer only with day and month exchanged."""
        own, other = self._both_orders(x) if self._both_orders else (None, None)
        return own is None and other is not None

    def fits_both_orders(self, x: Value) -> bool:
        """Whether an input has a second answer with day and month exchanged."""
        own, other = self._both_orders(x) if self._both_orders else (None, None)
        return None not in (own, other) and own != other
