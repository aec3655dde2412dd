"""Calls any function of `neural_sort` on a batch, for the tests that cover them all."""

import functools
import inspect

import jax
import jax.numpy as jnp

import neural_sort

FUNCTIONS = [
    name
    for name in neural_sort.__all__
    if inspect.isfunction(getattr(neural_sort, name)) and name not in ("levenshtein", "pure_rule")
]


def value_and_gradient(name, keys, labels, where=None, with_matrix=False):
    """`where` is for every row alike. `with_matrix` makes a sort return its permutation matrix."""
    function = getattr(neural_sort, name)
    parameters = inspect.signature(function).parameters

    def call(keys):
        if "compare" in parameters:
            payload = jnp.eye(keys.shape[1]) if with_matrix else None
            sort = functools.partial(function, jnp.subtract, payload=payload, where=where)
            result = jax.vmap(sort)(keys)
            return result.payload if with_matrix else result.items
        given = {"targets": labels, "labels": labels, "k": 2, "q": 0.3}
        result = function(keys, where=where, **{p: given[p] for p in given if p in parameters})
        return result.items if isinstance(result, neural_sort.Sorted) else result

    value, pull = jax.vjp(call, keys)
    return value, pull(jnp.sin(value))[0]
