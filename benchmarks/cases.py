"""The groups that time single cases: against peers, and as the input grows."""

import functools
from collections.abc import Iterator
from typing import Any

from benchmarks.harness import Harness, columns

_QUICK_RECIPE = [0.01, 0.6, 16]
"""Rate, weight decay and batch size. Of five that were tried, it was the best for both sides."""

_PEERS: list[tuple[str, str, list]] = [
    *[("sort", "torch", ["odd_even", n, "cauchy"]) for n in (5, 15, 32)],
    *[("sort", "torch", ["bitonic", n, "cauchy"]) for n in (32, 128)],
    *[("sort", "softjax", ["bitonic", n, "logistic"]) for n in (32, 128)],
    *[("lstm_step", "torch", [batch]) for batch in (32, 64)],
    *[("transformer_step", "torch", [32, length]) for length in (8, 32)],
    ("time_to_accuracy", "torch", _QUICK_RECIPE),
    ("noets_step", "torch", []),
    ("pairs", "python", [200]),
]
"""Each case, its peer and its arguments."""

_USUAL_SIZES = {"find_laws": 50, "per_task": 50, "pairs": 200, "lstm_step": 32}


def _against_peers(case: str, harness: Harness) -> Iterator[dict[str, Any]]:
    return (harness.against_peer(*entry) for entry in _PEERS if entry[0] == case)


def _growth(harness: Harness) -> Iterator[dict[str, Any]]:
    cases: list[tuple[str, list]] = [("long_sort", [10_000]), ("long_sort", [100_000])]
    for case, count in _USUAL_SIZES.items():
        sizes = [[count, 8, 20], [count * 10, 8, 20], [count, 80, 20], [count, 8, 200]]
        cases += [(case, size) for size in (*sizes, [count, 8, 10_000])]
    for case, arguments in cases:
        yield {"case": f"{case} {arguments}", **columns(harness.case("ours", case, arguments))}


def _augmenters(harness: Harness) -> Iterator[dict[str, Any]]:
    first = functools.partial(harness.case, "first_call", "first_call", ["per_sequence"])
    ours = first()
    yield {"case": "first per_sequence call", **columns(ours)}
    if harness.against:
        other = first(checkout=harness.against)
        share = {"this as a share": ours["seconds"] / other["seconds"]}
        yield {"case": "the same in the other checkout", **columns(other), **share}
    yield {"case": "sampler [32]", **columns(harness.case("ours", "sampler", [32]))}


GROUPS = {
    **{case: functools.partial(_against_peers, case) for case, *_ in _PEERS},
    "augmenters": _augmenters,
    "growth": _growth,
}
