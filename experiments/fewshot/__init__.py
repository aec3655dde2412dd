"""Compares augmenters on a function of lists, points, graphs or grids, from a few examples.

python -m experiments.fewshot --task=triangle
python -m experiments.fewshot --examples=mine.csv
python -m experiments.fewshot --task=hull
python -m experiments.fewshot --examples=mine.npz --input_kind=points --output_kind=label
"""

from collections.abc import Sequence
from typing import Any


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs the command line, and returns its exit status."""
    # Imported here, so that loading a saved model does not load the runner and the flags.
    from experiments import sweep_command
    from experiments.fewshot.flags import COMMON, define_flags

    def plan(values: Any) -> Any:
        from experiments.fewshot.planning import from_flags  # `--help` should not wait for JAX.

        return from_flags(values)

    return sweep_command.run(__doc__, define_flags, plan, arguments, COMMON)
