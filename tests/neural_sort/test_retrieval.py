"""The metrics of retrieval against their definitions in plain Python, and against scikit-learn."""

import functools
import itertools
import math

import jax
import numpy as np
import pytest
import rax
from scipy import optimize, stats
from sklearn import metrics

import neural_sort

NAMES = ["ndcg", "reciprocal_rank", "recall", "precision", "average_precision"]
every_metric = pytest.mark.parametrize("name", NAMES)


def gains_of(name, labels, weights):
    return (2.0**labels - 1 if name == "ndcg" else labels >= 1) * weights


def by_definition(name, gains, k):
    """The metric of a list that is shown in this order."""
    if not any(gains):
        return 0
    shown = gains[:k]
    hits = [place for place, gain in enumerate(shown) if gain]
    dcg = lambda gains: sum(g / math.log2(place + 2) for place, g in enumerate(gains[:k]))  # noqa: E731
    return {
        "ndcg": dcg(gains) / dcg(sorted(gains, reverse=True)),
        "reciprocal_rank": shown[hits[0]] / max(gains) / (hits[0] + 1) if hits else 0,
        "recall": sum(shown) / sum(gains),
        "precision": sum(shown) / max(gains) / len(shown),
        "average_precision": sum(shown[p] * (n + 1) / (p + 1) for n, p in enumerate(hits))
        / sum(gains),
    }[name]


def over_tie_orders(name, scores, gains, k):
    ties = [gains[scores == score] for score in np.unique(scores)[::-1]]
    orders = itertools.product(*map(itertools.permutations, ties))
    return np.mean([by_definition(name, list(itertools.chain(*order)), k) for order in orders])


def dense_soft(name, scores, gains, k, temperature):
    above = (
        stats.laplace.cdf((scores[None] - scores[:, None]) / temperature) - np.eye(len(gains)) / 2
    )

    def among_first(k, counted):
        if k >= counted.sum():
            return counted * 1.0
        mask = lambda b: counted * stats.laplace.cdf((scores - b) / temperature)  # noqa: E731
        return mask(optimize.brentq(lambda b: mask(b).sum() - k, -99, 99))

    relevant = gains > 0
    found, ranks, before = gains * among_first(k, gains >= 0), above.sum(1), above @ relevant
    best = np.sort(gains)[::-1][:k]
    return {
        "ndcg": (found / np.log2(ranks + 2)).sum()
        / (best / np.log2(np.arange(len(best)) + 2)).sum(),
        "reciprocal_rank": (found * among_first(1, relevant) / (above @ ~relevant + 1)).sum()
        / gains.max(),
        "recall": found.sum() / gains.sum(),
        "precision": found.sum() / gains.max() / len(best),
        "average_precision": (found * (before + 1) / (ranks + 1)).sum() / gains.sum(),
    }[name]


@every_metric
def test_exact_metrics_are_means_over_the_orders_of_ties(name):
    rng, shape = np.random.default_rng(0), (200, 7)
    scores = rng.choice(np.float32([-np.inf, 0, 1, 2.5, np.inf]), shape)
    labels, weights = rng.choice([0, 0, 0, 0.5, 1, 3], shape), rng.choice([0, 0.5, 1, 4], shape)
    where, k = rng.random(shape) < 0.8, rng.integers(1, 10, 200)
    where[0] = False
    junk = np.where(where, scores, np.nan), np.where(where, labels, -1)
    options = {"k": k, "axis": 0, "where": where.T, "weights": weights.T}
    found = getattr(neural_sort, name)(*map(np.transpose, junk), **options)
    gains = gains_of(name, labels, weights)
    expected = [over_tie_orders(name, scores[i, w], gains[i, w], k[i]) for i, w in enumerate(where)]
    np.testing.assert_allclose(found, expected, atol=1e-5)


