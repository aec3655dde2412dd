"""`TEXT`: the DSL for functions from a string, or from several columns of strings, to a string."""

from parametric_aug.domains import itemwise, logic, sequences
from parametric_aug.domains.text import (
    branches,
    date_names,
    dates,
    edits,
    fields,
    masks,
    notations,
    numbers,
    substrings,
    templates,
    urls,
)
from parametric_aug.domains.text.constants import TextConstants
from parametric_aug.synthesis.dsl import DSL, Subject, primitives_of, read_weights
from parametric_aug.values.noise import Dataset
from parametric_aug.values.text import Text
from parametric_aug.values.types import STR

_MODULES = (
    substrings,
    edits,
    fields,
    masks,
    numbers,
    notations,
    dates,
    date_names,
    urls,
    templates,
    branches,
)

_FROM_LISTS = (
    *(sequences.item, sequences.take, sequences.drop, sequences.take_last, sequences.drop_last),
    *(sequences.reverse, sequences.sort, sequences.unique, sequences.look_up),
    *(itemwise.map_, itemwise.filter_, logic.equal, logic.not_, logic.if_),
)


class _Text(Subject):
    def covers(self, data: Dataset) -> bool:
        """Whether it turns a string, or a row or a record of strings, into a string."""
        given, wanted = data.kinds
        is_flat = all(isinstance(part, Text) for part in given.parts or [given])
        return isinstance(wanted, Text) and is_flat and given.name != "dict"

    def promise(self, data: Dataset) -> float:
        """Against a function of the list of characters, which people seldom mean."""
        return 8.0


TEXT = DSL(
    primitives_of(*_MODULES) + _FROM_LISTS,
    **read_weights(__name__, "text.json"),
    constants=TextConstants,
    subject=_Text(needs=STR, view="fields"),
)
"""Its weights are written by `python -m benchmarks.fit_prior --domain=text`."""
