"""How an input, and a program's steps on it, differ from the examples that it gets right."""

import itertools
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

from parametric_aug.domains.sequences import look_up
from parametric_aug.examples import Value
from parametric_aug.proposers.program import Program
from parametric_aug.proposers.signs import Doubt, Sign
from parametric_aug.synthesis import export
from parametric_aug.theory.confidence.as_text import AsText
from parametric_aug.theory.confidence.coverage import Coverage
from parametric_aug.theory.confidence.trace import Tracer
from parametric_aug.theory.confidence.traits import Trait, slots_of, traits
from parametric_aug.values.frozen import FrozenDict, leaves
from parametric_aug.values.kind import Kind

_MOST_EXAMPLES = 2000
"""Traits are counted on this many examples. One that they all lack is rare enough to doubt."""

_WORDS_TRIED = 3
"""A new word is replaced by this many of the examples' words, to see if the program ignores it."""

_CLOSED = 0.75
"""A slot's words are a closed set if one of them fills this share, whatever else turns up."""

_ANSWER_SIGNS = {
    "shape": Sign.NEW_ANSWER_SHAPE,
    "case": Sign.NEW_ANSWER_SHAPE,
    "character": Sign.NEW_ANSWER_CHARACTER,
    "size": Sign.NEW_ANSWER_SIZE,
}


class Description(NamedTuple):
    """The traits of an input, and those of the steps. A step's place starts with its index."""

    of_input: list[Trait]
    of_steps: list[list[Trait]]
    path: Trait

    @property
    def branches(self) -> Any:
        """The value of each test and each lookup's key. It is empty if the program has none."""
        return self.path[2]

    @property
    def shapes(self) -> frozenset[Trait]:
        """The shapes of the input's text."""
        return frozenset(trait for trait in self.of_input if trait[0] == "shape")

    @property
    def shapes_on_path(self) -> Trait:
        """A trait that two inputs share if they have the same shape and take the same path."""
        return "path", self.branches, self.shapes


def _replaced(x: Value, old: str, new: str) -> Value:
    """Returns an input with another word in each slot that holds `old`."""
    if isinstance(x, str):
        for _, start, stop in reversed(slots_of(x)):
            x = x[:start] + new + x[stop:] if x[start:stop] == old else x
    elif isinstance(x, tuple):
        x = tuple(_replaced(part, old, new) for part in x)
    elif isinstance(x, dict):
        x = FrozenDict({key: _replaced(part, old, new) for key, part in x.items()})
    return x


def has_lists(kind: Kind, inputs: Sequence[Value]) -> bool:
    """Whether the inputs hold lists whose length may vary."""
    return any(True for x in inputs[:1] for _ in kind.lists_in(x))


