"""A network's permutation matrix from its swap weights, without blending n x n at every layer.

A few layers together have a sparse product that is cheap to write down, and the products are then
joined by matrix multiplication. `weights[layer, pair]` is the weight of swapping that pair. Arrays
have the pairs on their last axis, and are not gathered from, so that XLA's loops vectorise.
"""

import functools
import itertools
from collections.abc import Callable
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from neural_sort import networks
from neural_sort._fast.fusion import unfused
from neural_sort.branch import branch
from neural_sort.networks import Sorted, Weigh

_GROUP = 8
"""Odd-even layers in one banded product."""

_MOST_BLENDED = 16
"""Up to this size, a matrix is blended layer by layer, as tiny matrix products are slow."""

MOST_MOVED_BY_PRODUCTS = 64
"""Up to this many keys, a product with a matrix of zeros and ones is faster than a gather."""

multiply = functools.partial(jnp.matmul, precision="highest")


def _rotate(rows: jax.Array, places: int) -> jax.Array:
    """Is `jnp.roll(rows, -places, 1)`, whose gradient would be a slow sum of two padded arrays."""
    return jnp.concatenate(jnp.split(rows, [places], axis=1)[::-1], axis=1)


def _odd_even_pairs(length: int) -> np.ndarray:
    """Treats the rows as a ring of even size, in which the last and the first never swap.

    Layer t pairs rows 2p + t and 2p + t + 1. So the high row of pair p is the next layer's low row
    of pair p, and its low row is the next layer's high row of pair p - 1.
    """
    size = length + length % 2
    return (np.arange(size).reshape(-1, 2).T[None] + np.arange(length)[:, None, None]) % size


def _blend_ring(weights: jax.Array) -> jax.Array:
    """Returns the odd-even product. Its rows are rotated by one for each layer but the first."""
    size = 2 * weights.shape[1]

    def step(state: tuple, weight: jax.Array) -> tuple[tuple, None]:
        low, high = state[1], unfused(lambda low: _rotate(low, 1), state[0])  # [input row, pair]
        moved = weight[None] * (high - low)
        return (low + moved, high - moved), None

    identity = np.roll(np.eye(size, dtype=weights.dtype), 1, axis=1)
    zeros = jnp.zeros_like(weights, shape=())  # Under `shard_map`, these vary as the weights do.
    start = identity[:, ::2] + zeros, identity[:, 1::2] + zeros
    return jnp.stack(jax.lax.scan(step, start, weights)[0], axis=2).reshape(size, size).T


def _multiply_bands(weights: jax.Array) -> jax.Array:
    """Returns the odd-even product of whole groups of layers, rotated as by `_blend_ring`."""
    groups, size = len(weights) // _GROUP, 2 * weights.shape[1]
    grouped = weights.reshape(groups, _GROUP, -1)
    first, *layers = jnp.unstack(
        unfused(lambda w: w.transpose(1, 2, 0).reshape(_GROUP, -1), grouped)
    )
    # Within a group, both rows of pair p hold a mix of the input rows from 2p on. `low` and `high`
    # are those two mixes, as [input row - 2p, p and group].
    low, high = jnp.stack([1 - first, first]), jnp.stack([first, 1 - first])
    for layer in layers:
        low, high = (
            unfused(lambda high: jnp.pad(high, ((0, 2), (0, 0))), high),
            unfused(lambda low: jnp.pad(_rotate(low, groups), ((2, 0), (0, 0))), low),
        )
        moved = layer[None] * (high - low)
        low, high = low + moved, high - moved
    # A group's columns start one row after the rows of the group before it.
    columns = (np.arange(2 * _GROUP)[None] + np.arange(0, size, 2)[:, None] + 1) % size
    spread = jax.nn.one_hot(columns, size, dtype=weights.dtype)
    bands = unfused(jnp.stack, [low, high]).reshape(2, 2 * _GROUP, -1, groups)
    factors = jnp.einsum("rkpg,pkc->gprc", bands, spread, precision="highest")
    factors = factors.reshape(groups, size, size)
    product, _ = jax.lax.scan(
        lambda p, g: (multiply(g, p), None), factors[0], factors[1:], unroll=4
    )
    return jnp.roll(product, -1, axis=1)


def _odd_even(weights: jax.Array, length: int) -> jax.Array:
    if length <= _MOST_BLENDED:
        product = _blend_ring(weights)
    else:
        weights = jnp.pad(weights, ((0, -length % _GROUP), (0, 0)))
        product = _multiply_bands(weights)
    return jnp.roll(product, len(weights) - 1, axis=0)[:length, :length]


def _bitonic_pairs(length: int) -> np.ndarray:
    """Fills the rows up to a power of two. Pairs are in the order of their low rows."""
    row, layers = np.arange(1 << (length - 1).bit_length()), []
    for half, distance in networks.bitonic_schedule(length):
        low = row[row & distance == 0]
        layers.append([low, low ^ (2 * half - 1 if distance == half else distance)])
    return np.array(layers)


