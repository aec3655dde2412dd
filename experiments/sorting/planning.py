"""Turns the flags of `experiments.sorting` into an experiment and its grid."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from absl import flags

from experiments import cli
from experiments.errors import UserError, check_choice
from experiments.io.reading.items import images
from experiments.io.reading.items.datasets import Dataset
from experiments.io.reading.items.images import SYMBOLS, Source
from experiments.io.reading.items.sequences import has_orders
from experiments.io.storage.paths import local_path
from experiments.runner.interface import Experiment
from experiments.runner.names import Cell, digest
from experiments.runner.sweep import grid
from experiments.sorting.classes import ClassSorting
from experiments.sorting.flags import DEFAULTS
from experiments.sorting.four_digits import FourDigits
from experiments.sorting.ordered import OrderSorting, load_sequences
from experiments.sorting.recipes import (
    CLASS_RECIPES,
    FOUR_DIGIT_RECIPES,
    IMAGE_DEFAULTS,
    LEXICOGRAPHIC,
    MODELS,
    ORDER_MODELS,
    ORDER_RECIPES,
    RANKERS,
    STRIP,
)
from experiments.sorting.saved import describe_model, find_models
from neural_sort.rules import RULES

_MAX_LENGTH = 10_000
_RECIPE_FLAGS = ("steps", "batch_size", "learning_rate", "rule")


def _path(values: flags.FlagValues, flag: str) -> Path | None:
    text = values[flag].value
    return local_path(text, flag).resolve() if text else None


def _saved_models(values: flags.FlagValues, source: Source) -> tuple[list[Cell], dict[tuple, Path]]:
    """Returns the models under --load that the grid's flags, where given, select."""
    if given := [name for name in _RECIPE_FLAGS if values[name].present]:
        raise UserError(f"--load trains nothing, so --{given[0]} has no effect")
    flag_of = {"dataset": "dataset", "recipe": "recipe", "model": "models", "seed": "seeds"}
    cells, paths = [], {}
    for path in find_models(local_path(values.load, "load").resolve()):
        stored = describe_model(path)
        cell = stored["cell"]
        if all(
            not values[f].present or str(cell[a]) in cli.names(values, f)
            for a, f in flag_of.items()
        ):
            if cell["model"] in ORDER_MODELS:
                raise UserError(f"{path} learned from ordered sequences; load it in Python")
            # Or the name of a user's own data would go to tensorflow-datasets.
            if stored.get("scaling") is not None and not source.data:
                raise UserError(f"{path} was trained on your own data; give the same --data")
            if images.load(cell["dataset"], source).fingerprint() != stored["data_fingerprint"]:
                raise UserError(
                    f"this is not the {cell['dataset']} that {path} was trained on; "
                    "give the same --data or --data_dir, and the same --holdout"
                )
            cells.append(cell)
            paths[tuple(cell.values())] = path
    if not cells:
        raise UserError(f"no model in {values.load} matches the flags")
    return cells, paths


def _source(values: flags.FlagValues) -> Source:
    """Returns where the data comes from, and makes its name the default of --dataset."""
    data, data_dir, manual_dir = (_path(values, f) for f in ("data", "data_dir", "manual_dir"))
    if values["data"].present and (not data or data_dir or manual_dir):
        raise UserError("--data takes a file or a folder, and no --data_dir or --manual_dir")
    name = data_dir.name if data_dir else SYMBOLS
    if data:
        # The name as typed, since a link's target may be named by a hash.
        name = Path(os.path.abspath(local_path(values.data, "data"))).name.removesuffix(".npz")
        name = f"own_{name}" if name in (SYMBOLS, "") else name
    values.set_default("dataset", [name])
    images.load.cache_clear()  # The files may have changed since an earlier call in this process.
    return Source(data_dir, manual_dir, values.holdout, data)


def _describe(data: Dataset) -> str:
    """Says how a user's data was understood, above all the order that the model is to learn."""
    names = list(data.class_names or ())
    order = " < ".join(names if len(names) <= 20 else [*names[:18], "...", names[-1]])
    kind = "images" if data.has_images else "vectors"
    counts = f"{len(data.train.labels)} training and {len(data.test.labels)} test {kind}"
    shape = " x ".join(map(str, data.train.inputs.shape[1:]))
    return "\n".join([f"Read {counts} of size {shape}. Class order: {order}", *data.notes])


def _has_digits(data: Dataset) -> bool:
    numbered = data.class_names in (None, tuple(map(str, range(data.classes))))
    return data.has_images and data.classes <= 10 and numbered


