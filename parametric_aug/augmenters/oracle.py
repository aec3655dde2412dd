"""The ceiling for augmenters: fresh random inputs with their true outputs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar

from parametric_aug.augmenters.interface import (
    Augmentation,
    Key,
    NewExample,
    Problem,
    host_rng,
    random_lists,
)
from parametric_aug.examples import Token

ORACLE = "oracle"
"""The oracle's name. It is not in `AUGMENTERS`, because it alone needs the true function."""


@dataclass(frozen=True)
class Oracle:
    """Labels uniformly random inputs with `function`."""

    function: Callable[[list[Token]], Sequence[Token]]
    revision: ClassVar[int] = 1

    def __call__(self, key: Key, problem: Problem) -> Augmentation:
        """Makes up to `problem.per_length` examples of each length."""
        rng, given = host_rng(key), {x for x, _ in problem.pairs}
        made = []
        for length in problem.lengths:
            drawn = random_lists(rng, problem.alphabet, length, 5 * problem.per_length)
            fresh = [x for x in dict.fromkeys(drawn) if x not in given][: problem.per_length]
            made += [NewExample(x, tuple(self.function(list(x))), (), "true label") for x in fresh]
        return Augmentation(made, "true labels on fresh inputs")


def oracle(function: Callable[[list[Token]], Sequence[Token]]) -> Oracle:
    """Builds the augmenter that knows the true function.

    Args:
        function: takes a list of tokens and returns its output.

    Returns:
        An augmenter to pass to `augment`.

    >>> import jax
    >>> from parametric_aug import augment
    >>> augment(jax.random.key(0), [([1], [1, 1])], oracle(lambda x: x * 2), alphabet=[1, 2]).pairs
    [((2,), (2, 2))]
    """
    return Oracle(function)
