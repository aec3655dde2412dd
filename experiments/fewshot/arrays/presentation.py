"""The tables and figures of a sweep on arrays."""

import math
from collections.abc import Iterator, Sequence

from experiments.fewshot import panels
from experiments.fewshot.arrays.drawing import draw
from experiments.reporting import plotting
from experiments.reporting.plotting import Plot
from experiments.reporting.presentation import Presentation
from experiments.reporting.tables import Layout, ReportTable, group_by
from experiments.runner.folder import Record, good_rows
from experiments.runner.interface import Row
from experiments.runner.names import label

_MAX_CELLS_IN_DETAIL = 4
_LAYOUT = Layout(
    keys=("task", "shots", "augmenter"),
    measures=("accuracy", "item_accuracy", "label_precision", "train_examples", "test_overlap"),
    whole=("train_examples",),
    mean_only=("test_overlap",),
)


def _accuracy(rows: Sequence[Row]) -> Plot:
    rows = [row | {"shots": row["shots"] or row["train_examples"]} for row in rows]
    looks, by_task = panels.looks(row["augmenter"] for row in rows), group_by(rows, "task")
    figure, grid = panels.wrapped(len(by_task), 2.7, 2.2)
    shots, note = {row["shots"] for row in rows}, plotting.seed_note(rows, *_LAYOUT.keys)
    for axes, ((task,), mine) in zip(grid, by_task.items(), strict=True):
        axes.set(title=panels.task_title(task), ylabel="accuracy", ylim=(0, 1.08))
        if len(shots) == 1:
            panels.bars(axes, mine, "accuracy", looks)
            continue
        for augmenter, group in panels.by_augmenter(mine, looks).items():
            plotting.draw_curve(axes, group, "shots", "accuracy", **looks[augmenter])
        plotting.log_ticks(axes, shots)
        axes.set_xlabel("real examples")
    if len(shots) > 1:
        plotting.shared_legend(figure, note, 4)
    return Plot("accuracy", f"The share of test examples that are wholly right. {note}.", figure)


def _predictions(rows: Sequence[Row], name: str) -> Plot:
    """Draws the test examples of one seed, and beside each what every augmenter's network says."""
    details = rows[0]["details"]
    kinds, samples = (details["inputs"], details["outputs"]), details["predictions"]
    figure, grid = plotting.panels(len(samples), 1 + len(rows), 1.9, 1.5)
    for number, (sample, line) in enumerate(zip(samples, grid, strict=True)):
        draw(line[0], *kinds, sample["x"], sample["y"])
        for axes, row in zip(line[1:], rows, strict=True):
            predicted = row["details"]["predictions"][number]["predicted"]
            draw(axes, *kinds, sample["x"], predicted, sample["y"])
    for axes, title in zip(grid[0], ["true", *(row["augmenter"] for row in rows)], strict=True):
        axes.set_title(title)
    figure.suptitle(rows[0]["task"])
    return Plot(name, f"Predictions on {rows[0]['task']}, with the errors in red.", figure)


def _changes(row: Row, name: str) -> Plot:
    details, columns = row["details"], 5
    samples, is_points = details["changes"], details["inputs"] == "points"
    figure, grid = plotting.panels(math.ceil(len(samples) / columns), columns, 1.7, 1.7)
    for axes, sample in zip(grid.flat, samples, strict=False):
        draw(axes, details["inputs"], details["outputs"], sample["x"], sample["y"])
        axes.set_title(sample["title"])
    for axes in grid.flat[len(samples) :]:
        axes.remove()
    if is_points:  # On axes of their own, moved and scaled points would look unchanged.
        limits = [(*axes.get_xlim(), *axes.get_ylim()) for axes in figure.axes]
        left, right, bottom, top = zip(*limits, strict=True)
        for axes in figure.axes:
            axes.set(xlim=(min(left), max(right)), ylim=(min(bottom), max(top)))
    figure.suptitle(row["task"])
    return Plot(name, f"Each candidate on {row['task']}, with the output that it implies.", figure)


def _figures(records: Sequence[Record]) -> Iterator[Plot]:
    rows = [row | {"details": r["details"]} for r in records for row in good_rows([r])]
    yield _accuracy(rows)
    for number, of_task in enumerate(group_by(rows, "task").values()):
        ending = f"_{number + 1}" * (number > 0)
        yield _predictions(
            max(group_by(of_task, "shots", "seed").values(), key=len), f"predictions{ending}"
        )
        if searched := [row for row in of_task if "changes" in row["details"]]:
            yield _changes(searched[0], f"changes{ending}")


def _tables(records: Sequence[Record]) -> Iterator[ReportTable]:
    lines = [
        (row["task"], row["shots"] or "all", row["seed"], row["report"])
        for row in good_rows(records)
        if row["report"]
    ]
    yield ReportTable("Symmetries found", ("task", "shots", "seed", "finding"), lines)


def _narrate(records: Sequence[Record]) -> Iterator[str]:
    for record in [r for r in records if r["rows"][0]["report"]][:_MAX_CELLS_IN_DETAIL]:
        yield "\n  ".join([label(record["cell"]), *record["rows"][0]["report"].splitlines()])
    row = records[0]["rows"][0]
    if share := row["config"]["holdout"]:
        yield f"Scored on a seeded hold-out of {row['test_examples']} ({share:.0%})."


PRESENTATION = Presentation(_LAYOUT, _figures, _tables, _narrate)
