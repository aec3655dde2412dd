"""Fits the rates of `theory/doubts.py` by maximum likelihood, and writes them there.

python -m benchmarks.fit_doubts --workers=2

It uses random functions, rare branches and exercises, all with seeds that are kept for tuning.
"""

import json
import math
import sys
from collections.abc import Sequence
from dataclasses import replace
from importlib import resources
from pathlib import Path
from typing import Any

import numpy as np
from absl import flags
from scipy.optimize import minimize

from benchmarks.calibration import random_problem
from benchmarks.exercises import exercises, rare_branches
from benchmarks.fit_prior import TUNING_SEED
from benchmarks.scoring import Problem, in_parallel, part_of
from experiments import cli
from parametric_aug import infer
from parametric_aug.proposers.hypothesis import Fit
from parametric_aug.proposers.program import Program
from parametric_aug.synthesis.prior import Prior
from parametric_aug.theory import LISTS
from parametric_aug.theory.doubts import BEYOND, FITTED_RATES, RATES, Doubts
from parametric_aug.theory.posterior import with_exceptions
from parametric_aug.values.noise import Dataset


def _answers(problem: Problem) -> list[list[float]]:
    """Returns a row for each answer: its weight, whether it is right, its confidence, and sizes.

    The confidence is what it would be if the fitted rates were 0.
    """
    theory = infer(problem.examples, alphabet=problem.alphabet)
    if not theory.beliefs or not isinstance(best := theory.beliefs[0].hypothesis, Program):
        return []
    data, longest = Dataset(theory.pairs, theory.alphabet), max(len(x) for x, _ in theory.pairs)
    fit = Fit(best, Prior(LISTS, data).cost(best.term))
    sizes = Doubts(data, with_exceptions(data, [fit])[0], not theory.exhausted).sizes
    fixed = sum(RATES[name] * sizes[name] for name in sizes if name not in (*FITTED_RATES, *BEYOND))
    beliefs = [
        belief._replace(trust=math.exp(-fixed), factors={**belief.factors, "longer": 1.0})
        for belief in theory.beliefs
    ]
    guesses, rows = replace(theory, beliefs=beliefs).predict_all(x for x, _ in problem.tests), []
    for (x, y), (output, confidence) in zip(problem.tests, guesses, strict=True):
        own = [sizes[name] * (name not in BEYOND or len(x) > longest) for name in FITTED_RATES]
        if output is not None:
            rows.append([1 / len(problem.tests), output == tuple(y), confidence, *own])
    return rows


def _command(values: flags.FlagValues) -> int:
    problems = [
        *map(random_problem, range(TUNING_SEED, TUNING_SEED + values.functions)),
        *rare_branches(TUNING_SEED).values(),
        *part_of(exercises(4, TUNING_SEED), "developed").values(),
    ]
    rows = np.array(
        [row for part in in_parallel(_answers, problems, values.workers) for row in part]
    )
    (weights, right, undoubted), sizes = rows[:, :3].T, rows[:, 3:]

    def loss(rates: np.ndarray) -> float:
        confidence = np.clip(undoubted * np.exp(-sizes @ rates), 1e-4, 1 - 1e-4)
        return -np.average(np.log(np.where(right, confidence, 1 - confidence)), weights=weights)

    result = minimize(loss, np.full(len(FITTED_RATES), 0.1), bounds=[(0, None)] * len(FITTED_RATES))
    text = json.dumps(dict(zip(FITTED_RATES, result.x.round(2).tolist(), strict=True)), indent=1)
    Path(values.out).write_text(text + "\n", encoding="utf-8")
    print(f"{text}\nlog loss on {len(problems)} problems: {result.fun:.3f}")
    return 0


def _define_flags(values: flags.FlagValues) -> None:
    on: dict[str, Any] = {"flag_values": values}
    rates = str(resources.files("parametric_aug.theory") / "doubts.json")
    flags.DEFINE_integer("functions", 200, "How many random functions.", lower_bound=1, **on)
    flags.DEFINE_string("out", rates, "Where to write the rates.", **on)
    flags.DEFINE_integer("workers", 1, "How many processes.", lower_bound=1, **on)


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs the command line, and returns its exit status."""
    return cli.run(__doc__, _define_flags, _command, arguments)


if __name__ == "__main__":
    sys.exit(main())
