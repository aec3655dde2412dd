"""No structural law: examples meet only when they share a canonical form."""

import math
from collections.abc import Hashable
from dataclasses import dataclass, field

from parametric_aug.examples import Token, Tokens
from parametric_aug.proposers.laws.structure import Conflict, Structure

_ALIKE = 4
"""So many examples seldom have one token in one place by chance."""


@dataclass
class _Entry:
    names: list[frozenset]
    sources: list[int]
    common: set[tuple[int, Token]] = field(default_factory=set)
    """The tokens that every example of this shape has in the same place."""
    count: int = 0


@dataclass(eq=False)
class Table(Structure):
    """For each shape of input, the places that each output token may come from."""

    law, prior_bits = "", 1.0
    entries: dict[Hashable, _Entry] = field(default_factory=dict)
    tested_length: int = 0
    """The longest list on which two examples agreed."""
    guarded: bool = True
    """Whether an input must have what all the examples of its shape have, such as a separator."""

    def learn(self, x: Tokens, y: Tokens, index: int, bits_if_new: float) -> None:
        """Takes in `f(x) = y`, which follows from example `index`."""
        orders = self.relabelling.arrangements(x) if self.any_order else [x]
        views = [view for order in orders for view in self.relabelling.views(order)]
        known = views[0][0] in self.entries
        for number, (shape, slots) in enumerate(views):
            names = self.relabelling.names(slots, y)
            if not all(names):
                raise Conflict([index], "the output holds a token that the input does not")
            entry = self.entries.setdefault(shape, _Entry(names, [index]))
            common = [old & new for old, new in zip(entry.names, names, strict=False)]
            if len(entry.names) != len(names) or not all(common):
                raise Conflict([*entry.sources, index], "it relates the inputs but not the outputs")
            if common != entry.names:
                if number == 0:  # The earlier examples' ties left a choice, which costs bits.
                    pairs = zip(entry.names, common, strict=True)
                    self.bits += sum(math.log2(len(old) / len(new)) for old, new in pairs)
                entry.names, entry.sources = common, [*entry.sources, index]
        first = self.entries[views[0][0]]
        first.common = set(enumerate(x)) & first.common if first.count else set(enumerate(x))
        first.count += 1
        self.agreements += known
        self.tested_length = max(self.tested_length, len(x) * known)
        self.bits += 0 if known else bits_if_new

    def fit(self) -> None:
        for index in self.evidence.order:
            x, y = self.evidence.pairs[index]
            self.learn(x, y, index, self.evidence.data.literal_bits[index])
            self.work(5 + len(x) + len(y))

    def look_up(self, x: Tokens) -> Tokens | None:
        """Returns the output, if the table settles it."""
        shape, slots = self.relabelling.views(self.arrange(x))[0]
        if (entry := self.entries.get(shape)) is None:
            return None
        options = [{self.relabelling.token(slots, n) for n in names} for names in entry.names]
        if any(len(tokens) > 1 for tokens in options):
            return None
        return tuple(tokens.pop() for tokens in options)

    def predict(self, x: Tokens) -> Tokens | None:
        entry = self.entries.get(self.relabelling.shape(x)) if self.guarded else None
        is_guarded = entry and entry.count >= _ALIKE and not (self.stated or self.any_order)
        if entry and is_guarded and not entry.common <= set(enumerate(x)):
            return None
        # Many functions obey a law on short lists that they break on long ones.
        return self.look_up(x) if self.stated or len(x) <= self.tested_length else None
