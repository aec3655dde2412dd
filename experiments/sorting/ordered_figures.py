"""The table and figure of a sweep on ordered sequences."""

from collections.abc import Iterator, Sequence

import numpy as np

from experiments.reporting import plotting
from experiments.reporting.plotting import Plot
from experiments.reporting.tables import Layout, group_by, values_of
from experiments.runner.folder import Record, good_rows

LAYOUT = Layout(("dataset", "recipe", "model"), ("exact_match", "element_accuracy"))


def figures(records: Sequence[Record]) -> Iterator[Plot]:
    """Yields a bar for each model, with the spread of its seeds."""
    rows = good_rows(records)
    groups, (figure, grid) = group_by(rows, "model", "recipe"), plotting.panels(1, 2, 3, 2.5)
    for axes, measure in zip(grid[0], LAYOUT.measures, strict=True):
        for place, group in enumerate(groups.values()):
            values = values_of(group, measure)
            axes.bar(place, np.mean(values), color=plotting.look(place)["color"])
            axes.vlines(place, *plotting.extent(values), color="black", linewidth=1)
        axes.set_xticks(range(len(groups)), list(map(", ".join, groups)))
        axes.set(ylabel=measure.replace("_", " "), ylim=(0, 1))
    yield Plot(
        "ordered", f"Ordering test sequences. {plotting.seed_note(rows, *LAYOUT.keys)}.", figure
    )
