"""Plain Python for the common uses of the primitives on text, which exports then need no copy of.

A primitive takes any pattern in any script, and its source is long. With a literal delimiter it is
`str.split`, and with a class that `re` has too it is `re.findall`. The one difference is at a
delimiter that carries a combining mark, which the primitive passes over and `str.split` cuts at.
"""

from collections.abc import Callable
from typing import Any

from parametric_aug.strings.patterns import CLASS_NAME

_EXPRESSIONS = {
    "<digits>": r"r'\d+'",
    "<digit>": r"r'\d'",
    "<non-digits>": r"r'\D+'",
    "<word>": r"r'\S+'",
    "<spaces>": r"r'\s+'",
}


def _is_symbols(pattern: Any) -> bool:
    """Whether a pattern is literal and has no letter, as letters often carry marks."""
    is_literal = isinstance(pattern, str) and not CLASS_NAME.search(pattern)
    return is_literal and bool(pattern) and pattern.isascii() and not any(map(str.isalpha, pattern))


def by_pattern(literal: str | None, expression: str | None) -> Callable[..., str | None]:
    """Returns the `idiom` of a primitive whose second argument is a pattern.

    Args:
        literal: its notation for a literal pattern.
        expression: its notation for a class, with `{pattern}` for the regular expression.
    """

    def idiom(text: Any, pattern: Any, *others: Any) -> str | None:
        if expression and pattern in _EXPRESSIONS:
            return expression.replace("{pattern}", _EXPRESSIONS[pattern])
        return literal if _is_symbols(pattern) else None

    return idiom


def at_an_end(first: str, last: str) -> Callable[..., str | None]:
    """Returns the `idiom` of a primitive that cuts at the first or the last of some symbol."""

    def idiom(text: Any, pattern: Any, index: Any) -> str | None:
        return (
            {0: first, -1: last}.get(index) if _is_symbols(pattern) and len(pattern) == 1 else None
        )

    return idiom
