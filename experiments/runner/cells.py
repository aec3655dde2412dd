"""Takes cells from preparation to a stored record, in this process."""

import gc
import sys
import traceback
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import jax
import numpy as np
from tqdm import tqdm

from experiments.runner import train
from experiments.runner.attempts import attempt, together_or_each
from experiments.runner.checkpoints import Snapshot
from experiments.runner.chunk_checkpoints import SweepCheckpoints
from experiments.runner.folder import DIVERGED, FAILED, OK, Folder
from experiments.runner.groups import grouped
from experiments.runner.interface import Experiment, Outcome, Training
from experiments.runner.locks import FolderLock
from experiments.runner.names import Cell, cell_name, label
from experiments.runner.preparing import Preparer

_CHUNKS_WAITING = 4
"""Bounds the data and the locks of prepared cells that wait for their chunk to fill."""


class _Ready(NamedTuple):
    cell: Cell
    training: Training
    start: Snapshot


@dataclass
class _Chunks:
    """The cells that wait to train under one `vmap`.

    Attributes:
        checkpoints: where they start from.
        sizes: for each trainer and shapes, how many cells train at once.
        waiting: the cells of each trainer and shapes, and of each starting step.
    """

    checkpoints: SweepCheckpoints
    sizes: dict[Hashable, int] = field(default_factory=dict)
    waiting: dict[tuple[Hashable, int], list[_Ready]] = field(default_factory=dict)


def tell(text: str) -> None:
    """Prints a line above the progress bar."""
    tqdm.write(text, file=sys.stderr)


def _is_finite(state: Any) -> bool:
    return all(np.isfinite(leaf).all() for leaf in jax.tree.leaves((state.params, state.loss)))


