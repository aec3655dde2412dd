"""The families of tasks that the confidence is fitted on.

Each holds only developed tasks, and generated ones use the seeds that are kept for tuning. The
same task often appears with several numbers of examples, so that the fit sees what they are worth.
"""

import contextlib
import itertools
import random
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from benchmarks import slog
from benchmarks.accuracy import problems
from benchmarks.calibration import random_problem
from benchmarks.columns import messy_columns
from benchmarks.composition import mislabelled
from benchmarks.exercises import exercises, rare_branches
from benchmarks.fit_prior import TUNING_SEED
from benchmarks.formats import FORMATS, SET_ASIDE, Format
from benchmarks.grammars import Kind, draw_puzzle
from benchmarks.inputs import with_an_edit
from benchmarks.rows import rows_of
from benchmarks.scoring import Problem, part_of
from benchmarks.sentences import Split, folds, in_another_language, query_folds
from benchmarks.tasks import tasks

_RANDOM_FUNCTIONS, _GRAMMARS, _MOST_OF_A_FILE = 120, 12, 80
"""These bound the time that the fit takes."""

_GRAMMAR_KINDS = (Kind(), Kind(examples=30), Kind(curriculum=False), Kind(wrong=1))


def _developed(named: dict[str, Problem]) -> list[Problem]:
    return list(part_of(named, "developed").values())


def _of_tasks(name: str | Path) -> list[Problem]:
    found = list(tasks(str(name), "developed", TUNING_SEED).values())
    return found[:: -(-len(found) // _MOST_OF_A_FILE)]


def _from_fewer(given: Iterable[Problem], count: int) -> list[Problem]:
    """Returns the problems with only their first examples. The others become tests."""
    return [
        p._replace(examples=p.examples[:count], tests=[*p.examples[count:], *p.tests])
        for p in given
    ]


def _also_from_fewer(given: Sequence[Problem], count: int) -> list[Problem]:
    return [*given, *_from_fewer(given, count)]


def _list_functions(folder: Path) -> list[Problem]:
    clean, noisy, long = (_developed(problems(n, str(folder))) for n in ("clean", "noisy", "long"))
    both = [p._replace(tests=[*p.tests, *q.tests]) for p, q in zip(clean, long, strict=True)]
    return [*_also_from_fewer(both, 4), *noisy]


def _exercises() -> list[Problem]:
    few, many = (_developed(exercises(count, TUNING_SEED)) for count in (4, 40))
    return few + many[::3]


def _columns() -> list[Problem]:
    draws = enumerate((3, 5, 5, 12), TUNING_SEED)
    return [p for seed, labels in draws for p in _developed(messy_columns(seed, labels))]


def _grammars() -> list[Problem]:
    seeds = range(TUNING_SEED, TUNING_SEED + _GRAMMARS)
    puzzles = (draw_puzzle(seed, kind) for kind in _GRAMMAR_KINDS for seed in seeds)
    return [Problem(puzzle.train, puzzle.test) for puzzle in puzzles]


def _sentences(data: Path) -> list[Problem]:
    """Returns real questions, and regular sentences from few rows, of which some are wrong."""
    questions = [row for at, row in enumerate(rows_of(data / "geoquery/train.tsv")) if at % 3 != 2]
    translated = list(map(in_another_language, questions))
    splits = [*folds(questions), *folds(translated)[:3], *query_folds(questions)[:2]]
    splits += folds(questions[:150])[:2]
    rng, slog_rows = random.Random(TUNING_SEED), rows_of(data / "slog/train.tsv.xz")
    for count, wrong in itertools.product((100, 300, 1500), (0, 0.03)):
        rows = rng.sample(slog_rows, count + 300)
        tests = slog.structural_tests(slog_rows, TUNING_SEED, 10) | {"": rows[count:]}
        splits.append(Split(mislabelled(rng, rows[:count], wrong), tests))
    return [Problem(train, list(itertools.chain(*tests.values()))) for train, tests in splits]


def _with_strangers(form: Format) -> Problem:
    """Returns a problem whose tests are real inputs, and as many that have one random edit."""
    rng = random.Random(TUNING_SEED)
    examples, tests = form.examples(rng, 20), form.examples(rng, 30)
    alphabet = tuple(dict.fromkeys(token for x, _ in examples for token in x))
    for x in (with_an_edit(rng, x, alphabet) for x in form.inputs(rng, len(tests))):
        with contextlib.suppress(ValueError, LookupError):  # The function has no value there.
            tests.append((x, tuple(form.function(list(x)))))
    return Problem(examples, tests)


def families(data: Path) -> dict[str, Callable[[], list[Problem]]]:
    """Returns what makes each family. `fit_confidence.py` says what `data` holds."""
    files, seeds = data / "tasks", range(TUNING_SEED, TUNING_SEED + _RANDOM_FUNCTIONS)
    return {
        "list functions": lambda: _list_functions(data / "list_functions"),
        "list exercises": _exercises,
        "random functions": lambda: list(map(random_problem, seeds)),
        "rare branches": lambda: list(rare_branches(TUNING_SEED).values()),
        "runs": lambda: _of_tasks(files / "runs.json") + _of_tasks("runs"),
        "formats": lambda: [_with_strangers(f) for n, f in FORMATS.items() if n not in SET_ASIDE],
        "grammars": _grammars,
        "sentences": lambda: _sentences(data),
        "values": lambda: _also_from_fewer(_of_tasks("values"), 5),
        "CodeARC": lambda: _of_tasks(files / "functions.json"),
        "text exercises": lambda: _also_from_fewer(_of_tasks("text"), 3) + _of_tasks("noisy_text"),
        "PROSE": lambda: _also_from_fewer(_of_tasks(files / "text.json"), 3),
        "tables": lambda: _of_tasks(files / "tables.json"),
        "messy columns": _columns,
    }
