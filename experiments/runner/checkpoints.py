"""The training state of an unfinished cell, kept by Orbax's `CheckpointManager`."""

import contextlib
import json
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import jax
import numpy as np

from experiments.io.storage.atomic import write_atomically
from experiments.io.storage.checksums import write_checksums
from experiments.io.storage.trees import ONE_SAVE_AT_A_TIME, for_orbax, restore_tree
from experiments.runner.revisions import Revisions, same_revisions

OTHER_REVISION = "its checkpoint is of another revision of the code, so it starts again"

_ITEM = "training"
_KEPT = 2
"""The newest checkpoint, and one to fall back on if that is damaged."""


class Snapshot(NamedTuple):
    """A training after `step` steps, with each step's loss, which is NaN where it is not known."""

    step: int
    state: Any
    losses: np.ndarray

    def row(self, index: int) -> "Snapshot":
        """Returns a copy of one cell's part, where each array has a row for each cell."""
        return Snapshot(self.step, *jax.tree.map(lambda leaf: np.array(leaf[index]), self[1:]))


class Checkpoints:
    """The checkpoints of one cell or one chunk, and the revisions of the code that writes them."""

    def __init__(self, path: Path, revisions: Revisions) -> None:
        self.path, self.revisions = path, revisions

    def steps(self) -> list[int]:
        """Returns the steps that have a checkpoint, newest first."""
        # Orbax writes under a longer name, and renames when it is done.
        return sorted(
            (int(e.name) for e in self.path.glob("*") if e.name.isdecimal()), reverse=True
        )

    def save(self, snapshot: Snapshot) -> None:
        """Stores a snapshot, and drops those that are no longer needed."""
        import orbax.checkpoint as ocp  # It is slow to import, and short cells never need it.

        self.path.mkdir(parents=True, exist_ok=True)
        write_atomically(self.path / "revisions.json", json.dumps(self.revisions))
        tree = jax.tree.map(np.asarray, {"state": snapshot.state, "losses": snapshot.losses})
        options = ocp.CheckpointManagerOptions(
            max_to_keep=_KEPT, cleanup_tmp_directories=True, enable_async_checkpointing=False
        )
        with (
            ONE_SAVE_AT_A_TIME,
            for_orbax(self.path) as folder,
            ocp.CheckpointManager(folder, options=options) as manager,
        ):
            items = ocp.args.Composite(**{_ITEM: ocp.args.StandardSave(tree)})
            manager.save(snapshot.step, args=items)
        write_checksums(self.path / str(snapshot.step) / _ITEM)

    def restore(self, like: Snapshot, tell: Callable[[str], None]) -> Snapshot | None:
        """Returns the newest snapshot that is whole and of this code, if there is one.

        `like` gives the shapes. `tell` gets a sentence for each checkpoint that is passed over.
        """
        if not self._same_code(tell):
            tell(OTHER_REVISION)
            shutil.rmtree(self.path)
            return None
        steps = self.steps()
        while steps:
            step = steps.pop(0)
            try:
                snapshot = self._read(step, like)
            except Exception as error:  # Orbax raises many kinds, with no common base.
                then = f"it goes on from step {steps[0]}" if steps else "it starts again"
                tell(
                    f"its checkpoint at step {step} is damaged ({type(error).__name__}), so {then}"
                )
                # It is kept until the cell ends, in case the fault lay in the file system.
                aside = self.path / "damaged" / str(step)
                shutil.rmtree(aside, ignore_errors=True)
                aside.parent.mkdir(exist_ok=True)
                with contextlib.suppress(FileNotFoundError):  # Another cell of its chunk was first.
                    (self.path / str(step)).rename(aside)
            else:
                # The manager reads every step's metadata, so a damaged older one would stop it.
                for older in steps:
                    shutil.rmtree(self.path / str(older), ignore_errors=True)
                return snapshot
        return None

    def _same_code(self, tell: Callable[[str], None]) -> bool:
        try:
            stored = json.loads((self.path / "revisions.json").read_text())
        except ValueError:
            return False
        except FileNotFoundError:
            # Release 0.1.0 noted no revisions. Its own parts were at 1, and a user's are unknown.
            stored = {part: r for part, r in self.revisions.items() if isinstance(r, str)}
            if stored and same_revisions(stored, self.revisions):
                tell(f"resuming a checkpoint that names no revision of your {' or '.join(stored)}")
        return same_revisions(stored, self.revisions)

    def _read(self, step: int, like: Snapshot) -> Snapshot:
        folder = self.path / str(step)
        json.loads((folder / "_CHECKPOINT_METADATA").read_text())  # The next save reads it.
        if not (folder / _ITEM).exists():  # Release 0.1.0 stored the state alone.
            return Snapshot(step, restore_tree(folder, like.state), like.losses)
        tree = restore_tree(folder / _ITEM, {"state": like.state, "losses": like.losses})
        return Snapshot(step, **tree)
