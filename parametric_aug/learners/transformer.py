"""A plain decoder-only Transformer, with a choice of how it is told positions.

It reads the input, an end symbol and the output as one sequence. Padding may lie between the first
two: attention skips it, and positions do not count it.
"""

from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import optax
from jaxtyping import Bool, Float, Int

from parametric_aug.examples import PAD, Examples
from parametric_aug.learners import POSITIONS, common
from parametric_aug.meshes import Array, on_any_mesh

_ROTARY_BASE = 10_000.0
_WIDEST_MEAN_GAP = 4.0
"""Randomised positions spread an example over up to this many times its length."""


class _Memory(NamedTuple):
    """What attention looks at. Each array starts with `[batch, place]`.

    Attributes:
        positions: the position of each place.
        present: false on padding, and on the places that decoding has not reached.
        layers: for cached decoding, each layer's keys and values. Otherwise `None`.
    """

    positions: jax.Array
    present: jax.Array
    layers: list[tuple[jax.Array, jax.Array]] | None = None


def rotate(vectors: Float[jax.Array, "n t h d"], positions: Array) -> Float[jax.Array, "n t h d"]:
    """Rotary positions (Su et al. 2021): turns each pair of channels at a rate of its own."""
    first, second = jnp.split(vectors, 2, axis=-1)
    rates = _ROTARY_BASE ** -np.linspace(0, 1, first.shape[-1], endpoint=False, dtype=np.float32)
    angles = positions[:, :, None, None] * rates[None, None, None]
    cos, sin = jnp.cos(angles).astype(vectors.dtype), jnp.sin(angles).astype(vectors.dtype)
    return jnp.concatenate([first * cos - second * sin, first * sin + second * cos], axis=-1)


def alibi(heads: int, of_queries: Array, of_keys: Array) -> Float[jax.Array, "n h q k"]:
    """ALiBi (Press et al. 2022): lowers a score by its distance, times a slope for each head."""
    slopes = 2.0 ** (-8 * np.arange(1, heads + 1, dtype=np.float32) / heads)
    distances = jnp.asarray(of_queries[:, None, :, None] - of_keys[:, None, None])
    return -distances * slopes[None, :, None, None]


class _Decoder(nn.Module):
    """Pre-norm layers of attention and of a two-layer perceptron."""

    learner: "TransformerLearner"
    places: int

    @nn.compact
    def __call__(self, tokens: jax.Array, start: Any, memory: _Memory) -> tuple[jax.Array, _Memory]:
        """Takes the tokens from place `start` on. Returns their logits, and the new memory."""
        learner, dtype, count = self.learner, self.learner.dtype, tokens.shape[1]
        positions = jax.lax.dynamic_slice_in_dim(memory.positions, start, count, axis=1)
        hidden = self._embed("tokens", tokens, learner.vocab_size + 1)
        if learner.positions == "learned":
            hidden += self._embed("places", jnp.minimum(positions, self.places - 1), self.places)
        is_earlier = jnp.arange(memory.present.shape[1])[None] <= start + jnp.arange(count)[:, None]
        mask = memory.present[:, None, None] & is_earlier[None, None]
        bias = None
        if learner.positions == "alibi":
            bias = alibi(learner.heads, positions, memory.positions).astype(dtype)
        layers = []
        for layer in range(learner.layers):
            joined = nn.Dense(3 * learner.size, use_bias=False, dtype=dtype)(self._norm(hidden))
            by_head = joined.reshape(
                *tokens.shape, 3 * learner.heads, learner.size // learner.heads
            )
            queries, keys, values = jnp.split(by_head, 3, axis=2)
            if learner.positions in ("rotary", "randomised"):
                queries, keys = rotate(queries, positions), rotate(keys, positions)
            if memory.layers is not None:
                keys, values = (
                    jax.lax.dynamic_update_slice_in_dim(cached, new, start, axis=1)
                    for cached, new in zip(memory.layers[layer], (keys, values), strict=True)
                )
                layers.append((keys, values))
            read = nn.dot_product_attention(
                queries, keys, values, bias, mask, force_fp32_for_softmax=True
            )
            hidden += self._residual(read.astype(dtype).reshape(hidden.shape))
            wide = nn.Dense(learner.expansion * learner.size, dtype=dtype)(self._norm(hidden))
            hidden += self._residual(nn.relu(wide))
        logits = nn.Dense(learner.vocab_size + 1, name="readout")(self._norm(hidden))
        return logits, memory._replace(layers=layers or None)

    def _embed(self, name: str, ids: jax.Array, count: int) -> jax.Array:
        table = self.param(name, nn.initializers.normal(0.3), (count, self.learner.size))
        if count > common.MAX_ONE_HOT:
            return jnp.asarray(table)[ids]
        return jax.nn.one_hot(ids, count) @ table

    def _norm(self, hidden: jax.Array) -> jax.Array:
        return nn.RMSNorm(use_scale=False)(hidden)

    def _residual(self, vectors: jax.Array) -> jax.Array:
        """Starts at zero, so that an untrained layer changes nothing."""
        zeros, learner = nn.initializers.zeros, self.learner
        return nn.Dense(learner.size, False, learner.dtype, kernel_init=zeros)(vectors)


