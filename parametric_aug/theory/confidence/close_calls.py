"""Finds the inputs on which a program's answer hangs on a detail that no example tests.

Such details are how a tie is broken, which way a half is rounded, where in a gap a threshold lies,
and the digits of a constant past those that rounded labels show. Each gives a variant of the
program. A variant that the examples do not refute may be the true function, so an input on which it
differs is a close call.
"""

import dataclasses
import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal

from parametric_aug.domains.text.numbers import divided, times
from parametric_aug.examples import Value
from parametric_aug.synthesis.compiled import compile_terms
from parametric_aug.synthesis.terms import Term, constant
from parametric_aug.values.kind import Kind
from parametric_aug.values.scalars import Floats
from parametric_aug.values.types import BOOL

_ROUND_DIGITS = 3
"""A constant with no more digits than this is taken to be exact."""


_SHORTENED = 0.002
"""People cut a factor short by up to this share, as 3.14 does for pi."""

_HALVINGS, _WIDEST = 12, 100
"""The end of a constant's range is found by so many halvings, within so many of its last digit."""


def _furthest(fits: Callable[[float], bool], inside: float, outside: float) -> float:
    """Returns about the last number on the way from `inside` to `outside` that fits."""
    for _ in range(_HALVINGS):
        middle = (inside + outside) / 2
        inside, outside = (middle, outside) if fits(middle) else (inside, middle)
    return inside


class CloseCalls:
    """The variants of a program that give the same on `inputs`, for outputs of some kind."""

    def __init__(self, term: Term, kind: Kind, inputs: Sequence[Value]) -> None:
        self._term, self._kind, self._inputs = term, kind, inputs
        floats = (part for part in kind.walk() if isinstance(part, Floats))
        self._tolerance = max((part.tolerance for part in floats), default=0.0)
        places = list(term.places())
        self._scalings = {at for at, part in places if part.primitive in (times, divided)}
        self._tests = {
            at for at, part in places if part.primitive and part.primitive.result == BOOL
        }
        variants = [v for path, part in term.places() for v in self._variants(path, part)]
        self._run = compile_terms([term, *variants]) if variants else None

    def _fits(self, variant: Term) -> bool:
        rows = map(compile_terms([variant, self._term]), self._inputs)
        return not any(itertools.starmap(self._kind.differs, rows))

    def _variants(self, path: tuple[int, ...], part: Term) -> Iterator[Term]:
        """Yields the program with one part changed in a way that the examples allow."""
        if member := part.primitive:
            others = (dataclasses.replace(member, function=f) for f in member.alternatives)
            variants = (self._term.with_part(path, Term(o, part.arguments)) for o in others)
            yield from filter(self._fits, variants)
        elif isinstance(part.value, float) or (part.value and path[:-1] in self._scalings):
            value = float(part.value)

            def with_number(number: float) -> Term:
                written = number if isinstance(part.value, float) else f"{Decimal(repr(number)):f}"
                return self._term.with_part(path, constant(written))

            _, digits, last = Decimal(repr(value)).normalize().as_tuple()
            width = max(_WIDEST * 10.0 ** int(last), _SHORTENED * abs(value))
            width = (
                abs(value) if path[:-1] in self._tests else width * (len(digits) > _ROUND_DIGITS)
            )
            for outside in (value - width, value + width) if width else ():
                end = _furthest(lambda n: self._fits(with_number(n)), value, outside)
                # Labels that are not rounded leave no range but that of the tolerance.
                if not math.isclose(end, value, rel_tol=2 * self._tolerance):
                    yield with_number(end)

    def include(self, x: Value) -> bool:
        """Whether one of them answers an input otherwise."""
        answer, *others = self._run(x) if self._run else [None]
        return any(self._kind.differs(other, answer) for other in others)
