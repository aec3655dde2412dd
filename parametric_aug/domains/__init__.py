"""The built-in domains: primitives and their witnesses. `VALUES` joins them all."""

from dataclasses import replace

from parametric_aug.domains.aggregates import AGGREGATES
from parametric_aug.domains.averages import AVERAGES
from parametric_aug.domains.calendar import DATES
from parametric_aug.domains.conversions import CONVERSIONS, FIELD_CONVERSIONS
from parametric_aug.domains.dicts import DICTS
from parametric_aug.domains.floats import FLOATS
from parametric_aug.domains.formulas import FORMULAS
from parametric_aug.domains.grids import GRIDS
from parametric_aug.domains.integers import INTEGERS
from parametric_aug.domains.letters import LETTERS
from parametric_aug.domains.lists import LISTS
from parametric_aug.domains.runs import RUNS
from parametric_aug.domains.spelled_text import SPELLED_TEXT
from parametric_aug.domains.text import TEXT
from parametric_aug.synthesis.dsl import read_weights

__all__ = ["LISTS", "RUNS", "TEXT", "VALUES"]

VALUES = replace(
    LISTS
    | RUNS
    | TEXT
    | FLOATS
    | DATES
    | GRIDS
    | DICTS
    | CONVERSIONS
    | FIELD_CONVERSIONS
    | INTEGERS
    | FORMULAS
    | AVERAGES
    | AGGREGATES
    | LETTERS
    | SPELLED_TEXT,
    **read_weights(__name__, "values.json"),
)
"""The default DSL. Its weights are written by `python -m benchmarks.fit_prior --domain=values`."""
