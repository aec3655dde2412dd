"""Reads sweeps' folders for the report."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from experiments.errors import UserError
from experiments.reporting.tables import ReportTable, View
from experiments.runner.folder import OK, Folder, Record, good_rows
from experiments.runner.interface import Row
from experiments.runner.names import label

if TYPE_CHECKING:  # It imports Matplotlib, which reading a sweep does not need.
    from experiments.reporting.presentation import Presentation


class Sweep(NamedTuple):
    """All that a report needs of one folder."""

    name: str
    settings: dict[str, Any]
    planned: int
    records: list[Record]

    @classmethod
    def read(cls, path: Path, name: str, place: str) -> "Sweep":
        """Reads a folder that holds at least one result. Errors call it `place`."""
        folder = Folder(path)
        config = folder.config()
        if config is None:
            raise UserError(
                f"{place} holds no sweep (no config.json); give an experiment's --out_dir"
            )
        sweep = cls(name, config["settings"], len(config["cells"]), folder.records())
        if not sweep.rows:
            raise UserError(f"no cell in {place} has a result yet")
        return sweep

    @property
    def good(self) -> list[Record]:
        """The records of the cells that have a result."""
        return [record for record in self.records if record["status"] == OK]

    @property
    def finished(self) -> int:
        """How many cells have a result."""
        return len(self.good)

    @property
    def rows(self) -> list[Row]:
        """The result rows."""
        return good_rows(self.records)

    def views(self, presentation: "Presentation") -> list[View]:
        """Returns the main results, whose view has no name, and then the experiment's others."""
        others = (view for view in presentation.views(self.good) if view.rows)
        return [View("", presentation.layout, self.rows), *others]

    def failures(self) -> ReportTable:
        """Returns the cells that failed or diverged."""
        bad = [
            (label(r["cell"]), r["status"], r["error"]) for r in self.records if r["status"] != OK
        ]
        return ReportTable("Cells that went wrong", ("cell", "status", "error"), bad)

    def environment(self) -> ReportTable:
        """Returns the devices and package versions that made the results."""
        found = {(r["device"], ", ".join(map(" ".join, r["versions"].items()))) for r in self.rows}
        return ReportTable("Environment", ("device", "versions"), sorted(found))
