import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from power import Power

from experiments import fewshot
from experiments.errors import UserError
from experiments.runner.checkpoints import Checkpoints
from experiments.runner.folder import Folder
from experiments.runner.interface import Outcome

ROOT = Path(__file__).parents[3]
FEWSHOT = ["--task=head", "--augmenters=none", "--learners=tiny_learner:FirstToken", "--steps=1500"]


@pytest.mark.parametrize("backend", ["serial", "vmap"])
def test_bad_cells_are_recorded_and_the_rest_go_on(tmp_path, read_rows, sweep, backend):
    assert sweep(tmp_path, [0, 10, 2, -1, 0.5], backend=backend, chunk=3) == 1
    assert [(row["status"], row["value"]) for row in read_rows(tmp_path)] == [
        ("failed", None),
        ("diverged", None),
        ("ok", 2.0**120),
        ("ok", 1),
        ("ok", 0.5**120),
    ]


def test_only_missing_cells_run_and_shards_add_up(tmp_path, read_rows, sweep, capsys):
    assert sweep(tmp_path, [1, 2, -2], shard=(1, 2)) == 0
    assert [row["base"] for row in read_rows(tmp_path)] == [2]
    assert sweep(tmp_path, [1, 2, -2], dry_run=True) == 0
    assert "ok       base=2\nto do    base=-2\n2 of 3 cells left" in capsys.readouterr().out
    assert sweep(tmp_path, [1, 2, -2]) == 0
    assert "running 2 cells" in capsys.readouterr().err
    assert [row["base"] for row in read_rows(tmp_path)] == [1, 2, -2]


def test_the_loss_curve_has_every_step_and_outlives_a_checkpoint(tmp_path, sweep, monkeypatch):
    def save_and_stop(self, snapshot, save=Checkpoints.save):
        save(self, snapshot)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Checkpoints, "save", save_and_stop)
        sweep(tmp_path, [-1], checkpoint_seconds=0)
    assert sweep(tmp_path, [-1]) == 0
    curve = Folder(tmp_path).records()[0]["details"]["loss_curve"]
    assert curve == {"step": list(range(1, 121)), "loss": [1, -1] * 60}


def test_a_cell_may_need_no_training_and_every_result_is_exported(tmp_path, sweep, read_rows):
    exported = []

    class Direct(Power):
        def prepare(self, cell, model_path):
            return Outcome([{"value": 1 / cell["base"]}], {})

        def export(self, record, folder, model_path):
            exported.append(record["cell"]["base"])

    assert sweep(tmp_path, [2], Direct()) == 0 and sweep(tmp_path, [2, 0, 4], Direct()) == 1
    assert [row["value"] for row in read_rows(tmp_path)] == [0.5, None, 0.25]
    assert exported == [2, 2, 4]


def test_other_settings_and_newer_formats_are_refused(tmp_path, sweep):
    sweep(tmp_path, [1])
    with pytest.raises(UserError, match="steps is 120 there and 7 here"):
        sweep(tmp_path, [1], Power(7))
    config = tmp_path / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"format_version": 2}))
    with pytest.raises(UserError, match="upgrade"):
        sweep(tmp_path, [1])


def start(folder, *flags, **environment):
    command = [sys.executable, "-m", "experiments.fewshot", *FEWSHOT, f"--out_dir={folder}", *flags]
    environment = os.environ | {"JAX_PLATFORMS": "cpu"} | environment
    return subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL)


def results(folder):
    records = sorted(Folder(folder).records(), key=lambda record: record["cell"]["seed"])
    return [[r["rows"][0]["accuracy"], *r["details"]["loss_curve"]["loss"]] for r in records]


@pytest.mark.slow
def test_a_killed_sweep_a_job_and_sharded_devices_agree(tmp_path, read_rows, import_first):
    import_first(ROOT, ROOT / "tests/own_code")
    killed, job, devices = (tmp_path / name for name in ("killed", "job", "devices"))
    process = start(killed, "--seeds=0,1", "--workers=1", "--checkpoint_seconds=0")
    while not list(killed.glob("checkpoints/*/*00")):
        assert process.poll() is None
        time.sleep(0.005)
    process.send_signal(signal.SIGKILL)
    process.wait()
    assert not read_rows(killed)

    # This process only waits for its jobs and workers, so it saves starting another.
    def run(folder, *flags):
        assert fewshot.main([*FEWSHOT, f"--out_dir={folder}", "--workers=1", *flags]) == 0

    run(killed, "--seeds=0,1", "--backend=workers")
    run(job, "--seeds=1,0", "--backend=workers", "--launcher=local", "--jobs=1")
    assert results(killed) == results(job) and results(job)[0] != results(job)[1]

    assert start(devices, "--seeds=0,1", "--backend=vmap", JAX_NUM_CPU_DEVICES="4").wait() == 0
    np.testing.assert_allclose(results(devices), results(job), rtol=0.01, atol=1e-6)
