"""Solves for the numbers in the wanted strings: which numbers of the input give them, and how."""

import contextlib
import itertools
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from parametric_aug.domains.text.notations import WRITTEN
from parametric_aug.domains.text.numbers import (
    amount_of,
    divided,
    minus,
    plus,
    quotient,
    remainder,
    round_ceiling,
    round_floor,
    round_half_even,
    round_inwards,
    round_nearest,
    round_next,
    round_outwards,
    show_number,
    significant,
    times,
)
from parametric_aug.domains.text.pieces import cheapest_terms, pieces_among
from parametric_aug.domains.text.units import unit_factors
from parametric_aug.strings.locales import GROUP_MARK
from parametric_aug.strings.numbers import (
    NUMBER,
    SWAPPED_MARKS,
    read_number,
    write_number,
)
from parametric_aug.synthesis.primitives import Primitive
from parametric_aug.synthesis.search.goals import Goal
from parametric_aug.synthesis.search.pieces import Piece, values_of, wanted_of
from parametric_aug.synthesis.terms import Term, apply, constant
from parametric_aug.values.types import DECIMAL, STR

_COPIED, _SCALED, _ROUNDED, _KEPT = 2000, 40, 6, 16
"""How many numbers are tried as they are, scaled and rounded, and how many results are kept."""

_SUMMED = 6
"""How many numbers are tried as the terms of a weighted sum."""

_WEIGHTS = np.array(
    [w * sign for w in (1, 2, 7, 10, 12, 16, 24, 60, 100, 1000, 3600) for sign in (1, -1)]
)
_WEIGHTS = np.union1d(_WEIGHTS, 1 / _WEIGHTS)
"""What people weigh numbers by: mostly how many of one unit make another."""

_FACTORS = (1.0, *(10.0**power for power in (2, -2, 3, -3, 1, -1, 6, -6, -9)))
_UNITS = (7, 12, 24, 60, 365, 1024, 3600)
"""What people divide by and round, besides powers of ten."""

_STEPS = np.array(
    sorted({m * 10.0**e for m in (1, 2, 2.5, 5) for e in range(-4, 7)} | {3, 4, 6, 15, 30, *_UNITS})
)
_EPSILON = 1e-9
"""Floating point only proposes terms. `decimal` then checks them."""

_ROUNDINGS: dict[Primitive, Callable[[np.ndarray], np.ndarray]] = {
    round_nearest: lambda q: np.sign(q) * np.floor(abs(q) + 0.5),
    round_floor: np.floor,
    round_next: lambda q: np.floor(q) + 1,
    round_ceiling: np.ceil,
    round_inwards: np.trunc,
    round_outwards: lambda q: np.sign(q) * np.ceil(abs(q)),
    round_half_even: np.rint,
}


class _Shown(NamedTuple):
    """One number of each wanted string.

    Attributes:
        values: NaN where there is none.
        places: the most decimals that any has.
        pictures: the formats that write them as they stand.
        digits: the most significant digits that any has.
    """

    values: np.ndarray
    places: int
    pictures: list[str]
    digits: int

    def fit(self, gaps: np.ndarray) -> np.ndarray:
        """Returns which differences are within half of the last digit. NaN is not."""
        return abs(gaps) <= 0.5 * 10.0**-self.places + _EPSILON


