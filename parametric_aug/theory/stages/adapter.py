"""Stages as primitives: those that a user adds, and those in theories that release 0.2 saved."""

import functools
import itertools
from collections.abc import Sequence
from typing import Any

from parametric_aug.theory.core.codec import Codec
from parametric_aug.theory.core.dsl import DSL
from parametric_aug.theory.core.primitives import Column, Primitive
from parametric_aug.theory.core.terms import INPUT, Term
from parametric_aug.theory.core.types import TOKEN, list_of
from parametric_aug.theory.stages.built_in import PLAIN
from parametric_aug.theory.stages.lists import Lists
from parametric_aug.theory.stages.table import STAGES, Stage

PREFIX = "stage:"
_ROWS_AT_ONCE, _MAX_CELLS = 256, 2**22


class StagePrimitive(Primitive):
    """Runs a stage on padded batches. A token and a list that holds it alone mean the same."""

    def __init__(self, stage: Stage, operands: int) -> None:
        self.stage, lists = stage, list_of(TOKEN)
        others = (lists if stage.argument in (None, "list") else TOKEN,) * (operands - 1)
        function, bits = PLAIN.get(stage, stage.function), stage.bits or stage.feature or 0
        super().__init__(
            PREFIX + stage.name, function, (lists, *others), lists, bits=bits, phrase=stage.phrase
        )

    def __reduce__(self) -> Any:
        return find_stage, (self.name, len(self.parameters))

    def run(self, columns: Sequence[Column], limit: int) -> Column:
        rows = [
            None if None in row else [v if isinstance(v, tuple) else (v,) for v in row]
            for row in zip(*columns, strict=True)
        ]
        codec = Codec(token for row in rows for operand in row or () for token in operand)
        coded = [None if row is None else list(map(codec.encode, row)) for row in rows]
        usable = [
            row is not None and all(abs(c) < self.stage.limit for codes in row for c in codes)
            for row in coded
        ]
        todo = list(itertools.compress(coded, usable))
        # Some stages compare every two items, so a batch's memory grows with its width squared.
        widest = max((len(codes) for row in todo for codes in row or ()), default=1)
        size = max(min(_ROWS_AT_ONCE, _MAX_CELLS // (widest**2 + 1)), 1)
        values = itertools.chain.from_iterable(
            self._run_batch(todo[start : start + size], codec, limit)
            for start in range(0, len(todo), size)
        )
        return [next(values) if is_usable else None for is_usable in usable]

    def _run_batch(self, rows: list, codec: Codec, limit: int) -> Column:
        operands = [Lists.of(operand) for operand in zip(*rows, strict=True)]
        result, defined = self.stage(*operands)
        if self.stage.grows:  # The first call has shown how much room the results need.
            width = int(result.length[result.length <= limit].max(initial=1))
            result, defined = self.stage(*operands, width=width)
        pairs = zip(result.rows(), defined.tolist(), strict=True)
        return [codec.decode(codes) if is_defined else None for codes, is_defined in pairs]


_primitive_of = functools.lru_cache(maxsize=1024)(StagePrimitive)


def find_stage(name: str, operands: int) -> Primitive:
    """Returns the primitive for a stage, with or without the prefix, or raises `ValueError`."""
    if (name := name.removeprefix(PREFIX)) not in STAGES:
        raise ValueError(f"the theory uses the stage {name!r}; import the code that adds it")
    return _primitive_of(STAGES[name], operands)


def with_added_stages(dsl: DSL) -> DSL:
    """Returns a DSL that also has the stages which users have added with a price."""
    added = [s for s in STAGES.values() if s not in PLAIN and (s.bits or s.feature)]
    return dsl.add(*(_primitive_of(s, 1 + bool(s.argument)) for s in added)) if added else dsl


def upgraded(stored: Any) -> Any:
    """Returns a term that was saved in format version 1 or 2, as version 3 saves it."""
    name, *rest = stored
    if name in ("input", "constant"):
        return {"constant": rest} if rest else INPUT.to_json()
    return [PREFIX + name, *map(upgraded, rest)]


def read_term(stored: Any, dsl: DSL) -> Term:
    """Returns a saved term, whose primitives are those of `dsl` or are stages."""
    return Term.from_json(
        stored,
        lambda name, count: find_stage(name, count) if name.startswith(PREFIX) else dsl[name],
    )
