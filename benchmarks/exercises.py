"""List functions like those of programming exercises, and functions with a rare branch."""

import functools
import itertools
import math
import operator
import random
from collections import Counter
from collections.abc import Callable, Iterable

from benchmarks.everyday import EVERYDAY, Function
from benchmarks.scoring import Problem
from parametric_aug import TASKS


def _flat(lists: Iterable[Iterable[int]]) -> list[int]:
    return list(itertools.chain(*lists))


def _groups(x: list[int], size: int) -> list[list[int]]:
    return [x[start : start + size] for start in range(0, len(x), size)]


def _runs(x: list[int]) -> list[list[int]]:
    return [list(run) for _, run in itertools.groupby(x)]


def _fields(x: list[int], separator: int = 0) -> list[list[int]]:
    cuts = [-1, *(i for i, t in enumerate(x) if t == separator), len(x)]
    return [x[a + 1 : b] for a, b in itertools.pairwise(cuts)]


def _joined(fields: Iterable[list[int]], separator: int = 0) -> list[int]:
    return _flat([separator, *field] for field in fields)[1:]


def _scan(step: Callable[[int, int], int], start: int = 0) -> Function:
    return lambda x: list(itertools.accumulate(x, step, initial=start))[1:]


def _without(x: list[int], token: int) -> list[int]:
    return x[: x.index(token)] + x[x.index(token) + 1 :] if token in x else x


def _digits(number: int) -> list[int]:
    return [int(digit) for digit in str(number)]


def _is_prime(number: int) -> bool:
    return number > 1 and all(number % divisor for divisor in range(2, number))


