"""What every function of scalar keys promises. `test_contract.py` has the same for the sorts."""

import functools

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import neural_sort

TARGETS = np.array([2, 0, 1, 1, 3, 0])
KEYS = np.float32([0.25, -1.0, 0.75, 1.5, -0.5, 2.0])
ALL = np.ones(6, bool)


def long_ranks(keys, where=ALL, **options):
    """Short sequences are summed directly, so shifted copies make this one take the fast path."""
    copies = jnp.concatenate([keys + shift for shift in (0, 0.125, 4.125, 8.125, -4.125, -8.125)])
    return neural_sort.ranks(copies, where=jnp.tile(where, 6), **options)[:6] / 6


FUNCTIONS = {
    "long_ranks": long_ranks,
    "ranks": neural_sort.ranks,
    "top_k_mask": functools.partial(neural_sort.top_k_mask, k=2),
    "quantile": functools.partial(neural_sort.quantile, q=0.3),
    "spearman_loss": functools.partial(neural_sort.spearman_loss, targets=TARGETS),
    "kendall_loss": functools.partial(neural_sort.kendall_loss, targets=TARGETS),
    "top_k_cross_entropy": functools.partial(neural_sort.top_k_cross_entropy, labels=2, k=2),
    "ndcg_loss": functools.partial(neural_sort.ndcg_loss, labels=TARGETS, k=3),
    "reciprocal_rank_loss": functools.partial(neural_sort.reciprocal_rank_loss, labels=TARGETS),
}

pytestmark = pytest.mark.parametrize("name", FUNCTIONS)


def summary(name, keys, temperature, where):
    result = FUNCTIONS[name](keys, where=where, temperature=temperature)
    return (
        jnp.sum(jnp.where(where, result * np.float32([1, -2, 3, 0.5, -1, 2]), 0))
        if result.ndim
        else result
    )


@functools.cache
def compiled(name):
    """One program for each function: its value, gradient and curvature along a direction."""
    run = jax.value_and_grad(functools.partial(summary, name), (0, 1))

    def measure(keys, temperature, where, direction):
        primals, tangents = (keys, temperature), (direction[:-1], direction[-1])
        (value, gradient), (slope, curvature) = jax.jvp(
            lambda *a: run(*a, where), primals, tangents
        )
        return value, jnp.append(*gradient), slope, jnp.append(*curvature)

    return jax.jit(measure)


def measure(name, keys, temperature=0.7, where=ALL, direction=(0,) * 7):
    arguments = np.float32(keys), np.float32(temperature), where, np.float32(direction)
    return [np.asarray(part) for part in compiled(name)(*arguments)]


@pytest.mark.slow
def test_first_and_second_derivatives_match_finite_differences(name):
    point, step = np.append(KEYS, np.float64(0.7)), 2e-3
    for direction in np.eye(7):
        _, gradient, slope, curvature = measure(name, KEYS, direction=direction)
        up, down = (
            measure(name, p[:-1], p[-1])
            for p in (point + step * direction, point - step * direction)
        )
        np.testing.assert_allclose(
            [gradient @ direction, slope], (up[0] - down[0]) / 2 / step, atol=2e-3
        )
        np.testing.assert_allclose(curvature, (up[1] - down[1]) / 2 / step, atol=5e-3)


@pytest.mark.slow
def test_the_gradient_at_a_tie_is_the_limit_of_those_near_it(name):
    tied = np.float32([1, 0, 1, 1, 0, 2])
    near = tied + 1e-5 * np.arange(6)
    np.testing.assert_allclose(measure(name, tied)[1], measure(name, near)[1], atol=1e-3)


@pytest.mark.slow
def test_keys_far_from_zero_lose_nothing(name):
    near, far = measure(name, KEYS), measure(name, KEYS + 2**20)
    np.testing.assert_allclose(far[0], near[0] + 2**20 * (name == "quantile"), rtol=1e-6)
    np.testing.assert_allclose(far[1], near[1], atol=1e-5)


@pytest.mark.slow
def test_extreme_keys_and_temperatures_give_finite_gradients(name):
    for keys in ([1] * 6, [0, 1e-30, 1e30, -1e30, 0, 1], [np.inf, 1, 2, -np.inf, 0, np.inf]):
        for temperature in (1e6, 1.0, 1e-12, 1e-30, 0.0):
            value, gradient, slope, _ = measure(name, keys, temperature)
            assert np.isfinite([value, *gradient, slope]).all(), (keys, temperature)


def test_padding_influences_nothing(name):
    where = np.array([True, True, True, False, True, False])
    expected = measure(name, KEYS, where=where)
    assert not expected[1][:-1][~where].any() and expected[1].any()
    for junk in (np.nan, np.inf, -1e30):
        padded = measure(name, np.where(where, KEYS, junk), where=where)
        np.testing.assert_array_equal(np.hstack(padded), np.hstack(expected))
    assert not measure(name, KEYS, where=~ALL)[1].any()


def test_bad_traced_values_give_nan_in_the_value_and_the_gradient(name):
    for keys, temperature in [(KEYS, -1.0), ([np.nan, *KEYS[1:]], 0.0), ([np.nan, *KEYS[1:]], 1.0)]:
        value, gradient, *_ = measure(name, keys, temperature)
        assert np.isnan([value, *gradient[:-1]]).all()


@pytest.mark.slow
def test_half_precision_under_vmap_with_a_concrete_temperature(name):
    temperature, rows = jnp.array(0.7), np.stack([KEYS, KEYS[::-1]])
    run = jax.jit(jax.vmap(lambda keys: summary(name, keys, temperature, ALL)))
    expected = [measure(name, keys)[0] for keys in rows]
    np.testing.assert_allclose(np.float32(run(rows.astype(jnp.bfloat16))), expected, atol=0.05)
    result = jax.eval_shape(FUNCTIONS[name], KEYS.astype(np.float16))
    assert result.dtype == (
        np.float16 if name.endswith(("ranks", "mask", "quantile")) else np.float32
    )
