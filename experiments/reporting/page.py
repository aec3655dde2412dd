"""Writes a report's files: report.html, summary.csv, LaTeX tables and figures."""

import base64
import csv
import io
from collections.abc import Mapping, Sequence
from importlib import resources
from pathlib import Path
from typing import Any

import jinja2

from experiments.io.storage.atomic import write_atomically
from experiments.reporting.figures import save_figures
from experiments.reporting.latex import to_latex
from experiments.reporting.presentation import Presentation
from experiments.reporting.sweeps import Sweep
from experiments.reporting.tables import (
    ReportTable,
    View,
    aggregate,
    pivot,
    results_table,
    revisions_of,
    values_of,
)


def _as_text(value: Any) -> Any:
    """Keeps a spreadsheet from running a name as a formula."""
    return f"'{value}" if isinstance(value, str) and value[:1] in "=+-@\t\r" else value


def _csv(table: Sequence[dict[str, Any]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows([list(table[0]), *(map(_as_text, line.values()) for line in table)])
    return text.getvalue()


def pivots(view: View) -> dict[str, ReportTable]:
    """Returns a table for each measure that the view's rows have, under the stem of its file."""
    return {
        f"{measure}_{view.name}" if view.name else measure: pivot(view, measure)
        for measure in view.layout.measures
        if values_of(view.rows, measure)
    }


def write_tables(path: Path, views: Sequence[View]) -> None:
    """Writes the first view as summary.csv and summary.tex, and all views into `tables/`."""
    (path / "tables").mkdir(parents=True, exist_ok=True)
    write_atomically(path / "summary.tex", to_latex(results_table(views[0])))
    for view in views:
        name = f"tables/{view.name}.csv" if view.name else "summary.csv"
        write_atomically(path / name, _csv(aggregate(view.layout, view.rows)))
        for stem, table in pivots(view).items():
            write_atomically(path / "tables" / f"{stem}.tex", to_latex(table))


def write_html(
    path: Path,
    title: str,
    presentation: Presentation,
    sweeps: Mapping[Path, Sweep],
    tables: Sequence[ReportTable],
) -> None:
    """Writes report.html. Each sweep's figures also go into the folder that it is listed under."""
    figures: dict[str, list[tuple[str, str, str]]] = {}
    for folder, sweep in sweeps.items():
        for plot in save_figures(presentation, sweep.records, folder, ["png", "pdf"]):
            png = base64.b64encode((folder / f"{plot.name}.png").read_bytes()).decode()
            figures.setdefault(plot.name, []).append((sweep.name, plot.caption, png))
    template = resources.files("experiments.reporting").joinpath("page.html").read_text("utf-8")
    page = jinja2.Template(template, autoescape=True).render(
        title=title, sweeps=list(sweeps.values()), figures=figures.values(), tables=tables
    )
    write_atomically(path / "report.html", page)


def write_page(presentation: Presentation, sweep: Sweep, path: Path) -> None:
    """Writes the report of one sweep into `path`."""
    views = sweep.views(presentation)
    write_tables(path, views)
    mixed = [
        (*part, ", ".join(found)) for part, found in revisions_of(sweep.rows).items() if found[1:]
    ]
    settings = [item for item in sweep.settings.items() if item[1] is not None]
    tables = [
        sweep.failures(),
        ReportTable("Methods with mixed revisions", ("part", "name", "revisions"), mixed),
        results_table(views[0]),
        *(table for view in views[1:] for table in pivots(view).values()),
        *presentation.tables(sweep.good),
        ReportTable("Configuration", ("setting", "value"), settings),
        sweep.environment(),
    ]
    title = f"{sweep.name}: {sweep.settings['experiment'].replace('_', ' ')} sweep"
    write_html(path, title, presentation, {path / "figures": sweep}, tables)
