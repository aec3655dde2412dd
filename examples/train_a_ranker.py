"""Trains a linear ranker on an SVMlight file with `ndcg_loss`, on all the devices there are.

    python examples/train_a_ranker.py FILE [QUERY_SIZES]

Rows name their query by `qid:`, or a second file has each query's number of rows, as for LightGBM.
Every fifth query is held out. It needs scikit-learn, which reads the file.
"""

import sys
from typing import Any, NamedTuple

import fsspec
import jax
import numpy as np
import optax
from sklearn.datasets import load_svmlight_file

import neural_sort


class Queries(NamedTuple):
    """A row for each query, padded to the longest."""

    features: np.ndarray
    labels: np.ndarray
    where: np.ndarray

    def take(self, rows: np.ndarray) -> "Queries":
        return Queries(*(part[rows] for part in self))


def read(path: str, sizes_path: str | None = None) -> Queries:
    with fsspec.open(path, compression="infer") as file:
        features, labels, query = load_svmlight_file(file, query_id=True, dtype=np.float32)
    if sizes_path:
        with fsspec.open(sizes_path, "rt", compression="infer", encoding="utf-8-sig") as file:
            sizes = np.loadtxt(file, dtype=int, ndmin=1)
        query = np.repeat(np.arange(len(sizes)), sizes)
    if len(query) != len(labels):
        raise ValueError(
            f"{len(query)} of the {len(labels)} rows have a query; give each row a qid:, or give "
            "a file of query sizes that add up to the rows"
        )
    sizes, order = np.unique_counts(query).counts, np.argsort(query, kind="stable")
    where = np.arange(sizes.max(initial=0))[None] < sizes[:, None]
    row = np.zeros(where.shape, int)
    row[where] = order
    return Queries(features.toarray()[row], labels[row].astype(np.float32), where)


def train(queries: Queries, steps: int = 100) -> jax.Array:
    optimizer = optax.adam(0.01)

    def loss(weights: Any, batch: Queries) -> jax.Array:
        scores = batch.features @ weights
        return neural_sort.ndcg_loss(scores, batch.labels, where=batch.where).mean()

    @jax.jit
    def step(weights: Any, state: Any, batch: Queries) -> tuple[Any, Any]:
        updates, state = optimizer.update(jax.grad(loss)(weights, batch), state)
        return optax.apply_updates(weights, updates), state

    # Queries that are all padding fill the batch up to a multiple of the devices.
    spare = -len(queries.labels) % jax.device_count()
    padded = Queries(*(np.pad(x, [(0, spare)] + [(0, 0)] * (x.ndim - 1)) for x in queries))
    with jax.set_mesh(jax.make_mesh((jax.device_count(),), ("queries",))):
        batch = jax.device_put(padded, jax.P("queries"))
        weights = jax.numpy.zeros(queries.features.shape[-1])
        state = optimizer.init(weights)
        for _ in range(steps):
            weights, state = jax.block_until_ready(step(weights, state, batch))
    return weights


def main(path: str, sizes_path: str | None = None) -> float:
    queries = read(path, sizes_path)
    if len(queries.labels) < 5:
        raise ValueError(f"it takes 5 queries or more, not {len(queries.labels)}")
    held_out = np.arange(len(queries.labels)) % 5 == 4
    weights, test = np.asarray(train(queries.take(~held_out))), queries.take(held_out)
    ndcg = neural_sort.ndcg(test.features @ weights, test.labels, k=10, where=test.where)
    # No order is better than another for a query with no relevant item.
    return float(ndcg.mean(where=((test.labels > 0) & test.where).any(axis=1)))


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    try:
        print(f"NDCG@10 on the held-out queries: {main(*sys.argv[1:]):.3f}")
    except (OSError, ValueError) as error:
        sys.exit(f"error: {sys.argv[1]}: {error}")
