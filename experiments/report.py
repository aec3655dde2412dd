"""Turns a finished or partial sweep into report.html, summary.csv, LaTeX tables and figures.

python -m experiments.report --out_dir=DIR
python -m experiments.report --compare=DIR,OTHER_DIR --out_dir=NEW_DIR --spread=ci
"""

from collections.abc import Sequence
from pathlib import Path, PurePath

from absl import flags

from experiments import cli
from experiments.catalog import find_presentation
from experiments.errors import UserError, check_choice
from experiments.io.storage.paths import local_or_bucket, opened_folder
from experiments.reporting.damage import blaming_records
from experiments.reporting.spread import SPREADS, showing
from experiments.reporting.sweeps import Sweep
from experiments.runner.folder import Folder


def _write(sweep: Sweep, path: Path, spread: str) -> None:
    from experiments.reporting.page import write_page  # `--help` should not wait for Matplotlib.

    presentation = find_presentation(sweep.settings["experiment"])
    with (
        showing(check_choice("spread", spread, SPREADS)),
        blaming_records(sweep.records, presentation.layout.measures),
    ):
        write_page(presentation, sweep, path)


def write_report(path: Path, spread: str = "range") -> None:
    """Writes the report into the sweep's folder. `spread` is "range", "sd" or "ci"."""
    _write(Sweep.read(path, path.resolve().name, str(path)), path, spread)


def _full_name(text: str, flag: str) -> PurePath:
    place = local_or_bucket(text, flag)
    return place.resolve() if isinstance(place, Path) else PurePath(text)


def _compare(folders: Sequence[str], path: Path, spread: str) -> None:
    from experiments.reporting.comparison import short_names, write_comparison

    distinct = {_full_name(text, "compare"): text for text in folders}
    if len(distinct) < 2:
        raise UserError("--compare takes two or more different folders, with commas between them")
    if Folder(path).config() is not None:
        raise UserError("--out_dir holds a sweep and its own report; give --compare a new folder")
    sweeps = []
    for text, name in zip(distinct.values(), short_names(list(distinct)), strict=True):
        with opened_folder(text, "compare") as folder:
            sweeps.append(Sweep.read(folder, name, text))
    experiments = {sweep.settings["experiment"]: sweep.name for sweep in sweeps}
    if len(experiments) > 1:
        held = ", ".join(f"{name} holds {experiment}" for experiment, name in experiments.items())
        raise UserError(f"--compare takes sweeps of one experiment, but {held}")
    presentation, records = find_presentation(*experiments), [r for s in sweeps for r in s.records]
    with showing(spread), blaming_records(records, presentation.layout.measures):
        write_comparison(presentation, sweeps, path)


def _define_flags(values: flags.FlagValues) -> None:
    flags.DEFINE_string(
        "out_dir", None, "The sweep's folder. With --compare, a new folder.", flag_values=values
    )
    flags.DEFINE_list("compare", None, "Sweeps' folders to put side by side.", flag_values=values)
    flags.DEFINE_enum(
        "spread",
        "range",
        list(SPREADS),
        "What to show over seeds: the range, the standard deviation or a 95% confidence interval.",
        flag_values=values,
    )


def _command(values: flags.FlagValues) -> int:
    if not values.out_dir:
        raise UserError("--out_dir is needed")
    with opened_folder(values.out_dir, "out_dir") as path:
        if values.compare is not None:
            _compare(cli.names(values, "compare"), path, values.spread)
        else:
            name = _full_name(values.out_dir, "out_dir").name
            _write(Sweep.read(path, name, values.out_dir), path, values.spread)
    print(f"wrote report.html, summary.csv, summary.tex, tables/ and figures/ in {values.out_dir}")
    return 0


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs the command line, and returns its exit status."""
    return cli.run(__doc__, _define_flags, _command, arguments)


if __name__ == "__main__":
    cli.start(main)
