"""Scores `infer` on sentences and their meanings: COGS, SLOG, GeoQuery, and other notations.

    python -m benchmarks.sentences --data=FOLDER

FOLDER has cogs/{train,variable_free_train}.tsv.xz, slog/train.tsv.xz and geoquery/train.tsv.
The part `operators` reads the files of `benchmarks.words` and `benchmarks.composition`.
The published test sets are not used. Every test here is made from those files.
"""

import itertools
import json
import random
import resource
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from statistics import mean
from typing import Any, NamedTuple

from absl import flags
from tabulate import tabulate

from benchmarks import cogs, notations, slog
from benchmarks.composition import mislabelled
from benchmarks.grammars import Kind, draw_puzzle
from benchmarks.rows import rows_of
from benchmarks.scoring import SURE
from experiments import cli
from parametric_aug import infer
from parametric_aug.examples import Pair, Token
from parametric_aug.proposers.phrases import search_phrases
from parametric_aug.values.noise import Dataset

_PER_CASE = 50
"""How many sentences are made for each structural case."""

_FOLDS = 5

_THINNING = 4
"""In other notations, one in so many of SLOG's and COGS's rows is trained on."""


class Split(NamedTuple):
    """Training rows, and the test rows of each case."""

    train: Sequence[Pair]
    tests: Mapping[str, Sequence[Pair]]

    def mapped(self, change: Callable[[Pair], Pair]) -> "Split":
        """Returns the split with every row changed."""
        tests = {name: list(map(change, rows)) for name, rows in self.tests.items()}
        return Split(list(map(change, self.train)), tests)

    def in_notation(self, notation: str) -> "Split":
        """Returns the split with its meanings rewritten."""
        return self.mapped(lambda pair: (pair[0], notations.rewritten(pair[1], notation)))


def cogs_split(rows: Sequence[Pair], seed: int) -> Split:
    """Returns COGS's 15 lexical cases, made by leaving out rows, and its 3 structural ones."""
    train, lexical = cogs.lexical_split(rows, seed)
    tests = {
        " to ".join(case): found
        for case, found in zip(cogs.LEXICAL_CASES, lexical, strict=True)
        if found
    }
    held = {word for x, _ in rows for word in x} - {word for x, _ in train for word in x}
    structural = cogs.structural_tests(
        cogs.English([p for p in rows if held.isdisjoint(p[0])]), seed, _PER_CASE
    )
    return Split(train, tests | structural)


def without_variables(split: Split, meanings: Mapping[Any, Any], seed: int) -> Split:
    """Returns the same rows with other meanings. The structural cases are made anew."""
    train = [(x, meanings[x]) for x, _ in split.train]
    tests = {
        name: [(x, meanings[x]) for x, _ in rows]
        for name, rows in split.tests.items()
        if all(x in meanings for x, _ in rows)
    }
    made = slog.structural_tests(train, seed, _PER_CASE)
    names = "5 to 12 nested clauses", "5 to 12 nested places", "a place on the subject"
    return Split(train, tests | {name: made[name] for name in names})


def slog_split(rows: Sequence[Pair], seed: int) -> Split:
    """Returns SLOG's training rows with sentences of its 17 cases."""
    return Split(rows, slog.structural_tests(rows, seed, _PER_CASE))


def folds(rows: Sequence[Pair]) -> list[Split]:
    """Returns the splits of a cross-validation. Every third row is one that was set aside."""
    parts = {"developed on": (0, 1), "set aside": (2,)}
    return [
        Split(
            [row for at, row in enumerate(rows) if at % _FOLDS != fold],
            {
                name: [
                    row for at, row in enumerate(rows) if at % _FOLDS == fold and at % 3 in thirds
                ]
                for name, thirds in parts.items()
            },
        )
        for fold in range(_FOLDS)
    ]


