"""The cells of `experiments.images`: train one method on a task's rows, and score it."""

import functools
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jax
import numpy as np

from experiments.fewshot.own_code import is_own
from experiments.images import baselines
from experiments.images.examples import (
    Examples,
    class_values,
    draw,
    find_function,
    in_own_units,
    read_examples,
)
from experiments.io.reading.items.datasets import Dataset
from experiments.io.reading.items.images import Source, load
from experiments.io.storage.atomic import write_atomically
from experiments.runner import user_code
from experiments.runner.interface import Experiment, Outcome, Row
from experiments.runner.names import Cell
from experiments.runner.revisions import Revisions
from parametric_aug import ImageModel, Laws, infer_from_images
from parametric_aug.images.model import best_outputs
from parametric_aug.images.rows import as_outputs
from parametric_aug.theory import SURE

_TEST_ROWS = 1000
_ITEMS_TO_NAME_SYMBOLS = 2000
_MEASURES = ("accuracy", "sure", "right_when_sure", "program_accuracy", "program", "seconds")


@functools.lru_cache(1)
def _classifier(experiment: "OnImages", seed: int) -> Any:
    """The rows of a seed are the same for every task, so its ceilings share one training."""
    train, count = experiment.split("copy", seed)[0], experiment.items().classes
    return baselines.classifier(jax.random.key(seed), train, count, experiment.steps)


@dataclass(frozen=True)
class OnImages(Experiment):
    """Cells are `task, method, seed`, with a row for each test length.

    Attributes:
        source: where a task's labelled items come from.
        file: the user's own rows, in place of a task and a source.
        fingerprint: of the one or the other.
        rows: how many training rows a task has.
        train_lengths: their lengths.
        test_lengths: those of its test rows.
        steps: of each training.
    """

    source: Source
    file: Path | None
    fingerprint: str
    rows: int
    train_lengths: tuple[int, ...]
    test_lengths: tuple[int, ...]
    steps: int

    def settings(self) -> dict[str, Any]:
        """See `Experiment`."""
        lengths = {"train_lengths": [*self.train_lengths], "test_lengths": [*self.test_lengths]}
        of_tasks = (
            {} if self.file else {"rows": self.rows, "holdout": self.source.holdout, **lengths}
        )
        return {
            "experiment": "images",
            "data_fingerprint": self.fingerprint,
            "steps": self.steps,
        } | of_tasks

    def blank_row(self, cell: Cell) -> Row:
        """See `Experiment`."""
        return dict.fromkeys(("length", *_MEASURES))

    def revisions(self, cell: Cell) -> Revisions:
        """See `Experiment`."""
        found: dict[str, int | str] = (
            {"search": Laws.revision} if cell["method"] == "program" else {}
        )
        if not self.file and is_own(name := cell["task"]):
            found["task"] = user_code.revision(name, user_code.find("task", name))
        return found

    def items(self) -> Dataset:
        """Returns the labelled items that the tasks' rows are made of."""
        return load("the data", self.source)

    def split(self, task: str, seed: int) -> tuple[Examples, dict[int, Examples]]:
        """Returns the training rows, and the test rows by their length."""
        if self.file:
            train, test = read_examples(self.file)
            lengths, tests = test.rows.mask.sum(axis=1), {}
            for length in np.unique(lengths).tolist():
                chosen = np.flatnonzero(lengths == length)
                tests[length] = Examples(test.rows.take(chosen), [test.outputs[i] for i in chosen])
            return train, tests
        for_training, for_tests = in_own_units(self.items())
        values, rng = class_values(self.items()), np.random.default_rng(seed)
        train = draw(task, for_training, values, rng, rng.choice(self.train_lengths, self.rows))
        return train, {
            n: draw(task, for_tests, values, rng, np.full(_TEST_ROWS, n)) for n in self.test_lengths
        }

    def prepare(self, cell: Cell, model_path: Path) -> Outcome:
        """See `Experiment`."""
        (train, tests), key = self.split(cell["task"], cell["seed"]), jax.random.key(cell["seed"])
        start = time.process_time()
        if cell["method"] == "program":
            model = infer_from_images(
                key, zip(train.lists(), train.outputs, strict=True), steps=self.steps
            )
            shared: Row = {
                "seconds": time.process_time() - start,
                "program": model.theory.best if model.theory.supported else None,
            }
            model_path.mkdir(parents=True, exist_ok=True)
            write_atomically(model_path / "model.msgpack", model.to_bytes())
            rows = [shared | self._scores(model, test) for test in tests.values()]
        else:
            judge = self._baseline(cell, train, list(tests.values()))
            rows = [{"accuracy": float(np.mean(judge(test)))} for test in tests.values()]
        blank = self.blank_row(cell)
        return Outcome(
            [blank | row | {"length": n} for n, row in zip(tests, rows, strict=True)], {}
        )

    def _baseline(self, cell: Cell, train: Examples, tests: list[Examples]) -> baselines.Marker:
        if cell["method"] == "lstm":
            return baselines.lstm(jax.random.key(cell["seed"]), train, tests, self.steps)
        classify, function = _classifier(self, cell["seed"]), find_function(cell["task"])
        values = class_values(self.items())
        return lambda test: [
            function(classes) == y
            for classes, y in zip(values[classify(test)].tolist(), test.outputs, strict=True)
        ]

    def _scores(self, model: ImageModel, test: Examples) -> Row:
        guesses = model.predict_all(test.lists())
        right = np.array([
            guess.output is not None and as_outputs([guess.output]) == [y]
            for guess, y in zip(guesses, test.outputs, strict=True)
        ])  # fmt: skip
        sure = np.array([guess.confidence >= SURE for guess in guesses])
        return {
            "accuracy": float(right.mean()),
            "sure": float(sure.mean()),
            "right_when_sure": float(right[sure].mean()) if sure.any() else None,
            "program_accuracy": None if self.file else self._program_accuracy(model, test),
        }

    def _program_accuracy(self, model: ImageModel, test: Examples) -> float:
        """Scores the program alone, with each class read as its commonest symbol."""
        assert test.classes is not None
        items, classes = (
            part[:_ITEMS_TO_NAME_SYMBOLS]
            for part in (test.rows.items[test.rows.mask], test.classes.ravel())
        )
        read = model.symbol_chances(items).argmax(axis=1)
        counts = Counter(zip(classes.tolist(), read.tolist(), strict=True))
        symbol_of = dict(pair for pair, _ in reversed(counts.most_common()))
        readings = [[symbol_of.get(c, 0) for c in row] for row in test.classes.tolist()]
        found = best_outputs(model.theory, model.symbols, readings)
        return float(np.mean([a == b for a, b in zip(found, test.outputs, strict=True)]))
