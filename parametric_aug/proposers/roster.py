"""The proposers that apply to some examples, each with its pool of steps and its promise."""

import math
from collections.abc import Collection, Iterator, Sequence

from parametric_aug.domains import LISTS, sequences
from parametric_aug.proposers.answers import with_exceptions
from parametric_aug.proposers.candidates import Candidate, fit_candidates
from parametric_aug.proposers.grammar import search_grammars, search_terms
from parametric_aug.proposers.hypothesis import Fit
from parametric_aug.proposers.languages import Language
from parametric_aug.proposers.laws.search import search_laws
from parametric_aug.proposers.phrases import has_brackets, search_phrases
from parametric_aug.proposers.program import Program
from parametric_aug.proposers.programs import program_rounds
from parametric_aug.proposers.proposer import Proposal, Proposer, in_one_turn
from parametric_aug.synthesis.primitives import Primitive
from parametric_aug.synthesis.prior import Prior
from parametric_aug.synthesis.search.budget import Budget
from parametric_aug.synthesis.terms import INPUT, apply, constant
from parametric_aug.values.noise import MARGIN, Dataset

_STEPS_PER_EXAMPLE = 500
"""Laws and grammars read every example, so their pools grow by this for each."""

_GRAMMAR_POOL, _LAW_POOL = 5, 0.3
"""Those pools as multiples of the budget. A search for grammars leaves early on other data."""

_SHORT_WAIT = 0.05
"""The share of the budget in which most short programs are found."""

_INTEGERS_AS_WORDS = 0.05
"""The promise of a grammar on integers, which are seldom the words of a language."""

_TABLE_BITS = 7.0
"""The cost of being a table of laws, as users' functions mostly have a closed form."""

_TABLE_SOURCES = (
    apply(sequences.reverse, INPUT),
    apply(sequences.unique, INPUT),
    apply(sequences.drop, INPUT, constant(1)),
    apply(sequences.drop_last, INPUT, constant(1)),
)
"""A table of tokens is tried on these lists, as well as on the input."""


def _programs(
    language: Language, data: Dataset, pool: Budget, primitives: Collection[Primitive]
) -> Proposer:
    def turns(budget: Budget, bound: float) -> Iterator[Proposal]:
        for found, finished in program_rounds(language.prior, budget):
            programs = ((Program(language.on_the_examples(t), data.kinds), b) for t, b in found)
            fits = [
                Fit(program, bits + language.bits, primitives=primitives)
                for program, bits in programs
            ]
            yield Proposal(fits, finished)

    return Proposer(turns, pool, language.promise)


def _best_first(data: Dataset, fits: Sequence[Fit]) -> list[Fit]:
    return sorted(with_exceptions(data, fits), key=lambda fit: fit.total(data))


def _grammars(data: Dataset, prior: Prior, steps: float) -> Iterator[Proposer]:
    """Yields the searches for words as templates of output, and for words as list functions."""
    pool = Budget(_GRAMMAR_POOL * steps + _STEPS_PER_EXAMPLE * len(data.order))
    # Templates suit outputs of new words, and list functions outputs that copy their inputs.
    is_new = [token not in x for x, y in data.pairs for token in y]
    new_share = (sum(is_new) + 1) / (len(is_new) + 2)
    promise = _INTEGERS_AS_WORDS if data.ordered else 1.0

    def templates(budget: Budget, bound: float) -> list[Fit]:
        return _best_first(data, search_grammars(data, budget))

    def functions(budget: Budget, bound: float) -> list[Fit]:
        return _best_first(data, search_terms(data, prior.grammar.dsl, budget.part(0.8)))

    for search, share in ((templates, new_share), (functions, 1 - new_share)):
        yield Proposer(in_one_turn(search), pool, promise * share, _SHORT_WAIT * steps)


def _phrases(data: Dataset, steps: float) -> Proposer:
    """Returns the induction of a phrase grammar. It is skipped if little is left to explain."""
    reading = _STEPS_PER_EXAMPLE * len(data.order)

    def induce(budget: Budget, bound: float) -> list[Fit]:
        return search_phrases(data) if budget.spend(reading / 10) else []

    # Brackets in the outputs are a sign of meanings. Without them, the quicker searches go first.
    wait = _SHORT_WAIT / 2 if has_brackets(data) else _GRAMMAR_POOL
    return Proposer(in_one_turn(induce), Budget(reading), wait=wait * steps)


def _laws(data: Dataset, prior: Prior, steps: float) -> Proposer:
    """Returns the search for a table under symmetry laws."""
    reading = _STEPS_PER_EXAMPLE * len(data.order)

    def laws(budget: Budget, bound: float) -> list[Fit]:
        sources = [(term, bits) for term in _TABLE_SOURCES if (bits := prior.cost(term)) < math.inf]
        fits = search_laws(data, budget, bound, sources)
        return _best_first(data, [fit._replace(bits=fit.bits + _TABLE_BITS) for fit in fits])

    pool = Budget(_LAW_POOL * steps + reading)
    last = _GRAMMAR_POOL * steps
    # A table is given up once it costs more than the best description, so it needs no other limit.
    return Proposer(in_one_turn(laws), pool, wait=last, least_share=1, only_generalises=True)


def roster(
    data: Dataset, languages: Sequence[Language], candidates: Sequence[Candidate], steps: float
) -> list[Proposer]:
    """Returns the proposers for some examples. `steps` is the budget for programs."""
    pool, total = Budget(steps), sum(language.promise for language in languages)
    members = frozenset(m for one in languages for m in one.prior.grammar.dsl.primitives)
    found = [
        _programs(one._replace(promise=one.promise / total), data, pool, members)
        for one in languages
    ]
    if candidates:
        # They wait, so that programs that would be their rivals are found first.
        turns = in_one_turn(lambda *_: fit_candidates(candidates, data))
        found.append(Proposer(turns, Budget(1), wait=4 * _SHORT_WAIT * steps))
    if data.kinds.are_tokens:  # Laws swap tokens, and grammars read them as words.
        lists = (one.prior for one in languages if one.prior.grammar.dsl.subject is LISTS.subject)
        prior = next(lists, None) or Prior(LISTS, data)
        found += [*_grammars(data, prior, steps), _phrases(data, steps), _laws(data, prior, steps)]
    return found


def laws_alone(data: Dataset, steps: float) -> list[Proposer]:
    """Returns the one proposer for `symmetries_only`."""

    def laws(budget: Budget, bound: float) -> list[Fit]:
        return _best_first(data, search_laws(data, budget, bound + MARGIN))

    pool = Budget(steps + _STEPS_PER_EXAMPLE * len(data.order))
    return [Proposer(in_one_turn(laws), pool, only_generalises=True)]
