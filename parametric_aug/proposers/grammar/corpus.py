"""The examples that the grammar search reads, and what simple counts over them rule out."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from parametric_aug.examples import Token, Tokens
from parametric_aug.proposers.grammar.equations import Groupings
from parametric_aug.proposers.grammar.rules import LEFT, Lexicon, Spelling, phrase_of, rule_bits
from parametric_aug.values.noise import Dataset

LONGEST_INPUT = 40
"""Longer examples are only checked, as the work of trying all groupings is cubic in the length."""

_SPREAD = 200
"""How many examples are read from across all lengths."""

_PER_WORD = 8
"""How many of each word's shortest examples are read too."""

_INPUTS_WEIGHED = 10
"""The inputs count as at most this many, since their code is crude and must not outvote outputs."""


class Example(NamedTuple):
    """One example.

    Attributes:
        at: its index among the user's examples.
        words: its input.
        groupings: holds its output, and remembers the phrases that were tried on it.
    """

    at: int
    words: Tokens
    groupings: Groupings


class Corpus:
    """A few hundred examples that between them show every word.

    Attributes:
        data: gives the exceptions their cost.
        examples: the examples, shortest first.
        having: the examples that hold each word.
        spelling: the characters of the output tokens.
        naming_bits: the cost of naming one output token.
        starts: how many examples start with each word.
        ends: how many examples end with each word.
        bigrams: how often each word comes straight before each other.
    """

    def __init__(self, data: Dataset) -> None:
        self.data = data
        self.spelling = Spelling(t for index in data.order for t in data.pairs[index][1])
        self.naming_bits = math.log2(max(len(self.spelling), 2))
        self.examples = [
            Example(index, x, Groupings(self.spelling.write(y)))
            for index in _choose(data)
            for x, y in [data.pairs[index]]
        ]
        self.having: dict[Token, list[Example]] = {}
        for example in self.examples:
            for word in dict.fromkeys(example.words):
                self.having.setdefault(word, []).append(example)
        self.starts = Counter(example.words[0] for example in self.examples)
        self.ends = Counter(example.words[-1] for example in self.examples)
        self.bigrams = Counter(pair for e in self.examples for pair in pairwise(e.words))

    def emits(self, share: float) -> dict[Token, frozenset[str]]:
        """Returns, for each word, the tokens in at least `share` of its examples' outputs."""
        emits = {}
        for word, examples in self.having.items():
            counts = Counter(c for example in examples for c in set(example.groupings.output))
            emits[word] = frozenset(c for c, n in counts.items() if n >= share * len(examples))
        return emits

    def lexicon_bits(self, lexicon: Lexicon) -> float:
        """Returns the cost of all the rules."""
        return sum(rule_bits(rule, self.naming_bits) for rule in lexicon.values())

    def input_bits(self, lexicon: Lexicon) -> float:
        """Returns the cost of the inputs, given the words' roles.

        `x f y` may be an infix operator, or a postfix one and then a join, with the same outputs.
        If `f` never ends an input, this cost is what prefers the first reading.
        """
        opening = Counter({w: 1 for w, rule in lexicon.items() if not rule.role & LEFT})
        continuing = Counter({w: 1 for w, rule in lexicon.items() if rule.role & LEFT})
        continuing[()] = 1  # The input ends.
        bits, read = 0.0, self.examples[:: math.ceil(len(self.examples) / 50)]
        for example in read:
            phrase = phrase_of(example.words, lexicon)
            if phrase is None:
                bits += (len(example.words) + 1) * math.log2(len(self.having) + 1)
                continue
            for word in [*(rule.word for rule in phrase), ()]:
                counts = opening if word in opening else continuing
                bits += math.log2(counts.total() / counts[word])
                counts[word] += 1
        return bits * min(_INPUTS_WEIGHED / len(read), 1)


def explains(lexicon: Lexicon, example: Example) -> tuple[bool, float]:
    """Returns whether some grouping gives the example's output, and the steps that this took."""
    groupings, phrase = example.groupings, phrase_of(example.words, lexicon)
    before = groupings.steps
    right = phrase is not None and groupings.output in groupings.outputs(phrase)
    return right, 1 + groupings.steps - before


def _choose(data: Dataset) -> list[int]:
    """Returns the indices of the examples to read. An input keeps only its commonest outputs."""
    counts, most = Counter(data.pairs), defaultdict[Tokens, int](int)
    for (x, _), count in counts.items():
        most[x] = max(most[x], count)
    usable = [
        index
        for index in data.order
        for x, y in [data.pairs[index]]
        if 0 < len(x) <= LONGEST_INPUT and counts[x, y] == most[x]
    ]
    stride, shown, chosen = math.ceil(len(usable) / _SPREAD), Counter[Token](), []
    for rank, index in enumerate(usable):
        words = set(data.pairs[index][0])
        if rank % stride == 0 or any(shown[word] < _PER_WORD for word in words):
            chosen.append(index)
            shown.update(words)
    return chosen


def syllabus(
    examples: Sequence[Example], known: Iterable[Token], checks: int, repeats: bool = True
) -> Iterator[Example]:
    """Yields examples so that each brings as few new words as possible.

    Among equals, those come first whose outputs have many distinct tokens for their length, since
    equal or empty arguments hide the shape of a template.

    Args:
        examples: the examples.
        known: the words that are not new at the start.
        checks: how many examples with no new word may follow one that has some.
        repeats: whether a word that an example repeats is free. If not, it counts as a new one.
    """

    def vagueness(example: Example) -> tuple[int, int]:
        return len(example.words) - len(set(example.groupings.output)), len(example.words)

    def burden(new: set[Token], example: Example) -> tuple[int, int]:
        repeated = len(example.words) - len(set(example.words))
        return len(new) + repeated * (not repeats), len(example.words)

    seen = set(known)
    todo = [(set(example.words) - seen, example) for example in sorted(examples, key=vagueness)]
    while todo := [(new, example) for new, example in todo if new]:
        taught, lesson = min(todo, key=lambda entry: burden(*entry))
        todo = [(new - taught, example) for new, example in todo if example is not lesson]
        ready = [example for new, example in todo if not new]
        # The clearest examples are needed to learn a word, and the others to check it.
        clear, rest = ready[: checks // 2], ready[checks // 2 :]
        yield from [lesson, *clear, *rest[:: math.ceil(2 * len(rest) / checks) or 1]]
