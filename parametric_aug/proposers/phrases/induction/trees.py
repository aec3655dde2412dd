"""Cuts the patterns' outputs into phrases, by factoring out what they share.

1. A run of tokens around a word is a phrase if putting a plain word in its place gives another of
   the patterns, as with `* cake` and `Emma`. So is anything in brackets.
2. A phrase whose words are not side by side in the input is merged into the one around it, and so
   is a mere label, such as `( agent ... )`.
3. `movement.py` finds the phrases that have moved.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import cast

from parametric_aug.examples import Token
from parametric_aug.proposers.phrases.clauses import Clauses
from parametric_aug.proposers.phrases.induction.movement import with_fronting, with_holes
from parametric_aug.proposers.phrases.induction.nesting import Group, Nest, Nesting
from parametric_aug.proposers.phrases.induction.patterns import Pattern
from parametric_aug.proposers.phrases.rules import (
    HOLE,
    LEAF,
    START,
    Item,
    Meaning,
    Phrase,
    Template,
    slot_of,
    substituted,
)

_LONGEST_RUN, _MOST_RUNS = 7, 24
"""The most items in a run that is factored out, and the most such runs."""

_COMPARED = 400
"""How many of the commonest patterns are compared to find those runs."""

_ALIKE = 0.3
"""Two slots are of one class if this share of one's words also stand in the other."""

_RARELY = 0.04
"""A meaning with fewer uses in a slot, against the commonest there, is put down to wrong labels."""


def _blanked(nest: Nest) -> tuple:
    return tuple([None if isinstance(i, Group) or slot_of(i) is not None else i for i in nest])


def _factored(nest: Nest, run: tuple) -> Nest:
    """Returns an output in which each place that has some blanked run is a group."""
    found: list[Item | Group] = []
    for item in nest:
        found.append(item)
        while _blanked(tuple(found[-len(run) :])) == run:
            found[-len(run) :] = [Group(tuple(found[-len(run) :]))]
    return tuple(found)


def _shared_runs(nests: Sequence[Nest], nesting: Nesting) -> Iterator[tuple]:
    """Yields the runs that stand where a word may, each the one that merges the most patterns."""
    shapes = list(dict.fromkeys(map(_blanked, nests[:_COMPARED])))
    marks = {*nesting.closers, *nesting.closers.values()}
    # Within brackets, several arguments in a row are no phrase, though some can be left out.
    most_blanks = 1 if marks else _LONGEST_RUN
    for _ in range(_MOST_RUNS):
        known, having, merged = set(shapes), Counter[tuple](), Counter[tuple]()
        for shape in shapes:
            verdicts: dict[tuple, bool] = defaultdict(bool)
            for start in range(len(shape)):
                for stop in range(start + 2, min(start + _LONGEST_RUN, len(shape)) + 1):
                    run = shape[start:stop]
                    blanks = run.count(None)
                    if marks.isdisjoint(run) and 0 < blanks <= min(most_blanks, len(run) - 1):
                        verdicts[run] |= (*shape[:start], None, *shape[stop:]) in known
            having.update(verdicts.keys())
            merged.update(run for run, merges in verdicts.items() if merges)
        runs = [run for run, count in merged.items() if 2 * count > max(having[run], 2)]
        if not runs:
            return
        yield (run := max(runs, key=lambda run: merged[run] ** 2 / having[run]))
        nests = [tuple((0,) if item is None else item for item in shape) for shape in shapes]
        shapes = list(dict.fromkeys(_blanked(_factored(nest, run)) for nest in nests))


