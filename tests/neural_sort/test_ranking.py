"""Ranks, top-k masks, quantiles and losses against dense sums in NumPy's float64."""

import functools

import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, stats

from neural_sort import (
    kendall_loss,
    quantile,
    ranks,
    sort_keys,
    spearman_loss,
    top_k_cross_entropy,
    top_k_mask,
)

CDFS = {"laplace": stats.laplace.cdf, "logistic": stats.logistic.cdf, "cauchy": stats.cauchy.cdf}
N = 70  # Several blocks, the last not full, and long enough for NumPy's sort.
KEYS = np.random.default_rng(0).normal(size=(3, N)).round(1).astype(np.float32)
WHERE = np.random.default_rng(1).random((3, N)) < 0.7
LARGEST = float(np.finfo(np.float32).max)
FLOATS = st.floats(width=32, allow_nan=False, allow_subnormal=False) | st.sampled_from(
    [0.0, -0.0, 1.0, np.inf, -np.inf, LARGEST]
)
ROWS = st.lists(st.tuples(FLOATS, st.booleans()), min_size=40, max_size=40).map(
    lambda rows: (np.float32([key for key, _ in rows]), np.array([used for _, used in rows]))
)


def dense_ranks(keys, temperature, relaxation="laplace"):
    keys = np.float64(keys)
    return CDFS[relaxation]((keys[:, None] - keys) / temperature).sum(1) - 0.5


def threshold(keys, above, temperature):
    excess = lambda b: stats.laplace.cdf((np.float64(keys) - b) / temperature).sum() - above  # noqa: E731
    return optimize.brentq(excess, keys.min() - 50 * temperature, keys.max() + 50 * temperature)


def dense_mask(keys, k, temperature):
    return stats.laplace.cdf((np.float64(keys) - threshold(keys, k, temperature)) / temperature)


@pytest.mark.parametrize("relaxation", CDFS)
def test_ranks_equal_the_pairwise_sum(relaxation):
    for temperature in (0.01, 1.0, 100.0):
        result = ranks(KEYS, where=WHERE, temperature=temperature, relaxation=relaxation)
        for row, keys, where in zip(np.asarray(result), KEYS, WHERE, strict=True):
            expected = dense_ranks(keys[where], temperature, relaxation)
            np.testing.assert_allclose(row[where], expected, atol=3e-5)
            assert row[~where].tolist() == list(range(where.sum(), N))


@pytest.mark.slow
def test_other_relaxations_need_linear_memory():
    keys = np.random.default_rng(0).normal(size=3000).astype(np.float32)
    run = jax.value_and_grad(lambda keys: ranks(keys, relaxation="cauchy")[0])
    compiled = jax.jit(run).lower(keys).compile()
    assert compiled.memory_analysis().temp_size_in_bytes < 3000**2
    rank, gradient = compiled(keys)
    np.testing.assert_allclose(rank, stats.cauchy.cdf(keys[0] - keys[1:]).sum(), rtol=1e-5)
    np.testing.assert_allclose(gradient[1:], -stats.cauchy.pdf(keys[0] - keys[1:]), rtol=1e-4)


@pytest.mark.slow
@given(ROWS, st.sampled_from([0.0, 1e-3, 1.0, 1e30]))
def test_ranks_are_monotone_equal_on_ties_and_blind_to_order(rows, temperature):
    keys, _ = rows
    result = np.asarray(ranks(keys, temperature=temperature))
    assert (result[:, None] <= result)[keys[:, None] <= keys].all()
    np.testing.assert_array_equal(np.flip(ranks(keys[::-1], temperature=temperature)), result)
    np.testing.assert_allclose(result.sum(), 780, rtol=1e-5)
    if temperature == 0:
        np.testing.assert_array_equal(result, stats.rankdata(keys) - 1)


@pytest.mark.slow
@given(ROWS, st.integers(0, 40), st.sampled_from([0.0, 1e-3, 1.0, 1e30]))
def test_a_mask_is_monotone_and_sums_to_k(rows, k, temperature):
    keys, where = rows
    mask = np.asarray(top_k_mask(keys, k, where=where, temperature=temperature))
    assert ((mask >= 0) & (mask <= where)).all()
    np.testing.assert_allclose(mask.sum(), min(k, where.sum()), atol=1e-4)
    keys, mask = keys[where], mask[where]
    assert (mask[:, None] <= mask + 1e-6)[keys[:, None] <= keys].all()
    if temperature == 0:
        ahead, tied = (keys > keys[:, None]).sum(1), (keys == keys[:, None]).sum(1)
        np.testing.assert_allclose(mask, np.clip((k - ahead) / tied, 0, 1), rtol=1e-6)


