"""The order in which each algorithm compares and moves its rows.

A network is written once for the soft and the exact sort. It takes `weigh`, which gives the
weight of swapping each of a batch of pairs, and a `count` of leading rows that take part. Each is
a scan over its layers, so the compiled program does not grow with the length.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import jax
import jax.numpy as jnp
import numpy as np

from neural_sort._fast.checkpoints import scan_layers
from neural_sort.branch import branch, is_float


class Sorted(NamedTuple):
    """The result of a sort.

    Attributes:
        items: the items in order, with the shape and dtype they came in.
        payload: the payload, moved as the items were.
    """

    items: jax.Array
    payload: Any


class Trace(NamedTuple):
    """The items after each layer, and the weight with which each row took another's place."""

    items: jax.Array
    weights: jax.Array


Weigh: TypeAlias = Callable[[Sorted, Sorted], jax.Array]
Norm: TypeAlias = Callable[[jax.Array], jax.Array]
Network: TypeAlias = Callable[[Weigh, Sorted, jax.Array | int, Norm], tuple[Sorted, Trace]]


def take_rows(rows: Sorted, index: jax.Array) -> Sorted:
    """Gathers the same rows from the items and from every leaf of the payload."""
    return jax.tree.map(lambda leaf: leaf.at[index].get(mode="promise_in_bounds"), rows)


def _branch(weight: jax.Array, swapped: Sorted, kept: Sorted) -> Sorted:
    return jax.tree.map(lambda a, b: branch(weight, a, b), swapped, kept)


def _only(active: jax.Array, weight: jax.Array) -> jax.Array:
    return jnp.where(active, weight, jnp.zeros_like(weight))


def _exchange(partner: jax.Array, leaf: jax.Array) -> jax.Array:
    """Returns `leaf[partner]`, for a `partner` that is its own inverse."""

    def gather(x: jax.Array) -> jax.Array:
        return x.at[partner].get(mode="promise_in_bounds")

    if not is_float(leaf):
        return gather(leaf)
    # The gradient of a gather is a slow scatter. An exchange is its own inverse and transpose, and
    # declaring it a symmetric linear system makes its gradient the same gather. A custom_vjp would
    # do that too, but would forbid forward-mode derivatives.
    return jax.lax.custom_linear_solve(gather, leaf, lambda _, x: gather(x), symmetric=True)


def _layer(
    weigh: Weigh, rows: Sorted, partner: jax.Array, lower: jax.Array, pair: jax.Array, norm: Norm
) -> tuple[Sorted, Trace]:
    """BRANCH on disjoint pairs at once.

    Args:
        weigh: as for a network.
        rows: the sequence.
        partner: each row's partner, or the row itself if it has none in this layer.
        lower: the lower row of each pair. It may also list rows without a partner.
        pair: for each row that has a partner, its pair's place in `lower`.
        norm: applied to the blended items.
    """
    swapped = jax.tree.map(lambda leaf: _exchange(partner, leaf), rows)
    row = jnp.arange(len(partner))
    # A row without a partner is compared with a neighbour, and the answer is dropped. Comparing
    # it with itself could give NaN, as a rule's gradient may be infinite on equal items.
    other = jnp.where(partner == row, jnp.where(row == len(row) - 1, row - 1, row + 1), partner)
    weight = weigh(take_rows(rows, lower), take_rows(rows, other[lower]))[pair]
    weight = _only(partner != row, weight)
    items, payload = _branch(weight, swapped, rows)
    return Sorted(items := norm(items), payload), Trace(items, weight)


def odd_even(
    weigh: Weigh, rows: Sorted, count: jax.Array | int, norm: Norm
) -> tuple[Sorted, Trace]:
    """Algorithm 1: `L` layers that compare neighbours, from even and odd rows in turn."""
    length = len(rows.items)
    row = jnp.arange(length)

    def step(rows: Sorted, layer: jax.Array) -> tuple[Sorted, Trace]:
        k = layer % 2
        partner = ((row - k) ^ 1) + k
        partner = jnp.where(
            (partner >= 0) & (jnp.maximum(row, partner) < count) & (layer < count), partner, row
        )
        lower = 2 * jnp.arange(length // 2) + k
        pair = jnp.clip((row - k) // 2, 0, length // 2 - 1)
        return _layer(weigh, rows, partner, lower, pair, norm)

    return scan_layers(step, rows, row)


def bitonic_schedule(length: int) -> np.ndarray:
    """Returns, for each layer, the size of the halves being merged and the distance compared."""
    stages = (length - 1).bit_length()
    return np.array([(1 << s, 1 << d) for s in range(stages) for d in range(s, -1, -1)])


def bitonic(weigh: Weigh, rows: Sorted, count: jax.Array | int, norm: Norm) -> tuple[Sorted, Trace]:
    """Batcher's network, in the form where every comparator puts the smaller item first.

    Each merge starts by comparing a block with its mirror image. Rows past the end would hold
    the largest items and never move, so any length works by leaving their comparators out.
    """
    length = len(rows.items)
    stages = (length - 1).bit_length()
    row = jnp.arange(length)

    def step(rows: Sorted, layer: jax.Array) -> tuple[Sorted, Trace]:
        half, distance = layer
        partner = row ^ jnp.where(distance == half, 2 * half - 1, distance)
        partner = jnp.where((jnp.maximum(row, partner) < count) & (half < count), partner, row)
        below = distance - 1
        # A pair is numbered by its lower row, with the bit for `distance` cut out.
        number = jnp.arange(1 << (stages - 1))
        lower = jnp.minimum((number & ~below) << 1 | number & below, length - 1)
        first = jnp.minimum(row, partner)
        return _layer(weigh, rows, partner, lower, (first >> 1) & ~below | first & below, norm)

    return scan_layers(step, rows, jnp.asarray(bitonic_schedule(length)))


def insertion(
    weigh: Weigh, rows: Sorted, count: jax.Array | int, norm: Norm
) -> tuple[Sorted, Trace]:
    """Algorithm 2, in `O(L * d)` for each insertion and with no permutation matrices."""
    row = jnp.arange(len(rows.items))

    def step(rows: Sorted, i: jax.Array) -> tuple[Sorted, Trace]:
        def spread(rows: Sorted) -> Sorted:
            return jax.tree.map(lambda leaf: jnp.broadcast_to(leaf[i], leaf.shape), rows)

        # Unused comparisons take a neighbour of item i, for the reason given in `_layer`.
        earlier = rows._replace(items=branch(row >= i, rows.items[jnp.abs(i - 1)], rows.items))
        move_on = weigh(earlier, spread(rows))
        move_on = jnp.where(row < i, move_on, jnp.ones_like(move_on))
        # carry[j] is the paper's p_carry once item i has passed row j.
        carry = jax.lax.cumprod(move_on.astype(jnp.result_type(move_on, 0.0)), reverse=True)
        carry = _only(row <= i, carry.astype(move_on.dtype))

        normed = rows._replace(items=norm(rows.items))
        shifted = jax.tree.map(lambda leaf: jnp.roll(leaf, 1, axis=0), normed)
        # A row that the item reaches gets its left neighbour if the item moves on, else the item.
        reached = _branch(_only(row > 0, jnp.roll(move_on, 1)), shifted, spread(normed))
        rows = _branch(i < count, _branch(carry, reached, normed), rows)
        return rows, Trace(rows.items, carry)

    return scan_layers(step, rows, row)


NETWORKS: dict[str, Network] = {"odd_even": odd_even, "insertion": insertion, "bitonic": bitonic}
