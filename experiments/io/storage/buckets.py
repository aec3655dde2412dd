"""A folder in a bucket, worked on through a local copy.

Buckets have no locks and no atomic rename, and the runner and Orbax need both. So all work goes
to a local folder, and a thread sends each finished file to the bucket.
"""

import contextlib
import os
import shutil
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from experiments.errors import UserError

BUCKET_SCHEMES = ("gs", "gcs", "s3", "memory")
"""`memory` is fsspec's file system inside one process, for tests."""

_SECONDS_BETWEEN_UPLOADS = 10.0


def _stays_local(name: str) -> bool:
    return name.startswith("locks/") or name.endswith(".draft") or "orbax-checkpoint-tmp" in name


class Mirror:
    """Keeps a bucket's folder equal to a local one, while it is opened."""

    path: Path

    def __init__(self, url: str) -> None:
        import fsspec

        self.url = url.rstrip("/")
        try:
            self._bucket, self._root = fsspec.url_to_fs(self.url)
        except ImportError as error:
            raise UserError(f"{url} needs the extra: pip install '.[buckets]' ({error})") from error
        self._sent: dict[str, tuple[int, int]] = {}

    @contextlib.contextmanager
    def opened(self) -> Iterator[Path]:
        """Downloads the folder, and yields the local copy."""
        scratch = Path(tempfile.mkdtemp(prefix="parametric-aug-"))
        self.path, self._sent = scratch / PurePosixPath(self._root).name, {}
        self._turn, closing = threading.RLock(), threading.Event()
        try:
            self.download()
        except BaseException:
            shutil.rmtree(scratch)
            raise
        uploader = threading.Thread(target=self._upload_until, args=[closing], daemon=True)
        uploader.start()
        try:
            yield self.path
        finally:
            closing.set()
            uploader.join()
            try:
                self.upload()
            except UserError as error:
                raise UserError(f"{error}; the results are in {self.path}") from error
            shutil.rmtree(scratch)

    def download(self, *parts: str) -> None:
        """Fetches the whole folder or, after an upload, only the named files and subfolders."""
        with self._turn, self._reporting("read"):
            if parts:
                self.upload()
            self._bucket.invalidate_cache()
            for remote in self._bucket.find(self._root):
                name = remote[len(self._root) :].lstrip("/")
                steps = name.split("/")
                # An empty step marks a folder, and ".." would lead out of the local copy.
                if "" in steps or ".." in steps or (parts and steps[0] not in parts):
                    continue
                local = self.path / name
                local.parent.mkdir(parents=True, exist_ok=True)
                self._bucket.get_file(remote, str(local))
                self._sent[name] = _stamp(local)

    def upload(self, written_before: float = float("inf")) -> None:
        """Sends what has changed, and deletes in the bucket what was deleted here."""
        with self._turn, self._reporting("write"):
            present = self._local_files()
            # The oldest go first, so a cell's record never arrives before its model.
            for name, stamp in sorted(present.items(), key=lambda item: item[1]):
                if self._sent.get(name) != stamp and stamp[0] < written_before:
                    try:
                        content = (self.path / name).read_bytes()
                    except FileNotFoundError:  # A checkpoint was dropped meanwhile.
                        continue
                    self._bucket.pipe_file(f"{self._root}/{name}", content)
                    self._sent[name] = stamp
            for name in self._sent.keys() - present.keys():
                with contextlib.suppress(FileNotFoundError):
                    self._bucket.rm_file(f"{self._root}/{name}")
                del self._sent[name]

    def _local_files(self) -> dict[str, tuple[int, int]]:
        found = {}
        for folder, _, files in os.walk(self.path):
            for file in files:
                name = Path(folder, file).relative_to(self.path).as_posix()
                with contextlib.suppress(FileNotFoundError):
                    if not _stays_local(name):
                        found[name] = _stamp(self.path / name)
        return found

    def _upload_until(self, closing: threading.Event) -> None:
        while not closing.wait(_SECONDS_BETWEEN_UPLOADS):
            try:
                self.upload(written_before=time.time_ns())
            except UserError as error:
                print(f"{error}; trying again shortly", file=sys.stderr)

    @contextlib.contextmanager
    def _reporting(self, verb: str) -> Iterator[None]:
        try:
            yield
        except UserError:
            raise
        except Exception as error:  # Each storage library has its own kinds.
            raise UserError(f"cannot {verb} {self.url}: {type(error).__name__}: {error}") from error


def _stamp(file: Path) -> tuple[int, int]:
    stat = file.stat()
    return stat.st_mtime_ns, stat.st_ino
