"""`LISTS`: the DSL for functions from a list of tokens to a list of tokens."""

from parametric_aug.theory.core.dsl import DSL, primitives_of, read_weights
from parametric_aug.theory.domains import (
    arithmetic,
    concatenation,
    itemwise,
    logic,
    nesting,
    recurrences,
    sequences,
)

_MODULES = (sequences, concatenation, itemwise, nesting, recurrences, arithmetic, logic)

LISTS = DSL(primitives_of(*_MODULES), **read_weights(str(__package__), "lists.json"))
"""Its weights are written by `python -m benchmarks.fit_prior`."""
