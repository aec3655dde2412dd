"""The output is picked from positions counted from either end, whatever the length.

The output is cut into runs, each a slice of the input or a fixed token. The cheapest runs that fit
are a shortest path, where a state is how much of each example's output is accounted for.
"""

import heapq
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from parametric_aug.examples import Pair, Tokens
from parametric_aug.laws.relabellings import AllMaps, Fixing, NonDecreasing
from parametric_aug.laws.structure import Conflict, Prediction, Structure

_REACH = 10
"""How far from an end a slice may start or stop."""

_MAX_STATES = 1000
_FIRST_EXAMPLES = 12
_MAX_ROUNDS = 12
_FEW_RUNS = 6


class _Run(NamedTuple):
    """`x[start:stop][::step]`, maybe reversed, with each item `times` times (0: `len(x)` times)."""

    bits: float
    start: int | None = None
    stop: int | None = None
    step: int = 1
    reverse: bool = False
    times: int = 1
    constant: Tokens = ()

    def take(self, x: Tokens) -> Tokens:
        items = (
            self.constant or x[self.start : self.stop][:: self.step][:: -1 if self.reverse else 1]
        )
        if self.times == 1:
            return items
        return tuple(item for item in items for _ in range(self.times or len(x)))

    def __str__(self) -> str:
        bounds = ":".join("" if end is None else str(end) for end in (self.start, self.stop))
        text = f"x[{bounds}]" + f"[::{self.step}]" * (self.step != 1) + "[::-1]" * self.reverse
        text = text.replace("x[:][", "x[")
        text = f"[{self.constant[0]}]" if self.constant else text
        return text if self.times == 1 else f"(each of {text} {self.times or 'len(x)'} times)"


def _runs(constants: Tokens, reach: int) -> Iterator[_Run]:
    def cost(offset: int) -> float:
        return 0.5 + 1.5 * math.log2(1 + offset)

    singles = [_Run(1 + math.log2(len(constants)), constant=(token,)) for token in constants]
    for k in range(reach):
        singles += [_Run(1 + cost(k), k, k + 1), _Run(1 + cost(k), -k - 1, -k or None)]
    for run in singles:
        yield from (run, run._replace(bits=run.bits + 3, times=0))
    for a in range(reach + 1):
        for b in range(reach + 1):
            bounds = [(a, -b or None)] + [(a, b), (-b, -a or None)] * (a + 1 < b)
            for start, stop in bounds:
                run = _Run(1 + cost(a) + cost(b), start or None, stop)
                yield from (run, run._replace(bits=run.bits + 1, step=-1))
                for step in (2, -2):
                    for reverse in (False, True):
                        yield run._replace(bits=run.bits + 4, step=step, reverse=reverse)
                if stop is None:
                    for step, times in ((1, 2), (-1, 2), (1, 3), (-1, 3)):
                        yield run._replace(bits=run.bits + 2 + times, step=step, times=times)


def _cheapest(runs: list[_Run], pairs: Sequence[Pair], budget: float) -> list[_Run] | None:
    """Dijkstra's search. `runs` are sorted by cost, and `pairs` start with the longest."""
    outputs = [y for _, y in pairs]
    pieces: dict[tuple[Tokens, ...], _Run] = {}
    for run in runs:
        if set(run.take(pairs[0][0])) <= set(outputs[0]):
            pieces.setdefault(tuple(run.take(x) for x, _ in pairs), run)
    moves = list(pieces.items())
    queue: list[tuple[float, tuple[int, ...], tuple[int, ...]]] = [(0.0, (0,) * len(pairs), ())]
    visited: set[tuple[int, ...]] = set()
    while queue and len(visited) < _MAX_STATES:
        bits, state, path = heapq.heappop(queue)
        if state == tuple(map(len, outputs)):
            return [moves[number][1] for number in path]
        if state in visited:
            continue
        visited.add(state)
        for number, (parts, run) in enumerate(moves):
            if bits + run.bits > budget:
                break
            for part, y, at in zip(parts, outputs, state, strict=True):
                if y[at : at + len(part)] != part:
                    break
            else:
                after = tuple(at + len(part) for at, part in zip(state, parts, strict=True))
                heapq.heappush(queue, (bits + run.bits, after, (*path, number)))
    return None


@dataclass(eq=False)
class Positions(Structure):
    """The output is the same runs of the input, or of the sorted input, at every length."""

    law, prior_bits = "picks its output from positions counted from either end", 1.0
    runs: Sequence[_Run] = ()

    def makes_sense(self) -> bool:
        maps = self.relabelling.maps if isinstance(self.relabelling, Fixing) else self.relabelling
        return isinstance(maps, NonDecreasing if self.any_order else AllMaps)

    def _formula(self) -> str:
        formula = " + ".join(map(str, self.runs)) or "[]"
        return formula + " of the sorted input" * self.any_order

    def law_in_words(self) -> str:
        return f"{self.law}: {self._formula()}" if self.agreements else self.law

    def _apply(self, x: Tokens) -> Tokens:
        return tuple(token for run in self.runs for token in run.take(x))

    def fit(self, budget: float) -> None:
        evidence, order = self.evidence, self.evidence.order[::-1]
        pairs = {i: (self.arrange(evidence.pairs[i][0]), evidence.pairs[i][1]) for i in order}
        for index, (x, y) in pairs.items():
            if not set(y) <= {*x, *self.relabelling.fixed}:
                raise Conflict([index], "the output holds a token that the input does not")
        reach = min(_REACH, len(pairs[order[0]][0]))
        runs = sorted(_runs(self.relabelling.fixed, reach), key=lambda run: run.bits)
        # Search on a few examples, and add any that the result gets wrong.
        chosen = order[:: -(-len(order) // _FIRST_EXAMPLES)]
        for _ in range(_MAX_ROUNDS):
            found = _cheapest(runs, [pairs[index] for index in chosen], budget - self.bits)
            # Enough runs can spell out any few examples.
            if found is None or sum(not run.constant for run in found) > max(len(order), _FEW_RUNS):
                break
            self.runs = found
            wrong = next((i for i, (x, y) in pairs.items() if self._apply(x) != y), None)
            if wrong is None:
                self.bits += sum(run.bits for run in found)
                # The longest example proposes the runs. Two others are the least that test them.
                others = [max(1, len(pairs[index][1])) for index in order[1:]]
                self.agreements = sum(others) if len(others) > 1 else len(others)
                self._of_length = {len(x): index for index, (x, _) in pairs.items()}
                return
            chosen.append(wrong)
        raise Conflict(chosen, f"no slices within {_REACH} places of an end were found to fit")

    def predict(self, x: Tokens) -> Prediction | None:
        source = self._of_length[min(self._of_length, key=lambda length: abs(length - len(x)))]
        change = f"put in new tokens, and pick {self._formula()}"
        return Prediction(self._apply(self.arrange(x)), (source,), change)
