"""A small network for grids. It keeps a vector for each cell.

A cell sees its eight neighbours, and sums over the cells before and after it in its row and column.
Its colour in the output is either written afresh or copied from a cell in that row or column.
"""

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Bool, Float

from parametric_aug.symmetries.examples import Space

_FAR_BELOW = -1e4
"""Stands for minus infinity in a masked maximum or softmax, and keeps the gradient finite."""


def _with_neighbours(cells: jax.Array, size: jax.Array, axis: int) -> jax.Array:
    """Appends the channels of the previous and the next cell along an axis of `size` real cells.

    Even channels wrap round the edge and odd ones find zeros there, as a function may do either.
    """
    cells = cells.swapaxes(0, axis)
    place = jnp.arange(len(cells))[:, None, None]
    wraps = (jnp.arange(cells.shape[-1]) % 2 == 0)[None, None]
    last = jnp.sum(cells, axis=0, keepdims=True, where=place == size - 1)
    before = jnp.where(place == 0, last * wraps, jnp.roll(cells, 1, axis=0))
    after = jnp.where(place == size - 1, cells[:1] * wraps, jnp.roll(cells, -1, axis=0))
    return jnp.concatenate([cells, before, after], axis=-1).swapaxes(0, axis)


def _sums(cells: jax.Array, axis: int) -> list[jax.Array]:
    """Returns the sums over the cells before each cell along an axis, and over those after it."""
    earlier = jnp.tri(cells.shape[axis], k=-1)
    before = jnp.einsum("ij,jwc->iwc" if axis == 0 else "ij,hjc->hic", earlier, cells)
    return [before / 3, (cells.sum(axis, keepdims=True) - cells - before) / 3]


def _features(x: jax.Array, mask: jax.Array, space: Space) -> Float[jax.Array, "h w c"]:
    """Describes each cell by its colour, and in ways that do not depend on which colour that is."""
    is_filled = (mask & (x != 0))[..., None].astype(float)
    around = jnp.pad(jnp.where(mask, x, -1), 1, constant_values=-1)
    height, width = x.shape
    steps = [(0, 1), (2, 1), (1, 0), (1, 2), (0, 0), (0, 2), (2, 0), (2, 2)]
    neighbours = jnp.stack([around[i : i + height, j : j + width] for i, j in steps], axis=-1)
    is_alike, is_border = (neighbours == x[..., None]) * is_filled, neighbours[..., :4] < 0
    real = mask[..., None].astype(float)
    sums = [*_sums(is_filled, 0), *_sums(is_filled, 1), *_sums(real, 0), *_sums(real, 1)]
    colours = jax.nn.one_hot(x, space.classes)[..., 1:]
    return jnp.concatenate([2 * is_filled - 1, colours, is_alike, is_border, *sums], axis=-1)


class GridNetwork(nn.Module):
    """Maps one grid to logits with a last axis of colours or of classes, or to one scalar."""

    space: Space
    width: int = 48
    depth: int = 3

    @nn.compact
    def __call__(self, x: jax.Array, mask: Bool[jax.Array, "h w"]) -> jax.Array:
        real, narrow = mask[..., None], self.width // 4
        height, width = mask[:, 0].sum(), mask[0].sum()
        cells = nn.Dense(self.width, name="features")(_features(x, mask, self.space))
        for _ in range(self.depth):
            near, far = jnp.split(nn.Dense(2 * narrow)(cells) * real, 2, axis=-1)
            near, far = _with_neighbours(_with_neighbours(near, height, 0), width, 1), nn.relu(far)
            whole = jnp.broadcast_to(far.sum((0, 1), keepdims=True) / mask.sum(), far.shape)
            seen = jnp.concatenate([cells, near, *_sums(far, 0), *_sums(far, 1), whole], axis=-1)
            mixed = nn.relu(nn.Dense(self.width)(seen))
            cells += nn.Dense(self.width, kernel_init=nn.initializers.zeros)(mixed)
        if self.space.outputs == "grid":
            return self._colours(cells, x, mask)
        pooled = [jnp.where(real, cells, _FAR_BELOW).max((0, 1)), cells.mean((0, 1), where=real)]
        return nn.Dense(self.space.classes)(jnp.concatenate(pooled))

    def _colours(self, cells: jax.Array, x: jax.Array, mask: jax.Array) -> jax.Array:
        """Takes one softmax over the colours to write and the cells to copy."""
        classes, height = self.space.classes, len(x)
        queries, keys = jnp.split(nn.Dense(self.width // 2)(cells) / 2, 2, axis=-1)
        in_column = jnp.where(mask.T[None], jnp.einsum("ijc,kjc->ijk", queries, keys), _FAR_BELOW)
        in_row = jnp.where(mask[:, None], jnp.einsum("ijc,ikc->ijk", queries, keys), _FAR_BELOW)
        choices = jnp.concatenate([nn.Dense(classes + 1)(cells), in_column, in_row], axis=-1)
        cuts = [classes, classes + 1, classes + 1 + height]
        written, kept, from_column, from_row = jnp.split(nn.softmax(choices), cuts, axis=-1)
        colours = jax.nn.one_hot(x, classes)
        copied = jnp.einsum("ijk,kjc->ijc", from_column, colours) + from_row @ colours
        return jnp.log(written + kept * colours + copied + 1e-9)
