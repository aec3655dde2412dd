"""The tables and figure of a sweep of programs on images."""

from collections.abc import Iterator, Sequence

import numpy as np

from experiments.images.flags import METHODS
from experiments.reporting import plotting
from experiments.reporting.plotting import Plot
from experiments.reporting.presentation import Presentation
from experiments.reporting.tables import Layout, ReportTable, group_by, values_of
from experiments.runner.folder import Record, good_rows
from experiments.runner.names import label

_LAYOUT = Layout(
    ("task", "length", "method"), ("accuracy", "program_accuracy", "sure", "right_when_sure")
)
_NO_PROGRAM = "no program was found"


def _figures(records: Sequence[Record]) -> Iterator[Plot]:
    rows = good_rows(records)
    tasks, by_length = list(dict.fromkeys(row["task"] for row in rows)), group_by(rows, "length")
    figure, grid = plotting.panels(1, len(by_length), 3.2, 1.2 + 0.25 * len(tasks))
    for axes, ((length,), of_length) in zip(grid[0], sorted(by_length.items()), strict=True):
        for (method,), of_method in group_by(of_length, "method").items():
            look, groups = plotting.look(METHODS.index(method)), group_by(of_method, "task")
            places = [tasks.index(task) + 0.2 * (METHODS.index(method) - 1) for (task,) in groups]
            values = [values_of(group, "accuracy") for group in groups.values()]
            axes.plot(
                list(map(np.mean, values)), places, label=method, **look | {"linestyle": "none"}
            )
            axes.hlines(
                places, *zip(*map(plotting.extent, values), strict=True), color=look["color"]
            )
        axes.set_yticks(range(len(tasks)), tasks)
        axes.set(
            title=f"rows of {length}",
            xlabel="accuracy",
            xlim=(-0.04, 1.04),
            ylim=(len(tasks) - 0.5, -0.5),
        )
        axes.label_outer()
    note = plotting.seed_note(rows, *_LAYOUT.keys)
    plotting.shared_legend(figure, note, len(METHODS))
    yield Plot("accuracy", f"The share of test rows whose whole output is right. {note}.", figure)


def _of_programs(records: Sequence[Record]) -> list[Record]:
    return [record for record in records if record["cell"]["method"] == "program"]


def _tables(records: Sequence[Record]) -> Iterator[ReportTable]:
    firsts = (record["rows"][0] for record in _of_programs(records))
    lines = [(row["task"], row["seed"], row["program"] or _NO_PROGRAM) for row in firsts]
    yield ReportTable("Programs found", ("task", "seed", "program"), lines)


def _narrate(records: Sequence[Record]) -> Iterator[str]:
    lines = (
        f"{label(r['cell'])}: {r['rows'][0]['program'] or _NO_PROGRAM}"
        for r in _of_programs(records)
    )
    if text := "\n".join(lines):
        yield text


PRESENTATIONS = {"images": Presentation(_LAYOUT, _figures, _tables, _narrate)}
