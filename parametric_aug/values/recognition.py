"""Finds the kinds of some examples' inputs and outputs."""

import itertools
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from typing import Any, NamedTuple

import regex

from parametric_aug.examples import Pair, Value
from parametric_aug.values.frozen import (
    abridged,
    checked,
    fields_of,
    is_dataclass_instance,
    parts_of,
)
from parametric_aug.values.kind import Kind
from parametric_aug.values.lists import Dicts, Lists, TokenLists
from parametric_aug.values.records import DictRecords, TupleRecords, Variants
from parametric_aug.values.scalars import (
    Booleans,
    Dates,
    Datetimes,
    Floats,
    Integers,
    IntegersOrWords,
    Scalar,
)
from parametric_aug.values.text import Columns, Text

SCALARS: tuple[type[Scalar], ...] = (
    Integers,
    Floats,
    Booleans,
    Text,
    IntegersOrWords,
    Dates,
    Datetimes,
)
"""Values with no parts are of the first of these kinds that accepts them all."""


class Kinds(NamedTuple):
    """The kinds of a function's input and output."""

    input: Kind
    output: Kind

    @property
    def are_tokens(self) -> bool:
        """Whether it turns a flat list of integers or words into another."""
        return isinstance(self.output, TokenLists)

    @property
    def are_text(self) -> bool:
        """Whether it turns a string, or a row of them, into a string."""
        return isinstance(self.input, Text | Columns) and isinstance(self.output, Text)

    def walk(self) -> list[Kind]:
        """Returns every kind in either side, each once."""
        return list(dict.fromkeys([*self.input.walk(), *self.output.walk()]))

    def take_inputs(self, xs: Iterable[Any]) -> list[Value]:
        """Returns a user's new inputs in the frozen form, or raises `TypeError`."""
        if isinstance(xs, str) or (isinstance(xs, dict) and isinstance(self.input, DictRecords)):
            raise TypeError(f"expected a list of inputs, not the one input {abridged(xs)}")
        return list(map(self.input.take, xs))


TOKEN_LISTS = Kinds(TokenLists(), TokenLists())

_PHRASE = regex.compile(r"\S[\s@]+\S")
_PHRASE_OR_NAME = regex.compile(rf"{_PHRASE.pattern}|^\p{{Lu}}\p{{Ll}}{{2}}")


def _form(value: Any) -> Any:
    """Names the class of a value, where a list is like a tuple and all dataclasses are alike."""
    return (
        "dataclass"
        if is_dataclass_instance(value)
        else list
        if type(value) is tuple
        else type(value)
    )


def _are_records(rows: Sequence[Sequence[Any]]) -> bool:
    """Whether some lists or tuples are records: of one length, with a role for each place."""
    if len(set(map(len, rows))) > 1 or len(rows[0]) < 2:
        return False
    places = [frozenset(map(_form, place)) for place in zip(*rows, strict=True)]
    if any(len(forms) > 1 and forms != {int, float} for forms in places):
        return False  # A place holds unlike things, as in [1, "a"] and ["b", 2].
    if all(type(row) is tuple and list in map(type, row) for row in rows):
        return True  # A tuple of lists holds a function's arguments, as in ([1, 2], [3]).
    if frozenset().union(*places) == {int, float}:
        # (3, 0.5) is a record only if every row is like it. [3, 0.5] may be a list of floats.
        return {int, float} not in places and len(rows) > 2
    return len(set(places)) > 1  # The places differ, as in ("Ada", 36).


class _Recogniser:
    """Finds kinds. It reads every dataclass first, as a tree holds its own class at each level."""

    def __init__(self, sides: Sequence[Sequence[Any]]) -> None:
        self._instances: dict[type, list[Any]] = defaultdict(list)
        self._places: dict[Hashable, dict[type, None]] = defaultdict(dict)
        for side, values in enumerate(sides):
            for value in values:
                self._collect(value, (side,))
        self._variants = {cls: kind for kind in self._families() for cls in kind.records}
        for cls, instances in self._instances.items():
            rows = list(map(fields_of, instances))
            fields = {name: self.kind_of([row[name] for row in rows]) for name in rows[0]}
            self._variants[cls].records[cls].fields = fields

    def _collect(self, value: Any, place: tuple) -> None:
        if is_dataclass_instance(value):
            self._instances[type(value)].append(value)
            self._places[place][type(value)] = None
            for name, field in fields_of(value).items():
                self._collect(field, (type(value), name))
        elif isinstance(value, dict):
            for key, item in value.items():
                self._collect(item, (*place, key))
        else:
            for item in parts_of(value) or ():
                self._collect(item, (*place, None))

    def _families(self) -> list[Variants]:
        """Joins the classes that stand in one place, or that have a base class of the user's."""
        by_base = defaultdict(list)
        for cls in self._instances:
            for base in cls.__mro__:
                if base.__module__ not in ("builtins", "abc", "typing"):
                    by_base[base].append(cls)
        families = [{cls} for cls in self._instances]
        for group in (*self._places.values(), *by_base.values()):
            apart = [family for family in families if family.isdisjoint(group)]
            families = [*apart, set().union(*(f for f in families if f not in apart))]
        return [Variants(sorted(family, key=lambda c: c.__qualname__)) for family in families]

    def kind_of(self, values: Sequence[Any]) -> Kind:
        """Returns the one kind of some checked values, or raises `TypeError`."""
        classes = set(map(type, values))
        for scalar in SCALARS:
            if classes.issubset(scalar.accepts):
                return scalar.of(values)
        if classes <= {list, tuple}:
            if _are_records(values):
                places = list(map(self.kind_of, zip(*values, strict=True)))
                return TupleRecords(places, list not in classes)
            return Lists(self.kind_of(list(itertools.chain(*values))), list not in classes)
        if classes == {dict}:
            return self._of_dicts(values)
        if len(found := {self._variants.get(cls) for cls in classes}) == 1 and None not in found:
            return self._variants[type(values[0])]
        others = [value for value in values if _form(value) != _form(values[0])] or values[1:]
        numbers = (int, float) if type(values[0]) in (int, float) else ()
        other = next((value for value in others if type(value) not in numbers), others[0])
        raise TypeError(
            f"{abridged(values[0])} and {abridged(other)} stand in the same place, and are of "
            "different kinds; make them alike in all the examples"
        )

    def _of_dicts(self, dicts: Sequence[dict]) -> Kind:
        keys = dicts[0].keys()
        unlike = next((other for other in dicts if other.keys() != keys), None)
        if keys and unlike is None and all(type(key) is str for key in keys):
            return DictRecords({key: self.kind_of([row[key] for row in dicts]) for key in keys})
        try:
            items = self.kind_of([item for row in dicts for item in row.values()])
        except TypeError as error:
            if unlike is None:
                raise
            raise TypeError(
                f"{abridged(dicts[0])} and {abridged(unlike)} have different keys; give every "
                "example the same keys, or else values of one kind"
            ) from error
        return Dicts(self.kind_of(list(itertools.chain(*dicts))), items)


