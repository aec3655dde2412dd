"""Finds a program on rows of images from its outputs alone, and compares it with baselines.

python -m experiments.images --task=triangle,sum --data_dir=MNIST_DIR
python -m experiments.images --examples=mine.npz
"""

from collections.abc import Sequence
from typing import Any


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs the command line, and returns its exit status."""
    from experiments import sweep_command
    from experiments.images.flags import COMMON, define_flags

    def plan(values: Any) -> Any:
        from experiments.images.planning import from_flags  # `--help` should not wait for JAX.

        return from_flags(values)

    return sweep_command.run(__doc__, define_flags, plan, arguments, COMMON)
