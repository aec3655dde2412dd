"""Cross-validates a linear scorer under `ndcg_loss` and under its peers' losses.

python -m benchmarks.ranking --data=rank.train --sizes=rank.train.query

It needs rax, LightGBM and scikit-learn. Each loss gets the learning rate and the number of steps
that do best on the development queries, which are two of every three.
"""

import functools
import itertools
from collections.abc import Callable, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax
from absl import flags
from tabulate import tabulate

import neural_sort
from examples.train_a_ranker import Queries, read
from experiments import cli

_RATES, _STEPS, _FOLDS = (0.003, 0.01, 0.03), (25, 50, 100, 200, 300), 5


def _losses(temperatures: Sequence[str]) -> dict[str, Callable[..., jax.Array]]:
    import rax

    def approximate_ranks(scores: jax.Array, where: jax.Array, **_: Any) -> jax.Array:
        # The formula of rax's `approx_ranks`, which fails on JAX 0.10.1.
        beaten = jax.nn.sigmoid(scores[:, None] - scores[:, :, None])
        return 0.5 + jnp.sum(beaten * where[:, None], axis=2)

    def softmax(scores: jax.Array, labels: jax.Array, where: jax.Array) -> jax.Array:
        return optax.losses.ranking_softmax_loss(scores, labels, where=where)

    def approximate_ndcg(scores: jax.Array, labels: jax.Array, where: jax.Array) -> jax.Array:
        return -rax.ndcg_metric(scores, labels, where=where, rank_fn=approximate_ranks)

    names = "softmax listmle poly1_softmax unique_softmax pairwise_hinge pairwise_logistic"
    names += " pairwise_soft_zero_one pairwise_mse pointwise_mse"
    return {
        "ndcg_loss": neural_sort.ndcg_loss,
        "ndcg_loss, k=10": functools.partial(neural_sort.ndcg_loss, k=10),
        **{
            f"ndcg_loss, temperature={t}": functools.partial(
                neural_sort.ndcg_loss, temperature=float(t)
            )
            for t in temperatures
        },
        "optax softmax": softmax,
        "rax approximate NDCG": approximate_ndcg,
        "rax LambdaRank": functools.partial(
            rax.pairwise_logistic_loss, lambdaweight_fn=rax.dcg_lambdaweight
        ),
        **{f"rax {name}": getattr(rax, f"{name}_loss") for name in names.split()},
    }


def _ndcg(scores: Any, queries: Queries) -> np.ndarray:
    return np.asarray(neural_sort.ndcg(scores, queries.labels, k=10, where=queries.where))


def _linear(loss: Callable[..., jax.Array]) -> Callable[[Queries, Queries], np.ndarray]:
    @jax.jit
    def paths(rate: float, train: Queries) -> jax.Array:
        def mean_loss(weights: Any) -> jax.Array:
            return loss(train.features @ weights, train.labels, where=train.where).mean()

        def step(carry: tuple, _: None) -> tuple[tuple, jax.Array]:
            updates, state = optax.adam(rate).update(jax.grad(mean_loss)(carry[0]), carry[1])
            return (carry[0] + updates, state), carry[0] + updates

        start = jnp.zeros(train.features.shape[-1])
        return jax.lax.scan(step, (start, optax.adam(rate).init(start)), length=max(_STEPS))[1]

    def fit(train: Queries, test: Queries) -> np.ndarray:
        """Returns `[setting, test query]`."""
        weights = [np.asarray(paths(rate, train))[np.array(_STEPS) - 1] for rate in _RATES]
        return np.array([_ndcg(test.features @ w, test) for w in itertools.chain(*weights)])

    return fit


def _lambdarank(train: Queries, test: Queries) -> np.ndarray:
    import lightgbm

    model = lightgbm.LGBMRanker(n_estimators=max(_STEPS), n_jobs=1, verbose=-1)
    model.fit(train.features[train.where], train.labels[train.where], group=train.where.sum(1))
    flat = test.features.reshape(test.where.size, -1)
    scores = (model.booster_.predict(flat, num_iteration=trees) for trees in _STEPS)
    return np.array(
        [_ndcg(np.asarray(s, np.float32).reshape(test.where.shape), test) for s in scores]
    )


def _cross_validate(fit: Callable[[Queries, Queries], np.ndarray], queries: Queries) -> np.ndarray:
    fold = np.arange(len(queries.labels)) % _FOLDS
    parts = [fit(queries.take(fold != i), queries.take(fold == i)) for i in range(_FOLDS)]
    return np.concatenate(parts, axis=1)


def _command(values: flags.FlagValues) -> int:
    queries = read(values.data, values.sizes)
    aside = np.arange(len(queries.labels)) % 3 == 2
    development, rows = queries.take(~aside), []
    fits = {name: _linear(loss) for name, loss in _losses(values.temperatures).items()}
    for name, fit in (fits | {"LightGBM lambdarank": _lambdarank}).items():
        scores = _cross_validate(fit, development).mean(axis=1)
        held_out = fit(development, queries.take(aside))[scores.argmax()]
        rows.append([name, scores.mean(), scores.max(), held_out.mean()])
    headers = ["NDCG@10", "mean of settings", "best setting", "set aside"]
    print(tabulate(rows, headers, "github", floatfmt=".3f"))
    return 0


def _define_flags(values: flags.FlagValues) -> None:
    on: dict[str, Any] = {"flag_values": values}
    flags.DEFINE_string("data", None, "An SVMlight file.", required=True, **on)
    flags.DEFINE_string("sizes", None, "The queries' sizes, if the rows have no qid.", **on)
    flags.DEFINE_list("temperatures", "", "Other temperatures of ndcg_loss to try.", **on)


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs the command line, and returns its exit status."""
    return cli.run(__doc__, _define_flags, _command, arguments)


if __name__ == "__main__":
    cli.start(main)
