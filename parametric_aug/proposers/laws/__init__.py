"""Symmetry laws: hypotheses that need no closed form. See docs/laws.md."""

from parametric_aug.proposers.laws.relabellings import FAMILIES, Relabelling
from parametric_aug.proposers.laws.search import STRUCTURES

__all__ = ["FAMILIES", "STRUCTURES", "Relabelling"]
