"""Which symmetries a hypothesis obeys. Each is tested by fitting its law to the answers."""

import random
from collections.abc import Iterator, Sequence

from parametric_aug.examples import Pair, Tokens
from parametric_aug.inputs.lists import vary
from parametric_aug.proposers.hypothesis import Hypothesis
from parametric_aug.proposers.laws.deletion import Deletion
from parametric_aug.proposers.laws.evidence import Evidence
from parametric_aug.proposers.laws.itemwise import Concatenation
from parametric_aug.proposers.laws.relabellings import (
    FAMILIES,
    NoRelabelling,
    OneToOne,
    Relabelling,
)
from parametric_aug.proposers.laws.search import STRUCTURES
from parametric_aug.proposers.laws.structure import Conflict, Structure
from parametric_aug.proposers.laws.table import Table
from parametric_aug.values.noise import Dataset

_INPUTS, _RELATIVES = 120, 8
_MIN_AGREEMENTS = 20
"""A law is reported only if it was put to the test this often."""


def _labelled(hypothesis: Hypothesis, inputs: Sequence[Tokens]) -> list[Pair]:
    pairs = zip(inputs, hypothesis.answer_all(inputs), strict=True)
    return [(x, y) for x, y in pairs if y is not None]


def _relatives(rng: random.Random, x: Tokens, alphabet: Tokens) -> Iterator[Tokens]:
    deleted = rng.choice(x)
    yield from (x, x[:1], tuple(token for token in x if token != deleted))
    yield from (vary(rng, x, alphabet, alphabet) for _ in range(_RELATIVES))


def _holds(structure: Structure) -> bool:
    """Returns whether a law fits all of its evidence, and that evidence has tested it."""
    try:
        structure.fit()
    except Conflict:
        return False
    # These two count only some of their agreements, and every example tests them.
    return structure.agreements >= _MIN_AGREEMENTS or isinstance(
        structure, Concatenation | Deletion
    )


def _trials(hypothesis: Hypothesis, inputs: Sequence[Tokens], alphabet: Tokens) -> list[Pair]:
    """Returns the hypothesis's answers for some inputs, and for lists that laws relate to them."""
    rng = random.Random(0)
    related = (r for x in inputs[:_INPUTS] if x for r in _relatives(rng, x, alphabet))
    return _labelled(hypothesis, list(dict.fromkeys(related)))


def _implies(stronger: Relabelling, weaker: Relabelling, pairs: Sequence[Pair]) -> bool:
    """Whether the first family relates all the inputs that the second does."""
    shapes: dict = {}
    return all(
        shapes.setdefault(weaker.shape(x), shape := stronger.shape(x)) == shape for x, _ in pairs
    )


def _is_added(law: type) -> bool:
    return not law.__module__.startswith(str(__package__))


def _relabellings(evidence: Evidence) -> Iterator[str]:
    """Yields the families that hold, but not a built-in one that an earlier one implies."""
    found: list[Relabelling] = []
    for family in FAMILIES.values():
        if family.needs_order and not evidence.data.ordered:
            continue
        for maps in family.candidates(evidence) if family.reported else ():
            implied = not _is_added(family) and any(
                _implies(f, maps, evidence.pairs) for f in found
            )
            if not implied and _holds(Table(evidence, maps, False, True)):
                found.append(maps)
                yield maps.phrase


def symmetries_of(hypothesis: Hypothesis, inputs: Sequence[Tokens], alphabet: Tokens) -> list[str]:
    """Returns the symmetries that hold on these inputs and their relatives."""
    pairs = _trials(hypothesis, inputs, alphabet) if alphabet else []
    if len(pairs) < _MIN_AGREEMENTS:
        return []
    evidence = Evidence(Dataset(pairs))
    found = list(_relabellings(evidence))
    if _holds(unordered := Table(evidence, NoRelabelling(), True, True)):
        found.append(unordered.describe())
    mirrored = dict(_labelled(hypothesis, [x[::-1] for x, _ in pairs]))
    tested = [mirrored[x[::-1]] == y[::-1] for x, y in pairs if len(x) > 1 and x[::-1] in mirrored]
    found += ["commutes with reversal"] * (len(tested) >= _MIN_AGREEMENTS and all(tested))
    for kind in (Deletion, Concatenation, *filter(_is_added, STRUCTURES.values())):
        options = (kind(evidence, maps, False, True) for maps in (NoRelabelling(), OneToOne()))
        structure = next((option for option in options if option.makes_sense()), None)
        if structure and _holds(structure):
            answers = (structure.predict(x) in (y, None) for x, y in pairs)
            found += [structure.describe()] * all(answers)
    return found
