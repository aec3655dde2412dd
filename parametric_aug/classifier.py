"""The classifiers `C` that predict whether a swap set commutes with the function (section 3).

A swap set is given as the two lists it relates: it holds `source[i] -> target[i]` for each token
that moves.
"""

from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax.flatten_util import ravel_pytree
from jaxtyping import Bool, Float, Int

from parametric_aug.compiling import FEW_EXAMPLES, quick_jit
from parametric_aug.examples import PAD, Examples
from parametric_aug.meshes import Array, on_any_mesh
from parametric_aug.swaps import Pairs, moved

_MAX_ONE_HOT = 128
"""Up to this vocabulary, embedding is a product, whose gradient is faster than a lookup's."""


def smoothed_min(
    values: Float[Array, " n"], gamma: float | Float[Array, ""], where: Bool[Array, " n"]
) -> Float[jax.Array, ""]:
    """Returns `-gamma * log(sum(exp(-values / gamma)))` over `where`, and infinity over nothing."""
    # Measuring from the true minimum keeps the exponentials from overflowing.
    lowest = jax.lax.stop_gradient(jnp.where(where, values, jnp.inf).min())
    total = jnp.exp(jnp.where(where, lowest - values, -jnp.inf) / gamma).sum()
    return lowest - gamma * jnp.log(jnp.where(total > 0, total, 1))


class _Bilinear(nn.Module):
    features: int

    @nn.compact
    def __call__(self, a: jax.Array, b: jax.Array) -> jax.Array:
        """Takes `[n, a]` and `[n, b]` row by row, or `[n, a]` and `[1, m, b]` in all pairs."""
        shape = (a.shape[-1], b.shape[-1], self.features)
        kernel = self.param("kernel", nn.initializers.lecun_normal(in_axis=(0, 1)), shape)
        bias = self.param("bias", nn.initializers.zeros, (self.features,))
        if b.ndim == 2:
            product = jnp.tensordot(a[:, :, None] * b[:, None], kernel, 2)
        else:
            product = jnp.einsum("nbf,kmb->nmf", jnp.tensordot(a, kernel, 1), b)
        return product + jnp.broadcast_to(bias, product.shape)


class PerTaskClassifier(nn.Module):
    """`C(g)`: the smoothed minimum of `c(g_i)` over the swaps of `g`."""

    vocab_size: int
    embedding_size: int = 10
    hidden: int = 16
    gamma: float = 1.0

    def setup(self) -> None:
        init = nn.initializers.normal(0.3)
        self.embed = nn.Embed(self.vocab_size, self.embedding_size, embedding_init=init)
        self.bilinear = _Bilinear(self.hidden)
        self.linear = nn.Dense(1)

    def _embed(self, tokens: Array) -> jax.Array:
        if self.vocab_size > _MAX_ONE_HOT:
            return self.embed(jnp.asarray(tokens))
        return jax.nn.one_hot(tokens, self.vocab_size) @ self.embed.embedding

    def swap_logits(
        self, source: Int[Array, " width"], target: Int[Array, " width"]
    ) -> Float[jax.Array, " width"]:
        """Returns `c(source[i] -> target[i])` for each place `i`."""
        return self.linear(nn.relu(self.bilinear(self._embed(source), self._embed(target))))[:, 0]

    def _swap_table(self, sources: Array, targets: Array) -> Float[jax.Array, "targets sources"]:
        """Returns `c(s -> t)` for all pairs, with the work on each `s` done once."""
        hidden = self.bilinear(self._embed(sources), self._embed(targets)[None])
        return self.linear(nn.relu(hidden))[..., 0].T

    def __call__(
        self, source: Int[Array, " width"], target: Int[Array, " width"]
    ) -> Float[jax.Array, ""]:
        """Returns the logit that the swap set from `source` to `target` commutes."""
        return smoothed_min(self.swap_logits(source, target), self.gamma, moved(source, target))


class PerSequenceClassifier(PerTaskClassifier):
    """`C(g, x)`: the smoothed minimum of `c(g_i, x_j)` over the swaps and the list's items."""

    def setup(self) -> None:
        super().setup()
        self.with_item = _Bilinear(self.hidden)

    def swap_logits(
        self, source: Int[Array, " width"], target: Int[Array, " width"]
    ) -> Float[jax.Array, " width"]:
        """Returns the smoothed minimum over `j` of `c(source[i] -> target[i], source[j])`."""
        items = self._embed(source)
        swaps = self.bilinear(items, self._embed(target))
        logits = self.linear(nn.relu(swaps[:, None] + self.with_item(swaps, items[None])))[..., 0]
        present = (source != PAD) | (source == PAD).all()
        return jax.vmap(lambda row: smoothed_min(row, self.gamma, present))(logits)


