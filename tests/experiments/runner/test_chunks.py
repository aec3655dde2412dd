"""Cells that train under one `vmap`: their preparation, their checkpoints and their memory."""

import json
import os
import shutil
import signal
import time
from dataclasses import dataclass, field
from pathlib import Path

import jax
import pytest
from power import Power, Precomputing

from experiments import fewshot
from experiments.errors import Terminated
from experiments.runner import train
from experiments.runner.checkpoints import Checkpoints
from experiments.runner.folder import Folder
from experiments.runner.interface import Outcome

STORED = Path(__file__).parents[1] / "stored"
BASES = [1, -1, 2, 0.5, -2]


def values(read_rows, folder):
    return {row["base"]: row["value"] for row in read_rows(folder)}


@pytest.fixture
def stopped(tmp_path, sweep, monkeypatch):
    """A sweep of five cells that was stopped after its checkpoint at step 100."""
    saves = []

    def save_and_stop(self, snapshot, save=Checkpoints.save):
        save(self, snapshot)
        saves.append(snapshot.step)
        if snapshot.step == 100:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Checkpoints, "save", save_and_stop)
        sweep(tmp_path, BASES, backend="vmap", checkpoint_seconds=0)
    assert saves == [50, 100]
    return tmp_path


@pytest.fixture
def starts(monkeypatch):
    """The size and the first step of each chunk that trains."""
    seen = []

    def train_together(trainings, snapshots, *others, real=train.train_together):
        seen.append((len(trainings), snapshots[0].step))
        return real(trainings, snapshots, *others)

    monkeypatch.setattr(train, "train_together", train_together)
    return seen


@pytest.mark.parametrize(
    ("chunk", "expected"), [(64, [(5, 100)]), (3, [(3, 100), (2, 100)]), (1, [(1, 100)] * 5)]
)
def test_a_chunk_is_saved_as_one_and_goes_on_in_chunks_of_any_size(
    stopped, starts, sweep, read_rows, chunk, expected
):
    assert len(list(stopped.glob("checkpoints/*"))) == 1
    assert sweep(stopped, BASES[::-1], backend="vmap", chunk=chunk) == 0
    assert starts == expected and values(read_rows, stopped) == {b: float(b) ** 120 for b in BASES}
    assert not list(stopped.glob("checkpoints/*"))


def test_a_chunk_outlives_some_of_its_cells_and_a_damaged_step(stopped, starts, sweep, read_rows):
    for file in stopped.glob("checkpoints/*/100/training/d/*"):
        os.truncate(file, 9)
    assert sweep(stopped, BASES[:2], backend="vmap") == 0
    assert sweep(stopped, BASES, backend="vmap") == 0
    assert starts == [(2, 50), (3, 50)]
    assert values(read_rows, stopped) == {b: float(b) ** 120 for b in BASES}


def test_only_the_revised_cell_of_a_chunk_starts_again(stopped, starts, sweep, capsys):
    class Revised(Power):
        def revisions(self, cell):
            return {"model": 1 + (cell["base"] == 2)}

    assert sweep(stopped, BASES, Revised(), backend="vmap") == 0
    assert starts == [(4, 100), (1, 0)] and "base=2: its checkpoint is of another" in (
        capsys.readouterr().err
    )


def test_the_stored_chunk_and_preparation_are_resumed(tmp_path, starts, sweep, read_rows):
    shutil.copytree(STORED / "chunk_v1", folder := tmp_path / "sweep")
    assert sweep(folder, [2, 0.5], Precomputing(notes=tmp_path), backend="vmap", workers=1) == 0
    assert starts == [(2, 50)] and values(read_rows, folder) == {2: 2.0**120, 0.5: 0.5**120}
    assert not list(tmp_path.glob("*.by-*"))


