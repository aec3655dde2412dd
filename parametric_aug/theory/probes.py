"""Inputs of a theory's own making: to tell hypotheses apart, and to label as new examples."""

import itertools
import random
from collections.abc import Iterator, Sequence

from parametric_aug.examples import Tokens, token_order
from parametric_aug.inputs import InputModel
from parametric_aug.inputs.strings import StringModel

_MAX_EXTRA_LENGTH = 12


def vary(rng: random.Random, x: Tokens, alphabet: Tokens, seen_tokens: Tokens) -> Tokens:
    """Returns some relative of `x`, of the same length. It knows no law."""
    distinct = sorted(set(x), key=token_order)
    move = rng.randrange(6)
    if move == 0 or not x:
        return tuple(rng.sample(x, len(x)))
    if move == 1:
        return tuple(rng.choices(seen_tokens, k=len(x)))
    if move == 2 and len(distinct) <= len(alphabet):
        images = sorted(rng.sample(alphabet, len(distinct)), key=token_order)
        swaps = dict(zip(distinct, images, strict=True))
    elif move == 3 and not any(isinstance(token, str) for token in (distinct[-1], alphabet[-1])):
        offset = rng.choice(alphabet) - distinct[0]
        swaps = {token: token + offset for token in distinct}
    else:
        swaps = {rng.choice(distinct): rng.choice(alphabet)}
    return tuple(swaps.get(token, token) for token in x)


def _longest_probe(longest: int) -> int:
    return longest + min(longest + 2, _MAX_EXTRA_LENGTH)


def _probes(rng: random.Random, inputs: Sequence[Tokens], alphabet: Tokens) -> Iterator[Tokens]:
    longest = max(map(len, inputs))
    while True:
        x, other = rng.choice(inputs), rng.choice(inputs)
        length = rng.randint(1, _longest_probe(longest))
        yield tuple(rng.choices(alphabet, k=len(x)))
        yield tuple(rng.choices(alphabet, k=length))
        yield tuple(rng.choices(x + other or alphabet, k=length))
        yield tuple(rng.choices(x or alphabet, k=len(x)))
        yield vary(rng, x, alphabet, other or alphabet)


def arbitrary_probes(model: InputModel, count: int) -> list[Tokens]:
    """Returns the same mix of lists every time, of any format, and some shorter and longer."""
    if isinstance(model, StringModel):
        return list(dict.fromkeys(itertools.islice(model.strangers(random.Random(0)), count // 3)))
    if not model.alphabet:
        return list(model.given[:1])
    lists = _probes(random.Random(0), model.given, model.alphabet)
    return list(dict.fromkeys(itertools.islice(lists, count)))


def probes(model: InputModel, count: int) -> list[Tokens]:
    """Returns the same well-formed inputs every time. Some are shorter and some longer."""
    if isinstance(model, StringModel):
        return list(dict.fromkeys(itertools.islice(model.draw(random.Random(0)), count // 2)))
    if model.uniform:
        return arbitrary_probes(model, count)
    rng, longest = random.Random(0), max(map(len, model.given))
    inputs = list(itertools.islice(model.draw(rng), count - count // 4))
    for length in rng.choices(range(1, _longest_probe(longest) + 1), k=count // 4):
        inputs += itertools.islice(model.draw(rng, length), 1)
    return list(dict.fromkeys(inputs))
