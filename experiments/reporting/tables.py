"""Result rows, averaged over seeds."""

import statistics
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from experiments.runner.interface import Row


class Layout(NamedTuple):
    """The keys that tell an experiment's results apart, besides the seed, and its measures."""

    keys: tuple[str, ...]
    measures: tuple[str, ...]


LAYOUTS = {
    "fewshot": Layout(
        ("task", "shots", "learner", "augmenter"),
        ("accuracy", "label_precision", "train_examples", "new_examples", "test_overlap"),
    ),
    "sorting": Layout(
        ("dataset", "recipe", "model", "split", "sharp", "length"), ("levenshtein", "floor")
    ),
    "four_digits": Layout(
        ("dataset", "recipe", "length", "model"), ("exact_match", "element_accuracy")
    ),
}


def group_by(rows: Iterable[Row], *keys: str) -> dict[tuple, list[Row]]:
    """Groups rows by the values of `keys`, in the order that they first appear."""
    groups = defaultdict(list)
    for row in rows:
        groups[tuple(row[key] for key in keys)].append(row)
    return dict(groups)


def values_of(rows: Iterable[Row], measure: str) -> list[float]:
    """Returns the measure of each row that has it."""
    return [row[measure] for row in rows if row.get(measure) is not None]


def aggregate(experiment: str, rows: Sequence[Row]) -> list[dict[str, Any]]:
    """Returns one row for each setting: its seeds, and each measure's mean, range and count."""
    layout, table = LAYOUTS[experiment], []
    for setting, group in group_by(rows, *layout.keys).items():
        line: dict[str, Any] = dict(zip(layout.keys, setting, strict=True), seeds=len(group))
        for measure in layout.measures:
            values = values_of(group, measure)
            for suffix, statistic in (("", statistics.fmean), ("_min", min), ("_max", max)):
                line[measure + suffix] = statistic(values) if values else None
            line[f"{measure}_seeds"] = len(values)
        if "fell_back" in group[0]:
            line["fell_back"] = sum(row["fell_back"] for row in group)
        table.append(line)
    return table


def _spell(line: dict[str, Any], measure: str) -> str:
    if line[measure] is None:
        return "-"
    digits = 0 if measure.endswith("examples") else 3
    mean, low, high = (f"{line[measure + s]:.{digits}f}" for s in ("", "_min", "_max"))
    text = mean if low == high or measure == "test_overlap" else f"{mean} ({low} to {high})"
    count = line[f"{measure}_seeds"]
    return text if count == line["seeds"] else f"{text}, {count} of the seeds"


def for_reading(experiment: str, rows: Sequence[Row]) -> tuple[list[str], list[list[str]]]:
    """Returns a header and lines of text, with each measure as "mean (min to max)"."""
    layout, body = LAYOUTS[experiment], []
    for line in aggregate(experiment, rows):
        if fell_back := line.get("fell_back"):
            line["augmenter"] += f" (random in {fell_back}/{line['seeds']})"
        keys = ["all" if line[key] is None else str(line[key]) for key in (*layout.keys, "seeds")]
        body.append(keys + [_spell(line, measure) for measure in layout.measures])
    return [name.replace("_", " ") for name in (*layout.keys, "seeds", *layout.measures)], body
