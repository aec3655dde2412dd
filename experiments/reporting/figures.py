"""Draws and saves the figures of any sweep."""

import warnings
from collections.abc import Sequence
from pathlib import Path

import matplotlib

from experiments.reporting import fewshot_figures, sorting_figures
from experiments.reporting.plotting import STYLE, Plot
from experiments.runner.folder import Record, good_rows

_FIGURES = {
    "fewshot": fewshot_figures.figures,
    "sorting": sorting_figures.class_figures,
    "four_digits": sorting_figures.four_digit_figures,
}


def save_figures(records: Sequence[Record], folder: Path, formats: Sequence[str]) -> list[Plot]:
    """Writes `folder/<name>.<format>` for each figure that the records allow."""
    rows = good_rows(records)
    if not rows:
        return []
    folder.mkdir(exist_ok=True)
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        plots = list(_FIGURES[rows[0]["config"]["experiment"]](records))
        for plot in plots:
            for suffix in formats:
                plot.figure.savefig(folder / f"{plot.name}.{suffix}")
    return plots
