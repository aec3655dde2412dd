"""`LISTS`: lists of any type, integers and tests. It has a part in every task but those on text."""

from parametric_aug.domains import (
    arithmetic,
    concatenation,
    itemwise,
    logic,
    nesting,
    recurrences,
    sequences,
)
from parametric_aug.domains.tokens import TokenConstants
from parametric_aug.synthesis.dsl import DSL, Subject, primitives_of, read_weights
from parametric_aug.values.noise import Dataset

_MODULES = (sequences, concatenation, itemwise, nesting, recurrences, arithmetic, logic)


class _Lists(Subject):
    def covers(self, data: Dataset) -> bool:
        return data.kinds.are_tokens


LISTS = DSL(
    primitives_of(*_MODULES),
    **read_weights(str(__package__), "lists.json"),
    constants=TokenConstants,
    subject=_Lists(),
)
"""Its weights are written by `python -m benchmarks.fit_prior`."""
