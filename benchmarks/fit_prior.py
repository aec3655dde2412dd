"""Fits the weights of a DSL to solved tasks, and writes them where the library reads them.

python -m benchmarks.fit_prior --folder=LIST_FUNCTIONS --workers=2
python -m benchmarks.fit_prior --domain=text --tasks=text.json,tables.json --workers=2
python -m benchmarks.fit_prior --domain=values --tasks=functions.json,arguments.json --workers=2

It solves the tasks that are not set aside with the present weights, and counts the choices in each
program that also passes its tests. This is one round of expectation maximisation. For values, it
also counts the programs in `snippets.py`.
"""

import contextlib
import functools
import json
import random
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from importlib import resources
from pathlib import Path
from typing import Any

from absl import flags

from benchmarks.accuracy import problems
from benchmarks.everyday import random_function
from benchmarks.exercises import FOR_ABLATION, draw_problem
from benchmarks.scoring import Problem, in_parallel, part_of
from benchmarks.snippets import snippets
from benchmarks.tasks import tasks
from experiments import cli
from parametric_aug import infer
from parametric_aug.proposers.languages import languages
from parametric_aug.proposers.program import Program
from parametric_aug.synthesis.pcfg import Production, choice_key
from parametric_aug.synthesis.prior import Prior
from parametric_aug.synthesis.terms import Term
from parametric_aug.theory import DSL, LISTS, RUNS, TEXT, VALUES
from parametric_aug.theory.inference import DEFAULT_BUDGET
from parametric_aug.values.noise import Dataset

TUNING_SEED = 1000
_COMPOSITIONS = 90
VALUES_BUDGET = 300_000
"""Most of the public functions are out of reach, so each gets less than the default."""

_SMOOTHINGS, _FOLDS = (2, 4, 8, 16, 32, 64), 10

_DOMAINS = {
    "lists": (LISTS, "lists.json"),
    "text": (TEXT, "text/text.json"),
    "runs": (RUNS, "runs/runs.json"),
    "values": (VALUES, "values.json"),
}

_FLAT = replace(LISTS, smoothing=64)
"""Tasks are solved with the slots nearly alike, so that an odd choice cannot reinforce itself."""

Solved = tuple[Term, Dataset]


def _composition(seed: int) -> Problem:
    function = random_function(random.Random(f"prior {seed}"), 20)
    return draw_problem(function, str(seed), 20, 12, range(3, 11), 20)


def developed_problems(folder: str) -> dict[str, Problem]:
    """Returns the list functions and exercises that are not set aside, and random compositions."""
    clean, long, exercises = (
        part_of(problems(name, folder, TUNING_SEED), "developed")
        for name in ("clean", "long", "exercises")
    )
    functions = {n: p._replace(tests=[*p.tests, *long[n].tests]) for n, p in clean.items()}
    composed = {f"random {n}": _composition(TUNING_SEED + n) for n in range(_COMPOSITIONS)}
    extra = {n: draw_problem(f, n, 6, 12, range(3, 11), 20) for n, f in FOR_ABLATION.items()}
    return functions | exercises | composed | extra


def solve(problem: Problem, dsl: DSL = _FLAT, budget: int = DEFAULT_BUDGET) -> Solved | None:
    """Returns the likeliest program that passes every test, with the examples."""
    inputs, outputs = zip(*problem.tests, strict=True)
    # Some public tasks hold `None`, or have a test of another kind than their examples.
    with contextlib.suppress(TypeError, ValueError):
        theory = infer(problem.examples, dsl=dsl, budget=budget)
        data, xs = Dataset(theory.pairs, kinds=theory.kinds), theory.kinds.take_inputs(inputs)
        for hypothesis, _, exceptions in theory.beliefs:
            if not isinstance(hypothesis, Program) or exceptions:
                continue
            if all(map(theory.agrees, hypothesis.answer_all(xs), outputs)):
                return hypothesis.term, data
    return None


def prior_of(dsl: DSL, data: Dataset, term: Term) -> Prior:
    """Returns the prior of the language in which a program is cheapest."""
    return min((one.prior for one in languages(dsl, data)), key=lambda prior: prior.cost(term))


def _solve_in(domain: str, problem: Problem) -> Solved | None:
    if domain != "values":
        return solve(problem, _FLAT if domain == "lists" else _DOMAINS[domain][0])
    found = solve(problem, VALUES, VALUES_BUDGET)
    # These weights are for the tasks that need several parts joined.
    return None if found and any(p.subject.covers(found[1]) for p in VALUES.parts) else found


