"""How much some wrong labels look like slips of the hand, and not like cases of the function."""

import itertools
from collections.abc import Container, Mapping
from typing import NamedTuple

from rapidfuzz.distance import OSA, Levenshtein

from parametric_aug.examples import Token, Value
from parametric_aug.proposers.hypothesis import MOST_WRONG
from parametric_aug.values.noise import Dataset
from parametric_aug.values.types import STR

_MANY_LABELS = 20
"""Among so many different labels, one that turns up twice has likely been copied by mistake."""


def _typo_share(data: Dataset, wrong: Mapping[int, Value | None]) -> float:
    """Returns the share of the exceptions that have one typo among several characters.

    A typo adds, drops or replaces a character, or exchanges two neighbours. A wrong number is
    always a token that the input lacks, so among numbers that shows nothing. Nor do typos that all
    fall in the same place, as a function that is off by one would make them.
    """
    places = []
    for index, value in ((index, value) for index, value in wrong.items() if value is not None):
        sides = data.kinds.output.spell(value), data.spelled[index][1]
        answer, label = ("".join(map(str, tokens)).casefold() for tokens in sides)
        if OSA.distance(answer, label) == 1 and len(label) > 1:
            places.append(len(label) - Levenshtein.editops(answer, label).as_list()[0][2])
    return len(places) / len(wrong) if len(wrong) == 1 or len(set(places)) > 1 else 0.0


def _is_one_character_replaced(data: Dataset, wrong: Mapping[int, Value | None]) -> bool:
    """Whether the one exception is text with a typo that leaves its length as it is."""
    ((index, answer),) = wrong.items()
    is_as_long = isinstance(answer, str) and len(answer) == len(data.pairs[index][1])
    return is_as_long and _typo_share(data, wrong) == 1


class _Difference(NamedTuple):
    """How a label differs from the answer.

    Attributes:
        strays: its tokens that neither the input nor the answer holds.
        growth: how much longer it is.
        is_small: whether two edits or fewer part them.
    """

    strays: frozenset[Token]
    growth: int
    is_small: bool


def _difference(data: Dataset, index: int, value: Value) -> _Difference:
    (x, y), answer = data.spelled[index], data.kinds.output.spell(value)
    # A capital in another place, as in `McEwan`, is more often a rule than a slip.
    known = {*x, *answer, *(t.swapcase() for t in answer if isinstance(t, str))}
    is_small = Levenshtein.distance(answer, y) <= 2
    return _Difference(frozenset(y) - known, len(y) - len(answer), is_small)


def _varied_slips(
    data: Dataset, wrong: Container[int], differences: Mapping[int, _Difference]
) -> int:
    """Counts the slips among exceptions that are so varied that the labels must be noisy.

    A slip is a small edit, or a stray where the function only copies, or another example's label
    where labels hardly ever recur.
    """
    agreeing = [data.spelled[index] for index in data.order if index not in wrong]
    only_copies = all(set(y) <= set(x) for x, y in agreeing)
    labels = {y for _, y in agreeing}
    are_distinct = len(labels) >= max(0.9 * len(agreeing), _MANY_LABELS)

    def is_slip(index: int, difference: _Difference) -> bool:
        is_misplaced = are_distinct and data.spelled[index][1] in labels
        return difference.is_small or (bool(difference.strays) and (only_copies or is_misplaced))

    return sum(itertools.starmap(is_slip, differences.items()))


def slip_share(data: Dataset, wrong: Mapping[int, Value | None]) -> float:
    """Returns the share of the exceptions that look like faults of labelling, not like a rare case.

    Alone, an exception is a slip if it has a typo, or replaces a token or two by strays. Several
    say more, since a rare case would treat them alike: if one has a stray and they differ in kind,
    the labels are noisy.
    """
    if not wrong or len(wrong) > MOST_WRONG * len(data.order):
        return 0.0
    if not data.kinds.are_tokens and data.kinds.output.type != STR:
        return _typo_share(data, wrong)
    if len(wrong) == 1 and _is_one_character_replaced(data, wrong):
        return 1.0
    differences = {i: _difference(data, i, y) for i, y in wrong.items() if y is not None}
    found = list(differences.values())
    if len(wrong) == 1:
        return float(any(one.is_small and one.strays and not one.growth for one in found))
    are_varied = len({(one.strays, one.growth) for one in found}) > 1
    if not are_varied or not any(one.strays for one in found):
        return 0.0
    return _varied_slips(data, wrong, differences) / len(wrong)


def mixed_up_share(data: Dataset, wrong: Mapping[int, Value | None]) -> float:
    """Returns the share of the exceptions that are text, and are cut off, empty or the input.

    A list that is empty or unchanged shows nothing, as that is what a rare branch often gives.
    """
    if not wrong or data.kinds.output.type != STR:
        return 0.0
    mixed_up = [data.is_mixed_up(*one) or data.is_cut_off(*one) for one in wrong.items()]
    return sum(mixed_up) / len(mixed_up)
