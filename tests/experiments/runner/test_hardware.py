"""How cells are spread over devices, jobs and cores."""

import importlib.util
import os
import subprocess
import sys
import threading
from dataclasses import dataclass, field

import pytest
from hypothesis import given
from hypothesis import strategies as st
from power import Power

from experiments.errors import UserError
from experiments.runner import resources, workers
from experiments.runner.groups import deal_groups
from experiments.runner.launch import local_gpu_sets
from experiments.runner.options import RunOptions

GB = 2**30


@given(st.lists(st.integers(1, 9), min_size=1, max_size=9), st.integers(1, 12))
def test_shares_hold_whole_groups_unless_one_would_be_idle(sizes, count):
    cells = [{"group": g, "seed": s} for g, size in enumerate(sizes) for s in range(size)]
    shares = deal_groups(cells, lambda cell: cell["group"], count)
    dealt = sorted((c["group"], c["seed"]) for share in shares for c in share)
    assert dealt == [(c["group"], c["seed"]) for c in cells]
    assert sum(map(bool, shares)) == min(count, len(cells))
    assert max(map(len, shares)) - min(map(len, shares)) <= max(sizes)
    if len(sizes) >= count:
        assert sum(len({cell["group"] for cell in share}) for share in shares) == len(sizes)


@dataclass(frozen=True)
class Batched(Power):
    calls: list = field(default_factory=list, compare=False)
    second_prepared: threading.Event = field(default_factory=threading.Event, compare=False)

    def group(self, cell):
        return cell["base"] < 0

    def prepare_many(self, cells, model_paths):
        self.calls.append([cell["base"] for cell in cells])
        if len(self.calls) == 2:
            self.second_prepared.set()
        return super().prepare_many(cells, model_paths)

    def finish_many(self, trainings, params):
        assert self.second_prepared.wait(30), "the next chunk was not prepared ahead"
        outcomes = super().finish_many(trainings, params)
        return [o._replace(rows=[o.rows[0] | {"together": len(params)}]) for o in outcomes]


def test_vmap_prepares_ahead_and_scores_together(tmp_path, sweep, read_rows):
    experiment = Batched()
    assert sweep(tmp_path, [1, -1, 2, -2, 0, 0.5], experiment, backend="vmap", chunk=2) == 1
    assert experiment.calls == [[1, 2], [0, 0.5], [-1, -2]]
    assert [(row["value"], row.get("together")) for row in read_rows(tmp_path)] == [
        (1, 2),
        (1, 2),
        (2.0**120, 2),
        (2.0**120, None),
        (None, None),
        (0.5**120, 2),
    ]


@pytest.mark.parametrize(
    ("visible", "options", "sets"),
    [
        ("4,5,6", {"jobs": 2}, ["4", "5"]),
        ("GPU-a,GPU-b", {"jobs": 4}, ["GPU-a", "GPU-b"]),
        ("0,1,2,3,4", {"jobs": 4, "job_gpus": 2}, ["0,1", "2,3"]),
        ("", {"jobs": 2}, ["", ""]),
        ("0", {"jobs": 2, "backend": "workers"}, ["", ""]),
    ],
)
def test_each_local_job_gets_its_own_gpus(monkeypatch, visible, options, sets):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    assert local_gpu_sets(RunOptions(**options)) == sets
    with pytest.raises(UserError, match="--job_gpus is 9"):
        local_gpu_sets(RunOptions(job_gpus=9))


@pytest.mark.parametrize(
    ("membership", "files"),
    [
        (
            "0::/slurm/job/step",
            {
                "slurm/job/memory.max": 2 * GB,
                "slurm/job/step/memory.max": "max",
                "cpu.max": "50 100",
            },
        ),
        (
            "4:memory:/docker/hidden\n2:cpu,cpuacct:/",
            {
                "memory/memory.limit_in_bytes": 2 * GB,
                "cpu,cpuacct/cpu.cfs_quota_us": 100,
                "cpu,cpuacct/cpu.cfs_period_us": 100,
            },
        ),
    ],
)
def test_cgroup_limits_bound_the_workers(tmp_path, monkeypatch, membership, files):
    for name, content in (files | {"membership": membership}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{content}\n")
    monkeypatch.setattr(resources, "_MEMBERSHIP", tmp_path / "membership")
    monkeypatch.setattr(resources, "_CGROUPS", tmp_path)
    assert (resources.memory_bytes(), resources.core_count()) == (2 * GB, 1)
    assert workers.worker_counts(100, None, cores=64) == (1, 1)


def test_memory_bounds_the_chunk(tmp_path, sweep, read_rows, monkeypatch):
    monkeypatch.setattr(resources, "memory_bytes", lambda: 1)
    assert sweep(tmp_path, [1, 2], Batched(), backend="vmap") == 0
    assert [row.get("together") for row in read_rows(tmp_path)] == [None, None]


def test_a_short_sweep_leaves_no_core_idle(monkeypatch):
    monkeypatch.setattr(resources, "memory_bytes", lambda: 64 * GB)
    counts = [workers.worker_counts(cells, None, cores=2) for cells in (1, 4, 5, 101)]
    assert counts == [(1, 1), (2, 2), (3, 2), (2, 2)]
    assert workers.worker_counts(5, 2) == (2, 2)


@pytest.mark.slow
def test_workers_that_share_a_compilation_finish_every_cell(
    tmp_path, sweep, read_rows, monkeypatch
):
    monkeypatch.setattr(workers, "worker_counts", lambda *_: (2, 1))
    how = {"backend": "workers", "compilation_cache": tmp_path / "cache"}
    assert sweep(tmp_path / "out", [2, 0, -1], **how) == 1
    assert [row["value"] for row in read_rows(tmp_path / "out")] == [2.0**120, None, 1]


def test_only_one_local_job_takes_a_tpu(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    monkeypatch.setattr(importlib.util, "find_spec", {"libtpu": object()}.get)
    for platforms, backend, jobs in [
        ("", "auto", 1),
        ("tpu,cpu", "vmap", 1),
        ("cpu", "auto", 4),
        ("", "workers", 4),
    ]:
        monkeypatch.setenv("JAX_PLATFORMS", platforms)
        assert len(local_gpu_sets(RunOptions(backend=backend))) == jobs


def run_python(script, *arguments):
    environment = {k: v for k, v in os.environ.items() if "CACHE" not in k}
    environment["PYTHONPATH"] = os.pathsep.join(sys.path)
    done = subprocess.run(
        [sys.executable, "-c", script, *arguments], env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.slow
def test_a_cache_hits_after_it_has_moved(tmp_path):
    script = """
import sys, pathlib, jax
from experiments.runner.compilation import use_cache
use_cache(pathlib.Path(sys.argv[1]))
jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)
jax.monitoring.register_event_listener(lambda event, **_: print(event))
jax.jit(lambda x: x + 1)(1)
"""
    assert "cache_hits" not in run_python(script, tmp_path / "first")
    assert "cache_hits" in run_python(script, (tmp_path / "first").rename(tmp_path / "second"))


@pytest.mark.slow
def test_the_commands_start_without_what_windows_lacks(tmp_path):
    script = """
import asyncio, os, signal, sys, psutil, filelock
sys.modules["fcntl"] = None
del os.sysconf, signal.SIGUSR2
from experiments import ask, augment, fewshot, predict, report, sorting
from experiments.runner import signals
import power
signals.ignore_slurm_warning()
sys.exit(power.main(["--out_dir=" + sys.argv[1], "--backend=vmap", "--compilation_cache="]))
"""
    assert "saved in" in run_python(script, tmp_path)
