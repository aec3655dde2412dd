"""The paper's rules `g`: learned maps from two symbols to the logit of swapping them.

The paper's rule gives two logits and takes their softmax. Only their difference matters, so ours
give that one number.
"""

import functools
from collections.abc import Callable

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Float

_KEY_GAIN = 16.0
"""Multiplies the learned shifts of the keys, so that a key can pass its neighbours in few steps."""

_MARGIN = 3.0
"""The gap at which two parts that share a symbol count as different half of the time."""

_TINY = 1e-12


class MLPRule(nn.Module):
    """Equation 3: a perceptron with one hidden layer on `[z_p; z_q]`."""

    hidden: int = 64

    @nn.compact
    def __call__(
        self, a: Float[Array, "*batch d"], b: Float[Array, "*batch d"]
    ) -> Float[Array, "*batch"]:
        hidden = nn.relu(nn.Dense(self.hidden)(jnp.concatenate([a, b], axis=-1)))
        return nn.Dense(1)(hidden)[..., 0]


class MultilinearRule(nn.Module):
    """`[z_p; 1] W [z_q; 1]`: linear in each symbol when the other is held fixed."""

    @nn.compact
    def __call__(
        self, a: Float[Array, "*batch d"], b: Float[Array, "*batch d"]
    ) -> Float[Array, "*batch"]:
        size = b.shape[-1]
        init = nn.initializers.normal(1 / size)
        row = nn.Dense(size + 1, kernel_init=init)(a)
        return jnp.sum(row[..., :size] * b, axis=-1) + row[..., size]


class AntisymmetricRule(nn.Module):
    """`g(a, b) - g(b, a)` for a perceptron `g`: the answer cannot depend on who comes first."""

    hidden: int = 64

    @nn.compact
    def __call__(
        self, a: Float[Array, "*batch d"], b: Float[Array, "*batch d"]
    ) -> Float[Array, "*batch"]:
        rule = MLPRule(self.hidden)
        return rule(a, b) - rule(b, a)


class LexicographicRule(nn.Module):
    """Compares two sequences of parts, such as digits or letters: the first that differs decides.

    All places share one learned comparison. It reads a part as a distribution over `symbols` latent
    symbols, each with a learned key. Two symbols tie or differ by an ordered logit on their keys,
    and a learned score of each part can break their tie. With chances `after`, `before` and `tie`
    at each place, the logit is

        log sum_k after_k prod_{j<k} tie_j  -  log sum_k before_k prod_{j<k} tie_j

    No parameter depends on the number of parts, so a rule trained on short items sorts longer ones.
    Fill items of unequal lengths with a part of their own, which the rule learns to place.

    Attributes:
        symbols: about twice as many as there are values of a part to tell apart.

    >>> rule, words = LexicographicRule(), jnp.ones((2, 5, 8))  # Two words of five letters.
    >>> float(rule.init_with_output(jax.random.key(0), *words)[0])
    0.0
    """

    symbols: int = 64

    @nn.compact
    def __call__(
        self, a: Float[Array, "*#batch parts d"], b: Float[Array, "*#batch parts d"]
    ) -> Float[Array, "*batch"]:
        if min(a.ndim, b.ndim) < 2 or a.shape[-2:] != b.shape[-2:]:
            raise ValueError(f"items must both be [..., parts, size], not {a.shape} and {b.shape}")
        read, detail = nn.Dense(self.symbols), nn.Dense(1, use_bias=False)
        p, q = nn.softmax(read(a)), nn.softmax(read(b))
        # The keys start in order and 1 apart, so a part can slide from a symbol to its neighbour.
        shifts = self.param("shifts", nn.initializers.zeros, (self.symbols,))
        keys = jnp.arange(self.symbols) + _KEY_GAIN * shifts
        sharpness = jnp.exp(self.param("log_sharpness", nn.initializers.zeros, ()))
        greater = nn.sigmoid(sharpness * (keys[:, None] - keys[None] - 1))
        after, before = jnp.sum((p @ greater) * q, axis=-1), jnp.sum((q @ greater) * p, axis=-1)
        ties = jnp.maximum(1 - (after + before), 0)
        # Two values that have settled on one symbol can still be told apart by a number each.
        gap = (detail(a) - detail(b))[..., 0]
        up, down = (ties * nn.sigmoid(sharpness * (side - _MARGIN)) for side in (gap, -gap))
        after, before, ties = after + up, before + down, ties - (up + down)
        reached = jnp.cumprod(jnp.roll(ties, 1, axis=-1).at[..., 0].set(1), axis=-1)
        later, earlier = (jnp.sum(reached * side, axis=-1) + _TINY for side in (after, before))
        return jnp.log(later) - jnp.log(earlier)


RULES: dict[str, Callable[[], nn.Module]] = {
    "mlp": MLPRule,
    "multilinear": MultilinearRule,
    "antisymmetric": AntisymmetricRule,
}


def pure_rule(
    rule: nn.Module, item: Float[Array, "d"]
) -> Callable[[jax.Array, jax.Array], jax.Array]:
    """Turns a submodule into a plain `compare`, which a sort may call inside its `scan`.

    Flax cannot create parameters there, so the rule is first called once on a sample `item`.

    Args:
        rule: a module that maps two items to a logit. Call this inside its parent's method.
        item: one item, which gives the rule's parameters their shapes.

    Returns:
        `compare(a, b)`, through which gradients reach the rule's parameters.

    >>> from neural_sort import bitonic_sort
    >>> class Sorter(nn.Module):
    ...     @nn.compact
    ...     def __call__(self, items):
    ...         return bitonic_sort(pure_rule(MLPRule(), items[0]), items).items
    >>> list(jax.eval_shape(Sorter().init, jax.random.key(0), jnp.ones((5, 3)))["params"])
    ['MLPRule_0']
    """
    rule(item, item)
    module, variables = rule.unbind()
    return functools.partial(module.apply, variables)  # type: ignore[return-value]