@dataclass(frozen=True)
class TransformerLearner:
    """The Transformer with its loss, cached greedy decoding and optimiser. See `Learner`.

    Attributes:
        vocab_size: the number of token ids. The id `vocab_size` is the end symbol.
        positions: "none"; "learned", with a vector for each place of the batch that `init` got, of
            which later places share the last; "rotary"; "alibi"; or "randomised", which is rotary
            with random gaps between the positions in training.
        size: the length of a token's vector.
        layers: how many layers.
        heads: the attention heads of each.
        expansion: the width of the perceptrons, as a multiple of `size`.
        learning_rate: AdamW's highest rate.
        weight_decay: AdamW's decay.
        mixed_precision: whether the layers multiply in bfloat16. Parameters, the residual stream
            and the softmax stay in float32. By default it is on for accelerators alone.
    """

    vocab_size: int
    positions: str = "rotary"
    size: int = 64
    layers: int = 3
    heads: int = 4
    expansion: int = 2
    learning_rate: float = 2e-3
    weight_decay: float = 0.1
    mixed_precision: bool | None = None
    revision: ClassVar[int] = 1

    def __post_init__(self) -> None:
        if self.positions not in POSITIONS:
            raise ValueError(f"positions must be one of {POSITIONS}, not {self.positions!r}")
        if self.size % (2 * self.heads):
            raise ValueError(f"size must be a multiple of twice the heads, not {self.size}")

    @property
    def dtype(self) -> Any:
        """The type in which the layers multiply."""
        is_mixed = self.mixed_precision
        is_mixed = jax.default_backend() != "cpu" if is_mixed is None else is_mixed
        return jnp.bfloat16 if is_mixed else jnp.float32

    def _apply(self, params: Any, tokens: jax.Array, start: Any, memory: _Memory) -> Any:
        decoder = _Decoder(self, len(params.get("places", ())))
        return decoder.apply({"params": params}, tokens, start, memory)

    def _positions(self, present: Bool[jax.Array, "n t"], key: jax.Array | None) -> jax.Array:
        gaps = present.astype(int)
        if self.positions == "randomised" and key is not None:
            noise = jax.random.uniform(key, (present.shape[0], present.shape[1] + 1))
            mean_gap = _WIDEST_MEAN_GAP ** jnp.maximum(1.5 * noise[:, :1] - 0.5, 0)
            gaps *= (1.5 + 2 * (mean_gap - 1) * noise[:, 1:]).astype(int)
        return jnp.cumsum(gaps, axis=1) - 1

    def _sequence(self, batch: Examples, key: jax.Array | None) -> tuple[jax.Array, _Memory]:
        end = jnp.full_like(batch.inputs, self.vocab_size, shape=(batch.inputs.shape[0], 1))
        tokens = jnp.concatenate([batch.inputs, end, batch.outputs], axis=1)
        return jnp.maximum(tokens, 0), _Memory(self._positions(tokens != PAD, key), tokens != PAD)

    def init(self, key: jax.Array, batch: Examples) -> Any:
        """Returns fresh parameters."""
        tokens, memory = self._sequence(batch, None)
        return _Decoder(self, tokens.shape[1]).lazy_init(key, tokens, 0, memory)["params"]

    def _log_chances(
        self, params: Any, batch: Examples, key: jax.Array | None
    ) -> tuple[jax.Array, jax.Array]:
        """Returns the log chance of each output token and of the end, and which of those count."""
        tokens, memory = self._sequence(batch, key)
        logits = self._apply(params, tokens, 0, memory)[0][:, batch.inputs.shape[1] :]
        targets, counted = common.with_end(batch.outputs, self.vocab_size)
        chosen = jax.nn.log_softmax(logits) * jax.nn.one_hot(targets, self.vocab_size + 1)
        return chosen.sum(axis=2) * common.one_or_nan(batch, self.vocab_size)[:, None], counted

    @on_any_mesh(rows=None)
    def loss(self, params: Any, key: jax.Array, batch: Examples) -> Float[jax.Array, ""]:
        """The mean cross-entropy of each output token and of the end symbol."""
        of_targets, counted = self._log_chances(params, batch, key)
        return -of_targets.mean(where=counted)

    @on_any_mesh(rows="batch")
    def log_likelihood(self, params: Any, batch: Examples) -> Float[jax.Array, " n"]:
        """The log probability of each whole output, with its end symbol."""
        of_targets, counted = self._log_chances(params, batch, None)
        return of_targets.sum(axis=1, where=counted)

    @on_any_mesh(rows="inputs")
    def predict(
        self, params: Any, inputs: Int[Array, "n width"], max_length: int
    ) -> Int[jax.Array, "n length"]:
        """Reads the input once, and then decodes greedily from the cached keys and values."""
        valid, (rows, width) = common.within_vocabulary(inputs, self.vocab_size), inputs.shape
        # The outputs are still unknown, but their places are present, for queries that come later.
        blank = common.zeros_beside(inputs, (rows, max_length), int)
        tokens, memory = self._sequence(Examples(inputs, blank), None)
        shape = (*tokens.shape, self.heads, self.size // self.heads)
        empty = common.zeros_beside(inputs, shape, self.dtype)
        memory = memory._replace(layers=[(empty, empty)] * self.layers)
        _, memory = self._apply(params, tokens[:, :width], 0, memory)

        def step(carry: tuple, place: jax.Array) -> tuple[tuple, jax.Array]:
            memory, previous, ended = carry
            logits, memory = self._apply(params, previous[:, None], place, memory)
            token = logits[:, 0].argmax(axis=1).astype(previous.dtype)
            ended |= token == self.vocab_size
            return (memory, token, ended), jnp.where(ended, PAD, token)

        ended = common.zeros_beside(inputs, (rows,), bool)
        carry = (memory, jnp.full_like(ended, self.vocab_size, int), ended)
        outputs = jax.lax.scan(step, carry, width + jnp.arange(max_length))[1]
        return common.mark_invalid(outputs.T, valid)

    def optimizer(self, steps: int) -> optax.GradientTransformation:
        """AdamW, on the schedule that all built-in learners use."""
        return common.scheduled_adamw(steps, self.learning_rate, self.weight_decay)
