"""The doubts about conventions that no rival hypothesis can raise.

`proposers/conventions.py` adds a rival for each convention that the examples leave open. That needs
a program which reads a whole date, and a rival that fits the examples. These cases have neither.
"""

import re
from collections.abc import Iterator, Sequence

from parametric_aug.domains.text.computing import UNIT
from parametric_aug.domains.text.dates import date, foreign_date
from parametric_aug.domains.text.numbers import amount_of, comma_number, number
from parametric_aug.domains.text.orders import completed_years
from parametric_aug.domains.text.rivals import undisputed_years, with_other_order
from parametric_aug.examples import Pair, Value
from parametric_aug.synthesis.compiled import compile_terms
from parametric_aug.synthesis.terms import Term
from parametric_aug.values.frozen import leaves

_MARK = re.compile(r"(\d+)([.,])(\d+)")


def _text_of(value: Value) -> str:
    return " ".join(map(str, leaves(value)))


def _completed_years(x: Value, y: Value) -> list[int]:
    return completed_years([[_text_of(x)]], [[_text_of(y)]])


def _marks(x: Value) -> set[tuple[str, bool]]:
    """Returns each comma or point inside a number, and whether it could part thousands."""
    found = _MARK.findall(_text_of(x))
    return {(mark, len(after) == 3 and int(before) > 0) for before, mark, after in found}


class OpenConventions:
    """What a program's right examples leave open about centuries, units, marks and date order."""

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
        if members & {number, comma_number}:
            seen = set().union(*(_marks(x) for x, _ in right))
            self._other_marks = {(mark, False) for mark, _ in seen} - seen
        swapped = with_other_order(term)
        self._both_orders = compile_terms([term, swapped]) if swapped != term else None

    def reasons(self, x: Value, output: Value) -> Iterator[str]:
        """Yields a line for each convention on which an answer hangs."""
        if self._units is not None:
            units = (unit for unit in UNIT.findall(_text_of(x)) if unit not in self._units)
            yield from (f"no example has the unit `{unit}`" for unit in units)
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
