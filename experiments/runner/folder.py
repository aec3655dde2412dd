"""A sweep's folder. `cells/` is the record, and `results.jsonl` is built from it."""

import functools
import json
import platform
import shutil
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path
from typing import Any, TypeAlias

from experiments.errors import UserError
from experiments.io.storage.atomic import write_atomically, write_json_lines
from experiments.io.storage.versioned import damaged, read_versioned
from experiments.runner.interface import Experiment, Outcome, Row
from experiments.runner.locks import FolderLock
from experiments.runner.names import Cell, cell_name, digest
from experiments.runner.revisions import same_revisions
from experiments.runner.settings import differences, merged
from parametric_aug import __version__

FORMAT_VERSION = 1
OK, FAILED, DIVERGED = "ok", "failed", "diverged"
_RECORD_TYPES = {"cell": dict, "status": str, "rows": list, "details": dict}

Record: TypeAlias = dict[str, Any]
"""A finished cell: `format_version, cell, status, error, revisions, rows, details`."""


@functools.cache
def _environment() -> dict[str, Any]:
    import jax  # Only a command that runs cells needs it.

    packages = {
        name: metadata.version(name) for name in ("jax", "jaxlib", "flax", "optax", "numpy")
    }
    device = jax.local_devices()[0]
    return {
        "versions": {
            "parametric_aug": __version__,
            "python": platform.python_version(),
            **packages,
        },
        "device": device.device_kind,
    }


def _read_record(path: Path) -> Record:
    record = read_versioned(path, FORMAT_VERSION, _RECORD_TYPES)
    if record["status"] not in (OK, FAILED, DIVERGED):
        raise damaged(path, f"its status is {record['status']!r}")
    if not isinstance(record.get("revisions", {}), dict):
        raise damaged(path, "its revisions are no object")
    if path.stem != cell_name(record["cell"]):
        raise damaged(path, "it holds another cell than its name says")
    if not all(isinstance(row, dict) for row in record["rows"]):
        raise damaged(path, "a row is no object")
    return record


