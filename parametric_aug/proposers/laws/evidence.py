"""The examples that a law is fitted to."""

from collections import Counter
from collections.abc import Collection
from functools import cached_property

from parametric_aug.examples import Token, Tokens, token_order
from parametric_aug.proposers.program import Program
from parametric_aug.synthesis.terms import INPUT, Term
from parametric_aug.values.noise import Dataset


class Evidence:
    """The examples, with a view in place of each input, and without those that are left out.

    Attributes:
        data: their costs.
        view: what is made of each input before the law applies.
        left_out: the indices of examples that the law need not fit.
        pairs: all the examples, by their indices.
        order: the indices of the distinct examples to fit, shortest first.
    """

    def __init__(self, data: Dataset, view: Term = INPUT, left_out: Collection[int] = ()) -> None:
        self.data, self.view, self.left_out, self.pairs = data, view, left_out, data.pairs
        if view != INPUT:
            seen = Program(view).answer_all([x for x, _ in data.pairs])
            self.pairs = [(x or (), y) for x, (_, y) in zip(seen, data.pairs, strict=True)]
        self.order = [index for index in data.order if index not in left_out]

    @cached_property
    def constants(self) -> Tokens:
        """The tokens that some output holds and its input does not."""
        pairs = (self.pairs[index] for index in self.order)
        return tuple(sorted({t for x, y in pairs for t in set(y).difference(x)}, key=token_order))

    @cached_property
    def growth(self) -> int | None:
        """The whole number `r`, if every output is `r` times as long as its input."""
        longest, its_output = self.pairs[self.order[-1]]
        ratio = len(its_output) // max(len(longest), 1)
        pairs = (self.pairs[index] for index in self.order)
        return ratio if all(len(y) == ratio * len(x) for x, y in pairs) else None

    @cached_property
    def treatment(self) -> dict[Token, int]:
        """For each input token, the most times that an output repeats each copy of it."""
        most = dict.fromkeys(self.data.input_tokens, 0)
        for x, y in self.pairs:
            in_output = Counter[Token](y)
            for token, count in Counter[Token](x).items():
                most[token] = max(most[token], -(-in_output[token] // count))
        return most
