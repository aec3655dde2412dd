"""One LSTM layer over a whole sequence, with a hand-written backward pass.

Autodiff would add to the recurrent weights' gradient at every step. Here the backward scan
yields only the gates' gradients, and the weights' gradient is one product after it.
"""

from typing import TypeAlias

import jax
import jax.numpy as jnp

State: TypeAlias = tuple[jax.Array, jax.Array]
"""The hidden state and the cell state, each `float[batch, size]`."""


def _weight_gradient(inputs: jax.Array, d_outputs: jax.Array) -> jax.Array:
    # The barrier makes XLA transpose the narrow operand. Left alone, it transposes the wide one.
    transposed = jax.lax.optimization_barrier(inputs.reshape(-1, inputs.shape[-1]).T)
    return transposed @ d_outputs.reshape(-1, d_outputs.shape[-1])


@jax.custom_vjp
def project(inputs: jax.Array, weights: jax.Array) -> jax.Array:
    """Returns `inputs @ weights`."""
    return inputs @ weights


project.defvjp(
    lambda inputs, weights: (inputs @ weights, (inputs, weights)),
    lambda saved, d_outputs: (d_outputs @ saved[1].T, _weight_gradient(saved[0], d_outputs)),
)


def _activate(gates: jax.Array) -> jax.Array:
    # sigmoid(x) = (1 + tanh(x / 2)) / 2, so one tanh serves all four gates.
    size = gates.shape[-1] // 4
    scale = jnp.repeat(jnp.array([0.5, 0.5, 1.0, 0.5], gates.dtype), size)[None]
    return jnp.tanh(gates * scale) * scale + (1 - scale)


def _forward(
    weights: jax.Array, drive: jax.Array, active: jax.Array, state: State
) -> tuple[tuple[jax.Array, State], tuple[jax.Array, ...]]:
    def step(state: State, inputs: tuple[jax.Array, jax.Array]) -> tuple[State, tuple]:
        (hidden, cell), (drive, active) = state, inputs
        gates = _activate(drive + hidden @ weights)
        write, forget, candidate, read = jnp.split(gates, 4, axis=-1)
        new_cell = jnp.where(active[:, None], forget * cell + write * candidate, cell)
        new_hidden = jnp.where(active[:, None], read * jnp.tanh(new_cell), hidden)
        return (new_hidden, new_cell), (new_hidden, cell, gates)

    final, (hiddens, cells, gates) = jax.lax.scan(step, state, (drive, active))
    return (hiddens, final), (weights, active, state[0], hiddens, cells, gates)


def _backward(saved: tuple[jax.Array, ...], cotangents: tuple[jax.Array, State]) -> tuple:
    weights, active, first_hidden, hiddens, cells, gates = saved
    d_hiddens, d_final = cotangents
    transposed = weights.T

    def step(d_state: State, inputs: tuple[jax.Array, ...]) -> tuple[State, jax.Array]:
        d_output, active, cell, gates = inputs
        active = active[:, None]
        write, forget, candidate, read = jnp.split(gates, 4, axis=-1)
        squashed = jnp.tanh(forget * cell + write * candidate)
        d_hidden = d_state[0] + d_output
        d_cell = d_state[1] + d_hidden * read * (1 - squashed**2)
        parts = [
            d_cell * candidate * write * (1 - write),
            d_cell * cell * forget * (1 - forget),
            d_cell * write * (1 - candidate**2),
            d_hidden * squashed * read * (1 - read),
        ]
        d_gates = jnp.concatenate([jnp.where(active, part, 0) for part in parts], axis=-1)
        d_before = (
            jnp.where(active, d_gates @ transposed, d_hidden),
            jnp.where(active, d_cell * forget, d_state[1]),
        )
        return d_before, d_gates

    d_state, d_drive = jax.lax.scan(step, d_final, (d_hiddens, active, cells, gates), reverse=True)
    before = jnp.concatenate([first_hidden[None], hiddens[:-1]])
    return _weight_gradient(before, d_drive), d_drive, None, d_state


@jax.custom_vjp
def lstm_layer(
    weights: jax.Array, drive: jax.Array, active: jax.Array, state: State
) -> tuple[jax.Array, State]:
    """Runs an LSTM whose input products are already done.

    Args:
        weights: recurrent weights, `float[size, 4 * size]`, in gate order i, f, g, o.
        drive: input product plus bias, `float[time, batch, 4 * size]`.
        active: `bool[time, batch]`. Where false, the state passes through unchanged.
        state: the state before the first step.

    Returns:
        The hidden states, `float[time, batch, size]`, and the final state.
    """
    return _forward(weights, drive, active, state)[0]


lstm_layer.defvjp(_forward, _backward)
