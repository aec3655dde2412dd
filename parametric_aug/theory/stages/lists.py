"""Padded lists, and the few operations on them that stages are written with.

The same stage runs on NumPy arrays in the search and on JAX arrays under `jit`. Only `keep` and
`blocks` differ between the two, because NumPy can write into an array and JAX cannot.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import jax
import numpy as np

LARGEST = 2**31 - 1


class Lists(NamedTuple):
    """A batch of lists of integers.

    Attributes:
        items: `int32[rows, width]`. A stage is given zeros past each list's end, and may return
            anything there.
        length: `int32[rows]`.
    """

    items: Any
    length: Any

    @classmethod
    def of(cls, lists: Sequence[Sequence[int]]) -> "Lists":
        """Pads plain lists into NumPy arrays."""
        length = np.array([len(row) for row in lists], np.int32)
        padded = cls(np.zeros((len(lists), max(length.max(initial=0), 1)), np.int32), length)
        padded.items[padded.mask] = [item for row in lists for item in row]
        return padded

    def rows(self) -> list[list[int]]:
        """Returns the plain lists. This is the inverse of `of`."""
        pairs = zip(self.items.tolist(), self.length.tolist(), strict=True)
        return [row[:length] for row, length in pairs]

    @property
    def xp(self) -> Any:
        """The array library: `numpy` or `jax.numpy`."""
        return self.items.__array_namespace__()

    @property
    def width(self) -> int:
        """How many items a row has room for."""
        return self.items.shape[1]

    @property
    def places(self) -> Any:
        """`int32[1, width]`: each item's index, from 0."""
        return self.xp.arange(self.width, dtype=np.int32)[None]

    @property
    def size(self) -> Any:
        """`int32[rows, 1]`: the length, shaped to broadcast against the items."""
        return self.length[:, None]

    @property
    def mask(self) -> Any:
        """`bool[rows, width]`: true for items, and false for padding."""
        return self.places < self.size

    def filled(self, padding: int) -> Any:
        """Returns the items with `padding` past each list's end."""
        return self.xp.where(self.mask, self.items, padding)

    def mapped(self, values: Any) -> "Lists":
        """Returns lists of the same lengths that hold `values`."""
        return Lists(self.xp.broadcast_to(values, self.items.shape), self.length)

    def at(self, index: Any) -> Any:
        """Returns `items[row, index[row, i]]`. An index out of range gives some other item."""
        xp = self.xp
        starts = xp.arange(len(self.items))[:, None] * self.width
        return xp.take(self.items.reshape(-1), starts + index, mode="clip")

    def cut(self, start: Any, stop: Any) -> "Lists":
        """Returns `list[start:stop]`, where a negative bound counts as 0."""
        xp = self.xp
        start = xp.maximum(start, 0)
        length = xp.maximum(xp.minimum(stop, self.size) - start, 0)
        return Lists(self.at(self.places + start), length[:, 0])

    def keep(self, wanted: Any) -> "Lists":
        """Returns the items where `wanted` is true, in their order."""
        wanted = wanted & self.mask
        length = wanted.sum(axis=1, dtype=np.int32)
        if self.xp is not np:
            return Lists(self.at(self.xp.argsort(~wanted, axis=1, stable=True)), length)
        kept = Lists(np.zeros_like(self.items), length)
        kept.items[kept.mask] = self.items[wanted]
        return kept

    def sorted_by(self, keys: Any) -> "Lists":
        """Returns the items in ascending order of `keys`. Ties keep their order."""
        keys = self.xp.where(self.mask, keys, LARGEST)
        return self.mapped(self.at(self.xp.argsort(keys, axis=1, stable=True)))

    def first_place(self, wanted: Any) -> Any:
        """Returns the index of the first item where `wanted` is true, or else the length."""
        return self.xp.where(wanted & self.mask, self.places, self.size).min(axis=1, keepdims=True)

    def last_place(self, wanted: Any) -> Any:
        """Returns the index of the last item where `wanted` is true, or else -1."""
        return self.xp.where(wanted & self.mask, self.places, -1).max(axis=1, keepdims=True)

    def summary(self, value: Any, exists: Any = None) -> "Lists":
        """Returns one-item lists. They are empty where `exists` is false, or else where this is."""
        exists = self.size > 0 if exists is None else exists
        return Lists(value.reshape(-1, 1), self.xp.where(exists, 1, 0 * self.size)[:, 0])

    def matches(self, other: "Lists") -> Any:
        """Returns `bool[rows, other.width, width]`: which items of the two are equal."""
        return (other.items[:, :, None] == self.items[:, None]) & other.mask[:, :, None]

    def blocks(self, sizes: Any, width: int) -> tuple["Lists", Any]:
        """Gives item `i` a block of `sizes[i]` places in a new list of the given width.

        Returns:
            For each place, the index of the item that owns it, and how far into its block it is.
            Blocks that do not fit the width give a length above it.
        """
        xp = self.xp
        sizes = xp.where(self.mask, xp.minimum(xp.maximum(sizes, 0), 2**16), 0)
        ends, places = xp.cumsum(sizes, axis=1), xp.arange(width)
        if xp is np:
            fitting = np.where(ends[:, -1:] <= width, sizes, 0)
            owners = np.zeros((len(sizes), width), np.int32)
            indices = np.broadcast_to(self.places, sizes.shape)
            owners[places < fitting.sum(axis=1)[:, None]] = indices.repeat(fitting.ravel())
        else:
            owners = jax.vmap(lambda row: xp.searchsorted(row, places, side="right"))(ends)
        return Lists(owners, ends[:, -1]), places[None] - self.mapped(ends - sizes).at(owners)

    def resized(self, width: int) -> "Lists":
        """Returns the same lists with more or less padding."""
        if width <= self.width:
            return Lists(self.items[:, :width], self.length)
        padding = self.xp.zeros((len(self.items), width - self.width), np.int32)
        return Lists(self.xp.concat([self.items, padding], axis=1), self.length)
