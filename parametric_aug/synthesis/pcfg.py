"""The probabilistic context-free grammar of a DSL's terms, for one type of input and output.

A term is drawn from the top down. Each hole has a slot, such as "the second argument of take", and
is filled by a production, a variable or a constant of its type. The chances of those choices sum
to 1. They are the slot's counts in solved tasks, smoothed towards those of all slots of that type.
"""

import functools
import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from parametric_aug.synthesis.constants import Signature
from parametric_aug.synthesis.dsl import DSL
from parametric_aug.synthesis.evaluation import ITEM_VARIABLES, STEP_VARIABLES
from parametric_aug.synthesis.primitives import Primitive
from parametric_aug.synthesis.terms import ENCLOSING, INPUT, SHARED, Term, variable
from parametric_aug.values.types import BOOL, TOKEN, Type, list_of

SEEN_FROM_INSIDE = ("v", "i", "state")
"""The variables of a body that the search offers to one inside it. The rest follow from these."""

_DISCOUNT = 0.75
"""The usual discount in Kneser-Ney smoothing."""

_PSEUDOCOUNT = 2.0
"""It is added to each shared weight, so that a choice that no solved task made is within reach."""

_ARGUMENT_ODDS = 0.5
"""The least odds that a hole holds an argument of its type. A function uses what it is given."""


@dataclass(frozen=True)
class Frame:
    """The variables that a hole can use besides the input, and the form that binds them."""

    form: str = "top"
    variables: tuple[tuple[Term, Type], ...] = ()

    @functools.cached_property
    def _hash(self) -> int:
        return hash((self.form, self.variables))

    def __hash__(self) -> int:
        return self._hash  # The search looks up a hole at nearly every step.

    @functools.lru_cache(maxsize=2**10)  # noqa: B019
    def around(self, body: "Frame") -> "Frame":
        """Returns the frame of a body that stands in this one."""
        enclosing = tuple(
            (term if term == SHARED else variable(f"{ENCLOSING}{term.name}"), type_)
            for term, type_ in self.variables
            if term == SHARED or term.name in SEEN_FROM_INSIDE
        )
        return Frame(body.form, body.variables + enclosing)


class Hole(NamedTuple):
    """A place for a term."""

    slot: str
    type: Type
    frame: Frame = Frame()

    @property
    def shape(self) -> str:
        """Names the types whose holes are smoothed together."""
        return "test" if self.type == BOOL else ("value", "list", "lists")[min(self.type.depth, 2)]

    @property
    def key(self) -> str:
        """Names the hole in a DSL's counts."""
        return f"{self.frame.form} {self.shape} {self.slot}"


@dataclass(frozen=True, eq=False)
class Production:
    """A primitive with a type for each of its type variables.

    Attributes:
        key: names it in a DSL's counts. It has the depth of each of those types.
        body: the frame of a combinator's body.
    """

    key: str
    primitive: Primitive
    parameters: tuple[Type, ...]
    result: Type
    body: Frame | None

    @functools.lru_cache(maxsize=2**13)  # noqa: B019
    def holes(self, frame: Frame) -> tuple[Hole, ...]:
        """Returns the holes for its arguments, when it stands in `frame`."""
        first = frame.around(self.body) if self.body else frame
        return tuple(
            Hole(f"{self.key}.{index}", type_, frame if index else first)
            for index, type_ in enumerate(self.parameters)
        )


Choice = Production | Term | str
"""A production, a variable or an argument, or the name of a kind of constant."""


def choice_key(choice: Choice) -> str:
    """Returns the name of a choice in a DSL's counts. Every argument counts as `x`."""
    if isinstance(choice, Term):
        return "x" if choice.closed else (choice.name or "zipped").lstrip(ENCLOSING)
    return choice if isinstance(choice, str) else choice.key


def _shared_key(key: str) -> str:
    """Few tasks have a state or a zipped item, so each is taken to be as common as an item."""
    return "v" if key in ("state", "zipped") else key