@pytest.mark.slow
def test_long_lists_agree_with_scikit_learn():
    rng = np.random.default_rng(0)
    scores, labels = rng.normal(size=(3, 300)).astype(np.float32), rng.integers(4, size=(3, 300))
    for k in (None, 10):
        found = neural_sort.ndcg(scores.round(1), labels, k=k).mean()
        assert found == pytest.approx(metrics.ndcg_score(2**labels - 1, scores.round(1), k=k), 1e-5)
    expected = metrics.average_precision_score(labels >= 1, scores, average="samples")
    assert neural_sort.average_precision(scores, labels).mean() == pytest.approx(expected, 1e-5)


@pytest.mark.slow
@every_metric
def test_losses_equal_the_dense_sums_and_their_finite_differences(name):
    rng, shape = np.random.default_rng(1), (4, 24)
    scores, direction = rng.normal(size=(2, *shape)).astype(np.float32)
    labels, weights = rng.choice([0, 0, 1, 2], shape), rng.choice([0.5, 1, 4], shape)
    where, k = rng.random(shape) < 0.8, np.array([1, 5, 30, 5])
    labels[3] = 0

    @jax.jit
    def run(temperature):
        def loss(scores):
            options = {"k": k, "where": where, "weights": weights, "temperature": temperature}
            return getattr(neural_sort, f"{name}_loss")(scores, labels, **options)

        return jax.jvp(loss, (scores,), (direction,))

    (soft, slope), (exact, flat) = run(0.7), run(0.0)
    for i, used in enumerate(where[:3]):
        gains = gains_of(name, labels, weights)[i, used]
        low, middle, high = (
            1 - dense_soft(name, (scores + step * np.float64(direction))[i, used], gains, k[i], 0.7)
            for step in (-1e-4, 0, 1e-4)
        )
        np.testing.assert_allclose([soft[i], slope[i]], [middle, (high - low) / 2e-4], atol=2e-5)
        expected = 1 - over_tie_orders(name, scores[i, used], gains, k[i])
        np.testing.assert_allclose(exact[i], expected, atol=1e-5)
    assert soft[3] == slope[3] == exact[3] == 0 and not flat.any()


@pytest.mark.slow
def test_large_labels_do_not_overflow_and_negative_ones_are_reported():
    scores = np.float32([2, 1])
    assert neural_sort.ndcg(scores, np.array([0, 500])) == pytest.approx(1 / np.log2(3))
    with pytest.raises(ValueError, match="labels must be 0 or more"):
        neural_sort.ndcg(scores, np.array([1, -1]))
    assert np.isnan(jax.jit(neural_sort.ndcg)(scores, np.array([1, -1])))
    for loss in (neural_sort.ndcg_loss, functools.partial(neural_sort.top_k_cross_entropy, k=1)):
        run = jax.jit(jax.value_and_grad(loss))
        for labels in ([1, -1], [0, -1]):
            assert np.isnan(np.hstack(run(scores, np.array(labels)))).all()
    assert neural_sort.ndcg_loss(np.zeros((2, 0)), np.zeros((2, 0))).tolist() == [0, 0]


def test_the_rank_function_takes_what_rax_passes():
    scores, where = np.float32([1, 9, 3]), np.array([True, False, True])
    found = neural_sort.rank_fn(scores, where=where, segments=None, key=None, temperature=0)
    assert found.tolist() == [2, 3, 1]
    with pytest.raises(ValueError, match="no segments"):
        neural_sort.rank_fn(scores, where, None, np.array([0, 0, 1]))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["recall", "precision"])
def test_the_manuals_recipe_gives_rax_a_gradient(name):
    scores, labels = np.float32([0.3, 2, -1, 0]), np.float32([1, 0, 1, 0])
    metric = functools.partial(getattr(rax, f"{name}_metric"), labels=labels, topn=2)

    def cutoff(minus_ranks, n, segments):
        return jax.nn.sigmoid(minus_ranks + n + 0.5)

    soft = functools.partial(metric, rank_fn=neural_sort.rank_fn, cutoff_fn=cutoff)
    assert np.sign(jax.jit(jax.grad(soft))(scores)[:3]).tolist() == [1, -1, 1]
    exact_ranks = functools.partial(neural_sort.rank_fn, temperature=0)
    assert metric(scores, rank_fn=exact_ranks) == getattr(neural_sort, name)(scores, labels, k=2)
