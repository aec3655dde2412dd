"""Learning to order images when the only supervision is their true order."""

import flax.linen as nn
import jax
import jax.numpy as jnp
from jax.typing import ArrayLike
from jaxtyping import Array, Float, Int, Shaped

from neural_sort.arguments import choose
from neural_sort.branch import rms_normalize
from neural_sort.models.extractors import FeatureExtractor, ImageExtractor
from neural_sort.rules import RULES, LexicographicRule, pure_rule
from neural_sort.selection import top_k_mask
from neural_sort.sorts import odd_even_sort


class Ranker(nn.Module):
    """Maps `[batch, n, height, width, channels]` to permutation matrices, `[batch, n, n]`.

    Items pass through the odd-even network. Without a `rule`, an item is one score and the
    comparison is a difference, which is the diffsort method. With one, an item is that score and
    `size - 1` more features, and the rule adds its logit to the difference.

    Attributes:
        rule: a key of `RULES`, or None.
        channels: of the extractor's convolutions.
        hidden: the width of its dense layer.
        size: of an item, if there is a rule.
        steepness: multiplies each logit.
        relaxation: a key of `RELAXATIONS`. Or "pairwise", for no network and no rule: an item's
            share of a place is then the difference of two `top_k_mask`s.
    """

    rule: str | None = None
    channels: tuple[int, ...] = (16, 32)
    hidden: int = 64
    size: int = 16
    steepness: float = 10.0
    relaxation: str = "cauchy"

    @nn.compact
    def extract(self, images: Shaped[Array, "batch n ..."]) -> Float[Array, "batch n size"]:
        """Returns the items. The first feature of each is its score."""
        return ImageExtractor(self.size if self.rule else 1, self.channels, self.hidden)(images)

    @nn.compact
    def __call__(
        self, images: Shaped[Array, "batch n ..."], temperature: ArrayLike = 1.0
    ) -> Float[Array, "batch n n"]:
        items = self.extract(images)
        if self.relaxation == "pairwise" and not self.rule:
            return _pairwise_matrix(self.steepness * items[..., 0], temperature)
        rule = self.rule and pure_rule(choose("rule", RULES, self.rule)(), jnp.zeros(self.size))

        def compare(a: jax.Array, b: jax.Array) -> jax.Array:
            return self.steepness * (a[0] - b[0] + (rule(a, b) if rule else 0))

        def permutation(items: jax.Array) -> jax.Array:
            return odd_even_sort(
                compare,
                items,
                payload=jnp.eye(len(items)),
                temperature=temperature,
                relaxation=self.relaxation,
            ).payload

        return jax.vmap(permutation)(items)


class LexicographicRanker(nn.Module):
    """Orders items that are rows of images, such as the digits of a number.

    One extractor reads every image, and a `LexicographicRule` compares the items. It maps
    `[batch, n, parts, height, width, channels]` to `[batch, n, n]` logits that the row's item
    belongs after the column's. The number of parts may change between calls.

    Attributes:
        channels: of the extractor's convolutions.
        size: of one part's vector.
    """

    channels: tuple[int, ...] = (16, 32)
    size: int = 32

    def setup(self) -> None:
        self.extractor = ImageExtractor(self.size, self.channels)
        self.rule = LexicographicRule()

    def __call__(self, images: Shaped[Array, "batch n parts ..."]) -> Float[Array, "batch n n"]:
        items = rms_normalize(self.extractor(images))
        return self.rule(items[:, :, None], items[:, None])

    def order(self, images: Shaped[Array, "batch n parts ..."]) -> Int[Array, "batch n"]:
        """Returns the indices that sort each sequence exactly, by the learned rule."""
        return exact_order(self(images))


class ScoreRanker(nn.Module):
    """Gives each image or feature vector one score. Its logits are as `LexicographicRanker`'s.

    Attributes:
        channels: of an image extractor's convolutions.
    """

    channels: tuple[int, ...] = (16, 32)

    @nn.compact
    def __call__(self, items: Shaped[Array, "batch n ..."]) -> Float[Array, "batch n n"]:
        extractor = FeatureExtractor(1) if items.ndim == 3 else ImageExtractor(1, self.channels)
        scores = extractor(items)
        return scores - scores.swapaxes(1, 2)

    def order(self, items: Shaped[Array, "batch n ..."]) -> Int[Array, "batch n"]:
        """Returns the indices that sort each sequence by its scores."""
        return exact_order(self(items))


def exact_order(logits: Float[Array, "batch n n"]) -> Int[Array, "batch n"]:
    """Sorts each sequence's indices, given the logit that each item belongs after each other."""

    def sort(logits: jax.Array) -> jax.Array:
        places = jnp.arange(len(logits))
        return odd_even_sort(lambda i, j: logits[i, j], places, temperature=0).items

    return jax.vmap(sort)(logits)


def _pairwise_matrix(scores: jax.Array, temperature: ArrayLike) -> jax.Array:
    """Place `r` holds what is among the `r + 1` smallest scores and not among the `r` smallest."""
    smallest = jax.vmap(
        lambda k: top_k_mask(scores, k, descending=False, temperature=temperature), out_axes=1
    )(jnp.arange(scores.shape[-1] + 1))
    return jnp.diff(smallest, axis=1)
