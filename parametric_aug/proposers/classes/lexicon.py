"""Finds the output token that each input word brings."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from parametric_aug.examples import Pair, Token

_MOSTLY = 0.6
"""The share of a word's examples that must have its token, and of a token's that must have a word
for it. The rest may be wrong labels."""


def align(pairs: Sequence[Pair]) -> dict[Token, Token]:
    """Returns the token of each word that has one, such as `eat` for `ate`.

    Words take tokens greedily, the commonest first. Of the tokens that come with it, a word takes
    the one that is least often left without a source. So a word that is seen once takes the token
    that the other words of its sentence leave over.
    """
    having, unexplained = defaultdict(list), defaultdict(set)
    for index, (x, y) in enumerate(pairs):
        for word in dict.fromkeys(x):
            having[word].append(index)
        for token in y:
            unexplained[token].add(index)
    counts, lexicon = {token: len(rows) for token, rows in unexplained.items()}, {}
    # Of two words that are seen only together, one that is copied chooses first.
    for word, rows in sorted(having.items(), key=lambda e: (-len(e[1]), e[0] not in counts)):
        sample = rows[:: 1 + len(rows) // 50]
        shared = Counter(
            t for i in sample for t in dict.fromkeys(pairs[i][1]) if i in unexplained[t]
        )
        options = [token for token, n in shared.items() if n >= _MOSTLY * len(sample)]
        if options:
            token = lexicon[word] = min(options, key=lambda t: (len(unexplained[t]), t != word))
            unexplained[token].difference_update(rows)
    return {w: t for w, t in lexicon.items() if len(unexplained[t]) <= (1 - _MOSTLY) * counts[t]}
