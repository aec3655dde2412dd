"""Prepares cells in the background, on all of the host's cores, while the device trains others.

A training holds functions and device arrays, so it is built in a thread of this process. The slow
Python work before that goes to other processes, and each result is saved as soon as it is there.
"""

import functools
import json
import runpy
import signal
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any, TypeAlias

from experiments.errors import UserError
from experiments.io.storage.atomic import write_atomically
from experiments.io.storage.versioned import read_versioned
from experiments.runner import resources, signals
from experiments.runner.attempts import attempt, together_or_each
from experiments.runner.folder import OK, Folder
from experiments.runner.groups import grouped
from experiments.runner.interface import Experiment, Outcome, Training
from experiments.runner.names import Cell
from experiments.runner.revisions import Revisions, same_revisions

FORMAT_VERSION = 1
_IDLE_SECONDS = 60
"""A helper process ends after this long without work, so none outlives a killed run for long."""

_RUN_HELPER_MODULE = functools.partial(
    runpy.run_module, "parametric_aug_console.helper", run_name="__main__"
)
"""Starts a helper by a name outside `experiments`, as another such package may come first."""

Prepared: TypeAlias = list[tuple[Cell, Training | None]]
"""Cells with their trainings. A cell that has its record already has None."""


def _kept_path(folder: Folder, cell: Cell) -> Path:
    return folder.checkpoint_path(cell) / "prepared.json"


def _kept(experiment: Experiment, folder: Folder, cell: Cell) -> dict[str, Any] | None:
    """Returns what this code has precomputed for the cell, if that is on the disk and whole."""
    try:
        types = {"revisions": dict, "value": dict}
        stored = read_versioned(_kept_path(folder, cell), FORMAT_VERSION, types)
    except (FileNotFoundError, UserError):
        return None
    is_current = same_revisions(stored["revisions"], experiment.revisions(cell))
    return stored["value"] if is_current else None


def _precompute(experiment: Experiment, folder: Folder, cell: Cell, revisions: Revisions) -> bool:
    """Stores the cell's precomputed part, or its record if that is all. Returns whether it is."""
    # A part that the user's program put into a table is not there in another process.
    if not same_revisions(experiment.revisions(cell), revisions):
        raise LookupError("this process has other code for the cell")
    if _kept(experiment, folder, cell) is not None:
        return False
    result = experiment.precompute(cell, folder.model_path(cell))
    if isinstance(result, Outcome):
        folder.save(cell, experiment, result, OK, None)
        return True
    path = _kept_path(folder, cell)
    path.parent.mkdir(parents=True, exist_ok=True)
    stored = {"format_version": FORMAT_VERSION, "revisions": revisions, "value": result}
    write_atomically(path, json.dumps(stored))
    return False


def start_helper() -> None:
    """Sets up a helper process."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # On Ctrl-C, the run ends its helpers itself.
    signals.ignore_slurm_warning()
    resources.use_one_core()


class Preparer:
    """Prepares the cells of one run. `close` stops it.

    Args:
        experiment: what to run.
        folder: where its results go.
        store: records a cell's outcome or error.
        processes: how many cells may be precomputed at once.
    """

    def __init__(
        self,
        experiment: Experiment,
        folder: Folder,
        store: Callable[[Cell, Outcome | Exception], None],
        processes: int = 1,
    ) -> None:
        self._experiment, self._folder, self._store = experiment, folder, store
        self._processes, self._thread = processes, ThreadPoolExecutor(1)
        self._pool: Any = None
        self._is_closed = False

    def close(self) -> None:
        """Drops the work that has not begun, and ends the helper processes."""
        self._is_closed = True
        self._thread.shutdown(wait=False, cancel_futures=True)
        if self._pool:
            self._pool.shutdown(kill_workers=True)

    def prepare(self, cells: Sequence[Cell]) -> Prepared:
        """Prepares cells of one group, here and now."""
        many, one = self._experiment.prepare_many, self._experiment.prepare
        results = together_or_each(many, one, cells, list(map(self._folder.model_path, cells)))
        return list(map(self._settled, cells, results))

    def start(self, cells: Sequence[Cell]) -> list[Future[Prepared]]:
        """Begins to prepare the cells. A task is one cell, or one batch for the device."""
        experiment = self._experiment
        slow = list(filter(experiment.is_host_bound, cells))
        batches = grouped([cell for cell in cells if cell not in slow], experiment.group)
        if type(experiment).prepare_many is Experiment.prepare_many:
            batches = [[cell] for batch in batches for cell in batch]
        if len(slow) > 1 and self._processes > 1 and not self._pool:
            # Unlike multiprocessing, loky does not run the user's main script again.
            import loky

            count = min(self._processes, len(slow))
            self._pool = loky.ProcessPoolExecutor(
                count, timeout=_IDLE_SECONDS, initializer=_RUN_HELPER_MODULE
            )
        tasks = [self._thread.submit(self.prepare, batch) for batch in batches]
        return tasks + [self._thread.submit(self._finish, c, self._send(c)) for c in slow]

    def _arguments(self, cell: Cell) -> tuple[Experiment, Folder, Cell, Revisions]:
        return self._experiment, Folder(self._folder.path), cell, self._experiment.revisions(cell)

    def _send(self, cell: Cell) -> Future[bool] | None:
        """Gives the cell to a helper, unless there are none or one has died."""
        sent = self._pool and attempt(self._pool.submit, _precompute, *self._arguments(cell))
        return sent if isinstance(sent, Future) else None

    def _finish(self, cell: Cell, sent: Future[bool] | None) -> Prepared:
        """Prepares a host-bound cell. Whatever a helper failed to do is tried in this process."""
        while sent and not sent.done() and not self._is_closed:
            wait([sent], 0.1)
        if self._is_closed:
            return []

        return [self._settled(cell, attempt(self._from_precomputed, cell, sent))]

    def _from_precomputed(self, cell: Cell, sent: Future[bool] | None) -> Training | Outcome | None:
        if sent and not sent.exception():
            has_record = sent.result()
        else:
            has_record = _precompute(*self._arguments(cell))
        if has_record:
            return None
        kept = _kept(self._experiment, self._folder, cell)
        assert kept is not None
        return self._experiment.prepare_from(cell, self._folder.model_path(cell), kept)

    def _settled(self, cell: Cell, result: Any) -> tuple[Cell, Training | None]:
        """Stores an outcome or an error at once, so that a later stop cannot lose it."""
        if result is None or isinstance(result, Training):
            return cell, result
        self._store(cell, result)
        return cell, None