class Folder:
    """Reads and writes one sweep's folder. Several processes may do so at once."""

    def __init__(self, path: Path, name: str | None = None) -> None:
        """`name` is what the user calls the folder, if that is not `path`."""
        self.path, self.name = path, name or str(path)
        self._read: dict[str, tuple[tuple[int, int, int], Record]] = {}

    def lock(self, name: str) -> FolderLock:
        """Returns a lock that the system frees if its holder dies."""
        return FolderLock(self.path / "locks" / name)

    def config(self) -> dict[str, Any] | None:
        """Returns the stored `settings` and planned `cells`, or `None` for a new folder.

        Without `config.json`, they are rebuilt from the finished cells.
        """
        path = self.path / "config.json"
        if path.exists():
            return read_versioned(path, FORMAT_VERSION, {"settings": dict, "cells": list})
        settings: dict[str, Any] = {}
        cells = []
        for file in sorted(self.path.glob("cells/*.json"), key=lambda f: (f.stat().st_mtime, f)):
            record = _read_record(file)
            if not record["rows"] or not isinstance(record["rows"][0].get("config"), dict):
                raise damaged(file, "its rows have no config")
            settings = merged(settings, record["rows"][0]["config"])
            cells.append(record["cell"])
        return {"settings": settings, "cells": cells} if cells else None

    def check(self, settings: dict[str, Any], cells: Sequence[Cell]) -> dict[str, Any]:
        """Refuses a folder of other settings. Returns its configuration with `cells` added."""
        config = self.config()
        if config is None:
            unexplained = [*self.path.glob("checkpoints/*")]
            unexplained += [file for file in self.path.glob("results.jsonl") if file.stat().st_size]
            if unexplained:
                raise UserError(
                    f"{self.name} holds {unexplained[0].relative_to(self.path).parts[0]}, but no "
                    "config.json or cells/ to say of which settings; use another --out_dir"
                )
        wanted = json.loads(json.dumps(settings))
        config = config or {"settings": wanted, "cells": []}
        planned = list({cell_name(cell): cell for cell in [*config["cells"], *cells]}.values())
        if found := differences(config["settings"], wanted, planned):
            raise UserError(
                f"{self.name} holds a different configuration: {'; '.join(found)}. "
                "Use another --out_dir."
            )
        settings = merged(config["settings"], wanted)
        return {"format_version": FORMAT_VERSION, "settings": settings, "cells": planned}

    def plan(self, settings: dict[str, Any], cells: Sequence[Cell]) -> None:
        """Creates the folder, or adds cells to one with the same settings."""
        self.check(settings, cells)
        for part in ("cells", "locks"):
            (self.path / part).mkdir(parents=True, exist_ok=True)
        with self.lock("folder"):
            config = self.check(settings, cells)
            write_atomically(self.path / "config.json", json.dumps(config, indent=1) + "\n")
        self.write_results()

    def record(self, cell: Cell) -> Record | None:
        """Returns what is stored for the cell, if anything."""
        name = cell_name(cell)
        path = self.path / "cells" / f"{name}.json"
        if not path.exists():
            return None
        # Another process may have replaced the file since it was last read.
        stat = path.stat()
        stamp = (stat.st_ino, stat.st_mtime_ns, stat.st_size)
        if name not in self._read or self._read[name][0] != stamp:
            self._read[name] = stamp, _read_record(path)
        return self._read[name][1]

    def is_done(self, cell: Cell) -> bool:
        """A failed cell is tried again. A diverged one would only diverge again."""
        record = self.record(cell)
        return record is not None and record["status"] != FAILED

    def is_older(self, cell: Cell, experiment: Experiment) -> bool:
        """Whether the cell is done, but by another revision of the code than the present one."""
        return self.is_done(cell) and not same_revisions(
            self.records([cell])[0].get("revisions"), experiment.revisions(cell)
        )

    def save(
        self, cell: Cell, experiment: Experiment, outcome: Outcome, status: str, error: str | None
    ) -> None:
        """Stores a finished cell. A result that it replaces is kept in `replaced/`."""
        name = cell_name(cell)
        if self.is_done(cell):
            (older,) = self.records([cell])
            (self.path / "replaced").mkdir(exist_ok=True)
            write_json_lines(self.path / "replaced" / f"{name}-{digest(older)}.json", [older])
        head: dict[str, Any] = {"format_version": FORMAT_VERSION, "status": status, "error": error}
        head["revisions"] = dict(experiment.revisions(cell))
        tail = {"config": experiment.settings(), **_environment()}
        rows = [cell | row | head | tail for row in outcome.rows]
        record = head | {"cell": cell, "rows": rows, "details": outcome.details}
        write_json_lines(self.path / "cells" / f"{name}.json", [record])
        if status != FAILED:
            shutil.rmtree(self.checkpoint_path(cell), ignore_errors=True)

    def records(self, cells: Sequence[Cell] | None = None) -> list[Record]:
        """Returns the stored records of `cells`, by default of all planned cells."""
        if cells is None:
            cells = (self.config() or {"cells": []})["cells"]
        return [record for cell in cells if (record := self.record(cell))]

    def write_results(self) -> None:
        """Brings `results.jsonl` up to date."""
        with self.lock("folder"):
            rows = (row for record in self.records() for row in record["rows"])
            write_json_lines(self.path / "results.jsonl", rows)

    def checkpoint_path(self, cell: Cell) -> Path:
        """Where an unfinished cell keeps its training state."""
        return self.path.resolve() / "checkpoints" / cell_name(cell)

    def model_path(self, cell: Cell) -> Path:
        """Where a cell keeps its trained model."""
        return self.path.resolve() / "models" / cell_name(cell)


def good_rows(records: Sequence[Record]) -> list[Row]:
    """Returns the rows of the cells that ended well."""
    return [row for record in records if record["status"] == OK for row in record["rows"]]