def _pictures(texts: Sequence[str], swapped: bool) -> Iterator[str]:
    """Yields the formats that some numbers may have, with commas and points `swapped` or not."""
    wholes, _, fractions = zip(*(t.lstrip("-+").partition(".") for t in texts), strict=True)
    places = sorted(set(map(len, fractions)))
    widths = ["0", *sorted({"0" * len(w) or "#" for w in wholes if not w or w[0] == "0" != w})]
    if len(set(map(len, wholes))) == 1 and 2 <= len(wholes[0]) <= 4:  # A shorter one may be padded.
        widths.append("0" * len(wholes[0]))
    groups = ["#,##" * grouped for grouped in sorted({"," in w for w in wholes})]
    decimals = [""] if places[0] == 0 else []
    for least in sorted({0, *places[:2]}):
        decimals += [
            f".{'0' * least}{'#' * (most - least)}" for most in places[-2:] if most >= least
        ]
        decimals.append(f".{'0' * least}*")
    signs = ["+" * plus for plus in sorted({text.startswith("+") for text in texts})]
    for parts in itertools.product(signs, groups, dict.fromkeys(widths), dict.fromkeys(decimals)):
        if parts[-1] != ".":
            yield "".join(parts).translate(SWAPPED_MARKS if swapped else {})


UNIT = re.compile(r"(?<=\d) ?([^\W\d]+|['\"°])")
_ANY_NUMBER = re.compile(r"\d|\b[IVXLCDM]+\b|\b[A-F]+\b|\b[a-f]+\b")

_READINGS = (
    (re.compile(r"(?:(?<![\w.])\+)?" + NUMBER.pattern), False),
    (re.compile(r"-?\d+(?:\.\d+)?"), False),
    (re.compile(r"\d+"), False),
    (NUMBER, True),
)
"""Ways to find the numbers of an output, and whether each swaps commas and points first."""


def _shown(wanted: Sequence[str], tolerance: int) -> Iterator[_Shown]:
    """Yields the first number of every wanted string, then the second and so on, from both ends."""
    seen = set()
    for pattern, swapped in _READINGS:
        found = [pattern.findall(y.translate(SWAPPED_MARKS) if swapped else y) for y in wanted]
        for index in (*range(6), -1, -2):
            texts = tuple(row[index] if -len(row) <= index < len(row) else "" for row in found)
            written = tuple(t.translate(SWAPPED_MARKS) for t in texts) if swapped else texts
            if written in seen or texts.count("") > tolerance or len(set(texts)) < 2:
                continue
            seen.add(written)
            if max(map(len, texts)) > 30:
                continue
            numbers = {w: read_number(t) for t, w in zip(texts, written, strict=True) if t}
            pictures = [
                picture
                for picture in _pictures(list(filter(None, texts)), swapped)
                if sum(not w or write_number(numbers[w], picture) != w for w in written)
                <= tolerance
            ]
            values = np.array([float(numbers.get(w, "nan")) for w in written])
            places = max(len(t.partition(".")[2]) for t in texts)
            digits = max(len(re.sub(r"\D", "", t).lstrip("0")) for t in texts)
            yield _Shown(values, places, pictures, digits)


def _shown_in_any_groups(wanted: Sequence[str], tolerance: int) -> Iterator[_Shown]:
    """Also yields numbers whose thousands are set off by a space or an apostrophe."""
    yield from _shown(wanted, tolerance)
    for mark in sorted({found[0] for y in wanted for found in GROUP_MARK.finditer(y)}):
        for usual in ",.":
            usual_groups = [GROUP_MARK.sub(usual, y) for y in wanted]
            for shown in _shown(usual_groups, tolerance):
                grouped = (p for p in shown.pictures if f"#{usual}##" in p)
                yield shown._replace(pictures=[p.replace(usual, mark, 1) for p in grouped])


def _text(value: float) -> Term:
    return constant(format(Decimal(f"{value:.9g}"), "f"))


def _scaled(term: Term, factor: float) -> Term:
    if abs(factor) < 1 and len(f"{1 / factor:.9g}") < len(f"{factor:.9g}") - 3:
        return apply(divided, term, _text(1 / factor))
    return term if factor == 1 else apply(times, term, _text(factor))


def _shifted(term: Term, offset: float) -> Term:
    return apply(plus if offset > 0 else minus, term, _text(abs(offset))) if offset else term


