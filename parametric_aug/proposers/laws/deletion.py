"""The function commutes with deleting every copy of a token (Lewis et al. 2025).

Such a function is settled by what it does to lists of two distinct tokens: those outputs give the
order of every two items of the whole output.
"""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass

from parametric_aug.examples import Token, Tokens
from parametric_aug.proposers.laws.structure import Conflict
from parametric_aug.proposers.laws.table import Table


def _only(tokens: Tokens, kept: Tokens) -> Tokens:
    return tuple([token for token in tokens if token in kept])


def _kept_sets(x: Tokens) -> Iterator[Tokens]:
    distinct = list(dict.fromkeys(x))
    return itertools.chain(zip(distinct), itertools.combinations(distinct, 2))


@dataclass(eq=False)
class Deletion(Table):
    """A table of the examples' sublists of one or two distinct tokens."""

    law, prior_bits = "commutes with deleting every copy of a token", 2.0

    def makes_sense(self) -> bool:
        return not self.relabelling.fixed

    def fit(self) -> None:
        seen = set()
        for index in self.evidence.order:
            x, y = self.evidence.pairs[index]
            if not set(y) <= set(x):
                raise Conflict([index], "deleting a token that only the output holds changes it")
            for kept in _kept_sets(x):
                part, output = _only(x, kept), _only(y, kept)
                if (part, output) not in seen:
                    seen.add((part, output))
                    bits = math.log2(len(part) + len(output) + 1) + len(output) * (len(kept) - 1)
                    self.learn(part, output, index, bits)
                self.work(10 + (len(x) + len(y)) / 6)

    def predict(self, x: Tokens) -> Tokens | None:
        # The k-th copy of a token stands after k copies of itself, and after those of each other
        # token that come before it in the output for the two.
        places: dict[Token, list[int]] = {}
        for kept in _kept_sets(x):
            if (output := self.look_up(_only(x, kept))) is None:
                return None
            for token in kept:
                own = [place for place, other in enumerate(output) if other == token]
                if len(kept) == 1:
                    places[token] = own
                elif len(own) == len(places[token]):
                    places[token] = [places[token][k] + at - k for k, at in enumerate(own)]
                else:
                    return None
        merged = {place: token for token, own in places.items() for place in own}
        size = sum(map(len, places.values()))
        if sorted(merged) != list(range(size)):
            return None
        return tuple(merged[place] for place in range(size))