@pytest.mark.slow
def test_a_chunk_that_runs_out_of_memory_is_halved(tmp_path, sweep, read_rows, monkeypatch):
    tried = []

    def stack(trainings, states, real=train._stack):
        tried.append(len(trainings))
        if len(trainings) > 2:
            raise jax.errors.JaxRuntimeError("RESOURCE_EXHAUSTED: Out of memory allocating 9 bytes")
        return real(trainings, states)

    monkeypatch.setattr(train, "_stack", stack)
    bases = [1 + i / 64 for i in range(12)]
    assert sweep(tmp_path, bases, backend="vmap", chunk=8) == 0
    assert tried == [8, 4, 2, 2, 2, 2, 2, 2]
    assert values(read_rows, tmp_path) == pytest.approx({b: b**120 for b in bases}, rel=1e-4)


@pytest.mark.slow
def test_one_cell_that_runs_out_of_memory_fails(tmp_path, sweep, read_rows, monkeypatch):
    def train_together(*arguments):
        raise MemoryError

    monkeypatch.setattr(train, "train_together", train_together)
    assert sweep(tmp_path, [1, 2, 3], backend="vmap") == 1
    assert [row["status"] for row in read_rows(tmp_path)] == ["failed"] * 3


@dataclass(frozen=True)
class StoppedInTheThird(Power):
    prepared: list = field(default_factory=list, compare=False)

    def prepare(self, cell, model_path):
        self.prepared.append(cell["base"])
        if cell["base"] == 3:
            os.kill(os.getpid(), signal.SIGTERM)
            time.sleep(0.5)
        return Outcome([{"value": cell["base"]}], {})


@pytest.mark.slow
def test_sigterm_stops_the_preparation_within_one_cell(tmp_path, sweep):
    experiment = StoppedInTheThird()
    with pytest.raises(Terminated):
        sweep(tmp_path, range(1, 17), experiment, backend="vmap")
    time.sleep(1)
    assert experiment.prepared == [1, 2, 3]
    assert [record["cell"]["base"] for record in Folder(tmp_path).records()] == [1, 2, 3]


@pytest.mark.slow
def test_other_processes_precompute_and_their_work_outlives_a_stop(
    tmp_path, sweep, read_rows, monkeypatch
):
    def stop(*arguments):
        raise KeyboardInterrupt

    def notes():
        return sorted(file.name.split(".by-") for file in tmp_path.glob("*.by-*"))

    experiment, how = Precomputing(notes=tmp_path, together=2), {"backend": "vmap", "workers": 2}
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(train, "train_together", stop)
        sweep(tmp_path / "out", [1, 2, -2], experiment, **how)
    first = notes()
    assert len({pid for _, pid in first} - {str(os.getpid())}) == 2
    assert sweep(tmp_path / "out", [1, 2, -2], experiment, **how | {"workers": 1}) == 0
    assert notes() == first and len(first) == 3
    assert values(read_rows, tmp_path / "out") == {1: 1, 2: 2.0**120, -2: 2.0**120}


@pytest.mark.slow
def test_helpers_give_the_rows_of_one_process_and_leave_unknown_parts_to_it(
    tmp_path, read_rows, monkeypatch
):
    from parametric_aug import AUGMENTERS, Augmentation

    # A helper has the built-in augmenter of this name.
    monkeypatch.setitem(AUGMENTERS, "geca", lambda key, problem: Augmentation([], "mine"))
    flags = ["--task=head", "--augmenters=laws,geca", "--learners=tiny_learner:FirstToken,theory"]
    flags += ["--shots=2", "--steps=50", "--per_length=20", "--compilation_cache=", "--workers=2"]
    for backend in ("vmap", "serial"):
        assert (
            fewshot.main([*flags, f"--backend={backend}", f"--out_dir={tmp_path}/{backend}"]) == 0
        )
    together, alone = (read_rows(tmp_path / backend) for backend in ("vmap", "serial"))
    for row in (*together, *alone):
        if row["learner"] == "theory":  # A helper works on the CPU, even beside a GPU.
            del row["device"]
    assert together == alone and json.dumps(together).count('"mine"') == 2
