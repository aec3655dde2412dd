"""A sweep's checkpoints, where cells that train under one `vmap` share theirs.

A cell that trains alone has `checkpoints/<cell>/`. A chunk has `checkpoints/chunk-<hash>/`, whose
arrays have one row for each cell that its `cells.json` lists. A cell goes on from the latest step
that it finds in either, whichever cells it trains with next.
"""

import json
import shutil
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import jax
import numpy as np

from experiments.io.storage.atomic import write_atomically
from experiments.io.storage.versioned import read_versioned
from experiments.runner.checkpoints import OTHER_REVISION, Checkpoints, Snapshot
from experiments.runner.folder import Folder
from experiments.runner.interface import Experiment
from experiments.runner.names import Cell, digest
from experiments.runner.revisions import same_revisions

FORMAT_VERSION = 1
_LIST = "cells.json"


class SweepCheckpoints:
    """Saves, finds and deletes the checkpoints in a sweep's folder."""

    def __init__(self, folder: Folder, experiment: Experiment) -> None:
        self._folder, self._experiment = folder, experiment
        # The cells of a chunk ask one after another, so the chunk that was last read is kept.
        self._last_read: dict[Path, Snapshot | None] = {}

    def _own(self, cell: Cell) -> Checkpoints:
        return Checkpoints(self._folder.checkpoint_path(cell), self._experiment.revisions(cell))

    def _chunks(self) -> Iterator[tuple[Path, dict[str, Any]]]:
        for file in self._folder.path.resolve().glob(f"checkpoints/chunk-*/{_LIST}"):
            try:
                stored = read_versioned(file, FORMAT_VERSION, {"cells": list, "revisions": list})
            except FileNotFoundError:  # Another job has just finished that chunk.
                continue
            yield file.parent, stored

    def saver(self, cells: Sequence[Cell]) -> Callable[[Snapshot], None]:
        """Returns what stores a snapshot that has a row for each of the cells."""
        self._last_read = {}
        if len(cells) == 1:
            own = self._own(cells[0])
            return lambda snapshot: own.save(snapshot.row(0))
        revisions = list(map(self._experiment.revisions, cells))
        members = {"format_version": FORMAT_VERSION, "cells": cells, "revisions": revisions}
        path = self._folder.path.resolve() / "checkpoints" / f"chunk-{digest(members)}"

        def save(snapshot: Snapshot) -> None:
            path.mkdir(parents=True, exist_ok=True)
            write_atomically(path / _LIST, json.dumps(members))
            Checkpoints(path, {}).save(snapshot)

        return save

    def restore(self, cell: Cell, like: Snapshot, tell: Callable[[str], None]) -> Snapshot | None:
        """Returns the cell's latest snapshot, if it has one. See `Checkpoints.restore`."""
        own = self._own(cell)
        best = own.restore(like, tell) if own.steps() else None
        chunks = [(Checkpoints(p, {}), s) for p, s in self._chunks() if cell in s["cells"]]
        is_outdated = False
        for kept, stored in sorted(chunks, key=lambda chunk: chunk[0].steps(), reverse=True):
            row, count = stored["cells"].index(cell), len(stored["cells"])
            if not same_revisions(stored["revisions"][row], own.revisions):
                is_outdated = True
            elif max(kept.steps(), default=0) > (best.step if best else 0):
                found = self._read(kept, like, count, tell)
                if found and (not best or found.step > best.step):
                    best = found.row(row)
        if is_outdated and not best:
            tell(OTHER_REVISION)
        return best

    def _read(
        self, kept: Checkpoints, like: Snapshot, count: int, tell: Callable[[str], None]
    ) -> Snapshot | None:
        if kept.path not in self._last_read:
            rows = jax.tree.map(lambda leaf: np.broadcast_to(leaf, (count, *leaf.shape)), like[1:])
            self._last_read = {kept.path: kept.restore(Snapshot(0, *rows), tell)}
        return self._last_read[kept.path]

    def drop_finished_chunks(self, done: Sequence[Cell], is_due: Callable[[Cell], bool]) -> None:
        """Deletes the checkpoints of the chunks whose last cells to run were among `done`."""
        for path, stored in self._chunks():
            cells = stored["cells"]
            if any(cell in cells for cell in done) and not any(map(is_due, cells)):
                shutil.rmtree(path, ignore_errors=True)
