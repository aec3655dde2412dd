"""Finds what holds between the fields of every example, and makes it hold in a new row.

A relation counts if it holds in all the examples that have its fields, and would seldom do so by
chance. Chance is judged by pairing one example's field with another example's.
"""

import calendar
import itertools
import operator
import random
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple, Protocol, TypeAlias

from parametric_aug.inputs.text.fields import Field, Kind
from parametric_aug.inputs.text.form import Form, Role, Template, Values
from parametric_aug.inputs.text.slots import BY_CHANCE, CROWD, Categories, Moments, Numbers

Function: TypeAlias = Callable[[Sequence[str]], str | None]
FunctionFinder: TypeAlias = Callable[[Sequence[tuple[Sequence[str], str]]], Function | None]
"""Returns the function that gives each example's output from its inputs, if it finds one."""

_ENOUGH, _SHUFFLES, _MOST_ROLES, _MOST_ROWS = 5, 200, 12, 40
"""The fewest rows that can show a relation, and limits on the work of looking for one."""

_ENOUGH_TO_ORDER_NUMBERS = 8
_INITIALS = 2
"""So few characters name no one, and a made-up row will often have an example's."""

_UNITS, _YEARS = (60, 3600, 86_400), range(1600, 2200)
_JUST_ABOVE_ZERO, _INFINITY = Decimal("1e-9"), Decimal("Infinity")


class Relation(Protocol):
    """Something that holds between the fields of a row."""

    def impose(self, rng: random.Random, template: Template, values: Values) -> bool:
        """Changes a new row's values so that it holds, and tells whether it now does."""


class Together(NamedTuple):
    """Categories that depend on each other or on the layout, such as a town and its country."""

    form: Form
    roles: tuple[Role, ...]

    def impose(self, rng: random.Random, template: Template, values: Values) -> bool:
        """They keep the template's own values, unless one of those is too rare to be copied."""
        own = {role: template.values[role] for role in self.roles if role in values}
        values.update(own)
        return all(field.text in self.form.slots[role].values for role, field in own.items())  # type: ignore[attr-defined]


class Bands(NamedTuple):
    """A number whose range is set by a category, as a score's is by its grade."""

    slot: Numbers
    role: Role
    category: Role
    ranges: dict[str, tuple[Decimal, Decimal]]

    def impose(self, rng: random.Random, template: Template, values: Values) -> bool:
        """Draws the number again, within its band."""
        if self.role not in values or self.category not in values:
            return True
        band = self.ranges.get(values[self.category].text)
        if field := band and self.slot.between(rng, template.values[self.role], *band):
            values[self.role] = field
        return bool(field)


class Gap(NamedTuple):
    """`second - first` lies between two bounds, as an end follows its start."""

    first: Role
    second: Role
    low: Decimal
    high: Decimal
    redrawn_by: Numbers | Moments | None

    def impose(self, rng: random.Random, template: Template, values: Values) -> bool:
        """Draws the second again if the bounds are narrow, and otherwise only checks them."""
        if self.first not in values or self.second not in values:
            return True
        low, high = (values[self.first].amount + end for end in (self.low, self.high))
        if self.redrawn_by:
            if not (field := self.redrawn_by.between(rng, template.values[self.second], low, high)):
                return False
            values[self.second] = field
        return low <= values[self.second].amount <= high


class RealDate(NamedTuple):
    """A year, a month and a day in fields of their own."""

    year: Role
    month: Role
    day: Role

    def holds(self, values: Values) -> bool:
        """Whether they are a date."""
        year, month, day = (int(values[role].amount) for role in self)
        return (
            year in _YEARS and 1 <= month <= 12 and 1 <= day <= calendar.monthrange(year, month)[1]
        )

    def impose(self, rng: random.Random, template: Template, values: Values) -> bool:
        """Only checks."""
        return any(role not in values for role in self) or self.holds(values)


class Formula(NamedTuple):
    """A number that is computed from other fields, as a total is from a price and a quantity."""

    slot: Numbers
    role: Role
    sources: tuple[Role, ...]
    function: Callable[..., Decimal]

    def impose(self, rng: random.Random, template: Template, values: Values) -> bool:
        """A result must have a sign that the examples have."""
        if any(role not in values for role in (self.role, *self.sources)):
            return True
        amount = self.function(*(values[role].amount for role in self.sources))
        values[self.role] = self.slot.written(amount, values[self.role])
        return amount >= 0 or self.slot.low < 0


class Derived(NamedTuple):
    """A field that a program makes from other fields, as a user name is made from a name."""

    role: Role
    sources: tuple[Role, ...]
    function: Function

    def impose(self, rng: random.Random, template: Template, values: Values) -> bool:
        """Runs the program."""
        if self.role not in values:
            return True
        if text := self.function([values[role].text for role in self.sources]):
            values[self.role] = values[self.role]._replace(text=text)
        return bool(text)


