"""Compares augmenters on a list function, from a few examples of each length.

python -m experiments.fewshot --task=triangle
python -m experiments.fewshot --examples=mine.csv
"""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from absl import flags

from experiments import cli
from experiments.augment import check_assumptions, define_shared_flags
from experiments.errors import UserError, check_choice
from experiments.fewshot_runs import FewShot, UserData, find_learner
from experiments.reader import read_examples
from experiments.reporting.summaries import summarize
from experiments.runner import options
from experiments.runner.sweep import grid, run_sweep
from parametric_aug import AUGMENTERS, LEARNERS, TASKS
from parametric_aug.augmenters import ORACLE

_MAX_SHOTS = 10_000
_AUGMENTER_NAMES = [*AUGMENTERS, ORACLE]


def _define_flags(values: flags.FlagValues) -> None:
    on: dict[str, Any] = {"flag_values": values}
    for name, default, text in [
        ("task", None, f"all, or some of {', '.join(TASKS)}."),
        (
            "augmenters",
            "none,random,per_task,per_sequence,laws",
            f"From {', '.join(_AUGMENTER_NAMES)}.",
        ),
        ("learners", "lstm", f"From {', '.join(LEARNERS)}, or module:factory for your own."),
        ("shots", "10", "Examples of each length. With --examples, all of them by default."),
        ("seeds", "0", "Each draws its own examples and initial weights."),
    ]:
        flags.DEFINE_list(name, default, text, **on)
    flags.DEFINE_string("examples", None, "Your own examples, in place of --task.", **on)
    flags.DEFINE_string("test_examples", None, "Examples to score on.", **on)
    flags.DEFINE_float("holdout", 0.2, "The share to score on, without --test_examples.", **on)
    flags.DEFINE_integer("steps", FewShot.steps, "Training steps.", 1, cli.MAX_INT, **on)
    flags.DEFINE_integer(
        "batch_size", FewShot.batch_size, "Examples in a step.", lower_bound=1, **on
    )
    define_shared_flags(values)
    options.define_flags(values)


def _user_data(values: flags.FlagValues) -> UserData:
    given = read_examples(values.examples)
    check_assumptions(values.assume, given.pairs, f"{values.examples}: ", given.lines)
    if not values.test_examples:
        if not 0 < values.holdout < 1:
            raise UserError(f"--holdout is a share between 0 and 1, not {values.holdout}")
        if len(given.pairs) < 2:
            raise UserError(f"{values.examples} has one example; add more, or give --test_examples")
        return UserData(given.pairs, None, values.holdout)
    test, outputs = read_examples(values.test_examples), dict(given.pairs)
    for (x, y), line in zip(*test, strict=True):
        if outputs.get(x, y) != y:
            raise UserError(
                f"{values.test_examples}, line {line}: input {list(x)} has output {list(y)} here "
                f"and {list(outputs[x])} in {values.examples}"
            )
    return UserData(given.pairs, test.pairs, values.holdout)


def _command(values: flags.FlagValues) -> int:
    how = options.from_flags(values)
    if (values.task is None) == (values.examples is None):
        raise UserError(f"give either --examples=FILE or --task, from all, {', '.join(TASKS)}")
    augmenters = [
        check_choice("augmenter", n, _AUGMENTER_NAMES) for n in cli.names(values, "augmenters")
    ]
    learners = cli.names(values, "learners")
    for name in learners:
        find_learner(name)
    if values.assume and "laws" not in augmenters:
        raise UserError("--assume needs laws among the --augmenters")
    shots: Sequence[int | None] = cli.integers(values, "shots", 1, _MAX_SHOTS)
    if values.examples is not None:
        if ORACLE in augmenters:
            raise UserError(f"{ORACLE} needs the true function, so it works with --task only")
        tasks, user_data = [Path(values.examples).stem], _user_data(values)
        shots = shots if values["shots"].present else [None]
    else:
        if values.test_examples or values["holdout"].present:
            raise UserError("--test_examples and --holdout go with --examples, not with --task")
        tasks = [check_choice("task", name, ["all", *TASKS]) for name in cli.names(values, "task")]
        tasks, user_data = list(TASKS) if "all" in tasks else tasks, None
    seeds = cli.integers(values, "seeds", 0)
    cells = grid(task=tasks, shots=shots, augmenter=augmenters, learner=learners, seed=seeds)
    settings = (values.steps, values.batch_size, values.per_length, values.fill_lengths)
    experiment = FewShot(*settings, tuple(values.assume), user_data)
    for cell in cells:
        if values.assume and cell["augmenter"] == "laws" and not user_data:
            check_assumptions(values.assume, experiment.split(cell).train, f"{cell['task']}: ")
    return run_sweep(experiment, cells, how, summarize)


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs the command line, and returns its exit status."""
    return cli.run(__doc__, _define_flags, _command, arguments)


if __name__ == "__main__":
    sys.exit(main())
