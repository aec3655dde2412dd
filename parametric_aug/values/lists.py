"""Lists, and dicts whose keys vary: any number of values of one kind."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from parametric_aug.examples import Tokens, Value, plain_tokens
from parametric_aug.inputs.model import Fitting, InputModel
from parametric_aug.values.frozen import FrozenDict
from parametric_aug.values.kind import Kind, integer_bits
from parametric_aug.values.models.collections import DictModel, ItemModel
from parametric_aug.values.scalars import IntegersOrWords
from parametric_aug.values.types import dict_of, list_of


class Lists(Kind):
    """Lists of one kind of item. If `as_tuples`, the examples have tuples in their place."""

    name = "list"

    def __init__(self, item: Kind, as_tuples: bool = False) -> None:
        self.item, self.as_tuples = item, as_tuples
        self.type, self.parts = list_of(item.type), (item,)

    def __str__(self) -> str:
        return f"a list in which each item is {self.item}"

    def settings(self) -> dict[str, Any]:
        return {"item": self.item, "as_tuples": self.as_tuples}

    def freeze(self, value: Any) -> Value:
        if not isinstance(value, list | tuple):
            raise self.refusal(value)
        return tuple(map(self.item.freeze, value))

    def give(self, value: Value) -> Any:
        return (tuple if self.as_tuples else list)(map(self.item.give, value))

    def python(self, expression: str) -> str:
        if (item := self.item.python("v")) != "v":
            expression = f"[{item} for v in {expression}]"
        return f"tuple({expression})" if self.as_tuples else expression

    def to_json(self, value: Value) -> Any:
        return list(map(self.item.to_json, value))

    def from_json(self, stored: Any) -> Value:
        if not isinstance(stored, list):
            raise self.refusal(stored)
        return tuple(map(self.item.from_json, stored))

    def same(self, answer: Value, label: Value) -> bool:
        return len(answer) == len(label) and all(map(self.item.same, answer, label))

    def spell(self, value: Value) -> Tokens:
        return tuple(itertools.chain.from_iterable(map(self.item.spell, value)))

    def pricing(self, labels: Sequence[Value]) -> Callable[[Value], float]:
        item_bits = self.item.pricing(list(itertools.chain(*labels)))
        return lambda items: integer_bits(len(items) + 1) + sum(map(item_bits, items))

    def size(self, value: Value) -> int:
        return len(value)

    def lists_in(self, value: Value) -> Iterator[tuple]:
        yield value
        for item in value if self.item.parts else ():
            yield from self.item.lists_in(item)

    def model(self, values: Sequence[Value], fitting: Fitting) -> InputModel:
        return ItemModel.fit(self, values, fitting)


class TokenLists(Lists):
    """Flat lists of integers and words, where both the inputs and the outputs are such lists.

    Their tokens are symbols of one alphabet, so they can be swapped, and a network can read them.
    """

    name = "tokens"

    def __init__(self) -> None:
        super().__init__(IntegersOrWords(), as_tuples=True)

    def __str__(self) -> str:
        return "a list of tokens"

    def settings(self) -> dict[str, Any]:
        return {}

    def take(self, value: Any) -> Value:
        if isinstance(value, set | frozenset | bytes):
            raise self.refusal(value)
        return plain_tokens(value)

    def freeze(self, value: Any) -> Value:
        return plain_tokens(value)

    def give(self, value: Value) -> Any:
        return value

    def python(self, expression: str) -> str:
        return expression

    def to_json(self, value: Value) -> Any:
        return value

    def from_json(self, stored: Any) -> Value:
        return plain_tokens(stored)

    def spell(self, value: Value) -> Tokens:
        return value

    def pricing(self, labels: Sequence[Value]) -> Callable[[Value], float]:
        return lambda tokens: integer_bits(len(tokens) + 1)

    def model(self, values: Sequence[Value], fitting: Fitting) -> InputModel:
        return fitting.lists(values, fitting.alphabet)


class Dicts(Kind):
    """Dicts whose keys differ between examples, such as counts of words."""

    name = "dict"

    def __init__(self, key: Kind, item: Kind) -> None:
        self.key, self.item = key, item
        self.type, self.parts = dict_of(key.type, item.type), (key, item)

    def __str__(self) -> str:
        return f"a dict from {self.key} to {self.item}"

    def settings(self) -> dict[str, Any]:
        return {"key": self.key, "item": self.item}

    def freeze(self, value: Any) -> Value:
        if not isinstance(value, dict):
            raise self.refusal(value)
        return FrozenDict({self.key.freeze(k): self.item.freeze(v) for k, v in value.items()})

    def give(self, value: Value) -> Any:
        return {key: self.item.give(item) for key, item in value.items()}

    def python(self, expression: str) -> str:
        item = self.item.python("v")
        return expression if item == "v" else f"{{k: {item} for k, v in {expression}.items()}}"

    def to_json(self, value: Value) -> Any:
        return [[self.key.to_json(k), self.item.to_json(v)] for k, v in value.items()]

    def from_json(self, stored: Any) -> Value:
        return FrozenDict({self.key.from_json(k): self.item.from_json(v) for k, v in stored})

    def same(self, answer: Value, label: Value) -> bool:
        return answer.keys() == label.keys() and all(
            self.item.same(answer[key], item) for key, item in label.items()
        )

    def spell(self, value: Value) -> Tokens:
        entries = (self.key.spell(k) + self.item.spell(v) for k, v in value.items())
        return tuple(itertools.chain.from_iterable(entries))

    def pricing(self, labels: Sequence[Value]) -> Callable[[Value], float]:
        key_bits = Lists(self.key).pricing(list(map(tuple, labels)))
        item_bits = self.item.pricing([item for label in labels for item in label.values()])
        return lambda label: key_bits(tuple(label)) + sum(map(item_bits, label.values()))

    def size(self, value: Value) -> int:
        return len(value)

    def lists_in(self, value: Value) -> Iterator[tuple]:
        yield tuple(value.values())

    def model(self, values: Sequence[Value], fitting: Fitting) -> InputModel:
        keys = Lists(self.key).model(list(map(tuple, values)), fitting)
        items = Lists(self.item).model([tuple(value.values()) for value in values], fitting)
        return DictModel(values, keys, items)