def _rows_with(form: Form, *roles: Role) -> list[Values]:
    rows = (t.values for t in form.templates if all(role in t.values for role in roles))
    return list(itertools.islice(rows, _MOST_ROWS))


def _depend(pairs: Sequence[tuple[object, object]]) -> bool:
    """Whether two columns have fewer combinations than in any shuffle of one of them."""
    rng, (left, right) = random.Random(0), zip(*pairs, strict=True)
    shuffled = (
        set(zip(left, rng.sample(right, len(right)), strict=True)) for _ in range(_SHUFFLES)
    )
    given = len(set(pairs))
    return all(len(combinations) > given for combinations in shuffled)


def _dependent(form: Form, closed: Sequence[Role]) -> Iterator[Role]:
    for role in closed:
        if _depend([(t.cells, t.values[role].text) for t in form.templates if role in t.values]):
            yield role
    for a, b in itertools.combinations(closed, 2):
        rows = _rows_with(form, a, b)
        if len(rows) >= _ENOUGH and _depend([(row[a].text, row[b].text) for row in rows]):
            yield from (a, b)


def _bands(form: Form, role: Role, category: Role) -> Bands | None:
    rows, slot = _rows_with(form, role, category), form.slots[role]
    names = [row[category].text for row in sorted(rows, key=lambda row: row[role].amount)]
    runs = [name for name, _ in itertools.groupby(names)]
    if (
        not isinstance(slot, Numbers)
        or len(rows) < 2 * _ENOUGH
        or not 1 < len(runs) == len(set(runs))
    ):
        return None
    if len(rows) - max(map(names.count, runs)) < CROWD:
        return None
    amounts = {
        name: [row[role].amount for row in rows if row[category].text == name] for name in runs
    }
    if form.is_private(role) and any(len(set(band)) < CROWD for band in amounts.values()):
        return None  # Such a band holds little but one person's number.
    return Bands(slot, role, category, {name: (min(a), max(a)) for name, a in amounts.items()})


def _are_comparable(a: Field, b: Field) -> bool:
    """Two numbers are, and so are two moments that both have a year or both lack one."""
    return a.kind is b.kind and ("y" in a.parts) == ("y" in b.parts)


def _gap(form: Form, first: Role, second: Role, may_redraw: bool) -> Gap | None:
    """Returns the narrow distance between two amounts, or else their order, if they have one."""
    rows, slot = _rows_with(form, first, second), form.slots[second]
    is_time = first.kind is Kind.MOMENT
    enough = CROWD if is_time else _ENOUGH_TO_ORDER_NUMBERS
    if len(rows) < enough or not _are_comparable(rows[0][first], rows[0][second]):
        return None
    gaps = [row[second].amount - row[first].amount for row in rows]
    crossed = [b[second].amount - a[first].amount for a, b in itertools.permutations(rows, 2)]
    low, high = min(gaps), max(gaps)
    chance = sum(low <= gap <= high for gap in crossed) / len(crossed)
    # The bounds were chosen to fit the examples, so they must pass a stricter test.
    if chance ** len(rows) < BY_CHANCE**2 and isinstance(slot, Numbers | Moments):
        return Gap(first, second, low, high, slot if may_redraw else None)
    has_order = low >= 0 or high <= 0
    # Numbers whose ranges do not overlap are in order whatever is drawn.
    ranges_overlap = min(crossed) <= 0 <= max(crossed)
    if not has_order or not (is_time or ranges_overlap):
        return None
    least = Decimal(0) if 0 in gaps else _JUST_ABOVE_ZERO
    bounds = (least, _INFINITY) if high > 0 else (-_INFINITY, -least)
    return Gap(first, second, *bounds, None)


def _gaps(form: Form, amounts: Sequence[Role], settled: set[Role]) -> list[Gap]:
    """Returns the gaps. An amount is drawn again at most once, and never if it is `settled`."""
    gaps: list[Gap] = []
    for index, second in enumerate(amounts):
        for first in reversed(amounts[:index]):
            if gap := _gap(form, first, second, may_redraw=second not in settled):
                gaps.append(gap)
                settled = settled | {second} if gap.redrawn_by else settled
    return sorted(gaps, key=lambda gap: not gap.redrawn_by)


def _real_dates(form: Form, numbers: Sequence[Role]) -> Iterator[RealDate]:
    """Yields each three neighbouring numbers that are a year, a month and a day in some order."""
    for neighbours in zip(numbers, numbers[1:], numbers[2:], strict=False):
        rows = _rows_with(form, *neighbours)
        for candidate in itertools.starmap(RealDate, itertools.permutations(neighbours)):
            if len(rows) >= _ENOUGH and all(map(candidate.holds, rows)):
                yield candidate
                break