class _Menu(NamedTuple):
    """What all the holes of one type and frame have in common.

    Attributes:
        choices: what can fill them.
        keys: the name of each choice in the counts.
        shared: the chance of each choice's key, over all slots.
        sharers: how many choices have its key, and so divide its weight. A map over integers and
            one over words are counted as one.
        arguments: the indices of the choices that are arguments of the task.
        added: the cost of each choice that has no counts, by its index.
    """

    choices: list[Choice]
    keys: list[str]
    shared: np.ndarray
    sharers: np.ndarray
    arguments: list[int]
    added: dict[int, float]


class PCFG:
    """The productions of a DSL, and the chance of each in each hole.

    Attributes:
        signature: the types of the input, the output and the constants.
        root: the hole for a whole program.
        inputs: `x` and the terms for its fields, each with its type.
        available: the types that some term has.
        productions: for each type, those that give it and that a program can use.
        instances: the same, for each primitive and type.
        results: for each primitive, the types that it gives.
    """

    def __init__(self, dsl: DSL, signature: Signature) -> None:
        self.dsl, self.signature = dsl, signature
        self.root = Hole("output", signature.output)
        self.inputs = dict([(INPUT, signature.input), *signature.arguments])
        self._aliases = dict(signature.aliases)
        singles = list(dict.fromkeys([*signature.tokens, *self._items()]))
        self._bindable = list(dict.fromkeys([*singles, *map(list_of, singles)]))
        self.available = {*self.inputs.values(), *dict(signature.kinds)}
        self.productions: dict[Type, list[Production]] = defaultdict(list)
        self.instances: dict[tuple[Primitive | None, Type], list[Production]] = defaultdict(list)
        self.results: dict[Primitive | None, dict[Type, None]] = defaultdict(dict)
        for production in self._usable([*itertools.chain(*map(self._instances, dsl.primitives))]):
            self.productions[production.result].append(production)
            self.instances[production.primitive, production.result].append(production)
            self.results[production.primitive][production.result] = None
        # A count's logarithm is shared, so that one busy slot does not speak for all of its kind.
        self._shared: dict[tuple, dict[str, float]] = defaultdict(lambda: defaultdict(float))
        for key, counts in dsl.counts.items():
            form, shape, _ = key.split()
            for choice, count in counts.items():
                for group in ((shape, form == "top"), (shape,)):
                    self._shared[group][_shared_key(choice)] += math.log2(1 + count)
        self.chances, self._menu = functools.cache(self._chances), functools.cache(self._menu_of)

    def resolved(self, type_: Type) -> Type:
        """Returns what a type in a primitive's annotations stands for in this task."""
        return type_.substituted(self._aliases)

    def _items(self) -> Iterator[Type]:
        """Yields what a type variable may stand for: types of the task or of added primitives."""
        yield from self.signature.items
        for member in (member for member in self.dsl.primitives if member in self.dsl.added):
            for type_ in map(self.resolved, (*member.parameters, member.result)):
                for part in type_.parts():
                    is_fixed = not any(p.is_variable or p == TOKEN for p in part.parts())
                    if is_fixed and not part.depth and part not in (BOOL, self.signature.input):
                        yield part

    def _instances(self, member: Primitive) -> Iterator[Production]:
        annotated = list(map(self.resolved, (*member.parameters, member.result)))
        parts = list(dict.fromkeys(part for type_ in annotated for part in type_.parts()))
        free = [part for part in parts if part.is_variable]
        tokens = self.signature.tokens if TOKEN in parts else self.signature.tokens[:1]
        for token, *chosen in itertools.product(tokens, *[self._bindable] * len(free)):
            bindings = {TOKEN: token} | dict(zip(free, chosen, strict=True))
            *parameters, result = types = [type_.substituted(bindings) for type_ in annotated]
            if max(type_.depth for type_ in types) <= self.signature.depth:
                key = f"{member.name}/{''.join(map(self._mark, chosen))}".rstrip("/")
                key += "/words" * (member.orders and token == TOKEN)
                body = self._body(member, parameters) if member.has_body else None
                yield Production(key, member, tuple(parameters), result, body)

    def _usable(self, productions: Sequence[Production]) -> list[Production]:
        """Returns the productions whose arguments can be made, and whose result can be of use."""

        def can_be_made(production: Production) -> bool:
            own = (type_ for _, type_ in (production.body or Frame()).variables)
            return self.available.union(own).issuperset(production.parameters[:1]) and (
                self.available.issuperset(production.parameters[1:])
            )

        while new := {p.result for p in productions if can_be_made(p)} - self.available:
            self.available |= new
        possible, needed = list(filter(can_be_made, productions)), {self.signature.output}
        while new := {t for p in possible if p.result in needed for t in p.parameters} - needed:
            needed |= new
        return [production for production in possible if production.result in needed]

    def _mark(self, type_: Type) -> str:
        """Names what a type variable stands for: its depth, and any type that is counted apart."""
        own = [part.name for part in type_.parts() if part in self.signature.counted_apart]
        return "".join([str(type_.depth), *own])

    def _body(self, combinator: Primitive, parameters: list[Type]) -> Frame:
        item = parameters[1].item
        if combinator.form == "recurrent":
            types = zip(STEP_VARIABLES, (parameters[0], item), strict=True)
            return Frame("step", tuple((variable(name), type_) for name, type_ in types))
        named = ITEM_VARIABLES.items()
        variables = tuple((variable(name), self.resolved(v.type(item))) for name, v in named)
        return Frame("item", variables + self.signature.zipped)

    def _menu_of(self, type_: Type, frame: Frame) -> _Menu:
        variables = (*self.inputs.items(), *frame.variables)
        choices: list[Choice] = [
            *self.productions.get(type_, ()),
            *(term for term, its_type in variables if its_type == type_),
            *dict(self.signature.kinds).get(type_, ()),
        ]
        keys, shape = list(map(choice_key, choices)), Hole("", type_).shape
        alike, anywhere = self._shared[shape, frame.form == "top"], self._shared[shape,]
        shared = {
            key: alike[_shared_key(key)] + math.sqrt(anywhere[_shared_key(key)]) + _PSEUDOCOUNT
            for key in keys
        }
        total, given = sum(shared.values()), {SHARED, *dict(self.signature.arguments)}
        return _Menu(
            choices,
            keys,
            np.array([shared[key] / total for key in keys]),
            np.array(list(map(Counter(keys).__getitem__, keys))),
            [index for index, choice in enumerate(choices) if choice in given],
            {
                index: choice.primitive.bits
                for index, choice in enumerate(choices)
                if isinstance(choice, Production) and choice.primitive in self.dsl.added
            },
        )

    def _chances(self, hole: Hole) -> dict[Choice, float]:
        """Returns the slot's counts, smoothed by absolute discounting, as chances."""
        menu, counts = self._menu(hole.type, hole.frame), self.dsl.counts.get(hole.key, {})
        own = {key: max(count - _DISCOUNT, 0) for key, count in counts.items()}
        given_up = self.dsl.smoothing + sum(counts.values()) - sum(own.values())
        kept = np.fromiter(map(own.get, menu.keys, itertools.repeat(0)), float, len(menu.keys))
        weights = (kept + given_up * menu.shared) / menu.sharers
        total = weights.sum()
        for index, bits in menu.added.items():
            weights[index] = total * 2**-bits
        for index in menu.arguments:
            weights[index] = max(weights[index], total * _ARGUMENT_ODDS / len(menu.arguments))
        return dict(zip(menu.choices, (weights / (weights.sum() or 1)).tolist(), strict=True))


pcfg_of = functools.lru_cache(maxsize=16)(PCFG)
