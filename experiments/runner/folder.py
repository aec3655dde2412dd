"""A sweep's folder. `cells/` is the record, and `results.jsonl` is built from it."""

import hashlib
import json
import platform
import re
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path
from typing import Any, TypeAlias

import jax
from filelock import BaseFileLock, FileLock

from experiments.errors import UserError
from experiments.files import write_atomically, write_json_lines
from experiments.runner.interface import Cell, Outcome, Row
from parametric_aug import __version__

FORMAT_VERSION = 1
OK, FAILED, DIVERGED = "ok", "failed", "diverged"

Record: TypeAlias = dict[str, Any]
"""A finished cell: `format_version, cell, status, error, rows, details`."""


def digest(value: object) -> str:
    """Returns a short hash of a JSON value."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:8]


def cell_name(cell: Cell) -> str:
    """Returns a file name that is readable, and differs between cells."""
    readable = re.sub(r"[^\w-]", "_", "-".join(map(str, cell.values())), flags=re.ASCII)
    return f"{readable[:100]}-{digest(cell)}"


def read_versioned(path: Path, newest: int) -> dict[str, Any]:
    """Reads one of our JSON files, and refuses it if a later release wrote it."""
    try:
        stored = json.loads(path.read_text(encoding="utf-8"))
        too_new = stored["format_version"] > newest
    except (ValueError, KeyError, TypeError) as error:
        raise UserError(f"{path} is damaged or not ours ({error}); move it away") from error
    if too_new:
        raise UserError(
            f"{path} has format version {stored['format_version']}, and this release reads up to "
            f"{newest}; upgrade the package"
        )
    return stored


def _environment() -> dict[str, Any]:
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


class Folder:
    """Reads and writes one sweep's folder. Several processes may do so at once."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._final: dict[str, Record] = {}

    def lock(self, name: str) -> BaseFileLock:
        """Returns a lock that the system frees if its holder dies."""
        return FileLock(self.path / "locks" / name)

    def config(self) -> dict[str, Any] | None:
        """Returns the stored `settings` and planned `cells`, or `None` for a new folder."""
        path = self.path / "config.json"
        return read_versioned(path, FORMAT_VERSION) if path.exists() else None

    def check(self, settings: dict[str, Any]) -> list[Cell]:
        """Refuses a folder of other settings. Returns the cells already planned in it."""
        if (self.path / "results.jsonl").exists() and self.config() is None:
            raise UserError(
                f"{self.path} holds results without a config.json; use another --out_dir"
            )
        config = self.config()
        if config is None:
            return []
        stored, wanted = config["settings"], json.loads(json.dumps(settings))
        same_kind = stored["experiment"] == wanted["experiment"]
        differences = [
            f"{key} is {stored.get(key)} there and {wanted.get(key)} here"
            for key in (stored | wanted if same_kind else ["experiment"])
            if stored.get(key) != wanted.get(key)
        ]
        if differences:
            raise UserError(
                f"{self.path} holds a different configuration: {'; '.join(differences)}. "
                "Use another --out_dir."
            )
        return config["cells"]

    def plan(self, settings: dict[str, Any], cells: Sequence[Cell]) -> None:
        """Creates the folder, or adds cells to one with the same settings."""
        self.check(settings)
        for part in ("cells", "locks"):
            (self.path / part).mkdir(parents=True, exist_ok=True)
        with self.lock("folder"):
            planned = {cell_name(cell): cell for cell in [*self.check(settings), *cells]}
            config = {
                "format_version": FORMAT_VERSION,
                "settings": settings,
                "cells": list(planned.values()),
            }
            write_atomically(self.path / "config.json", json.dumps(config, indent=1) + "\n")
        self.write_results()

    def record(self, cell: Cell) -> Record | None:
        """Returns what is stored for the cell, if anything."""
        name = cell_name(cell)
        if name in self._final:
            return self._final[name]
        path = self.path / "cells" / f"{name}.json"
        record = read_versioned(path, FORMAT_VERSION) if path.exists() else None
        if record is not None and record["status"] != FAILED:
            self._final[name] = record
        return record

    def is_done(self, cell: Cell) -> bool:
        """A failed cell is tried again. A diverged one would only diverge again."""
        record = self.record(cell)
        return record is not None and record["status"] != FAILED

    def save(
        self, cell: Cell, settings: dict[str, Any], outcome: Outcome, status: str, error: str | None
    ) -> None:
        """Stores a finished cell."""
        head = {"format_version": FORMAT_VERSION, "status": status, "error": error}
        tail = {"config": settings, **_environment()}
        rows = [cell | row | head | tail for row in outcome.rows]
        record = head | {"cell": cell, "rows": rows, "details": outcome.details}
        write_json_lines(self.path / "cells" / f"{cell_name(cell)}.json", [record])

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
