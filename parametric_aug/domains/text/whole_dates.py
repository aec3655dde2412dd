"""Rewrites a program as one date in one layout, if its outputs are nothing else.

Cutting up a timestamp is often shorter than reading it, so the search may drop the program that
reads it. But only that program has a century, an order and an offset, on which it can have rivals.
"""

import contextlib
import functools
from collections.abc import Iterator, Sequence

from parametric_aug.domains.sequences import item
from parametric_aug.domains.text.constants import DIRECTIVES
from parametric_aug.domains.text.dates import date, show_date
from parametric_aug.domains.text.orders import orders_to_try
from parametric_aug.domains.text.rivals import Run
from parametric_aug.examples import columns_of
from parametric_aug.strings.dates import DIRECTIVE, Moment, write_date
from parametric_aug.synthesis.terms import INPUT, Term, apply, constant

_LONGEST = 60
"""A longer output is more than a date."""


def layout_of(moments: Sequence[Moment], texts: Sequence[str]) -> str | None:
    """Returns a layout that writes each moment as its text, with no part twice and no fixed digit.

    >>> from datetime import datetime
    >>> layout_of([Moment((datetime(2021, 5, 3, 16, 45), "ymdt"))], ["3 May, 16:45"])
    '%-d %b, %H:%M'
    """
    written: dict[str, list[str]] = {}
    for directive in DIRECTIVES:
        with contextlib.suppress(ValueError):
            written[directive] = [write_date(*moment, directive) for moment in moments]

    @functools.cache
    def layout(rests: tuple[str, ...], used: frozenset[str]) -> str | None:
        if not all(rests):
            return None if any(rests) else ""
        options = {d: parts for d, parts in written.items() if d[-1] not in used}
        if not (literal := rests[0][0]).isdigit():
            options[literal.replace("%", "%%")] = [literal] * len(rests)
        for start, parts in options.items():
            if all(map(str.startswith, rests, parts)):
                letters = used | {start[-1]} if start in written else used
                end = layout(tuple(map(str.removeprefix, rests, parts)), letters)
                if end is not None:
                    return start + end
        return None

    return layout(tuple(texts), frozenset())


def _moments(term: Term, run: Run) -> Iterator[Term]:
    """Yields the dates that a program shows, and then each reading of each column."""
    yield from (p.arguments[0] for p in term.parts() if p.primitive is show_date and p.closed)
    inputs = run(INPUT)
    rows = list(map(columns_of, inputs))
    columns = [apply(item, INPUT, constant(index)) for index in range(len(rows[0]))]
    for order in orders_to_try(rows, [[y] for y in run(term)]):
        for column in [INPUT] if isinstance(inputs[0], str) else columns:
            if "y" in order:  # The other orders take almost any number for a date.
                yield apply(date, column, constant(order))


def as_one_date(term: Term, run: Run) -> Term | None:
    """Returns `show_date` of a date with the same values as another program on text, if any has."""
    outputs = run(term)
    if term.primitive is show_date or len(set(outputs)) < 2 or max(map(len, outputs)) > _LONGEST:
        return None
    for moment in _moments(term, run):
        layout = layout_of(moments, outputs) if all(moments := run(moment)) else None
        # One field alone, such as `03`, says too little, unless it is a year.
        if layout and (len(DIRECTIVE.findall(layout)) > 1 or "%Y" in layout):
            return apply(show_date, moment, constant(layout))
    return None
