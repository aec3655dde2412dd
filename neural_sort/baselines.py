"""The paper's generic baselines, with the same extractor as the sorting models.

Both take sequences of one length. Training draws a new length for each batch.
"""

import flax.linen as nn
import jax
import jax.numpy as jnp

from neural_sort.branch import rms_normalize
from neural_sort.extractors import symbol_extractor


class Baseline(nn.Module):
    """Maps a batch of sequences to class logits in sorted order, `[batch, length, classes]`."""

    classes: int = 10
    images: bool = True
    hidden: int = 512
    size: int = 32

    def setup(self) -> None:
        self.extractor = symbol_extractor(self.images, self.classes, self.size)

    def extract(self, inputs: jax.Array) -> jax.Array:
        """Returns the normalised symbol of each input."""
        return rms_normalize(self.extractor(inputs))

    def arrange(self, symbols: jax.Array) -> jax.Array:
        """Returns class logits for `[batch, length, size]` symbols, in sorted order."""
        raise NotImplementedError

    def __call__(self, inputs: jax.Array) -> jax.Array:
        return self.arrange(self.extract(inputs))


class LSTMBaseline(Baseline):
    """One LSTM layer that reads `L` symbols, thinks for `L` steps and decodes for `L` steps.

    Three extra input features tell it which phase it is in.
    """

    @nn.compact
    def arrange(self, symbols: jax.Array) -> jax.Array:
        batch, length, _ = symbols.shape
        phase = jnp.repeat(jnp.eye(3), length, axis=0)[:, None].repeat(batch, axis=1)
        read = jnp.pad(symbols.swapaxes(0, 1), ((0, 2 * length), (0, 0), (0, 0)))
        drive = nn.Dense(4 * self.hidden)(jnp.concatenate([read, 3 * phase], axis=-1))
        shape = (self.hidden, 4 * self.hidden)
        recurrent = self.param("recurrent", nn.initializers.lecun_normal(), shape)
        return nn.Dense(self.classes)(_recur(recurrent, drive)[2 * length :].swapaxes(0, 1))


def _scan_lstm(recurrent: jax.Array, drive: jax.Array) -> jax.Array:
    def step(state: tuple[jax.Array, jax.Array], drive: jax.Array) -> tuple[tuple, jax.Array]:
        hidden, cell = state
        write, forget, candidate, read = jnp.split(drive + hidden @ recurrent, 4, axis=-1)
        cell = nn.sigmoid(forget + 1) * cell + nn.sigmoid(write) * jnp.tanh(candidate)
        hidden = nn.sigmoid(read) * jnp.tanh(cell)
        return (hidden, cell), hidden

    zeros = jnp.zeros((drive.shape[1], len(recurrent)))
    return jax.lax.scan(step, (zeros, zeros), drive)[1]


@jax.custom_vjp
def _recur(recurrent: jax.Array, drive: jax.Array) -> jax.Array:
    """`_scan_lstm`, with the weights' gradient as one product after the backward scan."""
    return _scan_lstm(recurrent, drive)


def _recur_forward(recurrent: jax.Array, drive: jax.Array) -> tuple[jax.Array, tuple]:
    hiddens, pull = jax.vjp(lambda drive: _scan_lstm(recurrent, drive), drive)
    return hiddens, (hiddens, pull)


def _recur_backward(saved: tuple, d_hiddens: jax.Array) -> tuple[jax.Array, jax.Array]:
    hiddens, pull = saved
    (d_drive,) = pull(d_hiddens)
    return jnp.einsum("tbh,tbg->hg", hiddens[:-1], d_drive[1:]), d_drive


_recur.defvjp(_recur_forward, _recur_backward)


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
    """One Transformer encoder layer, applied `L` times with shared weights."""

    heads: int = 8

    @nn.compact
    def arrange(self, symbols: jax.Array) -> jax.Array:
        length = symbols.shape[1]
        x = nn.Dense(self.hidden)(symbols) + sinusoids(length, self.hidden)[None]
        repeated = nn.scan(
            _EncoderLayer, variable_broadcast="params", split_rngs={"params": False}, length=length
        )
        x, _ = repeated(self.heads)(x, None)
        return nn.Dense(self.classes)(nn.LayerNorm()(x))
