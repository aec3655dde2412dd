"""Finds the brackets in outputs, and the phrases that they enclose."""

import itertools
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeAlias

from parametric_aug.proposers.phrases.rules import Item, Template, slot_of

Nest: TypeAlias = tuple["Item | Group", ...]
"""An output in which some runs of items have been grouped."""

_NEARLY_ALWAYS, _SOMETIMES = 0.9, 0.05
"""Shares of the templates. Wrong labels keep them from 1 and 0."""

_COMMONEST = 16
"""How many tokens are tried as brackets."""


class Group(NamedTuple):
    """A run of items that may be a phrase. The second field tells it from a slot."""

    items: Nest
    kind: str = "group"


def _spans(template: Template, closers: Mapping[Item, Item]) -> list[tuple[int, int]] | None:
    """Returns the places of each pair of brackets, or `None` if they do not match."""
    spans, opened, closing = [], [], set(closers.values())
    for at, item in enumerate(template):
        if item in closers:
            opened.append(at)
        elif item in closing:
            if not opened or closers[template[opened[-1]]] != item:
                return None
            spans.append((opened.pop(), at))
    return None if opened else spans


class Brackets(NamedTuple):
    """A notation of nested terms.

    Attributes:
        closers: the closing bracket for each opening one.
        head: where a phrase's head stands: -1 as in `f ( x )`, 1 as in `( x ) f`, or 0 inside.
    """

    closers: Mapping[Item, Item]
    head: int

    def grouped(self, nest: Nest) -> Nest | None:
        """Returns an output with each phrase as a group, or `None` if a bracket is unmatched."""
        if self.head > 0:
            mirrored = Brackets({close: start for start, close in self.closers.items()}, -1)
            found = mirrored.grouped(_reversed(nest))
            return found and _reversed(found)
        stack: list[list[Item | Group]] = [[]]
        for item in nest:
            if item in self.closers:
                stack.append([item])
            elif item in self.closers.values():
                if len(stack) == 1 or self.closers[stack[-1][0]] != item:  # type: ignore[index]
                    return None
                inside, outside = stack.pop(), stack[-1]
                has_head = self.head and outside and outside[-1] not in self.closers
                outside.append(Group((*([outside.pop()] if has_head else ()), *inside, item)))
            else:
                stack[-1].append(item)
        return tuple(stack[0]) if len(stack) == 1 else None


def _reversed(nest: Nest) -> Nest:
    return tuple(Group(_reversed(i.items)) if isinstance(i, Group) else i for i in nest[::-1])


def find_brackets(templates: Sequence[Template]) -> Brackets:
    """Returns the pairs of tokens that nearly always match. Those that enclose most go first."""
    counts = Counter(item for t in templates for item in dict.fromkeys(t) if slot_of(item) is None)
    common = [
        item for item, n in counts.most_common(_COMMONEST) if n >= _SOMETIMES * len(templates)
    ]
    widths = {}
    for start, close in itertools.permutations(common, 2):
        if min(counts[start], counts[close]) >= _NEARLY_ALWAYS * max(counts[start], counts[close]):
            found = [_spans(t, {start: close}) for t in templates if start in t or close in t]
            spans = [spans for spans in found if spans is not None]
            lengths = Counter(last - first for one in spans for first, last in one)
            # Tokens at a fixed distance, as in `nmod . in =`, are only parts of one rule.
            if len(spans) >= _NEARLY_ALWAYS * len(found) and len(lengths) > 1:
                widths[start, close] = sum(length * n for length, n in lengths.items())
    closers: dict[Item, Item] = {}
    for start, close in sorted(widths, key=lambda pair: -widths[pair]):
        if {start, close}.isdisjoint([*closers, *closers.values()]):
            having = [template for template in templates if start in template]
            matched = sum(_spans(t, closers | {start: close}) is not None for t in having)
            closers |= {start: close} if matched >= _NEARLY_ALWAYS * len(having) else {}
    least = _SOMETIMES * len(templates)
    opens_first = sum(template[0] in closers for template in templates) > least
    closes_last = sum(template[-1] in closers.values() for template in templates) > least
    return Brackets(closers, opens_first - closes_last)
