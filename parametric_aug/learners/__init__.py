"""Models that learn a list function from examples.

Each is imported when it is first built, as Flax and Optax are slow to import.
"""

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from parametric_aug.learners.training import Learner


def _seq2seq(*arguments: Any, **options: Any) -> "Learner":
    from parametric_aug.learners.seq2seq import Seq2SeqLearner

    return Seq2SeqLearner(*arguments, **options)


def _pointer(*arguments: Any, **options: Any) -> "Learner":
    from parametric_aug.learners.pointer import PointerLearner

    return PointerLearner(*arguments, **options)


LEARNERS: dict[str, Callable[[int], "Learner"]] = {
    "lstm": _seq2seq,
    "attention": functools.partial(_seq2seq, attend=True),
    "pointer": _pointer,
}
"""Each learner's name, and how to build it from the vocabulary's size."""
