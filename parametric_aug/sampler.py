"""The paper's augmentation for a training loop of your own: fit once, then draw at every step."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Int

from parametric_aug import candidates
from parametric_aug.classifier import PerTaskClassifier
from parametric_aug.examples import Examples
from parametric_aug.learners.common import within_vocabulary
from parametric_aug.meshes import Array, on_any_mesh


class SwapSampler(NamedTuple):
    """Given examples with a score for each of their swaps. It is a pytree, for `jit` and `vmap`.

    Attributes:
        examples: the `n` given examples.
        pools: `int[n, pool]`, the tokens that each example's swaps may lead to.
        logits: `float[n, pool, width]`, the classifier's logit for each swap.
        gamma: the smoothing of the classifier's minimum.
        learned: whether the logits are used. If not, swap sets are uniformly random.
        fell_back: whether a classifier was asked for, and the pairs could not train it.
    """

    examples: Examples
    pools: jax.Array
    logits: jax.Array
    gamma: jax.Array
    learned: jax.Array
    fell_back: jax.Array

    @on_any_mesh(rows=None)
    def sample(self, key: jax.Array, batch_size: int) -> Examples:
        """Draws new examples `(g(x), g(f(x)))`. It is pure, and runs no classifier.

        Each row takes a random given example, draws four swap sets for it as `augment_by_swaps`
        does, and applies the best-scored that moves a token.

        Args:
            key: a PRNG key.
            batch_size: how many to draw.

        Returns:
            Examples as wide as the given ones. They may repeat each other or a given example.
        """
        source_key, draw_key = jax.random.split(key)
        sources = jax.random.randint(source_key, (batch_size,), 0, len(self.pools))
        rows = jax.tree.map(
            lambda leaf: jnp.asarray(leaf)[sources], (self.examples, self.pools, self.logits)
        )

        def best(key: jax.Array, example: Examples, pool: Array, logits: Array) -> Examples:
            made, scores = candidates.draw_candidates(
                key, example, pool, logits, self.learned, self.gamma, candidates.CANDIDATES_PER_KEPT
            )
            moves = (made.inputs != example.inputs[None]).any(axis=1)
            chosen = jnp.where(moves, scores, -1).argmax()
            return Examples(made.inputs[chosen], made.outputs[chosen])

        return jax.vmap(best)(jax.random.split(draw_key, batch_size), *rows)


@on_any_mesh(rows=None)
def fit_swaps(
    key: jax.Array,
    examples: Examples,
    alphabet: Int[Array, " k"],
    classifier: PerTaskClassifier | None = None,
) -> SwapSampler:
    """Trains the classifier once and scores every swap. It runs under `jit` and `vmap`.

    Args:
        key: a PRNG key.
        examples: the given examples.
        alphabet: the tokens that a swap may lead to. Of more than 64, each example gets 64.
        classifier: scores the swaps. Without one, or when the pairs of examples lack positives
            or negatives, swap sets are uniformly random.

    Returns:
        A sampler. It holds up to 64 floats for each input token of `examples`.

    Raises:
        ValueError: the examples or the alphabet are empty, or the classifier lacks an input's id.

    >>> reversals = Examples.from_pairs([([0, 1, 2], [2, 1, 0])])
    >>> sampler = fit_swaps(jax.random.key(0), reversals, jnp.arange(9))
    >>> batch = jax.jit(sampler.sample, static_argnums=1)(jax.random.key(1), 32)
    >>> batch.inputs.shape, bool((batch.outputs == batch.inputs[:, ::-1]).all())
    ((32, 3), True)
    """
    examples, alphabet = Examples(*map(jnp.asarray, examples)), jnp.asarray(alphabet)
    if not len(examples.inputs) or not len(alphabet):
        raise ValueError("fit_swaps needs at least one example and one token in the alphabet")
    if classifier is not None:
        for tokens in (examples.inputs, alphabet[None]):
            within_vocabulary(tokens, classifier.vocab_size)
    subset_key, train_key, key = candidates.split_key(key)
    found = candidates.fit(subset_key, train_key, examples, classifier)
    keys = jax.random.split(key, len(examples.inputs))
    pools = jax.vmap(candidates.draw_pool, (0, None))(keys, alphabet)
    logits = candidates.score_swaps(classifier, found.variables, examples.inputs, pools)
    gamma = jnp.asarray(1.0 if classifier is None else classifier.gamma)
    return SwapSampler(examples, pools, logits, gamma, found.learned, found.fell_back)
