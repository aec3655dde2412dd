"""Patterns with no parts: tokens of one class, a number in digits, and values that recur."""

import itertools
import math
import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from parametric_aug.examples import Tokens
from parametric_aug.inputs.counts import (
    CLOSED,
    Sizes,
    could_miss,
    fit_range,
    recurring_bits,
    unseen_share,
)
from parametric_aug.inputs.orders import CONSTRAINTS, Order, fit_order
from parametric_aug.inputs.pattern import Pattern, Priced
from parametric_aug.inputs.tokens import (
    Inventory,
    TokenClass,
    either,
    fit_class,
    is_symbol,
    rank,
    shown,
)

_DIGITS = frozenset("0123456789")
_MAX_DIGITS = 30
"""A longer string of digits is taken for a list of them, and not for a number."""

_USUAL_BOUNDS = (12, 23, 31, 59, 255, 366)
"""Where the numbers of calendars, clocks and bytes end. A few examples seldom show the last one."""


def is_number(value: Tokens) -> bool:
    """Returns whether a value is a number written as characters."""
    return 0 < len(value) <= _MAX_DIGITS and _DIGITS.issuperset(value)


def is_punctuation(values: Iterable[Tokens]) -> bool:
    """Returns whether no value holds a letter or a digit."""
    return all(map(is_symbol, itertools.chain.from_iterable(values)))


def sort_key(value: Tokens) -> list[tuple[bool, object]]:
    """Orders numbers by size, and other values as a dictionary does."""
    return [(False, int("".join(value)))] if is_number(value) else list(map(rank, value))


def lengths_of(counts: Mapping[Tokens, int]) -> Counter[int]:
    """Counts the values of each length."""
    lengths = Counter[int]()
    for value, count in counts.items():
        lengths[len(value)] += count
    return lengths


@dataclass(frozen=True, eq=False)
class TokenList(Pattern):
    """Tokens of one class.

    Attributes:
        tokens: the class.
        sizes: how many tokens there are, or `None` for any number.
        order: how they depend on each other.
    """

    tokens: TokenClass
    sizes: Sizes | None
    order: Order

    def _lengths(self, limit: int) -> np.ndarray:
        weights = self.sizes.up_to(limit) if self.sizes else np.ones(limit + 1)
        if self.order.distinct:
            weights[len(self.tokens.chances) + 1 :] = 0
        return weights

    def draw(self, rng: random.Random, length: int) -> Tokens | None:
        """See `Pattern`."""
        items = self.tokens.draw(rng, length)
        arranged = self.order.arrange(rng, items, lambda _: self.tokens.draw(rng)[0], rank)
        return None if arranged is None else tuple(arranged)

    def matches(self, x: Tokens, loosely: bool = False) -> bool:
        """See `Pattern`."""
        return (
            (self.sizes is None or self.sizes.allows(len(x), loosely))
            and all(self.tokens.allows(token, loosely) for token in x)
            and self.order.holds(x, rank)
        )

    def describe(self) -> str:
        """See `Pattern`."""
        sizes = self.sizes.describe() if self.sizes else "any"
        count = "" if sizes == "1" else f"*{sizes}"
        return self.tokens.describe() + count + f" ({self.order.name})" * bool(self.order.name)


def fit_token_list(
    counts: Counter[Tokens], inventory: Inventory, orders: Sequence[Order] = CONSTRAINTS
) -> Priced:
    """Fits a `TokenList` to values, at least one of which holds a token."""
    sizes = Sizes.fit(lengths_of(counts))
    held = Counter(itertools.chain.from_iterable(counts.elements()))
    # The frequencies of single tokens are those of the values, which `Recurring` knows.
    several = max(sizes.chances) > 1
    tokens = fit_class(held, inventory, frequencies=several)
    values = list(counts)
    prices = [[tokens.bits[token] for token in value] for value in values]
    order, saved = fit_order(values, prices, rank, orders if several else ())
    bits = {
        value: sizes.bits[len(value)] + max(sum(price) - saving, 0)
        for value, price, saving in zip(values, prices, saved, strict=True)
    }
    return Priced(TokenList(tokens, sizes, order), bits)


@dataclass(frozen=True, eq=False)
class Number(Pattern):
    """A whole number in decimal digits.

    Attributes:
        ranges: the numbers of each count of digits. Smaller ones are padded with zeros.
        sizes: how many digits there are.
    """

    ranges: Mapping[int, range]
    sizes: Sizes

    def _lengths(self, limit: int) -> np.ndarray:
        return np.array([self.sizes.chances.get(size, 0.0) for size in range(limit + 1)])

    def draw(self, rng: random.Random, length: int) -> Tokens | None:
        """See `Pattern`."""
        span = self.ranges[length]
        return tuple(str(rng.randrange(span.start, span.stop)).zfill(length))

    def matches(self, x: Tokens, loosely: bool = False) -> bool:
        """See `Pattern`."""
        if loosely:
            return _DIGITS.issuperset(x) and self.sizes.allows(len(x), loosely)
        return is_number(x) and int("".join(x)) in self.ranges.get(len(x), ())

    def describe(self) -> str:
        """See `Pattern`."""
        short, long = min(self.ranges), max(self.ranges)
        return f"{{{self.ranges[short][0]:0{short}}..{self.ranges[long][-1]:0{long}}}}"


