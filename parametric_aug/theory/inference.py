"""`infer`: runs the searches on some examples, and weighs what they find."""

import math
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from typing import Any

from parametric_aug.domains import VALUES
from parametric_aug.examples import Pair, Token, Tokens, Value, Vocabulary, plain_tokens, shown
from parametric_aug.inputs import InputModel
from parametric_aug.proposers.candidates import named_candidates
from parametric_aug.proposers.languages import languages
from parametric_aug.proposers.laws.stated import (
    ANY_ORDER,
    POSITIONS,
    LawRefutedError,
    check_stated,
    fit_stated,
    search_positions,
)
from parametric_aug.proposers.roster import laws_alone, roster
from parametric_aug.synthesis.dsl import DSL
from parametric_aug.synthesis.own_code import reporting_bugs
from parametric_aug.synthesis.search.budget import Budget
from parametric_aug.theory.input_models import alphabet_of, find_formats, input_model
from parametric_aug.theory.posterior import Belief, Posterior, weigh
from parametric_aug.theory.scheduler import run_proposers
from parametric_aug.theory.theory import Theory
from parametric_aug.theory.unused import why_unused
from parametric_aug.values.frozen import parts_of
from parametric_aug.values.noise import Dataset, pair_order
from parametric_aug.values.recognition import Kinds, recognise

DEFAULT_BUDGET = 1_000_000
"""Steps for the search for programs. They take about five seconds on one core."""

MAX_LENGTH = 1024
"""The most tokens, characters or single values in an example's input or output."""


def _stated(
    data: Dataset, model: InputModel, laws: Sequence[str], budget: Budget
) -> tuple[Posterior, bool]:
    tables = fit_stated(laws, data)
    beliefs, finished = [Belief(table, 1.0) for table in tables], True
    if POSITIONS in laws:
        fixed = tuple(t for table in tables for t in table.structure.relabelling.fixed)
        fits, finished = search_positions(data, ANY_ORDER in laws, fixed, budget)
        beliefs = weigh(data, fits, model, stated=True).beliefs + beliefs
    total = sum(belief.weight for belief in beliefs)
    beliefs = [belief._replace(weight=belief.weight / total) for belief in beliefs]
    return Posterior(beliefs, math.inf), not finished


def check_consistent(pairs: Sequence[Pair]) -> None:
    """Raises `LawRefutedError` if one input has two outputs, so that no function fits them all."""
    kinds, frozen = recognise(pairs)
    firsts: dict[Value, int] = {}
    for index, (x, y) in enumerate(frozen):
        if not kinds.output.same(other := frozen[firsts.setdefault(x, index)][1], y):
            raise LawRefutedError(
                f"the labels cannot all be trusted: {shown(x)} has the outputs {shown(other)} and "
                f"{shown(y)}",
                [firsts[x], index],
            )


def _check_lengths(kinds: Kinds, pairs: Sequence[Pair]) -> None:
    def length(value: Value) -> int:
        if (parts := parts_of(value)) is None:
            return len(value) if isinstance(value, str) else 1
        longest_key = max(map(length, value), default=0) if isinstance(value, dict) else 0
        return max(sum(map(length, parts)), longest_key)

    if (longest := max(map(len if kinds.are_tokens else length, chain(*pairs)))) > MAX_LENGTH:
        what = "characters" if kinds.are_text else "items and characters"
        what = "tokens in one list" if kinds.are_tokens else f"{what} on one side"
        raise ValueError(f"an example has {longest} {what}; the limit is {MAX_LENGTH}")


def checked_alphabet(
    alphabet: Iterable[Token] | None, kinds: Kinds, pairs: Sequence[Pair]
) -> Tokens:
    """Returns the user's alphabet in order, or else that of the examples."""
    if alphabet is None:
        return alphabet_of(kinds, pairs)
    if not kinds.are_tokens and not kinds.are_text:
        raise ValueError("only lists of tokens and text have an alphabet; leave it out")
    return Vocabulary(plain_tokens(list(alphabet) if kinds.are_text else alphabet)).tokens


