"""The training loop that the sorting experiments share."""

import functools
import itertools
from dataclasses import dataclass
from typing import Any, NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax.typing import ArrayLike

from experiments.io.reading.items.datasets import Split
from experiments.sorting.recipes import Recipe
from neural_sort.models.distortions import shift_images, warp_images, warp_strips

_FADE = (0.5, 0.8)
"""The shares of the steps between which warps fade."""

_LEAST_WEIGHT = 1e-3
"""Is added to each item's doubt, so that the sure items are still drawn now and then."""

_SORT_WEIGHT = 0.1
"""Scales the loss through the soft sort, whose blends blur what the extractor learns.

The rule has no other loss, and Adam ignores a gradient's scale, so it learns as fast as before.
"""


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

    def draw(
        self, key: jax.Array, split: Split, shape: tuple[int, ...], step: ArrayLike = 0
    ) -> tuple[jax.Array, ...]:
        """Returns random inputs and their labels, with leading axes `shape`."""
        index_key, shift_key = jax.random.split(key)
        index = jax.random.randint(index_key, shape, 0, len(split.labels))
        return self._distorted(shift_key, split, index, step), jnp.asarray(split.labels)[index]

    def _distorted(
        self, key: jax.Array, split: Split, index: jax.Array, step: ArrayLike
    ) -> jax.Array:
        inputs = jnp.asarray(split.inputs)[index.ravel()]
        if self.recipe.shift and inputs.ndim == 4:
            inputs = shift_images(key, inputs, self.recipe.shift)
        if self.recipe.warp and inputs.ndim == 4:
            start, end = (share * self.steps for share in _FADE)
            left = jnp.clip((end - step) / (end - start), 0, 1) if self.recipe.fade else 1
            inputs = warp_images(jax.random.fold_in(key, 1), inputs, self.recipe.warp * left)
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
            shape = (self.recipe.batch_size, length)
            batch = self.draw(jax.random.fold_in(key, step), data, shape, step)
            return jax.value_and_grad(self.loss)(state.params, *batch)

        # Lengths take turns. A random one would make a vmap over seeds compute them all.
        branches = [functools.partial(gradient, length) for length in self.lengths]
        loss, grads = jax.lax.switch(step % len(branches), branches)
        return self._updated(state, loss, grads)

    def _updated(self, state: Any, loss: jax.Array, grads: Any) -> SortingState:
        updates, moments = self.recipe.optimizer().update(grads, state.moments, state.params)
        return SortingState(optax.apply_updates(state.params, updates), moments, loss)


@dataclass(frozen=True)
class PairTrainer(SequenceTrainer):
    """Trains a model that gives the logit that each item of a sequence belongs after each other."""

    def bent(self, key: jax.Array, items: jax.Array) -> jax.Array:
        """Warps `[batch, n, ...]` whole images, with no knowledge of where their parts are."""
        if not self.recipe.warp or items.ndim != 5:
            return items
        flat = items.reshape(-1, *items.shape[2:])
        return warp_strips(key, flat, self.recipe.warp).reshape(items.shape)

    def loss(self, params: Any, inputs: jax.Array, labels: jax.Array) -> jax.Array:
        """Binary cross-entropy on which of two items with unequal labels is the greater."""
        logits = jnp.asarray(self.model.apply(params, inputs))
        is_after = labels[:, :, None] > labels[:, None]
        losses = optax.sigmoid_binary_cross_entropy(logits, is_after)
        return jnp.where(is_after, losses, 0).sum() / jnp.maximum(is_after.sum(), 1)


def _matched(logits: jax.Array, labels: jax.Array) -> jax.Array:
    """Reorders `[batch, length, classes]` to fit the sorted classes best, by trying each order."""
    places = np.arange(labels.shape[1])
    orders = np.array(list(itertools.permutations(places)))
    # The fit of item i to place j. Every order uses each item once, so logits need no softmax.
    fits = jnp.take_along_axis(logits, jnp.sort(labels)[:, None], axis=2)
    best = jnp.asarray(orders)[fits[:, orders, places].sum(axis=2).argmax(axis=1)]
    return jax.nn.one_hot(best, len(places)) @ logits


class FocusedState(NamedTuple):
    """`SortingState`, and for each training item how unsure the model was, or -1 if unseen."""

    params: Any
    moments: Any
    loss: jax.Array
    doubts: jax.Array


@dataclass(frozen=True)
class FocusedTrainer(SequenceTrainer):
    """Trains a `NeuralSorter` with uncertainty sampling, as most images soon teach it nothing.

    An item's doubt is the chance of its second likeliest class over that of its likeliest. Beside
    the loss through the sort, a permutation-invariant loss scores the items in the order that fits
    the sorted classes best. Neither needs the label of a single item, so the sorted classes stay
    the only supervision.
    """

    def init(self, key: jax.Array, data: Split) -> Any:
        """Returns the state before the first step."""
        return FocusedState(*super().init(key, data), jnp.full(len(data.labels), -1.0))

    def step(self, state: Any, key: jax.Array, step: jax.Array, data: Split) -> Any:
        """Takes one step on items that are drawn in proportion to their doubt."""
        index_key, warp_key = jax.random.split(jax.random.fold_in(key, step))
        members, weights = self.recipe.members, jnp.abs(state.doubts)
        shape = (members * self.recipe.batch_size, *self.lengths)
        index = jax.random.choice(index_key, len(weights), shape, p=weights + _LEAST_WEIGHT)
        inputs = self._distorted(warp_key, data, index, step)
        labels = jnp.asarray(data.labels)[index]

        def loss(params: Any) -> tuple[jax.Array, jax.Array]:
            model = self.model.bind(params)
            batches = enumerate(jnp.split(inputs, members))
            symbols = jnp.concatenate([model.extract(batch, member) for member, batch in batches])
            logits = model.classify(symbols)
            in_order = self._cross_entropy(model.arrange(symbols), labels)
            matched = self._cross_entropy(_matched(logits, labels), labels)
            return _SORT_WEIGHT * in_order + matched, logits

        (value, logits), grads = jax.value_and_grad(loss, has_aux=True)(state.params)
        best = jax.lax.top_k(logits, 2)[0]
        doubt = (state.doubts[index].clip(min=0) + jnp.exp(best[..., 1] - best[..., 0])) / 2
        # An item may be drawn twice, and a maximum gives the same result in any order.
        doubts = state.doubts.at[index].set(0).at[index].max(doubt)
        return FocusedState(*self._updated(state, value, grads), doubts)
