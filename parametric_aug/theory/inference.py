"""`infer`: runs the searches on some examples, and weighs what they find."""

import math
from collections.abc import Callable, Iterable, Sequence

from parametric_aug.examples import (
    Pair,
    Token,
    Tokens,
    Vocabulary,
    is_text,
    plain_pairs,
    plain_tokens,
    shown,
)
from parametric_aug.inputs import InputModel, fit_inputs
from parametric_aug.inputs.strings import StringModel, default_alphabet
from parametric_aug.theory.classes import search_classes
from parametric_aug.theory.core.doubts import MOST_WRONG
from parametric_aug.theory.core.dsl import DSL
from parametric_aug.theory.core.hypothesis import Fit
from parametric_aug.theory.core.noise import MARGIN, Code, pair_order
from parametric_aug.theory.core.own_code import reporting_bugs
from parametric_aug.theory.core.posterior import Belief, weigh, with_exceptions
from parametric_aug.theory.core.prior import Prior
from parametric_aug.theory.core.terms import INPUT, apply, constant
from parametric_aug.theory.core.text_noise import TextCode
from parametric_aug.theory.domains import sequences
from parametric_aug.theory.domains.choice import search_lists, search_text
from parametric_aug.theory.domains.lists import LISTS
from parametric_aug.theory.grammar import search_grammars, search_terms
from parametric_aug.theory.grammar.rules import SETTLED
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
from parametric_aug.theory.theory import Theory

DEFAULT_BUDGET = 1_000_000
"""Steps for the search for programs. They take about five seconds on one core."""

MAX_LENGTH = 1024
"""The most tokens in an example's input or output."""

_LAW_SHARE = 0.3
_STEPS_PER_EXAMPLE = 500
"""Laws and grammars read every example, so their budgets grow by this for each."""

_SHARE_FOR_NEW_WORDS = 0.05
"""The budget's share that programs get if the outputs are mostly words that the inputs lack."""

_GRAMMAR_SHARE = 5
"""Grammars may take this many times the budget. Their searches leave early on other data."""

_TABLE_BITS = 7.0
"""The cost of being a table of laws, as users' functions mostly have a closed form."""

_PATTERN_SHARE = 0.8
"""A table of sentence patterns is kept if it costs less than this share of the best other fit."""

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


def _is_settled(code: Code, fits: Sequence[Fit]) -> bool:
    """Whether the best fit is worth its cost, and has so few exceptions that they may be slips."""
    checked = [fit for fit in fits if fit.wrong is not None]
    best = min(checked, key=lambda fit: _best_total(code, [fit]), default=None)
    if best is None or _best_total(code, [best]) >= code.baseline_bits:
        return False
    return len(best.wrong or ()) <= SETTLED * len(code.order)


def _programs_and_grammars(
    code: Code, dsl: DSL | None, steps: float, whole: Budget
) -> tuple[list[Fit], bool]:
    """Returns the fits, and whether the search that matters came to an end within its budget."""
    translates = _writes_new_words(code)
    share = _SHARE_FOR_NEW_WORDS if translates and not (dsl and dsl.added) else 1
    fits, finished = search_lists(code, dsl, Budget(share * steps, whole=whole))
    total = _best_total(code, fits)
    if total < code.baseline_bits / 2 and (code.ordered or not fits[0].wrong):
        return fits, finished
    # A program that is right but for some slips keeps the inputs' format, where a grammar that
    # copies tokens would read its separators as operators.
    has_program = total < code.baseline_bits / 2 and (
        len(fits[0].wrong or ()) <= MOST_WRONG * len(code.order)
    )
    searches: list[Callable[[Budget], list[Fit]]] = [
        lambda budget: [] if has_program else search_terms(code, dsl or LISTS, budget),
        lambda budget: search_grammars(code, budget),
    ]
    found: list[Fit] = []
    both = Budget(_GRAMMAR_SHARE * steps + _STEPS_PER_EXAMPLE * len(code.order), whole=whole)
    for search, part in zip(searches[:: -1 if translates else 1], (0.8, 1), strict=True):
        budget = both.part(part)
        found += with_exceptions(code, search(budget))
        if (best := _best_total(code, found)) < total:
            total, finished = best, not budget.exhausted
        if _is_settled(code, found):
            break
    return fits + found, finished


