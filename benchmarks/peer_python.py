"""Pair extraction in plain Python loops."""

from typing import Any

from benchmarks import measure


def _count(examples: list[tuple[list[int], list[int]]]) -> tuple[int, int]:
    related = commuting = 0
    for x, y in examples:
        for u, v in examples:
            swaps: dict[int, int] = {}
            for source, target in zip(x, u, strict=True):
                if swaps.setdefault(source, target) != target:
                    break
            else:
                if x != u:
                    related += 1
                    commuting += [swaps.get(token, token) for token in y] == v
    return related, commuting


def pairs(shared: measure.Arrays, count: int) -> dict[str, Any]:
    """Counts the related and the commuting pairs of each length."""
    groups = [
        [(x[x >= 0].tolist(), y[y >= 0].tolist()) for x, y in zip(*group, strict=True)]
        for group in zip(shared["inputs"], shared["outputs"], strict=True)
    ]

    def work() -> list[int]:
        return list(map(sum, zip(*map(_count, groups), strict=True)))

    return measure.median_seconds(work) | {"output": work()}


if __name__ == "__main__":
    measure.serve({"pairs": pairs})
