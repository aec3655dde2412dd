"""Finds the phrases that are said in one place and meant in another, and leaves holes for them.

A rule with a hole is the ordinary rule with one slot empty. So a relative clause or a question can
be made of any sentence, though the examples show only a few.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence

from parametric_aug.proposers.phrases.rules import FRONTED, HOLE, PLAIN, Meaning, Phrase, Template

_USUAL = 4
"""An order is the usual one if it is this many times as common. Free word order has none."""

_LEAST_SLOTS = 3
"""With fewer, any other order would look as if a phrase had been fronted."""


def _emptied(phrase: Phrase, filler: Phrase | int, written: list[Template]) -> Phrase:
    """Returns a phrase with a hole for the filler, and appends how that was written there.

    A notation may write the copy as `{ word : cake }`, where the head is a bare `cake`.
    """
    children = list(phrase.children)
    for slot, child in enumerate(children):
        is_wrapped = isinstance(child, Phrase) and child.children == (filler,)
        if not written and (child == filler or is_wrapped):
            written.append(child.meaning.template if is_wrapped else PLAIN)  # type: ignore[union-attr]
            children[slot] = Phrase(HOLE)
        elif isinstance(child, Phrase):
            children[slot] = _emptied(child, filler, written)
    return phrase._replace(children=tuple(children))


def with_holes(phrase: Phrase) -> Phrase:
    """Returns a tree in which a phrase that is written again inside its sibling is a hole there.

    In `cake ( nmod = eat ( agent = Ann , theme = cake ) )`, the second `cake` is such a copy.
    """
    children = [with_holes(c) if isinstance(c, Phrase) else c for c in phrase.children]
    moves = list(phrase.meaning.moves)
    for source, filler in enumerate(children):
        if isinstance(filler, Phrase) and not filler.positions():
            continue  # With no word of the lexicon, it may well have been said twice.
        for slot, child in enumerate(children):
            if slot != source and isinstance(child, Phrase) and not child.has_hole():
                children[slot] = _emptied(child, filler, written := list[Template]())
                moves += [(source, slot, template) for template in written]
    return Phrase(phrase.meaning._replace(moves=tuple(moves)), tuple(children))


def _order(phrase: Phrase) -> tuple[int, ...] | None:
    """Returns the order of the slots in the input, if each has a word that shows its place."""
    positions = phrase.positions_by_slot()
    if len(positions) < _LEAST_SLOTS or not all(positions):
        return None
    return tuple(sorted(range(len(positions)), key=lambda slot: min(positions[slot])))


def with_fronting(trees: Sequence[Phrase]) -> list[Phrase]:
    """Returns trees in which a slot that comes first, against the usual order, is `FRONTED`."""
    orders: dict[Meaning, Counter[tuple[int, ...]]] = defaultdict(Counter)
    for phrase in (phrase for tree in trees for phrase in tree.walk()):
        if order := _order(phrase):
            orders[phrase.meaning][order] += 1

    def rebuilt(phrase: Phrase) -> Phrase:
        order, counts = _order(phrase), orders[phrase.meaning]
        children = [rebuilt(c) if isinstance(c, Phrase) else c for c in phrase.children]
        if order and isinstance(filler := children[order[0]], Phrase):
            usual = (o for o, count in counts.items() if count > _USUAL * counts[order])
            if any(tuple(slot for slot in o if slot != order[0]) == order[1:] for o in usual):
                children[order[0]] = Phrase(HOLE)
                return Phrase(FRONTED, (filler, phrase._replace(children=tuple(children))))
        return phrase._replace(children=tuple(children))

    return list(map(rebuilt, trees))
