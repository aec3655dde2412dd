"""Prints, for each primitive of `LISTS`, up to three tasks that need it.

python -m benchmarks.ablation --folder=LIST_FUNCTIONS --workers=2

A task needs a primitive if, without it, no program that passes its tests is found ("lost"), or the
best one costs at least 4 bits more and so is at least 16 times less likely.
"""

import functools
import sys
from collections.abc import Sequence
from typing import Any

from absl import flags
from tabulate import tabulate

from benchmarks.exercises import exercises
from benchmarks.fit_prior import TUNING_SEED, Solved, developed_problems, solve
from benchmarks.scoring import Problem, in_parallel
from experiments import cli
from parametric_aug.synthesis.prior import Prior
from parametric_aug.theory import LISTS

_NEEDED, _MOST_TRIED, _DEARER_BITS = 3, 12, 4.0


def _tasks_that_need(users: dict[str, tuple[Problem, Solved]], name: str) -> list[str]:
    needing = []
    using = [
        (task, problem, term)
        for task, (problem, (term, _)) in users.items()
        if any(part.primitive is LISTS[name] for part in term.parts())
    ]
    for task, problem, term in using[:_MOST_TRIED]:
        if not (other := solve(problem, LISTS.without(name))):
            needing.append(f"{task} (lost)")
        elif (
            extra := (prior := Prior(LISTS, other[1])).cost(other[0]) - prior.cost(term)
        ) >= _DEARER_BITS:
            needing.append(f"{task} (+{extra:.0f})")
        if len(needing) == _NEEDED:
            break
    return needing


def _command(values: flags.FlagValues) -> int:
    tasks = exercises(seed=TUNING_SEED) | developed_problems(values.folder)
    found = in_parallel(functools.partial(solve, dsl=LISTS), list(tasks.values()), values.workers)
    users = {
        task: (tasks[task], solved) for task, solved in zip(tasks, found, strict=True) if solved
    }
    names = values.primitives or LISTS.names
    needs = in_parallel(functools.partial(_tasks_that_need, users), names, values.workers)
    rows = [(name, len(tasks), ", ".join(tasks)) for name, tasks in zip(names, needs, strict=True)]
    print(tabulate(rows, ("primitive", "tasks", "that need it"), "github"))
    return 0


def _define_flags(values: flags.FlagValues) -> None:
    on: dict[str, Any] = {"flag_values": values}
    flags.DEFINE_string("folder", None, "The list functions of Rule et al., one file each.", **on)
    flags.DEFINE_list("primitives", "", "Those to test, if not all.", **on)
    flags.DEFINE_integer("workers", 1, "How many processes.", lower_bound=1, **on)


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs the command line, and returns its exit status."""
    return cli.run(__doc__, _define_flags, _command, arguments)


if __name__ == "__main__":
    sys.exit(main())
