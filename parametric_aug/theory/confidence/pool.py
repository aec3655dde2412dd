"""The groups of an unlabelled pool that no example belongs to.

Rows fall into groups by their shape, by a word that recurs in one slot, and by the path that they
take through the program.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterator, Sequence

from parametric_aug.examples import Value
from parametric_aug.theory.confidence.novelty import Description, Novelty, new_word
from parametric_aug.theory.confidence.traits import Trait

MAX_POOL = 2000
"""How many inputs of a pool are read."""

_SIZEABLE, _LEAST_ROWS = 0.05, 3
"""A group counts if it has this share of the pool, and this many rows."""

_FEW_WORDS, _LEAST_COVERED = 5, 0.8
"""A slot holds categories, such as units, if so few words fill it in this share of its rows."""


def new_groups(novelty: Novelty, found: Description) -> list[Trait]:
    """Returns the traits of an input that could make it one of a group with no example."""
    of_input = novelty.inputs.unseen(found.of_input)
    traits = [trait for trait in of_input if trait[0] in ("shape", "word")]
    return [*traits, *novelty.steps.unseen([found.path])]


def reason_for(group: Trait) -> str:
    """Says that a group needs a label."""
    if group[0] == "word":
        return f"{new_word(group[2])}, though many rows do"
    what = f"are shaped like `{group[2]}`" if group[0] == "shape" else "take these branches"
    return f"many rows {what}, and none of them has a label"


def _slots_of_categories(described: Sequence[Description]) -> Iterator[Hashable]:
    slots: dict[Hashable, Counter] = defaultdict(Counter)
    for aspect, place, word in (trait for found in described for trait in found.of_input):
        if aspect == "word":
            slots[place][word] += 1
    for place, words in slots.items():
        if (
            sum(count for _, count in words.most_common(_FEW_WORDS))
            >= _LEAST_COVERED * words.total()
        ):
            yield place


def is_sizeable(members: Collection[Value], pool: Counter[Value]) -> bool:
    """Whether some inputs are a fair share of a pool's rows, or of its distinct inputs."""
    counts = ((sum(pool[x] for x in members), pool.total()), (len(members), len(pool)))
    return any(count >= max(_SIZEABLE * total, _LEAST_ROWS) for count, total in counts)


def unlabelled_groups(novelty: Novelty, pool: Counter[Value]) -> frozenset[str]:
    """Returns the `repr` of each trait that a sizeable group of the pool has, and no example.

    A word makes a group only if the program ignores it. One that is copied or read, such as a
    town or a month, has been shown to be free to vary.
    """
    described = novelty.describe(list(pool))
    members: dict[Trait, list[Value]] = defaultdict(list)
    for x, found in zip(pool, described, strict=True):
        for trait in new_groups(novelty, found):
            members[trait].append(x)
    categories = set(_slots_of_categories(described))

    def is_group(trait: Trait, x: Value) -> bool:
        return trait[0] != "word" or (trait[1] in categories and novelty.ignores(x, trait))

    return frozenset(
        repr(t) for t, xs in members.items() if is_sizeable(xs, pool) and is_group(t, xs[0])
    )
