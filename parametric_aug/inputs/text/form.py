"""The examples as templates, in which each field belongs to a slot that can refill it."""

import itertools
import random
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from parametric_aug.inputs.text import slots
from parametric_aug.inputs.text.fields import (
    MAILBOX,
    PHRASE,
    Field,
    Kind,
    Privacy,
    calendar_of,
    split_cell,
)
from parametric_aug.inputs.text.slots import Categories, Slot
from parametric_aug.inputs.text.words import WordMaker

MAX_TEMPLATES, RETRIES = 500, 500
"""The most examples that are read, and the failed draws in a row after which drawing ends."""


class Role(NamedTuple):
    """Names a slot. Two fields play one role if the same punctuation stands around them.

    Attributes:
        column: the index of the cell.
        kind: what the field holds.
        context: the punctuation on each side, or for a moment which parts it has.
        count: how many fields before it in the cell have the same kind and context.
    """

    column: int
    kind: Kind
    context: Hashable
    count: int  # type: ignore[assignment]


Values: TypeAlias = dict[Role, Field]


class Template(NamedTuple):
    """One example.

    Attributes:
        cells: for each column, its punctuation and roles in order.
        values: its own field in each role.
    """

    cells: tuple[tuple[str | Role, ...], ...]
    values: Values

    def written(self, values: Mapping[Role, Field]) -> list[str]:
        """Returns the cells, with other values in the roles."""
        return [
            "".join(p if isinstance(p, str) else values[p].text for p in cell)
            for cell in self.cells
        ]


def _with_roles(column: int, pieces: Sequence[Field]) -> list[tuple[Role, Field]]:
    counts, found = Counter[Hashable](), []
    for before, field, after in zip(pieces[::2], pieces[1::2], pieces[2::2], strict=False):
        context: Hashable = field.parts
        if field.kind not in (Kind.MOMENT, Kind.ADDRESS):
            is_first, is_last = before is pieces[0], after is pieces[-1]
            context = (before.text, after.text, is_first, is_last)
        found.append((Role(column, field.kind, context, counts[field.kind, context]), field))
        counts[field.kind, context] += 1
    return found


def _template(cells: Sequence[Sequence[Field]]) -> Template:
    layouts, values = [], Values()
    for column, pieces in enumerate(cells):
        roles, layout = _with_roles(column, pieces), list[str | Role](p.text for p in pieces)
        layout[1::2] = [role for role, _ in roles]
        layouts.append(tuple(layout))
        values.update(roles)
    return Template(tuple(layouts), values)


def _closed_phrases(cells: Sequence[str]) -> set[str]:
    """Returns the names of several words that are categories, such as `New York` among towns.

    The phrases at one place in the cells must be a closed set. Single words alone need no help.
    """
    phrases, found = set[str](), [PHRASE.findall(cell) for cell in cells]
    for place in zip(*found, strict=True) if len(set(map(len, found))) == 1 else ():
        if min(Counter(place).values()) >= slots.CROWD:
            phrases.update(phrase for phrase in place if not phrase.isalpha())
    return phrases


def _with_fixed_words(templates: Sequence[Template]) -> list[Template]:
    """Turns the words of a message, such as `logged in`, into punctuation of its layout.

    Otherwise they would share a role with whatever another message has in their place. A column
    has such messages only if each of its layouts has fixed words in a crowd of examples.
    """
    words: dict[tuple, list[Field]] = defaultdict(list)
    for cells, values in templates:
        for role, field in values.items():
            if (
                field.kind is Kind.WORD
                and field.text.islower()
                and field.privacy < Privacy.PERSONAL
            ):
                words[cells[role.column], role].append(field)
    fixed = {key for key, same in words.items() if len(same) >= slots.CROWD and len(set(same)) == 1}
    messages = {layout for layout, _ in fixed}
    columns = zip(*(template.cells for template in templates), strict=True)
    of_messages = [messages.issuperset(layouts) for layouts in columns]
    fixed = {(layout, role) for layout, role in fixed if of_messages[role.column]}
    changed = []
    for cells, values in templates:
        texts = {
            role: field.text
            for role, field in values.items()
            if (cells[role.column], role) in fixed
        }
        layouts = tuple(
            tuple(texts.get(p, p) if isinstance(p, Role) else p for p in cell) for cell in cells
        )
        changed.append(Template(layouts, {r: f for r, f in values.items() if r not in texts}))
    return changed


