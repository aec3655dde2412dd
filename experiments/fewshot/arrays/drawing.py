"""Draws one example on points, a graph or a grid, with the errors of a prediction in red."""

from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes

_RIGHT, _WRONG = "#0072B2", "#D00000"


def _colours(labels: np.ndarray) -> np.ndarray:
    """Returns pale grey for 0, and one of nine colours for any other label."""
    palette = np.array(matplotlib.colormaps["tab10"](range(10)))[[0, 1, 2, 4, 5, 6, 8, 9, 7]]
    return np.where(labels[..., None] == 0, (0.92, 0.92, 0.92, 1), palette[(labels - 1) % 9])


def _places(axes: Axes, x: np.ndarray, inputs: str) -> np.ndarray:
    """Returns where the items go. A graph's nodes go on a circle, and its edges are drawn."""
    if inputs == "points":
        return np.pad(x, ((0, 0), (0, 1)))[:, :2]
    angles = 2 * np.pi * np.arange(len(x)) / len(x)
    places = np.stack([np.sin(angles), np.cos(angles)], axis=1)
    for ends in np.argwhere(x):
        shade = 0.5 + 0.45 * abs(x[tuple(ends)]) / abs(x).max()
        axes.plot(*places[ends].T, color=str(shade), linewidth=0.5, zorder=0)
    axes.annotate("0", places[0], (5, 2), textcoords="offset points", size=7)
    return places


def _draw_items(axes: Axes, places: np.ndarray, y: Any, wrong: Any, outputs: str) -> None:
    across, up = places.T
    inks = np.where(wrong if wrong.ndim == 1 else False, _WRONG, "black").tolist()
    if outputs == "label":
        axes.scatter(across, up, 30, _colours(y), edgecolors=inks, linewidths=0.5 + wrong)
        return
    axes.scatter(across, up, 8, inks)
    if outputs == "pointer":
        for source, target in enumerate(y):
            arrow = {"arrowstyle": "->", "color": _WRONG if wrong[source] else _RIGHT}
            axes.annotate("", places[target], places[source], arrowprops=arrow)
    elif outputs == "edges":
        for i, j in np.argwhere((y != 0) | wrong):
            style: Any = {"linestyle": "-" if y[i, j] else ":", "linewidth": 0.9}
            axes.plot(*places[[i, j]].T, color=_WRONG if wrong[i, j] else _RIGHT, **style)


def _draw_grids(axes: Axes, x: np.ndarray, y: Any, wrong: Any, outputs: str) -> None:
    """Draws the input, and an output grid to its right."""
    if outputs != "grid":
        axes.imshow(_colours(x))
        return
    axes.imshow(np.concatenate([_colours(x), np.ones((len(x), 1, 4)), _colours(y)], axis=1))
    rows, columns = np.nonzero(wrong)
    axes.scatter(columns + x.shape[1] + 1, rows, 14, _WRONG, marker="x")


def draw(axes: Axes, inputs: str, outputs: str, x: Any, y: Any, truth: Any = None) -> None:
    """Draws an input with the output `y`, and marks where that differs from `truth`."""
    x, y = np.array(x), np.array(y)
    wrong = y != (y if truth is None else np.array(truth))
    if inputs == "grid":
        _draw_grids(axes, x, y, wrong, outputs)
    else:
        _draw_items(axes, _places(axes, x, inputs), y, wrong, outputs)
        axes.set_aspect("equal")
    if y.ndim == 0:
        axes.set_xlabel(f"{y:.4g}", color=_WRONG if wrong and outputs == "class" else "black")
    axes.set(xticks=[], yticks=[])
    axes.spines[:].set_visible(False)
