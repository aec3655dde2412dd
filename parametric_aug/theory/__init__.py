"""Theories: what a few examples say about the function behind them. See docs/theories.md."""

from parametric_aug.domains import LISTS, RUNS, TEXT, VALUES
from parametric_aug.proposers.laws.stated import LawRefutedError, check_stated
from parametric_aug.synthesis.dsl import DSL
from parametric_aug.synthesis.primitives import primitive
from parametric_aug.theory.confidence.chance import SURE
from parametric_aug.theory.inference import infer
from parametric_aug.theory.laws import FAMILIES, Relabelling
from parametric_aug.theory.theory import Answer, Guess, Reason, Theory

__all__ = [
    "DSL",
    "FAMILIES",
    "LISTS",
    "RUNS",
    "SURE",
    "TEXT",
    "VALUES",
    "Answer",
    "Guess",
    "LawRefutedError",
    "Reason",
    "Relabelling",
    "Theory",
    "check_stated",
    "infer",
    "primitive",
]
