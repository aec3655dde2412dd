"""Scores sure answers on messy columns, from five labels and again after some questions.

python -m benchmarks.messy --sets=columns --part=aside --questions=8 --workers=2

A set is `columns`, or a file of tasks as `benchmarks.tasks` reads them.
"""

import functools
import sys
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from absl import flags
from tabulate import tabulate

from benchmarks.scoring import SURE, Problem, in_parallel, is_right
from benchmarks.tasks import tasks
from experiments import cli
from parametric_aug import Theory, infer

_STAGES = ("alone", "with the pool", "after asking")


class Tally(NamedTuple):
    """How many rows have no label, and how many of their answers are right, sure, or both."""

    rows: int
    right: int
    sure: int
    sure_and_right: int
    questions: int


def _tally(theory: Theory, tests: Sequence[tuple[Any, Any]], questions: int = 0) -> Tally:
    guesses = theory.predict_all(x for x, _ in tests)
    right = [is_right(guess.output, y) for guess, (_, y) in zip(guesses, tests, strict=True)]
    sure = [ok for ok, guess in zip(right, guesses, strict=True) if guess.confidence >= SURE]
    return Tally(len(tests), sum(right), len(sure), sum(sure), questions)


def _stages(most_questions: int, problem: Problem) -> Iterator[Tally]:
    """Yields a tally for each of `_STAGES`. A row that was asked about no longer counts."""
    examples, tests = list(problem.examples), list(problem.tests)
    pool = [x for x, _ in tests]
    yield _tally(theory := infer(examples), tests)
    yield _tally(theory := theory.with_pool(pool), tests)
    for _ in range(most_questions):
        if (question := theory.ask(pool)) is None:
            break
        examples.append(next(pair for pair in tests if pair[0] == question))
        tests = [pair for pair in tests if pair[0] != question]
        theory = infer(examples, unlabelled=pool)
    if most_questions:
        yield _tally(theory, tests, len(examples) - len(problem.examples))


def tallies(most_questions: int, problem: Problem) -> list[Tally]:
    """Returns the tallies of one column."""
    return list(_stages(most_questions, problem))


def _row(columns: dict[str, Tally]) -> dict[str, Any]:
    rows, right, sure, both, questions = map(sum, zip(*columns.values(), strict=True))
    shares = {name: one.sure_and_right / one.sure for name, one in columns.items() if one.sure}
    return {
        "right": right / rows,
        "sure": sure / rows,
        "right when sure": both / sure if sure else None,
        "worst column": min(shares.values(), default=None),
        "columns under 0.9": sum(share < 0.9 for share in shares.values()),
        "columns": len(columns),
        "questions each": questions / len(columns),
    }


def _command(values: flags.FlagValues) -> int:
    rows = []
    for name in cli.names(values, "sets"):
        problems, score = (
            tasks(name, values.part, values.seed),
            functools.partial(tallies, values.questions),
        )
        found = in_parallel(score, list(problems.values()), values.workers)
        for stage, results in zip(_STAGES, zip(*found, strict=True), strict=False):
            columns = dict(zip(problems, results, strict=True))
            rows.append({"set": name.rpartition("/")[2], "stage": stage} | _row(columns))
    print(tabulate(rows, "keys", "github", floatfmt=".3f"))
    return 0


def _define_flags(values: flags.FlagValues) -> None:
    on: dict[str, Any] = {"flag_values": values}
    flags.DEFINE_list("sets", "columns", "Files of tasks, or columns.", **on)
    flags.DEFINE_enum("part", "all", ["all", "developed", "aside"], "A third is aside.", **on)
    flags.DEFINE_integer("questions", 8, "The most that `ask` may ask.", lower_bound=0, **on)
    flags.DEFINE_integer("seed", 0, "Draws the rows. Seeds from 1,000 up are for tuning.", **on)
    flags.DEFINE_integer("workers", 1, "How many processes.", lower_bound=1, **on)


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs the command line, and returns its exit status."""
    return cli.run(__doc__, _define_flags, _command, arguments)


if __name__ == "__main__":
    sys.exit(main())
