"""Checksums, which show whether a file has changed since we wrote it."""

import hashlib
import json
from pathlib import Path

from experiments.io.storage.atomic import write_atomically
from experiments.io.storage.versioned import read_versioned

_CHECKSUMS, _CHECKSUMS_VERSION = "checksums.json", 1


def checksum(path: Path) -> str:
    """Returns the SHA-256 of a file, in hexadecimal."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def write_checksums(path: Path) -> None:
    """Notes the checksum of each file of a saved tree, as Orbax would load a flipped bit."""
    files = (file for file in path.rglob("*") if file.is_file() and file.name != _CHECKSUMS)
    sums = {file.relative_to(path).as_posix(): checksum(file) for file in files}
    stored = {"format_version": _CHECKSUMS_VERSION, "sha256": sums}
    write_atomically(path / _CHECKSUMS, json.dumps(stored))


def verify_checksums(path: Path) -> None:
    """Raises an error if a file has changed. Trees from before release 0.4.0 have no checksums."""
    if (path / _CHECKSUMS).exists():
        sums = read_versioned(path / _CHECKSUMS, _CHECKSUMS_VERSION, {"sha256": dict})["sha256"]
        for name, saved in sums.items():
            if checksum(path / name) != saved:
                raise ValueError(f"{name} has changed since it was saved")