def _choices(dsl: DSL, entry: Solved) -> Counter[tuple[str, str]]:
    """Returns how often each choice fills each slot in one program."""
    (term, data), counts = entry, Counter[tuple[str, str]]()
    for hole, choice, share in prior_of(dsl, data, term).choices(term):
        # The primitives of records are made for each task, and have no weights to fit.
        is_ours = not isinstance(choice, Production) or choice.primitive in dsl.primitives
        if is_ours and hole.slot.partition(".")[0].partition("/")[0] in ("output", *dsl.names):
            counts[hole.key, choice_key(choice)] += share  # type: ignore[assignment]
    return counts


def _summed(programs: Iterable[Counter[tuple[str, str]]]) -> dict[str, dict[str, float]]:
    """Returns the choices of some programs as a DSL's `counts`."""
    counts: dict[str, dict[str, float]] = defaultdict(dict)
    for (slot, choice), count in sorted(sum(programs, Counter()).items()):
        if count >= 0.05:
            counts[slot][choice] = round(count, 1)
    return counts


def counted(solved: Sequence[Solved], dsl: DSL = LISTS) -> dict[str, dict[str, float]]:
    """Returns how often each choice filled each slot."""
    return _summed(_choices(dsl, entry) for entry in solved)


def _held_out_bits(solved: Sequence[Solved], base: DSL) -> dict[float, float]:
    """Returns, for each smoothing, a program's mean cost under weights fitted without it."""
    totals, choices = dict.fromkeys(_SMOOTHINGS, 0.0), [_choices(base, one) for one in solved]
    for fold in range(_FOLDS):
        counts = _summed(found for number, found in enumerate(choices) if number % _FOLDS != fold)
        for smoothing in _SMOOTHINGS:
            dsl = replace(base, counts=counts, smoothing=smoothing)
            totals[smoothing] += sum(prior_of(dsl, d, t).cost(t) for t, d in solved[fold::_FOLDS])
    return {smoothing: total / len(solved) for smoothing, total in totals.items()}


def _command(values: flags.FlagValues) -> int:
    dsl, name = _DOMAINS[values.domain]
    if dsl is LISTS:
        given = list(developed_problems(values.folder).values())
    else:
        sets = [values.domain, *values.tasks]
        given = [p for s in sets for p in tasks(s, "developed", TUNING_SEED).values()]
    solver = functools.partial(_solve_in, values.domain)
    solved = list(filter(None, in_parallel(solver, given, values.workers)))
    count = len(solved)
    if dsl is not LISTS:  # Many of these tasks are one function on other inputs.
        solved = list({term: (term, data) for term, data in solved}.values())
    solved += snippets() if dsl is VALUES else ()
    costs = _held_out_bits(solved, dsl)
    # Users' tasks are less alike than these, so it takes the most smoothing that loses under a bit.
    smoothing = max(option for option in costs if costs[option] < min(costs.values()) + 1)
    bits = costs[smoothing]
    rows = (f"{json.dumps(slot)}: {json.dumps(row)}" for slot, row in counted(solved, dsl).items())
    text = f'{{"smoothing": {smoothing}, "counts": {{\n' + ",\n".join(rows) + "\n}}\n"
    out = values.out or str(resources.files("parametric_aug.domains") / name)
    Path(out).write_text(text, encoding="utf-8")
    print(f"{count} of {len(given)} tasks solved; a held-out program costs {bits:.1f} bits")
    return 0


def _define_flags(values: flags.FlagValues) -> None:
    on: dict[str, Any] = {"flag_values": values}
    flags.DEFINE_enum("domain", "lists", list(_DOMAINS), "Which DSL to fit.", **on)
    flags.DEFINE_list("tasks", "", "For all but lists, files of tasks besides ours.", **on)
    flags.DEFINE_string("folder", None, "The list functions of Rule et al., one file each.", **on)
    flags.DEFINE_string("out", None, "Where to write the weights, if not in the package.", **on)
    flags.DEFINE_integer("workers", 1, "How many processes.", lower_bound=1, **on)


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs the command line, and returns its exit status."""
    return cli.run(__doc__, _define_flags, _command, arguments)


if __name__ == "__main__":
    sys.exit(main())
