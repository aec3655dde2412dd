"""The confidence beside a filled cell, by which a later fill tells a guess from a correction.

In a mark such as 0.9754821, the first three decimals are the confidence. The last four are check
digits of the answer, so an answer that the user has corrected no longer matches them. They are in
the table itself, and so survive a copy, a sort or a new name.
"""

import math
import zlib

_SCALE, _CHECK = 10**7, 10_000


def _check_digits(answer: str) -> int:
    """Returns up to four digits. The last is never 0, which a spreadsheet would drop."""
    first, last = divmod(zlib.crc32(answer.encode(errors="replace")) % 9000, 9)
    return 10 * first + last + 1


def marked(confidence: float, answer: str) -> float:
    """Returns the confidence to write beside an answer. One that is not known is written as 0.

    >>> 0.975 < marked(0.9758, "Borel, É.") < 0.976
    True
    """
    # Rounding down keeps an answer from passing a threshold that it misses.
    thousandths = min(int(1000 * confidence), 999) if confidence >= 0 else 0
    return (thousandths * _CHECK + _check_digits(answer)) / _SCALE


def number_in(text: str) -> float:
    """Returns the number in a cell, or NaN. A spreadsheet may have written 0.5 as 0,5 or 50%."""
    try:
        return float(text.removesuffix("%").replace(",", ".")) / (100 if text.endswith("%") else 1)
    except ValueError:
        return math.nan


def _decimals(number: float) -> int | None:
    """Returns the seven decimals of a number from 0 to below 1, or `None` if it has more."""
    scaled = number * _SCALE
    is_short = 0 <= scaled < _SCALE - 0.5 and abs(scaled - round(scaled)) < 1e-3
    return round(scaled) if is_short else None


def is_mark(number: float) -> bool:
    """Whether a number could be one that `marked` gave, perhaps rounded since."""
    return _decimals(number) is not None


def has_check_digits(number: float) -> bool:
    """Whether a number looks just like one that `marked` gave."""
    return bool((_decimals(number) or 0) % 10)


def matches(mark: float, answer: str) -> bool:
    """Whether a mark has the check digits of an answer."""
    return (_decimals(mark) or 0) % _CHECK == _check_digits(answer)
