"""Functions of three or four list steps, as tasks for `experiments.fewshot --traces`.

The first showed a fault in the steps of `x + x`, which was mended. Nothing was tuned on the rest.
"""


def _dedup(xs: list[int]) -> list[int]:
    return list(dict.fromkeys(xs))


def _twice(xs: list[int]) -> list[int]:
    return [x for x in xs for _ in range(2)]


def odds_descending_twice(xs: list[int]) -> list[int]:
    """Filters, sorts, reverses and repeats."""
    return _twice(sorted(x for x in xs if x % 2)[::-1])


def last_occurrences(xs: list[int]) -> list[int]:
    """Reverses, drops repeats and reverses again."""
    return _dedup(xs[::-1])[::-1]


def there_and_back(xs: list[int]) -> list[int]:
    """Sorts, and appends the reverse."""
    return sorted(xs) + sorted(xs)[::-1]


def staircase_of_reversed_tail(xs: list[int]) -> list[int]:
    """Drops the first item, reverses, and writes the k-th item k times."""
    return [x for k, x in enumerate(xs[1:][::-1], 1) for _ in range(k)]


def distinct_but_smallest(xs: list[int]) -> list[int]:
    """Drops repeats, sorts and drops the first item."""
    return sorted(set(xs))[1:]


def every_other_largest(xs: list[int]) -> list[int]:
    """Sorts, reverses and takes every second item."""
    return sorted(xs)[::-1][::2]


def small_then_large(xs: list[int]) -> list[int]:
    """Filters twice, and joins the parts."""
    return [x for x in xs if x < 10] + [x for x in xs if x >= 10]


def sorted_and_turned(xs: list[int]) -> list[int]:
    """Sorts, moves the first item last, and repeats each."""
    return _twice(sorted(xs)[1:] + sorted(xs)[:1])


def rising_records_reversed(xs: list[int]) -> list[int]:
    """Keeps the records, drops repeats and reverses."""
    return _dedup([x for k, x in enumerate(xs) if x >= max(xs[: k + 1])])[::-1]


def evens_between_the_ends(xs: list[int]) -> list[int]:
    """Drops both ends, filters and sorts."""
    return sorted(x for x in xs[1:-1] if x % 2 == 0)


def staircase_of_distinct(xs: list[int]) -> list[int]:
    """Drops repeats, reverses, and writes the k-th item k times."""
    return [x for k, x in enumerate(_dedup(xs)[::-1], 1) for _ in range(k)]


def three_largest_then_all(xs: list[int]) -> list[int]:
    """Sorts, takes the last three, and appends the list."""
    return sorted(xs)[-3:] + xs
