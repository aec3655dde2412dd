"""Makes up rows of text that are like the examples, and that name no one who is in them."""

import itertools
import random
from collections.abc import Collection, Iterator, Sequence

from parametric_aug.inputs.text.check_digits import find_checks
from parametric_aug.inputs.text.fields import Kind
from parametric_aug.inputs.text.form import MAX_TEMPLATES, RETRIES, Form, Template
from parametric_aug.inputs.text.privacy import Secrets
from parametric_aug.inputs.text.relations import Function, FunctionFinder, find_relations, works_on
from parametric_aug.inputs.text.slots import Categories, Words

_ROWS_FOR_A_FUNCTION, _ENOUGH = 20, 5


def _without(cells: Sequence[str], columns: Collection[int]) -> list[str]:
    return [cell for column, cell in enumerate(cells) if column not in columns]


class RowMaker:
    """Refills the examples' fields, so that what held in all of them holds in each new row.

    Args:
        rows: the examples' inputs, each a sequence of cells.
        outputs: the examples' outputs, as text.
        alphabet: the characters that a new row may hold.
        find: looks for a field or a column that is a function of the others.
        are_parts: see `Form`.

    Attributes:
        secrets: the examples' values that no new row may hold.
    """

    def __init__(
        self,
        rows: Sequence[Sequence[str]],
        outputs: Sequence[str],
        alphabet: Collection[str],
        find: FunctionFinder,
        are_parts: bool = False,
    ) -> None:
        self._alphabet = frozenset(alphabet)
        columns = list(zip(*rows[:MAX_TEMPLATES], strict=True))
        checks = [(at, check) for at, cells in enumerate(columns) for check in find_checks(cells)]
        plain = list(map(list, rows))
        for row, (column, check) in itertools.product(plain, checks):
            row[column] = check.without_letter(row[column])
        self._form = form = Form(plain, self._alphabet, outputs, are_parts)
        sample = form.rows
        self._columns: dict[int, tuple[frozenset[int], Function]] = {}
        self._find_derived_columns(sample, find)
        free = [column for column in range(len(sample[0])) if column not in self._columns]
        self._relations = find_relations(form, free, find)
        self._checks = [(column, check) for column, check in checks if column in free]
        kept = [
            v for slot in form.slots.values() if isinstance(slot, Categories) for v in slot.values
        ]
        kept += {p for t in form.templates for cell in t.cells for p in cell if isinstance(p, str)}
        # The words of a date are kept too, such as its "PM" and "of".
        moments = (
            f for role, fields in form.fields.items() if role.kind is Kind.MOMENT for f in fields
        )
        kept += {field.text for field in moments}
        self.secrets = Secrets(["\n".join(row) for row in rows], outputs, kept)

    def _find_derived_columns(self, rows: Sequence[Sequence[str]], find: FunctionFinder) -> None:
        """Notes each column that follows from those others which follow from none."""
        rng, form, width = random.Random(0), self._form, len(rows[0])
        for column in reversed(range(width)) if len(rows) >= _ENOUGH else ():
            left_out = frozenset([column, *self._columns])
            if len(left_out) == width or len({row[column] for row in rows}) == 1:
                continue
            pairs = [(_without(row, left_out), row[column]) for row in rows[:_ROWS_FOR_A_FUNCTION]]
            function = find(pairs)
            drawn = ((t, form.refilled(rng, t)) for t in form.templates[:_ROWS_FOR_A_FUNCTION])
            trials = (_without(t.written(values), left_out) for t, values in drawn if values)
            is_private = any(role.column == column and form.is_private(role) for role in form.slots)
            if function and works_on(function, trials, {row[column] for row in rows if is_private}):
                self._columns = {column: (left_out, function)} | self._columns

    @property
    def has_rules(self) -> bool:
        """Whether the examples have dates, addresses, relations or check digits to keep to."""
        kinds = {role.kind for role in self._form.fields}
        return bool(kinds & {Kind.MOMENT, Kind.ADDRESS} or self._relations or self._checks)

    @property
    def has_names(self) -> bool:
        """Whether some field holds words of a language, which are made up."""
        return any(
            isinstance(slot, Words) and slot.is_natural for slot in self._form.slots.values()
        )

    def _row(self, rng: random.Random, template: Template) -> list[str] | None:
        values = self._form.refilled(rng, template)
        if values is None or not all(r.impose(rng, template, values) for r in self._relations):
            return None
        cells = template.written(values)
        for column, check in self._checks:
            if (mended := check.mended(cells[column])) is None:
                return None
            cells[column] = mended
        for column, (left_out, function) in self._columns.items():
            if (derived := function(_without(cells, left_out))) is None:
                return None
            cells[column] = derived
        return cells

    def one(self, rng: random.Random) -> list[str] | None:
        """Returns a row, or `None` if this draw broke a relation or copied a name."""
        cells = self._row(rng, rng.choice(self._form.templates))
        if not cells or not self._alphabet.issuperset("".join(cells)):
            return None
        return None if self.secrets.are_in("\n".join(cells)) else cells

    def draw(self, rng: random.Random) -> Iterator[list[str]]:
        """Yields rows, which may repeat. It ends only if next to none can be made."""
        failures = 0
        while failures < RETRIES:
            failures += 1
            if cells := self.one(rng):
                failures = 0
                yield cells
