"""Finds the words of open classes, such as nouns and names, and the output token of each.

These words fill the slots of rules. All others, such as `the` or `how many`, stand in the gaps.
"""

import functools
import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from parametric_aug.examples import Pair, Token
from parametric_aug.proposers.phrases.induction.nesting import find_nesting

_MOSTLY = 0.6
"""The share of a word's examples that must have its token. The rest may be wrong labels."""

_RELIABLE, _FAIR = 0.9, 0.75
"""Two levels of agreement between a token and its words. A reliable token shows that its context is
open, and a fair one may then stand there."""

_OPEN, _CROWDED = 0.7, 0.8
"""A context in the outputs is open if reliable tokens have the first share of its weight, or are
the second share of its distinct tokens."""

_EVERYWHERE = 0.85
"""A token in this share of the outputs is punctuation."""

_FORMS = 4
"""How many of a token's words count. Enough rare words would cover any token by chance."""

_SAMPLE = 50
"""How many of a word's examples are read to choose its token."""


def _end_marks(pairs: Sequence[Pair]) -> set[Token]:
    """Returns the words that only ever end an input, if one of them ends most, as `.` does."""
    last = Counter(x[-1] for x, _ in pairs if len(x) > 1)
    marks = last.keys() - {word for x, _ in pairs for word in x[:-1] or x}
    return marks if any(2 * last[mark] > len(pairs) for mark in marks) else set()


