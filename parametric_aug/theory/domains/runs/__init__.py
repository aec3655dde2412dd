"""`RUNS`: the DSL for functions of a row that holds objects on a background."""

from parametric_aug.theory.core.dsl import DSL, primitives_of, read_weights
from parametric_aug.theory.domains import arithmetic, concatenation, itemwise, logic, sequences
from parametric_aug.theory.domains.runs import drawing, objects
from parametric_aug.theory.domains.runs.constants import RowConstants, are_rows

__all__ = ["RUNS", "are_rows"]

_FROM_LISTS = (
    *(sequences.first, sequences.last, sequences.item, sequences.length, sequences.look_up),
    *(sequences.every, sequences.drop, sequences.drop_last, sequences.without),
    *(concatenation.single, itemwise.map_, itemwise.filter_, arithmetic.add, arithmetic.subtract),
    *(logic.equal, logic.less, logic.is_even, logic.is_odd, logic.not_, logic.if_),
)

_RATES = {
    # One row shows a rule at work on many pixels, so three examples say more than three lists do.
    "few_examples": 0.08,
    "beyond": 0.0,
    "far_beyond": 0.0,
}

RUNS = DSL(
    primitives_of(objects, drawing) + _FROM_LISTS,
    **read_weights(__name__, "runs.json"),
    constants=RowConstants,
    rates=_RATES,
)
"""Its weights are written by `python -m benchmarks.fit_prior --domain=runs`."""
