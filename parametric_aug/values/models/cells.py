"""The model of single values, alone or side by side in a record.

Each is written as the text of a cell, and the model of text refills those. So numbers, dates and
names get the same ranges, relations and privacy, whether a user has them typed or as strings.
"""

import copy
import random
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Self

from parametric_aug.examples import Value
from parametric_aug.inputs.model import InputModel
from parametric_aug.inputs.strings import StringModel
from parametric_aug.inputs.text.relations import FunctionFinder
from parametric_aug.inputs.text.rows import RowMaker

if TYPE_CHECKING:
    from parametric_aug.values.scalars import Scalar


class RowModel(InputModel):
    """A distribution of tuples that hold one value of each of some kinds."""

    def __init__(self, given: Sequence[tuple], kinds: Sequence["Scalar"]) -> None:
        super().__init__(given)
        self._kinds, columns = kinds, list(zip(*given, strict=True))
        self._text = StringModel.of(list(map(self._cells, given)))
        self._regions = [set(map(k.region, c)) for k, c in zip(kinds, columns, strict=True)]
        self._maker: RowMaker | None = None

    def _cells(self, row: tuple) -> tuple[str, ...]:
        return tuple(kind.to_cell(value) for kind, value in zip(self._kinds, row, strict=True))

    @cached_property
    def _shapes(self) -> dict[int, StringModel]:
        """The model of each column of strings. The shape of a number or a date says nothing."""
        columns = enumerate(zip(*self.given, strict=True))
        return {
            at: StringModel.of(cells) for at, cells in columns if set(map(type, cells)) == {str}
        }

    def one(self, rng: random.Random, length: int | None) -> Value | None:
        cells = self._maker.one(rng) if self._maker else self._text.refilled(rng)
        if cells is None:
            return None
        try:
            return tuple(k.from_cell(cell) for k, cell in zip(self._kinds, cells, strict=True))
        except ValueError:
            return None

    def is_familiar(self, x: Value) -> bool:
        columns = zip(self._kinds, x, self._regions, strict=True)
        if any(kind.region(value) not in seen for kind, value, seen in columns):
            return False
        return all(model.is_familiar(x[at]) for at, model in self._shapes.items())

    def stranger(self, rng: random.Random, x: Value) -> Value:
        at, other = rng.randrange(len(x)), rng.choice(x)
        # Functions often have a case for two arguments that are equal.
        ties = type(other) is type(x[at]) and other != x[at] and rng.random() < 0.5
        return (*x[:at], other if ties else self._kinds[at].stranger(rng, x[at]), *x[at + 1 :])

    def for_new_rows(self, find: FunctionFinder, outputs: Sequence[str]) -> Self:
        model = copy.copy(self)
        model._maker = RowMaker(
            self._text.given, outputs, self._text.alphabet, find, are_parts=True
        )
        return model

    def names_someone(self, text: str) -> bool:
        return self._maker is not None and self._maker.secrets.are_in(text)

    def describe_each(self) -> Iterator[str]:
        """Yields the shapes or the range of each column."""
        for at, column in enumerate(zip(*self.given, strict=True)):
            if at in self._shapes:
                yield self._shapes[at].describe()
                continue
            try:
                yield f"{min(column)}..{max(column)}"
            except TypeError:  # Integers among words have no order.
                yield str(self._kinds[at])


class CellModel(InputModel):
    """A distribution of single values of one kind."""

    def __init__(self, given: Sequence[Value], kind: "Scalar") -> None:
        super().__init__(given)
        self._kind, self._row = kind, RowModel([(value,) for value in given], [kind])

    def one(self, rng: random.Random, length: int | None) -> Value | None:
        row = self._row.one(rng, None)
        return row[0] if row is not None and length in (None, self._kind.size(row[0])) else None

    def is_familiar(self, x: Value) -> bool:
        return self._row.is_familiar((x,))

    def stranger(self, rng: random.Random, x: Value) -> Value:
        return self._row.stranger(rng, (x,))[0]

    def for_new_rows(self, find: FunctionFinder, outputs: Sequence[str]) -> Self:
        model = copy.copy(self)
        model._row = self._row.for_new_rows(find, outputs)
        return model

    def names_someone(self, text: str) -> bool:
        return self._row.names_someone(text)

    def describe(self) -> str:
        return next(self._row.describe_each())
