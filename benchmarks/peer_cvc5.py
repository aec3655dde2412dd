"""Solves a text task with the SyGuS solver of cvc5, which `pip install cvc5` brings."""

import itertools
import re
import time
from collections import Counter
from collections.abc import Sequence
from typing import Any

from pebble import ProcessExpired, concurrent

from benchmarks.scoring import Outcome, Problem

_GRAMMAR = """
(synth-fun f ({parameters}) String ((S String) (I Int) (B Bool)) (
  (S String ({names} {constants} (str.++ S S) (str.replace S S S) (str.at S I) (str.substr S I I)
    (str.from_int I) (str.to_lower S) (str.to_upper S) {branch}))
  (I Int (0 1 2 3 4 5 (+ I I) (- I I) (str.len S) (str.to_int S) (str.indexof S S I)))
  (B Bool ((= I I) (str.prefixof S S) (str.suffixof S S) (str.contains S S)))))
"""
"""The operators of the SyGuS competition's string tasks, with cvc5's two for letter case."""


def _quoted(text: str) -> str:
    return '"' + "".join(f"\\u{{{ord(character):x}}}" for character in text) + '"'


def _columns(x: Any) -> list[str]:
    return [x] if isinstance(x, str) else list(x)


def _call(x: Any) -> str:
    return f"(f {' '.join(map(_quoted, _columns(x)))})"


def _constants(examples: Sequence[tuple[Any, Any]]) -> list[str]:
    """Returns the symbols, and the words and runs of symbols, that most inputs or outputs hold."""
    found = ["", " "]
    for texts in ([" ".join(_columns(x)) for x, _ in examples], [y for _, y in examples]):
        parts = (re.findall(r"\w+|\W", text) + re.findall(r"\W+", text) for text in texts)
        counts = Counter(itertools.chain(*map(dict.fromkeys, parts)))
        found += [part for part, count in counts.items() if 2 * count > len(examples)]
    return list(dict.fromkeys(found))


def _solved(problem: Problem, branches: bool) -> tuple[list[bool], float, str]:
    """Returns which tests are right, the processor time of the search, and the solution."""
    import cvc5

    solver = cvc5.Solver(terms := cvc5.TermManager())
    solver.setOption("sygus", "true")
    solver.setOption("incremental", "false")  # Otherwise it times out on a plain template.
    parser = cvc5.InputParser(solver)
    symbols = parser.getSymbolManager()
    names = [f"x{number}" for number, _ in enumerate(_columns(problem.examples[0][0]))]
    script = "(set-logic ALL)" + _GRAMMAR.format(
        parameters=" ".join(f"({name} String)" for name in names),
        names=" ".join(names),
        branch="(ite B S S)" * branches,
        constants=" ".join(map(_quoted, _constants(problem.examples))),
    )
    script += "".join(f"(constraint (= {_call(x)} {_quoted(str(y))}))" for x, y in problem.examples)
    parser.setStringInput(cvc5.InputLanguage.SYGUS_2_1, script, "task")
    while not (command := parser.nextCommand()).isNull():
        command.invoke(solver, symbols)
    parser.setStringInput(cvc5.InputLanguage.SYGUS_2_1, "f", "name")
    function, start = parser.nextTerm(), time.process_time()
    if not solver.checkSynth().hasSolution():
        return [False] * len(problem.tests), time.process_time() - start, ""
    seconds, solution = time.process_time() - start, solver.getSynthSolution(function)
    right = []
    for x, y in problem.tests:
        arguments = (terms.mkString(_quoted(column)[1:-1], True) for column in _columns(x))
        value = solver.simplify(terms.mkTerm(cvc5.Kind.APPLY_UF, solution, *arguments))
        right.append(value.getStringValue() == y)
    return right, seconds, str(solution)


def attempt_with_cvc5(problem: Problem, seconds: float, branches: bool) -> Outcome:
    """Runs cvc5 in a process of its own, which is ended after so many seconds.

    With `branches` it can fit any examples, but often by a case for each, which fails on others.
    """
    try:
        right, seconds, best = concurrent.process(timeout=seconds)(_solved)(
            problem, branches
        ).result()
    except (TimeoutError, ProcessExpired):
        right, best = [False] * len(problem.tests), None
    return Outcome(right, [float("nan")] * len(right), seconds, best)
