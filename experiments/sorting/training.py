"""The training loop that the sorting experiments share."""

import functools
from dataclasses import dataclass
from typing import Any, NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
import optax

from experiments.io.items import Split
from experiments.sorting.distortions import shift_images, warp_images
from experiments.sorting.recipes import Recipe

_LEAST_WEIGHT = 1e-3
"""Is added to each item's doubt, so that the sure items are still drawn now and then."""


class SortingState(NamedTuple):
    """All that changes in training."""

    params: Any
    moments: Any
    loss: jax.Array


@dataclass(frozen=True)
class SequenceTrainer:
    """Trains a model on random sequences. A subclass says what a sequence and its loss are."""

    model: nn.Module
    recipe: Recipe
    lengths: tuple[int, ...]

    @property
    def steps(self) -> int:
        """How many steps a training takes."""
        return self.recipe.steps

    def draw(self, key: jax.Array, split: Split, shape: tuple[int, ...]) -> tuple[jax.Array, ...]:
        """Returns random inputs and their labels, with leading axes `shape`."""
        index_key, shift_key = jax.random.split(key)
        index = jax.random.randint(index_key, shape, 0, len(split.labels))
        return self._distorted(shift_key, split, index), jnp.asarray(split.labels)[index]

    def _distorted(self, key: jax.Array, split: Split, index: jax.Array) -> jax.Array:
        inputs = jnp.asarray(split.inputs)[index.ravel()]
        if self.recipe.shift and inputs.ndim == 4:
            inputs = shift_images(key, inputs, self.recipe.shift)
        if self.recipe.warp and inputs.ndim == 4:
            inputs = warp_images(jax.random.fold_in(key, 1), inputs, self.recipe.warp)
        return inputs.reshape(index.shape + inputs.shape[1:])

    def loss(self, params: Any, inputs: jax.Array, labels: jax.Array) -> jax.Array:
        """The mean cross-entropy of each place against the sorted classes."""
        return self._cross_entropy(jnp.asarray(self.model.apply(params, inputs)), labels)

    def _cross_entropy(self, logits: jax.Array, labels: jax.Array) -> jax.Array:
        targets = jax.nn.one_hot(jnp.sort(labels, axis=-1), logits.shape[-1])
        targets = optax.smooth_labels(targets, self.recipe.label_smoothing)
        return optax.softmax_cross_entropy(logits, targets).mean()

    def init(self, key: jax.Array, data: Split) -> SortingState:
        """Returns the state before the first step."""
        params = self.model.init(key, self.draw(key, data, (1, self.lengths[0]))[0])
        return SortingState(params, self.recipe.optimizer().init(params), jnp.zeros(()))

    def step(
        self, state: SortingState, key: jax.Array, step: jax.Array, data: Split
    ) -> SortingState:
        """Takes one step on a fresh batch."""

        def gradient(length: int) -> tuple[jax.Array, Any]:
            batch = self.draw(jax.random.fold_in(key, step), data, (self.recipe.batch_size, length))
            return jax.value_and_grad(self.loss)(state.params, *batch)

        # Lengths take turns. A random one would make a vmap over seeds compute them all.
        branches = [functools.partial(gradient, length) for length in self.lengths]
        loss, grads = jax.lax.switch(step % len(branches), branches)
        return self._updated(state, loss, grads)

    def _updated(self, state: Any, loss: jax.Array, grads: Any) -> SortingState:
        updates, moments = self.recipe.optimizer().update(grads, state.moments, state.params)
        return SortingState(optax.apply_updates(state.params, updates), moments, loss)


class FocusedState(NamedTuple):
    """`SortingState`, and for each training item how unsure the model was, or -1 if unseen."""

    params: Any
    moments: Any
    loss: jax.Array
    doubts: jax.Array


@dataclass(frozen=True)
class FocusedTrainer(SequenceTrainer):
    """Trains a `NeuralSorter` with uncertainty sampling, as most images soon teach it nothing.

    An item's doubt is the chance of its second likeliest class over that of its likeliest. This
    needs no label of a single item, so the sorted classes stay the only supervision.
    """

    def init(self, key: jax.Array, data: Split) -> Any:
        """Returns the state before the first step."""
        return FocusedState(*super().init(key, data), jnp.full(len(data.labels), -1.0))

    def step(self, state: Any, key: jax.Array, step: jax.Array, data: Split) -> Any:
        """Takes one step on items that are drawn in proportion to their doubt."""
        index_key, warp_key = jax.random.split(jax.random.fold_in(key, step))
        shape, weights = (self.recipe.batch_size, *self.lengths), jnp.abs(state.doubts)
        index = jax.random.choice(index_key, len(weights), shape, p=weights + _LEAST_WEIGHT)
        inputs, labels = self._distorted(warp_key, data, index), jnp.asarray(data.labels)[index]

        def loss(params: Any) -> tuple[jax.Array, jax.Array]:
            model = self.model.bind(params)
            symbols = model.extract(inputs)
            return self._cross_entropy(model.arrange(symbols), labels), model.classify(symbols)

        (value, logits), grads = jax.value_and_grad(loss, has_aux=True)(state.params)
        best = jax.lax.top_k(logits, 2)[0]
        doubt = (state.doubts[index].clip(min=0) + jnp.exp(best[..., 1] - best[..., 0])) / 2
        # An item may be drawn twice, and a maximum gives the same result in any order.
        doubts = state.doubts.at[index].set(0).at[index].max(doubt)
        return FocusedState(*self._updated(state, value, grads), doubts)