@pytest.mark.slow
def test_small_cases():
    assert (np.diff(ranks([0.5, 0.4, 0.3, 0.2, 0.1])) < 0).all()
    assert ranks([7.0, 7.0, 7.0]).tolist() == [1, 1, 1]
    assert ranks([2.0, 1.0, -np.inf], straight_through=True).tolist() == [2, 1, 0]
    assert ranks([4.0]).tolist() == [0]
    assert ranks(np.zeros((2, 0))).shape == top_k_mask(np.zeros((2, 0)), 0).shape == (2, 0)


def test_a_weight_counts_as_that_many_copies():
    weights = np.random.default_rng(0).integers(4, size=N)
    expected = dense_ranks(np.repeat(-KEYS[0], weights), 1.0)
    result = ranks(KEYS[0], weights=weights, descending=True)
    np.testing.assert_allclose(np.repeat(np.asarray(result), weights), expected, atol=5e-5)


@pytest.mark.parametrize(
    "keys", [np.int32([2**31 - 1, -(2**31), 2**31 - 2]), np.uint32([2**32 - 1, 0, 2**32 - 2])]
)
def test_integer_keys_neither_overflow_nor_collide(keys):
    tail = np.exp(-1) / 2
    np.testing.assert_allclose(ranks(keys, descending=True), [tail, 2, 1 - tail], atol=1e-6)


@pytest.mark.slow
def test_masks_equal_the_dense_root():
    for k, temperature in [(1, 1.0), (10, 0.05), (2.5, 0.3), (40, 30.0)]:
        result = top_k_mask(
            KEYS.T, k, axis=0, descending=False, where=WHERE.T, temperature=temperature
        )
        for row, keys, where in zip(np.asarray(result).T, KEYS, WHERE, strict=True):
            np.testing.assert_allclose(
                row[where], dense_mask(-keys[where], k, temperature), atol=1e-5
            )


@pytest.mark.slow
def test_quantiles_equal_the_dense_root_and_near_numpy():
    q = np.array([0, 0.1, 0.5, 0.77, 1])
    run = functools.partial(quantile, KEYS, q, where=WHERE)
    exact = np.nanquantile(np.where(WHERE, KEYS, np.nan), q, axis=1)
    for temperature in (0.0, 1e-4, 1e-2):
        np.testing.assert_allclose(run(temperature=temperature), exact, atol=3 * temperature + 1e-5)
    for row, keys, where in zip(np.asarray(run(temperature=0.5)).T, KEYS, WHERE, strict=True):
        keys, places = keys[where], np.arange(where.sum())
        soft = np.clip(
            [threshold(keys, k + 0.5, 0.5) for k in places[::-1]], keys.min(), keys.max()
        )
        np.testing.assert_allclose(row, np.interp(q * places[-1], places, soft), atol=1e-5)


@pytest.mark.slow
def test_the_default_quantile_suits_any_units():
    keys, q = np.random.default_rng(0).lognormal(size=15), np.array([0.1, 0.5, 0.9])
    rows = np.float32(
        [keys * 1e-6, keys * 1e6, 0 * keys + 5, np.where(keys > np.median(keys), np.inf, -1)]
    )
    result = np.asarray(quantile(rows, q))
    np.testing.assert_allclose(result[:, :3], np.quantile(rows[:3], q, axis=1), rtol=0.06)
    assert result[[0, 2], 3].tolist() == [-1, np.inf]


@pytest.mark.slow
def test_a_long_sequence_keeps_its_precision():
    # Equal gaps round the same way each time, which is the worst case for a running product.
    keys = np.random.default_rng(0).permutation(np.linspace(0, 3, 300_000, dtype=np.float32))
    probe = np.random.default_rng(1).normal(size=len(keys)).astype(np.float32)

    @jax.jit
    def run(keys):
        result, pull = jax.vjp(ranks, keys)
        return result, pull(probe)[0]

    result, gradient = map(np.asarray, run(keys))
    for i in range(5):
        differences = keys[i] - np.float64(keys)
        assert abs(result[i] - stats.laplace.cdf(differences).sum() + 0.5) < 0.2
        assert abs(gradient[i] - stats.laplace.pdf(differences) @ (probe[i] - probe)) < 0.5
    assert (np.diff(result[keys.argsort()]) >= 0).all()


