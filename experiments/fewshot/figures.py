"""The figures of a few-shot sweep."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from experiments.fewshot import curves, panels
from experiments.fewshot.curves import Looks
from experiments.fewshot.tables import LAYOUT
from experiments.reporting import plotting
from experiments.reporting.plotting import Plot
from experiments.reporting.tables import group_by, values_of
from experiments.runner.folder import Record, good_rows
from experiments.runner.interface import Row
from parametric_aug import TASKS


def _tasks_by_kind(rows: Sequence[Row], from_file: bool) -> dict[str, list[str]]:
    """Groups the built-in tasks in their table's order. A user's tasks follow, without a kind."""
    tasks = dict.fromkeys(row["task"] for row in rows)
    built_in = {} if from_file else {name: TASKS[name].kind for name in TASKS if name in tasks}
    kinds: dict[str, list[str]] = {}
    for task in built_in | tasks:
        kinds.setdefault(built_in.get(task, ""), []).append(task)
    return kinds


def _by_task(rows: Sequence[Row], measure: str, looks: Looks, name: str, caption: str) -> Plot:
    from_file = bool(rows[0]["config"]["examples_fingerprint"])
    kinds = _tasks_by_kind(rows, from_file)
    # A row for each kind, unless that makes the figure taller than it is wide.
    across = max(map(len, kinds.values())) < len(kinds)
    shape = (len(kinds), max(map(len, kinds.values())))
    figure, grid = plotting.panels(*(shape[::-1] if across else shape), 2.5, 2.1)
    rows = [row | {"shots": row["shots"] or row["train_examples"]} for row in rows]
    shots = {row["shots"] for row in rows}
    for line, (kind, tasks) in zip(grid.T if across else grid, kinds.items(), strict=True):
        for axes in line[len(tasks) :]:
            axes.remove()
        for axes, task in zip(line, tasks, strict=False):
            mine = [row for row in rows if row["task"] == task]
            title = f"{task} ({kind})" if kind else panels.task_title(task)
            axes.set(title=title, ylim=(0, 1.08))
            if len(shots) == 1:
                panels.bars(axes, mine, measure, looks)
                continue
            for augmenter, group in panels.by_augmenter(mine, looks).items():
                plotting.draw_curve(axes, group, "shots", measure, **looks[augmenter])
            plotting.log_ticks(axes, shots)
            axes.set_xlabel("examples per length")
    for axes in grid[:, 0]:
        axes.set_ylabel(measure.replace("_", " "))
    note = plotting.seed_note(rows, *LAYOUT.keys)
    if len(shots) > 1:
        plotting.shared_legend(figure, note, 5)
    else:
        figure.supxlabel(note if from_file else f"{note}, {min(shots)} examples per length", size=9)
    return Plot(name, f"{caption} {note}.", figure)


def _title(record: Record) -> str:
    cell = record["cell"]
    shots = panels.shots_in_words(cell["shots"])
    return f"{cell['task']}, {cell['augmenter']}\n{shots}, seed {cell['seed']}"


def _confusion(records: Sequence[Record]) -> Plot:
    # The paper has ten training examples.
    first = min(records, key=lambda r: abs(r["cell"]["shots"] - 10))["cell"]
    chosen = [r for r in records if r["cell"] | {"augmenter": first["augmenter"]} == first]
    figure, grid = panels.wrapped(len(chosen))
    for axes, record in zip(grid, chosen, strict=False):
        confusion = record["details"]["confusion"]
        size = len(confusion["predicted"])
        axes.hlines(confusion["trained"], 0, size, color="0.8", linewidth=1, zorder=0)
        predicted = np.array(confusion["predicted"], float)
        axes.scatter(predicted, range(size), s=2, color="#D00000", linewidths=0)
        side = math.isqrt(size)
        ticks = range(0, size, 5 * side)
        labels = [f"[{tick // side}, 0]" for tick in ticks]
        axes.set(xlim=(0, size), ylim=(size, 0), aspect=1, title=_title(record))
        axes.set(xlabel="predicted list", ylabel="input list")
        axes.set_xticks(ticks, labels)
        axes.set_yticks(ticks, labels)
    caption = (
        f"What the {first['learner']} learner makes of every two-item list on copy. A perfect "
        "model fills the diagonal. Grey rows are training examples. A prediction of another "
        "length has no dot."
    )
    return Plot("confusion", caption, figure)


def _swap_maps(records: Sequence[Record]) -> Plot:
    by_task: dict[str, Record] = {}
    for record in sorted(records, key=lambda r: -r["rows"][0]["train_examples"]):
        by_task.setdefault(record["cell"]["task"], record)
    figure, grid = panels.wrapped(len(by_task))
    for axes, record in zip(grid, by_task.values(), strict=False):
        tokens, table = record["details"]["tokens"], np.array(record["details"]["swap_probability"])
        image = axes.imshow(np.ma.array(table, mask=np.eye(len(table), dtype=bool)), vmin=0, vmax=1)
        ticks = range(0, len(tokens), math.ceil(len(tokens) / 7))
        labels = [str(tokens[tick])[:12] for tick in ticks]
        axes.set_xticks(ticks, labels, rotation=90 if max(map(len, labels)) > 3 else 0)
        axes.set_yticks(ticks, labels)
        axes.set(title=_title(record), xlabel="to token", ylabel="from token")
    figure.colorbar(image, ax=figure.axes, shrink=0.6, label="probability that the swap commutes")
    caption = "The per-task classifier on single swaps, for each task at its most examples."
    return Plot("swaps", caption, figure)


def _without_learner(row: Row) -> Row:
    return row | {"learner": "", "revisions": row.get("revisions", {}) | {"learner": 1}}


def figures(records: Sequence[Record]) -> Iterator[Plot]:
    """Yields each figure that the finished cells allow."""
    rows = [row | {"details": r["details"]} for r in records for row in good_rows([r])]
    looks = panels.looks(row["augmenter"] for row in rows)
    by_learner = group_by(rows, "learner")
    for number, ((learner,), mine) in enumerate(by_learner.items()):
        ending = f"_{number + 1}" * (number > 0)
        caption = f"Whole-sequence test accuracy of the {learner} learner."
        plots = [
            _by_task(mine, "accuracy", looks, f"accuracy{ending}", caption),
            curves.by_length(mine, looks, f"length{ending}"),
        ]
        if trained := [row for row in mine if "loss_curve" in row["details"]]:
            plots.append(curves.by_step(trained, looks, f"loss{ending}"))
        for plot in plots:
            if len(by_learner) > 1:
                plot.figure.suptitle(learner)
            yield plot
    # Augmentation does not depend on the learner, so each is counted once.
    distinct = group_by(good_rows(records), "task", "shots", "augmenter", "seed").values()
    rows = [_without_learner(group[0]) for group in distinct if group[0]["augmenter"] != "none"]
    if values_of(rows, "label_precision"):
        caption = "The share of new examples whose label is right."
        yield _by_task(rows, "label_precision", looks, "label_precision", caption)
    if chosen := [record for record in records if "confusion" in record["details"]]:
        yield _confusion(chosen)
    if chosen := [record for record in records if "swap_probability" in record["details"]]:
        yield _swap_maps(chosen)
