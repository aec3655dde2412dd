"""`infer`: runs the three searches on some examples, and weighs what they find."""

import math
from collections.abc import Callable, Iterable, Sequence

from parametric_aug.examples import Pair, Token, Tokens, Vocabulary, plain_tokens
from parametric_aug.inputs import InputModel, fit_inputs
from parametric_aug.theory.core.dsl import DSL
from parametric_aug.theory.core.hypothesis import Fit
from parametric_aug.theory.core.noise import MARGIN, Code, pair_order
from parametric_aug.theory.core.posterior import Belief, weigh, with_exceptions
from parametric_aug.theory.core.prior import Prior
from parametric_aug.theory.core.terms import INPUT, apply, constant
from parametric_aug.theory.domains import sequences
from parametric_aug.theory.domains.lists import LISTS
from parametric_aug.theory.grammar import search_grammars
from parametric_aug.theory.laws.search import search_laws
from parametric_aug.theory.laws.stated import (
    ANY_ORDER,
    POSITIONS,
    LawRefutedError,
    check_stated,
    fit_stated,
    search_positions,
)
from parametric_aug.theory.search.budget import Budget
from parametric_aug.theory.search.programs import search_programs
from parametric_aug.theory.stages.adapter import with_added_stages
from parametric_aug.theory.theory import Theory

DEFAULT_BUDGET = 1_000_000
"""Steps for the search for programs. They take about 4 seconds on one core."""

MAX_LENGTH = 1024
"""The most tokens in an example's input or output."""

_LAW_SHARE = 0.3
_STEPS_PER_EXAMPLE = 500
"""Laws and grammars read every example, so their budgets grow by this for each."""

_SHARE_FOR_NEW_WORDS = 0.05
"""The budget's share that programs get if the outputs are mostly words that the inputs lack."""

_GRAMMAR_SHARE = 4
"""Grammars may take this many times the budget. Their search leaves early on other data."""

_TABLE_BITS = 7.0
"""The cost of being a table of laws, as users' functions mostly have a closed form."""

_TABLE_SOURCES = (
    apply(sequences.reverse, INPUT),
    apply(sequences.unique, INPUT),
    apply(sequences.drop, INPUT, constant(1)),
    apply(sequences.drop_last, INPUT, constant(1)),
)
"""A table of tokens is tried on these lists, as well as on the input."""


def _best_total(code: Code, fits: Sequence[Fit]) -> float:
    totals = (f.bits + code.data_bits(f.wrong) for f in fits if f.wrong is not None)
    return min([code.baseline_bits, *totals])


def _writes_new_words(code: Code) -> bool:
    new = [isinstance(t, str) and t not in x for x, y in code.pairs for t in y]
    return 2 * sum(new) > len(new) and not code.ordered


def _programs_and_grammars(
    code: Code, prior: Prior, steps: float, whole: Budget
) -> tuple[list[Fit], bool]:
    """Returns the fits, and whether the search that matters came to an end within its budget."""
    share = _SHARE_FOR_NEW_WORDS if _writes_new_words(code) and not prior.grammar.dsl.added else 1
    programs, finished = search_programs(code, prior, Budget(share * steps, whole=whole))
    fits = with_exceptions(code, programs[:1]) + programs[1:]
    total = _best_total(code, fits)
    if total < code.baseline_bits / 2 and (code.ordered or not fits[0].wrong):
        return fits, finished
    budget = Budget(_GRAMMAR_SHARE * steps + _STEPS_PER_EXAMPLE * len(code.order), whole=whole)
    grammars = with_exceptions(code, search_grammars(code, budget))
    if _best_total(code, grammars) < total:
        finished = not budget.exhausted
    return fits + grammars, finished


def _searched(
    code: Code,
    model: InputModel,
    dsl: DSL | None,
    steps: float,
    progress: Callable[[float], object] | None,
) -> tuple[list[Belief], float, bool]:
    """Returns the beliefs, the saving and whether the budget ran out. No DSL means laws alone."""
    reading = _STEPS_PER_EXAMPLE * len(code.order)
    if dsl is None:
        budget = Budget(steps + reading, progress)
        fits, finished = search_laws(code, budget, code.baseline_bits + MARGIN), True
    else:
        whole = Budget(steps * (1 + _GRAMMAR_SHARE + _LAW_SHARE) + 2 * reading, progress)
        prior = Prior(dsl, code.pairs, code.alphabet)
        fits, finished = _programs_and_grammars(code, prior, steps, whole)
        budget = Budget(steps * _LAW_SHARE + reading, whole=whole)
        sources = [(t, bits) for t in _TABLE_SOURCES if (bits := prior.cost(t)) < math.inf]
        tables = search_laws(code, budget, _best_total(code, fits), sources)
        fits += [fit._replace(bits=fit.bits + _TABLE_BITS) for fit in tables]
    return *weigh(code, fits, model, finished), not finished or budget.exhausted


