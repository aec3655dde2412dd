"""Turns the flags of `experiments.fewshot` into an experiment and its grid."""

import importlib.util
import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from absl import flags

from experiments import augmenter_flags, cli
from experiments.augmenter_flags import check_assumptions
from experiments.choosing import say_how_read
from experiments.errors import UserError
from experiments.fewshot import parts
from experiments.fewshot.arrays import planning as on_arrays
from experiments.fewshot.arrays.flags import OWN_FLAGS
from experiments.fewshot.examples import UserData
from experiments.fewshot.experiment import FewShot
from experiments.fewshot.own_code import is_own
from experiments.fewshot.parts import OWN, THEORY
from experiments.fewshot.spelling import Spelling, spell
from experiments.io.reading import flags as file_flags
from experiments.io.reading.examples import (
    ExampleFile,
    distinct_examples,
    read_by_form,
    read_source,
    warn_of,
)
from experiments.io.reading.formats import FORMATS, stem
from experiments.io.reading.opening import for_inputs
from experiments.io.reading.parsing import MAX_LENGTHS, ParsedFile
from experiments.io.reading.rows import Options
from experiments.io.reading.unlabelled import check_spelled_alike
from experiments.io.storage.paths import local_path
from experiments.runner.interface import Experiment
from experiments.runner.names import Cell
from experiments.runner.sweep import grid
from parametric_aug import TASKS
from parametric_aug.augmenters import ORACLE
from parametric_aug.examples import Pair, shown
from parametric_aug.values.frozen import frozen

_MAX_SHOTS, _PROBES = 10_000, 25
_LONGEST = {
    "train_lengths": MAX_LENGTHS["input"],
    "augment_lengths": MAX_LENGTHS["input"],
    "test_lengths": 1024,
}
_FOR_TASKS = ("vocab_size", "train_lengths", "test_lengths")
_SAME_AS_FIELDS = (
    *("steps", "batch_size", "per_length", "fill_lengths", "vocab_size", "uniform_inputs"),
    *("trust_labels", "save_learners", "save_predictions", "tensorboard", "traces", "stream"),
)


def _lengths(values: flags.FlagValues, flag: str) -> tuple[int, ...] | None:
    return None if values[flag].value is None else cli.lengths(values, flag, _LONGEST[flag])


def _check_agreement(given: ExampleFile, test: ParsedFile) -> None:
    """Refuses an input that has one output in training and another in the test file."""
    outputs = dict(frozen(given.pairs))
    clashes = [
        r for r in test.rows if not test.same_output(outputs.get(r.input, r.output), r.output)
    ]
    if not clashes:
        return
    line, x, y = clashes[0]
    problem = (
        f"{test.paths[0]}, line {line}: input {shown(x)} has output {shown(y)} here "
        f"and {shown(outputs[x])} in --examples"
    )
    published = FORMATS[str(test.options.format)].published
    if (test.options.conflicts or ("majority" if published else "refuse")) == "refuse":
        raise UserError(f"{problem}; remove one, or give --conflicts=majority to keep both")
    logging.getLogger(__name__).warning("%s. Such rows: %d. All are kept.", problem, len(clashes))


def _user_data(values: flags.FlagValues) -> UserData:
    reading = Options(**file_flags.from_flags(values))
    source = read_by_form(path := local_path(values.examples, "examples"), reading)
    if source.is_text:
        augmenter_flags.check_tokens(source, "a learner")
    if flag := augmenter_flags.flag_for_tokens(values):
        augmenter_flags.check_tokens(source, flag)
    say_how_read(path, source)
    warn_of(path, source.notes)
    given, reading = distinct_examples(source), source.alike(reading)
    spelling = reading.kinds and Spelling(reading.kinds)

    def as_tokens(pairs: tuple[Pair, ...]) -> tuple[Pair, ...]:
        return tuple(spelling.spelled(pairs)) if spelling else pairs

    check_assumptions(
        values.assume, given.pairs, f"{values.examples}: ", given.lines, values.trust_labels
    )
    inputs = None
    if values.inputs:
        path = local_path(values.inputs, "inputs")
        rows = read_source(path, for_inputs(path, reading)).rows
        if spelling:
            inputs = tuple(spell(spelling.kinds.input, row.input) for row in rows)
        else:
            check_spelled_alike(path, rows, given.pairs)
            inputs = tuple(row.input for row in rows)
    if not values.test_examples:
        if not 0 < values.holdout < 1:
            raise UserError(f"--holdout is a share between 0 and 1, not {values.holdout}")
        if len(given.pairs) < 2:
            raise UserError(f"{values.examples} has one example; add more, or give --test_examples")
        return UserData(as_tokens(given.pairs), None, values.holdout, inputs, spelling)
    test = read_source(local_path(values.test_examples, "test_examples"), reading)
    _check_agreement(given, test)
    sets = as_tokens(given.pairs), as_tokens(distinct_examples(test).pairs)
    return UserData(*sets, values.holdout, inputs, spelling)


def _refuse_unused(values: flags.FlagValues, names: Sequence[str], needs: str, has: str) -> None:
    for name in names:
        if values[name].present and values[name].value != "":
            raise UserError(f"--{name} goes with --{needs}, not with --{has}")


