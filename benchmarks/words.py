"""Scores `infer` on words: the colors commands, splits of SCAN, and generated grammars.

    python -m benchmarks.words --data=FOLDER

FOLDER holds colors-train.tsv and colors-test.tsv, and SCAN's tasks_*.txt.xz under scan/.
"""

import random
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from statistics import mean
from typing import Any

from absl import flags
from tabulate import tabulate

from benchmarks.grammars import Kind, Puzzle, draw_puzzle, oracle_accuracy, redefine_colors
from benchmarks.rows import rows_of
from experiments import cli
from parametric_aug import infer
from parametric_aug.examples import Pair

Split = tuple[Sequence[Pair], Sequence[Pair]]

_SURE = 0.9
_SCAN = ("addprim_jump", "length", "template_around_right")
_HELD_OUT = ("turn left", "opposite right", "jump around right")
_OWN_TESTS = 1000
"""How many test commands are scored in the splits that are made here."""

_VARIANTS = {
    "10 examples": Kind(examples=10),
    "30 examples": Kind(examples=30),
    "100 examples": Kind(examples=100),
    "14 random examples": Kind(curriculum=False),
    "phrases side by side": Kind(joins=True),
    "prefixes, constants, a silent word": Kind(prefixes=True, constants=True, silent=True),
    "one wrong label": Kind(wrong=1),
    "14 to 21 words, 100 random examples": Kind((10, 15), (4, 6), 100, curriculum=False),
}
_PARTS = ("colors", "scan", "noisy", "splits", "grammars", "variants")


def score(splits: Sequence[Split]) -> list[float | None]:
    """Returns the accuracy, the share of sure answers, their accuracy, and CPU seconds to infer."""
    right, sure, seconds = [], [], []
    for train, test in splits:
        start = time.process_time()
        theory = infer(train)
        seconds.append(time.process_time() - start)
        for guess, (_, y) in zip(theory.predict_all(x for x, _ in test), test, strict=True):
            right.append(guess.output == y)
            sure += [guess.output == y] * (guess.confidence >= _SURE)
    return [mean(right), len(sure) / len(right), mean(sure) if sure else None, mean(seconds)]


def mislabel(rng: random.Random, pairs: Sequence[Pair]) -> list[Pair]:
    """Spoils 1% of the labels, five of them among the 30 shortest commands.

    Half of them have one token replaced, and the others become another command's output.
    """
    tokens, spoilt = sorted({token for _, y in pairs for token in y}), list(pairs)
    distinct = {pair: index for index, pair in enumerate(pairs)}.values()
    shortest = sorted(distinct, key=lambda index: len(pairs[index][0]))[:30]
    for index in rng.sample(shortest, 5) + rng.sample(range(len(pairs)), len(pairs) // 100 - 5):
        x, y = pairs[index]
        while spoilt[index][1] == y:
            at = rng.randrange(len(y))
            edited = (*y[:at], rng.choice(tokens), *y[at + 1 :])
            spoilt[index] = x, rng.choice([edited, rng.choice(pairs)[1]])
    return spoilt


def _own_splits(commands: Sequence[Pair], seed: int) -> Iterator[tuple[str, list[Split]]]:
    rng = random.Random(seed)
    for size in (len(commands) // 100, 100, 40):
        draws = [rng.sample(commands, size + _OWN_TESTS) for _ in range(3)]
        yield f"SCAN, {size} random commands (3 draws)", [(d[:size], d[size:]) for d in draws]
    for words in _HELD_OUT:
        held = {pair for pair in commands if words in (x := " ".join(pair[0])) and words != x}
        train = [pair for pair in commands if pair not in held]
        test = rng.sample(sorted(held), _OWN_TESTS)
        yield f"SCAN, no `{words}` inside a command", [(train, test)]


def _rows(values: flags.FlagValues) -> Iterator[list[Any]]:
    def read(name: str) -> Split:
        """Returns the rows as published. The jump split repeats `jump` in a tenth of its rows."""
        paths = (Path(values.data) / name.format(part) for part in ("train", "test"))
        train, test = map(rows_of, paths)
        return train, test

    def generated(name: str, draw: Callable[[int], Puzzle], count: int, oracle: bool) -> list[Any]:
        puzzles = [draw(seed) for seed in range(values.first_seed, values.first_seed + count)]
        figures = score([(puzzle.train, puzzle.test) for puzzle in puzzles])
        return [name, *figures, mean(map(oracle_accuracy, puzzles)) if oracle else None]

    if "colors" in values.parts:
        yield ["colors", *score([read("colors-{}.tsv")])]
    for name in _SCAN if {"scan", "noisy"} & set(values.parts) else ():
        train, test = read(f"scan/tasks_{{}}_{name}.txt.xz")
        if "scan" in values.parts:
            yield [f"SCAN, {name}", *score([(train, test)])]
        if "noisy" in values.parts:
            spoilt = mislabel(random.Random(values.first_seed), train)
            yield [f"SCAN, {name}, 1% wrong", *score([(spoilt, test)])]
    if "splits" in values.parts:
        train, test = read("scan/tasks_{}_length.txt.xz")
        for name, splits in _own_splits([*train, *test], values.first_seed):
            yield [name, *score(splits)]
    if "grammars" in values.parts:
        train, test = read("colors-{}.tsv")
        redefined = partial(redefine_colors, train=train, test=test)
        yield generated("colors' commands, other meanings", redefined, values.grammars, True)
        yield generated("generated", partial(draw_puzzle, kind=Kind()), values.grammars, True)
    for name, kind in _VARIANTS.items() if "variants" in values.parts else ():
        draw, oracle = partial(draw_puzzle, kind=kind), not kind.wrong and kind.operators[1] < 5
        yield generated(f"generated, {name}", draw, max(values.grammars // 5, 1), oracle)


def _command(values: flags.FlagValues) -> int:
    rows = []
    for row in _rows(values):
        print(*row, file=sys.stderr)
        rows.append([*row, None][:6])
    headers = ["Data", "Accuracy", "Sure", "Right when sure", "Seconds", "Oracle"]
    print(tabulate(rows, headers, "github", floatfmt=("", ".3f", ".3f", ".3f", ".1f", ".3f")))
    return 0


def _define_flags(values: flags.FlagValues) -> None:
    on: dict[str, Any] = {"flag_values": values}
    flags.DEFINE_string("data", "data", "The folder of the data sets.", **on)
    flags.DEFINE_list("parts", ",".join(_PARTS), f"Some of {', '.join(_PARTS)}.", **on)
    flags.DEFINE_integer("grammars", 100, "How many to draw. A variant gets a fifth.", 1, **on)
    flags.DEFINE_integer("first_seed", 0, "Seeds from 100 up are for tuning.", 0, **on)
    flags.register_validator("parts", set(_PARTS).issuperset, f"use {', '.join(_PARTS)}", **on)


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs the command line, and returns its exit status."""
    return cli.run(__doc__, _define_flags, _command, arguments)


if __name__ == "__main__":
    sys.exit(main())
