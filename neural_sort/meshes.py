"""Batches that are split over the axes of a device mesh.

On Explicit axes an array's type says how it is split, and JAX refuses many gathers, reshapes and
selections under `vmap`. So our functions turn those axes to Auto while they run. The compiler then
splits the work, and needs no communication for rows that are independent.
"""

import functools
import operator
from collections.abc import Callable
from typing import Any

import jax


def may_be_split(array: jax.Array) -> bool:
    """Whether the array is on a mesh of several devices, and not inside `shard_map`."""
    meshes = jax.typeof(array).sharding.mesh, jax.sharding.get_abstract_mesh()
    return any(mesh.size > 1 and not mesh.are_all_axes_manual for mesh in meshes)


def explicit_sharding(arrays: Any, batch_axes: int = 0) -> jax.NamedSharding | None:
    """Returns how the arrays' leading axes are split, or None if they are on no Explicit axes."""
    shardings = [jax.typeof(leaf).sharding for leaf in jax.tree.leaves(arrays)]
    explicit = [sharding for sharding in shardings if sharding.mesh.explicit_axes]
    if not explicit:
        return None
    first = max(explicit, key=lambda sharding: any(tuple(sharding.spec)[:batch_axes]))
    return first.update(spec=jax.P(*tuple(first.spec)[:batch_axes]))


def on_auto_axes(
    function: Callable[..., Any], sharding: jax.NamedSharding | None
) -> Callable[..., Any]:
    """Runs a function that closes over no array on Auto axes. Its results get `sharding`."""
    if sharding is None:
        return function
    return jax.sharding.auto_axes(function, axes=sharding.mesh.explicit_axes, out_sharding=sharding)


def back_on_explicit_axes(
    function: Callable[..., Any], sharding: jax.NamedSharding | None
) -> Callable[..., Any]:
    """Lets a `Partial` that was traced on Explicit axes be called inside `on_auto_axes`."""
    if sharding is None:
        return function
    axes = sharding.mesh.explicit_axes
    call = jax.sharding.explicit_axes(operator.call, axes=axes, in_sharding=jax.P())
    return functools.partial(call, function)
