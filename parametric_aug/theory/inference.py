"""`infer`: runs the three searches on some examples, and weighs what they find."""

import math
from collections.abc import Callable, Iterable, Sequence

from parametric_aug.examples import Token, Vocabulary, plain_tokens
from parametric_aug.inputs import InputModel, fit_inputs
from parametric_aug.theory.coding import PRICES, Code
from parametric_aug.theory.hypothesis import Budget, Fit
from parametric_aug.theory.laws.search import search_laws
from parametric_aug.theory.laws.stated import ANY_ORDER, POSITIONS, fit_stated, search_positions
from parametric_aug.theory.posterior import Belief, weigh, with_exceptions
from parametric_aug.theory.program import INPUT, apply, constant
from parametric_aug.theory.search import search_programs
from parametric_aug.theory.stages import STAGES
from parametric_aug.theory.theory import Theory
from parametric_aug.theory.words import search_grammars

DEFAULT_BUDGET = 1_000_000
"""Steps for the search over compositions. They take about 4 seconds on one core."""

MAX_LENGTH = 1024
"""The most tokens in an example's input or output."""

_LAW_SHARE = 0.3
_STEPS_PER_EXAMPLE = 500
"""Laws and grammars read every example, so their budgets grow by this for each."""

_SHARE_FOR_NEW_WORDS = 0.05
"""The budget's share that compositions get if the outputs are mostly words that the inputs lack."""

_GRAMMAR_SHARE = 4
"""Grammars may take this many times the budget. Their search leaves early on other data."""

_TABLE_VIEWS = [
    *(
        (apply(name, INPUT), STAGES[name].bits or 0)
        for name in ("reverse", "sort_down", "distinct")
    ),
    *((apply(name, INPUT), 5.5) for name in ("odd_places", "even_places")),
    *((apply(name, INPUT, constant(1)), 5.0) for name in ("drop", "drop_last")),
]


def _best_total(code: Code, fits: Sequence[Fit]) -> float:
    totals = (f.bits + code.data_bits(f.wrong) for f in fits if f.wrong is not None)
    return min([code.baseline_bits, *totals])


def _writes_new_words(code: Code) -> bool:
    new = [isinstance(t, str) and t not in x for x, y in code.pairs for t in y]
    return 2 * sum(new) > len(new)


def _compositions_and_grammars(code: Code, steps: float, whole: Budget) -> tuple[list[Fit], bool]:
    """Returns the fits, and whether the search that matters came to an end within its budget."""
    share = _SHARE_FOR_NEW_WORDS if _writes_new_words(code) else 1
    stages = [stage for stage in STAGES.values() if stage.bits]
    programs, finished = search_programs(code, stages, Budget(share * steps, whole=whole))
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
    steps: float,
    stages: bool,
    progress: Callable[[float], object] | None,
) -> Theory:
    reading = _STEPS_PER_EXAMPLE * len(code.order)
    whole = Budget(
        (steps * (1 + _GRAMMAR_SHARE + _LAW_SHARE) + 2 * reading) if stages else steps + reading,
        progress,
    )
    fits, finished = _compositions_and_grammars(code, steps, whole) if stages else ([], True)
    price = PRICES.table * stages
    budget = Budget(steps * _LAW_SHARE + reading, whole=whole) if stages else whole
    views = _TABLE_VIEWS if stages and code.ordered else _TABLE_VIEWS[:1] * stages
    tables = search_laws(code, budget, _best_total(code, fits) + PRICES.margin - price, views)
    fits += [fit._replace(bits=fit.bits + price) for fit in tables]
    beliefs, saving = weigh(code, fits, model)
    exhausted = not finished or budget.exhausted
    return Theory(code.pairs, code.alphabet, beliefs, saving, exhausted, (), model)


def _stated(code: Code, model: InputModel, laws: Sequence[str], budget: Budget) -> Theory:
    tables = fit_stated(laws, code)
    beliefs, finished = [Belief(table, 1.0, 1.0) for table in tables], True
    if POSITIONS in laws:
        fixed = tuple(t for table in tables for t in table.structure.relabelling.fixed)
        fits, finished = search_positions(code, ANY_ORDER in laws, fixed, budget)
        beliefs = weigh(code, fits, model, stated=True)[0] + beliefs
    total = sum(belief.weight for belief in beliefs)
    beliefs = [belief._replace(weight=belief.weight / total) for belief in beliefs]
    return Theory(code.pairs, code.alphabet, beliefs, math.inf, not finished, tuple(laws), model)


def infer(
    pairs: Iterable[tuple[Sequence[Token], Sequence[Token]]],
    *,
    alphabet: Iterable[Token] | None = None,
    assume: Sequence[str] = (),
    budget: int = DEFAULT_BUDGET,
    symmetries_only: bool = False,
    progress: Callable[[float], object] | None = None,
    uniform_inputs: bool = False,
) -> Theory:
    """Finds what a few examples say about the function behind them. It runs on the host.

    It searches over compositions of stages, symmetry laws and grammars. A hypothesis has the
    weight `2 ** -bits`, where the bits pay for it and for the examples that it gets wrong.

    Args:
        pairs: `(input, output)` lists of integers or strings. Some outputs may be wrong.
        alphabet: the tokens that new inputs may hold. By default, those of the given inputs.
        assume: laws that you know, such as `("increasing", "any_order")`. They need no support,
            nothing else is looked for, and no label may be wrong.
        budget: the steps that the search may take. The result does not depend on the machine.
        symmetries_only: look for symmetry laws alone, with no stages and no grammars.
        progress: is called now and then with the share of the budget that is used.
        uniform_inputs: take any list of the alphabet for an input, whatever format the examples
            have. New inputs are then uniform, and no list is unlike the examples.

    Returns:
        The theory. If the examples show no rule, it answers `None` or has low confidence.

    Raises:
        LawRefutedError: the examples contradict `assume`.
        TypeError: a token is neither an integer nor a string.
        ValueError: there are no examples, one is too long, or an option is invalid.

    >>> lists = [[3, 1, 4], [5, 9, 2, 6, 5], [8, 9, 7, 9, 3, 2], [6, 2, 8, 3], [7, 0, 4, 4, 1]]
    >>> theory = infer([(x, sorted(x[1:])) for x in lists])
    >>> theory.best
    'the output is (x without its first 1) sorted'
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
    code, laws = Code(examples, tokens), [assume] if isinstance(assume, str) else list(assume)
    inputs = [x for x, _ in examples]
    model = (InputModel if uniform_inputs else fit_inputs)(inputs, code.alphabet)
    if laws:
        return _stated(code, model, laws, Budget(budget, progress))
    return _searched(code, model, budget, not symmetries_only, progress)
