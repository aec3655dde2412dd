"""Matrix products that leave out the sequences of a batch that have already ended.

With the longest sequences first, those still running at any step are the leading rows. A product
is compiled for each quarter of the batch, and a step picks the smallest that covers them. Only the
CPU does this: an accelerator would wait longer for the choice than for the whole product.
"""

import functools
from collections.abc import Callable

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Bool, Float, Int

from parametric_aug.meshes import Array

_QUARTERS = 4
_LEAST_SIZE = 16
"""With fewer steps or rows than this, the extra products cost more to compile than they save."""


def repays(steps: int, batch: int) -> bool:
    """Tells whether a batch of this shape is large enough to leave rows out of."""
    return not jax.export.is_symbolic_dim(batch) and min(steps, batch) >= _LEAST_SIZE


def _heights(batch: int) -> list[int]:
    return [-(-batch * (quarter + 1) // _QUARTERS) for quarter in range(_QUARTERS)]


@jax.custom_batching.custom_vmap
def _last_quarters(active: Array) -> jax.Array:
    batch = active.shape[1]
    quarter = np.searchsorted(_heights(batch), np.arange(batch), side="right")
    return jnp.where(active, quarter[None], 0).max(axis=1)


@_last_quarters.def_vmap
def _whole_batch(size: int, batched: list[bool], active: Array) -> tuple[jax.Array, bool]:
    # A choice that varied along a `vmap` would make JAX compute all four products.
    return jnp.full(active.shape[-2], _QUARTERS - 1), False


def last_quarters(active: Bool[Array, "time batch"]) -> Int[jax.Array, " time"]:
    """Returns, for each step, the last quarter of the batch that has an active row."""
    return _last_quarters(active)


def on_leading_rows(
    product: Callable[[Array, Array], jax.Array],
    inputs: Float[Array, "*steps batch a"],
    weights: Float[Array, "_ _"],
    last_quarter: Int[Array, ""] | None,
) -> Float[jax.Array, "*steps batch b"]:
    """Returns `product(inputs, weights)`. Rows after `last_quarter` may be left at 0."""
    if last_quarter is None:
        return product(inputs, weights)
    batch = inputs.shape[-2]

    def of_height(height: int, inputs: Array, weights: Array) -> jax.Array:
        padding = [(0, 0)] * (inputs.ndim - 2) + [(0, batch - height), (0, 0)]
        return jnp.pad(product(inputs[..., :height, :], weights), padding)

    # Without the checkpoints, a gradient would store the slices of all four branches.
    branches = [
        jax.checkpoint(functools.partial(of_height, height), prevent_cse=False)
        for height in _heights(batch)
    ]
    on_cpu = functools.partial(jax.lax.switch, last_quarter, branches)
    return jax.lax.platform_dependent(inputs, weights, cpu=on_cpu, default=product)
