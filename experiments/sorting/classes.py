"""The sorting paper's experiment: train on short sequences, and test on long ones."""

import functools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import flax.linen as nn
import jax
import numpy as np

from experiments.io.reading.items import images
from experiments.io.reading.items.datasets import Dataset, Split
from experiments.io.reading.items.image_folders import MAX_SIDE
from experiments.runner.batches import in_batches
from experiments.runner.cells import tell
from experiments.runner.interface import Outcome, Row, Training
from experiments.runner.names import Cell
from experiments.runner.revisions import Revisions
from experiments.sorting.experiment import SortingExperiment, deal
from experiments.sorting.recipes import CLASS_RECIPES, IMAGE_DEFAULTS, MODELS
from experiments.sorting.saved import SavedModel, load_model, save_model
from experiments.sorting.training import FocusedTrainer, SequenceTrainer
from neural_sort import NeuralSorter, levenshtein
from neural_sort.models import SHARP

_MIN_SEQUENCES = 10
_IMAGES_AT_ONCE = 250
_ITEMS_AT_ONCE = 1000
_PICTURE_LENGTH = 8


@functools.partial(jax.jit, static_argnums=(0, 1))
def apply(module: nn.Module, method: str, variables: Any, *arguments: Any) -> Any:
    """A compiled `module.apply`."""
    return module.apply(variables, *arguments, method=method)


