"""The doubts about an input's lists: their length, their repeats and their tokens."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from parametric_aug.examples import Token, Tokens, Value
from parametric_aug.proposers.signs import Doubt, Sign
from parametric_aug.synthesis.terms import Term
from parametric_aug.values.kind import Kind

_ONE_STEP_BITS, _THREE_STEPS_BITS = 6.0, 30.0
"""About what one step on the input costs, and a program of three steps."""

_REASONS = {
    Sign.FIRST_REPEAT: "the input repeats a token, and no example does",
    Sign.SPECIAL_TOKEN: "the input holds a token that may be a special case, as no example has it",
}


def _is_periodic_in_length(term: Term) -> bool:
    """Whether a term groups a list's items, or takes the remainder of a length or an index."""
    if not term.primitive or not term.primitive.periodic:
        return False
    names = {
        part.name or getattr(part.primitive, "name", None) for part in term.arguments[0].parts()
    }
    return bool(term.primitive.parameters[0].depth or names & {"i", "position", "length"})


def _range_of(numbers: Sequence[int]) -> range:
    """Returns the range that some distinct integers were likely drawn from. It has no new sign."""
    if not numbers:
        return range(0)
    least, most = min(numbers), max(numbers)
    margin = (most - least) // len(numbers) + 1  # The usual gap between them, rounded up.
    return range(max(least - margin, 0) if least >= 0 else least - margin, most + margin + 1)


class ListCoverage:
    """What the lists of the right examples show.

    Args:
        kind: that of the inputs.
        inputs: those of the examples that the hypothesis gets right.
        alphabet: the tokens that an input may hold.
        terms: the hypothesis's terms.
        bits: the hypothesis's cost.

    Attributes:
        shows_repeats: whether one of their lists repeats an item.
    """

    def __init__(
        self,
        kind: Kind,
        inputs: Sequence[Value],
        alphabet: Tokens,
        terms: Sequence[Term],
        bits: float,
    ) -> None:
        self._kind, self._chance_of_new_case = kind, 2 / (len(inputs) + 2)
        # A long program may be a near miss that longer lists expose.
        self._chance_of_near_miss = bits / (bits + _THREE_STEPS_BITS)
        # Users rarely want a trivial function, so a very short program may be the common case of
        # one that treats some token specially.
        self._shortness = 2 ** (-bits / _ONE_STEP_BITS)
        self._lengths = frozenset(map(kind.size, inputs))
        self._is_periodic = any(_is_periodic_in_length(p) for term in terms for p in term.parts())
        self.shows_repeats = any(map(self._repeats, inputs))
        self._seen = frozenset(token for x in inputs for token in kind.spell(x))
        self._alphabet = frozenset(alphabet)
        self._range = _range_of([token for token in self._seen if type(token) is int])
        outside = {token for token in self._alphabet | self._seen if not self._is_in_range(token)}
        closed = self._range.stop - self._range.start + len(outside)
        # An alphabet that goes beyond the examples was given by the user, and is the whole set.
        self._unseen = len(self._alphabet - self._seen) or max(closed - len(self._seen), 1)

    def _is_in_range(self, token: Token) -> bool:
        return type(token) is int and token in self._range

    def may_be_special(self, token: Token) -> bool:
        """Whether a token is one of a closed set that the examples happen to lack.

        The set is the alphabet and the integers in the examples' range. Among the endless others,
        no single token is likely to be special.
        """
        return token not in self._seen and (self._is_in_range(token) or token in self._alphabet)

    def _repeats(self, x: Value) -> bool:
        return any(len(set(xs)) < len(xs) for xs in self._kind.lists_in(x))

    def of_length(self, length: int) -> Iterator[Doubt]:
        """Yields the doubts for an input of some length."""
        if length > max(self._lengths, default=0):
            size = self._chance_of_near_miss * self._chance_of_new_case
            yield Doubt(Sign.LONGER, size, "the input is longer than every example")
        if self._is_periodic and all((length - other) % 2 for other in self._lengths):
            parity = "an odd" if length % 2 else "an even"
            yield Doubt(Sign.UNTESTED_CASE, 1.0, f"no example has {parity} length")

    def token_sizes(self, repeats: Any, new_tokens: Any) -> dict[Sign, Any]:
        """Returns the sizes for whether an input repeats a token, and for its new ones.

        `new_tokens` counts the distinct ones that `may_be_special`. Both are numbers or arrays.
        """
        share = 1 - math.e ** (-new_tokens / self._unseen)  # Of all the tokens not yet seen.
        return {
            Sign.FIRST_REPEAT: repeats * float(not self.shows_repeats),
            Sign.SPECIAL_TOKEN: share * self._shortness,
        }

    def of_input(self, x: Value) -> Iterator[Doubt]:
        """Yields the doubts for an input."""
        yield from self.of_length(self._kind.size(x))
        new_tokens = sum(map(self.may_be_special, set(self._kind.spell(x))))
        sizes = self.token_sizes(self._repeats(x), new_tokens)
        yield from (Doubt(sign, size, _REASONS[sign]) for sign, size in sizes.items())
