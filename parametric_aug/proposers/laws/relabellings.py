"""Relabelling laws: families of token maps that the function may commute with.

A family is defined by its canonical form. Lists with the same `shape` are related by its maps, so
their outputs must come from the same places of their inputs. To add a family, subclass
`Relabelling` and list it in `FAMILIES`.
"""

import math
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, TypeAlias

from parametric_aug.examples import Token, Tokens, token_order
from parametric_aug.proposers.laws.evidence import Evidence

View: TypeAlias = tuple[Hashable, Tokens]
"""A list's shape, and its tokens in the order that the shape's places refer to."""

_MAX_MODULUS = 5
_MAX_CLASSES = 4
_MAX_CONSTANTS = 16
_MARKERS = 3


class Relabelling:
    """A family of token maps.

    Attributes:
        phrase: the law in words.
        bits: the cost of naming it among all that are tried.
        monotone: its maps keep the tokens' order, so sorting a list commutes with them.
        needs_order: it makes sense for integers only.
        literal: output tokens are recorded by value, not by their place in the input.
        ambiguous: a list with ties has several shapes.
        reported: `Theory.symmetries` names it where it holds.
        fixed: tokens that its maps leave alone, which an output may hold without its input.
        arguments: what `stated` needs to build this member again.
    """

    monotone: ClassVar[bool] = False
    needs_order: ClassVar[bool] = False
    literal: ClassVar[bool] = False
    ambiguous: ClassVar[bool] = False
    reported: ClassVar[bool] = True
    phrase: str
    bits: float
    fixed: Tokens = ()
    arguments: Tokens = ()

    @classmethod
    def candidates(cls, evidence: Evidence) -> Iterator["Relabelling"]:
        """Yields the members worth testing on these examples."""
        yield cls()

    @classmethod
    def stated(cls, arguments: Tokens, evidence: Evidence) -> "Relabelling":
        """Returns the member that a user wrote as `name:argument:...`."""
        if arguments:
            raise ValueError("it takes no argument")
        return cls()

    def shape(self, x: Tokens) -> Hashable:
        """Returns what the family's maps leave unchanged in `x`."""
        raise NotImplementedError

    def views(self, x: Tokens) -> list[View]:
        """Returns every canonical form of `x`."""
        return [(self.shape(x), x)]

    def names(self, slots: Tokens, y: Tokens) -> list[frozenset]:
        """For each output token, the places that it may have come from."""
        places: dict[Token, list[int]] = {}
        for place, token in enumerate(slots):
            places.setdefault(token, []).append(place)
        return [frozenset(places.get(token, ())) for token in y]

    def token(self, slots: Tokens, name: Any) -> Token:
        """The inverse of `names`."""
        return slots[name]

    def arrangements(self, x: Tokens) -> list[Tokens]:
        """Returns the orders of `x` that stand for all its orders, when order is ignored."""
        ascending = sorted(x, key=token_order)
        if self.monotone:
            return [tuple(ascending)]
        # The maps can exchange tokens of one role, so both ways round must give the same output.
        counts = Counter(x)
        return [
            tuple(sorted(tokens, key=lambda t: (repr(self.shape((t,))), counts[t])))
            for tokens in (ascending, ascending[::-1])
        ]


class NoRelabelling(Relabelling):
    """The identity alone, under which only structural laws say anything."""

    phrase, bits, monotone, literal = "", 1.0, True, True

    def shape(self, x: Tokens) -> Hashable:
        return x

    def names(self, slots: Tokens, y: Tokens) -> list[frozenset]:
        return [frozenset([token]) for token in y]

    def token(self, slots: Tokens, name: Any) -> Token:
        return name


class AllMaps(Relabelling):
    """Parametricity, the paper's equation 1."""

    phrase, bits = "commutes with all token maps", 1.0

    def shape(self, x: Tokens) -> Hashable:
        return len(x)


class OneToOne(Relabelling):
    """Only which items are equal matters."""

    phrase, bits = "commutes with one-to-one maps", 1.5

    def shape(self, x: Tokens) -> Hashable:
        return tuple(map(x.index, x))


class Increasing(Relabelling):
    """Only the items' ranks matter."""

    phrase, bits, monotone, needs_order = "commutes with increasing maps", 2.0, True, True

    def shape(self, x: Tokens) -> Hashable:
        return tuple(map(sorted(x).index, x))