def _distances(model: SavedModel, symbols: np.ndarray, labels: np.ndarray) -> Iterator[Row]:
    """Scores `[sequences, length, size]` symbols: soft, and sharp if the model has a rule."""
    run = functools.partial(apply, model.module)
    truth = np.sort(labels, axis=1)

    def distance(method: str, after: Callable[[np.ndarray], np.ndarray], *options: float) -> float:
        size = max(1, _ITEMS_AT_ONCE // labels.shape[1])
        logits = in_batches(lambda z: run(method, model.variables, z, *options), symbols, size)
        if not np.isfinite(logits).all():
            raise FloatingPointError(f"the logits at length {labels.shape[1]} are not finite")
        return float(levenshtein(after(logits.argmax(axis=-1)), truth).mean())

    if not isinstance(model.module, NeuralSorter):
        yield {"sharp": False, "levenshtein": distance("arrange", np.asarray), "floor": None}
        return
    floor = distance("classify", np.sort)
    for sharp, temperature in ((False, 1.0), (True, SHARP)):
        edits = distance("arrange", np.asarray, temperature)
        yield {"sharp": sharp, "levenshtein": edits, "floor": floor}


def _thumbnails(pixels: np.ndarray) -> np.ndarray:
    """Returns small grey or RGB images of bytes, to keep in a cell's record."""
    stride = -(-max(pixels.shape[1:3]) // MAX_SIDE)
    pixels = pixels[:, ::stride, ::stride, : 3 if pixels.shape[-1] >= 3 else 1]
    return pixels if pixels.dtype == np.uint8 else (255 * pixels.clip(0, 1)).astype(np.uint8)


def _picture(model: SavedModel, split: Split, seed: int) -> dict[str, Any]:
    """One test sequence on its way through the layers."""
    index = deal(np.random.default_rng(seed), len(split.labels), (_PICTURE_LENGTH,))
    symbols = apply(model.module, "extract", model.variables, split.inputs[index])
    beliefs = np.asarray(jax.nn.softmax(apply(model.module, "layers", model.variables, symbols)))
    return {
        "images": _thumbnails(split.inputs[index]).tolist() if split.inputs.ndim == 4 else None,
        "class_names": model.class_names,
        "labels": split.labels[index].tolist(),
        "classes": beliefs.argmax(axis=-1).tolist(),
        "confidence": beliefs.max(axis=-1).astype(float).round(3).tolist(),
    }


@dataclass(frozen=True)
class ClassSorting(SortingExperiment):
    """Cells are `dataset, recipe, model, seed`.

    Attributes:
        test_lengths: the lengths to test.
        saved: if given, each cell evaluates the model in the folder stored under its values.
        names_recipe: whether the user chose the cells' recipes.
        recipes: those that the settings list, or None for all.
    """

    test_lengths: tuple[int, ...]
    saved: dict[tuple, Path] | None = None
    names_recipe: bool = True
    recipes: tuple[str, ...] | None = None

    def settings(self) -> dict[str, Any]:
        """See `Experiment`."""
        settings = {"experiment": "sorting", "test_lengths": self.test_lengths}
        if self.saved:
            loaded = sorted({str(path.parent) for path in self.saved.values()})
            return settings | self.shared_settings({}) | {"load": loaded}
        listed = {name: CLASS_RECIPES[name] for name in self.recipes or CLASS_RECIPES}
        return settings | self.shared_settings(listed)

    def continuing(
        self, cells: Sequence[Cell], stored: dict[str, Any]
    ) -> tuple["ClassSorting", Sequence[Cell]]:
        """See `Experiment`. Without --recipe, a folder keeps the default that it was begun with.

        A folder's settings list every recipe of the release that began it, which shows what the
        default was. So newer recipes stay off that list until the user asks for one.
        """
        listed = tuple(name for name in CLASS_RECIPES if f"{name}.steps" in stored["settings"])
        today = IMAGE_DEFAULTS[0]
        then = next((name for name in IMAGE_DEFAULTS if name in listed), today)
        is_begun = any(cell["recipe"] == then for cell in stored["cells"])
        if self.saved or then == today or not is_begun:
            return self, cells
        if not self.names_recipe and any(cell["recipe"] == today for cell in cells):
            tell(f"this folder goes on with its recipe, {then}; --recipe={today} adds today's")
            cells = [cell | {"recipe": then} if cell["recipe"] == today else cell for cell in cells]
        is_covered = all(cell["recipe"] in listed for cell in cells)
        return replace(self, recipes=listed if is_covered else None), cells

    def blank_row(self, cell: Cell) -> Row:
        """See `Experiment`."""
        return dict.fromkeys(("split", "length", "sharp", "levenshtein", "floor"))

    def revisions(self, cell: Cell) -> Revisions:
        """See `Experiment`."""
        return {"model": MODELS[cell["model"]].revision}

    def _evaluate(self, model: SavedModel, data: Dataset, seed: int) -> Outcome:
        rows = []
        for number, (name, split) in enumerate({"train": data.train, "test": data.test}.items()):
            for length in self.test_lengths:
                count = max(_MIN_SEQUENCES, self.test_items // length)
                rng = np.random.default_rng([seed, number, length])
                index = deal(rng, len(split.labels), (count, length))
                extract = functools.partial(apply, model.module, "extract", model.variables)
                symbols = in_batches(extract, split.inputs[index.ravel()], _IMAGES_AT_ONCE)
                for row in _distances(
                    model, symbols.reshape(count, length, -1), split.labels[index]
                ):
                    rows.append({"split": name, "length": length, "sequences": count} | row)
        has_layers = isinstance(model.module, NeuralSorter)
        return Outcome(rows, {"layers": _picture(model, data.test, seed)} if has_layers else {})

    def prepare(self, cell: Cell, model_path: Path) -> Training | Outcome:
        """See `Experiment`."""
        data, key = images.load(cell["dataset"], self.source), jax.random.key(cell["seed"])
        if self.saved:
            saved = load_model(self.saved[tuple(cell.values())])
            return self._evaluate(saved, data, cell["seed"])

        kind, recipe = MODELS[cell["model"]], replace(CLASS_RECIPES[cell["recipe"]], **self.changes)
        recipe = replace(recipe, learning_rate=recipe.learning_rate * kind.rate_scale)
        module = kind.build(data.classes, data.has_images, recipe, data.has_features)
        sorts = isinstance(module, NeuralSorter)  # A baseline reads no single item.

        def finish(variables: Any) -> Outcome:
            shape = data.train.inputs.shape[1:]
            tested = module.clone(shifted_views=True) if recipe.shifted_views and sorts else module
            model = SavedModel(
                tested, variables, shape, cell, data.fingerprint(), data.class_names, data.scaling
            )
            save_model(model_path, model)
            return self._evaluate(model, data, cell["seed"])

        trainer = FocusedTrainer if recipe.focus and sorts else SequenceTrainer
        return Training(trainer(module, recipe, kind.lengths), key, data.train, finish)
