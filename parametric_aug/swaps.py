"""Swap sets: applying one, and finding those that relate two examples (section 3)."""

from typing import NamedTuple

import chex
import jax
import jax.numpy as jnp

from parametric_aug.examples import PAD, Array, Examples


def apply_swaps(swaps: Array, tokens: Array) -> jax.Array:
    """Replaces every token `t` by `swaps[t]`, all at once: the paper's `map g`.

    Args:
        swaps: `int[vocab]`. It need not be one-to-one.
        tokens: integers of any shape. Padding stays, and so does a token past the end of `swaps`.

    >>> apply_swaps(jnp.array([0, 2, 1]), jnp.array([1, 2, 0, PAD])).tolist()
    [2, 1, 0, -1]
    """
    swaps, tokens = jnp.asarray(swaps), jnp.asarray(tokens)
    chex.assert_rank(swaps, 1)
    if tokens.size == 0:
        return tokens.astype(swaps.dtype)
    chex.assert_type([swaps, tokens], int)
    return jnp.where((tokens >= 0) & (tokens < len(swaps)), swaps[tokens], tokens)


def swap_set(source: Array, target: Array, vocab_size: int) -> jax.Array:
    """Returns the swaps, `int[vocab_size]`, that take list `source` to a related list `target`.

    >>> swap_set(jnp.array([1, 2, PAD]), jnp.array([3, 3, PAD]), 4).tolist()
    [0, 3, 3, 3]
    """
    chex.assert_rank([source, target], 1)
    chex.assert_equal_shape([source, target])
    named = jnp.where(source == PAD, vocab_size, source)
    return jnp.arange(vocab_size).at[named].set(target, mode="drop")


def first_places(source: jax.Array, tokens: jax.Array) -> jax.Array:
    """Returns where each of `tokens` first stands in `source`, or -1 for padding and strangers."""
    match = (tokens[:, None] == source[None]) & (source != PAD)[None]
    return jnp.where(match.any(axis=1), match.argmax(axis=1), -1)


def moved(source: jax.Array, target: jax.Array) -> jax.Array:
    """Marks one place in `source` for each swap `source[i] -> target[i]` of the swap set."""
    return (first_places(source, source) == jnp.arange(len(source))) & (source != target)


def carry_over(source: jax.Array, targets: jax.Array, tokens: jax.Array) -> jax.Array:
    """Applies to `tokens` each swap set that takes `source` to a column of `targets`.

    This is `apply_swaps` without a table, so its cost does not depend on the vocabulary.
    `targets` is `int[len(source), n]`, and the result is `int[len(tokens), n]`.
    """
    places = first_places(source, tokens)
    return jnp.where((places >= 0)[:, None], targets[places], tokens[:, None])


class Pairs(NamedTuple):
    """All ordered pairs `(i, j)` of `n` examples.

    Attributes:
        related: `bool[n, n]`. A swap set `g`, not empty, takes input `i` to input `j`. It is
            `swap_set(inputs[i], inputs[j], vocab_size)`.
        commutes: `bool[n, n]`. They are related, and `g` also takes output `i` to output `j`.
    """

    related: jax.Array
    commutes: jax.Array


def extract_pairs(examples: Examples) -> Pairs:
    """Finds the pairs of examples that a swap set relates, and labels them commuting or not.

    >>> pairs = extract_pairs(Examples.from_pairs([([1, 2], [2]), ([5, 5], [5])]))
    >>> pairs.commutes.tolist()
    [[False, True], [False, False]]
    """
    inputs, outputs = map(jnp.asarray, examples)
    chex.assert_rank([inputs, outputs], 2)
    chex.assert_equal_shape_prefix([inputs, outputs], 1)
    lengths, columns, output_columns = (inputs != PAD).sum(axis=1), inputs.T, outputs.T

    def from_one(example: tuple[jax.Array, jax.Array, jax.Array]) -> Pairs:
        x, y, length = example
        related = (lengths == length) & (carry_over(x, columns, x) == columns).all(axis=0)
        related &= (columns != x[:, None]).any(axis=0)
        return Pairs(related, related & (carry_over(x, columns, y) == output_columns).all(axis=0))

    # Vmapped a few rows at a time, so that nothing larger than the result is ever built.
    return jax.lax.map(from_one, (inputs, outputs, lengths), batch_size=min(8, len(inputs)) or None)
