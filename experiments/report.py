"""Turns a finished or partial sweep into figures, summary.csv and report.html.

python -m experiments.report --out_dir=DIR
"""

import base64
import csv
import io
import sys
from collections.abc import Sequence
from importlib import resources
from pathlib import Path
from typing import Any

import jinja2
from absl import flags

from experiments import cli
from experiments.errors import UserError
from experiments.files import write_atomically
from experiments.reporting.figures import save_figures
from experiments.reporting.tables import aggregate, for_reading
from experiments.runner.folder import OK, Folder, Record, good_rows
from experiments.runner.sweep import label


def _as_text(value: Any) -> Any:
    """Keeps a spreadsheet from running a name as a formula."""
    return f"'{value}" if isinstance(value, str) and value[:1] in "=+-@\t\r" else value


def _csv(table: Sequence[dict[str, Any]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows([list(table[0]), *(map(_as_text, line.values()) for line in table)])
    return text.getvalue()


def _tables(settings: dict[str, Any], records: Sequence[Record]) -> list[tuple]:
    rows = good_rows(records)
    bad = [(label(r["cell"]), r["status"], r["error"]) for r in records if r["status"] != OK]
    found = [
        (row["task"], row["shots"] or "all", row["seed"], row["report"])
        for row in rows
        if row.get("augmenter") == "laws"
    ]
    machines = {(row["device"], ", ".join(map(" ".join, row["versions"].items()))) for row in rows}
    return [
        ("Cells that went wrong", ("cell", "status", "error"), bad),
        ("Results: mean (lowest to highest seed)", *for_reading(settings["experiment"], rows)),
        ("Laws found", ("task", "shots", "seed", "finding"), list(dict.fromkeys(found))),
        ("Configuration", ("setting", "value"), [i for i in settings.items() if i[1] is not None]),
        ("Environment", ("device", "versions"), sorted(machines)),
    ]


def write_report(path: Path) -> None:
    """Writes the report into the sweep's folder."""
    folder = Folder(path)
    config, records = folder.config(), folder.records()
    if config is None:
        raise UserError(f"{path} holds no sweep (no config.json); give an experiment's --out_dir")
    if not good_rows(records):
        raise UserError(f"no cell in {path} has a result yet")
    experiment = config["settings"]["experiment"]
    write_atomically(path / "summary.csv", _csv(aggregate(experiment, good_rows(records))))
    plots = [
        {
            "caption": plot.caption,
            "png": base64.b64encode((path / "figures" / f"{plot.name}.png").read_bytes()).decode(),
        }
        for plot in save_figures(records, path / "figures", ["png", "pdf"])
    ]
    template = resources.files("experiments.reporting").joinpath("page.html").read_text("utf-8")
    page = jinja2.Template(template, autoescape=True).render(
        title=f"{path.resolve().name}: {experiment.replace('_', ' ')} sweep",
        finished=sum(record["status"] == OK for record in records),
        planned=len(config["cells"]),
        plots=plots,
        tables=_tables(config["settings"], records),
    )
    write_atomically(path / "report.html", page)


def _define_flags(values: flags.FlagValues) -> None:
    flags.DEFINE_string("out_dir", None, "The sweep's folder.", flag_values=values)


def _command(values: flags.FlagValues) -> int:
    if not values.out_dir:
        raise UserError("--out_dir is needed")
    path = Path(values.out_dir).expanduser()
    write_report(path)
    print(f"wrote report.html, summary.csv and figures/ in {path}")
    return 0


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs the command line, and returns its exit status."""
    return cli.run(__doc__, _define_flags, _command, arguments)


if __name__ == "__main__":
    sys.exit(main())
