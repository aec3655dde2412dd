"""The paper's generic baselines, with the same extractor as the sorting models.

Both take sequences of one length. Training draws a new length for each batch.
"""

import dataclasses

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, Shaped

from neural_sort.branch import rms_normalize
from neural_sort.models.extractors import symbol_extractor


class Baseline(nn.Module):
    """Maps a batch of sequences to class logits in sorted order, `[batch, length, classes]`.

    Attributes:
        classes, images, size, features: as for `NeuralSorter`.
        hidden: the width of the model.
    """

    classes: int = 10
    images: bool = True
    hidden: int = 512
    size: int = 32
    features: bool = dataclasses.field(default=False, kw_only=True)

    def setup(self) -> None:
        self.extractor = symbol_extractor(self.images, self.classes, self.size, self.features)

    def extract(self, inputs: Shaped[Array, "..."]) -> Float[Array, "... size"]:
        """Returns the normalised symbol of each input."""
        return rms_normalize(self.extractor(inputs))

    def arrange(self, symbols: Float[Array, "batch n size"]) -> Float[Array, "batch n classes"]:
        """Returns class logits for `[batch, length, size]` symbols, in sorted order."""
        raise NotImplementedError

    def __call__(self, inputs: Shaped[Array, "batch n ..."]) -> Float[Array, "batch n classes"]:
        return self.arrange(self.extract(inputs))


class LSTMBaseline(Baseline):
    """One LSTM layer that reads `L` symbols, thinks for `L` steps and decodes for `L` steps.

    Three extra input features tell it which phase it is in.

    >>> model, symbols = LSTMBaseline(images=False, hidden=8), jnp.array([[3, 1, 2]])
    >>> jax.eval_shape(model.init_with_output, jax.random.key(0), symbols)[0].shape
    (1, 3, 10)
    """

    @nn.compact
    def arrange(self, symbols: Float[Array, "batch n size"]) -> Float[Array, "batch n classes"]:
        length = symbols.shape[1]
        read = jnp.pad(symbols.swapaxes(0, 1), ((0, 2 * length), (0, 0), (0, 0)))
        phase = jnp.repeat(jnp.eye(3), length, axis=0)[:, None] + jnp.zeros_like(read[..., :1])
        drive = nn.Dense(4 * self.hidden)(jnp.concatenate([read, 3 * phase], axis=-1))
        shape = (self.hidden, 4 * self.hidden)
        recurrent = self.param("recurrent", nn.initializers.lecun_normal(), shape)
        return nn.Dense(self.classes)(_lstm(recurrent, drive)[2 * length :].swapaxes(0, 1))


def _lstm(recurrent: jax.Array, drive: jax.Array) -> jax.Array:
    """Returns the hidden states. `drive` is the inputs' share of the gates, `[time, batch, 4h]`."""

    def step(state: tuple[jax.Array, jax.Array], drive: jax.Array) -> tuple[tuple, jax.Array]:
        hidden, cell = state
        write, forget, candidate, read = jnp.split(drive + hidden @ recurrent, 4, axis=-1)
        cell = nn.sigmoid(forget + 1) * cell + nn.sigmoid(write) * jnp.tanh(candidate)
        hidden = nn.sigmoid(read) * jnp.tanh(cell)
        return (hidden, cell), hidden

    zeros = jnp.zeros_like(drive[0, :, : len(recurrent)])
    return jax.lax.scan(step, (zeros, zeros), drive)[1]


def sinusoids(length: int, size: int) -> jax.Array:
    """Returns the positional encodings of Vaswani et al. 2017, `[length, size]`."""
    angles = jnp.outer(jnp.arange(length), 1e4 ** -jnp.linspace(0, 1, size // 2, endpoint=False))
    return jnp.concatenate([jnp.sin(angles), jnp.cos(angles)], axis=-1)


class _EncoderLayer(nn.Module):
    heads: int

    @nn.compact
    def __call__(self, x: jax.Array, _: None) -> tuple[jax.Array, None]:
        x = x + nn.MultiHeadDotProductAttention(self.heads)(nn.LayerNorm()(x))
        hidden = nn.relu(nn.Dense(x.shape[-1])(nn.LayerNorm()(x)))
        return x + nn.Dense(x.shape[-1])(hidden), None


class TransformerBaseline(Baseline):
    """One Transformer encoder layer, applied `L` times with shared weights.

    >>> model, symbols = TransformerBaseline(images=False, hidden=16), jnp.array([[3, 1, 2]])
    >>> jax.eval_shape(model.init_with_output, jax.random.key(0), symbols)[0].shape
    (1, 3, 10)
    """

    heads: int = 8

    @nn.compact
    def arrange(self, symbols: Float[Array, "batch n size"]) -> Float[Array, "batch n classes"]:
        length = symbols.shape[1]
        x = nn.Dense(self.hidden)(symbols) + sinusoids(length, self.hidden)[None]
        repeated = nn.scan(
            _EncoderLayer, variable_broadcast="params", split_rngs={"params": False}, length=length
        )
        x, _ = repeated(self.heads)(x, None)
        return nn.Dense(self.classes)(nn.LayerNorm()(x))