@pytest.mark.slow
def test_losses_equal_their_statistics():
    scores, used = KEYS[:, :14], WHERE[:, :14]
    targets = np.random.default_rng(2).integers(4, size=scores.shape)
    spearman, kendall = (
        loss(scores, targets, where=used, temperature=0) for loss in (spearman_loss, kendall_loss)
    )
    soft = kendall_loss(scores, targets, where=used, temperature=0.1)
    for i, where in enumerate(used):
        s, t = scores[i, where], targets[i, where]
        np.testing.assert_allclose(1 - spearman[i], stats.spearmanr(s, t).statistic, atol=1e-5)
        np.testing.assert_allclose(1 - kendall[i], stats.somersd(t, s).statistic, atol=1e-5)
        wins = stats.laplace.cdf((s[:, None] - s) / (0.1 * np.abs(s - s.mean()).mean()))
        np.testing.assert_allclose(soft[i], 2 * wins[t[:, None] < t].mean(), atol=1e-5)
    for loss in (spearman_loss, kendall_loss):
        assert loss(scores, targets * 0, where=used, temperature=0).tolist() == [0, 0, 0]
        assert loss(scores, targets, where=used & False, temperature=0).tolist() == [0, 0, 0]


@pytest.mark.slow
@pytest.mark.parametrize("loss", [spearman_loss, kendall_loss])
def test_the_default_temperature_follows_the_number_of_unmasked_items(loss):
    where = np.arange(N) < np.array([[5], [20], [N]])
    targets = np.random.default_rng(2).normal(size=KEYS.shape).astype(np.float32)
    by_default = loss(KEYS, targets, where=where)
    for row, temperature in enumerate([1.0, 0.25, 0.1]):
        named = loss(KEYS, targets, where=where, temperature=temperature)
        np.testing.assert_allclose(by_default[row], named[row], rtol=1e-5)


@pytest.mark.slow
@pytest.mark.parametrize("loss", [spearman_loss, kendall_loss])
def test_a_short_list_pulls_on_a_pair_in_the_wrong_order(loss):
    gradient = jax.grad(loss)(np.float32([0, 2, 1, 3, 4]), np.arange(5))
    # At a temperature of 0.1, both of these are under 0.001.
    assert gradient[1] > 0.02 and gradient[2] < -0.02


@pytest.mark.slow
@pytest.mark.parametrize("loss", [spearman_loss, kendall_loss])
def test_two_scores_in_the_wrong_order_are_swapped_and_infinities_need_no_mask(loss):
    run = jax.jit(jax.value_and_grad(lambda s, t, where: loss(s, t, where=where)))
    targets, everywhere = np.array([1, 2, 3, 0, 0]), np.ones(5, bool)
    value, gradient = run(np.float32([2, 1, 7, 0, 3]), targets, np.arange(5) < 2)
    assert value > 1 and gradient[0] > 0.1 and gradient[1] < -0.1 and not gradient[2:].any()
    gradient = run(np.float32([1, 1, 1, 2, 2]), targets, everywhere)[1]
    assert gradient[3:].sum() > 0.1

    for real in ([0.5, -1, 0.2], [0, 0, 0], [30, -80, 1]):
        gradient = run(np.float32([*real, -np.inf, -np.inf]), targets, everywhere)[1]
        assert np.abs(gradient).max() > 1e-3 and not gradient[3:].any()

    # A large score is no padding.
    scores, targets = np.float32([120, 80, 95, 60, 25000]), np.array([1, 3, 2, 4, 0])
    (value, gradient), (smaller, steeper) = (run(scores / n, targets, everywhere) for n in (1, 10))
    np.testing.assert_allclose([value, *10 * gradient], [smaller, *steeper], rtol=1e-3)
    assert gradient[4] != 0


@pytest.mark.slow
def test_padding_does_not_move_a_quantile():
    rows = np.float32([[1, 2, 3, padding, padding] for padding in (-np.inf, -1e9)])
    np.testing.assert_allclose(quantile(rows, 0.75), [2, 2], atol=1e-5)


