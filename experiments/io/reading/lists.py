"""One list of tokens, as people and programs write it: `1 2`, `[1, 2]` or `tensor([1., 2.])`."""

import ast
import functools
import re
import sys
from decimal import Decimal
from typing import Any

Tokens = tuple[int | str, ...]

MISSING = frozenset(
    ["None", "nan", "NaN", "NaT", "<NA>", "#N/A", "#VALUE!", "#REF!", "#NAME?", "#DIV/0!", "#NUM!"]
)
"""What Python, pandas and spreadsheets print where there is no value."""

MISSING_AMONG_NUMBERS = MISSING | {"NA", "N/A", "n/a", "null", "NULL", "inf", "-inf"}

LETTER = re.compile(r"(?<![\d.])[^\W\d_]")
"""Finds a letter, but not the e of 1.e+03."""

AS_WORDS = "give --tokens=words to keep text as it stands"

LONG_INTEGER = (
    f"an integer has over {sys.int_info.default_max_str_digits:,} digits, which is the limit"
)

_INTEGER = re.compile(r"0|-?[1-9][0-9]*")
_FLOAT = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]*(?:[eE][-+]?[0-9]{1,3})?|[eE][-+][0-9]{1,3})")
_OTHER_NUMBER = re.compile(r"\W*+\d[\W\d]*+(?:[eE][-+]?\d+)?")
_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_BARE = r"""[^\s,'"\[\]()]+"""
_ITEM = f"{_QUOTED}|{_BARE}"
_ITEMS = re.compile(rf"\s*(?:(?>{_ITEM})(?:\s*,\s*|\s+|$))*+")
_TUPLE = re.compile(r"\((?:[^(),]*+,[^()]*+)?\)")
_BRACKETED_WORD = re.compile(r"\[/?[^\W\d][^\s\[\],]*\]\s+\S")

# How NumPy, JAX, PyTorch and TensorFlow print an array or one of its items. The value is group 1.
_TYPE = r"(?:(?:np|numpy|jnp|torch|tf)\.\w+|array|Array|DeviceArray|tensor|deque)\("
_SETTING = r",\s*\w+=(?:\([^()]*\)|[^,()]*)"
_PRINTED = re.compile(
    rf"{_QUOTED}|(?<![\w.]){_TYPE}\s*+(\[(?:{_QUOTED}|[^\[\]'\"])*+\]|(?>{_ITEM}))(?:{_SETTING})*+\)"
)
_STARTS_PRINTED = re.compile(rf"[(\[]?\s*{_TYPE}")
_BOOLEANS = {"np.True_": "True", "np.False_": "False"}


@functools.lru_cache(maxsize=2**16)
def word_or_integer(text: str) -> int | str:
    """Returns an integer if it would be printed as `text`, so `007` stays a word."""
    if not _INTEGER.fullmatch(text):
        return text
    if len(text) > sys.int_info.default_max_str_digits:
        raise ValueError(LONG_INTEGER)
    return int(text)


def is_number(text: str) -> bool:
    """Whether `text` is an integer or a float."""
    return bool(_INTEGER.fullmatch(text) or _FLOAT.fullmatch(text))


def is_printed(text: str) -> bool:
    """Whether `text` starts as a printed list or number does. `[CLS] a` starts with a word."""
    if text.startswith("["):
        return not _BRACKETED_WORD.match(text)
    return bool(_TUPLE.fullmatch(text) or _STARTS_PRINTED.match(text))


def is_comma_list(text: str) -> bool:
    """Whether one word stands between every two commas, as in `a, b, c`."""
    return "," in text and all(len(part.split()) == 1 for part in text.split(","))


def _whole_float(text: str) -> int:
    number = Decimal(text)
    if number != number.to_integral_value():
        raise ValueError(f"{text!r} is neither an integer nor a word; {AS_WORDS}")
    # PyTorch prints five digits of a float, as in 1.2346e+05, and a float holds 53 bits.
    hides_digits = int(number.as_tuple().exponent) > 0 and abs(number) >= 10**5
    if hides_digits or abs(number) > 2**53:
        raise ValueError(f"{text!r} may have been rounded; write the integer in full")
    return int(number)


def _bare_tokens(items: list[str]) -> Tokens:
    tokens: list[int | str] = []
    numbers_only = functools.cache(lambda: all(map(is_number, items)))
    for item in items:
        token = word_or_integer(item)
        if isinstance(token, str) and not item.isdigit() and _OTHER_NUMBER.fullmatch(item):
            if not numbers_only():
                raise ValueError(f"{item[:60]!r} is neither an integer nor a word; {AS_WORDS}")
            token = _whole_float(item)
        tokens.append(_BOOLEANS.get(item, token))
    return tuple(tokens)


def _unquote(item: str) -> str:
    try:
        return ast.literal_eval(item)
    except (SyntaxError, ValueError) as error:
        raise ValueError(f"{item[:60]} is a badly quoted word") from error


def _from_printed(text: str) -> Tokens:
    plain = _PRINTED.sub(lambda match: match[1] or match[0], text) if "(" in text else text
    inner = plain[1:-1] if plain[0] + plain[-1] in ("[]", "()") else plain
    if not _ITEMS.fullmatch(inner):
        raise ValueError(
            f"{text[:60]!r} is not a flat list; close the list and put a cell with commas in "
            f"quotes, or {AS_WORDS}"
        )
    items = re.findall(_ITEM, inner)
    if "..." in items:
        raise ValueError(f"{text[:60]!r} was cut short when it was printed; save its tolist()")
    if missing := MISSING.intersection(items):
        raise ValueError(f"{min(missing)} is a missing value; fill it in or remove the example")
    bare = iter(_bare_tokens([item for item in items if item[0] not in "'\""]))
    return tuple(_unquote(item) if item[0] in "'\"" else next(bare) for item in items)


def parse_words(text: str) -> Tokens:
    """Returns the tokens between the spaces of `text`, or raises `ValueError`."""
    if re.fullmatch(r"-?[1-9][0-9]{0,2}\.000", text):
        raise ValueError(f"{text!r} may be a float or thousands; write it without the point")
    return _bare_tokens(text.split())


def _from_json(value: Any) -> int | str:
    if isinstance(value, bool):  # Python takes True for 1, so a boolean becomes a word.
        return str(value)
    if isinstance(value, int | str):
        return value
    if value is None or value != value:
        raise ValueError("a value is missing (null or NaN); fill it in or remove the example")
    if isinstance(value, float) and value.is_integer():
        return _whole_float(repr(value))
    raise ValueError(f"{str(value)[:60]} is neither an integer nor a word")


def parse_list(value: Any) -> Tokens:
    """Returns the tokens of a JSON value or a table's cell, or raises `ValueError`.

    >>> parse_list("tensor([3., 1.])"), parse_list("a, b"), parse_list([True, 2.0])
    ((3, 1), ('a', 'b'), ('True', 2))
    """
    if not isinstance(value, str):
        return tuple(map(_from_json, value if isinstance(value, list) else [value]))
    text = value.strip()
    if is_printed(text):
        return _from_printed(text)
    if re.fullmatch(rf"set\(\)|\{{(?:{_QUOTED})(?:, (?:{_QUOTED}))*\}}", text):
        raise ValueError(f"{text[:60]!r} is a set, which has no order; save it as a list")
    if is_comma_list(text):
        return _bare_tokens(text.replace(",", " ").split())
    return parse_words(text)
