"""Rewrites the runs that an output copies from its input, such as a word's stem, on both sides.

It assumes that the function is polymorphic in such a run. That is a heuristic, after
Anastasopoulos and Neubig (2019), and nothing checks it.
"""

import difflib
import itertools
import random
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from parametric_aug.augmenters.interface import Augmentation, Key, NewExample, Problem, host_rng
from parametric_aug.examples import Pair, Token, Tokens, token_order

_ATTEMPTS_PER_KEPT = 3

_SPACE = " "
"""It separates the words of a lemma, so it is never drawn, and never ends up at a run's edge."""

_MAX_CLASSIFIED = 200
"""Past this many tokens they are words and not letters, and are not split into two classes."""


class Run(NamedTuple):
    """`size` tokens that start at `source` in the input and at `target` in the output."""

    source: int
    target: int
    size: int


def copied_runs(pair: Pair, shortest: int) -> list[Run]:
    """Takes the longest run that both sides share, then the longest in what is left, and so on.

    >>> copied_runs((tuple("aufbauen"), tuple("baust auf")), 3)
    [Run(source=0, target=6, size=3), Run(source=3, target=0, size=3)]
    """
    x, y = map(list, pair)
    runs: list[Run] = []
    while True:
        run = Run(*difflib.SequenceMatcher(None, x, y, autojunk=False).find_longest_match())
        if run.size < max(shortest, 1):
            return runs
        runs.append(run)
        # No token is `None` or `...`, so a run that is taken matches nothing more.
        x[run.source : run.source + run.size] = [None] * run.size
        y[run.target : run.target + run.size] = [...] * run.size


def _spliced(tokens: Tokens, parts: Iterable[tuple[int, int, Tokens]]) -> Tokens:
    """For each `(start, size, new)`, puts `new` in place of `size` tokens from `start`."""
    spliced = list(tokens)
    for start, size, new in sorted(parts, reverse=True):
        spliced[start : start + size] = new
    return tuple(spliced)


def alternating_classes(runs: Sequence[Tokens]) -> dict[Token, bool]:
    """Splits the tokens into two classes that tend to alternate, as vowels and consonants do.

    The split is by the signs of the lowest eigenvector of the normalised table of neighbours.

    >>> classes = alternating_classes([tuple("banana"), tuple("bonobo")])
    >>> classes["a"] == classes["o"] != classes["b"] == classes["n"]
    True
    """
    tokens = sorted({token for run in runs for token in run}, key=token_order)
    if len(tokens) > _MAX_CLASSIFIED:
        return dict.fromkeys(tokens, False)
    ids, neighbours = {token: i for i, token in enumerate(tokens)}, np.zeros((len(tokens),) * 2)
    for run in runs:
        for a, b in itertools.pairwise(run):
            neighbours[ids[a], ids[b]] += a != b
    neighbours += neighbours.T
    scale = (neighbours.sum(axis=1) + 1) ** -0.5
    lowest = np.linalg.eigh(scale[:, None] * neighbours * scale[None])[1][:, 0]
    return dict(zip(tokens, (lowest * lowest[np.abs(lowest).argmax()] > 0).tolist(), strict=True))


class _Rewriter:
    """Draws new runs from the tokens of the given ones."""

    def __init__(
        self, rng: random.Random, runs: Sequence[Tokens], alphabet: Tokens, keep: float
    ) -> None:
        self.rng, self.keep, self.classes = rng, keep, alternating_classes(runs)
        allowed = set(alphabet) - {_SPACE}
        self.tokens = [token for run in runs for token in run if token in allowed] or list(alphabet)
        self.of_class = {
            kind: [token for token in self.tokens if self.classes.get(token) == kind] or self.tokens
            for kind in (False, True)
        }

    def rewrite(self, run: Tokens, size: int, rate: float) -> Tokens:
        """Redraws the share `rate` of the tokens, and stretches or shrinks the run to `size`."""
        # An ending depends on the last vowel and consonant before it, so those mostly stay.
        last = {self.classes[token]: place for place, token in enumerate(run)}.values()
        new = []
        for place, token in enumerate(run):
            chance = 1 - self.keep if place in last else rate
            redrawn = self.rng.choice(self.of_class[self.classes[token]])
            new.append(redrawn if self.rng.random() < chance else token)
        free = min(last)
        place = self.rng.randint(0, max(0, free - max(0, len(run) - size)))
        if size < len(run):
            return (*new[:place], *new[place + len(run) - size :])
        return (*new[:place], *self.rng.choices(self.tokens, k=size - len(run)), *new[place:])


@dataclass(frozen=True)
class Spans:
    """The `spans` augmenter.

    Attributes:
        shortest: the fewest tokens that count as a copied run.
        keep: the chance that a run keeps its last token of each class.
    """

    shortest: int = 3
    keep: float = 0.65
    revision: ClassVar[int] = 1

    def __call__(self, key: Key, problem: Problem) -> Augmentation:
        """Rewrites each example in turn, until some length has `problem.per_length` new ones."""
        found = {i: copied_runs(pair, self.shortest) for i, pair in enumerate(problem.pairs)}
        found = {i: runs for i, runs in found.items() if runs}
        if not found:
            reason = f"no output copies a run of {self.shortest} or more tokens from its input"
            return Augmentation([], f"made nothing: {reason}")
        rng = random.Random(int(host_rng(key).integers(2**63)))
        texts = [problem.pairs[i][0][a : a + n] for i, runs in found.items() for a, _, n in runs]
        rewriter = _Rewriter(rng, texts, problem.alphabet, self.keep)
        order = rng.sample(list(found), len(found))
        seen, counts = {x for x, _ in problem.pairs}, Counter[int]()
        allowed = set(problem.alphabet)
        made: list[NewExample] = []
        for attempt in range(_ATTEMPTS_PER_KEPT * problem.per_length * len(problem.lengths)):
            index = order[attempt % len(order)]
            pair = self._vary(rewriter, problem.pairs[index], found[index], problem.lengths)
            if pair is None or pair[0] in seen or not allowed.issuperset(pair[0]):
                continue
            seen.add(pair[0])
            made.append(NewExample(*pair, (index,), "rewrite the copied runs"))
            counts[len(pair[0])] += 1
            # Filling the rarer lengths too would crowd the data with the few examples of those.
            if counts[len(pair[0])] == problem.per_length:
                break
        return Augmentation(
            made, f"rewrote the copied runs of {len(found)} of {len(problem.pairs)} examples"
        )

    def _vary(
        self, rewriter: _Rewriter, pair: Pair, runs: list[Run], lengths: Sequence[int]
    ) -> Pair | None:
        """Rewrites every run, and resizes the longest so that the input has one of `lengths`."""
        (x, y), longest = pair, runs[0]
        changes = [n - len(x) for n in lengths if longest.size + n - len(x) >= self.shortest]
        if not changes:
            return None
        (change,) = rewriter.rng.choices(changes, [1 / (4 + change**2) for change in changes])
        rate = rewriter.rng.uniform(0.7, 1)
        in_input, in_output = [], []
        for run in runs:
            old = x[run.source : run.source + run.size]
            new = rewriter.rewrite(old, run.size + change * (run == longest), rate)
            if any(new[edge] == _SPACE != old[edge] for edge in (0, -1)):
                return None
            in_input.append((run.source, run.size, new))
            in_output.append((run.target, run.size, new))
        return _spliced(x, in_input), _spliced(y, in_output)