def _offsets(values: np.ndarray, shown: _Shown, tolerance: int) -> Iterator[tuple[int, float]]:
    """Yields each row of `values` that gives the shown numbers when a constant is added to it."""
    gaps = shown.values - values
    middle = np.sort(gaps, axis=1)[:, (len(shown.values) - 1) // 2]
    for offsets in (np.zeros(len(values)), np.round(middle, shown.places)):
        wrong = (~shown.fit(gaps - offsets[:, None])).sum(axis=1)
        yield from ((i, offsets[i]) for i in np.flatnonzero(wrong <= tolerance).tolist())


def _factors(u: np.ndarray, y: np.ndarray) -> list[float]:
    """Returns powers of ten, and the short numbers that are near the ratio or the slope of `y`."""
    rows = np.flatnonzero(~np.isnan(u + y))
    rows, found = rows[np.argsort(abs(u[rows]))], list(_FACTORS)
    if len(rows) > 2:
        ratios = y[rows[-2:]] / u[rows[-2:]]
        slopes = (y[rows[-2:]] - y[rows[:2]]) / (u[rows[-2:]] - u[rows[:2]])
        for factor in (*ratios, *slopes):
            for digits in range(1, 7) if np.isfinite(factor) and factor else ():
                found += float(f"{factor:.{digits}g}"), 1 / float(f"{1 / factor:.{digits}g}")
    return list(dict.fromkeys(found))


def _roundings(term: Term, u: np.ndarray, shown: _Shown, tolerance: int) -> Iterator[Term]:
    """The shown numbers differ by multiples of the step, which leaves few steps to try."""
    y = shown.values
    apart = np.round((y[:, None] - y) / _STEPS[:, None, None], 6) % 1 != 0
    steps = _STEPS[
        (apart.sum(axis=2).min(axis=1) <= tolerance) & (10.0**-shown.places <= _STEPS * 1.1)
    ]
    if not (y < 0).any():
        moduli = _STEPS[np.nanmax(y) < _STEPS][:8, None]
        for index, offset in _offsets(u % moduli, shown, tolerance):
            yield from [apply(remainder, term, _text(moduli[index, 0]))] * (not offset)
    for index, offset in _offsets(u // _STEPS[_STEPS > 1, None], shown, tolerance):
        yield _shifted(apply(quotient, term, _text(_STEPS[_STEPS > 1][index])), offset)
    options = [*itertools.product(_FACTORS, steps.tolist()), *((1 / unit, 1) for unit in _UNITS)]
    factors, sizes = np.array(options).reshape(-1, 2).T[:, :, None]
    for member, rounding in _ROUNDINGS.items():
        values = rounding(np.round(u * factors / sizes, 7)) * sizes
        for index, offset in _offsets(values, shown, tolerance):
            factor, step = options[index]
            yield _shifted(apply(member, _scaled(term, factor), _text(step)), offset)
        # The multiples may be counted from another number than 0, as in 9, 19, 29.
        origins = np.round(np.nanmedian(y % steps[:, None], axis=1), 9)
        values = rounding(np.round((u - origins[:, None]) / steps[:, None], 7)) * steps[:, None]
        for index, offset in _offsets(values + origins[:, None], shown, tolerance):
            if origins[index] and not offset:
                moved = apply(member, _shifted(term, -origins[index]), _text(steps[index]))
                yield _shifted(moved, origins[index])


def _shifted_then_scaled(
    term: Term, u: np.ndarray, factors: Sequence[float], shown: _Shown, tolerance: int
) -> Iterator[Term]:
    """Yields terms such as `(fahrenheit - 32) / 1.8`, whose offset is round only before scaling."""
    scales = np.array(factors)[:, None]
    shifts = np.round(np.sort(shown.values / scales - u, axis=1)[:, (len(u) - 1) // 2])
    wrong = (~shown.fit((u + shifts[:, None]) * scales - shown.values)).sum(axis=1)
    for index in np.flatnonzero((wrong <= tolerance) & (shifts != 0)).tolist():
        yield _scaled(_shifted(term, shifts[index]), factors[index])


def _factors_within(low: float, high: float) -> Iterator[tuple[Primitive, str]]:
    """Yields ways to scale by a factor in a range: by a unit's size, or by few digits."""
    for member, (least, most) in ((times, (low, high)), (divided, (1 / high, 1 / low))):
        yield from ((member, t) for t, size in unit_factors().items() if least <= size <= most)
        forms = (f"{(least + most) / 2:.{digits}g}" for digits in range(1, 12))
        fitting = (format(Decimal(form), "f") for form in forms if least <= float(form) <= most)
        yield from ((member, text) for text in itertools.islice(fitting, 1))


def _conversions(term: Term, u: np.ndarray, shown: _Shown) -> Iterator[Term]:
    """Each rounded label allows a range of factors, and the true one lies in them all."""
    rows = np.flatnonzero(u * shown.values > 0)
    u, y = abs(u[rows]), abs(shown.values[rows])
    if len(rows) < 2 or np.ptp(y / u) > 0.1 * (y / u).max() or not shown.places:
        return
    last_digits = 10.0 ** (np.floor(np.log10(y)) + 1 - shown.digits)
    for step, is_significant in ((10.0**-shown.places, False), (last_digits, True)):
        low, high = ((y - step / 2) / u).max(), ((y + step / 2) / u).min()
        for member, factor in _factors_within(low, high) if 0 < low <= high else ():
            scaled = apply(member, term, constant(factor))
            yield apply(significant, scaled, constant(shown.digits)) if is_significant else scaled


def _weighted_sums(
    terms: Sequence[Term], values: np.ndarray, shown: _Shown, tolerance: int
) -> Iterator[Term]:
    """Yields sums of two or three numbers with usual weights, as `60 * hours + minutes` is."""
    y = shown.values
    for chosen in (
        *itertools.combinations(range(len(terms)), 2),
        *itertools.combinations(range(min(len(terms), 4)), 3),
    ):
        columns = values[list(chosen)].T
        rows = np.isfinite(columns.sum(axis=1) + y)
        if rows.sum() < max(len(chosen), 3):
            continue
        fitted = np.linalg.lstsq(columns[rows], y[rows])[0]
        weights = _WEIGHTS[abs(_WEIGHTS / fitted[:, None] - 1).argmin(axis=1)]
        if (~shown.fit(columns @ weights - y)).sum() <= tolerance and weights.max() > 0:
            parts = sorted(zip(weights.tolist(), chosen, strict=True), reverse=True)
            total = _scaled(terms[parts[0][1]], parts[0][0])
            for weight, index in parts[1:]:
                total = apply(
                    plus if weight > 0 else minus, total, _scaled(terms[index], abs(weight))
                )
            yield total


def _amounts(goal: Goal) -> list[Term]:
    """Returns the amount of each unit that recurs in the cheapest text, as `hr` and `min` may."""
    for entry, _, texts in cheapest_terms(goal, STR, 1):
        units = Counter(unit for text in texts for unit in UNIT.findall(text or ""))
        source = goal.bank.term(STR, entry)
        common = (unit for unit, count in units.most_common(3) if count > 1)
        return [apply(amount_of, source, constant(unit)) for unit in common]
    return []


def _addends(goal: Goal, entries: Sequence[int]) -> Iterator[tuple[list[Term], np.ndarray]]:
    """Yields the sets of numbers that a weighted sum may be made of, each with its values."""
    cheapest = [goal.bank.term(DECIMAL, entry) for entry in entries[:_SUMMED]]
    for terms in (cheapest, _amounts(goal)) if goal.depth > 2 else ():
        values = [[np.nan if n is None else n for n in values_of(goal, term)] for term in terms]
        yield terms, np.array(values, float)


def _computed(goal: Goal, sources: list, shown: _Shown) -> Iterator[Term]:
    """Yields terms that seem to give the shown numbers: a source, scaled, rounded and shifted."""
    entries, numbers = sources
    tolerance, y = goal.tolerance, shown.values
    for index, offset in _offsets(numbers, shown, tolerance):
        if not offset or index < _SCALED:
            yield _shifted(goal.bank.term(DECIMAL, entries[index]), offset)
    for index, u in enumerate(numbers[: _SCALED if goal.depth > 1 else _ROUNDED]):
        term, factors = goal.bank.term(DECIMAL, entries[index]), list(_FACTORS)
        if index < _ROUNDED:
            yield from _roundings(term, u, shown, tolerance)
            yield from _conversions(term, u, shown)
            factors = _factors(u, y)
            yield from _shifted_then_scaled(term, u, factors[1:], shown, tolerance)
        for row, offset in _offsets(np.outer(factors[1:], u), shown, tolerance):
            yield _shifted(_scaled(term, factors[1 + row]), offset)
    goal.bank.space.spend(calls=20 * min(len(numbers), _ROUNDED) + min(len(numbers), _SCALED))


def _in_notations(wanted: Sequence[str], tolerance: int) -> Iterator[tuple[Primitive, np.ndarray]]:
    """Yields each other notation that the wanted strings show, with the numbers in it."""
    for member, (pattern, read) in WRITTEN.items():
        values = np.full(len(wanted), np.nan)
        for row, found in enumerate(map(pattern.search, wanted)):
            with contextlib.suppress(ValueError, ArithmeticError):
                values[row] = read(found[0]) if found else np.nan
        if np.isnan(values).sum() <= tolerance and len(set(values.tolist())) > 1:
            yield member, values


def _notation_pieces(goal: Goal, sources: list) -> Iterator[Term]:
    """Yields the input's own numbers, written in another notation."""
    entries, numbers = sources
    for member, values in _in_notations(wanted_of(goal), goal.tolerance):
        wrong = (~np.isclose(numbers, values)).sum(axis=1)
        for index in np.flatnonzero(wrong <= goal.tolerance)[:_ROUNDED]:
            yield apply(member, goal.bank.term(DECIMAL, entries[index]))


def number_pieces(goal: Goal) -> list[Piece]:
    """Returns ways to compute and write the numbers that the wanted strings hold."""
    wanted, space = wanted_of(goal), goal.bank.space
    productions = space.grammar.instances.get((show_number, goal.hole.type))
    if not productions or sum(not _ANY_NUMBER.search(y) for y in wanted) > goal.tolerance:
        return []
    found = cheapest_terms(goal, DECIMAL, _COPIED)
    entries, hole = [entry for entry, _, _ in found], goal.holes(productions[0])[0]
    numbers = np.array([[np.nan if n is None else float(n) for n in row] for _, _, row in found])
    # Numbers that are written with nothing between them cannot be found by their digits.
    terms = [
        apply(show_number, goal.bank.term(DECIMAL, entry), constant("0" * width))
        for entry in entries[: 2 * _ROUNDED]
        for width in range(1, 5)
    ]
    terms += _notation_pieces(goal, [entries, numbers]) if found else ()
    addends = list(_addends(goal, entries))
    with np.errstate(all="ignore"):
        for shown in _shown_in_any_groups(wanted, goal.tolerance) if found else ():
            if not shown.pictures:
                continue
            sums = (_weighted_sums(*some, shown, goal.tolerance) for some in addends)
            computed = dict.fromkeys(
                itertools.chain(_computed(goal, [entries, numbers], shown), *sums)
            )
            space.spend(calls=4, items=15 * len(computed))
            for term in sorted(computed, key=lambda term: space.prior.cost(term, hole))[:_KEPT]:
                terms += (apply(show_number, term, constant(p)) for p in shown.pictures)
    return list(pieces_among(goal, dict.fromkeys(terms)))
