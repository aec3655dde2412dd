"""What a domain settles for one task: the types of its programs, and their constants."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

from parametric_aug.synthesis.terms import Term
from parametric_aug.values.noise import Dataset
from parametric_aug.values.types import INT, Type

_ROUND, _NEGATIVE = 0.1, 0.05
"""The chances that a number is drawn as a multiple of 10, and as a negative number."""

_MANTISSAS = {1: 0.35, 5: 0.14, 2: 0.09, 25: 0.03, 6: 0.03, 9: 0.02, 12: 0.02, 24: 0.01, 36: 0.01}
"""The chances of the commonest digits of a constant with a decimal point. The rest have 0.3."""


class Signature(NamedTuple):
    """The types that a grammar is built for.

    Attributes:
        input: the type of `x`.
        output: the type of a program.
        kinds: each type that has constants, with the names of their kinds.
        tokens: what `Any` may stand for in a primitive's annotations.
        items: what a `TypeVar` may stand for besides, alone or in a list.
        arguments: the term and the type of each field of `x`. They are as cheap as variables.
        zipped: the same for `ys[i]`, for each list argument `ys` that is as long as another. In a
            body, those are as cheap as the item itself.
        aliases: types of annotations, each with the one that it stands for here.
        counted_apart: the items for which a primitive has counts of its own.
        depth: how deeply lists may nest.
        lags: how many bits the enumeration of a type stays behind, as little is built from it.
        sparse: whether to keep terms that are undefined on most examples, for inputs in several
            formats.
    """

    input: Type
    output: Type
    kinds: tuple[tuple[Type, tuple[str, ...]], ...] = ()
    tokens: tuple[Type, ...] = (INT,)
    items: tuple[Type, ...] = ()
    arguments: tuple[tuple[Term, Type], ...] = ()
    zipped: tuple[tuple[Term, Type], ...] = ()
    aliases: tuple[tuple[Type, Type], ...] = ()
    counted_apart: tuple[Type, ...] = ()
    depth: int = 2
    lags: tuple[tuple[Type, float], ...] = ()
    sparse: bool = False


class Constants:
    """The constants of one task. This base class has none.

    Attributes:
        signature: the types of the task.
        values: for each type, the constants that are enumerated.
    """

    def __init__(self, data: Dataset) -> None:
        self.signature = Signature(data.kinds.input.type, data.kinds.output.type)
        self.values: Mapping[Type, Sequence[Any]] = {}

    def chances(self, value: Any, type_: Type) -> dict[str, float]:
        """Returns the chance of a value under each kind of constant that can give it."""
        return {}


def natural_chance(number: int) -> float:
    """A distribution on 0, 1, 2, ... with a heavy tail. The sum telescopes to 1."""
    return 4 / ((number + 4) * (number + 5)) if 0 <= number < 2**64 else 0.0


def number_chance(number: int) -> float:
    """A distribution on all integers that favours small and round ones."""
    return (
        (1 - _ROUND - _NEGATIVE) * natural_chance(number)
        + _ROUND * natural_chance(number // 10 - 1) * (number % 10 == 0)
        + _NEGATIVE * natural_chance(-number - 1)
    )


def decimal_chance(text: str) -> float:
    """Favours round numbers: a short mantissa, and an exponent near 0."""
    sign, digits, exponent = Decimal(text).as_tuple()
    written = "".join(map(str, digits))
    mantissa = int(written.rstrip("0") or 0)
    power = abs(int(exponent) + len(written) - len(str(mantissa)))
    chance = _MANTISSAS.get(mantissa, 0) + 0.3 * natural_chance(mantissa)
    return chance * (0.1 if sign else 0.9) * (0.14 * 0.6 ** (power - 1) if power else 0.3)


def measured_chance(text: str) -> float:
    """Takes all digits alike. Each further one halves the chance, as does each power of ten."""
    number = Decimal(text).normalize()
    sign, digits, _ = number.as_tuple()
    size = 2.0 ** -abs(number.adjusted()) / 3
    return size * (0.1 if sign else 0.9) * 10 / 9 * 20.0 ** -len(digits)
