"""Chooses the DSLs that suit some examples, and searches each in turn."""

from parametric_aug.strings.patterns import graphemes
from parametric_aug.theory.core.dsl import DSL
from parametric_aug.theory.core.hypothesis import Fit
from parametric_aug.theory.core.noise import Code
from parametric_aug.theory.core.posterior import with_exceptions
from parametric_aug.theory.core.prior import Prior
from parametric_aug.theory.core.program import Program
from parametric_aug.theory.core.terms import INPUT, apply, constant
from parametric_aug.theory.core.text_noise import TextCode
from parametric_aug.theory.domains.lists import LISTS
from parametric_aug.theory.domains.runs import RUNS, are_rows
from parametric_aug.theory.domains.sequences import first
from parametric_aug.theory.domains.text import TEXT
from parametric_aug.theory.domains.text.fields import characters, joined
from parametric_aug.theory.search.budget import Budget
from parametric_aug.theory.search.programs import search_programs

BUILT_IN = (LISTS, RUNS, TEXT)

_FIRST_SHARE, _RIVAL_SHARE = 0.5, 0.1
"""The budget's share for the first of two DSLs, and for the second if the first explains all."""

_CHARACTER_BITS = 8.0
"""The cost of treating text as a list of characters, which people seldom mean."""


def _searched(code: Code, dsl: DSL, budget: Budget) -> tuple[list[Fit], bool]:
    """Returns `search_programs`, with the exceptions of the best program filled in."""
    fits, finished = search_programs(code, Prior(dsl, code.pairs, code.alphabet), budget)
    return with_exceptions(code, fits[:1]) + fits[1:], finished


def _total(code: Code, fits: list[Fit]) -> float:
    return min([code.baseline_bits, *(f.bits + code.data_bits(f.wrong or {}) for f in fits[:1])])


def _together(code: Code, *results: tuple[list[Fit], bool]) -> tuple[list[Fit], bool]:
    """Joins two searches' fits. What counts is whether the one with the best fit was finished."""
    best, other = sorted(results, key=lambda result: _total(code, result[0]))
    return best[0] + other[0], best[1]


def search_lists(code: Code, dsl: DSL | None, budget: Budget) -> tuple[list[Fit], bool]:
    """Returns the programs that fit lists, the best first, and whether the search was finished."""
    if dsl or not are_rows(code.pairs):
        return _searched(code, dsl or LISTS, budget)
    rows = _searched(code, RUNS, Budget(_FIRST_SHARE * budget.steps, whole=budget.whole))
    share = _RIVAL_SHARE if rows[0] and not rows[0][0].wrong else 1
    return _together(code, rows, _searched(code, LISTS, budget.part(share)))


def _on_characters(code: TextCode, dsl: DSL | None, budget: Budget) -> tuple[list[Fit], bool]:
    """Searches for a list function of the characters, and makes it a function of the string."""
    source = INPUT if isinstance(code.pairs[0][0], str) else apply(first, INPUT)
    pairs = [(tuple(graphemes("".join(x))), tuple(graphemes(y))) for x, y in code.pairs]
    fits, finished = search_lists(Code(pairs, noisy=code.noisy), dsl, budget)
    wrapped = []
    for fit in fits:
        assert isinstance(fit.hypothesis, Program)
        term = apply(joined, fit.hypothesis.term.of(apply(characters, source)), constant(""))
        wrapped.append(Fit(Program(term, True), fit.bits + _CHARACTER_BITS, rates=fit.rates))
    return with_exceptions(code, wrapped[:1]) + wrapped[1:], finished


def search_text(code: TextCode, dsl: DSL | None, budget: Budget) -> tuple[list[Fit], bool]:
    """The same for text. If no program on text explains it, its characters are tried as a list."""
    is_one_column = isinstance(x := code.pairs[0][0], str) or len(x) == 1
    if dsl and not dsl.takes_text:
        if not is_one_column:
            raise TypeError("a DSL for lists takes one string's characters, not several columns")
        return _on_characters(code, dsl, budget)
    if dsl or not is_one_column:
        return _searched(code, dsl or TEXT, budget)
    found = _searched(code, TEXT, budget.part(0.7))
    if found[0] and 5 * len(found[0][0].wrong or ()) <= len(code.order) and found[1]:
        return found
    return _together(code, found, _on_characters(code, None, budget.part(1)))
