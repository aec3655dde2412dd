"""Primitives that cut a part out of a string. An index counts from 0, or from -1 at the end."""

import itertools
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from parametric_aug.domains.text.constants import PATTERN, Pattern
from parametric_aug.domains.text.idioms import at_an_end, by_pattern
from parametric_aug.domains.text.pieces import cheapest_terms, misses, related, text_primitive
from parametric_aug.strings.patterns import CLASS_NAME, class_of, graphemes, lexemes, spans
from parametric_aug.synthesis.pcfg import Production
from parametric_aug.synthesis.primitives import Primitive
from parametric_aug.synthesis.search.goals import Goal
from parametric_aug.synthesis.search.pieces import wanted_of
from parametric_aug.synthesis.terms import Term, apply, constant
from parametric_aug.values.types import STR

_SOURCES, _SECOND_CUTS, _MAX_INDEX = 4, 5, 12
"""How many sources are cut, how many first cuts are cut again, and how far an index counts."""

_COLUMNS = 12
"""How many of the cheapest strings are examined as columns."""


@text_primitive(idiom=by_pattern(None, "{re}.findall({pattern}, {0})[{2}]"))
def match(text: str, pattern: Pattern, index: int) -> str:
    start, stop = spans(text, pattern)[index]
    return text[start:stop]


@text_primitive(idiom=at_an_end("{0}.split({1}, 1)[-2]", "{0}.rsplit({1}, 1)[-2]"))
def text_before(text: str, pattern: Pattern, index: int) -> str:
    return text[: spans(text, pattern)[index][0]]


@text_primitive(idiom=at_an_end("{0}.split({1}, 1)[1]", "{0}.rsplit({1}, 1)[1]"))
def text_after(text: str, pattern: Pattern, index: int) -> str:
    return text[spans(text, pattern)[index][1] :]


@text_primitive
def text_through(text: str, pattern: Pattern, index: int) -> str:
    return text[: spans(text, pattern)[index][1]]


@text_primitive
def text_from(text: str, pattern: Pattern, index: int) -> str:
    return text[spans(text, pattern)[index][0] :]


@text_primitive(idiom=by_pattern("{0}.split({1})[{2}]", "{re}.split({pattern}, {0})[{2}]"))
def field(text: str, delimiter: Pattern, index: int) -> str:
    cuts = [(0, 0), *spans(text, delimiter), (len(text), 0)]
    index = range(len(cuts) - 1)[index]
    return text[cuts[index][1] : cuts[index + 1][0]]


def _sliced(text: str, count: int, start: int | None, stop: int | None) -> str:
    if count < 1:
        raise ValueError("a count of characters starts at 1")
    return text[start:stop] if text.isascii() else "".join(graphemes(text)[start:stop])


@text_primitive
def left(text: str, count: int) -> str:
    return _sliced(text, count, None, count)


@text_primitive
def right(text: str, count: int) -> str:
    return _sliced(text, count, -count, None)


@text_primitive
def without_left(text: str, count: int) -> str:
    return _sliced(text, count, count, None)


@text_primitive
def without_right(text: str, count: int) -> str:
    return _sliced(text, count, None, -count)


@text_primitive(enumerated=False)
def between(text: str, start: int, stop: int) -> str:
    """Only for positions that other columns give. Constant ones are `left` and `without_left`."""
    return "".join(graphemes(text)[start:stop])


@text_primitive(work=1)
def literal(text: str) -> Pattern:
    """Lets one column say what to look for in another."""
    if not text or CLASS_NAME.search(text):
        raise ValueError("it would not be read as literal text")
    return Pattern(text)


@text_primitive(work=1)
def as_count(text: str) -> int:
    return int(text)


@text_primitive(work=1)
def as_index(text: str) -> int:
    """People count from 1."""
    return range(int(text))[-1]


_BY_PATTERN = (match, field, text_before, text_after, text_through, text_from)
_BY_COUNT = (left, right, without_left, without_right)


class _Cut(NamedTuple):
    bits: float
    term: Term
    values: Sequence[str | None]


def _calls(text: str, y: str, patterns: Sequence[str]) -> Iterator[tuple[Primitive, tuple]]:
    """Yields each primitive, with its other arguments, that might cut `text` and keep `y`."""
    for pattern in patterns:
        count = len(spans(text, pattern))
        for index in (
            range(-min(count + 1, _MAX_INDEX), min(count + 1, _MAX_INDEX)) if count else ()
        ):
            for member in _BY_PATTERN if -count <= index < count else [field]:
                yield member, (pattern, index)
    size, own = len(graphemes(text)), len(graphemes(y))
    starts = {len(graphemes(text[:start])) for start in (text.find(y), text.rfind(y))}
    for start in sorted(starts):
        counts = start + own, size - start, start, size - start - own
        yield from ((m, (count,)) for m, count in zip(_BY_COUNT, counts, strict=True) if count > 0)


