"""The constants of programs on text: literal text, patterns, numbers, formats and durations."""

import functools
import itertools
import math
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, NewType

from parametric_aug.domains.records import arguments_of
from parametric_aug.domains.text.orders import order_chance, orders_to_try
from parametric_aug.domains.text.units import unit_factors
from parametric_aug.strings.dates import DIRECTIVE, Moment, read_duration
from parametric_aug.strings.locales import LOCALES, locales_in
from parametric_aug.strings.months import LANGUAGES, NAME_STYLES, languages_in
from parametric_aug.strings.numbers import NUMBER, PICTURE
from parametric_aug.strings.patterns import CLASS_NAME, CLASSES, lexemes, spans
from parametric_aug.strings.urls import HOST_PARTS, URL_PARTS, host_parts_in, url_parts_in
from parametric_aug.strings.zones import ZONE_CHANCES
from parametric_aug.synthesis.constants import (
    Constants,
    Signature,
    decimal_chance,
    measured_chance,
    natural_chance,
    number_chance,
)
from parametric_aug.values.noise import Dataset
from parametric_aug.values.text import character_chances, length_chance
from parametric_aug.values.types import BOOL, DECIMAL, INT, STR, Type, from_annotation, list_of

Pattern = NewType("Pattern", str)
"""Literal text, with any names of character classes in it, as in `<digits>:<digits>`."""

Picture = NewType("Picture", str)
"""A number's format, as in `#,##0.00`."""

Layout = NewType("Layout", str)
"""A date's format, as in `%d %b %Y`."""

Order = NewType("Order", str)
"""How to read a date, as in `dmy` or `dmy, from 1930, in UTC`. See `strings/orders.py`."""

Duration = NewType("Duration", str)
"""A length of time, as in `1h30m`."""

Language = NewType("Language", str)
"""The code of a language, as in `fr`."""

Locale = NewType("Locale", str)
"""The code of a way to write numbers, as in `de_CH`."""

NameStyle = NewType("NameStyle", str)
"""Which name of a date is written, as Unicode's CLDR has it: `MMMM` is the month's in full."""

Zone = NewType("Zone", str)
"""A place in the tz database, as in `Europe/Paris`."""

UrlPart = NewType("UrlPart", str)
"""A part of a URL, as in `hostname`. `?id` is the value of the parameter `id`."""

HostPart = NewType("HostPart", str)
"""A part of a host's name: its `domain`, its `suffix`, its `name` or its `subdomain`."""

_FEW_VALUED: dict[Type, Collection[str]] = {
    from_annotation(Language): LANGUAGES,
    from_annotation(Locale): LOCALES,
    from_annotation(NameStyle): NAME_STYLES,
    from_annotation(HostPart): HOST_PARTS,
}
"""The types that have a few constants, all equally likely."""

PATTERN, MOMENT, TEXTS = from_annotation(Pattern), from_annotation(Moment), list_of(STR)

_KINDS = (
    (STR, ("#text",)),
    (TEXTS, ("#texts",)),
    (INT, ("#number", "#0", "#1", "#2", "#-1")),
    (PATTERN, ("#symbol", "#word", "#sequence", *(f"#{name}" for name in CLASSES))),
    (DECIMAL, ("#decimal",)),
    (from_annotation(Picture), ("#picture",)),
    (from_annotation(Layout), ("#layout",)),
    (from_annotation(Order), ("#order",)),
    (from_annotation(Duration), ("#duration",)),
    (from_annotation(Zone), ("#zone",)),
    (from_annotation(UrlPart), ("#urlpart",)),
    *((type_, (f"#{type_}",)) for type_ in _FEW_VALUED),
)
_LAGS = ((BOOL, 7.0), (INT, 7.0), (PATTERN, 7.0), (DECIMAL, 5.0), (MOMENT, 7.0))
_INDICES, _MAX_LITERALS = range(-5, 13), 24


