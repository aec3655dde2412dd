"""Primitives on text as versions 4 and 5 had them, for theories whose examples depend on that.

They took a character for a base and its marks, which cuts some letters of Indic scripts and Thai in
half. They read no `PM` after an unusual space, and knew few time zones.
"""

import re
from collections.abc import Sequence
from decimal import Decimal

from parametric_aug.domains.text import TEXT
from parametric_aug.domains.text.constants import Order, Pattern
from parametric_aug.strings.dates import Moment, read_with_clock
from parametric_aug.strings.patterns import bases_with_marks, spans
from parametric_aug.synthesis.primitives import Primitive, primitive
from parametric_aug.synthesis.terms import Term

_TIME = re.compile(
    r"(?:(?<=\d)T)?(?<!\d)(?P<hour>\d\d?)"
    r"(?:(?::|[.h](?=\d\d ?[ap]\.?m\b))(?P<minute>\d\d?)"
    r"(?::(?P<second>\d\d?)(?P<fraction>\.\d+)?)?(?!\d)|(?= ?[ap]\.?m\b))"
    r"(?: ?(?P<half>[ap])\.?m\b\.?)?"
    r"(?: ?(?:Z|UTC|GMT|[CEMP][DS]T)\b)?(?: ?[-+]\d\d:?[034][05](?![-/.\d]))?",
    re.IGNORECASE,
)


@primitive
def date_v5(text: str, order: Order) -> Moment:
    return Moment(read_with_clock(text, order, _TIME))


@primitive
def characters_v5(text: str) -> Sequence[str]:
    return bases_with_marks(text)


def _sliced(text: str, count: int, start: int | None, stop: int | None) -> str:
    if count < 1:
        raise ValueError("a count of characters starts at 1")
    return "".join(bases_with_marks(text)[start:stop])


@primitive
def left_v5(text: str, count: int) -> str:
    return _sliced(text, count, None, count)


@primitive
def right_v5(text: str, count: int) -> str:
    return _sliced(text, count, -count, None)


@primitive
def without_left_v5(text: str, count: int) -> str:
    return _sliced(text, count, count, None)


@primitive
def without_right_v5(text: str, count: int) -> str:
    return _sliced(text, count, None, -count)


@primitive
def pad_start_v5(text: str, width: int, fill: str) -> str:
    return fill * (width - len(bases_with_marks(text))) + text


@primitive
def pad_end_v5(text: str, width: int, fill: str) -> str:
    return text + fill * (width - len(bases_with_marks(text)))


@primitive
def length_of_v5(text: str) -> Decimal:
    return Decimal(len(bases_with_marks(text)))


@primitive
def position_of_v5(text: str, pattern: Pattern, index: int) -> Decimal:
    return Decimal(len(bases_with_marks(text[: spans(text, pattern)[index][0]])) + 1)


@primitive
def is_longer_v5(text: str, length: int) -> bool:
    return len(bases_with_marks(text)) > length


AS_IN_VERSION_5: dict[Primitive, Primitive] = {
    TEXT[name.removesuffix("_v5")]: member
    for name, member in list(globals().items())
    if isinstance(member, Primitive)
} | {TEXT["without_accents"]: TEXT["without_marks"]}


def as_in_version_5(term: Term) -> Term:
    """Returns the term with each primitive as it was."""
    if not term.primitive:
        return term
    member = AS_IN_VERSION_5.get(term.primitive, term.primitive)
    return Term(member, tuple(map(as_in_version_5, term.arguments)))
