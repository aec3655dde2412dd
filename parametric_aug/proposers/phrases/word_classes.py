"""Says which words suit which slots. A word goes where the words that share its places go.

So a noun that was seen once can stand wherever nouns do. A word's *lift* in a place is
P(place | word) / P(place), and is near 0 outside its class.
"""

from collections.abc import Mapping

import numpy as np

from parametric_aug.examples import Token
from parametric_aug.proposers.phrases.counts import Place
from parametric_aug.proposers.phrases.smoothing import (
    associated,
    numbering,
    shares_of,
    smoothed,
    table_of,
)

FOREIGN = 1e-3
"""The share of its usual chance that a word has in a place with no tie to its class. For a phrase
it is the square, as there are far fewer kinds of phrase, and so less is unknown of each."""

_LENT = 0.02
"""The share of a word's uses that are like those of its other forms."""

LICENSED = 0.05
"""The least lift of a word or a phrase in a place that its class can take."""


class WordClasses:
    """Says how well each word suits each place that takes a word.

    Attributes:
        places: numbers those places.
        words: numbers the words that were seen in one.
        counts: `[words, places]`.
        lifts: `[words + 1, places]`, how many times likelier the place is for the word than for
            any. The last row is for an unknown word, which is taken to be its own token.
        token_lifts: `[words, places]`, the same for all the forms of a word together.
        own_lifts: `[words, places]`, the same without what its other forms lend it.
    """

    def __init__(
        self, uses: Mapping[tuple[Place, Token], int], lexicon: Mapping[Token, Token]
    ) -> None:
        self.places = numbering(place for place, _ in uses)
        self.words = numbering(word for _, word in uses)
        cells = ((self.words[word], self.places[place], n) for (place, word), n in uses.items())
        self.counts = counts = table_of(cells, len(self.words), len(self.places))
        overall = shares_of(counts.sum(axis=0))
        tokens = numbering(map(lexicon.get, self.words))
        # The forms of one word, such as `say` and `said`, have the same token, and lend each other
        # their places.
        rows = [tokens[lexicon[word]] for word in self.words]
        of_tokens = np.zeros((len(tokens), len(self.places)))
        np.add.at(of_tokens, rows, counts)
        alike = associated(counts, FOREIGN)
        own = smoothed(counts, alike, 1)
        chances = (1 - _LENT) * own + _LENT * shares_of(of_tokens)[rows]
        self.own_lifts = own / overall[None]
        self.token_lifts = smoothed(of_tokens[rows], alike, 1) / overall[None]
        # As Good and Turing have it, a new word is like the rarest ones.
        is_copied = np.array([lexicon[word] == word for word in self.words], float)
        rarity = is_copied / counts.sum(axis=1) ** 2
        unknown = smoothed(rarity @ shares_of(counts), overall, FOREIGN)
        self.lifts = np.vstack([chances, unknown]) / overall[None]

    def lift(self, word: Token, place: Place) -> float:
        """Returns one entry of `lifts`."""
        return self.lifts.item(self.words.get(word, -1), self.places[place])
