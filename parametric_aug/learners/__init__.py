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


def _transformer(*arguments: Any, **options: Any) -> "Learner":
    from parametric_aug.learners.transformer import TransformerLearner

    return TransformerLearner(*arguments, **options)


POSITIONS = ("none", "learned", "rotary", "alibi", "randomised")
"""The ways in which the Transformer can be told positions."""

LEARNERS: dict[str, Callable[[int], "Learner"]] = {
    "lstm": _seq2seq,
    "attention": functools.partial(_seq2seq, attend=True),
    "pointer": _pointer,
    "transformer": _transformer,
    **{f"transformer_{p}": functools.partial(_transformer, positions=p) for p in POSITIONS},
}
"""Each learner's name, and how to build it from the vocabulary's size."""
