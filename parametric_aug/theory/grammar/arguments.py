"""The list DSL for a word's meaning. One argument is `x`; two are `left(x)` and `right(x)`."""

import functools
import itertools
from collections.abc import Sequence
from dataclasses import replace
from typing import NewType

from parametric_aug.examples import Pair, Token, Tokens
from parametric_aug.theory.core.constants import TokenConstants
from parametric_aug.theory.core.dsl import DSL
from parametric_aug.theory.core.noise import Code
from parametric_aug.theory.core.primitives import primitive
from parametric_aug.theory.core.terms import INPUT, apply
from parametric_aug.theory.core.types import from_annotation

Arguments = NewType("Arguments", tuple)
"""The outputs of an operator's two arguments."""


@primitive(notation="x", bits=0.5)
def left_argument(arguments: Arguments) -> Sequence[Token]:
    return arguments[0]


@primitive(notation="y", bits=0.5)
def right_argument(arguments: Arguments) -> Sequence[Token]:
    return arguments[1]


FIRST, SECOND = apply(left_argument, INPUT), apply(right_argument, INPUT)


def _joined(pairs: Sequence[Pair]) -> list[Pair]:
    return [(tuple(itertools.chain(*x)), y) for x, y in pairs]  # type: ignore[arg-type]


class _ArgumentConstants(TokenConstants):
    def __init__(self, pairs: Sequence[Pair], alphabet: Tokens = ()) -> None:
        super().__init__(_joined(pairs), alphabet)
        self.signature = self.signature._replace(input=from_annotation(Arguments), items=())


@functools.lru_cache(maxsize=4)
def with_two_arguments(dsl: DSL) -> DSL:
    """Returns the DSL whose terms take a pair of lists, where those of `dsl` take one list."""
    return replace(dsl.add(left_argument, right_argument), constants=_ArgumentConstants)


class ArgumentCode(Code):
    """Examples whose inputs are pairs of lists. With no theory, an output may copy from both."""

    def __init__(self, pairs: Sequence[Pair]) -> None:
        super().__init__(_joined(pairs))
        self.pairs = pairs
