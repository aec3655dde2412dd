"""All the inputs of a file, or all its outputs: how they split into tokens and join again.

One cell cannot show whether `a, b` is a list or a sentence, or whether `None` is a word. The other
cells of its column can.
"""

import contextlib
import json
import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from experiments.io.reading import lists
from experiments.io.reading.lists import AS_WORDS, MISSING, MISSING_AMONG_NUMBERS, Tokens
from experiments.io.reading.rows import TEXT_MODE, VALUES_MODE

TOKEN_KINDS = ("words", "characters", TEXT_MODE, VALUES_MODE)

_NUMBER = re.compile(r"-?\d+|-?[1-9]\d{0,2}(?:,\d{3})+")
_HUNDREDS = re.compile(r"-?\d{3},")
_SPACED_BRACKETS = re.compile(r"[(\[] (?:[^'\"]* )?[)\]]|\[[A-Z]+\]")


def _items(text: str) -> list[str]:
    return text.replace(",", " ").split()


def _has_words(text: str) -> bool:
    return any(lists.LETTER.search(i) and i not in MISSING_AMONG_NUMBERS for i in _items(text))


def _as_text(value: Any) -> str:
    if isinstance(value, list | dict):
        raise ValueError(f"{str(value)[:60]} is not text; leave out --tokens={TEXT_MODE}")
    return value if isinstance(value, str) else "" if value is None else json.dumps(value)


class Column:
    """One side of a file's examples.

    Args:
        values: its cells, as text or JSON values.
        tokens: one of `TOKEN_KINDS`, or None to take text for lists where it looks like them.
    """

    def __init__(self, values: Sequence[Any], tokens: str | None) -> None:
        self._values, self.tokens = values, tokens

    @cached_property
    def holds_strings(self) -> bool:
        """Whether every cell that has a value is one string."""
        return all(isinstance(value, str | None) for value in self._values)

    @cached_property
    def _texts(self) -> list[str]:
        return [value.strip() for value in self._values if isinstance(value, str)]

    @cached_property
    def _worded(self) -> list[str]:
        """The cells that hold words and are not printed lists."""
        return [text for text in self._texts if not lists.is_printed(text) and _has_words(text)]

    @cached_property
    def _commas_are_text(self) -> bool:
        return any(
            " , " in text or ("," in text and not lists.is_comma_list(text))
            for text in self._worded
        )

    @cached_property
    def _brackets_are_text(self) -> bool:
        return any(re.search(r"(?:^| )(?:[()\[\]]|\[[A-Z]+\])(?: |$)", t) for t in self._worded)

    @cached_property
    def _spaces_separate(self) -> bool:
        return any("," not in text and len(text.split()) > 1 for text in self._worded)

    @cached_property
    def _markers(self) -> frozenset[str]:
        """The words that mean a missing value here. One that a sentence uses is just a word."""
        markers = MISSING if self._worded else MISSING_AMONG_NUMBERS
        return markers.difference(*map(_items, self._worded))

    @cached_property
    def _holds_floats(self) -> bool:
        return any(re.fullmatch(r"-?\d+\.0", text) for text in self._texts)

    @cached_property
    def _holds_thousands(self) -> bool:
        """Whether each cell may be one number, and not all are lists of three-digit numbers."""
        texts = list(filter(None, self._texts))
        return all(map(_NUMBER.fullmatch, texts)) and not all(map(_HUNDREDS.match, texts))

    @cached_property
    def booleans(self) -> bool:
        """Whether it holds JSON's `true` or `false`, which are the tokens "True" and "False"."""
        return any(isinstance(item, bool) for item in self._json_items)

    @cached_property
    def spells_booleans(self) -> bool:
        """Whether it holds the JSON strings "True" or "False"."""
        return any(item in ("True", "False") for item in self._json_items)

    @cached_property
    def strings(self) -> list[str]:
        """Its cells that are strings, and the strings in those that are arrays."""
        return [item for item in self._json_items if isinstance(item, str)]

    @cached_property
    def _json_items(self) -> list[Any]:
        return [i for value in self._values for i in (value if type(value) is list else [value])]

    def split(self, value: Any, other: "Column") -> Any:
        """Returns a cell's tokens, or raises `ValueError`. `other` is the file's other side."""
        if self.tokens == TEXT_MODE:
            return tuple(map(_as_text, value)) if isinstance(value, list) else _as_text(value)
        if self.tokens == "characters" and type(value) in (str, int):
            return tuple(str(value))
        if not isinstance(value, str):
            return lists.parse_list(value)
        if self.tokens == "words":
            return tuple(map(lists.word_or_integer, value.split()))
        text = value.strip()
        if lists.is_printed(text):
            if _SPACED_BRACKETS.fullmatch(text) and self._brackets_are_text:
                return lists.parse_words(text)
            return lists.parse_list(text)
        if missing := (self._markers & other._markers).intersection(_items(text)):
            raise ValueError(
                f"{min(missing)} is a missing value; fill it in or remove the example, "
                f"or {AS_WORDS}"
            )
        if not text and self._holds_floats:
            raise ValueError(
                "an empty cell among floats is how pandas writes a missing value; fill it in, "
                "remove the example, or write [] for the empty list"
            )
        if "," in text and self._holds_thousands:
            raise ValueError(
                f"{text[:60]!r} may be a list or one number; write a number without commas, "
                "and put a list in [ ]"
            )
        if "," in text and self._commas_are_text:
            return lists.parse_words(text)
        if ", " in text and _has_words(text) and (self._spaces_separate or other._commas_are_text):
            raise ValueError(
                f"{text[:60]!r} may be a list or a sentence; put a list in [ ], or {AS_WORDS}"
            )
        return lists.parse_list(text)

    def json_value(self, tokens: Tokens | str) -> Any:
        """Returns tokens as a JSON array, with booleans if the file had them. Text stays text."""
        if isinstance(tokens, str):
            return tokens
        truth: dict[Any, bool] = {"True": True, "False": False}
        return [truth.get(token, token) for token in tokens] if self.booleans else list(tokens)

    @cached_property
    def _model(self) -> Any:
        """The cell that new ones imitate: the longest shows best what separates tokens."""
        return max(self._values, key=lambda value: (type(value) is list, len(str(value))))

    def join(self, tokens: Tokens) -> Any:
        """Returns tokens as a cell that is written like the others."""
        if self.tokens == TEXT_MODE:
            return tokens if isinstance(tokens, str) else list(tokens)
        model = self._model
        if self.tokens == "characters" and not isinstance(model, list):
            return "".join(map(str, tokens))
        if not isinstance(model, str):
            array = self.json_value(tokens)
            return array[0] if len(array) == 1 and not isinstance(model, list) else array
        if self.tokens == "words":
            return " ".join(map(str, tokens))
        model = model.strip()
        if lists.is_printed(model):
            if model.startswith("("):
                return repr(tuple(tokens))
            return f"[{(', ' if ',' in model else ' ').join(map(repr, tokens))}]"
        separator = " "
        if lists.is_comma_list(model) and not self._commas_are_text:
            separator = ", " if ", " in model else ","
        text = separator.join(map(str, tokens))
        with contextlib.suppress(ValueError):
            if text and self.split(text, self) == tuple(tokens):
                return text
        return repr(list(tokens))  # Any tokens can be read back from this.
