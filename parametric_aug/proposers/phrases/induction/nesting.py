"""Finds the brackets in outputs, and the phrases that they enclose."""

import itertools
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from parametric_aug.inputs.brackets import bracket_spans
from parametric_aug.proposers.phrases.rules import Item, Template, slot_of

Nest: TypeAlias = tuple["Item | Group", ...]
"""An output in which some runs of items have been grouped."""

NEARLY_ALWAYS, SOMETIMES = 0.9, 0.05
"""Shares of the templates. Wrong labels keep them from 1 and 0."""

_COMMONEST, _RARELY = 40, 0.01
"""How many tokens are tried as pairs of brackets, and the least share of templates with each."""

_SAMPLE = 1000
"""How many templates are read."""


class Group(NamedTuple):
    """A run of items that may be a phrase. The second field tells it from a slot."""

    items: Nest
    kind: str = "group"


class Nesting(NamedTuple):
    """A notation of nested terms.

    Attributes:
        closers: the closing bracket for each opening one.
        head: where a phrase's head stands: -1 as in `f ( x )`, 1 as in `( x ) f`, or 0 inside.
    """

    closers: Mapping[Item, Item]
    head: int

    def grouped(self, nest: Nest) -> Nest | None:
        """Returns an output with each phrase as a group, or `None` if a bracket is unmatched."""
        if self.head > 0 and len(set(self.closers.values())) == len(self.closers):
            mirrored = Nesting({close: start for start, close in self.closers.items()}, -1)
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
                has_head = self.head < 0 and outside and outside[-1] not in self.closers
                head: Nest = (outside.pop(),) if has_head else ()
                # In `f ( x ) ( y )`, both are arguments of `f`.
                if (
                    head
                    and isinstance(head[0], Group)
                    and head[0].items[-1] in self.closers.values()
                ):
                    head = head[0].items
                outside.append(Group((*head, *inside, item)))
            else:
                stack[-1].append(item)
        return tuple(stack[0]) if len(stack) == 1 else None


def _reversed(nest: Nest) -> Nest:
    return tuple(Group(_reversed(i.items)) if isinstance(i, Group) else i for i in nest[::-1])


def _candidates(templates: Sequence[Template]) -> Iterator[dict[Item, Item]]:
    """Yields pairs of tokens that are in the same outputs, and sets of openers with one closer."""
    counts = Counter(item for t in templates for item in dict.fromkeys(t) if slot_of(item) is None)
    least = max(_RARELY * len(templates), 2)
    common = [token for token, count in counts.most_common(_COMMONEST) if count >= least]
    for start, close in itertools.permutations(common, 2):
        if min(counts[start], counts[close]) >= NEARLY_ALWAYS * max(counts[start], counts[close]):
            yield {start: close}
    # Counts cannot tell `f(` and `g(` from the tokens that come with them, but spelling can.
    for start, close in "()", "[]", "{}":
        yield {token: close for token in counts if start in str(token) and close not in str(token)}


def _width(closers: Mapping[Item, Item], templates: Sequence[Template]) -> int:
    """Returns how many items some brackets enclose in all, or 0 if they do not match."""
    marks = {*closers, *closers.values()}
    found = [
        bracket_spans(template, closers) for template in templates if not marks.isdisjoint(template)
    ]
    matched = [spans for spans in found if spans is not None]
    lengths = Counter(last - first for spans in matched for first, last in spans)
    # Tokens at a fixed distance, as in `nmod . in =`, are only parts of one rule.
    if len(matched) < NEARLY_ALWAYS * len(found) or len(lengths) < 2:
        return 0
    return sum(length * count for length, count in lengths.items())


def find_nesting(templates: Sequence[Template]) -> Nesting:
    """Returns the tokens that nearly always match. Those that enclose the most are taken first."""
    templates = templates[:: 1 + len(templates) // _SAMPLE]
    widths = (
        [(_width(pairs, templates), pairs) for pairs in _candidates(templates)] if templates else []
    )
    closers: dict[Item, Item] = {}
    for width, pairs in sorted(widths, key=lambda entry: (-entry[0], len(entry[1]))):
        is_free = {*pairs, *pairs.values()}.isdisjoint([*closers, *closers.values()])
        having = [template for template in templates if not pairs.keys().isdisjoint(template)]
        closers |= pairs if width and is_free and _width(closers | pairs, having) else {}
    least = SOMETIMES * len(templates)
    opens_first = sum(template[0] in closers for template in templates) > least
    closes_last = sum(template[-1] in closers.values() for template in templates) > least
    return Nesting(closers, opens_first - closes_last)
