"""Scores the rows that `laws` makes up from text: whether they are valid, and name no one.

python -m benchmarks.made_up --seeds=0,1,2
python -m benchmarks.made_up --sets=developed --kinds=orders --characters
"""

import importlib
import math
import random
import re
import sys
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from absl import flags
from tabulate import tabulate

from benchmarks.row_kinds import Kind
from experiments import cli
from parametric_aug import infer

ROWS = 5000


def made_up(kind: Kind, seed: int, as_characters: bool, rows: int = ROWS) -> dict[str, float]:
    """Returns how many rows are made, the share that are valid, and how many hold a secret."""
    given = kind.examples(random.Random(seed))
    theory = infer([(list(x), list(y)) for x, y in given] if as_characters else given)
    lengths = sorted({len(x) for x, _ in given})
    with warnings.catch_warnings(action="ignore"):
        new: list[Any] = theory.make_examples(seed, lengths, math.ceil(rows / len(lengths)))
    new = [("".join(x), "".join(y)) for x, y in new] if as_characters else new
    secrets = "|".join(map(re.escape, kind.secrets(given))) or "(?!)"
    secret = re.compile(rf"(?<!\w)(?:{secrets})(?!\w)", re.IGNORECASE)
    texts = ("\n".join([x, y] if isinstance(x, str) else [*x, y]) for x, y in new)
    return {
        "made": len(new),
        "valid": float(np.mean([kind.is_valid(x, y) for x, y in new])) if new else np.nan,
        "copied": sum(bool(secret.search(text)) for text in texts),
    }


def _command(values: flags.FlagValues) -> int:
    for name in cli.names(values, "sets"):
        kinds, table = importlib.import_module(f"benchmarks.row_kinds.{name}").KINDS, []
        for title in values.kinds or kinds:
            kind = kinds[title]
            if values.characters and not isinstance(kind.examples(random.Random(0))[0][0], str):
                continue
            runs = [made_up(kind, s, values.characters) for s in cli.integers(values, "seeds", 0)]
            print(title, runs, file=sys.stderr, flush=True)
            valid = [run["valid"] for run in runs if run["made"]]
            table.append(
                {
                    name: title,
                    "seeds with rows": len(valid),
                    "rows": np.mean([run["made"] for run in runs]),
                    "valid": np.mean(valid) if valid else np.nan,
                    "worst seed": min(valid, default=np.nan),
                    "copied": sum(run["copied"] for run in runs),
                }
            )
        print(tabulate(table, "keys", "github", floatfmt=".3f"), "\n")
    return 0


def _define_flags(values: flags.FlagValues) -> None:
    on: dict[str, Any] = {"flag_values": values}
    flags.DEFINE_list("sets", "developed,set_aside", "Modules of benchmarks/row_kinds.", **on)
    flags.DEFINE_list("kinds", "", "Names in one of those. By default, all.", **on)
    flags.DEFINE_bool("characters", False, "Split each single column into characters.", **on)
    flags.DEFINE_list("seeds", "0", "Seeds from 100 up are for tuning.", **on)


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs the command line, and returns its exit status."""
    return cli.run(__doc__, _define_flags, _command, arguments)


if __name__ == "__main__":
    cli.start(main)
