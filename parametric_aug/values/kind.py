"""What every kind of value says about itself."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any, ClassVar

from parametric_aug.examples import Tokens, Value
from parametric_aug.inputs.model import Fitting, InputModel
from parametric_aug.values.frozen import abridged, checked, frozen, leaves
from parametric_aug.values.types import TOKEN, Type


def integer_bits(number: int) -> float:
    """Returns the cost of a whole number. Small ones are cheap, and so are round ones."""
    size = abs(number)
    zeros = 0
    while size and size % 10 == 0:
        size, zeros = size // 10, zeros + 1
    return 3.5 * zeros + (number < 0) * 3 + (1.2 + 1.5 * math.log2(size) if size else 2.0)


class Kind:
    """A kind of value, such as floats, or lists of dates. `recognition.py` finds it from examples.

    A list or a record builds each method from those of its parts. So the examples' kinds give the
    noise model, the input model and the types of the search.
    This base class takes any value, as a theory with no examples must.

    Attributes:
        name: names the subclass in a saved theory.
        type: the type of terms that give such a value.
        parts: the kinds of the values inside it.
        is_equality: whether its own `same` adds nothing to `==`. Floats have a tolerance.
        no_rule_bits: the prior against outputs that follow no rule. Users bring functions.
        noisy_bits: the cost of saying that some labels are wrong. Most data sets have none.
        unrelated_bits: the cost of saying that a wrong label has nothing to do with the right one.
        stray_bits: the least cost of naming a token that a slip brings in.
    """

    name: ClassVar[str] = "any"
    type: Type = TOKEN
    parts: Sequence["Kind"] = ()
    is_equality = True
    no_rule_bits, noisy_bits, unrelated_bits, stray_bits = 3.0, 2.0, 0.0, 0.0

    def __str__(self) -> str:
        return "any value"

    def walk(self) -> Iterator["Kind"]:
        """Yields this kind and every kind inside it, each once."""
        seen: dict[Kind, None] = {}
        waiting: list[Kind] = [self]
        while waiting:
            if (kind := waiting.pop()) not in seen:
                seen[kind] = None
                waiting += reversed(kind.parts)
        return iter(seen)

    # Between the user's form of a value, the frozen form and JSON.

    def take(self, value: Any) -> Value:
        """Returns a user's value in the frozen form. One of another kind raises `TypeError`."""
        return self.freeze(checked(value))

    def freeze(self, value: Any) -> Value:
        """The same, for a value that has been through `checked`."""
        return frozen(value)

    def admitted(self, answer: Value | None) -> Value | None:
        """Returns a program's answer if it is of this kind, and else `None`."""
        try:
            return None if answer is None else self.freeze(answer)
        except (TypeError, ValueError):
            return None

    def refusal(self, value: Any) -> TypeError:
        """Returns the error for a value of another kind."""
        return TypeError(f"expected {self}, as in the examples, not {abridged(value)}")

    def give(self, value: Value) -> Any:
        """Returns a frozen value in the lists and tuples that the examples came in."""
        return value

    def python(self, expression: str) -> str:
        """Returns an expression that does the same to the lists of exported code."""
        return expression

    def to_json(self, value: Value) -> Any:
        """Returns a value as JSON values."""
        return value

    def from_json(self, stored: Any) -> Value:
        """The inverse of `to_json`."""
        return self.take(stored)

    def settings(self) -> dict[str, Any]:
        """Returns the arguments that make this kind again. They may hold other kinds."""
        return {}

    # The noise model.

    @cached_property
    def is_exact(self) -> bool:
        """Whether `same` is `==` for it and for all its parts, which is far quicker to test."""
        return all(kind.is_equality for kind in self.walk())

    def same(self, answer: Value, label: Value) -> bool:
        """Whether an answer counts as right."""
        return answer == label

    def differs(self, answer: Value | None, label: Value | None) -> bool:
        """The opposite of `same`, where either side may also be undefined."""
        if answer is None or label is None:
            return answer is not label
        try:
            return not self.same(answer, label)
        except TypeError:  # A user's primitive may give a record with other fields.
            return True

    def spell(self, value: Value) -> Tokens:
        """Returns the tokens that a value is written in. A slip changes a few of them."""
        return tuple(leaves(value))

    def pricing(self, labels: Sequence[Value]) -> Callable[[Value], float]:
        """Returns what gives the least cost of writing one of some labels down on its own."""
        return lambda label: 0.0

    # The input model.

    def size(self, value: Value) -> int:
        """Returns the length by which examples are grouped. A value with no list in it has 1."""
        return 1

    def lists_in(self, value: Value) -> Iterator[tuple]:
        """Yields the lists in a value whose length may vary."""
        yield from ()

    def model(self, values: Sequence[Value], fitting: Fitting) -> InputModel:
        """Returns a model that draws more values like these."""
        return InputModel(values)
