"""Numbers whose digits are grouped in other ways than `1,234` and `1.234`. Babel reads them."""

import re
from collections.abc import Sequence
from decimal import Decimal

GROUP_MARK = re.compile(r"(?<=\d)[ \u00a0\u202f'\u2019](?=\d{3}(?!\d))")
"""A space or an apostrophe between thousands."""

LOCALES = {
    "fr": r"\d[ \u00a0\u202f]\d{3}(?!\d)",
    "de_CH": r"\d['\u2019]\d{3}(?!\d)",
    "en_IN": r"\d,\d\d,\d{3}(?!\d)",
}
"""Each locale, with what shows it in a text: `1 234,5`, `1'234.5` and `1,23,456.7`."""

_NUMBER = re.compile(r"(?:(?<![\w.])[-\u2212])?\d+(?:[.,]\d+)*")


def read_foreign_number(text: str, locale: str) -> Decimal:
    """Returns the one number in some text. It raises `ValueError` if its groups are irregular.

    >>> read_foreign_number("1 234,50 €", "fr"), read_foreign_number("Rs 12,34,567", "en_IN")
    (Decimal('1234.50'), Decimal('1234567'))
    """
    import babel.numbers  # Imported here, as most text holds no such number.

    # People type several kinds of space and of apostrophe, where a locale has one.
    (number,) = _NUMBER.findall(GROUP_MARK.sub("", text))
    return babel.numbers.parse_decimal(number.replace("\u2212", "-"), locale, strict=True)


def locales_in(texts: Sequence[str]) -> list[str]:
    """Returns the locales whose grouping some of the texts show."""
    return [code for code, sign in LOCALES.items() if any(re.search(sign, t) for t in texts)]
