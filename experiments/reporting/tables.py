"""Result rows, averaged over seeds."""

import statistics
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from experiments.reporting import spread
from experiments.runner.interface import Row
from experiments.runner.revisions import mixes_revisions


class Layout(NamedTuple):
    """What an experiment's table of results holds.

    Attributes:
        keys: what tells its results apart, besides the seed. The last one runs across the
            columns of a table for a paper.
        measures: the numbers to average over seeds.
        whole: the measures that are shown without decimals.
        mean_only: the measures that are shown without their spread.
        remarks: for a boolean of the rows, the key to remark on and the remark. The table says in
            how many seeds it is true.
    """

    keys: tuple[str, ...]
    measures: tuple[str, ...]
    whole: tuple[str, ...] = ()
    mean_only: tuple[str, ...] = ()
    remarks: Mapping[str, tuple[str, str]] = {}


class View(NamedTuple):
    """Result rows with their layout. `name` goes into the names of its files."""

    name: str
    layout: Layout
    rows: Sequence[Row]


class ReportTable(NamedTuple):
    """A table of the report, with notes to print below it."""

    heading: str
    header: Sequence[str]
    body: Sequence[Sequence[Any]]
    notes: Sequence[str] = ()


MIXED = " (mixed revisions)"
"""Follows the name of a curve or line whose results come from several revisions of the code."""


def group_by(rows: Iterable[Row], *keys: str) -> dict[tuple, list[Row]]:
    """Groups rows by the values of `keys`, in the order that they first appear."""
    groups = defaultdict(list)
    for row in rows:
        groups[tuple(row[key] for key in keys)].append(row)
    return dict(groups)


def values_of(rows: Iterable[Row], measure: str) -> list[float]:
    """Returns the measure of each row that has it."""
    return [row[measure] for row in rows if row.get(measure) is not None]


def revisions_of(rows: Sequence[Row]) -> dict[tuple[str, str], list[str]]:
    """Returns the revisions that the rows hold of each part, such as `("learner", "lstm")`.

    Parts are those that some row records. A row that does not record one has revision 1.
    """
    return {
        (part, name): sorted({str(row.get("revisions", {}).get(part, 1)) for row in group})
        for part in dict.fromkeys(part for row in rows for part in row.get("revisions", ()))
        for (name,), group in group_by((row for row in rows if part in row), part).items()
    }


def _revision_notes(rows: Sequence[Row]) -> list[str]:
    """A table that is copied into a paper must itself say that its entries come from other code."""
    mixed = [f"{part} {name}" for (part, name), found in revisions_of(rows).items() if found[1:]]
    return [f"The table holds several revisions of {', '.join(mixed)}."] if mixed else []


def seed_counts(groups: Iterable[Sequence[Any]]) -> str:
    """Says what stands behind each mean, given the seeds' results of each."""
    counts = sorted({len(group) for group in groups})
    if counts == [1]:
        return "1 seed"
    number = str(counts[0]) if len(counts) == 1 else f"{counts[0]} to {counts[-1]}"
    return f"Mean and {spread.chosen().name} of {number} seeds"


def aggregate(layout: Layout, rows: Sequence[Row]) -> list[dict[str, Any]]:
    """Returns one row for each setting: its seeds, and each measure's mean, spreads and count."""
    table = []
    for setting, group in group_by(rows, *layout.keys).items():
        line: dict[str, Any] = dict(zip(layout.keys, setting, strict=True), seeds=len(group))
        measured = {measure: values_of(group, measure) for measure in layout.measures}
        for measure, values in measured.items():
            for suffix, statistic in (("", statistics.fmean), ("_min", min), ("_max", max)):
                line[measure + suffix] = statistic(values) if values else None
            line[f"{measure}_seeds"] = len(values)
        for name in layout.remarks:
            line[name] = sum(row.get(name, 0) for row in group)
        line["mixed_revisions"] = mixes_revisions(group)
        for measure, values in measured.items():
            line[f"{measure}_sd"] = spread.deviation(values)
            line[f"{measure}_ci95"] = spread.margin(values)
        table.append(line)
    return table


def _spell(layout: Layout, group: Sequence[Row], measure: str) -> str:
    """Returns the measure's mean with its spread."""
    values, radius = values_of(group, measure), spread.chosen().radius
    if not values:
        return "-"
    number = ("{:.0f}" if measure in layout.whole else "{:.3f}").format
    text, low, high = map(number, (statistics.fmean(values), min(values), max(values)))
    if measure not in layout.mean_only:
        if radius is None and low != high:
            text += f" ({low} to {high})"
        elif radius and (reach := radius(values)) is not None:
            text += f" ± {number(reach)}"
    return text if len(values) == len(group) else f"{text}, {len(values)} of the seeds"


def _remarks(layout: Layout, group: Sequence[Row], only_on: str | None = None) -> str:
    return "".join(
        f" ({remark} in {count}/{len(group)})"
        for name, (key, remark) in layout.remarks.items()
        if only_on in (None, key) and (count := sum(row.get(name, 0) for row in group))
    )


def _title(name: str) -> str:
    return name.replace("_", " ")


def _value(value: Any) -> str:
    return "all" if value is None else str(value)


def for_reading(layout: Layout, rows: Sequence[Row]) -> tuple[list[str], list[list[str]]]:
    """Returns a header, and a line of text for each setting with all of its measures."""
    body = [
        [
            *(_value(group[0][key]) + _remarks(layout, group, key) for key in layout.keys),
            str(len(group)) + MIXED * mixes_revisions(group),
            *(_spell(layout, group, measure) for measure in layout.measures),
        ]
        for group in group_by(rows, *layout.keys).values()
    ]
    return [_title(name) for name in (*layout.keys, "seeds", *layout.measures)], body


def results_table(view: View) -> ReportTable:
    """Returns `for_reading` as a table that says what its numbers are."""
    note = seed_counts(group_by(view.rows, *view.layout.keys).values())
    return ReportTable(
        "Results", *for_reading(view.layout, view.rows), [f"{note}.", *_revision_notes(view.rows)]
    )


def pivot(view: View, measure: str) -> ReportTable:
    """Returns a table of one measure, with a column for each value of the layout's last key.

    Keys with one value move to the notes. An entry with fewer seeds than the others says so.
    """
    layout, rows = view.layout, view.rows
    *down, across = layout.keys
    fixed = [key for key in down if len(group_by(rows, key)) == 1]
    down = [key for key in down if key not in fixed] or fixed[:1]
    columns = [value for (value,) in group_by(rows, across)]
    if all(isinstance(value, int) for value in columns):
        columns.sort()
    groups = group_by(rows, *down, across)
    most = max(map(len, groups.values()))

    def entry(group: Sequence[Row]) -> str:
        text = _spell(layout, group, measure)
        if not values_of(group, measure):
            return text
        text += f" (n = {len(group)})" * (len(group) < most)
        return text + _remarks(layout, group) + MIXED * mixes_revisions(group)

    body = [
        [*map(_value, line), *(entry(groups.get((*line, column), [])) for column in columns)]
        for line in group_by(rows, *down)
    ]
    heading = f"{_title(measure).capitalize()} by {_title(across)}"
    notes = [f"{heading}. {seed_counts(groups.values())}."]
    if shared := [f"{_title(key)}: {_value(rows[0][key])}" for key in fixed if key not in down]:
        notes.append("; ".join(shared) + ".")
    return ReportTable(
        heading, [*map(_title, down), *map(_value, columns)], body, notes + _revision_notes(rows)
    )
