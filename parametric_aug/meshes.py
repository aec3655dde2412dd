"""Lets a function take a batch that is split over the axes of a device mesh."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar, cast

import jax
import numpy as np

Array: TypeAlias = jax.Array | np.ndarray
"""An array on a device or on the host."""

_Function = TypeVar("_Function", bound=Callable[..., Any])


def may_be_split(array: Any) -> bool:
    """Whether the array is on a mesh of several devices, and not inside `shard_map`."""
    meshes = jax.typeof(array).sharding.mesh, jax.sharding.get_abstract_mesh()
    return any(mesh.size > 1 and not mesh.are_all_axes_manual for mesh in meshes)


def on_any_mesh(rows: str | None) -> Callable[[_Function], _Function]:
    """Runs a function with Explicit mesh axes turned to Auto, on which JAX refuses no operation.

    Args:
        rows: the argument whose rows the result has, or None if each device gets the whole result.
    """

    def decorate(function: _Function) -> _Function:
        signature = inspect.signature(function)

        @functools.wraps(function)
        def wrapped(*args: Any, **kwargs: Any) -> Any:
            leaves, structure = jax.tree.flatten((args, kwargs))
            arrays = {i: leaf for i, leaf in enumerate(leaves) if isinstance(leaf, jax.Array)}
            meshes = (jax.typeof(array).sharding.mesh for array in arrays.values())
            if (mesh := next((mesh for mesh in meshes if mesh.explicit_axes), None)) is None:
                return function(*args, **kwargs)
            split: tuple = ()
            if rows:
                first = jax.tree.leaves(signature.bind(*args, **kwargs).arguments[rows])[0]
                split = tuple(jax.typeof(first).sharding.spec)[:1]

            def call(arrays: dict[int, jax.Array]) -> Any:
                filled = [arrays.get(i, leaf) for i, leaf in enumerate(leaves)]
                args, kwargs = jax.tree.unflatten(structure, filled)
                return function(*args, **kwargs)

            sharding = jax.NamedSharding(mesh, jax.P(*split))
            return jax.sharding.auto_axes(call, axes=mesh.explicit_axes, out_sharding=sharding)(
                arrays
            )

        return cast(_Function, wrapped)

    return decorate
