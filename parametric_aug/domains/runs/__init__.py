"""`RUNS`: the DSL for functions of a row that holds objects on a background."""

from collections.abc import Collection

from parametric_aug.domains import concatenation, itemwise, logic, sequences
from parametric_aug.domains.runs import drawing, objects
from parametric_aug.domains.runs.constants import RowConstants, are_rows
from parametric_aug.synthesis.dsl import DSL, Subject, primitives_of, read_weights
from parametric_aug.values.noise import Dataset
from parametric_aug.values.types import Type

__all__ = ["RUNS", "are_rows"]

_FROM_LISTS = (
    *(sequences.first, sequences.last, sequences.item, sequences.look_up),
    *(concatenation.single, itemwise.map_, itemwise.filter_),
    *(logic.equal, logic.less, logic.is_odd, logic.if_),
)


class _Rows(Subject):
    def covers(self, data: Dataset) -> bool:
        return data.kinds.are_tokens

    def promise(self, data: Dataset) -> float:
        """Lists with a background and long runs are mostly rows. Other lists have no objects."""
        return 8.0 if are_rows(data.pairs) else 0.0

    def joins(self, types: Collection[Type]) -> bool:
        return False


RUNS = DSL(
    primitives_of(objects, drawing) + _FROM_LISTS,
    **read_weights(__name__, "runs.json"),
    constants=RowConstants,
    subject=_Rows(),
)
"""Its weights are written by `python -m benchmarks.fit_prior --domain=runs`."""
