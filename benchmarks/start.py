"""The group that times how long the commands and `infer` take to start."""

import os
import statistics
import subprocess
import sys
from collections.abc import Iterator
from typing import Any

from benchmarks.harness import ROOT, Harness

_RUNS = 7
_INFER = "import parametric_aug as pa; pa.infer([('a-b', 'b'), ('c-de', 'de'), ('f-g', 'g')])"
_COMMANDS = ("fewshot", "sorting", "augment", "predict", "ask", "report", "check_accelerator")
_CASES = {
    "import jax": ["-c", "import jax"],
    "infer on three strings": ["-c", _INFER],
    **{f"{name} --help": ["-m", f"experiments.{name}", "--help"] for name in _COMMANDS},
}


def _processor_seconds(arguments: list[str]) -> float:
    before = os.times()
    subprocess.run([sys.executable, *arguments], cwd=ROOT, check=True, capture_output=True)
    after = os.times()
    user = after.children_user - before.children_user
    return user + after.children_system - before.children_system


def _start(harness: Harness) -> Iterator[dict[str, Any]]:
    # The cases take turns, which spreads a machine's changes of speed over them all.
    runs = [list(map(_processor_seconds, _CASES.values())) for _ in range(_RUNS)]
    medians = list(map(statistics.median, zip(*runs, strict=True)))
    for name, seconds in zip(_CASES, medians, strict=True):
        yield {"case": name, "CPU s": seconds, "share of import jax": seconds / medians[0]}


GROUPS = {"start": _start}
