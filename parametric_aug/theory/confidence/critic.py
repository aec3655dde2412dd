"""Gathers all the doubts about a theory's answers."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from parametric_aug.examples import Value
from parametric_aug.inputs import InputModel
from parametric_aug.proposers.answers import answers_of
from parametric_aug.proposers.signs import Doubt, Sign
from parametric_aug.theory.confidence import pool
from parametric_aug.theory.confidence.as_text import as_text
from parametric_aug.theory.confidence.chance import sizes_of
from parametric_aug.theory.confidence.evidence import is_trivial, patchwork_doubts, theory_doubts
from parametric_aug.theory.confidence.exceptions import Exceptions
from parametric_aug.theory.confidence.lists import ListCoverage
from parametric_aug.theory.confidence.novelty import Description, Novelty, has_lists
from parametric_aug.theory.confidence.untested import UntestedCases
from parametric_aug.theory.posterior import Belief
from parametric_aug.values.noise import Dataset

_SETTLED_BITS = 40.0
"""Nine in ten of the solved tasks have a program that costs less."""

_MIXED_ORDERS = "dates in the other order of day and month"
"""The name of that group of a pool. It casts doubt on the dates that either order reads."""

_UNLIKE = Doubt(Sign.UNLIKE, 1.0, "the input is unlike every example")


class Search(NamedTuple):
    """The cost of the best hypothesis, the bits that it saves, and whether the budget ran out."""

    bits: float
    saving: float
    exhausted: bool


class Critic:
    """Finds the doubts about the answers of some beliefs. All but the vote are about the best.

    Args:
        beliefs: the hypotheses and their weights, the heaviest first.
        data: the examples.
        search: how the search ended.
        model: the format of the inputs, if they have one.
        groups: those of the pool that have no label, as `groups_in` gives them.

    Attributes:
        model: the format of the inputs that the best hypothesis gets right.
        lists: what their lists show, unless they have none or are read as sentences.
        of_theory: the doubts that hold for every input.
        theory_sizes: their `sizes_of`.
    """

    def __init__(
        self,
        beliefs: Sequence[Belief],
        data: Dataset,
        search: Search,
        model: InputModel | None,
        groups: frozenset[str],
    ) -> None:
        self._best = best = beliefs[0].hypothesis if beliefs else None
        self.groups, kinds = groups, data.kinds
        overruled = {data.pairs[index] for belief in beliefs[:1] for index in belief.exceptions}
        wrong = [index for index in data.order if data.pairs[index] in overruled]
        right = [data.pairs[index] for index in data.order if data.pairs[index] not in overruled]
        inputs, wrong_inputs = [x for x, _ in right], [data.pairs[index][0] for index in wrong]
        self.has_lists = has_lists(kinds.input, inputs)
        self.model = model and model.vouched_for(inputs)
        checked = as_text(best, kinds, right, has_format=model is not None)
        self.novelty = Novelty(checked, inputs)

        answers = answers_of([best], wrong_inputs, kinds)[0] if best else []
        is_settled = not search.exhausted or search.bits < _SETTLED_BITS
        self.exceptions = Exceptions(
            data,
            dict(zip(wrong, answers, strict=True)),
            self.novelty,
            is_settled,
            is_trivial(right),
        )
        self.of_theory, self.lists = list[Doubt](), None
        if best:
            weight = sum(belief.weight for belief in beliefs)
            self.of_theory += theory_doubts(best, right, *search[:2], weight, search.exhausted)
            self.of_theory += self.exceptions.doubts()
            unexplained = 0 if self.exceptions.are_suspects else len(wrong)
            self.of_theory += patchwork_doubts(self.novelty.paths, unexplained, len(data.order))
        if best and self.has_lists and not best.on_words:
            self.lists = ListCoverage(kinds.input, inputs, data.alphabet, best.terms(), search.bits)
        self.theory_sizes = np.array(sizes_of(self.of_theory))

        self._untested = UntestedCases(checked, right)

    def is_unlike(self, x: Value) -> bool:
        """Returns whether `x` lacks the format."""
        return self.model is not None and not self.model.is_familiar(x)

    def groups_in(self, unlabelled: Counter[Value]) -> frozenset[str]:
        """Names the sizeable groups of a pool that have no example."""
        groups = pool.unlabelled_groups(self.novelty, unlabelled)
        others = list(filter(self._untested.needs_other_order, unlabelled))
        return groups | {_MIXED_ORDERS} if pool.is_sizeable(others, unlabelled) else groups

    def of_inputs(self, xs: Sequence[Value], outputs: Sequence[Value | None]) -> list[list[Doubt]]:
        """Returns the doubts about each of some inputs, given the output that won its vote."""
        rows = zip(xs, outputs, self.novelty.describe(xs), strict=True)
        return [[*self._of_input(x, its), *self._of_answer(x, y, its)] for x, y, its in rows]

    def _of_input(self, x: Value, found: Description) -> Iterator[Doubt]:
        doubts = list(self.novelty.of_input(x, found.of_input))
        yield from doubts
        if self.is_unlike(x):
            how = [d for d in doubts if d.sign is Sign.NEW_SHAPE]  # Text can say how it is unlike.
            yield how[0]._replace(size=1.0) if how else _UNLIKE
        if self.lists:
            yield from self.lists.of_input(x)
        yield from self.exceptions.near(x, found.of_input)
        for group in pool.new_groups(self.novelty, found) if self.groups else ():
            if repr(group) in self.groups:
                yield Doubt(Sign.UNLABELLED_GROUP, 1.0, pool.reason_for(group))

    def _of_answer(self, x: Value, output: Value | None, found: Description) -> Iterator[Doubt]:
        if output is None or self._best is None:
            return
        yield from self._best.doubts(x)
        for reason in self._untested.reasons(x, output, _MIXED_ORDERS in self.groups):
            yield Doubt(Sign.UNTESTED_CASE, 1.0, reason)
        if found.branches:
            yield self.novelty.of_path(found.path)
            if found.shapes_on_path not in self.novelty.steps.counts:
                reason = "no example of this shape takes the same branch of the program"
                yield Doubt(Sign.NEW_SHAPE, float(bool(found.shapes)), reason)
        for index, traits in enumerate(found.of_steps):
            yield from self.novelty.of_step(index, traits)
