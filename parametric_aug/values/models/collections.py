"""The models of lists and of dicts, which are built from the model of their items."""

import copy
import itertools
import math
import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Self

from parametric_aug.examples import Value
from parametric_aug.inputs.model import Fitting, InputModel
from parametric_aug.inputs.pattern import EVIDENCE, RETRIES
from parametric_aug.inputs.text.relations import FunctionFinder
from parametric_aug.values.frozen import FrozenDict
from parametric_aug.values.types import DATE, FLOAT, INT, STR

if TYPE_CHECKING:
    from parametric_aug.values.lists import Lists

_DENSE = 1000
"""Lists of integers within a range of this size get a format, as lists of tokens do."""


def _are_sorted(lists: Sequence[tuple]) -> bool:
    """Whether all the lists ascend, and so many would seldom do that by chance."""
    luck = sum(math.lgamma(len(set(xs)) + 1) for xs in lists) / math.log(2)
    return luck > EVIDENCE and all(list(xs) == sorted(xs) for xs in lists)


@dataclass(eq=False)
class ItemModel(InputModel):
    """A distribution of lists.

    Attributes:
        item: draws one item. It is `None` if every list is empty.
        whole: draws whole lists of integers, and so knows formats such as distinct items.
        ascends: whether every list is sorted.
        is_grid: whether the items are lists, and those of one example have one length.
        is_square: whether that length is always their number.
    """

    given: Sequence[tuple]
    item: InputModel | None
    whole: InputModel | None = None
    ascends: bool = False
    is_grid: bool = False
    is_square: bool = False

    @classmethod
    def fit(cls, kind: "Lists", lists: Sequence[tuple], fitting: Fitting) -> Self:
        """Returns the model of some lists."""
        if not (items := list(itertools.chain(*lists))):
            return cls(lists, None)
        # A word is a category, and may be copied, only if several examples hold it.
        once_each = [item for xs in lists for item in dict.fromkeys(xs)]
        model = cls(lists, kind.item.model(once_each, fitting))
        if kind.item.type == INT and max(items) - min(items) <= _DENSE:
            model.whole = fitting.lists(lists, tuple(range(min(items), max(items) + 1)))
        if kind.item.type in (INT, FLOAT, STR) or (
            kind.item.type == DATE and len({getattr(d, "tzinfo", None) is None for d in items}) < 2
        ):
            model.ascends = _are_sorted(lists)
        elif kind.item.type.depth:
            model.is_grid = all(len(set(map(len, rows))) <= 1 for rows in lists)
            model.is_square = all(len(row) == len(rows) for rows in lists for row in rows)
        return model

    def one(self, rng: random.Random, length: int | None) -> Value | None:
        template = rng.choice(self.given)
        size = len(template) if length is None else length
        if not size or not self.item:
            return () if not size else None
        if self.whole:
            return next(self.whole.draw(rng, size), None)
        width = size if self.is_square else len(template[0]) if self.is_grid and template else None
        if self.is_grid and width is None:
            return None
        draws = (self.item.one(rng, width) for _ in range(size + RETRIES * size))
        items = list(itertools.islice((item for item in draws if item is not None), size))
        return tuple(sorted(items) if self.ascends else items) if len(items) == size else None

    def is_familiar(self, x: Value) -> bool:
        if not x or not self.item:
            return x in self.given
        widths = {len(row) for row in x} if self.is_grid else set()
        if len(widths) > 1 or (self.is_square and widths != {len(x)}):
            return False
        if self.ascends and list(x) != sorted(x):
            return False
        # Among many integers, a 0 is too common to be a surprise where the examples lack one.
        items = (item for item in x if not (self.whole and item == 0))
        return all(map(self.item.is_familiar, items))

    def stranger(self, rng: random.Random, x: Value) -> Value:
        if not x or not self.item:
            return x
        at = rng.randrange(len(x))
        changed = (*x[:at], self.item.stranger(rng, x[at]), *x[at + 1 :])
        return rng.choice([x[:at], x + x[at:], tuple(rng.sample(x, len(x))), changed, changed])

    def for_new_rows(self, find: FunctionFinder, outputs: Sequence[str]) -> Self:
        if self.whole or not self.item:
            return self
        return replace(self, item=self.item.for_new_rows(find, outputs))

    def names_someone(self, text: str) -> bool:
        return self.item is not None and self.item.names_someone(text)

    def describe(self) -> str:
        if self.whole and not self.whole.uniform:
            return self.whole.describe()
        manner = "square " if self.is_square else "ascending " * self.ascends
        return f"{manner}lists of {self.item}" if self.item else "empty lists"


@dataclass(eq=False)
class DictModel(InputModel):
    """A distribution of dicts, from one of their lists of keys and one of their lists of values."""

    given: Sequence[FrozenDict]
    keys: InputModel
    items: InputModel

    @cached_property
    def _order(self) -> set[tuple]:
        """The pairs of keys in the order that they always have, or none if some pair has both."""
        pairs = {pair for x in self.given for pair in itertools.combinations(x, 2)}
        return set() if any((b, a) in pairs for a, b in pairs) else pairs

    def one(self, rng: random.Random, length: int | None) -> Value | None:
        if (keys := self.keys.one(rng, length)) is None or len(set(keys)) < len(keys):
            return None
        items = self.items.one(rng, len(keys))
        return None if items is None else FrozenDict(zip(keys, items, strict=True))

    def is_familiar(self, x: Value) -> bool:
        # A program may read the order of the keys, so the examples must show that it is free.
        if self._order and any((b, a) in self._order for a, b in itertools.combinations(x, 2)):
            return False
        return self.keys.is_familiar(tuple(x)) and self.items.is_familiar(tuple(x.values()))

    def stranger(self, rng: random.Random, x: Value) -> Value:
        if rng.random() < 0.5:  # A program may read the order of the keys.
            return FrozenDict(rng.sample(list(x.items()), len(x)))
        return FrozenDict(zip(x, self.items.stranger(rng, tuple(x.values())), strict=False))

    def for_new_rows(self, find: FunctionFinder, outputs: Sequence[str]) -> Self:
        model = copy.copy(self)
        model.keys, model.items = (m.for_new_rows(find, outputs) for m in (self.keys, self.items))
        return model

    def names_someone(self, text: str) -> bool:
        return self.keys.names_someone(text) or self.items.names_someone(text)

    def describe(self) -> str:
        return f"dicts whose keys are {self.keys}, and whose values are {self.items}"