def _formulas(
    rows: Sequence[Values], role: Role, others: Sequence[Role]
) -> Iterator[tuple[tuple[Role, ...], Callable[..., Decimal]]]:
    """Yields the simple formulas over the other amounts: their sources, and their function."""
    numbers = [other for other in others if other.kind is Kind.NUMBER]
    for pair in itertools.permutations(numbers, 2):
        yield from ((pair, function) for function in (operator.add, operator.sub, operator.mul))
    for pair in itertools.permutations((other for other in others if other.kind is Kind.MOMENT), 2):
        yield from ((pair, lambda a, b, unit=unit: (a - b) / unit) for unit in _UNITS)
    for source in numbers:
        largest = max(rows, key=lambda row: abs(row[source].amount))
        for digits in range(1, 5) if largest[source].amount else ():
            rate = Decimal(f"{largest[role].amount / largest[source].amount:.{digits}g}")
            yield (source,), lambda amount, rate=rate: rate * amount
    if len(numbers) > 2:
        yield tuple(numbers), lambda *amounts: sum(amounts, Decimal(0))


def _formula(form: Form, role: Role, others: Sequence[Role]) -> Formula | None:
    rows, slot = _rows_with(form, role), form.slots[role]
    if not isinstance(slot, Numbers) or len({row[role].amount for row in rows}) < _ENOUGH:
        return None
    for sources, function in _formulas(rows, role, others):
        errors = (
            abs(function(*(row[s].amount for s in sources)) - row[role].amount) for row in rows
        )
        units = (Decimal(1).scaleb(-len(row[role].text.partition(".")[2])) for row in rows)
        if all(2 * error <= unit for error, unit in zip(errors, units, strict=True)):
            return Formula(slot, role, sources, function)
    return None


def works_on(function: Function, trials: Iterable[Sequence[str]], private: Container[str]) -> bool:
    """Whether a function gives most made-up inputs an answer that is not `private`.

    A table of the examples gives none, or gives an example's own value.
    """
    answers = list(map(function, trials))
    return 2 * sum(bool(answer) and answer not in private for answer in answers) > len(answers)


def _derived(
    form: Form, role: Role, others: Sequence[Role], find: FunctionFinder
) -> Derived | None:
    rows, rng = _rows_with(form, role), random.Random(0)
    if (
        len(rows) < _ENOUGH
        or not others
        or all(isinstance(form.slots[r], Categories) for r in others)
    ):
        return None
    if not (function := find([([row[r].text for r in others], row[role].text) for row in rows])):
        return None
    drawn = (
        form.refilled(rng, template)
        for template in form.templates[:_MOST_ROWS]
        if role in template.values
    )
    trials = ([values[r].text for r in others] for values in drawn if values)
    texts = (row[role].text for row in rows if form.is_private(role))
    private = {text for text in texts if len(text) > _INITIALS}
    return Derived(role, tuple(others), function) if works_on(function, trials, private) else None


def _varied_roles(form: Form, columns: Sequence[int]) -> list[Role]:
    """Returns the commonest of the roles that have several values, from left to right."""
    varied = [
        role
        for role, fields in form.fields.items()
        if role.column in columns and len(fields) >= CROWD and len({f.text for f in fields}) > 1
    ]
    commonest = sorted(varied, key=lambda role: -len(form.fields[role]))[:_MOST_ROLES]
    return [role for role in varied if role in commonest]


def _computed(form: Form, roles: Sequence[Role], find: FunctionFinder) -> dict[Role, Relation]:
    """Returns the fields that follow from others, in an order in which they can be computed."""
    found: dict[Role, Relation] = {}
    for role in reversed(roles):
        rows = [template.values for template in form.templates if role in template.values]
        # A field that is computed is no source for one that is found later, so there is no cycle.
        others = [
            r for r in roles if r != role and r not in found and all(r in row for row in rows)
        ]
        if relation := _formula(form, role, others) or _derived(form, role, others, find):
            found = {role: relation} | found
    return found


def find_relations(form: Form, columns: Sequence[int], find: FunctionFinder) -> list[Relation]:
    """Returns the relations between the fields of some columns, in the order to impose them."""
    roles = _varied_roles(form, columns)
    computed = _computed(form, roles, find)
    free = [role for role in roles if role not in computed]
    closed = [role for role in free if isinstance(form.slots[role], Categories)]
    amounts = [role for role in free if isinstance(form.slots[role], Numbers | Moments)]

    dependent = tuple(dict.fromkeys(_dependent(form, closed)))
    together = [Together(form, dependent)] if dependent else []
    candidates = (_bands(form, role, category) for role in amounts for category in closed)
    bands = {band.role: band for band in candidates if band}
    gaps = _gaps(form, amounts, settled=set(bands))
    dates = _real_dates(form, [role for role in free if role.kind is Kind.NUMBER])
    return [*together, *bands.values(), *gaps, *dates, *computed.values()]
