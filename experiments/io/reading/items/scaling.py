"""Brings a user's feature vectors and pixels to the scale that the extractors expect."""

from typing import NamedTuple

import numpy as np

from experiments.errors import UserError


def check_finite(values: np.ndarray, name: str) -> None:
    """Raises an error unless every value is a finite real number."""
    if values.dtype.kind not in "biuf":
        raise UserError(f"{name} must hold real numbers, not {values.dtype}")
    if values.dtype.kind == "f" and not (finite := np.isfinite(values)).all():
        first = np.unravel_index(finite.argmin(), values.shape)
        raise UserError(
            f"{name} must be finite, but index {list(map(int, first))} is {values[first]} "
            f"({values.size - finite.sum()} such values); drop or fill them"
        )


class Scaling(NamedTuple):
    """Maps a value to `(value - offset) / scale`. A saved model keeps it for new items.

    Vectors have an offset and a scale for each feature, and images have one for all pixels.
    Images with neither have ordinary pixels: from 0 to 255, or floats from 0 to 1.
    """

    offset: tuple[float, ...] = ()
    scale: tuple[float, ...] = ()

    @classmethod
    def fit(cls, items: np.ndarray) -> "Scaling":
        """Standardises each feature of vectors, or puts the pixels of images between 0 and 1."""
        if items.ndim == 2:
            mean, deviation = items.mean(0, dtype=np.float64), items.std(0, dtype=np.float64)
            # Rounding gives a constant feature a tiny deviation, which would magnify any change.
            constant = items.min(axis=0) == items.max(axis=0)
            scale = np.where(constant, np.maximum(np.abs(mean), 1), deviation)
            return cls(tuple(mean.tolist()), tuple(scale.tolist()))
        low, high = float(items.min()), float(items.max())
        top = 1 if items.dtype.kind == "f" and high <= 1 else 255
        if low >= 0 and high <= top and high - low > top / 4:
            return cls()
        return cls((low,), (high - low or 1.0,))

    def apply(self, items: np.ndarray, name: str) -> np.ndarray:
        """Returns finite items as a model takes them. Errors call them `name`."""
        if items.ndim == 2:
            return ((items - np.array(self.offset)) / np.array(self.scale)).astype(np.float32)
        low, high = float(items.min()), float(items.max())
        if self.scale:
            (offset,), (scale,) = self
        else:
            # Resampling can leave a pixel a little above 1.
            offset, scale = 0.0, 1.0 if items.dtype.kind == "f" and high < 2 else 255.0
        # A few stray pixels are data. Many of them, or a far narrower range, are another unit.
        outside = low < offset - scale / 2 or high > offset + 2 * scale
        if outside:
            outside = ((items < offset - scale / 2) | (items > offset + 2 * scale)).mean() > 0.01
        if outside or (self.scale and 0 < high - low < scale / 100):
            raise UserError(
                f"{name} have pixels from {low:g} to {high:g}, but the training images are on a "
                f"scale from {offset:g} to {offset + scale:g}; scale them alike"
            )
        if not self.scale and items.dtype == np.uint8:
            return items
        unit = np.subtract(items, offset, dtype=np.float32) / np.float32(scale)
        return unit if self.scale else np.rint(255 * unit.clip(0, 1)).astype(np.uint8)
