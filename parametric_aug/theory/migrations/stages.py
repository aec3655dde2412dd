"""Turns programs of stages into terms. A stage took lists and gave a list, even for one number.

Some stages are today's primitives. Each of the others becomes a primitive with `_v2` after its
name, from its row in `stages.tsv`: what its tokens must be, its operands, and its value in Python.
"""

import csv
import itertools
import math
import operator
from importlib import resources
from typing import Any

from parametric_aug.domains.lists import LISTS
from parametric_aug.examples import Tokens
from parametric_aug.synthesis.codec import NUMBER_LIMIT, ORDER_LIMIT, Codec
from parametric_aug.synthesis.dsl import DSL
from parametric_aug.synthesis.evaluation import MAX_SIZE
from parametric_aug.synthesis.primitives import Primitive
from parametric_aug.synthesis.terms import INPUT, Term, apply, constant, variable
from parametric_aug.values.types import TOKEN, list_of

_PREFIX = "stage:"
"""Versions 3 to 5 put this before a stage's name, to tell it from a primitive's."""

_SAME_AS = {
    "reverse": ("reverse",),
    "sort": ("sort",),
    "sort_down": ("sort", "reverse"),
    "distinct": ("unique",),
    "concatenate": ("concat",),
}
"""Stages that are primitives of `LISTS`, applied in turn."""

_SAME_FOR_A_COUNT = ("take", "take_last", "drop", "drop_last")
"""Stages that are the primitive of their name, where the count is a constant from 0 up."""

_LIMITS = {"tokens": math.inf, "order": ORDER_LIMIT, "numbers": NUMBER_LIMIT}
"""A stage worked on the integers of `Codec`, and had no value on one of this size or more."""


def _primitive(row: dict[str, str]) -> Primitive:
    name, operands, limit = f"{row['name']}_v2", row["operands"].split(), _LIMITS[row["needs"]]
    # The operand `k` is a list of one item, or of none where a summary was of an empty list.
    unpack = "    if not k:\n        return []\n    k = k[0]\n" * ("k" in operands)
    head = f"def {name}({', '.join(operands)}):\n{unpack}"
    namespace: dict[str, Any] = {"itertools": itertools, "math": math, "operator": operator}
    exec(f"{head}    return {row['python']}", namespace)

    def checked(*lists: list) -> Tokens:
        codec = Codec(itertools.chain(*lists))
        codes = list(map(codec.encode, lists))
        if any(abs(code) >= limit for code in itertools.chain(*codes)):
            raise ValueError(f"{name} needs {row['needs']}")
        result = list(itertools.islice(namespace[name](*codes), MAX_SIZE + 1))
        if len(result) > MAX_SIZE or any(abs(code) >= limit for code in result):
            raise ValueError(f"the result of {name} is too large")
        return codec.decode(result)

    checked.__name__ = checked.__qualname__ = name
    checked.source = f"{head}    return list({row['python']})"  # type: ignore[attr-defined]
    lists = list_of(TOKEN)
    return Primitive(name, checked, (lists,) * len(operands), lists, takes_lists=True)


_TABLE = resources.files(__package__).joinpath("stages.tsv").read_text("utf-8").splitlines()
PRIMITIVES = {row["name"]: _primitive(row) for row in csv.DictReader(_TABLE, delimiter="\t")}
globals().update({member.name: member for member in PRIMITIVES.values()})  # For `pickle`.


def as_term(stored: Any, version: int, dsl: DSL) -> Term:
    """Returns a saved program as a term, with a primitive of `dsl` for each stage of a user's."""
    if not isinstance(stored, list):
        return Term.from_json(stored, dsl.__getitem__)
    name, *rest = stored
    if version < 3 and name in ("input", "constant"):
        return constant(tuple(rest)) if name == "constant" else INPUT
    operands = [as_term(operand, version, dsl) for operand in rest]
    if version >= 3 and not name.startswith(_PREFIX):
        return apply(dsl[name], *operands)
    name = name.removeprefix(_PREFIX)
    if name in _SAME_AS:
        for member in _SAME_AS[name]:
            operands = [apply(LISTS[member], *operands)]
        return operands[0]
    if name in _SAME_FOR_A_COUNT:
        match operands[1].value:
            case (int(count),) if count >= 0:
                return apply(LISTS[name], operands[0], constant(count))
    if name in PRIMITIVES:
        return apply(PRIMITIVES[name], *operands)
    return _in_place_of_own_stage(name, operands, dsl)


def _is_list(term: Term) -> bool:
    """Whether a stage's operand is a list. From version 3 on, it could also be one token."""
    if term.primitive:
        return term.primitive.result.depth > 0
    return term == INPUT or isinstance(term.value, tuple)


def _in_place_of_own_stage(name: str, operands: list[Term], dsl: DSL) -> Term:
    """Applies the user's primitive, which may take or give one token where the stage had a list."""
    if name not in dsl.names or dsl[name] not in dsl.added:
        raise ValueError(
            f"the theory uses your stage {name!r}; write it as a @primitive of that name, and "
            f"pass dsl=LISTS.add({name})"
        )
    member, (source, *others) = dsl[name], operands
    arguments = []
    for operand, type_ in zip(others, member.parameters[1:], strict=False):
        if type_.depth or not _is_list(operand):
            arguments.append(operand)
        elif operand.value:
            arguments.append(constant(operand.value[0]))
        else:
            arguments.append(apply(LISTS["first"], operand))
    if len(member.parameters) != len(operands):
        raise ValueError(f"your stage {name!r} took {len(operands)} arguments; so must {name}")
    if not member.parameters[0].depth:
        return apply(LISTS["map"], apply(member, variable("v"), *arguments), source)
    term = apply(member, source, *arguments)
    return term if member.result.depth else apply(LISTS["single"], term)