def infer(
    pairs: Iterable[tuple[Any, Any]],
    *,
    alphabet: Iterable[Token] | None = None,
    assume: Sequence[str] = (),
    budget: int = DEFAULT_BUDGET,
    candidates: Iterable[Callable[..., Any]] = (),
    symmetries_only: bool = False,
    progress: Callable[[float], object] | None = None,
    uniform_inputs: bool = False,
    dsl: DSL | None = None,
    trust_labels: bool = False,
    unlabelled: Iterable[Any] = (),
) -> Theory:
    """Finds what a few examples say about the function behind them. It runs on the host.

    It searches over programs and, for lists of tokens, over symmetry laws and grammars.
    A hypothesis has the weight `2 ** -bits`, where the bits describe it and the examples
    that it gets wrong. Their order does not matter.

    Args:
        pairs: `(input, output)` examples, some of whose outputs may be wrong. Each side is an
            integer, a float, a Boolean, a string or a date, or a list, a tuple, a dict or a frozen
            dataclass of those. A dict holds a function's arguments. See docs/values.md.
        alphabet: the tokens, or for text the characters, that new inputs may hold. By default,
            those of the given inputs.
        assume: laws that you know, such as `("increasing", "any_order")`. They need no support,
            nothing else is looked for, and no label may be wrong.
        budget: the steps that the search may take. The result does not depend on the machine.
        candidates: functions that compete as hypotheses. Each is called on many inputs of the
            examples' kind, and has no answer where it raises an error.
        symmetries_only: look for symmetry laws alone, with no programs and no grammars.
        progress: is called now and then with the share of the budget that is used.
        uniform_inputs: take any list of the alphabet for an input, whatever format the examples
            have. New inputs are then uniform, and no list is unlike the examples.
        dsl: what programs are made of, such as `VALUES.add(mine)`. By default, `VALUES`. A DSL for
            lists works on the characters of strings.
        trust_labels: allow no exceptions, as every label is known to be right.
        unlabelled: inputs that it will be asked about. It is less sure of a group of them, such as
            those with one unit, that no example belongs to.

    Returns:
        The theory. If the examples show no rule, it answers `None` or has low confidence.

    Raises:
        LawRefutedError: the examples contradict `assume`, or trusted labels each other.
        TypeError: an example holds something that is no value, the examples are of different
            kinds, or `dsl` is no DSL for them.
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
    >>> infer([({"xs": x, "k": k}, sum(x[k:])) for x in lists for k in (0, 2)]).best
    "the output is sum(x['xs'][x['k']:])"
    """
    as_tokens = alphabet is not None or bool(assume) or symmetries_only or uniform_inputs
    kinds, examples = recognise(pairs, as_tokens)
    if not examples:
        raise ValueError("there are no examples to infer a theory from")
    _check_lengths(kinds, examples)
    if not 1 <= budget < math.inf:
        raise ValueError(f"budget must be a number of steps from 1 up, not {budget}")
    if not (tokens := checked_alphabet(alphabet, kinds, examples)) and alphabet is not None:
        raise ValueError("the alphabet is empty; leave it out to use the inputs' tokens")
    if not isinstance(dsl := VALUES if dsl is None else dsl, DSL):
        raise TypeError(f"dsl must be a DSL, such as VALUES.add(mine), not {dsl!r}")
    own = named_candidates([candidates] if callable(candidates) else list(candidates), kinds)
    laws = (assume,) if isinstance(assume, str) else tuple(assume)
    if not kinds.are_tokens and (laws or symmetries_only or uniform_inputs):
        raise ValueError(
            "assume, symmetries_only and uniform_inputs are about lists of tokens; leave them out"
            + ", or split the strings into lists" * kinds.are_text
        )
    if own and (laws or symmetries_only):
        raise ValueError("assume and symmetries_only allow nothing but laws, and so no candidates")
    if trust_labels:
        check_consistent(examples)

    # Everything runs on the examples in one fixed order, so that the given order changes nothing.
    order = sorted(range(len(examples)), key=lambda index: pair_order(examples[index]))
    data = Dataset([examples[index] for index in order], tokens, not trust_labels, kinds)
    formats = () if uniform_inputs else find_formats(kinds, examples, tokens)
    model, unused = input_model(kinds, examples, tokens, formats), {}
    if laws:
        check_stated(laws, examples)  # A counterexample is named by the given indices.
        (beliefs, saving, bits), exhausted = _stated(data, model, laws, Budget(budget, progress))
    elif symmetries_only:
        fits, exhausted = run_proposers(laws_alone(data, budget), data, progress)
        beliefs, saving, bits = weigh(data, fits, model)
    else:
        found = languages(dsl, data)
        with reporting_bugs() as errors:
            fits, exhausted = run_proposers(roster(data, found, own, budget), data, progress)
            beliefs, saving, bits = weigh(data, fits, model)
        added = [member for member in dsl.primitives if member in dsl.added]
        grammars = [language.prior.grammar for language in found]
        unused = dict(why_unused(added, own, beliefs, data, grammars, errors))
    beliefs = [
        b._replace(exceptions=tuple(sorted(order[i] for i in b.exceptions))) for b in beliefs
    ]
    theory = Theory(
        examples, tokens, beliefs, saving, exhausted, laws, formats, kinds, unused, bits
    )
    return theory.with_pool(unlabelled)
