"""Trains sorting models on short sequences and tests them on long ones.

python -m experiments.sorting --models=noets,nis --dataset=mnist --data_dir=DIR
python -m experiments.sorting --data=FILE.npz
"""

from collections.abc import Sequence
from typing import Any


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs the command line, and returns its exit status."""
    # Imported here, so that loading a saved model does not load the runner and the flags.
    from experiments import sweep_command
    from experiments.sorting.flags import COMMON, define_flags

    def plan(values: Any) -> Any:
        from experiments.sorting.planning import from_flags  # `--help` should not wait for JAX.

        return from_flags(values)

    return sweep_command.run(__doc__, define_flags, plan, arguments, COMMON)
