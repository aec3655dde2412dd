"""The list DSL for a word's meaning. One argument is `x`; two are `left(x)` and `right(x)`."""

import functools
from collections.abc import Sequence
from typing import NewType

from parametric_aug.examples import Pair, Token
from parametric_aug.synthesis.dsl import DSL
from parametric_aug.synthesis.primitives import primitive
from parametric_aug.synthesis.prior import Prior
from parametric_aug.synthesis.terms import INPUT, apply
from parametric_aug.values.kind import Kind
from parametric_aug.values.noise import Dataset
from parametric_aug.values.recognition import TOKEN_LISTS
from parametric_aug.values.types import from_annotation

Arguments = NewType("Arguments", tuple)
"""The outputs of an operator's two arguments."""


@primitive(notation="x", bits=0.5)
def left_argument(arguments: Arguments) -> Sequence[Token]:
    return arguments[0]


@primitive(notation="y", bits=0.5)
def right_argument(arguments: Arguments) -> Sequence[Token]:
    return arguments[1]


FIRST, SECOND = apply(left_argument, INPUT), apply(right_argument, INPUT)


class _TwoLists(Kind):
    type = from_annotation(Arguments)


@functools.lru_cache(maxsize=4)
def _with_two_arguments(dsl: DSL) -> DSL:
    return dsl.add(left_argument, right_argument)


def prior_of_meanings(dsl: DSL, arity: int, pairs: Sequence[Pair]) -> Prior:
    """Returns the prior for a word's meaning. With two arguments, an input is a pair of lists."""
    if arity < 2:
        return Prior(dsl, Dataset(pairs))
    kinds = TOKEN_LISTS._replace(input=_TwoLists())
    return Prior(_with_two_arguments(dsl), Dataset(pairs, kinds=kinds))
