"""How many cores and how much memory this process may use.

Containers and schedulers set their limits through cgroups, which the machine's totals ignore.
"""

import math
import os
from collections.abc import Iterator
from pathlib import Path

import jax
import psutil

_MEMBERSHIP = Path("/proc/self/cgroup")
_CGROUPS = Path("/sys/fs/cgroup")


def _cgroups(controller: str) -> Iterator[Path]:
    """Yields the folders of this process's cgroup and of all above it, in both versions."""
    for line in _MEMBERSHIP.read_text().splitlines() if _MEMBERSHIP.exists() else ():
        _, controllers, name = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            own = Path(name.lstrip("/"))
            yield from (_CGROUPS / controllers / folder for folder in (own, *own.parents))


def _numbers(*files: Path) -> list[int]:
    """Returns the numbers in the files, or none if one is missing or says "no limit"."""
    try:
        words = [word for file in files for word in file.read_text().split()]
    except OSError:
        return []
    return list(map(int, words)) if all(map(str.isdecimal, words)) else []


def memory_bytes() -> int:
    """Returns the machine's memory, or the lowest cgroup limit."""
    limits = [psutil.virtual_memory().total]
    for folder in _cgroups("memory"):
        for name in ("memory.max", "memory.high", "memory.limit_in_bytes"):
            limits += _numbers(folder / name)
    return min(limits)


def core_count() -> int:
    """Returns the cores that this process may run on, or the lowest cgroup quota."""
    has_affinity = hasattr(os, "sched_getaffinity")
    limits = [len(os.sched_getaffinity(0)) if has_affinity else os.cpu_count() or 1]
    for folder in _cgroups("cpu"):
        for names in (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):
            if found := _numbers(*(folder / name for name in names)):
                quota, period = found
                limits.append(math.ceil(quota / period))
    return min(limits)


def use_one_core() -> None:
    """Keeps a new process's JAX to one thread on the CPU."""
    os.environ["PJRT_NPROC"] = "1"  # Sizes XLA's thread pool, when the backend first starts.
    jax.config.update("jax_platforms", "cpu")
