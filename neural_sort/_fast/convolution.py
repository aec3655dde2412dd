"""A 5 x 5 convolution followed by 2 x 2 max pooling, with a fast path for the CPU.

Images are laid out `[channels, height, width, batch]`. On the CPU, the four convolutions under
one pooling window become a single matrix product on a 6 x 6 patch, and patches are copies of
whole rows of the batch. XLA's own convolution gradient is several times slower there.
"""

import jax
import jax.numpy as jnp
import numpy as np

from neural_sort import meshes
from neural_sort._fast.fusion import unfused

KERNEL = 5
_PATCH = KERNEL + 1


@jax.custom_jvp
def _max_of_four(x: jax.Array) -> jax.Array:
    return jnp.maximum(jnp.maximum(x[0], x[1]), jnp.maximum(x[2], x[3]))


@_max_of_four.defjvp
def _max_of_four_jvp(primals: tuple, tangents: tuple) -> tuple[jax.Array, jax.Array]:
    (x,), (dx,) = primals, tangents
    top = _max_of_four(x)
    winner = jnp.where(x[0] == top, 0, jnp.where(x[1] == top, 1, jnp.where(x[2] == top, 2, 3)))
    chosen = winner.astype(jnp.int8)[None] == jnp.arange(4, dtype=jnp.int8)[:, None, None]
    return top, jnp.where(chosen, dx, 0).sum(0)


def _pooled_size(size: int) -> int:
    return (size - KERNEL + 1) // 2


def _by_patches(images: jax.Array, kernel: jax.Array) -> jax.Array:
    channels, height, width, batch = images.shape
    rows, columns = _pooled_size(height), _pooled_size(width)
    c, dy, dx, y, x = np.ix_(*map(range, (channels, _PATCH, _PATCH, rows, columns)))
    index = ((c * height + 2 * y + dy) * width + 2 * x + dx).ravel()
    patches = unfused(lambda: images.reshape(-1, batch).at[index].get(mode="promise_in_bounds"))
    shifted = jnp.stack(
        [jnp.pad(kernel, ((0, 0), (0, 0), (i, 1 - i), (j, 1 - j))) for i in (0, 1) for j in (0, 1)]
    )
    depth = channels * _PATCH**2
    windows = shifted.reshape(-1, depth) @ patches.reshape(depth, -1)
    return _max_of_four(windows.reshape(4, len(kernel), -1)).reshape(-1, rows, columns, batch)


def _by_convolution(images: jax.Array, kernel: jax.Array) -> jax.Array:
    rows, columns = _pooled_size(images.shape[1]), _pooled_size(images.shape[2])
    maps = jax.lax.conv_general_dilated(
        images, kernel, (1, 1), "VALID", dimension_numbers=("CHWN", "OIHW", "CHWN")
    )
    windows = maps[:, : 2 * rows, : 2 * columns].reshape(len(kernel), rows, 2, columns, 2, -1)
    return windows.max(axis=(2, 4))


def convolve_and_pool(images: jax.Array, kernel: jax.Array) -> jax.Array:
    """Applies `kernel`, `[out, in, 5, 5]`, without padding, and halves the height and width."""
    if meshes.may_be_split(images):  # The patches interleave the batch with other axes.
        sharding = meshes.explicit_sharding(images, images.ndim)
        return meshes.on_auto_axes(_by_convolution, sharding)(images, kernel)
    return jax.lax.platform_dependent(images, kernel, cpu=_by_patches, default=_by_convolution)
