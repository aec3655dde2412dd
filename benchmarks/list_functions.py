"""Reads the list functions of Rule et al., and runs the programs that define them.

The files are those of joshrule/list-routines-human-experiments: a "program" and 11 "examples".
"""

import functools
import json
import math
import operator
import random
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from benchmarks.scoring import Problem

SETTINGS = ("clean", "noisy", "long")
_SHOWN = 8


def _nth(position: int, xs: list) -> Any:
    return dict(enumerate(xs, 1))[position]


def _swap(i: int, j: int, xs: list) -> list:
    if max(i, j) > len(xs):
        return xs
    exchanged = {i: _nth(j, xs), j: _nth(i, xs)}
    return [exchanged.get(position, v) for position, v in enumerate(xs, 1)]


def _by_position(keep: Callable[[int], bool], xs: list) -> list:
    return [v for position, v in enumerate(xs, 1) if keep(position)]


_BUILT_IN: dict[str, tuple[int, Callable[..., Any]]] = {
    **{
        name: (2, getattr(operator, function))
        for name, function in zip(
            ("+", "-", "*", "/", "%", "<", ">", "==", "and", "or", "is_in", "concat"),
            "add sub mul floordiv mod lt gt eq and_ or_ contains concat".split(),  # noqa: SIM905
            strict=True,
        )
    },
    **{name: (1, f) for name, f in dict(length=len, max=max, min=min, sum=sum).items()},
    **{
        name: (1, operator.itemgetter(index))
        for name, index in dict(first=0, second=1, third=2, last=-1).items()
    },
    "product": (1, math.prod),
    "is_even": (1, lambda n: not n & 1),
    "is_odd": (1, lambda n: bool(n & 1)),
    "singleton": (1, lambda v: [v]),
    "reverse": (1, lambda xs: list(reversed(xs))),
    "unique": (1, lambda xs: sorted(set(xs), key=xs.index)),
    "flatten": (1, lambda lists: functools.reduce(operator.add, lists, [])),
    "repeat": (2, lambda v, times: times * [v]),
    "cons": (2, lambda v, xs: [v, *xs]),
    "append": (2, lambda xs, v: [*xs, v]),
    "nth": (2, _nth),
    "take": (2, lambda count, xs: xs[:count]),
    "drop": (2, lambda count, xs: xs[count:]),
    "takelast": (2, lambda count, xs: _by_position(lambda p: p > len(xs) - count, xs)),
    "droplast": (2, lambda count, xs: _by_position(lambda p: p <= len(xs) - count, xs)),
    "cut_idx": (2, lambda i, xs: _by_position(lambda p: p != i, xs)),
    "cut_val": (2, lambda v, xs: _by_position(lambda p: p != [*xs, v].index(v) + 1, xs)),
    "cut_vals": (2, lambda v, xs: [other for other in xs if other != v]),
    "zip": (2, lambda xs, ys: list(map(list, zip(xs, ys, strict=False)))),
    "sort": (2, lambda key, xs: sorted(xs, key=key)),
    "group": (2, lambda f, xs: [[v for v in xs if f(v) == k] for k in dict.fromkeys(map(f, xs))]),
    "map": (2, lambda f, xs: list(map(f, xs))),
    "mapi": (2, lambda f, xs: [f(i + 1)(v) for i, v in enumerate(xs)]),
    "filter": (2, lambda f, xs: list(filter(f, xs))),
    "filteri": (2, lambda f, xs: _by_position(lambda p: f(p)(xs[p - 1]), xs)),
    "find": (2, lambda f, xs: [i + 1 for i, v in enumerate(xs) if f(v)]),
    "count": (2, lambda f, xs: len(list(filter(f, xs)))),
    "range": (3, lambda a, step, b: list(range(a, b + (-1, 1)[step > 0], step))),
    "insert": (3, lambda v, i, xs: [*xs[: i - 1], v, *xs[i - 1 :]]),
    "splice": (3, lambda ys, i, xs: [*xs[: i - 1], *ys, *xs[i - 1 :]]),
    "replace": (3, lambda i, v, xs: [v if j + 1 == i else old for j, old in enumerate(xs)]),
    "swap": (3, _swap),
    "slice": (3, lambda i, j, xs: _by_position(lambda p: i <= p <= j, xs)),
    "cut_slice": (3, lambda i, j, xs: _by_position(lambda p: p < i or p > j, xs)),
    "fold": (3, lambda f, start, xs: functools.reduce(lambda a, v: f(a)(v), xs, start)),
}


