"""Rows of runs, such as blocks of pixels on a background. A run's token is its colour."""

import itertools
import math
import random
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

import numpy as np

from parametric_aug.examples import Token, Tokens
from parametric_aug.inputs.counts import CLOSED, Sizes, recurring_bits, total_bits, unseen_share
from parametric_aug.inputs.orders import Order, fit_order
from parametric_aug.inputs.pattern import EVIDENCE, RETRIES, Pattern, Priced, Shares
from parametric_aug.inputs.tokens import Inventory, TokenClass, fit_class, shown

_Part = TypeVar("_Part", Sizes, TokenClass)

_MIN_EQUAL_NEIGHBOURS = 0.3
"""With fewer neighbours alike than this share, runs are not tried, to save time."""

_MIN_WITH_BACKGROUND = 0.9
_MAX_RUNS = 32
_MANY_RUNS = 20


class _Row(NamedTuple):
    """One input, taken apart.

    Attributes:
        layout: for each run, the number of its colour and whether it is long.
        colours: the token of each number.
        sizes: the lengths of the gaps and the runs in turn, from the left margin to the right.
    """

    layout: tuple[tuple[int, bool], ...]
    colours: Tokens
    sizes: tuple[int, ...]


class Reading(NamedTuple):
    """A way to take rows apart.

    Attributes:
        background: the token of the gaps, or `None` if runs fill the row.
        short: the longest run that is not long.
        tied: whether runs of one token share a colour's number. If not, each has its own.
    """

    background: Token | None
    short: int
    tied: bool

    def read(self, x: Tokens) -> _Row:
        colours: list[Token] = []
        layout, sizes = list[tuple[int, bool]](), [0]
        for token, run in itertools.groupby(x):
            size = len(list(run))
            if token == self.background:
                sizes[-1] = size
                continue
            if not (self.tied and token in colours):
                colours.append(token)
            layout.append((colours.index(token) if self.tied else len(layout), size > self.short))
            sizes += size, 0
        return _Row(tuple(layout), tuple(colours), tuple(sizes))


@dataclass(frozen=True, eq=False)
class Layout:
    """The distributions of the colours and sizes of the rows that have one layout."""

    colours: Sequence[TokenClass]
    sizes: Sequence[Sizes]
    _shares: dict[int, Shares] = field(default_factory=dict, init=False)

    def shares(self, length: int) -> Shares:
        if length not in self._shares:
            self._shares[length] = Shares([sizes.up_to(length) for sizes in self.sizes], length)
        return self._shares[length]