def query_folds(rows: Sequence[Pair]) -> list[Split]:
    """Returns a cross-validation in which no test query is in training with any names."""

    def template(pair: Pair) -> tuple:
        return tuple(t for t, after in zip(pair[1], pair[1][1:], strict=False) if after == "(")

    numbers = {key: at % _FOLDS for at, key in enumerate(dict.fromkeys(map(template, rows)))}
    return [
        Split(
            [row for row in rows if numbers[template(row)] != fold],
            {"": [row for row in rows if numbers[template(row)] == fold]},
        )
        for fold in range(_FOLDS)
    ]


def in_another_language(pair: Pair) -> Pair:
    """Says a sentence backwards, in new words that have one of three endings, by their neighbours.

    No name is its own token then, so one that was never seen cannot be guessed.
    """
    x, y = pair
    words: list[Token] = [
        str(word)[::-1] + ("", "en", "es")[len(str(before)) % 3 if len(str(word)) > 4 else 0]
        for before, word in zip(("", *x), x, strict=False)
    ]
    return tuple(words[::-1]), y


def _experiments(folder: Path, seed: int) -> Iterator[tuple[str, str, Callable[[], list[Split]]]]:
    """Yields each experiment's part, its name, and what makes its splits."""

    def of_cogs() -> Split:
        return cogs_split(rows_of(folder / "cogs/train.tsv.xz"), seed)

    def of_slog(stride: int = 1) -> Split:
        return slog_split(rows_of(folder / "slog/train.tsv.xz")[::stride], seed)

    def variable_free() -> Split:
        return without_variables(
            of_cogs(), dict(rows_of(folder / "cogs/variable_free_train.tsv.xz")), seed
        )

    def noisy(split: Split) -> Split:
        return split._replace(train=mislabelled(random.Random(seed), split.train, 0.02))

    def shallow() -> Split:
        rows = rows_of(folder / "cogs/train.tsv.xz")
        deep = [row for row in rows if max(cogs.nesting(row[0])) > 1]
        return Split([row for row in rows if max(cogs.nesting(row[0])) <= 1], {"": deep})

    def rewritten(notation: str) -> list[Split]:
        if notation in notations.OF_TERMS:
            return [of_slog(_THINNING).in_notation(notation)]
        rows = rows_of(folder / "cogs/train.tsv.xz")[::_THINNING]
        return [cogs_split(rows, seed).in_notation(notation)]

    questions = partial(rows_of, folder / "geoquery/train.tsv")
    yield "cogs", "COGS", lambda: [of_cogs()]
    yield "cogs", "COGS without variables", lambda: [variable_free()]
    yield "slog", "SLOG", lambda: [of_slog()]
    yield "geoquery", "GeoQuery", lambda: folds(questions())
    yield "variants", "COGS, depth 2 from depth 1", lambda: [shallow()]
    yield "variants", "COGS, 2% of labels wrong", lambda: [noisy(of_cogs())]
    yield "variants", "SLOG, 2% of labels wrong", lambda: [noisy(of_slog())]
    yield "variants", "SLOG, from 1,000 rows", lambda: [of_slog(32)]
    yield "variants", "GeoQuery, new query templates", lambda: query_folds(questions())
    yield (
        "variants",
        "GeoQuery, in a made-up language",
        lambda: folds(list(map(in_another_language, questions()))),
    )
    for name in (*notations.OF_TERMS, *notations.OF_CLAUSES):
        data = "SLOG" if name in notations.OF_TERMS else "COGS"
        yield (
            "notations",
            f"{data}, {name}{' (set aside)' * (name in notations.SET_ASIDE)}",
            partial(rewritten, name),
        )


