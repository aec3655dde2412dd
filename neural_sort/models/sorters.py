"""NOETS and NIS: a symbol extractor, a sorting network with a learned rule, and a class head."""

import dataclasses

import flax.linen as nn
import jax
import jax.numpy as jnp
from jax.typing import ArrayLike
from jaxtyping import Array, Float, Int, Shaped

from neural_sort.arguments import choose
from neural_sort.branch import rms_normalize
from neural_sort.models.extractors import symbol_extractor
from neural_sort.networks import NETWORKS, Sorted
from neural_sort.rules import RULES
from neural_sort.sorts import SORTS, Compare, soft_layers

SHARP = 0.01
"""The paper's temperature for "sharp" results. Training uses 1."""


def _shifted(images: jax.Array) -> jax.Array:
    """Stacks the images and their four shifts by one pixel along a new first axis."""
    height, width = images.shape[-3:-1]
    padded = jnp.pad(images, [(0, 0)] * (images.ndim - 3) + [(1, 1), (1, 1), (0, 0)], "edge")
    corners = [(1, 1), (0, 1), (2, 1), (1, 0), (1, 2)]
    return jnp.stack([padded[..., y : y + height, x : x + width, :] for y, x in corners])


class NeuralSorter(nn.Module):
    """Maps a batch of sequences to class logits in sorted order, `[batch, length, classes]`.

    Inputs are `[batch, length, height, width, channels]` images, `int[batch, length]` symbols, or
    `[batch, length, features]` vectors.

    Attributes:
        classes: how many classes there are.
        images: whether the extractor is convolutional or an embedding.
        network: a key of `SORTS`. Parameters trained in one network run in any other.
        rule: a key of `RULES`.
        beliefs: the rule compares the head's class probabilities, not the symbols themselves.
            An ambiguous image is then placed where its predicted label belongs.
        size: the symbol size `d`.
        features: inputs are feature vectors, and the extractor is a perceptron. It overrides
            `images`. Standardise each feature first.
        shifted_views: an image's symbol is the mean over it and its four shifts by one pixel. This
            test-time augmentation has no parameters, so turn it on after training.
        members: how many extractors form an ensemble, which shares the head and the rule. A symbol
            is the mean of theirs. Train each on its own, through `extract(inputs, member)`.

    >>> model, vectors = NeuralSorter(classes=5, features=True), jnp.ones((2, 6, 12))
    >>> jax.eval_shape(model.init_with_output, jax.random.key(0), vectors)[0].shape
    (2, 6, 5)
    """

    classes: int = 10
    images: bool = True
    network: str = "odd_even"
    rule: str = "mlp"
    beliefs: bool = False
    size: int = 32
    features: bool = dataclasses.field(default=False, kw_only=True)
    shifted_views: bool = dataclasses.field(default=False, kw_only=True)
    members: int = dataclasses.field(default=1, kw_only=True)

    def setup(self) -> None:
        if self.members < 1:
            raise ValueError(f"members must be at least 1, not {self.members}")
        self.extractor, *self.other_extractors = (
            symbol_extractor(self.images, self.classes, self.size, self.features)
            for _ in range(self.members)
        )
        self.comparison = choose("rule", RULES, self.rule)()
        self.head = nn.Dense(self.classes, use_bias=False)

    def extract(
        self, inputs: Shaped[Array, "..."], member: int | None = None
    ) -> Float[Array, "... size"]:
        """Returns the normalised symbol `z = f(x)` of each input, by all members or by one."""
        extractors = [self.extractor, *self.other_extractors]
        if member is not None:
            extractors = [extractors[member]]
        if self.shifted_views and self.images and not self.features:
            views = _shifted(inputs)
            symbols = [rms_normalize(read(views)).mean(axis=0) for read in extractors]
        elif len(extractors) == 1:
            return rms_normalize(extractors[0](inputs))
        else:
            symbols = [rms_normalize(read(inputs)) for read in extractors]
        return rms_normalize(jnp.stack(symbols).mean(axis=0))

    def classify(self, symbols: Float[Array, "*batch size"]) -> Float[Array, "*batch classes"]:
        """Returns class logits for each symbol."""
        return self.head(symbols)

    def compare(
        self,
        a: Float[Array, "*batch size"],
        b: Float[Array, "*batch size"],
        temperature: ArrayLike = 1.0,
    ) -> Float[Array, "*batch"]:
        """Returns the rule's logit that symbol `a` belongs after symbol `b`."""
        if self.beliefs:
            # The temperature sharpens the class probabilities too, by a factor of at most 100.
            scale = 1 / jnp.maximum(temperature, SHARP)
            a, b = (self.classes**0.5 * nn.softmax(self.head(z) * scale) for z in (a, b))
        return self.comparison(a, b)

    def _pure_compare(self, symbols: jax.Array, temperature: ArrayLike) -> Compare:
        if symbols.ndim != 3:
            raise ValueError(f"expected a batch of sequences, but the symbols are {symbols.shape}")
        if self.is_initializing():  # Parameters cannot be created inside the network's scan.
            self.compare(symbols, symbols)
        module, variables = self.clone(parent=None), self.variables
        return lambda a, b: module.apply(variables, a, b, temperature, method="compare")  # type: ignore[return-value]

    def arrange(
        self, symbols: Float[Array, "batch n size"], temperature: ArrayLike = 1.0
    ) -> Float[Array, "batch n classes"]:
        """Sorts `[batch, length, size]` symbols, and returns their class logits."""
        compare = self._pure_compare(symbols, temperature)
        sort = choose("network", SORTS, self.network)
        return self.classify(
            jax.vmap(lambda z: sort(compare, z, temperature=temperature, normalize=True).items)(
                symbols
            )
        )

    def order(self, inputs: Shaped[Array, "n ..."]) -> Int[Array, "n"]:
        """Returns the indices that sort one sequence of inputs exactly, by the learned rule."""
        symbols = self.extract(inputs)
        compare = self._pure_compare(symbols[None], SHARP)
        sort = choose("network", SORTS, self.network)
        return sort(compare, symbols, payload=jnp.arange(len(symbols)), temperature=0).payload

    def layers(
        self, symbols: Float[Array, "n size"], temperature: ArrayLike = 1.0
    ) -> Float[Array, "layers n classes"]:
        """Returns class logits for one sequence as it enters, and after each layer."""
        compare = self._pure_compare(symbols[None], temperature)
        network, rows = NETWORKS[self.network], Sorted(symbols, None)
        _, after = soft_layers(
            network, compare, rows, len(symbols), temperature, "logistic", rms_normalize
        )
        assert after is not None
        return self.classify(jnp.concatenate([symbols[None], after]))

    def __call__(
        self, inputs: Shaped[Array, "batch n ..."], temperature: ArrayLike = 1.0
    ) -> Float[Array, "batch n classes"]:
        return self.arrange(self.extract(inputs), temperature)


class NOETS(NeuralSorter):
    """Neural odd-even transposition sort (Algorithm 1)."""

    network: str = "odd_even"


class NIS(NeuralSorter):
    """Neural insertion sort (Algorithm 2)."""

    network: str = "insertion"
