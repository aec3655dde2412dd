"""Splits a meaning whose head words are of different kinds, though it writes them all alike.

`see ( a , b )` is a sentence and `near ( a , b )` a noun phrase. As one meaning, each could stand
where the other does. They are told apart by where they stand, and by what their slots take.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import TypeAlias

from parametric_aug.examples import Token
from parametric_aug.proposers.phrases.induction.patterns import Pattern
from parametric_aug.proposers.phrases.rules import HOLE, Meaning, Phrase

_Profile: TypeAlias = defaultdict[int, Counter[Hashable]]
"""The meanings in each slot of a token's phrases, and under `_OUTSIDE` the slots that hold them."""

_OUTSIDE = -1

_ENOUGH, _APART = 10, 0.3
"""A token with so many uses starts a variant if it has less than this in common with each other."""

_ROUNDS = 2
"""One split can make another visible."""


def _head(phrase: Phrase) -> int | None:
    """Returns the position of a phrase's own word, if it has just one, and other phrases too."""
    words = [child for child in phrase.children if isinstance(child, int)]
    return words[0] if len(words) == 1 < len(phrase.children) else None


def _heads(phrase: Phrase, outside: Hashable = None) -> Iterator[tuple[Phrase, int, Hashable]]:
    """Yields each phrase with a head, that head's position, and the slot that holds the phrase."""
    if (at := _head(phrase)) is not None:
        yield phrase, at, outside
    for slot, child in enumerate(phrase.children):
        if isinstance(child, Phrase):
            yield from _heads(child, (phrase.meaning, slot))


def _overlap(first: _Profile, second: _Profile) -> float:
    """Returns the share that two profiles have in common, in the slot where that is least."""

    def common(a: Counter, b: Counter) -> float:
        return sum(min(count / a.total(), b[key] / b.total()) for key, count in a.items())

    return min(common(first[slot], second[slot]) for slot in first.keys() & second.keys())


def _numbered(profiles: Mapping[Token, _Profile]) -> dict[Token, int]:
    """Returns each token's variant. The commonest tokens choose first."""
    variants, numbers = list[_Profile](), {}
    for token, own in sorted(profiles.items(), key=lambda entry: -entry[1][_OUTSIDE].total()):
        overlaps = [_overlap(own, variant) for variant in variants]
        if not variants or (max(overlaps) < _APART and own[_OUTSIDE].total() >= _ENOUGH):
            variants.append(defaultdict(Counter))
            overlaps.append(1)
        numbers[token] = number = overlaps.index(max(overlaps))
        for slot, counts in own.items():
            variants[number][slot].update(counts)
    return numbers


def _split(
    examples: Sequence[tuple[Pattern, Phrase]], lexicon: Mapping[Token, Token], turn: int
) -> list[tuple[Pattern, Phrase]]:
    profiles = defaultdict[Meaning, dict[Token, _Profile]](dict)
    heads = [list(_heads(tree)) for _, tree in examples]
    for (pattern, _), found in zip(examples, heads, strict=True):
        for phrase, at, outside in found:
            for token, count in Counter(lexicon[x[at]] for x in pattern.inputs).items():
                profile = profiles[phrase.meaning].setdefault(token, defaultdict(Counter))
                profile[_OUTSIDE][outside] += count
                for slot, child in enumerate(phrase.children):
                    if isinstance(child, Phrase) and child.meaning != HOLE:
                        profile[slot][child.meaning] += count
    numbers = {meaning: _numbered(own) for meaning, own in profiles.items()}

    def rebuilt(phrase: Phrase, chosen: Mapping[int | None, int]) -> Phrase:
        children = tuple(
            rebuilt(c, chosen) if isinstance(c, Phrase) else c for c in phrase.children
        )
        meaning = phrase.meaning
        if number := chosen.get(_head(phrase)):
            meaning = meaning._replace(variant=(*meaning.variant, turn, number))
        return Phrase(meaning, children)

    split = []
    for (pattern, tree), found in zip(examples, heads, strict=True):
        groups = defaultdict(list)
        for x in pattern.inputs:
            groups[tuple((at, numbers[p.meaning][lexicon[x[at]]]) for p, at, _ in found)].append(x)
        split += [
            (pattern._replace(inputs=xs), rebuilt(tree, dict(key))) for key, xs in groups.items()
        ]
    return split


def with_variants(
    examples: Sequence[tuple[Pattern, Phrase]], lexicon: Mapping[Token, Token]
) -> Sequence[tuple[Pattern, Phrase]]:
    """Returns the trees with variants of meanings. A pattern is split if its examples differ."""
    for turn in range(_ROUNDS):
        examples = _split(examples, lexicon, turn)
    return examples
