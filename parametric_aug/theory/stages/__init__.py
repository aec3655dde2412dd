"""Stages: the primitives of release 0.2, which work on padded arrays.

`@stage`, `STAGES` and `Lists` keep working, and theories that were saved then still run. New code
should use `@primitive`.
"""

from parametric_aug.theory.stages import built_in  # noqa: F401
from parametric_aug.theory.stages.lists import Lists
from parametric_aug.theory.stages.table import STAGES, Stage, stage

__all__ = ["STAGES", "Lists", "Stage", "stage"]
