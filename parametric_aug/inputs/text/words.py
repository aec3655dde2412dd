"""Makes up words that can be pronounced, in the script, lengths and case of the examples'."""

import functools
import itertools
import random
import string
import unicodedata
from collections.abc import Collection, Sequence

from parametric_aug.strings.patterns import graphemes

_VOWELS = frozenset("aeiouøæœ\u0131" + "аеиоуыэюяіє" + "αεηιουω")
_SIGNS = frozenset("ьъй")
"""Cyrillic letters that cannot start a syllable."""

_PAIRS = ("br", "ch", "cl", "dr", "fl", "gr", "pl", "sh", "st", "th", "tr")
"""Two consonants that can start a syllable."""

_SHARE_OF_PAIRS = 0.15
_ALTERNATING = 0.55
"""Above this share of neighbours that are a vowel and a consonant, words are of a language.

Random letters of the English alphabet have 0.31, and English names about 0.7.
"""

_FEW_LETTERS, _ENOUGH_LETTERS = 8, 40
"""So few distinct letters in so many are an alphabet of their own, such as ACGT."""


def _is_vowel(letter: str) -> bool:
    return unicodedata.normalize("NFD", letter.lower())[0] in _VOWELS


@functools.lru_cache(maxsize=2**12)
def _script(word: str) -> str:
    return unicodedata.name(word[0], "").partition(" ")[0]


def are_natural(words: Collection[str]) -> bool:
    """Whether words are those of a language, and not random letters."""
    distinct = [word for word in set(words) if len(word) > 2]
    changes = [
        _is_vowel(a) != _is_vowel(b) for word in distinct for a, b in itertools.pairwise(word)
    ]
    has_no_vowels = bool(distinct) and not any(word.isascii() for word in distinct)
    return has_no_vowels or (len(changes) > 10 and sum(changes) > _ALTERNATING * len(changes))


class WordMaker:
    """Makes up words from the letters of some words, and the ASCII letters of `alphabet`."""

    def __init__(self, words: Sequence[str], alphabet: Collection[str]) -> None:
        self._alphabet = alphabet
        self._seen: dict[str, list[str]] = {}
        for word in words:
            self._seen.setdefault(_script(word), []).extend(
                c for c in graphemes(word) if c[0].isalpha()
            )
        cases = itertools.product(self._seen, (False, True))
        self._pools = {case: self._pools_of(*case) for case in cases}

    def _pools_of(self, script: str, is_upper: bool) -> tuple[list[str], list[str]]:
        """Returns the vowels and the consonants. A common letter is there several times."""
        seen = [letter.lower() for letter in self._seen[script] if letter.lower() not in _SIGNS]
        is_own = len(set(seen)) <= _FEW_LETTERS and len(seen) >= _ENOUGH_LETTERS
        plain = string.ascii_lowercase * (1 + len(seen) // 40) if script == "LATIN" else ""
        cased = (c.upper() if is_upper else c for c in (seen if is_own else [*seen, *plain]))
        letters = [
            c for c in cased if len(graphemes(c)) == 1 and all(p in self._alphabet for p in c)
        ]
        return list(filter(_is_vowel, letters)), list(itertools.filterfalse(_is_vowel, letters))

    def make(self, rng: random.Random, like: str, length: int, is_code: bool) -> str | None:
        """Returns a word in the script and case of `like`, or None if there are no letters."""
        letters: list[str] = []
        is_vowel = rng.random() < 0.25
        while len(letters) < length:
            is_upper = like.isupper() or (not letters and like[0].isupper())
            vowels, consonants = self._pools[_script(like), is_upper]
            pool = vowels + consonants if is_code else (vowels if is_vowel else consonants)
            if not (pool := pool or vowels or consonants):
                return None
            pair, has_room = rng.choice(_PAIRS), len(letters) + 2 < length
            may_pair = not (is_code or is_vowel or is_upper) and has_room
            if may_pair and rng.random() < _SHARE_OF_PAIRS and all(c in consonants for c in pair):
                letters += pair
            else:
                letters.append(rng.choice(pool))
            is_vowel = not is_vowel
        return "".join(letters)
