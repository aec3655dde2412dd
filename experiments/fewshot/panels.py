"""What the few-shot figures share: the order and look of augmenters, panels and titles."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from experiments.reporting import plotting
from experiments.reporting.tables import MIXED, group_by, values_of
from experiments.runner.interface import Row
from experiments.runner.revisions import mixes_revisions

_LOOKS = {
    **{"none": 0, "random": 1, "per_task": 2, "per_sequence": 3},
    **{"laws": 4, "symmetries": 7, "geca": 5, "oracle": 6},
}
"""These augmenters look the same in every figure, and come in this order before any others."""

_LONGEST_TITLE = 28
_LINES = ("-", "--", "-.")


def looks(augmenters: Iterable[str]) -> dict[str, dict[str, Any]]:
    """Returns the label and style of each augmenter, in the order of drawing."""
    names = list(dict.fromkeys(augmenters))
    places = {name: place for name, place in _LOOKS.items() if name in names}
    free = (p for p in range(len(names) + len(_LOOKS)) if p not in places.values())
    places |= {name: next(free) for name in names if name not in places}
    return {
        # Matplotlib leaves a label that starts with an underscore out of the legend.
        name: {"label": " " * name.startswith("_") + name}
        | plotting.look(place)
        | {"linestyle": _LINES[place // len(_LOOKS) % len(_LINES)]}
        for name, place in places.items()
    }


def by_augmenter(rows: Sequence[Row], order: Iterable[str]) -> dict[str, list[Row]]:
    """Groups rows by augmenter, in the given order."""
    groups = group_by(rows, "augmenter")
    return {name: groups[name,] for name in order if (name,) in groups}


def bars(axes: Axes, rows: Sequence[Row], measure: str, looks: dict[str, dict[str, Any]]) -> None:
    """Draws a bar for each augmenter, with the spread of its seeds."""
    groups = by_augmenter(rows, looks)
    for place, (augmenter, group) in enumerate(groups.items()):
        values = values_of(group, measure)
        if values:
            axes.bar(place, np.mean(values), color=looks[augmenter]["color"])
            axes.vlines(place, *plotting.extent(values), color="black", linewidth=1)
        text = f"{np.mean(values):.2f}" if values else "no labels"
        top = min(plotting.extent(values)[1], 1) if values else 0
        axes.text(place, top + 0.01, text, ha="center", va="bottom", size=7)
    names = [name + MIXED * mixes_revisions(group) for name, group in groups.items()]
    axes.set_xticks(range(len(groups)), names, rotation=30, ha="right")
    axes.set_xlim(-0.6, len(groups) - 0.4)


def wrapped(count: int, width: float = 3, height: float = 3) -> tuple[Figure, np.ndarray]:
    """Returns a figure and its `count` panels, in rows of three, or of five if there are many."""
    columns = min(count, 3 if count <= 9 else 5)
    figure, grid = plotting.panels(math.ceil(count / columns), columns, width, height)
    for axes in grid.ravel()[count:]:
        axes.remove()
    return figure, grid.ravel()[:count]


def task_title(task: str) -> str:
    """Breaks a long `MODULE:FUNCTION` in two, so that it stays above its own panel."""
    return task.replace(":", ":\n") if len(task) > _LONGEST_TITLE else task


def shots_in_words(shots: int | None) -> str:
    """Spells a cell's `shots` for a title."""
    return "all examples" if shots is None else f"{shots} per length"
