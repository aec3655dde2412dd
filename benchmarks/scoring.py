"""Scores `infer` on problems that are split into examples and tests."""

import math
import multiprocessing
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import Any, NamedTuple, TypeVar

import numpy as np

from parametric_aug import infer
from parametric_aug.values.frozen import frozen

SURE = 0.9
"""The fixed threshold of the benchmarks, so that figures compare across fits of `theory.SURE`."""

BIN_EDGES = [0, 0.1, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 0.98]
_Item = TypeVar("_Item")


class Problem(NamedTuple):
    """The pairs that a theory is inferred from, those that it is tested on, and its alphabet."""

    examples: Sequence[tuple[Any, Any]]
    tests: Sequence[tuple[Any, Any]]
    alphabet: Sequence[int] | None = None


class Outcome(NamedTuple):
    """For each test, whether the answer is right, and its confidence. No answer has NaN."""

    right: list[bool]
    confidence: list[float]
    seconds: float
    best: str | None


def _same(answer: Any, label: Any) -> bool:
    """Compares values by the benchmark's own rule: floats may differ in the seventh digit."""
    if isinstance(label, float) and isinstance(answer, int | float):
        return math.isclose(answer, label, rel_tol=1e-6, abs_tol=1e-9)
    if isinstance(label, dict) and isinstance(answer, dict):
        return answer.keys() == label.keys() and all(_same(answer[k], label[k]) for k in label)
    if isinstance(label, tuple) and isinstance(answer, tuple):
        return len(answer) == len(label) and all(map(_same, answer, label))
    return answer == label


def is_right(output: Any, label: Any) -> bool:
    """Whether an output, which may be `None`, counts as the label."""
    return output is not None and _same(frozen(output), frozen(label))


def attempt(problem: Problem, **options: Any) -> Outcome:
    """Infers a theory with these options of `infer`, and tests it. The time is processor time."""
    start = time.process_time()
    try:
        theory = infer(problem.examples, alphabet=problem.alphabet, **options)
        guesses = theory.predict_all(x for x, _ in problem.tests)
    except (TypeError, ValueError) as error:  # A task that is refused counts as wrong.
        count = len(problem.tests)
        return Outcome([False] * count, [np.nan] * count, 0.0, f"refused: {error}")
    return Outcome(
        [is_right(guess.output, y) for guess, (_, y) in zip(guesses, problem.tests, strict=True)],
        [np.nan if guess.output is None else guess.confidence for guess in guesses],
        time.process_time() - start,
        theory.best,
    )


def in_parallel(function: Callable[[_Item], Any], items: Sequence[_Item], workers: int) -> list:
    """Returns the function's result for each item, from so many processes."""
    if workers == 1:
        return list(map(function, items))
    with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn")) as pool:
        return list(pool.map(function, items))


def reliability(outcomes: Sequence[Outcome]) -> list[dict[str, Any]]:
    """Returns, for each range of confidence, the answers' count, mean confidence and accuracy."""
    right = np.concatenate([outcome.right for outcome in outcomes])
    confidence = np.concatenate([outcome.confidence for outcome in outcomes])
    bins = np.where(np.isnan(confidence), 0, np.digitize(confidence, BIN_EDGES))
    return [
        {
            "from": BIN_EDGES[number - 1],
            "answers": int((bins == number).sum()),
            "confidence": confidence[bins == number].mean(),
            "accuracy": right[bins == number].mean(),
        }
        for number in np.unique(bins[bins > 0])
    ]


def figures(outcomes: Sequence[Outcome]) -> dict[str, float]:
    """Sums up some outcomes. A missing answer counts as wrong."""
    pairs = [pair for o in outcomes for pair in zip(o.right, o.confidence, strict=True)]
    sure, bins = [right for right, confidence in pairs if confidence >= SURE], reliability(outcomes)
    gaps = [abs(row["confidence"] - row["accuracy"]) for row in bins]
    return {
        "accuracy": float(np.mean([np.mean(outcome.right) for outcome in outcomes])),
        "sure": len(sure) / len(pairs),
        "right when sure": float(np.mean(sure)) if sure else np.nan,
        "calibration error": np.average(gaps, weights=[b["answers"] for b in bins])
        if bins
        else np.nan,
        "seconds each": float(np.mean([outcome.seconds for outcome in outcomes])),
    }


def part_of(named: Mapping[str, _Item], part: str) -> dict[str, _Item]:
    """Returns "all" the entries, every third, which is set "aside", or the "developed" rest."""
    return {
        name: entry
        for number, (name, entry) in enumerate(named.items())
        if part == "all" or (number % 3 == 2) == (part == "aside")
    }
