"""Pytrees of arrays on disk, in Orbax's format.

Orbax is slow to import and many runs never need it, so each function imports it itself.
"""

import threading
from pathlib import Path
from typing import Any

import jax
import numpy as np

ONE_SAVE_AT_A_TIME = threading.Lock()
"""Orbax numbers its saves with one counter for the whole process, so threads take turns."""


def save_tree(path: Path, tree: Any) -> None:
    """Stores a pytree as host arrays, which load on any device."""
    import orbax.checkpoint as ocp

    with ONE_SAVE_AT_A_TIME, ocp.StandardCheckpointer() as checkpointer:
        checkpointer.save(path.resolve(), jax.tree.map(np.asarray, tree), force=True)


def restore_tree(path: Path, like: Any) -> Any:
    """Returns the stored pytree, which must have the structure and shapes of `like`."""
    import orbax.checkpoint as ocp
    import tensorstore

    # Orbax reads all arrays at once. If one is cut short, each of the others prints a traceback
    # when it arrives. So they are first read in turn, which raises one error.
    if (path / "manifest.ocdbt").exists():
        base = {"driver": "file", "path": f"{path.resolve()}/"}
        store = tensorstore.KvStore.open({"driver": "ocdbt", "base": base}).result()
        for key in store.list().result():
            store.read(key).result()
    with ocp.StandardCheckpointer() as checkpointer:
        host = jax.tree.map(lambda leaf: np.zeros(leaf.shape, leaf.dtype), like)
        return checkpointer.restore(path.resolve(), host)