@pytest.mark.slow
def test_the_default_quantile_is_the_mean_over_a_window_and_near_in_rank():
    rng, q = np.random.default_rng(0), np.array([0, 0.001, 0.01, 0.05, 0.3, 0.5, 0.95, 0.99, 1])
    draws = [rng.gamma(0.5, size=1000), rng.standard_cauchy(1000), rng.poisson(3, 1000)]
    rows, reach = np.float32(draws), np.minimum(0.008, np.minimum(q, 1 - q) / 4)
    found = np.asarray(quantile(rows, q))
    windows = q + reach * np.linspace(-1, 1, 4001)[1::2, None]
    expected = np.quantile(np.float64(rows), windows, axis=1).mean(axis=0)
    below, exact, above = (np.quantile(rows, q + side * reach, axis=1) for side in (-1, 0, 1))
    slack = np.minimum(above - exact, exact - below)
    np.testing.assert_allclose(found, expected.clip(exact - slack, exact + slack), rtol=1e-3)
    assert np.abs((rows[:2] <= found[:, :2, None]).mean(axis=-1) - q[:, None]).max() < 0.01

    gradient = np.asarray(jax.grad(lambda rows: quantile(rows, 0.5).sum())(rows))
    np.testing.assert_allclose(gradient.sum(axis=1), 1, rtol=1e-4)
    assert (gradient[0] > 0).sum() > 15 and len(set(gradient[2, rows[2] == 3])) == 1


@pytest.mark.slow
def test_keys_outside_the_window_have_no_part_in_a_quantile():
    keys, q = np.float32(np.random.default_rng(0).normal(size=1000)), np.linspace(0.2, 0.8, 25)
    outside = np.abs(keys) > 1.5
    rows = np.stack([keys, np.where(outside, 1e6 * keys, keys)])
    found, pull = jax.vjp(lambda rows: quantile(rows, q), rows)
    np.testing.assert_allclose(found[:, 1], found[:, 0], atol=1e-6)
    assert not np.asarray(pull(jnp.ones_like(found))[0])[:, outside].any()


@pytest.mark.slow
def test_a_straight_through_mask_chooses_exactly_k_of_tied_keys():
    keys, where = np.float32([[1, 1, 1, 1], [0, 2, 2, 2], [5, 3, 3, 9]]), np.arange(4) < 3
    choose = functools.partial(top_k_mask, k=2, where=where)
    mask = choose(keys, straight_through=True)
    assert mask.tolist() == [[1, 1, 0, 0], [0, 1, 1, 0], [1, 1, 0, 0]]
    assert jax.lax.top_k(mask, 2)[1].tolist() == [[0, 1], [1, 2], [0, 1]]
    through = jax.jacfwd(functools.partial(choose, straight_through=True))(keys)
    np.testing.assert_allclose(through, jax.jacfwd(choose)(keys), atol=1e-6)


@pytest.mark.slow
@pytest.mark.parametrize(
    "function",
    [
        spearman_loss,
        kendall_loss,
        functools.partial(top_k_cross_entropy, k=3),
        lambda keys, _, **options: quantile(keys, np.array([0, 0.3, 0.52, 1]), **options),
        lambda keys, targets, weights, **options: jnp.sum(
            top_k_mask(keys, 25, weights=weights, **options) * weights * targets
        ),
    ],
)
def test_weights_are_copies(function):
    rng = np.random.default_rng(0)
    keys, targets, weights = KEYS[0, :24], rng.integers(4, size=24), rng.integers(4, size=24)
    # The second row holds the copies, and both are padded to one length with weights of 0.
    fill = lambda row: np.pad(row, (0, N - len(row)))  # noqa: E731
    rows = [np.stack([fill(x), fill(np.repeat(x, weights))]) for x in (keys, targets)]
    counts = np.stack([fill(weights), np.arange(N) < weights.sum()])
    weighted, copied = jax.vmap(lambda s, t, w: function(s, t, weights=w))(*rows, counts)
    np.testing.assert_allclose(weighted, copied, rtol=1e-4, atol=1e-5)


