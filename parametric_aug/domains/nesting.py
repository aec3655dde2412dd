"""Primitives that split a list into a list of lists, and join one again.

With map between them, they do something to each word, run or group.
"""

import itertools
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from parametric_aug.domains.itemwise import embedding, from_sources, map_
from parametric_aug.examples import Token, Tokens
from parametric_aug.synthesis.pcfg import Hole, Production
from parametric_aug.synthesis.primitives import primitive
from parametric_aug.synthesis.search.goals import EXCEPTION_BITS, Goal, Source
from parametric_aug.synthesis.search.sources import find_sources
from parametric_aug.synthesis.terms import Term, apply, constant
from parametric_aug.values.types import TOKEN, A, from_annotation, list_of

_Blocks = tuple[Tokens, ...] | None
_NESTED_SOURCES, _SEPARATORS, _CHECKED = 8, 4, 100
"""How many lists of lists, separators and bodies a witness tries."""


@primitive
def split(xs: Sequence[A], separator: A) -> Sequence[Sequence[A]]:
    cuts = [i for i, v in enumerate(xs) if v == separator]
    return [xs[i + 1 : j] for i, j in itertools.pairwise([-1, *cuts, len(xs)])]


@primitive(periodic=True)
def chunks(xs: Sequence[A], size: int) -> Sequence[Sequence[A]]:
    return [xs[i : i + size] for i in range(0, len(xs), size)]


@primitive(size=lambda xs, size: len(xs) * size / 3 if size > 0 else None)
def windows(xs: Sequence[A], size: int) -> Sequence[Sequence[A]]:
    return [xs[i : i + size] for i in range(len(xs) - size + 1)]


@primitive
def runs(xs: Sequence[A]) -> Sequence[Sequence[A]]:
    return [list(run) for _, run in itertools.groupby(xs)]


@primitive(form="itemwise", parameters=(TOKEN, list_of(from_annotation(A))))
def group_by(keys: Sequence[Any], xs: Sequence[A]) -> Sequence[Sequence[A]]:
    groups: dict = {}
    for key, v in zip(keys, xs, strict=True):
        groups.setdefault(key, []).append(v)
    return list(groups.values())


@primitive(name="zip")
def pair_up(xs: Sequence[A], ys: Sequence[A]) -> Sequence[Sequence[A]]:
    return [[a, b] for a, b in zip(xs, ys, strict=False)]


@primitive
def join(lists: Sequence[Sequence[A]]) -> Sequence[A]:
    return [v for xs in lists for v in xs]


@primitive
def join_with(lists: Sequence[Sequence[A]], separator: A) -> Sequence[A]:
    return [v for xs in lists for v in [separator, *xs]][1:]


def _cut(y: Tokens, sizes: Sequence[int]) -> _Blocks:
    ends = list(itertools.accumulate(sizes, initial=0))
    return tuple(y[i:j] for i, j in itertools.pairwise(ends)) if ends[-1] == len(y) else None


def _evenly(size: int) -> Callable[[Tokens, Tokens], _Blocks]:
    return lambda xs, y: _cut(y, [size] * len(xs))


def _from_each_item(xs: Tokens, y: Tokens) -> _Blocks:
    """Each block starts with its item."""
    if (starts := embedding(y, xs)) is None:
        return None
    return _cut(y, [j - i for i, j in itertools.pairwise([*starts, len(y)])])


def _up_to_each_item(xs: Tokens, y: Tokens) -> _Blocks:
    mirrored = _from_each_item(xs[::-1], y[::-1])
    return mirrored and tuple(block[::-1] for block in reversed(mirrored))


def _copies(xs: Tokens, y: Tokens) -> Any:
    """Each block is some copies of its item. They are unknown for an item that occurs twice."""
    if embedding(xs, tuple(value for value, _ in itertools.groupby(y))) is None:
        return None
    return [(v,) * y.count(v) if xs.count(v) == 1 else None for v in xs]


def _same_sizes(lists: Tokens, y: Tokens) -> _Blocks:
    return _cut(y, list(map(len, lists)))


def _same_items(lists: Tokens, y: Tokens) -> _Blocks:
    blocks = _same_sizes(lists, y)
    return blocks if list(map(set, blocks or ())) == list(map(set, lists)) else None


def _rearranged(lists: Tokens, y: Tokens) -> _Blocks:
    """The blocks are some of the lists, in any order."""
    unused, blocks = sorted(filter(None, lists), key=len, reverse=True), []
    while y:
        if not (block := next((xs for xs in unused if y[: len(xs)] == xs), None)):
            return None
        unused.remove(block)
        blocks.append(block)
        y = y[len(block) :]
    return tuple(blocks) if len(blocks) < sum(map(len, blocks)) or len(blocks) < 2 else None


def _has_several(goal: Goal, mapping: Production) -> np.ndarray:
    """Returns which of a map's sources have several items on at least half of the rows."""
    codes = goal.bank.tables[mapping.parameters[1]].codes[:, goal.rows]
    return (goal.bank.space.codebook.lengths(codes) > 1).mean(axis=1) >= 0.5


def _ways_to_cut(goal: Goal, depth: int) -> list[Callable[[Tokens, Tokens], Any]]:
    """Returns ways to give each item of a source, at this depth, its block of a wanted list."""
    lengths = np.array([len(goal.values[row]) for row in goal.rows])
    sizes = [n for n in (2, 3, 4) if goal.errors(lengths % n == 0) <= goal.tolerance]
    others = [_same_items, _same_sizes] if depth else [_copies, _from_each_item, _up_to_each_item]
    return [*map(_evenly, sizes), *others]


