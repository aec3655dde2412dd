"""Learning to sort a user's own sequences, of which only the order is known."""

import functools
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
from jax.typing import ArrayLike

from experiments.io.reading.items.datasets import Split
from experiments.io.reading.items.images import Source
from experiments.io.reading.items.sequences import Sequences, read_sequences
from experiments.runner.batches import in_batches
from experiments.runner.interface import Outcome, Row, Training
from experiments.runner.names import Cell
from experiments.runner.revisions import Revisions
from experiments.sorting.experiment import SortingExperiment
from experiments.sorting.recipes import ORDER_MODELS, ORDER_RECIPES, RANKERS, STRIP
from experiments.sorting.saved import SavedModel, save_model
from experiments.sorting.training import PairTrainer
from neural_sort import models
from neural_sort.metrics import order_accuracy

_ITEMS_AT_ONCE = 100


@functools.cache
def load_sequences(source: Source) -> Sequences:
    """Returns the sequences of `source.data`."""
    assert source.data is not None
    return read_sequences(source.data, source.holdout)


@dataclass(frozen=True)
class _GivenSequenceTrainer(PairTrainer):
    def draw(
        self, key: jax.Array, split: Split, shape: tuple[int, ...], step: ArrayLike = 0
    ) -> tuple[jax.Array, ...]:
        index_key, warp_key = jax.random.split(key)
        index = jax.random.randint(index_key, shape[:1], 0, len(split.labels))
        items, ranks = (jnp.asarray(part)[index] for part in split)
        return self.bent(warp_key, items), ranks


@dataclass(frozen=True)
class OrderSorting(SortingExperiment):
    """Cells are `dataset, recipe, model, seed`. Every test sequence is scored."""

    def settings(self) -> dict[str, Any]:
        """See `Experiment`."""
        return {"experiment": "ordered"} | self.shared_settings(ORDER_RECIPES)

    def folder_name(self) -> str:
        """See `Experiment`."""
        return super(SortingExperiment, self).folder_name()

    def blank_row(self, cell: Cell) -> Row:
        """See `Experiment`."""
        return dict.fromkeys(("length", "sequences", "exact_match", "element_accuracy"))

    def revisions(self, cell: Cell) -> Revisions:
        """See `Experiment`."""
        return {"model": RANKERS[STRIP].revision if cell["model"] == STRIP else 1}

    def prepare(self, cell: Cell, model_path: Path) -> Training:
        """See `Experiment`."""
        data = load_sequences(self.source)
        recipe = replace(ORDER_RECIPES[cell["recipe"]], **self.changes)
        model = getattr(models, ORDER_MODELS[cell["model"]])(recipe.channels)

        def finish(params: Any) -> Outcome:
            items, ranks = data.test
            order = jax.jit(functools.partial(model.apply, method="order"))
            count, length = ranks.shape
            orders = in_batches(
                functools.partial(order, params), items, max(1, _ITEMS_AT_ONCE // length)
            )
            exact, elements = map(float, order_accuracy(jnp.asarray(orders), jnp.asarray(ranks)))
            saved = SavedModel(
                model, params, items.shape[2:], cell, data.fingerprint(), None, data.scaling
            )
            save_model(model_path, saved)
            row = {
                "length": length,
                "sequences": count,
                "exact_match": exact,
                "element_accuracy": elements,
            }
            return Outcome([row], {})

        trainer = _GivenSequenceTrainer(model, recipe, (data.train.labels.shape[1],))
        return Training(trainer, jax.random.key(cell["seed"]), data.train, finish)