class Novelty:
    """The traits that some inputs have under one hypothesis, and the doubts about other inputs.

    Attributes:
        tracer: runs the steps, if the hypothesis is a program.
        computes: whether some step is more than text, such as a number that is read from it.
        paths: how many of the inputs take each way through the conditionals.
    """

    def __init__(self, checked: AsText, inputs: Sequence[Value]) -> None:
        best, kinds, _ = checked
        self._best, self._kinds, self._as_checked = best, kinds, checked.of
        inputs = list(map(checked.of, inputs))
        self._has_lists = has_lists(kinds.input, inputs)
        self.tracer = None
        if isinstance(best, Program):
            self.tracer = Tracer(best.term, kinds.input, self._has_lists)
        inputs = inputs[:: 1 + len(inputs) // _MOST_EXAMPLES]
        described, self._count = self.describe(inputs), len(inputs)
        self.inputs = Coverage(one.of_input for one in described)
        self.steps = Coverage(
            [one.path, one.shapes_on_path, *itertools.chain(*one.of_steps)] for one in described
        )
        self.paths = Counter(
            tuple(test for test in one.branches if isinstance(test, bool)) for one in described
        )
        steps = next(self.tracer.values(inputs[:1]), ()) if self.tracer else ()
        self.computes = any(not isinstance(v, str | bool | None) for v in leaves(list(steps)))

    def _input_traits(self, x: Value) -> Iterator[Trait]:
        if self._kinds.are_tokens:  # `lists.py` has their doubts.
            return
        # The cells of a row are not alike, as the items of a list are.
        is_row = isinstance(x, tuple) and not self._has_lists
        for place, part in enumerate(x) if is_row else [(0, x)]:
            yield from traits(part, place, in_detail=True)

    def _step_traits(self, index: int, value: Value | None) -> list[Trait]:
        # The length of a list of tokens says nothing that its rivals do not.
        return [] if value is None or self._kinds.are_tokens else list(traits(value, index))

    def describe(self, xs: Sequence[Value]) -> list[Description]:
        """Returns the traits of each input."""
        xs = list(map(self._as_checked, xs))
        tests = self.tracer.tests if self.tracer else ()
        rows: Iterator[Sequence] = itertools.repeat((), len(xs))
        if self.tracer and (tests or not self._kinds.are_tokens):
            rows = self.tracer.values(xs)
        return [
            Description(
                list(self._input_traits(x)),
                [self._step_traits(index, value) for index, value in enumerate(row)],
                ("path", (), tuple(row[test] for test in tests)),
            )
            for x, row in zip(xs, rows, strict=True)
        ]

    def ignores(self, x: Value, word: Trait) -> bool:
        """Whether the answer stays the same when an example's word takes the place of a new one."""
        x, others = self._as_checked(x), self.inputs.values_beside(word)[:_WORDS_TRIED]
        xs = [x, *(_replaced(x, str(word[2]), str(other)) for other in others)]
        if self.tracer:
            answer, *rest = (row[0] for row in self.tracer.values(xs))
        else:
            answer, *rest = self._best.answer_all(xs) if self._best else [None] * len(xs)
        return answer in rest

    def of_input(self, x: Value, found: Sequence[Trait]) -> Iterator[Doubt]:
        """Yields a doubt for each trait of the input that no example has, and for a rare shape."""
        for trait in self.inputs.unseen(found):
            (aspect, _, value), constancy = trait, self.inputs.constancy(trait)
            if aspect == "shape":
                yield Doubt(Sign.NEW_SHAPE, constancy, _new_shape(value))
            elif aspect == "joint":
                # Where no two examples have one shape, a new joint is only to be expected.
                size = float(self.inputs.constancy(("shape", trait[1], None)) > 0)
                yield Doubt(Sign.NEW_SHAPE, size, f"no example has a part shaped like `{value}`")
            elif aspect == "character":
                yield Doubt(Sign.NEW_CHARACTER, 1.0, f"no example has {value}")
            elif aspect == "case":
                yield Doubt(Sign.NEW_SHAPE, constancy, f"no example is {value} here")
            elif aspect == "word" and constancy:
                # The square keeps a chance repeat among free words, such as names, from counting.
                size = max(constancy, min(self.inputs.dominance(trait) / _CLOSED, 1)) ** 2
                yield Doubt(self._sign_of_word(x, trait), size, new_word(value))
        for trait in (trait for trait in found if trait[0] == "shape"):
            count = self.inputs.counts[trait]
            reason = f"few examples are shaped like `{trait[2]}`" if count else _new_shape(trait[2])
            yield Doubt(Sign.FEW_OF_SHAPE, self._rarity(count), reason)

    def _sign_of_word(self, x: Value, word: Trait) -> Sign:
        """A word that a computation ignores may be a unit, an offset or a currency."""
        if not self.ignores(x, word):
            return Sign.NEW_WORD
        return Sign.IGNORED_UNIT if self.computes else Sign.IGNORED_WORD

    def _rarity(self, count: int) -> float:
        """Returns 1 / (count + 1), shifted so that a trait of every example gives 0."""
        return 1 / (count + 1) - 1 / (self._count + 1)

    def failing_step(self, x: Value) -> str | None:
        """Returns the innermost step that has no value on an input, unless that is a lookup."""
        if not self.tracer:
            return None
        row = next(self.tracer.values([self._as_checked(x)]))
        failing = [
            step.term
            for step, value in zip(self.tracer.steps, row, strict=True)
            if value is None and all(row[test] == wanted for test, wanted in step.guards)
        ]
        is_telling = failing and failing[-1].primitive is not look_up
        return export.describe(failing[-1]) if is_telling else None

    def numbers(self, x: Value) -> dict[Hashable, Any]:
        """Returns by their places the numbers that a threshold might test: fields and steps."""
        x = self._as_checked(x)
        fields = [] if self._has_lists else leaves(x)
        steps = next(self.tracer.values([x])) if self.tracer and not self._kinds.are_tokens else []
        found = enumerate([*steps, *fields])
        return {at: value for at, value in found if type(value) in (int, float, Decimal)}

    def of_path(self, path: Trait) -> Doubt:
        """Returns the doubt for the way that an input takes through the program's branches."""
        if count := self.steps.counts[path]:
            reason = f"only {count} of the examples take the same branch of the program"
            return Doubt(Sign.RARE_PATH, self._rarity(count), reason)
        return Doubt(Sign.UNTESTED_CASE, 1.0, "no example takes the same branches of the program")

    def of_step(self, index: int, found: Sequence[Trait]) -> Iterator[Doubt]:
        """Yields a doubt for each trait of a step's value that it has on no example."""
        assert self.tracer
        for trait in self.steps.unseen(found):
            constancy = self.steps.constancy(trait)
            if not index:
                size = 1.0 if trait[0] == "character" else constancy**2
                yield Doubt(_ANSWER_SIGNS[trait[0]], size, f"no label {_predicate(trait)}")
            elif trait[0] != "size":
                step = export.describe(self.tracer.steps[index].term)
                reason = f"`{step}` {_predicate(trait)} here, and in no example"
                yield Doubt(Sign.NEW_STEP, constancy, reason)


def _predicate(trait: Trait) -> str:
    """Says what a value with some trait is like, in words that can follow its name."""
    aspect, place, value = trait
    if aspect != "size":
        return {"shape": f"is shaped like `{value}`", "character": f"has {value}"}.get(
            aspect, f"is {value}"
        )
    if isinstance(value, bool):
        return "is a whole number" if value else "has a fraction"
    is_number = isinstance(place, tuple) and place[-1] == "digits"
    return f"is a {value}-digit number" if is_number else f"has a {value}-character part there"


def _new_shape(shape: Hashable) -> str:
    return f"no example is shaped like `{shape}`"


def new_word(word: Hashable) -> str:
    """Returns the reason for a word that no example has in its slot."""
    return f"no example has `{word}` here"
