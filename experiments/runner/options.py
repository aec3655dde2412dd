"""The flags that say where and how a sweep runs. None of them is part of its configuration."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from absl import flags
from platformdirs import user_cache_path

from experiments.errors import UserError
from experiments.io.storage.buckets import Mirror
from experiments.io.storage.paths import local_or_bucket


@dataclass(frozen=True)
class RunOptions:
    """See `define_flags` for the meaning of each field."""

    out_dir: Path | Mirror | None = None
    dry_run: bool = False
    recompute_older: bool = False
    backend: str = "auto"
    workers: int | None = None
    chunk: int = 64
    shard: tuple[int, int] = (0, 1)
    checkpoint_seconds: float = 60
    compilation_cache: Path | Mirror | None = None
    launcher: str | None = None
    jobs: int = 4
    job_minutes: int = 240
    job_cpus: int = 2
    job_gpus: int = 0
    job_memory_gb: int = 8
    slurm_partition: str | None = None
    slurm_account: str | None = None


def define_flags(values: flags.FlagValues) -> None:
    """Declares the runner's flags."""
    default = RunOptions()
    on: dict[str, Any] = {"flag_values": values}
    cache = str(user_cache_path("parametric_aug") / "jax")
    for name, value, text in [
        ("out_dir", None, "The sweep's folder, or a gs:// or s3:// URL. By default, under runs/."),
        ("shard", "0/1", "I/N runs share I of N, counted from 0. Shares hold whole groups."),
        ("compilation_cache", cache, "Folder for compiled programs. Empty turns it off."),
        ("slurm_partition", None, "The Slurm partition."),
        ("slurm_account", None, "The Slurm account."),
    ]:
        flags.DEFINE_string(name, value, text, **on)
    for name, low, text in [
        ("workers", 1, "Processes that run or prepare cells. By default, one for each core."),
        ("chunk", 1, "The most cells that the vmap backend trains at once."),
        ("jobs", 1, "Jobs in the launcher's array."),
        ("job_minutes", 1, "Time limit of each job. A job that reaches it is requeued."),
        ("job_cpus", 1, "Cores for each job."),
        ("job_gpus", 0, "GPUs for each job. A local job gets one anyway, if there are any."),
        ("job_memory_gb", 1, "Memory for each job."),
    ]:
        flags.DEFINE_integer(name, getattr(default, name), text, lower_bound=low, **on)
    flags.DEFINE_bool("dry_run", False, "List the cells and what is left to do, and stop.", **on)
    flags.DEFINE_bool(
        "recompute_older", False, "Run again the cells that other revisions of the code made.", **on
    )
    flags.DEFINE_enum(
        "backend",
        default.backend,
        ["auto", "workers", "vmap", "serial"],
        "auto means workers on the CPU, and vmap on a GPU or TPU.",
        **on,
    )
    flags.DEFINE_float(
        "checkpoint_seconds",
        default.checkpoint_seconds,
        "Training time between checkpoints.",
        lower_bound=0,
        **on,
    )
    flags.DEFINE_enum("launcher", None, ["slurm", "local"], "Run as a submitit job array.", **on)


def from_flags(values: flags.FlagValues) -> RunOptions:
    """Reads the flags that `define_flags` declared."""
    shard = re.fullmatch(r"(\d+)/(\d+)", values.shard)
    if not shard or int(shard[1]) >= int(shard[2]):
        raise UserError(f"--shard is I/N with I from 0 to N - 1, such as 0/4, not {values.shard!r}")
    given: dict[str, Any] = {name: values[name].value for name in RunOptions.__dataclass_fields__}
    for name in ("out_dir", "compilation_cache"):
        given[name] = local_or_bucket(given[name], name) if given[name] else None
    given["shard"] = int(shard[1]), int(shard[2])
    in_bucket = any(isinstance(value, Mirror) for value in given.values())
    if in_bucket and values.launcher == "slurm":
        raise UserError("Slurm jobs need folders on a file system that the nodes share, not a URL")
    return RunOptions(**given)
