"""Takes a new word for a known one that differs only in its ending, as `rivers` and `river` do."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

from parametric_aug.examples import Token, Tokens

_STEM, _ENDING = 4, 3
"""The fewest letters in a stem, and the most in an ending."""


def _stems(word: Token) -> Iterator[str]:
    """Yields a word's possible stems, the longest first. Codes and numbers have no endings."""
    if isinstance(word, str) and word.isalpha():
        yield from (
            word[:size] for size in range(len(word), max(len(word) - _ENDING, _STEM) - 1, -1)
        )


class KnownWords:
    """The words of the examples.

    Args:
        uses: how often each word was seen.
        lexicon: their tokens.
    """

    def __init__(self, uses: Counter[Token], lexicon: Mapping[Token, Token]) -> None:
        self._uses, self._by_stem = uses, defaultdict[str, list[Token]](list)
        for word, _ in uses.most_common():
            # A word that is its own token has no ending to drop: `columbia` is not `columbus`.
            for stem in _stems(word):
                self._by_stem[stem] += [word] * (stem == word or lexicon.get(word) != word)

    def __contains__(self, word: Token) -> bool:
        return word in self._uses

    def _known(self, word: Token) -> Token:
        others = (other for stem in _stems(word) for other in self._by_stem.get(stem, ()))
        return word if word in self._uses else next(others, word)

    def respelled(self, x: Tokens) -> Tokens:
        """Returns a sentence with the commonest known form, if any, for each new word."""
        return tuple(map(self._known, x))
