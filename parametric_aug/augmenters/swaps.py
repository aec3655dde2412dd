"""The paper's augmenters: `random`, `per_task` and `per_sequence`, on the user's own tokens.

Their work is in `swapping.py`, which is imported at the first call, as it needs Flax and Optax.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal

from parametric_aug.augmenters.interface import Augmentation, Key, Problem


@dataclass(frozen=True)
class Swaps:
    """Applies the swap sets that a classifier of this kind scores best, or random ones."""

    kind: Literal["per_task", "per_sequence"] | None = None
    revision: ClassVar[int] = 1
    revision_on_long_inputs: ClassVar[int] = 2

    def __post_init__(self) -> None:
        if self.kind not in ("per_task", "per_sequence", None):
            raise ValueError(f'kind must be "per_task", "per_sequence" or None, not {self.kind!r}')

    def __call__(self, key: Key, problem: Problem) -> Augmentation:
        """Makes up to `problem.per_length` examples of each length that a given input has."""
        from parametric_aug.augmenters import swapping

        return swapping.augment(self.kind, key, problem)

    def parts(self, key: Key, problem: Problem) -> Iterator[Augmentation]:
        """Yields the result of a call one length at a time. See `in_parts`."""
        from parametric_aug.augmenters import swapping

        return swapping.parts(self.kind, key, problem)

    def many(self, keys: Sequence[Key], problems: Sequence[Problem]) -> list[Augmentation]:
        """Augments several problems, with one `vmap` over those that have the same shapes.

        Args:
            keys: a PRNG key for each problem.
            problems: from `make_problem`.

        Returns:
            What one call for each problem gives, up to rounding.
        """
        from parametric_aug.augmenters import swapping

        return swapping.many(self.kind, keys, problems)
