"""Good-enough compositional augmentation (Andreas 2020).

An example is one sequence: its input, a separator and its output. A *fragment* is a few *pieces*
of that sequence, with gaps between them. Its *template* is the sequence with a hole for every copy
of each piece, and its *environment* is the part of the template near the holes. Two fragments that
were seen in one environment are taken to be interchangeable in all their other templates.

Each token is coded as one character here, so that `str.replace` cuts and fills the holes.
"""

import itertools
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar, TypeAlias

import numpy as np

from parametric_aug.augmenters.interface import Augmentation, Key, NewExample, Problem, host_rng
from parametric_aug.examples import Tokens

_Fragment: TypeAlias = tuple[str, ...]

_MAX_PIECES = 8
_HOLES = "".join(map(chr, range(_MAX_PIECES)))
_SEPARATOR = chr(16)
_FIRST_TOKEN = 32

_MAX_FRAGMENTS = 1_000_000
"""The most fragments to look at, over all examples. It bounds the time and the memory."""

_ATTEMPTS_PER_KEPT = 50
_MAX_ATTEMPTS = 2_000_000


def _cut(text: str, fragment: _Fragment) -> str:
    for hole, piece in zip(_HOLES, fragment, strict=False):
        text = text.replace(piece, hole)
    return text


def _fill(template: str, fragment: _Fragment) -> str:
    for hole, piece in zip(_HOLES, fragment, strict=False):
        template = template.replace(hole, piece)
    return template


@dataclass(frozen=True)
class Geca:
    """The `geca` augmenter. The defaults are its author's settings for SCAN.

    Attributes:
        pieces: the most pieces in a fragment, which is one more than its gaps.
        piece_length: the most tokens in a piece.
        window: an environment is this many tokens on each side of each hole. With `None`, it is
            the whole template.
    """

    pieces: int = 2
    piece_length: int = 1
    window: int | None = None
    revision: ClassVar[int] = 2

    def __post_init__(self) -> None:
        if not 1 <= self.pieces <= _MAX_PIECES or self.piece_length < 1 or (self.window or 0) < 0:
            raise ValueError(
                f"pieces is from 1 to {_MAX_PIECES}, piece_length at least 1 and window at least 0,"
                f" unlike in {self}"
            )

    def __call__(self, key: Key, problem: Problem) -> Augmentation:
        """Makes up to `problem.per_length` examples of each length."""
        vocabulary = problem.vocabulary

        def encode(tokens: Tokens) -> str:
            return "".join(chr(_FIRST_TOKEN + i) for i in vocabulary.ids(tokens))

        def decode(text: str) -> Tokens:
            return tuple(vocabulary.tokens[ord(code) - _FIRST_TOKEN] for code in text)

        def phrase(fragment: _Fragment) -> str:
            return " ... ".join(" ".join(map(str, decode(piece))) for piece in fragment)

        sources = {encode(x) + _SEPARATOR + encode(y): i for i, (x, y) in enumerate(problem.pairs)}
        texts = list(sources)
        groups, uses, complete = self._match(texts)
        limit = "" if complete else f", among each example's first {self._share(texts)} fragments"
        if not groups:
            return Augmentation([], f"made nothing: no two fragments share an environment{limit}")
        seen, allowed = {text.split(_SEPARATOR)[0] for text in texts}, set(encode(problem.alphabet))
        room = Counter(dict.fromkeys(problem.lengths, problem.per_length))
        attempts = min(_ATTEMPTS_PER_KEPT * room.total(), _MAX_ATTEMPTS)
        made = []
        for index, old, new in _exchanges(host_rng(key), groups, uses, attempts):
            x, y = _fill(_cut(texts[index], old), new).split(_SEPARATOR)
            if room[len(x)] and x not in seen and allowed.issuperset(x):
                seen.add(x)
                room[len(x)] -= 1
                change = f"exchange {phrase(old)} for {phrase(new)}"
                made.append(NewExample(decode(x), decode(y), (sources[texts[index]],), change))
        if not made:
            return Augmentation([], f"made nothing: no exchange gives a new input{limit}")
        report = f"exchanged fragments within {len(groups)} sets that share an environment{limit}"
        return Augmentation(made, report)

    def _share(self, texts: Sequence[str]) -> int:
        return math.ceil(_MAX_FRAGMENTS / len(texts))

    def _fragments(self, text: str) -> Iterator[_Fragment]:
        """Yields the fragments that have a piece in the input and a piece in the output."""
        sides = text.split(_SEPARATOR)
        inputs, outputs = (
            dict.fromkeys(
                side[start : start + size]
                for start in range(len(side))
                for size in range(1, self.piece_length + 1)
            )
            for side in sides
        )
        pieces = list(inputs | outputs)
        for count in range(1, self.pieces + 1):
            for first, piece in enumerate(inputs if outputs else ()):
                for rest in itertools.combinations(pieces[first + 1 :], count - 1):
                    fragment = (piece, *rest)
                    if not outputs.keys().isdisjoint(fragment) and all(
                        set(a).isdisjoint(b) for a, b in itertools.combinations(fragment, 2)
                    ):
                        yield fragment

    def _environment(self, template: str) -> str | tuple[str, ...]:
        if self.window is None:
            return template
        holes = (hole.start() for hole in re.finditer(f"[{_HOLES}]", template))
        return tuple(template[max(0, at - self.window) : at + self.window + 1] for at in holes)

    def _match(
        self, texts: Sequence[str]
    ) -> tuple[list[tuple[_Fragment, ...]], dict[_Fragment, list[int]], bool]:
        """Finds the sets of fragments that share an environment.

        Also returns the texts that hold each fragment, and whether every fragment was looked at.
        """
        uses: dict[_Fragment, list[int]] = defaultdict(list)
        first: dict[int, _Fragment] = {}
        shared: dict[int, set[_Fragment]] = {}
        complete = True
        for index, text in enumerate(texts):
            fragments = self._fragments(text)
            for fragment in itertools.islice(fragments, self._share(texts)):
                uses[fragment].append(index)
                # Only an environment's 64-bit hash is kept, so long examples take no more room.
                environment = hash(self._environment(_cut(text, fragment)))
                if first.setdefault(environment, fragment) != fragment:
                    shared.setdefault(environment, {first[environment]}).add(fragment)
            complete &= next(fragments, None) is None
        return sorted({tuple(sorted(group)) for group in shared.values()}), uses, complete


def _exchanges(
    rng: np.random.Generator,
    groups: Sequence[Sequence[_Fragment]],
    uses: dict[_Fragment, list[int]],
    count: int,
) -> Iterator[tuple[int, _Fragment, _Fragment]]:
    """Yields up to `count` of the triples (text, old fragment, new fragment), in random order.

    Their number grows with the cube of the examples, so they are numbered and never listed.
    """
    sites = [(old, group) for group in groups for old in group]
    starts = np.cumsum([0, *(len(uses[old]) * len(group) for old, group in sites)])
    numbers = rng.choice(starts[-1], min(count, starts[-1]), replace=False)
    chosen = np.searchsorted(starts, numbers, side="right") - 1
    for site, offset in zip(chosen.tolist(), (numbers - starts[chosen]).tolist(), strict=True):
        old, group = sites[site]
        use, new = divmod(offset, len(group))
        if group[new] != old:
            yield uses[old][use], old, group[new]