ON_LARGE_NUMBERS: dict[str, Function] = {
    "sort_each_four": lambda x: _flat(map(sorted, _groups(x, 4))),
    "sum_of_each_pair": lambda x: list(map(sum, _groups(x, 2))),
    "maximum_of_each_three": lambda x: list(map(max, _groups(x, 3))),
    "reverse_each_three": lambda x: _flat(group[::-1] for group in _groups(x, 3)),
    "pairs_by_second": lambda x: _flat(sorted(_groups(x, 2), key=lambda pair: pair[-1])),
    "pairs_in_reverse": lambda x: _flat(_groups(x, 2)[::-1]),
    "moving_sum": lambda x: [sum(x[i : i + 3]) for i in range(len(x) - 2)],
    "moving_minimum": lambda x: list(map(min, x, x[1:])),
    "neighbour_pairs": lambda x: _flat(itertools.pairwise(x)),
    "differences": lambda x: [b - a for a, b in itertools.pairwise(x)],
    "running_sum": _scan(operator.add),
    "running_minimum": lambda x: list(itertools.accumulate(x, min)),
    "leaders": lambda x: [t for i, t in enumerate(x) if t == max(x[i:])],
    "weighted_sum": lambda x: [sum(i * t for i, t in enumerate(x, 1))],
    "sum_of_squares": lambda x: [sum(t * t for t in x)],
    "mean": lambda x: [sum(x) // len(x)],
    "sum_of_odd_positions": lambda x: [sum(x[::2])],
    "count_above_50": lambda x: [sum(t > 50 for t in x)],
    "largest_odd": lambda x: sorted(t for t in x if t % 2)[-1:],
    "all_digits": lambda x: _flat(map(_digits, x)),
    "digit_sums": lambda x: [sum(_digits(t)) for t in x],
    "digits_of_sum": lambda x: _digits(sum(x)),
    "last_digits": lambda x: [t % 10 for t in x],
    "round_down": lambda x: [t - t % 10 for t in x],
    "distance_from_first": lambda x: [abs(t - x[0]) for t in x],
    "distance_from_50": lambda x: [abs(t - 50) for t in x],
    "nearest_50_first": lambda x: sorted(x, key=lambda t: abs(t - 50)),
    "collatz_step": lambda x: [3 * t + 1 if t % 2 else t // 2 for t in x],
    "double_every_other": lambda x: [t * (1 + i % 2) for i, t in enumerate(x)],
    "plus_last": lambda x: [t + x[-1] for t in x],
    "plus_mirror": lambda x: list(map(operator.add, x, reversed(x))),
    "minus_position": lambda x: [t - i for i, t in enumerate(x, 1)],
    "at_least_30": lambda x: [max(t, 30) for t in x],
    "parities": lambda x: [t % 2 for t in x],
    "above_last_flags": lambda x: [int(t > x[-1]) for t in x],
    "odds_then_evens": lambda x: [t for t in x if t % 2] + [t for t in x if t % 2 == 0],
    "around_pivot": lambda x: [t for t in x if t < x[0]] + [t for t in x if t >= x[0]],
    "small_or_large": lambda x: [t for t in x if t < 20 or t > 70],
    "large_evens": lambda x: [t for t in x if t > 30 and t % 2 == 0],
    "not_multiples_of_four": lambda x: [t for t in x if t % 4],
    "positions_of_evens": lambda x: [i for i, t in enumerate(x, 1) if t % 2 == 0],
    "halved_evens": lambda x: [t // 2 for t in x if t % 2 == 0],
    "from_first_large": lambda x: list(itertools.dropwhile(lambda t: t < 60, x)),
    "while_below_80": lambda x: list(itertools.takewhile(lambda t: t < 80, x)),
    "from_first_even": lambda x: list(itertools.dropwhile(lambda t: t % 2, x)),
    "before_minimum": lambda x: x[: x.index(min(x))],
    "maximum_to_front": lambda x: [max(x), *_without(x, max(x))],
    "rotate_to_minimum": lambda x: x[x.index(min(x)) :] + x[: x.index(min(x))],
    "sorting_positions": lambda x: sorted(range(len(x)), key=x.__getitem__),
    "trimmed": lambda x: sorted(x)[1:-1],
    "middle": lambda x: [x[len(x) // 2]],
    "numbered": lambda x: _flat(enumerate(x, 1)),
    "with_zeros_between": lambda x: _joined([t] for t in x),
    "first_between": lambda x: _joined(([t] for t in x[1:]), x[0]),
    "beside_sorted": lambda x: _flat(zip(x, sorted(x), strict=True)),
    "odd_positions_first": lambda x: x[::2] + x[1::2],
    "without_every_third": lambda x: [t for i, t in enumerate(x, 1) if i % 3],
    "padded_to_twelve": lambda x: x + [0] * (12 - len(x)),
    "count_down_length": lambda x: list(range(len(x), 0, -1)),
    "prefixes": lambda x: _flat(x[:stop] for stop in range(len(x) + 1)),
    "sorted_if_even_length": lambda x: x[::-1] if len(x) % 2 else sorted(x),
    "count_primes": lambda x: [sum(map(_is_prime, x))],
    "zero_the_primes": lambda x: [0 if _is_prime(t) else t for t in x],
    "sum_modulo_seven": lambda x: [sum(x) % 7],
    "largest_gap": lambda x: [max((abs(a - b) for a, b in itertools.pairwise(x)), default=0)],
    "running_sum_modulo_ten": _scan(lambda total, t: (total + t) % 10),
    "alternating_sum": lambda x: [sum(x[::2]) - sum(x[1::2])],
    "median_and_length": lambda x: [sorted(x)[len(x) // 2], len(x)],
}

ON_SMALL_NUMBERS: dict[str, Function] = {
    "run_length_pairs": lambda x: _flat((run[0], len(run)) for run in _runs(x)),
    "longest_run": lambda x: [max(map(len, _runs(x)))],
    "count_runs": lambda x: [len(_runs(x))],
    "run_sums": lambda x: list(map(sum, _runs(x))),
    "decode_runs": lambda x: _flat([t] * n for t, n in zip(x[::2], x[1::2], strict=False)),
    "reverse_each_field": lambda x: _joined(field[::-1] for field in _fields(x)),
    "fields_in_reverse": lambda x: _joined(_fields(x)[::-1]),
    "field_lengths": lambda x: list(map(len, _fields(x))),
    "field_sums": lambda x: list(map(sum, _fields(x))),
    "first_field": lambda x: _fields(x)[0],
    "field_initials": lambda x: _flat(field[:1] for field in _fields(x)),
    "fill_forward": _scan(lambda last, t: t or last),
    "streak_without_zero": _scan(lambda streak, t: streak + 1 if t else 0),
    "zeros_to_end": lambda x: sorted(x, key=operator.not_),
    "product": lambda x: [math.prod(t + 1 for t in x)],
    "running_product": lambda x: list(itertools.accumulate((t + 1 for t in x), operator.mul)),
    "as_one_number": lambda x: [functools.reduce(lambda number, t: 10 * number + t, x, 0)],
    "powers_of_two": lambda x: [2**t for t in x],
    "cubes": lambda x: [t**3 for t in x],
    "first_to_the_last": lambda x: [x[0] ** x[-1]],
    "gathered": lambda x: sorted(x, key=x.index),
    "value_counts": lambda x: _flat(Counter(x).items()),
    "commonest": lambda x: [max(x, key=x.count)],
    "singles": lambda x: [t for t in x if x.count(t) == 1],
    "repeats": lambda x: [t for i, t in enumerate(x) if t in x[:i]],
    "last_copies": lambda x: [t for i, t in enumerate(x, 1) if t not in x[i:]],
    "occurrence_numbers": lambda x: [x[:i].count(t) for i, t in enumerate(x, 1)],
    "count_of_first": lambda x: [x.count(x[0])],
    "histogram": lambda x: [x.count(t) for t in range(6)],
    "missing": lambda x: [t for t in range(6) if t not in x],
    "has_three": lambda x: [int(3 in x)],
    "without_first_two": lambda x: _without(x, 2),
    "without_one_minimum": lambda x: _without(x, min(x)),
    "positions_of_one": lambda x: [i for i, t in enumerate(x) if t == 1],
    "twos_to_nines": lambda x: [9 if t == 2 else t for t in x],
    "rotate_by_first": lambda x: x[x[0] % len(x) :] + x[: x[0] % len(x)],
    "drop_by_last": lambda x: x[x[-1] :],
    "last_few": lambda x: x[max(len(x) - x[0], 0) :],
    "tail_repeated": lambda x: x[1:] * x[0],
    "each_by_itself": lambda x: _flat([t] * t for t in x),
    "count_up_to_each": lambda x: _flat(range(1, t + 1) for t in x),
    "minimum_to_maximum": lambda x: list(range(min(x), max(x) + 1)),
    "strip_small_start": lambda x: list(itertools.dropwhile(lambda t: t < 3, x)),
    "rising_start": lambda x: x[: next((i for i in range(1, len(x)) if x[i] < x[i - 1]), len(x))],
    "before_a_five": lambda x: [a for a, b in itertools.pairwise(x) if b == 5],
    "after_a_one": lambda x: [b for a, b in itertools.pairwise(x) if a == 1],
    "ones_and_fours": lambda x: [t for t in x if t in (1, 4)],
    "same_ends": lambda x: [int(x[0] % 2 == x[-1] % 2)],
}

FOR_ABLATION: dict[str, Function] = {
    "in_first_half": lambda x: [t for t in x[len(x) // 2 :] if t in x[: len(x) // 2]],
    "index_is_present": lambda x: [int(i in x) for i in range(len(x))],
    "successor_is_present": lambda x: [t for t in x if t + 1 in x],
    "until_a_repeat": lambda x: x[: next((i for i, t in enumerate(x) if t in x[:i]), len(x))],
    "until_sum_passes_12": lambda x: x[: sum(s <= 12 for s in itertools.accumulate(x))],
    "moving_median": lambda x: [sorted(x[i : i + 3])[1] for i in range(len(x) - 2)],
    "best_window": lambda x: [max(map(operator.add, x, x[1:]))],
    "grouped_by_residue": lambda x: sorted(x, key=lambda t: [u % 3 for u in x].index(t % 3)),
    "sums_by_parity": lambda x: [
        sum(t for t in x if t % 2 == parity) for parity in dict.fromkeys(t % 2 for t in x)
    ],
    "longest_field": lambda x: max(_fields(x), key=len),
    "heaviest_pair": lambda x: max(_groups(x, 2), key=sum),
    "products_of_pairs": lambda x: list(map(math.prod, _groups(x, 2))),
    "factorials": lambda x: [math.factorial(t) for t in x],
    "divisors_of_sum": lambda x: [t for t in x if t and sum(x) % t == 0],
    "zero_every_third": lambda x: [t if i % 3 else 0 for i, t in enumerate(x)],
    "first_or_even": lambda x: [t for i, t in enumerate(x) if not i or t % 2 == 0],
    "without_specks": lambda x: [
        t if t in x[max(i - 1, 0) : i] + x[i + 1 : i + 2] else 0 for i, t in enumerate(x)
    ],
    "after_a_zero_is_nine": lambda x: [9 if x[i - 1 : i] == [0] else t for i, t in enumerate(x)],
    "cipher": lambda x: [(31, 7, 58, 12, 90, 44)[t] for t in x],
    "name_of_first": lambda x: [(17, 83, 5, 62, 29, 71)[x[0] % 3], *x[1:]],
    "table_of_counts": lambda x: [(0, 40, 15, 77, 23, 9, 9, 9, 9, 9, 9)[x.count(t)] for t in x],
    "larger_of_mirror": lambda x: list(map(max, x, reversed(x))),
    "less_two_but_not_negative": lambda x: [max(t - 2, 0) for t in x],
    "at_least_its_index": lambda x: [max(t, i) for i, t in enumerate(x)],
    "capped_running_sum": lambda x: [min(s, 10) for s in itertools.accumulate(x)],
    "capped_by_last": lambda x: [min(2 * t, x[-1]) for t in x],
    "binary_weights": lambda x: [t * 2**i for i, t in enumerate(x)],
    "not_above_index": lambda x: [t for i, t in enumerate(x) if t <= i],
    "sum_at_most_last": lambda x: [int(x[0] + x[1] <= x[-1]), *x],
    "not_at_own_index": lambda x: [t for i, t in enumerate(x) if t != i],
    "changes": lambda x: [int(a != b) for a, b in itertools.pairwise(x)],
    "other_parity_than_first": lambda x: [t for t in x if t % 2 != x[0] % 2],
}
"""These were written to try the primitives that fewer than three of the others need."""

RARE: dict[str, Function] = {
    "reverse_if_it_starts_with_7": lambda x: x[::-1] if x[0] == 7 else x,
    "without_13": lambda x: [t for t in x if t != 13],
    "sorted_unless_ends_match": lambda x: x if x[0] == x[-1] else sorted(x),
    "tail_unless_long": lambda x: x[:4] if len(x) > 8 else x[1:],
    "is_sorted": lambda x: [int(x == sorted(x))],
    "has_equal_neighbours": lambda x: [int(any(map(operator.eq, x, x[1:])))],
    "clipped_at_18": lambda x: [min(t, 18) for t in x],
    "maximum_unless_a_zero": lambda x: [0 if 0 in x else max(x)],
    "sum_above_100": lambda x: [int(sum(x) > 100)],
    "reversed_without_19": lambda x: [t for t in reversed(x) if t != 19],
    "doubled_unless_small_sum": lambda x: [] if sum(x) < 20 else [2 * t for t in x],
    "five_to_zero": lambda x: [0 if t == 5 else t for t in x],
}
"""Each has a branch that a tenth to a quarter of the lists of 2 to 9 tokens below 20 take."""


def draw_problem(
    function: Function, seed: str, tokens: int, count: int, lengths: range, tests: int
) -> Problem:
    """Returns `count` examples and some tests, on random lists of the integers below `tokens`."""
    rng = random.Random(seed)
    inputs = [rng.choices(range(tokens), k=rng.choice(lengths)) for _ in range(count + tests)]
    pairs = [(x, function(list(x))) for x in inputs]
    return Problem(pairs[:count], pairs[count:])


def exercises(count: int = 12, seed: int = 0) -> dict[str, Problem]:
    """Returns a problem with `count` examples for each task, everyday function and exercise."""
    tasks = {f"task_{name}": task.function for name, task in TASKS.items()}
    return {
        name: draw_problem(function, f"{name} {seed}", tokens, count, range(3, 11), 20)
        for table, tokens in (
            (tasks | EVERYDAY, 20),
            (ON_LARGE_NUMBERS, 100),
            (ON_SMALL_NUMBERS, 6),
        )
        for name, function in table.items()
    }


def rare_branches(seed: int = 0) -> dict[str, Problem]:
    """Returns problems of 2 to 12 examples for each function with a rare branch."""
    return {
        f"{name} from {count}": draw_problem(
            f, f"{name} {count} {seed}", 20, count, range(2, 10), 100
        )
        for name, f in RARE.items()
        for count in (2, 3, 4, 6, 8, 12)
    }
