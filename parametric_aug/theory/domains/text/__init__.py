"""`TEXT`: the DSL for functions from a string, or from several columns of strings, to a string."""

from parametric_aug.theory.core.dsl import DSL, primitives_of, read_weights
from parametric_aug.theory.domains import itemwise, logic, sequences
from parametric_aug.theory.domains.text import (
    branches,
    dates,
    edits,
    fields,
    numbers,
    substrings,
    templates,
)
from parametric_aug.theory.domains.text.constants import TextConstants

_FROM_LISTS = (
    *(sequences.item, sequences.take, sequences.drop, sequences.take_last, sequences.drop_last),
    *(sequences.reverse, sequences.sort, sequences.unique, sequences.look_up),
    *(itemwise.map_, itemwise.filter_, logic.equal, logic.not_),
)

_RATES = {
    # A program on text is about twice as long as one on lists, and no likelier to be a near miss.
    "spent_budget": 0.3,
    "lone_exception": 0.1,
    # Some test separates almost any few strings, and few of those tests are the true one.
    "branches": 0.4,
}

TEXT = DSL(
    primitives_of(substrings, edits, fields, numbers, dates, templates, branches) + _FROM_LISTS,
    **read_weights(__name__, "text.json"),
    constants=TextConstants,
    rates=_RATES,
    takes_text=True,
)
"""Its weights are written by `python -m benchmarks.fit_prior --domain=text`."""
