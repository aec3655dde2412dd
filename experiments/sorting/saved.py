"""Trained sorting models on disk: `model.json`, and the parameters as an Orbax checkpoint."""

import dataclasses
import functools
import json
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import flax.linen as nn
import jax
import numpy as np
from jax.typing import ArrayLike

from experiments.errors import UserError
from experiments.io.reading.items.image_folders import Picture, read_image
from experiments.io.reading.items.npz import channels_last
from experiments.io.reading.items.scaling import Scaling, check_finite
from experiments.io.storage.atomic import write_atomically
from experiments.io.storage.trees import restore_tree, save_tree
from experiments.io.storage.versioned import damaged, read_versioned
from experiments.sorting.recipes import MODELS, ORDER_MODELS
from neural_sort import NeuralSorter, models

FORMAT_VERSION = 4
"""Version 2 added names, scaling and vectors, 3 ensembles and shifted views, and 4 rankers."""

Items: TypeAlias = ArrayLike | Sequence[Any]


@functools.partial(jax.jit, static_argnums=0)
def _order(module: nn.Module, variables: Any, inputs: jax.Array) -> Any:
    return module.apply(variables, inputs, method="order")


@dataclass(frozen=True)
class SavedModel:
    """A Flax module with its trained variables.

    Attributes:
        module: apply it to a batch of sequences for class logits in sorted order. A ranker gives
            the logit that each item belongs after each other.
        variables: its trained variables.
        item_shape: `(height, width, channels)` of one image, `(features,)` of one vector, or `()`
            for a symbol.
        cell: the model's name, data set, recipe and seed.
        data_fingerprint: a hash of the data that it was trained and tested on.
        class_names: for a user's own data, the label of each class, in order.
        scaling: for a user's own data, how `prepare` scales it.
    """

    module: nn.Module
    variables: Any
    item_shape: tuple[int, ...]
    cell: dict[str, Any]
    data_fingerprint: str
    class_names: tuple[str, ...] | None = None
    scaling: Scaling | None = None

    def _array(self, inputs: Items) -> np.ndarray:
        """Returns the items as one array, with any channels last."""
        has_images = len(self.item_shape) == 3
        if isinstance(inputs, list | tuple) and all(isinstance(item, Picture) for item in inputs):
            if inputs and not (has_images and self.item_shape[2] in (1, 3)):
                raise UserError(f"this model takes arrays of {self.item_shape}, not files or text")
            return np.array([read_image(item, *self.item_shape) for item in inputs])  # type: ignore[arg-type]
        try:
            items = np.asarray(inputs)
        except ValueError as error:
            raise UserError(f"every item must have the shape {self.item_shape}") from error
        return channels_last(items) if has_images else items

    def prepare(self, inputs: Items) -> np.ndarray:
        """Returns one sequence as `module` takes it, scaled as the training data was.

        Args:
            inputs: symbols, feature vectors or images, in the form of the training data. Ordinary
                images are integers from 0 to 255 or floats from 0 to 1, with channels last, first
                or left out. A list of image files or Pillow images may have any sizes.

        Returns:
            An array of `[length, *item_shape]`.
        """
        items = self._array(inputs)
        if items.shape == (0,):
            return items.reshape(0, *self.item_shape)
        if items.ndim == 0 or items.shape[1:] != self.item_shape:
            raise UserError(f"expected [length, *{self.item_shape}], not {items.shape}")
        if len(items) == 0:
            return items
        check_finite(items, "the inputs")
        if self.scaling:
            return self.scaling.apply(items, "the inputs")
        integers = np.issubdtype(items.dtype, np.integer)
        top = self.module.classes - 1 if not self.item_shape else 255 if integers else 1
        if not (items.min() >= 0 and items.max() <= top):
            raise UserError(f"{items.dtype} inputs must lie between 0 and {top}")
        return items

    def argsort(self, inputs: Items, network: str = "bitonic") -> np.ndarray:
        """Returns the indices that sort one sequence exactly, by the learned rule.

        Args:
            inputs: as for `prepare`.
            network: "bitonic", "odd_even" or "insertion". A ranker always uses the second.

        Returns:
            `int[length]`: the index of the item that belongs in each place.
        """
        if isinstance(self.module, models.StripRanker | models.ScoreRanker):
            items = self.prepare(inputs)
            return np.array(
                _order(self.module, self.variables, items[None])[0] if len(items) else [], int
            )
        if not isinstance(self.module, NeuralSorter):
            raise UserError(f"{self.cell['model']} has no rule; call module.apply for its classes")
        items = self.prepare(inputs)
        if len(items) == 0:
            return np.zeros(0, int)
        return np.asarray(_order(self.module.clone(network=network), self.variables, items))


def save_model(path: Path, model: SavedModel) -> None:
    """Stores a model. `model.json` comes last, so a folder that has it is whole."""
    save_tree(path / "variables", model.variables)
    description = {
        "format_version": FORMAT_VERSION,
        "cell": model.cell,
        "data_fingerprint": model.data_fingerprint,
        "item_shape": model.item_shape,
        "class_names": model.class_names,
        "scaling": model.scaling and model.scaling._asdict(),
        "fields": {
            field.name: getattr(model.module, field.name)
            for field in dataclasses.fields(model.module)
            if field.name not in ("parent", "name")
        },
    }
    write_atomically(path / "model.json", json.dumps(description, indent=1) + "\n")


def find_models(path: Path) -> list[Path]:
    """Returns the model folders at `path`, which is one of them or a sweep's folder."""
    found = [*path.glob("model.json"), *sorted(path.glob("models/*/model.json"))]
    if not found:
        raise UserError(f"{path} holds no saved model; give a sweep's folder or one in its models/")
    return [file.parent for file in found]


def describe_model(folder: Path) -> dict[str, Any]:
    """Returns the content of a model's `model.json`."""
    return read_versioned(folder / "model.json", FORMAT_VERSION)


def load_model(path: str | os.PathLike[str]) -> SavedModel:
    """Loads a folder in a sweep's `models/`, or the only model of a sweep."""
    folder, *others = find_models(Path(path).expanduser())
    if others:
        raise UserError(f"{path} holds {len(others) + 1} models; give one, such as {folder}")
    stored = describe_model(folder)
    name, fields = stored["cell"]["model"], stored["fields"]
    if name in ORDER_MODELS:
        module = getattr(models, ORDER_MODELS[name])(
            **fields | {"channels": (*fields["channels"],)}
        )
    else:
        module = MODELS[name].module(**fields)
    shape = tuple(stored["item_shape"])
    like = jax.eval_shape(module.init, jax.random.key(0), np.zeros((1, 2, *shape), np.uint8))
    try:
        variables = restore_tree(folder / "variables", like)
    except (ValueError, FileNotFoundError) as error:
        raise damaged(folder, f"{type(error).__name__} in its variables") from error
    names, scaling = stored.get("class_names"), stored.get("scaling")
    return SavedModel(
        module,
        variables,
        shape,
        stored["cell"],
        stored["data_fingerprint"],
        names and tuple(names),
        scaling and Scaling(tuple(scaling["offset"]), tuple(scaling["scale"])),
    )
