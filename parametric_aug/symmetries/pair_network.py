"""A small network for sets of points and for graphs. It keeps a vector for each pair of items.

Its inputs describe each pair in several ways, some of which ignore position, size or all but order.
Training drops the descriptions that the function does not need (see `learner`).
"""

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Bool, Float

from parametric_aug.symmetries.examples import Space, is_edge, pair_mask

_FAR_BELOW = -1e4
"""Stands for minus infinity in a masked maximum, and keeps the gradient finite."""

_WITH_NO_RIVAL = -3
"""A low product, but of a usual size: with two items it is the maximum, and is passed on."""


def _from_both_ends(items: Float[jax.Array, "n c"]) -> list[Float[jax.Array, "n n c"]]:
    shape = (len(items), *items.shape)
    return [jnp.broadcast_to(items[:, None], shape), jnp.broadcast_to(items[None], shape)]


def _order_features(mask: Bool[jax.Array, " n"]) -> list[jax.Array]:
    """Describes where items are in the list, so that the network can refute `permute`."""
    place = jnp.cumsum(mask) - 1
    ahead = place[None] - place[:, None]
    cyclic = ahead % mask.sum()
    relations = [ahead == 0, jnp.sign(ahead), cyclic == 1, cyclic == mask.sum() - 1]
    return [*_from_both_ends((place == 0)[:, None]), jnp.stack(relations, axis=-1)]


def _point_features(x: jax.Array, mask: jax.Array, space: Space) -> list[jax.Array]:
    points = jnp.where(mask[:, None], (x - jnp.array([space.centre])) / space.spread, 0)
    centred = points - points.mean(axis=0, keepdims=True, where=mask[:, None])
    offset = points[None] - points[:, None]
    distance = jnp.linalg.norm(offset, axis=-1, keepdims=True)
    radius = jnp.linalg.norm(points, axis=-1, keepdims=True)
    own_radius = jnp.linalg.norm(centred, axis=-1, keepdims=True)
    return [
        *_from_both_ends(jnp.concatenate([points, radius - 1, centred, own_radius - 1], axis=1)),
        distance - 1.5,
        jnp.log(distance + 0.1),
        offset,
        abs(offset) - 1,
        offset / (distance + 1e-6),
        jnp.sign(offset),
    ]


def _graph_features(x: jax.Array, mask: jax.Array, space: Space) -> list[jax.Array]:
    edges = is_edge(x, mask)
    weights, count = jnp.where(edges, x, 0), jnp.maximum(edges.sum(), 1)
    ascending = jnp.sort(jnp.where(edges, x, jnp.inf).ravel())
    lighter_in_row = (edges[:, None] & (weights[:, None] < weights[..., None])).sum(axis=-1)
    descriptions = [
        jnp.ones_like(weights),
        (weights - space.centre[0]) / space.spread,
        4 * jnp.searchsorted(ascending, weights) / count - 2,
        2 / (1 + lighter_in_row),
    ]
    forward = jnp.where(edges[..., None], jnp.stack(descriptions, axis=-1), 0)
    return [forward, forward.swapaxes(0, 1)]


def _pooled(pairs: jax.Array, real: jax.Array, axis: int | tuple[int, int]) -> jax.Array:
    """Returns the maximum of half of the channels along an axis, and the mean of the others."""
    for_maximum, for_mean = jnp.split(pairs, 2, axis=-1)
    maximum = jnp.where(real, for_maximum, _FAR_BELOW).max(axis)
    count = real.sum(axis)
    mean = jnp.where(real, for_mean, 0).sum(axis) / jnp.maximum(count, 1)
    return jnp.where(count > 0, jnp.concatenate([maximum, mean], axis=-1), 0)


def _through_a_third(first: jax.Array, second: jax.Array, mask: jax.Array) -> jax.Array:
    """Returns the best route from `i` to `j` by any `k`, given scores for its two legs.

    Half of the channels add the legs, as a shortest path does, and half take the worse leg, as a
    spanning tree does. This is a triangle update, as in networks that learn graph algorithms.
    """
    first = jnp.where(mask[None, :, None], first, _FAR_BELOW).swapaxes(0, 1)[:, :, None]
    second = second[:, None]
    adds = (jnp.arange(first.shape[-1]) % 2 == 0)[None, None, None]
    return jnp.where(adds, first + second, jnp.minimum(first, second)).max(axis=0)


def _against_rivals(queries: jax.Array, keys: jax.Array, others: jax.Array) -> jax.Array:
    """Returns the greatest dot product of the pair `(i, j)` with any other pair `(i, k)`.

    Each two channels make one vector. Between directions, such a product measures an angle.
    """
    products = queries[None] * keys.swapaxes(0, 1)[:, :, None]
    first, second = jnp.split(products, 2, axis=-1)
    is_rival = others.swapaxes(0, 1)[:, :, None] & others[:, None]
    return jnp.where(is_rival, first + second, _WITH_NO_RIVAL).max(axis=0)


class PairNetwork(nn.Module):
    """Maps one input to logits with a last axis of classes or of targets, or to one scalar."""

    space: Space
    width: int = 32
    depth: int = 3

    @nn.compact
    def __call__(self, x: jax.Array, mask: Bool[jax.Array, " n"]) -> jax.Array:
        space, real, narrow = self.space, pair_mask(mask)[..., None], self.width // 4
        describe = _point_features if space.inputs == "points" else _graph_features
        features = jnp.concatenate([*describe(x, mask, space), *_order_features(mask)], axis=-1)
        # Ranks and the norm of a zero offset have no useful derivative.
        pairs = nn.Dense(self.width, name="features")(jax.lax.stop_gradient(features))
        others = real & ~jnp.eye(len(mask), dtype=bool)[..., None]
        for _ in range(self.depth):
            hidden = nn.relu(nn.Dense(self.width)(pairs))
            rows, columns = _pooled(hidden, others, 1), _pooled(hidden, others, 0)
            items = jnp.concatenate([rows, columns, jnp.diagonal(hidden).T], axis=-1)
            sources, targets = jnp.split(nn.Dense(2 * self.width)(items), 2, axis=-1)
            first, second, back, queries, keys = jnp.split(nn.Dense(5 * narrow)(pairs), 5, axis=-1)
            routes = _through_a_third(first, second, mask)
            rivals = _against_rivals(queries / 2, keys / 2, others)
            seen = jnp.concatenate([pairs, routes, rivals, back.swapaxes(0, 1)], axis=-1)
            mixed = nn.Dense(self.width)(seen)
            mixed = nn.relu(mixed + sources[:, None] + targets[None])
            pairs += nn.Dense(self.width, kernel_init=nn.initializers.zeros)(mixed)
        if space.outputs == "pointer":
            return jnp.where(mask[None], nn.Dense(1)(pairs)[..., 0], _FAR_BELOW)
        if space.outputs == "label":
            pairs = jnp.concatenate([_pooled(pairs, others, 1), jnp.diagonal(pairs).T], axis=-1)
        elif space.outputs != "edges":
            pairs = _pooled(pairs, real, (0, 1))
        return nn.Dense(space.classes)(pairs)