class NonDecreasing(Relabelling):
    """Only the ranks matter, and a tie may be broken either way."""

    phrase, bits = "commutes with increasing maps, even those that merge tokens", 2.0
    monotone, needs_order, ambiguous, reported = True, True, True, False

    def shape(self, x: Tokens) -> Hashable:
        return tuple(sorted(range(len(x)), key=x.__getitem__))

    def views(self, x: Tokens) -> list[View]:
        later_first = tuple(sorted(reversed(range(len(x))), key=x.__getitem__))
        return [(shape, x) for shape in dict.fromkeys([self.shape(x), later_first])]


class Shifts(Relabelling):
    """Adding a number to every input token adds it to every output token."""

    phrase, bits = "commutes with shifts", 4.0
    monotone, needs_order, literal = True, True, True

    def shape(self, x: Tokens) -> Hashable:
        return tuple(token - x[0] for token in x)

    def names(self, slots: Tokens, y: Tokens) -> list[frozenset]:
        return [frozenset([t - slots[0]] if slots and isinstance(t, int) else []) for t in y]

    def token(self, slots: Tokens, name: Any) -> Token:
        return slots[0] + name


class KeepsClass(Relabelling):
    """Only each item's class matters."""

    def class_of(self, token: Token) -> Hashable:
        """Returns the token's class. A token of unknown class is a class of its own."""
        raise NotImplementedError

    def shape(self, x: Tokens) -> Hashable:
        return tuple(map(self.class_of, x))


def _one_integer(arguments: Tokens) -> int:
    if len(arguments) != 1 or isinstance(arguments[0], str):
        raise ValueError("it takes one integer, after a colon")
    return arguments[0]


def _listed(tokens: Tokens | list[Token], most: int = 12) -> str:
    return "{" + ", ".join(map(str, tokens[:most])) + (", ...}" if len(tokens) > most else "}")


class Residue(KeepsClass):
    """The class is the remainder by `modulus`."""

    needs_order = True

    def __init__(self, modulus: int) -> None:
        self.modulus, self.bits = modulus, 1 + 2 * math.log2(modulus)
        self.arguments = (modulus,)
        self.phrase = f"commutes with maps that keep the residue modulo {modulus}"

    @classmethod
    def candidates(cls, evidence: Evidence) -> Iterator[Relabelling]:
        return map(cls, (*range(3, _MAX_MODULUS + 1), 10))

    @classmethod
    def stated(cls, arguments: Tokens, evidence: Evidence) -> Relabelling:
        if _one_integer(arguments) < 2:
            raise ValueError("the modulus is at least 2")
        return cls(arguments[0])

    def class_of(self, token: Token) -> Hashable:
        return token % self.modulus


class Parity(KeepsClass):
    """The class is odd or even."""

    phrase, bits, needs_order = "commutes with maps that keep parity", 3.0, True

    def class_of(self, token: Token) -> Hashable:
        return token % 2


class Threshold(KeepsClass):
    """The class is "at most `low`" or "at least `high`". No example shows the tokens between."""

    needs_order = True

    def __init__(self, low: int, high: int, evidence: Evidence) -> None:
        self.low, self.high, self.bits = low, high, 2 + evidence.data.naming_bits
        self.arguments = (low, high)
        self.phrase = (
            f"commutes with maps that keep tokens up to {low} apart from those from {high}"
        )

    @classmethod
    def candidates(cls, evidence: Evidence) -> Iterator[Relabelling]:
        tokens, treatment = evidence.data.input_tokens, evidence.treatment
        cuts = set()
        for kind in sorted(set(treatment.values()))[:_MAX_CLASSES]:
            places = [place for place, token in enumerate(tokens) if treatment[token] == kind]
            cuts |= {places[0], places[-1] + 1} - {0, len(tokens)}
        return (cls(tokens[cut - 1], tokens[cut], evidence) for cut in sorted(cuts))

    @classmethod
    def stated(cls, arguments: Tokens, evidence: Evidence) -> Relabelling:
        if len(arguments) == 2 and _one_integer(arguments[:1]) < _one_integer(arguments[1:]):
            return cls(arguments[0], arguments[1], evidence)
        return cls(_one_integer(arguments) - 1, arguments[0], evidence)

    def class_of(self, token: Token) -> Hashable:
        return 0 if token <= self.low else 1 if token >= self.high else (token,)


