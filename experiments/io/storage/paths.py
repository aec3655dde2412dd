"""Turns the places that users name into paths. A URL never becomes a local folder by mistake."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from experiments.errors import UserError
from experiments.io.storage.buckets import BUCKET_SCHEMES, Mirror

# One slash is enough after a bucket's scheme, since `Path` and shells' tools squeeze two into one.
_URL = re.compile(rf"([a-z][a-z0-9+.:-]+)://|({'|'.join(BUCKET_SCHEMES)}):/", re.IGNORECASE)


def local_path(text: str, flag: str) -> Path:
    """Returns the path that the flag named `flag` gives, and refuses a URL."""
    if text.startswith("file:///"):
        return Path(text.removeprefix("file://"))
    if _URL.match(text):
        raise UserError(f"--{flag} takes a path on this machine, not the URL {text}")
    return Path(text).expanduser()


def local_or_bucket(text: str, flag: str) -> Path | Mirror:
    """Returns a folder's path, or an unopened mirror of a bucket's folder. Refuses other URLs."""
    url = _URL.match(text)
    if not url or text.startswith("file:///"):
        return local_path(text, flag)
    if url[1] not in BUCKET_SCHEMES:
        raise UserError(f"--{flag} takes a path, or a gs:// or s3:// URL, not {text}")
    return Mirror(text)


@contextmanager
def opened(place: Path | Mirror) -> Iterator[Path]:
    """Yields a local folder to read and write. For a bucket, that is its mirror."""
    if isinstance(place, Mirror):
        with place.opened() as path:
            yield path
    else:
        yield place


@contextmanager
def opened_folder(text: str, flag: str) -> Iterator[Path]:
    """Yields a local folder to read and write, for the flag named `flag`. It may not exist yet."""
    with opened(local_or_bucket(text, flag)) as path:
        yield path
