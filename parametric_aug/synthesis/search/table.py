"""The enumerated terms of one type, with one row for each class of observationally equal terms."""

import functools
from collections.abc import Sequence

import numpy as np

from parametric_aug.synthesis.primitives import MAX_PARAMETERS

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
        level: every term up to this cost has been tried.
    """

    def __init__(self, rows: int) -> None:
        self.records, self.codes = np.zeros(0, RECORD), np.zeros((0, rows), np.int32)
        self.level = 0.0
        self._hashes, self._entries = np.zeros(1, np.int64), np.full(1, -1)  # Sorted by hash.
        self._aliases: list[tuple[np.ndarray, np.ndarray]] = []

    def __len__(self) -> int:
        return len(self.records)

    def append(self, records: np.ndarray, codes: np.ndarray) -> None:
        """Adds entries that nothing is merged with."""
        self.records = concatenated([self.records, records])
        self.codes = np.concatenate([self.codes, codes])

    def merge(self, records: np.ndarray, codes: np.ndarray) -> None:
        """Adds the cheapest term of each new class as an entry, and the others as aliases."""
        order = np.argsort(records["bits"], kind="stable")
        hashes, first, inverse = np.unique(
            _hashes(codes)[order], return_index=True, return_inverse=True
        )
        places = np.searchsorted(self._hashes, hashes)
        near = np.minimum(places, len(self._hashes) - 1)
        entries = np.where(self._hashes[near] == hashes, self._entries[near], -1)
        is_new = entries < 0
        new = np.sort(first[is_new])
        entries[is_new] = len(self) + np.searchsorted(new, first[is_new])
        self._hashes = np.insert(self._hashes, places[is_new], hashes[is_new])
        self._entries = np.insert(self._entries, places[is_new], entries[is_new])
        self.append(records[order[new]], codes[order[new]])
        self._aliases.append((np.delete(entries[inverse], new), records[np.delete(order, new)]))

    def aliases(self, entry: int, most: int) -> np.ndarray:
        """Returns the records of an entry's cheapest aliases."""
        found = concatenated([self.records[:0], *(r[e == entry] for e, r in self._aliases)])
        return found[np.argsort(found["bits"], kind="stable")[:most]]