def fit_number(counts: Counter[Tokens]) -> Priced:
    """Fits a `Number` to values for which `is_number` holds."""
    sizes, ranges, bits = Sizes.fit(lengths_of(counts)), {}, dict[Tokens, float]()
    low, high = (end(int("".join(value)) for value in counts) for end in (min, max))
    usual = (b for b in _USUAL_BOUNDS if b >= high and len(str(b)) == max(sizes.chances))
    bound = next(usual, 10 ** max(sizes.chances) - 1)
    for size in sizes.chances:
        numbers = {int("".join(v)): count for v, count in counts.items() if len(v) == size}
        floor, ceiling = 10 ** (size - 1), 10**size - 1
        if size == len(str(bound)) and could_miss(high - low + 1, bound - low + 1, counts.total()):
            ceiling = bound
        # Many fields count from 1, and many have no leading zero, so neither is made up.
        if (least := min(numbers, default=floor)) < floor:
            floor = min(least, 1)
        ranges[size], prices = (
            fit_range(numbers, floor, ceiling) if numbers else (range(floor, ceiling + 1), {})
        )
        bits |= {tuple(str(n).zfill(size)): sizes.bits[size] + b for n, b in prices.items()}
    return Priced(Number(ranges, sizes), bits)


@dataclass(frozen=True, eq=False)
class Recurring(Pattern):
    """Values that the examples hold, and now and then a new one. A constant is the simplest case.

    Attributes:
        counts: how often each value was seen.
        fresh: the pattern of new values, or `None` if the value is fixed.
        novelty: the share of draws that come from `fresh`.
        glue: what stands between tokens in the description.
    """

    counts: Counter[Tokens]
    fresh: Pattern | None
    novelty: float
    glue: str

    @cached_property
    def _by_length(self) -> dict[int, list[Tokens]]:
        groups = defaultdict(list)
        for value in self.counts.elements():
            groups[len(value)].append(value)
        return dict(groups)

    def _lengths(self, limit: int) -> np.ndarray:
        seen = np.array([len(self._by_length.get(size, ())) for size in range(limit + 1)])
        weights = (1 - self.novelty) * seen / self.counts.total()
        return weights + self.novelty * self.fresh.lengths(limit) if self.fresh else weights

    def draw(self, rng: random.Random, length: int) -> Tokens | None:
        """See `Pattern`."""
        if self.fresh and self.novelty:
            new = self.novelty * self.fresh.lengths(length)[length]
            if length not in self._by_length or rng.random() * self.lengths(length)[length] < new:
                return self.fresh.draw(rng, length)
        return rng.choice(self._by_length[length])

    def matches(self, x: Tokens, loosely: bool = False) -> bool:
        """See `Pattern`."""
        if x in self.counts:
            return True
        return bool(self.fresh and (loosely or self.novelty) and self.fresh.matches(x, loosely))

    def describe(self) -> str:
        """See `Pattern`."""
        if self.fresh and self.novelty:
            return self.fresh.describe()
        texts = [self.glue.join(map(shown, value)) for value in sorted(self.counts, key=sort_key)]
        return texts[0] if len(texts) == 1 else either(texts)


def is_constant(pattern: Pattern) -> bool:
    """Returns whether a field always holds one value."""
    return isinstance(pattern, Recurring) and len(pattern.counts) == 1


def fit_recurring(
    counts: Counter[Tokens], fresh: Priced, glue: str, closed: bool = False
) -> Priced:
    """Fits `Recurring` to values, given a pattern of the distinct ones. `closed` draws none."""
    # A made-up value is wrong if the field has a fixed list, as of months, and a seen value never
    # is. So new values are drawn less often than they are expected: at the square of that chance.
    new = unseen_share(counts)
    pattern = Recurring(counts, fresh.pattern, new**2 if new > CLOSED and not closed else 0.0, glue)
    return Priced(pattern, recurring_bits(counts, fresh.bits))


def fit_constant(counts: Counter[Tokens], inventory: Inventory, glue: str) -> Priced:
    """Fits `Recurring` to copies of one value. Loosely, a fixed number stands for any as long."""
    (value,) = counts
    spelled = (len(value) + 1) * math.log2(1 + sum(map(len, inventory.seen.values())))
    fresh = fit_number(counts).pattern if inventory.characters and is_number(value) else None
    return Priced(Recurring(counts, fresh, 0.0, glue), recurring_bits(counts, {value: spelled}))
