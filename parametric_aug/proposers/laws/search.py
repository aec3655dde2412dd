"""Finds the combinations of laws that the examples support."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from parametric_aug.domains.concatenation import concat
from parametric_aug.examples import Pair, Tokens
from parametric_aug.proposers.hypothesis import Fit, Hypothesis
from parametric_aug.proposers.laws import itemwise
from parametric_aug.proposers.laws.deletion import Deletion
from parametric_aug.proposers.laws.evidence import Evidence
from parametric_aug.proposers.laws.relabellings import (
    FAMILIES,
    AllMaps,
    Fixing,
    IncreasingWithin,
    KeepsClass,
    NoRelabelling,
    Partition,
    Relabelling,
)
from parametric_aug.proposers.laws.structure import Abandoned, Conflict, Structure
from parametric_aug.proposers.laws.table import Table
from parametric_aug.proposers.program import Program
from parametric_aug.synthesis.export import describe, to_python
from parametric_aug.synthesis.search.budget import Budget
from parametric_aug.synthesis.terms import INPUT, Term, apply, constant
from parametric_aug.values.noise import MARGIN, Dataset, pair_order

STRUCTURES: dict[str, type[Structure]] = {
    "concatenation": itemwise.Concatenation,
    "by_place": itemwise.ByPlace,
    "by_place_from_end": itemwise.ByPlaceFromEnd,
    "by_earlier_items": itemwise.ByEarlierItems,
    "by_later_items": itemwise.ByLaterItems,
    "by_previous_item": itemwise.ByPreviousItem,
    "by_next_item": itemwise.ByNextItem,
    "deletion": Deletion,
}
"""The structural laws by name."""

_MIN_AGREEMENTS = 3
_MIN_EXAMPLES_FOR_EXCEPTIONS = 8


def _name_in(table: dict[str, Any], member: object) -> str | None:
    return next((name for name, kind in table.items() if type(member) is kind), None)


def _maps_to_json(maps: Relabelling) -> dict[str, Any]:
    if isinstance(maps, IncreasingWithin):
        return _maps_to_json(maps.classes) | {"increasing": True}
    stored: dict[str, Any] = {"family": _name_in(FAMILIES, maps), "arguments": list(maps.arguments)}
    return stored | ({"within": _name_in(FAMILIES, maps.maps)} if isinstance(maps, Fixing) else {})


def _maps_from_json(stored: dict[str, Any], evidence: Evidence) -> Relabelling:
    if stored["family"] is None:
        return NoRelabelling()
    maps: Any = FAMILIES[stored["family"]].stated(tuple(stored["arguments"]), evidence)
    if "within" in stored:
        return Fixing(maps.fixed, FAMILIES[stored["within"]](), evidence)
    return IncreasingWithin(maps) if stored.get("increasing") else maps


@dataclass(frozen=True)
class Lawful(Hypothesis):
    """The function obeys these laws, and is known as far as they carry the examples."""

    tag = "laws"
    structure: Structure

    def answer(self, x: Tokens) -> Tokens | None:
        return self.answer_all([x])[0]

    def answer_all(self, xs: Sequence[Tokens]) -> list[Tokens | None]:
        structure, view = self.structure, self.structure.evidence.view
        seen = xs if view == INPUT else Program(view).answer_all(xs)
        needs_order = structure.relabelling.needs_order
        return [
            None if x is None or (needs_order and str in map(type, x)) else structure.predict(x)
            for x in seen
        ]

    def describe(self) -> str:
        view = self.structure.evidence.view
        subject = "the function" if view == INPUT else f"on {describe(view)}, the function"
        return f"{subject} {self.structure.describe()} ({self.structure.agreements} agreements)"

    def to_python(self) -> str:
        structure, maps = self.structure, self.structure.relabelling
        kinds = type(structure), type(getattr(maps, "maps", maps)), structure.any_order
        if kinds == (itemwise.Concatenation, NoRelabelling, False):
            blocks = ((t, structure.predict((t,))) for t in structure.evidence.data.input_tokens)
            table: dict = {token: list(block) for token, block in blocks if block is not None}
            around = "[t for v in {} for t in TABLE[v]]"
            return to_python(structure.evidence.view, around=around, table=table)
        if kinds == (Table, AllMaps, False) and isinstance(structure, Table):
            table = {n: list(map(min, entry.names)) for n, entry in structure.entries.items()}
            slots = apply(concat, constant(maps.fixed), INPUT) if maps.fixed else INPUT
            return to_python(
                slots, around="[xs[i] for xs in [{}] for i in TABLE[len(xs)]]", table=table
            )
        return super().to_python()

    def to_json(self) -> Any:
        structure = self.structure
        return {
            "structure": _name_in(STRUCTURES, structure),
            "maps": _maps_to_json(structure.relabelling),
            "any_order": structure.any_order,
            "stated": structure.stated,
            "guarded": getattr(structure, "guarded", False),
            "view": structure.evidence.view.to_json(),
            "left_out": sorted(structure.evidence.left_out),
            "sorted": list(pairs := structure.evidence.data.pairs) == sorted(pairs, key=pair_order),
        }

    @classmethod
    def from_json(cls, stored: Any, pairs: Sequence[Pair], view: Term) -> Self:
        """Fits the table again, as the laws and the examples settle it. `view` is read already."""
        data = Dataset(sorted(pairs, key=pair_order) if stored.get("sorted") else pairs)
        evidence = Evidence(data, view, stored["left_out"])
        kind = STRUCTURES[stored["structure"]] if stored["structure"] else Table
        maps = _maps_from_json(stored["maps"], evidence)
        structure = kind(evidence, maps, stored["any_order"], stored["stated"])
        if isinstance(structure, Table):
            structure.guarded = stored.get("guarded", False)
        structure.fit()
        return cls(structure)


def _relabellings(evidence: Evidence) -> Iterator[Relabelling]:
    for family in FAMILIES.values():
        if evidence.data.ordered or not family.needs_order:
            for member in family.candidates(evidence):
                yield member
                if evidence.data.ordered and isinstance(member, KeepsClass):
                    yield IncreasingWithin(member)
    yield NoRelabelling()


def _combinations(
    data: Dataset, views: Sequence[tuple[Term, float]]
) -> Iterator[tuple[Structure, float]]:
    evidence = Evidence(data)
    for maps in sorted(_relabellings(evidence), key=lambda member: member.bits):
        for kind, any_order in itertools.product([*STRUCTURES.values(), Table], (False, True)):
            yield kind(evidence, maps, any_order), 0
    # On a view, only tables of tokens are tried. Programs can say what the other laws would.
    for view, bits in views:
        evidence = Evidence(data, view)
        for maps in (NoRelabelling(), *Partition.candidates(evidence)):
            yield itemwise.Concatenation(evidence, maps, False), bits


def _fit(structure: Structure) -> Fit | None:
    """Fits a structure. Examples that conflict are left out while the others keep agreeing."""
    data, view = structure.evidence.data, structure.evidence.view
    left_out: set[int] = set()
    for attempt in itertools.count():
        try:
            structure.fit()
            break
        except Abandoned:
            return None
        except Conflict as conflict:
            # Early on, the wrong label may be the one that the table was filled from.
            early = structure.agreements < _MIN_AGREEMENTS
            left_out = left_out.union(conflict.examples[-2 if early else -1 :])
            few = len(data.order) < _MIN_EXAMPLES_FOR_EXCEPTIONS
            hopeless = few or structure.agreements < _MIN_AGREEMENTS * attempt
            if hopeless or len(left_out) > 1 + len(data.order) / 5:
                return None
            if not structure.budget.spend(len(data.order) / 30 * (1 if view == INPUT else 50)):
                return None
            evidence, maps = Evidence(data, view, left_out), structure.relabelling
            fresh = type(structure)(evidence, maps, structure.any_order)
            structure = replace(fresh, bound=structure.bound - 4, budget=structure.budget)
    if structure.agreements < _MIN_AGREEMENTS:
        return None
    hypothesis, bits, wrong = Lawful(structure), structure.bits, {}
    for index in sorted(left_out):
        x, y = data.pairs[index]
        if (answer := hypothesis.answer(x)) != y:
            wrong[index] = answer
    return Fit(hypothesis, bits, wrong)


def search_laws(
    data: Dataset, budget: Budget, bound: float, views: Sequence[tuple[Term, float]] = ()
) -> list[Fit]:
    """Returns the combinations of laws that fit the examples for at most `bound` bits.

    Args:
        data: the examples.
        budget: the steps to draw on.
        bound: the highest cost of interest, exceptions included.
        views: terms, with their costs, on which tables are tried as well as on the input.
    """
    fits = []
    for structure, view_bits in _combinations(data, views):
        if budget.exhausted:
            break
        structure.bound, structure.budget = bound - view_bits, budget
        if (
            structure.makes_sense()
            and structure.bits <= structure.bound
            and (fit := _fit(structure))
        ):
            fits.append(fit._replace(bits=fit.bits + view_bits))
            bound = min(bound, fits[-1].bits + data.data_bits(fit.wrong or {}) + MARGIN)
    return fits
