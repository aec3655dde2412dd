"""Everyday list functions in plain Python, and random compositions of such functions.

They are written without regard to the DSL, and some are beyond what the search can reach.
"""

import functools
import itertools
import math
import operator
import random
import statistics
from collections import Counter
from collections.abc import Callable
from typing import TypeAlias

Function: TypeAlias = Callable[[list[int]], list[int]]

_PRIMES = {n for n in range(2, 200) if all(n % d for d in range(2, n))}


def _runs(x: list[int]) -> list[list[int]]:
    return [list(run) for _, run in itertools.groupby(x)]


def _dedup(x: list[int]) -> list[int]:
    return list(dict.fromkeys(x))


def _bubble_pass(x: list[int]) -> list[int]:
    x = list(x)
    for i in range(len(x) - 1):
        x[i : i + 2] = sorted(x[i : i + 2])
    return x


def _longest_rise(x: list[int]) -> list[int]:
    spans = (x[i:j] for i in range(len(x)) for j in range(i + 1, len(x) + 1))
    return max((s for s in spans if s == sorted(set(s))), key=len, default=[])


def _sort_evens_in_place(x: list[int]) -> list[int]:
    evens = iter(sorted(t for t in x if t % 2 == 0))
    return [t if t % 2 else next(evens) for t in x]


def _exchange_extremes(x: list[int]) -> list[int]:
    return [min(x) if t == max(x) else max(x) if t == min(x) else t for t in x]


EVERYDAY: dict[str, Function] = {
    "sorted_tail": lambda x: sorted(x[1:]),
    "above_head": lambda x: [t for t in x if t > x[0]],
    "first_four_evens": lambda x: [t for t in x if t % 2 == 0][:4],
    "reverse_if_seven": lambda x: x[::-1] if 7 in x else x,
    "without_head": lambda x: [t for t in x if t != x[0]],
    "staircase_of_distinct": lambda x: [t for k, t in enumerate(_dedup(x), 1) for _ in range(k)],
    "alternate_from_end": lambda x: x[-2::-2][::-1],
    "without_fives": lambda x: [t for t in x if t != 5],
    "second_half": lambda x: x[len(x) // 2 :],
    "exchange_halves": lambda x: x[len(x) // 2 :] + x[: len(x) // 2],
    "exchange_ends": lambda x: x[-1:] + x[1:-1] + x[:1] if len(x) > 1 else x,
    "exchange_pairs": lambda x: [t for i in range(0, len(x), 2) for t in x[i : i + 2][::-1]],
    "mirror": lambda x: x + x[-2::-1],
    "every_third": lambda x: x[::3],
    "rotate_right_twice": lambda x: x[-2:] + x[:-2],
    "three_largest": lambda x: sorted(x, reverse=True)[:3],
    "second_smallest": lambda x: sorted(x)[1:2],
    "extremes": lambda x: sorted(x)[:1] + sorted(x)[-1:],
    "lower_median": lambda x: [statistics.median_low(x)] if x else [],
    "sorted_set": lambda x: sorted(set(x)),
    "evens_first": lambda x: sorted(x, key=lambda t: t % 2),
    "by_last_digit": lambda x: sorted(x, key=lambda t: t % 10),
    "without_maximum": lambda x: [t for t in x if t != max(x)],
    "above_mean": lambda x: [t for t in x if t * len(x) > sum(x)],
    "between_5_and_14": lambda x: [t for t in x if 5 <= t <= 14],
    "multiples_of_three": lambda x: [t for t in x if t % 3 == 0],
    "until_first_odd": lambda x: list(itertools.takewhile(lambda t: t % 2 == 0, x)),
    "from_maximum": lambda x: x[x.index(max(x)) :] if x else [],
    "rises": lambda x: [b for a, b in itertools.pairwise(x) if b > a],
    "peaks": lambda x: [b for a, b, c in zip(x, x[1:], x[2:], strict=False) if a < b > c],
    "running_maximum": lambda x: list(itertools.accumulate(x, max)),
    "collapse_runs": lambda x: [run[0] for run in _runs(x)],
    "clip_at_ten": lambda x: [min(t, 10) for t in x],
    "zero_the_odds": lambda x: [0 if t % 2 else t for t in x],
    "halve": lambda x: [t // 2 for t in x],
    "complement": lambda x: [19 - t for t in x],
    "minus_minimum": lambda x: [t - min(x) for t in x],
    "gaps": lambda x: [abs(a - b) for a, b in itertools.pairwise(x)],
    "count_evens": lambda x: [sum(t % 2 == 0 for t in x)],
    "place_of_minimum": lambda x: [x.index(min(x))] if x else [],
    "ranks": lambda x: [sorted(x).index(t) for t in x],
    "spread": lambda x: [max(x) - min(x)] if x else [],
    "primes": lambda x: [t for t in x if t in _PRIMES],
    "run_length_code": lambda x: [t for run in _runs(x) for t in (run[0], len(run))],
    "bubble_pass": _bubble_pass,
    "longest_rise": _longest_rise,
    "sort_evens_in_place": _sort_evens_in_place,
    "exchange_extremes": _exchange_extremes,
    "sort_pairs": lambda x: [t for i in range(0, len(x), 2) for t in sorted(x[i : i + 2])],
    "greatest_divisor": lambda x: [math.gcd(*x)],
    "running_xor": lambda x: list(itertools.accumulate(x, operator.xor)),
    "bits_set": lambda x: [t.bit_count() for t in x],
}

_STEPS: list[Callable[[int, int], Function]] = [
    lambda k, t: lambda x: x[::-1],
    lambda k, t: sorted,
    lambda k, t: _dedup,
    lambda k, t: lambda x: x[:k],
    lambda k, t: lambda x: x[k // 2 :],
    lambda k, t: lambda x: x[-k:],
    lambda k, t: lambda x: x[::2],
    lambda k, t: lambda x: x[1:] + x[:1],
    lambda k, t: lambda x: x[:k] + x[k + 1 :],
    lambda k, t: lambda x: [*x[:k], t, *x[k:]],
    lambda k, t: lambda x: x + x[:1],
    lambda k, t: lambda x: [v for v in x if v % 2],
    lambda k, t: lambda x: [v for v in x if v > t],
    lambda k, t: lambda x: [v for v in x if v != t],
    lambda k, t: lambda x: [v for v in x if v <= x[-1]],
    lambda k, t: lambda x: [v + k for v in x],
    lambda k, t: lambda x: [v // k for v in x],
    lambda k, t: lambda x: list(itertools.accumulate(x, min)),
    # The rest need long programs, or operations that the DSL lacks.
    lambda k, t: _bubble_pass,
    lambda k, t: _sort_evens_in_place,
    lambda k, t: _exchange_extremes,
    lambda k, t: lambda x: [v for v in x if v.bit_count() != 2],
    lambda k, t: lambda x: [v ^ k for v in x],
    lambda k, t: lambda x: [v for v, n in Counter(x).most_common() for _ in range(n)],
    lambda k, t: lambda x: x[1:] if sum(x) % 7 == 0 else x,
    lambda k, t: lambda x: x[::-1] if len(x) > k and x[k] == x[0] else x,
]


def random_function(rng: random.Random, vocab_size: int) -> Function:
    """Returns a composition of one to three random steps."""
    steps = [
        rng.choice(_STEPS)(rng.randint(2, 5), rng.randrange(vocab_size))
        for _ in range(rng.choice([1, 2, 2, 3]))
    ]
    return lambda x: functools.reduce(lambda items, step: step(items), steps, list(x))
