"""Checks and fits the laws that a user states."""

import re
from collections.abc import Sequence

from parametric_aug.domains.lists import LISTS
from parametric_aug.examples import Pair, Tokens, token_order
from parametric_aug.proposers.hypothesis import Fit
from parametric_aug.proposers.laws.evidence import Evidence
from parametric_aug.proposers.laws.itemwise import Concatenation
from parametric_aug.proposers.laws.relabellings import (
    FAMILIES,
    AllMaps,
    Fixing,
    NonDecreasing,
    NoRelabelling,
    Relabelling,
)
from parametric_aug.proposers.laws.search import STRUCTURES, Lawful
from parametric_aug.proposers.laws.structure import Conflict, Structure
from parametric_aug.proposers.laws.table import Table
from parametric_aug.proposers.program import Program
from parametric_aug.proposers.programs import search_programs
from parametric_aug.synthesis.prior import Prior
from parametric_aug.synthesis.search.budget import Budget
from parametric_aug.synthesis.terms import INPUT, Term, apply
from parametric_aug.values.noise import Dataset

ANY_ORDER, POSITIONS = "any_order", "positions"

_SLICING = (
    *("take", "drop", "take_last", "drop_last", "every", "reverse", "length"),
    *("first", "last", "item", "single", "concat", "repeat", "map", "join"),
)
_POSITIONAL = LISTS.without(*(name for name in LISTS.names if name not in _SLICING))
_MAX_SHOWN = 6


class LawRefutedError(ValueError):
    """The examples contradict a stated law.

    Attributes:
        counterexample: the indices of examples that cannot all hold under it.
    """

    def __init__(self, message: str, counterexample: Sequence[int] = ()) -> None:
        super().__init__(message)
        self.counterexample = list(counterexample)


def _relabelling(law: str, evidence: Evidence) -> Relabelling:
    name, *words = law.split(":")
    if name not in FAMILIES:
        choices = ", ".join([*FAMILIES, ANY_ORDER, POSITIONS, *STRUCTURES])
        raise ValueError(f"unknown law {law!r}; choose from {choices}")
    if FAMILIES[name].needs_order and not evidence.data.ordered:
        raise ValueError(f"the law {name} needs integer tokens, and these are words")
    arguments = tuple(int(word) if re.fullmatch(r"-?\d+", word) else word for word in words)
    try:
        return FAMILIES[name].stated(arguments, evidence)
    except ValueError as error:
        raise ValueError(f"cannot read the law {law!r}: {error}") from None


def _structures(laws: Sequence[str], evidence: Evidence) -> list[Structure]:
    any_order = ANY_ORDER in laws
    families = [law for law in laws if law not in (ANY_ORDER, POSITIONS, *STRUCTURES)]
    relabellings = [_relabelling(law, evidence) for law in families]
    clash = ValueError(f"the laws {', '.join(laws)} cannot be used together; see docs/laws.md")
    if POSITIONS in laws and any_order and not evidence.data.ordered:
        raise clash
    if POSITIONS in laws and not any(isinstance(maps, Fixing) for maps in relabellings):
        relabellings.append(NonDecreasing() if any_order else AllMaps())  # Positions imply this.
    relabellings = relabellings or [NoRelabelling()]
    structures: list[Structure] = [Table(evidence, m, any_order, True) for m in relabellings]
    for kind in (STRUCTURES[law] for law in laws if law in STRUCTURES):
        # Sorting first would turn "distributes over concatenation" into a weaker law.
        sort = any_order and kind is not Concatenation
        combined = [s for m in relabellings if (s := kind(evidence, m, sort, True)).makes_sense()]
        alone = kind(evidence, NoRelabelling(), sort, True)
        if not combined and not alone.makes_sense():
            raise clash
        structures += combined or [alone]
    return structures


def fit_stated(laws: Sequence[str], data: Dataset) -> list[Lawful]:
    """Returns the tables that the stated laws make up, the strongest first.

    Raises:
        LawRefutedError: the examples contradict the laws.
        ValueError: a law is unknown, or does not go with the others or with the tokens.
    """
    structures = _structures(laws, Evidence(data))
    for structure in structures:
        try:
            structure.fit()
        except Conflict as conflict:
            examples = sorted(set(conflict.examples))
            pairs = [data.pairs[index] for index in examples[-_MAX_SHOWN:]]
            shown = " and ".join(f"{list(x)} -> {list(y)}" for x, y in pairs)
            more = len(examples) - len(pairs)
            raise LawRefutedError(
                f'the examples refute "{structure.describe()}" ({conflict.reason}). '
                f"Counterexample: {shown}" + f", with {more} more" * bool(more),
                examples,
            ) from None
    return [Lawful(structure) for structure in reversed(structures)]


def check_stated(laws: Sequence[str], pairs: Sequence[Pair]) -> None:
    """Raises `LawRefutedError` if the examples contradict the laws, or `ValueError` for a bad name.

    >>> check_stated(["any_order"], [((1, 2), (1,)), ((2, 1), (1,))])
    """
    fit_stated(laws, Dataset(pairs))


def _on_sorted(term: Term) -> Term:
    if term == INPUT:
        return apply(LISTS["sort"], INPUT)
    return Term(term.primitive, tuple(map(_on_sorted, term.arguments)), term.name, term.value)


def search_positions(
    data: Dataset, any_order: bool, fixed: Tokens, budget: Budget
) -> tuple[list[Fit], bool]:
    """Returns the rearrangements of slices that fit, and whether the search came to an end."""
    pairs = [(tuple(sorted(x, key=token_order)) if any_order else x, y) for x, y in data.pairs]
    data = Dataset(pairs, data.alphabet, noisy=False)
    found, finished = search_programs(Prior(_POSITIONAL, data), budget)
    # A program that reads no item's value gives the same positions for integers as for words.
    sizes = range(1, max(len(x) for x, _ in pairs) + 3)
    numbers = [
        tuple(n for n in range(size + len(fixed)) if n not in fixed)[:size] for size in sizes
    ]
    kept = []
    for term, bits in found:
        hypothesis = Program(term)
        on_words = hypothesis.answer_all([tuple(f"#{n}" for n in x) for x in numbers])
        renamed = [
            y and tuple(f"#{token}" if token in x else token for token in y)
            for x, y in zip(numbers, hypothesis.answer_all(numbers), strict=True)
        ]
        written = {token for y in on_words for token in y or () if not str(token).startswith("#")}
        if on_words == renamed and written <= set(fixed):
            kept.append(
                Fit(Program(_on_sorted(hypothesis.term)) if any_order else hypothesis, bits)
            )
    return kept, finished