def score(splits: Sequence[Split]) -> tuple[dict[str, list[float | None]], float]:
    """Returns each case's accuracy, share of sure answers and their accuracy, and the seconds."""
    results, seconds = dict[str, list[tuple[bool, bool]]](), []
    for train, tests in splits:
        start = time.process_time()
        theory = infer(train)
        seconds.append(time.process_time() - start)
        for name, rows in tests.items():
            guesses = zip(theory.predict_all(x for x, _ in rows), rows, strict=True)
            results.setdefault(name, []).extend(
                (g.output == y, g.confidence >= SURE) for g, (_, y) in guesses
            )
    results["all"] = [result for case in results.values() for result in case]
    figures: dict[str, list[float | None]] = {}
    for name, found in results.items():
        sure = [right for right, is_sure in found if is_sure]
        figures[name] = [
            mean(right for right, _ in found),
            len(sure) / len(found),
            mean(sure) if sure else None,
        ]
    return figures, max(seconds)


def _operator_data(folder: Path) -> Iterator[list[Any]]:
    """Scores the phrase grammar alone on the data that the grammar of operators is for."""
    calls = rows_of(folder / "pcfg/dev.src.xz")
    puzzles = [draw_puzzle(seed, Kind()) for seed in range(20)]
    jump = [
        rows_of(folder / f"scan/tasks_{part}_addprim_jump.txt.xz") for part in ("train", "test")
    ]
    for name, splits in {
        "SCAN, jump": [(jump[0], jump[1][::20])],
        "20 MiniSCAN-like grammars": [(puzzle.train, puzzle.test) for puzzle in puzzles],
        "PCFG SET": [(calls[500:], calls[:500])],
    }.items():
        right = []
        for train, test in splits:
            fits = search_phrases(Dataset(train))
            right += [bool(fits) and fits[0].hypothesis.answer(x) == y for x, y in test]
        yield [f"{name}, by the phrase grammar alone", mean(right)]


def _write_folds(data: Path, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for fold, (train, tests) in enumerate(folds(rows_of(data / "geoquery/train.tsv"))):
        for part, rows in ("train", train), ("test", itertools.chain(*tests.values())):
            lines = (json.dumps(pair) + "\n" for pair in rows)
            (folder / f"geoquery{fold}-{part}.jsonl").write_text("".join(lines), "utf-8")


def _command(values: flags.FlagValues) -> int:
    if values.write_folds:
        _write_folds(Path(values.data), Path(values.write_folds))
        return 0
    table = list(_operator_data(Path(values.data))) if "operators" in values.parts else []
    for part, name, splits in _experiments(Path(values.data), values.seed):
        if part in values.parts and (values.only or "") in name:
            figures, seconds = score(splits())
            whole = figures.pop("all")
            memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
            rows = [[name, *whole, seconds, memory]]
            rows += [[f"- {case}", *its] for case, its in figures.items() if case and its[0] != 1]
            print(*rows, sep="\n", file=sys.stderr)
            table += rows
    headers = [
        "Data, and cases with errors",
        "Accuracy",
        "Sure",
        "Right when sure",
        "Seconds",
        "Peak GB",
    ]
    table = [[*row, *[None] * (len(headers) - len(row))] for row in table]
    print(tabulate(table, headers, "github", floatfmt=("", ".3f", ".3f", ".3f", ".0f", ".1f")))
    return 0


_PARTS = ("cogs", "slog", "geoquery", "variants", "notations", "operators")


def _define_flags(values: flags.FlagValues) -> None:
    on: dict[str, Any] = {"flag_values": values}
    flags.DEFINE_string("data", "data", "The folder of the data sets.", **on)
    flags.DEFINE_list("parts", ",".join(_PARTS), f"Some of {', '.join(_PARTS)}.", **on)
    flags.DEFINE_string("only", None, "Run only the rows whose names hold this text.", **on)
    flags.DEFINE_string("write_folds", None, "Only write GeoQuery's folds to this folder.", **on)
    flags.DEFINE_integer("seed", 0, "Seeds from 100 up are for tuning.", 0, **on)
    flags.register_validator("parts", set(_PARTS).issuperset, f"use {', '.join(_PARTS)}", **on)


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs the command line, and returns its exit status."""
    return cli.run(__doc__, _define_flags, _command, arguments)


if __name__ == "__main__":
    sys.exit(main())
