"""The enumerated terms of one type, with one row for each class of observationally equal terms."""

import functools
from collections.abc import Sequence

import numpy as np

from parametric_aug.synthesis.primitives import MAX_PARAMETERS
from parametric_aug.synthesis.search.codebook import classes

RECORD = np.dtype(
    [
        ("choice", "i4"),  # The production, variable or constant at the top of the term.
        ("arguments", "i4", MAX_PARAMETERS),  # Each argument's row in the table of its type.
        ("inner", "f4"),  # The cost of the arguments.
        ("bits", "f4"),  # That, and the cost of the choice in a typical hole.
        ("origin", "i4"),  # In a body, a closed term's row at the top level. Otherwise -1.
        ("constant", "?"),
    ],
    align=True,
)

_BYTES = np.dtype((np.void, RECORD.itemsize))
_KEYS = np.random.default_rng(0).integers(-(2**63), 2**63, 4096) | 1


def concatenated(records: Sequence[np.ndarray]) -> np.ndarray:
    """Joins arrays of records as plain bytes, which spares NumPy from comparing their fields."""
    return np.concatenate([part.view(_BYTES) for part in records]).view(RECORD)


def _taken(records: np.ndarray, indices: np.ndarray) -> np.ndarray:
    return records.view(_BYTES).take(indices).view(RECORD)


@functools.lru_cache(maxsize=256)
def _keys(count: int) -> np.ndarray:
    return np.resize(_KEYS, count)


def _hashes(codes: np.ndarray) -> np.ndarray:
    return np.einsum("tr,r->t", codes, _keys(codes.shape[1]), dtype=np.int64)


class Table:
    """Terms that give the same value on every row share an entry, which the first one holds.

    The later ones are kept as its aliases, as they may differ from it on other inputs.

    Attributes:
        records: how each entry's term is built.
        codes: `int32[entries, rows]`, its values.
        choices: a copy of that field of the records. It is quicker to read, as is `inner`.
        varies: whether each entry is neither a constant nor a copy from the top level.
        level: every term up to this cost has been tried.
    """

    def __init__(self, rows: int) -> None:
        self.records, self.codes = np.zeros(0, RECORD), np.zeros((0, rows), np.int32)
        self.choices, self.inner = np.zeros(0, np.intp), np.zeros(0, np.float32)
        self.varies, self.level = np.zeros(0, bool), 0.0
        self._hashes, self._entries = np.zeros(1, np.int64), np.full(1, -1)  # Sorted by hash.
        self._aliases: list[tuple[np.ndarray, np.ndarray]] = []

    def __len__(self) -> int:
        return len(self.records)

    def append(self, records: np.ndarray, codes: np.ndarray) -> None:
        """Adds entries that nothing is merged with."""
        self.records = concatenated([self.records, records])
        self.codes = np.concatenate([self.codes, codes])
        self.choices = np.concatenate([self.choices, records["choice"]])
        self.inner = np.concatenate([self.inner, records["inner"]])
        self.varies = np.concatenate([self.varies, (records["origin"] < 0) & ~records["constant"]])

    def merge(self, records: np.ndarray, codes: np.ndarray) -> None:
        """Adds the cheapest term of each new class as an entry, and the others as aliases."""
        order = records["bits"].argsort(kind="stable")
        hashes = _hashes(codes).take(order)
        first, inverse = classes(hashes, stable=True)
        hashes = hashes.take(first)
        near = np.minimum(self._hashes.searchsorted(hashes), len(self._hashes) - 1)
        is_new, entries = self._hashes.take(near) != hashes, self._entries.take(near)
        is_new |= entries < 0
        new = np.sort(first[is_new])
        entries[is_new] = len(self) + new.searchsorted(first[is_new])
        hashes = np.concatenate([hashes[is_new], self._hashes])
        merged = hashes.argsort(kind="stable")  # Two sorted runs, which this merges in one pass.
        self._hashes = hashes.take(merged)
        self._entries = np.concatenate([entries[is_new], self._entries]).take(merged)
        self.append(_taken(records, order.take(new)), codes.take(order.take(new), axis=0))
        is_alias = np.ones(len(order), bool)
        is_alias[new] = False
        self._aliases.append((entries.take(inverse)[is_alias], _taken(records, order[is_alias])))

    def aliases(self, entry: int, most: int) -> np.ndarray:
        """Returns the records of an entry's cheapest aliases."""
        found = concatenated([self.records[:0], *(r[e == entry] for e, r in self._aliases)])
        return found[np.argsort(found["bits"], kind="stable")[:most]]
