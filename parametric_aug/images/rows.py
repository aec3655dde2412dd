"""Rows of images or feature vectors, checked and padded to one length."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from parametric_aug.examples import Token, Tokens
from parametric_aug.values.frozen import checked

MAX_ITEMS = 64
Output = Token | Tokens


class Rows(NamedTuple):
    """A batch of rows.

    Attributes:
        items: `[rows, n, ...]`, with zeros for padding.
        mask: `bool[rows, n]`, which is true on the real items. They come first.
    """

    items: Any
    mask: Any

    def take(self, rows: Any) -> "Rows":
        """Returns these rows."""
        return Rows(self.items[rows], self.mask[rows])


def as_rows(rows: Iterable[Any]) -> Rows:
    """Pads rows of any lengths. Raises `ValueError` unless their items are alike and finite."""
    arrays = [np.asarray(row) for row in rows]
    for at, row in enumerate(arrays):
        if row.dtype.kind not in "biuf" or not 2 <= row.ndim <= 4 or not row.size:
            raise ValueError(
                f"row {at} is {row.dtype}{list(row.shape)}, but must hold one or more images "
                "[n, height, width], with or without channels, or vectors [n, features]"
            )
        if row.shape[1:] != arrays[0].shape[1:]:
            raise ValueError(
                f"row {at} has items of shape {row.shape[1:]}, and row 0 of {arrays[0].shape[1:]}"
            )
        if len(row) > MAX_ITEMS:
            raise ValueError(f"row {at} has {len(row)} items, and the limit is {MAX_ITEMS}")
        if not np.isfinite(row).all():
            raise ValueError(f"row {at} holds NaN or infinity")
    lengths = np.array(list(map(len, arrays)))
    mask = np.arange(lengths.max())[None] < lengths[:, None]
    real = np.concatenate(arrays)
    items = np.zeros((*mask.shape, *real.shape[1:]), real.dtype)
    items[mask] = real
    return Rows(items, mask)


def as_outputs(outputs: Iterable[Any]) -> list[Output]:
    """Returns hashable outputs. Raises `ValueError` unless all are tokens, or all lists of them."""
    taken = [tuple(y) if isinstance(y, list | tuple) else y for y in map(checked, outputs)]
    for at, y in enumerate(taken):
        if not all(type(token) in (int, str) for token in tokens_of(y)):
            raise ValueError(
                f"output {at} is {y!r}, but must be an integer, a string or a list of those"
            )
        if isinstance(y, tuple) != isinstance(taken[0], tuple):
            raise ValueError(f"of the outputs 0 and {at}, only one is a list")
    return taken


def tokens_of(output: Output) -> Tokens:
    """Returns an output's tokens. One that is no list is a single token."""
    return output if isinstance(output, tuple) else (output,)