class Form:
    """Some rows of text as templates and slots.

    Args:
        examples: rows of text, each a sequence of cells.
        alphabet: the characters that made-up words may hold.
        outputs: other text of the examples, which may show that a word is part of an address.
        are_parts: whether the rows are parts of distinct examples, so that each repeat counts.

    Attributes:
        rows: the distinct examples, or a sample of them.
        templates: one for each of those.
        fields: the examples' fields in each role.
        slots: what draws new values for each role.
    """

    def __init__(
        self,
        examples: Iterable[Sequence[str]],
        alphabet: Collection[str],
        outputs: Sequence[str] = (),
        are_parts: bool = False,
    ) -> None:
        rows = list(map(tuple, examples))
        distinct = sorted(rows if are_parts else set(rows))
        self.rows = random.Random(0).sample(distinct, min(len(distinct), MAX_TEMPLATES))
        columns = list(zip(*self.rows, strict=True))
        calendars, phrases = list(map(calendar_of, columns)), list(map(_closed_phrases, columns))
        split = (list(map(split_cell, row, calendars, phrases)) for row in self.rows)
        self.templates = _with_fixed_words(list(map(_template, split)))
        texts = [*itertools.chain(*self.rows), *outputs[:MAX_TEMPLATES]]
        self._mailboxes = " ".join(
            m for text in texts if "@" in text for m in MAILBOX.findall(text)
        ).casefold()
        self.fields: dict[Role, list[Field]] = defaultdict(list)
        for template in self.templates:
            for role, field in template.values.items():
                self.fields[role].append(field)
        words = [f.text for r, fields in self.fields.items() if r.kind is Kind.WORD for f in fields]
        maker = WordMaker(words, alphabet)
        self.slots = {
            role: self._slot(role.kind, fields, maker) for role, fields in self.fields.items()
        }

    def _are_in_addresses(self, fields: Sequence[Field]) -> bool:
        """Whether most values are part of an e-mail address, which shows that they are names."""
        last_words = {field.text.casefold().split()[-1] for field in fields}
        named = sum(len(word) > 2 and word in self._mailboxes for word in last_words)
        return 2 * named > len(last_words)

    def _slot(self, kind: Kind, fields: Sequence[Field], maker: WordMaker) -> Slot:
        if kind is Kind.MOMENT:
            return slots.Moments(fields)
        amounts = {field.amount for field in fields}
        # Numbers that fill most of their range, such as quantities from 1 to 5, are that range.
        is_range = kind is Kind.NUMBER and 1 <= max(amounts) - min(amounts) < 2 * len(amounts)
        may_keep = not is_range and not self._are_in_addresses(fields)
        if may_keep and (kept := slots.categories(fields, len(self.templates))):
            return Categories(kept)
        if kind is Kind.WORD:
            return slots.Words(fields, maker)
        if kind is Kind.NUMBER:
            return slots.Numbers(fields)
        return slots.Codes(fields) if kind is Kind.CODE else slots.Addresses(fields)

    def is_private(self, role: Role) -> bool:
        """Whether a role's values could name someone, and are no closed set."""
        is_closed = isinstance(self.slots[role], Categories)
        return not is_closed and any(field.privacy for field in self.fields[role])

    def refilled(self, rng: random.Random, template: Template) -> Values | None:
        """Returns a new value for each role of a template, each drawn on its own."""
        values = {}
        for role, like in template.values.items():
            if (field := self.slots[role].draw(rng, like)) is None:
                return None
            values[role] = field
        return values
