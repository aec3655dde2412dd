"""Prints, for each primitive of a domain, the developed tasks that need it.

python -m benchmarks.ablation --folder=LIST_FUNCTIONS --workers=2
python -m benchmarks.ablation --domain=text --tasks=text.json --enough=1
python -m benchmarks.ablation --domain=runs --tasks=runs.json --primitives=flip,mirror --jointly
python -m benchmarks.ablation --domain=values --tasks=functions.json,arguments.json

A task needs a primitive if, without it, no program that passes its tests is found ("lost"), or the
best one costs at least 4 bits more and so is at least 16 times less likely.

For values, it tests the general vocabulary, and its tasks also include `snippets.py`.
"""

import functools
import itertools
import sys
from collections.abc import Sequence
from typing import Any, NamedTuple

from absl import flags
from tabulate import tabulate

from benchmarks.exercises import exercises
from benchmarks.fit_prior import TUNING_SEED, VALUES_BUDGET, developed_problems, prior_of, solve
from benchmarks.scoring import Problem, in_parallel
from benchmarks.snippets import snippet_problems
from benchmarks.tasks import tasks
from experiments import cli
from parametric_aug.domains.aggregates import AGGREGATES
from parametric_aug.domains.integers import INTEGERS
from parametric_aug.domains.letters import LETTERS
from parametric_aug.theory import LISTS, RUNS, TEXT, VALUES
from parametric_aug.theory.inference import DEFAULT_BUDGET

_DOMAINS = {"lists": LISTS, "text": TEXT, "runs": RUNS, "values": VALUES}

_VOCABULARY = [name for name in (INTEGERS | AGGREGATES | LETTERS).names if name not in TEXT.names]

_DEARER_BITS = 4.0
"""A program that costs this much more is 16 times less likely, so a wrong one can overtake it."""

_MOST_TRIED = 12
"""How many tasks are solved again without one primitive. It bounds the time for the common ones."""


class _Solved(NamedTuple):
    """A task, with the cost of its program in the whole domain and the primitives in it."""

    name: str
    problem: Problem
    bits: float
    primitives: frozenset[str]


def _solved(domain: str, task: tuple[str, Problem], without: Sequence[str] = ()) -> _Solved | None:
    """Solves a task. The program is priced in the whole domain, so that costs can be compared."""
    dsl, (name, problem) = _DOMAINS[domain], task
    budget = VALUES_BUDGET if dsl is VALUES else DEFAULT_BUDGET
    if not (found := solve(problem, dsl.without(*without) if without else dsl, budget)):
        return None
    term, data = found
    used = frozenset(part.primitive.name for part in term.parts() if part.primitive)
    return _Solved(name, problem, prior_of(dsl, data, term).cost(term), used)


def _harm(domain: str, names: Sequence[str], task: _Solved) -> str | None:
    """Says how a task suffers without some primitives, or returns `None` if it does not."""
    if not (other := _solved(domain, (task.name, task.problem), without=names)):
        return f"{task.name} (lost)"
    extra = other.bits - task.bits
    return f"{task.name} (+{extra:.0f})" if extra >= _DEARER_BITS else None


def _row(domain: str, solved: Sequence[_Solved], enough: int, names: Sequence[str]) -> tuple:
    """Returns some primitives, how many programs use one of them, and tasks that need them."""
    using = [task for task in solved if not task.primitives.isdisjoint(names)]
    harms = (_harm(domain, names, task) for task in using[: _MOST_TRIED * len(names)])
    return " ".join(names), len(using), ", ".join(itertools.islice(filter(None, harms), enough))


def _developed(values: flags.FlagValues) -> dict[str, Problem]:
    if values.domain == "lists":
        return exercises(seed=TUNING_SEED) | developed_problems(values.folder)
    sets = (tasks(name, "developed", TUNING_SEED) for name in (values.domain, *values.tasks))
    found = {name: problem for problems in sets for name, problem in problems.items()}
    return found | (snippet_problems() if values.domain == "values" else {})


def _command(values: flags.FlagValues) -> int:
    given = list(_developed(values).items())
    found = in_parallel(functools.partial(_solved, values.domain), given, values.workers)
    solved = [task for task in found if task]
    names = values.primitives or (
        _VOCABULARY if values.domain == "values" else _DOMAINS[values.domain].names
    )
    row = functools.partial(_row, values.domain, solved, values.enough)
    groups = [names] if values.jointly else [[name] for name in names]
    rows = in_parallel(row, groups, values.workers)
    print(tabulate(rows, ("primitive", "programs", "tasks that need it"), "github"))
    print(f"{len(solved)} of {len(given)} tasks solved")
    return 0


def _define_flags(values: flags.FlagValues) -> None:
    on: dict[str, Any] = {"flag_values": values}
    flags.DEFINE_enum("domain", "lists", list(_DOMAINS), "Whose primitives to remove.", **on)
    flags.DEFINE_list("tasks", "", "For all but lists, files of tasks besides ours.", **on)
    flags.DEFINE_string("folder", None, "The list functions of Rule et al., one file each.", **on)
    flags.DEFINE_list("primitives", "", "Those to test, if not all.", **on)
    flags.DEFINE_bool("jointly", False, "Remove them all at once, and not in turn.", **on)
    flags.DEFINE_integer("enough", 3, "How many tasks to look for.", lower_bound=1, **on)
    flags.DEFINE_integer("workers", 1, "How many processes.", lower_bound=1, **on)


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs the command line, and returns its exit status."""
    return cli.run(__doc__, _define_flags, _command, arguments)


if __name__ == "__main__":
    sys.exit(main())
