"""Phrases that nest: a sentence is cut down to a known one, and each cut adds its clauses back.

`a cake on a table` and `a cake` differ by three words, and their outputs by two clauses. Where many
patterns differ in that way, it is a reduction, which can be applied any number of times.
"""

import heapq
import itertools
import operator
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

from parametric_aug.examples import Token
from parametric_aug.proposers.classes.clauses import Clause, Notation, Reference, indices, moved
from parametric_aug.proposers.classes.patterns import BLANK, Frame, Template

Shape: TypeAlias = tuple[Token | tuple[int], ...]
"""An input in which each word of the lexicon has given way to `(its category,)`."""

_Context: TypeAlias = tuple[int, Any]
"""A side, 0 for the left and 1 for the right, and the neighbour there. `()` is the input's end."""

_LONGEST_CUT, _LONGEST_SENTENCE = 6, 40
"""The most words that a reduction cuts, and in a pattern from which reductions are learned."""

_SUPPORT, _PRECISION = 3, 0.9
"""A reduction has to hold in so many patterns, and in this share of the places where it applies."""

_MOST_PATTERNS, _DERIVATIONS, _SPARE_STEPS = 2000, 24, 200
"""The most patterns that are compared, derivations for one input, and steps that lead to none."""


class Reduction(NamedTuple):
    """Cuts `window[start:stop]` out of a sentence.

    Attributes:
        window: the words that go, and those around them that their clauses refer to.
        start: the first word that goes.
        stop: the word after the last.
        becomes: what that word turns into, such as `The` for `the`. It is empty if it stays.
        clauses: those that go with the words, with indices into the window.
    """

    window: Shape
    start: int
    stop: int
    becomes: Shape
    clauses: frozenset[Clause]

    def contexts(self, shape: Shape, at: int) -> tuple[_Context, _Context]:
        """Returns the neighbours of the window, where it starts at `at`."""
        padded = ((), *shape, ())
        return (0, padded[at]), (1, padded[at + len(self.window) + 1])


def _touching(clauses: frozenset[Clause], start: int, stop: int) -> frozenset[Clause]:
    return frozenset(c for c in clauses if any(start <= at < stop for at in indices(c)))


def _reach(clauses: frozenset[Clause]) -> int:
    """Returns the total distance between words that share a clause."""
    pairs = {(min(ats), max(ats)) for ats in map(indices, clauses) if ats}
    return sum(last - first for first, last in pairs)


def _cuts(
    shape: Shape, clauses: frozenset[Clause], shapes: Mapping[frozenset[Clause], Sequence[Shape]]
) -> Iterator[Reduction]:
    """Yields the reductions that turn a pattern into another. `shapes` has all, by clauses."""
    referred = {clause: indices(clause) for clause in clauses}
    for start, size in itertools.product(range(len(shape)), range(1, _LONGEST_CUT + 1)):
        stop = start + size
        gone = [c for c, ats in referred.items() if any(start <= at < stop for at in ats)]
        if stop > len(shape) or not gone:
            continue
        places = [*range(stop), *range(start, len(shape) - size)]
        for other in shapes.get(frozenset(moved(c, places) for c in clauses.difference(gone)), ()):
            becomes = other[start : start + 1] * (
                other[start : start + 1] != shape[stop : stop + 1]
            )
            if other != (*shape[:start], *becomes, *shape[stop + len(becomes) :]):
                continue
            ends = [start, stop - 1 + len(becomes), *(at for c in gone for at in referred[c])]
            low, high = min(ends), max(ends) + 1
            if high <= len(shape) and not any(isinstance(word, tuple) for word in becomes):
                shifted = frozenset(moved(c, range(-low, high)) for c in gone)
                yield Reduction(shape[low:high], start - low, stop - low, becomes, shifted)


def _frame(shape: Shape) -> Frame:
    return tuple([BLANK if isinstance(word, tuple) else word for word in shape])


class _Index:
    """Finds where reductions apply."""

    def __init__(self, reductions: Iterable[Reduction]) -> None:
        self._by_frame: dict[Frame, list[Reduction]] = {}
        self._strict: dict[Reduction, set[int]] = {}
        for cut in reductions:
            self._by_frame.setdefault(_frame(cut.window), []).append(cut)
            heads = (indices(clause)[0] for clause in cut.clauses)
            self._strict[cut] = {*range(cut.start, cut.stop), *heads}
        self._sizes = sorted(set(map(len, self._by_frame)))

    def matches(self, shape: Shape) -> Iterator[tuple[Reduction, int, bool]]:
        """Yields each reduction, its window's start, and whether all its words match.

        The words that go, or that a clause starts with, must have their categories. The rest
        may have others, as a complement clause can have any kind of verb.
        """
        frame = _frame(shape)
        for size in self._sizes:
            for at in range(len(shape) - size + 1):
                for cut in self._by_frame.get(frame[at : at + size], ()):
                    if all(shape[at + i] == cut.window[i] for i in self._strict[cut]):
                        yield cut, at, shape[at : at + size] == cut.window