def _normalised(weights: Mapping[Any, float]) -> dict[Any, float]:
    total = sum(weights.values())
    return {key: weight / total for key, weight in weights.items()}


# The weights in these tables are guesses at how often people use each entry.
DIRECTIVES = _normalised(
    dict.fromkeys(["%Y", "%m", "%d", "%H", "%M", "%-I", "%p", "%b"], 8)
    | dict.fromkeys(["%-m", "%-d", "%B", "%S", "%-H", "%a", "%A", "%y", "%I"], 4)
    | dict.fromkeys(["%q", "%o", "%V", "%-V", "%j", "%-j", "%#p", "%^b", "%-M"], 1)
    | dict.fromkeys(["%K", "%u", "%w", "%U", "%L", "%-S", "%^B", "%^a", "%^A"], 0.3)
    | dict.fromkeys(["%#b", "%#B", "%#a", "%#A"], 0.3)
    | {"%G": 0.15}
)
_AFTER: dict[str, dict[str, float]] = {
    "": {"M": 0.1, "S": 0.1, "p": 0.05},
    "H": {"M": 10, "S": 0.1},
    "I": {"M": 10, "S": 0.1, "p": 5},
    "M": {"S": 6, "p": 6},
    "S": {"p": 4, "L": 10},
    "G": {"V": 50},
    "Y": {"M": 0.1, "S": 0.1, "p": 0.05, "V": 0.1},
}
"""Factors on those weights by the letter of the last directive. Minutes follow an hour, and an ISO
week follows its own year, `%G`. The first entry is for any other letter, and for the start."""

_ALONGSIDE: dict[str, dict[str, float]] = {
    "%-d": {"%-m": 2, "%m": 0.1},
    "%-m": {"%-d": 2, "%d": 0.1},
    "%d": {"%-m": 0.1},
    "%m": {"%-d": 0.1},
    "%H": {"%p": 0.02, "%#p": 0.02},
    "%-H": {"%p": 0.02, "%#p": 0.02},
}
"""Factors by any earlier directive. Days and months are padded alike, and 17:00 has no PM."""

ISO_LAYOUTS = tuple(
    f"%Y-%m-%d{separator}{clock}" for separator in " T" for clock in ("%H:%M", "%H:%M:%S")
)
_IS_ISO = 0.04
"""The chance that a layout is one of those. Spelled out, it would cost more than to copy the date
and compute only the clock, which is wrong around midnight."""

_IS_DIRECTIVE, _IS_LITERAL, _IS_END = 0.5, 0.3, 0.2
STEPS = _normalised(
    dict.fromkeys([3600, 1800, 900], 4)
    | dict.fromkeys([60, 300, 600, 7200, 86400, 7 * 86400], 2)
    | dict.fromkeys([1, 5, 10, 15, 30, 120, 1200, 10800, 14400, 21600, 28800, 43200], 0.5)
)
"""The usual durations, in seconds."""

_IN_SEQUENCES = dict.fromkeys(CLASSES, 0.01) | {"<digits>": 0.25, "<letters>": 0.11}
"""The chance of each class as a part of a longer pattern. They sum to a half."""


@functools.cache
def _following(letter: str, earlier: frozenset[str]) -> dict[str, float]:
    after, alongside = _AFTER.get(letter, _AFTER[""]), [_ALONGSIDE[d] for d in sorted(earlier)]
    return _normalised(
        {
            d: weight * after.get(d[-1], 1) * math.prod(factors.get(d, 1) for factors in alongside)
            for d, weight in DIRECTIVES.items()
        }
    )


def directive_chance(directive: str, earlier: Sequence[str] = ()) -> float:
    """Returns the chance that a date's format goes on with a directive, after the earlier ones."""
    chances = _following(earlier[-1][-1] if earlier else "", frozenset(_ALONGSIDE.keys() & earlier))
    return _IS_DIRECTIVE * chances.get(directive, 0)