def _not_one_set(flag: str, names: Sequence[str]) -> UserError:
    return UserError(f"{flag} holds one data set, but the data sets are {', '.join(names)}")


def _fingerprint(names: Sequence[str], source: Source) -> str | None:
    """Loads the data now, so that bad data is one error and not one for each cell."""
    sets = [name for name in dict.fromkeys(names) if name != SYMBOLS]
    if (source.data or source.data_dir) and len(sets) != 1:
        raise _not_one_set("--data" if source.data else "--data_dir", names)
    if source.data:
        print(_describe(images.load(sets[0], source)))
    return digest([images.load(n, source).fingerprint() for n in sets]) if sets else None


def _grid(values: flags.FlagValues, **axes: Sequence[Any]) -> list[Cell]:
    """Returns the cells. Without --recipe, some kinds of cell have a better one of their own."""
    cells = grid(**axes)
    for cell in () if values["recipe"].present else cells:
        if cell["model"] in (LEXICOGRAPHIC, STRIP):
            cell["recipe"] = "long" if cell["model"] == STRIP else "warped"
        elif cell["model"] in ("noets", "nis") and cell["dataset"] != SYMBOLS and not values.data:
            cell["recipe"] = IMAGE_DEFAULTS[0]
    return cells


def _on_sequences(values: flags.FlagValues, source: Source) -> tuple[Experiment, list[Cell]]:
    """Plans a sweep on a file of sequences that come with their order alone."""
    for name in ("benchmark", "test_lengths", "test_items", "rule", "load"):
        if values[name].present:
            raise UserError(f"--{name} does not go with a file of ordered sequences")
    if len(values.dataset) > 1:
        raise _not_one_set("--data", values.dataset)
    load_sequences.cache_clear()
    data = load_sequences(source)
    values.set_default("models", STRIP if data.has_images else "score")
    values.set_default("recipe", "long")
    models = [check_choice("model", name, ORDER_MODELS) for name in cli.names(values, "models")]
    if STRIP in models and not data.has_images:
        raise UserError(f"{STRIP} reads images, and these are vectors; use --models=score")
    print(data.describe())
    cells = grid(
        dataset=cli.names(values, "dataset"),
        recipe=[
            check_choice("recipe", name, ORDER_RECIPES) for name in cli.names(values, "recipe")
        ],
        model=models,
        seed=cli.integers(values, "seeds", 0),
    )
    return OrderSorting(source, data.fingerprint(), _changes(values), 0), cells


def _changes(values: flags.FlagValues) -> dict[str, Any]:
    return {name: values[name].value for name in _RECIPE_FLAGS if values[name].present}


def from_flags(values: flags.FlagValues) -> tuple[Experiment, list[Cell]]:
    """Checks the flags, and returns the experiment and its cells."""
    source, changes = _source(values), _changes(values)
    if source.data and has_orders(source.data):
        return _on_sequences(values, source)
    for name, default in DEFAULTS[values.benchmark].items():
        values.set_default(name, default)
    if values["rule"].present:
        check_choice("rule", values.rule, RULES)
    lengths = cli.integers(values, "test_lengths", 1, _MAX_LENGTH)
    four_digits = values.benchmark == "four_digits"
    recipes, models = (FOUR_DIGIT_RECIPES, RANKERS) if four_digits else (CLASS_RECIPES, MODELS)
    axes: dict[str, Sequence[Any]] = {
        "dataset": cli.names(values, "dataset"),
        "recipe": [check_choice("recipe", name, recipes) for name in cli.names(values, "recipe")],
        "model": [check_choice("model", name, models) for name in cli.names(values, "models")],
    }
    seeds = cli.integers(values, "seeds", 0)
    if four_digits:
        if SYMBOLS in axes["dataset"] or values.load:
            raise UserError("four_digits trains on digit images: give --data_dir, and no --load")
        config = (source, _fingerprint(axes["dataset"], source), changes, values.test_items)
        if not all(_has_digits(images.load(name, source)) for name in axes["dataset"]):
            raise UserError("four_digits needs images with labels from 0 to 9")
        return FourDigits(*config), _grid(values, **axes, length=lengths, seed=seeds)
    cells, saved = (
        _saved_models(values, source) if values.load else (_grid(values, **axes, seed=seeds), None)
    )
    fingerprint = _fingerprint([cell["dataset"] for cell in cells], source)
    settings = (source, fingerprint, changes, values.test_items, tuple(lengths), saved)
    return ClassSorting(*settings, names_recipe=bool(values["recipe"].present)), cells
