"""A stable argsort that is quick on the CPU, where XLA's own is ten or more times slower.

With the key in the high half of a 64-bit integer and the index in the low half, a plain sort of the
integers is a stable argsort. NumPy runs that sort on vector instructions.
"""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.experimental.buffer_callback import buffer_callback

from neural_sort._fast.dispatch import dispatch

_MOST_WITHOUT_NUMPY = 64
"""Shorter sequences stay inside XLA, as JAX's persistent cache keeps no program with a callback."""

# No index repeats, so the scatters here and in the gradients are deterministic on a GPU.
_PERMUTATION: dict[str, Any] = {
    "mode": "promise_in_bounds",
    "unique_indices": True,
    "wrap_negative_indices": False,
}


def _as_int32(keys: jax.Array) -> jax.Array:
    """Returns integers that have the order of the 32-bit `keys`."""
    bits = jax.lax.bitcast_convert_type(keys, jnp.int32)
    if keys.dtype == jnp.uint32:
        return bits ^ np.int32(-(2**31))
    if keys.dtype == jnp.float32:  # A float is a sign bit and then a magnitude.
        return jnp.where(bits < 0, -(bits & 0x7FFFFFFF), bits)
    return bits


def _by_xla(keys: jax.Array) -> list[jax.Array]:
    return [jnp.argsort(keys, stable=True).astype(jnp.int32)]


def _by_packed_sort(keys: jax.Array) -> list[jax.Array]:
    # XLA sorts one integer operand six times as fast as floats with their indices.
    index = jax.lax.broadcasted_iota(jnp.int64, keys.shape, keys.ndim - 1)
    return [jax.lax.sort(keys.astype(jnp.int64) << 32 | index, is_stable=False).astype(jnp.int32)]


def _write_order(_context: Any, order: Any, keys: Any) -> None:
    packed = np.left_shift(np.asarray(keys), 32, dtype=np.int64)
    packed |= np.arange(packed.shape[-1])
    packed.sort()
    np.copyto(np.asarray(order), packed, casting="unsafe")


def _on_one_cpu(keys: jax.Array) -> list[jax.Array]:
    if keys.shape[-1] <= _MOST_WITHOUT_NUMPY:
        return _by_packed_sort(keys)
    # Unlike `pure_callback`, this lends XLA's buffers to NumPy. It starts no JAX transfer, which
    # could wait forever for the thread that runs the callback.
    return [buffer_callback(_write_order, jax.ShapeDtypeStruct(keys.shape, jnp.int32))(keys)]


_argsort = dispatch(
    "argsort", lambda _: [jnp.int32], default=_by_xla, one_cpu=_on_one_cpu, exported=_by_packed_sort
)


def argsort(keys: jax.Array) -> jax.Array:
    """Returns the indices that sort one sequence. NaN keys go to either end."""
    keys = jax.lax.stop_gradient(keys)
    return (_argsort.bind(_as_int32(keys)) if keys.dtype.itemsize == 4 else _by_xla(keys))[0]


def take(values: jax.Array, order: jax.Array) -> jax.Array:
    """Returns `values[order]`, for an `order` that has each index once."""
    return values.at[order].get(**_PERMUTATION)


def put_back(values: jax.Array, order: jax.Array) -> jax.Array:
    """Undoes `take`."""
    return jnp.zeros_like(values).at[order].set(values, **_PERMUTATION)
