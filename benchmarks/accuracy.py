"""Prints how often `infer` is right, how often it is sure, and how long it takes.

python -m benchmarks.accuracy --folder=LIST_FUNCTIONS --sets=clean,noisy,long
python -m benchmarks.accuracy --sets=exercises,rare
"""

import sys
from collections.abc import Sequence
from typing import Any

from absl import flags
from tabulate import tabulate

from benchmarks import list_functions
from benchmarks.exercises import exercises, rare_branches
from benchmarks.scoring import Problem, attempt, figures, in_parallel, part_of
from experiments import cli
from experiments.errors import UserError


def problems(name: str, folder: str | None, seed: int = 0) -> dict[str, Problem]:
    """Returns one of the sets of problems."""
    if name in ("exercises", "rare"):
        return exercises(seed=seed) if name == "exercises" else rare_branches(seed)
    if name not in list_functions.SETTINGS:
        raise UserError(f"unknown set {name!r}; choose from clean, noisy, long, exercises, rare")
    if not folder or not (found := list_functions.problems(folder, name)):
        raise UserError(f"the set {name} needs --folder, with a JSON file for each list function")
    return found


def _command(values: flags.FlagValues) -> int:
    rows: list[dict[str, Any]] = []
    for name in cli.names(values, "sets"):
        whole = problems(name, values.folder, values.seed)
        chosen = {key: p for key, p in part_of(whole, values.part).items() if p.tests}
        results = in_parallel(attempt, list(chosen.values()), values.workers)
        outcomes = dict(zip(chosen, results, strict=True))
        for part in ("all", "developed", "aside") if values.part == "all" else [values.part]:
            scored = [outcomes[key] for key in part_of(whole, part) if key in outcomes]
            rows.append({"set": name, "part": part, "problems": len(scored)} | figures(scored))
        print(name, "unsolved:", *(key for key, o in outcomes.items() if not all(o.right)))
    print(tabulate(rows, "keys", "github", floatfmt=".3f"))
    return 0


def _define_flags(values: flags.FlagValues) -> None:
    on: dict[str, Any] = {"flag_values": values}
    flags.DEFINE_list("sets", "exercises", "Any of clean, noisy, long, exercises and rare.", **on)
    flags.DEFINE_string("folder", None, "The list functions of Rule et al., one file each.", **on)
    flags.DEFINE_enum("part", "all", ["all", "developed", "aside"], "Every third is aside.", **on)
    flags.DEFINE_integer("seed", 0, "Draws the examples. Seeds from 1,000 up are for tuning.", **on)
    flags.DEFINE_integer("workers", 1, "How many processes.", lower_bound=1, **on)


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs the command line, and returns its exit status."""
    return cli.run(__doc__, _define_flags, _command, arguments)


if __name__ == "__main__":
    sys.exit(main())