def _searched(
    code: Code,
    model: InputModel,
    dsl: DSL | None,
    laws_only: bool,
    steps: float,
    progress: Callable[[float], object] | None,
) -> tuple[list[Belief], float, bool]:
    """Returns the beliefs, the saving and whether the budget ran out."""
    reading = _STEPS_PER_EXAMPLE * len(code.order)
    if isinstance(code, TextCode):
        budget = Budget(steps, progress)
        fits, finished = search_text(code, dsl, budget)
    elif laws_only:
        budget = Budget(steps + reading, progress)
        fits, finished = search_laws(code, budget, code.baseline_bits + MARGIN), True
    else:
        whole = Budget(steps * (1 + _GRAMMAR_SHARE + _LAW_SHARE) + 2 * reading, progress)
        prior = Prior(dsl or LISTS, code.pairs, code.alphabet)
        fits, finished = _programs_and_grammars(code, dsl, steps, whole)
        budget = Budget(steps * _LAW_SHARE + reading, whole=whole)
        sources = [(t, bits) for t in _TABLE_SOURCES if (bits := prior.cost(t)) < math.inf]
        tables = search_laws(code, budget, _best_total(code, fits), sources)
        fits += [fit._replace(bits=fit.bits + _TABLE_BITS) for fit in tables]
        total = _best_total(code, fits)
        if total > code.baseline_bits / 2 or not _is_settled(code, fits):
            # A table of patterns answers few inputs, so it must be far cheaper than the rest.
            patterns = search_classes(code)
            if _best_total(code, patterns) < _PATTERN_SHARE * total:
                return *weigh(code, patterns, model, True), False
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
                f"the labels cannot all be trusted: {shown(x)} has the outputs {shown(other)} and "
                f"{shown(y)}",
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

    It searches over programs, symmetry laws, grammars and word classes. A hypothesis has the weight
    `2 ** -bits`, where the bits describe it and the examples that it gets wrong. Their order does
    not matter.

    Args:
        pairs: `(input, output)` lists of integers or strings. Or text: each output is a string, and
            each input a string or a list of columns. Some outputs may be wrong.
        alphabet: the tokens that new inputs may hold. By default, those of the given inputs.
        assume: laws that you know, such as `("increasing", "any_order")`. They need no support,
            nothing else is looked for, and no label may be wrong.
        budget: the steps that the search may take. The result does not depend on the machine.
        symmetries_only: look for symmetry laws alone, with no programs and no grammars.
        progress: is called now and then with the share of the budget that is used.
        uniform_inputs: take any list of the alphabet for an input, whatever format the examples
            have. New inputs are then uniform, and no list is unlike the examples.
        dsl: what programs are made of, such as `LISTS.add(mine)`. By default, `TEXT` for
            strings, and otherwise `LISTS`, and `RUNS` if the lists look like rows of objects.
            A DSL for lists works on the characters of strings.
        trust_labels: allow no exceptions, as every label is known to be right.

    Returns:
        The theory. If the examples show no rule, it answers `None` or has low confidence.

    Raises:
        LawRefutedError: the examples contradict `assume`, or trusted labels each other.
        TypeError: a token is neither an integer nor a string, or `dsl` is no DSL.
        ValueError: there are no examples, one is too long, or an option is invalid.
        Exception: the error of a primitive of yours, if it is a bug and no call gave a value.

    >>> lists = [[3, 1, 4], [5, 9, 2, 6, 5], [8, 9, 7, 9, 3, 2], [6, 2, 8, 3], [7, 0, 4, 4, 1]]
    >>> theory = infer([(x, sorted(x[1:])) for x in lists])
    >>> theory.best
    'the output is sorted(x[1:])'
    >>> guess = theory.predict([4, 8, 1, 5])
    >>> guess.output, guess.confidence > 0.9
    ((1, 5, 8), True)
    >>> names = ["Ada Byron", "Alan Turing", "Emmy Noether", "Kurt Gödel"]
    >>> infer(list(zip(names, ["A.B.", "A.T.", "E.N.", "K.G."]))).predict("Tom Li").output
    'T.L.'
    """
    examples = plain_pairs(pairs)
    if not examples:
        raise ValueError("there are no examples to infer a theory from")
    text = is_text(examples)
    sides = ("".join(side) if text else side for pair in examples for side in pair)
    if (longest := max(map(len, sides))) > MAX_LENGTH:
        what = "characters on one side" if text else "tokens in one list"
        raise ValueError(f"an example has {longest} {what}; the limit is {MAX_LENGTH}")
    if not 1 <= budget < math.inf:
        raise ValueError(f"budget must be a number of steps from 1 up, not {budget}")
    tokens = (
        ()
        if alphabet is None
        else Vocabulary(plain_tokens(list(alphabet) if text else alphabet)).tokens
    )
    if alphabet is not None and not tokens:
        raise ValueError("the alphabet is empty; leave it out to use the inputs' tokens")
    if dsl is not None and not isinstance(dsl, DSL):
        raise TypeError(f"dsl must be a DSL, such as LISTS.add(mine), not {dsl!r}")
    laws = (assume,) if isinstance(assume, str) else tuple(assume)
    if text and (laws or symmetries_only or uniform_inputs):
        raise ValueError(
            "assume, symmetries_only and uniform_inputs are about lists of tokens; leave them out, "
            "or split the strings into lists"
        )
    if dsl and dsl.takes_text and not text:
        raise TypeError("this DSL is for text, so each output must be a string")
    if trust_labels:
        check_consistent(examples)
    # Everything runs on the examples in one fixed order, so that the given order changes nothing.
    order = sorted(range(len(examples)), key=lambda index: pair_order(examples[index]))
    inputs = sorted((x for x, _ in examples), key=repr)
    tokens = tokens or (default_alphabet(inputs) if text else ())
    code = (TextCode if text else Code)([examples[i] for i in order], tokens, not trust_labels)
    fit = StringModel if text else InputModel if uniform_inputs else fit_inputs
    model = fit(inputs, code.alphabet)
    if laws:
        check_stated(laws, examples)  # A counterexample is named by the given indices.
        beliefs, saving, exhausted = _stated(code, model, laws, Budget(budget, progress))
    else:
        with reporting_bugs():
            beliefs, saving, exhausted = _searched(
                code, model, dsl, symmetries_only, budget, progress
            )
    beliefs = [
        b._replace(exceptions=tuple(sorted(order[i] for i in b.exceptions))) for b in beliefs
    ]
    return Theory(examples, code.alphabet, beliefs, saving, exhausted, laws, model)
