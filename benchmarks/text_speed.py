"""Times `predict_all` on many rows of text, beside the theory's own exported Python.

python -m benchmarks.text_speed --rows=10000,100000
"""

import itertools
import random
import statistics
import sys
import time
from collections.abc import Callable, Sequence
from typing import Any

from absl import flags
from tabulate import tabulate

from benchmarks.text_exercises import EXERCISES, text_exercises
from experiments import cli
from parametric_aug import Theory, infer
from parametric_aug.strings import dates, patterns

_JOBS = (*list(EXERCISES)[::10], "drop a suffix", "initials of columns")
"""Every tenth exercise, and two whose Python does next to nothing."""


def _seconds(function: Callable[[], Any]) -> float:
    patterns.spans.cache_clear()
    dates.read_date.cache_clear()
    start = time.process_time()
    function()
    return time.process_time() - start


def _row(theory: Theory, inputs: Sequence[Any], sizes: Sequence[int]) -> dict[str, float]:
    namespace: dict[str, Any] = {}
    exec(theory.to_python(), namespace)
    row = {"exported, µs": _seconds(lambda: list(map(namespace["f"], inputs))) / len(inputs) * 1e6}
    for size in sizes:
        ours = _seconds(lambda size=size: theory.predict_all(inputs[:size])) / size * 1e6  # type: ignore[misc]
        row[f"{size:,} rows, µs"] = ours
    return row | {"ratio": ours / row["exported, µs"]}


def _command(values: flags.FlagValues) -> int:
    sizes, rows = sorted(map(int, values.rows)), {}
    for name in _JOBS:
        theory, rng = infer(text_exercises()[name].examples), random.Random(0)
        drawn = theory.kinds.take_inputs(EXERCISES[name][0](rng) for _ in range(sizes[-1]))
        # The exported function raises an error where the best program has no value.
        answers = zip(drawn, theory.beliefs[0].hypothesis.answer_all(drawn), strict=True)
        defined = itertools.cycle(x for x, y in answers if y is not None)
        rows[name] = _row(theory, list(itertools.islice(defined, sizes[-1])), sizes)
    medians = {key: statistics.median(row[key] for row in rows.values()) for key in rows[name]}
    table = [{"job": job} | row for job, row in (rows | {"the median": medians}).items()]
    print(tabulate(table, "keys", "github", floatfmt=".1f"))
    return 0


def _define_flags(values: flags.FlagValues) -> None:
    flags.DEFINE_list("rows", "10000,100000", "How many rows to time.", flag_values=values)


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs the command line, and returns its exit status."""
    return cli.run(__doc__, _define_flags, _command, arguments)


if __name__ == "__main__":
    sys.exit(main())
