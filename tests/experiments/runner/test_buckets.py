import threading
import uuid
from dataclasses import dataclass

import fsspec
import power
import pytest
from power import Power

from experiments.io.storage import buckets
from experiments.io.storage.paths import opened_folder
from experiments.runner.checkpoints import Checkpoints

HERE = ["--backend=serial", "--compilation_cache="]
MEMORY = fsspec.filesystem("memory")


@pytest.fixture
def url(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    yield f"memory://{uuid.uuid4().hex}/run"
    assert not any(tmp_path.iterdir())


def test_shards_on_other_machines_add_up_in_a_bucket(url, read_rows, capsys):
    @dataclass(frozen=True)
    class WhileTheOtherShardRuns(Power):
        def prepare(self, cell, model_path):
            assert power.main([f"--out_dir={url}", "--shard=1/2", *HERE]) == 0
            return super().prepare(cell, model_path)

    assert power.main([f"--out_dir={url}", "--shard=0/2", *HERE], WhileTheOtherShardRuns()) == 0
    assert f"saved in {url}" in capsys.readouterr().out
    with opened_folder(url, "out_dir") as path:
        assert [row["base"] for row in read_rows(path)] == [1, -1]


def test_a_checkpoint_in_a_bucket_is_resumed_and_then_deleted(url, monkeypatch, read_rows):
    def save_and_stop(self, snapshot, save=Checkpoints.save):
        save(
            self, snapshot._replace(state=snapshot.state._replace(params=snapshot.state.params * 7))
        )
        raise KeyboardInterrupt

    flags = [f"--out_dir={url}", "--checkpoint_seconds=0", *HERE]
    with monkeypatch.context() as patch:
        patch.setattr(Checkpoints, "save", save_and_stop)
        assert power.main(flags) == 130
    assert power.main(flags) == 0 and not MEMORY.find(f"{url}/checkpoints")
    with opened_folder(url, "out_dir") as path:
        assert [row["value"] for row in read_rows(path)] == [7, 1]


def test_files_reach_the_bucket_while_the_folder_is_open(url, monkeypatch):
    arrived = threading.Event()
    monkeypatch.setattr(buckets, "_SECONDS_BETWEEN_UPLOADS", 0.01)
    monkeypatch.setattr(type(MEMORY), "pipe_file", lambda *_: arrived.set())
    with opened_folder(url, "out_dir") as path:
        path.mkdir()
        (path / "cell.json").write_text("{}")
        assert arrived.wait(30)


@pytest.mark.parametrize("flag", ["out_dir", "compilation_cache"])
@pytest.mark.parametrize("place", ["https://a.invalid/b", "hdfs://a/b", "gs:/a/b", "zip::s3://a"])
def test_other_urls_are_refused(url, refused, flag, place):
    assert f"--{flag} takes a path" in refused(power.main, f"--{flag}={place}")


def test_a_bucket_without_its_library_is_refused(url, refused, monkeypatch):
    def missing(url):
        raise ImportError("Please install gcsfs to access Google Storage")

    monkeypatch.setattr(fsspec, "url_to_fs", missing)
    assert "[buckets]" in refused(power.main, "--out_dir=gs://bucket/run")