class Partition(KeepsClass):
    """The classes are learned: tokens that are dropped, kept once, or repeated."""

    reported = False  # Its classes are read off the answers, so it would hold for most filters.

    def __init__(self, classes: Mapping[Token, int]) -> None:
        self.classes, kinds = classes, sorted(set(classes.values()))
        self.bits = 3 + len(classes) * math.log2(max(len(kinds), 1))
        groups = (_listed([t for t in classes if classes[t] == kind]) for kind in kinds)
        self.phrase = f"commutes with maps that keep the classes {' and '.join(groups)}"

    @classmethod
    def candidates(cls, evidence: Evidence) -> Iterator[Relabelling]:
        # Any classes fit tokens that appear once, so two classes need tokens that recur.
        classes = evidence.treatment
        appearances = Counter(token for i in evidence.order for token in set(evidence.pairs[i][0]))
        recurring = Counter(classes[token] for token, count in appearances.items() if count > 1)
        tested = sum(count > 1 for count in recurring.values())
        if tested > 1 and len(set(classes.values())) <= _MAX_CLASSES:
            yield cls(classes)

    @classmethod
    def stated(cls, arguments: Tokens, evidence: Evidence) -> Relabelling:
        if arguments:
            raise ValueError("it takes no argument; state a class of your own as class:A:B")
        return cls(evidence.treatment)

    def class_of(self, token: Token) -> Hashable:
        return self.classes.get(token, (token,))


class Marked(KeepsClass):
    """The class is membership of a set. The search tries single common tokens, like separators."""

    def __init__(self, tokens: Tokens, evidence: Evidence) -> None:
        self.tokens, self.bits = tokens, 2 + len(tokens) * evidence.data.naming_bits
        self.arguments = tokens
        self.phrase = f"commutes with maps that keep {_listed(tokens)} apart from the other tokens"

    @classmethod
    def candidates(cls, evidence: Evidence) -> Iterator[Relabelling]:
        counts = Counter(token for x, _ in evidence.pairs for token in x)
        return (cls((token,), evidence) for token, _ in counts.most_common(_MARKERS))

    @classmethod
    def stated(cls, arguments: Tokens, evidence: Evidence) -> Relabelling:
        if not arguments:
            raise ValueError("it takes tokens, each after a colon")
        return cls(arguments, evidence)

    def class_of(self, token: Token) -> Hashable:
        return token in self.tokens


class Fixing(Relabelling):
    """The maps of another family that leave some tokens alone, so outputs may hold them."""

    def __init__(self, tokens: Tokens, maps: Relabelling, evidence: Evidence) -> None:
        self.fixed, self.arguments, self.maps = tokens, tokens, maps
        self.bits = maps.bits + len(tokens) * evidence.data.naming_bits
        self.phrase = f"{maps.phrase} that fix {_listed(tokens)}"

    @classmethod
    def candidates(cls, evidence: Evidence) -> Iterator[Relabelling]:
        if 0 < len(evidence.constants) <= _MAX_CONSTANTS:
            yield from (cls(evidence.constants, maps, evidence) for maps in (AllMaps(), OneToOne()))

    @classmethod
    def stated(cls, arguments: Tokens, evidence: Evidence) -> Relabelling:
        if not arguments:
            raise ValueError("it takes tokens, each after a colon")
        return cls(arguments, AllMaps(), evidence)

    def shape(self, x: Tokens) -> Hashable:
        return self.maps.shape(self.fixed + x)

    def views(self, x: Tokens) -> list[View]:
        return self.maps.views(self.fixed + x)


@dataclass(eq=False)
class IncreasingWithin(Relabelling):
    """Increasing maps that also keep a class. The search forms these from the other families."""

    monotone, needs_order = True, True
    classes: KeepsClass

    def __post_init__(self) -> None:
        self.phrase = self.classes.phrase.replace("maps", "increasing maps", 1)
        self.bits = self.classes.bits + Increasing.bits

    def shape(self, x: Tokens) -> Hashable:
        return Increasing().shape(x), self.classes.shape(x)


FAMILIES: dict[str, type[Relabelling]] = {
    "all_maps": AllMaps,
    "one_to_one": OneToOne,
    "increasing": Increasing,
    "non_decreasing": NonDecreasing,
    "shifts": Shifts,
    "fix": Fixing,
    "parity": Parity,
    "residue": Residue,
    "threshold": Threshold,
    "class": Marked,
    "partition": Partition,
}
