"""`--stream`: training in which every batch is drawn afresh from `Theory.sample`."""

from dataclasses import dataclass

import jax
import jax.numpy as jnp

from parametric_aug import PAD, Examples, Theory, Vocabulary
from parametric_aug.learners.training import Trainer, TrainingSet


def _with_width(ids: jax.Array, width: int) -> jax.Array:
    spare = max(width - ids.shape[1], 0)
    return jnp.pad(ids[:, :width], ((0, 0), (0, spare)), constant_values=PAD)


@dataclass(frozen=True, kw_only=True)
class StreamTrainer(Trainer):
    """Draws inputs of the `lengths` evenly. The `vocabulary` must hold all of the theory's.

    Where the theory is unsure of a row, or its output is wider than the fixed examples, one of
    those takes its place.
    """

    theory: Theory
    lengths: tuple[int, ...]
    vocabulary: Vocabulary

    def _fresh(self, key: jax.Array, length: int, widths: list[int]) -> tuple[Examples, jax.Array]:
        drawn, valid = self.theory.sample(key, -(-self.batch_size // len(self.lengths)), length)
        # The last entry is what the index `PAD` finds.
        ids = jnp.array([*self.vocabulary.ids(self.theory.vocabulary.tokens), PAD])
        fits = (drawn.outputs[:, widths[1] :] == PAD).all(axis=1)
        parts = (_with_width(ids[part], width) for part, width in zip(drawn, widths, strict=True))
        return Examples(*parts), valid & fits

    def draw(self, key: jax.Array, data: TrainingSet) -> Examples:
        """Returns a step's batch."""
        fixed_key, choice_key, *keys = jax.random.split(key, 2 + len(self.lengths))
        widths = [part.shape[1] for part in data.examples]
        drawn = [self._fresh(k, n, widths) for k, n in zip(keys, self.lengths, strict=True)]
        fresh, valid = jax.tree.map(lambda *parts: jnp.concatenate(parts), *drawn)
        rows = jax.random.permutation(choice_key, len(valid))[: self.batch_size]
        fixed = data.draw(fixed_key, self.batch_size)
        return jax.tree.map(lambda a, b: jnp.where(valid[rows, None], a[rows], b), fresh, fixed)
