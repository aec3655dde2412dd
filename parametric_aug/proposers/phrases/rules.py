"""The parts of a synchronous grammar, whose rules write a phrase of input and of output together.

In `[0] was [1] by [2] -> [1] ( theme = [0] , agent = [2] )`, the right side is a `Meaning` with
three *slots*. Each takes a word or a phrase. The left side gives the slots' order in the input, and
the words in the *gaps* before, between and after them: none, `was`, `by` and none.

So a gap is a run of terminals. What linguists call a gap, the empty place from which a *filler* has
moved, is here a *hole*.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeAlias

from parametric_aug.examples import Token, Tokens

Item: TypeAlias = Token | tuple[int] | tuple[str]
"""A token, `(index,)` for a slot, or `(name,)` for a mark of ours that no user's token equals."""

Template: TypeAlias = tuple[Item, ...]
"""An output with slots. In that of a whole example, a slot's index is a position in the input."""

Wording: TypeAlias = tuple[Tokens, ...]
"""The words in each gap of a rule."""

_HOLE_MARK = ("hole",)


def slot_of(item: Item) -> int | None:
    """Returns the index of a slot, and `None` for any other item."""
    return item[0] if isinstance(item, tuple) and isinstance(item[0], int) else None


def filled(template: Template, tokens: Sequence[Token]) -> Tokens:
    """Returns the output of a whole example's template, given the token of each input word."""
    return tuple([tokens[item[0]] if isinstance(item, tuple) else item for item in template])  # type: ignore[call-overload]


def substituted(template: Template, parts: Sequence[Template]) -> Template:
    """Returns a template with one of the parts in each slot."""
    found: list[Item] = []
    for item in template:
        found += (item,) if (index := slot_of(item)) is None else parts[index]
    return tuple(found)


Move: TypeAlias = tuple[int, int, Template]
"""The slot of a filler, the slot of a phrase with a hole, and what is written in that hole, with a
slot for the filler. In `[the cake] that [Ann ate _]`, it is `(0, 1, PLAIN)`."""

PLAIN: Template = ((0,),)


class Meaning(NamedTuple):
    """The right side of a rule.

    Attributes:
        template: what it writes.
        moves: how its slots fill each other's holes.
        is_start: whether it is that of a whole input.
        variant: tells apart meanings that write the same, but are of different classes.
    """

    template: Template
    moves: tuple[Move, ...] = ()
    is_start: bool = False
    variant: tuple[int, ...] = ()

    def slots(self) -> list[int]:
        """Returns the slots that it writes, in order."""
        return [slot for slot in map(slot_of, self.template) if slot is not None]

    def head(self) -> int:
        """Returns the first of those, or the last in a notation such as `( x ) f`."""
        starts, ends = (slot_of(self.template[at]) is not None for at in (0, -1))
        return self.slots()[-1 if ends and not starts else 0]

    def is_filler(self, slot: int) -> bool:
        """Returns whether a slot's phrase fills a hole."""
        return any(slot == filler for filler, _, _ in self.moves)

    def is_filled(self, slot: int) -> bool:
        """Returns whether a slot's phrase has a hole that this rule fills."""
        return any(slot == holder for _, holder, _ in self.moves)


HOLE = Meaning((_HOLE_MARK,))
"""The place from which a phrase has moved. It has no words."""

START = Meaning(PLAIN, is_start=True)
"""Holds a whole input's phrase, so that a full stop belongs to no phrase that may be nested."""

LEAF = Meaning(PLAIN)
"""Makes a phrase of one word."""

FRONTED = Meaning(((1,),), ((0, 1, PLAIN),))
"""A phrase that is said first and written only in its hole, as in `[what] did [Ann eat _]`."""


class Rule(NamedTuple):
    """A meaning with the order of its slots in the input.

    `wording` is `None` in the rule that takes all the rare ones. Either way, it only names the
    rule: the weights say which words may stand in a gap.
    """

    meaning: Meaning
    order: tuple[int, ...]
    wording: Wording | None = None


class Phrase(NamedTuple):
    """A node of an example's tree.

    Attributes:
        meaning: what it writes.
        children: for each slot, a phrase or the position of a word.
        order: that of the slots in the input. It is empty until the tree has been aligned.
        wording: the words in the gaps, likewise.
        rule: the index of its rule in a grammar, once it has one.
    """

    meaning: Meaning
    children: tuple["Phrase | int", ...] = ()
    order: tuple[int, ...] = ()
    wording: Wording = ()
    rule: int = -1

    def walk(self) -> Iterator["Phrase"]:
        """Yields the phrases inside it, and then itself."""
        for child in self.children:
            if isinstance(child, Phrase):
                yield from child.walk()
        yield self

    def positions(self) -> list[int]:
        """Returns the positions of the words in its slots, and in theirs."""
        return [at for one in self.walk() for at in one.children if isinstance(at, int)]

    def positions_by_slot(self) -> list[list[int]]:
        """Returns those positions apart for each slot."""
        return [c.positions() if isinstance(c, Phrase) else [c] for c in self.children]

    def has_hole(self) -> bool:
        """Returns whether it holds a hole that nothing within it fills."""
        return self.meaning == HOLE or any(
            isinstance(child, Phrase) and not self.meaning.is_filled(slot) and child.has_hole()
            for slot, child in enumerate(self.children)
        )

    def template(self) -> Template:
        """Returns its output, with a slot for each word's token."""
        parts = [c.template() if isinstance(c, Phrase) else ((c,),) for c in self.children]
        for filler, slot, written in self.meaning.moves:
            copy = substituted(written, [parts[filler]])
            parts[slot] = tuple(i for j in parts[slot] for i in (copy if j == _HOLE_MARK else [j]))
        return substituted(self.meaning.template, parts)

    def said(self) -> list[Token | tuple[int]]:
        """Returns its input, with a slot for each word that has a token."""
        found: list[Token | tuple[int]] = [*self.wording[0]] if self.wording else []
        for slot, gap in zip(self.order, self.wording[1:], strict=True):
            child = self.children[slot]
            found += [*(child.said() if isinstance(child, Phrase) else [(child,)]), *gap]
        return found
