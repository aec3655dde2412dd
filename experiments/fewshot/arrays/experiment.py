"""The cells of `experiments.fewshot` on arrays: find the symmetries, train and score."""

import functools
import hashlib
from collections.abc import Hashable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import jax
import numpy as np

from experiments.errors import UserError
from experiments.fewshot.arrays import scoring
from experiments.fewshot.own_code import is_own
from experiments.io.storage.atomic import write_atomically
from experiments.runner import user_code
from experiments.runner.interface import Experiment, Outcome, Row, Training
from experiments.runner.names import Cell, digest
from experiments.runner.revisions import Revisions
from parametric_aug import find_symmetries
from parametric_aug.symmetries.changes import Change, candidates, own_changes
from parametric_aug.symmetries.checks import as_examples
from parametric_aug.symmetries.examples import Example, Space
from parametric_aug.symmetries.learner import ArrayData, ArrayTrainer, Network
from parametric_aug.symmetries.tasks import ARRAY_TASKS, ArrayTask

ORACLE_EXAMPLES = 2000
"""`oracle` adds real examples until there are this many."""

_TEST_EXAMPLES = 1000
_TRAIN_STREAM, _TEST_STREAM = 0, 2


def find_task(name: str) -> ArrayTask:
    """Returns a built-in task, or the user's own."""
    return user_code.imported("task", name) if is_own(name) else ARRAY_TASKS[name]


@functools.lru_cache(8)
def _draw(name: str, seed: int, stream: int, count: int) -> Example:
    task = find_task(name)
    with user_code.blamed(f"the task {name} failed"):
        return as_examples(*task.examples([seed, stream], count), task.inputs, task.outputs)


class Split(NamedTuple):
    """A cell's examples. The space is measured on those for training alone."""

    train: Example
    test: Example
    space: Space


@dataclass(frozen=True)
class FileData:
    """A user's examples. Without `test`, each seed sets aside the share `holdout`."""

    inputs: str
    outputs: str
    train: Example
    test: Example | None
    holdout: float

    @functools.cached_property
    def fingerprint(self) -> str:
        """A hash of the examples."""
        arrays = [*self.train, *(self.test or ())]
        return digest([(a.shape, hashlib.sha256(a.tobytes()).hexdigest()) for a in arrays])

    def split(self, shots: int | None, seed: int) -> Split:
        """Returns `shots` examples to train on, or all. A `holdout` shares no input with them."""
        train, test = self.train, self.test
        train = train.distinct() if test is None else train
        train = train.take(np.random.default_rng(seed).permutation(len(train.x)))
        if test is None:
            count = max(1, round(self.holdout * len(train.x)))
            test, train = train.take(slice(count)), train.take(slice(count, None))
        if len(train.x) < (shots or 1):
            raise UserError(
                f"the file leaves {len(train.x)} examples to train on, not {shots or 1}"
            )
        train = train.take(slice(shots))
        return Split(train, test, Space.of(train, self.inputs, self.outputs))


@dataclass(frozen=True)
class ArrayFewShot(Experiment):
    """Cells are `task, shots, augmenter, seed`. Each field but `data` is the flag of its name."""

    steps: int
    batch_size: int
    known: tuple[str, ...] = ()
    changes: tuple[str, ...] = ()
    data: FileData | None = None

    def settings(self) -> dict[str, Any]:
        """See `Experiment`."""
        data = self.data
        return {
            "experiment": "fewshot_arrays",
            "steps": self.steps,
            "batch_size": self.batch_size,
            "known": list(self.known),
            "changes": list(self.changes),
            "kinds": data and [data.inputs, data.outputs],
            "examples_fingerprint": data and data.fingerprint,
            "holdout": data.holdout if data and data.test is None else None,
        }

    def blank_row(self, cell: Cell) -> Row:
        """See `Experiment`."""
        return dict.fromkeys(("accuracy", "item_accuracy", "label_precision"))

    def revisions(self, cell: Cell) -> Revisions:
        """See `Experiment`. A user's task and changes are known by their source."""
        found: dict[str, int | str] = {}
        if not self.data and is_own(name := cell["task"]):
            task = find_task(name)
            found["task"] = user_code.revision(name, task.function, task.draw)
        if self.changes:
            found["changes"] = digest([user_code.revision(*own) for own in self._own().items()])
        return found

    def group(self, cell: Cell) -> Hashable:
        """See `Experiment`."""
        return cell["task"], cell["shots"], cell["augmenter"]

    def _own(self) -> dict[str, Any]:
        return {name: user_code.find("change", name) for name in self.changes}

    def split(self, cell: Cell) -> Split:
        """Returns the cell's examples."""
        if self.data:
            return self.data.split(cell["shots"], cell["seed"])
        task, count = find_task(cell["task"]), cell["shots"]
        count = max(count, ORACLE_EXAMPLES) if cell.get("augmenter") == "oracle" else count
        train = _draw(cell["task"], cell["seed"], _TRAIN_STREAM, count)
        test = _draw(cell["task"], cell["seed"], _TEST_STREAM, _TEST_EXAMPLES)
        return Split(train, test, Space.of(train, task.inputs, task.outputs))

    def arguments(self, train: Example, space: Space) -> dict[str, Any]:
        """Returns what `find_symmetries` needs to know of the examples and the candidates."""
        kinds = {"inputs": space.inputs, "outputs": space.outputs}
        return train._asdict() | kinds | {"changes": self._own()}

    def prepare(self, cell: Cell, model_path: Path) -> Training:
        """See `Experiment`."""
        train, test, space = self.split(cell)
        search_key, training_key, scoring_key = jax.random.split(jax.random.key(cell["seed"]), 3)
        changes: dict[str, Change] = {}
        details: dict[str, Any] = {"inputs": space.inputs, "outputs": space.outputs}
        report = ""
        if cell["augmenter"] == "random":
            changes = own_changes(self._own()) | candidates(space, train.x.shape[1:])
        elif cell["augmenter"] == "symmetries":
            found = find_symmetries(search_key, **self.arguments(train, space), known=self.known)
            changes, report = {name: found.changes[name] for name in found.names}, str(found)
            details["changes"] = scoring.changed_samples(scoring_key, train, found)
            model_path.mkdir(parents=True, exist_ok=True)
            write_atomically(model_path / "symmetries.json", found.to_json())
        trainer = ArrayTrainer(self.steps, self.batch_size, tuple(changes.values()))
        precision = None
        if changes and not self.data:
            function = find_task(cell["task"]).function
            precision = scoring.label_precision(
                scoring_key, train, space, trainer.changes, function
            )
        row = {
            "label_precision": precision,
            "applied": list(changes),
            "report": report,
            "train_examples": len(train.x),
            "test_examples": len(test.x),
            "test_overlap": scoring.overlap(train, test, space),
        }

        def finish(params: Any) -> Outcome:
            measures, samples = scoring.scores(Network(params, space), test)
            return Outcome([measures | row], details | {"predictions": samples})

        data = ArrayData(train, space, np.arange(len(train.x)))
        return Training(trainer, training_key, data, finish)
