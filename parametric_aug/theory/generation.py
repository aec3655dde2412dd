"""Proposes new inputs, and keeps those on which a theory is sure."""

import itertools
import random
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import TypeAlias

from parametric_aug.examples import Pair, Tokens, Value
from parametric_aug.inputs.brackets import Brackets, find_brackets
from parametric_aug.inputs.lists import ListModel, vary

Labeller: TypeAlias = Callable[[Sequence[Tokens]], list[Tokens | None]]
"""Gives each input its output, or `None` if it is not to be kept."""

_BATCH, _TRIES_TO_BALANCE = 400, 20_000
_MIN_FRESH_YIELD = 4
"""Inputs are drawn from the model for as long as a batch gives this many new examples."""

_MAX_BATCHES_PER_KEPT = 0.1
_PATIENCE = 10
"""A grammar's proposals end after this many batches in a row give nothing."""


def _labelled(label: Labeller, xs: Iterator[Tokens], tried: set[Tokens]) -> list[Pair]:
    fresh = [x for x in dict.fromkeys(xs) if x not in tried]
    tried.update(fresh)
    return [(x, y) for x, y in zip(fresh, label(fresh), strict=True) if y is not None]


def _drawn(
    rng: random.Random, model: ListModel, brackets: Brackets | None, length: int
) -> Iterator[Tokens]:
    if brackets and brackets.are_alone:
        return brackets.draw(rng, length)
    drawn = model.draw(rng, length)
    return (
        filter(brackets.balance, itertools.islice(drawn, _TRIES_TO_BALANCE)) if brackets else drawn
    )


def of_length(
    rng: random.Random,
    label: Labeller,
    given: Sequence[Pair],
    model: ListModel,
    length: int,
    count: int,
) -> list[Pair]:
    """Returns up to `count` new examples of one length.

    Draws from the input model come first, as they have as many ties as test inputs do. A table is
    sure of few of those, so they are followed by well-formed variations of the inputs so far.
    """
    seen_tokens = tuple(dict.fromkeys(token for x, _ in given for token in x)) or model.alphabet
    brackets = find_brackets([x for x, _ in given])
    pool = [x for x, _ in given if len(x) == length]
    tried, made, fresh = set(pool), list[Pair](), True
    for _ in range(2 + int(_MAX_BATCHES_PER_KEPT * count)):
        xs: Iterator[Tokens]
        if fresh:
            xs = itertools.islice(_drawn(rng, model, brackets, length), _BATCH)
        else:
            varied = (
                vary(rng, rng.choice(pool), model.alphabet, seen_tokens) for _ in range(_BATCH)
            )
            xs = filter(model.is_well_formed, varied)
            xs = filter(brackets.balance, xs) if brackets else xs
        batch = _labelled(label, xs, tried)
        made += batch
        pool += [x for x, _ in batch]
        if len(made) >= count or not (batch or (fresh and pool)):
            break
        fresh &= len(batch) >= _MIN_FRESH_YIELD
    return made[:count]


def from_proposals(
    proposals: Iterator[Tokens],
    label: Labeller,
    given: Sequence[Pair],
    lengths: Sequence[int],
    count: int,
    size: Callable[[Value], int] = len,
) -> list[Pair]:
    """Returns up to `count` new examples of each length, from a stream of inputs."""
    tried, made = {x for x, _ in given}, list[Pair]()
    room, idle = Counter(dict.fromkeys(lengths, count)), 0
    while idle < _PATIENCE and room.total():
        idle += 1
        xs = (x for x in itertools.islice(proposals, _BATCH) if room[size(x)])
        for x, y in _labelled(label, xs, tried):
            if room[size(x)]:
                room[size(x)] -= 1
                made.append((x, y))
                idle = 0
    return sorted(made, key=lambda pair: size(pair[0]))
