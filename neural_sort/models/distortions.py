"""Random changes of training images that keep their class."""

import jax
import jax.numpy as jnp
from jax.scipy.ndimage import map_coordinates
from jax.typing import ArrayLike

_KNOTS = 4
"""The elastic distortion is drawn at this many points each way, and interpolated between them."""

_SHIFT, _ELASTIC = 1 / 3, 1 / 7
"""The largest shift and the elastic deviation, in sides of the image, at a strength of 1."""

_COARSE = 1 / 3
"""The deviation of the field that stands in for an affine map on a wide image."""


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
    return _moved(images, strength * moves)


def warp_strips(key: jax.Array, images: jax.Array, strength: ArrayLike) -> jax.Array:
    """As `warp_images`, for wide images: each stretch as long as the height is bent by itself."""
    count, height, width, _ = images.shape

    def field(key: jax.Array, knots: int) -> jax.Array:
        shape = (count, 2, knots, max(2, 1 + round((knots - 1) * width / height)))
        return jax.image.resize(jax.random.normal(key, shape), (count, 2, height, width), "cubic")

    coarse_key, fine_key = jax.random.split(key)
    moves = _COARSE * field(coarse_key, 2) + _ELASTIC * field(fine_key, _KNOTS)
    return _moved(images, strength * height * moves)


def _moved(images: jax.Array, moves: jax.Array) -> jax.Array:
    places = jnp.indices(images.shape[1:3])[None] + moves

    def sample(channel: jax.Array, places: jax.Array) -> jax.Array:
        return map_coordinates(channel, list(places), order=1)

    pixels = images / 255 if jnp.issubdtype(images.dtype, jnp.integer) else images
    return jax.vmap(jax.vmap(sample, (2, None), 2))(pixels, places)