def _vagueness(source: Source) -> float:
    """Returns a source's cost, and a bit more for each block that it leaves unknown."""
    return source.bits + sum(block is None for row in source.found for block in row or ())


@join.witness
def _join(goal: Goal, production: Production) -> Iterator[Term]:
    """The wanted lists are cut into blocks, and the list of blocks is the smaller goal."""
    (hole,), space = goal.holes(production), goal.bank.space
    if goal.depth < 3 or max(len(goal.values[row]) for row in goal.rows) < 3:
        return
    nested = goal.sub(hole, goal.values, goal.bits(production), depth=goal.depth, level=goal.level)
    mappings = space.grammar.instances.get((map_, hole.type), ())
    for pairing in space.grammar.instances.get((pair_up, hole.type), ()):
        yield from (apply(join, term) for term in _interleaved(nested, nested.holes(pairing)))
    for source in find_sources(nested, hole, _rearranged, 2):
        spent = goal.bits(production) + EXCEPTION_BITS * source.lost
        blocks = goal.sub(hole, source.found, spent, source.lost)
        yield from (apply(join, solution.term) for solution in blocks.solve())
    # Blocks of at most one item are what map and filter make, so they are left to those.
    cuts = [
        (source, mapping)
        for mapping in mappings
        for invert in _ways_to_cut(goal, mapping.parameters[1].item.depth)
        for source in find_sources(
            nested, nested.holes(mapping)[1], invert, 1, _has_several(nested, mapping)
        )
        if sum(len(block or ()) > 1 for row in source.found for block in row or ()) > 1
    ]
    cuts = sorted({repr(cut[0]): cut for cut in cuts}.values(), key=lambda cut: _vagueness(cut[0]))
    # Every way to cut gets a shallow try before any gets a deep one.
    for depth in (2, goal.depth):
        for source, mapping in cuts:
            nested.bound, nested.depth = goal.reach - goal.bits(production), depth
            yield from (apply(join, term) for term in from_sources(nested, mapping, [source]))
        for mapping in mappings if depth == 2 else ():
            yield from (apply(join, term) for term in _enumerated(nested, mapping))


def _enumerated(goal: Goal, mapping: Production) -> Iterator[Term]:
    """Yields maps of enumerated bodies whose blocks, of any sizes, join to the wanted lists."""
    codebook, hole = goal.bank.space.codebook, goal.holes(mapping)[1]
    wanted, among = [goal.values[row] for row in goal.rows], _has_several(goal, mapping)
    most = _NESTED_SOURCES if hole.type.item.depth else 1
    for source in find_sources(goal, hole, lambda xs, y: [()] * len(xs), most, among):
        body = goal.body(mapping, source, level=goal.level - 1 - source.bits / 2)
        if not body.prepare():
            continue
        entries, _ = body.bank.cheapest(body.hole, bound=body.bound)
        codes = body.bank.tables[body.hole.type].codes[entries]
        spans = [goal.bank.scope.items(source.term).spans[row] for row in goal.rows]
        lengths = np.stack([codebook.lengths(codes[:, span]).sum(axis=1) for span in spans], axis=1)
        errors = goal.errors(lengths == codebook.lengths(goal.codes))
        for k in np.flatnonzero(errors <= goal.tolerance)[:_CHECKED]:
            blocks = [block or () for block in codebook.decode(codes[k])]
            wrong = [sum(blocks[span], ()) != y for span, y in zip(spans, wanted, strict=True)]
            if sum(wrong) <= goal.tolerance:
                yield apply(map_, body.bank.term(body.hole.type, entries[k]), source.term)


def _interleaved(goal: Goal, holes: Sequence[Hole]) -> Iterator[Term]:
    """Yields zips of the lists at the even and at the odd indices of the wanted ones."""
    lengths = np.array([len(goal.values[row]) for row in goal.rows])
    if goal.errors(lengths % 2 == 0) > goal.tolerance:
        return
    sides = []
    for turn, hole in enumerate(holes):
        # The longer of two zipped lists is cut short, so it only has to start with its side.
        wanted = goal.sub(hole, [y and y[turn::2] for y in goal.values], 0, depth=0)
        longer = find_sources(wanted, hole, lambda xs, y: xs[: len(y)] == y or None, 2)
        sides.append([*(s.term for s in wanted.solve(2)), *(source.term for source in longer)])
    yield from (apply(pair_up, *pair) for pair in itertools.product(*sides))


@join_with.witness
def _join_with(goal: Goal, production: Production) -> Iterator[Term]:
    """A separator stands between most of the wanted items, or as often as it does in the input."""
    wanted = [goal.values[row] for row in goal.rows]
    inputs = [goal.bank.space.inputs[example] for example in goal.bank.examples.tolist()]
    counts, spent = Counter(token for y in wanted for token in y), goal.bits(production)
    prior, (hole, separator_hole) = goal.bank.space.prior, goal.holes(production)

    def is_kept(token: Token) -> bool:
        changed = (goal.values[row].count(token) != inputs[row].count(token) for row in goal.rows)
        return sum(changed) <= goal.tolerance

    frequent = (token for token in counts if 2 * counts[token] >= len(wanted) and goal.depth > 2)
    common = [constant(t) for t in frequent if 3 * counts[t] > counts.total() or is_kept(t)]
    for separator in sorted(common, key=lambda c: prior.cost(c, separator_hole))[:_SEPARATORS]:
        fields = split.run([goal.values, [separator.value] * len(goal.values)], len(goal.values))
        inner = goal.sub(hole, fields, spent + prior.cost(separator, separator_hole))
        inner.depth = min(inner.depth, 1 + (len(common) == 1))
        yield from (apply(join_with, solution.term, separator) for solution in inner.solve())
