"""The names with which users add symmetry laws of their own. See docs/laws.md."""

from parametric_aug.proposers.laws import FAMILIES, STRUCTURES, Relabelling
from parametric_aug.proposers.laws.itemwise import Concatenation
from parametric_aug.proposers.laws.structure import Structure

__all__ = ["FAMILIES", "STRUCTURES", "Concatenation", "Relabelling", "Structure"]