@dataclass(frozen=True)
class CellRunner:
    """Runs cells of one experiment into one folder.

    Attributes:
        experiment: what to run.
        folder: where its results go.
        checkpoint_seconds: training time between checkpoints.
        max_chunk: the most cells to train at once.
        recompute_older: whether a cell that another revision of the code made runs again.
        before_training: is called with each training before it first runs.
        processes: how many cells may be prepared at once, if several train at once.
    """

    experiment: Experiment
    folder: Folder
    checkpoint_seconds: float
    max_chunk: int
    recompute_older: bool = False
    before_training: Callable[[Training], None] | None = None
    processes: int = 1

    def is_due(self, cell: Cell) -> bool:
        """Whether the cell is still to be run."""
        if self.recompute_older and self.folder.is_older(cell, self.experiment):
            return True
        return not self.folder.is_done(cell)

    def store_failure(self, cell: Cell, status: str, error: str, trace: str = "") -> None:
        """Records that a cell has no result."""
        outcome = Outcome([self.experiment.blank_row(cell)], {"traceback": trace})
        self.folder.save(cell, self.experiment, outcome, status, error)

    def run(
        self, cells: Sequence[Cell], wait: bool, progress: Callable[[float], None]
    ) -> Iterator[list[Cell]]:
        """Yields cells once they have a record.

        A cell that another job holds is passed over, unless `wait` is set.
        """
        chunks = _Chunks(SweepCheckpoints(self.folder, self.experiment))
        locks = {cell_name(cell): self.folder.lock(cell_name(cell)) for cell in cells}
        preparer = Preparer(self.experiment, self.folder, self._store, self.processes)

        def batches() -> Iterator[list[Cell]]:
            for cell, training in self._prepared(cells, locks, wait, preparer):
                key: Any = attempt(self._join, chunks, cell, training) if training else None
                if isinstance(key, Exception):
                    self._store(cell, key)
                if key is None or isinstance(key, Exception):
                    yield [cell]
                elif len(chunks.waiting[key]) >= chunks.sizes[key[0]]:
                    yield from self._train_all(chunks, key, progress)
                elif sum(map(len, chunks.waiting.values())) >= _CHUNKS_WAITING * self.max_chunk:
                    yield from self._train_all(chunks, next(iter(chunks.waiting)), progress)
            for key in list(chunks.waiting):
                yield from self._train_all(chunks, key, progress)

        with ExitStack() as held:
            for lock in locks.values():
                held.callback(lock.release)
            held.enter_context(closing(preparer))
            for done in batches():
                chunks.checkpoints.drop_finished_chunks(done, self.is_due)
                for cell in done:
                    locks[cell_name(cell)].release()
                yield done

    def _prepared(
        self, cells: Sequence[Cell], locks: dict[str, FolderLock], wait: bool, preparer: Preparer
    ) -> Iterator[tuple[Cell, Training | None]]:
        """Locks each cell and yields it with its training, or with `None` if it has a record.

        Under `vmap`, the next chunk's cells are prepared while the device trains this one's.
        """
        if self.max_chunk > 1:
            cells = [cell for group in grouped(cells, self.experiment.group) for cell in group]
        ahead: list = []
        for start in range(0, len(cells), self.max_chunk):
            window = cells[start : start + self.max_chunk]
            ours = [cell for cell in window if locks[cell_name(cell)].acquire(wait)]
            due = [cell for cell in ours if self.is_due(cell)]
            yield from ((cell, None) for cell in ours if cell not in due)
            if self.max_chunk == 1:
                yield from preparer.prepare(due) if due else ()
                continue
            previous, ahead = ahead, preparer.start(due)
            while previous:
                yield from previous.pop(0).result()
        while ahead:
            yield from ahead.pop(0).result()

    def _join(self, chunks: _Chunks, cell: Cell, training: Training) -> tuple[Hashable, int]:
        """Adds a training to the cells that it can train with, and returns their key."""
        if self.before_training:
            self.before_training(training)
        # The snapshot waits for its chunk on the host.
        start = train.first_snapshot(training)
        start = start._replace(state=jax.device_get(start.state))
        note = lambda text: tell(f"{label(cell)}: {text}")  # noqa: E731
        start = chunks.checkpoints.restore(cell, start, note) or start
        leaves, structure = jax.tree.flatten(training.data)
        kind = (training.trainer, structure, *map(np.shape, leaves))
        if kind not in chunks.sizes:
            fitting = train.cells_that_fit(training) if self.max_chunk > 1 else 1
            chunks.sizes[kind] = min(self.max_chunk, fitting)
        chunks.waiting.setdefault((kind, start.step), []).append(_Ready(cell, training, start))
        return kind, start.step

    def _train_all(
        self, chunks: _Chunks, key: tuple[Hashable, int], progress: Callable[[float], None]
    ) -> Iterator[list[Cell]]:
        """Trains the cells that wait under `key`, in smaller chunks if the device is too small."""
        members, kind = chunks.waiting.pop(key), key[0]
        while members:
            cells, trainings, starts = map(list, zip(*members[: chunks.sizes[kind]], strict=True))
            save = chunks.checkpoints.saver(cells)
            ends = attempt(
                train.train_together, trainings, starts, save, self.checkpoint_seconds, progress
            )
            if isinstance(ends, Exception) and train.is_out_of_memory(ends) and len(cells) > 1:
                chunks.sizes[kind] = half = (len(cells) + 1) // 2
                tell(f"{len(cells)} cells at once ran out of memory, so {half} train at a time")
                del ends  # Its traceback holds the arrays on the device.
                gc.collect()
                continue
            self._finish(cells, trainings, ends)
            del members[: len(cells)]
            yield cells

    def _finish(
        self, cells: list[Cell], trainings: list[Training], ends: list[Snapshot] | Exception
    ) -> None:
        """Scores and stores a chunk that has trained."""
        if isinstance(ends, Exception):
            for cell in cells:
                self._store(cell, ends)
            return
        good = [i for i, end in enumerate(ends) if _is_finite(end.state)]
        outcomes = together_or_each(
            self.experiment.finish_many,
            lambda training, params: training.finish(params),
            [trainings[i] for i in good],
            [ends[i].state.params for i in good],
        )
        finished = dict(zip(good, outcomes, strict=True))
        for i, cell in enumerate(cells):
            if i in finished:
                self._store(cell, finished[i], {"loss_curve": train.loss_curve(ends[i].losses)})
            else:
                self.store_failure(cell, DIVERGED, "the loss or a parameter is not finite")

    def _store(
        self, cell: Cell, result: Outcome | Exception, details: dict[str, Any] | None = None
    ) -> None:
        error: object = result
        if isinstance(result, Outcome):  # Saving fails if a row is not JSON.
            outcome = Outcome(result.rows, result.details | (details or {}))
            error = attempt(self.folder.save, cell, self.experiment, outcome, OK, None)
        if isinstance(error, Exception):
            message = f"{type(error).__name__}: {error}".splitlines()[0]
            self.store_failure(cell, FAILED, message, "".join(traceback.format_exception(error)))
