"""Control over XLA's fusion of operations on the CPU."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp


def unfused(compute: Callable[..., jax.Array], *arguments: Any) -> jax.Array:
    """Returns `compute(*arguments)`, written to memory once.

    XLA likes to repeat a gather or a transposition inside each loop that reads its result, which
    works out an index for every element. It cannot do so across a branch, and this one is always
    taken. A plain `optimization_barrier` is removed before fusion.
    """
    taken = jax.lax.optimization_barrier(True)
    return jax.lax.cond(taken, compute, lambda *a: jnp.zeros_like(compute(*a)), *arguments)