class Nesting:
    """Derives templates for sentences that no pattern has.

    Attributes:
        notation: how clauses are written.
        reductions: each with the contexts in which it was seen to hold (`True`) or to fail.
    """

    def __init__(
        self,
        notation: Notation,
        patterns: Sequence[tuple[Shape, Template]],
        reductions: Mapping[Reduction, Mapping[_Context, bool]] | None = None,
    ) -> None:
        """Reads the patterns, commonest first. Reductions are learned unless they are given."""
        self.notation, self._known = notation, defaultdict[Shape, list[frozenset[Clause]]](list)
        for shape, template in patterns if notation.separators else ():
            if len(shape) <= _LONGEST_SENTENCE and (clauses := notation.read(template)):
                self._known[shape].append(clauses)
        self.reductions = self._learned() if reductions is None else reductions
        self._index = _Index(self.reductions)

    def _learned(self) -> dict[Reduction, dict[_Context, bool]]:
        rows = [(shape, c) for shape, sets in self._known.items() for c in sets][:_MOST_PATTERNS]
        shapes = defaultdict(list)
        for shape, clauses in rows:
            shapes[clauses].append(shape)
        support = Counter(cut for row in rows for cut in dict.fromkeys(_cuts(*row, shapes)))
        index = _Index(cut for cut, count in support.items() if count >= _SUPPORT)
        trials = defaultdict(list)
        for shape, clauses in rows:
            for cut, at, _ in filter(operator.itemgetter(2), index.matches(shape)):
                expected = {moved(c, range(at, len(shape))) for c in cut.clauses}
                holds = _touching(clauses, at + cut.start, at + cut.stop) == expected
                trials[cut].append((cut.contexts(shape, at), holds))
        reductions = {}
        for cut, results in trials.items():
            right = Counter(context for contexts, holds in results for context in contexts * holds)
            seen = Counter(context for contexts, _ in results for context in contexts)
            verdicts = {
                context: right[context] > (1 - _PRECISION) * n for context, n in seen.items()
            }
            allowed = [holds for contexts, holds in results if all(map(verdicts.get, contexts))]
            if sum(allowed) >= max(_PRECISION * len(allowed), _SUPPORT):
                reductions[cut] = verdicts
        return reductions

    def derive(self, shape: Shape) -> list[Template]:
        """Returns the templates that reductions give for a sentence.

        The search is depth first. It prefers contexts in which a reduction was seen to hold, and
        cuts near an end of the sentence. A phrase attaches to the nearest word that can take it.
        """
        order, found, seen = itertools.count(), list[frozenset[Clause]](), set[tuple]()
        heap: list = [(False, 0, 0, 0, shape, tuple(range(len(shape))), frozenset())]
        # Derivations in known contexts come first, and settle where phrases attach.
        trusted = 0
        for _ in range(len(shape) + _SPARE_STEPS):
            if not heap or len(found) >= _DERIVATIONS:
                break
            untried, depth, _, _, left, places, clauses = heapq.heappop(heap)
            for known in self._known.get(left, ()) if depth else ():
                if (whole := clauses | {moved(c, places) for c in known}) not in found:
                    found.append(whole)
                    trusted += not untried
            for cut, at, is_exact in self._index.matches(left):
                verdicts = [self.reductions[cut].get(c) for c in cut.contexts(left, at)]
                start, stop = at + cut.start, at + cut.stop
                rest = (*left[:start], *cut.becomes, *left[stop + len(cut.becomes) :])
                added = clauses | {moved(c, places[at:]) for c in cut.clauses}
                if False not in verdicts and (rest, added) not in seen:
                    seen.add((rest, added))
                    edge, kept = min(start, len(left) - stop), places[:start] + places[stop:]
                    rank = untried or None in verdicts or not is_exact, depth - 1, edge, next(order)
                    heapq.heappush(heap, (*rank, rest, kept, added))
        least = min(map(_reach, found[: trusted or None]), default=0)
        return list(filter(None, (self.notation.write(c) for c in found if _reach(c) == least)))

    def to_json(self) -> Any:
        """Returns the notation and the reductions. Tuples become lists."""
        return {
            "separators": self.notation.separators,
            "positions": list(self.notation.positions.items()),
            "reductions": [
                [*cut[:-1], sorted(cut.clauses, key=ascii), list(verdicts.items())]
                for cut, verdicts in self.reductions.items()
            ],
        }

    @classmethod
    def from_json(cls, stored: Any, patterns: Sequence[tuple[Shape, Template]]) -> "Nesting":
        """The inverse of `to_json`."""

        def frozen(value: Any) -> Any:
            return tuple(map(frozen, value)) if isinstance(value, list | tuple) else value

        def clause(items: tuple) -> Clause:
            return tuple(Reference(*item) if isinstance(item, tuple) else item for item in items)

        reductions = {
            Reduction(window, start, stop, becomes, frozenset(map(clause, clauses))): dict(verdicts)
            for window, start, stop, becomes, clauses, verdicts in frozen(stored["reductions"])
        }
        notation = Notation(tuple(stored["separators"]), dict(stored["positions"]))
        return cls(notation, patterns, reductions)
