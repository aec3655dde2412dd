"""The doubts about an input's lists: their length, their repeats and their tokens."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from parametric_aug.examples import Tokens, Value
from parametric_aug.proposers.signs import Doubt, Sign
from parametric_aug.synthesis.terms import Term
from parametric_aug.values.kind import Kind

_REASONS = {
    Sign.FIRST_REPEAT: "the input repeats a token, and no example does",
    Sign.NEW_TOKENS: "the input holds a token that may be a special case, as no example shows it",
}


def _is_periodic_in_length(term: Term) -> bool:
    """Whether a term groups a list's items, or takes the remainder of a length or an index."""
    if not term.primitive or not term.primitive.periodic:
        return False
    names = {
        part.name or getattr(part.primitive, "name", None) for part in term.arguments[0].parts()
    }
    return bool(term.primitive.parameters[0].depth or names & {"i", "position", "length"})


class ListCoverage:
    """What the lists of the right examples show.

    Args:
        kind: that of the inputs.
        inputs: those of the examples that the hypothesis gets right.
        alphabet: the tokens that an input may hold.
        terms: the hypothesis's terms.
        length_risk: how likely the hypothesis is to be a near miss that longer inputs expose.

    Attributes:
        tokens: those that the inputs hold.
        shows_repeats: whether one of their lists repeats an item.
    """

    def __init__(
        self,
        kind: Kind,
        inputs: Sequence[Value],
        alphabet: Tokens,
        terms: Sequence[Term],
        length_risk: float,
    ) -> None:
        self._kind, self._length_risk = kind, length_risk
        self._lengths = frozenset(map(kind.size, inputs))
        self._is_periodic = any(_is_periodic_in_length(p) for term in terms for p in term.parts())
        self.shows_repeats = any(map(self._repeats, inputs))
        counts = Counter(token for x in inputs for token in kind.spell(x))
        self.tokens = frozenset(counts)
        # A special token would be one of those not yet seen, whose number Chao's estimator gives.
        once, twice = (list(counts.values()).count(times) for times in (1, 2))
        self._unseen = max(1, len(set(alphabet) - self.tokens), once * (once - 1) / (2 * twice + 2))

    def _repeats(self, x: Value) -> bool:
        return any(len(set(xs)) < len(xs) for xs in self._kind.lists_in(x))

    def of_length(self, length: int) -> Iterator[Doubt]:
        """Yields the doubts for an input of some length."""
        if length > (longest := max(self._lengths, default=0)):
            size = self._length_risk * (1 - math.exp(-length / max(longest, 1) + 1) / 2)
            yield Doubt(Sign.LONGER, size, "the input is longer than every example")
        if self._is_periodic and all((length - other) % 2 for other in self._lengths):
            parity = "an odd" if length % 2 else "an even"
            yield Doubt(Sign.UNTESTED_CASE, 1.0, f"no example has {parity} length")

    def token_sizes(self, repeats: Any, new_tokens: Any) -> dict[Sign, Any]:
        """Returns the sizes for whether an input repeats a token, and for its distinct new ones.

        The arguments are numbers or arrays.
        """
        return {
            Sign.FIRST_REPEAT: repeats * float(not self.shows_repeats),
            Sign.NEW_TOKENS: new_tokens / (new_tokens + self._unseen),
        }

    def of_input(self, x: Value) -> Iterator[Doubt]:
        """Yields the doubts for an input."""
        yield from self.of_length(self._kind.size(x))
        sizes = self.token_sizes(self._repeats(x), len(set(self._kind.spell(x)) - self.tokens))
        yield from (Doubt(sign, size, _REASONS[sign]) for sign, size in sizes.items())
