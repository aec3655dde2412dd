"""Fits the confidence, judges it on each family of tasks left out in turn, and writes it.

python -m benchmarks.fit_confidence --data=FOLDER --workers=2

The folder has `list_functions`, `tasks`, `geoquery` and `slog`. `families.py` says what is used.
"""

import json
import sys
from collections.abc import Mapping, Sequence
from importlib import resources
from pathlib import Path
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from absl import flags
from scipy.optimize import minimize
from tabulate import tabulate

from benchmarks.families import families
from benchmarks.scoring import BIN_EDGES, SURE, Problem, in_parallel, is_right
from experiments import cli
from parametric_aug import infer
from parametric_aug.proposers.signs import Sign
from parametric_aug.theory.confidence.chance import LOWEST_SURE, Weights, chance, fitted_chance

_RIGHT_WHEN_SURE = 0.99

_RIDGE = 2e-6
"""The penalty on the squared weights, which keeps a rare sign's weight from growing without end."""


class Answers(NamedTuple):
    """Some answers: the sizes of their signs, whether each is right, and its weight in the fit."""

    sizes: np.ndarray
    right: np.ndarray
    weights: np.ndarray


def _joined(parts: Sequence[Answers]) -> Answers:
    return Answers(*map(np.concatenate, zip(*parts, strict=True)))


def answers_to(problem: Problem) -> Answers:
    """Returns the answers to a problem's tests, both with and without those tests as the pool.

    Equal rows are merged. The weights sum to the share of the tests that get an answer.
    """
    inputs, rows = [x for x, _ in problem.tests], [np.zeros((0, len(Sign) + 1))]
    try:
        alone = infer(problem.examples, alphabet=problem.alphabet)
        for theory in (alone, alone.with_pool(inputs)) if alone.beliefs else ():
            verdicts = theory._committee.verdicts(theory.kinds.take_inputs(inputs))
            sizes = theory._committee.sizes([verdict.doubts for verdict in verdicts])
            for (output, *_), (_, y), row in zip(verdicts, problem.tests, sizes, strict=True):
                rows += [np.append(row, is_right(output, y))[None]] * (output is not None)
    except (TypeError, ValueError) as error:  # A task that is refused has no answers.
        print("refused:", error, file=sys.stderr)
    distinct, counts = np.unique(np.concatenate(rows).round(3), axis=0, return_counts=True)
    return Answers(distinct[:, :-1], distinct[:, -1] > 0, counts / max(2 * len(inputs), 1))


def _weights(flat: Any) -> Weights:
    return Weights(flat[0], *flat[1:].reshape(2, len(Sign)))


@jax.jit
@jax.value_and_grad
def _loss(flat: jax.Array, answers: Answers) -> jax.Array:
    confidence = jnp.clip(fitted_chance(answers.sizes, _weights(flat)), 1e-5, 1 - 1e-5)
    surprise = -jnp.log(jnp.where(answers.right, confidence, 1 - confidence))
    return jnp.average(surprise, weights=answers.weights) + _RIDGE * (flat[1:] ** 2).sum()


def fit(answers: Answers) -> Weights:
    """Returns the weights of the greatest likelihood, with none below 0."""
    start = np.array([7.0, *[0.0] * len(Sign), *[1.0] * len(Sign)])

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        value, gradient = _loss(flat, on_device)
        return float(value), np.asarray(gradient, float)

    bounds = [(None, None), *[(0, None)] * (2 * len(Sign))]
    with jax.enable_x64(True):
        on_device = jax.device_put(answers)
        return _weights(minimize(loss, start, jac=True, bounds=bounds, tol=1e-8).x)


def threshold(confidence: np.ndarray, answers: Answers) -> float:
    """Returns the least confidence, to two places, from which enough answers are right."""
    for least in np.arange(50, 100) / 100:
        sure = confidence >= least
        if np.average(answers.right[sure], weights=answers.weights[sure]) >= _RIGHT_WHEN_SURE:
            return float(least)
    raise ValueError("no confidence is high enough to be sure")


def _figures(confidence: np.ndarray, answers: Answers, sure: float) -> dict[str, float]:
    right, weights = answers.right, answers.weights / answers.weights.sum()
    gaps = np.bincount(np.digitize(confidence, BIN_EDGES), weights * (confidence - right))
    row = {"right": weights @ right, "calibration error": abs(gaps).sum()}
    for least in dict.fromkeys((SURE, sure)):
        chosen = weights * (confidence >= least)
        row |= {f"from {least}": chosen.sum(), f"right from {least}": chosen @ right / chosen.sum()}
    return row


def judged(found: Mapping[str, Answers]) -> tuple[float, list[dict[str, Any]]]:
    """Returns the threshold for being sure, and each family's figures under a fit to the others."""
    confidences = {
        name: chance(answers.sizes, fit(_joined([found[n] for n in found if n != name])))
        for name, answers in found.items()
    }
    sure = threshold(np.concatenate(list(confidences.values())), _joined(list(found.values())))
    sure = max(sure, LOWEST_SURE)
    return sure, [{"left out": n} | _figures(confidences[n], found[n], sure) for n in found]


def family_answers(problems: Sequence[Problem], workers: int) -> Answers:
    """Returns the answers to some problems. Each problem counts once, however many tests it has."""
    return _joined(in_parallel(answers_to, problems, workers))


def as_json(weights: Weights, sure: float) -> str:
    """Returns the file that `chance.py` reads, with a line for each sign's hazard and slope."""
    pairs = np.stack([weights.hazards, weights.slopes], axis=1).round(3).tolist()
    signs = ",\n".join(f'  "{sign.name}": {json.dumps(pairs[sign])}' for sign in Sign)
    return f'{{\n "sure": {sure},\n "bias": {weights.bias:.3f},\n "signs": {{\n{signs}\n }}\n}}\n'


def _command(values: flags.FlagValues) -> int:
    made = families(Path(values.data)).items()
    found = {name: family_answers(problems(), values.workers) for name, problems in made}
    sure, rows = judged(found)
    print(tabulate(rows, "keys", "github", floatfmt=".3f"))
    Path(values.out).write_text(as_json(fit(_joined(list(found.values()))), sure), "utf-8")
    return 0


def _define_flags(values: flags.FlagValues) -> None:
    on: dict[str, Any] = {"flag_values": values}
    fitted = str(resources.files("parametric_aug.theory.confidence") / "chance.json")
    flags.DEFINE_string("data", "data", "The folder of the data sets.", **on)
    flags.DEFINE_string("out", fitted, "Where to write the weights.", **on)
    flags.DEFINE_integer("workers", 1, "How many processes.", lower_bound=1, **on)


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs the command line, and returns its exit status."""
    return cli.run(__doc__, _define_flags, _command, arguments)


if __name__ == "__main__":
    sys.exit(main())
