"""Locks between the processes that share a folder. The system frees one if its holder dies."""

import contextlib
import functools
import uuid
from pathlib import Path

from filelock import FileLock, Timeout


@functools.cache
def locks_work(folder: Path) -> bool:
    """Whether the file system grants a lock on a file that nobody else knows of.

    Lustre without its `flock` option does not, nor NFS without a lock daemon.
    """
    folder.mkdir(parents=True, exist_ok=True)
    probe = folder / f".{uuid.uuid4().hex}"
    try:
        # filelock's fallback is a marker file, which would outlive a holder that is killed.
        with FileLock(probe, blocking=False, fallback_to_soft=False):
            return True
    except OSError:
        return False
    finally:
        with contextlib.suppress(OSError):
            probe.unlink()


class FolderLock:
    """A lock on a file. Where the file system has no locks, it is always granted."""

    def __init__(self, path: Path) -> None:
        self._lock = FileLock(path) if locks_work(path.parent) else None

    def acquire(self, wait: bool = True) -> bool:
        """Returns whether this process got the lock."""
        try:
            if self._lock:
                self._lock.acquire(blocking=wait)
        except Timeout:
            return False
        return True

    def release(self) -> None:
        """Frees the lock, if this process holds it."""
        if self._lock:
            self._lock.release()

    def __enter__(self) -> None:
        self.acquire()

    def __exit__(self, *error: object) -> None:
        self.release()
