"""Damaged files, full disks and file systems without locks lose no work and block none."""

import errno
import fcntl
import functools
import json
import operator
import os
import shutil
import time
from pathlib import Path

import numpy as np
import orbax.checkpoint as ocp
import power
import pytest
from power import Product

from experiments import report
from experiments.errors import UserError
from experiments.io.storage.trees import restore_tree, save_tree
from experiments.runner.checkpoints import Checkpoints, Snapshot
from experiments.runner.compilation import drop_damaged_entries
from experiments.runner.folder import Folder

HERE = ["--backend=serial", "--compilation_cache="]


def snapshot(step, value):
    return Snapshot(step, Product(np.float32(value), np.float32(0)), np.ones(120, np.float32))


@pytest.fixture
def checkpoints(tmp_path, sweep):
    """Base 2 at steps 117 and 118, with values that tell which one a training went on from."""
    sweep(tmp_path, [1])
    kept = Checkpoints(Folder(tmp_path).checkpoint_path({"base": 2}), {})
    for step, value in [(116, 3), (117, 5), (118, 7)]:
        kept.save(snapshot(step, value))
    assert kept.steps() == [118, 117]
    return kept


def truncate(files):
    for file in files:
        if file.is_file():
            os.truncate(file, file.stat().st_size // 2)


@pytest.mark.parametrize(
    ("damaged", "value", "message"),
    [("nothing", 28, ""), ("118", 40, "goes on from step 117"), ("11?", 2.0**120, "starts again")],
)
def test_the_newest_whole_checkpoint_is_resumed(
    checkpoints, sweep, tmp_path, read_rows, capsys, damaged, value, message
):
    truncate(checkpoints.path.glob(f"{damaged}/**/*"))
    assert sweep(tmp_path, [2, -1], backend="vmap", checkpoint_seconds=0) == 0
    assert [row["value"] for row in read_rows(tmp_path)] == [1, value, 1]
    assert message in capsys.readouterr().err and not checkpoints.path.exists()


@pytest.mark.slow
def test_no_truncated_file_gives_a_wrong_state(checkpoints, tmp_path):
    files = [file for file in checkpoints.path.glob("118/**/*") if file.is_file()]
    assert len(files) > 3
    for number, file in enumerate(files):
        copy = Checkpoints(shutil.copytree(checkpoints.path, tmp_path / str(number)), {})
        truncate([copy.path / file.relative_to(checkpoints.path)])
        restored = copy.restore(snapshot(0, 0), print)
        assert (restored.step, restored.state.params) in [(117, 5), (118, 7)]
        copy.save(snapshot(119, 9))


def test_a_checkpoint_of_another_revision_is_not_resumed(checkpoints):
    notes = []
    assert Checkpoints(checkpoints.path, {"model": 2}).restore(snapshot(0, 0), notes.append) is None
    assert notes == ["its checkpoint is of another revision of the code, so it starts again"]


def test_a_full_disk_during_a_checkpoint_is_status_2(tmp_path, monkeypatch, capsys, read_rows):
    def save(*arguments, **keywords):
        raise ValueError("RESOURCE_EXHAUSTED: [OS error 28: ENOSPC No space left on device]")

    flags = [f"--out_dir={tmp_path}", "--checkpoint_seconds=0", *HERE]
    with monkeypatch.context() as patch:
        patch.setattr(ocp.CheckpointManager, "save", save)
        assert power.main(flags) == 2
    assert "error: [Errno 28] No space" in capsys.readouterr().err and not read_rows(tmp_path)
    assert power.main(flags) == 0


def test_a_full_disk_loses_no_finished_cell(tmp_path, monkeypatch, read_rows, sweep):
    def fsync(descriptor, real=os.fsync):
        if len(list(tmp_path.glob("cells/*.json"))) == 2:
            raise OSError(errno.ENOSPC, "No space left on device")
        real(descriptor)

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(os, "fsync", fsync)
        sweep(tmp_path, [1, 2, -1])
    assert [record["cell"]["base"] for record in Folder(tmp_path).records()] == [1, 2]
    assert len(read_rows(tmp_path)) == 1 and not list(tmp_path.rglob("*.draft"))
    assert sweep(tmp_path, [1, 2, -1]) == 0 and len(read_rows(tmp_path)) == 3


@pytest.mark.parametrize("content", ["", '{"format_ver', json.dumps({"format_version": 1})])
def test_the_advice_for_a_damaged_config_works(tmp_path, sweep, read_rows, capsys, content):
    sweep(tmp_path, [1, 2])
    (tmp_path / "config.json").write_text(content)
    with pytest.raises(UserError, match="move it away"):
        sweep(tmp_path, [1])
    (tmp_path / "config.json").unlink()
    with pytest.raises(UserError, match="steps is 120 there and 7 here"):
        sweep(tmp_path, [1], power.Power(7))
    capsys.readouterr()
    assert sweep(tmp_path, [1]) == 0 and "running" not in capsys.readouterr().err
    assert sorted(row["base"] for row in read_rows(tmp_path)) == [1, 2]


def test_results_that_nothing_explains_are_not_overwritten(tmp_path, sweep):
    (tmp_path / "results.jsonl").write_text("theirs")
    with pytest.raises(UserError, match="another --out_dir"):
        sweep(tmp_path, [1])
    assert (tmp_path / "results.jsonl").read_text() == "theirs"


def test_truncated_cache_entries_are_dropped(tmp_path, capsys):
    from jax._src.compilation_cache import compress_executable

    for name in ("whole", "cut", "cut_later"):
        (tmp_path / f"{name}-cache").write_bytes(compress_executable(os.urandom(99)))
    for name in ("cut", "cut_later"):
        truncate([tmp_path / f"{name}-cache"])
        drop_damaged_entries(tmp_path)
        assert "dropped 1 damaged" in capsys.readouterr().err
    assert [entry.name for entry in tmp_path.glob("*-cache")] == ["whole-cache"]


@pytest.mark.parametrize("number", [errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP, errno.EAGAIN])
def test_without_flock_the_run_says_so_and_goes_on(tmp_path, sweep, monkeypatch, capsys, number):
    def flock(*arguments):
        raise OSError(number, os.strerror(number))

    monkeypatch.setattr(fcntl, "flock", flock)
    assert sweep(tmp_path, [1, 2]) == 0
    assert "no working flock" in capsys.readouterr().err


@pytest.mark.parametrize("name", ["lr[0.1]", "what?*", "50%25#1", "back\\slash"])
def test_a_folder_is_no_pattern_and_no_url(tmp_path, name):
    kept, tree = Checkpoints(tmp_path / name, {}), {"w": np.arange(3.0)}
    for step in (1, 2, 3):
        kept.save(snapshot(step, step))
    assert kept.steps() == [3, 2] and kept.restore(snapshot(0, 0), pytest.fail).state.params == 3
    save_tree(tmp_path / name / "tree", tree)
    assert restore_tree(tmp_path / name / "tree", tree)["w"].tolist() == [0, 1, 2]


def test_a_tree_that_release_0_3_saved_under_brackets_opens():
    stored = Path(__file__).parents[1] / "stored/v3/tree_from_brackets"
    tree = restore_tree(stored, {"w": np.zeros((2, 3)), "b": np.zeros(2, np.int32)})
    assert tree["w"].tolist() == [[0, 1, 2], [3, 4, 5]] and tree["b"].tolist() == [1, 1]


def cut_the_largest(folder):
    truncate([max(folder.glob("*/d/*"), key=lambda file: file.stat().st_size)])


def overwrite_the_largest(folder):
    file = max(folder.glob("*/d/*"), key=lambda file: file.stat().st_size)
    file.write_bytes(bytes(file.stat().st_size))


def flip_one_bit(folder):
    file = max(folder.glob("*/d/*"), key=lambda file: file.stat().st_size)
    content = bytearray(file.read_bytes())
    content[len(content) // 2] ^= 1
    file.write_bytes(content)


def delete_the_manifests(folder):
    for file in folder.rglob("manifest.ocdbt"):
        file.unlink()


@pytest.mark.slow
@pytest.mark.parametrize(
    "damage", [cut_the_largest, overwrite_the_largest, flip_one_bit, delete_the_manifests]
)
def test_a_damaged_array_gives_one_message_and_no_traceback(tmp_path, capfd, recwarn, damage):
    rng, notes = np.random.default_rng(0), []
    state = Snapshot(1, {f"w{i}": rng.random((200, 200)) for i in range(20)}, np.ones(3))
    (kept := Checkpoints(tmp_path, {})).save(state)
    damage(tmp_path / "1/training")
    assert kept.restore(state, notes.append) is None and len(notes) == 1
    time.sleep(0.5)
    assert "Traceback" not in capfd.readouterr().err
    assert not [warning for warning in recwarn if "Event loop" in str(warning.message)]


@pytest.mark.parametrize(
    ("route", "value"),
    [
        (["rows"], 5),
        (["rows", 0], "row"),
        (["cell"], []),
        (["cell", "seed"], "0"),
        (["status"], "fine"),
        (["details"], None),
        (["rows", 0, "accuracy"], "0.9"),
        (["rows", 0, "accuracy"], True),
        (["rows", 0, "versions"], 3),
        (["rows", 0, "accuracy_by_length"], [1]),
    ],
)
def test_a_cell_file_with_a_wrong_type_is_named(tmp_path, refused, route, value):
    folder = shutil.copytree(Path(__file__).parents[1] / "stored/v1/fewshot", tmp_path / "sweep")
    file = min(folder.glob("cells/*.json"))
    record = json.loads(file.read_text())
    functools.reduce(operator.getitem, route[:-1], record)[route[-1]] = value
    file.write_text(json.dumps(record))
    assert f"{file.name} is damaged" in refused(report.main, f"--out_dir={folder}")
