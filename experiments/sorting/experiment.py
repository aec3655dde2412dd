"""What the experiment on classes and the four-digit benchmark share."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from experiments.io.reading.items.images import Source
from experiments.runner.interface import Experiment
from experiments.runner.names import digest
from experiments.sorting.recipes import Recipe

_FIRST_RECIPES = ("improved", "paper", "short", "published")
"""The recipes that name a default folder. Later ones are left out, so that its name stays."""


def deal(rng: np.random.Generator, available: int, shape: tuple[int, ...]) -> np.ndarray:
    """Returns random indices, using every one once before any is used twice."""
    count = int(np.prod(shape))
    rounds = [rng.permutation(available) for _ in range(-(-count // available))]
    return np.concatenate(rounds)[:count].reshape(shape)


@dataclass(frozen=True)
class SortingExperiment(Experiment):
    """What both sorting experiments need besides their grid.

    Attributes:
        source: where images come from.
        fingerprint: of the images, if there are any.
        changes: fields of the recipes that flags override.
        test_items: how many items each length is tested on.
    """

    source: Source
    fingerprint: str | None
    changes: dict[str, Any]
    test_items: int

    def shared_settings(self, recipes: dict[str, Recipe]) -> dict[str, Any]:
        """Returns the settings. The runner compares only the recipes that a folder's cells use."""
        return {
            "data_fingerprint": self.fingerprint,
            "holdout": self.source.holdout,
            "test_items": self.test_items,
        } | {
            f"{name}.{field}": value
            for name, recipe in recipes.items()
            for field, value in replace(recipe, **self.changes).settings().items()
        }

    def folder_name(self) -> str:
        """See `Experiment`."""
        naming = {
            key: value
            for key, value in self.settings().items()
            if "." not in key or key.partition(".")[0] in _FIRST_RECIPES
        }
        return f"{naming['experiment']}-{digest(naming)}"