@dataclass(frozen=True, eq=False)
class Runs(Pattern):
    """Rows that have the layout of an example, with other colours, sizes and gaps.

    Attributes:
        reading: how rows are taken apart.
        counts: how many examples have each layout.
        layouts: the colours and sizes of each.
        order: how the lengths of one row's runs depend on each other.
    """

    reading: Reading
    counts: Counter[Any]
    layouts: dict[Any, Layout]
    order: Order

    def _lengths(self, limit: int) -> np.ndarray:
        weights = [n * self.layouts[key].shares(limit).lengths for key, n in self.counts.items()]
        return np.sum(weights, axis=0) / self.counts.total()

    def draw(self, rng: random.Random, length: int) -> Tokens | None:
        """See `Pattern`."""
        weights = [n * self.layouts[k].shares(length).lengths[-1] for k, n in self.counts.items()]
        (key,) = rng.choices(list(self.counts), weights)
        for _ in range(RETRIES):
            colours: list[Token] = []
            for tokens in self.layouts[key].colours:
                taken = colours if self.reading.tied else []
                options = (tokens.draw(rng)[0] for _ in range(RETRIES))
                colours.append(next((t for t in options if t not in taken), tokens.draw(rng)[0]))
            sizes = self.layouts[key].shares(length).draw(rng)
            x = [self.reading.background] * sizes[0]
            for (number, _), size, gap in zip(key, sizes[1::2], sizes[2::2], strict=True):
                x += [colours[number]] * size + [self.reading.background] * gap
            # Two runs of one colour merge if no gap parts them, and the layout is then another.
            if self.reading.read(tuple(x)).layout == key and self.order.holds(sizes[1::2], int):
                return tuple(x)
        return None

    def matches(self, x: Tokens, loosely: bool = False) -> bool:
        """See `Pattern`. Where new layouts keep turning up, any matches loosely."""
        key, colours, sizes = self.reading.read(x)
        if loosely:
            if unseen_share(self.counts) > CLOSED:
                return self.reading.background is None or self.reading.background in x
            # Where runs come in several arrangements, another of the same runs is no surprise.
            rearranged = len(self.counts) > 2 and _traits(key) in map(_traits, self.counts)
            return key in self.counts or rearranged
        return (
            key in self.counts
            and all(
                c.allows(t, False) for c, t in zip(self.layouts[key].colours, colours, strict=True)
            )
            and all(s.allows(n, False) for s, n in zip(self.layouts[key].sizes, sizes, strict=True))
            and self.order.holds(sizes[1::2], int)
        )

    def describe(self) -> str:
        """See `Pattern`. Runs with one letter have one colour."""
        texts = []
        for key, _ in self.counts.most_common():
            layout, runs = self.layouts[key], []
            for (number, _), sizes in zip(key, layout.sizes[1::2], strict=True):
                first, *others = layout.colours[number].chances
                name = chr(ord("A") + number % 26) if self.reading.tied else "?"
                runs.append(f"{name if others else shown(first)}*{sizes.describe()}")
            texts.append(f"[{' '.join(runs)}]")
        background = self.reading.background
        on = "" if background is None else f" on a background of {shown(background)}"
        return f"runs{on}{f' (lengths {self.order.name})' * bool(self.order.name)}: " + (
            " or ".join(dict.fromkeys(texts))
        )


def _traits(layout: Sequence[tuple[int, bool]]) -> tuple[int, int, int]:
    """Counts the runs and the long ones, and says if colours are alike (0), differ (1) or mix."""
    colours = len(dict(layout))
    return len(layout), sum(long for _, long in layout), (colours > 1) + (1 < colours < len(layout))


def _roles(layout: Sequence[tuple[int, bool]]) -> list[Hashable]:
    """Returns the part that each size plays: a margin, a gap, a short run or a long one."""
    inner = [role for _, long in layout for role in ("gap", long)][1:]
    return ["margin", *inner, "margin"] if layout else ["empty"]


def _own_or_shared(
    slots: dict[Any, tuple[Hashable, list[Any]]], fit: Callable[[Counter[Any]], _Part]
) -> dict[Any, _Part]:
    """Fits the slots of each role together, apart from those that clearly differ from the rest."""
    pools: dict[Hashable, Counter[Any]] = defaultdict(Counter)
    for role, values in slots.values():
        pools[role].update(values)
    shared, fitted = {role: fit(pool) for role, pool in pools.items()}, {}
    for slot, (role, values) in slots.items():
        counts, fitted[slot] = Counter(values), shared[role]
        if 2 < len(values) < pools[role].total():
            own = fit(counts)
            if total_bits(counts, own.bits) + EVIDENCE < total_bits(counts, shared[role].bits):
                fitted[slot] = own
    return fitted


def _layout_bits(counts: Counter[Any], reading: Reading) -> dict[Any, float]:
    """Prices layouts as repeats of others, or by their traits and then their arrangement."""
    traits = zip(*map(_traits, counts.elements()), strict=True)
    widths, longs, mixes = (Sizes.fit(Counter(values)).bits for values in traits)
    bits = {}
    for key in counts:
        width, long, mix = _traits(key)
        bits[key] = widths[width] + mixes[mix] * reading.tied
        if reading.short:
            bits[key] += longs[long] + math.log2(math.comb(width, long))
        if mix == 2:
            bits[key] += (width - 1) * math.log2(len(dict(key)))
    return min(bits, recurring_bits(counts, bits), key=lambda prices: total_bits(counts, prices))


