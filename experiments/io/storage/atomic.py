"""Writing files so that a kill or a full disk never leaves half of one."""

import contextlib
import errno
import json
import os
import platform
import re
import time
import uuid
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, BinaryIO

import psutil

_HOST = f"{zlib.crc32(platform.node().encode()):08x}"
_DRAFT = re.compile(r"\.(?:(?P<host>\w{8})-(?P<pid>\d{1,9})-)?[0-9a-f]{32}\.draft")
_STALE_SECONDS = 3600
"""A draft from another machine or an older release counts as left after this long unchanged."""


def full_disk(error: BaseException | None) -> OSError | None:
    """Returns the error of a full disk, if that is what lies behind `error`.

    Orbax's storage layer reports it as a `ValueError` that only quotes the system's message.
    """
    while error is not None:
        for number in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            if getattr(error, "errno", None) == number or os.strerror(number) in str(error):
                return OSError(number, os.strerror(number), getattr(error, "filename", None))
        error = error.__cause__
    return None


def _drop_stale_drafts(folder: Path) -> None:
    """Deletes what killed writers left. A draft's name says which process is writing it."""
    for draft in folder.glob(".*.draft"):
        with contextlib.suppress(OSError):
            if name := _DRAFT.fullmatch(draft.name):
                is_dead = name["host"] == _HOST and not psutil.pid_exists(int(name["pid"]))
                if is_dead or time.time() - draft.stat().st_mtime > _STALE_SECONDS:
                    draft.unlink()


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Yields a file that takes the place of `path` if the block ends well. Errors name `path`."""
    _drop_stale_drafts(path.parent)
    draft = path.with_name(f".{_HOST}-{os.getpid()}-{uuid.uuid4().hex}.draft")
    try:
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        if error.errno is None or error.filename not in (None, str(draft)):
            raise
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()


def write_atomically(path: Path, content: str | bytes) -> None:
    """Replaces `path` with `content`, as UTF-8 if it is text, or leaves it as it was."""
    with replacing(path) as file:
        file.write(content.encode() if isinstance(content, str) else content)


def json_lines(rows: Iterable[Any]) -> Iterator[bytes]:
    """Yields a line for each JSON value. NaN is refused, since it is not JSON."""
    return (json.dumps(row, allow_nan=False).encode() + b"\n" for row in rows)


def write_json_lines(path: Path, rows: Iterable[Any]) -> None:
    """Writes one JSON value a line, as the rows come."""
    with replacing(path) as file:
        file.writelines(json_lines(rows))
