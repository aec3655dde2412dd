"""Pytrees of arrays on disk, in Orbax's format.

Orbax is slow to import and many runs never need it, so each function imports it itself.
"""

import contextlib
import json
import re
import tempfile
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import jax
import numpy as np

from experiments.io.storage.checksums import verify_checksums, write_checksums

ONE_SAVE_AT_A_TIME = threading.Lock()
"""Orbax numbers its saves with one counter for the whole process, so threads take turns."""

_SPECIAL = re.compile(r"[][*?%#\\]")
_MANIFEST, _PROCESS_FOLDER = "manifest.ocdbt", "ocdbt.process_0"
_ARRAY_DRIVERS = {".zarray": "zarr", "zarr.json": "zarr3"}


@contextlib.contextmanager
def for_orbax(folder: Path) -> Iterator[Path]:
    """Yields a name for a folder that Orbax takes literally.

    It reads paths as glob patterns and as URLs, so a folder such as `lr[0.1]` goes through a link.
    """
    folder = folder.resolve()
    if not _SPECIAL.search(str(folder)):
        yield folder
        return
    with tempfile.TemporaryDirectory() as scratch:
        link = Path(scratch, "folder")
        link.symlink_to(folder, target_is_directory=True)
        yield link


def save_tree(path: Path, tree: Any) -> None:
    """Stores a pytree as host arrays, which load on any device."""
    import orbax.checkpoint as ocp

    path.parent.mkdir(parents=True, exist_ok=True)
    with ONE_SAVE_AT_A_TIME, for_orbax(path.parent) as parent, ocp.StandardCheckpointer() as saver:
        saver.save(parent / path.name, jax.tree.map(np.asarray, tree), force=True)
    write_checksums(path)


def restore_tree(path: Path, like: Any) -> Any:
    """Returns the stored pytree, which must have the structure and shapes of `like`."""
    import orbax.checkpoint as ocp

    verify_checksums(path)
    with _readable(path) as folder, ocp.StandardCheckpointer() as checkpointer:
        _read_in_turn(folder)
        host = jax.tree.map(lambda leaf: np.zeros(leaf.shape, leaf.dtype), like)
        return checkpointer.restore(folder, host)


@contextlib.contextmanager
def _readable(path: Path) -> Iterator[Path]:
    """Yields a folder from which Orbax can restore the tree at `path`.

    A tree that release 0.3.0 saved under a name with brackets lacks its top-level `manifest.ocdbt`.
    The files of `ocdbt.process_0` hold all its arrays, so they are linked in its place.
    """
    if (path / _MANIFEST).exists() or not (path / _PROCESS_FOLDER).exists():
        with for_orbax(path) as folder:
            yield folder
        return
    with tempfile.TemporaryDirectory() as scratch:
        entries = {e.name: e for e in (*path.iterdir(), *(path / _PROCESS_FOLDER).iterdir())}
        for name, entry in entries.items():
            Path(scratch, name).symlink_to(entry.resolve())
        yield Path(scratch)


def _read_in_turn(folder: Path) -> None:
    """Raises one error if an array is missing or damaged.

    Orbax reads all arrays at once. When one fails, each of the others prints a traceback.
    """
    import tensorstore

    if not json.loads((folder / "_METADATA").read_text()).get("use_ocdbt", True):
        return
    spec = {"driver": "ocdbt", "base": {"driver": "file", "path": f"{folder}/"}}
    keys = [key.decode() for key in tensorstore.KvStore.open(spec).result().list().result()]
    if not keys:
        raise FileNotFoundError(f"{folder} lists no arrays")
    for name, _, last in (key.rpartition("/") for key in keys):
        if last in _ARRAY_DRIVERS:
            array = {"driver": _ARRAY_DRIVERS[last], "kvstore": spec | {"path": name}}
            tensorstore.open(array).result().read().result()
