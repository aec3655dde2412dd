"""One single-threaded worker process for each core, which gets more done than one process."""

import contextlib
import multiprocessing
import os
import signal
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent import futures
from dataclasses import replace
from pathlib import Path
from typing import Any

import jax
import numpy as np
import pebble

from experiments.errors import Terminated
from experiments.runner import compilation, resources, signals, train
from experiments.runner.cells import CellRunner
from experiments.runner.folder import FAILED
from experiments.runner.interface import Training
from experiments.runner.locks import FolderLock
from experiments.runner.names import Cell, digest

CACHE_FOLDER = "one_thread"
"""XLA builds other programs for one thread, so workers have their own part of the cache."""

_WORKER_BYTES = 3 * 2**29
_SECONDS_TO_STOP = 20
"""How long a worker may take to finish its segment and write a checkpoint."""

_SHORT_SWEEP_ROUNDS = 4

_runner: CellRunner
_steps_done: Any


def worker_counts(cells: int, asked: int | None, cores: int | None = None) -> tuple[int, int]:
    """Returns how many cells run at once at first, and how many later.

    Five cells on two cores would leave one core idle for a third of the time. So in a short sweep
    the first round also takes the cells that would be left over, and they share the cores.
    """
    if asked:
        return min(asked, cells), min(asked, cells)
    fitting = max(1, resources.memory_bytes() // _WORKER_BYTES)
    usual = min(cores or resources.core_count(), fitting, cells)
    first = usual + cells % usual
    return first if first <= fitting and cells < _SHORT_SWEEP_ROUNDS * usual else usual, usual


def _exit_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)


class _CompileOnce:
    """Lets the first worker that needs a program compile it. The rest load it from the cache."""

    def __init__(self, notes: Path) -> None:
        self.notes = notes

    def __call__(self, training: Training) -> None:
        name = digest([repr(training.trainer), *map(np.shape, jax.tree.leaves(training.data))])
        with FolderLock(self.notes / f"{name}.lock"):
            if not (self.notes / name).exists():
                (self.notes / name).touch()
                train.compile_alone(training)


def _start(runner: CellRunner, steps_done: Any, cache: Path | None) -> None:
    global _runner, _steps_done
    _runner, _steps_done = runner, steps_done
    signals.raise_on_sigterm()
    signals.ignore_slurm_warning()
    resources.use_one_core()
    compilation.use_cache(cache)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _count(share: float) -> None:
    # There is no lock: a killed worker could keep it, and only a progress bar reads the sum.
    _steps_done.value += share


def _run(cell: Cell, wait: bool) -> list[list[Cell]]:
    try:
        return list(_runner.run([cell], wait, _count))
    except Terminated:
        os._exit(Terminated.STATUS)


def _stop(pool: pebble.ProcessPool, others: set) -> None:
    """Ends the workers. Those that are training first write a checkpoint, all at once."""
    pool.stop()
    workers = set(multiprocessing.active_children()) - others
    for worker in workers:
        worker.terminate()
    for worker in workers:
        worker.join(_SECONDS_TO_STOP)
    pool.join()


def run_in_workers(
    runner: CellRunner,
    counts: tuple[int, int],
    cache: Path | None,
    cells: Sequence[Cell],
    wait: bool,
    progress: Callable[[float], None],
) -> Iterator[list[Cell]]:
    """As `CellRunner.run`, over a pool of processes. A worker that dies fails only its cell."""
    context = multiprocessing.get_context("spawn")
    steps_done, shown = context.RawValue("d", 0.0), 0.0
    (first, later), queue = counts, list(reversed(cells))
    with contextlib.ExitStack() as stack:
        if cache and first > 1:
            notes = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            runner = replace(runner, before_training=_CompileOnce(notes))
        others = set(multiprocessing.active_children())
        pool = pebble.ProcessPool(
            min(first, len(cells)),
            initializer=_start,
            initargs=[runner, steps_done, cache],
            context=context,
        )
        stack.callback(_stop, pool, others)
        running: dict[Any, Cell] = {}
        while queue or running:
            while queue and (len(cells) - len(queue) < first or len(running) < later):
                cell = queue.pop()
                running[pool.schedule(_run, [cell, wait])] = cell
            finished, _ = futures.wait(running, 0.5, futures.FIRST_COMPLETED)
            progress(steps_done.value - shown)
            shown = steps_done.value
            for future in finished:
                cell = running.pop(future)
                try:
                    yield from future.result()
                except pebble.ProcessExpired as error:
                    if abs(error.exitcode) in (Terminated.STATUS, signal.SIGTERM):
                        raise Terminated from None
                    if runner.is_due(cell):
                        message = f"the worker died with exit code {error.exitcode}"
                        runner.store_failure(cell, FAILED, message)
                    yield [cell]
