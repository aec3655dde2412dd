"""Fields that repeat, as in `a=1;b=2;c=3`, between fields that do not."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from parametric_aug.examples import Tokens
from parametric_aug.inputs.counts import Sizes
from parametric_aug.inputs.fields import is_punctuation, sort_key
from parametric_aug.inputs.grouping import Cycle, Row
from parametric_aug.inputs.orders import CONSTRAINTS, Order, fit_order
from parametric_aug.inputs.pattern import Cut, Pattern, Priced, added, joined
from parametric_aug.inputs.templates import FitField, Template


def _places(cycle: Cycle, index: int, width: int) -> slice:
    """Returns where a row of `width` pieces holds the cycle's field of this index."""
    return slice(cycle.head + index, width - cycle.tail, cycle.period)


@dataclass(frozen=True, eq=False)
class Repeat(Pattern):
    """A template whose middle fields go round a varying number of times.

    Attributes:
        cut: cuts an input into the pieces that fill the fields.
        cycle: which fields repeat.
        fields: the head's, the cycle's and the tail's.
        orders: for each field of the cycle, how its pieces in one input depend on each other.
        rounds: how many whole rounds there are.
        extra: how many pieces of a further round follow those.
        glue: what stands between fields in the description.
    """

    cut: Cut
    cycle: Cycle
    fields: Sequence[Pattern]
    orders: Sequence[Order]
    rounds: Sizes
    extra: int
    glue: str
    _templates: dict[int, Template] = field(default_factory=dict, init=False)
    _tables: dict[int, np.ndarray] = field(default_factory=dict, init=False)

    def _unrolled(self, rounds: int) -> Template:
        if rounds not in self._templates:
            head, period, tail = self.cycle
            numbers = self.cycle.fields(head + rounds * period + self.extra + tail)
            self._templates[rounds] = Template([self.fields[number] for number in numbers])
        return self._templates[rounds]

    def _table(self, limit: int) -> np.ndarray:
        """Returns the joint chance of each number of rounds, by row, and each length."""
        if limit not in self._tables:
            one_round = Template(self.fields[self.cycle.head :][: self.cycle.period])
            step, rows = one_round.shares(limit).lengths, [self._unrolled(0).shares(limit).lengths]
            for _ in range(limit):
                rows.append(added(rows[-1], step))
            self._tables[limit] = np.array(rows) * self.rounds.up_to(limit)[:, None]
        return self._tables[limit]

    def _lengths(self, limit: int) -> np.ndarray:
        return self._table(limit).sum(axis=0)

    def draw(self, rng: random.Random, length: int) -> Tokens | None:
        """See `Pattern`."""
        (rounds,) = rng.choices(range(length + 1), self._table(length)[:, length].tolist())
        if (row := self._unrolled(rounds).draw_row(rng, length)) is None:
            return None
        for index, order in enumerate(self.orders):
            places, part = (
                _places(self.cycle, index, len(row)),
                self.fields[self.cycle.head + index],
            )

            def redraw(piece: Tokens, part: Pattern = part) -> Tokens:
                return part.draw(rng, len(piece)) or piece

            if (arranged := order.arrange(rng, row[places], redraw, sort_key)) is None:
                return None
            row[places] = arranged
        return joined(row) if sum(map(len, row)) == length else None

    def matches(self, x: Tokens, loosely: bool = False) -> bool:
        """See `Pattern`."""
        row, (head, period, tail) = self.cut(x), self.cycle
        rounds, extra = divmod(len(row) - head - tail, period)
        return (
            rounds >= 0
            and extra == self.extra
            and self.rounds.allows(rounds, loosely)
            and self._unrolled(rounds).matches(row, loosely)
            and all(
                order.holds(row[_places(self.cycle, index, len(row))], sort_key)
                for index, order in enumerate(self.orders)
            )
        )

    def describe(self) -> str:
        """See `Pattern`."""
        (head, period, _), texts = self.cycle, [part.describe() for part in self.fields]
        cycle = [
            text + f"({order.name})" * bool(order.name)
            for text, order in zip(texts[head:], self.orders, strict=False)
        ]
        repeated = f"[{self.glue.join(cycle)}]*{self.rounds.describe()}"
        parts = [*texts[:head], repeated, *texts[head:][: self.extra], *texts[head + period :]]
        return self.glue.join(filter(None, parts))


def fit_repeat(cut: Cut, rows: Sequence[Row], cycle: Cycle, fit: FitField, glue: str) -> Priced:
    """Fits a `Repeat` to the rows that `cut` made, with `fit` for each field."""
    head, period, tail = cycle
    columns = [Counter[Tokens]() for _ in range(sum(cycle))]
    for row in rows:
        for number, piece in zip(cycle.fields(len(row)), row, strict=True):
            columns[number][piece] += 1
    parts = list(map(fit, columns))
    counts = [(len(row) - head - tail) // period for row in rows]
    rounds = Sizes.fit(Counter(counts))
    prices = [
        [parts[number].bits[x] for number, x in zip(cycle.fields(len(row)), row, strict=True)]
        for row in rows
    ]
    bits, orders = np.array(list(map(sum, prices))), []
    for index in range(period):
        column, places = columns[head + index], [_places(cycle, index, len(row)) for row in rows]
        lists = [row[at] for row, at in zip(rows, places, strict=True)]
        # Two words that always come in one order are two fields, and no sorted list.
        is_list = len(column) > 1 and not is_punctuation(column) and max(map(len, lists)) > 2
        each = [price[at] for price, at in zip(prices, places, strict=True)]
        order, saved = fit_order(lists, each, sort_key, CONSTRAINTS if is_list else ())
        orders.append(order)
        bits -= np.array(saved)
    extra = (len(rows[0]) - head - tail) % period
    return Priced(
        Repeat(cut, cycle, [part.pattern for part in parts], orders, rounds, extra, glue),
        {
            joined(row): rounds.bits[count] + max(price, 0)
            for row, count, price in zip(rows, counts, bits.tolist(), strict=True)
        },
    )
