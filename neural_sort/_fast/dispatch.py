"""Lets a function of one sequence have a second implementation for a single CPU.

What is fastest there, a sequential loop or a call to NumPy, is slow on an accelerator, cannot be
split between devices, and in NumPy's case cannot be exported. Tracing does not know where a program
will run, so the function becomes a JAX primitive, and the choice is made when it is lowered.
"""

from collections.abc import Callable, Sequence
from typing import Any

import jax
import jax.numpy as jnp
from jax.extend.core import Primitive
from jax.interpreters import batching, mlir
from jax.typing import DTypeLike

RowFunction = Callable[..., Sequence[jax.Array]]
"""Maps arrays of one shape to arrays of that shape. Each row along the last axis is independent."""


def dispatch(
    name: str,
    dtypes: Callable[..., Sequence[DTypeLike]],
    *,
    default: RowFunction,
    one_cpu: RowFunction,
    exported: RowFunction | None = None,
) -> Primitive:
    """Returns a primitive that supports `vmap` and sharding. It has no derivative of its own.

    Args:
        name: what a jaxpr calls it.
        dtypes: gives the results' dtypes from those of the arguments.
        default: the implementation for accelerators, and for several devices.
        one_cpu: the implementation for a single CPU. It may use 64-bit types.
        exported: takes the place of `one_cpu` under `jax.export`, if that calls the host.
    """
    primitive = Primitive(name)
    primitive.multiple_results = True

    def result_types(*arrays: Any) -> list[Any]:
        wanted = dtypes(*(array.dtype for array in arrays))
        return [arrays[0].update(dtype=jnp.dtype(dtype), weak_type=False) for dtype in wanted]

    def batched(axis: Any, arrays: Sequence[jax.Array], axes: Sequence[int | None]) -> tuple:
        if all(mapped is None for mapped in axes):
            results = primitive.bind(*arrays)
            return results, [None] * len(results)
        results = primitive.bind(
            *(
                batching.bdim_at_front(array, mapped, axis.size, axis.explicit_mesh_axis)
                for array, mapped in zip(arrays, axes, strict=True)
            )
        )
        return results, [0] * len(results)

    def lower_for_cpu(context: Any, *arrays: Any) -> Any:
        # JAX cannot mix symbolic sizes with a loop whose counter has 64 bits.
        is_symbolic = any(map(jax.export.is_symbolic_dim, context.avals_in[0].shape))
        # An export for several platforms is partly lowered after `enable_x64` below has ended.
        is_shared = len(context.module_context.platforms) > 1
        if is_shared or not _is_on_one_device(context) or (is_symbolic and not exported):
            return mlir.lower_fun(default)(context, *arrays)
        with jax.enable_x64():
            chosen = exported if exported and context.is_forward_compat() else one_cpu
            return mlir.lower_fun(chosen)(context, *arrays)

    primitive.def_impl(default)
    primitive.def_abstract_eval(result_types)
    batching.fancy_primitive_batchers[primitive] = batched
    mlir.register_lowering(primitive, mlir.lower_fun(default))
    mlir.register_lowering(primitive, lower_for_cpu, platform="cpu")
    return primitive


def bind(primitive: Primitive, *arrays: jax.Array) -> Sequence[jax.Array]:
    """Applies a primitive to arrays of one dtype, whose types may differ in their sharding."""
    # Results take their type from the first array. Adding the others' zeros marks each array as
    # sharded, or as varying under `shard_map`, wherever any of them is.
    zeros = sum(jnp.zeros_like(array) for array in arrays)
    return primitive.bind(*(array + zeros for array in arrays))


def _is_on_one_device(context: Any) -> bool:
    devices = context.module_context.axis_context
    alone = isinstance(devices, mlir.ShardingContext) and devices.num_devices == 1
    return alone and not any(any(array.sharding.spec) for array in context.avals_in)
