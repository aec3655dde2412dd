"""The classifiers `C` that predict whether a swap set commutes with the function (section 3).

A swap set is given as the two lists it relates: it holds `source[i] -> target[i]` for each token
that moves.
"""

from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp
import optax

from parametric_aug.examples import PAD, Examples
from parametric_aug.swaps import Pairs, moved


def smoothed_min(values: jax.Array, gamma: float, where: jax.Array) -> jax.Array:
    """Returns `-gamma * log(sum(exp(-values / gamma)))` over `where`, and infinity over nothing."""
    some = where.any()
    return jnp.where(some, -gamma * nn.logsumexp(-values / gamma, where=where | ~some), jnp.inf)


class _Bilinear(nn.Module):
    features: int

    @nn.compact
    def __call__(self, a: jax.Array, b: jax.Array) -> jax.Array:
        """Takes `[n, a]` and `[n, b]` row by row, or `[n, a]` and `[1, m, b]` in all pairs."""
        shape = (a.shape[-1], b.shape[-1], self.features)
        kernel = self.param("kernel", nn.initializers.lecun_normal(in_axis=(0, 1)), shape)
        bias = self.param("bias", nn.initializers.zeros, (self.features,))
        half = jnp.tensordot(a, kernel, 1)
        product = jnp.einsum("nbf,nb->nf" if b.ndim == 2 else "nbf,kmb->nmf", half, b)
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

    def swap_logits(self, source: jax.Array, target: jax.Array) -> jax.Array:
        """Returns `c(source[i] -> target[i])`, `float[length]`."""
        return self.linear(nn.relu(self.bilinear(self.embed(source), self.embed(target))))[:, 0]

    def __call__(self, source: jax.Array, target: jax.Array) -> jax.Array:
        """Returns the logit that the swap set from `source` to `target` commutes."""
        return smoothed_min(self.swap_logits(source, target), self.gamma, moved(source, target))


class PerSequenceClassifier(PerTaskClassifier):
    """`C(g, x)`: the smoothed minimum of `c(g_i, x_j)` over the swaps and the list's items."""

    def setup(self) -> None:
        super().setup()
        self.with_item = _Bilinear(self.hidden)

    def swap_logits(self, source: jax.Array, target: jax.Array) -> jax.Array:
        """Returns the smoothed minimum over `j` of `c(source[i] -> target[i], source[j])`."""
        items = self.embed(source)
        swaps = self.bilinear(items, self.embed(target))
        logits = self.linear(nn.relu(swaps[:, None] + self.with_item(swaps, items[None])))[..., 0]
        present = (source != PAD) | (source == PAD).all()
        return jax.vmap(lambda row: smoothed_min(row, self.gamma, present))(logits)


def train_classifier(
    key: jax.Array,
    classifier: PerTaskClassifier,
    examples: Examples,
    pairs: Pairs,
    *,
    steps: int = 400,
    batch_size: int = 128,
) -> Any:
    """Fits the classifier by logistic loss, and returns its variables.

    Half of each batch commutes and half does not. If `pairs` lacks either kind, the variables
    stay as they were initialised.
    """
    inputs = jnp.asarray(examples.inputs)
    counts = [
        jnp.cumsum(kind.ravel()) for kind in (pairs.commutes, pairs.related & ~pairs.commutes)
    ]
    labels = jnp.repeat(jnp.array([1.0, 0.0]), batch_size // 2)
    optimizer = optax.adamw(optax.cosine_decay_schedule(0.03, steps), weight_decay=0.1)
    init_key, key = jax.random.split(key)

    def loss(variables: Any, chosen: jax.Array) -> jax.Array:
        source, target = (inputs[i] for i in jnp.divmod(chosen, len(inputs)))
        logits = jax.vmap(classifier.apply, (None, 0, 0))(variables, source, target)
        return optax.sigmoid_binary_cross_entropy(logits, labels).mean()

    def step(i: jax.Array, state: tuple[Any, Any]) -> tuple[Any, Any]:
        variables, moments = state
        draws = jax.random.uniform(jax.random.fold_in(key, i), (2, batch_size // 2))
        chosen = [
            jnp.searchsorted(count, (draw * count[-1]).astype(int) % count[-1] + 1)
            for count, draw in zip(counts, draws, strict=True)
        ]
        gradient = jax.grad(loss)(variables, jnp.concatenate(chosen))
        updates, moments = optimizer.update(gradient, moments, variables)
        return optax.apply_updates(variables, updates), moments

    variables = classifier.init(init_key, inputs[0], inputs[0])
    steps_run = jnp.where((counts[0][-1] > 0) & (counts[1][-1] > 0), steps, 0)
    return jax.lax.fori_loop(0, steps_run, step, (variables, optimizer.init(variables)))[0]
