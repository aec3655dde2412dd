"""A DSL: an immutable set of primitives, with their witnesses and the weights of their grammar."""

import json
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from importlib import resources
from types import ModuleType
from typing import Any

from parametric_aug.synthesis.constants import Constants
from parametric_aug.synthesis.primitives import Primitive, primitive
from parametric_aug.values.noise import Dataset
from parametric_aug.values.types import Type


@dataclass(frozen=True)
class Subject:
    """Says which examples a DSL is for. This base class solves no task alone.

    Attributes:
        needs: a type that a task must have for the DSL to join in, if any.
        view: names its way to see that type, if there are several. DSLs with different views are
            never joined, and a task that calls for both gets a language for each.
    """

    needs: Type | None = None
    view: str | None = None

    def covers(self, data: Dataset) -> bool:
        """Whether its own primitives can turn these inputs into these outputs."""
        return False

    def promise(self, data: Dataset) -> float:
        """Returns the odds that the program is its own, against other DSLs that cover the data."""
        return 1.0

    def joins(self, types: Collection[Type]) -> bool:
        """Whether it has a part in a task of these types that no one DSL covers."""
        return self.needs is None or self.needs in types


@dataclass(frozen=True, eq=False, repr=False)
class DSL:
    """What programs are made of. `add`, `without` and `|` return a new one.

    `DSL().add(f, g)` is a domain of your own, and `VALUES | domain` joins it to the built-in ones.

    Attributes:
        primitives: the functions that a program may use. Each carries its witnesses.
        counts: for each slot of the grammar, how often each choice filled it in solved tasks.
        smoothing: how many counts a slot borrows from the other slots of its type.
        added: those of the user, or of one task. They have no counts, and cost their own `bits`.
        constants: makes the types and the constants of a task, from its examples.
        subject: which examples it is for.
        witnesses: further ones, each with its primitive, which may belong to another DSL. They are
            tried only on tasks that this DSL has a part in.
        parts: the DSLs that `|` joined to make it. The examples' types select among them.
    """

    primitives: tuple[Primitive, ...] = ()
    counts: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    smoothing: float = 1.0
    added: frozenset[Primitive] = frozenset()
    constants: Callable[[Dataset], Constants] = Constants
    subject: Subject = field(default_factory=Subject)
    parts: tuple["DSL", ...] = ()
    witnesses: tuple[tuple[Primitive, Callable[..., Any]], ...] = ()

    def __post_init__(self) -> None:
        own = (member for member in self.primitives if not member.is_ours)
        object.__setattr__(self, "added", self.added.union(own))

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

    def _with(self, *others: Primitive) -> tuple[Primitive, ...]:
        members = {member.name: member for member in self.primitives}
        for new in others:
            if members.setdefault(new.name, new).function is not new.function:
                raise ValueError(
                    f"the DSL already has a primitive {new.name!r}; rename yours, or remove that "
                    f"one with without({new.name!r})"
                )
        return tuple(members.values())

    def add(self, *functions: Callable[..., Any]) -> "DSL":
        """Returns a DSL that also has these primitives, or annotated functions.

        A function of yours takes the place of a built-in primitive of the same name.

        Raises:
            ValueError: another of yours has the same name.
        """
        new = [f if isinstance(f, Primitive) else primitive(f) for f in functions]
        names = {member.name for member in new if not member.is_ours}
        rest = self.without(*(p.name for p in self.primitives if p.is_ours and p.name in names))
        members = rest._with(*new)
        added = rest.added.union(members[len(rest.primitives) :])
        return replace(self, primitives=members, added=added)

    def without(self, *names: str) -> "DSL":
        """Returns a DSL that lacks the primitives with these names."""
        removed = [self[name] for name in names]
        kept = tuple(member for member in self.primitives if member not in removed)
        return replace(self, primitives=kept, added=self.added.difference(removed))

    def __or__(self, other: "DSL") -> "DSL":
        """Returns the DSL that has both as its parts, or raises `ValueError` if a name clashes."""
        if not isinstance(other, DSL):
            return NotImplemented
        parts = dict.fromkeys([*(self.parts or [self]), *(other.parts or [other])])
        # The counts of a join are those of the tasks that no one part covers.
        fitted = self if self.parts else other if other.parts else DSL()
        return DSL(
            self._with(*other.primitives),
            fitted.counts,
            fitted.smoothing,
            self.added | other.added,
            parts=tuple(parts),
        )


def primitives_of(*modules: ModuleType) -> tuple[Primitive, ...]:
    """Returns the primitives that some modules hold, in order."""
    members = (p for module in modules for p in vars(module).values() if isinstance(p, Primitive))
    return tuple(dict.fromkeys(members))


def read_weights(package: str, name: str) -> dict[str, Any]:
    """Returns the `counts` and the `smoothing` that a package's data file holds."""
    return json.loads(resources.files(package).joinpath(name).read_text("utf-8"))