def _fit(values: Sequence[Tokens], reading: Reading, inventory: Inventory) -> Priced:
    rows = list(map(reading.read, values))
    size_slots: dict[Any, tuple[Hashable, list[Any]]] = {}
    colour_slots: dict[Any, tuple[Hashable, list[Any]]] = {}
    for layout, colours, sizes in rows:
        for place, (role, size) in enumerate(zip(_roles(layout), sizes, strict=True)):
            size_slots.setdefault((layout, place), (role, []))[1].append(size)
        for number, colour in enumerate(colours):
            colour_slots.setdefault((layout, number), (dict(layout)[number], []))[1].append(colour)
    spans = _own_or_shared(size_slots, Sizes.fit)
    for slot in (slot for slot, (role, _) in size_slots.items() if role == "margin"):
        spans[slot] = spans[slot].widened()
    classes = _own_or_shared(colour_slots, lambda counts: fit_class(counts, inventory))
    layouts = {
        layout: Layout(
            [classes[layout, number] for number in range(len(colours))],
            [spans[layout, place] for place in range(len(sizes))],
        )
        for layout, colours, sizes in rows
    }
    counts = Counter(row.layout for row in rows)
    choice = _layout_bits(counts, reading)
    prices = [[spans[r.layout, i].bits[n] for i, n in enumerate(r.sizes)] for r in rows]
    order, saved = fit_order([r.sizes[1::2] for r in rows], [p[1::2] for p in prices], int)
    if reading.short:  # The layout says which runs are long, and has been paid for that.
        saved = [0.0] * len(rows)
    bits = {}
    for value, (layout, colours, _), price, saving in zip(values, rows, prices, saved, strict=True):
        naming = 0.0
        for number, colour in enumerate(colours):
            tokens, taken = classes[layout, number], colours[:number] * reading.tied
            left = sum(chance for token, chance in tokens.chances.items() if token not in taken)
            naming += max(
                tokens.bits[colour] + math.log2(left / sum(tokens.chances.values()) or 1), 0
            )
        bits[value] = choice[layout] + naming + max(sum(price) - saving, 0)
    return Priced(Runs(reading, counts, layouts, order), bits)


def are_runs(values: Sequence[Tokens]) -> bool:
    """Returns whether enough neighbours are alike for runs to be worth a try."""
    neighbours = [a == b for x in values for a, b in itertools.pairwise(x)]
    return sum(neighbours) > _MIN_EQUAL_NEIGHBOURS * len(neighbours)


def _readings(values: Sequence[Tokens], background: Token | None) -> Iterator[Reading]:
    rows = list(map(Reading(background, 0, False).read, values))
    sizes = Counter(size for row in rows for size in row.sizes[1::2])
    if not sizes or max(len(row.layout) for row in rows) > _MAX_RUNS:
        return
    # Short runs and long ones part at the widest step between two lengths. If many runs leave a
    # hole there, the two are different things.
    steps = itertools.pairwise(sorted(sizes))
    low, high = min(steps, key=lambda step: step[0] / step[1], default=(0, 0))
    clear = high > low + 1 and sizes.total() >= _MANY_RUNS
    for short in [low] if clear else {0, low}:
        tied, free = (Reading(background, short, flag) for flag in (True, False))
        yield tied
        # Colours are free only if the examples share them among runs in more than one way.
        if len({tied.read(x).layout for x in values}) > len({free.read(x).layout for x in values}):
            yield free


def fit_runs(values: Sequence[Tokens], inventory: Inventory) -> Iterator[Priced]:
    """Yields a fit for each way to read the values as runs."""
    if not are_runs(values):
        return
    backgrounds = [
        token
        for token, _ in Counter(itertools.chain(*values)).most_common(2)
        if sum(token in x for x in values) >= _MIN_WITH_BACKGROUND * len(values)
    ]
    for background in backgrounds or [None]:
        for reading in _readings(values, background):
            yield _fit(values, reading, inventory)
