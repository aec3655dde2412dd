"""Quick signs that examples come from a grammar, so that other data costs the search little."""

import math
from collections import Counter

from parametric_aug.examples import Token
from parametric_aug.proposers.grammar.corpus import Corpus
from parametric_aug.proposers.grammar.rules import INFIX, LEFT, POSTFIX, PREFIX, RIGHT
from parametric_aug.values.noise import choice_bits

_LEAST_STEPS = 400
"""The steps that any data gets. Each bit of evidence doubles them."""

_TRANSLATION_BITS = 8.0
"""The evidence in outputs of another vocabulary, whose tokens come with particular words."""

_GLOSSARY_BITS = 3.0
"""The further evidence in a few such words that are shown alone. Where phrases stand side by side,
almost any order of words is well-formed, so the inputs give little."""

_COPYING_STEPS = 2000
"""The most steps for inputs that are all long and largely copied, such as spelt-out words."""


def plausible_steps(corpus: Corpus) -> float:
    """Returns how many steps the examples are worth before any grammar has been found."""
    examples = corpus.examples
    counts = Counter(word for example in examples for word in example.words)
    # A rule for each word would cost more than it could save, or the output is a constant.
    if counts.total() < 1.5 * len(counts) or len({e.groupings.output for e in examples}) < 2:
        return 0
    outputs = {e.at: set(corpus.data.pairs[e.at][1]) for e in examples}
    copied = {
        word
        for word, having in corpus.having.items()
        if sum(word in outputs[e.at] for e in having) >= 0.8 * len(having)
    }
    copies = sum(len(outputs[e.at].intersection(e.words)) for e in examples)
    if 3 * copies > sum(len(set(e.words)) for e in examples) and len(examples[0].words) > 3:
        return _COPYING_STEPS
    bits = _syntax_bits(corpus, counts, copied)
    tokens = set().union(*outputs.values())
    if 2 * len(tokens - counts.keys()) > len(tokens):
        bits += _TRANSLATION_BITS * _sourced(corpus) ** 2
        alone = {e.groupings.output for e in examples if len(e.words) == 1}
        bits += _GLOSSARY_BITS * (len(alone) >= 3)
    # Reading the examples once is always allowed.
    return 5 * counts.total() + _LEAST_STEPS * 2 ** min(bits, 30)


def _sourced(corpus: Corpus) -> float:
    """Returns the share of output tokens that a word of their example nearly always brings."""
    emits, found, total = corpus.emits(0.75), 0, 0
    for example in corpus.examples:
        tokens = set(example.groupings.output)
        telling = [w for w in example.words if len(corpus.having[w]) > 1 or len(example.words) == 1]
        found += len(tokens & frozenset().union(*(emits[word] for word in telling)))
        total += len(tokens)
    return found / max(total, 1)


def _syntax_bits(corpus: Corpus, counts: Counter[Token], copied: set[Token]) -> float:
    """Returns the evidence in the inputs alone that some words are operators.

    An operator never lacks an argument, which would be luck if the words came in any order. Words
    are given roles greedily, commonest first, and naming them is charged against that luck.
    """
    total, inputs, bigrams = counts.total(), len(corpus.examples), corpus.bigrams
    strays = inputs // 100
    takes: dict[int, list[Token]] = {LEFT: [], RIGHT: []}
    best = 0.0
    for word, _ in counts.most_common(30):
        if word in copied:
            continue
        lacks = {
            LEFT: corpus.starts[word] + sum(bigrams[other, word] for other in takes[RIGHT]),
            RIGHT: corpus.ends[word] + sum(bigrams[word, other] for other in takes[LEFT]),
        }
        lacks[INFIX] = lacks[LEFT] + lacks[RIGHT] + bigrams[word, word]
        role = next((role for role in (INFIX, POSTFIX, PREFIX) if lacks[role] <= strays), 0)
        for side in (LEFT, RIGHT):
            takes[side] += [word] * bool(role & side)
        left, right = (sum(counts[w] for w in takes[side]) / total for side in (LEFT, RIGHT))
        if role and max(left, right) < 1:
            luck = inputs * math.log2((1 - left) * (1 - right))
            luck += (total - inputs) * math.log2(1 - left * right)
            cost = sum(choice_bits(len(counts), len(words)) for words in takes.values())
            best = max(best, -luck - cost)
    return best
