"""The tables of a few-shot sweep, and what it prints."""

from collections.abc import Iterator, Sequence

from experiments.reporting.tables import Layout, ReportTable, View
from experiments.runner.folder import Record, good_rows
from experiments.runner.interface import Row
from experiments.runner.names import label

_MAX_CELLS_IN_DETAIL = 8
_MAX_TOKENS_SHOWN = 8

LAYOUT = Layout(
    keys=("task", "shots", "learner", "augmenter"),
    measures=("accuracy", "label_precision", "train_examples", "new_examples", "test_overlap"),
    whole=("train_examples", "new_examples"),
    mean_only=("test_overlap",),
    remarks={"fell_back": ("augmenter", "random"), "no_steps": ("learner", "no steps")},
)


def split_by_length(rows: Sequence[Row]) -> list[Row]:
    """Returns a copy of each row for each test length, with its `length` and that `accuracy`."""
    return [
        row | {"length": int(length), "accuracy": accuracy}
        for row in rows
        for length, accuracy in row["accuracy_by_length"].items()
    ]


def views(records: Sequence[Record]) -> Iterator[View]:
    """Yields accuracy by input length, for a sweep that chose its lengths."""
    rows = good_rows(records)
    if rows and {"train_lengths", "augment_lengths", "test_lengths"} & set(rows[0]["config"]):
        layout = Layout((*LAYOUT.keys, "length"), ("accuracy",), remarks=LAYOUT.remarks)
        yield View("by_length", layout, split_by_length(rows))


def tables(records: Sequence[Record]) -> Iterator[ReportTable]:
    """Yields what the `laws` and `symmetries` augmenters and the `theory` learner found."""
    found = []
    for record in records:
        for row in good_rows([record]):
            cell = row["task"], row["shots"] or "all", row["seed"]
            if row["augmenter"] in ("laws", "symmetries"):
                found.append((*cell, row["augmenter"], row["report"]))
            if "theory" in record["details"] and row["learner"] == "theory":
                by = f"theory after {row['augmenter']}"
                found.append((*cell, by, record["details"]["theory"]))
    order = {cell: place for place, cell in enumerate(dict.fromkeys(line[:3] for line in found))}
    lines = sorted(dict.fromkeys(found), key=lambda line: order[line[:3]])
    yield ReportTable("Laws found", ("task", "shots", "seed", "by", "finding"), lines)


def _shortened(tokens: list) -> str:
    """Shows a list. Of a long one, it shows both ends and the length.

    >>> _shortened(list(range(36)))
    '[0, 1, 2, 3, ... 35: 36 tokens]'
    """
    if len(tokens) <= _MAX_TOKENS_SHOWN:
        return str(tokens)
    return f"{str(tokens[:4])[:-1]}, ... {tokens[-1]!r}: {len(tokens)} tokens]"


def narrate(records: Sequence[Record]) -> Iterator[str]:
    """Yields a few predictions of the first cells, and how the test examples were chosen."""
    for record in records[:_MAX_CELLS_IN_DETAIL]:
        lines = [label(record["cell"]), *record["rows"][0]["report"].splitlines()]
        for x, truth, predicted in record["details"]["predictions"]:
            verdict = "right" if predicted == truth else f"wrong; true: {_shortened(truth)}"
            answer = "no answer" if predicted is None else _shortened(predicted)
            lines.append(f"{_shortened(x)} -> {answer} ({verdict})")
        yield "\n  ".join(lines)
    row = records[0]["rows"][0]
    if share := row["config"]["holdout"]:
        yield f"Scored on a seeded hold-out of {row['test_examples']} ({share:.0%})."