@quick_jit(hot=lambda pairs: len(pairs.related) > FEW_EXAMPLES)
def _running_counts(pairs: Pairs) -> Int[jax.Array, "2 pairs"]:
    """Counts the commuting pairs, and the other related pairs, up to each pair."""
    kinds = jnp.stack([pairs.commutes, pairs.related & ~pairs.commutes])
    return jnp.cumsum(kinds.reshape(2, -1), axis=1)


@quick_jit(hot=False, static=(1, 4, 5))
def _start(
    key: jax.Array,
    classifier: PerTaskClassifier,
    inputs: Array,
    counts: jax.Array,
    steps: int,
    batch_size: int,
) -> tuple[Any, Int[jax.Array, "steps batch"], Int[jax.Array, ""]]:
    """Returns the first variables, the pairs of each batch, and how many steps to take."""
    init_key, key = jax.random.split(key)
    draws = jax.vmap(
        lambda step: jax.random.uniform(jax.random.fold_in(key, step), (2, batch_size // 2))
    )(jnp.arange(steps))
    batches = jax.vmap(
        lambda count, draw: jnp.searchsorted(count, (draw * count[-1]).astype(int) % count[-1] + 1),
        in_axes=(0, 1),
        out_axes=1,
    )(counts, draws)
    variables = classifier.init(init_key, inputs[0], inputs[0])
    return variables, batches.reshape(steps, -1), jnp.where(counts[:, -1].all(), steps, 0)


@quick_jit(hot=True, static=(0,))
def _descend(
    classifier: PerTaskClassifier,
    inputs: Array,
    variables: Any,
    batches: jax.Array,
    steps: jax.Array,
) -> Any:
    labels = np.repeat([1.0, 0.0], batches.shape[1] // 2)
    optimizer = optax.adamw(optax.cosine_decay_schedule(0.03, len(batches)), weight_decay=0.1)
    # One vector of all the variables makes the optimiser a few kernels, which compile quickly.
    flat, unflatten = ravel_pytree(variables)

    def loss(flat: jax.Array, batch: jax.Array) -> jax.Array:
        source, target = inputs[batch // len(inputs)], inputs[batch % len(inputs)]
        logits = jax.vmap(classifier.apply, (None, 0, 0))(unflatten(flat), source, target)
        return optax.sigmoid_binary_cross_entropy(logits, labels).mean()

    def step(i: jax.Array, state: tuple[Any, Any]) -> tuple[Any, Any]:
        flat, moments = state
        updates, moments = optimizer.update(jax.grad(loss)(flat, batches[i]), moments, flat)
        return optax.apply_updates(flat, updates), moments

    return unflatten(jax.lax.fori_loop(0, steps, step, (flat, optimizer.init(flat)))[0])


@on_any_mesh(rows=None)
def train_classifier(
    key: jax.Array,
    classifier: PerTaskClassifier,
    examples: Examples,
    pairs: Pairs,
    *,
    steps: int = 400,
    batch_size: int = 128,
) -> Any:
    """Fits the classifier `C` by logistic loss.

    The optimiser is AdamW with a weight decay of 0.1, and a rate that falls from 0.03 to 0 along
    a cosine.

    Args:
        key: a PRNG key.
        classifier: the model to fit.
        examples: the given examples.
        pairs: `extract_pairs(examples)`.
        steps: the number of gradient steps.
        batch_size: the pairs in a step. Half of them commute and half do not.

    Returns:
        The classifier's variables. If `pairs` lacks either kind, they are the initial ones.

    >>> from parametric_aug import extract_pairs
    >>> examples = Examples.from_pairs([([0], []), ([1], [1]), ([2], []), ([3], [3])])
    >>> classifier, key = PerTaskClassifier(4), jax.random.key(0)
    >>> variables = train_classifier(key, classifier, examples, extract_pairs(examples))
    >>> logit = jax.jit(classifier.apply)
    >>> [bool(logit(variables, np.array([1]), np.array([t])) > 0) for t in (2, 3)]
    [False, True]
    """
    counts = _running_counts(pairs)
    start = _start(key, classifier, examples.inputs, counts, steps, batch_size)
    return _descend(classifier, examples.inputs, *start)
