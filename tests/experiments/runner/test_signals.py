"""Real processes that are stopped, and a Slurm made of shell scripts."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import cloudpickle
import power
import pytest
import submitit

from experiments.runner import slurm
from experiments.runner.launch import _Job
from experiments.runner.signals import raising_on_sigterm

ROOT = Path(__file__).parents[3]


@pytest.fixture
def start(tmp_path, import_first):
    """Starts a slow sweep of two cells, and returns it with the processes that train."""
    started = []
    import_first(ROOT, Path(power.__file__).parent)

    def run(trainers, *flags, **environment):
        (tmp_path / "gate").touch()
        command = [sys.executable, power.__file__, tmp_path / "gate", f"--out_dir={tmp_path}/out"]
        process = subprocess.Popen(
            [*command, "--compilation_cache=", *flags],
            env=os.environ | {"JAX_PLATFORMS": "cpu"} | environment,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )
        started.append(process)
        while len(list(tmp_path.glob("*.pid"))) < trainers:
            assert process.poll() is None, process.stderr.read()
            time.sleep(0.05)
        return process, [int(file.stem) for file in tmp_path.glob("*.pid")]

    yield run
    for process in started:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)


@pytest.mark.slow
def test_sigterm_saves_a_checkpoint_and_fails_no_cell(start, tmp_path, read_rows):
    process, _ = start(1, "--workers=1")
    os.killpg(process.pid, signal.SIGTERM)
    assert "stopped by SIGTERM" in process.communicate()[1] and process.returncode == 143
    out = tmp_path / "out"
    assert not read_rows(out) and len(list(out.glob("checkpoints/*/*0/training"))) == 1
    flags = [f"--out_dir={out}", "--backend=serial", "--compilation_cache="]
    assert power.main(flags, power.Power(20_001)) == 0
    assert [row["value"] for row in read_rows(out)] == [1, -1]


@pytest.mark.slow
def test_a_preempted_local_job_is_not_finished_and_the_other_has_its_own_gpu(
    start, tmp_path, read_rows
):
    flags = ["--launcher=local", "--backend=serial"]
    process, trainers = start(2, *flags, CUDA_VISIBLE_DEVICES="3,5")
    os.kill(trainers[0], signal.SIGTERM)
    (tmp_path / "gate").unlink()
    errors = process.communicate()[1]
    assert errors.count("was stopped before it finished") == 1 and "failed" not in errors
    (row,) = read_rows(tmp_path / "out")
    assert (row["base"], row["gpus"]) in [(1, "3"), (-1, "5")] and process.returncode == 1
    assert len(list(tmp_path.glob("out/logs/*result.pkl"))) == 1


@pytest.fixture
def fake_slurm(tmp_path, monkeypatch):
    def install(**scripts):
        usual = {"sbatch": "echo Submitted batch job 77", "srun": "", "sacct": ""}
        for name, body in (usual | scripts).items():
            (tmp_path / name).write_text(f"#!/bin/sh\n{body}\n")
            (tmp_path / name).chmod(0o755)
        monkeypatch.setenv("PATH", str(tmp_path))

    return install


@pytest.mark.parametrize("state", ["PREEMPTED", "NODE_FAIL", "REQUEUE_HOLD", ""])
def test_slurm_jobs_are_awaited_only_while_they_are_queued(
    tmp_path, monkeypatch, capsys, fake_slurm, state
):
    # The controller fails, lists a requeued job, misses it once, lists it, and then forgets it.
    answers = "1|2) exit 1;; 3|5) echo PD;; 4) ;; *) echo Invalid job id specified >&2; exit 1;;"
    count = tmp_path / "count"
    count.write_text("0\n")
    fake_slurm(
        sacct=f'printf "JobID|State\\n77_0|{state}\\n77_1|{state}\\n"',
        squeue=f"read n < {count}; n=$((n+1)); echo $n > {count}; case $n in {answers} esac",
    )
    monkeypatch.setattr(slurm, "_SECONDS_BETWEEN_LOOKS", 0)
    monkeypatch.setattr(time, "sleep", lambda seconds: None)
    monkeypatch.setattr(submitit.Job, "_results_timeout_s", 0)
    assert power.main([f"--out_dir={tmp_path}/out", "--launcher=slurm", "--job_cpus=6"]) == 1
    assert capsys.readouterr().err.count("was stopped before it finished") == 2
    assert count.read_text() == "9\n"
    script = next(tmp_path.glob("out/logs/*.sh")).read_text()
    assert "\n#SBATCH --requeue\n" in script
    assert "--cpus-per-task=6" in script.partition("\nsrun ")[2]


@pytest.mark.parametrize(
    ("state", "is_done"),
    [("SUSPENDED", False), ("RESIZING", False), ("CANCELLED by 1000", True), ("FAILED", True)],
)
def test_a_paused_slurm_job_has_not_ended(tmp_path, monkeypatch, fake_slurm, state, is_done):
    fake_slurm(sacct=f'printf "JobID|State\\n77|{state}\\n"')
    monkeypatch.setattr(slurm, "_SECONDS_BETWEEN_LOOKS", 0)
    slurm.watch([job := submitit.SlurmJob(tmp_path, "77")])
    assert [job.done(force_check=True) for _ in range(3)] == [is_done] * 3


def test_ctrl_c_cancels_slurm_jobs(tmp_path, monkeypatch, capsys, fake_slurm):
    fake_slurm(scancel=f'echo "$@" >> {tmp_path}/cancelled')
    monkeypatch.setattr(submitit.Job, "wait", lambda job: signal.default_int_handler(2, None))
    assert power.main([f"--out_dir={tmp_path}/out", "--launcher=slurm"]) == 130
    assert (tmp_path / "cancelled").read_text().split() == ["77_0", "77_1"]
    assert "cancelled jobs 77_0 77_1" in capsys.readouterr().err


def test_a_preempted_job_is_requeued_with_its_cells():
    requeued = cloudpickle.loads(cloudpickle.dumps(_Job(print).checkpoint([{"base": 2}])))
    assert requeued.args == ([{"base": 2}],) and requeued.function.work is print


def test_a_slurm_job_that_gets_sigterm_waits_for_slurm_and_never_returns(monkeypatch):
    waits = []
    monkeypatch.setenv("SUBMITIT_EXECUTOR", "slurm")
    monkeypatch.setattr(time, "sleep", waits.append)
    with raising_on_sigterm(), pytest.raises(SystemExit) as ending:
        _Job(lambda cells: signal.raise_signal(signal.SIGTERM))([])
    assert ending.value.code == 143 and waits
