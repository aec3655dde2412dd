"""The examples that a theory overrules: whether they are slips, and which inputs are near them."""

import itertools
import math
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from parametric_aug.examples import Value
from parametric_aug.proposers.hypothesis import MOST_WRONG
from parametric_aug.proposers.signs import Doubt, Sign
from parametric_aug.theory.confidence.coverage import Coverage
from parametric_aug.theory.confidence.novelty import Novelty
from parametric_aug.theory.confidence.slips import mixed_up_share, slip_share
from parametric_aug.theory.confidence.traits import Trait
from parametric_aug.values.frozen import abridged
from parametric_aug.values.kind import Kind
from parametric_aug.values.noise import Dataset

_FEW_UNANSWERED = 0.05
"""Among many wrong labels, a few fall on inputs that no other example resembles."""

_SOME, _MANY = 6, 20
"""An exception can be a suspect from `_SOME` examples up if it looks like a slip, and from `_MANY`
up if it is alone. Among fewer, a rare case of the function is as likely."""

_LEAST_CONSTANCY = {"word": 0.99, "size": 0.99}
"""A word or a size sets an exception apart only if the right examples never vary from a few."""

_COMPARED = 100
"""An input is compared with this many overruled examples, and as many others."""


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
        self._data, self._wrong = data, wrong
        inputs = [data.pairs[index][0] for index in itertools.islice(wrong, _COMPARED)]
        apart = [
            _traits_apart(novelty.inputs, found.of_input) for found in novelty.describe(inputs)
        ]
        self._apart = frozenset().union(*apart)
        right = [data.pairs[index][0] for index in data.order if index not in wrong]
        compared = right[:: 1 + len(right) // _COMPARED]
        self._beyond = _Beyond(novelty, inputs, right)
        self._stands_out = bool(self._apart or self._beyond.sides)
        self._share_apart = (
            1.0 if self._beyond.sides else sum(map(bool, apart)) / max(len(apart), 1)
        )
        # A typo is no better an explanation than a rare case where only that example has the case.
        typos = 0.0 if len(wrong) == 1 and self._stands_out else slip_share(data, wrong)
        self._slips = max(typos, mixed_up_share(data, wrong))
        self.are_suspects = self._are_suspects(is_settled, is_trivial)
        # Random noise has no neighbourhood, but one slip in some text could be a rare case yet.
        is_noise = self.are_suspects and (len(wrong) > 1 or data.kinds.are_tokens)
        self._neighbourhood = None
        if wrong and right and not is_noise:
            self._neighbourhood = _Neighbourhood(data.kinds.input, inputs, compared)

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
        return examples >= _MANY and is_settled and not is_trivial and not self._stands_out

    def doubts(self) -> Iterator[Doubt]:
        """Yields the doubts that they cast on every input.

        An exception that some trait sets apart says little about the inputs that lack the trait,
        unless there are so many that the hypothesis only fits a part of the examples by chance.
        """
        share = len(self._wrong) / len(self._data.order)
        slips = self._slips if len(self._data.order) >= _SOME else 0.0
        first = ", ".join(abridged(self._data.pairs[index][1]) for index in list(self._wrong)[:1])
        reason = f"the theory overrules the label {first}; check it, or label more inputs like that"
        yield Doubt(Sign.OVERRULES, bool(self._wrong) * (1 - slips), reason)
        yield Doubt(Sign.SLIPS, share * slips, reason)
        apart = self._share_apart if share <= MOST_WRONG else 0.0
        # The search picked the hypothesis to fit, so new inputs fail more often than the examples.
        # Several exceptions therefore count with two standard deviations added.
        count = len(self._wrong) * (1 - slips) * (1 - apart)
        count += 2 * math.sqrt(count) * (count > 1)
        yield Doubt(Sign.EXCEPTIONS, min(count / len(self._data.order), 1), reason)

    @property
    def have_neighbourhoods(self) -> bool:
        """Whether some input can be `near` them."""
        return self._stands_out or bool(self._neighbourhood)

    def near(self, x: Value, found: Sequence[Trait]) -> Iterator[Doubt]:
        """Yields a doubt if an input is more like an overruled example than like the others."""
        has_trait = bool(self._apart) and not self._apart.isdisjoint(found)
        is_near = self._neighbourhood is not None and self._neighbourhood.holds(x)
        if has_trait or is_near or self._beyond.holds(x):
            reason = "the input is like an example whose label the theory overrules"
            yield Doubt(Sign.NEAR_EXCEPTION, 1.0, reason)


def _traits_apart(coverage: Coverage, found: Sequence[Trait]) -> frozenset[Trait]:
    """Returns the traits that set an input apart from the right examples."""
    return frozenset(
        trait
        for trait in coverage.unseen(found)
        if coverage.constancy(trait) > _LEAST_CONSTANCY.get(trait[0], 0.5)
    )


class _Beyond:
    """The inputs that are past every right one on some number, as all the overruled ones are.

    A threshold may lie there, such as the cap in `min(2 * x, 100)`.

    Attributes:
        sides: the place of each such number, and whether the overruled ones are above or below.
    """

    def __init__(
        self, novelty: Novelty, overruled: Sequence[Value], right: Sequence[Value]
    ) -> None:
        self._novelty, self._ranges = novelty, dict[Hashable, tuple[Any, Any]]()
        for x in right if overruled and novelty.numbers(overruled[0]) else ():
            for place, number in novelty.numbers(x).items():
                least, most = self._ranges.get(place, (number, number))
                self._ranges[place] = min(least, number), max(most, number)
        self.sides = set.intersection(*map(self._sides, overruled)) if self._ranges else set()

    def _sides(self, x: Value) -> set[tuple[Hashable, bool]]:
        return {
            (place, number > ends[1])
            for place, number in self._novelty.numbers(x).items()
            if (ends := self._ranges.get(place)) and not ends[0] <= number <= ends[1]
        }

    def holds(self, x: Value) -> bool:
        return bool(self.sides and self.sides & self._sides(x))


class _Neighbourhood:
    """The inputs that are nearer to some overruled ones than to the right ones."""

    def __init__(self, kind: Kind, overruled: Sequence[Value], right: Sequence[Value]) -> None:
        self._kind, sizes = kind, list(map(kind.size, right))
        self._shortest, self._longest = min(sizes), max(sizes)
        self._sides = set(map(self._side, overruled)) - {0}
        self._overruled, self._right = (list(map(self._bigrams, xs)) for xs in (overruled, right))

    def _side(self, x: Value) -> int:
        """Returns -1 for an input that is shorter than every right one, and 1 for a longer."""
        return (self._kind.size(x) > self._longest) - (self._kind.size(x) < self._shortest)

    def _bigrams(self, x: Value) -> frozenset[tuple]:
        return frozenset(itertools.pairwise([None, *self._kind.spell(x), None]))

    def holds(self, x: Value) -> bool:
        own = self._bigrams(x)
        is_nearer = _likeness(own, self._overruled) > _likeness(own, self._right)
        return is_nearer or self._side(x) in self._sides


def _likeness(own: frozenset, others: Iterable[frozenset]) -> float:
    """Returns the Jaccard index of a set and the one that is most like it."""
    return max((len(own & other) / len(own | other) for other in others), default=0.0)
