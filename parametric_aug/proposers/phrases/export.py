"""Writes a grammar as a Python module: the parser's own source, and then what it has learned."""

import ast
import inspect
import json
import pprint

from parametric_aug.proposers.phrases import (
    chart,
    clauses,
    counts,
    endings,
    ranking,
    reader,
    rules,
    smoothing,
    spans,
    weights,
    word_classes,
)

_MODULES = (
    rules,
    spans,
    smoothing,
    counts,
    word_classes,
    weights,
    chart,
    clauses,
    ranking,
    endings,
    reader,
)
"""Each comes after those that it imports."""

_FUNCTION = """def f(x):
    if (answer := READER.read(tuple(x))) is None:
        raise ValueError("no rules of the grammar fit this input")
    return list(answer.output)
"""


def _is_our_import(node: ast.stmt) -> bool:
    return isinstance(node, ast.ImportFrom) and (node.module or "").startswith("parametric_aug")


def to_python(learned: reader.Reader) -> str:
    """Returns a module that defines `f(x)`. It needs NumPy."""
    blocks = ["# It needs numpy.\nToken = int | str\nTokens = tuple[Token, ...]"]
    for module in _MODULES:
        lines = (source := inspect.getsource(module)).splitlines()
        for node in reversed(list(filter(_is_our_import, ast.parse(source).body))):
            del lines[node.lineno - 1 : node.end_lineno]
        blocks.append("\n".join(lines))
    stored = json.loads(json.dumps(learned.to_json()))
    table = pprint.pformat(stored, width=100, compact=True, sort_dicts=False)
    return "\n\n\n".join([*blocks, f"READER = Reader.from_json(\n{table}\n)", _FUNCTION])
