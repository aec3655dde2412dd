"""Writing files so that a kill or a full disk never leaves half of one."""

import errno
import json
import os
import uuid
from collections.abc import Iterable
from pathlib import Path
from typing import Any


def full_disk(error: BaseException | None) -> OSError | None:
    """Returns the error of a full disk, if that is what lies behind `error`.

    Orbax's storage layer reports it as a `ValueError` that only quotes the system's message.
    """
    while error is not None:
        for number in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            if getattr(error, "errno", None) == number or os.strerror(number) in str(error):
                return OSError(number, os.strerror(number))
        error = error.__cause__
    return None


def write_atomically(path: Path, content: str | bytes) -> None:
    """Replaces `path` with `content`, as UTF-8 if it is text, or leaves it as it was."""
    _write_parts(path, [content.encode() if isinstance(content, str) else content])


def _write_parts(path: Path, parts: Iterable[bytes]) -> None:
    draft = path.with_name(f".{uuid.uuid4().hex}.draft")
    try:
        with draft.open("wb") as file:
            file.writelines(parts)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_json_lines(path: Path, rows: Iterable[Any]) -> None:
    """Writes one JSON value a line, as the rows come. NaN is refused, since it is not JSON."""
    _write_parts(path, (json.dumps(row, allow_nan=False).encode() + b"\n" for row in rows))
