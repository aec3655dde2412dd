"""What each side of a benchmark runs in its own process. It needs NumPy only."""

import json
import resource
import statistics
import sys
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

Arrays = dict[str, np.ndarray]
Case = Callable[..., dict[str, Any]]
"""Takes the shared arrays and the case's arguments. Returns `seconds`, and maybe an `output`."""

STEEPNESS = 10.0
TARGET_ACCURACY = 0.95
STEP_LADDER = (500, 600, 700, 800, 1000, 1400, 2000)


def median_seconds(work: Callable[[], object], budget: float = 2.0) -> dict[str, Any]:
    """Times `work`. What the first call takes beyond the median counts as compilation."""
    times: list[float] = []
    while len(times) < 4 or sum(times[1:]) < budget:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    median = statistics.median(times[1:])
    return {"seconds": median, "compile_seconds": max(0.0, times[0] - median)}


def sort_problem(n: int) -> tuple[np.ndarray, np.ndarray]:
    """Returns a batch of keys, and weights that make a loss of their permutation matrices."""
    rng = np.random.default_rng(n)
    return rng.standard_normal((100, n), np.float32), rng.standard_normal((100, n, n), np.float32)


def fewest_steps(train: Callable[[int, int], tuple[float, float]]) -> dict[str, Any]:
    """For three seeds, finds the shortest schedule that reaches the target. Returns the median.

    `train(steps, seed)` gives the test accuracy and the seconds spent in training steps.
    """
    results = []
    for seed in range(3):
        for steps in STEP_LADDER:
            accuracy, seconds = train(steps, seed)
            if accuracy >= TARGET_ACCURACY:
                break
        results.append((seconds if accuracy >= TARGET_ACCURACY else np.inf, steps))
    seconds, steps = sorted(results)[1]
    return {"seconds": seconds, "note": f"{steps} steps"}


def serve(cases: Mapping[str, Case]) -> None:
    """Runs the case that the command line names: `SHARED.npz NAME ARGUMENTS_AS_JSON`."""
    path, name, arguments = Path(sys.argv[1]), sys.argv[2], json.loads(sys.argv[3])
    shared = dict(np.load(path)) if path.exists() else {}
    result = cases[name](shared, *arguments)
    if shared and not path.exists():
        np.savez(path, **shared)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(json.dumps(result | {"peak_mb": peak}, default=lambda array: array.tolist()))
