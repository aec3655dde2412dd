"""Scores `infer`, or cvc5, on text, on rows of runs and on other values.

python -m benchmarks.tasks --sets=FOLDER/text.json,FOLDER/runs.json,text,noisy_text,runs
python -m benchmarks.tasks --sets=FOLDER/text.json --strings_only --solver=cvc5

A file maps each task's name to {"train": [[input, output], ...], "test": [...]}.
"""

import functools
import json
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from absl import flags
from tabulate import tabulate

from benchmarks.columns import messy_columns
from benchmarks.peer_cvc5 import attempt_with_cvc5
from benchmarks.run_exercises import run_exercises
from benchmarks.scoring import Outcome, Problem, attempt, figures, in_parallel, part_of
from benchmarks.text_exercises import text_exercises
from benchmarks.value_exercises import value_exercises
from experiments import cli

_SOLVERS: dict[str, Callable[[Problem], Outcome]] = {
    "infer": attempt,
    "cvc5": functools.partial(attempt_with_cvc5, seconds=30, branches=True),
    "cvc5_unbranched": functools.partial(attempt_with_cvc5, seconds=30, branches=False),
}
_BEYOND_STRINGS = ("DateTime", "Number", "Currency", "Meteorite")
"""PROSE's kinds of task that need a calendar or decimal numbers, which cvc5's strings lack."""


def tasks(name: str, part: str = "all", seed: int = 0) -> dict[str, Problem]:
    """Returns the problems of a file or a generated set.

    Every third task is set aside. If names are a kind and a number, as those of 1D-ARC are, every
    third kind is, from the second on.
    """
    if name in ("text", "noisy_text"):
        return part_of(text_exercises(seed, noisy=name == "noisy_text"), part)
    if name in ("values", "targets"):
        return part_of(value_exercises(seed, targets=name == "targets"), part)
    if name == "columns":
        return part_of(messy_columns(seed), part)
    if name == "runs":
        return part_of(run_exercises(seed), part)
    stored = json.loads(Path(name).read_text(encoding="utf-8"))
    found = {key: Problem(task["train"], task["test"]) for key, task in stored.items()}
    kinds = list(dict.fromkeys(key.rstrip("0123456789") for key in found))
    if len(kinds) < 2 or not all(kind.endswith("_") for kind in kinds) or part == "all":
        return part_of(found, part)
    aside = tuple(kinds[1::3])
    return {key: p for key, p in found.items() if key.startswith(aside) == (part == "aside")}


def as_characters(problems: Mapping[str, Problem]) -> dict[str, Problem]:
    """Returns the tasks from one string to another, with each split into a list of characters."""

    def split(pairs: Sequence[tuple[Any, Any]]) -> list[tuple[Any, Any]]:
        return [(list("".join(x)), list(y)) for x, y in pairs]

    return {
        name: Problem(split(examples), split(tests))
        for name, (examples, tests, _) in problems.items()
        if all(isinstance(y, str) and (isinstance(x, str) or len(x) == 1) for x, y in examples)
    }


def _row(outcomes: Sequence[Outcome]) -> dict[str, Any]:
    return {
        "tasks": len(outcomes),
        "solved": sum(all(outcome.right) for outcome in outcomes) / len(outcomes),
        "rows right": sum(sum(outcome.right) for outcome in outcomes),
        "rows": sum(len(outcome.right) for outcome in outcomes),
    } | figures(outcomes)


def _command(values: flags.FlagValues) -> int:
    rows = []
    for name in cli.names(values, "sets"):
        chosen = tasks(name, values.part, values.seed)
        if values.strings_only:
            chosen = {key: p for key, p in chosen.items() if not key.startswith(_BEYOND_STRINGS)}
        chosen = as_characters(chosen) if values.characters else chosen
        results = in_parallel(_SOLVERS[values.solver], list(chosen.values()), values.workers)
        outcomes = dict(zip(chosen, results, strict=True))
        for part in ("all", "developed", "aside") if values.part == "all" else [values.part]:
            scored = [outcomes[key] for key in tasks(name, part, values.seed) if key in outcomes]
            rows.append({"set": Path(name).name, "part": part} | _row(scored))
        print(name, "unsolved:", *(key for key, o in outcomes.items() if not all(o.right)))
    print(tabulate(rows, "keys", "github", floatfmt=".3f"))
    return 0


def _define_flags(values: flags.FlagValues) -> None:
    on: dict[str, Any] = {"flag_values": values}
    flags.DEFINE_list(
        "sets",
        "text",
        "Files of tasks, or text, noisy_text, columns, runs, values or targets.",
        **on,
    )
    flags.DEFINE_enum("part", "all", ["all", "developed", "aside"], "A third is aside.", **on)
    flags.DEFINE_enum("solver", "infer", list(_SOLVERS), "What solves the tasks.", **on)
    flags.DEFINE_bool("strings_only", False, "Leave out PROSE's dates and numbers.", **on)
    text = "Give text as lists of characters, and leave out the tasks that have several columns."
    flags.DEFINE_bool("characters", False, text, **on)
    flags.DEFINE_integer("seed", 0, "Draws the examples. Seeds from 1,000 up are for tuning.", **on)
    flags.DEFINE_integer("workers", 1, "How many processes.", lower_bound=1, **on)


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs the command line, and returns its exit status."""
    return cli.run(__doc__, _define_flags, _command, arguments)


if __name__ == "__main__":
    sys.exit(main())
