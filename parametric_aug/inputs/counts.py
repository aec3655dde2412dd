"""Leave-one-out prices from counts: of values that recur, and of integers in a range."""

import math
from collections import Counter
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

Value = TypeVar("Value", bound=Hashable)

CLOSED = 0.2
"""A set of values counts as complete if a new value has at most this chance.

Twenty draws from the twelve months give about this estimate.
"""

SIGNIFICANCE = 0.05
"""A gap in the values is taken for real if uniform draws would leave it at most this often."""

_SMOOTHING = 1.0
"""What is added to each value's count, so that a few values of about equal counts are cheap."""

_STRETCH = 1e-9
"""The weight of a size past the largest seen. It counts only where no seen size would do."""


def unseen_share(counts: Mapping[Value, int]) -> float:
    """Returns the Good-Turing estimate of the chance that the next value is a new one."""
    return sum(count == 1 for count in counts.values()) / sum(counts.values())


def could_miss(part: int, whole: int, draws: int, significance: float = SIGNIFICANCE) -> bool:
    """Returns whether uniform draws from `whole` values could well all be among `part` values."""
    return (part / whole) ** draws > significance


def total_bits(counts: Mapping[Value, int], bits: Mapping[Value, float]) -> float:
    """Returns the price of values that occur so many times each."""
    return sum(bits[value] * count for value, count in counts.items())


def recurring_bits(counts: Mapping[Value, int], fresh: Mapping[Value, float]) -> dict[Value, float]:
    """Prices each value as a repeat of one of the others, or else as new at the price `fresh`."""
    total, singles = sum(counts.values()), sum(count == 1 for count in counts.values())
    if total == 1:
        return dict(fresh)
    bits = {}
    for value, count in counts.items():
        new = (singles - (count == 1) + (count == 2) + 0.5) / total
        if count == 1:
            bits[value] = fresh[value] - math.log2(new)
        else:
            repeat = (1 - new) * (count - 1 + _SMOOTHING) / (total - 1 + _SMOOTHING * len(counts))
            bits[value] = -math.log2(repeat + new * 2 ** -fresh[value])
    return bits


def fit_range(
    counts: Mapping[int, int], floor: int, ceiling: int, significance: float = SIGNIFICANCE
) -> tuple[range, dict[int, float]]:
    """Returns the range that some integers seem to be uniform on, and the price of each.

    An end moves out to the natural bound, `floor` or `ceiling`, unless the values stop too far
    short of it for chance. So months end at 12, and three random digits at 999.
    """
    total, values = sum(counts.values()), sorted(counts)
    low, high, width = values[0], values[-1], values[-1] - values[0] + 1
    if could_miss(width, high - floor + 1, total, significance):
        low = floor
    if could_miss(width, ceiling - values[0] + 1, total, significance):
        high = ceiling
    if total == 1:
        return range(low, high + 1), {values[0]: math.log2(ceiling - floor + 1)}
    outside = ((low != floor) + (high != ceiling)) / (total + 1)
    bits = dict.fromkeys(values, math.log2(high - low + 1) - math.log2(1 - outside))
    for end, inner, bound in ((low, 1, floor), (high, -2, ceiling)):
        if end != bound and counts[end] == 1:
            # Without this value the range is shorter, and it lies outside by about one spacing.
            distance, spacing = abs(end - values[inner]), max(width // total, 1)
            odds = (total + 1) * (spacing + distance) * (spacing + distance - 1)
            bits[end] = math.log2(odds) - math.log2(spacing)
    return range(low, high + 1), bits


@dataclass(frozen=True, eq=False)
class Sizes:
    """A distribution of lengths or of counts of repeats.

    Attributes:
        chances: of each size that the examples support.
        bits: the leave-one-out price of each size that they have.
    """

    chances: Mapping[int, float]
    bits: Mapping[int, float]

    @classmethod
    def fit(cls, counts: Counter[int]) -> "Sizes":
        """Returns a uniform range, or the sizes' own frequencies if those predict better."""
        # Sizes have no natural bounds, so these are too far off for the range to reach them.
        _, bits = fit_range(counts, min(counts) - 32, 2 * max(counts) + 32)
        span = range(min(counts), max(counts) + 1)
        recurring, new = recurring_bits(counts, bits), 1.0
        if total_bits(counts, recurring) < total_bits(counts, bits):
            bits, new = recurring, unseen_share(counts)
        total = counts.total()
        chances = {size: (1 - new) * counts[size] / total + new / len(span) for size in span}
        return cls({size: chance for size, chance in chances.items() if chance}, bits)

    def widened(self) -> "Sizes":
        """Returns the sizes with some larger ones, where nothing but the total sets a bound."""
        low, high = min(self.chances), max(self.chances)
        larger = range(high + 1, high + 1 + (high - low + 1) // 2)
        return Sizes({**self.chances, **dict.fromkeys(larger, self.chances[high] / 2)}, self.bits)

    def up_to(self, limit: int) -> np.ndarray:
        """Returns the chance of each size from 0 to `limit`. A size that varies can stretch."""
        low, high = min(self.chances), max(self.chances)
        weights = np.array([self.chances.get(size, 0.0) for size in range(limit + 1)])
        if high > low:
            # The steep power makes the sizes that vary most take up nearly all of a stretch.
            past = np.arange(1, len(weights) - high)
            weights[high + 1 :] = _STRETCH * ((high - low) / (high - low + past)) ** 6
        return weights

    def allows(self, size: int, loosely: bool) -> bool:
        """Returns whether it can give `size`. Loosely, a size that varies can be any but 0."""
        if len(self.chances) == 1 or size in self.chances:
            return size in self.chances
        return size > (0 if loosely else max(self.chances))

    def describe(self) -> str:
        """Returns the range, as in `3` or `3-5`."""
        low, high = min(self.chances), max(self.chances)
        return str(low) if low == high else f"{low}-{high}"
