"""How much some wrong labels look like slips of the hand, and not like cases of the function."""

from collections.abc import Mapping

from rapidfuzz.distance import Levenshtein

from parametric_aug.examples import Value
from parametric_aug.proposers.hypothesis import MOST_WRONG
from parametric_aug.values.noise import Dataset
from parametric_aug.values.types import STR

_MANY_LABELS = 20
"""Among so many different labels, one that turns up twice has likely been copied by mistake."""


def _typo_share(data: Dataset, wrong: Mapping[int, Value | None]) -> float:
    """Returns the share of the exceptions that differ from the answer in one character of several.

    A wrong number is always a token that the input lacks, so among numbers that shows nothing. Nor
    do typos that all fall in the same place, as a function that is off by one would make them.
    """
    places = []
    for index, value in ((index, value) for index, value in wrong.items() if value is not None):
        sides = data.kinds.output.spell(value), data.spelled[index][1]
        answer, label = ("".join(map(str, tokens)).casefold() for tokens in sides)
        if len(edits := Levenshtein.editops(answer, label)) == 1 and len(label) > 1:
            places.append(len(label) - edits.as_list()[0][2])
    return len(places) / len(wrong) if len(wrong) == 1 or len(set(places)) > 1 else 0.0


def _is_one_character_replaced(data: Dataset, wrong: Mapping[int, Value | None]) -> bool:
    """Whether the one exception is text with a typo that leaves its length as it is."""
    ((index, answer),) = wrong.items()
    is_as_long = isinstance(answer, str) and len(answer) == len(data.pairs[index][1])
    return is_as_long and _typo_share(data, wrong) == 1


def slip_share(data: Dataset, wrong: Mapping[int, Value | None]) -> float:
    """Returns the share of the exceptions that look like faults of labelling, not like a rare case.

    The sign of a slip is a stray token, which neither the input nor the answer holds. Alone, an
    exception is a slip if it replaces a token or two by strays. Several exceptions say more, since
    a rare case would treat them alike: if one has a stray and they differ in kind, the labels are
    noisy. Small edits are then slips too, as are strays where the function only copies, and another
    example's label where labels hardly ever recur.
    """
    if not wrong or len(wrong) > MOST_WRONG * len(data.order):
        return 0.0
    if not data.kinds.are_tokens and data.kinds.output.type != STR:
        return _typo_share(data, wrong)
    if len(wrong) == 1 and _is_one_character_replaced(data, wrong):
        return 1.0
    strays, near, growth = {}, {}, {}
    for index, value in wrong.items():
        if value is not None:
            (x, y), answer = data.spelled[index], data.kinds.output.spell(value)
            # A capital in another place, as in `McEwan`, is more often a rule than a slip.
            known = {*x, *answer, *(t.swapcase() for t in answer if isinstance(t, str))}
            strays[index] = frozenset(y) - known
            near[index] = Levenshtein.distance(answer, y) <= 2
            growth[index] = len(y) - len(answer)
    if not any(strays.values()) or len({(strays[i], growth[i]) for i in strays}) < 2:
        return float(len(wrong) == 1 and any(near[i] and strays[i] and not growth[i] for i in near))
    agreeing = [data.spelled[index] for index in data.order if index not in wrong]
    copies = all(set(y) <= set(x) for x, y in agreeing)
    labels = {y for _, y in agreeing}
    labels = labels if len(labels) >= max(0.9 * len(agreeing), _MANY_LABELS) else set()
    slips = (near[i] or (strays[i] and (copies or data.spelled[i][1] in labels)) for i in strays)
    return sum(map(bool, slips)) / len(wrong)


def mixed_up_share(data: Dataset, wrong: Mapping[int, Value | None]) -> float:
    """Returns the share of the exceptions that are text, and are cut off, empty or the input.

    A list that is empty or unchanged shows nothing, as that is what a rare branch often gives.
    """
    if not wrong or data.kinds.output.type != STR:
        return 0.0
    mixed_up = [data.is_mixed_up(*one) or data.is_cut_off(*one) for one in wrong.items()]
    return sum(mixed_up) / len(mixed_up)
