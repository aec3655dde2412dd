"""Scores the search for programs at several budgets, and without its learned order or restarts.

python -m benchmarks.budgets --sets=functions.json,arguments.json --budgets=0.1,1 --workers=2
python -m benchmarks.budgets --sets=arguments.json --without=nothing,restarts,both --workers=2

It uses the third of each file that is set aside.
"""

import contextlib
import functools
import itertools
import math
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from unittest import mock

from absl import flags
from tabulate import tabulate

from benchmarks.scoring import Outcome, Problem, attempt, figures, in_parallel
from benchmarks.tasks import tasks
from experiments import cli
from parametric_aug.proposers import programs
from parametric_aug.theory.inference import DEFAULT_BUDGET

_NO_ORDER: dict[str, Any] = {"predicted_emphasis": lambda *_: {}}
_NO_RESTARTS: dict[str, Any] = {"_PATIENCE": math.inf}
_PATCHES = {
    "nothing": {},
    "order": _NO_ORDER,
    "restarts": _NO_RESTARTS,
    "both": _NO_ORDER | _NO_RESTARTS,
}


def _attempt(without: str, budget: int, problem: Problem) -> Outcome:
    patches = _PATCHES[without]
    with mock.patch.multiple(programs, **patches) if patches else contextlib.nullcontext():
        return attempt(problem, budget=budget)


def _command(values: flags.FlagValues) -> int:
    rows = []
    for name, times, without in itertools.product(values.sets, values.budgets, values.without):
        problems = list(tasks(name, "aside").values())[:: values.every]
        solver = functools.partial(_attempt, without, round(float(times) * DEFAULT_BUDGET))
        outcomes = in_parallel(solver, problems, values.workers)
        row = {"set": Path(name).name, "budget": times, "without": without, "tasks": len(problems)}
        solved = sum(all(outcome.right) for outcome in outcomes)
        rows.append(row | {"solved": solved} | figures(outcomes))
    print(tabulate(rows, "keys", "github", floatfmt=".3f"))
    return 0


def _define_flags(values: flags.FlagValues) -> None:
    on: dict[str, Any] = {"flag_values": values}
    flags.DEFINE_list("sets", "values", "Files of tasks, or a set of `benchmarks.tasks`.", **on)
    flags.DEFINE_list("budgets", "1", "Multiples of the default budget.", **on)
    flags.DEFINE_list("without", "nothing", f"Each of {', '.join(_PATCHES)} is a run.", **on)
    flags.DEFINE_integer("every", 1, "Use only one task in so many.", lower_bound=1, **on)
    flags.DEFINE_integer("workers", 1, "How many processes.", lower_bound=1, **on)
    flags.register_validator(
        "without", lambda names: set(names) <= set(_PATCHES), "has an unknown part", **on
    )


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs the command line, and returns its exit status."""
    return cli.run(__doc__, _define_flags, _command, arguments)


if __name__ == "__main__":
    sys.exit(main())
