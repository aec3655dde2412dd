"""Runs what is missing of a grid, and says how it went."""

import functools
import itertools
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from typing import Any

import jax
from tqdm import tqdm

from experiments.io.storage.buckets import Mirror
from experiments.io.storage.paths import opened
from experiments.runner import compilation, signals, workers
from experiments.runner.cells import CellRunner, tell
from experiments.runner.folder import OK, Folder
from experiments.runner.groups import deal_groups
from experiments.runner.interface import Experiment
from experiments.runner.locks import locks_work
from experiments.runner.names import Cell, cell_name, label
from experiments.runner.options import RunOptions


def grid(**axes: Sequence[Any]) -> list[Cell]:
    """Returns every combination of the axes' values. The last axis varies fastest."""
    return [dict(zip(axes, values, strict=True)) for values in itertools.product(*axes.values())]


def _export(experiment: Experiment, folder: Folder, cells: Sequence[Cell]) -> None:
    for record in folder.records(cells):
        if record["status"] == OK:
            experiment.export(record, folder.path, folder.model_path(record["cell"]))


def _backend(
    experiment: Experiment, folder: Folder, options: RunOptions, cache: Path | None, count: int
) -> Callable[..., Any]:
    """Returns `CellRunner.run`, or its counterpart over worker processes."""
    backend = options.backend
    if backend == "auto":
        backend = "workers" if jax.default_backend() == "cpu" else "vmap"
    chunk = options.chunk if backend == "vmap" else 1
    runner = CellRunner(
        experiment, folder, options.checkpoint_seconds, chunk, options.recompute_older
    )
    if cache:
        cache = cache / workers.CACHE_FOLDER if backend == "workers" else cache
    if in_use := compilation.cache_in_use(cache):
        compilation.drop_damaged_entries(in_use)
    cores = options.job_cpus if options.launcher else None
    counts = workers.worker_counts(count, options.workers, cores)
    if backend == "workers":
        return functools.partial(workers.run_in_workers, runner, counts, cache)
    compilation.use_cache(cache)
    return replace(runner, processes=counts[1]).run


def _run_here(
    experiment: Experiment,
    folder: Folder,
    options: RunOptions,
    cache: Path | None,
    cells: Sequence[Cell],
) -> None:
    run = _backend(experiment, folder, options, cache, len(cells))
    left = {cell_name(cell): cell for cell in cells}
    tell(f"running {len(cells)} cells into {folder.name}")
    layout = "{l_bar}{bar}| {elapsed}<{remaining}"
    with tqdm(total=len(cells), bar_format=layout, disable=None) as bar:

        def progress(share: float) -> None:
            bar.update(min(share, len(cells) - bar.n))

        def finish(batch: list[Cell], wait: bool) -> None:
            with closing(run(batch, wait, progress)) as finishing:
                for finished in finishing:
                    folder.write_results()
                    _export(experiment, folder, finished)
                    for record in folder.records(finished):
                        del left[cell_name(record["cell"])]
                        done = f"[{len(cells) - len(left)}/{len(cells)}]"
                        tell(f"{done} {label(record['cell'])}: {record['status']}")

        finish(list(cells), wait=False)
        # Other jobs hold the rest. Waiting for one cell at a time cannot deadlock with them.
        for cell in list(left.values()):
            tell(f"waiting for {label(cell)}, which another job is running")
            finish([cell], wait=True)


def _run_missing(
    experiment: Experiment, folder: Folder, options: RunOptions, cells: Sequence[Cell]
) -> None:
    if not locks_work(folder.path / "locks"):
        tell(
            f"the file system of {folder.name} has no working flock, so this run takes no locks; "
            "do not let two commands run the same cell there at once"
        )
    with ExitStack() as stack:
        place = options.compilation_cache
        cache = stack.enter_context(opened(place)).resolve() if place else None
        if not options.launcher:
            _run_here(experiment, folder, options, cache, cells)
            return
        from experiments.runner.launch import launch  # Only a launcher needs submitit.

        in_job = replace(options, out_dir=None, compilation_cache=None)
        work = functools.partial(
            _run_here, experiment, Folder(folder.path.resolve()), in_job, cache
        )
        deal = functools.partial(deal_groups, cells, experiment.group)
        launch(work, deal, folder.path / "logs", options)


def _survey(
    experiment: Experiment, folder: Folder, options: RunOptions, cells: Sequence[Cell]
) -> list[Cell]:
    """Returns the cells to run. In a dry run, it lists the state of each."""
    older = {cell_name(cell) for cell in cells if folder.is_older(cell, experiment)}
    again = older if options.recompute_older else set()
    missing = [cell for cell in cells if not folder.is_done(cell) or cell_name(cell) in again]
    if older and not again:
        tell(
            f"keeping {len(older)} of {len(cells)} cells that an older revision of the code made; "
            "--recompute_older runs them again"
        )
    if options.dry_run:
        for cell in cells:
            record = folder.record(cell) or {"status": "to do"}
            print(f"{'older' if cell_name(cell) in older else record['status']:9}{label(cell)}")
        print(f"{len(missing)} of {len(cells)} cells left to do in {folder.name}")
    return missing


def _problems(folder: Folder, cells: Sequence[Cell]) -> Iterator[str]:
    for cell in cells:
        record = folder.record(cell)
        if record is None:
            yield f"missing: {label(cell)}: its job did not finish; the same command goes on"
        elif record["status"] != OK:
            yield f"{record['status']}: {label(cell)}: {record['error']}"


def run_sweep(
    experiment: Experiment,
    cells: Sequence[Cell],
    options: RunOptions,
    summarize: Callable[[Folder, Sequence[Cell]], None],
) -> int:
    """Runs the cells that have no result yet, then `summarize`. Returns the exit status."""
    place = options.out_dir or Path("runs", experiment.folder_name())
    bucket = place if isinstance(place, Mirror) else None
    with signals.raising_on_sigterm(), opened(place) as path:
        folder = Folder(path, bucket.url if bucket else None)
        if stored := folder.config():
            experiment, cells = experiment.continuing(cells, stored)
        settings = experiment.settings()
        folder.check(settings, cells)
        for record in folder.records():
            experiment.check_record(record["cell"], record)
        mine = deal_groups(cells, experiment.group, options.shard[1])[options.shard[0]]
        missing = _survey(experiment, folder, options, mine)
        if options.dry_run:
            return 0

        folder.plan(settings, cells)
        if bucket:
            bucket.upload()  # A bucket that cannot be written is an error before any training.
        due = set(map(cell_name, missing))
        _export(experiment, folder, [cell for cell in mine if cell_name(cell) not in due])
        if missing:
            _run_missing(experiment, folder, options, missing)
        if bucket:
            bucket.download("config.json", "cells")  # Other shards may have added theirs.
        folder.plan(settings, cells)
        print(f"\nsaved in {folder.name}")
        with folder.lock("summary"):
            summarize(folder, mine)
        problems = list(_problems(folder, mine))
    for problem in problems:
        tell(problem)
    return 1 if problems else 0
