"""The learner for functions on points, graphs and grids, and its training."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax

from parametric_aug.compiling import quick_jit
from parametric_aug.learners.common import scheduled_adamw
from parametric_aug.learners.training import TrainState
from parametric_aug.meshes import Array
from parametric_aug.symmetries.changes import Change, combined
from parametric_aug.symmetries.checks import as_examples
from parametric_aug.symmetries.examples import Example, Space, mask_shape, output_mask
from parametric_aug.symmetries.grid_network import GridNetwork
from parametric_aug.symmetries.pair_network import PairNetwork

if TYPE_CHECKING:
    from parametric_aug.symmetries.found import Symmetries

_PREDICTED_AT_ONCE = 8
_LEARNING_RATE, _WEIGHT_DECAY = 0.01, 0.3
_SPARSITY = 0.04
"""The weight of a group lasso, which drops the input features that the labels do not call for.

A network that has dropped absolute positions is right on moved points although it never saw any.
So a change that it gets wrong is likely to be false, and not merely new to it.
"""


def _network(space: Space) -> GridNetwork | PairNetwork:
    return GridNetwork(space) if space.inputs == "grid" else PairNetwork(space)


def forward(params: Any, space: Space, x: jax.Array, mask: jax.Array) -> jax.Array:
    """Returns the logits of a batch, with the choices on the last axis, or else its scalars."""
    result: Any = jax.vmap(_network(space).apply, (None, 0, 0))(params, x, mask)
    if space.outputs == "scalar":
        return space.output_mean + space.output_spread * result[:, 0]
    return result


@quick_jit(hot=True)
def _most_likely(params: Any, space: Space, x: jax.Array, mask: jax.Array) -> jax.Array:
    def of_one(example: tuple[jax.Array, jax.Array]) -> jax.Array:
        result = forward(params, space, example[0][None], example[1][None])[0]
        return result if space.outputs == "scalar" else result.argmax(axis=-1)

    return jax.lax.map(of_one, (x, mask), batch_size=_PREDICTED_AT_ONCE)


class Network(NamedTuple):
    """A trained network."""

    params: Any
    space: Space

    def predict(self, x: Array, mask: Array | None = None) -> jax.Array:
        """Returns the most likely outputs for a batch of inputs. Those of padding mean nothing."""
        if np.ndim(x) != 3:
            raise ValueError(f"x must be a batch with three axes, not of shape {np.shape(x)}")
        real = np.ones(mask_shape(np.shape(x), self.space.inputs)) if mask is None else mask
        return _most_likely(self.params, self.space, jnp.asarray(x), jnp.asarray(real, bool))


def loss(params: Any, space: Space, batch: Example, sparsity: float) -> jax.Array:
    """Returns the cross-entropy, or a scalar's Huber loss, plus the group lasso."""
    result = forward(params, space, batch.x, batch.mask)
    if space.outputs == "scalar":
        # The factor gives it about the size of a cross-entropy, so that one lasso suits both.
        losses = optax.huber_loss((result - batch.y) / space.output_spread, delta=0.2) * 3
    else:
        losses = optax.softmax_cross_entropy(result, jax.nn.one_hot(batch.y, result.shape[-1]))
    weights = params["params"]["features"]["kernel"]
    lasso = jnp.sqrt((weights**2).sum(axis=1) + 1e-8).sum()
    return losses.mean(where=output_mask(batch.mask, space.outputs)) + sparsity * lasso


class ArrayData(NamedTuple):
    """A batch to train on, its space, and the indices of the rows that may be drawn."""

    examples: Example
    space: Space
    rows: Any


@dataclass(frozen=True)
class ArrayTrainer:
    """The steps of a training, in which each batch gets new draws of the `changes`."""

    steps: int
    batch_size: int
    changes: tuple[Change, ...] = ()
    sparsity: float = _SPARSITY

    @property
    def _optimizer(self) -> optax.GradientTransformation:
        return scheduled_adamw(self.steps, _LEARNING_RATE, _WEIGHT_DECAY)

    def init(self, key: jax.Array, data: ArrayData) -> TrainState:
        """Returns the state before the first step."""
        params = _network(data.space).init(key, data.examples.x[0], data.examples.mask[0])
        return TrainState(params, self._optimizer.init(params), jnp.zeros(()))

    def step(self, state: TrainState, key: jax.Array, step: Any, data: ArrayData) -> TrainState:
        """Takes step number `step`."""
        row_key, change_key = jax.random.split(jax.random.fold_in(key, step))
        batch = data.examples.take(jax.random.choice(row_key, data.rows, (self.batch_size,)))
        batch = combined(change_key, batch, data.space, self.changes)
        value, gradient = jax.value_and_grad(loss)(state.params, data.space, batch, self.sparsity)
        updates, moments = self._optimizer.update(gradient, state.moments, state.params)
        return TrainState(optax.apply_updates(state.params, updates), moments, value)

    def train(self, key: jax.Array, data: ArrayData) -> Any:
        """Returns trained parameters. It runs under `jit` and `vmap`."""
        data = jax.tree.map(jnp.asarray, data)
        start = self.init(key, data)
        return jax.lax.fori_loop(
            0, self.steps, lambda i, s: self.step(s, key, i, data), start
        ).params


_train = quick_jit(hot=True, static=(0,))(ArrayTrainer.train)


def train_network(
    key: jax.Array,
    x: Any,
    y: Any,
    *,
    inputs: str,
    outputs: str,
    mask: Any = None,
    symmetries: "Symmetries | None" = None,
    steps: int = 1000,
    batch_size: int = 32,
) -> Network:
    """Trains the network for this kind of input, on batches that the `symmetries` change.

    The examples are as for `find_symmetries`. They must be concrete, and only `key` may be traced.
    """
    examples = as_examples(x, y, inputs, outputs, mask)
    space = Space.of(examples, inputs, outputs)
    changes: tuple[Change, ...] = ()
    if min(steps, batch_size) < 1:
        raise ValueError(f"steps and batch_size must be 1 or more, not {steps} and {batch_size}")
    if symmetries is not None:
        space, changes = symmetries.covering(space), symmetries.usable(examples.x.shape[1:])
    data = ArrayData(examples, space, np.arange(len(examples.x)))
    return Network(_train(ArrayTrainer(steps, batch_size, changes), key, data), space)
