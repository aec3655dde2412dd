"""A term: a variable, a constant, or a primitive applied to other terms."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from parametric_aug.synthesis.primitives import Primitive

ENCLOSING = "^"
"""Before a name, it means the variable of the enclosing body: `^v` is that body's item."""

_NOTHING = frozenset[str]()


class Term:
    """An immutable tree. `variable`, `constant` and `apply` make one.

    Attributes:
        primitive: what is applied, or `None` for a variable or a constant.
        arguments: what it is applied to. A combinator's first argument is a function's body.
        name: the variable's name, or `None`.
        value: the constant's value, or `None`.
        free: the variables of bodies that it uses and does not bind.
        closed: whether there are none, so that it depends on the input alone.
    """

    __slots__ = ("_hash", "_key", "arguments", "closed", "free", "name", "primitive", "value")

    def __init__(
        self,
        primitive: Primitive | None,
        arguments: tuple["Term", ...] = (),
        name: str | None = None,
        value: Any = None,
    ) -> None:
        self.primitive, self.arguments, self.name, self.value = primitive, arguments, name, value
        self._key = (primitive, arguments, name, value, type(value))  # 1, 1.0 and True differ.
        self._hash = hash(self._key)
        self.free: frozenset[str] = _NOTHING if name in (None, "x", "y") else frozenset([str(name)])
        for index, argument in enumerate(arguments):
            if not index and primitive and primitive.has_body:
                self.free = frozenset(n[1:] for n in argument.free if n.startswith(ENCLOSING))
            elif argument.free:
                self.free |= argument.free
        self.closed: bool = not self.free

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Term) and self._key == other._key)

    def __reduce__(self) -> Any:
        return Term, self._key[:-1]

    def __repr__(self) -> str:
        if self.primitive:
            return f"{self.primitive.name}({', '.join(map(repr, self.arguments))})"
        return self.name or repr(self.value)

    def parts(self) -> Iterator["Term"]:
        """Yields this term and all the terms inside it."""
        waiting = [self]
        while waiting:
            yield (part := waiting.pop())
            waiting += part.arguments[::-1]

    def with_argument(self, index: int, argument: "Term") -> "Term":
        """Returns this term with one argument replaced."""
        arguments = (*self.arguments[:index], argument, *self.arguments[index + 1 :])
        return Term(self.primitive, arguments)

    def places(self) -> Iterator[tuple[tuple[int, ...], "Term"]]:
        """Yields `parts`, each with the indices of the arguments that lead to it."""
        yield (), self
        for index, argument in enumerate(self.arguments):
            yield from (((index, *path), part) for path, part in argument.places())

    def with_part(self, path: tuple[int, ...], part: "Term") -> "Term":
        """Returns this term with another part at one of its `places`."""
        if not path:
            return part
        return self.with_argument(path[0], self.arguments[path[0]].with_part(path[1:], part))

    def replaced(self, others: Mapping["Term", "Term"]) -> "Term":
        """Returns this term with some parts exchanged for others, wherever they stand."""
        if self in others or not self.primitive:
            return others.get(self, self)
        arguments = tuple(part.replaced(others) for part in self.arguments)
        return self if arguments == self.arguments else Term(self.primitive, arguments)

    def of(self, argument: "Term") -> "Term":
        """Returns this term with `argument` in place of the input."""
        return self.replaced({INPUT: argument})

    def to_json(self) -> Any:
        """Returns a variable's name, `{"constant": value}`, or `[primitive, *arguments]`."""
        if self.primitive:
            return [self.primitive.name, *(term.to_json() for term in self.arguments)]
        return self.name or {"constant": self.value}

    @classmethod
    def from_json(cls, stored: Any, find: Callable[[str], Primitive]) -> "Term":
        """The inverse of `to_json`. `find` returns a primitive by its name."""
        if isinstance(stored, str):
            return variable(stored)
        if isinstance(stored, dict):
            return constant(_frozen(stored["constant"]))
        name, *arguments = stored
        return apply(find(name), *(cls.from_json(a, find) for a in arguments))


def _frozen(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return tuple(map(_frozen, value))
    if type(value) not in (int, float, bool, str):
        raise ValueError(f"a constant is a number, a Boolean, a string or a list, not {value!r}")
    return value


def variable(name: str) -> Term:
    """Returns the term for a variable. `evaluation.py` says which there are."""
    return Term(None, name=name)


def constant(value: Any) -> Term:
    """Returns the term for a number, a Boolean or a string, or for a tuple of them."""
    return Term(None, value=value)


def apply(primitive: Primitive, *arguments: Term) -> Term:
    """Returns the term for a primitive on its arguments."""
    if len(arguments) != len(primitive.parameters):
        raise ValueError(f"{primitive.name} takes {len(primitive.parameters)} arguments")
    return Term(primitive, arguments)


INPUT = variable("x")

SHARED = variable("y")
"""The part that `let` names. See `let.py`."""
