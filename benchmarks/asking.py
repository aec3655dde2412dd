"""Counts the labels that a theory needs to be sure and right on a pool, by asking and at random.

python -m benchmarks.asking
python -m benchmarks.asking --functions=my_module:FUNCTIONS
python -m benchmarks.asking --folder=LIST_FUNCTIONS --vocab_size=100
"""

import functools
import pkgutil
import random
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from absl import flags
from tabulate import tabulate

from benchmarks import list_functions
from benchmarks.scoring import part_of
from experiments import cli
from parametric_aug import Theory, infer
from parametric_aug.examples import Tokens

POOL, COVERAGE, MOST_LABELS = 200, 0.95, 12
_LENGTHS = range(1, 11)


def make_pool(function: Callable[..., Any], vocab_size: int, seed: str) -> dict[Tokens, Tokens]:
    """Returns uniform lists with their outputs. A function gives `None` where it has no value."""
    rng = random.Random(seed)
    lists = (rng.choices(range(vocab_size), k=rng.choice(_LENGTHS)) for _ in range(10 * POOL))
    labelled = {tuple(x): tuple(y) for x in lists if (y := function(list(x))) is not None}
    return dict(list(labelled.items())[:POOL])


def labels_needed(
    pool: Mapping[Tokens, Tokens], asking: bool, fit: Callable[[tuple[Tokens, ...]], Theory]
) -> int | None:
    """Returns how many labels it takes, or `None` if `MOST_LABELS` are too few.

    Both ways start from the pool's first input. If the theory has no question while it is still
    wrong, the next input is a random one.
    """
    known = tuple(pool)[:1]
    while True:
        theory = fit(known)
        right = sum(a == y for a, y in zip(theory.label(pool), pool.values(), strict=True))
        if right >= COVERAGE * len(pool):
            return len(known)
        if len(known) == MOST_LABELS:
            return None
        question = theory.ask(pool) if asking else None
        known += (question or next(x for x in pool if x not in known),)


def _row(function: Callable[..., Any], vocab_size: int, seed: str) -> dict[str, int | None]:
    pool = make_pool(function, vocab_size, seed)
    fit = functools.cache(lambda known: infer([(x, pool[x]) for x in known]))
    return {"random": labels_needed(pool, False, fit), "asking": labels_needed(pool, True, fit)}


def _command(values: flags.FlagValues) -> int:
    rows: list[dict[str, Any]] = []
    functions = pkgutil.resolve_name(values.functions)
    if values.folder:
        functions = part_of(list_functions.functions(values.folder), "aside")
    for name, function in functions.items():
        for seed in cli.integers(values, "seeds", 0):
            vocab_size = getattr(function, "vocab_size", values.vocab_size)
            rows.append(
                {"function": name, "seed": seed} | _row(function, vocab_size, f"{name} {seed}")
            )
            print(rows[-1], file=sys.stderr, flush=True)
    print(tabulate(rows, "keys", "github"))
    reached = [row for row in rows if row["random"] or row["asking"]]
    asked, drawn = (sum(r[way] or MOST_LABELS + 1 for r in reached) for way in ("asking", "random"))
    print(
        f"\nOn the {len(reached)} of {len(rows)} runs that either way finishes, asking takes "
        f"{asked} labels and random {drawn}: {asked / max(drawn, 1):.2f} as many. "
        f"A way that does not finish counts as {MOST_LABELS + 1}."
    )
    return 0


def _define_flags(values: flags.FlagValues) -> None:
    on: dict[str, Any] = {"flag_values": values}
    text = "A dictionary of functions. One with the attribute vocab_size uses that."
    flags.DEFINE_string("functions", "benchmarks.everyday:EVERYDAY", text, **on)
    text = "A folder of Rule et al.'s tasks. Its set-aside functions replace --functions."
    flags.DEFINE_string("folder", None, text, **on)
    flags.DEFINE_integer("vocab_size", 20, "The tokens run from 0 to this less one.", 2, **on)
    flags.DEFINE_list("seeds", "0", "Each draws its own pool. From 100 up are for tuning.", **on)


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs the command line, and returns its exit status."""
    return cli.run(__doc__, _define_flags, _command, arguments)


if __name__ == "__main__":
    sys.exit(main())
