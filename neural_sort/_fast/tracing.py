"""Lets calls outside `jit` share a compiled sort, whatever Python function `compare` is.

`jit` tells functions apart by identity. It would compile again for each new lambda, and would miss
a change in an array that a function reads. So `compare` is traced on every call, which is cheap.
The arrays that it reads become arguments, and its operations become the key of `jit`'s cache.
"""

import dataclasses
from collections.abc import Callable, Hashable, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.extend import core


class _NotComparableError(Exception):
    """A traced function has a part whose behaviour we cannot read."""


def _describe(part: Any) -> Hashable:
    """Returns a value that is equal for two traces only if they compute the same."""
    if isinstance(part, core.ClosedJaxpr) and part.jaxpr is not part:
        return _describe(part.jaxpr), _describe(part.consts)
    if isinstance(part, core.Jaxpr):
        return _describe_jaxpr(part), _describe(getattr(part, "consts", ()))
    if isinstance(part, tuple | list):
        return tuple(map(_describe, part))
    if isinstance(part, jax.core.Tracer):
        raise _NotComparableError
    if isinstance(part, np.ndarray | jax.Array):
        return part.dtype, part.shape, np.asarray(part).tobytes()
    return part


def _describe_jaxpr(jaxpr: core.Jaxpr) -> Hashable:
    numbers: dict[core.Var, int] = {}

    def atoms(variables: Sequence[Any]) -> Hashable:
        return tuple(
            (
                v.aval,
                np.asarray(v.val).tobytes()
                if isinstance(v, core.Literal)
                else numbers.setdefault(v, len(numbers)),
            )
            for v in variables
        )

    def equation(eqn: core.JaxprEqn) -> Hashable:
        params = dict(eqn.params)
        if eqn.primitive is core.primitives.custom_jvp_call_p:
            # The rule is Python code. `_derivative` shows what it does.
            params = {"call_jaxpr": params["call_jaxpr"]}
        elif eqn.primitive.name.startswith("custom_") or "callback" in eqn.primitive.name:
            raise _NotComparableError
        return eqn.primitive, atoms(eqn.invars), atoms(eqn.outvars), _describe(list(params.items()))

    if jaxpr.effects:
        raise _NotComparableError
    inputs = atoms([*jaxpr.constvars, *jaxpr.invars])
    return inputs, tuple(map(equation, jaxpr.eqns)), atoms(jaxpr.outvars)


def _derivative(jaxpr: core.Jaxpr, arrays: Sequence[Any]) -> core.ClosedJaxpr:
    """Traces the derivative in all of the jaxpr's constants and inputs, which are `arrays`."""

    def run(*values: jax.Array) -> list:
        return jax.core.eval_jaxpr(jaxpr, values[:-2], *values[-2:])

    types = [jax.typeof(array).to_tangent_aval() for array in arrays]
    return jax.make_jaxpr(lambda *both: jax.jvp(run, *both))(list(arrays), types)


@dataclasses.dataclass(frozen=True)
class _Traces:
    description: Hashable
    jaxprs: dict[np.dtype, core.Jaxpr] = dataclasses.field(compare=False)

    def __call__(self, arrays: dict[str, list], a: jax.Array, b: jax.Array) -> jax.Array:
        return jax.core.eval_jaxpr(self.jaxprs[a.dtype], arrays[a.dtype.name], a, b)[0]


def as_argument(
    compare: Callable[[jax.Array, jax.Array], Any],
    shape: tuple[int, ...],
    dtypes: Sequence[np.dtype],
) -> tuple[jax.tree_util.Partial, bool]:
    """Returns `compare` as a pytree, and whether `jit` can tell it from other functions.

    Args:
        compare: a function of two items.
        shape: the shape of an item.
        dtypes: each dtype that items will have.
    """
    jaxprs, arrays = {}, {}
    for dtype in dict.fromkeys(dtypes):
        item = jax.ShapeDtypeStruct(shape, dtype)
        traced = jax.make_jaxpr(lambda a, b: jnp.asarray(compare(a, b)))(item, item)
        jaxprs[dtype], arrays[dtype.name] = traced.jaxpr, list(traced.consts)
    try:
        description = tuple(map(_describe_jaxpr, jaxprs.values()))
        if "custom_jvp" in str(traced):
            description += (_describe(_derivative(traced.jaxpr, [*traced.consts, item, item])),)
    except _NotComparableError:
        description = ()
    return jax.tree_util.Partial(_Traces(description, jaxprs), arrays), bool(description)
