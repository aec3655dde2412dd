"""Spreads a sweep over a job array with submitit."""

import importlib.util
import os
import shlex
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import submitit

from experiments.errors import Terminated, UserError
from experiments.runner import signals, slurm
from experiments.runner.names import Cell
from experiments.runner.options import RunOptions

_MAX_REQUEUES_ON_TIMEOUT = 20
_SECONDS_FOR_SLURM = 60
_PYTHON = f"{shlex.quote(sys.executable)} -u -m parametric_aug_console.job"
"""Runs a job with our `experiments`, even if another package of that name comes first."""


class _Job(submitit.helpers.Checkpointable):
    """Is requeued as it stands when pre-empted: its progress is all in the sweep's folder."""

    def __init__(self, work: Callable[[Sequence[Cell]], None]) -> None:
        self.work = work

    def __call__(self, cells: Sequence[Cell]) -> None:
        signals.raise_on_sigterm()
        try:
            self.work(cells)
        except Terminated:
            # SIGTERM means pre-emption or `scancel`, and only Slurm knows which. It follows the
            # first with the signal on which submitit requeues, or requeues the job itself. To
            # return here would tell both that the job had finished.
            if submitit.JobEnvironment().cluster == "slurm":
                time.sleep(_SECONDS_FOR_SLURM)
            raise


def _visible_gpus() -> list[str]:
    """Names this machine's GPUs as `CUDA_VISIBLE_DEVICES` does, without taking their memory."""
    if (visible := os.environ.get("CUDA_VISIBLE_DEVICES")) is not None:
        return [name for name in map(str.strip, visible.split(",")) if name not in ("", "-1")]
    if not shutil.which("nvidia-smi"):
        return []
    query = ["nvidia-smi", "--query-gpu=index", "--format=csv,noheader"]
    answer = subprocess.run(query, capture_output=True, text=True)
    return [] if answer.returncode else answer.stdout.split()


def _has_tpu() -> bool:
    """Whether JAX would take a TPU here. To ask JAX would take it, and only one process can."""
    if platforms := os.environ.get("JAX_PLATFORMS"):
        return "tpu" in platforms.split(",")
    return importlib.util.find_spec("libtpu") is not None


def local_gpu_sets(options: RunOptions) -> list[str]:
    """Returns `CUDA_VISIBLE_DEVICES` for each local job that can run at once."""
    gpus = [] if options.backend == "workers" and not options.job_gpus else _visible_gpus()
    if options.job_gpus > len(gpus):
        raise UserError(
            f"--job_gpus is {options.job_gpus}, and this machine shows {len(gpus)} GPUs"
        )
    if not gpus:
        return [""] * (1 if options.backend != "workers" and _has_tpu() else options.jobs)
    each = options.job_gpus or 1
    starts = range(0, len(gpus) - each + 1, each)
    return [",".join(gpus[start : start + each]) for start in starts][: options.jobs]


def _executor(logs: Path, options: RunOptions, python: str) -> submitit.AutoExecutor:
    setup: dict[str, Any] = {
        f"{options.launcher}_max_num_timeout": _MAX_REQUEUES_ON_TIMEOUT,
        f"{options.launcher}_python": python,
    }
    executor = submitit.AutoExecutor(logs, cluster=options.launcher, **setup)
    executor.update_parameters(
        name=logs.parent.name,
        timeout_min=options.job_minutes,
        cpus_per_task=options.job_cpus,
        mem_gb=options.job_memory_gb,
        slurm_partition=options.slurm_partition,
        slurm_account=options.slurm_account,
        # A cluster may be set to cancel the pre-empted jobs that do not ask for a requeue.
        slurm_additional_parameters={"requeue": True},
        # From Slurm 22.05 to 23.11, srun does not take this over from sbatch.
        slurm_srun_args=[f"--cpus-per-task={options.job_cpus}"],
        **({"gpus_per_node": options.job_gpus} if options.job_gpus else {}),
    )
    return executor


def _wait(jobs: Sequence[submitit.Job]) -> None:
    for job in jobs:
        job.wait()
        # A local job's answer is on disk when it ends. On a cluster, submitit waits a while for it.
        unanswered = isinstance(job, submitit.LocalJob) and not job.paths.result_pickle.exists()
        error = None if unanswered else job.exception()
        if unanswered or isinstance(error, submitit.core.utils.UncompletedJobError):
            stopped = not isinstance(error, submitit.core.utils.FailedJobError)
            ending = "was stopped before it finished" if stopped else "ended badly"
            print(f"job {job.job_id} {ending}; see {job.paths.stderr}", file=sys.stderr)


def launch(
    work: Callable[[Sequence[Cell]], None],
    deal: Callable[[int], list[list[Cell]]],
    logs: Path,
    options: RunOptions,
) -> None:
    """Gives each job a share of `deal(number of jobs)` to call `work` on, and waits for them."""
    if options.launcher == "slurm" and not shutil.which("sbatch"):
        raise UserError("--launcher=slurm needs sbatch on the PATH; --launcher=local runs here")
    jobs: list[submitit.Job] = []
    try:
        if options.launcher == "slurm":
            shares = list(filter(None, deal(options.jobs)))
            jobs = _executor(logs, options, _PYTHON).map_array(_Job(work), shares)
            slurm.watch(jobs)
        else:
            gpu_sets = local_gpu_sets(options)
            if len(gpu_sets) < options.jobs:
                has = f"GPUs for {len(gpu_sets)} jobs" if gpu_sets[0] else "a TPU, for one job"
                print(f"this machine has {has}", file=sys.stderr)
            for gpus, share in zip(gpu_sets, filter(None, deal(len(gpu_sets))), strict=False):
                python = f"env CUDA_VISIBLE_DEVICES={shlex.quote(gpus)} {_PYTHON}"
                jobs.append(_executor(logs, options, python).submit(_Job(work), share))
        print(f"submitted {_ids(jobs)}; logs in {logs}", file=sys.stderr)
        _wait(jobs)
    except submitit.core.utils.FailedJobError as error:
        raise UserError(f"the jobs were refused: {error}") from error
    except KeyboardInterrupt:
        for job in jobs:
            job.cancel(check=False)
        print(f"cancelled jobs {_ids(jobs)}", file=sys.stderr)
        raise
    except Terminated:
        stop = "scancel" if options.launcher == "slurm" else "kill"
        print(f"the jobs go on; to end them, run: {stop} {_ids(jobs)}", file=sys.stderr)
        raise


def _ids(jobs: Sequence[submitit.Job]) -> str:
    return " ".join(job.job_id for job in jobs)
