"""Scores `infer` on PCFG SET, on generated languages of its form, and on COGS.

    python -m benchmarks.composition --data=FOLDER

FOLDER holds pcfg/dev.src.xz and pcfg/dev.tgt.xz, and cogs/train.tsv.xz and cogs/dev.tsv.xz.
"""

import json
import random
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from statistics import mean
from typing import Any

from absl import flags
from tabulate import tabulate

from benchmarks import cogs
from benchmarks.expressions import BINARY, NOTATIONS, PCFG_SET, UNARY, Language, draw_puzzle
from benchmarks.rows import rows_of
from experiments import cli
from parametric_aug import infer
from parametric_aug.examples import Pair, Tokens
from parametric_aug.theory import Theory

_PARTS = ("pcfg", "languages", "cogs")
_SURE, _EXAMPLES, _DEPTH, _NOISE = 0.9, 300, 4, 0.02
_PER_LENGTH = 200

_Run = tuple[Theory, float]
"""A theory, and the CPU seconds that it took."""


def _read(values: flags.FlagValues, name: str) -> list[Pair]:
    return rows_of(Path(values.data) / name)


def _infer(pairs: Sequence[Pair]) -> _Run:
    start = time.process_time()
    return infer(pairs), time.process_time() - start


def _thirds(pairs: Sequence[Pair]) -> dict[str, list[Pair]]:
    """Every third row was set aside while the methods were developed."""
    developed = [pair for index, pair in enumerate(pairs) if index % 3 != 2]
    return {"developed on": developed, "set aside": list(pairs[2::3])}


def _score(name: str, trials: Sequence[tuple[_Run, Sequence[Pair]]]) -> list[Any]:
    """Returns a row of the table: accuracy, the share of sure answers, and their accuracy."""
    right, sure = [], []
    for (theory, _), test in trials:
        for guess, (_, y) in zip(theory.predict_all(x for x, _ in test), test, strict=True):
            right.append(guess.output == y)
            sure += [guess.output == y] * (guess.confidence >= _SURE)
    slowest = max(seconds for (_, seconds), _ in trials)
    return [
        name,
        len(right),
        mean(right),
        len(sure) / len(right),
        mean(sure) if sure else None,
        slowest,
    ]


def _validity(name: str, trials: Sequence[tuple[_Run, Callable[[Tokens], Any]]]) -> list[Any]:
    """Returns a row with the share of new examples whose label an interpreter gives too."""
    valid = [
        interpret(x) == y
        for (theory, _), interpret in trials
        for x, y in theory.make_examples(0, sorted({len(x) for x, _ in theory.pairs}), _PER_LENGTH)
    ]
    return [f"{name}: valid new examples", len(valid), mean(valid) if valid else None]


def mislabelled(rng: random.Random, pairs: Sequence[Pair], share: float) -> list[Pair]:
    """Spoils some labels. One token is replaced or lost, or the label is another example's."""
    tokens, spoilt = sorted({token for _, y in pairs for token in y}, key=str), list(pairs)
    for index in rng.sample(range(len(pairs)), round(share * len(pairs))):
        x, y = pairs[index]
        while spoilt[index][1] == y:
            at = rng.randrange(len(y))
            edits = [(*y[:at], *new, *y[at + 1 :]) for new in ([rng.choice(tokens)], [])]
            spoilt[index] = x, rng.choice([*edits, rng.choice(pairs)[1]])
    return spoilt


def _depth(x: Tokens) -> int:
    """Returns how deeply the functions of a PCFG SET input nest."""
    depths: list[int] = []
    for word, following in zip(reversed(x), (",", *reversed(x)), strict=False):
        if word in UNARY or word in BINARY:
            depths.append(1 + max(depths.pop() for _ in range(1 + (word in BINARY))))
        elif word != "," == following:
            depths.append(0)
    return depths[0]


def _pcfg_split(rows: Sequence[Pair], seed: int) -> tuple[list[Pair], list[Pair]]:
    train = random.Random(seed).sample([p for p in rows if _depth(p[0]) <= _DEPTH], _EXAMPLES)
    return train, [pair for pair in rows if _depth(pair[0]) > _DEPTH]


