"""Finds character classes and delimiters in text of any script.

Python's regular expressions know neither letter case beyond ASCII nor combining marks. So they run
on a copy of the text in which each such character is replaced by one that stands for its class.
"""

import functools
import re
import unicodedata

CLASSES = {
    "<digits>": "[0-9\u0660]+",
    "<digit>": "[0-9\u0660]",
    "<number>": "[0-9\u0660]+(?:,[0-9\u0660]{3}(?![0-9\u0660]))*(?:\\.[0-9\u0660]+)?",
    "<code>": "[0-9\u0660]+(?:[-./:][0-9\u0660]+)*",
    "<letters>": "[A-Za-zÄä][A-Za-zÄä\u0301]*",
    "<upper>": "[A-ZÄ][A-ZÄ\u0301]*",
    "<capital>": "[A-ZÄ]\u0301*",
    "<lower>": "[a-zä][a-zä\u0301]*",
    "<capitalised>": "[A-ZÄ]\u0301*[a-zä][a-zä\u0301]*",
    "<phrase>": "[A-Za-zÄä][A-Za-zÄä\u0301]*(?: [A-Za-zÄä\u0301]+)*",
    "<alphanumerics>": "[0-9\u0660A-Za-zÄä][0-9\u0660A-Za-zÄä\u0301]*",
    "<word>": "\\S+",
    "<spaces>": "\\s+",
    "<symbols>": "[^0-9\u0660A-Za-zÄä\u0301\\s][^0-9\u0660A-Za-zÄä\\s]*",
    "<separators>": "[^0-9\u0660A-Za-zÄä\u0301][^0-9\u0660A-Za-zÄä]*",
    "<non-digits>": "[^0-9\u0660]+",
}
"""The regular expression for each class, in the alphabet of `stand_ins`."""

CLASS_NAME = re.compile("(" + "|".join(CLASSES) + ")")
_CHARACTER = re.compile(".\u0301*", re.DOTALL)
_CONTINUATION = re.compile(
    "\u200d[\u2600-\u27bf\U0001f000-\U0001faff]?"
    "|[\u200c\u1160-\u11ff\U0001f3fb-\U0001f3ff\U000e0020-\U000e007f]"
)
"""What belongs to the character before it and is no mark: joiners, Hangul's jamo, skin tones."""

_FLAG = re.compile("([\U0001f1e6-\U0001f1ff])[\U0001f1e6-\U0001f1ff]")
_NEEDS_CLUSTER_RULES = re.compile(
    "[\u0600-\u0605\u06dd\u070f-\u1cff\u200c\u200d\ua800-\uabff\ud7b0-\ud7ff"
    "\uff9e\uff9f\U00010000-\U0010ffff]"
)
"""Where a cluster may be more than a base with its marks: Indic scripts, Thai, jamo and emoji."""

_STAND_INS = {"Lu": "Ä", "Lt": "Ä", "Ll": "ä", "Lo": "ä", "Lm": "ä", "Nd": "\u0660"}
_STAND_INS |= dict.fromkeys(["Mn", "Mc", "Me"], "\u0301")


def stand_ins(text: str) -> str:
    """Returns text of the same length, in which a letter, digit or mark past ASCII has a stand-in.

    A letter of a script that has no case counts as lower case.
    """
    if text.isascii():
        return text
    text = _CONTINUATION.sub(lambda found: "\u0301" * len(found[0]), text)
    text = _FLAG.sub("\\1\u0301", text)
    return "".join([c if c < "\x80" else _STAND_INS.get(unicodedata.category(c), c) for c in text])


@functools.lru_cache(maxsize=2**12)
def _compiled(pattern: str) -> re.Pattern[str]:
    parts = CLASS_NAME.split(pattern)
    return re.compile("".join([CLASSES.get(part) or re.escape(part) for part in parts]))


@functools.lru_cache(maxsize=2**15)
def spans(text: str, pattern: str) -> list[tuple[int, int]]:
    """Returns where a pattern occurs. It is literal text, with any names of `CLASSES` in it.

    >>> spans("Zoë, 41 kg", "<letters>"), spans("Zoë, 41 kg", ", <digits>")
    ([(0, 3), (8, 10)], [(3, 7)])
    """
    if text.isascii():
        return [found.span() for found in _compiled(pattern).finditer(text)]
    classed = stand_ins(text)
    matches = _compiled(pattern).finditer(classed if CLASS_NAME.search(pattern) else text)
    return [found.span() for found in matches if not classed.startswith("\u0301", found.end())]


def bases_with_marks(text: str) -> list[str]:
    """Cuts text before each character that is no mark or joiner."""
    return [text[found.start() : found.end()] for found in _CHARACTER.finditer(stand_ins(text))]


def graphemes(text: str) -> list[str]:
    """Returns the characters as a reader sees them: the grapheme clusters of UAX #29.

    Unlike there, a carriage return and a line feed count as two.

    >>> [len(character) for character in graphemes("e\\u0301t\\u00e9")]
    [2, 1, 1]
    >>> graphemes("प्रिया")
    ['प्रि', 'या']
    """
    if text.isascii():
        return list(text)
    if not _NEEDS_CLUSTER_RULES.search(text):
        return bases_with_marks(text)
    import regex  # Imported here, so that exported code needs it only for such text.

    return regex.findall(r"\r|\X", text)


_LEXEME = re.compile(f"{CLASSES['<digits>']}|{CLASSES['<letters>']}|\\s+|.\u0301*", re.DOTALL)


def lexemes(text: str) -> list[str]:
    """Cuts text into runs of digits, runs of letters, runs of spaces, and single symbols.

    >>> lexemes("A4, -12")
    ['A', '4', ',', ' ', '-', '12']
    """
    return [text[found.start() : found.end()] for found in _LEXEME.finditer(stand_ins(text))]


def class_of(lexeme: str) -> str:
    """Returns the name of a lexeme's class. A symbol or a run of spaces is its own class."""
    return "<digits>" if lexeme[0].isdecimal() else "<letters>" if lexeme[0].isalpha() else lexeme
