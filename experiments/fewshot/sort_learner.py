"""A few-shot learner that joins the two papers: sort the input, then write each item k times.

The comparison and the counts are both learned. The learner can only say outputs that list tokens
of the input in one fixed order of the vocabulary, so it cannot learn `copy` or `reverse`.
"""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jaxtyping import Array, Float, Int

from neural_sort import bitonic_sort, odd_even_sort
from parametric_aug import PAD, Examples
from parametric_aug.meshes import on_any_mesh

# The keys must move several units apart to saturate a comparison, so they learn faster.
_KEY_RATE, _HEAD_RATE = 0.3, 0.03
# L1 penalties. They prefer a rule about places, which holds for unseen tokens, to one about tokens.
_WEIGHT_PENALTY, _TOKEN_PENALTY, _KEY_PENALTY = 0.003, 0.03, 0.01
_HUBER_WIDTH = 0.3
_SLOPE_SCALE = 0.3


class Params(NamedTuple):
    """What `SortLearner` learns.

    Attributes:
        keys: one for each token. The comparison of two tokens is the difference of their keys.
        slope: adds a multiple of its id to a token's key, if the learner is `numeric`.
        weights: of the head, one for each tally of `_tallies`.
        bias: of the head.
        token_bias: of the head, one for each token.
    """

    keys: Float[Array, " vocab"]
    slope: Float[Array, ""]
    weights: Float[Array, "5"]
    bias: Float[Array, ""]
    token_bias: Float[Array, " vocab"]


def _tallies(x: Int[Array, " n"], keys: Float[Array, " n"]) -> Float[Array, "n 5"]:
    """Counts for each item the earlier and later items above and below it, and earlier copies.

    The counts are exact, and their derivatives are those of the logistic comparison.
    """
    logit = keys[None] - keys[:, None]
    soft = jax.nn.sigmoid(logit)
    above = (logit > 0) + (soft - jax.lax.stop_gradient(soft))
    same, earlier = x[None] == x[:, None], jnp.tri(len(x), k=-1, dtype=bool)
    other = ~same & (x != PAD)[None]
    tallies = [
        jnp.where(side & other, relation, 0).sum(axis=1)
        for side in (earlier, earlier.T)
        for relation in (above, 1 - above)
    ]
    return jnp.stack([*tallies, (earlier & same).sum(axis=1, dtype=keys.dtype)], axis=1)


def _order_loss(x: Int[Array, " n"], keys: Float[Array, " n"], y: Int[Array, " m"]) -> jax.Array:
    """The sorting paper's loss, on the items that occur in the output.

    They go through the soft odd-even sort, and each place is scored by cross-entropy against the
    token that the output puts there.
    """
    occurs = (x[:, None] == y[None]) & (x != PAD)[:, None]
    written = occurs.any(axis=1)
    first = jnp.where(written, occurs.argmax(axis=1), len(y))
    belongs = (first[:, None] == jnp.sort(first)[None]).astype(keys.dtype)
    arrived = odd_even_sort(jnp.subtract, keys, payload=belongs, where=written).payload
    return -jnp.log(jnp.diagonal(arrived) + 1e-6).sum()


def _count_loss(x: Int[Array, " n"], counts: Float[Array, " n"], y: Int[Array, " m"]) -> jax.Array:
    """Compares how often each token of the input would be written with how often it is.

    An output does not say which copy of a token it wrote, so the copies' counts are added up.
    """
    same = x[None] == x[:, None]
    wanted = (x[:, None] == y[None]).sum(axis=1)
    total = jnp.where(same, jax.nn.relu(counts)[None], 0).sum(axis=1)
    # A count below zero has no gradient. For a wanted token, the copy nearest to zero gets one.
    highest = jnp.where(same, counts[None], counts[:, None]).max(axis=1)
    total += jnp.where(wanted > 0, jnp.minimum(highest, 0), 0)
    error = optax.huber_loss(total - wanted, delta=_HUBER_WIDTH) / _HUBER_WIDTH
    return (error / same.sum(axis=1)).sum(where=x != PAD)


@dataclass(frozen=True)
class SortLearner:
    """Orders the input by a learned comparison, and writes each item as often as a head says.

    The head is linear in the item's tallies, plus a bias for its token. See `Learner` for the
    methods.

    Attributes:
        vocab_size: how many tokens there are.
        numeric: whether the comparison may use the tokens' ids, which ascend as the tokens do.
            Without it, tokens are opaque, as they are to the other learners.
    """

    vocab_size: int
    numeric: bool = False
    revision: ClassVar[int] = 1

    def _keys(self, params: Params, x: Int[Array, " n"]) -> Float[Array, " n"]:
        keys = jnp.asarray(params.keys)[x]
        return keys + _SLOPE_SCALE * params.slope * x if self.numeric else keys

    def init(self, key: jax.Array, batch: Examples) -> Params:
        """Returns parameters that write each item once, in a random order."""
        keys = 0.1 * jax.random.normal(key, (self.vocab_size,))
        return Params(keys, jnp.zeros(()), jnp.zeros(5), jnp.ones(()), jnp.zeros(self.vocab_size))

    @on_any_mesh(rows=None)
    def loss(self, params: Params, key: jax.Array, batch: Examples) -> jax.Array:
        """The mean of the order's and the counts' losses, plus the penalties."""

        def of_example(x: jax.Array, y: jax.Array) -> jax.Array:
            keys = self._keys(params, x)
            counts = _tallies(x, keys) @ params.weights + params.bias + params.token_bias[x]
            return _order_loss(x, keys, y) + _count_loss(x, counts, y)

        return (
            jax.vmap(of_example)(*map(jnp.asarray, batch)).mean()
            + _WEIGHT_PENALTY * jnp.abs(params.weights).sum()
            + _TOKEN_PENALTY * jnp.abs(params.token_bias).sum()
            + _KEY_PENALTY * self.numeric * jnp.abs(params.keys).sum()
        )

    @on_any_mesh(rows="inputs")
    def predict(
        self, params: Params, inputs: Int[Array | np.ndarray, "batch n"], max_length: int
    ) -> Int[Array, "batch max_length"]:
        """Sorts exactly, and repeats each item."""
        # Whole weights give whole counts. A weight of 0.99 would miscount on a long list.
        weights, biases = jnp.round(params.weights), jnp.round(params.bias + params.token_bias)

        def of_input(x: jax.Array) -> jax.Array:
            keys, real = self._keys(params, x), x != PAD
            counts = (_tallies(x, keys) * weights[None]).sum(axis=1) + biases[x]
            counts = jnp.where(real, jnp.maximum(counts, 0), 0).astype(jnp.int32)
            tokens, counts = bitonic_sort(
                jnp.subtract, keys, payload=(x, counts), where=real, temperature=0
            ).payload
            item = jnp.searchsorted(jnp.cumsum(counts), jnp.arange(max_length), side="right")
            return jnp.append(tokens, PAD)[item]

        return jax.vmap(of_input)(jnp.asarray(inputs))

    def optimizer(self, steps: int) -> optax.GradientTransformation:
        """Adam on a cosine schedule, with one rate for the comparison and one for the head."""
        rates = {"comparison": _KEY_RATE, "head": _HEAD_RATE}
        adams = {
            part: optax.adam(optax.cosine_decay_schedule(rate, steps), b2=0.95)
            for part, rate in rates.items()
        }
        parts = Params("comparison", "comparison", "head", "head", "head")  # type: ignore[arg-type]
        return optax.multi_transform(adams, parts)  # type: ignore[arg-type]
