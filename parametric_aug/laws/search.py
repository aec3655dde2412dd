"""Finds the combinations of laws that the examples support, or checks those a user states."""

import itertools
import math
import re
from collections.abc import Iterator, Sequence

from parametric_aug.examples import Pair
from parametric_aug.laws import itemwise
from parametric_aug.laws.deletion import Deletion
from parametric_aug.laws.evidence import Evidence
from parametric_aug.laws.positions import Positions
from parametric_aug.laws.relabellings import (
    FAMILIES,
    AllMaps,
    IncreasingWithin,
    KeepsClass,
    NonDecreasing,
    NoRelabelling,
    Relabelling,
)
from parametric_aug.laws.structure import Conflict, Structure
from parametric_aug.laws.table import Table

STRUCTURES: dict[str, type[Structure]] = {
    "concatenation": itemwise.Concatenation,
    "by_place": itemwise.ByPlace,
    "by_place_from_end": itemwise.ByPlaceFromEnd,
    "positions": Positions,
    "by_earlier_items": itemwise.ByEarlierItems,
    "by_later_items": itemwise.ByLaterItems,
    "by_previous_item": itemwise.ByPreviousItem,
    "by_next_item": itemwise.ByNextItem,
    "deletion": Deletion,
}
ANY_ORDER = "any_order"

MIN_AGREEMENTS = 3

_MARGIN = 7.0
"""A hypothesis that costs this many bits more than the best has under 1% of its weight."""

_MAX_SHOWN = 6


class LawRefutedError(ValueError):
    """The examples contradict a stated law.

    Attributes:
        counterexample: the indices of examples that cannot all hold under it.
    """

    def __init__(self, message: str, counterexample: Sequence[int] = ()) -> None:
        super().__init__(message)
        self.counterexample = list(counterexample)


def saving_needed(evidence: Evidence) -> float:
    """Bits that a hypothesis must save after paying for its name. More data allows more flukes."""
    return 2.5 * math.log2(max(len(evidence.order), 4))


def _relabellings(evidence: Evidence) -> Iterator[Relabelling]:
    for family in FAMILIES.values():
        if evidence.ordered or not family.needs_order:
            for member in family.candidates(evidence):
                yield member
                if evidence.ordered and isinstance(member, KeepsClass):
                    yield IncreasingWithin(member)
    yield NoRelabelling()


def rank_hypotheses(evidence: Evidence) -> tuple[list[Structure], int]:
    """Returns the unrefuted hypotheses near the cheapest, best first, and how many were tried."""
    budget = sum(evidence.bits.values()) + _MARGIN
    survivors, tried = [], 0
    for relabelling in sorted(_relabellings(evidence), key=lambda member: member.bits):
        for kind, any_order in itertools.product([*STRUCTURES.values(), Table], (False, True)):
            hypothesis = kind(evidence, relabelling, any_order)
            if not hypothesis.makes_sense():
                continue
            tried += 1
            try:
                if hypothesis.bits <= budget:
                    hypothesis.fit(budget)
            except Conflict:
                continue
            if hypothesis.bits <= budget:
                survivors.append(hypothesis)
                budget = min(budget, hypothesis.bits + _MARGIN)
    return sorted((h for h in survivors if h.bits <= budget), key=lambda h: h.bits), tried


def _stated_relabelling(law: str, evidence: Evidence) -> Relabelling:
    name, *words = law.split(":")
    if name not in FAMILIES:
        choices = ", ".join([*FAMILIES, ANY_ORDER, *STRUCTURES])
        raise ValueError(f"unknown law {law!r}; choose from {choices}")
    if FAMILIES[name].needs_order and not evidence.ordered:
        raise ValueError(f"the law {name} needs integer tokens, and these are words")
    arguments = tuple(int(word) if re.fullmatch(r"-?\d+", word) else word for word in words)
    try:
        return FAMILIES[name].stated(arguments, evidence)
    except ValueError as error:
        raise ValueError(f"cannot read the law {law!r}: {error}") from None


def _show(pair: Pair) -> str:
    return f"{list(pair[0])} -> {list(pair[1])}"


def fit_stated(laws: Sequence[str], evidence: Evidence) -> list[Structure]:
    """Returns the hypotheses that the stated laws make up, or raises `LawRefutedError`."""
    any_order = ANY_ORDER in laws
    kinds = [STRUCTURES[law] for law in laws if law in STRUCTURES]
    relabellings = [
        _stated_relabelling(n, evidence) for n in laws if n not in (ANY_ORDER, *STRUCTURES)
    ]
    if Positions in kinds and not relabellings:
        relabellings = [NonDecreasing() if any_order and evidence.ordered else AllMaps()]
    relabellings = relabellings or [NoRelabelling()]
    hypotheses: list[Structure] = [Table(evidence, maps, any_order) for maps in relabellings]
    for kind in kinds:
        # Sorting first would turn "distributes over concatenation" into a weaker law.
        sort = any_order and kind is not itemwise.Concatenation
        combined = [h for maps in relabellings if (h := kind(evidence, maps, sort)).makes_sense()]
        alone = kind(evidence, NoRelabelling(), sort)
        if not combined and not alone.makes_sense():
            raise ValueError(
                f"the laws {', '.join(laws)} cannot be used together; see docs/laws.md"
            )
        hypotheses += combined or [alone]
    for hypothesis in hypotheses:
        try:
            hypothesis.fit(math.inf)
        except Conflict as conflict:
            shown = [_show(evidence.pairs[index]) for index in conflict.examples[-_MAX_SHOWN:]]
            more = len(conflict.examples) - len(shown)
            raise LawRefutedError(
                f'the examples refute "{hypothesis.describe()}" ({conflict.reason}). '
                f"Counterexample: {' and '.join(shown)}" + f", with {more} more" * bool(more),
                conflict.examples,
            ) from None
    return hypotheses[::-1]