@pytest.mark.slow
def test_fractional_weights_give_a_symmetric_quantile_that_ignores_their_scale():
    rng, q = np.random.default_rng(0), np.linspace(0, 1, 21)
    keys, weights = np.sort(rng.normal(size=9)).astype(np.float32), rng.uniform(0.1, 0.9, 9)
    ends, step = np.cumsum(weights), weights.min()
    knots = np.stack([ends - weights, ends - step], axis=1).ravel()
    expected = np.interp(q * knots[-1], knots, np.repeat(keys, 2))
    for scale in (1, 1e-9):
        found = quantile(keys, q, weights=scale * weights, temperature=0)
        np.testing.assert_allclose(found, expected, atol=1e-4)
    mirrored = quantile(-keys, 1 - q, weights=weights, temperature=0)
    np.testing.assert_allclose(-mirrored, expected, atol=1e-4)


@pytest.mark.slow
def test_each_row_has_its_own_k_and_masks_broadcast():
    scores, rows = np.float32([[3, 1, 2, 0]] * 3), np.array([[True], [False], [True]])
    mask = top_k_mask(scores, np.array([1, 2, 3]), where=rows, temperature=0)
    assert mask.tolist() == [[1, 0, 0, 0], [0, 0, 0, 0], [1, 1, 1, 0]]
    losses = top_k_cross_entropy(scores, np.array([1, 1, 1]), np.array([1, 2, 3]), where=rows)
    assert losses[0] > losses[2] > losses[1] == 0


@pytest.mark.slow
def test_top_k_cross_entropy_is_minus_the_log_of_the_mask():
    scores = np.float32([[3, 1, 2, -500]] * 4)
    expected = -stats.laplace.logcdf(scores[0] - threshold(scores[0], 2, 1.0))
    np.testing.assert_allclose(top_k_cross_entropy(scores, np.arange(4), 2), expected, rtol=1e-5)
    assert np.isnan(top_k_cross_entropy(scores, np.array([0, 4, -1, 1]), 2)).tolist() == [
        0,
        1,
        1,
        0,
    ]
    np.testing.assert_allclose(
        top_k_cross_entropy(scores[0], scores[0] > 1, 2), expected[::2].mean(), rtol=1e-5
    )


@pytest.mark.slow
@pytest.mark.parametrize("loss", [spearman_loss, kendall_loss])
def test_a_linear_model_learns_at_the_defaults(loss):
    rng = np.random.default_rng(0)
    x, optimizer = rng.normal(size=(200, 8)).astype(np.float32), optax.adam(0.03)
    y = x @ rng.normal(size=8).astype(np.float32)

    @jax.jit
    def step(w, state, x):
        updates, state = optimizer.update(
            jax.grad(lambda w: loss((x @ w).reshape(-1, 10), y[:100].reshape(-1, 10)).mean())(w),
            state,
        )
        return w + updates, state

    for scale, start in [(1, 0), (1e-3, 0), (1e3, 0.1)]:
        w, state = np.full(8, start, np.float32), optimizer.init(np.zeros(8, np.float32))
        for _ in range(150):
            w, state = step(w, state, scale * x[:100])
        assert stats.spearmanr(x[100:] @ np.asarray(w), y[100:]).statistic > 0.99


@pytest.mark.parametrize("platform", ["cuda", "tpu"])
def test_an_accelerator_never_calls_the_host(platform):
    run = jax.jit(lambda keys: jax.vjp(ranks, keys)[1](keys))
    text = run.trace(KEYS).lower(lowering_platforms=(platform,)).as_text()
    assert "stablehlo.sort" in text and "callback" not in text


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ranks(1.0), "must be a sequence"),
        (lambda: ranks(KEYS, axis=2), "out of bounds"),
        (lambda: ranks(KEYS, where=WHERE[:, :2]), "one entry per item"),
        (lambda: ranks(KEYS[:, :3], axis=0, where=WHERE[0, :3]), "one entry per item"),
        (lambda: ranks(KEYS, where=KEYS), "boolean"),
        (lambda: ranks(KEYS, weights=KEYS), "0 or more"),
        (lambda: ranks(KEYS, weights=WHERE, network="bitonic"), "no weights"),
        (lambda: ranks(KEYS, temperature=-1), "0 or more"),
        (lambda: ranks(KEYS, relaxation="normal"), "logistic, cauchy, laplace"),
        (lambda: ranks(np.array([2**31 + 5, 1])), "does not fit in int32"),
        (lambda: ranks(np.array([1e300, 1])), "does not fit in float32"),
        (
            lambda: jax.eval_shape(ranks, jax.ShapeDtypeStruct((2**24 + 1,), jnp.float32)),
            "cannot count",
        ),
        (lambda: top_k_mask(KEYS, N + 1), "between 0 and"),
        (lambda: top_k_mask(KEYS, np.array([1, 2])), "one for each sequence"),
        (lambda: quantile(KEYS, 50), "between 0 and 1"),
        (lambda: spearman_loss(KEYS, KEYS[:, :1]), "one entry per item"),
        (lambda: top_k_cross_entropy(KEYS, np.zeros(3), 1), "integer indices"),
    ],
)
def test_bad_arguments_are_refused(call, message):
    with pytest.raises((ValueError, TypeError, AssertionError), match=message):
        call()


