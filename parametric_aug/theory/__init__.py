"""Theories: what a few examples say about the function behind them. See docs/theories.md."""

from parametric_aug.theory.core.dsl import DSL
from parametric_aug.theory.core.primitives import primitive
from parametric_aug.theory.domains.lists import LISTS
from parametric_aug.theory.domains.runs import RUNS
from parametric_aug.theory.domains.text import TEXT
from parametric_aug.theory.inference import infer
from parametric_aug.theory.laws import FAMILIES, Relabelling
from parametric_aug.theory.laws.stated import LawRefutedError, check_stated
from parametric_aug.theory.theory import Guess, Reason, Theory

__all__ = [
    "DSL",
    "FAMILIES",
    "LISTS",
    "RUNS",
    "TEXT",
    "Guess",
    "LawRefutedError",
    "Reason",
    "Relabelling",
    "Theory",
    "check_stated",
    "infer",
    "primitive",
]