def _linked(
    pairs: Sequence[Pair],
    having: Mapping[Token, list[int]],
    holding: Mapping[Token, set[int]],
    barred: Mapping[Token, Token],
) -> dict[Token, Token]:
    """Returns a token for most words. The word that explains the most examples chooses first.

    It takes itself if it can, and else the token that is least often left without a word. So a word
    that is seen once takes the token that the other words of its sentence leave over.
    """
    unexplained = {token: set(rows) for token, rows in holding.items()}

    def choice(word: Token) -> tuple[float, Token]:
        rows = having[word]
        sample = rows[:: 1 + len(rows) // _SAMPLE]
        shared = Counter(
            t for row in sample for t in dict.fromkeys(pairs[row][1]) if row in unexplained[t]
        )
        shared.pop(barred.get(word, None), None)  # type: ignore[arg-type]
        options = [token for token, count in shared.items() if count >= _MOSTLY * len(sample)]
        if not options:
            return 0, word
        token = min(options, key=lambda token: (token != word, len(unexplained[token])))
        return len(rows) * (shared[token] / len(sample)) ** 3, token

    words, lexicon = list(having), {}
    # Words that are also tokens go first. The heap holds an upper bound on each word's gain.
    heap = [(word not in holding, -float(len(having[word])), at) for at, word in enumerate(words)]
    heapq.heapify(heap)
    while heap:
        is_translated, bound, at = heapq.heappop(heap)
        gain, token = choice(word := words[at])
        if gain and (-gain > bound or is_translated < (token != word)):
            heapq.heappush(heap, (is_translated or token != word, max(-gain, bound), at))
        elif gain:
            lexicon[word] = token
            unexplained[token].difference_update(having[word])
    return lexicon


def _agreement(
    lexicon: Mapping[Token, Token],
    having: Mapping[Token, list[int]],
    holding: Mapping[Token, set[int]],
    examples: int,
) -> dict[Token, float]:
    """Returns Cohen's kappa between each token in the outputs and its words in the inputs."""
    brought, forms, found = defaultdict[Token, set[int]](set), Counter[Token](), {}
    for word in sorted(lexicon, key=lambda word: -len(having[word])):
        forms[token := lexicon[word]] += 1
        # An example that has two words for one token counts against them.
        brought[token].symmetric_difference_update(having[word] if forms[token] <= _FORMS else ())
    for token, rows in brought.items():
        said, written = len(rows), len(holding[token])
        by_chance = said + written - 2 * said * written / examples
        found[token] = 1 - len(rows ^ holding[token]) / by_chance if by_chance else 0
    return found


def _is_open(counts: Counter[Token], reliable: set[Token]) -> bool:
    """Returns whether several reliable tokens take turns in a context, given all its tokens."""
    if not (own := [count for token, count in counts.items() if token in reliable]):
        return False
    # The square root is between counting uses, where a few common tokens would decide, and counting
    # distinct tokens, where rare ones would, which are reliable by chance.
    weight = sum(map(math.sqrt, own)) / sum(map(math.sqrt, counts.values()))
    takes_turns = max(counts.values()) <= _OPEN * counts.total()
    return takes_turns and (weight >= _OPEN or len(own) >= _CROWDED * len(counts))


def _open_tokens(
    pairs: Sequence[Pair],
    lexicon: Mapping[Token, Token],
    holding: Mapping[Token, set[int]],
    reliable: set[Token],
) -> set[Token]:
    """Returns the tokens that mostly stand in open contexts. A context is a pair of neighbours.

    `state` comes reliably with `states`, but its context before `(` is shared with `answer` and
    `loc_2`, which no one word brings. So it stays a part of rules, and `texas` does not.
    """
    # Brackets and the like follow anything, and so say nothing about a context.
    everywhere = {token for token, rows in holding.items() if len(rows) >= _EVERYWHERE * len(pairs)}
    contexts, with_word = defaultdict[tuple, Counter[Token]](Counter), Counter[tuple]()
    for x, y in pairs:
        blanked = [(), *(None if token in reliable else token for token in y), ()]
        brought = set(map(lexicon.get, x))
        for at, token in enumerate(y):
            if token not in everywhere:
                contexts[context := (blanked[at], blanked[at + 2])][token] += 1
                with_word[context, token] += token in brought
    is_open = {context: _is_open(counts, reliable) for context, counts in contexts.items()}
    votes = Counter[Token]()
    for (context, token), count in with_word.items():
        votes[token] += count if is_open[context] else -count
    return set(+votes)


def find_lexicon(pairs: Sequence[Pair]) -> dict[Token, Token]:
    """Returns the token of each word of an open class, such as `eat` for `ate`."""
    having, holding, marks = defaultdict(list), defaultdict(set), _end_marks(pairs)
    closers = find_nesting([y for _, y in pairs if y]).closers
    brackets = {*closers, *closers.values()}  # One without its partner is no phrase.
    for row, (x, y) in enumerate(pairs):
        for word in dict.fromkeys(word for word in x if word not in marks):
            having[word].append(row)
        for token in y:
            holding[token].add(row)
    agreement_of = functools.partial(
        _agreement, having=having, holding=holding, examples=len(pairs)
    )
    # A greedy choice can block a better one: `did` brings `?` in most questions, but `who` and
    # `what` together bring it in all. So each unreliable token is tried without its main word.
    lexicon = _linked(pairs, having, holding, {})
    before = agreement_of(lexicon)
    commonest = {lexicon[word]: word for word in sorted(lexicon, key=lambda w: len(having[w]))}
    doubted = {word: token for token, word in commonest.items() if before[token] < _RELIABLE}
    second = _linked(pairs, having, holding, doubted)
    mended = {
        t for t, share in agreement_of(second).items() if share >= _RELIABLE > before.get(t, 0)
    }
    lexicon = {word: token for word, token in lexicon.items() if token not in mended}
    lexicon |= {word: token for word, token in second.items() if token in mended}
    agreement = agreement_of(lexicon)
    reliable = {token for token, kappa in agreement.items() if kappa >= _RELIABLE}
    tokens = _open_tokens(pairs, lexicon, holding, reliable)
    # A word that is its own token needs less evidence, and none if it is seen only once.
    return {
        word: token
        for word, token in lexicon.items()
        if token not in brackets
        if (token in tokens and (token == word or agreement[token] >= _FAIR))
        or (token == word and len(having[word]) == 1)
    }
