"""Lets a learner take a batch that is split over the axes of a device mesh."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, TypeVar, cast

import jax

_Method = TypeVar("_Method", bound=Callable[..., Any])


def may_be_split(array: Any) -> bool:
    """Whether the array is on a mesh of several devices, and not inside `shard_map`."""
    meshes = jax.typeof(array).sharding.mesh, jax.sharding.get_abstract_mesh()
    return any(mesh.size > 1 and not mesh.are_all_axes_manual for mesh in meshes)


def on_any_mesh(rows: str | None) -> Callable[[_Method], _Method]:
    """Runs a method with Explicit mesh axes turned to Auto, on which JAX refuses no operation.

    Args:
        rows: the argument whose rows the result has, or None if the result is a scalar.
    """

    def decorate(method: _Method) -> _Method:
        names = list(inspect.signature(method).parameters)[1:]

        @functools.wraps(method)
        def wrapped(self: Any, *args: Any, **kwargs: Any) -> Any:
            given = dict(zip(names, args, strict=False)) | kwargs
            arrays = {name: value for name, value in given.items() if name != "max_length"}
            shardings = [
                jax.typeof(x).sharding for x in jax.tree.leaves([given.get(rows or ""), arrays])
            ]
            found = next((each for each in shardings if each.mesh.explicit_axes), None)
            if found is None:
                return method(self, *args, **kwargs)
            split = tuple(shardings[0].spec)[:1] if rows else ()
            return jax.sharding.auto_axes(
                lambda arrays: method(self, **given | arrays),
                axes=found.mesh.explicit_axes,
                out_sharding=found.update(spec=jax.P(*split)),
            )(arrays)

        return cast(_Method, wrapped)

    return decorate