def _butterflies(weights: jax.Array, block: int) -> jax.Array:
    """Joins layers of distance `block / 2` down to 1, in which each entry has a single path."""
    size = 2 * weights.shape[1]
    paths = jnp.ones((1, size), weights.dtype)  # [the column's bits so far, row]
    for layer, weight in enumerate(weights):
        distance = block >> (layer + 1)
        weight = weight.reshape(1, 1, -1, 1, distance)
        factor = jnp.where(np.eye(2, dtype=bool)[None, :, None, :, None], 1 - weight, weight)
        before = paths.reshape(len(paths), -1, 2, 1, distance).swapaxes(1, 2)
        paths = (factor * before).reshape(-1, size)
    return paths.T.reshape(-1, block, block)


def _bitonic(weights: jax.Array, length: int) -> jax.Array:
    stages = (length - 1).bit_length()
    blocks = jnp.ones((1 << stages, 1, 1), weights.dtype)  # The diagonal blocks so far.
    for stage in range(stages):
        half, first = 1 << stage, stage * (stage + 1) // 2
        left, right = blocks[::2], blocks[1::2]
        low = weights[first].reshape(-1, half, 1)
        high = low[:, ::-1]
        top = jnp.concatenate([(1 - low) * left, low * right[:, ::-1]], axis=2)
        bottom = jnp.concatenate([high * left[:, ::-1], (1 - high) * right], axis=2)
        mirrored = jnp.stack([top, bottom], axis=1).reshape(-1, half, 2 * half)
        rest = weights[first + 1 : first + 1 + stage]
        if 2 * half > _MOST_BLENDED:
            mirrored = multiply(_butterflies(rest, half), mirrored)
        else:
            for layer, weight in enumerate(rest):
                distance = half >> (layer + 1)
                lower, upper = jnp.unstack(mirrored.reshape(-1, 2, distance, 2 * half), axis=1)
                moved = weight.reshape(-1, distance, 1) * (upper - lower)
                mirrored = jnp.stack([lower + moved, upper - moved], axis=1)
        blocks = mirrored.reshape(-1, 2 * half, 2 * half)
    return blocks[0, :length, :length]


class Builder(NamedTuple):
    """How to get one network's matrix.

    Attributes:
        pairs: gives the low and the high row of each pair, `[layer, 2, pair]`, for a length. Every
            row is in one pair of a layer. A pair takes part only if `low < high < length`.
        build: gives the matrix from `weights[layer, pair]` and the length.
        lengths: those at which this is faster than blending the payload.
    """

    pairs: Callable[[int], np.ndarray]
    build: Callable[[jax.Array, int], jax.Array]
    lengths: range

    def _active(self, length: int) -> np.ndarray:
        low, high = self.pairs(length).swapaxes(0, 1)
        return (low < high) & (high < length)

    def from_rows(self, weights: jax.Array) -> jax.Array:
        """Returns the matrix for the `weights[layer, row]` of a network's `Trace`."""
        length = weights.shape[1]
        low = np.minimum(self.pairs(length)[:, 0], length - 1)
        of_pairs = jnp.take_along_axis(weights, low, axis=1, mode="promise_in_bounds")
        return self.build(jnp.where(self._active(length), of_pairs, 0), length)

    def from_keys(self, weigh: Weigh, keys: jax.Array) -> tuple[jax.Array, jax.Array]:
        """Runs the network on a few finite scalars. Returns them sorted, and the matrix."""
        length, pairs = len(keys), self.pairs(len(keys))
        # The keys are held as a layer's low and high rows, and moved into the next layer's order.
        # The last move repeats the one before, so that odd-even makes the same move every time.
        orders = pairs.reshape(len(pairs), -1)
        sources = [np.argsort(now)[then] for now, then in itertools.pairwise(orders)]
        sources.append(sources[-1] if sources else orders[0])
        identity = np.eye(orders.shape[1], dtype=keys.dtype)
        moves = identity[np.array(sources)].reshape(len(pairs), *2 * pairs.shape[1:])
        is_used = np.asarray(moves.any(axis=(0, 2, 4)))

        def step(held: list, layer: tuple) -> tuple[list, jax.Array]:
            (low, high), (active, move) = held, layer
            # An idle pair compares the first two keys, for the reason given in `networks._layer`.
            a, b = jnp.where(active, low, spare[0]), jnp.where(active, high, spare[1])
            weight = jnp.where(active, weigh(Sorted(a, None), Sorted(b, None)), 0)
            blended = branch(weight, high, low), branch(weight, low, high)
            return [
                sum([multiply(blended[j], move[i, :, j].T) for j in (0, 1) if is_used[i, j]])
                for i in (0, 1)
            ], weight

        spare = jax.lax.stop_gradient(keys)
        held = [multiply(keys, identity[:length, rows]) for rows in pairs[0]]
        held, weights = jax.lax.scan(step, held, (self._active(length), moves))
        keys = multiply(jnp.concatenate(held), identity[orders[-1][sources[-1]], :length])
        return keys, self.build(weights, length)


# The odd-even products take memory for `length ** 3 / 4` numbers, so long sequences go back to
# blending, whose layers can be recomputed.
PERMUTATIONS: dict[networks.Network, Builder] = {
    networks.odd_even: Builder(_odd_even_pairs, _odd_even, range(9, 257)),
    networks.bitonic: Builder(_bitonic_pairs, _bitonic, range(9, 2**31)),
}
