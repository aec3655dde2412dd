"""Times `infer` on easy functions, on long lists and on many examples. Run it on one core.

taskset -c 0 python -m benchmarks.theories
"""

import random
import resource
import time
from collections.abc import Callable, Iterator
from typing import Any

from tabulate import tabulate

from benchmarks.everyday import EVERYDAY, Function
from parametric_aug import TASKS, infer


def _seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def _infer(function: Function, count: int, lengths: range, **options: Any) -> float:
    rng = random.Random(0)
    inputs = [rng.choices(range(20), k=rng.choice(lengths)) for _ in range(count)]
    pairs = [(x, function(x)) for x in inputs]
    return _seconds(lambda: infer(pairs, **options))


def _rows() -> Iterator[tuple[str, float, float, float]]:
    functions = {
        name: TASKS[name].function for name in ("reverse", "sort", "drop_evens", "records")
    }
    functions |= {name: EVERYDAY[name] for name in ("sorted_tail", "longest_rise")}
    for name, function in functions.items():
        long = range(1, 129)
        yield (
            name,
            _infer(function, 8, range(3, 10)),
            _infer(function, 200, long),
            _infer(function, 2000, long),
        )


if __name__ == "__main__":
    header = ("seconds for", "8 short examples", "200 of lengths 1 to 128", "2,000 of those")
    print(tabulate(_rows(), header, "github", floatfmt=".2f"))
    print(f"\nbudget=1 on ten lists of 750: {_infer(sorted, 10, range(750, 751), budget=1):.2f} s")
    print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20:.2f} GB")
