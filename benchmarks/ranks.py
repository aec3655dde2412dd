"""Soft ranks and NDCG against their peers, and the time and memory of long sequences."""

from collections.abc import Iterator
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

import neural_sort
from benchmarks import measure
from benchmarks.harness import Harness, columns

_SHAPES = ((128, 100), (128, 1000), (16, 10_000))

_FUNCTIONS = {
    "ranks": neural_sort.ranks,
    "top_k_mask": lambda keys: neural_sort.top_k_mask(keys, 1000),
    "odd_even": lambda keys: neural_sort.sort_keys(keys, network="odd_even").items,
}


def gradient(shared: measure.Arrays, name: str, batch: int, length: int) -> dict[str, Any]:
    """The value and gradient of a squared error. A linear loss would need no forward pass."""
    rng = np.random.default_rng(0)
    shared["keys"], shared["targets"] = rng.standard_normal((2, batch, length), np.float32)
    run = jax.jit(
        jax.value_and_grad(lambda keys, targets: jnp.sum((_FUNCTIONS[name](keys) - targets) ** 2))
    )
    arguments = jax.device_put((shared["keys"], shared["targets"]))
    return measure.median_seconds(lambda: jax.block_until_ready(run(*arguments)), budget=1.0)


def ndcg(shared: measure.Arrays, batch: int, length: int) -> dict[str, Any]:
    """The value and gradient of `ndcg_loss`, on labels from 0 to 4."""
    rng = np.random.default_rng(0)
    shared["scores"] = rng.standard_normal((batch, length), np.float32)
    shared["labels"] = rng.integers(5, size=(batch, length)).astype(np.float32)
    run = jax.jit(jax.value_and_grad(lambda *lists: neural_sort.ndcg_loss(*lists).mean()))
    arguments = jax.device_put((shared["scores"], shared["labels"]))
    return measure.median_seconds(lambda: jax.block_until_ready(run(*arguments)), budget=1.0)


def _against_rax(harness: Harness) -> Iterator[dict[str, Any]]:
    for shape in ((128, 30), (16, 1000)):
        yield harness.against_peer("ndcg", "rax", shape, ours="ranks", theirs="peer_ranks")
    yield {"case": "ndcg (1, 1000000)", **columns(harness.case("ranks", "ndcg", [1, 10**6]))}


def _against_peers(harness: Harness) -> Iterator[dict[str, Any]]:
    for batch, length in _SHAPES:
        shared, arguments = harness.scratch / f"ranks{length}.npz", ["ranks", batch, length]
        ours = harness.case("ranks", "gradient", arguments, shared=shared)
        row = {"shape": f"{batch} x {length}", **columns(ours)}
        for peer, python in (("torchsort", "torch"), ("softjax", "softjax")):
            if path := harness.pythons[python]:
                theirs = harness.case("peer_ranks", peer, [], python=path, shared=shared)
                row[f"{peer} ms"] = theirs["seconds"] * 1e3
                row[f"{peer} ratio"] = theirs["seconds"] / ours["seconds"]
                row["note"] = theirs.get("note")
        yield row


def _long_sequences(harness: Harness) -> Iterator[dict[str, Any]]:
    for name, length in (("ranks", 10**6), ("top_k_mask", 10**6), ("odd_even", 10**4)):
        result = harness.case("ranks", "gradient", [name, 1, length])
        yield {"function": name, "n": length, **columns(result)}


GROUPS = {"ranks": _against_peers, "ndcg": _against_rax, "long_sequences": _long_sequences}

if __name__ == "__main__":
    measure.serve({"gradient": gradient, "ndcg": ndcg})
