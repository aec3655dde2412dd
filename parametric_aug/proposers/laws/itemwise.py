"""Laws under which the output is one block for each input item, in order.

With nothing else to go by, that is "distributes over concatenation". The other laws here let an
item's block depend on a little of its context.
"""

import math
from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from typing import ClassVar

from parametric_aug.examples import Token, Tokens
from parametric_aug.proposers.laws.structure import Abandoned, Conflict, Structure

_PATIENCE = 30
"""A search drops the hypothesis if this many examples pass and none has a settled alignment."""


@dataclass(eq=False)
class Concatenation(Structure):
    """`f(x + z) = f(x) + f(z)`: an item's block depends on the item alone."""

    law, prior_bits = "distributes over concatenation", 1.0
    sorted_law: ClassVar[str] = "gives each sorted item its own block of the output"

    blocks: dict[Hashable, set[tuple]] = field(default_factory=dict)
    """The blocks that each context may still have, as names for the relabelling."""
    sources: dict[Hashable, list[int]] = field(default_factory=dict)
    _confirmed: Counter[Hashable] = field(default_factory=Counter)

    def contexts(self, x: Tokens) -> list[Hashable]:
        """Returns, for each item, all that its block may depend on."""
        return [self.relabelling.shape((item,)) for item in x]

    def makes_sense(self) -> bool:
        can_sort = self.relabelling.monotone and self.evidence.data.ordered
        return not self.relabelling.fixed and (can_sort or not self.any_order)

    def law_in_words(self) -> str:
        return self.sorted_law if self.any_order else self.law

    def _options(
        self, context: Hashable, item: Token, y: Tokens, start: int, sizes: range
    ) -> Iterator[tuple]:
        """Yields the blocks that the item could have put at `y[start:]`."""
        if context in self.blocks:
            for block in self.blocks[context]:
                if self._spell(item, block) == y[start : start + len(block)]:
                    yield block
            return
        block = ()
        for size in range(min(sizes.stop, len(y) - start + 1)):
            if size:
                (names,) = self.relabelling.names((item,), y[start + size - 1 : start + size])
                if not names:
                    return
                block += tuple(names)
            if size in sizes:
                yield block

    def _spell(self, item: Token, block: tuple) -> Tokens:
        return tuple([self.relabelling.token((item,), name) for name in block])

    def _narrow(self, index: int, x: Tokens, contexts: list[Hashable], sizes: range) -> bool:
        """Keeps the blocks that some alignment of this example uses. Says if any was dropped."""
        y = self.evidence.pairs[index][1]
        moves, reached = [], {0}
        for context, item in zip(contexts, x, strict=True):
            moves.append(
                [(j, b) for j in reached for b in self._options(context, item, y, j, sizes)]
            )
            reached = {j + len(block) for j, block in moves[-1]}
            self.work(2 + len(moves[-1]) * (1 + len(y) / 50))
        ends, narrowed = reached & {len(y)}, False
        for context, options in zip(reversed(contexts), reversed(moves), strict=True):
            used = [(j, block) for j, block in options if j + len(block) in ends]
            blocks = {block for _, block in used}
            blocks &= self.blocks.get(context, blocks)
            ends = {j for j, block in used if block in blocks}
            if not ends:
                break
            if blocks != self.blocks.get(context):
                self.blocks[context], narrowed = blocks, True
                self.sources.setdefault(context, []).append(index)
        if not ends:
            earlier = [source for context in contexts for source in self.sources.get(context, [])]
            raise Conflict([*earlier, index], "no blocks for the items add up to these outputs")
        return narrowed

    def _pay(self, index: int, x: Tokens, contexts: list[Hashable], paid: set[Hashable]) -> None:
        """Charges for the new blocks of an example whose alignment is settled."""
        start, literal, earlier = 0, self.relabelling.literal, paid.intersection(contexts)
        for context, item in zip(contexts, x, strict=True):
            (block,) = self.blocks[context]
            size = len(block)
            kind = size if self._spell(item, block) == (item,) * size else block
            self._confirmed[kind] += context in earlier
            if context not in paid and self.evidence.growth is None:
                self.bits += 1.5 + math.log2(max(size, 1))
            elif context not in paid and not literal:
                self.bits += 1
            if context not in earlier and literal:
                self.bits += sum(self.evidence.data.token_bits[index][start : start + size])
            paid.add(context)
            start += size
        # "Replace the maximum" looks like a table in which most tokens stay as they are. So a table
        # of tokens gets no credit for its commonest kind of block, only for the others.
        common = max(self._confirmed.values()) if literal and len(self._confirmed) > 1 else 0
        self.agreements = self._confirmed.total() - common

    def _sizes(self) -> range:
        pairs, growth = self.evidence.pairs, self.evidence.growth
        if self.stated or (growth is None and not self.relabelling.literal):
            return range(max(len(y) for _, y in pairs) + 1)
        return range(3) if growth is None else range(growth, growth + 1)

    def fit(self) -> None:
        sizes, paid = self._sizes(), set[Hashable]()
        unsettled, narrowed = self.evidence.order, True
        while narrowed:
            waiting, unsettled, narrowed = unsettled, [], False
            for index in waiting:
                x = self.arrange(self.evidence.pairs[index][0])
                contexts = self.contexts(x)
                narrowed |= self._narrow(index, x, contexts, sizes)
                if all(len(self.blocks[context]) == 1 for context in contexts):
                    self._narrow(index, x, contexts, sizes)  # A context may recur in the example.
                    self._pay(index, x, contexts, paid)
                else:
                    unsettled.append(index)
                if not self.stated and len(unsettled) > _PATIENCE and not paid:
                    raise Abandoned
                self.work(5 + len(x) ** 2 / 8)
        self.bits += sum(self.evidence.data.literal_bits[index] for index in unsettled)

    def predict(self, x: Tokens) -> Tokens | None:
        x = self.arrange(x)
        output: Tokens = ()
        contexts = self.contexts(x)
        for context, item in zip(contexts, x, strict=True):
            if len(blocks := self.blocks.get(context, ())) != 1:
                return None
            output += self._spell(item, next(iter(blocks)))
        return output


