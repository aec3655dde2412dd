"""Adds the stages of release 0.2 to `STAGES`. The search does not use them.

`built_in.tsv` gives each one's attributes, the width of its result, and its value in plain Python.
"""

import csv
import itertools
import math
import operator
from collections.abc import Callable
from importlib import resources
from typing import Any

import jax
import numpy as np

from parametric_aug.theory.core.codec import NUMBER_LIMIT
from parametric_aug.theory.core.evaluation import MAX_SIZE
from parametric_aug.theory.stages.lists import Lists
from parametric_aug.theory.stages.table import STAGES, Stage

_WIDTHS: dict[str, Callable[[list[int]], int]] = {
    "one": lambda widths: 1,
    "first": lambda widths: widths[0],
    "widest": lambda widths: max(widths[1:]),
    "sum": sum,
    "pairs": lambda widths: 2 * max(widths),
    "triples": lambda widths: 3 * max(widths),
}

PLAIN: dict[Stage, Callable[..., Any]] = {}
"""Each of these stages as a function of plain lists, with the attribute `source`."""


def _plain(name: str, operands: list[str], python: str) -> Callable[..., Any]:
    body = f"return {python}"
    if "k" in operands:  # The argument is a list of one item, or of none for an empty result.
        body = f"if not k:\n        return []\n    k = k[0]\n    {body}"
    source = f"def {name}({', '.join(operands)}):\n    {body}"
    namespace: dict[str, Any] = {"itertools": itertools, "math": math, "operator": operator}
    exec(source, namespace)
    namespace[name].source = source.replace(f"return {python}", f"return list({python})")
    return namespace[name]


def _padded(plain: Callable[..., Any], rule: str, numeric: bool) -> Callable[..., Lists]:
    """Lifts a function of plain lists to `Lists`. Under `jit` it runs on the host."""

    def on_row(operands: tuple[list[int], ...]) -> list[int]:
        try:
            result = list(itertools.islice(plain(*operands), MAX_SIZE + 1))
        except (ZeroDivisionError, ValueError):
            return [NUMBER_LIMIT]
        return [max(min(v, NUMBER_LIMIT), -NUMBER_LIMIT) for v in result] if numeric else result

    def function(*operands: Any, width: int = 0) -> Lists:
        lists = [
            o if isinstance(o, Lists) else operands[0].summary(o + 0 * operands[0].size, True)
            for o in operands
        ]
        room, count = width or _WIDTHS[rule]([x.width for x in lists]), len(lists[0].items)

        def on_host(*batches: Lists) -> Lists:
            rows = zip(*(batch.rows() for batch in batches), strict=True)
            return Lists.of(list(map(on_row, rows))).resized(room)

        if all(isinstance(x.items, np.ndarray) for x in lists):
            return on_host(*lists)
        shapes = (jax.ShapeDtypeStruct(shape, np.int32) for shape in [(count, room), (count,)])
        return jax.pure_callback(on_host, Lists(*shapes), *lists, vmap_method="sequential")

    return function


def _add(row: dict[str, Any]) -> None:
    plain = _plain(row["name"], row["operands"].split(), row["python"])
    traits: dict[str, Any] = {key: float(row[key]) for key in ("bits", "feature") if row[key]}
    STAGES[row["name"]] = added = Stage(
        row["name"],
        _padded(plain, row["width"], row["needs"] == "numbers"),
        row["phrase"],
        argument=row["argument"] or None,
        needs=row["needs"],
        **traits | dict.fromkeys(row["traits"].split(), True),
    )
    PLAIN[added] = plain


_TABLE = resources.files(__package__).joinpath("built_in.tsv").read_text("utf-8")
for _row in csv.DictReader(_TABLE.splitlines(), delimiter="\t"):
    _add(_row)
