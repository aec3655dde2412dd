"""What the built-in learners share: checks of token ids, the end symbol, and the optimiser."""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jaxtyping import Bool, Float, Int

from parametric_aug.examples import INVALID, PAD, Examples
from parametric_aug.meshes import Array

MAX_ONE_HOT = 256
"""Up to this vocabulary, embedding is a product, whose gradient is faster than a lookup's."""


def within_vocabulary(tokens: Int[Array, "n width"], vocab_size: int) -> Bool[Array, " n"]:
    """Tells which rows hold only ids of the vocabulary and padding.

    Raises:
        ValueError: some row does not. Under `jit` the ids are unknown, so nothing is raised.
    """
    traced = isinstance(tokens, jax.core.Tracer)
    tokens = tokens if traced else np.asarray(tokens)
    valid: Any = (tokens >= PAD) & (tokens < vocab_size)
    if not traced and not valid.all():
        raise ValueError(
            f"token id {tokens[~valid][0]} is outside the vocabulary of ids 0 to {vocab_size - 1}"
        )
    return valid.all(axis=1)


def mark_invalid(
    outputs: Int[jax.Array, "n length"], valid: Bool[Array, " n"]
) -> Int[jax.Array, "n length"]:
    """Fills the rows that are not `valid` with `INVALID`."""
    return jnp.where(valid[:, None], outputs, INVALID)


def one_or_nan(batch: Examples, vocab_size: int) -> Float[jax.Array, " n"]:
    """A factor that makes an example's loss and gradient NaN if it has an id out of range."""
    inputs, outputs = (within_vocabulary(part, vocab_size) for part in batch)
    return jnp.where(inputs & outputs, 1.0, jnp.nan)


def with_end(
    tokens: Int[Array, "n width"], end: int
) -> tuple[Int[jax.Array, "n width+1"], Bool[jax.Array, "n width+1"]]:
    """Returns the rows filled up with the symbol `end`, and a mask that stops after its first."""
    longer = jnp.pad(tokens, ((0, 0), (0, 1)), constant_values=PAD)
    counted = jnp.pad(tokens != PAD, ((0, 0), (1, 0)), constant_values=True)
    return jnp.where(longer == PAD, end, longer), counted


def zeros_beside(tokens: Array, shape: tuple[int, ...], dtype: type = float) -> jax.Array:
    """Returns zeros to start a scan over `tokens`.

    `shard_map` refuses a scan that starts alike on all devices and then differs between them.
    These zeros count as differing wherever `tokens` does.
    """
    return jnp.zeros_like(tokens, dtype, shape)


def scheduled_adamw(steps: int, rate: float, weight_decay: float) -> optax.GradientTransformation:
    """Clipped AdamW. The rate rises for 5% of the steps, and falls to 0 over the second half."""
    rise = optax.linear_schedule(0, rate, max(1, steps // 20))
    fall = optax.linear_schedule(rate, 0, max(1, steps // 2))
    schedule = optax.join_schedules([rise, fall], [steps - steps // 2])
    adam = optax.adamw(schedule, b2=0.95, weight_decay=weight_decay)
    return optax.chain(optax.clip_by_global_norm(1.0), adam)