def kinds_by_structure(inputs: Sequence[Any], outputs: Sequence[Any]) -> Kinds:
    """Returns the kind of each side of some checked examples, whatever the other side is."""
    recogniser = _Recogniser([inputs, outputs])
    return Kinds(recogniser.kind_of(inputs), recogniser.kind_of(outputs))


def _hold_only(values: Sequence[Any], classes: set[type]) -> bool:
    """Whether all the values are flat lists, of these classes alone."""
    return all(type(v) in (list, tuple) and classes.issuperset(map(type, v)) for v in values)


def _are_rows_of_a_table(rows: Sequence[Sequence[Any]]) -> bool:
    """Whether some flat lists have a column of text: phrases, addresses, or names beside numbers.

    As tokens, those would be copied into new examples.
    """
    if len(set(map(len, rows))) > 1 or len(rows[0]) < 2:
        return False
    columns = list(zip(*rows, strict=True))
    if any(len(set(map(type, column))) > 1 for column in columns):
        return False
    texts = [column for column in columns if type(column[0]) is str]
    pattern = _PHRASE if len(texts) == len(columns) else _PHRASE_OR_NAME
    return any(2 * sum(bool(pattern.search(cell)) for cell in text) > len(rows) for text in texts)


def _kinds(inputs: Sequence[Any], outputs: Sequence[Any], as_tokens: bool) -> Kinds:
    if not inputs:
        return Kinds(Kind(), Kind())
    if _hold_only(inputs, {int, str}) and _hold_only(outputs, {int, str}):
        if as_tokens or not _are_rows_of_a_table(inputs):
            return TOKEN_LISTS
        places = [Text() if type(cell) is str else Integers() for cell in inputs[0]]
        as_tuples = [tuple(y) for y in outputs]
        return Kinds(TupleRecords(places), kinds_by_structure([], as_tuples).output)
    rows = [(x,) if type(x) is str else x for x in inputs]
    is_text = all(type(y) is str for y in outputs) and _hold_only(rows, {str})
    if is_text and len(widths := set(map(len, rows))) == 1 and widths != {0}:
        return Kinds(Text() if type(inputs[0]) is str else Columns(*widths), Text())
    return kinds_by_structure(inputs, outputs)


def recognise(
    examples: Iterable[tuple[Any, Any]], as_tokens: bool = False
) -> tuple[Kinds, tuple[Pair, ...]]:
    """Checks a user's examples, and returns their kinds and their frozen form.

    Flat lists on both sides are tokens. But if they look like rows of a table they are records,
    unless `as_tokens` says that the caller has asked for something that only tokens have.

    Raises:
        TypeError: something in them is no value, or they are not all of one kind.

    >>> kinds, pairs = recognise([({"xs": [3, 1], "k": 1}, 1.5), ({"xs": [], "k": 2}, 0)])
    >>> print(kinds.input.type, kinds.output.type, pairs[1])
    {k, xs}[int, list[int]] float ({'xs': (), 'k': 2}, 0.0)
    """
    inputs, outputs = [], []
    for index, example in enumerate(examples):
        try:
            if isinstance(example, str | dict) or len(sides := tuple(example)) != 2:
                raise TypeError(f"expected an input and an output, not {abridged(example)}")
            inputs.append(checked(sides[0]))
            outputs.append(checked(sides[1]))
        except TypeError as error:
            raise TypeError(f"in example {index}, {error}") from None
    kinds = _kinds(inputs, outputs, as_tokens)
    freeze_input = kinds.input.take if kinds.are_text else kinds.input.freeze
    frozen = zip(map(freeze_input, inputs), map(kinds.output.freeze, outputs), strict=True)
    return kinds, tuple(frozen)


def are_characters(lists: Iterable[Sequence[Any]]) -> bool:
    """Whether some lists of tokens are text that was split into characters."""
    tokens = {token for xs in lists for token in xs}
    return bool(tokens) and all(isinstance(token, str) and len(token) == 1 for token in tokens)
