"""What an experiment gives the runner."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, Protocol, TypeAlias

import jax

Cell: TypeAlias = dict[str, Any]
"""One point of the grid, such as `{"task": "sort", "seed": 0, ...}`."""

Row: TypeAlias = dict[str, Any]


class Trainer(Protocol):
    """The pure part of a training. Equal trainers share one compilation and may share a `vmap`.

    The state is a pytree with the attributes `params` and `loss`.
    """

    @property
    def steps(self) -> int: ...

    def init(self, key: jax.Array, data: Any) -> Any:
        """Returns the state before the first step."""

    def step(self, state: Any, key: jax.Array, step: jax.Array, data: Any) -> Any:
        """Returns the next state. `key` is the same at every step."""


class Outcome(NamedTuple):
    """A cell's result rows, and whatever else its figures need, as JSON values."""

    rows: list[Row]
    details: dict[str, Any]


class Training(NamedTuple):
    """A cell that is ready to train.

    Attributes:
        trainer: how to train.
        key: the cell's PRNG key.
        data: a pytree of arrays. Cells that hold the very same object share one copy of it.
        finish: evaluates the trained parameters.
    """

    trainer: Trainer
    key: jax.Array
    data: Any
    finish: Callable[[Any], Outcome]


class Experiment(Protocol):
    """A frozen, picklable description of everything but the grid."""

    def settings(self) -> dict[str, Any]:
        """Returns all that a result depends on besides its cell, with the key `experiment`."""

    def blank_row(self, cell: Cell) -> Row:
        """Returns the row of a cell that has no result: every fixed key, measures as `None`."""

    def prepare(self, cell: Cell, model_path: Path) -> Training:
        """Builds the cell's data. A trained model, if one is kept, goes to `model_path`."""
