"""Every stage against plain Python, and its JAX form against its NumPy form."""

import itertools
import math
import operator
from collections import Counter

import jax
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from parametric_aug.theory import STAGES, Lists

WIDTH = 80


def dedup(x):
    return list(dict.fromkeys(x))


def runs(x):
    return [list(run) for _, run in itertools.groupby(x)]


def groups(x, k):
    return [x[i : i + max(k, 1)] for i in range(0, len(x), max(k, 1))]


def flat(lists):
    return [item for items in lists for item in items]


def first_at(x, token):
    return x.index(token) if token in x else len(x)


def last_at(x, token):
    return max((i for i, t in enumerate(x) if t == token), default=-1)


def start_while(x, related):
    return x[: 1 + len(list(itertools.takewhile(lambda p: related(*p), itertools.pairwise(x))))]


def in_turn(*parts):
    items = flat(itertools.zip_longest(*parts))
    return items[: first_at(items, None)]


def walk(x):
    steps = ([*range(a, b, 1 if b > a else -1), b][1:] for a, b in itertools.pairwise(x))
    return x[:1] + flat(steps)


def each(function):
    return lambda x: [function(t) for t in x]


def summary(function):
    return lambda x: [function(x)] if x else []


BINARY = {
    "add": operator.add,
    "subtract": operator.sub,
    "subtract_from": lambda a, b: b - a,
    "multiply": operator.mul,
    "divide": operator.floordiv,
    "remainder": operator.mod,
    "power": lambda a, b: a**b if 0 <= b < 32 else 1 / 0,
    "larger": max,
    "smaller": min,
    "distance": lambda a, b: abs(a - b),
}
COMPARISONS = {
    ("equal_to", "is_equal"): operator.eq,
    ("other_than", "is_unequal"): operator.ne,
    ("below", "is_below"): operator.lt,
    ("above", "is_above"): operator.gt,
    ("at_most", "is_at_most"): operator.le,
    ("at_least", "is_at_least"): operator.ge,
}
PLAIN = {
    "reverse": lambda x: x[::-1],
    "take": lambda x, k: x[: max(k, 0)],
    "take_last": lambda x, k: x[-k:] if k > 0 else [],
    "drop": lambda x, k: x[max(k, 0) :],
    "drop_last": lambda x, k: x[:-k] if k > 0 else x,
    "from_place": lambda x, k: x[max(k - 1, 0) :],
    "without_place": lambda x, k: [t for i, t in enumerate(x, 1) if i != k],
    "without_place_from_end": lambda x, k: [t for i, t in enumerate(x) if len(x) - i != k],
    "rotate_left": lambda x, k: np.roll(x, -k).tolist(),
    "rotate_right": lambda x, k: np.roll(x, k).tolist(),
    "odd_places": lambda x: x[::2],
    "even_places": lambda x: x[1::2],
    "every": lambda x, k: x[:: max(k, 1)],
    "reverse_groups": lambda x, k: flat(group[::-1] for group in groups(x, k)),
    "previous": lambda x: (x[:1] + x)[: len(x)],
    "following": lambda x: x[1:] + x[-1:],
    "previous_or_none": lambda x: [-1, *x][: len(x)],
    "following_or_none": lambda x: [*x, -1][1:],
    "places": lambda x: list(range(1, len(x) + 1)),
    "indices": lambda x: list(range(len(x))),
    "places_from_end": lambda x: list(range(len(x), 0, -1)),
    "look_up": lambda x, z: [z[t - 1] for t in x if 1 <= t <= len(z)],
    "sort": sorted,
    "sort_down": lambda x: sorted(x, reverse=True),
    "running_maximum": lambda x: list(itertools.accumulate(x, max)),
    "running_minimum": lambda x: list(itertools.accumulate(x, min)),
    "later_maximum": lambda x: [max(x[i:]) for i in range(len(x))],
    "later_minimum": lambda x: [min(x[i:]) for i in range(len(x))],
    "rank": lambda x: [sorted(x).index(t) for t in x],
    "sorting_places": lambda x: sorted(range(1, len(x) + 1), key=lambda i: x[i - 1]),
    "counts": lambda x: [x.count(t) for t in x],
    "occurrence": lambda x: [x[:i].count(t) for i, t in enumerate(x, 1)],
    "distinct": dedup,
    "last_copies": lambda x: dedup(x[::-1])[::-1],
    "repeats": lambda x: [t for i, t in enumerate(x) if t in x[:i]],
    "singles": lambda x: [t for t in x if x.count(t) == 1],
    "multiples": lambda x: [t for t in x if x.count(t) > 1],
    "tallies": lambda x: list(Counter(x).values()),
    "gather": lambda x: sorted(x, key=x.index),
    "by_rarity": lambda x: sorted(x, key=x.count),
    "by_frequency": lambda x: sorted(x, key=lambda t: -x.count(t)),
    "collapse_runs": lambda x: [run[0] for run in runs(x)],
    "run_lengths": lambda x: list(map(len, runs(x))),
    "rising_start": lambda x: start_while(x, operator.le),
    "falling_start": lambda x: start_while(x, operator.ge),
    "divisible": lambda x, k: [t for t in x if k and t % k == 0],
    "indivisible": lambda x, k: [t for t in x if not k or t % k],
    "evens": lambda x: [t for t in x if t % 2 == 0],
    "odds": lambda x: [t for t in x if t % 2],
    "without_first_copy": lambda x, k: [t for i, t in enumerate(x) if i != first_at(x, k)],
    "without_last_copy": lambda x, k: [t for i, t in enumerate(x) if i != last_at(x, k)],
    "before_first": lambda x, k: x[: first_at(x, k)],
    "after_first": lambda x, k: x[first_at(x, k) + 1 :],
    "through_first": lambda x, k: x[: first_at(x, k) + 1],
    "from_first": lambda x, k: x[first_at(x, k) :],
    "before_last": lambda x, k: x[: max(last_at(x, k), 0)],
    "after_last": lambda x, k: x[last_at(x, k) + 1 :],
    "places_of": lambda x, k: [i for i, t in enumerate(x, 1) if t == k],
    "within": lambda x, z: [t for t in x if t in z],
    "outside": lambda x, z: [t for t in x if t not in z],
    "parity": each(lambda t: t % 2),
    "last_digit": each(lambda t: t % 10),
    "tens": each(lambda t: t // 10),
    "square": each(lambda t: t * t),
    "magnitude": each(abs),
    "negative": each(operator.neg),
    "primality": each(lambda t: t > 1 and all(t % d for d in range(2, t))),
    "root": each(lambda t: math.isqrt(max(t, 0))),
    "squareness": each(lambda t: t >= 0 and math.isqrt(t) ** 2 == t),
    "digit_sum": each(lambda t: sum(map(int, str(abs(t))))),
    "digits": lambda x: [int(digit) for t in x for digit in str(abs(t))],
    "running_sum": lambda x: list(itertools.accumulate(x)),
    "running_product": lambda x: list(itertools.accumulate(x, operator.mul)),
    "differences": lambda x: [b - a for a, b in itertools.pairwise(x)],
    "neighbour_sums": lambda x: [b + a for a, b in itertools.pairwise(x)],
    "group_sums": lambda x, k: list(map(sum, groups(x, k))),
    "plus_places": lambda x: [t + i for i, t in enumerate(x, 1)],
    "first": lambda x: x[:1],
    "last": lambda x: x[-1:],
    "item": lambda x, k: x[k - 1 : k] if k > 0 else [],
    "item_from_end": lambda x, k: x[::-1][k - 1 : k] if k > 0 else [],
    "middle": summary(lambda x: x[len(x) // 2]),
    "maximum": summary(max),
    "minimum": summary(min),
    "commonest": summary(lambda x: max(x, key=x.count)),
    "length": lambda x: [len(x)],
    "half_length": lambda x: [len(x) // 2],
    "count": lambda x, k: [x.count(k)],
    "contains": lambda x, k: [k in x],
    "place_of_maximum": summary(lambda x: x.index(max(x)) + 1),
    "place_of_minimum": summary(lambda x: x.index(min(x)) + 1),
    "total": lambda x: [sum(x)],
    "product": lambda x: [math.prod(x)],
    "mean": summary(lambda x: sum(x) // len(x)),
    "repeat": lambda x, k: flat([t] * k for t in x),
    "repeat_by": lambda x, z: flat([t] * k for t, k in zip(x, z, strict=False)),
    "tile": lambda x, k: x * k,
    "prefixes": lambda x: flat(x[: i + 1] for i in range(len(x))),
    "suffixes": lambda x: flat(x[i:] for i in range(len(x))),
    "count_up": lambda x: flat(range(1, t + 1) for t in x),
    "count_down": lambda x: flat(range(t, 0, -1) for t in x),
    "count_to": lambda x, k: flat(range(t, k + 1) for t in x),
    "fill_gaps": walk,
    "concatenate": lambda x, z: x + z,
    "append": lambda x, k: [*x, k],
    "prepend": lambda x, k: [k, *x],
    "interleave": lambda x, z: in_turn(x, z),
    "interleave_three": lambda x, z, u: in_turn(x, z, u),
    "spread": lambda x, k: [k] * len(x),
    "intersperse": lambda x, k: flat([t, k] for t in x)[:-1],
    "is_same": lambda x, z: [x == z],
    "is_any": lambda x: [bool(x)],
    "both": lambda x, z: list(map(operator.and_, x, z)),
    "either": lambda x, z: list(map(operator.or_, x, z)),
    "keep": lambda x, m: list(itertools.compress(x, m)),
    "take_while": lambda x, m: x[: first_at(m, 0)],
    "drop_until": lambda x, m: x[first_at(m, 1) :],
    "take_last_while": lambda x, m: x[last_at(m, 0) + 1 :],
    "drop_last_until": lambda x, m: x[: last_at(m, 1) + 1],
    "sort_by": lambda x, m: [x[i] for i in sorted(range(len(x)), key=m.__getitem__)],
    "sort_down_by": lambda x, m: [x[i] for i in sorted(range(len(x)), key=lambda i: -m[i])],
    "insert_after": lambda x, m, r: flat([t, v][: 1 + b] for t, b, v in zip(x, m, r, strict=True)),
    "insert_before": lambda x, m, r: flat([v, t][1 - b :] for t, b, v in zip(x, m, r, strict=True)),
    "choose": lambda m, x, r: [t if b else v for t, b, v in zip(x, m, r, strict=True)],
    "case": lambda m, x, z: x if m[:1] == [1] else z,
}


def filtering(test):
    return lambda x, k: [t for t in x if test(t, k)]


def with_number(function):
    return lambda x, k: [function(t, k) for t in x]


def zipping(function):
    return lambda x, z: list(map(function, x, z))


for (keeps, tests), test in COMPARISONS.items():
    PLAIN |= {keeps: filtering(test), tests: zipping(test)}
for name, function in BINARY.items():
    PLAIN |= {name: with_number(function), f"{name}_items": zipping(function)}


def parameters(name):
    """Each reference names its operands: lists x, z and u, a number k, a test m, and x reversed."""
    code = getattr(PLAIN[name], "__code__", None)
    return code.co_varnames[: code.co_argcount] if code else ("x",)


def rows_of(cases):
    return [
        {"x": x, "z": z, "u": z[::-1], "k": k, "m": [t // 2 % 2 for t in x], "r": x[::-1]}
        for x, z, k in cases
    ]


def padded(rows):
    return {key: Lists.of([[r[key]] if key == "k" else r[key] for r in rows]) for key in rows[0]}


def run_all(operands):
    return {n: STAGES[n](*(operands[key] for key in parameters(n)), width=WIDTH) for n in PLAIN}


items = st.lists(st.integers(-3, 5) | st.integers(-40, 120), max_size=7)


def test_every_stage_has_a_reference():
    assert set(PLAIN) == set(STAGES)


@settings(max_examples=10)
@given(st.lists(st.tuples(items, items, st.integers(-2, 8)), min_size=12, max_size=20))
def test_stages_equal_plain_python_or_are_undefined(cases):
    rows = rows_of(cases)
    for name, (result, defined) in run_all(padded(rows)).items():
        for i, row in enumerate(rows):
            try:
                expected = PLAIN[name](*(row[key] for key in parameters(name)))
            except ZeroDivisionError:
                assert not defined[i], (name, row)
                continue
            assert defined[i] == (len(expected) <= WIDTH and all(abs(t) < 2**29 for t in expected))
            if defined[i]:
                assert result.items[i, : result.length[i]].tolist() == expected, (name, row)
                assert not result.items[i, result.length[i] :].any()


def test_stages_give_the_same_under_jit():
    rng = np.random.default_rng(0)
    lists = [rng.integers(-3, rng.choice([6, 120]), rng.integers(8)).tolist() for _ in range(80)]
    operands = padded(rows_of(zip(lists, lists[::-1], itertools.cycle(range(-2, 9)), strict=False)))
    compiled = jax.jit(run_all)(operands)
    for name, (result, defined) in run_all(operands).items():
        other, other_defined = jax.tree.map(np.asarray, compiled[name])
        np.testing.assert_array_equal(other_defined, defined, name)
        np.testing.assert_array_equal(other.items[defined], result.items[defined], name)
        np.testing.assert_array_equal(other.length[defined], result.length[defined], name)


@pytest.mark.parametrize("name", ["total", "running_sum", "square", "product"])
def test_arithmetic_that_overflows_is_undefined(name):
    assert not STAGES[name](Lists.of([[2**28] * 16]))[1][0]