def _curried(arity: int, function: Callable[..., Any]) -> Callable[[Any], Any]:
    if arity == 1:
        return function
    return lambda argument: _curried(arity - 1, functools.partial(function, argument))


def _value(expression: Any, bound: list) -> Any:
    """Evaluates an expression of the lambda calculus, where `$0` is the last variable bound."""
    match expression:
        case ["lambda", body]:
            return lambda argument: _value(body, [*bound, argument])
        case ["if", test, yes, no]:
            return _value(yes if _value(test, bound) else no, bound)
        case [function]:
            return _value(function, bound)
        case [*function, argument]:
            return _value(function, bound)(_value(argument, bound))
        case "empty":
            return []
    if expression in _BUILT_IN:
        return _curried(*_BUILT_IN[expression])
    return bound[-1 - int(expression[1:])] if expression[0] == "$" else int(expression)


def _output(program: str, x: list[int]) -> list[int] | None:
    """Returns a program's output, or `None` where it is not defined."""
    quoted = re.sub(r"[^\s()]+", r'"\g<0>"', program)
    function = _value(json.loads(quoted.translate(str.maketrans("() ", "[],"))), [])
    try:
        return function(x)
    except (LookupError, ValueError, ZeroDivisionError):
        return None


def _tasks(folder: str) -> dict[str, Any]:
    paths = sorted(Path(folder).glob("*.json"))
    return {path.stem: json.loads(path.read_text(encoding="utf-8")) for path in paths}


def functions(folder: str) -> dict[str, Callable[[list[int]], list[int] | None]]:
    """Returns the function of each file, in the order of their names."""
    programs = ((name, task["program"]) for name, task in _tasks(folder).items())
    return {name: functools.partial(_output, program) for name, program in programs}


def mislabelled(rng: random.Random, pairs: list[tuple[list, list]]) -> list[tuple[list, list]]:
    """Returns the pairs with one or two tokens of one output changed."""
    row = rng.choice([row for row, (_, y) in enumerate(pairs) if y] or [0])
    largest = max(9, *(max(x, default=0) for x, _ in pairs))
    output = list(pairs[row][1] or [None])
    for index in rng.sample(range(len(output)), min(rng.choice([1, 2]), len(output))):
        output[index] = rng.choice([t for t in range(largest + 1) if t != output[index]])
    return [(x, output if number == row else y) for number, (x, y) in enumerate(pairs)]


def problems(folder: str, setting: str) -> dict[str, Problem]:
    """Returns a problem for each file, in the order of their names. Each has 8 examples.

    The tests are the other examples, or for "long" 8 random lists of 11 to 20 items. "noisy" has
    one wrong label.
    """
    rng, found = random.Random(0), {}
    for name, task in _tasks(folder).items():
        pairs = [(example["i"], example["o"]) for example in task["examples"]]
        examples, tests = pairs[:_SHOWN], pairs[_SHOWN:]
        if setting == "noisy":
            examples = mislabelled(rng, examples)
        if setting == "long":
            tokens = [token for x, _ in pairs for token in x]
            inputs = [rng.choices(tokens, k=rng.randint(11, 20)) for _ in range(_SHOWN)]
            tests = [(x, y) for x in inputs if (y := _output(task["program"], x)) is not None]
        found[name] = Problem(examples, tests)
    return found
