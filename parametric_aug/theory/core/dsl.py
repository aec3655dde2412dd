"""A DSL: an immutable set of primitives, with the weights of its probabilistic grammar."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from importlib import resources
from types import ModuleType
from typing import Any

from parametric_aug.examples import Pair, Tokens
from parametric_aug.theory.core.constants import Constants, TokenConstants
from parametric_aug.theory.core.primitives import Primitive, primitive


@dataclass(frozen=True, eq=False, repr=False)
class DSL:
    """What programs are made of. `add` and `without` return a new one.

    Attributes:
        primitives: the functions that a program may use.
        counts: for each slot of the grammar, how often each choice filled it in solved tasks.
        smoothing: how many counts a slot borrows from the other slots of its type.
        added: the primitives that `add` brought. They have no counts, and cost their own `bits`.
        constants: makes the types and the constants of a task, from its examples and alphabet.
        rates: the rates of doubt that differ for this DSL from those in `doubts.py`.
        takes_text: whether its programs turn strings into a string, and not a list into a list.
    """

    primitives: tuple[Primitive, ...]
    counts: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    smoothing: float = 1.0
    added: frozenset[Primitive] = frozenset()
    constants: Callable[[Sequence[Pair], Tokens], Constants] = TokenConstants
    rates: Mapping[str, float] = field(default_factory=dict)
    takes_text: bool = False

    def __repr__(self) -> str:
        return f"<DSL of {', '.join(self.names)}>"

    @property
    def names(self) -> tuple[str, ...]:
        """The primitives' names."""
        return tuple(member.name for member in self.primitives)

    def __getitem__(self, name: str) -> Primitive:
        if name not in self.names:
            raise ValueError(
                f"the DSL has no primitive {name!r}; pass a dsl that it has been added to"
            )
        return self.primitives[self.names.index(name)]

    def add(self, *functions: Callable[..., Any]) -> "DSL":
        """Returns a DSL that also has these primitives, or annotated functions.

        Raises:
            ValueError: another primitive has the same name.
        """
        members = {member.name: member for member in self.primitives}
        for function in functions:
            new = function if isinstance(function, Primitive) else primitive(function)
            if members.setdefault(new.name, new).function is not new.function:
                raise ValueError(
                    f"the DSL already has a primitive {new.name!r}; rename yours, or remove that "
                    f"one with without({new.name!r})"
                )
        added = self.added.union(members.values()).difference(set(self.primitives) - self.added)
        return replace(self, primitives=tuple(members.values()), added=added)

    def without(self, *names: str) -> "DSL":
        """Returns a DSL that lacks the primitives with these names."""
        removed = [self[name] for name in names]
        return replace(self, primitives=tuple(p for p in self.primitives if p not in removed))


def primitives_of(*modules: ModuleType) -> tuple[Primitive, ...]:
    """Returns the primitives that some modules hold, in order."""
    members = (p for module in modules for p in vars(module).values() if isinstance(p, Primitive))
    return tuple(dict.fromkeys(members))


def read_weights(package: str, name: str) -> dict[str, Any]:
    """Returns the `counts` and the `smoothing` that a package's data file holds."""
    return json.loads(resources.files(package).joinpath(name).read_text("utf-8"))
