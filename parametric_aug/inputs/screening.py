"""A quick test of whether values have any structure that a template could use.

The search for templates tries many, so on random lists it is slow and can fit noise. It runs only
where this test passes.
"""

import math
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence

from parametric_aug.examples import Token, Tokens
from parametric_aug.inputs.pattern import EVIDENCE
from parametric_aug.inputs.tokens import kind

_CONCENTRATIONS = (0.3, 3.0, 30.0)


def _saving(contexts: Sequence[Hashable], targets: Sequence[Hashable]) -> float:
    """Returns the bits that knowing each target's context saves, under a Dirichlet prior."""
    shares = {target: count / len(targets) for target, count in Counter(targets).items()}
    cells = Counter(zip(contexts, targets, strict=True))
    repeats = Counter((shares[target], n) for (_, target), n in cells.items() if n > 1)
    sizes = Counter(Counter(contexts).values())

    def rising(start: float, count: int) -> float:
        return math.lgamma(start + count) - math.lgamma(start) - count * math.log(start)

    return max(
        sum(times * rising(weight * share, n) for (share, n), times in repeats.items())
        - sum(times * rising(weight, n) for n, times in sizes.items())
        for weight in _CONCENTRATIONS
    ) / math.log(2)


def _distances(value: Tokens, separator: Token) -> Iterator[int]:
    """Yields for each token how many stand between it and the separator before it."""
    last = -1
    for place, token in enumerate(value):
        yield place - last
        last = place if token == separator else last


def has_structure(values: Sequence[Tokens], separator: Token | None) -> bool:
    """Returns whether a token's place or neighbour says something about it, or about its kind."""
    tokens = [token for value in values for token in value]
    kinds = list(map(kind, tokens))
    places = [place for value in values for place in range(len(value))]
    contexts: list[Sequence[Hashable]] = [
        places,
        [len(value) - place for value in values for place in range(len(value))],
        [token for value in values for token in (None, *value)[:-1]],
        [token is None or kind(token) for value in values for token in (None, *value)[:-1]],
        [(len(value), place) for value in values for place in range(len(value))],
        *([place % period for place in places] for period in (2, 3)),
    ]
    targets = [kinds, tokens] if len(set(kinds)) > 1 else [tokens]
    tests: list[tuple[Sequence[Hashable], Sequence[Hashable]]] = [
        (context, target) for target in targets for context in contexts
    ]
    if separator is not None:
        since = [distance for value in values for distance in _distances(value, separator)]
        tests.append((since, [token == separator for token in tokens]))
    return any(_saving(*test) > EVIDENCE for test in tests)
