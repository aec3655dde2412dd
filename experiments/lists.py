"""One list of tokens, as users write it: an array, `[1, 2]` as text, or `1 2`."""

import ast
import re
from typing import Any

from parametric_aug.examples import Token, Tokens

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_INTEGER = re.compile(r"0|-?[1-9][0-9]*")
_OTHER_NUMBER = re.compile(r"[\W\d]*\d[\W\d]*(?:[eE][-+]?\d+)?")
_ITEM = rf"""{_QUOTED}|[^\s,'"\[\]()]+"""
_ITEMS = re.compile(rf"\s*(?:(?>{_ITEM})(?:\s*,\s*|\s+|$))*+")


def _token(text: str) -> Token:
    if _INTEGER.fullmatch(text):
        return int(text)
    # Digits with a leading zero are a word, so that they come back as they went in.
    if _OTHER_NUMBER.fullmatch(text) and not text.isdigit():
        raise ValueError(f"{text!r} is neither an integer nor a word")
    return text


def _from_text(text: str) -> Tokens:
    if text.startswith("[") or re.fullmatch(r"\(([^()]*,[^()]*)?\)", text):
        inner = text[1:-1]
        items = re.findall(_ITEM, inner)
        if text[0] + text[-1] not in ("[]", "()") or not _ITEMS.fullmatch(inner):
            raise ValueError(f"{text[:60]!r} is not a flat list; a list with commas needs quotes")
        if "..." in items:
            raise ValueError(f"{text[:60]!r} was cut short when it was printed")
        return tuple(ast.literal_eval(item) if item[0] in "'\"" else _token(item) for item in items)
    by_commas = [part.split() for part in text.split(",")]
    if all(len(words) == 1 for words in by_commas):
        return tuple(_token(words[0]) for words in by_commas)
    return tuple(map(_token, text.split()))


def parse_list(value: Any) -> Tokens:
    """Returns the tokens of a JSON value or a table's cell, or raises `ValueError`."""
    if isinstance(value, str):
        try:
            return _from_text(value.strip())
        except SyntaxError as error:
            raise ValueError(f"{value[:60]!r} has a badly quoted word") from error
    tokens = value if isinstance(value, list) else [value]
    for token in tokens:
        if isinstance(token, bool) or not isinstance(token, int | str):
            raise ValueError(f"{str(token)[:60]} is neither an integer nor a word")
    return tuple(tokens)
