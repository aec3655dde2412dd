"""The learner protocol, and training as a pure function of a key."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import jax
import jax.numpy as jnp
import numpy as np
import optax

from parametric_aug.compiling import quick_jit
from parametric_aug.examples import PAD, Examples
from parametric_aug.learners.common import within_vocabulary
from parametric_aug.learners.pointer import PointerLearner
from parametric_aug.learners.seq2seq import Seq2SeqLearner
from parametric_aug.learners.transformer import TransformerLearner
from parametric_aug.meshes import Array, on_any_mesh


class Learner(Protocol):
    """Four pure methods on padded token ids. It must be hashable, as a frozen dataclass is."""

    def init(self, key: jax.Array, batch: Examples) -> Any:
        """Returns fresh parameters."""

    def loss(self, params: Any, key: jax.Array, batch: Examples) -> jax.Array:
        """Returns a scalar. `key` is new at each step, for dropout."""

    def predict(self, params: Any, inputs: Array, max_length: int) -> jax.Array:
        """Returns `int[n, max_length]`: each output, then `PAD` from where the model stopped.

        The built-in learners raise `ValueError` for an id outside their vocabulary. Under `jit`
        they cannot, and fill that input's row with `INVALID`.
        """

    def optimizer(self, steps: int) -> optax.GradientTransformation:
        """Returns the optimiser for a training of this many steps."""


class TrainState(NamedTuple):
    """The parameters, the optimiser's state and the last batch's loss."""

    params: Any
    moments: Any
    loss: jax.Array


class TrainingSet(NamedTuple):
    """Padded examples, of which the first `size` are real."""

    examples: Examples
    size: Array

    @classmethod
    def of(cls, examples: Examples, rows: int | None = None) -> "TrainingSet":
        """`rows` fills the set up to a common shape with rows that are never drawn."""
        size = len(examples.inputs)
        spare = ((0, 0 if rows is None else rows - size), (0, 0))
        # NumPy pads arrays on the host, which saves compiling a program for each size.
        filled = (
            jax.device_put(np.pad(part, spare, constant_values=PAD))
            if isinstance(part, np.ndarray)
            else jnp.pad(part, spare, constant_values=PAD)
            for part in examples
        )
        return cls(Examples(*filled), jnp.asarray(size))

    def draw(self, key: jax.Array, count: int) -> Examples:
        """Returns a uniformly random batch."""
        rows = jax.random.randint(key, (count,), 0, self.size)
        return Examples(*(jnp.asarray(part)[rows] for part in self.examples))


@dataclass(frozen=True)
class Trainer:
    """The steps of `train`, for a caller that wants to stop between them."""

    learner: Learner
    steps: int
    batch_size: int = 32

    def init(self, key: jax.Array, data: TrainingSet) -> TrainState:
        """Returns the state before the first step."""
        params = self.learner.init(key, data.draw(key, 1))
        return TrainState(params, self.learner.optimizer(self.steps).init(params), jnp.zeros(()))

    def draw(self, key: jax.Array, data: TrainingSet) -> Examples:
        """Returns a step's batch."""
        return data.draw(key, self.batch_size)

    def step(
        self, state: TrainState, key: jax.Array, step: jax.Array, data: TrainingSet
    ) -> TrainState:
        """Takes step number `step`."""
        batch_key, loss_key = jax.random.split(jax.random.fold_in(key, step))
        batch = self.draw(batch_key, data)
        loss, gradient = jax.value_and_grad(self.learner.loss)(state.params, loss_key, batch)
        optimizer = self.learner.optimizer(self.steps)
        updates, moments = optimizer.update(gradient, state.moments, state.params)
        return TrainState(optax.apply_updates(state.params, updates), moments, loss)


@on_any_mesh(rows=None)
def train(
    key: jax.Array, learner: Learner, examples: Examples, *, steps: int, batch_size: int = 32
) -> Any:
    """Trains a learner on random batches. It runs under `jit`, and `vmap` over keys or examples.

    Args:
        key: a PRNG key, for the initial parameters and the batches.
        learner: such as `LEARNERS["lstm"](vocab_size)`.
        examples: padded token ids.
        steps: the number of gradient steps.
        batch_size: the examples in a step.

    Returns:
        The trained parameters.

    Raises:
        ValueError: an id is outside a built-in learner's vocabulary. Under `jit` nothing is
            raised, and the parameters become NaN.

    >>> learner, examples = Seq2SeqLearner(3, size=16), Examples.from_pairs([([1, 2], [2, 1])])
    >>> params = train(jax.random.key(0), learner, examples, steps=100)
    >>> learner.predict(params, examples.inputs, 3).tolist()
    [[2, 1, -1]]
    """
    if isinstance(learner, Seq2SeqLearner | PointerLearner | TransformerLearner):
        for part in examples:
            within_vocabulary(part, learner.vocab_size)
    trainer, data = Trainer(learner, steps, batch_size), TrainingSet.of(examples)
    # Without `jit`, Flax would compile each operation of its first forward pass separately.
    start = quick_jit(hot=False)(lambda key, data: trainer.init(key, data))(key, data)
    return jax.lax.fori_loop(0, steps, lambda i, s: trainer.step(s, key, i, data), start).params
