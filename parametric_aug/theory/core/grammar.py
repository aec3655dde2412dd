"""The probabilistic grammar of a DSL's terms, for one type of input and output.

A term is drawn from the top down. Each hole has a slot, such as "the second argument of take", and
is filled by a production, a variable or a constant of its type. The chances of those choices sum
to 1. They are the slot's counts in solved tasks, smoothed towards those of all slots of that type.
"""

import functools
import itertools
import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from parametric_aug.theory.core.constants import Signature
from parametric_aug.theory.core.dsl import DSL
from parametric_aug.theory.core.evaluation import ITEM_VARIABLES, STEP_VARIABLES
from parametric_aug.theory.core.primitives import Primitive
from parametric_aug.theory.core.types import BOOL, TOKEN, Type, list_of

_SHARED_AS = {"state": "v"}
"""Few tasks need a recurrence, so its state is taken to be about as common as its item."""

_DISCOUNT = 0.75
"""The usual discount in Kneser-Ney smoothing."""

_PSEUDOCOUNT = 2.0
"""It is added to each shared weight, so that a choice that no solved task made is within reach."""


class Frame(NamedTuple):
    """The variables that a hole can use besides the input, and the form that binds them."""

    form: str = "top"
    variables: tuple[tuple[str, Type], ...] = ()


class Hole(NamedTuple):
    """A place for a term."""

    slot: str
    type: Type
    frame: Frame = Frame()

    @property
    def shape(self) -> str:
        """Names the types whose holes are smoothed together."""
        return "test" if self.type == BOOL else ("value", "list", "lists")[self.type.depth]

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
        return tuple(
            Hole(f"{self.key}.{index}", type_, (not index and self.body) or frame)
            for index, type_ in enumerate(self.parameters)
        )


Choice = Production | str
"""A production, the name of a variable, or a kind of constant."""


def choice_key(choice: Choice) -> str:
    """Returns the name of a choice in a DSL's counts."""
    return choice if isinstance(choice, str) else choice.key


class Grammar:
    """The productions of a DSL, and the chance of each in each hole.

    Attributes:
        signature: the types of the input, the output and the constants.
        root: the hole for a whole program.
        productions: for each type, those that give it.
        instances: the same, for each primitive and type.
    """

    def __init__(self, dsl: DSL, signature: Signature) -> None:
        self.dsl, self.signature = dsl, signature
        self._tokens = dict.fromkeys([TOKEN, *signature.widened], signature.token)
        self.root = Hole("output", signature.output)
        named = (
            part.substituted(self._tokens)
            for member in dsl.primitives
            for type_ in (*member.parameters, member.result)
            for part in type_.parts()
            if not part.depth and part != BOOL and not any(p.is_variable for p in part.parts())
        )
        items = named if signature.items is None else signature.items
        singles = list(dict.fromkeys([signature.token, *items]))
        self._bindable = [*singles, *map(list_of, singles)]
        self.productions: dict[Type, list[Production]] = defaultdict(list)
        self.instances: dict[tuple[Primitive | None, Type], list[Production]] = defaultdict(list)
        for production in itertools.chain(*map(self._instances, dsl.primitives)):
            self.productions[production.result].append(production)
            self.instances[production.primitive, production.result].append(production)
        # A count's logarithm is shared, so that one busy slot does not speak for all of its kind.
        self._shared: dict[tuple, dict[str, float]] = defaultdict(lambda: defaultdict(float))
        for key, counts in dsl.counts.items():
            form, shape, _ = key.split()
            for choice, count in counts.items():
                for group in ((shape, form == "top"), (shape,)):
                    self._shared[group][_SHARED_AS.get(choice, choice)] += math.log2(1 + count)
        self.chances = functools.cache(self._chances)

    def _instances(self, member: Primitive) -> Iterator[Production]:
        signature = (*member.parameters, member.result)
        free = list(dict.fromkeys(p for t in signature for p in t.parts() if p.is_variable))
        for chosen in itertools.product(self._bindable, repeat=len(free)):
            bindings = self._tokens | dict(zip(free, chosen, strict=True))
            *parameters, result = types = [type_.substituted(bindings) for type_ in signature]
            if max(type_.depth for type_ in types) <= self.signature.depth:
                key = f"{member.name}/{''.join(map(self._mark, chosen))}".rstrip("/")
                key += "/words" * (member.orders and self.signature.token == TOKEN)
                body = self._body(member, parameters) if member.has_body else None
                yield Production(key, member, tuple(parameters), result, body)

    def _mark(self, type_: Type) -> str:
        """Names what a type variable stands for: its depth, and any of the signature's items."""
        own = [part.name for part in type_.parts() if part in (self.signature.items or ())]
        return "".join([str(type_.depth), *own])

    def _body(self, combinator: Primitive, parameters: list[Type]) -> Frame:
        item = parameters[1].item
        if combinator.form == "recurrent":
            return Frame("step", tuple(zip(STEP_VARIABLES, (parameters[0], item), strict=True)))
        types = (v.type(item).substituted(self._tokens) for v in ITEM_VARIABLES.values())
        return Frame("item", tuple(zip(ITEM_VARIABLES, types, strict=True)))

    def _choices(self, hole: Hole) -> list[Choice]:
        variables = (("x", self.signature.input), *hole.frame.variables)
        return [
            *self.productions.get(hole.type, ()),
            *(name for name, type_ in variables if type_ == hole.type),
            *dict(self.signature.kinds).get(hole.type, ()),
        ]

    def _chances(self, hole: Hole) -> dict[Choice, float]:
        choices, counts = self._choices(hole), self.dsl.counts.get(hole.key, {})
        alike, anywhere = (
            self._shared[hole.shape, not hole.frame.variables],
            self._shared[hole.shape,],
        )
        keys = (_SHARED_AS.get(key, key) for key in map(choice_key, choices))
        shared = [alike[key] + math.sqrt(anywhere[key]) + _PSEUDOCOUNT for key in keys]
        # Each count gives some of itself up to the shared weights, as in absolute discounting.
        own = {key: max(count - _DISCOUNT, 0) for key, count in counts.items()}
        scale = (self.dsl.smoothing + sum(counts.values()) - sum(own.values())) / (sum(shared) or 1)
        weights = [
            own.get(choice_key(choice), 0) + scale * share
            for choice, share in zip(choices, shared, strict=True)
        ]
        total = sum(weights)
        for index, choice in enumerate(choices):
            if isinstance(choice, Production) and choice.primitive in self.dsl.added:
                weights[index] = total * 2**-choice.primitive.bits
        total = sum(weights)
        return {choice: weight / total for choice, weight in zip(choices, weights, strict=True)}


grammar_of = functools.lru_cache(maxsize=16)(Grammar)
