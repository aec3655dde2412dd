"""How the items of one list depend on each other: not at all, or as in a sorted list or a set."""

import itertools
import math
import random
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from parametric_aug.inputs.pattern import EVIDENCE, RETRIES

Key = Callable[[Any], Any]


@dataclass(frozen=True)
class Order:
    """A way to draw a list's items, given a distribution of single items.

    Attributes:
        name: how it is described.
        distinct: whether no item comes twice.
        direction: 1 if the items ascend, -1 if they descend, and 0 otherwise.
        concentration: that of a Pólya urn. Item `i` copies an earlier one with the chance
            `i / (i + concentration)`, so 0 makes all alike and infinity makes them independent.
    """

    name: str
    distinct: bool = False
    direction: int = 0
    concentration: float = math.inf

    def holds(self, items: Sequence[Any], key: Key) -> bool:
        """Returns whether it can give these items, which `key` sorts."""
        if self.distinct and len(set(items)) < len(items):
            return False
        if self.direction:
            return all(a <= b for a, b in itertools.pairwise(map(key, items[:: self.direction])))
        return self.concentration > 0 or len(set(items)) <= 1

    def saving(self, items: Sequence[Any], bits: Sequence[float]) -> float:
        """Returns the bits that it saves on items whose prices as independent draws are `bits`."""
        saved = 0.0
        if self.direction:
            ways = math.lgamma(len(items) + 1) - sum(
                math.lgamma(count + 1) for count in Counter(items).values()
            )
            saved += ways / math.log(2)
        if self.distinct:
            chances = [2**-price for price in bits]
            # Leave-one-out chances need not add up to 1, so at least the item's own is left.
            used = itertools.accumulate(chances, initial=0.0)
            saved -= sum(
                math.log2(max(1 - u, p, 1e-9)) for u, p in zip(used, chances, strict=False)
            )
        if self.concentration < math.inf and items:
            earlier, weight = Counter(items[:1]), self.concentration
            for place, (item, price) in enumerate(zip(items[1:], bits[1:], strict=True), 1):
                saved -= math.log2(place + weight)
                if earlier[item]:
                    saved += math.log2(earlier[item] + weight * 2**-price) + price
                else:
                    saved += math.log2(weight)
                earlier[item] += 1
        return saved

    def arrange(
        self, rng: random.Random, items: list[Any], redraw: Callable[[Any], Any], key: Key
    ) -> list[Any] | None:
        """Turns independent items into a list of this order, or returns `None` if it cannot.

        Args:
            rng: the source of randomness.
            items: the independent items. They are changed.
            redraw: gives another item that can stand in for the one given.
            key: sorts the items.
        """
        for place in range(1, len(items) if self.concentration < math.inf else 0):
            if rng.random() * (place + self.concentration) < place:
                items[place] = items[rng.randrange(place)]
        if self.distinct:
            used, tries = set[Any](), RETRIES * len(items)
            for place in range(len(items)):
                while items[place] in used:
                    if not (tries := tries - 1):
                        return None
                    items[place] = redraw(items[place])
                used.add(items[place])
        return sorted(items, key=key, reverse=self.direction < 0) if self.direction else items


INDEPENDENT = Order("")

CONSTRAINTS = (
    Order("distinct", distinct=True),
    Order("ascending", direction=1),
    Order("descending", direction=-1),
    Order("strictly ascending", distinct=True, direction=1),
    Order("strictly descending", distinct=True, direction=-1),
    Order("all alike", concentration=0),
)

URNS = tuple(Order("often repeated", concentration=weight) for weight in (2, 8))


def fit_order(
    lists: Sequence[Sequence[Any]],
    bits: Sequence[Sequence[float]],
    key: Key,
    orders: Sequence[Order] = CONSTRAINTS,
) -> tuple[Order, list[float]]:
    """Returns the order that saves most on some lists, and what it saves on each.

    Args:
        lists: lists of items.
        bits: the price of each of their items as an independent draw.
        key: sorts the items.
        orders: the candidates, beside independence.
    """
    best, savings = INDEPENDENT, [0.0] * len(lists)
    for order in orders:
        if all(order.holds(items, key) for items in lists):
            saved = list(map(order.saving, lists, bits))
            if sum(saved) > max(sum(savings), EVIDENCE):
                best, savings = order, saved
    return best, savings