def _stated(
    code: Code, model: InputModel, laws: Sequence[str], budget: Budget
) -> tuple[list[Belief], float, bool]:
    tables = fit_stated(laws, code)
    beliefs, finished = [Belief(table, 1.0, 1.0) for table in tables], True
    if POSITIONS in laws:
        fixed = tuple(t for table in tables for t in table.structure.relabelling.fixed)
        fits, finished = search_positions(code, ANY_ORDER in laws, fixed, budget)
        beliefs = weigh(code, fits, model, finished, stated=True)[0] + beliefs
    total = sum(belief.weight for belief in beliefs)
    beliefs = [belief._replace(weight=belief.weight / total) for belief in beliefs]
    return beliefs, math.inf, not finished


def check_consistent(pairs: Sequence[Pair]) -> None:
    """Raises `LawRefutedError` if one input has two outputs, so that no function fits them all."""
    firsts: dict[Tokens, int] = {}
    for index, (x, y) in enumerate(pairs):
        if (other := pairs[firsts.setdefault(x, index)][1]) != y:
            raise LawRefutedError(
                f"the labels cannot all be trusted: {list(x)} has the outputs {list(other)} and "
                f"{list(y)}",
                [firsts[x], index],
            )


def infer(
    pairs: Iterable[tuple[Sequence[Token], Sequence[Token]]],
    *,
    alphabet: Iterable[Token] | None = None,
    assume: Sequence[str] = (),
    budget: int = DEFAULT_BUDGET,
    symmetries_only: bool = False,
    progress: Callable[[float], object] | None = None,
    uniform_inputs: bool = False,
    dsl: DSL | None = None,
    trust_labels: bool = False,
) -> Theory:
    """Finds what a few examples say about the function behind them. It runs on the host.

    It searches over programs, symmetry laws and grammars. A hypothesis has the weight `2 ** -bits`,
    where the bits describe it and the examples that it gets wrong. Their order does not matter.

    Args:
        pairs: `(input, output)` lists of integers or strings. Some outputs may be wrong.
        alphabet: the tokens that new inputs may hold. By default, those of the given inputs.
        assume: laws that you know, such as `("increasing", "any_order")`. They need no support,
            nothing else is looked for, and no label may be wrong.
        budget: the steps that the search may take. The result does not depend on the machine.
        symmetries_only: look for symmetry laws alone, with no programs and no grammars.
        progress: is called now and then with the share of the budget that is used.
        uniform_inputs: take any list of the alphabet for an input, whatever format the examples
            have. New inputs are then uniform, and no list is unlike the examples.
        dsl: what programs are made of, such as `LISTS.add(mine)`. By default, `LISTS` and any
            stages that have been added.
        trust_labels: allow no exceptions, as every label is known to be right.

    Returns:
        The theory. If the examples show no rule, it answers `None` or has low confidence.

    Raises:
        LawRefutedError: the examples contradict `assume`, or trusted labels each other.
        TypeError: a token is neither an integer nor a string, or `dsl` is no DSL.
        ValueError: there are no examples, one is too long, or an option is invalid.

    >>> lists = [[3, 1, 4], [5, 9, 2, 6, 5], [8, 9, 7, 9, 3, 2], [6, 2, 8, 3], [7, 0, 4, 4, 1]]
    >>> theory = infer([(x, sorted(x[1:])) for x in lists])
    >>> theory.best
    'the output is sorted(x[1:])'
    >>> guess = theory.predict([4, 8, 1, 5])
    >>> guess.output, guess.confidence > 0.9
    ((1, 5, 8), True)
    """
    examples = tuple((plain_tokens(x), plain_tokens(y)) for x, y in pairs)
    if not examples:
        raise ValueError("there are no examples to infer a theory from")
    if (longest := max(len(tokens) for pair in examples for tokens in pair)) > MAX_LENGTH:
        raise ValueError(f"an example has {longest} tokens in one list; the limit is {MAX_LENGTH}")
    if not 1 <= budget < math.inf:
        raise ValueError(f"budget must be a number of steps from 1 up, not {budget}")
    tokens = () if alphabet is None else Vocabulary(plain_tokens(alphabet)).tokens
    if alphabet is not None and not tokens:
        raise ValueError("the alphabet is empty; leave it out to use the inputs' tokens")
    if dsl is not None and not isinstance(dsl, DSL):
        raise TypeError(f"dsl must be a DSL, such as LISTS.add(mine), not {dsl!r}")
    laws = (assume,) if isinstance(assume, str) else tuple(assume)
    if trust_labels:
        check_consistent(examples)
    # Everything runs on the examples in one fixed order, so that the given order changes nothing.
    order = sorted(range(len(examples)), key=lambda index: pair_order(examples[index]))
    code = Code([examples[index] for index in order], tokens, noisy=not trust_labels)
    inputs = sorted((x for x, _ in examples), key=repr)
    model = (InputModel if uniform_inputs else fit_inputs)(inputs, code.alphabet)
    if laws:
        check_stated(laws, examples)  # A counterexample is named by the given indices.
        beliefs, saving, exhausted = _stated(code, model, laws, Budget(budget, progress))
    else:
        dsl = None if symmetries_only else dsl or with_added_stages(LISTS)
        beliefs, saving, exhausted = _searched(code, model, dsl, budget, progress)
    beliefs = [
        b._replace(exceptions=tuple(sorted(order[i] for i in b.exceptions))) for b in beliefs
    ]
    return Theory(examples, code.alphabet, beliefs, saving, exhausted, laws, model)
