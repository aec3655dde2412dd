"""`LISTS`: the DSL for functions from a list of tokens to a list of tokens."""

import json
from importlib import resources

from parametric_aug.theory.core.dsl import DSL
from parametric_aug.theory.core.primitives import Primitive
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
_MEMBERS = (p for module in _MODULES for p in vars(module).values() if isinstance(p, Primitive))
_WEIGHTS = json.loads(resources.files(__package__).joinpath("lists.json").read_text("utf-8"))

LISTS = DSL(tuple(dict.fromkeys(_MEMBERS)), **_WEIGHTS)
"""Its weights are written by `python -m benchmarks.fit_prior`."""
