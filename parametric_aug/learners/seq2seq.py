"""The paper's encoder-decoder LSTM, and the same network with attention over the input."""

from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
import optax
from jaxtyping import Float, Int

from parametric_aug.examples import PAD, Examples
from parametric_aug.learners import common, ragged
from parametric_aug.learners.recurrence import State, lstm_layer, project, project_steps
from parametric_aug.meshes import Array, may_be_split, on_any_mesh


def _open_forget_gates(key: jax.Array, shape: tuple[int, int]) -> jax.Array:
    # A forget bias of 2 keeps counts in memory from the first step. With a bias of 0, about half
    # of the runs on `triangle` learn to stop only at the lengths that they were trained on.
    return jnp.repeat(jnp.array([[0.0, 2.0, 0.0, 0.0]]), shape[1] // 4, axis=1)


class _Stack(nn.Module):
    """An embedding under LSTM layers. Sequences are time-major."""

    symbols: int
    size: int
    layers: int

    @nn.compact
    def __call__(
        self, tokens: jax.Array, active: jax.Array, states: list[State], skip: bool = False
    ) -> tuple[jax.Array, list[State]]:
        shape, init = (self.size, 4 * self.size), nn.initializers.lecun_normal()
        below = self.param("embedding", nn.initializers.normal(0.3), (self.symbols, self.size))
        quarters, finals = ragged.last_quarters(active) if skip else None, []
        for layer in range(self.layers):
            kernel = self.param(f"input_{layer}", init, shape)
            bias = self.param(f"bias_{layer}", _open_forget_gates, (1, 4 * self.size))
            if layer == 0 and self.symbols <= self.size:
                # The input product is a lookup in a table of the vocabulary's size.
                drive = project(jax.nn.one_hot(tokens, self.symbols), below @ kernel + bias)
            else:
                inputs = jnp.asarray(below)[tokens] if layer == 0 else below
                # The bias is the weight of a constant input, so one product gives both gradients.
                inputs = jnp.pad(inputs, ((0, 0), (0, 0), (0, 1)), constant_values=1)
                drive = project_steps(inputs, jnp.concatenate([kernel, bias]), quarters)
            recurrent = self.param(f"recurrent_{layer}", init, shape)
            below, final = lstm_layer(recurrent, drive, active, states[layer], quarters)
            finals.append(final)
        return below, finals


class _Memory(NamedTuple):
    hiddens: jax.Array  # [time, batch, size]
    active: jax.Array  # [time, batch]


class Seq2Seq(nn.Module):
    """Two LSTM stacks: the encoder's final states start the decoder.

    The symbol `vocab_size` starts the decoder's input and ends its output.
    """

    vocab_size: int
    size: int = 128
    layers: int = 2
    attend: bool = False

    def setup(self) -> None:
        self.encoder = _Stack(self.vocab_size + 1, self.size, self.layers)
        self.decoder = _Stack(self.vocab_size + 1, self.size, self.layers)
        self.readout = nn.Dense(self.vocab_size + 1)
        if self.attend:
            self.query = nn.Dense(self.size, use_bias=False)
            self.combine = nn.Dense(self.size)

    def encode(self, inputs: Array) -> tuple[_Memory, list[State]]:
        """Reads `int[batch, width]`."""
        tokens = jnp.asarray(inputs).T
        if self.attend:  # An end symbol to attend to tells the decoder when to stop.
            tokens = jnp.pad(tokens, ((0, 1), (0, 0)), constant_values=PAD)
            ends = jnp.arange(tokens.shape[0])[:, None] == (tokens != PAD).sum(
                axis=0, keepdims=True
            )
            tokens = jnp.where(ends, self.vocab_size, tokens)
        zeros = common.zeros_beside(tokens, (inputs.shape[0], self.size))
        active = tokens != PAD
        hiddens, states = self.encoder(
            jnp.maximum(tokens, 0), active, [(zeros, zeros)] * self.layers
        )
        return _Memory(hiddens, active), states

    def decode(
        self,
        memory: _Memory,
        states: list[State],
        previous: jax.Array,
        active: jax.Array | None = None,
    ) -> tuple[jax.Array, list[State]]:
        """Returns logits for the symbol after each of `previous`, `int[time, batch]`.

        With `active`, only the steps that it marks are computed. The other logits mean nothing.
        """
        steps = jnp.ones(previous.shape, bool) if active is None else active
        hiddens, states = self.decoder(previous, steps, states, skip=active is not None)
        if self.attend:
            scores = jnp.einsum("tbh,sbh->bts", self.query(hiddens), memory.hiddens)
            weights = nn.softmax(scores / self.size**0.5, where=memory.active.T[:, None])
            context = jnp.einsum("bts,sbh->tbh", weights, memory.hiddens)
            hiddens = nn.tanh(self.combine(jnp.concatenate([hiddens, context], axis=-1)))
        return self.readout(hiddens), states

    def __call__(self, inputs: Array, outputs: Array, skip_padding: bool = False) -> jax.Array:
        """Returns teacher-forced logits, `float[batch, output_width + 1, vocab_size + 1]`.

        `skip_padding` leaves the logits past each end symbol meaningless. That saves work on the
        CPU if the longest outputs come first.
        """
        previous = jnp.pad(outputs, ((0, 0), (1, 0)), constant_values=PAD).T
        active = (previous != PAD).at[0].set(True) if skip_padding else None
        previous = jnp.where(previous == PAD, self.vocab_size, previous)
        logits, _ = self.decode(*self.encode(inputs), previous, active)
        return logits.swapaxes(0, 1)


@dataclass(frozen=True)
class Seq2SeqLearner:
    """`Seq2Seq` with its loss, greedy decoding and optimiser. See `Learner` for the methods."""

    vocab_size: int
    attend: bool = False
    size: int = 128
    learning_rate: float = 1e-2
    weight_decay: float = 0.1
    label_smoothing: float = 0.1
    revision: ClassVar[int] = 1

    @property
    def model(self) -> Seq2Seq:
        """The Flax module."""
        return Seq2Seq(self.vocab_size, self.size, attend=self.attend)

    def init(self, key: jax.Array, batch: Examples) -> Any:
        """Returns fresh parameters."""
        return self.model.init(key, *batch)

    def _forced(
        self, params: Any, batch: Examples, skip_padding: bool = False
    ) -> tuple[jax.Array, jax.Array, jax.Array]:
        """The teacher-forced logits, the one-hot targets, and a mask of the targets that count."""
        factor = common.one_or_nan(batch, self.vocab_size)[:, None, None]
        logits = jnp.asarray(self.model.apply(params, *batch, skip_padding))
        targets, counted = common.with_end(batch.outputs, self.vocab_size)
        return logits, jax.nn.one_hot(targets, logits.shape[-1]) * factor, counted

    @on_any_mesh(rows=None)
    def loss(self, params: Any, key: jax.Array, batch: Examples) -> Float[jax.Array, ""]:
        """The mean cross-entropy of each output token and of the end symbol."""
        # Reordering a batch that is split between devices would make them communicate.
        skip_padding = ragged.repays(*batch.outputs.shape[::-1]) and not may_be_split(batch.outputs)
        if skip_padding:
            longest_first = jnp.argsort((batch.outputs == PAD).sum(axis=1))
            batch = Examples(*(jnp.asarray(part)[longest_first] for part in batch))
        logits, labels, counted = self._forced(params, batch, skip_padding)
        labels = optax.smooth_labels(labels, self.label_smoothing)
        return optax.softmax_cross_entropy(logits, labels).mean(where=counted)

    @on_any_mesh(rows="batch")
    def log_likelihood(self, params: Any, batch: Examples) -> Float[jax.Array, " n"]:
        """The log probability of each whole output, with its end symbol.

        The share that label smoothing taught the model to give every symbol is taken out again.
        """
        logits, labels, counted = self._forced(params, batch)
        chances = jnp.maximum(nn.softmax(logits) - self.label_smoothing / logits.shape[-1], 1e-12)
        of_targets = (chances * labels).sum(axis=-1) / chances.sum(axis=-1)
        return jnp.log(of_targets).sum(axis=1, where=counted)

    @on_any_mesh(rows="inputs")
    def predict(
        self, params: Any, inputs: Int[Array, "n width"], max_length: int
    ) -> Int[jax.Array, "n length"]:
        """Decodes greedily from the model's own outputs, until it gives the end symbol."""
        valid = common.within_vocabulary(inputs, self.vocab_size)
        memory, states = self.model.apply(params, inputs, method="encode")

        def step(carry: tuple, _: jax.Array) -> tuple[tuple, jax.Array]:
            states, previous, ended = carry
            logits, states = self.model.apply(params, memory, states, previous, method="decode")
            token = logits.argmax(axis=-1)
            ended |= token == self.vocab_size
            return (states, token, ended), jnp.where(ended, PAD, token)[0]

        ended = common.zeros_beside(inputs, (1, inputs.shape[0]), bool)
        carry = (states, jnp.full_like(ended, self.vocab_size, int), ended)
        return common.mark_invalid(jax.lax.scan(step, carry, jnp.arange(max_length))[1].T, valid)

    def optimizer(self, steps: int) -> optax.GradientTransformation:
        """AdamW, on the schedule that all built-in learners use."""
        return common.scheduled_adamw(steps, self.learning_rate, self.weight_decay)
