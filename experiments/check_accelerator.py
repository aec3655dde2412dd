"""Checks a GPU or TPU: compares its results with the CPU's, and times 64 cells at once.

python -m experiments.check_accelerator
"""

from collections.abc import Sequence

from absl import flags
from tabulate import tabulate

from experiments import cli
from experiments.errors import UserError


def _define_flags(values: flags.FlagValues) -> None:
    flags.DEFINE_integer("cells", 64, "Cells to train at once.", 2, flag_values=values)
    flags.DEFINE_integer("steps", 200, "Steps that each cell trains.", 1, flag_values=values)


def _command(values: flags.FlagValues) -> int:
    import jax  # These are slow to import, and `--help` should not wait for them.

    from experiments import accelerator

    devices = jax.local_devices()
    try:
        cpu = jax.devices("cpu")[0]
    except RuntimeError as error:
        raise UserError("the check needs the CPU too; unset JAX_PLATFORMS, or add cpu") from error
    if devices == [cpu]:
        raise UserError(
            "JAX sees no GPU or TPU; install the extra cuda, cuda13 or tpu. To try the check on "
            "simulated devices, set JAX_NUM_CPU_DEVICES=2 and give --cells=4 --steps=10"
        )
    print(f"JAX {jax.__version__} on {len(devices)} x {devices[-1].device_kind}", flush=True)
    agreements = [accelerator.compare(probe, devices[-1]) for probe in accelerator.probes()]
    timing = accelerator.time_cells(values.cells, values.steps)
    agreements.append(timing.agreement)
    lines = [(*found, "ok" if found.passed else "FAILED") for found in agreements]
    print(tabulate(lines, ("check", "difference", "allowed", "repeatable", ""), floatfmt=".1e"))
    print(
        f"\n{values.cells} cells of {values.steps} steps: {timing.together:.1f} s at once, and "
        f"about {timing.one_at_a_time:.1f} s one at a time, a speed-up of "
        f"{timing.one_at_a_time / timing.together:.1f}"
    )
    return 0 if all(found.passed for found in agreements) else 1


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs the command line, and returns its exit status."""
    return cli.run(__doc__, _define_flags, _command, arguments)


if __name__ == "__main__":
    cli.start(main)
