"""Cuts a cell into fields and the punctuation between them."""

import enum
import re
from collections.abc import Collection, Iterator, Sequence
from datetime import datetime, timedelta
from decimal import Decimal
from typing import NamedTuple

from parametric_aug.inputs.text.moments import Calendar
from parametric_aug.strings.patterns import stand_ins


class Kind(enum.Enum):
    """What a field holds. A code mixes letters and digits, and an address is one of IPv4."""

    PUNCTUATION = enum.auto()
    WORD = enum.auto()
    NUMBER = enum.auto()
    CODE = enum.auto()
    ADDRESS = enum.auto()
    MOMENT = enum.auto()


class Privacy(enum.IntEnum):
    """How likely a field is to name someone, by its look."""

    COMMON = 0
    """A short number, or up to three letters in one case, as a unit or a file's ending has."""

    NAME_LIKE = 1
    """Any other word, a code, a long number or an address."""

    PERSONAL = 2
    """What stands before the @ of an e-mail address, and the end of a phone or account number."""


class Field(NamedTuple):
    """One piece of a cell.

    Attributes:
        kind: what it holds.
        text: the piece as it is written.
        amount: the value of a number, or the seconds of a moment since `EPOCH`.
        layout: how a moment is written.
        parts: which parts of a date a moment has.
        privacy: how likely it is to name someone.
    """

    kind: Kind
    text: str
    amount: Decimal = Decimal(0)
    layout: str = ""
    parts: str = ""
    privacy: Privacy = Privacy.COMMON


EPOCH = datetime(1600, 1, 3)
"""A Monday, so that whole days since then give the day of the week."""

_OCTET = r"(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)"
IPV4 = re.compile(rf"(?<![\d.]){_OCTET}(?:\.{_OCTET}){{3}}(?!\.?\d)", re.ASCII)
_HEX = "[0-9a-fA-F]"
_HEX_GROUPS = re.compile(
    rf"(?<![\w:])(?:{_HEX}{{1,4}}(?::{_HEX}{{1,4}}){{5,7}}|{_HEX}{{2}}(?:-{_HEX}{{2}}){{5}}"
    rf"|(?:{_HEX}{{1,4}}:)+(?::{_HEX}{{1,4}})+|{_HEX}{{8}}(?:-{_HEX}{{4}}){{3}}-{_HEX}{{12}})(?![\w:])"
)
"""Addresses of IPv6 and of network cards, and UUIDs."""

# These run on `stand_ins`, where Ä and ä stand for the letters past ASCII.
_PIECE = re.compile(
    r"(?P<CODE>(?<![A-Za-zÄä\d])(?=[A-Za-z\d]{5})(?:[A-Za-z]+\d+[A-Za-z]|\d+[A-Za-z]+\d+[A-Za-z])[A-Za-z\d]*)"
    r"|(?P<NUMBER>(?:(?<![^\s(=])-(?=\d))?"
    r"(?:(?<![\d,.])[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?(?![,.]?\d)|(?<!\d\.)\d+\.\d+(?!\.?\d)|\d+))"
    "|(?P<WORD>[A-ZÄ]?\u0301*[a-zä][a-zä\u0301]*|(?:[A-ZÄ]\u0301*(?![a-zä\u0301]))+|\u0660+)",
    re.ASCII,
)
PHRASE = re.compile(r"[^\W\d_]+(?:[ '-][^\W\d_]+)*")
"""Words with nothing but spaces, hyphens or apostrophes between them."""

MAILBOX = re.compile(r"[\w.+'-]+(?=@)")
LONG_NUMBER = re.compile(r"\d(?:[-. ()]{0,2}\d){6,}|\d{5,}")
"""Digits enough for a phone, a card, an account or a postal code."""

PERSONAL_DIGITS = 7
"""With so many digits, a number may be one person's."""

_COMMON_LETTERS, _PERSONAL_END = 3, 4
_LONGEST_NUMBER = 28
"""`Decimal` computes with so many digits. A longer number is treated as a code."""


def seconds_of(value: datetime) -> Decimal:
    """Returns the `amount` of a moment."""
    return Decimal((value - EPOCH) // timedelta(seconds=1))


def _privacy(kind: Kind, piece: re.Match[str], text: str, cell: str) -> Privacy:
    def around(pattern: re.Pattern[str]) -> re.Match[str] | None:
        return next((m for m in pattern.finditer(cell) if m.start() < piece.end() <= m.end()), None)

    if "@" in cell and around(MAILBOX):
        return Privacy.PERSONAL
    if kind is Kind.WORD:
        is_short = len(text) <= _COMMON_LETTERS and (text.islower() or text.isupper())
        return Privacy.COMMON if is_short else Privacy.NAME_LIKE
    if not (number := around(LONG_NUMBER)):
        return Privacy.NAME_LIKE if kind is Kind.CODE else Privacy.COMMON
    is_long = sum(map(str.isdigit, number[0])) >= PERSONAL_DIGITS
    is_end = number.end() - piece.end() < _PERSONAL_END
    return Privacy.PERSONAL if is_long and is_end else Privacy.NAME_LIKE


def _spans(
    cell: str, calendar: Calendar, phrases: Collection[str]
) -> Iterator[tuple[int, int, Field]]:
    """Yields the fields. Each kind is hidden once it is found, so that no later one is in it."""
    left = cell

    def hide(start: int, end: int, field: Field) -> tuple[int, int, Field]:
        nonlocal left
        left = left[:start] + "\0" * (end - start) + left[end:]
        return start, end, field

    for kind, pattern in ((Kind.CODE, _HEX_GROUPS), (Kind.ADDRESS, IPV4)):
        for found in pattern.finditer(left):
            yield hide(*found.span(), Field(kind, found[0], privacy=Privacy.NAME_LIKE))
    for start, end, value, layout, parts in calendar.find(left):
        yield hide(
            start, end, Field(Kind.MOMENT, cell[start:end], seconds_of(value), layout, parts)
        )
    for found in PHRASE.finditer(left) if phrases else ():
        if found[0] in phrases:
            yield hide(*found.span(), Field(Kind.WORD, found[0], privacy=Privacy.NAME_LIKE))
    for found in _PIECE.finditer(stand_ins(left)):
        kind, text = Kind[str(found.lastgroup)], cell[slice(*found.span())]
        kind = Kind.CODE if kind is Kind.NUMBER and len(text) > _LONGEST_NUMBER else kind
        privacy = _privacy(kind, found, text, left)
        amount = Decimal(text.replace(",", "") if kind is Kind.NUMBER else 0)
        yield *found.span(), Field(kind, text, amount, privacy=privacy)


def calendar_of(cells: Sequence[str]) -> Calendar:
    """Returns the calendar of a column, without what only looks like a date inside an address."""
    return Calendar([IPV4.sub("\0", _HEX_GROUPS.sub("\0", cell)) for cell in cells])


def split_cell(cell: str, calendar: Calendar, phrases: Collection[str] = ()) -> list[Field]:
    """Returns punctuation, which may be empty, and then a field and punctuation by turns.

    Each of `phrases`, such as `New York`, is one field.

    >>> cell = "Ada paid 1,200.50 on 3 May 2021"
    >>> [field.text for field in split_cell(cell, calendar_of([cell]))[1::2]]
    ['Ada', 'paid', '1,200.50', 'on', '3 May 2021']
    """
    pieces, done = [], 0
    for start, end, field in sorted(_spans(cell, calendar, phrases), key=lambda span: span[0]):
        pieces += [Field(Kind.PUNCTUATION, cell[done:start]), field]
        done = end
    return [*pieces, Field(Kind.PUNCTUATION, cell[done:])]
