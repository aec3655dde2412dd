"""The names of months and days in other languages than English, from Babel."""

import functools
import re
from collections.abc import Sequence
from datetime import date

from parametric_aug.strings.dates import MONTHS

LANGUAGES = (
    *("fr", "de", "es", "it", "pt", "nl", "sv", "da", "nb", "fi", "pl", "cs", "ro", "hu", "tr"),
    *("ru", "uk", "el", "id", "ca"),
)

NAME_STYLES = ("MMMM", "LLLL", "MMM", "EEEE", "EEE")
"""A month's name in a date, by itself and in short, and a weekday's in full and in short."""

_WORD = re.compile(r"[^\W\d_]{3,}")
_OTHER_WORD = re.compile(r"(?<![^\W\d_])(?![ap]m\b)[^\W\d_]+ ?", re.IGNORECASE)
_BEFORE_A_YEAR = re.compile(r"([^\W\d_]{3,})\W{1,2}(?:del? )?\d{4}\b")


@functools.cache
def _months(language: str) -> dict[str, str]:
    """Returns the English for each long and short name of a month, in any grammatical case."""
    import babel.dates  # Imported here, as most text holds no such date.

    return {
        name.lower().removeprefix("de ").removeprefix("d\u2019").rstrip("."): MONTHS[number - 1]
        for width in ("abbreviated", "wide")
        for context in ("format", "stand-alone")
        for number, name in babel.dates.get_month_names(width, context, language).items()
    }


def foreign_name(day: date, style: str, language: str) -> str:
    """Returns the name of a date's month or weekday, in one of `NAME_STYLES`.

    >>> [foreign_name(date(2021, 5, 3), style, "pl") for style in ("MMMM", "LLLL", "EEEE")]
    ['maja', 'maj', 'poniedziałek']
    """
    import babel.dates

    return babel.dates.format_date(day, style, language)


def in_english(text: str, language: str) -> str:
    """Returns some text with its last month in English, and no other word but AM or PM.

    The last is taken since a short weekday, which comes first, may be spelled like a month.

    >>> in_english("mar, 14 de enero de 2019", "es").split()
    [',', '14', 'January', '2019']
    """
    months = _months(language)
    *_, last = (word for word in _WORD.finditer(text) if word[0].lower() in months)
    parts = text[: last.start()], text[last.end() :]
    before, after = (_OTHER_WORD.sub("", part) for part in parts)
    return f"{before}{months[last[0].lower()]}{after}"


def languages_in(texts: Sequence[str]) -> list[str]:
    """Returns the languages that name the most months in some texts, if more than English does."""
    words = [found.lower() for text in texts for found in _BEFORE_A_YEAR.findall(text)]
    english = {name.lower()[:size] for name in MONTHS for size in (3, 4, None)}
    known = sum(word in english for word in words)
    if 3 * len(words) < len(texts) or known == len(words):
        return []
    counts = {code: sum(word in _months(code) for word in words) for code in LANGUAGES}
    return [code for code, count in counts.items() if count == max(counts.values()) > known]