def _picture_chance(picture: str) -> float:
    if not (parts := PICTURE.fullmatch(picture)):
        return 0.0
    plus, separator, zeros, point, least, optional = parts.groups("")
    chance = (0.02 if plus else 0.98) * {"": 0.8, ",": 0.16}.get(separator, 0.01)
    chance *= {"0": 0.75, "#": 0.02}.get(zeros, 0.23 * 0.5 ** (len(zeros) - 1))
    if not point:
        return 0.35 * chance
    chance *= (0.6 if point == "." else 0.05) * 0.3 * 0.7 ** len(least)
    return chance * {"": 0.6, "*": 0.2}.get(optional, 0.2 * 0.3 * 0.7 ** (len(optional) - 1))


def _number_chance(text: str) -> float:
    """A round number, a measured one with any digits alike, or the factor between two units."""
    chance, digits = 0.95 * decimal_chance(text), len(text.replace(".", "").strip("-0"))
    # A short number is cheap as it is, so most tasks never load the units.
    if digits > 2 and text in unit_factors():
        chance += 0.04 / len(unit_factors())
    return chance + 0.1 * measured_chance(text) * (digits > 3)


def _duration_chance(text: str) -> float:
    """A usual duration, one that falls short of it by a minute or a second, or any other."""
    signed = int(read_duration(text).total_seconds())
    seconds = abs(signed)
    usual = 0.6 * STEPS.get(seconds, 0) + 0.1 * STEPS.get(seconds + 60, 0)
    counts = (seconds // unit for unit in (1, 60, 3600, 86400) if seconds % unit == 0)
    chance = usual + 0.05 * STEPS.get(seconds + 1, 0) + sum(map(natural_chance, counts)) / 16
    return chance * (0.2 if signed < 0 else 0.8)


def _recurring(found: Iterable[Iterable[str]]) -> Counter[str]:
    """Counts the examples that hold each of some literals."""
    return Counter(itertools.chain.from_iterable(map(dict.fromkeys, found)))


def _likeliest(weights: Mapping[str, float]) -> dict[str, float]:
    ranked = sorted(weights, key=lambda literal: (-weights[literal], literal))[:_MAX_LITERALS]
    return _normalised({literal: weights[literal] for literal in ranked})


def symbols_in(text: str) -> list[str]:
    """Returns each symbol or space of some text, and each short run of them."""
    runs = (text[start:stop] for start, stop in spans(text, "<separators>"))
    singles = (part[0] if part.isspace() else part for part in lexemes(text))
    return [*(s for s in singles if not s[0].isalnum()), *(run for run in runs if len(run) <= 4)]


class TextConstants(Constants):
    """A symbol or a word is a likelier delimiter the more inputs hold it."""

    def __init__(self, data: Dataset) -> None:
        given = data.kinds.input
        self.signature = Signature(
            given.type,
            STR,
            _KINDS,
            (STR,),
            arguments=tuple(arguments_of(given)),
            depth=1,
            lags=_LAGS,
            sparse=True,
        )
        inputs, outputs = zip(*data.leaves(str), strict=True)
        symbols = _recurring(itertools.chain(*map(symbols_in, x)) for x in inputs)
        symbols += _recurring(["0"] for x in inputs if any(c[:1] == "0" for c in x))  # It pads.
        words = _recurring((w for c in x for w in lexemes(c) if w[0].isalpha()) for x in inputs)
        self._symbols = _likeliest({s: n * n / len(s) ** 2 for s, n in symbols.items()})
        self._words = _likeliest({w: n * n for w, n in words.items() if n >= min(2, len(inputs))})
        self.character_chance = character_chances(itertools.chain(*outputs))
        shown = "\n".join(columns := list(itertools.chain(*inputs[:100])))
        written = _recurring(itertools.chain(*map(symbols_in, y)) for y in outputs)
        self.values = {
            STR: ["", *(symbol for symbol, _ in written.most_common(4))],
            INT: list(dict.fromkeys([*_INDICES, *range(len(inputs[0]))])),
            PATTERN: [*(c for c in CLASSES if spans(shown, c)), *self._symbols, *self._words],
            from_annotation(Order): orders_to_try(inputs, outputs),
            from_annotation(Language): languages_in([" ".join(x) for x in inputs[:100]]),
            from_annotation(Locale): locales_in(columns),
            from_annotation(UrlPart): url_parts_in(columns),
            from_annotation(HostPart): host_parts_in(columns),
        }
        self._keys = {part for x in inputs for column in x for part in (column, *lexemes(column))}
        self._text_chance = functools.cache(self._literal_chance)

    def _item_chance(self, text: str) -> float:
        """A table's keys are mostly lexemes of the inputs."""
        return (self._text_chance(text) + (text in self._keys) / max(len(self._keys), 1)) / 2

    def _literal_chance(self, text: str) -> float:
        return length_chance(len(text)) * math.prod(map(self.character_chance, text))

    def _pattern_chances(self, pattern: str) -> dict[str, float]:
        parts = [
            chance
            for part in CLASS_NAME.split(pattern)
            for chance in (
                [_IN_SEQUENCES[part]]
                if part in CLASSES
                else [self.character_chance(character) / 2 for character in part]
            )
        ]
        return {
            "#symbol": self._symbols.get(pattern, 0),
            "#word": self._words.get(pattern, 0),
            "#sequence": length_chance(len(parts) - 1) * math.prod(parts) if parts else 0,
        } | ({f"#{pattern}": 1.0} if pattern in CLASSES else {})

    def _layout_chance(self, layout: str) -> float:
        parts = DIRECTIVE.split(layout)
        directives = [f"%{flag}{c}" for flag, c in zip(parts[1::3], parts[2::3], strict=True)]
        literal = "".join(parts[::3]) + "%" * directives.count("%%")
        shown = [directive for directive in directives if directive != "%%"]
        spelled = _IS_END * math.prod(
            [directive_chance(directive, shown[:index]) for index, directive in enumerate(shown)]
            + [_IS_LITERAL * self.character_chance(character) for character in literal]
        )
        return (1 - _IS_ISO) * spelled + _IS_ISO * (layout in ISO_LAYOUTS) / len(ISO_LAYOUTS)

    def chances(self, value: Any, type_: Type) -> dict[str, float]:
        if type_ == INT:
            return {"#number": number_chance(value), f"#{value}": 1.0} if type(value) is int else {}
        if type_ == TEXTS and isinstance(value, tuple) and all(isinstance(v, str) for v in value):
            return {"#texts": length_chance(len(value)) * math.prod(map(self._item_chance, value))}
        if not isinstance(value, str):
            return {}
        if type_ in _FEW_VALUED:
            return {f"#{type_}": (value in _FEW_VALUED[type_]) / len(_FEW_VALUED[type_])}
        match type_.name:
            case "str":
                return {"#text": self._text_chance(value)}
            case "pattern":
                return self._pattern_chances(value)
            case "decimal" if NUMBER.fullmatch(value):
                return {"#decimal": _number_chance(value)}
            case "zone":
                return {"#zone": ZONE_CHANCES.get(value, 0)}
            case "urlpart" if value.startswith("?"):
                return {
                    "#urlpart": (value in self.values[type_]) / 4 / len(self.values[type_] or [0])
                }
            case "urlpart":
                return {"#urlpart": (value in URL_PARTS) * 3 / 4 / len(URL_PARTS)}
            case "picture":
                return {"#picture": _picture_chance(value)}
            case "layout":
                return {"#layout": self._layout_chance(value)}
            case "order":
                return {"#order": order_chance(value)}
            case "duration":
                return {"#duration": _duration_chance(value)}
        return {}