def test_timestamps_keep_their_order_without_float64():
    times = 1.7e9 + np.array([2.0, 0.0, 1.0])
    assert ranks(times, temperature=0).tolist() == [2, 0, 1]
    assert spearman_loss(np.float32([3, 1, 2]), times, temperature=0) == pytest.approx(0, abs=1e-6)
    items, order = sort_keys(times, payload=np.arange(3), temperature=0)
    assert order.tolist() == [1, 2, 0] and items.tolist() == [1.7e9] * 3
    with pytest.warns(UserWarning, match="tied in float32"):
        ranks(np.array([0, 0, 0, 1, 1 + 1e-12]))


def test_ranks_have_gradients_inside_shard_map():
    mesh = jax.sharding.Mesh(np.array(jax.devices()[:1]), "batch")
    rows = jax.sharding.PartitionSpec("batch")
    gradient = jax.grad(lambda keys: ranks(keys).sum())
    run = jax.shard_map(gradient, mesh=mesh, in_specs=rows, out_specs=rows)
    assert jax.eval_shape(run, KEYS).shape == KEYS.shape


@pytest.mark.slow
def test_small_keys_are_not_rounded_away_beside_timestamps():
    small, stamps = [0.3, 0.1, 0.2], 1.7e9 + np.arange(5.0)[::-1]
    keys, first = np.concatenate([small, stamps]), np.arange(8) < 3
    with pytest.warns(UserWarning, match="tied in float32"):
        items = sort_keys(keys, temperature=0).items
    assert items[:3].tolist() == pytest.approx(sorted(small))
    assert ranks(keys, where=first, temperature=0)[:3].tolist() == [2, 0, 1]
    items, order = sort_keys(keys, where=~first, payload=np.arange(8), temperature=0)
    assert order.tolist() == [7, 6, 5, 4, 3, 0, 1, 2]
    assert items.tolist() == pytest.approx(keys[order].tolist())


@pytest.mark.slow
@pytest.mark.parametrize("outlier", [1e3, 1e9, 1e30])
def test_an_outlier_does_not_blur_the_other_keys(outlier):
    assert quantile(np.float32([1, 2, outlier]), 0.5) == pytest.approx(2, abs=0.02)
    keys = np.float32([*np.linspace(90, 110, 100), outlier])
    assert quantile(keys, 0.99) == pytest.approx(110, abs=0.1)
    items = sort_keys(np.float32([12, 95, 50, 31, -outlier])).items
    np.testing.assert_allclose(items[1:], [12, 31, 50, 95], atol=3)
    targets = np.arange(20.0)
    for loss in (spearman_loss, kendall_loss):
        for bulk in (targets[:19], targets[18::-1]):
            near, far = (loss(np.float32([*bulk, last]), targets) for last in (19, outlier))
            assert far == pytest.approx(float(near), abs=0.1)


@pytest.mark.slow
@pytest.mark.parametrize("loss", [spearman_loss, kendall_loss])
def test_the_order_losses_ignore_extreme_scales(loss):
    scores, targets = np.float32([-3, 1, -1, 2, 0, 3]), np.arange(6)
    value, gradient = jax.value_and_grad(loss)(scores, targets)
    for scale in (1e-30, 1e-20, 1e-10, 1e38):
        scaled, slope = jax.value_and_grad(loss)(scores * np.float32(scale), targets)
        assert scaled == pytest.approx(float(value), abs=1e-4) and np.isfinite(slope).all()
        if scale < 1:
            np.testing.assert_allclose(slope * np.float32(scale), gradient, atol=1e-4)
