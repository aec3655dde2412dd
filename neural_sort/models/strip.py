"""Ordering whole images, such as those of numbers, whose parts the model finds by itself."""

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, Int, Shaped

from neural_sort.branch import rms_normalize
from neural_sort.models.extractors import convolved
from neural_sort.models.ranker import exact_order
from neural_sort.rules import LexicographicRule


def counting_attention(
    marks: Float[Array, "n columns"], parts: int
) -> Float[Array, "n parts columns"]:
    """Returns the chance that each column is the first that is marked, the second, and so on.

    Each column is marked by itself, with the chance in `marks`.

    >>> counting_attention(jnp.array([[0.5, 1.0, 1.0]]), 2).tolist()
    [[[0.5, 0.5, 0.0], [0.0, 0.5, 0.5]]]
    """

    def step(counts: jax.Array, mark: jax.Array) -> tuple[jax.Array, jax.Array]:
        here = counts * mark[:, None]
        return counts - here + jnp.pad(here[:, :-1], ((0, 0), (1, 0))), here

    none_yet = jnp.zeros_like(marks, shape=(len(marks), parts)).at[:, 0].set(1)
    return jax.lax.scan(step, none_yet, marks.T)[1].transpose(1, 2, 0)


class StripRanker(nn.Module):
    """Orders images whose parts lie side by side, at any places. The leftmost part counts most.

    A window slides along the image. At each place it gives a vector, and the chance that a part is
    there. Attention gathers the first part, the second and so on, and a `LexicographicRule`
    compares those. It maps `[batch, n, height, width, channels]` to `[batch, n, n]` logits that the
    row's item belongs after the column's. No parameter depends on the width.

    Attributes:
        channels: of the convolutions.
        hidden: the width of the dense layer on a window.
        size: of one part's vector.
        parts: the most parts that are compared. A digit tends to take two.
    """

    channels: tuple[int, ...] = (16, 32)
    hidden: int = 128
    size: int = 32
    parts: int = 12

    @nn.compact
    def columns(self, images: Shaped[Array, "n height width c"]) -> tuple[jax.Array, jax.Array]:
        """Returns each window's vector, and its chance of being a part. Windows are square."""
        maps = convolved(self, images, self.channels)
        rows, count = maps.shape[1], maps.shape[2]
        strip = maps.transpose(3, 2, 0, 1).reshape(len(images), count, -1)
        width = min(rows + 1, count)
        windows = jnp.concatenate([strip[:, i : count - width + 1 + i] for i in range(width)], -1)
        hidden = nn.relu(nn.Dense(self.hidden)(windows))
        mark = nn.Dense(1, kernel_init=nn.initializers.zeros)(hidden)[..., 0]
        # At first, about one window in each length of a window is marked.
        return nn.Dense(self.size)(hidden), nn.sigmoid(mark - jnp.log(width))

    @nn.compact
    def __call__(self, images: Shaped[Array, "batch n ..."]) -> Float[Array, "batch n n"]:
        flat = images.reshape(-1, *images.shape[2:])
        margin = flat.shape[1] // 4
        vectors, marks = self.columns(jnp.pad(flat, ((0, 0), (0, 0), (margin, margin), (0, 0))))
        parts = counting_attention(marks, self.parts) @ rms_normalize(vectors)
        items = parts.reshape(*images.shape[:2], *parts.shape[1:])
        return LexicographicRule()(items[:, :, None], items[:, None])

    def order(self, images: Shaped[Array, "batch n ..."]) -> Int[Array, "batch n"]:
        """Returns the indices that sort each sequence exactly, by the learned rule."""
        return exact_order(self(images))
