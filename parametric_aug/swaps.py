"""Swap sets: applying one, and finding those that relate two examples (section 3)."""

from typing import NamedTuple

import chex
import jax
import jax.numpy as jnp
from jaxtyping import Bool, Int, Shaped

from parametric_aug.examples import PAD, Examples
from parametric_aug.meshes import Array, on_any_mesh


@on_any_mesh(rows="tokens")
def apply_swaps(
    swaps: Int[Array, " vocab"], tokens: Shaped[Array, "*shape"]
) -> Int[jax.Array, "*shape"]:
    """Replaces every token `t` by `swaps[t]`, all at once: the paper's `map g`.

    Args:
        swaps: each token's image. Two tokens may share one.
        tokens: token ids. Padding stays, and so does a token past the end of `swaps`.

    Returns:
        The images of `tokens`.

    >>> apply_swaps(jnp.array([0, 2, 1]), jnp.array([1, 2, 0, PAD])).tolist()
    [2, 1, 0, -1]
    """
    swaps, tokens = jnp.asarray(swaps), jnp.asarray(tokens)
    chex.assert_rank(swaps, 1)
    if tokens.size == 0:
        return tokens.astype(swaps.dtype)
    chex.assert_type([swaps, tokens], int)
    return jnp.where((tokens >= 0) & (tokens < len(swaps)), swaps[tokens], tokens)


def swap_set(
    source: Int[Array, " width"], target: Int[Array, " width"], vocab_size: int
) -> Int[jax.Array, " vocab"]:
    """Finds the swap set `g = {source[i] -> target[i]}`, for which `g(source) = target`.

    Args:
        source: a padded list.
        target: a list of the same length. Where it gives a token two images, no swap set relates
            the lists, and the first image counts.
        vocab_size: the number of tokens.

    Returns:
        Each token's image, for `apply_swaps`. A token that `source` lacks is its own image.

    >>> swap_set(jnp.array([1, 2, PAD]), jnp.array([3, 3, PAD]), 4).tolist()
    [0, 3, 3, 3]
    """
    chex.assert_rank([source, target], 1)
    chex.assert_equal_shape([source, target])
    tokens = jnp.arange(vocab_size)
    if not len(source):
        return tokens
    places = first_places(jnp.asarray(source), tokens)
    return jnp.where(places >= 0, jnp.asarray(target)[places], tokens)


def first_places(source: Int[Array, " width"], tokens: Int[Array, " n"]) -> Int[jax.Array, " n"]:
    """Returns where each of `tokens` first stands in `source`, or -1 if it is padding or absent."""
    match = (tokens[:, None] == source[None]) & (source != PAD)[None]
    first = jnp.where(match, jnp.arange(len(source))[None], len(source)).min(axis=1)
    return jnp.where(first < len(source), first, -1)


def moved(source: Int[Array, " width"], target: Int[Array, " width"]) -> Bool[jax.Array, " width"]:
    """Marks one place in `source` for each swap `source[i] -> target[i]` of the swap set."""
    return (first_places(source, source) == jnp.arange(len(source))) & (source != target)


def carry_over(
    source: Int[Array, " width"], targets: Int[Array, "width n"], tokens: Int[Array, " length"]
) -> Int[jax.Array, "length n"]:
    """Applies to `tokens` each swap set that takes `source` to a column of `targets`.

    A swap set moves only tokens of `source`. So each of those is first renamed to its place in
    `source`, which makes the table of swaps as small as the list, whatever the vocabulary.
    """
    renamed_source, renamed = first_places(source, source), first_places(source, tokens)

    def swap(target: Array) -> jax.Array:
        swaps = swap_set(renamed_source, target, len(source))
        return jnp.where(renamed >= 0, apply_swaps(swaps, renamed), tokens)

    return jax.vmap(swap, in_axes=1, out_axes=1)(targets)


class Pairs(NamedTuple):
    """All ordered pairs `(i, j)` of `n` examples.

    Attributes:
        related: `bool[n, n]`. A swap set `g`, not empty, takes input `i` to input `j`. It is
            `swap_set(inputs[i], inputs[j], vocab_size)`.
        commutes: `bool[n, n]`. They are related, and `g` also takes output `i` to output `j`.
    """

    related: jax.Array
    commutes: jax.Array


@on_any_mesh(rows=None)
def extract_pairs(examples: Examples) -> Pairs:
    """Finds the pairs of examples that a swap set relates, and labels them commuting or not.

    A pair `(x, f(x))`, `(x', f(x'))` with `g(x) = x'` commutes if `g(f(x)) = f(x')`.

    Args:
        examples: `n` padded examples.

    Returns:
        Both answers for every ordered pair.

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
