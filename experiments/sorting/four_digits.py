"""The benchmark of Grover et al. 2019: order images of four-digit numbers."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.typing import ArrayLike

from experiments.io.reading.items.images import Split, load
from experiments.runner.batches import in_batches
from experiments.runner.interface import Outcome, Row, Training
from experiments.runner.names import Cell
from experiments.runner.revisions import Revisions
from experiments.sorting.experiment import SortingExperiment, deal
from experiments.sorting.recipes import FOUR_DIGIT_RECIPES, LEXICOGRAPHIC, RANKERS, STRIP
from experiments.sorting.training import PairTrainer, SequenceTrainer
from neural_sort import levenshtein, spearman_loss
from neural_sort.metrics import order_accuracy
from neural_sort.models import LexicographicRanker, Ranker, StripRanker

DIGITS = 4
_MORE_DIGITS = 8
_NUMBERS_AT_ONCE = 100
_EPSILON = 1e-6


def side_by_side(images: Any, labels: Any) -> tuple[jax.Array, jax.Array]:
    """Joins `[..., DIGITS, height, width, channels]` digits into images and values."""
    wide = jnp.concatenate([images[..., d, :, :, :] for d in range(DIGITS)], axis=-2)
    return wide, _value(labels)


def _value(digits: Any) -> jax.Array:
    return digits @ 10 ** jnp.arange(digits.shape[-1] - 1, -1, -1)


@dataclass(frozen=True)
class _OrderTrainer(SequenceTrainer):
    def draw(
        self, key: jax.Array, split: Split, shape: tuple[int, ...], step: ArrayLike = 0
    ) -> tuple[jax.Array, ...]:
        return side_by_side(*super().draw(key, split, (*shape, DIGITS), step))

    def loss(self, params: Any, inputs: jax.Array, labels: jax.Array) -> jax.Array:
        """Binary cross-entropy against the true permutation matrix, as in diffsort."""
        predicted = jnp.asarray(self.model.apply(params, inputs))
        truth = jax.nn.one_hot(jnp.argsort(labels, axis=-1), labels.shape[-1], dtype=bool)
        return -jnp.log(jnp.where(truth, predicted, 1 - predicted) + _EPSILON).mean()


@dataclass(frozen=True)
class _SpearmanTrainer(_OrderTrainer):
    def loss(self, params: Any, inputs: jax.Array, labels: jax.Array) -> jax.Array:
        """The library's Spearman loss on the scores, at its defaults."""
        scores = jnp.asarray(self.model.apply(params, inputs, method="extract"))[..., 0]
        return spearman_loss(scores, labels).mean()


@dataclass(frozen=True)
class _DigitPairTrainer(PairTrainer):
    def draw(
        self, key: jax.Array, split: Split, shape: tuple[int, ...], step: ArrayLike = 0
    ) -> tuple[jax.Array, ...]:
        images, digits = super().draw(key, split, (*shape, DIGITS), step)
        return images, _value(digits)


@dataclass(frozen=True)
class _WholePairTrainer(PairTrainer):
    def draw(
        self, key: jax.Array, split: Split, shape: tuple[int, ...], step: ArrayLike = 0
    ) -> tuple[jax.Array, ...]:
        index_key, warp_key = jax.random.split(key)
        index = jax.random.randint(index_key, (*shape, DIGITS), 0, len(split.labels))
        numbers, values = side_by_side(*(jnp.asarray(part)[index] for part in split))
        return self.bent(warp_key, numbers), values


_TRAINERS = {
    "permutation": _OrderTrainer,
    "spearman": _SpearmanTrainer,
    "pairs": _DigitPairTrainer,
    "whole_pairs": _WholePairTrainer,
}


@dataclass(frozen=True)
class FourDigits(SortingExperiment):
    """Cells are `dataset, recipe, model, length, seed`. A model trains and tests at one length."""

    def settings(self) -> dict[str, Any]:
        """See `Experiment`."""
        return {"experiment": "four_digits"} | self.shared_settings(FOUR_DIGIT_RECIPES)

    def blank_row(self, cell: Cell) -> Row:
        """See `Experiment`."""
        measures = ("levenshtein", "exact_match", "element_accuracy", "exact_match_8_digits")
        return dict.fromkeys(("split", "sharp", *measures))

    def revisions(self, cell: Cell) -> Revisions:
        """See `Experiment`."""
        return {"model": RANKERS[cell["model"]].revision}

    def prepare(self, cell: Cell, model_path: Path) -> Training:
        """See `Experiment`."""
        data, length = load(cell["dataset"], self.source), cell["length"]
        recipe = replace(FOUR_DIGIT_RECIPES[cell["recipe"]], **self.changes)
        method = RANKERS[cell["model"]]
        by_parts = cell["model"] == LEXICOGRAPHIC
        # Every model is tested by the same exact sort, in which the relaxation plays no part.
        model: Any = Ranker(recipe.rule if method.has_rule else None, recipe.channels)
        if of_pairs := {LEXICOGRAPHIC: LexicographicRanker, STRIP: StripRanker}.get(cell["model"]):
            model = of_pairs(recipe.channels)
        count = max(1, self.test_items // length)

        @jax.jit
        def rank(params: Any, images: jax.Array, labels: jax.Array) -> jax.Array:
            numbers = images if by_parts else side_by_side(images, labels)[0]
            if of_pairs:
                order = model.apply(params, numbers, method="order")
            else:
                order = model.apply(params, numbers, 0).argmax(axis=-1)
            return jnp.stack([order, _value(labels)], axis=1)

        def tested(params: Any, digits: int) -> np.ndarray:
            """Returns the predicted orders of the test sequences, and their values."""
            test, rng = data.test, np.random.default_rng(cell["seed"])
            return in_batches(
                lambda i: rank(params, test.inputs[i], test.labels[i]),
                deal(rng, len(test.labels), (count, length, digits)),
                max(1, _NUMBERS_AT_ONCE // length),
            ).swapaxes(0, 1)

        def finish(params: Any) -> Outcome:
            order, values = tested(params, DIGITS)
            exact, elements = order_accuracy(order, values)
            edits = levenshtein(np.take_along_axis(values, order, axis=1), np.sort(values))
            longer = float(order_accuracy(*tested(params, _MORE_DIGITS))[0]) if by_parts else None
            row = {
                "split": "test",
                "sharp": True,
                "sequences": count,
                "levenshtein": float(edits.mean()),
                "exact_match": float(exact),
                "element_accuracy": float(elements),
                "exact_match_8_digits": longer,
            }
            return Outcome([row], {})

        trained = model if of_pairs else model.clone(relaxation=method.relaxation)
        trainer = _TRAINERS[method.loss](trained, recipe, (length,))
        return Training(trainer, jax.random.key(cell["seed"]), data.train, finish)
