"""The terms that a word may mean: short ones by enumeration, and longer ones from examples."""

import functools
import itertools
import random
from collections.abc import Iterator, Sequence

from parametric_aug.domains.logic import if_, less
from parametric_aug.domains.sequences import length
from parametric_aug.examples import Pair, Token, Tokens
from parametric_aug.proposers.grammar.arguments import prior_of_meanings
from parametric_aug.proposers.grammar.meanings import function_of
from parametric_aug.proposers.programs import search_programs
from parametric_aug.synthesis.dsl import DSL
from parametric_aug.synthesis.evaluation import Scope
from parametric_aug.synthesis.pcfg import Frame
from parametric_aug.synthesis.prior import Prior
from parametric_aug.synthesis.search.bank import Bank
from parametric_aug.synthesis.search.budget import Budget
from parametric_aug.synthesis.search.workspace import Workspace
from parametric_aug.synthesis.terms import INPUT, Term, apply, constant

_BITS, ENUMERATION_STEPS = 21.0, 200_000
"""Terms are enumerated up to this cost, which gives about a thousand, or for this many steps."""

_PLAIN_BITS = 11.0
"""About the cost of one primitive on the argument, such as `unique(x)`."""

_NUMBERS = (0, 1, 2, 3, 4, 5, -1)

_SIZES = (1, 2, 3, 4, 5, 6, 7, 9, 12)
_PAIRED_SIZES = ((1, 1), (1, 3), (2, 1), (2, 2), (3, 5), (5, 2), (4, 4), (7, 3), (3, 8), (6, 7))
"""The lengths of the lists that tell terms apart."""


@functools.lru_cache(maxsize=8)
def short_terms(dsl: DSL, arity: int, ordered: bool) -> tuple[Term, ...]:
    """Returns the distinct short terms that only copy from their arguments, the cheapest first.

    Args:
        dsl: what they are made of.
        arity: the number of arguments, 1 or 2.
        ordered: whether the tokens are integers.
    """
    rng = random.Random(0)
    tokens: list[Token] = [n if ordered else f"{n}" for n in range(20, 100)]

    def probes(sizes: Sequence[int]) -> Iterator[Tokens]:
        """Yields lists of distinct tokens, and then lists with many repeats."""
        yield from (tuple(rng.sample(tokens, size)) for size in sizes)
        yield from (tuple(rng.choices(tokens[:4], k=size)) for size in sizes[-3:])

    inputs: list = [*probes(_SIZES), ()]
    if arity == 2:
        sides = (probes(sizes) for sizes in zip(*_PAIRED_SIZES, strict=True))
        inputs = [*zip(*sides, strict=True), ((), ()), ((), (tokens[0],)), ((tokens[0],), ())]
    prior = prior_of_meanings(dsl, arity, [(x, ()) for x in inputs])
    data, (token,) = prior.data, prior.constants.signature.tokens
    prior.constants.values = {**prior.constants.values, token: _NUMBERS}
    space, root = Workspace(prior, data.spelled, Budget(ENUMERATION_STEPS)), prior.grammar.root
    bank = Bank(space, Scope(inputs, space.limit), Frame())
    bank.grow(_BITS, root.type)
    entries, _ = bank.cheapest(root)
    outputs = space.codebook.decode(bank.tables[root.type].codes[entries])
    terms = (
        bank.term(root.type, entry)
        for entry, ys in zip(entries, outputs, strict=True)
        if all(set(y or ()) <= set(x) for (x, _), y in zip(data.spelled, ys, strict=True))
    )
    return tuple(term for term in terms if meaning_bits(prior, term, arity) <= _BITS)


@functools.lru_cache(maxsize=2**13)
def inspects_tokens(term: Term, arity: int) -> bool:
    """Returns whether a term depends on what its tokens are, as `unique` and `sort` do.

    A term that does not commutes with any map of tokens, even one that merges some.
    """
    rng, function = random.Random(0), function_of(term)
    named = [part.value for part in term.parts() if isinstance(part.value, int | str)]
    for sizes in _PAIRED_SIZES if arity else ():
        drawn = list(dict.fromkeys([*named, *rng.sample(range(20, 100), sum(sizes))]))
        merged, tokens = {token: rng.randrange(100, 103) for token in drawn}, itertools.cycle(drawn)
        lists = [tuple(itertools.islice(tokens, size)) for size in sizes[:arity]]
        rng.shuffle(lists)  # Each argument in turn holds the tokens that the term names.
        others = [tuple(map(merged.get, x)) for x in lists]
        (y,), (other,) = (function(tuple(x) if arity == 2 else x[0]) for x in (lists, others))
        if other != (y and tuple(map(merged.get, y, y))):
            return True
    return False


def meaning_bits(prior: Prior, term: Term, arity: int) -> float:
    """Returns the cost of a meaning. Past a few bits, one that inspects its tokens pays double.

    Examples seldom repeat a token, and then `unique` is a cheap way to imitate a rearrangement.
    """
    bits = prior.cost(term)
    return bits + max(bits - _PLAIN_BITS, 0) if inspects_tokens(term, arity) else bits


def guarded(term: Term) -> list[Term]:
    """Returns the versions of a term of one argument that leave short lists as they are."""
    tests = (apply(less, apply(length, INPUT), constant(size)) for size in range(1, 5))
    return [apply(if_, test, INPUT, term) for test in tests]


def searched_terms(dsl: DSL, arity: int, pairs: Sequence[Pair], budget: Budget) -> list[Term]:
    """Returns the terms that the search for programs finds for a word's arguments and outputs."""
    return [term for term, _ in search_programs(prior_of_meanings(dsl, arity, pairs), budget).found]


def priors(dsl: DSL, pairs: Sequence[Pair]) -> dict[int, Prior]:
    """Returns what gives a meaning its cost, for each number of arguments."""
    paired: list = [((x, ()), y) for x, y in pairs]
    single, double = prior_of_meanings(dsl, 1, pairs), prior_of_meanings(dsl, 2, paired)
    return {0: single, 1: single, 2: double}
