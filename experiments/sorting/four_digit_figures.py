"""The table and figure of the four-digit benchmark."""

from collections.abc import Iterator, Sequence

from experiments.reporting import plotting
from experiments.reporting.plotting import Plot
from experiments.reporting.tables import Layout, group_by
from experiments.runner.folder import Record, good_rows

LAYOUT = Layout(
    ("dataset", "recipe", "length", "model"),
    ("exact_match", "element_accuracy", "exact_match_8_digits"),
)


def figures(records: Sequence[Record]) -> Iterator[Plot]:
    """Yields the figure of the four-digit benchmark."""
    rows = good_rows(records)
    figure, grid = plotting.panels(1, 2, 3.4, 2.5)
    for axes, measure in zip(grid[0], LAYOUT.measures[:2], strict=True):
        series = group_by(rows, "model", "dataset", "recipe")
        for number, (names, group) in enumerate(series.items()):
            look = plotting.look(3 + number)
            plotting.draw_curve(axes, group, "length", measure, label=", ".join(names), **look)
        plotting.log_ticks(axes, (row["length"] for row in rows))
        axes.set(xlabel="numbers to order", ylabel=measure.replace("_", " "), ylim=(0, 1))
    note = plotting.seed_note(rows, *LAYOUT.keys)
    plotting.shared_legend(figure, note, 2)
    yield Plot("four_digits", f"Ordering four-digit numbers made of test images. {note}.", figure)
