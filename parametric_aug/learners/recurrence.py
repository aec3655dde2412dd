"""One LSTM layer over a whole sequence, with a derivative that transposes into a fast gradient.

Plain autodiff would add to the recurrent weights' gradient at every step. Here the weights' tangent
enters as one product before the scan, so their gradient is one product after the backward scan.
The rule is a `custom_jvp`, so forward mode and higher derivatives work too.
"""

import functools
from typing import TypeAlias

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Bool, Float, Int

from parametric_aug.learners.ragged import on_leading_rows
from parametric_aug.meshes import Array, may_be_split

State: TypeAlias = tuple[Float[Array, "batch size"], Float[Array, "batch size"]]
"""The hidden state and the cell state."""

_STRETCHES = 3
"""A product over all steps is cut into this many, so that the later ones can leave rows out."""


def project(
    inputs: Float[Array, "*rows a"], weights: Float[Array, "a b"]
) -> Float[jax.Array, "*rows b"]:
    """Returns `inputs @ weights`, as a product of two matrices."""
    if may_be_split(inputs):  # Merging the rows' axes would gather the batch.
        return jnp.einsum("...a,ab->...b", inputs, weights)
    product = jnp.matmul(inputs.reshape(-1, inputs.shape[-1]), weights)
    return product.reshape(*inputs.shape[:-1], weights.shape[-1])


def project_steps(
    inputs: Float[Array, "time batch a"],
    weights: Float[Array, "a b"],
    quarters: Int[Array, " time"] | None,
) -> Float[jax.Array, "time batch b"]:
    """Returns `inputs @ weights`, but may give 0 for rows past the `ragged.last_quarters`."""
    if quarters is None:
        return project(inputs, weights)
    first, *later = jnp.array_split(inputs, _STRETCHES)
    pairs = zip(later, jnp.array_split(quarters, _STRETCHES)[1:], strict=True)
    products = [on_leading_rows(project, part, weights, used.max()) for part, used in pairs]
    return jnp.concatenate([project(first, weights), *products])


def activate(gates: Float[jax.Array, "batch gates"]) -> Float[jax.Array, "batch gates"]:
    """Applies sigmoid to the gates i, f and o, and tanh to the candidate g."""
    # sigmoid(x) = (1 + tanh(x / 2)) / 2, so one tanh serves all four.
    scale = np.repeat(np.array([0.5, 0.5, 1.0, 0.5], gates.dtype), gates.shape[-1] // 4)[None]
    return jnp.tanh(gates * scale) * scale + (1 - scale)


def _forward(
    weights: Array, drive: Array, active: Array, state: State, quarters: Array | None
) -> tuple[State, tuple[jax.Array, ...]]:
    def step(state: State, inputs: tuple) -> tuple[State, tuple]:
        (hidden, cell), (drive, active, quarter) = state, inputs
        gates = activate(on_leading_rows(jnp.matmul, hidden, weights, quarter) + drive)
        write, forget, candidate, read = jnp.split(gates, 4, axis=-1)
        new_cell = jnp.where(active[:, None], forget * cell + write * candidate, cell)
        new_hidden = jnp.where(active[:, None], read * jnp.tanh(new_cell), hidden)
        return (new_hidden, new_cell), (new_hidden, cell, gates)

    return jax.lax.scan(step, state, (drive, active, quarters))


@jax.custom_jvp
def lstm_layer(
    weights: Float[Array, "size gates"],
    drive: Float[Array, "time batch gates"],
    active: Bool[Array, "time batch"],
    state: State,
    quarters: Int[Array, " time"] | None = None,
) -> tuple[Float[jax.Array, "time batch size"], State]:
    """Runs an LSTM whose input products are already done.

    Args:
        weights: the recurrent weights of the four gates, in the order i, f, g, o.
        drive: the input product plus the bias.
        active: where false, the state passes through unchanged.
        state: the state before the first step.
        quarters: `ragged.last_quarters(active)`, to save the work on rows that have ended.

    Returns:
        The hidden state after each step, and the final state.
    """
    final, (hiddens, _, _) = _forward(weights, drive, active, state, quarters)
    return hiddens, final


@lstm_layer.defjvp
def _lstm_layer_jvp(primals: tuple, tangents: tuple) -> tuple[tuple, tuple]:
    (weights, _, active, state, quarters), (d_weights, d_drive, _, d_state, _) = primals, tangents
    final, (hiddens, cells, gates) = _forward(*primals)
    # The backward scan multiplies by the transposed weights, so they are transposed once, here.
    transposed = jax.lax.optimization_barrier(weights.T)
    by_transposed = functools.partial(jnp.einsum, "bh,gh->bg")
    # Inside the backward scan, XLA's CPU code would take this tanh one number at a time.
    all_squashed = jnp.tanh(jnp.concatenate([cells[1:], final[1][None]]))

    # Without the checkpoint, JAX would compute every slope ahead of the scan and store it.
    @functools.partial(jax.checkpoint, prevent_cse=False)
    def step(d_state: State, inputs: tuple) -> tuple[State, jax.Array]:
        (d_hidden, d_cell), (d_drive, active, cell, gates, squashed, quarter) = d_state, inputs
        write, forget, candidate, read = jnp.split(gates, 4, axis=-1)
        d_gates = d_drive + on_leading_rows(by_transposed, d_hidden, transposed, quarter)
        d_write, d_forget, d_candidate, d_read = jnp.split(d_gates, 4, axis=-1)
        d_new_cell = (
            d_cell * forget
            + d_write * (candidate * write * (1 - write))
            + d_forget * (cell * forget * (1 - forget))
            + d_candidate * (write * (1 - candidate**2))
        )
        d_new_hidden = d_new_cell * (read * (1 - squashed**2))
        d_new_hidden += d_read * (squashed * read * (1 - read))
        d_hidden = jnp.where(active[:, None], d_new_hidden, d_hidden)
        return (d_hidden, jnp.where(active[:, None], d_new_cell, d_cell)), d_hidden

    before = jnp.concatenate([state[0][None], hiddens[:-1]])
    d_drive += project_steps(before, d_weights, quarters)
    steps = (d_drive, active, cells, gates, all_squashed, quarters)
    d_final, d_hiddens = jax.lax.scan(step, d_state, steps)
    return (hiddens, final), (d_hiddens, d_final)
