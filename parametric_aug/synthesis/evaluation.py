"""Runs terms on a batch of inputs, a column at a time.

A combinator's body runs on one row for each item of each list, and may use these variables:
- An itemwise combinator, such as map or filter, binds `ITEM_VARIABLES`. Its function is given the
  body's value for each item, and the list.
- A recurrent one, such as scan or fold, binds `STEP_VARIABLES`. Its function is given the body's
  value after each item, and the value to start from. One with no argument for that starts from the
  first item, and gives an empty list for an empty one.

A body also sees the input, and the variables of the body around it. `^v` is the enclosing item.
"""

import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from parametric_aug.synthesis.primitives import Column, Primitive
from parametric_aug.synthesis.terms import ENCLOSING, Term, variable
from parametric_aug.values.types import INT, Type, list_of

MAX_SIZE = 2**16
"""The longest list that one call may make, and the most bits of a recurrence's value."""


class Variable(NamedTuple):
    """What a body can know about the item at index `i` of the list `xs`.

    Attributes:
        kind: whether it is an "item", a "list" of items or an "index".
        python: its value, as an expression in `xs` and `i`.
    """

    kind: str
    python: str

    def type(self, item: Type) -> Type:
        """Returns its type for a list of `item`."""
        return {"item": item, "list": list_of(item), "index": INT}[self.kind]


ITEM_VARIABLES = {
    "v": Variable("item", "xs[i]"),
    "i": Variable("index", "i"),
    "position": Variable("index", "i + 1"),
    "xs": Variable("list", "xs"),
    "before": Variable("list", "xs[:i]"),
    "after": Variable("list", "xs[i + 1 :]"),
    "prefix": Variable("list", "xs[: i + 1]"),
    "suffix": Variable("list", "xs[i:]"),
    # An item at the end of a list stands in for its own missing neighbour.
    "previous": Variable("item", "xs[max(i - 1, 0)]"),
    "following": Variable("item", "xs[min(i + 1, len(xs) - 1)]"),
}
STEP_VARIABLES = ("state", "v")

GETTERS: dict[str, Callable[[Any, int], Any]] = {
    name: eval(f"lambda xs, i: {python}") for name, (_, python) in ITEM_VARIABLES.items()
}


class Scope:
    """Some rows, and the value of each variable on them. Calling it runs a term on every row.

    Attributes:
        root: the scope that has one row for each input.
        owners: for each row, the index of its input.
        limit: the largest size of a call.
    """

    def __init__(self, inputs: Column, limit: int = MAX_SIZE) -> None:
        self.root, self.limit = self, limit
        self.owners: Sequence[int] = range(len(inputs))
        self._variables: dict[str, Column] = {"x": inputs}
        self._values: dict[Term, Column] = {}
        self._items: dict[Term, ItemScope] = {}
        self._outer: tuple[Scope, Sequence[int]] | None = None

    def __call__(self, term: Term) -> Column:
        if (values := self._values.get(term)) is None:
            values = self._values[term] = self._run(term)
        return values

    def _variable(self, name: str) -> Column:
        return self._variables[name]

    def _run(self, term: Term) -> Column:
        if term.value is not None:
            return [term.value] * len(self.owners)
        if term.closed and self.root is not self:
            return list(map(self.root(term).__getitem__, self.owners))
        if self._outer and str(term.name).startswith(ENCLOSING):
            outer, rows = self._outer
            return list(map(outer(variable(str(term.name)[1:])).__getitem__, rows))
        if not (primitive := term.primitive):
            return self._variable(str(term.name))
        if primitive.form == "itemwise":
            items = self.items(term.arguments[1])
            return items.combine(primitive, [items(term.arguments[0])])
        if primitive.form == "recurrent":
            return self.recur(primitive, term.arguments[0], *map(self, term.arguments[1:]))
        return primitive.run([self(argument) for argument in term.arguments], self.limit)

    def _within(self, inner: "Scope", rows: Sequence[int]) -> None:
        """Makes `inner` a scope whose rows belong to these rows of this one."""
        inner.root, inner.limit, inner._outer = self.root, self.limit, (self, rows)
        inner.owners = [self.owners[row] for row in rows]

    def lengths(self) -> Iterator[tuple[Term, int]]:
        """Yields each list-valued term that has been run, here or in a body, with its longest."""
        for term, values in self._values.items():
            yield term, max([1, *(len(value) for value in values if isinstance(value, tuple))])
        for scope in self._items.values():
            yield from scope.lengths()

    def items(self, source: Term) -> "ItemScope":
        """Returns the scope of an itemwise body over the list `source`."""
        if source not in self._items:
            self._items[source] = ItemScope(self, self(source))
        return self._items[source]

    def step(self, rows: Sequence[int], states: Column, items: Column) -> "Scope":
        """Returns the scope of a recurrent body, with a state and an item for each of `rows`."""
        inner = Scope(())
        self._within(inner, rows)
        inner._variables = dict(zip(STEP_VARIABLES, (states, items), strict=True))
        return inner

    def recur(
        self, primitive: Primitive, body: Term, lists: Column, starts: Column | None = None
    ) -> Column:
        """Returns a recurrent combinator's value on each row."""
        if starts is None:
            firsts, rests = [xs[0] if xs else None for xs in lists], [xs and xs[1:] for xs in lists]
            values = self.recur(primitive, body, rests, firsts)
            return [() if xs == () else value for xs, value in zip(lists, values, strict=True)]
        states = list(starts)
        histories: list[Any] = [None if xs is None else [] for xs in lists]
        rows: Sequence[int] = range(len(lists))
        for i in itertools.count():
            rows = [row for row in rows if histories[row] is not None and i < len(lists[row])]
            if not rows:
                break
            step = self.step(rows, [states[row] for row in rows], [lists[row][i] for row in rows])
            for row, state in zip(rows, step(body), strict=True):
                if state is None or _size(state) > self.limit:
                    histories[row] = None
                else:
                    states[row] = state
                    histories[row].append(state)
        return primitive.run([histories, starts], self.limit)


def _size(value: Any) -> int:
    if isinstance(value, int):
        return value.bit_length()
    return len(value) if isinstance(value, tuple | str) else 1


class ItemScope(Scope):
    """A scope with one row for each item of some lists.

    Attributes:
        lists: the list on each row of the outer scope.
        spans: for each of those, the slice of this scope's rows that are its items.
    """

    def __init__(self, outer: Scope, lists: Column) -> None:
        super().__init__(())
        self.lists = lists
        lengths = [len(xs or ()) for xs in lists]
        outer._within(self, [row for row, length in enumerate(lengths) for _ in range(length)])
        ends = itertools.pairwise(itertools.accumulate(lengths, initial=0))
        self.spans = list(itertools.starmap(slice, ends))

    def _variable(self, name: str) -> Column:
        get = GETTERS[name]
        return [get(xs, i) for xs in self.lists if xs for i in range(len(xs))]

    def combine(self, combinator: Primitive, bodies: Sequence[Column]) -> Column:
        """Returns a combinator's value on each list, for each body's values in turn."""
        parts: Column = [values[span] for values in bodies for span in self.spans]
        if any(None in values for values in bodies):
            parts = [None if None in part else part for part in parts]
        return combinator.run([parts, list(self.lists) * len(bodies)], self.limit)