def _cuts(
    goal: Goal, source: _Cut, patterns: Sequence[str], keeps: Callable[[str, str], bool]
) -> list[_Cut]:
    """Returns the cuts of a source where `keeps(value, wanted)` on nearly every row."""
    wanted, space = wanted_of(goal), goal.bank.space
    rows = [(s, y) for s, y in zip(source.values, wanted, strict=True) if s and y and y in s]
    calls: dict[tuple[Primitive, tuple], None] = {}
    for text, y in rows[: goal.tolerance + 1]:
        for member, arguments in (tried := list(_calls(text, y, patterns))):
            if keeps(member.function(text, *arguments), y):
                calls[member, arguments] = None
        space.spend(items=3 * len(tried))
    found = []
    for member, arguments in calls:
        columns = [[argument] * len(wanted) for argument in arguments]
        values = member.run([source.values, *columns], space.limit)
        wrong = sum(v is None or not keeps(v, y) for v, y in zip(values, wanted, strict=True))
        if wrong <= goal.tolerance and values != source.values:
            term = apply(member, source.term, *map(constant, arguments))
            found.append(_Cut(space.prior.cost(term, goal.hole), term, values))
    space.spend(items=len(calls) * (15 + 3 * len(wanted)))
    return sorted((cut for cut in found if cut.bits <= goal.bound), key=lambda cut: cut.bits)


def _at_an_end(value: str, y: str) -> bool:
    return value.startswith(y) or value.endswith(y)


@match.witness
def _substring(goal: Goal, production: Production) -> Iterator[Term]:
    """A source holds the wanted strings. A cut brings them to its end, and a second frees them."""
    if goal.depth < 2 or not (among := related(goal, inside=False)).any():
        return
    wanted, bank = wanted_of(goal), goal.bank
    entries, bits, codes = goal.candidates(goal.holes(production)[0], 500, among)
    lists = bank.space.codebook.decode(codes)
    sizes = np.array([sum(len(value or "") for value in values) for values in lists])
    # The sources are the cheapest, and those that have the least left to cut off.
    spare = np.log2(1 + np.maximum(sizes - sum(map(len, wanted)), 0) / len(wanted))
    chosen = [*range(len(entries))[:_SOURCES], *np.argsort(bits + 3 * spare)[:_SOURCES].tolist()]
    ((shape, count),) = Counter("".join(map(class_of, lexemes(y))) for y in wanted).most_common(1)
    patterns = list(bank.space.prior.constants.values[PATTERN])
    if count >= len(wanted) - goal.tolerance and shape not in ("", *patterns):
        patterns.append(shape)
    for index in dict.fromkeys(chosen):
        if bits[index] >= goal.reach - 4 or goal.is_late:
            continue
        source = _Cut(bits[index], bank.term(STR, entries[index]), lists[index])
        distinct: dict[tuple, _Cut] = {}
        for cut in _cuts(goal, source, patterns, _at_an_end):
            if sum(map(str.__ne__, wanted, (v or "" for v in cut.values))) <= goal.tolerance:
                yield cut.term
            else:
                distinct.setdefault(tuple(cut.values), cut)
        for cut in list(distinct.values())[:_SECOND_CUTS]:
            if cut.bits < goal.reach - 4:
                yield from (last.term for last in _cuts(goal, cut, patterns, str.__eq__)[:8])


@between.witness
def _between(goal: Goal, production: Production) -> Iterator[Term]:
    """A column holds the wanted strings, and two others say where, counting from 0 or from 1."""
    if goal.depth < 2 or not goal.is_main:
        return
    columns = cheapest_terms(goal, STR, _COLUMNS)
    terms = {goal.bank.term(STR, entry): values for entry, _, values in columns}
    numbers = [term for term, values in terms.items() if all((v or "").isdecimal() for v in values)]
    texts = [
        t
        for t, values in terms.items()
        if misses(wanted_of(goal), [v or "" for v in values]) <= goal.tolerance
    ]
    for text, (start, stop) in itertools.product(texts[:2], itertools.permutations(numbers[:3], 2)):
        for reading in (as_count, as_index):
            yield apply(between, text, apply(reading, start), apply(as_count, stop))
