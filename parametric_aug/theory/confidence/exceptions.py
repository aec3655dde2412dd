"""The examples that a theory overrules: whether they are slips, and which inputs are near them."""

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence

from rapidfuzz.distance import Levenshtein

from parametric_aug.examples import Value
from parametric_aug.proposers.hypothesis import MOST_WRONG
from parametric_aug.proposers.signs import Doubt, Sign
from parametric_aug.theory.confidence.novelty import Description, Novelty
from parametric_aug.theory.confidence.traits import Trait
from parametric_aug.values.noise import Dataset
from parametric_aug.values.types import STR

_FEW_UNANSWERED = 0.05
"""Among many wrong labels, a few fall on inputs that no other example resembles."""

_SOME, _MANY = 6, 20
"""An exception can be a suspect from `_SOME` examples up if it looks like a slip, and from `_MANY`
up if it is alone. Among fewer, a rare case of the function is as likely."""

_COMPARED = 100
"""An input is compared with this many overruled examples, and as many others."""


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


def _slip_share(data: Dataset, wrong: Mapping[int, Value | None]) -> float:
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
            strays[index] = frozenset(y) - {*x, *answer}
            near[index] = Levenshtein.distance(answer, y) <= 2
            growth[index] = len(y) - len(answer)
    if not any(strays.values()) or len({(strays[i], growth[i]) for i in strays}) < 2:
        return float(len(wrong) == 1 and any(near[i] and strays[i] and not growth[i] for i in near))
    agreeing = [data.spelled[index] for index in data.order if index not in wrong]
    copies = all(set(y) <= set(x) for x, y in agreeing)
    labels = {y for _, y in agreeing}
    labels = labels if len(labels) >= max(0.9 * len(agreeing), _MANY) else set()
    slips = (near[i] or (strays[i] and (copies or data.spelled[i][1] in labels)) for i in strays)
    return sum(map(bool, slips)) / len(wrong)


def _mixed_up_share(data: Dataset, wrong: Mapping[int, Value | None]) -> float:
    """Returns the share of the exceptions that are text, and are cut off, empty or the input.

    A list that is empty or unchanged shows nothing, as that is what a rare branch often gives.
    """
    if not wrong or data.kinds.output.type != STR:
        return 0.0
    mixed_up = [data.is_mixed_up(*one) or data.is_cut_off(*one) for one in wrong.items()]
    return sum(mixed_up) / len(mixed_up)


class Exceptions:
    """The examples that the best hypothesis gets wrong.

    Args:
        data: all the examples.
        wrong: the hypothesis's answer for each of those.
        novelty: has the traits of the others.
        is_settled: whether a longer search is unlikely to explain them.
        is_trivial: whether the hypothesis is a constant or changes nothing, so that the exceptions
            may be all that there is to the function.

    Attributes:
        are_suspects: whether their labels are likelier to be wrong than to show rare cases.
    """

    def __init__(
        self,
        data: Dataset,
        wrong: Mapping[int, Value | None],
        novelty: Novelty,
        is_settled: bool,
        is_trivial: bool,
    ) -> None:
        self._data, self._wrong, self._novelty = data, wrong, novelty
        inputs = [data.pairs[index][0] for index in itertools.islice(wrong, _COMPARED)]
        marks = list(map(self._marks, novelty.describe(inputs)))
        self._apart = sum(max(found.values(), default=0) for found in marks) / max(len(marks), 1)
        self._all_marks = {trait for found in marks for trait, size in found.items() if size > 0.5}
        # A typo is no better an explanation than a rare case where only that example has the case.
        typos = _slip_share(data, wrong) * (1 - self._apart * (len(wrong) == 1))
        self._slips = max(typos, _mixed_up_share(data, wrong))
        self.are_suspects = self._are_suspects(is_settled, is_trivial)
        right = [data.pairs[index][0] for index in data.order if index not in wrong]
        sizes = list(map(data.kinds.input.size, right)) or [0]
        self._sizes = range(min(sizes), max(sizes) + 1)
        self._sides = set() if self.are_suspects else set(map(self._side, inputs)) - {0}
        self._wrong_pairs, self._right_pairs = (
            []
            if self.are_suspects
            else list(map(self._neighbours, xs[:: 1 + len(xs) // _COMPARED]))
            for xs in (inputs, right if wrong else [])
        )

    def _marks(self, found: Description) -> dict[Trait, float]:
        """Returns the traits that set an input apart from the right examples, and how surely."""
        coverage = self._novelty.inputs
        unseen = (trait for trait in coverage.unseen(found.of_input) if trait[0] != "size")
        return {trait: coverage.constancy(trait) for trait in unseen}

    def _are_suspects(self, is_settled: bool, is_trivial: bool) -> bool:
        count, examples = len(self._wrong), len(self._data.order)
        unanswered = sum(answer is None for answer in self._wrong.values())
        if not count or examples < _SOME or unanswered > _FEW_UNANSWERED * count:
            return False
        look_like_slips = self._slips >= 0.5
        if count > 1:
            return look_like_slips and is_settled
        if look_like_slips:
            return examples >= _MANY or not is_trivial
        return examples >= _MANY and is_settled and self._apart <= 0.5

    def doubts(self) -> Iterator[Doubt]:
        """Yields the doubts that they cast on every input."""
        share = len(self._wrong) / len(self._data.order)
        reason = "the theory overrules a label; check it, or label more inputs like that one"
        yield Doubt(Sign.OVERRULES, float(bool(self._wrong)) * (1 - self._slips), reason)
        yield Doubt(Sign.SLIPS, share * self._slips, reason)
        yield Doubt(Sign.EXCEPTIONS, share * (1 - self._slips) * (1 - self._apart), reason)

    @property
    def have_neighbourhoods(self) -> bool:
        """Whether some input can be `near` them."""
        return bool(self._all_marks or self._wrong_pairs)

    def _neighbours(self, x: Value) -> frozenset[tuple]:
        """Returns the pairs of tokens that stand side by side in an input, with its two ends."""
        return frozenset(itertools.pairwise([None, *self._data.kinds.input.spell(x), None]))

    def _side(self, x: Value) -> int:
        """Returns -1 for an input that is shorter than every right example, and 1 for a longer."""
        size = self._data.kinds.input.size(x)
        return (size >= self._sizes.stop) - (size < self._sizes.start)

    def near(self, x: Value, found: Sequence[Trait]) -> Iterator[Doubt]:
        """Yields a doubt if an input is more like an overruled example than like the others."""
        is_near = not self._all_marks.isdisjoint(found) or self._side(x) in self._sides
        if not is_near and self._wrong_pairs:
            own = self._neighbours(x)
            is_near = _likeness(own, self._wrong_pairs) > _likeness(own, self._right_pairs)
        if is_near:
            reason = "the input is like an example whose label the theory overrules"
            yield Doubt(Sign.NEAR_EXCEPTION, 1.0, reason)


def _likeness(own: frozenset, others: Iterable[frozenset]) -> float:
    """Returns the Jaccard index of a set and the one that is most like it."""
    return max((len(own & other) / len(own | other) for other in others), default=0.0)
