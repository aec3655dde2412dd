"""Scores `find_symmetries` against the true function, on points, graphs and grids.

python -m benchmarks.symmetries --part=aside --seeds=0,1,2 --workers=2

A candidate counts as true if the function agrees with it on 400 changes of other examples.
"""

import itertools
import time
from collections.abc import Sequence
from typing import Any

import jax
import numpy as np
from absl import flags
from tabulate import tabulate

from benchmarks.array_tasks import ASIDE, DEVELOPED
from benchmarks.scoring import in_parallel
from experiments import cli
from parametric_aug import find_symmetries
from parametric_aug.symmetries.checks import as_examples
from parametric_aug.symmetries.examples import Example, without_padding
from parametric_aug.symmetries.questions import Question, agrees

_EXAMPLES = 100


def _measure(case: tuple[str, int]) -> dict[str, Any]:
    name, seed = case
    task, key = (DEVELOPED | ASIDE)[name], jax.random.key(seed)
    kinds: dict[str, Any] = {"inputs": task.inputs, "outputs": task.outputs}
    x, y = task.examples(seed, _EXAMPLES)
    start = time.process_time()
    found = find_symmetries(key, x, y, **kinds)
    seconds = time.process_time() - start
    others = task.examples([seed, 1], _EXAMPLES)
    true = set(find_symmetries(key, *others, function=task.function, **kinds).names)
    batch = as_examples(x * 5, y * 5, **kinds)
    new = Example(*jax.device_get(jax.jit(found.apply)(key, *batch)))
    made = (Question(*without_padding(new.take(row), found.space)) for row in range(len(new.x)))
    right = [agrees(task.function(one.input), one, found.space) for one in made]
    answered = found
    for candidate in found.changes:
        answered = answered.answer(candidate, list(map(task.function, found.questions(candidate))))
    return {
        "task": name,
        "seed": seed,
        "true": len(true),
        "found": len(true & set(found.names)),
        "false": len(set(found.names) - true),
        "labels right": np.mean(right),
        "wrong after asking": len(true ^ set(answered.names)),
        "seconds": seconds,
        "mistakes": " ".join(
            f"{'-' if n in true else '+'}{n}" for n in sorted(true ^ set(found.names))
        ),
    }


def _command(values: flags.FlagValues) -> int:
    names = values.tasks or {"developed": DEVELOPED, "aside": ASIDE}[values.part]
    cases = list(itertools.product(names, cli.integers(values, "seeds", 0)))
    rows = in_parallel(_measure, cases, values.workers)
    total: dict[str, Any] = {"task": "all"}
    for name in ("true", "found", "false", "wrong after asking"):
        total[name] = sum(row[name] for row in rows)
    for name in ("labels right", "seconds"):
        total[name] = np.mean([row[name] for row in rows])
    print(tabulate([*rows, total], "keys", "github", floatfmt=".3f"))
    return 0


def _define_flags(values: flags.FlagValues) -> None:
    on: dict[str, Any] = {"flag_values": values}
    flags.DEFINE_enum("part", "developed", ["developed", "aside"], "Which tasks.", **on)
    flags.DEFINE_list("tasks", None, "The names of some tasks, in place of --part.", **on)
    flags.DEFINE_list("seeds", "0", "Seeds from 100 up are for development.", **on)
    flags.DEFINE_integer("workers", 1, "How many processes.", 1, **on)


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs the command line, and returns its exit status."""
    return cli.run(__doc__, _define_flags, _command, arguments)


if __name__ == "__main__":
    cli.start(main)
