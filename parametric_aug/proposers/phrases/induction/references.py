"""Finds a notation of clauses, if the outputs have one, from where their tokens stand."""

import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from parametric_aug.examples import Token, Tokens
from parametric_aug.proposers.phrases.clauses import OPEN, Clause, Clauses, shape_of, start_of
from parametric_aug.proposers.phrases.induction.nesting import NEARLY_ALWAYS, SOMETIMES
from parametric_aug.proposers.phrases.rules import Template, slot_of

_CANDIDATES, _SAMPLE = 5, 100
"""How many tokens are tried as separators, and on how many templates."""


def _positions(templates: Sequence[Template]) -> dict[Token, int]:
    """Returns the tokens that name a position: each stands near the token of the word there."""
    holding, beside = Counter[Token](), Counter[tuple[Token, int]]()
    for template in templates:
        near: set[tuple[Token, int]] = set()
        for items in template, template[::-1]:
            last = None
            for item in items:
                if isinstance(item, tuple):
                    last = slot_of(item)
                elif last is not None:
                    near.add((item, last))
        holding.update({token for token, _ in near})
        beside.update(near)
    positions: dict[Token, int] = {}
    for token, at in sorted(
        beside, key=lambda pair: (-beside[pair] / holding[pair[0]], ascii(pair))
    ):
        is_free = token not in positions and at not in positions.values()
        if is_free and beside[token, at] >= max(NEARLY_ALWAYS * holding[token], 2):
            positions[token] = at
    return positions


def _numerals(templates: Sequence[Template], longest: int) -> tuple[Token | None, ...] | None:
    """Returns a series such as `0, 1` or `x1, x2`, if its members point at words with slots."""
    uses, hits, distinct = Counter[tuple](), Counter[tuple](), defaultdict[tuple, set](set)
    for template in templates:
        for token in dict.fromkeys(item for item in template if not isinstance(item, tuple)):
            if match := re.fullmatch(r"(\D*)([0-9]{1,3})", str(token)):
                for first in 0, 1:
                    uses[series := (isinstance(token, int), match[1], first)] += 1
                    hits[series] += (int(match[2]) - first,) in template
                    distinct[series].add(token)
    for series, count in hits.most_common():
        if count >= NEARLY_ALWAYS * uses[series] and len(distinct[series]) > 1:
            is_integer, stem, first = series
            return tuple(n if is_integer else f"{stem}{n}" for n in range(first, first + longest))
    return None


def _names(templates: Sequence[Template], longest: int) -> tuple[Token | None, ...]:
    """Returns the name of each position. Only numerals go on past those of the examples."""
    if numerals := _numerals(templates, longest):
        return numerals
    names = {at: token for token, at in _positions(templates).items()}
    return tuple(map(names.get, range(longest)))


def _separators(templates: Sequence[Template], names: set) -> Iterator[Tokens]:
    """Yields small sets of the tokens that follow what ends an output. The last comes latest."""
    rows = [
        [None if isinstance(item, tuple) else () if item in names else item for item in template]
        for template in templates
    ]
    least = SOMETIMES * len(rows)
    ends = {item for item, count in Counter(row[-1] for row in rows).items() if count >= least}
    counts, places = Counter(itertools.chain(*rows)), defaultdict[Any, list[float]](list)
    for row in rows:
        for at in range(1, len(row) - 1):
            if row[at - 1] in ends and row[at] not in (None, (), *ends):
                places[row[at]].append(at / len(row))
    found = [t for t, at in places.items() if len(at) >= max(NEARLY_ALWAYS * counts[t], least)]
    found = sorted(found, key=lambda token: -counts[token])[:_CANDIDATES]
    found.sort(key=lambda token: sum(places[token]) / len(places[token]))
    return itertools.chain(*(itertools.combinations(found, size) for size in (1, 2, 3)))


def _prefix(templates: Sequence[Template], names: set) -> Tokens:
    """Returns the tokens that come before the names of positions, and nowhere else."""
    counts, prefix = Counter(itertools.chain(*templates)), list[Token]()
    places = [(t, at) for t in templates for at, item in enumerate(t) if item in names]
    while True:
        before = Counter(t[at - len(prefix) - 1] for t, at in places if at > len(prefix))
        token, count = max(before.items(), key=lambda entry: entry[1], default=((), 0))
        if isinstance(token, tuple) or count < NEARLY_ALWAYS * max(len(places), counts[token]):
            return tuple(prefix)
        prefix.insert(0, token)


def _ranks(outputs: Sequence[list[Clause]]) -> tuple[tuple[Tokens, int], ...]:
    """Returns the least ranks that explain why a clause sometimes follows that of a later word."""
    follows, jumps = Counter[tuple[Tokens, Tokens]](), Counter[tuple[Tokens, Tokens]]()
    for clauses in outputs:
        for first, second in itertools.combinations(clauses, 2):
            follows[pair := (shape_of(first), shape_of(second))] += 1
            jumps[pair] += start_of(first) > start_of(second)
    # A shape is strictly after another if it nearly never comes first. Wrong labels are rare.
    later = [
        (a, b)
        for (a, b), count in follows.items()
        if jumps[a, b] > max(SOMETIMES * count, 1) and follows[b, a] < SOMETIMES * count
    ]
    mixed = [
        (a, b) for (a, b), n in follows.items() if min(n, follows[b, a]) > max(SOMETIMES * n, 1)
    ]
    ranks = Counter[Tokens]()
    for _ in range(len(later)):
        before = ranks.total()
        for step, pairs in (1, later), (0, mixed):
            for a, b in pairs:
                ranks[b] = max(ranks[b], ranks[a] + step)
        if ranks.total() == before:
            break
    return tuple((shape, rank) for shape, rank in ranks.items() if rank)


def find_clauses(templates: Sequence[Template], longest: int) -> Clauses | None:
    """Returns the notation, if most outputs are clauses. An input has at most `longest` words."""
    templates = [template for template in templates if template]
    names = _names(templates, longest)
    if len(named := set(names) - {None}) < 2:
        return None
    prefix = _prefix(templates, named)

    def ranked(separators: Tokens, some: Sequence[Template]) -> Clauses:
        notation = Clauses(separators, names, prefix)
        return notation._replace(ranks=_ranks(list(map(notation.split, some))))

    # The right separators give outputs that can be written back, from few and short shapes.
    sample, trials = templates[:: 1 + len(templates) // _SAMPLE], []
    for notation in (
        ranked(tokens, templates[: 5 * _SAMPLE]) for tokens in _separators(templates, named)
    ):
        right = sum(OPEN in (notation.nested(template) or ()) for template in sample)
        shapes = {shape_of(clause) for template in sample for clause in notation.split(template)}
        trials.append((right - sum(map(len, shapes)) / 4, right, notation.separators))
    _, right, separators = max(trials, key=lambda trial: trial[0], default=(0, 0, ()))
    return ranked(separators, templates) if 2 * right > len(sample) else None
