"""Functions for `experiments.images` that its method was not developed on."""


def two_largest(xs: list[int]) -> list[int]:
    """The two largest digits, the smaller first."""
    return sorted(xs)[-2:]


def sum_of_evens(xs: list[int]) -> int:
    """The total of the even digits."""
    return sum(x for x in xs if x % 2 == 0)


def distinct_descending(xs: list[int]) -> list[int]:
    """Each digit once, the largest first."""
    return sorted(set(xs), reverse=True)
