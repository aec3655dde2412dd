"""What a stage is, and the table that lists them all."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

import numpy as np

from parametric_aug.theory.core.codec import NUMBER_LIMIT, ORDER_LIMIT
from parametric_aug.theory.stages.lists import LARGEST, Lists

_Function = TypeVar("_Function", bound=Callable[..., Lists])
_LIMITS = {"tokens": LARGEST, "order": ORDER_LIMIT, "numbers": NUMBER_LIMIT}


@dataclass(frozen=True)
class Stage:
    """A pure function from padded lists to padded lists.

    Attributes:
        name: names it in a saved theory.
        function: takes `Lists`, then its argument if it has one, and returns `Lists`.
        phrase: the result in words, with `{0}` for the list and `{1}` for the argument.
        bits: its price. Without one, the search does not try it, and only heads use it.
        argument: what else it takes. A "place", "token" or "number" is a constant or a summary of
            the input, given as `int32[rows, 1]`. A "list" is another view, given as `Lists`.
        needs: whether it works on any "tokens", needs their "order", or needs "numbers".
        computes: whether its result holds new values, where other stages only move items.
        feature: if it gives one value for each item, the price of that value as a feature that
            heads may test, sort by or compute with.
        on_summaries: whether the search also tries it on one-item summaries.
        grows: whether the result's length depends on the data. It is then given `width`.
    """

    name: str
    function: Callable[..., Lists]
    phrase: str
    bits: float | None = None
    argument: Literal["place", "token", "number", "list"] | None = None
    needs: Literal["tokens", "order", "numbers"] = "tokens"
    computes: bool = False
    feature: float | None = None
    on_summaries: bool = False
    grows: bool = False

    @property
    def limit(self) -> int:
        """The stage is undefined on a code of this size or more. See `Codec`."""
        return _LIMITS[self.needs]

    def __call__(self, *operands: Lists, width: int = 1) -> tuple[Lists, Any]:
        """Returns the result with clean padding, and `bool[rows]` for where it is defined."""
        options = {"width": width} if self.grows else {}
        xp = operands[0].xp
        if self.argument in ("place", "token", "number"):
            x, summary = operands
            items, length = self.function(x, summary.items[:, :1], **options)
            length = xp.where(summary.length > 0, length, 0)  # An empty list has no first item.
        else:
            items, length = self.function(*operands, **options)
        result = Lists(xp.asarray(items, dtype=np.int32), xp.asarray(length, dtype=np.int32))
        result = Lists(result.items * result.mask, result.length)
        defined = result.length <= result.width
        if self.needs == "numbers":
            too_large = (result.items >= NUMBER_LIMIT) | (result.items <= -NUMBER_LIMIT)
            defined = defined & ~too_large.any(axis=1)
        return result, defined


STAGES: dict[str, Stage] = {}
"""Every stage by name. The search tries those that have a price."""


def stage(
    phrase: str, bits: float | None = None, *, name: str | None = None, **traits: Any
) -> Callable[[_Function], _Function]:
    """Returns a decorator that adds a function to `STAGES`, under its own name by default.

    Args:
        phrase: the result in words, with `{0}` for the list and `{1}` for the argument.
        bits: its price. Reversing costs 3, and a rare stage about 8.
        name: names it in a saved theory.
        **traits: the other attributes of `Stage`.

    >>> @stage("{0} with its ends exchanged", bits=8)
    ... def exchange_ends(x):
    ...     at_end = (x.places == 0) | (x.places == x.size - 1)
    ...     return x.mapped(x.at(x.xp.where(at_end, x.size - 1 - x.places, x.places)))
    >>> STAGES.pop("exchange_ends")(Lists.of([[1, 2, 3, 4]]))[0].items.tolist()
    [[4, 2, 3, 1]]
    """

    def add(function: _Function) -> _Function:
        key = name or function.__name__
        if key in STAGES and STAGES[key].function.__module__ != function.__module__:
            raise ValueError(f"there is already a stage named {key!r}")
        STAGES[key] = Stage(key, function, phrase, bits, **traits)
        return function

    return add
