"""Random changes of training images that keep their class."""

import jax
import jax.numpy as jnp
from jax.scipy.ndimage import map_coordinates
from jax.typing import ArrayLike

_KNOTS = 4
"""The elastic distortion is drawn at this many points each way, and interpolated between them."""

_SHIFT, _ELASTIC = 1 / 3, 1 / 7
"""The largest shift and the elastic deviation, in sides of the image, at a strength of 1."""


def shift_images(key: jax.Array, images: jax.Array, most: int) -> jax.Array:
    """Moves each of `[n, height, width, channels]` by up to `most` pixels, filling with black."""
    padded = jnp.pad(images, ((0, 0), (most, most), (most, most), (0, 0)))
    corners = jax.random.randint(key, (len(images), 2), 0, 2 * most + 1)
    return jax.vmap(lambda image, at: jax.lax.dynamic_slice(image, (*at, 0), images.shape[1:]))(
        padded, corners
    )


def warp_images(key: jax.Array, images: jax.Array, strength: ArrayLike) -> jax.Array:
    """Gives each image an affine and an elastic distortion (Simard et al. 2003). Returns floats.

    Each entry of the affine map's matrix is within `strength` of the identity's.
    """
    count, height, width, _ = images.shape
    matrix_key, shift_key, elastic_key = jax.random.split(key, 3)
    sides = jnp.array([height, width]).reshape(1, 2, 1, 1)
    centred = jnp.indices((height, width)) - (sides[0] - 1) / 2
    matrices = jax.random.uniform(matrix_key, (count, 2, 2), minval=-1)
    shifts = jax.random.uniform(shift_key, (count, 2, 1, 1), minval=-1)
    knots = jax.random.normal(elastic_key, (count, 2, _KNOTS, _KNOTS))
    elastic = jax.image.resize(knots, (count, 2, height, width), "cubic")
    moves = jnp.einsum("nij,jhw->nihw", matrices, centred)
    moves += sides * (_SHIFT * shifts + _ELASTIC * elastic)
    places = jnp.indices((height, width))[None] + strength * moves

    def sample(channel: jax.Array, places: jax.Array) -> jax.Array:
        return map_coordinates(channel, list(places), order=1)

    pixels = images / 255 if jnp.issubdtype(images.dtype, jnp.integer) else images
    return jax.vmap(jax.vmap(sample, (2, None), 2))(pixels, places)
