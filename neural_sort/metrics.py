"""How far a predicted order is from the true one."""

import chex
import jax
import jax.numpy as jnp
import numpy as np
from jax.typing import ArrayLike
from rapidfuzz.distance import Levenshtein


def levenshtein(predicted: ArrayLike, target: ArrayLike) -> np.ndarray:
    """Returns the edit distance between matching rows of two `int[batch, length]` arrays.

    It runs on the host, outside `jit`.

    >>> levenshtein(np.array([[1, 1, 2, 3]]), np.array([[1, 2, 3, 9]])).tolist()
    [2]
    """
    predicted, target = np.asarray(predicted), np.asarray(target)
    chex.assert_rank([predicted, target], 2)
    rows = zip(predicted.tolist(), target.tolist(), strict=True)
    return np.array([Levenshtein.distance(a, b) for a, b in rows])


def order_accuracy(order: jax.Array, values: jax.Array) -> tuple[jax.Array, jax.Array]:
    """Returns the shares of sequences, and of places, that `order` gets right.

    `order[b, i]` is the index of the item put in place `i`. Equal values may go either way.

    >>> [float(a) for a in order_accuracy(jnp.array([[1, 0, 2, 3]]), jnp.array([[5, 2, 9, 7]]))]
    [0.0, 0.5]
    """
    chex.assert_equal_shape([order, values])
    right = jnp.take_along_axis(values, order, axis=-1) == jnp.sort(values, axis=-1)
    return right.all(axis=-1).mean(), right.mean()
