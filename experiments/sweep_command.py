"""The command line that every experiment shares: plan a grid, run it and show the results."""

from collections.abc import Callable, Sequence

from absl import flags

from experiments import cli
from experiments.runner import options
from experiments.runner.folder import Folder
from experiments.runner.interface import Experiment
from experiments.runner.names import Cell


def run(
    usage: str | None,
    define_flags: Callable[[flags.FlagValues], None],
    from_flags: Callable[[flags.FlagValues], tuple[Experiment, list[Cell]]],
    arguments: Sequence[str] | None,
    common: Sequence[str] = (),
) -> int:
    """Runs the experiment and grid that `from_flags` makes. Returns the exit status.

    `--help` lists the `common` flags first.
    """

    def define(values: flags.FlagValues) -> None:
        define_flags(values)
        options.define_flags(values)

    def command(values: flags.FlagValues) -> int:
        import jax  # These are slow to import, and `--help` should not wait for them.

        from experiments.runner.sweep import run_sweep

        how = options.from_flags(values)
        if how.launcher or how.backend == "workers":
            # This process trains nothing, and JAX would take most of a GPU's memory on first use.
            jax.config.update("jax_platforms", "cpu")
        return run_sweep(*from_flags(values), how, _summarize)

    return cli.run(usage, define, command, arguments, (*common, "out_dir", "dry_run"))


def _summarize(folder: Folder, cells: Sequence[Cell]) -> None:
    # Matplotlib is slow to import, and a dry run or a worker draws nothing.
    from experiments.catalog import find_presentation
    from experiments.reporting.damage import blaming_records
    from experiments.reporting.terminal import summarize

    config = folder.config()
    assert config is not None
    presentation = find_presentation(config["settings"]["experiment"])
    with blaming_records(folder.records(), presentation.layout.measures):
        summarize(presentation, folder, cells)
