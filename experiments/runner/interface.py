"""What an experiment gives the runner."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeAlias

from experiments.runner.names import Cell, digest
from experiments.runner.revisions import Revisions

if TYPE_CHECKING:
    import jax

Row: TypeAlias = dict[str, Any]


class TrainerLike(Protocol):
    """The pure part of a training. Equal trainers share one compilation and may share a `vmap`.

    The state is a pytree with the attributes `params` and `loss`.
    """

    @property
    def steps(self) -> int: ...

    def init(self, key: "jax.Array", data: Any) -> Any:
        """Returns the state before the first step."""

    def step(self, state: Any, key: "jax.Array", step: "jax.Array", data: Any) -> Any:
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
        finish: evaluates the trained parameters. The runner adds `loss_curve` to its details.
    """

    trainer: TrainerLike
    key: "jax.Array"
    data: Any
    finish: Callable[[Any], Outcome]


class Experiment(ABC):
    """Everything about a sweep but its grid. A subclass is a frozen, picklable dataclass."""

    @abstractmethod
    def settings(self) -> dict[str, Any]:
        """Returns all that a result depends on besides its cell, with the key `experiment`.

        `experiments.runner.settings` says how to add a setting without invalidating folders.
        """

    @abstractmethod
    def blank_row(self, cell: Cell) -> Row:
        """Returns the row of a cell that has no result: every fixed key, measures as `None`."""

    @abstractmethod
    def prepare(self, cell: Cell, model_path: Path) -> Training | Outcome:
        """Returns the cell's training or, if it needs none, its outcome.

        A model that the cell keeps goes to `model_path`.
        """

    def revisions(self, cell: Cell) -> Revisions:
        """Returns the revision of each part of the cell's method. It must be quick."""
        return {}

    def continuing(
        self, cells: Sequence[Cell], stored: dict[str, Any]
    ) -> tuple["Experiment", Sequence[Cell]]:
        """Returns what to run in a folder that has the `stored` settings and cells already.

        Override it if a default has changed, so that the same command finishes the same sweep.
        """
        return self, cells

    def check_record(self, cell: Cell, record: dict[str, Any]) -> None:  # noqa: B027
        """Raises a `UserError` if a stored cell must not share a folder with new ones.

        The runner calls it on every record of the folder before it runs anything.
        """

    def export(self, record: dict[str, Any], folder: Path, model_path: Path) -> None:  # noqa: B027
        """Writes further files about a cell that has a result into the sweep's `folder`.

        The runner calls it for each cell of the command, also for those that were done before.
        """

    def folder_name(self) -> str:
        """Returns the sweep's folder under `runs/`, for when the user names none."""
        settings = self.settings()
        return f"{settings['experiment']}-{digest(settings)}"

    def group(self, cell: Cell) -> Hashable:
        """Returns a value that is equal for cells that can train under one `vmap`.

        Shards and jobs get whole groups. It is only a hint: the runner compares the real shapes.
        """
        return tuple(value for axis, value in cell.items() if axis != "seed")

    def prepare_many(
        self, cells: Sequence[Cell], model_paths: Sequence[Path]
    ) -> Sequence[Training | Outcome]:
        """Prepares cells of one group. Override it to batch their work on the device.

        If it raises, the runner calls `prepare` on each cell, so that only the bad ones fail.
        """
        return [self.prepare(*pair) for pair in zip(cells, model_paths, strict=True)]

    def is_host_bound(self, cell: Cell) -> bool:
        """Whether preparing the cell is slow work for the CPU, which `precompute` can do.

        The vmap backend runs `precompute` on such cells in other processes, and keeps each result
        until its cell ends. It then calls `prepare_from` in place of `prepare`.
        """
        return False

    def precompute(self, cell: Cell, model_path: Path) -> Outcome | dict[str, Any]:
        """Returns the slow part of a preparation as JSON values, or the outcome if that is all."""
        return {}

    def prepare_from(
        self, cell: Cell, model_path: Path, precomputed: dict[str, Any]
    ) -> Training | Outcome:
        """Returns what `prepare` would, given the result of `precompute`."""
        return self.prepare(cell, model_path)

    def finish_many(self, trainings: Sequence[Training], params: Sequence[Any]) -> list[Outcome]:
        """Evaluates cells that trained under one `vmap`. Override it to batch their scoring.

        If it raises, the runner calls each training's `finish`.
        """
        return [training.finish(p) for training, p in zip(trainings, params, strict=True)]
