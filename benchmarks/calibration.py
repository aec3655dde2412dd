"""Plots a theory's confidence against its accuracy, on random functions.

python -m benchmarks.calibration --figure=docs/figures/calibration.png
"""

import random
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np
from absl import flags
from matplotlib.figure import Figure
from tabulate import tabulate

from benchmarks.everyday import random_function
from benchmarks.scoring import Problem, attempt, figures, in_parallel, reliability
from experiments import cli

_TESTS = 50


def random_problem(seed: int) -> Problem:
    """Returns 3 to 16 examples of a random function. One time in four, one token is wrong."""
    rng = random.Random(seed)
    vocab_size, count = rng.choice([10, 20, 100]), rng.choice([3, 5, 8, 16])
    function = random_function(rng, vocab_size)
    inputs = [rng.choices(range(vocab_size), k=rng.randint(2, 9)) for _ in range(count + _TESTS)]
    pairs = [(x, function(x)) for x in inputs]
    if rng.random() < 0.25 and (y := pairs[0][1]):
        y[rng.randrange(len(y))] = rng.randrange(vocab_size)
    return Problem(pairs[:count], pairs[count:], range(vocab_size))


def _draw(rows: list[dict[str, Any]], path: str) -> None:
    figure = Figure((4.2, 4), layout="constrained")
    axes = figure.subplots()
    confidence, accuracy, answers = (
        np.array([row[key] for row in rows]) for key in ("confidence", "accuracy", "answers")
    )
    axes.plot([0, 1], [0, 1], color="0.7", linewidth=1, label="perfect calibration")
    axes.plot(confidence, accuracy, color="#0072B2", linewidth=1)
    sizes = 10 + 300 * answers / answers.sum()
    axes.scatter(confidence, accuracy, sizes, "#0072B2", clip_on=False, label="answers, by number")
    axes.set(xlim=(0, 1), ylim=(0, 1), xlabel="confidence", ylabel="share right", aspect=1)
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="upper left")
    figure.savefig(path, dpi=130)


def _command(values: flags.FlagValues) -> int:
    seeds = range(values.first_seed, values.first_seed + values.functions)
    outcomes = in_parallel(attempt, list(map(random_problem, seeds)), values.workers)
    rows = reliability(outcomes)
    print(tabulate(rows, "keys", "github", floatfmt=".3f"), end="\n\n")
    print(tabulate([figures(outcomes)], "keys", "github", floatfmt=".3f"))
    if values.figure:
        _draw(rows, values.figure)
    return 0


def _define_flags(values: flags.FlagValues) -> None:
    on: dict[str, Any] = {"flag_values": values}
    flags.DEFINE_integer("functions", 200, "How many functions.", lower_bound=1, **on)
    flags.DEFINE_integer("first_seed", 0, "Seeds from 1,000 up are for tuning.", **on)
    flags.DEFINE_integer("workers", 1, "How many processes.", lower_bound=1, **on)
    flags.DEFINE_string("figure", None, "Where to save the plot.", **on)


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs the command line, and returns its exit status."""
    return cli.run(__doc__, _define_flags, _command, arguments)


if __name__ == "__main__":
    sys.exit(main())