def _phrase(nest: Nest) -> Phrase:
    """Returns the phrase with a slot for each distinct word and group."""
    if len(nest) == 1 and isinstance(nest[0], Group):
        return _phrase(nest[0].items)
    template, children = list[Item](), list[Phrase | int]()
    for item in nest:
        child = _phrase(item.items) if isinstance(item, Group) else slot_of(item)
        # A phrase with no word of the lexicon may well have been said twice.
        is_said_again = isinstance(child, Phrase) and not child.positions()
        if child is None:
            template.append(cast(Item, item))
        elif child in children and not is_said_again:
            template.append((children.index(child),))
        else:
            template.append((len(children),))
            children.append(child)
    return Phrase(Meaning(tuple(template)), tuple(children))


def _has_its_words(tree: Phrase, pattern: Pattern) -> bool:
    """A wrong label may refer to a position that has no word of the lexicon, or none at all."""
    return set(tree.positions()) == {at for at, word in enumerate(pattern.frame) if word is None}


def _merged(phrase: Phrase, merges: Callable[[Phrase, int, Phrase], bool]) -> Phrase:
    """Returns a tree in which some phrases have become part of their parents.

    `merges` is asked about a parent, a slot and its phrase. One that takes part in a move stays.
    """
    meaning, children, written = phrase.meaning, list[Phrase | int](), list[Template]()
    firsts = []  # The new index of each old slot, or of the first slot that takes its place.
    for slot, child in enumerate(phrase.children):
        firsts.append(first := len(children))
        inner = _merged(child, merges) if isinstance(child, Phrase) else child
        moves = meaning.is_filler(slot) or meaning.is_filled(slot)
        is_plain = isinstance(child, Phrase) and child.meaning != HOLE and not child.meaning.moves
        if is_plain and not moves and merges(phrase, slot, cast(Phrase, child)):
            inner = cast(Phrase, inner)
            shifted = [((first + at,),) for at in range(len(inner.children))]
            written.append(substituted(inner.meaning.template, shifted))
            children += inner.children
        else:
            written.append(((first,),))
            children.append(inner)
    moved = tuple((firsts[filler], firsts[slot], copy) for filler, slot, copy in meaning.moves)
    return Phrase(Meaning(substituted(meaning.template, written), moved), tuple(children))


def _contiguous(tree: Phrase) -> Phrase:
    """Merges each phrase that has another's word among its own into its parent."""
    everywhere = sorted(set(tree.positions()))

    def is_broken(parent: Phrase, slot: int, child: Phrase) -> bool:
        own = sorted(set(child.positions()))
        return bool(own) and everywhere.index(own[-1]) - everywhere.index(own[0]) >= len(own)

    return _merged(tree, is_broken)


def _contents(trees: Sequence[Phrase], sizes: Sequence[int]) -> dict[tuple[Meaning, int], set]:
    """Returns the usual meanings in each slot, where `LEAF` stands for a word."""
    uses: dict[tuple[Meaning, int], Counter[Meaning]] = defaultdict(Counter)
    for tree, size in zip(trees, sizes, strict=True):
        for phrase in tree.walk():
            for slot, child in enumerate(phrase.children):
                uses[phrase.meaning, slot][
                    child.meaning if isinstance(child, Phrase) else LEAF
                ] += size
    return {
        place: {meaning for meaning, n in counts.items() if n > _RARELY * max(counts.values())}
        for place, counts in uses.items()
    }


def _without_labels(trees: Sequence[Phrase], sizes: Sequence[int]) -> list[Phrase]:
    """Merges labels into their parents, whose rules then tie each role to a place in the input.

    A label wraps one argument of a phrase that has several, and cannot be left out. It wraps any
    phrase of a class, or else has no rival. `( the ... )` is none, as it wraps only words.
    """
    contents = _contents(trees, sizes)
    beside = defaultdict[Meaning, set[Meaning]](set)
    for meanings in contents.values():
        for meaning in meanings:
            beside[meaning] |= meanings
    has_several = {meaning for meaning, slot in contents if slot}

    def is_label(parent: Phrase, slot: int, child: Phrase) -> bool:
        if len(parent.children) < 2 or len(child.children) != 1:
            return False
        here, inside = contents[parent.meaning, slot], contents[child.meaning, 0]
        of_its_class = set().union(*(beside[meaning] for meaning in inside - {LEAF}))
        wraps_any = not has_several.isdisjoint(of_its_class)
        return here.isdisjoint(inside) and (wraps_any or beside[child.meaning] == {child.meaning})

    return [_merged(tree, is_label) for tree in trees]


