"""The paper's symbol extractor `f`, for images, feature vectors and symbols."""

import flax.linen as nn
import jax
import jax.numpy as jnp

from neural_sort import meshes
from neural_sort._fast.convolution import KERNEL, convolve_and_pool

MIN_IMAGE_SIZE = 16
"""The smallest height and width that survive both convolutions."""


def convolved(module: nn.Module, images: jax.Array, channels: tuple[int, ...]) -> jax.Array:
    """Applies `module`'s convolutions with pooling. Returns `[channels, h, w, images]`."""
    if images.ndim < 3 or min(images.shape[-3:-1]) < MIN_IMAGE_SIZE:
        raise ValueError(
            f"images must be [..., height, width, channels] and at least {MIN_IMAGE_SIZE} "
            f"pixels each way, not {images.shape}"
        )
    if jnp.issubdtype(images.dtype, jnp.integer):
        images = images / 255
    maps = jnp.transpose(images.reshape(-1, *images.shape[-3:]), (3, 1, 2, 0))
    init = nn.initializers.he_normal(in_axis=1, out_axis=0)
    for layer, width in enumerate(channels):
        kernel = module.param(f"kernel_{layer}", init, (width, len(maps), KERNEL, KERNEL))
        bias = module.param(f"bias_{layer}", nn.initializers.zeros, (width, 1, 1, 1))
        maps = nn.relu(convolve_and_pool(maps.astype(kernel.dtype), kernel) + bias)
    return maps


class ImageExtractor(nn.Module):
    """Two 5 x 5 convolutions with pooling, then two dense layers.

    Maps `[..., height, width, channels]` to `[..., size]`. Pixels are `uint8`, or floats in [0, 1].
    """

    size: int = 32
    channels: tuple[int, ...] = (16, 32)
    hidden: int = 128

    @nn.compact
    def __call__(self, images: jax.Array) -> jax.Array:
        maps = convolved(self, images, self.channels)
        features = nn.relu(nn.Dense(self.hidden)(maps.reshape(-1, maps.shape[-1]).T))
        return nn.Dense(self.size)(features).reshape(*images.shape[:-3], self.size)


class FeatureExtractor(nn.Module):
    """A perceptron with two hidden layers, from `[..., features]` to `[..., size]`."""

    size: int = 32
    hidden: int = 128

    @nn.compact
    def __call__(self, vectors: jax.Array) -> jax.Array:
        for _ in range(2):
            vectors = nn.relu(nn.Dense(self.hidden)(vectors))
        # With a bias of 0, a vector of zeros would give a symbol that cannot be normalised.
        return nn.Dense(self.size, bias_init=nn.initializers.normal(0.1))(vectors)


class Embed(nn.Embed):
    """Flax's embedding, for symbols that may be split over Explicit mesh axes.

    It has the name of Flax's class, as a compact module names its parameters after that.
    """

    def __call__(self, inputs: jax.Array) -> jax.Array:  # type: ignore[override]
        sharding = meshes.explicit_sharding(inputs, jnp.ndim(inputs))
        if sharding is None:
            return super().__call__(inputs)
        look_up = meshes.on_auto_axes(lambda table, ids: jnp.take(table, ids, axis=0), sharding)
        return look_up(self.embedding, inputs)


def symbol_extractor(images: bool, classes: int, size: int, features: bool = False) -> nn.Module:
    """Returns the extractor for feature vectors or images, or else an embedding of symbols."""
    if features:
        return FeatureExtractor(size)
    if images:
        return ImageExtractor(size)
    return Embed(classes, size, embedding_init=nn.initializers.normal(1.0))
