"""Turns the flags of `experiments.fewshot` into an experiment on arrays, and its grid."""

from pathlib import Path

import jax
from absl import flags

from experiments import cli
from experiments.errors import UserError, check_choice
from experiments.fewshot.arrays.experiment import ArrayFewShot, FileData, find_task
from experiments.fewshot.arrays.flags import ALL, AUGMENTERS, OWN_FLAGS, SHOTS
from experiments.fewshot.own_code import is_own
from experiments.io.reading.items.array_examples import read_array_examples
from experiments.io.storage.paths import local_path
from experiments.runner import options, user_code
from experiments.runner.names import Cell
from experiments.runner.sweep import grid
from parametric_aug import find_symmetries
from parametric_aug.symmetries.tasks import ARRAY_TASKS, ArrayTask
from parametric_aug.symmetries.trial import LEAST_EXAMPLES

_MAX_SHOTS = 100_000
_SHARED = ("task", "examples", "augmenters", "shots", "seeds", "steps", "batch_size")
_FOR_FILES = ("test_examples", "holdout", "input_kind", "output_kind")


def _is_array_task(name: str) -> bool:
    if is_own(name):
        return isinstance(user_code.imported("task", name), ArrayTask)
    return name == ALL or name in ARRAY_TASKS


def is_about_arrays(values: flags.FlagValues) -> bool:
    """Whether the command names tasks on arrays, or an `.npz` file."""
    if values.examples is not None:
        return values.examples.lower().endswith(".npz")
    names = cli.names(values, "task")
    on_arrays = list(filter(_is_array_task, names))
    if on_arrays and (others := [name for name in names if name not in on_arrays]):
        raise UserError(
            f"{on_arrays[0]} is a task on arrays and {others[0]} is not; run them apart"
        )
    return bool(on_arrays)


def _refuse_other_flags(values: flags.FlagValues) -> None:
    options.define_flags(of_the_runner := flags.FlagValues())
    for name in values:
        if not values[name].present or name in of_the_runner:
            continue
        if name in _FOR_FILES and not values.examples:
            raise UserError(f"--{name} goes with --examples, not with --task")
        if name not in (*_SHARED, *_FOR_FILES, *OWN_FLAGS):
            raise UserError(f"--{name} is for lists and text, not for points, graphs or grids")


def _file_data(values: flags.FlagValues) -> FileData:
    kinds = values.input_kind, values.output_kind
    if not all(kinds):
        raise UserError(
            "an .npz file needs --input_kind (points, graph or grid) and --output_kind (label, "
            "pointer, edges, grid, class or scalar)"
        )
    train, test = read_array_examples(local_path(values.examples, "examples"), *kinds)
    if values.test_examples:
        if test is not None:
            raise UserError(f"{values.examples} has x_test already; leave out --test_examples")
        test, _ = read_array_examples(local_path(values.test_examples, "test_examples"), *kinds)
    if test is not None and values["holdout"].present:
        raise UserError("--holdout is for data with no test examples")
    if test is not None and kinds[0] == "points" and test.x.shape[2] != train.x.shape[2]:
        raise UserError("the points of the training and test examples differ in their dimensions")
    if not 0 < values.holdout < 1:
        raise UserError(f"--holdout is a share between 0 and 1, not {values.holdout}")
    return FileData(*kinds, train, test, values.holdout)


def _check_cell(experiment: ArrayFewShot, cell: Cell, searches: bool) -> None:
    """Raises what the cell would, before anything is trained."""
    train, _, space = experiment.split(cell)
    if searches and (count := len(train.distinct().x)) < LEAST_EXAMPLES:
        raise UserError(f"symmetries needs {LEAST_EXAMPLES} different examples, not {count}")
    known = [*experiment.known, *experiment.changes]
    with user_code.blamed(f"cannot use --known and --changes on {cell['task']}"):
        # With nothing left to test, this only checks its arguments.
        find_symmetries(
            jax.random.key(0), **experiment.arguments(train, space), known=known, only=()
        )


def from_flags(values: flags.FlagValues) -> tuple[ArrayFewShot, list[Cell]]:
    """Checks the flags, and returns the experiment and its cells."""
    _refuse_other_flags(values)
    data = _file_data(values) if values.examples else None
    augmenters = [name for name in AUGMENTERS if not (data and name == "oracle")]
    if values["augmenters"].present:
        augmenters = cli.names(values, "augmenters")
    for name in augmenters:
        if check_choice("augmenter", name, AUGMENTERS) == "oracle" and data:
            raise UserError("oracle needs the true function, so it works with --task only")
    shots: list[int | None] = [None if data else SHOTS]
    if values["shots"].present:
        shots = [*cli.integers(values, "shots", 1, _MAX_SHOTS)]
    if data:
        tasks = [Path(values.examples).stem]
    else:
        named = (ARRAY_TASKS if name == ALL else [name] for name in cli.names(values, "task"))
        tasks = list(dict.fromkeys(name for names in named for name in names if find_task(name)))
    seeds = cli.integers(values, "seeds", 0)
    experiment = ArrayFewShot(
        values.steps, values.batch_size, tuple(values.known), tuple(values.changes), data
    )
    for cell in grid(task=tasks, shots=shots, seed=seeds[:1]):
        _check_cell(experiment, cell, "symmetries" in augmenters)
    return experiment, grid(task=tasks, shots=shots, augmenter=augmenters, seed=seeds)