def _pcfg(values: flags.FlagValues, seeds: range) -> Iterator[list[Any]]:
    interpret = Language({name: name for name in (*PCFG_SET, ",")}, ()).interpret
    for part, rows in _thirds(_read(values, "pcfg/dev.src.xz")).items():
        for share in (0, _NOISE):
            name, splits = (
                f"PCFG SET, {part}, {share:.0%} wrong",
                [_pcfg_split(rows, s) for s in seeds],
            )
            trials = [
                (_infer(mislabelled(random.Random(seed), train, share)), test)
                for seed, (train, test) in zip(seeds, splits, strict=True)
            ]
            yield _score(name, trials)
            yield _validity(name, [(run, interpret) for run, _ in trials])


def _languages(values: flags.FlagValues) -> Iterator[list[Any]]:
    for number, notation in enumerate(NOTATIONS):
        first = values.first_seed + number * values.languages
        puzzles = [draw_puzzle(seed, notation) for seed in range(first, first + values.languages)]
        runs = [(_infer(puzzle.train), puzzle) for puzzle in puzzles]
        name = f"generated, {notation}"
        yield _score(name, [(run, puzzle.test) for run, puzzle in runs])
        yield _validity(name, [(run, puzzle.language.interpret) for run, puzzle in runs])


def _cogs(values: flags.FlagValues) -> Iterator[list[Any]]:
    train, dev = (_read(values, f"cogs/{name}.tsv.xz") for name in ("train", "dev"))
    english, rng = cogs.English(train), random.Random(values.first_seed)

    def interpret(x: Tokens) -> Tokens | None:
        return (english.interpret(x) or (None,))[0]

    yield [
        "COGS's interpreter, on the development file",
        len(dev),
        mean(interpret(x) == y for x, y in dev),
    ]
    whole = _infer(train)
    for part, rows in _thirds(dev).items():
        yield _score(f"COGS, {part}", [(whole, rows)])
    yield _validity("COGS", [(whole, interpret)])
    others = {
        "2% wrong": mislabelled(rng, train, _NOISE),
        "1,000 rows": rng.sample(train, 1000),
    }
    for name, rows in others.items():
        yield _score(f"COGS, {name}", [(run := _infer(rows), dev)])
        yield _validity(f"COGS, {name}", [(run, interpret)])


def _write_splits(values: flags.FlagValues) -> None:
    seed, folder = values.first_seed, Path(values.write_splits)
    train, tests = cogs.lexical_split(_read(values, "cogs/train.tsv.xz"), seed)
    splits = {
        "pcfg": _pcfg_split(_read(values, "pcfg/dev.src.xz"), seed),
        "cogs": (train, [pair for test in tests for pair in test]),
    }
    folder.mkdir(parents=True, exist_ok=True)
    for name, parts in splits.items():
        for part, pairs in zip(("train", "test"), parts, strict=True):
            lines = (json.dumps(pair) + "\n" for pair in dict.fromkeys(pairs))
            (folder / f"{name}-{part}.jsonl").write_text("".join(lines), "utf-8")


def _command(values: flags.FlagValues) -> int:
    if values.write_splits:
        _write_splits(values)
        return 0
    seeds, parts, rows = range(values.first_seed, values.first_seed + 3), set(values.parts), []
    sources = [
        _pcfg(values, seeds) if "pcfg" in parts else (),
        _languages(values) if "languages" in parts else (),
        _cogs(values) if "cogs" in parts else (),
    ]
    for row in (row for source in sources for row in source):
        print(*row, file=sys.stderr)
        rows.append([*row, None, None, None][:6])
    headers = ["Data", "Rows", "Accuracy", "Sure", "Right when sure", "Most seconds"]
    print(tabulate(rows, headers, "github", floatfmt=("", "", ".3f", ".3f", ".3f", ".1f")))
    return 0


def _define_flags(values: flags.FlagValues) -> None:
    on: dict[str, Any] = {"flag_values": values}
    flags.DEFINE_string("data", "data", "The folder of the data sets.", **on)
    flags.DEFINE_list("parts", ",".join(_PARTS), f"Some of {', '.join(_PARTS)}.", **on)
    flags.DEFINE_integer("languages", 8, "How many to draw in each notation.", 1, **on)
    flags.DEFINE_integer("first_seed", 0, "Seeds from 100 up are for tuning.", 0, **on)
    flags.DEFINE_string(
        "write_splits", None, "Only write files for a network to this folder.", **on
    )
    flags.register_validator("parts", set(_PARTS).issuperset, f"use {', '.join(_PARTS)}", **on)


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs the command line, and returns its exit status."""
    return cli.run(__doc__, _define_flags, _command, arguments)


if __name__ == "__main__":
    sys.exit(main())