class ByPlace(Concatenation):
    """An item's block depends on its position, counted from the start."""

    prior_bits = 3.0
    law = "repeats each item according to its position"
    sorted_law = "repeats each item according to its rank"

    def contexts(self, x: Tokens) -> list[Hashable]:
        return list(enumerate(super().contexts(x)))


class ByPlaceFromEnd(ByPlace):
    """An item's block depends on its position, counted from the end."""

    law = "repeats each item according to its position from the end"
    sorted_law = "repeats each item according to its rank from the top"

    def contexts(self, x: Tokens) -> list[Hashable]:
        return super().contexts(x[::-1])[::-1]


class ByEarlierItems(Concatenation):
    """An item's block depends on the set of ways in which it relates to the items before it."""

    prior_bits = 3.0
    law = "treats each item by how it relates to the items before it"
    sorted_law = "treats each item by how it relates to those sorted before it"

    def makes_sense(self) -> bool:
        return super().makes_sense() and not (
            self.relabelling.ambiguous or self.relabelling.literal
        )

    def others(self, x: Tokens, place: int) -> Tokens:
        """Returns the items that matter to the item at `place`."""
        return x[:place]

    def contexts(self, x: Tokens) -> list[Hashable]:
        shape = self.relabelling.shape
        return [
            (shape((item,)), frozenset([shape((other, item)) for other in set(self.others(x, i))]))
            for i, item in enumerate(x)
        ]


class ByLaterItems(ByEarlierItems):
    """The same, for the items after it."""

    law = "treats each item by how it relates to the items after it"
    sorted_law = "treats each item by how it relates to those sorted after it"

    def others(self, x: Tokens, place: int) -> Tokens:
        return x[place + 1 :]


class ByPreviousItem(ByEarlierItems):
    """The same, for the one item before it."""

    law = "treats each item by how it relates to the previous item"
    sorted_law = "treats each item by how it relates to the previous one in sorted order"

    def others(self, x: Tokens, place: int) -> Tokens:
        return x[:place][-1:]


class ByNextItem(ByEarlierItems):
    """The same, for the one item after it."""

    law = "treats each item by how it relates to the next item"
    sorted_law = "treats each item by how it relates to the next one in sorted order"

    def others(self, x: Tokens, place: int) -> Tokens:
        return x[place + 1 : place + 2]