def _check_task(experiment: FewShot, cell: Cell) -> None:
    """Runs a user's function on one cell's inputs, so that a fault in it shows at once."""
    train, _, function = experiment.split(cell)
    assert function is not None
    for x, y in train:
        if (again := tuple(function(list(x)) or ())) != y:
            raise UserError(
                f"the task {cell['task']} gave {list(y)} and then {list(again)} for the input "
                f"{list(x)}; its output must depend on its input alone"
            )
    if not (task := experiment.typed_task(cell)):
        return
    if experiment.assume or experiment.uniform_inputs:
        raise UserError(
            f"the task {task.name} takes typed values, and --assume and --uniform_inputs work on "
            "lists of tokens; leave them out"
        )
    if failures := task.failures(experiment.train_lengths, _PROBES, experiment.vocab_size):
        logging.getLogger(__name__).warning(
            "the task %s raises an error on %.0f%% of its inputs, such as %s; others are drawn in "
            "their place",
            task.name,
            100 * len(failures) / (_PROBES * len(experiment.train_lengths)),
            shown(failures[0]),
        )


def _methods(values: flags.FlagValues) -> tuple[list[str], list[str]]:
    """Returns the names of the augmenters and of the learners, having found each."""
    augmenters, learners = cli.names(values, "augmenters"), cli.names(values, "learners")
    for name in augmenters:
        parts.find_augmenter(name)
    for name in learners:
        if name != THEORY:
            parts.find_learner(name)
    has_laws = any(map(parts.takes_assumptions, augmenters))
    for name in augmenter_flags.THEORY_FLAGS:
        if values[name].value and not (has_laws or THEORY in learners):
            raise UserError(f"--{name} needs laws among the --augmenters, or theory as a learner")
    has_candidates = bool(augmenter_flags.theory_options(values)["candidates"])
    if has_candidates and not (any(map(parts.takes_candidates, augmenters)) or THEORY in learners):
        raise UserError("--candidates needs laws among the --augmenters, or theory as a learner")
    for name in ("inputs", "stream"):
        if values[name].value and not has_laws:
            raise UserError(f"--{name} needs laws among the --augmenters")
    for name in ("traces", "stream"):
        if values[name].value and learners == [THEORY]:
            raise UserError(f"--{name} is for networks, and the learner {THEORY} trains none")
    for name in ("traces", "inputs"):
        if values[name].value and values.stream:
            raise UserError(f"--stream draws plain examples on the device, so it has no --{name}")
    return augmenters, learners


def from_flags(values: flags.FlagValues) -> tuple[Experiment, list[Cell]]:
    """Checks the flags, and returns the experiment and its cells."""
    if (values.task is None) == (values.examples is None):
        raise UserError(
            f"give either --examples=FILE or --task, from all, {', '.join(TASKS)}, {OWN}"
        )
    if on_arrays.is_about_arrays(values):
        return on_arrays.from_flags(values)
    if unused := [name for name in OWN_FLAGS if values[name].value]:
        raise UserError(f"--{unused[0]} goes with a task on arrays, or with an .npz file")
    if values.tensorboard and not importlib.util.find_spec("tensorboardX"):
        raise UserError("--tensorboard needs tensorboardX, which the extra [tensorboard] installs")
    augmenters, learners = _methods(values)
    shots: Sequence[int | None] = cli.integers(values, "shots", 1, _MAX_SHOTS)
    fields: dict[str, Any] = {name: _lengths(values, name) for name in _LONGEST}
    fields |= {name: values[name].value for name in _SAME_AS_FIELDS}
    if values.examples is not None:
        if ORACLE in augmenters:
            raise UserError(f"{ORACLE} needs the true function, so it works with --task only")
        _refuse_unused(values, _FOR_TASKS, "task", "examples")
        name = stem(Path(values.examples))
        tasks = [f"{name}, {values.task_name}" if values.task_name else name]
        fields["user_data"] = _user_data(values)
        shots = shots if values["shots"].present else [None]
    else:
        reading = ["task_name" if key == "task" else key for key in file_flags.from_flags(values)]
        _refuse_unused(values, ["test_examples", "holdout", "inputs", *reading], "examples", "task")
        named = cli.names(values, "task")
        tasks = list(dict.fromkeys([*TASKS, *named] if "all" in named else named))
        tasks = [name for name in tasks if name != "all" and parts.find_task(name)]
    seeds = cli.integers(values, "seeds", 0)
    experiment = FewShot(assume=tuple(values.assume), candidates=tuple(values.candidates), **fields)
    for cell in grid(task=tasks, shots=shots, seed=seeds) if values.task else ():
        if is_own(cell["task"]) and (cell["shots"], cell["seed"]) == (shots[0], seeds[0]):
            _check_task(experiment, cell)
        if values.assume:
            check_assumptions(values.assume, experiment.split(cell).train, f"{cell['task']}: ")
    for name in ("traces", "stream"):
        if fields[name] and any(experiment.is_typed({"task": task}) for task in tasks):
            raise UserError(f"--{name} works on lists of tokens, and these are typed values")
    cells = grid(task=tasks, shots=shots, augmenter=augmenters, learner=learners, seed=seeds)
    return experiment, cells
