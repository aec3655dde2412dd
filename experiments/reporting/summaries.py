"""What an experiment prints and draws when its sweep ends."""

from collections.abc import Sequence

from tabulate import tabulate

from experiments.reporting.tables import for_reading
from experiments.runner.folder import OK, Folder, Record, good_rows
from experiments.runner.interface import Cell
from experiments.runner.sweep import label

_MAX_CELLS_IN_DETAIL = 8


def _print_predictions(record: Record) -> None:
    print(f"\n{label(record['cell'])}\n  {record['rows'][0]['report']}")
    for x, truth, predicted in record["details"]["predictions"]:
        print(
            f"  {x} -> {predicted}", "(right)" if predicted == truth else f"(wrong; true: {truth})"
        )


def summarize(folder: Folder, cells: Sequence[Cell]) -> None:
    """Prints a table of `cells`, and redraws the figures of the whole folder."""
    # Imported here so that worker processes, which draw nothing, start sooner.
    from experiments.reporting.figures import save_figures

    records = [record for record in folder.records(cells) if record["status"] == OK]
    if not records:
        return
    rows = good_rows(records)
    settings = rows[0]["config"]
    if settings["experiment"] == "fewshot":
        for record in records[:_MAX_CELLS_IN_DETAIL]:
            _print_predictions(record)
        if settings["holdout"]:
            count = rows[0]["test_examples"]
            print(f"\nScored on a seeded hold-out of {count} ({settings['holdout']:.0%}).")
    header, body = for_reading(settings["experiment"], rows)
    print("\n" + tabulate(body, header, disable_numparse=True))
    save_figures(folder.records(), folder.path / "figures", ["png"])
