"""Orbax checkpoints: a pytree on its own, and the training state of an unfinished cell.

Orbax is slow to import and short cells never need it, so each function imports it itself.
"""

import shutil
from pathlib import Path
from typing import Any

import jax
import numpy as np


def save_tree(path: Path, tree: Any) -> None:
    """Stores a pytree as host arrays, which load on any device."""
    import orbax.checkpoint as ocp

    with ocp.StandardCheckpointer() as checkpointer:
        checkpointer.save(path.resolve(), jax.tree.map(np.asarray, tree), force=True)


def restore_tree(path: Path, like: Any) -> Any:
    """Returns the stored pytree, which must have the structure and shapes of `like`."""
    import orbax.checkpoint as ocp

    with ocp.StandardCheckpointer() as checkpointer:
        host = jax.tree.map(lambda leaf: np.zeros(leaf.shape, leaf.dtype), like)
        return checkpointer.restore(path.resolve(), host)


def last_step(path: Path) -> int:
    """Returns how many steps the newest whole checkpoint holds, or 0.

    Orbax writes under a longer name and renames when it is done.
    """
    return max((int(entry.name) for entry in path.glob("*") if entry.name.isdecimal()), default=0)


def save(path: Path, step: int, state: Any) -> None:
    """Stores the state after `step` steps, then drops the older checkpoint."""
    older = list(path.glob("*"))
    save_tree(path / str(step), state)
    for entry in older:
        shutil.rmtree(entry, ignore_errors=True)


def restore(path: Path, step: int, like: Any) -> Any:
    """Returns the state after `step` steps."""
    return restore_tree(path / str(step), like)