def _phrase_slots(trees: Sequence[Phrase], patterns: Sequence[Pattern]) -> set[tuple[Meaning, int]]:
    """Returns the slots that take phrases: those that do, and arguments with the same words.

    So a subject that was always a plain noun takes what an object does.
    """
    contents = _contents(trees, [len(pattern.inputs) for pattern in patterns])
    found = {(m, slot) for (m, slot), own in contents.items() if own != {LEAF} or m.is_filler(slot)}
    words = defaultdict[tuple[Meaning, int], Counter[Token]](Counter)
    for tree, pattern in zip(trees, patterns, strict=True):
        for phrase in (phrase for phrase in tree.walk() if len(phrase.children) > 1):
            for slot, at in enumerate(phrase.children):
                if isinstance(at, int):
                    words[phrase.meaning, slot].update(x[at] for x in pattern.inputs)
    everywhere = sum(words.values(), Counter[Token]())
    beside_phrases = sum((words[place] for place in found), Counter[Token]())
    nominal = {word for word, n in beside_phrases.items() if n > _RARELY * everywhere[word]}
    return found | {
        place
        for place, own in words.items()
        if sum(own[word] for word in nominal.intersection(own)) > _ALIKE * own.total()
    }


def _with_leaves(trees: Sequence[Phrase], patterns: Sequence[Pattern]) -> Iterator[Phrase | None]:
    """Makes a phrase of each word in a slot that takes phrases, and puts each tree under `START`.

    A tree is `None` if it has a phrase in a slot that takes words.
    """
    slots = _phrase_slots(trees, patterns)

    def rebuilt(phrase: Phrase) -> Phrase | None:
        children: list[Phrase | int | None] = []
        for slot, child in enumerate(phrase.children):
            if (phrase.meaning, slot) not in slots:
                children.append(None if isinstance(child, Phrase) else child)
            else:
                children.append(
                    rebuilt(child) if isinstance(child, Phrase) else Phrase(LEAF, (child,))
                )
        return None if None in children else phrase._replace(children=tuple(children))  # type: ignore[arg-type]

    return (inner and Phrase(START, (inner,)) for inner in map(rebuilt, trees))


def find_trees(
    patterns: Sequence[Pattern], clauses: Clauses | None, nesting: Nesting
) -> list[tuple[Pattern, Phrase]]:
    """Returns the patterns whose outputs are well-formed, each with its tree."""
    nests: list[Template | None] = [pattern.template for pattern in patterns]
    if clauses:
        nests = [clauses.nested(pattern.template) for pattern in patterns]
    runs = [] if clauses else list(_shared_runs([nest for nest in nests if nest], nesting))
    kept, trees = [], []
    for pattern, template in zip(patterns, nests, strict=True):
        nest: Nest = template or ()
        for run in runs:
            nest = _factored(nest, run)
        if (grouped := nesting.grouped(nest)) and _has_its_words(tree := _phrase(grouped), pattern):
            kept.append(pattern)
            trees.append(tree)
    sizes = [len(pattern.inputs) for pattern in kept]
    # Merging can put a copy beside its original, as with the subject of `Ann ran and sang`.
    trees = [with_holes(_contiguous(with_holes(t))) for t in _without_labels(trees, sizes)]
    whole = [(p, tree) for p, tree in zip(kept, _with_leaves(trees, kept), strict=True) if tree]
    fronted = with_fronting([tree for _, tree in whole])
    return [(pattern, tree) for (pattern, _), tree in zip(whole, fronted, strict=True)]
