"""`GRIDS`: primitives on lists of lists, for tasks whose inputs or outputs are such lists."""

from collections.abc import Collection, Sequence

from parametric_aug.synthesis.dsl import DSL, Subject
from parametric_aug.synthesis.primitives import primitive
from parametric_aug.values.types import A, Type


@primitive(bits=2)
def transpose(rows: Sequence[Sequence[A]]) -> Sequence[Sequence[A]]:
    return [list(column) for column in zip(*rows, strict=True)]


transpose.inverse(transpose.function)


class _Grids(Subject):
    def joins(self, types: Collection[Type]) -> bool:
        return any(type_.depth > 1 for type_ in types)


GRIDS = DSL((transpose,), subject=_Grids())
